"""Plots of learning curves. Dots are means over the runs, and lines the fits."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import product, zip_longest

import numpy as np

from treegloss.evaluation.reports import plots
from treegloss.evaluation.reports.curves import Analysis

Styles = Mapping[str, tuple[int, int]]
"""The arms to draw, each with its colour and its dashes."""


@dataclass(frozen=True)
class Figure:
    name: str
    cost: str
    measure: str
    svg: str
    group: str = ""
    """The title over a set of panels. Without one it is among the figures of its measure."""
    caption: str = ""


def overview(analysis: Analysis, measures: Mapping[str, str], styles: Styles) -> list[Figure]:
    """A figure for each measure and cost."""
    return [
        Figure(
            f"{measure}-by-{cost}", cost, measure, curves(analysis, cost, measure, measures[measure], styles)
        )
        for measure, cost in product(measures, analysis.limits)
    ]


def curves(
    analysis: Analysis, cost: str, measure: str, title: str, styles: Styles, is_panel: bool = False
) -> str:
    """The plot of some arms. A panel has the scale of all the arms."""
    series, heights = [], list[float]()
    for arm, style in styles.items():
        steps = (
            [(p.costs[cost], y) for p in step if p and (y := p.marks.accuracy(measure)) is not None]
            for step in zip_longest(*analysis.arms[arm])
        )
        if not (means := [np.mean(step, axis=0) for step in steps if step]):
            continue
        (x, y), fit = np.transpose(means).tolist(), analysis.fit(arm, cost, measure)
        heights += y
        if fit.failure:
            series.append(plots.Series(arm, x, y, "both", *style))
        else:
            series.append(plots.Series("", x, y, "points", *style))
            along = max(x) * np.linspace(0, 1, 80) ** 2
            series.append(plots.Series(arm, along.tolist(), fit.at(along).tolist(), "line", *style))
    reach = []
    if is_panel:
        xs, ys = map(
            np.concatenate, zip(*(analysis.points(arm, cost, measure) for arm in analysis.arms), strict=True)
        )
        heights, reach = ys.tolist(), [(0, ys.min()), (xs.max(), ys.max())]
    # The first steep rise of a long curve would flatten all the differences after it.
    floor = float(np.percentile(heights, 4)) if len(heights) > 200 else None
    size = (6.4, 4.0) if len(styles) <= 6 else (8.0, 4.2)
    limits = {analysis.limit(arm, cost) for arm in styles}
    mark = limits.pop() or None if len(limits) == 1 else None
    return plots.lines(series, cost.capitalize(), f"{title} (%)", mark, size, floor=floor, reach=reach)
