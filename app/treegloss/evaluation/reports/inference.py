"""Intervals that count every source of chance.

The unit is a whole run of a simulation, or a participant. Each has a seed and a draw from the pool of its
own, so their spread holds that chance. All are scored on one test set, whose chance comes from a jackknife.
A unit's *figures* are its value and then, if it has a test set, its value without each block of that.
"""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from treegloss.evaluation.reports.fitting import Floats

LEVEL = 0.95
Units = Mapping[Any, Floats]
"""The figures of each run or participant."""


@dataclass(frozen=True)
class Estimate:
    """A value with its 95% interval. One run or participant gives no interval."""

    value: float
    low: float | None = None
    high: float | None = None

    @property
    def sign(self) -> int:
        """1 or -1 where the whole interval is on that side of 0, and otherwise 0."""
        return 0 if self.low is None or self.high is None else (self.low > 0) - (self.high < 0)

    def mapped(self, rising: Any) -> "Estimate":
        """The estimate on another scale."""
        low, high = (None if end is None else float(rising(end)) for end in (self.low, self.high))
        return Estimate(float(rising(self.value)), low, high)


def mean(units: Units) -> Estimate | None:
    return _estimate([np.array(list(units.values()))], 1) if units else None


def paired(ours: Units, theirs: Units) -> dict[Hashable, Floats]:
    """The difference within each unit that has both."""
    return {unit: ours[unit] - theirs[unit] for unit in ours if unit in theirs}


def difference(ours: Units, theirs: Units, comparisons: int = 1) -> Estimate | None:
    """Ours less theirs: within units if they share any, and otherwise between two groups, as Welch did.

    The intervals of so many ``comparisons`` hold all together, by Bonferroni's correction.
    """
    if within := paired(ours, theirs):
        return _estimate([np.array(list(within.values()))], comparisons)
    if not ours or not theirs:
        return None
    return _estimate([np.array(list(ours.values())), -np.array(list(theirs.values()))], comparisons)


def percent(logarithm: float) -> float:
    """The change in percent that a difference of logarithms stands for."""
    return float(100 * np.expm1(min(logarithm, 20)))


def detectable(spread: float, groups: Sequence[int], power: float = 0.8) -> float | None:
    """The smallest difference that is found with this probability, from units of this standard deviation."""
    from scipy.stats import t

    if min(groups) < 2:
        return None
    freedom = sum(groups) - len(groups)
    error = spread * sum(1 / size for size in groups) ** 0.5
    return float((t.ppf((1 + LEVEL) / 2, freedom) + t.ppf(power, freedom)) * error)


def _estimate(groups: Sequence[Floats], comparisons: int) -> Estimate:
    """The sum of the groups' means. Each group has a row of figures for each unit."""
    from scipy.stats import t

    # A block without which nothing changes is empty, as in a test set of a few sentences.
    is_kept = np.any([np.abs(group - group[:, :1]).max(axis=0) > 1e-9 for group in groups], axis=0)
    groups = [group[:, np.r_[True, is_kept[1:]]] for group in groups]
    value, *without = sum(group.mean(axis=0) for group in groups).tolist()  # type: ignore[union-attr]
    if min(map(len, groups)) < 2:
        return Estimate(value)
    parts = [(group[:, 0].var(ddof=1) / len(group), len(group) - 1) for group in groups]
    tail = (1 - LEVEL) / 2 / comparisons
    margin = t.isf(tail, _freedom(parts)) * sum(variance for variance, _ in parts) ** 0.5
    if len(without) > 1:
        # How each unit fares on each block is in the spread of both, and counts once.
        twice = sum(_jackknife(g[:, 1:] - g[:, 1:].mean(axis=0)).mean() / (len(g) - 1) for g in groups)
        variance = max(0.0, _jackknife(np.array(without)) - twice)
        # Each part keeps its own t, after Banerjee (1961). Pooled, a few units that agree by luck would pass.
        margin = np.hypot(margin, t.isf(tail, len(without) - 1) * variance**0.5)
    return Estimate(value, float(value - margin), float(value + margin))


def _jackknife(without: Floats) -> Any:
    return (without.shape[-1] - 1) * without.var(axis=-1)


def _freedom(parts: Sequence[tuple[float, int]]) -> float:
    """Satterthwaite's degrees of freedom for a sum of variances, each given with its own."""
    below = sum(variance**2 / freedom for variance, freedom in parts)
    return sum(variance for variance, _ in parts) ** 2 / below if below else parts[0][1]
