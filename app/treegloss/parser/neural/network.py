"""One network: embeddings, a BiLSTM, and small heads. The same functions train it and serve it."""

from collections.abc import Callable
from math import ceil
from typing import Any, NamedTuple

import numpy as np

from treegloss.numerics.kernels import Array, kernel
from treegloss.parser.completion.functions import HEAD_SYMBOL, OWN_SYMBOL, OWN_WORD, PARENT_WORD
from treegloss.parser.neural.examples import ROLES
from treegloss.parser.neural.layers import pair_scores, relu, rows_sum
from treegloss.parser.neural.lstm import bilstm
from treegloss.parser.neural.spans import CHANNELS, DISTANCES, distance_class, span_pairs

_GOVERNOR_WIDTH = 48
_DROPOUT, _HEAD_DROPOUT = 0.25, 0.1

Weights = dict[str, Any]
Rows = tuple[Array, Array]
"""What makes up the hidden layer of each label: rows of a table of weights, and rows of the sides."""
Dropout = Callable[[Any, float], Any]
"""A function that makes a mask for an array, at a rate."""


class Sizes(NamedTuple):
    dense: int  # inputs of a token besides its embeddings
    tags: int
    fine_tags: int
    chains: int
    functions: int
    symbols: int
    layers: int
    width: int  # of an embedding, and of each direction of the LSTM


def initial(sizes: Sizes, random: np.random.Generator) -> Weights:
    def matrix(*shape: int, scale: float = 1.0) -> Array:
        return (random.standard_normal(shape) * scale / np.sqrt(max(shape[-2], 1))).astype(np.float32)

    width, state = sizes.width, 2 * sizes.width
    # The hidden layers of the heads are multiples of 16, which suits vector instructions.
    pair, chain = 16 * ceil(0.75 * width / 16), 16 * ceil(0.5 * width / 16)
    weights = {
        "dense": matrix(sizes.dense, width),
        "span_sides": matrix(state, 4 * pair, scale=2),
        "spans": matrix(pair, CHANNELS + DISTANCES, scale=0.5).T.copy(),
        "chain_sides": matrix(state, 4 * chain),
        "chain_kinds": matrix(3, chain, scale=0.1),
        "arc_sides": matrix(state, 2 * pair),
        "arc_symbols": matrix(8 + 3 * sizes.symbols, pair),
        "governor_sides": matrix(state, 4 * _GOVERNOR_WIDTH, scale=2),
        "governors": matrix(_GOVERNOR_WIDTH, 1 + 2 * DISTANCES, scale=0.5).T.copy(),
    }
    for layer in range(sizes.layers):
        weights[f"gates{layer}"] = matrix(state if layer else width, 8 * width)
        weights[f"gates{layer}_bias"] = np.tile(np.repeat(np.array([0, 1, 0, 0], np.float32), width), 2)
        weights[f"recurrent{layer}"] = matrix(2, width, 4 * width, scale=0.7)
    for name, shape in {
        "tags": (state, sizes.tags),
        "fine_tags": (state, sizes.fine_tags),
        "roles": (state, 2 * ROLES),
        "chains": (chain, sizes.chains),
        "functions": (pair, sizes.functions),
    }.items():
        weights[name], weights[f"{name}_bias"] = matrix(*shape, scale=0.3), np.zeros(shape[1], np.float32)
    return weights


def no_dropout(like: Any, rate: float) -> np.float32:
    return np.float32(1)


def linear(weights: Weights, name: str, x: Any) -> Any:
    return x @ weights[name] + weights[f"{name}_bias"]


class Layout(NamedTuple):
    """Where the words of some sentences are. A sentence of t tokens has t + 1 fence posts."""

    starts: Array  # of the sentences, among the tokens
    words: Array  # their rows among the tokens
    fences: Array  # the post before each word
    beside: Array  # for each post, the forward state before it and the backward state after it, or -1
    pairs: Array  # of posts, for every span

    @classmethod
    def for_sentences(cls, starts: Array, words: Array, word_starts: Array) -> "Layout":
        fences, beside = _fences(starts, words)
        return cls(starts, words, fences, beside, span_pairs(fences, word_starts))


class States(NamedTuple):
    """What the heads need of the words and fence posts of some sentences."""

    tokens: Any  # from the first layer, which is enough for tags
    words: Any
    posts: Any


