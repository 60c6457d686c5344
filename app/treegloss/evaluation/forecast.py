"""How long a study will take, and the smallest change in time that it can show."""

from collections import Counter
from math import hypot
from typing import NamedTuple

from treegloss.evaluation.design import AIDS, Design
from treegloss.evaluation.reports import inference

SECONDS_A_UNIT = 5.0
"""Where a project has no times yet. The annotators of Baldridge and Palmer (2009) took 3 and 8 a morpheme."""

# Assumed standard deviations of the logarithm of the pace.
SENTENCES = 0.5
EFFECTS = 0.1  # of how much a factor helps one person or another
PEOPLE = 0.4
SELECTED = 1.5, 0.3
"""The first two, for the time that a model takes to reach an accuracy. They fit the simulated studies."""


class Forecast(NamedTuple):
    hours: float
    """For each participant, without breaks."""
    detectable: dict[str, float | None]
    """By factor, the percentage of time saved that is found four times in five. None with too few people."""


def forecast(design: Design, participants: int, seconds_a_sentence: float) -> Forecast:
    own, detectable = design.conditions(0), dict[str, float | None]()
    for factor in design.factors():
        levels, groups = design.levels(factor), design.groups()
        everyone = (condition for n in range(len(groups)) for condition in design.conditions(n))
        # Of a participant who has that level, the fewest sentences at one.
        counts = Counter(getattr(one, factor) for one in everyone if one.suggestions or factor not in AIDS)
        holders = len(groups) / len(levels) if factor in design.between else len(groups)
        sentences = min(counts.values()) / holders * design.rounds * design.batch_size
        luck, effects = SELECTED if factor == "selection" else (SENTENCES, EFFECTS)
        if factor in design.between:
            spread, sizes = hypot(PEOPLE, effects, luck / sentences**0.5), [participants // len(levels)] * 2
        else:
            spread, sizes = hypot(effects, luck * (2 / sentences) ** 0.5), [participants]
        smallest = inference.detectable(spread, sizes)
        detectable[factor] = smallest and -inference.percent(-smallest)
    total = len(own) * (design.practice + design.rounds * design.batch_size)
    return Forecast(total * seconds_a_sentence / 3600, detectable)
