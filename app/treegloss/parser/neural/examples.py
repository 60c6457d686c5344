"""Training examples: trees as arrays, new trees made by exchanging subtrees, and batches of either."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from treegloss.numerics.kernels import Array, kernel, mix
from treegloss.parser.chart.options import MAX_STRETCHES
from treegloss.parser.completion.functions import (
    HEAD_SYMBOL,
    OWN_FIRST,
    OWN_SYMBOL,
    OWN_WORD,
    PARENT_SYMBOL,
    PARENT_WORD,
)
from treegloss.parser.grammar.outline import FIRST, HEAD, HEAD_WORD, LAST, SIZE, SYMBOL, survey
from treegloss.parser.grammar.words import FEATURES

TAG, FINE_TAG, IS_WORD, SOURCE = range(FEATURES, FEATURES + 4)
"""Columns of the tokens, after the rows of their embeddings. SOURCE is the row of a token's dense input."""

LABEL, PARENT, FUNCTION, CHAIN = range(4)
"""Columns of the elements of an outline. The top node of a chain has its number, and the others -1."""

ROLES = 128
"""Classes into which the roles of words are hashed. Predicting them only helps the network to learn."""


class TrainingExample(NamedTuple):
    tokens: Array
    elements: Array


class Batch(NamedTuple):
    """Sentences one after another, the longest first. Words and arcs count through the whole batch."""

    tokens: Array
    starts: Array  # of the sentences, among the tokens
    words: Array  # their rows among the tokens
    word_starts: Array
    bounds: Array  # of the nodes, within their sentences
    bound_starts: Array
    chains: Array
    arcs: Array
    functions: Array
    roles: Array  # two for each word: in its own phrase, and of the largest phrase that it heads
    governors: Array  # the word that each depends on, or itself


def batch(examples: Sequence[TrainingExample], ranks: Array) -> Batch:
    examples = sorted(examples, key=lambda example: -len(example.tokens))
    tokens, elements = (np.concatenate(parts) for parts in zip(*examples, strict=True))
    starts, element_starts = np.cumsum([(0, 0), *((len(a), len(b)) for a, b in examples)], axis=0).T.copy()
    words = np.flatnonzero(tokens[:, IS_WORD])
    word_starts = np.asarray(words.searchsorted(starts))
    return Batch(tokens, starts, words, word_starts, *_targets(elements, element_starts, word_starts, ranks))


@kernel
def _targets(elements: Array, starts: Array, word_starts: Array, ranks: Array) -> tuple[Array, ...]:
    bounds, chains = np.zeros((len(elements), 2 * MAX_STRETCHES), np.int64), np.empty(len(elements), np.int64)
    arcs, functions = np.empty((len(elements), 6), np.int64), np.empty(len(elements), np.int64)
    roles, governors = np.zeros((2, word_starts[-1]), np.int64), np.arange(word_starts[-1])
    bound_starts, nodes, count = np.zeros(len(starts), np.int64), 0, 0
    for s in range(len(starts) - 1):
        tree = elements[starts[s] : starts[s + 1]]
        offset = word_starts[s]
        n = word_starts[s + 1] - word_starts[s]
        info = survey(tree[:, LABEL].copy(), tree[:, PARENT].copy(), n, ranks)
        runs, used = np.zeros((len(tree), 2 * MAX_STRETCHES + 2), np.int64), np.zeros(len(tree), np.int64)
        for word in range(n):
            e = tree[word, PARENT]
            while e > n:
                if used[e] and runs[e, used[e] - 1] == word:
                    runs[e, used[e] - 1] += 1
                elif used[e] <= 2 * MAX_STRETCHES:
                    runs[e, used[e]], runs[e, used[e] + 1], used[e] = word, word + 1, used[e] + 2
                e = tree[e, PARENT]
        for e in range(len(tree)):
            if e == n:
                continue
            if tree[e, CHAIN] >= 0 and used[e] <= 2 * MAX_STRETCHES:
                for column in range(used[e]):
                    bounds[nodes, column] = runs[e, column]
                chains[nodes], nodes = tree[e, CHAIN], nodes + 1
            parent, function, arc = tree[e, PARENT], tree[e, FUNCTION], arcs[count]
            own, governor = offset + info[e, HEAD_WORD], offset + info[parent, HEAD_WORD]
            arc[OWN_WORD], arc[PARENT_WORD], arc[OWN_FIRST] = own, governor, offset + info[e, FIRST]
            arc[OWN_SYMBOL], arc[PARENT_SYMBOL] = info[e, SYMBOL], info[parent, SYMBOL]
            arc[HEAD_SYMBOL], functions[count], count = info[info[parent, HEAD], SYMBOL], function, count + 1
            role = mix(mix(function, tree[parent, LABEL]), np.sign(own - governor)) % ROLES
            if e < n:
                roles[0, own] = role
            if own != governor:
                roles[1, own], governors[own] = role, governor
        bound_starts[s + 1] = nodes
    return bounds[:nodes], bound_starts, chains[:nodes], arcs[:count], functions[:count], roles, governors


