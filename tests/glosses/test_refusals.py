"""Edits that cannot be made whole change nothing."""

import pytest
from tests.support.glossed import glossed

from treegloss.errors import UserError
from treegloss.glosses.editing import rewriting
from treegloss.glosses.editing.reanalysis import Change, Reanalysis
from treegloss.glosses.sentence import Morpheme, Sentence, Word

SENTENCE = glossed("ev-ler var", "house-PL exist")


def test_a_line_or_word_that_does_not_fit_is_refused():
    with pytest.raises(UserError, match="each of the 2 words, but has 3"):
        rewriting.align(SENTENCE, "gloss", "a b c")
    with pytest.raises(UserError, match="no word 3"):
        rewriting.respell(SENTENCE, 2, "su")


def test_a_host_that_would_become_too_short_for_its_infix_stays():
    sentence = glossed("sula<um>t", "write<AV>")
    assert Reanalysis(Change("sulat", new_form="su")).applied(sentence, [(0, 0)]) == sentence


@pytest.mark.parametrize(
    ("word", "message"),
    [
        (Word(".", (Morpheme("."),), punctuation=True), "is punctuation"),
        (Word("a", (Morpheme(""),)), "only empty morphemes"),
        (Word("a", (Morpheme("a", gloss_boundary="="),)), "cannot have the mark"),
    ],
)
def test_a_faulty_word_is_refused(word, message):
    with pytest.raises(UserError, match=message):
        Sentence((word,)).check()
