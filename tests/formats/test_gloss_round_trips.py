"""Glossed text out and in again: the shared samples, hostile sentences, and every format to every other."""

import json

import pytest
from hypothesis import Phase, example, given, settings
from hypothesis import strategies as st
from tests.support.glossed import glossed, rich_sentences, sentences
from tests.support.interlinear import WRITTEN, edited, read, round_trip, sample, visible, written
from tests.support.losses import changed_fields, field_of
from tests.support.shared import SHARED, shared
from tests.support.strategies import quick

from treegloss.formats import GLOSS_FORMATS, GLOSSES, Reading
from treegloss.formats.glosses.interlinear.morphs import whole_gloss
from treegloss.glosses.notation import parse
from treegloss.glosses.scheme.leipzig import problems
from treegloss.glosses.sentence import Sentence, Word

_LISTED = SHARED / "formats/expected.json"
_FOLDERS = ("flextext", "toolbox", "eaf", "xigt", "cldf", "csv")
SAMPLES = [
    name
    for name in (json.loads(_LISTED.read_text()) if _LISTED.exists() else ["eaf/turkish.eaf"])
    if name.startswith(tuple(f"{folder}/" for folder in _FOLDERS))
]
few = settings(quick, max_examples=12, phases=[Phase.generate])

RICH = glossed("ev-ler su~sulat s<um>ulat=ka .", "house-PL IPFV~write <AV>write=2SG .", "Houses.")._replace(
    id="story_1",
    notes=("Doubtful.",),
    meta=(("end", "2.500"), ("media", "story.wav"), ("speaker", "A"), ("start", "1.000"), ("title", "Story")),
)


@pytest.mark.parametrize("name", SAMPLES)
def test_a_sample_has_its_counts(name):
    expected = json.loads(shared("formats/expected.json").read_text())[name]
    found, format, _ = sample(name)
    has_items = GLOSS_FORMATS[format].family in ("table", "cldf")
    words = sum(has_items or not word.punctuation for sentence in found for word in sentence.words)
    assert expected.items() <= {"sentences": len(found), "tokens": words}.items()
    assert any(m.gloss for sentence in found for m in sentence.morphemes())


@pytest.mark.parametrize("name", SAMPLES)
def test_a_sample_comes_back_equal_also_through_json_lines(name):
    found, format, header = sample(name)
    found = found[:130]
    reading = Reading(written(found, "gloss-jsonl", header)[0], "copy", kind=GLOSSES)
    assert (list(reading), reading.header) == (found, header)
    if format in WRITTEN:
        assert round_trip(found, format, reading.header) == (found, [])


@pytest.mark.parametrize("name", [name for name in SAMPLES if not name.startswith("xigt")])
def test_some_sentences_of_a_sample_come_back_as_they_were_edited(name):
    def seen(sentence):
        words = (w._replace(gloss=whole_gloss(w), extra=()) for w in visible(sentence).words)
        return visible(sentence)._replace(words=tuple(words))

    found, format, header = sample(name)
    changed = [edited(sentence, n) for n, sentence in enumerate(found[1:11])]
    back, losses = round_trip(changed, format, header)
    assert (list(map(seen, back)), losses) == (list(map(seen, changed)), [])


@pytest.mark.parametrize("format", WRITTEN)
def test_hostile_tokens_come_back(format):
    @few
    @given(sentences(), sentences())
    def check(first, second):
        given = [first._replace(id=first.id or "a"), second._replace(id=f"b{second.id}")]
        data, losses = written(given, format)
        reading = Reading(data, "copy", kind=GLOSSES)
        back = list(reading)
        assert (list(map(visible, back)), losses) == (list(map(visible, given)), [])
        assert round_trip(back, format, reading.header) == (back, [])

    check()