class Exchange:
    """A maker of new trees, which substitutes one subtree for another of the same kind, as DOP does.

    See Shi, Livescu and Gimpel 2021. A kind is a label, a function and the category above.
    """

    def __init__(self, examples: Sequence[TrainingExample], ranks: Array) -> None:
        self._lessons, self._ranks = examples, ranks
        sites = [_sites(*example, ranks) for example in examples]
        owners = np.repeat(np.arange(len(examples)), [len(rows) for rows in sites])
        table = np.column_stack([np.concatenate(sites), owners])
        self._sites = table[np.argsort(table[:, 0], kind="stable")]
        self._kinds = self._sites[:, 0].copy()

    def vary(self, example: TrainingExample, random: np.random.Generator) -> TrainingExample:
        sites = _sites(*example, self._ranks)
        if not len(sites):
            return example
        where, which = random.random(2)
        site = sites[int(where * len(sites))]
        low, high = self._kinds.searchsorted((site[0], site[0] + 1))
        if low == high:
            return example
        other = self._sites[low + int(which * (high - low))]
        donor = self._lessons[other[-1]]
        return TrainingExample(
            *_substitute(example.tokens, example.elements, site, donor.tokens, donor.elements, other)
        )


@kernel
def _sites(tokens: Array, elements: Array, ranks: Array) -> Array:
    """Kind, element, first and last word, first and last token, of each continuous phrase but the heads."""
    words = np.flatnonzero(tokens[:, IS_WORD])
    info = survey(elements[:, LABEL].copy(), elements[:, PARENT].copy(), len(words), ranks)
    sites, count = np.empty((len(elements), 6), np.int64), 0
    for e in range(len(elements)):
        parent, first, last = elements[e, PARENT], info[e, FIRST], info[e, LAST]
        if parent >= 0 and last - first + 1 == info[e, SIZE] < info[parent, SIZE] and info[parent, HEAD] != e:
            kind = mix(mix(info[e, SYMBOL], elements[e, FUNCTION]), elements[parent, LABEL]) >> 1
            for column, value in enumerate((kind, e, first, last, words[first], words[last])):
                sites[count, column] = value
            count += e > len(words)
    return sites[:count]


@kernel
def _substitute(
    tokens: Array, elements: Array, site: Array, new_tokens: Array, new_elements: Array, other: Array
) -> tuple[Array, Array]:
    spliced = np.concatenate((tokens[: site[4]], new_tokens[other[4] : other[5] + 1], tokens[site[5] + 1 :]))
    n, growth = tokens[:, IS_WORD].sum(), other[3] - other[2] - site[3] + site[2]
    out, size = np.empty((len(elements) + len(new_elements), 4), np.int64), n + growth
    anchor = -1
    for is_donor, (tree, place, words) in enumerate(
        ((elements, site, n), (new_elements, other, new_tokens[:, IS_WORD].sum()))
    ):
        below, moved = np.zeros(len(tree), np.bool_), np.full(len(tree) + 1, -1, np.int64)
        for turn in range(len(tree)):
            e = (turn + words) % len(tree)  # the nodes first, from the top down
            below[e] = e == place[1] or (e != words and below[tree[e, PARENT]])
            if below[e] == is_donor:
                if e >= words:
                    moved[e], size = size, size + 1
                else:
                    moved[e] = e - other[2] + site[2] if is_donor else e + growth * (e > site[3])
                for column in range(4):
                    out[moved[e], column] = tree[e, column]
                out[moved[e], PARENT] = anchor if e == place[1] else moved[tree[e, PARENT]]
        anchor = moved[tree[place[1], PARENT]]
    return spliced, out[:size]
