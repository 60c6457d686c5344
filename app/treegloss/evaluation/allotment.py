"""Which of the pool's sentences a participant can get under each condition.

Each participant after the first has a seed of their own, and reads the pool from another place. Otherwise the
luck of one seed or one stretch of text would be the same for all, and no interval could show it.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from treegloss.evaluation.design import Design

Numbers = NDArray[np.int64]


def _common(design: Design) -> int:
    """How many sentences come under every condition."""
    return (
        int(design.rounds * design.batch_size * design.overlap / 100) if design.material == "separate" else 0
    )


def _each(design: Design) -> int:
    """How many others a condition takes."""
    return design.practice + design.rounds * design.batch_size - _common(design)


def needed(design: Design, draws_seed: bool) -> int:
    """The smallest pool."""
    if design.material != "separate":
        return _each(design)
    return len(design.conditions(0)) * _each(design) + _common(design) + design.seed_size * draws_seed


class Allotment:
    """One participant's. A design that names no ``material`` gives all the whole pool, from its start."""

    def __init__(
        self, design: Design, participant: int, is_reference: Sequence[bool], draws_seed: bool
    ) -> None:
        self._design, self._names = design, [one.name for one in design.conditions(participant)]
        self._common = design.random("overlap").permutation(len(is_reference))[: _common(design)]
        free, random = (
            np.setdiff1d(range(len(is_reference)), self._common),
            design.random("allotment", participant),
        )
        self.seed: list[int] = []
        """Empty for one who starts from the study's own."""
        if design.material and participant:
            annotated = free[np.array(is_reference, bool)[free]]
            spare = len(is_reference) - needed(design, False)
            if draws_seed and design.seed_size <= min(spare, len(annotated)):
                self.seed = sorted(random.permutation(annotated)[: design.seed_size].tolist())
            free = np.setdiff1d(free, self.seed)
            free = np.roll(free, -int(random.integers(len(free))))
        in_order = [one.name for one in design.conditions(participant) if one.selection == "sequential"]
        in_order = random.permutation(in_order).tolist()
        self.own: dict[str, Numbers] = dict.fromkeys(self._names, free)
        """What each condition selects from, in its reading order."""
        if design.material == "shared":
            self.own |= {
                name: np.roll(free, -n * len(free) // len(in_order)) for n, name in enumerate(in_order)
            }
        elif design.material == "separate":
            *stretches, rest = np.split(free, _each(design) * np.arange(1, len(in_order) + 1))
            others = [name for name in self._names if name not in in_order]
            shares = map(np.sort, np.array_split(random.permutation(rest), len(others))) if others else ()
            self.own = dict(zip([*in_order, *others], [*stretches, *shares], strict=True))

    def fixed(self, condition: str, round: int) -> list[int]:
        """The sentences of a batch that are not selected: those for practice, or of the overlap."""
        design, count = self._design, len(self._common)
        if round <= design.practice_rounds:
            return self.own[condition][-design.practice :].tolist()
        # Each condition begins at another of them, so that a round has none twice, if it can.
        order = np.roll(self._common, -self._names.index(condition) * count // len(self._names))
        before = round - design.practice_rounds - 1
        return order[before * count // design.rounds : (before + 1) * count // design.rounds].tolist()
