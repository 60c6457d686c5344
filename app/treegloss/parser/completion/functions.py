"""Function tags: a log-linear classifier over hashed features of a child in its phrase.

The children of a phrase are labelled surest first, and each sees the functions that its siblings have by
then. So a phrase gets one head and one subject without a rule, and a correction bears on the siblings.
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from treegloss.numerics.kernels import (
    Array,
    claim,
    helper,
    inlined,
    int64,
    kernel,
    mix,
    new_table,
    vector_kernel,
)
from treegloss.parser.chart.derivations import Outlines
from treegloss.parser.grammar.outline import (
    CHILD,
    FIRST,
    HEAD,
    HEAD_WORD,
    NEXT,
    SIZE,
    SYMBOL,
    Outline,
    survey,
)
from treegloss.parser.grammar.words import SHAPE, SUFFIX, WORD

OWN_WORD, PARENT_WORD, OWN_FIRST, OWN_SYMBOL, PARENT_SYMBOL, HEAD_SYMBOL = range(6)
"""Columns of the arcs: three positions of words, and three symbols."""

_FEATURES = 26
_PAIRINGS = 3  # the first features, which are also joined with the function of each sibling
_RATE = 0.25


class Contexts(NamedTuple):
    """One row for each child of each distinct phrase in some outlines."""

    features: Array
    arcs: Array
    given: Array  # the function of each row, or -1
    starts: Array  # the first row of each phrase, and the number of rows
    rows: Array  # [outline, element]


def contexts(trees: Outlines, given: Array, words: Array, content: Array, ranks: Array) -> Contexts:
    return Contexts(*_contexts(trees.labels, trees.parents, trees.sizes, given, words, content, ranks))


def contexts_of(tree: Outline, given: Array, ranks: Array) -> Contexts:
    single = Outlines(tree.labels[None], tree.parents[None], tree.labels[None], np.array([len(tree.labels)]))
    return contexts(single, given[None], tree.words, tree.content, ranks)


class FunctionTagger:
    def __init__(self, arrays: Mapping[str, Array]) -> None:
        self.weights, self.squares = arrays["weights"], arrays["squares"]

    @classmethod
    def sized_for(cls, words: int) -> "FunctionTagger":
        rows = 1 << min(max((2 * words).bit_length(), 15), 18)
        return cls({"weights": np.zeros((rows, 1), np.float32), "squares": np.full(rows, 0.3, np.float32)})

    def arrays(self) -> dict[str, Array]:
        return {"weights": self.weights, "squares": self.squares}

    def learn(self, examples: Sequence[Contexts], functions: int, passes: int, seed: int) -> None:
        if functions > self.weights.shape[1]:
            self.weights = np.pad(self.weights, ((0, 0), (0, functions - self.weights.shape[1])))
        if functions > 1:
            for turn, number in enumerate(np.random.default_rng(seed).permutation(passes * len(examples))):
                features, _, given, starts, _ = examples[number % len(examples)]
                _learn(self.weights, self.squares, features, given, starts, mix(seed, turn))

    def decode(self, rows: Contexts, prior: Array | None, share: float) -> tuple[Array, Array]:
        """The function of each row, and the scores that it had when it was chosen.

        A network's log probabilities are added as ``prior``; ours count for ``share``.
        """
        width = max(self.weights.shape[1], 0 if prior is None else prior.shape[1])
        scores = np.zeros((len(rows.given), width), np.float32)
        if prior is not None:
            scores[:, : prior.shape[1]] = prior
            if prior.shape[1] < width:
                scores[:, prior.shape[1] :] = prior.min(axis=1, keepdims=True)
        return _decode(
            self.weights, rows.features, rows.given, rows.starts, scores, np.float32(share)
        ), scores


@kernel
def _contexts(
    labels: Array, parents: Array, sizes: Array, given: Array, words: Array, content: Array, ranks: Array
) -> tuple[Array, ...]:
    n, room = len(content), sizes.sum()
    features, arcs = np.empty((room, _FEATURES), np.int64), np.empty((room, 6), np.int64)
    known, starts = np.empty(room, np.int64), np.zeros(room + 1, np.int64)
    rows, index = np.zeros(labels.shape, np.int64), new_table(room)
    count = phrases = 0
    for tree in range(len(labels)):
        tags = labels[tree, : sizes[tree]]
        info = survey(tags, parents[tree, : sizes[tree]], n, ranks)
        for parent in range(n, sizes[tree]):
            above = int64(-1) if parent == n else tags[parents[tree, parent]]
            key, shape, child = mix(tags[parent], above), tags[parent], info[parent, CHILD]
            while child >= 0:
                shape = mix(shape, info[child, SYMBOL])
                key = mix(mix(key, given[tree, child]), info[child, FIRST] << 32 | info[child, SIZE])
                key = mix(key, info[child, HEAD_WORD] << 32 | tags[info[child, HEAD_WORD]])
                child = info[child, NEXT]
            entry = claim(index, mix(key, shape))
            is_new = index[entry, 1] == 0
            if is_new:
                index[entry, 1] = count + 1
            row, child, before = index[entry, 1] - 1, info[parent, CHILD], int64(-1)
            while child >= 0:
                rows[tree, child] = row
                if is_new:
                    _describe(
                        features[row],
                        arcs[row],
                        info,
                        tags,
                        words,
                        content,
                        parent,
                        child,
                        before,
                        above,
                        shape,
                    )
                    known[row] = given[tree, child]
                row, before, child = row + 1, child, info[child, NEXT]
            if is_new:
                count, phrases = row, phrases + 1
                starts[phrases] = count
    return features[:count], arcs[:count], known[:count], starts[: phrases + 1], rows


@helper
def _describe(
    out: Array, arc: Array, info: Array, tags: Array, words: Array, content: Array,
    parent: int, child: int, before: int, above: int, shape: int,
) -> None:  # fmt: skip
    head, own_word, parent_word = info[parent, HEAD], info[child, HEAD_WORD], info[parent, HEAD_WORD]
    own, category, first = info[child, SYMBOL], tags[parent], info[child, FIRST]
    arc[OWN_WORD], arc[PARENT_WORD], arc[OWN_FIRST] = own_word, parent_word, first
    arc[OWN_SYMBOL], arc[PARENT_SYMBOL], arc[HEAD_SYMBOL] = own, info[parent, SYMBOL], info[head, SYMBOL]
    place = head_place = siblings = like_before = like_after = present = 0
    other = info[parent, CHILD]
    while other >= 0:
        place += info[other, FIRST] < first
        head_place += info[other, FIRST] < info[head, FIRST]
        if other != child:
            like_before += info[other, SYMBOL] == own and info[other, FIRST] < first
            like_after += info[other, SYMBOL] == own and info[other, FIRST] > first
            present |= 1 << (mix(0, info[other, SYMBOL] >> 1) & 63)
        siblings, other = siblings + 1, info[other, NEXT]
    distance = min(max(place - head_place, -3), 3)
    side = min(max(distance, -1), 1)
    left = -1 if before < 0 else info[before, SYMBOL]
    right = -1 if info[child, NEXT] < 0 else info[info[child, NEXT], SYMBOL]
    word, governor = words[content[own_word]], words[content[parent_word]]
    preceding = words[content[first] - 1, WORD] if content[first] else 0
    local = mix(mix(own >> 1, category), side)
    values = (
        0, mix(own >> 1, side), local, side, category, own, mix(local, distance), mix(local, above),
        mix(local, info[head, SYMBOL]), mix(local, left), mix(local, right), mix(mix(local, left), right),
        mix(shape, place), mix(local, present), mix(local, min(place, 2) + 3 * min(siblings - place, 3)),
        mix(local, min(like_before, 2) + 3 * min(like_after, 2)), mix(word[WORD], side == 0),
        mix(local, word[WORD]), mix(mix(own >> 1, side == 0), governor[WORD]),
        mix(word[WORD], governor[WORD]),
        mix(mix(local, tags[own_word]), word[SHAPE]), mix(own >> 1, word[SUFFIX + 2]),
        mix(local, governor[SUFFIX + 1]), mix(own >> 1, words[content[first], WORD]), mix(local, preceding),
        mix(local, min(info[child, SIZE], 5) + 8 * (own & 1)),
    )  # fmt: skip
    for column in range(_FEATURES):
        out[column] = mix(column, values[column])


@inlined
def _add_row(scores: Array, row: int, weights: Array, feature: int, factor: np.float32) -> None:
    source = feature & (len(weights) - 1)
    for function in range(weights.shape[1]):
        scores[row, function] += factor * weights[source, function]


@vector_kernel
def _learn(weights: Array, squares: Array, features: Array, given: Array, starts: Array, seed: int) -> None:
    """AdaGrad on each row, with some of its features dropped and some of its siblings' functions shown."""
    scores = np.empty((1, weights.shape[1]), np.float32)
    active = np.empty(_FEATURES + _PAIRINGS * len(given), np.int64)
    for phrase in range(len(starts) - 1):
        for row in range(starts[phrase], starts[phrase + 1]):
            count = 0
            for column in range(_FEATURES):
                seed = mix(seed, 0)
                if column < _PAIRINGS or seed & 7:
                    active[count], count = features[row, column], count + 1
            shown = seed >> 8 & 15
            for sibling in range(starts[phrase], starts[phrase + 1]):
                seed = mix(seed, 0)
                if sibling != row and seed & 7 < shown - 2:
                    for column in range(_PAIRINGS):
                        active[count], count = mix(features[row, column], given[sibling]), count + 1
            scores[:] = 0
            for feature in active[:count]:
                _add_row(scores, int64(0), weights, feature, np.float32(1))
            gradient = np.exp(scores[0] - scores.max())
            gradient /= gradient.sum()
            gradient[given[row]] -= 1
            size = (gradient * gradient).sum()
            for feature in active[: count if size > 1e-5 else 0]:
                target = feature & (len(weights) - 1)
                squares[target] += size
                step = np.float32(_RATE / np.sqrt(squares[target]))
                for function in range(len(gradient)):
                    weights[target, function] -= step * gradient[function]


@vector_kernel
def _decode(
    weights: Array, features: Array, given: Array, starts: Array, scores: Array, share: np.float32
) -> Array:
    chosen = np.full(len(given), -1, np.int64)
    for row in range(len(given)):
        for column in range(_FEATURES):
            _add_row(scores, row, weights, features[row, column], share)
    for phrase in range(len(starts) - 1):
        low, high = starts[phrase], starts[phrase + 1]
        for _ in range(high - low):
            surest, label, widest = low, 0, -1.0
            for row in range(low, high):
                if chosen[row] < 0:
                    best, first, second = 0, -1e30, -1e30
                    for function in range(scores.shape[1]):
                        score = scores[row, function]
                        if score > first:
                            best, first, second = function, score, first
                        elif score > second:
                            second = score
                    if given[row] >= 0:
                        best, first = given[row], 1e31
                    if first - second > widest:
                        surest, label, widest = row, best, first - second
            chosen[surest] = label
            for row in range(low, high):
                if chosen[row] < 0:
                    for column in range(_PAIRINGS):
                        _add_row(scores, row, weights, mix(features[row, column], label), share)
    return chosen
