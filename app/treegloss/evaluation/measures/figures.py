"""The figures that the evaluations of trees and of glosses have in common."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

BINS = 10


class Correction(NamedTuple):
    """The work of a simulated annotator on one sentence."""

    actions: int
    reached: bool
    repredict_ms: list[float]
    further: Mapping[str, int] = {}  # the actions that ``actions`` leaves out, by what they put right
    unsettling: int = 0  # the re-predictions after which a part that was right was wrong


def effort(corrections: Sequence[Correction]) -> dict[str, Any]:
    return {
        "actions": round(sum(c.actions for c in corrections) / len(corrections), 2),
        "reached": round(100 * sum(c.reached for c in corrections) / len(corrections), 2),
        "repredict_ms": times([ms for c in corrections for ms in c.repredict_ms]),
    }


def whole_effort(corrections: Sequence[Correction]) -> dict[str, Any]:
    """All actions a sentence, and those of them that ``effort`` leaves out."""
    further = {part: sum(c.further[part] for c in corrections) for part in corrections[0].further}
    total = sum(c.actions for c in corrections) + sum(further.values())
    return {
        "all_actions": round(total / len(corrections), 2),
        "further_actions": {part: round(count / len(corrections), 2) for part, count in further.items()},
    }


def unsettled(corrections: Sequence[Correction]) -> float:
    """The percentage of re-predictions that made a right part wrong."""
    steps = sum(len(c.repredict_ms) for c in corrections)
    return round(100 * sum(c.unsettling for c in corrections) / max(steps, 1), 1)


def times(milliseconds: Sequence[float]) -> dict[str, float]:
    values = np.array(milliseconds or [0.0])
    figures = values.mean(), *np.percentile(values, [50, 95]), values.max()
    return {name: round(float(x), 2) for name, x in zip(("mean", "p50", "p95", "max"), figures, strict=True)}


def calibration_error(outcomes: Sequence[tuple[float, bool]]) -> float:
    """The distance between stated probability and share right, in equal bins, weighted by their sizes.

    >>> calibration_error([(0.75, True), (0.75, False)])
    0.25
    """
    if not outcomes:
        return 0.0
    stated, right = np.array(outcomes, float).T
    bins = np.clip((stated * BINS).astype(int), 0, BINS - 1)
    return float(np.abs(np.bincount(bins, stated - right)).sum() / len(outcomes))
