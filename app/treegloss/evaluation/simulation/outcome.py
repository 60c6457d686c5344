"""What a simulation found. It can be read without loading a model."""

import json

from pydantic import BaseModel, Field

from treegloss.evaluation.reports.report import Report, zipped
from treegloss.evaluation.simulation.protocol import Protocol


class Outcome(BaseModel):
    protocol: Protocol
    corpus: int = Field(description="Sentences.")
    test: int
    oper: dict[str, dict[str, float | None]] = Field(
        description="By cost, and then by strategy/baseline. Null with too few measurements."
    )
    intervals: dict[str, dict[str, list[float] | None]] = Field(
        description="Of OPER, at 95%. Null with one run."
    )
    accuracy: dict[str, float] = Field(description="Of each strategy, at the end of its runs.")
    report: Report

    def summary(self) -> str:
        """The outcome as one line of JSON."""
        report = self.report
        curves = [dict(zip(report.curves.header, row, strict=True)) for row in report.curves.rows]
        plots = [f"{figure.name}.svg" for figure in report.figures]
        rest = {"limits": report.limits, "warnings": report.warnings, "plots": plots, "curves": curves}
        rest |= report.model_dump(
            include={"version": True, "answers": {"__all__": {"question", "sentence", "effects"}}}
        )
        return json.dumps(self.model_dump(exclude={"report"}) | rest)

    def files(self) -> dict[str, bytes]:
        return {"simulation.json": self.summary().encode()} | self.report.files()

    def zipped(self) -> bytes:
        return zipped(self.files())
