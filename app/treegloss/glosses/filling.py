"""A draft's notes on the values that a morpheme's sense has filled in, and no person gave.

The editor keeps them without asking the server, and ``tests/cases/filling.json`` holds both sides together.
"""

from treegloss.glosses.sentence import Morpheme, Sentence
from treegloss.tiers.cells import GIVEN_FOR, values_in

FILLED = "_filled"
"""Each pair of this name holds the name of such a value's tier, or ``pos``."""


def owned(morpheme: Morpheme, name: str) -> Morpheme:
    """The morpheme with one of its values as a person's own."""
    return morpheme._replace(extra=tuple(pair for pair in morpheme.extra if pair != (FILLED, name)))


def unfilled(morpheme: Morpheme) -> Morpheme:
    """The morpheme without what its sense gave it."""
    names = values_in(morpheme.extra, FILLED)
    kept = (pair for pair in morpheme.extra if pair[0].removeprefix(GIVEN_FOR) not in (FILLED, *names))
    return morpheme._replace(pos="" if "pos" in names else morpheme.pos, extra=tuple(kept))


def unnoted(sentence: Sentence) -> Sentence:
    """The sentence without these notes."""

    def bare(one: Morpheme) -> Morpheme:
        return one._replace(extra=tuple(pair for pair in one.extra if pair[0] != FILLED))

    words = (word._replace(morphemes=tuple(map(bare, word.morphemes))) for word in sentence.words)
    return sentence._replace(words=tuple(words))
