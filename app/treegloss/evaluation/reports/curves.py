"""Learning curves of several arms of an experiment, compared by the mean height of their fits."""

from collections.abc import Mapping, Sequence
from statistics import median_low
from typing import NamedTuple

import numpy as np

from treegloss.evaluation.reports import fitting, inference
from treegloss.evaluation.reports.fitting import Fit, Floats
from treegloss.evaluation.reports.inference import Estimate, Units
from treegloss.evaluation.simulation.marks import Marks


class Point(NamedTuple):
    costs: Mapping[str, float]
    """All that has been spent so far, in each unit. The seed is free."""
    marks: Marks


Run = Sequence[Point]


class Analysis:
    """The curves of some arms: strategies, or annotators under conditions. Runs of one number are paired.

    OCA runs from 0 to a cost's limit, which is at most what every arm has spent. Where arms have ``owners``,
    each owner has limits of their own, so that a straggler shortens nobody else's curves.
    """

    def __init__(
        self,
        arms: Mapping[str, Sequence[Run]],
        limits: Mapping[str, float] | None = None,
        owners: Mapping[str, str] | None = None,
    ) -> None:
        self.arms = {arm: [run for run in runs if run] for arm, runs in arms.items()}
        self._owners = owners or dict.fromkeys(arms, "")
        costs = next((runs[0][0].costs for runs in self.arms.values() if runs), {})
        self._limits: dict[str, dict[str, float]] = {cost: {} for cost in costs}
        for arm, runs in self.arms.items():
            for cost, own in self._limits.items():
                # An arm that has not begun has no curve, and need not hold back the others.
                if spent := max((run[-1].costs[cost] for run in runs), default=0):
                    most = own.get(self._owners[arm], (limits or {}).get(cost, np.inf))
                    own[self._owners[arm]] = min(spent, most)
        self.limits = {cost: median_low(own.values() or [0]) for cost, own in self._limits.items()}
        """With owners, the median of theirs."""
        self._fits: dict[tuple[str, str, str], Fit] = {}
        self._heights: dict[tuple[str, str, str, float], Units] = {}

    def limit(self, arm: str, cost: str) -> float:
        return self._limits[cost].get(self._owners[arm], 0)

    def points(self, arm: str, cost: str, measure: str = "all") -> tuple[Floats, Floats]:
        """Costs and accuracies, of all runs."""
        points = [point for run in self.arms[arm] for point in _measured(run, measure)]
        accuracies = [point.marks.accuracy(measure) for point in points]
        return np.array([point.costs[cost] for point in points], float), np.array(accuracies, float)

    def fit(self, arm: str, cost: str, measure: str = "all") -> Fit:
        """The curve through all runs."""
        if (key := (arm, cost, measure)) not in self._fits:
            self._fits[key] = fitting.fit(*self.points(*key))
        return self._fits[key]

    def heights(self, arm: str, cost: str, measure: str = "all", end: float | None = None) -> Units:
        """The OCA of each run that has enough measurements. One that is flat or falls counts too."""
        if (key := (arm, cost, measure, end or self.limit(arm, cost))) not in self._heights:
            runs = enumerate(_measured(run, measure) for run in self.arms[arm])
            self._heights[key] = {
                number: fitting.ocas(costs, np.transpose([p.marks.jackknife(measure) for p in run]), key[3])
                for number, run in runs
                if len(set(costs := np.array([p.costs[cost] for p in run], float))) >= fitting.MIN_COSTS
            }
        return self._heights[key]

    def oca(self, arm: str, cost: str, measure: str = "all") -> Estimate | None:
        """An arm's overall curve accuracy; None with too few measurements."""
        found = inference.mean(self.heights(arm, cost, measure))
        return found and found.mapped(lambda value: np.clip(value, 0, 100))

    def oper(self, arm: str, baseline: str, cost: str, measure: str = "all") -> Estimate | None:
        return oper(self.heights(arm, cost, measure), self.heights(baseline, cost, measure))


def oper(ours: Units, baseline: Units, comparisons: int = 1) -> Estimate | None:
    """The share of the baseline's errors that we avoid, in percent, from the OCAs of both."""
    if (found := inference.difference(ours, baseline, comparisons)) is None:
        return None
    theirs = float(np.mean([baseline[unit][0] for unit in inference.paired(ours, baseline) or baseline]))
    return (
        found.mapped(lambda gain: fitting.oper(min(theirs + gain, 100), theirs)) if theirs < 99.999 else None
    )


def _measured(run: Run, measure: str) -> list[Point]:
    return [point for point in run if point.marks.accuracy(measure) is not None]
