"""A model that chooses among candidates, learns by small steps, and knows how sure it is.

Glosses, tags and segmentations are each chosen by one of these. ``kernels`` describes the arrays.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from hashlib import blake2b
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from treegloss.glosser import kernels
from treegloss.glosser.kernels import WIDTH
from treegloss.glosser.result import Ranking
from treegloss.numerics.kernels import Array, new_table, with_room

Template = tuple[tuple[int, int], ...]
NONE = np.zeros(0, np.int64)
TEMPERATURES = 1.12 ** np.arange(-4, 11)
PASSES = 4

OTHERS = ""
"""The name of the candidate that stands for all that are not listed."""
_MEMORY = 5000  # items, over which the loss at each temperature is remembered
_MAX_WEIGHTS = 2**21


@lru_cache(maxsize=2**17)
def hashed(text: str) -> int:
    """A hash that is the same in every process. Only the empty text gives 0."""
    digest = blake2b(text.encode(errors="replace"), digest_size=8).digest()
    return int.from_bytes(digest, "little", signed=True) | 1 << 62 if text else 0


def hashes(texts: Sequence[str]) -> Array:
    return np.fromiter(map(hashed, texts), np.int64, len(texts))


class Design(NamedTuple):
    templates: Sequence[Template]
    counted: int = 0
    """How many of the first templates give contexts in which labels are counted."""
    priors: Mapping[int, float] = {}
    """The starting weights of dense columns, which serve until there is something to learn from."""
    hidden: int = 24
    rates: tuple[float, float] = (0.055, 0.06)
    """AdaGrad's rates, for the hashed weights and for the network."""


@dataclass
class Options:
    """The candidates of some items, as they are gathered. A row may leave out its last columns."""

    names: list[str] = field(default_factory=list)
    features: Any = field(default_factory=list)
    rows: Any = field(default_factory=list)
    starts: list[int] = field(default_factory=lambda: [0])

    def add(self, name: str, features: Sequence[int], row: list[float]) -> None:
        self.names.append(name)
        self.features.append(features)
        self.rows.append(row)

    def close(self, features: Sequence[int], row: list[float]) -> None:
        """End an item, with the candidate that stands for all others."""
        self.add(OTHERS, features, row)
        self.starts.append(len(self.names))


class Bags(NamedTuple):
    """For each item, a range of features in no order, each with a value."""

    features: Array
    values: Array
    ranges: Array

    @classmethod
    def from_rows(cls, features: Array, values: Array) -> "Bags":
        """Bags from two tables with a row for each item. Features with the value 0 are left out."""
        kept = values > 0
        sizes = kept.sum(axis=1)
        ends = sizes.cumsum()
        return cls(features[kept], values[kept].astype(np.float32), np.column_stack([ends - sizes, ends]))

    @classmethod
    def empty(cls, items: int) -> "Bags":
        return cls(NONE, np.zeros(0, np.float32), np.zeros((items, 2), np.int64))


class Question:
    """The items of one sentence, with their candidates."""

    def __init__(
        self, attributes: Array, options: Options, bags: Bags | None = None, words: Array = NONE
    ) -> None:
        self.attributes, self.words = attributes, words
        self.bags = bags or Bags.empty(len(options.starts) - 1)
        self.names, self.bounds = options.names, options.starts
        self.starts = np.array(options.starts, np.int64)
        self.ranges = np.column_stack([self.starts[:-1], self.starts[1:]])
        self.labels = np.array(options.features, np.int64)
        self.dense = np.zeros((len(self.names), WIDTH), np.float32)
        self.dense[:, : len(options.rows[0])] = options.rows

    def answers(self, gold: Sequence[str]) -> Array:
        """The place of each gold label among its item's candidates; -1 where there is nothing to learn."""
        places = []
        for label, (first, last) in zip(gold, pairwise(self.bounds), strict=True):
            names = self.names[first:last]
            place = names.index(label) if label in names else len(names) - 1
            places.append(place if label and len(names) > 1 else -1)
        return np.array(places, np.int64)


class Exercise(NamedTuple):
    """Items with their answers, ready for any number of steps."""

    contexts: Array
    ranges: Array
    answers: Array
    labels: Array
    dense: Array
    bags: Array
    values: Array
    bag_ranges: Array

    @classmethod
    def joined(cls, parts: Sequence["Exercise"]) -> "Exercise":
        whole = cls(*map(np.concatenate, zip(*parts, strict=True)))
        sizes = np.array([(len(part.labels), len(part.bags)) for part in parts])
        before = (sizes.cumsum(axis=0) - sizes).repeat([len(part.answers) for part in parts], axis=0)
        return whole._replace(
            ranges=whole.ranges + before[:, :1], bag_ranges=whole.bag_ranges + before[:, 1:]
        )


