"""What the work cost, and what the models learned for that: the paper's Table 4, and its Figures 2 and 3."""

from collections.abc import Iterator, Mapping
from itertools import takewhile
from statistics import median_low

import numpy as np

from treegloss.evaluation.reports import curves, factors, figures
from treegloss.evaluation.reports.curves import Analysis, Point
from treegloss.evaluation.reports.factors import ByArm
from treegloss.evaluation.reports.figures import Figure
from treegloss.evaluation.reports.fitting import MIN_COSTS
from treegloss.evaluation.reports.report import Cell, Table
from treegloss.evaluation.simulation.marks import Marks
from treegloss.server.experiments.studies.report.record import ArmKey, Record, arm_name
from treegloss.server.experiments.studies.work import CLOCKS, Clock, Work


class Effort:
    def __init__(self, record: Record, clock: Clock) -> None:
        self.record, self.clock, self._conditions = record, clock, record.design.conditions()
        self._curves = {key: self._curve(key) for key in record.work}
        arms = {arm_name(key): [curve] for key, curve in self._curves.items()}
        self.analysis = Analysis(arms, owners={arm_name(key): key[0] for key in record.work})
        self._pace_title = f"Seconds a {record.unit.removesuffix('s')}"

    def times(self) -> ByArm:
        """The logarithm of each arm's pace."""
        paces = {
            key: self._pace([one for one in done if one.seconds]) for key, done in self.record.work.items()
        }
        return {key: np.log([pace]) if pace else None for key, pace in paces.items()}

    def heights(self, cost: str, measure: str = "all", is_between: bool = False) -> ByArm:
        """Each arm's OCA, up to its owner's limit.

        Between participants all need one limit. Of those who have a curve, it is the least among all
        who have come as far as the median one. The others wait until they have.
        """
        keys, end = list(self._curves), None
        if not self.analysis.limits:
            return dict.fromkeys(keys)
        if is_between:
            points = {
                p: min(len(self._curves[key]) for key in keys if key[0] == p) for p in self.record.people
            }
            enough = median_low([count for count in points.values() if count >= MIN_COSTS] or [np.inf])
            limits = {
                key: limit
                for key in keys
                if points[key[0]] >= enough and (limit := self.analysis.limit(arm_name(key), cost))
            }
            keys, end = list(limits), min(limits.values(), default=None)
        return {key: self.analysis.heights(arm_name(key), cost, measure, end).get(0) for key in keys}

    def tables(self, measures: Mapping[str, str]) -> Iterator[Table]:
        yield from (self._by_annotator(), self._by_condition())
        for measure, title in measures.items() if len(self._conditions) > 1 else ():
            yield from (self._oper(cost, measure, title) for cost in self.analysis.limits)

    def figures(self, measures: Mapping[str, str]) -> Iterator[Figure]:
        """The conditions over all participants, and then the panels."""
        colours = {condition: number for number, condition in enumerate(self._conditions)}
        runs = {
            c.name: [curve for key, curve in self._curves.items() if key[1] == c] for c in self._conditions
        }
        pooled = Analysis(runs, dict.fromkeys(self.analysis.limits, 0))
        yield from figures.overview(pooled, measures, {c.name: (n, n // 8) for c, n in colours.items()})
        if "all" not in measures:
            return
        title, heights, best = measures["all"], self.heights("seconds"), {}
        for dashes, person in enumerate(self.record.people):
            own = [key for key in self._curves if key[0] == person]
            styles = {arm_name(key): (colours[key[1]], colours[key[1]] // 8) for key in own}
            svg = figures.curves(self.analysis, "seconds", "all", title, styles, is_panel=True)
            group = "Each annotator, on one scale"
            yield Figure(f"annotator-{person}", "seconds", "all", svg, group, f"Annotator {person}")
            ranked = {key: one[0] for key in own if (one := heights[key]) is not None}
            for key in (own[0], max(ranked, key=ranked.__getitem__)) if ranked else ():
                best[arm_name(key)] = colours[key[1]], dashes
        for cost in (self.record.unit, "seconds") if best and len(self._conditions) > 1 else ():
            svg = figures.curves(self.analysis, cost, "all", title, best)
            group = "Each annotator's first condition, and the one that did best"
            yield Figure(f"best-by-{cost}", cost, "all", svg, group, f"By {cost}")

    def _curve(self, key: ArmKey) -> list[Point]:
        points, unit = [], self.record.unit
        for round, score in enumerate(takewhile(lambda score: score is not None, self.record.scores[key])):
            assert score
            so_far = [one for one in self.record.work[key] if one.round <= round]
            costs = {"seconds": self._seconds(so_far), unit: self._size(so_far)}
            costs |= {"actions": sum(one.actions for one in so_far), "sentences": len(so_far)}
            points.append(Point(costs, Marks.from_json(score["marks"])))
        return points

    def _by_annotator(self) -> Table:
        rows: list[list[Cell]] = []
        for person, pseudonym in self.record.pseudonyms.items():
            done = [one for key, works in self.record.work.items() if key[0] == person for one in works]
            counts = len(done), self._size(done), sum(one.actions for one in done)
            waited = float(sum(one.waiting for one in done))
            rows.append([person, pseudonym, *counts, self._seconds(done), self._pace(done), waited])
        header = ["Annotator", "In the log", "Sentences", self.record.unit.capitalize(), "Actions"]
        header += [f"{CLOCKS[self.clock].title} seconds", self._pace_title, "Seconds of waiting"]
        note = "Waiting for the server is counted apart, and is in no other figure."
        return Table("annotators", f"{self._pace_title}, by annotator", header, rows, note)

    def _by_condition(self) -> Table:
        work = self.record.work
        rows: list[list[Cell]] = [
            [person, *(self._pace(work[person, c]) if (person, c) in work else "" for c in self._conditions)]
            for person in self.record.people
        ]
        header = ["Annotator", *(condition.name for condition in self._conditions)]
        return Table("pace", f"{self._pace_title}, by condition", header, rows)

    def _oper(self, cost: str, measure: str, title: str) -> Table:
        def at(heights: ByArm) -> dict[str, Mapping]:
            return {c.name: factors.per_person(heights, c.__eq__) for c in self._conditions}

        within = at(self.heights(cost, measure))
        between = at(self.heights(cost, measure, True)) if self.record.design.between else within
        rows: list[list[Cell]] = []
        for row in within:
            both = {
                column: within if within[column].keys() & within[row].keys() else between for column in within
            }
            rows.append([row, *("" if c == row else curves.oper(of[c], of[row]) for c, of in both.items())])
        for person, row in ((person, c.name) for person, c in self._curves if person in within[c.name]):
            own = {c: {person: units[person]} for c, units in within.items() if person in units}
            found = {c: curves.oper(own[c], own[row]) for c in own if c != row}
            rows.append([f"{person} {row}", *(found.get(column, "") for column in within)])
        return Table(
            f"oper-by-{cost}" if measure == "all" else f"oper-{measure}-by-{cost}",
            f"Error reduction (OPER) by {cost}" + f": {title.lower()}" * (measure != "all"),
            ["Baseline", *within],
            rows,
            "The percentage of the model's errors that the column avoids beside the row. The first rows are "
            "across participants, with 95% intervals: of twenty such, one leaves out the truth by chance. "
            "One annotator's figures have no interval, since luck cannot be told from an effect in them.",
            is_folded=True,
        )

    def _seconds(self, done: list[Work]) -> float:
        return float(sum(one.on(self.clock) for one in done))

    def _size(self, done: list[Work]) -> int:
        return sum(getattr(one, self.record.unit) for one in done)

    def _pace(self, done: list[Work]) -> float | None:
        return self._seconds(done) / size if (size := self._size(done)) else None
