"""What each relation means, as a join over a table."""

from collections.abc import Callable
from functools import cached_property

import numpy as np

from treegloss.search.conditions import HeadRules
from treegloss.search.errors import TooManyWays, time_left
from treegloss.search.joins import Ancestors, Chain, Join, Keys, Overflow, Ranges, Step, Union, are_first
from treegloss.search.table import Array, Table
from treegloss.search.values import NAME

MAX_PARTNERS = 5_000_000
"""The most pairs of parts with the same index, in one table."""


class Relations:
    """The joins of one search. Each method takes the set that its relation leads to."""

    def __init__(self, table: Table, head_rules: HeadRules | None, deadline: float) -> None:
        self.table, self.head_rules, self.deadline = table, head_rules, deadline

    def ranges(self, members: Array, keys: Array, lows: Keys, highs: Keys | None = None) -> Ranges:
        return Ranges(self.table.size, members, keys, lows, highs)

    def one(self, members: Array, target: Keys) -> Ranges:
        """A relation that leads from each part to one other, or to -1."""
        return self.ranges(members, members, target)

    def from_one(self, members: Array, target: Keys) -> Ranges:
        """The inverse of such a relation."""
        return self.ranges(members, target(members), _same)

    def chain(
        self, members: Array, step: Step, back: Step, through: Array | None, is_backward: bool
    ) -> Chain:
        through = np.arange(self.table.size) if through is None else through
        return Chain(step, back, through, members, is_backward, lambda: time_left(self.deadline))

    # Parents and children.

    def parent(self, which: int | str = 0) -> Keys:
        """The parent of each child that has this number, is the only one (``:``) or the head (``#``)."""
        table = self.table

        def parents(parts: Array) -> Array:
            found = table.parents.take(parts)
            if which == "#":
                return np.where(self._is_head.take(parts), found, -1)
            if isinstance(which, str):
                return np.where(table.counts(found) == 1, found, -1)
            wanted = (
                table.offsets.take(found) + which - 1 if which > 0 else table.offsets.take(found + 1) + which
            )
            return np.where(table.slots.take(parts) == wanted, found, -1)

        return parents if which else table.parents.take

    def line(self, members: Array, which: int | str, is_upward: bool, through: Array | None = None) -> Chain:
        """A chain from parent to child, or the other way."""
        parent = self.parent(which)
        steps: list[Step] = [lambda ends: self.from_one(ends, parent), lambda ends: self.one(ends, parent)]
        return self.chain(members, steps[is_upward], steps[not is_upward], through, is_upward)

    def descendants(self, members: Array) -> Ranges:
        return self.ranges(members, members, lambda parts: parts + 1, self.table.ends.take)

    def leaves(self, members: Array, number: int) -> Ranges:
        table = self.table
        if not number:
            return self.descendants(members[table.counts(members) == 0])
        before = np.append(0, (table.offsets[1:] == table.offsets[:-1]).cumsum())
        """How many leaves come before each part."""

        def wanted(parts: Array) -> Array:
            low, high = before.take(parts + 1), before.take(table.ends.take(parts))
            found = low + number - 1 if number > 0 else high + number
            return np.where((low <= found) & (found < high), found, -1)

        return self.ranges(members, np.where(table.counts(members) == 0, before.take(members), -1), wanted)

    @cached_property
    def _is_head(self) -> Array:
        """A head is the first child that is marked as one, or an only child, or what the rules pick."""
        table, found = self.table, np.zeros(self.table.size, bool)
        found[np.flatnonzero(np.diff(table.offsets) == 1) + 1] = True
        marked = np.flatnonzero(table.marked_heads)
        found[marked[np.unique(table.parents[marked], return_index=True)[1]]] = True
        if self.head_rules:
            is_settled = np.zeros(table.size + 1, bool)  # The last stands for the roots' parent.
            is_settled[table.parents[found]] = is_settled[-1] = True
            found[self._picked(np.flatnonzero(~is_settled[table.parents]), self.head_rules)] = True
        return found

    def _picked(self, children: Array, rules: HeadRules) -> Array:
        """Those of the children that head rules pick."""
        (names, codes, _), parents = self.table.column(NAME), self.table.parents[children]
        kinds, kind_of = np.unique(
            codes[parents] * np.int64(len(names)) + codes[children], return_inverse=True
        )
        ranks = np.full((len(kinds), 2), -1)
        for row, (parent, child) in enumerate(zip(*np.divmod(kinds, len(names)), strict=True)):
            own = enumerate(rules.get(names[parent].upper(), ()))
            fitting = (
                (n, right) for n, (labels, right) in own if not labels or names[child].upper() in labels
            )
            ranks[row] = next(fitting, (-1, 0))
        rank, is_from_right = ranks[kind_of].T
        order = np.lexsort((np.where(is_from_right, -children, children), rank, parents))
        order = order[rank[order] >= 0]
        return children[order[are_first(parents[order])]]

    # Sisters.

    def next_sister(self, parts: Array) -> Array:
        table, parents = self.table, self.table.parents.take(parts)
        found = table.ends.take(parts)
        return np.where((parents >= 0) & (found < table.ends.take(parents)), found, -1)

    def sisters(self, members: Array, are_later: bool) -> Ranges:
        table = self.table
        slots = table.slots.take(members)
        if are_later:
            lows: Keys = lambda parts: table.slots.take(parts) + 1  # noqa: E731
            return self.ranges(members, slots, lows, lambda parts: self._edge(parts, 1))
        return self.ranges(members, slots, lambda parts: self._edge(parts, 0), table.slots.take)

    def _edge(self, parts: Array, side: int) -> Array:
        """The slot at which a part's sisters start, or that after their end. A root has only itself."""
        parents = self.table.parents.take(parts)
        return np.where(parents >= 0, self.table.offsets.take(parents + side), self.table.slots.take(parts))

    # The order of words.

    def following(self, members: Array, is_next: bool = True) -> Ranges:
        table = self.table

        def after(parts: Array) -> Array:
            lasts = table.lasts.take(parts)
            return np.where(lasts >= 0, lasts + 1, -1)

        def end(parts: Array) -> Array:
            return np.where(table.lasts.take(parts) >= 0, table.lasts.take(self.root(parts)) + 1, -1)

        return self.ranges(members, table.firsts.take(members), after, None if is_next else end)

    def preceding(self, members: Array, is_next: bool = True) -> Ranges:
        table, lasts = self.table, self.table.lasts.take(members)
        if is_next:
            return self.ranges(members, lasts, lambda parts: np.maximum(table.firsts.take(parts) - 1, -1))
        return self.ranges(
            members, lasts, lambda parts: table.firsts.take(self.root(parts)), table.firsts.take
        )

    # Across the tree.

    def root(self, parts: Array) -> Array:
        return self.table.starts.take(self.table.sentences(parts))

    def edges(self, members: Array, starts: Array, ends: Array) -> Ranges:
        is_member = np.zeros(self.table.size, bool)
        is_member[members] = True
        pairs = np.unique(np.stack([starts, ends], 1)[is_member[ends]], axis=0)
        return self.ranges(pairs[:, 1], pairs[:, 0], _same)

    def labelled(self, members: Array, edges: Array, labels: Array | None, is_upward: bool) -> Ranges:
        """Secondary edges or arcs. ``labels`` tells for each function or relation whether it counts."""
        edges = edges if labels is None else edges[labels[edges[:, 2]]]
        return self.edges(members, edges[:, int(is_upward)], edges[:, int(not is_upward)])

    def partners(self, members: Array) -> Ranges:
        """An empty element's tag and form have the same index, but are not each other's partners."""
        indices, parts, owners = self.table.indices.T
        try:
            rows = np.arange(len(indices))
            one, other = Ranges(len(rows), rows, indices, _same).pairs(indices, MAX_PARTNERS)
        except Overflow:
            raise TooManyWays from None
        differ = owners[one] != owners[other]
        return self.edges(members, parts[one[differ]], parts[other[differ]])


