"""Changing morphemes, taking that back, and finding what needs changing."""

import pytest
from tests.support.glosses import glossed

from treegloss.errors import UserError
from treegloss.glosses.editing.reanalysis import Change, Reanalysis, reverted
from treegloss.glosses.notation import items, segmented
from treegloss.glosses.scheme.consistency import Analysis, suspicions

MORPHEMES = r"ta-mik mik-mik-ka s<um>ulat ka-ta a\-b"
GLOSSES = "go-PST two-PST-Q <AV>write PST.3SG-*** xPST"
SENTENCE = glossed(MORPHEMES, GLOSSES, translation="Él fue.")


def changed(sentence=SENTENCE, **change):
    reanalysis = Reanalysis(Change(**change))
    return reanalysis.applied(sentence, list(reanalysis.places(sentence)))


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (
            {"form": "mik", "gloss": "PST", "new_gloss": "AOR"},
            {0: "ta-mik go-AOR", 1: "mik-mik-ka two-AOR-Q"},
        ),
        (
            {"form": "mik", "new_form": "mi=k", "new_gloss": "A=B"},
            {0: "ta-mi=k go-A=B", 1: "mi=k-mi=k-ka A=B-A=B-Q"},
        ),
        ({"form": "mik-ka", "new_form": "mikka", "new_gloss": "A-B"}, {1: r"mik-mikka two-A\-B"}),
        ({"form": "mik-ka", "gloss": "PST-Q", "new_form": "mi-k-ka"}, {1: "mik-mi-k-ka two-***-***-Q"}),
        ({"form": "mik=ka", "new_gloss": "A=B"}, {}),
        ({"form": "-ka", "new_form": "=ka"}, {1: "mik-mik=ka two-PST=Q"}),
        ({"form": "ka-", "new_form": "ga~"}, {3: "ga~ta PST.3SG~***"}),
        (
            {"gloss": "PST", "new_gloss": r"P\1"},
            {0: r"ta-mik go-P\1", 1: r"mik-mik-ka two-P\1-Q", 3: r"ka-ta P\1.3SG-***"},
        ),
        ({"form": "ta", "gloss": "***", "new_gloss": "go"}, {3: "ka-ta PST.3SG-go"}),
        ({"form": "ta", "word": "Tamik,", "translation": "el", "new_gloss": "***"}, {0: "ta-mik ***-PST"}),
        ({"form": "ta", "translation": "ella", "new_gloss": "x"}, {}),
        ({"form": "ta", "entire": "yes", "new_gloss": "x"}, {}),
        ({"form": "um", "new_form": "in"}, {2: "s<in>ulat <AV>write"}),
        ({"form": "sulat", "new_form": "su-lat"}, {}),
        ({"form": "s<um>ulat", "new_form": "sumulat", "new_gloss": "write"}, {2: "sumulat write"}),
        ({"form": r"a\-b", "new_form": "a-b", "new_gloss": "x-Y"}, {4: "a-b x-Y"}),
    ],
)
def test_a_change_touches_these_words_and_no_others(change, words):
    new = changed(**change).check()
    pairs = enumerate(zip(new.words, items(new), strict=True))
    assert {
        at: f"{segmented(w.morphemes)} {item}" for at, (w, item) in pairs if w != SENTENCE.words[at]
    } == words
    assert reverted(SENTENCE, new, new) == (SENTENCE, 0)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"new_gloss": "x"}, "what to look for"),
        ({"gloss": "x", "new_form": "y"}, "which morphemes"),
        ({"form": "a--b"}, "no run of morphemes"),
        ({"form": "a", "new_form": "b-c", "new_gloss": "x"}, "one gloss for each of 2"),
    ],
)
def test_an_impossible_change_is_explained(change, message):
    with pytest.raises(UserError, match=message):
        Reanalysis(Change(**change))


def test_undoing_leaves_later_edits_alone():
    before = glossed("a-x b-x c", "one-OLD two-OLD three")
    after = changed(before, gloss="OLD", new_gloss="NEW")
    restored, edited = reverted(before, after, glossed("z a-x b-x c", "zero one-NEW TWO-NEW tres"))
    assert (items(restored), edited) == (["zero", "one-OLD", "TWO-NEW", "tres"], 1)


def analysis(cut, glosses="", tags=""):
    morphemes = glossed(cut, glosses, tags).words[0].morphemes
    return Analysis(cut, tuple(m.gloss for m in morphemes), tuple(m.pos for m in morphemes))


def test_likely_inconsistencies():
    rows = [
        *(
            ("ev", "house", "N", 30),
            ("ev", "hoouse", "N", 1),
            ("ev", "house", "V", 2),
            ("ev", "home", "N", 9),
        ),
        *(("i", "3SG.POSS", "", 5), ("i", "POSS.3SG", "", 4), ("i", "2SG.POSS", "", 3)),
        *(("de", "LOC", "", 10), ("de", "say", "", 1), ("de", "also", "", 0)),
        *(
            ("k'a", "wall", "", 3),
            ("k’á", "wall", "", 1),
            ("K'a", "wall", "", 1),
            ("kAl", "x", "", 1),
            ("kal", "y", "", 1),
        ),
    ]
    words = {
        "evde": {analysis("ev-de"): 4, analysis("evde"): 1, analysis("Ev-de"): 1},
        "ev": {analysis("ev"): 3},
    }
    assert {one[:6] for one in suspicions(rows, words)} == {
        ("gloss-spelling", "ev", "hoouse", 1, "house", 32),
        ("gloss-spelling", "i", "POSS.3SG", 4, "3SG.POSS", 5),
        ("rare-gloss", "de", "say", 1, "LOC", 10),
        ("rare-tag", "ev ‘house’", "V", 2, "N", 30),
        ("form-spelling", "wall", "k’á", 1, "k'a", 3),
        ("segmentation", "evde", "evde", 1, "ev-de", 4),
    }


@pytest.mark.parametrize(
    ("rare", "expected"),
    [
        (("gel-e", "come-DAT", "V-case"), "gel-di come-PST V-tense"),
        (("gele-di", "come-EVID"), "gel-di come-EVID V-***"),
        (("geldi", "came.come"), "gel-di come-PST V-tense"),
        (("geldi", "came.PST"), "gel-di come-PST V-tense"),
        (("gel-e",), "gel-di come-PST V-tense"),
        (("geld-i", "money-ACC"), "geld-i money-ACC ***"),
    ],
)
def test_the_usual_morphemes_come_with_their_own_labels_but_not_to_a_homophone(rare, expected):
    usual = {analysis("gel-di", "come-PST", "V-tense"): 9, analysis("gel-di", "come-EVID", "V-***"): 2}
    (found,) = suspicions([], {"geldi": usual | {analysis(*rare): 1}})
    before = glossed(*rare)
    before = before._replace(words=(before.words[0]._replace(form="geldi"),))
    after = changed(before, **found.change._asdict())
    assert " ".join([segmented(after.words[0].morphemes), *items(after), *items(after, "pos")]) == expected


def test_no_change_is_offered_between_unrelated_glosses_of_a_morpheme():
    rows = [("de", "LOC", "", 30), ("de", "say", "", 1), ("de", "LOC.SG", "", 1), ("de", "ABL", "", 1)]
    found = suspicions(rows, {})
    assert {one.rare: one.change.new_gloss for one in found} == {"say": "", "LOC.SG": "LOC", "ABL": ""}
