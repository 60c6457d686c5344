"""How likely each tag is for a word. Unknown words go by the shapes and endings of known ones."""

import numpy as np

from treegloss.numerics.kernels import (
    LOW,
    Array,
    helper,
    kernel,
    lookup,
    mix,
    new_table,
    typed_helper,
    with_room,
    witten_bell,
)
from treegloss.parser.grammar.words import SHAPE, SUFFIX, WORD

_ANY, _NEW = mix(-1, 1), mix(-1, 2)
_LEVELS = 6


class Lexicon:
    def __init__(self, table: Array | None = None) -> None:
        self.table = new_table(0) if table is None else table

    def count(self, words: Array, tags: Array, change: int) -> None:
        self.table = with_room(self.table, 20 * len(words))
        _count(self.table, words, tags, change)

    def estimate(self, words: Array, tags: int) -> tuple[Array, Array]:
        """log P(tag | word) and log P(word | tag), both of shape (words, tags)."""
        return _estimate(self.table, words, tags)

    def knows(self, word: Array) -> bool:
        return lookup(self.table, word[WORD]) != 0


@typed_helper("int64(int64[:, ::1], int64, int64)")
def _spelling(words: Array, i: int, level: int) -> int:
    """A context of a word's spelling, from none at level 0, by way of its shape, to its last four letters."""
    if level < 2:
        return mix(_NEW, words[i, SHAPE]) if level else _NEW
    return mix(words[i, SHAPE], words[i, SUFFIX + level - 2])


@kernel
def _count(table: Array, words: Array, tags: Array, change: int) -> None:
    for i in range(len(words)):
        cased = mix(words[i, WORD], -words[i, SHAPE])
        before = lookup(table, mix(cased, tags[i]))
        for context in (_ANY, words[i, WORD], cased):
            witten_bell(table, change, context, tags[i], 0.0)
        if before == 0 or before + change == 0:
            for level in range(_LEVELS):  # Each pair counts once, so that frequent words do not prevail.
                witten_bell(table, change, _spelling(words, i, level), tags[i], 0.0)


@helper
def _refine(table: Array, context: int, weight: float, shares: Array) -> None:
    """``witten_bell`` for all tags at once. A ``weight`` stands in for the number of kinds."""
    seen = lookup(table, context)
    if seen:
        left = seen & LOW
        kinds = weight if weight else seen >> 32
        for tag in range(len(shares)):
            count = lookup(table, mix(context, tag)) if left else 0
            shares[tag], left = (count + kinds * shares[tag]) / ((seen & LOW) + kinds), left - count


@kernel
def _estimate(table: Array, words: Array, tags: int) -> tuple[Array, Array]:
    given_word, given_tag = np.empty((len(words), tags)), np.empty((len(words), tags))
    frequencies, shares = np.empty(tags), np.empty(tags)
    for tag in range(tags):
        frequencies[tag] = lookup(table, mix(_ANY, tag))
    for i in range(len(words)):
        for tag in range(tags):
            shares[tag] = (frequencies[tag] > 0) / tags + 1e-9
        for level in range(_LEVELS):
            _refine(table, _spelling(words, i, level), 0.0, shares)
        _refine(table, words[i, WORD], 0.3, shares)
        _refine(table, mix(words[i, WORD], -words[i, SHAPE]), 0.0, shares)
        seen = max(lookup(table, words[i, WORD]) & LOW, 0.5)
        for tag in range(tags):
            given_word[i, tag] = np.log(shares[tag])
            given_tag[i, tag] = np.log(shares[tag] * seen / (frequencies[tag] + 1))
    return given_word, given_tag
