"""Many analyses as arrays, with a row for each part.

Parts are numbered through, parents first. Positions are too, with one left out between sentences.

| array | holds |
|---|---|
| ``keys``, ``starts`` | each sentence's key, and the number of its root |
| ``parents``, ``ends`` | each part's parent or -1, and the number that follows its last descendant |
| ``firsts``, ``lasts`` | the positions of its first and last word, or -1 |
| ``slots``, ``offsets`` | its place when all are sorted by parent, and that of its first child |
| ``discontinuous``, ``heads`` | whether it is so marked |
| ``codes-A``, ``values-A`` | its value of an attribute, as a place in a JSON list. Place 0 is none |
| ``tiers`` | rows of a part and a place in ``values-tiers``, which has pairs of a name and a value |
| ``edges`` | rows of a secondary parent, its child, and a place in ``values-edges``, which has functions |
| ``arcs`` | rows of a word, one that depends on it, and a place in ``values-arcs``, which has relations |
| ``indices`` | rows of an index, a part that has it, and the first part with the same reference |
"""

import json
import unicodedata
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from itertools import chain, compress, count
from typing import Any, NamedTuple

import numpy as np
from more_itertools import chunked

from treegloss.search.conditions import OF, TIER
from treegloss.search.values import GAP, Part

Array = np.ndarray

LAYOUT = 3
"""Raise it when the arrays or the parts change, so that stored ones are made anew."""
_BLOCK = 100


def build(
    sentences: Iterable[tuple[int, list[Part]]], only: Collection[str] | None = None
) -> dict[str, Array]:
    """The arrays for the parts of each key, with all their attributes or only some."""
    builder = _Builder(only)
    for block in chunked(sentences, _BLOCK):
        builder.add(block)
    return builder.arrays()


def _numbering(*first: Any) -> defaultdict[Any, int]:
    """A dict that gives each new key the next number."""
    return defaultdict(count(len(first)).__next__, {key: number for number, key in enumerate(first)})


class _Builder:
    def __init__(self, only: Collection[str] | None) -> None:
        self.only = None if only is None else {name for name in only if not name.startswith(TIER)}
        self.has_tiers = only is None or any(name.startswith(TIER) for name in only)
        self.keys, self.starts, self.place = list[int](), [0], 0
        self.shapes = [np.zeros((5, 0), np.int32)]
        self.codes: dict[str, list[tuple[int, Array]]] = defaultdict(list)
        self.values: dict[str, defaultdict[Any, int]] = defaultdict(lambda: _numbering(""))
        self.values |= {"tiers": _numbering(), "edges": _numbering(""), "arcs": _numbering("")}
        self.rows: dict[str, list[tuple[int, ...]]] = {"tiers": [], "edges": [], "arcs": [], "indices": []}
        self.indices = _numbering()

    def add(self, block: list[tuple[int, list[Part]]]) -> None:
        start, shifts = self.starts[-1], []
        for key, parts in block:
            shifts.append((self.starts[-1], self.place, self.place))
            self.keys.append(key)
            self.starts.append(self.starts[-1] + len(parts))
            self.place += parts[0].last + 2
        parts = list(chain.from_iterable(parts for _, parts in block))
        refs, *shape, values, is_discontinuous, is_head, tiers, indices, secondary, arcs = zip(
            *parts, strict=True
        )
        shapes = np.array([*shape, is_discontinuous, is_head], np.int32)
        shift = np.array(shifts, np.int32).repeat([len(parts) for _, parts in block], 0).T
        shapes[:3] += shift * (shapes[:3] >= 0)
        self.shapes.append(shapes)
        for attribute in set().union(*values) if self.only is None else self.only:
            numbers = self.values[attribute]
            codes = np.array([numbers[one.get(attribute, "")] for one in values], np.int32)
            self.codes[attribute].append((start, codes))
        roots, rows = shift[0].tolist(), self.rows
        for n in compress(count(), tiers if self.has_tiers else ()):
            rows["tiers"] += [(start + n, self.values["tiers"][pair]) for pair in tiers[n] if pair[1]]
        for n in compress(count(), secondary):
            rows["edges"] += [(roots[n] + to, start + n, self.values["edges"][f]) for to, f in secondary[n]]
        for n in compress(count(), arcs):
            rows["arcs"].append((roots[n] + arcs[n][0], start + n, self.values["arcs"][arcs[n][1]]))
        for n in compress(count(), indices):
            owner = start + n - (refs[n - 1] == refs[n])
            rows["indices"] += [(self.indices[roots[n], name], start + n, owner) for name in indices[n]]

    def arrays(self) -> dict[str, Array]:
        parents, firsts, lasts, is_discontinuous, is_head = np.concatenate(self.shapes, 1)
        arrays = {
            "layout": np.array([LAYOUT]),
            "keys": np.array(self.keys, np.int64),
            "starts": np.array(self.starts, np.int32),
            "parents": parents.copy(),
            "firsts": firsts.copy(),
            "lasts": lasts.copy(),
            "discontinuous": is_discontinuous > 0,
            "heads": is_head > 0,
        } | _families(parents)
        for name, width in (("tiers", 2), ("edges", 3), ("arcs", 3), ("indices", 3)):
            arrays[name] = np.array(self.rows[name], np.int32).reshape(-1, width)
        for attribute, blocks in self.codes.items():
            codes = np.zeros(len(parents), np.min_scalar_type(len(self.values[attribute])))
            for start, block in blocks:
                codes[start : start + len(block)] = block
            arrays[f"codes-{attribute}"] = codes
        for name, values in self.values.items():
            text = json.dumps([_composed(value) for value in values])
            arrays[f"values-{name}"] = np.frombuffer(text.encode(), np.uint8)
        return arrays


