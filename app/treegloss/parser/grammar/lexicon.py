"""How likely each tag is for a word. Unknown words go by the shapes and endings of known ones."""

import numpy as np

from treegloss.numerics.kernels import (
    LOW,
    Array,
    helper,
    int64,
    kernel,
    lookup,
    mix,
    new_table,
    with_room,
    witten_bell,
)
from treegloss.parser.grammar.words import SHAPE, SUFFIX, WORD

_ANY, _NEW = mix(-1, 1), mix(-1, 2)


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


@helper
def _by_spelling(table: Array, change: int, word: Array, tag: int, p: float) -> float:
    """P(tag | spelling), from each pair of word and tag once, so that frequent words do not prevail."""
    p = witten_bell(table, change, _NEW, tag, p)
    p = witten_bell(table, change, mix(_NEW, word[SHAPE]), tag, p)
    for column in range(SUFFIX, SUFFIX + 4):
        p = witten_bell(table, change, mix(word[SHAPE], word[column]), tag, p)
    return p


@kernel
def _count(table: Array, words: Array, tags: Array, change: int) -> None:
    for i in range(len(words)):
        cased = mix(words[i, WORD], -words[i, SHAPE])
        before = lookup(table, mix(cased, tags[i]))
        for context in (_ANY, words[i, WORD], cased):
            witten_bell(table, change, context, tags[i], 0.0)
        if before == 0 or before + change == 0:
            _by_spelling(table, change, words[i], tags[i], 0.0)


@kernel
def _estimate(table: Array, words: Array, tags: int) -> tuple[Array, Array]:
    given_word = np.empty((len(words), tags))
    given_tag = np.empty((len(words), tags))
    for tag in range(tags):
        frequency = lookup(table, mix(_ANY, tag))
        for i in range(len(words)):
            seen = lookup(table, words[i, WORD]) & LOW
            p = _by_spelling(table, int64(0), words[i], tag, (frequency > 0) / tags + 1e-9)
            if seen:
                p = (lookup(table, mix(words[i, WORD], tag)) + 0.3 * p) / (seen + 0.3)
                p = witten_bell(table, 0, mix(words[i, WORD], -words[i, SHAPE]), tag, p)
            given_word[i, tag] = np.log(p)
            given_tag[i, tag] = np.log(p * max(seen, 0.5) / (frequency + 1))
    return given_word, given_tag
