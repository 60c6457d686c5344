"""Counts that can be taken back without a trace."""

from collections.abc import Hashable, Mapping
from heapq import nsmallest
from types import MappingProxyType
from typing import Any, Generic, TypeVar

Key = TypeVar("Key", bound=Hashable)
Value = TypeVar("Value", bound=Hashable)

NOTHING: Mapping[Any, int] = MappingProxyType({})


def add(counts: dict[Key, int], key: Key, change: int) -> int:
    """Change a count, and return 1 if the key is new, -1 if it is gone, and otherwise 0."""
    before = counts.get(key, 0)
    if before + change:
        counts[key] = before + change
        return 0 if before else 1
    del counts[key]
    return -1


def ranked(counts: Mapping[Any, Any], limit: int | None = None) -> list[tuple[Any, Any]]:
    """The counts, the highest first. Ties go by key, so that the order of counting leaves no trace."""
    if len(counts) < 2:
        return list(counts.items())
    pairs = [(-count, key) for key, count in counts.items()]
    best = nsmallest(limit, pairs) if limit and len(pairs) > 8 * limit else sorted(pairs)[:limit]
    return [(key, -count) for count, key in best]


def likeliest(shares: Mapping[str, float]) -> str:
    """The first of the keys with the highest value, or the empty string."""
    return max(shares, key=shares.__getitem__) if len(shares) > 1 else next(iter(shares), "")


class Tally(Generic[Key, Value]):
    """Counts of values under keys."""

    def __init__(self, rows: Mapping[Key, Mapping[Value, int]] = {}) -> None:
        self.rows = {key: dict(row) for key, row in rows.items()}

    def __getitem__(self, key: Key) -> Mapping[Value, int]:
        return self.rows.get(key, NOTHING)

    def add(self, key: Key, value: Value, change: int) -> int:
        """Change a count, and return 1 if the pair is new, -1 if it is gone, and otherwise 0."""
        row = self.rows.get(key)
        if row is None:
            self.rows[key] = {value: change}
            return 1
        before = row.get(value, 0)
        if before + change:
            row[value] = before + change
            return 0 if before else 1
        del row[value]
        if not row:
            del self.rows[key]
        return -1

    def to_json(self) -> dict[Key, dict[Value, int]]:
        return Tally(self.rows).rows

    def triples(self) -> list[tuple[Key, Value, int]]:
        return sorted((key, value, count) for key, row in self.rows.items() for value, count in row.items())
