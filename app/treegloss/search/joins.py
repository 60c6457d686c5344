"""Ways to get from many parts at once to those of a given set that they are related to."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from functools import cached_property

import numpy as np

from treegloss.search.table import Array

Keys = Callable[[Array], Array]


class Overflow(Exception):
    """There are more pairs than there is room for."""


class Join(ABC):
    @abstractmethod
    def having(self, parts: Array) -> Array:
        """Whether each part is related to one of the set."""

    @abstractmethod
    def pairs(self, parts: Array, room: int) -> tuple[Array, Array]:
        """Each related pair, as a place among the parts and one of the set. The places ascend."""

    def holds(self, parts: Array, others: Array, room: int) -> Array:
        """Whether each part is related to the other one at its place. Where that is -1, it is not."""
        places, found = self.pairs(parts, room)
        return np.bincount(places[found == others.take(places)], minlength=len(parts)) > 0


def spread(begins: Array, ends: Array, room: float = np.inf) -> tuple[Array, Array]:
    """The numbers in some ranges, after the place of the range that each is in.

    >>> spread(np.array([5, 3, 0]), np.array([7, 3, 1]))
    (array([0, 0, 2]), array([5, 6, 0]))
    """
    counts = np.maximum(ends - begins, 0)
    totals = counts.cumsum()
    if len(totals) and totals[-1] > room:
        raise Overflow
    places = np.arange(len(counts)).repeat(counts)
    return places, np.arange(len(places)) + (ends - totals).take(places)


def are_first(ascending: Array) -> Array:
    """Whether each number differs from the one before it."""
    found = np.ones(len(ascending), bool)
    found[1:] = ascending[1:] != ascending[:-1]
    return found


def distinct(numbers: Array) -> Array:
    ascending = np.sort(numbers)
    return ascending[are_first(ascending)]


class Ranges(Join):
    """A join in which each member of the set has a key, and a part is related to those in a range of keys.

    Keys are at most ``size``, and -1 is none. Without ``highs``, a part's range is its one key in ``lows``.
    """

    def __init__(self, size: int, members: Array, keys: Array, lows: Keys, highs: Keys | None = None) -> None:
        has_key = keys >= 0
        self.members, self.keys = (members, keys) if has_key.all() else (members[has_key], keys[has_key])
        self.size, self.lows, self.highs = size, lows, highs

    def having(self, parts: Array) -> Array:
        if self.highs is None:
            return self._is_key.take(self.lows(parts))
        return self._below(self.highs(parts)) > self._below(self.lows(parts))

    def pairs(self, parts: Array, room: int) -> tuple[Array, Array]:
        lows = self.lows(parts)
        return self.between(lows, self.highs(parts) if self.highs else lows + 1, room)

    def holds(self, parts: Array, others: Array, room: int) -> Array:
        if self._key_of is None:
            return super().holds(parts, others, room)
        keys, lows = self._key_of.take(others), self.lows(parts)
        return (keys >= 0) & ((lows <= keys) & (keys < self.highs(parts)) if self.highs else lows == keys)

    def between(self, lows: Array, highs: Array, room: float = np.inf) -> tuple[Array, Array]:
        places, found = spread(self._below(lows), self._below(highs), room)
        return places, self._sorted[1].take(found)

    def _below(self, keys: Array) -> Array:
        """How many members have a lower key than each of these."""
        if 50 * len(keys) < self.size or self.size < 1000:
            return np.searchsorted(self._sorted[0], keys)
        return self._running.take(keys + 1)

    @cached_property
    def _is_key(self) -> Array:
        found = np.zeros(self.size + 2, bool)
        found[self.keys] = True
        return found

    @cached_property
    def _key_of(self) -> Array | None:
        """Each part's key as a member, unless one has several."""
        found = np.full(self.size + 1, -1, np.int32)
        found[self.members] = self.keys
        return found if np.array_equal(found.take(self.members), self.keys) else None

    @cached_property
    def _running(self) -> Array:
        return np.bincount(self.keys + 2, minlength=self.size + 3).cumsum(dtype=np.int32)

    @cached_property
    def _sorted(self) -> tuple[Array, Array]:
        order = np.argsort(self.keys, kind="stable")
        return self.keys.take(order).astype(np.intp), self.members.take(order)


