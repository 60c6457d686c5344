"""The questions that an experiment is run for, each answered by a sentence and a plot."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from treegloss.evaluation.reports import curves, inference, plots
from treegloss.evaluation.reports.inference import Estimate, Units
from treegloss.wording import counted


@dataclass(frozen=True)
class Effect:
    name: str
    estimate: Estimate | None
    count: int
    """The participants, runs or stretches of text behind it."""
    verdict: Literal["higher", "lower", "unclear", "too little data"]


@dataclass(frozen=True)
class Answer:
    name: str
    """The name of its plot's file."""
    question: str
    sentence: str
    effects: list[Effect]
    svg: str


class Scale(NamedTuple):
    """How an outcome is compared and told."""

    axis: str
    compare: Callable[[Units, Units, int], Estimate | None]
    told: Callable[[float], str]
    """An effect in words, to follow a colon."""


class Contrast(NamedTuple):
    name: str
    """The words that open its sentence, such as “With suggestions”."""
    ours: Units
    theirs: Units


def _in_percent(ours: Units, theirs: Units, comparisons: int) -> Estimate | None:
    found = inference.difference(ours, theirs, comparisons)
    return found and found.mapped(inference.percent)


def _either(value: float, more: str, less: str) -> str:
    return (more if value >= 0 else less).format(f"{abs(value):,.{int(abs(value) < 100)}f}")


TIME = Scale("Change in time (%)", _in_percent, lambda x: _either(x, "{}% more time", "{}% less time"))
"""For logarithms of seconds."""
ACCURACY = Scale(
    "Change in accuracy (points)",
    inference.difference,
    lambda x: _either(x, "{} points more accurate", "{} points less accurate"),
)
ERRORS = Scale(
    "The model's errors avoided (OPER, %)",
    curves.oper,
    lambda x: _either(x, "{}% fewer errors", "{}% more errors"),
)
"""For OCAs."""


def answer(
    name: str, question: str, scale: Scale, contrasts: Sequence[Contrast], unit: str, need: str
) -> Answer:
    """The answer from some contrasts, whose intervals hold all together. ``need`` is what a verdict takes."""
    effects, rows = [], []
    for title, ours, theirs in contrasts:
        found, shared = scale.compare(ours, theirs, len(contrasts)), inference.paired(ours, theirs)
        count = len(shared) or len(ours) + len(theirs) if found else 0
        if found is None or found.low is None or found.high is None:
            effects.append(Effect(title, found, count, "too little data"))
            continue
        effects.append(Effect(title, found, count, ("unclear", "higher", "lower")[found.sign]))
        own = (scale.compare({one: ours[one]}, {one: theirs[one]}, 1) for one in shared)
        rows.append(
            plots.Interval(title, found.value, found.low, found.high, [one.value for one in own if one])
        )
    if not rows:
        return Answer(name, question, f"There is too little data to tell. That takes {need}.", effects, "")
    sentence = " ".join(_sentence(effect, scale, unit) for effect in effects)
    return Answer(name, question, sentence, effects, plots.intervals(rows, scale.axis))


def _sentence(effect: Effect, scale: Scale, unit: str) -> str:
    found = effect.estimate
    if found is None or found.low is None or found.high is None:
        return f"{effect.name}: too little data to tell."
    if found.low == found.high == 0:
        return f"{effect.name}: no difference at all, across {counted(effect.count, unit)}."
    span = f"from {scale.told(found.low)} to {scale.told(found.high)}"
    if effect.verdict == "unclear":
        return (
            f"{effect.name}: no clear difference, since {counted(effect.count, unit)} allow anything {span}."
        )
    return f"{effect.name}: {scale.told(found.value)}, across {counted(effect.count, unit)} ({span})."