def _same(parts: Array) -> Array:
    return parts


LABELLED = {"<^": "edges", ">^": "edges", "<%": "arcs", ">%": "arcs"}
"""The relations that can name labels in brackets, each with the values of the table that those are."""

JOINS: dict[str, Callable[[Relations, Array, int, Array | None], Join]] = {
    "<": lambda r, to, number, _: r.from_one(to, r.parent(number)),
    ">": lambda r, to, number, _: r.one(to, r.parent(number)),
    "<:": lambda r, to, *_: r.from_one(to, r.parent(":")),
    ">:": lambda r, to, *_: r.one(to, r.parent(":")),
    "<#": lambda r, to, *_: r.from_one(to, r.parent("#")),
    ">#": lambda r, to, *_: r.one(to, r.parent("#")),
    "<<": lambda r, to, *_: r.descendants(to),
    ">>": lambda r, to, *_: Ancestors(r.table.parents, r.table.ends, to),
    "<<,": lambda r, to, *_: r.line(to, 1, False),
    ">>,": lambda r, to, *_: r.line(to, 1, True),
    "<<-": lambda r, to, *_: r.line(to, -1, False),
    ">>-": lambda r, to, *_: r.line(to, -1, True),
    "<<:": lambda r, to, *_: r.line(to, ":", False),
    ">>:": lambda r, to, *_: r.line(to, ":", True),
    "<<#": lambda r, to, *_: r.line(to, "#", False),
    ">>#": lambda r, to, *_: r.line(to, "#", True),
    "<+": lambda r, to, _, through: r.line(to, 0, False, through),
    ">+": lambda r, to, _, through: r.line(to, 0, True, through),
    "<<<": lambda r, to, number, _: r.leaves(to, number),
    ".": lambda r, to, *_: r.following(to),
    ",": lambda r, to, *_: r.preceding(to),
    "..": lambda r, to, *_: r.following(to, is_next=False),
    ",,": lambda r, to, *_: r.preceding(to, is_next=False),
    ".+": lambda r, to, _, through: r.chain(to, r.following, r.preceding, through, False),
    ",+": lambda r, to, _, through: r.chain(to, r.preceding, r.following, through, True),
    "$+": lambda r, to, *_: r.one(to, r.next_sister),
    "$-": lambda r, to, *_: r.from_one(to, r.next_sister),
    "$++": lambda r, to, *_: r.sisters(to, True),
    "$--": lambda r, to, *_: r.sisters(to, False),
    "$": lambda r, to, *_: Union(r.sisters(to, False), r.sisters(to, True)),
    "^": lambda r, to, *_: r.partners(to),
    "<^": lambda r, to, _, through: r.labelled(to, r.table.edges, through, False),
    ">^": lambda r, to, _, through: r.labelled(to, r.table.edges, through, True),
    "<%": lambda r, to, _, through: r.labelled(to, r.table.arcs, through, False),
    ">%": lambda r, to, _, through: r.labelled(to, r.table.arcs, through, True),
    "==": lambda r, to, *_: r.one(to, _same),
    "<=": lambda r, to, *_: Union(r.one(to, _same), r.from_one(to, r.parent())),
    ":": lambda r, to, *_: r.ranges(to, r.root(to), r.root),
}
"""For each relation, its join to a set, given its number and what it goes through."""