class Union(Join):
    """A join by either of two relations, of which no pair is in both."""

    def __init__(self, first: Join, second: Join) -> None:
        self.first, self.second = first, second

    def having(self, parts: Array) -> Array:
        return self.first.having(parts) | self.second.having(parts)

    def holds(self, parts: Array, others: Array, room: int) -> Array:
        return self.first.holds(parts, others, room) | self.second.holds(parts, others, room)

    def pairs(self, parts: Array, room: int) -> tuple[Array, Array]:
        first = self.first.pairs(parts, room)
        places, found = np.concatenate([first, self.second.pairs(parts, room - len(first[0]))], 1)
        order = np.argsort(places, kind="stable")
        return places.take(order), found.take(order)


Step = Callable[[Array], Ranges]
"""The join to a set by a relation with one key for each part."""


class Chain(Join):
    """A join by one or more steps, of which all but the last end among the parts ``through``."""

    def __init__(
        self,
        step: Step,
        back: Step,
        through: Array,
        members: Array,
        is_backward: bool,
        tick: Callable[[], object],
    ) -> None:
        self.step, self.back, self.through, self.members = step, back, through, members
        self.is_backward, self.tick = is_backward, tick

    def having(self, parts: Array) -> Array:
        return self._to_reaching.having(parts)

    def pairs(self, parts: Array, room: int) -> tuple[Array, Array]:
        onward, last = self._steps
        size, places, found = last.size, np.arange(len(parts)), [parts[:0].astype(np.int64)]
        while len(parts):
            self.tick()
            at, ends = last.pairs(parts, room)
            found.append(places.take(at) * size + (size - 1 - ends if self.is_backward else ends))
            room -= len(at)
            at, parts = onward.pairs(parts, room)
            places = places.take(at)
            if not are_first(at).all():  # Ways that have parted may meet again.
                places, parts = np.divmod(distinct(places * size + parts), size)
        places, ends = np.divmod(distinct(np.concatenate(found)), size)
        return places, size - 1 - ends if self.is_backward else ends

    @cached_property
    def _steps(self) -> tuple[Ranges, Ranges]:
        return self.step(self.through[self.having(self.through)]), self.step(self.members)

    @cached_property
    def _to_reaching(self) -> Ranges:
        """One step to the members, or to a part from which the chain goes on to one."""
        back, front = self.back(self.through), self.members
        is_reached = np.zeros(back.size, bool)
        while len(front):
            self.tick()
            is_reached[front] = True
            keys = distinct(back.lows(front))
            front = back.between(keys, keys + 1)[1]
            front = front[~is_reached[front]]
        return self.step(np.flatnonzero(is_reached))


class Ancestors(Join):
    """The join to the members that dominate a part, the nearest first."""

    def __init__(self, parents: Array, ends: Array, members: Array) -> None:
        self.parents, self.ends, self.members = parents, ends, members

    def having(self, parts: Array) -> Array:
        return self._reach.take(parts) > parts

    def holds(self, parts: Array, others: Array, room: int) -> Array:
        return self._is_member.take(others) & (others < parts) & (parts < self.ends.take(others))

    def pairs(self, parts: Array, room: int) -> tuple[Array, Array]:
        places, found = np.arange(len(parts)), [np.zeros((2, 0), np.intp)]
        while (goes_on := self.having(parts)).any():
            places, parts = places[goes_on], self.parents.take(parts[goes_on])
            is_member = self._is_member.take(parts)
            found.append(np.stack([places[is_member], parts[is_member]]))
            if (room := room - found[-1].shape[1]) < 0:
                raise Overflow
        places, ends = np.concatenate(found, 1)
        order = np.argsort(places, kind="stable")
        return places.take(order), ends.take(order)

    @cached_property
    def _reach(self) -> Array:
        """For each part, the furthest end of a member before it."""
        found = np.zeros(len(self.ends) + 1, np.int32)
        found[self.members + 1] = self.ends.take(self.members)
        return np.maximum.accumulate(found)

    @cached_property
    def _is_member(self) -> Array:
        found = np.zeros(len(self.ends) + 1, bool)
        found[self.members] = True
        return found
