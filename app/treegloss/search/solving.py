"""Matching a pattern against all the parts of a table at once.

First each test is put to sets of parts, from the inside out. That takes time in proportion to the corpus and
the pattern, however many ways there are to match, and settles all that involves no name or variable. The rest
is then tried from left to right on what remains, with a row for each way to match so far. Ways that can no
longer be told apart are merged.
"""

from collections.abc import Collection, Iterator
from typing import NamedTuple

import numpy as np

from treegloss.search.conditions import (
    DISCONTINUOUS,
    Captured,
    Each,
    Either,
    Is,
    Maybe,
    Named,
    Not,
    Pattern,
    Reference,
    Related,
    Test,
)
from treegloss.search.errors import TooManyWays, time_left
from treegloss.search.expressions import found_in
from treegloss.search.joins import Join, Overflow, Ranges, are_first
from treegloss.search.relations import JOINS, LABELLED, Relations
from treegloss.search.table import Array, Column, Table

ROOM = 8_000_000
"""The most numbers that the rows of a search hold at one time."""
BATCH = 20_000
"""The most hits that are tried together."""

Bound = dict[str, Array]
"""For each name its part in each row, and for each variable a place among the texts. -1 is none."""


class Rows(NamedTuple):
    sources: Array
    """The earlier row that each goes on from. They ascend, and the ways of one source are in order."""
    bound: Bound

    def taken(self, chosen: Array) -> "Rows":
        return Rows(self.sources.take(chosen), _taken(self.bound, chosen))


