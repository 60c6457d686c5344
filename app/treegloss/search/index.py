"""Many analyses as arrays, against all of which a pattern is matched at once.

Every relation is a few passes over the arrays, so a search takes time in proportion to the corpus and the
pattern, however many ways there are to match it.
"""

import json
import time
import unicodedata
from collections.abc import Iterable, Mapping
from functools import cached_property, reduce
from typing import Any

import numpy as np

from treegloss.errors import UserError
from treegloss.search.patterns import DISCONTINUOUS, Each, Either, Is, Not, Test
from treegloss.search.values import Part

Array = np.ndarray


class TooCostly(UserError):
    code = "too_costly"

    def __init__(self) -> None:
        super().__init__(
            "This search took too long, and was stopped. Use simpler expressions, or fewer nodes."
        )


def build(sentences: Iterable[tuple[int, list[Part]]]) -> dict[str, Array]:
    """The arrays for the parts of each key.

    Parts are numbered through. Positions are too, with one left out between sentences.
    """
    keys, starts, shapes, place = [], [0], [], 0
    columns: dict[str, tuple[dict[str, int], list[int], list[int]]] = {}
    for key, parts in sentences:
        start = starts[-1]
        for number, (_, parent, first, last, values, is_discontinuous) in enumerate(parts, start):
            stretch = (first + place, last + place) if first >= 0 else (-1, -1)
            shapes.append((parent + start if parent >= 0 else -1, *stretch, is_discontinuous))
            for attribute, value in values.items():
                if value:
                    codes, rows, found = columns.get(attribute) or columns.setdefault(attribute, ({}, [], []))
                    rows.append(number)
                    found.append(codes.setdefault(value, len(codes) + 1))
        keys.append(key)
        starts.append(start + len(parts))
        place += max(part.last for part in parts) + 2
    parents, firsts, lasts, discontinuous = np.array(shapes, np.int32).reshape(-1, 4).T
    arrays: dict[str, np.ndarray] = {
        "keys": np.array(keys, np.int64),
        "starts": np.array(starts, np.int32),
        "ends": _ends(parents),
    }
    arrays |= {
        "parents": parents.copy(),
        "firsts": firsts.copy(),
        "lasts": lasts.copy(),
        "broken": discontinuous > 0,
    }
    for attribute, (codes, rows, found) in columns.items():
        arrays[f"codes-{attribute}"] = np.zeros(len(parents), np.min_scalar_type(len(codes)))
        arrays[f"codes-{attribute}"][rows] = found
        text = json.dumps([unicodedata.normalize("NFC", value) for value in codes])
        arrays[f"values-{attribute}"] = np.frombuffer(text.encode(), np.uint8)
    return arrays


def _ends(parents: Array) -> Array:
    """The number that follows the last descendant of each part."""
    ends, changed = np.arange(1, len(parents) + 1, dtype=np.int32), np.flatnonzero(parents >= 0)
    while len(changed):
        np.maximum.at(ends, parents[changed], ends[changed])
        changed = np.unique(parents[changed])
        changed = changed[parents[changed] >= 0]
    return ends


