"""How long a sentence will take somebody, and how far they are behind their group."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

SLOW = (1.25, 2.0)
"""Multiples of the group's seconds: where easing off begins, and where it is complete."""
INACCURATE = (3.0, 15.0)
"""The same two limits, in points below the group's accuracy on check items."""
ENOUGH = 5
"""How many sentences it takes before somebody's pace is judged."""

_TYPICAL = np.array([(4, 1), (20, 2), (10, 15)], float)  # sizes and bits at which the prior has its say
_LEAST = 0.1


class CostModel(NamedTuple):
    """Seconds a sentence, a token or morpheme, and a bit of the model's uncertainty."""

    fixed: float = 4.0
    per_unit: float = 1.0
    per_bit: float = 2.0

    def seconds(self, size: Any, bits: Any) -> Any:
        return np.maximum(self.fixed + self.per_unit * size + self.per_bit * bits, _LEAST)

    @classmethod
    def fit(
        cls, sizes: ArrayLike, bits: ArrayLike, seconds: ArrayLike, prior: "CostModel | None" = None
    ) -> "CostModel":
        """A non-negative least-squares fit. The prior, at this person's pace, counts as three sentences."""
        from scipy.optimize import nnls

        prior, spent = prior or cls(), np.asarray(seconds, float)
        if not len(spent):
            return prior
        shapes = np.column_stack([sizes, bits]).astype(float)
        expected = prior.seconds(*shapes.T)
        pace = max(float(np.median(spent / expected)), 1e-3)
        spent = np.minimum(spent, 5 * pace * expected)  # somebody who stops to look something up
        spent = np.append(spent, pace * prior.seconds(*_TYPICAL.T))
        shapes = np.vstack([shapes, _TYPICAL])
        weights = prior.seconds(*shapes.T) ** -0.5  # longer sentences vary more
        design = np.column_stack([np.ones(len(shapes)), shapes])
        return cls(*nnls(design * weights[:, None], spent * weights)[0].tolist())


class Annotator(NamedTuple):
    costs: CostModel = CostModel()
    lag: float = 0.0
    """How far somebody is behind the group, from 0 to 1."""


def pace(costs: CostModel, sizes: ArrayLike, bits: ArrayLike, seconds: Sequence[float]) -> float | None:
    """Somebody's time as a multiple of the predicted, so that hard sentences count against nobody."""
    if len(seconds) < ENOUGH:
        return None
    return float(np.median(np.array(seconds) / costs.seconds(np.asarray(sizes), np.asarray(bits))))


def lag(
    own_pace: float | None, paces: Sequence[float], accuracy: float | None, accuracies: Sequence[float]
) -> float:
    """How far somebody is behind the others' median, in pace or accuracy. Somebody alone is not.

    >>> lag(3.0, [1.0, 1.2], None, []), lag(1.0, [1.0], 81.0, [90.0])
    (1.0, 0.5)
    """
    lags = [0.0]
    if own_pace is not None and paces:
        lags.append(float(np.interp(own_pace / max(float(np.median(paces)), 1e-9), SLOW, (0, 1))))
    if accuracy is not None and accuracies:
        lags.append(float(np.interp(np.median(accuracies) - accuracy, INACCURATE, (0, 1))))
    return max(lags)
