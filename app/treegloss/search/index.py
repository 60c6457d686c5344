"""The index: analyses as a table, and what a search can ask of it."""

from collections.abc import Collection, Iterator
from typing import NamedTuple

import numpy as np

from treegloss.search.conditions import VARIABLE, Pattern
from treegloss.search.errors import BadPattern
from treegloss.search.solving import Solver
from treegloss.search.table import Array, Table


class Ways(NamedTuple):
    """Ways to match a pattern, in order. Parts have their numbers in the whole index."""

    hits: Array
    names: dict[str, Array]
    """Each named node's part, or -1 where it was optional and is not there."""
    variables: dict[str, list[str | None]]


class Index(Table):
    @property
    def has_heads(self) -> bool:
        """Whether any function marks a head."""
        return bool(self.marked_heads.any())

    def hits(self, pattern: Pattern, deadline: float = np.inf) -> Array:
        """The parts that match a pattern's first node, in order."""
        found = [ways.hits for ways in self.ways(pattern, (), (), deadline)]
        return np.concatenate([np.zeros(0, np.intp), *found])

    def find(self, pattern: Pattern, deadline: float = np.inf) -> tuple[Array, Array]:
        """For each hit, the place of its sentence among the keys and its own among that one's parts."""
        hits = self.hits(pattern, deadline)
        sentences = self.sentences(hits)
        return sentences, hits - self.starts.take(sentences)

    def ways(
        self,
        pattern: Pattern,
        names: Collection[str],
        variables: Collection[str],
        deadline: float = np.inf,
        first_only: bool = False,
    ) -> Iterator[Ways]:
        """Batches of the ways to match that differ in the hit or in these names and variables, or only the
        first way of each hit. The ways of one hit are all in one batch.
        """
        wanted = [*names, *(VARIABLE + name for name in variables)]
        solver = Solver(self, pattern, wanted, deadline)
        for hits, bound in solver.ways(() if first_only else wanted):
            columns = {name: bound[name] if name in bound else np.full(len(hits), -1) for name in wanted}
            texts = [*solver.texts, None] if variables else []
            values = {name: [texts[n] for n in columns[VARIABLE + name].tolist()] for name in variables}
            yield Ways(hits, {name: columns[name] for name in names}, values)


def check_heads(pattern: Pattern, has_heads: bool) -> None:
    """Refuse a pattern about heads where nothing tells them, since it would quietly miss most of its hits."""
    if pattern.needs_heads and not pattern.head_rules and not has_heads:
        raise BadPattern(
            "A relation with # needs heads, but no function here is Head or hd, and there are no head rules."
        )