def _composed(value: str | tuple[str, str]) -> Any:
    return unicodedata.normalize("NFC", value) if isinstance(value, str) else [*map(_composed, value)]


def _families(parents: Array) -> dict[str, Array]:
    numbers, order = np.arange(len(parents), dtype=np.int32), np.argsort(parents, kind="stable")
    slots = np.empty_like(numbers)
    slots[order] = numbers
    offsets = np.bincount(parents + 1, minlength=len(parents) + 1).cumsum(dtype=np.int32)
    last = np.where(offsets[1:] > offsets[:-1], order[offsets[1:] - 1], numbers)
    while not np.array_equal(deeper := last[last], last):
        last = deeper
    return {"slots": slots, "offsets": offsets, "ends": (last + 1).astype(np.int32)}


class Column(NamedTuple):
    """The values of an attribute. The first is the empty one, which stands for none."""

    values: list[str]
    codes: Array
    parts: Array | None = None
    """For a tier, the part of each code, in order. Other attributes have one code for every part."""


class Table:
    def __init__(self, arrays: Mapping[str, Array]) -> None:
        if "layout" not in arrays or arrays["layout"][0] != LAYOUT:
            raise ValueError("it has the layout of another version")
        self._arrays, self._values = arrays, dict[str, list[Any]]()
        self.keys, self.starts, self.ends = arrays["keys"], arrays["starts"], arrays["ends"]
        self.parents, self.firsts, self.lasts = arrays["parents"], arrays["firsts"], arrays["lasts"]
        self.slots, self.offsets = arrays["slots"], arrays["offsets"]
        self.discontinuous, self.marked_heads = arrays["discontinuous"], arrays["heads"]
        self.edges, self.indices, self.tiers = arrays["edges"], arrays["indices"], arrays["tiers"]
        self.size, self.arcs = len(self.parents), arrays["arcs"]

    def values(self, name: str) -> list[Any]:
        if name not in self._values:
            self._values[name] = json.loads(self._arrays[f"values-{name}"].tobytes())
        return self._values[name]

    def column(self, attribute: str) -> Column:
        if attribute.startswith(TIER):
            (name, _, holder), pairs = attribute.removeprefix(TIER).partition(OF), self.values("tiers")
            is_own = np.array([one == name for one, _ in pairs], bool)
            rows = self.tiers[is_own[self.tiers[:, 1]]]
            parts, codes = (rows[self.are(holder, rows[:, 0])] if holder else rows).T
            return Column(
                ["", *(value for one, value in pairs if one == name)], is_own.cumsum()[codes], parts
            )
        if f"codes-{attribute}" not in self._arrays:
            return Column([""], np.zeros(self.size, np.uint8))
        return Column(self.values(attribute), self._arrays[f"codes-{attribute}"])

    def are(self, holder: str, parts: Array) -> Array:
        """Whether each part is a sentence, a word or a gap, or else a node or a morpheme, as is asked."""
        is_root = self.parents[parts] < 0
        is_word = (self.column("word").codes[parts] > 0) | (self.column(GAP).codes[parts] > 0)
        return {"sentence": is_root, "word": is_word}.get(holder, ~is_root & ~is_word)

    def sentences(self, parts: Array) -> Array:
        """The place among the keys of each part's sentence."""
        if 20 * len(parts) < self.size:
            return np.searchsorted(self.starts, parts, "right") - 1
        return np.arange(len(self.keys), dtype=np.int32).repeat(np.diff(self.starts)).take(parts)

    def counts(self, parts: Array) -> Array:
        """How many children each has."""
        return self.offsets.take(parts + 1) - self.offsets.take(parts)
