"""How right the annotators were: the paper's Tables 5 to 7, its errors by label, and anchoring."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from itertools import combinations

import numpy as np

from treegloss.evaluation.measures.labelled import Labels, anchoring, confusions, labelled
from treegloss.evaluation.reports import inference
from treegloss.evaluation.reports.factors import ByArm
from treegloss.evaluation.reports.inference import Estimate
from treegloss.evaluation.reports.report import Cell, Share, Table
from treegloss.server.experiments.studies.report.record import ArmKey, Record, arm_name
from treegloss.server.experiments.studies.work import compared
from treegloss.server.platform import Json

NONE = "(none)"
MAX_LABELS = 200


class Quality:
    def __init__(self, record: Record) -> None:
        self.record, self._conditions = record, record.design.conditions()
        self._has_brackets = record.design.labels == "trees"
        self._measure = "Labelled bracket F1" if self._has_brackets else "Labels that are the same"
        self._names = [condition.name for condition in self._conditions]
        self._given = {key: {one.sentence: one.analysis for one in done} for key, done in record.work.items()}
        self._right = {key: self._agreement(given, record.references) for key, given in self._given.items()}
        self._confusions = {key: Counter[tuple[str, str]]() for key in record.work}
        self._anchored = {person: np.zeros(2, int) for person in record.people}
        references = {number: self._labels(analysis) for number, analysis in record.references.items()}
        for key, done in record.work.items():
            for one in (one for one in done if one.sentence in references):
                reference, given = references[one.sentence], self._labels(one.analysis)
                self._confusions[key].update(confusions(reference, given, self._has_brackets))
                if suggestion := record.suggestions.get(one.suggestion_id or 0):
                    self._anchored[key[0]] += anchoring(
                        reference, self._labels(suggestion), given, self._has_brackets
                    )

    def accuracies(self) -> ByArm:
        shares = {key: _share(counts) for key, counts in self._right.items()}
        return {key: np.array([share.percent]) if share else None for key, share in shares.items()}

    def tables(self) -> Iterator[Table]:
        yield self._accuracy()
        if any(condition.suggestions for condition in self._conditions):
            yield self._anchoring()
        yield from (self._errors(), self._consistency(), self._between())

    def _accuracy(self) -> Table:
        rows: list[list[Cell]] = []
        for person in self.record.people:
            cells = [self._right.get((person, condition)) for condition in self._conditions]
            rows.append([person, *_shares(cells)])
        note = f"{self._measure}, in percent, and the number of sentences that have a reference."
        return Table(
            "accuracy", "Accuracy against the reference", ["Annotator", *self._names, "All"], rows, note
        )

    def _anchoring(self) -> Table:
        def wrong(person: str, suggests: bool) -> tuple[int, int]:
            own = (n for (p, c), n in self._confusions.items() if p == person and c.suggestions == suggests)
            counts = sum(own, Counter())
            return sum(count for (wanted, given), count in counts.items() if wanted != given), counts.total()

        parts = {p: [self._anchored[p].tolist(), wrong(p, True), wrong(p, False)] for p in self.record.people}
        shares = {p: [Share(100 * n / of, of) if of else None for n, of in row] for p, row in parts.items()}
        overall: list[Estimate | None] = []
        for column in range(3):
            found = inference.mean(
                {p: np.array([one.percent]) for p, row in shares.items() if (one := row[column])}
            )
            overall.append(found and found.mapped(lambda value: np.clip(value, 0, 100)))
        rows: list[list[Cell]] = [[person, *row] for person, row in shares.items()]
        return Table(
            "anchoring",
            "Anchoring",
            ["Annotator", "Wrong suggestions accepted", "Errors with suggestions", "Errors without"],
            [["All", *overall], *rows],
            "In percent of the labels, whose number is in brackets. A suggestion is what the sentence "
            "opened with, and is wrong where the reference differs. The first row is the mean, with its "
            "95% interval.",
        )

    def _errors(self) -> Table:
        counts = sum(self._confusions.values(), Counter())
        wanted, missed, added = Counter[str](), dict[str, Counter[str]](), Counter[str]()
        for (label, given), count in counts.items():
            wanted[label] += count
            if label != given:
                missed.setdefault(label, Counter())[given or NONE] += count
                added[given] += count
        errors = {label: missed.get(label, Counter()).total() for label in sorted({*missed, *added} - {""})}
        rows: list[list[Cell]] = [
            [
                *(label, wanted[label], errors[label]),
                100 * errors[label] / wanted[label] if wanted[label] else None,
                ", ".join(f"{other} ({n})" for other, n in missed.get(label, Counter()).most_common(3)),
                added[label],
            ]
            for label in sorted(errors, key=lambda label: -errors[label] - added[label])[:MAX_LABELS]
        ]
        return Table(
            "errors",
            "Errors by label",
            [
                "Label",
                "In the reference",
                "Missed",
                "Missed (%)",
                "Most often given instead",
                "Given wrongly",
            ],
            rows,
            f"Over all annotators and conditions, for up to {MAX_LABELS} labels with the most errors."
            if rows
            else "No label differs from the reference.",
            is_folded=True,
        )

    def _consistency(self) -> Table:
        rows: list[list[Cell]] = []
        for person in self.record.people if len(self.record.design.conditions(0)) > 1 else ():
            own = self._arms(person)
            cells = {frozenset((a[1], b[1])): self._of_arms(a, b) for a, b in combinations(own, 2)}
            for key in own:
                rows.append(
                    [arm_name(key), *_shares([cells.get(frozenset((key[1], c))) for c in self._conditions])]
                )
            rows.append([f"{person}, all", *[""] * len(self._names), _overall(cells.values())])
        return Table(
            "consistency",
            "Self-consistency",
            ["Annotator", *self._names, "All"],
            rows,
            f"{self._measure}, in percent, and the number of sentences that were given under both conditions."
            if rows
            else "With one condition each, nobody is given a sentence twice.",
            is_folded=True,
        )

    def _between(self) -> Table:
        rows: list[list[Cell]] = []
        for first, second in combinations(self.record.people, 2):
            theirs, everything = [(second, condition) for condition in self._conditions], []
            for key in self._arms(first):
                cells = [self._of_arms(key, other) if other in self._given else None for other in theirs]
                rows.append([arm_name(key), second, *_shares(cells)])
                everything += cells
            rows.append([f"{first}, all", second, *[""] * len(theirs), _overall(everything)])
        return Table(
            "agreement",
            "Agreement between annotators",
            ["Annotator", "With", *self._names, "All"],
            rows,
            f"{self._measure}, in percent, and the number of sentences that both were given."
            if rows
            else "This needs two annotators.",
            is_folded=True,
        )

    def _arms(self, person: str) -> list[ArmKey]:
        return [key for key in self._given if key[0] == person]

    def _labels(self, analysis: Json) -> Labels:
        return labelled(self.record.task.value(analysis), self.record.design.labels)

    def _of_arms(self, first: ArmKey, second: ArmKey) -> Counter[str]:
        return self._agreement(self._given[first], self._given[second])

    def _agreement(self, first: Mapping[int, Json], second: Mapping[int, Json]) -> Counter[str]:
        return compared(self.record.task, ((first[n], second[n]) for n in first if n in second))


def _share(counts: Counter[str]) -> Share | None:
    return Share(100 * counts["hit"] / counts["all"], counts["sentences"]) if counts["all"] else None


def _overall(cells: Iterable[Counter[str] | None]) -> Share | None:
    return _share(sum(filter(None, cells), Counter()))


def _shares(cells: list[Counter[str] | None]) -> list[Cell]:
    """A row's cells, blank where there is no such arm, and then their total."""
    return [*("" if counts is None else _share(counts) for counts in cells), _overall(cells)]
