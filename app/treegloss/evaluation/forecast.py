"""How long a study will take, and the smallest change in time that it can show."""

from collections import Counter
from typing import NamedTuple

from treegloss.evaluation.design import AIDS, Design
from treegloss.evaluation.reports import inference

SECONDS_A_UNIT = 5.0
"""Where a project has no times yet. The annotators of Baldridge and Palmer (2009) took 3 and 8 a morpheme."""

# Assumed standard deviations of the logarithm of the pace.
SENTENCES = 0.5
EFFECTS = 0.1  # of how much a factor helps one person or another
PEOPLE = 0.4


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
        if factor in design.between:
            spread = (PEOPLE**2 + SENTENCES**2 / sentences) ** 0.5
            smallest = inference.detectable(spread, [participants // len(levels)] * 2)
        else:
            smallest = inference.detectable(
                (EFFECTS**2 + 2 * SENTENCES**2 / sentences) ** 0.5, [participants]
            )
        detectable[factor] = smallest and -inference.percent(-smallest)
    total = len(own) * (design.practice + design.rounds * design.batch_size)
    return Forecast(total * seconds_a_sentence / 3600, detectable)
