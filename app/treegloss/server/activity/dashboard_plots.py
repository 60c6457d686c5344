"""The dashboard's plots."""

from collections.abc import Sequence
from datetime import date, timedelta
from itertools import accumulate
from statistics import fmean
from typing import NamedTuple

from treegloss.errors import NotFound
from treegloss.evaluation.reports import plots
from treegloss.evaluation.reports.plots import Series
from treegloss.server.activity import dashboard
from treegloss.server.activity.dashboard import View
from treegloss.server.corpus import progress
from treegloss.server.platform import Access, now

SIZE = (5.6, 2.7)
MAX_BARS = 31
FEW = 20
"""Up to so many sentences are bars, without a running mean."""
_UNITS = (("Hours", 1), ("Minutes", 60), ("Seconds", 3600))


class Plot(NamedTuple):
    title: str
    table: str | None
    """The table that holds its data, unless that depends on the view."""
    field: str = ""
    unit: str = ""

    def data(self, view: View) -> str:
        return self.table or f"{view.by}s"


PLOTS = {
    "progress": Plot("Progress and time left", "days", "accepted", "Annotations"),
    "time": Plot("Active time", "days", "active_hours", "Hours a day"),
    "pace": Plot("Pace", None, "seconds_per_token", "Seconds a word"),
    "corrections": Plot("Corrections a sentence", None, "corrections", "Corrections"),
    "accuracy": Plot("The model's accuracy before it learned a sentence", None, "accuracy", "Percent"),
    "doubts": Plot("Open flags", "documents", "flagged", "Sentences"),
}


def draw(access: Access, name: str, view: View) -> str:
    if name not in PLOTS:
        raise NotFound(f"The dashboard has no plot “{name}”. Choose from {', '.join(PLOTS)}.")
    plot = PLOTS[name]
    rows = [dict(row) for row in dashboard.data(access, plot.data(view), view)[1]]
    values = [row[plot.field] for row in rows]
    if name == "doubts":
        worst = sorted((row for row in rows if row["flagged"]), key=lambda row: -row["flagged"])[:8]
        return _bars([row["name"] for row in worst], [row["flagged"] for row in worst], 4, plot.unit)
    if plot.data(view) == "sentences":
        return _by_sentence(values, plot.unit)
    days = [date.fromisoformat(row["day"]) for row in rows]
    if name == "progress":
        return _progress(access, view, days, values)
    if name == "time":
        return _time(days, values)
    return plots.lines([Series("", days, values, "both")], "", plot.unit, size=SIZE, from_zero=True)


def _progress(access: Access, view: View, days: list[date], accepted: list[int]) -> str:
    """The plot of progress. A day's count stands at its end, so that the line rises from zero."""
    start = (days[0] if days else now().date()) - timedelta(1)
    done = Series(
        "Accepted", [start, *days], [0, *accumulate(accepted)], "both" if len(days) < 40 else "line"
    )
    series = [done]
    ahead = None if view.user else dashboard.forecast(access, progress.totals(progress.documents(access)))
    if ahead and ahead.done_on and ahead.annotations:
        total = sum(accepted)
        x, y = [now().date(), ahead.done_on], [total, total + ahead.annotations]
        series.append(Series("At the recent rate", x, y, colour=0, dashes=1))
    return plots.lines(series, "", "Annotations", size=SIZE, from_zero=True)


def _time(days: list[date], hours: list[float]) -> str:
    unit, scale = next((one for one in _UNITS if max(hours, default=0) * one[1] >= 2), _UNITS[-1])
    worked = dict(zip(days, hours, strict=True))
    last = days[-1] if days else now().date()
    span = max(6, (last - days[0]).days + 1 if days else 0)
    every = [last - timedelta(back) for back in reversed(range(span))]
    values = [scale * worked.get(day, 0) for day in every]
    if span <= MAX_BARS:
        return plots.bars(every, values, f"{unit} a day", size=SIZE)
    series = [
        Series("", every, values, "points", 0),
        Series("Mean of a week", every, _running(values, 7), colour=0),
    ]
    return plots.lines(series, "", f"{unit} a day", size=SIZE, from_zero=True)


def _by_sentence(values: list[float | None], unit: str) -> str:
    numbers, window = range(1, len(values) + 1), min(50, len(values) // 5)
    if len(values) <= FEW:
        return _bars(list(map(str, numbers)), values, FEW // 2, unit, "Sentences, in the order of acceptance")
    series = [
        Series("Each sentence", numbers, values, "points", 0),
        Series(f"Mean of {window}", numbers, _running(values, window), colour=1),
    ]
    order = f"The latest {len(values):,} sentences" if len(values) == dashboard.LATEST else "Sentences"
    return plots.lines(series, f"{order}, in the order of acceptance", unit, size=SIZE, from_zero=True)


def _bars(names: list[str], values: Sequence[float | None], least: int, unit: str, x_label: str = "") -> str:
    """A bar plot with room for ``least`` bars, so that a single one does not fill it."""
    spare = max(0, least - len(names))
    heights = [value or 0 for value in values] + [0] * spare
    return plots.bars(names + [""] * spare, heights, unit, x_label=x_label, size=SIZE)


def _running(values: Sequence[float | None], window: int) -> list[float | None]:
    known = (
        [one for one in values[max(0, end - window) : end] if one is not None]
        for end in range(1, len(values) + 1)
    )
    return [fmean(part) if part else None for part in known]
