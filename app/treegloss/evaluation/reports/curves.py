"""Learning curves of several arms of an experiment, compared by their fits, with bootstrap intervals."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

from treegloss.evaluation.reports import fitting
from treegloss.evaluation.reports.fitting import Fit, Floats
from treegloss.evaluation.simulation.marks import BLOCKS, MEASURES, Marks

RESAMPLES = 500


class Point(NamedTuple):
    costs: Mapping[str, float]
    """All that has been spent so far, in each unit. The seed is free."""
    marks: Marks


Run = Sequence[Point]


@dataclass(frozen=True)
class Estimate:
    """A value with its 95% interval."""

    value: float
    low: float
    high: float

    @classmethod
    def from_resamples(cls, value: float, resamples: Floats) -> "Estimate":
        low, high = np.percentile(resamples, [2.5, 97.5]).tolist()
        return cls(value, min(low, value), max(high, value))


class Analysis:
    """The curves of some arms: strategies, or annotators under conditions. Each is fitted to all its runs.

    OCA runs from 0 to a cost's limit, which is at most what every arm has spent: nothing is extrapolated.
    A resample draws blocks of the test set, the same for all arms; and an arm's runs or, where it has only
    one, the signs of its residuals.
    """

    def __init__(
        self, arms: Mapping[str, Sequence[Run]], limits: Mapping[str, float] | None = None, seed: int = 0
    ) -> None:
        self.arms = {arm: [run for run in runs if run] for arm, runs in arms.items()}
        ends = [[run[-1].costs for run in runs] for runs in self.arms.values() if runs]
        self.limits: dict[str, float] = {}
        for cost in ends[0][0] if ends else ():
            # An arm that has not begun has no curve, and need not hold back the others.
            spent = [most for runs in ends if (most := max(end[cost] for end in runs)) > 0]
            self.limits[cost] = min(min(spent, default=0), (limits or {}).get(cost, np.inf))
        self._seed = seed
        self._fits: dict[tuple[str, str, str], Fit] = {}
        self._ocas: dict[tuple[str, str, str], Floats] = {}

    def points(self, arm: str, cost: str, measure: str = "all") -> tuple[Floats, Floats]:
        """Costs and accuracies, of all runs."""
        points = [point for _, point in self._measured(arm, measure)]
        accuracies = [point.marks.accuracy(measure) for point in points]
        return np.array([point.costs[cost] for point in points], float), np.array(accuracies, float)

    def fit(self, arm: str, cost: str, measure: str = "all") -> Fit:
        if (key := (arm, cost, measure)) not in self._fits:
            self._fits[key] = fitting.fit(*self.points(*key))
        return self._fits[key]

    def oca(self, arm: str, cost: str, measure: str = "all") -> Estimate | None:
        """An arm's overall curve accuracy; None if the fit failed."""
        fit = self.fit(arm, cost, measure)
        if fit.failure or not self.limits[cost]:
            return None
        return Estimate.from_resamples(fit.oca(self.limits[cost]), self._resampled(arm, cost, measure))

    def oper(self, arm: str, baseline: str, cost: str, measure: str = "all") -> Estimate | None:
        """The share of the baseline's errors that the arm avoids, in percent. None if a fit failed."""
        ours, theirs = self.oca(arm, cost, measure), self.oca(baseline, cost, measure)
        if ours is None or theirs is None:
            return None
        a, b = (np.minimum(self._resampled(name, cost, measure), 99.999) for name in (arm, baseline))
        return Estimate.from_resamples(fitting.oper(ours.value, theirs.value), fitting.oper(a, b))

    def _measured(self, arm: str, measure: str) -> list[tuple[int, Point]]:
        points = ((number, point) for number, run in enumerate(self.arms[arm]) for point in run)
        return [(number, point) for number, point in points if point.marks.accuracy(measure) is not None]

    def _resampled(self, arm: str, cost: str, measure: str) -> Floats:
        if (key := (arm, cost, measure)) in self._ocas:
            return self._ocas[key]
        measured, runs = self._measured(arm, measure), len(self.arms[arm])
        costs, accuracies = self.points(*key)
        counts = np.array([point.marks.counts[MEASURES.index(measure)] for _, point in measured], float)
        blocks = _draws(np.random.default_rng(self._seed), BLOCKS)
        right, asked = blocks @ counts[:, 0].T, blocks @ counts[:, 1].T
        values = np.where(asked > 0, 100 * right / np.maximum(asked, 1), accuracies)
        # Runs of the same number share their seed, and so are drawn together.
        random = np.random.default_rng([self._seed, 1, 0 if runs > 1 else 1 + list(self.arms).index(arm)])
        fit, even = self.fit(*key), np.ones_like(values)
        centre, refit = fit.oca(self.limits[cost]), partial(fitting.ocas, costs, end=self.limits[cost])
        if runs > 1:
            other_runs = refit(accuracies * even, _draws(random, runs)[:, [run for run, _ in measured]])
            # A few runs understate their own spread. This widens it to Student's t.
            widening = np.sqrt(runs / random.chisquare(runs - 1, RESAMPLES))
        else:
            # Neighbouring points err together, so each stretch keeps its residuals and draws their sign.
            stretches = np.arange(len(costs)) // round(len(costs) ** (1 / 3))
            flips = random.choice([-2, 0], values.shape)[:, stretches]
            other_runs = refit(accuracies + flips * (accuracies - fit.at(costs)), even)
            widening = np.sqrt(len(costs) / max(len(costs) - fitting.MIN_COSTS, 1))
        self._ocas[key] = np.clip(refit(values, even) + widening * (other_runs - centre), 0, 100)
        return self._ocas[key]


def _draws(random: np.random.Generator, count: int) -> Floats:
    """How often each of so many things is drawn, in each resample."""
    return random.multinomial(count, np.full(count, 1 / count), RESAMPLES).astype(float)
