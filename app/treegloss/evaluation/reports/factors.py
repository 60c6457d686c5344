"""What each factor of a study did, across participants."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from functools import partial

import numpy as np

from treegloss.evaluation.design import AIDS, FACTORS, Condition, Design
from treegloss.evaluation.reports import verdicts
from treegloss.evaluation.reports.fitting import Floats
from treegloss.evaluation.reports.inference import Units
from treegloss.evaluation.reports.verdicts import Answer, Contrast
from treegloss.evaluation.selection.strategies import STRATEGIES

ByArm = Mapping[tuple[str, Condition], Floats | None]
"""The figures of each participant under each of their conditions, or None where there are none yet."""

MAX_LEVELS = 6


def per_person(figures: ByArm, is_wanted: Callable[[Condition], bool] = lambda condition: True) -> Units:
    """The mean over some conditions, for each who has figures under all of theirs."""
    lacking, own = {person for (person, _), one in figures.items() if one is None}, defaultdict(list)
    for (person, condition), one in figures.items():
        if one is not None and person not in lacking and is_wanted(condition):
            own[person].append(one)
    return {person: np.mean(found, axis=0) for person, found in own.items()}


def answers(design: Design, times: ByArm, accuracies: ByArm, heights: ByArm) -> Iterator[Answer]:
    """The answers from logarithms of the pace, from accuracies, and from OCAs by seconds."""
    for factor in design.factors():
        title = FACTORS[factor]
        who = "two participants in each group" if factor in design.between else "two participants"
        if factor == "selection":
            baseline = "random" if "random" in design.selections else design.selections[0]
            at = partial(_at, heights, factor)
            others = (name for name in design.selections if name != baseline)
            contrasts = [Contrast(STRATEGIES[name].title, at(name), at(baseline)) for name in others]
            question = f"For the same time, did any selection pay better than “{STRATEGIES[baseline].title}”?"
            need = f"{who} who have finished two rounds"
            yield verdicts.answer(factor, question, verdicts.ERRORS, contrasts, "participant", need)
            continue
        for name, verb, scale, figures, what in _outcomes(times, accuracies):
            contrast = Contrast(f"With {title}", _at(figures, factor, True), _at(figures, factor, False))
            need = f"{who} who have {what} under each of their conditions"
            yield verdicts.answer(
                f"{factor}-{name}", f"Did {title} {verb}?", scale, [contrast], "participant", need
            )


def by_attributes(
    attributes: Mapping[str, Mapping[str, str]], times: ByArm, accuracies: ByArm
) -> Iterator[Answer]:
    """For each attribute, given by person, how those with each value differ from those with the first."""
    for number, (attribute, values) in enumerate(attributes.items(), 1):
        levels = list(dict.fromkeys(values.values()))
        for name, _, scale, figures, what in (
            _outcomes(times, accuracies) if 1 < len(levels) <= MAX_LEVELS else ()
        ):
            own = per_person(figures)
            first, *rest = ({p: own[p] for p in own if values.get(p) == level} for level in levels)
            contrasts = [
                Contrast(f"“{level}”", units, first) for level, units in zip(levels[1:], rest, strict=True)
            ]
            question = f"{attribute}: did the others differ in {name} from “{levels[0]}”?"
            need = f"two participants with each value, who have {what} under each of their conditions"
            yield verdicts.answer(
                f"attribute-{number}-{name}", question, scale, contrasts, "participant", need
            )


def _outcomes(times: ByArm, accuracies: ByArm) -> list[tuple[str, str, verdicts.Scale, ByArm, str]]:
    return [
        ("time", "save time", verdicts.TIME, times, "timed sentences"),
        ("accuracy", "change accuracy", verdicts.ACCURACY, accuracies, "sentences with a reference"),
    ]


def _at(figures: ByArm, factor: str, level: object) -> Units:
    return per_person(
        figures, lambda one: getattr(one, factor) == level and (one.suggestions or factor not in AIDS)
    )
