"""How a model did on a test set, block by block, so that the chance in the test set can be told."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

MEASURES = ("all", "unknown")
BLOCKS = 20
"""The number of blocks of neighbouring sentences, since those of one text stand or fall together."""


@dataclass(frozen=True)
class Marks:
    counts: NDArray[np.int64]
    """The number right and the number asked, in the shape (measures, 2, blocks)."""

    @classmethod
    def from_rows(cls, sentences: ArrayLike) -> "Marks":
        """The marks from a row a sentence: right and asked of all, then of the unknown words."""
        rows = np.asarray(sentences, np.int64).reshape(-1, 2 * len(MEASURES))
        blocks = np.arange(len(rows)) * BLOCKS // max(len(rows), 1)
        sums = [np.bincount(blocks, column, BLOCKS) for column in rows.T]
        return cls(np.array(sums, np.int64).reshape(len(MEASURES), 2, BLOCKS))

    def accuracy(self, measure: str = "all") -> float | None:
        """The accuracy in percent; None if there was nothing to ask."""
        right, asked = self.counts[MEASURES.index(measure)].sum(axis=1).tolist()
        return 100 * right / asked if asked else None

    def jackknife(self, measure: str) -> NDArray[np.float64]:
        """The accuracy, and then that without each block. In a small test set, some are empty."""
        counts = self.counts[MEASURES.index(measure)]
        right, asked = counts.sum(axis=1, keepdims=True) - np.pad(counts, ((0, 0), (1, 0)))
        return np.where(asked > 0, 100 * right / np.maximum(asked, 1), 100 * right[0] / asked[0])

    def to_json(self) -> list:
        return self.counts.tolist()

    @classmethod
    def from_json(cls, data: Sequence) -> "Marks":
        return cls(np.array(data, np.int64))