class Solver:
    """One search in one table. It tells the names and variables that are ``wanted``."""

    def __init__(self, table: Table, pattern: Pattern, wanted: Collection[str], deadline: float) -> None:
        self.table, self.test, self.deadline = table, pattern.test, deadline
        self.wanted, self.relevant = frozenset(wanted), pattern.repeated.union(wanted)
        self.relations = Relations(table, pattern.head_rules, deadline)
        self.everything = np.arange(table.size)
        self.texts: dict[str, int] = {}
        """A number for each text that a variable or a linked label has."""
        self._uses: dict[int, frozenset[str]] = {}
        self._joins: dict[int, Join] = {}
        self._columns: dict[int, tuple[Column, Array]] = {}
        self._groups: dict[int, tuple[Ranges, Array]] = {}

    def ways(self, telling: Collection[str]) -> Iterator[Rows]:
        """Batches of the ways to match, with the hit as their source. Of those that agree in the hit and in
        all of ``telling``, only the first is given.
        """
        hits, size = np.flatnonzero(self.passes(self.test, self.everything)), BATCH
        if not self.uses(self.test):
            yield Rows(hits, {})
            return
        while len(batch := hits[:size]):
            try:
                rows = self.solve(self.test, batch, {}, frozenset(telling), ROOM)
            except Overflow:
                if len(batch) == 1:
                    raise TooManyWays(int(self.table.sentences(batch)[0])) from None
                size = -(-len(batch) // 4)
                continue
            yield Rows(batch.take(rows.sources), rows.bound)
            hits, size = hits[size:], min(size + size // 4 + 1, BATCH)

    def uses(self, test: Test) -> frozenset[str]:
        """The names and variables in a test that are wanted, or that tie it to another."""
        if id(test) not in self._uses:
            if isinstance(test, Each | Either):
                found = frozenset[str]().union(*map(self.uses, test.tests))
            elif isinstance(test, Not | Maybe | Related):
                found = self.uses(test.other if isinstance(test, Related) else test.test)
            elif isinstance(test, Captured):
                found = self.relevant.intersection(name for _, name in test.groups)
            else:
                found = self.relevant.intersection(() if isinstance(test, Is) else (test.name,))
            self._uses[id(test)] = found
        return self._uses[id(test)]

    # Sets of parts.

    def passes(self, test: Test, parts: Array) -> Array:
        """Whether each part passes a test or, if that uses names or variables, may pass it."""
        time_left(self.deadline)
        if not len(parts):
            return np.zeros(0, bool)
        if isinstance(test, Is):
            return self._has(test, parts)
        if isinstance(test, Related):
            return self._join(test).having(parts)
        if isinstance(test, Reference):
            return self.passes(test.like, parts)
        if isinstance(test, Not) and not self.uses(test):
            return ~self.passes(test.test, parts)
        if isinstance(test, Either | Captured):
            options = test.tests if isinstance(test, Either) else test.options
            return np.logical_or.reduce([self.passes(one, parts) for one in options])
        found = np.ones(len(parts), bool)
        for one in test.tests if isinstance(test, Each) else ():
            if found.all():
                found = self.passes(one, parts)
            elif not isinstance(one, Named):
                alive = np.flatnonzero(found)
                found[alive] = self.passes(one, parts.take(alive))
        return found

    def _has(self, test: Is, parts: Array) -> Array:
        if test.attribute == DISCONTINUOUS:
            return self.table.discontinuous.take(parts)
        (_, codes, owners), is_accepted = self._column(test)
        if owners is not None:
            found = np.zeros(self.table.size, bool)
            found[owners[is_accepted[codes]]] = True
            return found.take(parts)
        accepted = np.flatnonzero(is_accepted).tolist()
        if not accepted:
            return np.zeros(len(parts), bool)
        codes = codes if parts is self.everything else codes.take(parts)
        return codes == accepted[0] if len(accepted) == 1 else is_accepted.take(codes)

    def _column(self, test: Is) -> tuple[Column, Array]:
        """A test's attribute, and whether each of its values passes."""
        if id(test) not in self._columns:
            column = self.table.column(test.attribute)
            self._columns[id(test)] = column, self._accepts(test, column.values)
        return self._columns[id(test)]

    def _accepts(self, test: Test, values: list[str]) -> Array:
        """Whether each value of an attribute passes a test of that one alone."""
        if isinstance(test, Not):
            return ~self._accepts(test.test, values)
        if isinstance(test, Either):
            return np.logical_or.reduce([self._accepts(one, values) for one in test.tests])
        if not isinstance(test, Is):
            return np.ones(len(values), bool)
        found, (_, wanted, ignore_case) = np.zeros(len(values), bool), test
        if not isinstance(wanted, str):
            found[[code for code, _ in found_in(wanted, values, self.deadline)]] = True
        elif ignore_case:
            found[:] = list(map(wanted.casefold().__eq__, map(str.casefold, values)))
        else:
            found[[code for code, value in enumerate(values) if value == wanted]] = True
        found[0] = False
        return found

    def _join(self, test: Related) -> Join:
        if id(test) not in self._joins:
            others, through = np.flatnonzero(self.passes(test.other, self.everything)), None
            if test.through is not None and test.relation in LABELLED:
                through = self._accepts(test.through, self.table.values(LABELLED[test.relation]))
            elif test.through is not None:
                through = np.flatnonzero(self.passes(test.through, self.everything))
            self._joins[id(test)] = JOINS[test.relation](self.relations, others, test.number, through)
        return self._joins[id(test)]

    # Rows of ways to match.

    def solve(self, test: Test, parts: Array, bound: Bound, needed: frozenset[str], room: int) -> Rows:
        """The ways in which rows go on through a test, each about a part that may pass it.

        Ways are told apart only by the names and variables that are ``needed`` later.
        """
        time_left(self.deadline)
        rows = Rows(np.arange(len(parts)), bound)
        if not (len(parts) and self.uses(test)):
            return rows
        if isinstance(test, Related):
            width = len(bound) + len(self.uses(test)) + 2
            sources, others = self._pairs(test, parts, bound, room // width)
            found = self.solve(test.other, others, _taken(bound, sources), needed, room - width * len(others))
            return self._merged(Rows(sources.take(found.sources), found.bound), test, needed)
        if isinstance(test, Each):
            steps = [one for one in test.tests if self.uses(one)]
            for n, one in enumerate(steps):
                later = needed.union(*map(self.uses, steps[n + 1 :]))
                left = room - (len(rows.sources) - len(parts)) * (len(rows.bound) + 2)
                found = self.solve(one, parts.take(rows.sources), rows.bound, later, left)
                rows = self._merged(Rows(rows.sources.take(found.sources), found.bound), test, later)
            return rows
        if isinstance(test, Either):
            options = list[Rows]()
            for one in test.tests:
                options.append(self._tried(one, parts, bound, needed, room))
                room -= len(options[-1].sources) * (len(options[-1].bound) + 1)
            return self._merged(_interleaved(options), test, needed)
        if isinstance(test, Not | Maybe):
            found = self._tried(
                test.test, parts, bound, needed if isinstance(test, Maybe) else frozenset(), room
            )
            failed = rows.taken(np.flatnonzero(np.bincount(found.sources, minlength=len(parts)) == 0))
            return _interleaved([found, failed]) if isinstance(test, Maybe) else failed
        if isinstance(test, Captured):
            join, texts = self._captures(test)
            sources, entries = join.pairs(parts, room // (len(bound) + len(test.groups) + 2))
            rows = rows.taken(sources)
            for column, (_, name) in enumerate(test.groups):
                agreeing = _agreeing(rows, name, texts[entries, column])
                rows, entries = agreeing[0], entries.take(agreeing[1])
            return self._merged(rows, test, needed)
        assert not isinstance(test, Is)
        if isinstance(test, Named):
            return _agreeing(rows, test.name, parts)[0]
        named = bound.get(test.name, np.full(len(parts), -1))
        if isinstance(test, Reference):
            return rows.taken(np.flatnonzero(named == parts))
        is_alike = self._labels(parts, test.attributes) == self._labels(named, test.attributes)
        return rows.taken(np.flatnonzero(is_alike & (named >= 0)))

    def _pairs(self, test: Related, parts: Array, bound: Bound, room: int) -> tuple[Array, Array]:
        """The parts that a relation leads to. For a back-reference, only the named one need be tried."""
        first = test.other
        while isinstance(first, Each) and first.tests:
            first = first.tests[0]
        if not (isinstance(first, Reference) and first.name in bound):
            return self._join(test).pairs(parts, room)
        sources = np.flatnonzero(self._join(test).holds(parts, bound[first.name], room))
        return sources, bound[first.name].take(sources)

    def _tried(self, test: Test, parts: Array, bound: Bound, needed: frozenset[str], room: int) -> Rows:
        """Like ``solve``, for any parts."""
        chosen = np.flatnonzero(self.passes(test, parts))
        found = self.solve(test, parts.take(chosen), _taken(bound, chosen), needed, room)
        return Rows(chosen.take(found.sources), found.bound)

    def _merged(self, rows: Rows, test: Test, needed: frozenset[str]) -> Rows:
        """The first of the rows that agree in their source and in all that is needed of a test."""
        kept = {name: column for name, column in rows.bound.items() if name in needed or name in self.wanted}
        rows, is_first = Rows(rows.sources, kept), are_first(rows.sources)
        if is_first.all():
            return rows
        telling = sorted(needed & self.uses(test) & kept.keys())
        if not telling:
            return rows.taken(np.flatnonzero(is_first))
        keys = rows.sources.astype(np.int64)
        for name in telling:
            size = int(kept[name].max()) + 2
            if (int(keys.max()) + 1) * size >= 2**63:
                keys = np.unique(keys, return_inverse=True)[1]
            keys = keys * size + (kept[name] + 1)
        if (keys[1:] > keys[:-1]).all():
            return rows
        order = np.argsort(keys, kind="stable")
        return rows.taken(np.sort(order[are_first(keys.take(order))]))

    def _number(self, text: str) -> int:
        return self.texts.setdefault(text, len(self.texts))

    def _captures(self, test: Captured) -> tuple[Ranges, Array]:
        """A join from parts to the rows of an array, which has the texts of the groups in their values."""
        if id(test) not in self._groups:
            is_open, owners, texts = np.ones(self.table.size, bool), [], []
            for option in test.options:
                (values, codes, parts), is_accepted = self._column(option)
                accepted = np.flatnonzero(is_accepted).tolist()
                assert not isinstance(option.value, str)
                groups = np.full((len(values), len(test.groups)), -1)
                for n, match in found_in(option.value, [values[code] for code in accepted], self.deadline):
                    groups[accepted[n]] = [self._number(match[group] or "") for group, _ in test.groups]
                entries = np.flatnonzero(is_accepted.take(codes))
                found = entries if parts is None else parts[entries]
                owners.append(found[is_open[found]])
                texts.append(groups[codes[entries[is_open[found]]]])
                is_open[found] = False
            keys = np.concatenate(owners)
            join = Ranges(self.table.size, np.arange(len(keys)), keys, lambda parts: parts)
            self._groups[id(test)] = join, np.concatenate(texts)
        return self._groups[id(test)]

    def _labels(self, parts: Array, attributes: tuple[str, ...]) -> Array:
        """For each part, the number of the first of these attributes' values that it has, or else -1."""
        found = np.full(len(parts), -1)
        for attribute in reversed(attributes):
            values, codes, _ = self.table.column(attribute)
            codes, numbers = codes.take(parts), np.full(len(values), -1)
            present = (np.flatnonzero(np.bincount(codes)[1:]) + 1).tolist()
            numbers[present] = [self._number(values[code]) for code in present]
            found = np.where(codes > 0, numbers.take(codes), found)
        return found


def _taken(bound: Bound, chosen: Array) -> Bound:
    return {name: column.take(chosen) for name, column in bound.items()}


def _agreeing(rows: Rows, name: str, values: Array) -> tuple[Rows, Array]:
    """The rows in which a name has no value yet or the given one, now with that, and their places."""
    found = Rows(rows.sources, rows.bound | {name: values})
    if name not in rows.bound:
        return found, np.arange(len(values))
    chosen = np.flatnonzero((rows.bound[name] < 0) | (rows.bound[name] == values))
    return found.taken(chosen), chosen


def _interleaved(options: list[Rows]) -> Rows:
    """All the rows, with those of one source in the order of the options."""
    sources = np.concatenate([rows.sources for rows in options])
    bound = {
        name: np.concatenate([rows.bound.get(name, np.full(len(rows.sources), -1)) for rows in options])
        for name in {name for rows in options for name in rows.bound}
    }
    return Rows(sources, bound).taken(np.argsort(sources, kind="stable"))