@pytest.mark.parametrize("format", [*WRITTEN, "gloss-sentences"])
def test_the_losses_name_exactly_the_fields_and_sentences_that_change(format):
    @settings(few, max_examples=25)
    @given(st.lists(rich_sentences() | rich_sentences(st.sampled_from("abC")), min_size=1, max_size=3))
    @example([Sentence((Word("a", parse("a")).labelled("pos", "N"), Word("?", punctuation=True, gloss="Q")))])
    @example([Sentence((Word.plain("."),), unaligned=(("gloss", "x y"),))])
    def check(given_):
        data, losses = written(given_, format)
        pairs = enumerate(zip(given_, read(data, format=format), strict=True))
        changes = {(n, field) for n, pair in pairs for field in changed_fields(*pair)}
        assert changes == {(n, field_of(loss)) for loss in losses for n in loss.sentences}

    check()


@pytest.mark.parametrize("format", WRITTEN)
def test_a_glossed_mark_gains_no_morpheme_and_no_tag(format):
    (word,) = glossed("gel", "come", tags="V").words
    (back,), _ = round_trip([Sentence((word, Word("?", punctuation=True, gloss="Q")))], format)
    assert (back.words[1].morphemes, whole_gloss(back.words[1]), back.words[1].pos) == ((), "Q", "")


@pytest.mark.parametrize("origin", WRITTEN)
def test_every_format_to_every_other(origin):
    reading = Reading(written([RICH], origin)[0], "copy", kind=GLOSSES)
    found = list(reading)
    for target in WRITTEN:
        (back,), losses = round_trip(found, target, reading.header)
        assert visible(back) == RICH, target
        assert all(loss.what.startswith(("The header", "FLEx's", "ELAN's")) for loss in losses)
        assert back.times() == (1, 2.5)


@pytest.mark.parametrize("format", WRITTEN)
def test_guesses_are_marked_or_left_out(format):
    first, *rest = glossed("a b-c d", "x y-Z w").words
    guesses = (
        word._replace(
            guessed=True, morphemes=tuple(m.labelled("gloss", m.gloss, True) for m in word.morphemes)
        )
        for word in rest
    )
    sentence = Sentence((first, *guesses), id="s")
    for given_ in (sentence, sentence.confirmed()):
        (back,), _ = round_trip([given_], format)
        assert visible(back) == given_
        assert [(m.form, m.gloss) for m in back.confirmed().morphemes()] == [("a", "x")]


@pytest.mark.parametrize("format", WRITTEN)
def test_lines_that_do_not_match_are_kept_and_flagged(format):
    """That includes a boundary whose mark in the gloss is another."""
    given_ = read(
        "\\id a\n\\t a b c d\n\\m a b c d\n\\g x y z\n\n\\id b\n\\l Only a translation.\n\n"
        "\\id c\n\\t ab ∅ vis-à-vis\n\\m a=b ∅ vis\\-à\\-vis\n\\g x-Y Z face\\-to\\-face\n\n"
        "\\id d\n\\t ab c\n\\m a-b c\n\\g x y\n\n\\id e\n\\t a b c\n\\m a b\n\\g x y\n"
    )
    back, losses = round_trip(given_, format)
    assert (list(map(visible, back)), losses) == (given_, [])
    assert [problems(sentence)[0].kind for sentence in back] == [
        "words",
        "empty",
        "boundary",
        "morphemes",
        "text",
    ]


@pytest.mark.parametrize("format", WRITTEN)
def test_sentences_to_gloss_come_back_glossed(format):
    plain = [Sentence.plain(["evler", "geldi"], "Houses came.", "s1"), Sentence.plain(["su"], "Water.", "s2")]
    reading = Reading(written(plain, format)[0], "copy", kind=GLOSSES)
    first, second = reading
    assert [visible(first), visible(second)] == plain
    done = zip(first.words, glossed("ev-ler gel-di", "house-PL come-PST").words, strict=True)
    first = first._replace(words=tuple(old._replace(morphemes=new.morphemes) for old, new in done))
    back, losses = round_trip([first, second], format, reading.header)
    assert (list(map(visible, back)), losses) == ([visible(first), plain[1]], [])


def test_losses_name_their_sentences():
    plain = glossed("ev", "house")
    word = plain.words[0]._replace(extra=(("high tone", "H"),))
    _, losses = written([plain._replace(id="a"), plain._replace(id="b", words=(word,))], "markers")
    renamed = "Attributes of words are renamed (“high tone” becomes “high_tone”)"
    assert list(map(str, losses)) == [f"{renamed}, in sentence b"]
