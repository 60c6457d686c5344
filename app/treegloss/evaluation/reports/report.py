"""What a simulation or a study found: curves, tables and warnings, for a page, for JSON and as files."""

import io
import zipfile
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import product, zip_longest

import numpy as np
from pydantic import BaseModel, Field

from treegloss.evaluation.reports import plots
from treegloss.evaluation.reports.curves import Analysis, Estimate
from treegloss.evaluation.simulation.marks import MEASURES
from treegloss.formats.io.tabular import csv_stream, inert
from treegloss.wording import counted

SMALL_TEST = 500
FEW_POINTS = 6


@dataclass(frozen=True)
class Share:
    """A percentage, and the number of sentences behind it."""

    percent: float
    count: int


Cell = str | int | float | Estimate | Share | None


@dataclass(frozen=True)
class Table:
    name: str
    """The name of its file."""
    title: str
    header: list[str]
    rows: list[list[Cell]]
    note: str = ""
    is_folded: bool = False

    def to_csv(self) -> bytes:
        """The table with one number a field: an interval or a count gets columns of its own."""
        header, columns = [], []
        for name, cells in zip(self.header, zip(*self.rows, strict=True), strict=False):
            kinds = {type(cell) for cell in cells}
            extra = ["low", "high"] * (Estimate in kinds) + ["count"] * (Share in kinds)
            header += [name, *(f"{name} {part}" for part in extra)]
            columns.append([getattr(cell, "value", getattr(cell, "percent", cell)) for cell in cells])
            for part in extra:
                columns.append([None if isinstance(c, str) else getattr(c, part, None) for c in cells])
        rows = [header or self.header, *zip(*columns, strict=True)]
        head, *body = ([round(c, 4) if isinstance(c, float) else inert(c) for c in row] for row in rows)
        return "".join(csv_stream(head, [body])).encode()


@dataclass(frozen=True)
class Figure:
    name: str
    cost: str
    measure: str
    svg: str


class Report(BaseModel):
    warnings: list[str]
    measures: dict[str, str] = Field(description="What each accuracy is.")
    limits: dict[str, float] = Field(description="For each cost, where OCA and OPER end.")
    figures: list[Figure]
    tables: list[Table]
    curves: Table = Field(description="Every measurement.")

    def files(self) -> dict[str, bytes]:
        return (
            {"report.json": self.model_dump_json(exclude={"figures"}).encode()}
            | {f"{table.name}.csv": table.to_csv() for table in (self.curves, *self.tables)}
            | {f"{figure.name}.svg": figure.svg.encode() for figure in self.figures}
        )

    def zipped(self) -> bytes:
        return zipped(self.files())


def zipped(files: Mapping[str, bytes]) -> bytes:
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return file.getvalue()


def build(
    analysis: Analysis,
    measures: Mapping[str, str],
    tables: Sequence[Table] = (),
    warnings: Sequence[str] = (),
    test_size: int | None = None,
    pairs: Sequence[tuple[str, str]] | None = None,
    styles: Mapping[str, tuple[int, int]] | None = None,
) -> Report:
    """The report. ``pairs`` are arms with their baselines, and ``styles`` colours and dashes by arm."""
    styles = styles or {arm: (number, 0) for number, arm in enumerate(analysis.arms)}
    asked = {
        measure: title
        for measure, title in measures.items()
        if any(len(analysis.points(arm, cost, measure)[0]) for arm, cost in _curves_of(analysis))
    }
    views = list(product(asked, analysis.limits))
    opers = [_opers(analysis, pairs, measure, title) for measure, title in asked.items()] if pairs else []
    return Report(
        warnings=[*warnings, *_cautions(analysis, test_size), *_failures(analysis, asked)],
        measures=asked,
        limits=analysis.limits,
        figures=[_figure(analysis, cost, measure, asked[measure], styles) for measure, cost in views],
        tables=[*opers, *tables, _fits(analysis, views)],
        curves=_curves(analysis),
    )


def _curves_of(analysis: Analysis) -> Iterable[tuple[str, str]]:
    return product(analysis.arms, analysis.limits)


def _cautions(analysis: Analysis, test_size: int | None) -> Iterable[str]:
    if test_size is not None and test_size < SMALL_TEST:
        yield (
            f"The test set is small: {counted(test_size, 'sentence')}. With fewer than "
            f"{SMALL_TEST}, chance can reverse a comparison, so go by the intervals."
        )
    fitted = [arm for arm, cost in _curves_of(analysis) if not analysis.fit(arm, cost).failure]
    if any(max(map(len, analysis.arms[arm])) < FEW_POINTS for arm in fitted):
        yield f"Some curves rest on fewer than {FEW_POINTS} measurements. Their fits are rough."


