"""The value, its notation, the Leipzig checks and comparison."""

import json
import random
import subprocess
import sys
from collections import Counter

import pytest
from hypothesis import given
from tests.support.glossed import demo_sentences, glossed, sentences, spaced, words
from tests.support.shared import shared
from tests.support.strategies import quick

from treegloss import demo
from treegloss.formats import GLOSSES, read_file, render
from treegloss.glosses.comparison.scoring import compare, morpheme_error_rate, summarise
from treegloss.glosses.notation import labels, parse, resegmented, segmented, with_labels
from treegloss.glosses.scheme.leipzig import STANDARD, problems
from treegloss.glosses.sentence import LABEL_TIERS, InvalidSentence, Sentence, Word


@quick
@given(sentences(spaced))
def test_json_loses_nothing(sentence):
    for compact in (False, True):
        assert Sentence.from_json(json.loads(json.dumps(sentence.to_json(compact)))) == sentence


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        ({}, "empty"),
        ({"words": "ab"}, "words must be a list"),
        ({"words": [{"form": 1}]}, "form must be text"),
        ({"words": [{}]}, "needs a form"),
        ({"words": [{"form": "a", "colour": ""}]}, "no field “colour”"),
        ({"words": [{"form": "a"}], "meta": [["a"]]}, "pairs of texts"),
        ({"words": [{"form": "a", "morphemes": [{"form": "a"}, {"form": "b"}]}]}, "before each morpheme"),
        (
            {
                "words": [
                    {"form": "a", "morphemes": [{"form": "a"}, {"form": "b", "boundary": "<>", "at": 2}]}
                ]
            },
            "out of place",
        ),
    ],
)
def test_a_faulty_sentence_is_refused(data, cause):
    with pytest.raises(InvalidSentence, match=cause):
        Sentence.from_json(data)


@quick
@given(words())
def test_any_word_is_read_back_from_its_notation(word):
    if word.morphemes:
        back = Word(word.form, parse(segmented(word.morphemes)))
        for tier in LABEL_TIERS:
            back = with_labels(back, labels(word, tier), tier)
        assert [m[:5] for m in back.morphemes] == [m[:5] for m in word.morphemes]


@pytest.mark.parametrize(
    ("text", "gloss", "expected"),
    [
        ("su~sulat", "IPFV~write", [("", "su", "IPFV"), ("~", "sulat", "write")]),
        ("s<um>ulat", "<AV>write", [("", "sulat", "write"), ("<>", "um", "AV")]),
        ("s<um>ulat", "write<AV>", [("", "sulat", "write"), ("<>", "um", "AV")]),
        ("a=b", "x=Y", [("", "a", "x"), ("=", "b", "Y")]),
        ("puer-∅", "boy-NOM", [("", "puer", "boy"), ("-", "∅", "NOM")]),
        (r"vis\-à\-vis-s", r"face\-to\-face-PL", [("", "vis-à-vis", "face-to-face"), ("-", "s", "PL")]),
        ("Väter-n", r"father\PL-2DU>3SG", [("", "Väter", r"father\PL"), ("-", "n", "2DU>3SG")]),
    ],
)
def test_boundary_types_survive(text, gloss, expected):
    sentence = glossed(text, gloss)
    (word,) = sentence.words
    assert [(m.boundary, m.form, m.gloss) for m in word.morphemes] == expected
    assert (segmented(word.morphemes), labels(word), problems(sentence)) == (text, gloss, [])


@pytest.mark.parametrize(
    ("text", "gloss", "kind"),
    [
        ("a=b", "x-Y", "boundary"),
        ("s<um>ulat", "AV-write", "boundary"),
        ("a-b", "x", "morphemes"),
        ("a-", "x-", "blank"),
    ],
)
def test_a_gloss_that_disagrees_is_kept_and_flagged(text, gloss, kind):
    sentence = glossed(text, gloss)
    assert ([(p.kind, p.word) for p in problems(sentence)], labels(sentence.words[0])) == ([(kind, 0)], gloss)


def test_abbreviations_are_checked_against_a_list():
    (problem,) = problems(glossed("a b-c", "I go.NPST-3SG.EVID"), STANDARD)
    assert problem == ("abbreviation", "EVID is not in the list of abbreviations.", 1, 1)


def test_resegmenting_keeps_the_morphemes_that_stay():
    word = resegmented(glossed("ta-mik", "1SG-see").words[0], "ta-mi-k")
    assert labels(word) == "1SG-***-***"
    assert labels(resegmented(glossed("ab", "x-Y").words[0], "a-b")) == "x-Y"


@quick
@given(sentences())
def test_dropping_guesses_keeps_every_confirmed_value(sentence):
    def known(version):
        return [
            (m.form, tier, m.known(tier))
            for m in version.morphemes()
            for tier in LABEL_TIERS
            if m.known(tier)
        ]

    assert not sentence.confirmed().has_guesses
    assert known(sentence.confirmed()) == known(sentence)


def test_the_demo_follows_the_rules_and_its_own_list():
    known = json.loads(demo.ABBREVIATIONS.read_text("utf-8"))
    assert [problem for sentence in demo_sentences() for problem in problems(sentence, known)] == []
    assert all(m.gloss and m.pos for sentence in demo_sentences() for m in sentence.morphemes())


def test_scores_equal_those_of_the_independent_scorer(tmp_path):
    source, dice = shared("data/glosses/ddo-dev.txt"), random.Random(0)
    gold = list(read_file(source, kind=GLOSSES))
    found = [
        s._replace(words=tuple(w if dice.random() < 0.8 else dice.choice(s.words) for w in s.words))
        for s in gold
    ]
    (tmp_path / "found.txt").write_text(render(found, "markers").text, "utf-8")
    command = sys.executable, shared("bench/score_glosses.py"), source, tmp_path / "found.txt"
    theirs = json.loads(subprocess.run(command, check=True, capture_output=True).stdout)
    assert summarise(sum(map(compare, gold, found), Counter())).items() > theirs.items()
    assert theirs["morpheme"] < theirs["word"] < 90


@pytest.mark.parametrize(
    ("forms", "glosses", "rate"),
    [
        ("a-b=c d", "go-PST=Q he", 0),
        ("ab=c d", "go=Q he", 1 / 4),
        ("a-b-b-c d", "go-PL-PST-Q she", 2 / 4),
        ("a-a-a-a-a d", "v-w-x-y-z it", 1),
    ],
)
def test_the_morpheme_error_rate_shifts_nothing_and_ignores_punctuation(forms, glosses, rate):
    assert morpheme_error_rate(glossed("a-b=c d .", "go-PST=Q he ."), glossed(forms, glosses)) == rate