class Index:
    def __init__(self, arrays: Mapping[str, Array]) -> None:
        self._arrays, self._values = arrays, dict[str, list[str]]()
        self.keys, self.starts, self.ends = arrays["keys"], arrays["starts"], arrays["ends"]
        self.parents, self.firsts, self.lasts = arrays["parents"], arrays["firsts"], arrays["lasts"]
        self.size = len(self.parents)

    def find(self, test: Test, deadline: float = np.inf) -> tuple[Array, Array]:
        """For each hit, the place of its sentence among the keys and its own among that one's parts."""
        hits = np.flatnonzero(self._passing(test, deadline))
        sentences = np.arange(len(self.keys)).repeat(np.diff(np.searchsorted(hits, self.starts)))
        return sentences, hits - self.starts[sentences]

    def _passing(self, test: Test, deadline: float) -> Array:
        if time.monotonic() > deadline:
            raise TooCostly
        if isinstance(test, Is):
            return self._having(test, deadline)
        if isinstance(test, Not):
            return ~self._passing(test.test, deadline)
        if isinstance(test, Either):
            return reduce(np.logical_or, (self._passing(one, deadline) for one in test.tests))
        if isinstance(test, Each):
            found = np.ones(self.size, bool)
            for one in test.tests:
                if found.any():
                    found &= self._passing(one, deadline)
            return found
        others = self._passing(test.other, deadline)
        return self._related(test.relation, others) if others.any() else others

    def _having(self, test: Is, deadline: float) -> Array:
        attribute, wanted, ignore_case = test
        if attribute == DISCONTINUOUS:
            return self._arrays["broken"]
        if f"codes-{attribute}" not in self._arrays:
            return np.zeros(self.size, bool)
        if attribute not in self._values:
            self._values[attribute] = json.loads(self._arrays[f"values-{attribute}"].tobytes())
        if isinstance(wanted, str) and ignore_case:
            passes = list(map(wanted.casefold().__eq__, map(str.casefold, self._values[attribute])))
        elif isinstance(wanted, str):
            passes = [value == wanted for value in self._values[attribute]]
        else:
            passes = [_search(wanted, value, deadline) for value in self._values[attribute]]
        return np.array([False, *passes]).take(self._arrays[f"codes-{attribute}"])

    def _related(self, relation: str, others: Array) -> Array:
        """The parts that stand in this relation to any of the others."""
        parents, found = self.parents, np.zeros(self.size + 1, bool)  # The last takes what is -1.
        if relation[0] in "<>" and relation not in ("<<", ">>"):
            places = {"": True, ",": self._is_first, "-": self._is_last, ":": self._is_first & self._is_last}
            if relation[0] == ">":
                return np.append(others, False)[parents] & places[relation[1:]]
            found[parents[others & places[relation[1:]]]] = True
            return found[:-1]
        if relation == "<<":
            seen = np.cumsum(others, dtype=np.int32)
            return seen[self.ends - 1] > seen
        if relation == ">>":
            reach = np.maximum.accumulate(np.where(others, self.ends, 0))
            return np.append(0, reach[:-1]) > np.arange(self.size)
        return (
            self._among_sisters(relation, others) if relation[0] == "$" else self._in_order(relation, others)
        )

    def _among_sisters(self, relation: str, others: Array) -> Array:
        chosen, numbers = np.flatnonzero(others & (self.parents >= 0)), np.arange(self.size)
        if relation == "$.":
            return ~self._is_last & np.append(others, False)[self.ends]
        if relation == "$,":
            found = np.zeros(self.size, bool)
            found[self.ends[chosen[~self._is_last[chosen]]]] = True
            return found
        earliest, latest = _extremes(self.parents[chosen], chosen, chosen, self.size + 1)
        before, after = earliest[self.parents] < numbers, latest[self.parents] > numbers
        return {"$": before | after, "$..": after, "$,,": before}[relation]

    def _in_order(self, relation: str, others: Array) -> Array:
        firsts, lasts, is_placed = self.firsts, self.lasts, self.firsts >= 0
        chosen = np.flatnonzero(others & is_placed)
        if relation in (".", ","):
            marked = np.zeros(lasts.max() + 3, bool)
            marked[(firsts if relation == "." else lasts)[chosen]] = True
            return is_placed & marked[lasts + 1 if relation == "." else firsts - 1]
        sentences = np.searchsorted(self.starts, chosen, "right") - 1
        end, start = _extremes(sentences, lasts[chosen], firsts[chosen], len(self.keys))
        sizes = np.diff(self.starts)
        return is_placed & (lasts < start.repeat(sizes) if relation == ".." else firsts > end.repeat(sizes))

    @cached_property
    def _is_first(self) -> Array:
        return (self.parents >= 0) & (self.parents == np.arange(-1, self.size - 1))

    @cached_property
    def _is_last(self) -> Array:
        return (self.parents < 0) | (self.ends == self.ends[self.parents])


def _extremes(groups: Array, lows: Array, highs: Array, count: int) -> tuple[Array, Array]:
    """The least of the lows and the greatest of the highs in each group."""
    least, greatest = np.full(count, 2**31 - 1, np.int32), np.full(count, -1, np.int32)
    np.minimum.at(least, groups, lows.astype(np.int32))
    np.maximum.at(greatest, groups, highs.astype(np.int32))
    return least, greatest


def _search(expression: Any, value: str, deadline: float) -> bool:
    if (left := deadline - time.monotonic()) <= 0:
        raise TooCostly
    try:
        return expression.search(value, timeout=min(left, 3600)) is not None
    except TimeoutError as error:
        raise TooCostly from error