def encode(
    weights: Weights, embedded: Any, dense: Array, layout: Layout, keep: Dropout = no_dropout
) -> States:
    x = embedded + (dense * keep(dense, _DROPOUT)) @ weights["dense"] if dense.shape[1] else embedded

    def layer(number: int, x: Any) -> Any:
        x = bilstm(linear(weights, f"gates{number}", x), weights[f"recurrent{number}"], layout.starts, {})
        return x * keep(x, _DROPOUT)

    x = tokens = layer(0, x * keep(x, _DROPOUT))
    if "gates1" in weights:
        x = x + layer(1, x)
    posts = rows_sum(x.reshape(2 * len(dense), -1), layout.beside).reshape(-1, x.shape[1])
    return States(tokens, rows_sum(x, layout.words[:, None].copy()), posts)


def span_scores(weights: Weights, states: States, layout: Layout) -> Any:
    return pair_scores(states.posts @ weights["span_sides"], weights["spans"], layout.pairs, CHANNELS, {})


def label_sides(weights: Weights, states: States) -> dict[str, Any]:
    """What each fence post adds to a chain, and each word to a function."""
    return {
        "chains": (states.posts @ weights["chain_sides"]).reshape(4 * len(states.posts), -1),
        "functions": (states.words @ weights["arc_sides"]).reshape(2 * len(states.words), -1),
    }


def label_scores(
    weights: Weights, name: str, sides: dict[str, Any], rows: Rows, keep: Dropout = no_dropout
) -> Any:
    """The scores of "chains", for ``chain_rows``, or of "functions", for ``arc_rows``."""
    fixed = weights["chain_kinds" if name == "chains" else "arc_symbols"]
    hidden = rows_sum(fixed, rows[0]) + rows_sum(sides[name], rows[1])
    return linear(weights, name, relu(hidden, keep(hidden, _HEAD_DROPOUT)))


def governor_scores(weights: Weights, states: States, word_starts: Array) -> Any:
    sides = states.words @ weights["governor_sides"]
    return pair_scores(sides, weights["governors"], _governor_pairs(word_starts), 1, {})


@kernel
def _fences(starts: Array, words: Array) -> tuple[Array, Array]:
    beside = np.full((2 * (starts[-1] + len(starts) - 1), 1), -1, np.int64)
    posts = np.empty(starts[-1], np.int64)
    for s in range(len(starts) - 1):
        for token in range(starts[s], starts[s + 1]):
            posts[token] = token + s
            beside[2 * (token + s) + 1, 0], beside[2 * (token + s + 1), 0] = 2 * token + 1, 2 * token
    return posts[words], beside


@kernel
def chain_rows(bounds: Array, bound_starts: Array, word_starts: Array, fences: Array) -> Rows:
    """The rows for the kind of each span, and for its two ends and the ends of its first gap."""
    kinds, ends = np.empty((len(bounds), 1), np.int64), np.full((len(bounds), 4), -1, np.int64)
    for s in range(len(bound_starts) - 1):
        posts = fences[word_starts[s] :]
        for row in range(bound_starts[s], bound_starts[s + 1]):
            node = bounds[row]
            kinds[row, 0] = 2 if node[2] else node[1] - node[0] > 1
            ends[row, 0], ends[row, 1] = 4 * posts[node[0]], 1 + 4 * (posts[node.max() - 1] + 1)
            if node[2]:
                ends[row, 2], ends[row, 3] = 2 + 4 * (posts[node[1] - 1] + 1), 3 + 4 * posts[node[2]]
    return kinds, ends


@kernel
def arc_rows(arcs: Array, size: int) -> Rows:
    """The rows for three symbols and a distance, in a table of this size, and for two words."""
    kinds, ends = np.empty((len(arcs), 4), np.int64), np.empty((len(arcs), 2), np.int64)
    for row in range(len(arcs)):
        own, governor = arcs[row, OWN_WORD], arcs[row, PARENT_WORD]
        for column in range(HEAD_SYMBOL - OWN_SYMBOL + 1):
            symbol = arcs[row, OWN_SYMBOL + column]
            kinds[row, column] = 8 + 3 * symbol + column if symbol < (size - 8) // 3 else -1
        kinds[row, 3] = 3 + min(max(own - governor, -3), 3)
        ends[row, 0], ends[row, 1] = 2 * own, 2 * governor + 1
    return kinds, ends


@kernel
def _governor_pairs(starts: Array) -> Array:
    """Each word with each word of its sentence."""
    sizes = starts[1:] - starts[:-1]
    pairs, count = np.empty(((sizes * sizes).sum(), 3), np.int64), 0
    classes = np.array([distance_class(distance) for distance in range(sizes.max())])
    for s in range(len(sizes)):
        for i in range(starts[s], starts[s + 1]):
            for j in range(starts[s], starts[s + 1]):
                pairs[count, 0], pairs[count, 1], pairs[count, 2] = i, j, 2 * classes[abs(i - j)] + (i < j)
                count += 1
    return pairs
