"""What a simulation or a study found: curves, tables and warnings, for a page, for JSON and as files."""

import io
import zipfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from importlib.metadata import version
from itertools import product
from typing import Any

from pydantic import BaseModel, Field

from treegloss.evaluation.reports.curves import Analysis
from treegloss.evaluation.reports.figures import Figure
from treegloss.evaluation.reports.inference import Estimate
from treegloss.evaluation.reports.verdicts import Answer
from treegloss.evaluation.simulation.marks import MEASURES
from treegloss.formats.io.tabular import csv_stream, inert
from treegloss.wording import counted

SMALL_TEST = 500
_SMALL = "The test set is small, with {}. A larger one would narrow the intervals."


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


class Report(BaseModel):
    version: str = Field(
        default="", description="Of Treegloss. Reports without one have too narrow intervals."
    )
    design: dict[str, Any] = Field(default={}, description="With the random seed.")
    answers: list[Answer] = []
    warnings: list[str]
    measures: dict[str, str] = Field(description="What each accuracy is.")
    limits: dict[str, float] = Field(description="For each cost, where OCA and OPER end.")
    figures: list[Figure]
    tables: list[Table]
    curves: Table = Field(description="Every measurement.")

    def files(self) -> dict[str, bytes]:
        drawings: Any = {"figures": True, "answers": {"__all__": {"svg"}}}
        drawn: list[Figure | Answer] = [*self.figures, *self.answers]
        return (
            {"report.json": self.model_dump_json(exclude=drawings).encode()}
            | {f"{table.name}.csv": table.to_csv() for table in (self.curves, *self.tables)}
            | {f"{one.name}.svg": one.svg.encode() for one in drawn if one.svg}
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
    figures: Sequence[Figure] = (),
    answers: Sequence[Answer] = (),
    design: Mapping[str, Any] | None = None,
) -> Report:
    """The report. ``pairs`` are arms with their baselines."""
    asked = measured(analysis, measures)
    opers = [_opers(analysis, pairs, measure, title) for measure, title in asked.items()] if pairs else []
    small = (
        []
        if test_size is None or test_size >= SMALL_TEST
        else [_SMALL.format(counted(test_size, "sentence"))]
    )
    return Report(
        version=version("treegloss"),
        design=dict(design or {}),
        answers=list(answers),
        warnings=[*warnings, *small],
        measures=asked,
        limits=analysis.limits,
        figures=list(figures),
        tables=[*opers, *tables, _fits(analysis, list(product(asked, analysis.limits)))],
        curves=_curves(analysis),
    )


def measured(analysis: Analysis, measures: Mapping[str, str]) -> dict[str, str]:
    """The measures that have any measurements."""
    points = [point for runs in analysis.arms.values() for run in runs for point in run]
    return {
        name: title
        for name, title in measures.items()
        if any(p.marks.accuracy(name) is not None for p in points)
    }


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
        rows.append(
            [
                arm,
                measure,
                cost,
                analysis.oca(arm, cost, measure),
                *figures,
                fit.failure,
                float(analysis.limit(arm, cost)),
            ]
        )
    return Table(
        "fits",
        "Fits and overall curve accuracy (OCA)",
        ["Curve", "Words", "Cost", "OCA", "Vm", "K", "A", "RMSE", "Failure", "Limit"],
        rows,
        "The Michaelis-Menten model: accuracy = Vm (A + cost) / (K + cost). Vm is where the curve levels "
        "off, K the cost at which it has made half its rise, and RMSE how far the measurements are from it. "
        "OCA is a run's mean height up to the limit.",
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
