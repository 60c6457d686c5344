"""The tables of a study's report, after Tables 4 to 7 of Baldridge and Palmer (2009)."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from itertools import combinations

from treegloss.evaluation.reports.curves import Analysis
from treegloss.evaluation.reports.report import Cell, Share, Table
from treegloss.server.experiments.studies.work import Work, compared
from treegloss.server.platform import Json
from treegloss.server.projects.tasks import Task


def arm_name(person: str, condition: str) -> str:
    return f"{person} {condition}"


@dataclass
class Findings:
    task: Task
    unit: str
    people: Mapping[str, str]
    """Each annotator's letter, and their pseudonym in the log."""
    conditions: list[str]
    work: Mapping[tuple[str, str], list[Work]]
    """By letter and condition."""
    scores: Mapping[tuple[str, str], list[Json | None]]
    """Likewise, those of the model after each finished round, or None until it is evaluated."""
    references: Mapping[int, Json]

    @property
    def measure(self) -> str:
        return "Labelled bracket F1" if self.task.profile.unit == "tree" else "Labels that are the same"

    def pace(self) -> Table:
        rows: list[list[Cell]] = []
        for person, pseudonym in self.people.items():
            done = [one for condition in self.conditions for one in self.work[person, condition]]
            seconds, actions = float(sum(one.seconds for one in done)), sum(one.actions for one in done)
            rows.append([person, pseudonym, len(done), self._size(done), actions, seconds, self._pace(done)])
        header = ["Annotator", "In the log", "Sentences", self.unit.capitalize(), "Actions", "Active seconds"]
        return Table(
            "annotators",
            f"{self._pace_title}, by annotator",
            [*header, self._pace_title],
            rows,
            f"In the log's summaries: the sum of active_seconds over that of {self.unit}, in accepted rows.",
        )

    def pace_by_condition(self) -> Table:
        return Table(
            "pace",
            f"{self._pace_title}, by condition",
            ["Annotator", *self.conditions],
            [[p, *(self._pace(self.work[p, c]) for c in self.conditions)] for p in self.people],
        )

    def oper(self, analysis: Analysis, cost: str) -> Table:
        others = list(self.people) if len(self.people) > 1 else []
        rows: list[list[Cell]] = []
        for person, condition in self.work:
            baseline = arm_name(person, condition)
            arms = [arm_name(person, c) for c in self.conditions] + [arm_name(p, condition) for p in others]
            opers = ("" if arm == baseline else analysis.oper(arm, baseline, cost) for arm in arms)
            rows.append([baseline, *opers])
        return Table(
            f"oper-by-{cost}",
            f"Error reduction (OPER) by {cost}",
            ["Baseline", *self.conditions, *(f"Annotator {person}" for person in others)],
            rows,
            "A positive figure means that the column beats the row. It is the percentage of the model's "
            "errors that the same annotator avoids under another condition"
            + (", or another annotator under the same condition" if others else "")
            + f", with a 95% interval. It covers the first {analysis.limits.get(cost, 0):,.0f} {cost}, "
            "the least that any annotator has spent on any condition. A dash means that a fit failed. "
            "The intervals do not allow for the luck of the draw in the pool, which is great in few rounds.",
            is_folded=cost != "seconds",
        )

    def accuracy(self) -> Table:
        rows: list[list[Cell]] = []
        for person in self.people:
            cells = [self._agreement(self._given(person, c), self.references) for c in self.conditions]
            rows.append([person, *map(_share, cells), _overall(cells)])
        return Table(
            "accuracy",
            "Accuracy against the reference",
            ["Annotator", *self.conditions, "All"],
            rows,
            f"How right the annotators were. {self.measure}, in percent, "
            "and the number of sentences that have a reference.",
        )

    def consistency(self) -> Table:
        rows: list[list[Cell]] = []
        for person in self.people:
            given = {condition: self._given(person, condition) for condition in self.conditions}
            cells = {
                frozenset(pair): self._agreement(*map(given.__getitem__, pair))
                for pair in combinations(given, 2)
            }
            for row in given:
                own = [cells.get(frozenset((row, column))) for column in given]
                shares = ("" if counts is None else _share(counts) for counts in own)
                rows.append([arm_name(person, row), *shares, _overall(filter(None, own))])
            rows.append([f"{person}, all", *[""] * len(given), _overall(cells.values())])
        return Table(
            "consistency",
            "Self-consistency",
            ["Annotator", *self.conditions, "All"],
            rows if len(self.conditions) > 1 else [],
            f"{self.measure}, in percent, and the number of sentences that were given under both "
            "conditions. A dash means that there are none yet."
            if len(self.conditions) > 1
            else "With one condition, nobody is given a sentence twice.",
        )

    def agreement(self) -> Table:
        rows: list[list[Cell]] = []
        for first, second in combinations(self.people, 2):
            theirs, everything = [self._given(second, condition) for condition in self.conditions], []
            for condition in self.conditions:
                cells = [self._agreement(self._given(first, condition), other) for other in theirs]
                rows.append([arm_name(first, condition), second, *map(_share, cells), _overall(cells)])
                everything += cells
            rows.append([f"{first}, all", second, *[""] * len(theirs), _overall(everything)])
        return Table(
            "agreement",
            "Agreement between annotators",
            ["Annotator", "With", *self.conditions, "All"],
            rows,
            f"{self.measure}, in percent, and the number of sentences that both were given. "
            "A dash means that there are none yet."
            if rows
            else "This needs two annotators.",
        )

    @property
    def _pace_title(self) -> str:
        return f"Seconds a {self.unit.removesuffix('s')}"

    def _size(self, done: list[Work]) -> int:
        return sum(getattr(one, self.unit) for one in done)

    def _pace(self, done: list[Work]) -> float | None:
        return sum(one.seconds for one in done) / size if (size := self._size(done)) else None

    def _given(self, person: str, condition: str) -> dict[int, Json]:
        return {one.sentence: one.analysis for one in self.work[person, condition]}

    def _agreement(self, first: Mapping[int, Json], second: Mapping[int, Json]) -> Counter[str]:
        return compared(self.task, ((first[number], second[number]) for number in first if number in second))


def _share(counts: Counter[str]) -> Share | None:
    return Share(100 * counts["hit"] / counts["all"], counts["sentences"]) if counts["all"] else None


def _overall(cells: Iterable[Counter[str]]) -> Share | None:
    return _share(sum(cells, Counter()))
