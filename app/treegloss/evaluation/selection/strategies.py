"""The ways to choose what is annotated next. Simulations, studies and the live queue all choose here."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from itertools import chain
from typing import NamedTuple
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from treegloss.evaluation.selection.costs import Annotator

Floats = NDArray[np.float64]

POOL = 1000
REPEATED = 0.25
"""What a piece is still worth once a chosen sentence has it."""
EASIEST = 0.15
"""The quantile of uncertainty that somebody gets who is far behind."""


class Assessment(NamedTuple):
    """What a model makes of a sentence that is not yet annotated."""

    size: int
    """Its size in tokens or morphemes."""
    bits: float
    """The entropy of its whole analysis."""
    uncertainty: float
    """Its ``bits`` for a tree; for glosses, their mean a morpheme."""
    pieces: dict[int, int]
    """Its fragments or morphemes, by ``piece``, each with how often the model has seen it."""


def piece(text: str) -> int:
    return crc32(text.encode(errors="replace"))


def demand(sentences: Iterable[Iterable[int]]) -> Counter[int]:
    """The number of sentences that have each piece."""
    return Counter(chain.from_iterable(sentences))


def worth(pieces: dict[int, int], wanted: Counter[int]) -> dict[int, float]:
    """The worth of each piece: more if other sentences have it, and less if the model has seen it.

    ``wanted`` must have counted this sentence. What no other sentence has is worth nothing.
    """
    return {
        key: (wanted[key] - 1) ** 0.5 / (1 + seen) ** 2 for key, seen in pieces.items() if wanted[key] > 1
    }


class Pool(NamedTuple):
    """The sentences to choose from, in reading order."""

    size: Floats
    bits: Floats
    uncertainty: Floats
    worths: Sequence[dict[int, float]]

    @classmethod
    def from_assessments(
        cls, assessments: Sequence[Assessment], wanted: Counter[int] | None = None
    ) -> "Pool":
        wanted = wanted or demand(one.pieces for one in assessments)
        size, bits, uncertainty = np.array([one[:3] for one in assessments], float).reshape(-1, 3).T
        return cls(size, bits, uncertainty, [worth(one.pieces, wanted) for one in assessments])

    @classmethod
    def unassessed(cls, count: int) -> "Pool":
        """A pool without assessments, which does for the strategies that need no model."""
        return cls(np.ones(count), np.zeros(count), np.zeros(count), [{}] * count)


def _first(pool: Pool, annotator: Annotator, random: np.random.Generator) -> Floats:
    return -np.arange(len(pool.size), dtype=float)


def _any(pool: Pool, annotator: Annotator, random: np.random.Generator) -> Floats:
    return random.random(len(pool.size))


def _uncertain(pool: Pool, annotator: Annotator, random: np.random.Generator) -> Floats:
    return pool.uncertainty


def _novel(pool: Pool, annotator: Annotator, random: np.random.Generator) -> Floats:
    return np.array([sum(worths.values()) for worths in pool.worths]) / np.maximum(pool.size, 1)


def _profitable(pool: Pool, annotator: Annotator, random: np.random.Generator) -> Floats:
    return pool.bits / annotator.costs.seconds(pool.size, pool.bits)


def _within_reach(pool: Pool, annotator: Annotator, random: np.random.Generator) -> Floats:
    """The most uncertain of the sentences that are not too hard; those that are come last."""
    ceiling = np.quantile(pool.uncertainty, 1 - (1 - EASIEST) * annotator.lag)
    return np.where(pool.uncertainty <= ceiling, pool.uncertainty, -pool.uncertainty)


class Strategy(NamedTuple):
    title: str
    description: str
    score: Callable[[Pool, Annotator, np.random.Generator], Floats]
    """A function that scores the sentences. The highest goes first."""
    key: str = ""
    """The score under which a queue keeps its front fresh: ``uncertainty``, ``novelty`` or ``payoff``."""
    sampled: bool = False
    """Whether it chooses from a random pool even where all sentences are scored."""
    personal: bool = False

    @property
    def needs_model(self) -> bool:
        return bool(self.key)

    @property
    def needs_pieces(self) -> bool:
        return self.key == "novelty"


STRATEGIES = {
    "sequential": Strategy("In reading order", "As the sentences stand in their files.", _first),
    "random": Strategy("At random", "Gives a fair sample of the corpus at any moment.", _any),
    "uncertainty": Strategy(
        "Most uncertain first",
        "What the model is least sure of. These tend to be hard.",
        _uncertain,
        "uncertainty",
    ),
    "uncertainty-pool": Strategy(
        "Most uncertain first, of a random 1,000",
        "The same, but with fewer oddities in a large corpus.",
        _uncertain,
        "uncertainty",
        sampled=True,
    ),
    "novelty": Strategy(
        "New and typical first",
        "What the model lacks and the corpus repeats. Passes over outliers and near-duplicates.",
        _novel,
        "novelty",
    ),
    "cost": Strategy(
        "Most learned for the time spent",
        "Weighs uncertainty against the time that each person is likely to need.",
        _profitable,
        "payoff",
        personal=True,
    ),
    "adaptive": Strategy(
        "Adapted to each person",
        "Most uncertain first, but easier for whoever falls behind in pace or on check items.",
        _within_reach,
        "uncertainty",
        personal=True,
    ),
}


def sample(name: str, waiting: int, random: np.random.Generator, size: int = POOL) -> NDArray[np.int64]:
    """The places, among the waiting sentences, of a pool to choose from. A size of 0 means all."""
    size = min(size or (POOL if STRATEGIES[name].sampled else waiting), waiting)
    if STRATEGIES[name].score is _first:
        return np.arange(size)
    return np.sort(random.choice(waiting, size, replace=False))


def choose(
    name: str,
    pool: Pool,
    count: int,
    random: np.random.Generator,
    annotator: Annotator = Annotator(),  # noqa: B008
    under_way: Iterable[Iterable[int]] = (),
) -> list[tuple[int, float]]:
    """Places in the pool with their scores, the best first.

    ``under_way`` has the pieces of sentences that were handed out since the pool was assessed.
    """
    strategy, count = STRATEGIES[name], min(count, len(pool.size))
    if not count:
        return []
    scores = strategy.score(pool, annotator, random)
    if strategy.needs_pieces:
        return _unlike_each_other(pool, scores, count, demand(under_way))
    best = np.argsort(-scores, kind="stable")[:count]
    return list(zip(best.tolist(), np.abs(scores[best]).tolist(), strict=True))


def _unlike_each_other(pool: Pool, scores: Floats, count: int, had: Counter[int]) -> list[tuple[int, float]]:
    """The best sentences, one by one. Scores only fall meanwhile, so only the best is worked out again."""
    chosen: list[tuple[int, float]] = []
    while len(chosen) < count:
        best = int(scores.argmax())
        left = sum(value * REPEATED ** had[key] for key, value in pool.worths[best].items())
        scores[best] = left / max(pool.size[best], 1)
        if scores[best] >= scores.max():
            chosen.append((best, float(scores[best])))
            had.update(pool.worths[best].keys())
            scores[best] = -np.inf
    return chosen
