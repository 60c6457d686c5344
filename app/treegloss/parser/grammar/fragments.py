"""The recurring fragments of a treebank and their counts (Double-DOP; Sangati and Zuidema 2011).

A fragment recurs if it is all that two nodes of different trees have in common: it cannot be extended
below any of its open ends, nor upward. Every single rule is a fragment too.

Comparing all pairs of nodes is quadratic. Here the nodes that share a rule come from an index, and are
split into ever smaller groups, one open end at a time. A branch of the search lives as long as two of
its nodes differ everywhere that they must. The size of a final group is the count of its fragment.

Fragments are not stored as trees. A *state* is the hash of a rule and of the states below it, with 0
for an open end, so the chart finds fragments from the bottom up by hashing what it has.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager

import numpy as np

from treegloss.numerics.kernels import (
    HIGH,
    LOW,
    Array,
    claim,
    helper,
    kernel,
    lookup,
    mix,
    new_table,
    with_room,
)
from treegloss.parser.grammar.rules import PARENT_SYMBOL, REST, RULE, SIBLING

CONTEXT, TREE, PREVIOUS = 4, 5, 6
"""Columns that the treebank adds to those of a binarised tree. PREVIOUS has the same rule, or is -1."""

_REMOVED = -1
_TOTAL = mix(-2, 1)


class Fragments:
    """An index of fragments. ``table`` has each state's count, plus HIGH if it is part of a larger one."""

    def __init__(self, arrays: Mapping[str, Array] | None = None) -> None:
        self.table = arrays["table"] if arrays else new_table(0)
        self.index = arrays["index"] if arrays else new_table(0)
        self.nodes = arrays["nodes"] if arrays else np.empty((0, 7), np.int64)
        self.size, self.largest = map(int, arrays["sizes"] if arrays else (0, 0))

    def arrays(self) -> dict[str, Array]:
        sizes = np.array([self.size, self.largest])
        return {"table": self.table, "index": self.index, "nodes": self.nodes[: self.size], "sizes": sizes}

    def reserve(self, rules: int) -> None:
        """Make room for so many more rules. A snapshot has none, and making it copies all the others."""
        if self.size + rules > len(self.nodes):
            spare = np.empty((rules + self.size // 4, 7), np.int64)
            self.nodes = np.concatenate([self.nodes[: self.size], spare])

    def store(self, rules: Array) -> int:
        """Index a binarised tree without counting its fragments. Returns its first row."""
        start = self.size
        self.reserve(len(rules))
        self.size, self.largest = start + len(rules), max(self.largest, len(rules))
        self.index = with_room(self.index, len(rules))
        _store(self.nodes, self.index, start, rules)
        return start

    def count_all(self, progress: Callable[[float], None] = lambda _: None) -> None:
        latest = self.index[:-1, 1]
        groups = np.sort(latest[latest > 0] - 1)
        for done, part in enumerate(np.array_split(groups, 20), 1):
            self._count(part, focused=False, keep=True)
            progress(done / 20)

    def add(self, rules: Array) -> int:
        start = self.store(rules)
        self._count(np.arange(start, start + len(rules)), focused=True, keep=True)
        return start

    def remove(self, start: int, length: int) -> None:
        rows = np.arange(start, start + length)
        self._count(rows, focused=True, keep=False)
        self.nodes[rows, TREE] = _REMOVED
        self._count(rows, focused=True, keep=True)

    @contextmanager
    def without(self, trees: Sequence[tuple[int, int]]) -> Iterator[None]:
        """Leave out trees, each a start and a length. Counting all anew takes as long as removing ten."""
        table, self.table = self.table, new_table(0)
        try:
            for start, length in trees:
                self.nodes[start : start + length, TREE] = _REMOVED
            self.count_all()
            yield
        finally:
            self.table = table
            for start, length in trees:
                self.nodes[start : start + length, TREE] = start

    def _count(self, rows: Array, focused: bool, keep: bool) -> None:
        self.table = _count(self.table, self.nodes, self.index, rows, self.largest, focused, keep)


@helper
def total(table: Array, symbol: int) -> int:
    """The summed counts of the fragments that have this symbol at the top."""
    return lookup(table, mix(_TOTAL, symbol))


@kernel
def _store(nodes: Array, index: Array, start: int, rules: Array) -> None:
    for i in range(len(rules)):
        row, entry = start + i, claim(index, rules[i, RULE])
        nodes[row, RULE], nodes[row, PARENT_SYMBOL] = rules[i, RULE], rules[i, PARENT_SYMBOL]
        nodes[row, CONTEXT], nodes[row, TREE], nodes[row, PREVIOUS] = start, start, index[entry, 1] - 1
        index[entry, 1] = row + 1
        for side in range(SIBLING, REST + 1):
            nodes[row, side] = -1 if rules[i, side] < 0 else start + rules[i, side]
            if rules[i, side] >= 0:
                nodes[start + rules[i, side], CONTEXT] = mix(rules[i, RULE], side)


@kernel
def _count(
    table: Array, nodes: Array, index: Array, rows: Array, largest: int, focused: bool, keep: bool
) -> Array:
    """Count the fragments that begin with the rule of each row; if focused, those that occur at that row.

    Without ``keep``, their counts are set to 0 instead.
    """
    at = np.empty((largest + 2, 64), np.int32)
    for row in rows:
        size, node = 0, lookup(index, nodes[row, RULE]) - 1
        while node >= 0:
            if nodes[node, TREE] != _REMOVED:
                if size + 1 == at.shape[1]:
                    wider = np.empty((largest + 2, 2 * at.shape[1] + 16), np.int32)
                    for i in range(size):
                        wider[0, i] = at[0, i]
                    at = wider
                at[0, size] = node
                size += 1
            node = nodes[node, PREVIOUS]
        at[0, size] = row
        if size:
            table = _search(table, nodes, at, size, focused, keep)
    return table


@kernel
def _search(table: Array, nodes: Array, at: Array, size: int, focused: bool, keep: bool) -> Array:
    """Count a rule's fragments. ``at[place, i]`` is a node of occurrence i, and the focus is i = size."""
    order, values = np.arange(size), np.empty(size, np.int64)
    rule_at = np.zeros(len(at), np.int64)  # 0 at an open end
    below = np.zeros((len(at), 2), np.int64)  # 0 for no place
    states, ends = np.zeros(len(at), np.int64), np.empty(len(at), np.int64)
    symbol = nodes[at[0, 0], PARENT_SYMBOL]
    # Each job decides one place for the occurrences order[low:high]: extend it, or leave it open.
    jobs = [(0, size, 0, 1, 0, True)]
    while jobs:
        low, high, place, places, open_ends, extend = jobs.pop()
        if extend:
            model = at[place, order[low]]
            rule_at[place] = nodes[model, RULE]
            for side in range(2):
                below[place, side] = 0
                if nodes[model, SIBLING + side] >= 0:
                    for i in range(low, high):
                        at[places, order[i]] = nodes[at[place, order[i]], SIBLING + side]
                    if focused:
                        at[places, size] = nodes[at[place, size], SIBLING + side]
                    below[place, side], rule_at[places] = places, 0
                    places += 1
        else:
            rule_at[place], ends[open_ends] = 0, place
            open_ends += 1
        if place == 0:
            table = _record(table, symbol, rule_at, below, states, places, size * keep)
        if not _has_pair(nodes, at, order, low, high, ends, open_ends):
            continue
        place += 1
        if place == places:
            table = _record(table, symbol, rule_at, below, states, places, (high - low) * keep)
            continue
        for i in range(low, high):
            values[order[i]] = nodes[at[place, order[i]], RULE]
        mark, start = len(jobs), low
        while start < high:
            if not focused and start == low and high - low > 24:
                _sort(order, low, high, values)
            value = nodes[at[place, size], RULE] if focused else values[order[start]]
            end = start
            for i in range(start, high):
                if values[order[i]] == value:
                    order[i], order[end] = order[end], order[i]
                    end += 1
                elif not focused and high - low > 24:
                    break
            # Leaving the place open reorders the whole group, so it goes first on the stack and runs last.
            if len(jobs) == mark and end - start < high - low:
                jobs.append((low, high, place, places, open_ends, False))
            if end - start > 1:
                jobs.append((start, end, place, places, open_ends, True))
            start = high if focused else end
    return table


@kernel
def _sort(order: Array, low: int, high: int, values: Array) -> None:
    """Bring equal values together, in linear time."""
    seen = new_table(high - low)
    members, rows = order[low:high].copy(), np.empty(high - low, np.int64)
    for i in range(len(members)):
        rows[i] = claim(seen, values[members[i]])
        seen[rows[i], 1] += 1
    for row in range(len(seen) - 1):
        low, seen[row, 1] = low + seen[row, 1], low
    for i in range(len(members)):
        order[seen[rows[i], 1]] = members[i]
        seen[rows[i], 1] += 1


@helper
def _has_pair(nodes: Array, at: Array, order: Array, low: int, high: int, ends: Array, count: int) -> bool:
    """Do two of the occurrences differ in their tree, in the rule above, and at every open end?

    One of such a pair differs from the first occurrence in whichever respect we choose. So if the first
    has no partner, only those are tried that differ from it where the fewest do.
    """
    row, column = 0, TREE
    for i in range(low, high):
        a = order[i]
        if i > low and nodes[at[row, a], column] == nodes[at[row, order[low]], column]:
            continue
        for j in range(low + 1, high):
            b, end = order[j], count - 1
            while end >= 0 and nodes[at[ends[end], a], RULE] != nodes[at[ends[end], b], RULE]:
                end -= 1
            x, y = at[0, a], at[0, b]
            if end < 0 and nodes[x, CONTEXT] != nodes[y, CONTEXT] and nodes[x, TREE] != nodes[y, TREE]:
                return True
        if i == low and high - low > 8:
            fewest = high - low
            for end in range(-1, count):
                r, c = (0, CONTEXT) if end < 0 else (ends[end], RULE)
                differing = 0
                for j in range(low, high):
                    differing += nodes[at[r, order[j]], c] != nodes[at[r, a], c]
                if differing < fewest:
                    fewest, row, column = differing, r, c
    return False


@kernel
def _record(
    table: Array, symbol: int, rule_at: Array, below: Array, states: Array, places: int, count: int
) -> Array:
    table = with_room(table, 2 * places + 1)
    states[0] = 0
    for place in range(places - 1, -1, -1):
        state = 0
        if rule_at[place]:
            # Half a state tells the chart whether it need try the states of the sibling at all.
            half = mix(rule_at[place], states[below[place, 1]])
            state = mix(half, states[below[place, 0]])
            table[claim(table, half), 1] = HIGH
            row = claim(table, state)
            if place:
                table[row, 1] |= HIGH
            else:
                change = count - (table[row, 1] & LOW)
                table[row, 1] += change
                table[claim(table, mix(_TOTAL, symbol)), 1] += change
        states[place] = state
    return table
