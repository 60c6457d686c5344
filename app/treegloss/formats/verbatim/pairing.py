"""Which record of a file each sentence stands for, whatever was edited, moved, added or left out."""

from bisect import bisect_right
from collections.abc import Callable, Hashable, Sequence
from difflib import SequenceMatcher
from typing import Any

from treegloss.trees.tree import Tree

_NEAR = 20
"""How many records are tried for a sentence whose words have changed."""


def is_same(one: Any, other: Any) -> bool:
    """Whether two sentences differ at most in how their nodes are numbered."""
    if one == other:
        return True
    return isinstance(one, Tree) and one.words == other.words and one.canonical() == other.canonical()


def _words(value: Any) -> tuple[str, ...]:
    return value.words if isinstance(value, Tree) else value.forms


def _likeness(one: Any, other: Any) -> float:
    """The share of the shorter one's letters that the other has too, so a part is like its whole."""
    first, second = ("".join(_words(value))[:400] for value in (one, other))
    blocks = SequenceMatcher(None, first, second, autojunk=False).get_matching_blocks()
    shorter = min(len(first), len(second))
    return sum(block.size for block in blocks if block.size >= min(3, shorter)) / (shorter or 1)


class _Pairing:
    def __init__(self, records: Sequence[Any], values: Sequence[Any]) -> None:
        self.records, self.values = records, values
        self.found: list[int | None] = [None] * len(values)
        self.free = set(range(len(records)))

    def _take(self, at: int, record: int) -> None:
        self.found[at] = record
        self.free.remove(record)

    def by(self, key: Callable[[Any], Hashable]) -> None:
        """Pair those with equal keys. Of several records, take the one that keeps the order."""
        waiting: dict[Hashable, list[int]] = {}
        for number in sorted(self.free):
            waiting.setdefault(key(self.records[number]), []).append(number)
        last, skipped = -1, 0
        for at, value in enumerate(self.values):
            if self.found[at] is None and (own := key(value)) and (numbers := waiting.get(own)):
                place = bisect_right(numbers, last + skipped)
                self._take(at, numbers.pop(min(place, len(numbers) - 1)))
            last, skipped = (last, skipped + 1) if (record := self.found[at]) is None else (record, 0)

    def in_place(self) -> None:
        """Pair those that are equal and stand at the same distance from the start, or from the end."""
        for shift in {0, len(self.records) - len(self.values)}:
            ats = range(len(self.values)) if not shift else reversed(range(len(self.values)))
            for at in ats:
                if self.found[at] is None and at + shift in self.free:
                    if self.values[at] == self.records[at + shift]:
                        self._take(at, at + shift)
                    elif len(self.records) != len(self.values):
                        break

    def by_likeness(self) -> None:
        """Pair the rest with free records that follow their predecessor's."""
        last = -1
        for at, value in enumerate(self.values):
            if self.found[at] is None:
                near: list[int] = []
                while len(near) < _NEAR and (number := last + 1 + len(near)) in self.free:
                    near.append(number)
                best = max(near, key=lambda number: _likeness(value, self.records[number]), default=None)
                if best is not None and _likeness(value, self.records[best]) >= 0.5:
                    self._take(at, best)
            last = last if (record := self.found[at]) is None else record


def paired(records: Sequence[Any], values: Sequence[Any]) -> list[int | None]:
    """For each value the number of its record, or None if it is new.

    >>> file = [Tree.flat(line.split()) for line in ("a dog barks", "cats sleep all day", "no")]
    >>> paired(file, [Tree.flat(line.split()) for line in ("no", "a dog barks", "cats sleep", "all day")])
    [2, 0, 1, None]
    """
    pairing = _Pairing(records, values)
    pairing.in_place()
    pairing.by(lambda value: value)
    pairing.by(lambda value: value.id and (value.id, _words(value)))
    pairing.by(lambda value: value.id)
    pairing.by(_words)
    pairing.by_likeness()
    return pairing.found