class Scorer:
    def __init__(self, design: Design, arrays: Mapping[str, Array] | None = None) -> None:
        self.design = design
        self.templates = np.full((len(design.templates), 3, 2), -1, np.int64)
        for row, template in zip(self.templates, design.templates, strict=True):
            row[: len(template)] = np.reshape(template, (-1, 2))
        self.rates = np.array(design.rates)
        arrays = arrays or self._untrained()
        self.table, self.weights, self.network = arrays["table"], arrays["weights"], arrays["network"]
        self.losses = arrays["losses"]
        """The losses of recent predictions, at each of the ``TEMPERATURES``."""

    def _untrained(self) -> dict[str, Array]:
        hidden = self.design.hidden
        network = np.zeros((2, hidden + 2, WIDTH), np.float32)
        random = np.random.default_rng(0)
        network[0, :hidden] = random.normal(0, 0.2, (hidden, WIDTH))
        network[0, hidden, :hidden] = random.normal(0, 0.1, hidden)
        network[0, -1, list(self.design.priors)] = list(self.design.priors.values())
        network[1] = 0.1
        weights = np.tile(np.array([0, 0.1], np.float32), (2**14, 1))
        return {
            "table": new_table(0),
            "weights": weights,
            "network": network,
            "losses": 20 * np.log(TEMPERATURES) ** 2,
        }

    def arrays(self) -> dict[str, Array]:
        return {"table": self.table, "weights": self.weights, "network": self.network, "losses": self.losses}

    def make_room(self, items: int) -> None:
        """Double the hashed weights as needed. Two copies, end to end, give the same scores as one."""
        while len(self.weights) < min(32 * items, _MAX_WEIGHTS):
            self.weights = np.concatenate([self.weights, self.weights])

    def count(self, attributes: Array, lexical: Array, words: Array, change: int) -> None:
        if self.design.counted:
            keys = 2 * len(attributes) * self.design.counted + (len(lexical) + 1) * (len(words) + 1)
            self.table = with_room(self.table, keys)
            kernels.count(
                self.table, attributes, self.templates[: self.design.counted], lexical, words, change
            )

    def _describe(self, q: Question, known: Array, scored: bool) -> tuple[Array, Array, Array]:
        dense = q.dense.copy()
        contexts, scores = kernels.describe(
            self.table, self.weights, self.network, self.templates, self.design.counted, q.attributes.copy(),
            known, q.ranges, q.labels, dense, *q.bags, q.words, scored,
        )  # fmt: skip
        return contexts, scores, dense

    def rank(self, question: Question, known: Sequence[str]) -> list[Ranking]:
        """Each item's candidates with their probabilities, given the known labels of the items before it."""
        scores = self._describe(question, hashes(known), True)[1] / TEMPERATURES[self.losses.argmin()]
        shares = np.exp(_log_softmax(scores, question.starts)).tolist()
        return [
            sorted(
                zip(question.names[first : last - 1], shares[first:last], strict=False), key=lambda x: -x[1]
            )
            for first, last in pairwise(question.bounds)
        ]

    def calibrate(self, question: Question, gold: Sequence[str]) -> None:
        """Note how each temperature does on a sentence that the weights have not yet learned from."""
        answers = question.answers(gold)
        scores = self._describe(question, np.zeros(len(gold), np.int64), True)[1]
        rows = (question.starts[:-1] + answers)[answers >= 0]
        logs = _log_softmax(scores[:, None] / TEMPERATURES, question.starts)[rows]
        self.losses = self.losses * (1 - 1 / _MEMORY) ** len(rows) - logs.sum(axis=0)

    def exercise(self, question: Question, gold: Sequence[str]) -> Exercise:
        contexts, _, dense = self._describe(question, hashes(gold), False)
        answers = question.answers(gold)
        return Exercise(contexts, question.ranges, answers, question.labels, dense, *question.bags)

    def practise(self, exercise: Exercise, random: np.random.Generator, items: Array | None = None) -> None:
        """One step on each item, or on those given, in random order."""
        items = np.arange(len(exercise.answers)) if items is None else items
        order = random.permutation(items[exercise.answers[items] >= 0])
        kernels.train(self.weights, self.network, order, *exercise, self.rates)

    def fit(
        self,
        early: list[Exercise],
        late: Sequence[tuple[Question, Sequence[str], Exercise]],
        random: np.random.Generator,
    ) -> None:
        """Train the weights. The ``late`` sentences join in the last pass, after showing how sure to be."""
        if early or late:
            size = sum(len(exercise.answers) for exercise in early)
            whole = Exercise.joined(early + [exercise for _, _, exercise in late])
            early.clear()
            items = np.arange(len(whole.answers))
            for _ in range(PASSES - 1):
                self.practise(whole, random, items[:size])
            for question, gold, _ in late:
                self.calibrate(question, gold)
            self.practise(whole, random, np.concatenate([items, items[size:]]))


def _log_softmax(scores: Array, starts: Array) -> Array:
    firsts, sizes = starts[:-1], starts[1:] - starts[:-1]
    scores = scores - np.maximum.reduceat(scores, firsts).repeat(sizes, axis=0)
    return scores - np.log(np.add.reduceat(np.exp(scores), firsts)).repeat(sizes, axis=0)
