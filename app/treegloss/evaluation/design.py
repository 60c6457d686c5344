"""The design of a timed study: its conditions, and the order in which each participant meets them."""

from itertools import product
from typing import Any, Literal, NamedTuple

import numpy as np
from pydantic import BaseModel, Field

MAX_CONDITIONS = 48
_SHORT = {"sequential": "seq", "random": "rand", "uncertainty": "unc", "uncertainty-pool": "unc1000"}

PAPER: dict[str, Any] = {
    "selections": ["sequential", "random", "uncertainty"],
    "suggestions": [False, True],
    "navigation": [True],
    "reprediction": [True],
    "rounds": 56,
    "batch_size": 10,
    "seed_size": 10,
    "order": "counterbalanced",
    "break_every": 0,
}
"""The design of Baldridge and Palmer (2009), whose annotators were free to rest between batches."""


class Condition(NamedTuple):
    name: str
    selection: str
    suggestions: bool
    navigation: bool
    reprediction: bool


class Design(BaseModel):
    """A study's design. The defaults are the paper's."""

    labels: str = Field(default="", description="trees or pos; for glossed text both, gloss, pos or combined")
    model: str = Field(
        default="", description="plain, guided or encoder for trees; otherwise ranker, maxent or unigram"
    )
    selections: list[str] = Field(default=PAPER["selections"], max_length=20)
    suggestions: list[bool] = Field(default=PAPER["suggestions"], max_length=2)
    navigation: list[bool] = Field(default=[True], max_length=2, description="For trees with suggestions")
    reprediction: list[bool] = Field(default=[True], max_length=2, description="For trees with suggestions")
    rounds: int = Field(default=PAPER["rounds"], ge=1, le=1000)
    batch_size: int = Field(default=PAPER["batch_size"], ge=1, le=500)
    order: Literal["counterbalanced", "random", "fixed"] = "counterbalanced"
    break_every: int = Field(
        default=0, ge=0, le=1000, description="Batches between required breaks; 0 for none"
    )
    break_minutes: float = Field(default=5, ge=0, le=7 * 24 * 60)
    random_seed: int = Field(default=1, ge=0, lt=2**31)
    seed_size: int = Field(default=PAPER["seed_size"], ge=0, le=10_000, description="Without seed documents")
    test_share: float = Field(
        default=20, gt=0, le=90, description="Percent of the pool, without test documents"
    )

    def conditions(self) -> list[Condition]:
        """The conditions. Navigation and re-prediction need suggestions, so they vary only with those."""
        found = []
        for suggests in sorted(set(self.suggestions)):
            navigation, reprediction = (
                sorted(set(levels), reverse=True) if suggests else [False]
                for levels in (self.navigation, self.reprediction)
            )
            for navigates, repredicts, selection in product(navigation, reprediction, self.selections):
                name = f"{_SHORT.get(selection, selection)}-{'ds' if suggests else 'ns'}"
                name += "-nonav" * (suggests and not navigates) + "-norep" * (suggests and not repredicts)
                found.append(Condition(name, selection, suggests, navigates, repredicts))
        return list(dict.fromkeys(found))

    @property
    def batches(self) -> int:
        """The number of batches for each participant."""
        return self.rounds * len(self.conditions())

    def step(self, participant: int, done: int) -> tuple[int, Condition]:
        """The round, from 1, and the condition of the batch that follows ``done`` others."""
        conditions = self.conditions()
        before, place = divmod(done, len(conditions))
        if self.order == "counterbalanced":
            rows = balanced_square(len(conditions))
            place = rows[(participant + before) % len(rows)][place]
        elif self.order == "random":
            place = int(self.random("order", participant, before).permutation(len(conditions))[place])
        return before + 1, conditions[place]

    def random(self, purpose: str, *numbers: int) -> np.random.Generator:
        """A stream of its own for each purpose, which a restart does not disturb."""
        return np.random.default_rng([self.random_seed, *numbers, *purpose.encode()])

    def rests_after(self, done: int) -> bool:
        return bool(self.break_every) and 0 < done < self.batches and done % self.break_every == 0


def balanced_square(size: int) -> list[list[int]]:
    """A Williams design: each condition is equally often in each place, and right after each other one."""
    first = [(place + 1) // 2 if place % 2 else -(place // 2) % size for place in range(size)]
    rows = [[(condition + shift) % size for condition in first] for shift in range(size)]
    return rows if size % 2 == 0 else [order for row in rows for order in (row, row[::-1])]
