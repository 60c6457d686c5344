"""One member of the ensemble with its optimiser: Adam for the layers, AdaGrad for the embeddings."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
from autograd import grad

from treegloss.numerics.kernels import Array, kernel, vector_kernel
from treegloss.parser.grammar.words import FEATURES
from treegloss.parser.neural import network
from treegloss.parser.neural.examples import FINE_TAG, ROLES, TAG, Batch
from treegloss.parser.neural.layers import loss, rows_sum, watched
from treegloss.parser.neural.network import Layout, Sizes, Weights
from treegloss.parser.neural.spans import span_gradient

_RATE, _EMBEDDING_RATE, _DECAY = 8e-3, 0.1, 0.03
_ONLINE_PACE, _ONLINE_EMBEDDING_PACE = 0.15, 0.5
_GROWING = "tags", "chains", "functions"  # the outputs that get new labels
_AUXILIARY = 0.5  # the weight of the losses for roles and governors, which no suggestion uses
_RARITY = 1.5  # a feature seen this often is dropped half of the time


class Step(NamedTuple):
    """The gradients of a batch."""

    rows: Array  # the embeddings of each token, or -1
    by_token: Array
    by_weight: Weights  # flat


class Member:
    def __init__(self, arrays: Mapping[str, Array]) -> None:
        self.embeddings, self.embedding_squares = arrays["embeddings"], arrays["embedding_squares"]
        self.weights: Weights = {name[2:]: a for name, a in arrays.items() if name.startswith("w_")}
        self.squares = {name: arrays[f"s_{name}"] for name in self.weights}
        self._momenta: dict[str, Array] = {}
        self._steps = 0

    @classmethod
    def fresh(cls, sizes: Sizes, rows: int, random: np.random.Generator) -> "Member":
        arrays = {"embeddings": 0.1 * random.standard_normal((rows, sizes.width), np.float32)}
        arrays["embedding_squares"] = np.full(rows, 1e-3, np.float32)
        for name, weights in network.initial(sizes, random).items():
            arrays[f"w_{name}"], arrays[f"s_{name}"] = weights, np.zeros_like(weights)
        return cls(arrays)

    def arrays(self) -> dict[str, Array]:
        arrays = {"embeddings": self.embeddings, "embedding_squares": self.embedding_squares}
        return (
            arrays
            | {f"w_{n}": a for n, a in self.weights.items()}
            | {f"s_{n}": a for n, a in self.squares.items()}
        )

    def grow(self, sizes: Sizes, rows: int) -> None:
        """Make room for labels and features that came after training."""
        for name in _GROWING:
            if new := getattr(sizes, name) - len(self.weights[f"{name}_bias"]):
                for key in name, f"{name}_bias":
                    padding = [(0, 0)] * (self.weights[key].ndim - 1) + [(0, new)]
                    self.weights[key] = np.pad(self.weights[key], padding, "mean")
                    self.squares[key] = np.pad(self.squares[key], padding)
        if rows > len(self.embeddings):
            new = rows - len(self.embeddings)
            self.embeddings = np.pad(self.embeddings, ((0, new), (0, 0)))
            self.embedding_squares = np.pad(self.embedding_squares, (0, new), constant_values=1e-3)

    def _gradients(
        self,
        batch: Batch,
        embedded: Array,
        dense: Array,
        auxiliary: float,
        dropout: float,
        random: np.random.Generator,
    ) -> Weights:
        """The gradient of the summed loss, for each weight in it and, as "embedded", for each token."""
        layout, starts = Layout.for_sentences(batch.starts, batch.words, batch.word_starts), batch.word_starts
        chain_rows = network.chain_rows(batch.bounds, batch.bound_starts, starts, layout.fences)
        arc_rows = network.arc_rows(batch.arcs, len(self.weights["arc_symbols"]))
        found: Weights = {}

        def keep(like: Any, rate: float) -> Array:
            return _mask(like.shape[0], like.shape[1], dropout * rate, int(random.integers(1 << 62)))

        def classes(scores: Any, truth: Array) -> Any:
            return loss(scores, lambda values: _softmax_gradient(values, truth))

        def total(origin: Any) -> Any:
            weights = {name: watched(origin, array, found, name) for name, array in self.weights.items()}
            states = network.encode(
                weights, watched(origin, embedded, found, "embedded"), dense, layout, keep
            )
            spans = network.span_scores(weights, states, layout)
            sides = network.label_sides(weights, states)
            main = (
                classes(network.linear(weights, "tags", states.tokens), batch.tokens[:, TAG])
                + classes(network.linear(weights, "fine_tags", states.tokens), batch.tokens[:, FINE_TAG])
                + classes(network.label_scores(weights, "chains", sides, chain_rows, keep), batch.chains)
                + classes(network.label_scores(weights, "functions", sides, arc_rows, keep), batch.functions)
                + loss(spans, lambda values: span_gradient(values, starts, batch.bounds, batch.bound_starts))
            )
            if not auxiliary:
                return main
            roles = network.linear(weights, "roles", states.words).reshape(-1, ROLES)
            governors = network.governor_scores(weights, states, starts)
            return main + auxiliary * (
                classes(roles, batch.roles.T.ravel())
                + loss(governors, lambda values: _governor_gradient(values, starts, batch.governors))
            )

        grad(total)(0.0)
        return found

    def train(
        self,
        batch: Batch,
        dense: Array,
        counts: Array,
        pace: float,
        dropout: float,
        random: np.random.Generator,
    ) -> None:
        """One step. ``counts`` are those of the embedded features; ``pace`` and ``dropout`` scale rates."""
        self._steps += 1
        news, rate = np.float32(max(0.02, 1 / self._steps)), np.float32(pace * _RATE)
        step = self.step(batch, dense, counts, random, _AUXILIARY, dropout)
        self._move_embeddings(step, pace**0.5)
        for name, gradient in step.by_weight.items():
            if name not in self._momenta:
                self._momenta[name] = np.zeros_like(gradient)
            _adam(
                self.weights[name].ravel(),
                gradient,
                self._momenta[name],
                self.squares[name].ravel(),
                news,
                rate,
            )

    def adapt(self, step: Step) -> None:
        """Take a step after training. All that it changes is in a snapshot, so a copy goes on as we do."""
        rate = np.float32(_ONLINE_PACE * _RATE)
        self._move_embeddings(step, _ONLINE_EMBEDDING_PACE)
        for name, gradient in step.by_weight.items():
            update = _catch_up if name.removesuffix("_bias") in _GROWING else _descend
            update(self.weights[name].ravel(), gradient, self.squares[name].ravel(), rate)

    def step(
        self,
        batch: Batch,
        dense: Array,
        counts: Array,
        random: np.random.Generator,
        auxiliary: float = 0,
        dropout: float = 1,
    ) -> Step:
        """Work out a step, without taking it."""
        rows = batch.tokens[:, :FEATURES]
        rows = np.where(random.random(rows.shape) * (_RARITY + counts[rows]) < _RARITY, -1, rows)
        by_weight = self._gradients(batch, rows_sum(self.embeddings, rows), dense, auxiliary, dropout, random)
        by_token = np.ascontiguousarray(by_weight.pop("embedded"))
        return Step(rows, by_token, {name: gradient.ravel() for name, gradient in by_weight.items()})

    def _move_embeddings(self, step: Step, pace: float) -> None:
        _adagrad(self.embeddings, self.embedding_squares, step.rows, step.by_token, pace * _EMBEDDING_RATE)


def _softmax_gradient(scores: Array, truth: Array) -> Array:
    gradient = np.exp(scores - scores.max(axis=1, keepdims=True, initial=-1e9))
    gradient /= gradient.sum(axis=1, keepdims=True)
    gradient[np.arange(len(truth)), truth] -= 1
    return gradient


@kernel
def _governor_gradient(scores: Array, starts: Array, governors: Array) -> Array:
    gradient, row = np.empty_like(scores), 0
    for s in range(len(starts) - 1):
        n = starts[s + 1] - starts[s]
        for word in range(starts[s], starts[s + 1]):
            peak, total = scores[row : row + n].max(), np.float32(0)
            for other in range(row, row + n):
                gradient[other, 0] = np.exp(scores[other, 0] - peak)
                total += gradient[other, 0]
            for other in range(row, row + n):
                gradient[other, 0] /= total
            gradient[row + governors[word] - starts[s], 0] -= 1
            row += n
    return gradient


@vector_kernel
def _mask(rows: int, columns: int, rate: float, seed: int) -> Array:
    mask = np.empty(rows * columns, np.float32)
    limit = np.uint64(rate * 2.0**64)
    scale = np.float32(1 / (1 - rate))
    for i in range(len(mask)):
        x = np.uint64(seed + i) * np.uint64(0x9E3779B97F4A7C15)
        x = (x ^ (x >> np.uint64(31))) * np.uint64(0xD6E8FEB86659FD93)
        mask[i] = scale if x >= limit else np.float32(0)
    return mask.reshape(rows, columns)


@vector_kernel
def _adam(
    weights: Array, gradient: Array, momentum: Array, squares: Array, news: np.float32, rate: np.float32
) -> None:
    for i in range(len(weights)):
        # The tiny constants keep both averages from decaying into denormal numbers, which are slow.
        momentum[i] += np.float32(0.1) * (gradient[i] + np.float32(1e-20) - momentum[i])
        squares[i] += news * (gradient[i] * gradient[i] + np.float32(1e-12) - squares[i])
        weights[i] -= rate * (
            momentum[i] / (np.sqrt(squares[i]) + np.float32(1e-4)) + np.float32(_DECAY) * weights[i]
        )


@vector_kernel
def _descend(weights: Array, gradient: Array, squares: Array, rate: np.float32) -> None:
    """A step scaled by the gradients met in training, and never longer than twice the rate."""
    for i in range(len(weights)):
        weights[i] -= (
            rate * gradient[i] / np.sqrt(squares[i] + np.float32(0.25) * gradient[i] ** 2 + np.float32(1e-8))
        )


@vector_kernel
def _catch_up(weights: Array, gradient: Array, squares: Array, rate: np.float32) -> None:
    """AdaGrad, continued from training: a common label moves as in ``_descend``, a new one faster."""
    longest = np.float32(0.04)
    history = (longest / rate) ** 2
    for i in range(len(weights)):
        squares[i] += gradient[i] ** 2 / history
        weights[i] -= longest * gradient[i] / np.sqrt(history * squares[i] + np.float32(0.05))


@vector_kernel
def _adagrad(embeddings: Array, squares: Array, rows: Array, gradient: Array, rate: float) -> None:
    for token in range(len(rows)):
        size = np.float32(0)
        for value in gradient[token]:
            size += value * value
        for row in rows[token]:
            if row >= 0:
                squares[row] += size / gradient.shape[1]
                step = np.float32(rate / np.sqrt(squares[row]))
                for k in range(gradient.shape[1]):
                    embeddings[row, k] -= step * gradient[token, k]
