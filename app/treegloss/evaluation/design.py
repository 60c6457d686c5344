"""The design of a timed study: its conditions, and the order in which each participant meets them."""

from collections.abc import Mapping
from itertools import product
from typing import Annotated, Any, Literal, NamedTuple

import numpy as np
from pydantic import BaseModel, Field

MAX_CONDITIONS = 48
Factor = Literal["selection", "suggestions", "navigation", "reprediction", "learning"]
FACTORS = {
    "suggestions": "suggestions",
    "navigation": "alternatives",
    "reprediction": "re-prediction",
    "learning": "online learning",
    "selection": "selection",
}
"""Each with its name on the screen."""
AIDS = ("navigation", "reprediction", "learning")
_SHORT = {"sequential": "seq", "random": "rand", "uncertainty": "unc", "uncertainty-pool": "unc1000"}

PAPER: dict[str, Any] = {
    "selections": ["sequential", "random", "uncertainty"],
    "suggestions": [False, True],
    "navigation": [True],
    "reprediction": [True],
    "learning": [False],
    "between": [],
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
    learning: bool

    def has(self, levels: Mapping[str, Any]) -> bool:
        """Whether it is at these levels. One without suggestions is at any level of their aids."""
        return all(
            getattr(self, factor) == level or (factor in AIDS and not self.suggestions)
            for factor, level in levels.items()
        )


class Question(BaseModel):
    text: str = Field(min_length=1, max_length=300)
    choices: list[Annotated[str, Field(min_length=1, max_length=100)]] = Field(
        default=[], max_length=12, description="Without any, the answer is free text"
    )
    when: Literal["start", "batch", "end"] = Field(default="end", description="batch is after each")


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
    learning: list[bool] = Field(
        default=[False], max_length=2, description="Whether suggestions learn from each sentence of a batch"
    )
    between: list[Factor] = Field(
        default=[], max_length=5, description="Each participant gets one level of these"
    )
    material: Literal["", "separate", "shared"] = Field(
        default="",
        description="Whether each condition has sentences of its own. By default, if the pool allows",
    )
    overlap: float = Field(
        default=10, ge=0, le=50, description="Percent of separate material that comes under every condition"
    )
    practice: int = Field(
        default=0, ge=0, le=50, description="Untimed sentences under each condition, at first"
    )
    questions: list[Question] = Field(default=[], max_length=30)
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

    def conditions(self, participant: int | None = None) -> list[Condition]:
        """All the conditions, or a participant's. The three aids vary only with suggestions."""
        found = []
        for suggests in sorted(set(self.suggestions)):
            navigation, reprediction, learning = (
                sorted(set(levels), reverse=True) if suggests else [False]
                for levels in (self.navigation, self.reprediction, self.learning)
            )
            for *aids, selection in product(navigation, reprediction, learning[::-1], self.selections):
                name = f"{_SHORT.get(selection, selection)}-{'ds' if suggests else 'ns'}"
                if suggests:
                    name += "-nonav" * (not aids[0]) + "-norep" * (not aids[1]) + "-online" * aids[2]
                found.append(Condition(name, selection, suggests, *aids))
        found = list(dict.fromkeys(found))
        if participant is None:
            return found
        groups = self.groups()
        # By lot within each block of as many people as there are groups, so that the groups stay even.
        block, place = divmod(participant, len(groups))
        group = groups[self.random("groups", block).permutation(len(groups))[place]]
        return [condition for condition in found if condition.has(group)]

    def levels(self, factor: str) -> list[Any]:
        return list(dict.fromkeys(self.selections if factor == "selection" else getattr(self, factor)))

    def factors(self) -> list[str]:
        """Those that vary."""
        return [factor for factor in FACTORS if len(self.levels(factor)) > 1]

    def groups(self) -> list[dict[str, Any]]:
        """The combinations of the factors between participants."""
        return [
            dict(zip(self.between, levels, strict=True))
            for levels in product(*map(self.levels, self.between))
        ]

    @property
    def practice_rounds(self) -> int:
        return int(self.practice > 0)

    @property
    def all_rounds(self) -> int:
        return self.practice_rounds + self.rounds

    @property
    def batches(self) -> int:
        """The number of batches for each participant, with those for practice."""
        return self.all_rounds * len(self.conditions(0))

    def size(self, round: int) -> int:
        """The sentences in a batch. Any practice is round 1."""
        return self.practice if round <= self.practice_rounds else self.batch_size

    def step(self, participant: int, done: int) -> tuple[int, Condition]:
        """The round, from 1, and the condition of the batch that follows ``done`` others."""
        conditions = self.conditions(participant)
        before, place = divmod(done, len(conditions))
        if self.order == "counterbalanced":
            rows = balanced_square(len(conditions))
            place = rows[(participant // len(self.groups()) + before) % len(rows)][place]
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
