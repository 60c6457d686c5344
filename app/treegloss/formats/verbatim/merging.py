"""Making a change in somebody else's spelling of a record.

There are three texts: the record as it stands in the file, its *own*, and what our writer makes of the
sentence before and after the edit, the *old* and the *new*. What differs between the last two is done to the
first, so that all which the writer would have spelt otherwise, or knows nothing of, stays.
"""

import re
from collections.abc import Callable, Hashable, Iterator, Sequence
from difflib import SequenceMatcher
from itertools import pairwise

_MAX_PAIRS = 2500
_CELL = re.compile(r"\s*+\S++")
_LINE = re.compile(r"[^\n]+")


def _blocks(first: Sequence[Hashable], second: Sequence[Hashable]) -> Iterator[tuple[range, range]]:
    """The stretches that differ. Most edits are small, so the ends that agree are passed over first."""
    start, end, shorter = 0, 0, min(len(first), len(second))
    while start < shorter and first[start] == second[start]:
        start += 1
    while start + end < shorter and first[-1 - end] == second[-1 - end]:
        end += 1
    middles = first[start : len(first) - end], second[start : len(second) - end]
    for kind, *ends in SequenceMatcher(None, *middles, autojunk=len(middles[1]) > 2000).get_opcodes():
        if kind != "equal":
            yield range(start + ends[0], start + ends[1]), range(start + ends[2], start + ends[3])


def _alike(first: dict[int, str], second: dict[int, str]) -> Iterator[tuple[int, int]]:
    """In a stretch that differs, the pairs that are one thing in two spellings."""
    if len(first) == len(second):
        yield from zip(first, second, strict=True)
    elif len(first) * len(second) <= _MAX_PAIRS:
        likeness = (
            (SequenceMatcher(None, one[:200], other[:200]).ratio(), -n, -m)
            for n, one in first.items()
            for m, other in second.items()
        )
        found: list[tuple[int, int]] = []
        for ratio, n, m in sorted(likeness, reverse=True):
            if ratio >= 0.5 and all((-n - a) * (-m - b) > 0 for a, b in found):
                found.append((-n, -m))
        yield from found


def counterparts(first: Sequence[str], second: Sequence[str], may_move: bool = False) -> dict[int, int]:
    """The places of one list's items in another. With ``may_move``, equal ones are found anywhere."""
    blocks = list(_blocks(first, second))
    left, right = ({n for block in blocks for n in block[side]} for side in (0, 1))
    found = dict(zip(_without(first, left), _without(second, right), strict=True))
    for n in sorted(left) if may_move else ():
        if (m := min((m for m in right if second[m] == first[n]), default=None)) is not None:
            found[n] = m
            right.remove(m)
    for ns, ms in blocks:
        found.update(
            _alike({n: first[n] for n in ns if n not in found}, {m: second[m] for m in ms if m in right})
        )
    return found


def _without(items: Sequence[str], places: set[int]) -> Iterator[int]:
    return (n for n in range(len(items)) if n not in places)


def merged(
    own: Sequence[str], old: Sequence[str], new: Sequence[str], *, may_move: bool = False
) -> list[tuple[int | None, int | None, int | None]]:
    """The items of the result, each as its places in the three lists.

    One that has only the first stays as it is, one that lacks the first is added, and one that has all
    three is to be changed if the last two differ.

    >>> merged(["a", "?", "b", "c"], ["a", "b", "c"], ["a", "c", "d"])
    [(0, 0, 0), (1, None, None), (3, 2, 1), (None, None, 2)]
    """
    homes, sources = counterparts(old, own, may_move), counterparts(new, old)
    slots: list[list[tuple[int | None, int | None, int | None]]] = [
        [(n, None, None)] for n in range(len(own))
    ]
    slots.append([])  # At -1, for what comes before all.
    for home in homes.values():
        slots[home] = []
    last = -1
    for at, item in enumerate(new):
        source = sources.get(at)
        if source in homes:
            slots[last := homes[source]].append((last, source, at))
        elif source is None or old[source] != item:
            slots[last].append((None, source, at))
    return [item for slot in (slots[-1], *slots[:-1]) for item in slot]


def merged_cells(own: str, old: str, new: str) -> str:
    """A line, changed word by word. The spaces are its own.

    >>> merged_cells("NP   --  Subj", "NP Subj", "PP Subj")
    'PP   --  Subj'
    """
    if old == new:
        return own
    if own.split() != old.split() and "".join(own.split()) == "".join(old.split()):
        return new
    cells = [_CELL.findall(line) for line in (own, old, new)]
    words = [[cell.lstrip() for cell in line] for line in cells]
    parts = []
    for here, before, after in merged(*words):
        if after is None or (here is not None and before is not None and cells[1][before] == cells[2][after]):
            parts.append(cells[0][here or 0])
        elif here is None or before is None or words[1][before] == words[2][after]:
            parts.append(cells[2][after])
        else:
            is_moved = cells[1][before].removesuffix(words[1][before]) != cells[2][after].removesuffix(
                words[2][after]
            )
            space = cells[0][here].removesuffix(words[0][here])
            parts.append(cells[2][after] if is_moved else space + words[2][after])
    return "".join(parts) + own[len(own.rstrip()) :]


def merged_lines(
    own: str,
    old: str,
    new: str,
    *,
    patch: Callable[[str, str, str], str] = merged_cells,
    fresh: Callable[[str], str] = str,
    line: re.Pattern[str] = _LINE,
) -> str:
    """A record, changed line by line. Empty lines stay above the line that they stood above."""
    found = [match for match in line.finditer(own) if match[0].strip()]
    lines = [
        [match[0] for match in found],
        *([*filter(str.strip, line.findall(text))] for text in (old, new)),
    ]
    gaps = ["\n", *(own[one.end() : other.start()] for one, other in pairwise(found))]
    usual = min(gaps[1:], key=len, default="\n")
    parts = []
    for here, before, after in merged(
        *(["".join(one.split()) for one in some] for some in lines), may_move=True
    ):
        if here is None:
            # A comment that only our writer adds, such as ``# text``, stays out.
            is_ours = before is not None and lines[1][before].startswith("# ")
            parts += [] if is_ours else [usual, fresh(lines[2][after or 0])]
        elif before is None or after is None or lines[1][before] == lines[2][after]:
            parts += [gaps[here] if here else usual, lines[0][here]]
        else:
            parts += [gaps[here] if here else usual, patch(lines[0][here], lines[1][before], lines[2][after])]
    return "".join(parts[1:])
