"""Praat's text files of a TextGrid, long and short, with the place of every label.

Both are one stream of numbers and quoted strings, and all else is a comment. The libraries for them search
for the long form's keywords instead, which a label may contain, and tell neither places nor lines.
"""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from treegloss.formats.base import Malformed, excerpt

MAX_TIERS = 200
_HEAD = re.compile(r'\s*+File type\s*+=\s*+"ooTextFile(?: short)?"\s*+(?:Object class\s*+=\s*+)?"TextGrid"')
_VALUE = re.compile(r'"((?:[^"]|"")*+)("?)|(?<!\S)([-+.\d]\S*+)|![^\n]*+|\[[^\]\n]{0,20}\]')
_NUMBER = re.compile(r"[-+]?(?:\d{1,9}(?:\.\d*+)?|\.\d++)(?:[eE](?:-\d{1,3}|\+?0?\d))?")


class Item(NamedTuple):
    """An interval or a point. The label stands from ``at`` to ``until``, with its quotation marks."""

    start: float
    end: float
    text: str
    at: int = 0
    until: int = 0

    @property
    def middle(self) -> float:
        return (self.start + self.end) / 2


class Tier(NamedTuple):
    name: str
    items: list[Item]
    has_points: bool = False


class Grid(NamedTuple):
    start: float
    end: float
    tiers: list[Tier]
    size: tuple[int, int]
    """Where the number of tiers stands."""
    is_long: bool


def is_textgrid(head: str) -> bool:
    return bool(_HEAD.match(head))


class _Values:
    def __init__(self, text: str, start: int) -> None:
        self._found = (match for match in _VALUE.finditer(text, start) if match.lastindex)
        self._end = len(text.rstrip())
        self.span = start, start

    def _next(self, what: str) -> re.Match[str]:
        if not (match := next(self._found, None)):
            raise Malformed(self._end, f"The file ends where {what} should follow. Save it again in Praat.")
        self.span = match.span()
        return match

    def _wrong(self, match: re.Match[str], what: str) -> Malformed:
        cause = f"Expected {what}, but found {excerpt(match[0])}."
        return Malformed(match.start(), f"{cause} Check the sizes, and the quotation marks before it.")

    def number(self, what: str = "a time") -> float:
        match = self._next(what)
        if not _NUMBER.fullmatch(number := (match[3] or "").replace(",", ".")):
            raise self._wrong(match, what)
        return float(number)

    def string(self, what: str) -> str:
        if not (match := self._next(what))[2]:
            raise self._wrong(match, f"{what} in quotation marks")
        return match[1].replace('""', '"')

    def finish(self) -> None:
        if match := next(self._found, None):
            raise self._wrong(match, "the end of the file")


def _tier(values: _Values) -> Tier:
    if (kind := values.string("the class of a tier")) not in ("IntervalTier", "TextTier"):
        raise Malformed(
            values.span[0], f"{excerpt(kind)} is no class of tier. Check the size of the one before."
        )
    tier = Tier(values.string("the name of a tier"), [], kind == "TextTier")
    values.number(), values.number()
    for _ in range(int(values.number("the size of a tier"))):
        start = values.number()
        if (end := start if tier.has_points else values.number()) < start:
            raise Malformed(values.span[0], "The interval ends before it starts. Correct its times.")
        tier.items.append(Item(start, end, " ".join(values.string("a label").split()), *values.span))
    tier.items.sort(key=lambda item: item.start)
    return tier


def parsed(text: str) -> Grid:
    if not (head := _HEAD.match(text)):
        raise Malformed(0, "This is no TextGrid. In Praat, choose “Save as text file”.")
    values = _Values(text, head.end())
    start, end = values.number(), values.number()
    is_empty = "<absent>" in text[: values.span[1] + 50]
    if (count := 0 if is_empty else int(values.number("the number of tiers"))) > MAX_TIERS:
        raise Malformed(values.span[0], f"The TextGrid has over {MAX_TIERS:,} tiers. Split it up.")
    size = values.span
    tiers = [_tier(values) for _ in range(count)]
    values.finish()
    return Grid(start, end, tiers, size, "xmin" in text[: size[0]])


def label(text: str) -> str:
    return '"' + text.replace('"', '""') + '"'


def _time(seconds: float) -> str:
    return repr(seconds).removesuffix(".0")


def tier_lines(tier: Tier, number: int, start: float, end: float, is_long: bool = True) -> Iterator[str]:
    """A tier of intervals, with empty ones between its items."""
    items, reached = [], start
    for item in (*tier.items, Item(end, end, "")):
        items += [Item(reached, item.start, "")] * (reached < item.start) + [item] * (item.start < item.end)
        reached = item.end
    lines = [
        (1, f"item [{number}]:", ""),
        (2, "class = ", label("IntervalTier")),
        (2, "name = ", label(tier.name)),
    ]
    lines += [
        (2, "xmin = ", _time(start)),
        (2, "xmax = ", _time(end)),
        (2, "intervals: size = ", str(len(items))),
    ]
    for count, item in enumerate(items, 1):
        lines += [(2, f"intervals [{count}]:", ""), (3, "xmin = ", _time(item.start))]
        lines += [(3, "xmax = ", _time(item.end)), (3, "text = ", label(item.text))]
    return (
        "    " * depth * is_long + key * is_long + value + "\n"
        for depth, key, value in lines
        if is_long or value
    )


def written(tiers: Sequence[Tier]) -> Iterator[str]:
    end = max((tier.items[-1].end for tier in tiers if tier.items), default=1.0)
    yield f'File type = "ooTextFile"\nObject class = "TextGrid"\n\nxmin = 0\nxmax = {_time(end)}\n'
    yield f"tiers? <exists>\nsize = {len(tiers)}\nitem []:\n"
    for number, tier in enumerate(tiers, 1):
        yield from tier_lines(tier, number, 0.0, end)