def _failures(analysis: Analysis, measures: Mapping[str, str]) -> Iterable[str]:
    """Warnings of failed fits, one for each cause."""
    failed: dict[tuple[str, str], list[tuple[str, str]]] = {}
    for (arm, cost), measure in product(_curves_of(analysis), measures):
        if failure := analysis.fit(arm, cost, measure).failure:
            failed.setdefault((failure, measure), []).append((arm, cost))
    for (failure, measure), curves in failed.items():
        arms = ", ".join(dict.fromkeys(arm for arm, _ in curves))
        if len(curves) == 1:
            which = " by ".join(curves[0])
        elif len(curves) == len(analysis.arms) * len(analysis.limits):
            which = "every curve"
        else:
            which = f"{len(curves)} curves of {arms}"
        yield (
            f"{measures[measure]}: the fit failed for {which} ({failure}). "
            "A curve without a fit cannot be compared with others."
        )


def _figure(
    analysis: Analysis, cost: str, measure: str, title: str, styles: Mapping[str, tuple[int, int]]
) -> Figure:
    """Learning curves. Dots are means over the runs, and lines the fits. Dots without a fit are joined."""
    series, heights = [], list[float]()
    for arm, runs in analysis.arms.items():
        steps = (
            [(p.costs[cost], y) for p in step if p and (y := p.marks.accuracy(measure)) is not None]
            for step in zip_longest(*runs)
        )
        if not (means := [np.mean(step, axis=0) for step in steps if step]):
            continue
        (x, y), fit = np.transpose(means).tolist(), analysis.fit(arm, cost, measure)
        heights += y
        if fit.failure:
            series.append(plots.Series(f"{arm} (no fit)", x, y, "both", *styles[arm]))
        else:
            series.append(plots.Series("", x, y, "points", *styles[arm]))
            along = max(x) * np.linspace(0, 1, 80) ** 2
            series.append(plots.Series(arm, along.tolist(), fit.at(along).tolist(), "line", *styles[arm]))
    # The first steep rise of a long curve would flatten all the differences after it.
    floor = float(np.percentile(heights, 4)) if len(heights) > 200 else None
    size = (6.4, 4.0) if len(analysis.arms) <= 6 else (8.0, 4.2)
    svg = plots.lines(
        series, cost.capitalize(), f"{title} (%)", mark=analysis.limits[cost] or None, size=size, floor=floor
    )
    return Figure(f"{measure}-by-{cost}", cost, measure, svg)


def _opers(analysis: Analysis, pairs: Sequence[tuple[str, str]], measure: str, title: str) -> Table:
    return Table(
        "oper" if measure == "all" else f"oper-{measure}",
        f"Error reduction (OPER): {title[0].lower() + title[1:] if title[1].islower() else title}",
        ["Comparison", *(f"By {cost}" for cost in analysis.limits)],
        [[f"{a}/{b}", *(analysis.oper(a, b, cost, measure) for cost in analysis.limits)] for a, b in pairs],
        "The percentage of the second one's errors that the first avoids at equal cost, with a 95% interval.",
        is_folded=measure != "all",
    )


def _fits(analysis: Analysis, views: Sequence[tuple[str, str]]) -> Table:
    rows: list[list[Cell]] = []
    for (measure, cost), arm in product(views, analysis.arms):
        fit = analysis.fit(arm, cost, measure)
        figures = [None] * 4 if fit.failure else fit[:4]
        rows.append([arm, measure, cost, analysis.oca(arm, cost, measure), *figures, fit.failure])
    limits = ", ".join(f"{limit:,.0f} {cost}" for cost, limit in analysis.limits.items())
    return Table(
        "fits",
        "Fits and overall curve accuracy (OCA)",
        ["Curve", "Words", "Cost", "OCA", "Vm", "K", "A", "RMSE", "Failure"],
        rows,
        "The Michaelis-Menten model: accuracy = Vm (A + cost) / (K + cost). Vm is where the curve levels "
        "off, K the cost at which it has made half its rise, and RMSE how far the measurements are from it."
        + (f" OCA is its mean height up to {limits}." if limits else ""),
        is_folded=True,
    )


def _curves(analysis: Analysis) -> Table:
    rows: list[list[Cell]] = [
        [arm, number, *(point.costs[cost] for cost in analysis.limits), *map(point.marks.accuracy, MEASURES)]
        for arm, runs in analysis.arms.items()
        for number, run in enumerate(runs, 1)
        for point in run
    ]
    return Table("curves", "Measurements", ["curve", "run", *analysis.limits, *MEASURES], rows)
