"""A log-linear classifier over hashed conjunctions of atoms, with any number of classes in one table."""

from collections.abc import Mapping, Sequence
from functools import lru_cache
from hashlib import blake2b
from typing import NamedTuple

import numpy as np

from treegloss.numerics.kernels import Array, vector_kernel

_BITS = 21
_RATE = 0.2


@lru_cache(maxsize=1 << 14)
def atom(text: str) -> int:
    return int.from_bytes(blake2b(text.encode(errors="replace"), digest_size=8).digest(), signed=True)


class Templates:
    """Conjunctions of atoms, each written as names with + between them. A lone + is the bias."""

    def __init__(self, task: str, text: str) -> None:
        conjunctions = [[name for name in word.split("+") if name] for word in text.split()]
        self._names = sorted({name for names in conjunctions for name in names})
        keys = [f"{task} {number}" for number in range(len(conjunctions))]
        self._offsets = np.array([atom(key) for key in keys])
        self._factors = np.array(
            [
                [
                    (atom(f"{key} {name}") | 1) * (name in names)
                    for key, names in zip(keys, conjunctions, strict=True)
                ]
                for name in self._names
            ]
        )

    def features(self, atoms: Mapping[str, Array]) -> Array:
        """For each row of the atoms, where the weights of each conjunction begin."""
        sums = np.column_stack([atoms[name] for name in self._names]) @ self._factors + self._offsets
        return (sums >> (64 - _BITS)) & ((1 << _BITS) - 1)


class Cases(NamedTuple):
    features: Array
    bias: Array  # of class 0, before anything is learned
    truth: Array


class Classifier:
    """The weights of a feature stand side by side, so a new class needs no room."""

    def __init__(self, arrays: Mapping[str, Array] | None = None) -> None:
        self.weights = arrays["weights"] if arrays else np.zeros(0, np.float32)
        self.squares = arrays["squares"] if arrays else np.zeros(0, np.float32)

    def arrays(self) -> dict[str, Array]:
        return {"weights": self.weights, "squares": self.squares}

    def scores(self, features: Array, bias: Array, classes: int) -> Array:
        scores = np.zeros((len(features), classes))
        if len(self.weights):
            _add(scores, self.weights, features)
        scores[:, 0] += bias
        return scores

    def learn(self, cases: Sequence[Cases], classes: int, random: np.random.Generator) -> None:
        """One pass, in a random order."""
        if not len(self.weights):
            self.weights, self.squares = np.zeros(1 << _BITS, np.float32), np.ones(1 << _BITS - 2, np.float32)
        features, bias, truth = map(np.concatenate, zip(*cases, strict=True))
        _learn(self.weights, self.squares, features, bias, truth, classes, random.permutation(len(truth)))


@vector_kernel
def _add(scores: Array, weights: Array, features: Array) -> None:
    for row in range(len(features)):
        for feature in features[row]:
            for label in range(scores.shape[1]):
                scores[row, label] += weights[(feature + label) & (len(weights) - 1)]


@vector_kernel
def _learn(
    weights: Array, squares: Array, features: Array, bias: Array, truth: Array, classes: int, order: Array
) -> None:
    """AdaGrad, with one step size for each feature."""
    scores = np.empty((1, classes))
    for row in order:
        for label in range(classes):
            scores[0, label] = bias[row] * (label == 0)
        _add(scores, weights, features[row : row + 1])
        gradient, peak, total, size = scores[0], -1e30, 0.0, 0.0
        for label in range(classes):
            peak = max(peak, gradient[label])
        for label in range(classes):
            gradient[label] = np.exp(gradient[label] - peak)
            total += gradient[label]
        for label in range(classes):
            gradient[label] = gradient[label] / total - (label == truth[row])
            size += gradient[label] ** 2
        for feature in features[row]:
            squares[feature >> 2] += size
            step = _RATE / np.sqrt(squares[feature >> 2])
            for label in range(classes):
                weights[(feature + label) & (len(weights) - 1)] -= step * gradient[label]
