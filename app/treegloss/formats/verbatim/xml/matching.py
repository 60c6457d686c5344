"""Which elements of two documents stand for each other."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Callable, Collection, Hashable, Sequence
from difflib import SequenceMatcher
from typing import NamedTuple

from treegloss.formats.verbatim.xml.tags import Tag

_NEAR = 50
"""How far apart two elements that differ may stand, among those that are left over."""

Features = Callable[[Tag], tuple[Hashable, ...]]


def content(tag: Tag) -> tuple[Hashable, ...]:
    """All that an element says, however it is spelled."""
    found: list[Hashable] = []
    for one in (tag, *tag.all()):
        found += [
            *((one.name, *pair) for pair in sorted(one.attributes.items())),
            (one.name, one.text.strip()),
        ]
    return tuple(found)


def matched(
    old: Sequence[Tag],
    new: Sequence[Tag],
    kind: Callable[[Tag], Hashable],
    features: Features = content,
    whole: Callable[[Tag], Hashable] | None = None,
    least: float = 0,
) -> dict[Tag, Tag]:
    """For elements of ``new``, one of ``old`` of the same kind: an equal one, or else the most like it.

    ``whole`` is a quicker way to tell equal ones, and ``least`` the share of features that must agree.
    """
    first, second = ([(kind(tag), (whole or features)(tag)) for tag in side] for side in (old, new))
    blocks = SequenceMatcher(None, first, second, autojunk=False).get_matching_blocks()
    found = {b + n: a + n for a, b, size in blocks for n in range(size)}
    taken = set(found.values())
    left = [(a, Counter(features(old[a]))) for a in range(len(old)) if a not in taken]
    right = [(b, Counter(features(new[b]))) for b in range(len(new)) if b not in found]
    options = [
        (-(one & other).total() / max((one | other).total(), 1), abs(a - b), a, b)
        for n, (b, other) in enumerate(right)
        for a, one in left[max(n - _NEAR, 0) : n + _NEAR]
        if first[a][0] == second[b][0]
    ]
    for unlikeness, _, a, b in sorted(options):
        if -unlikeness >= least and a not in taken and b not in found:
            found[b] = a
            taken.add(a)
    return {new[b]: old[a] for b, a in found.items()}


class Graph(NamedTuple):
    """The elements of a tree."""

    leaves: list[Tag]
    phrases: dict[Tag, list[Tag]]
    """Each with the leaves under it."""


def matched_parts(
    old: Graph, new: Graph, ignored: Collection[str], kind: Callable[[Tag], Hashable] = lambda tag: None
) -> dict[Tag, Tag]:
    """As ``matched``, for leaves by their attributes, and for phrases also by their leaves."""

    def said(tag: Tag) -> tuple[Hashable, ...]:
        return tuple(sorted(pair for pair in tag.attributes.items() if pair[0] not in ignored))

    if len(old.leaves) == len(new.leaves):
        found = {b: a for a, b in zip(old.leaves, new.leaves, strict=True) if kind(a) == kind(b)}
    else:
        found = matched(old.leaves, new.leaves, kind, said)

    def spanned(tag: Tag) -> tuple[Hashable, ...]:
        leaves = old.phrases[tag] if tag in old.phrases else [found.get(one, one) for one in new.phrases[tag]]
        return *said(tag), *sorted(map(id, leaves))

    return found | matched([*old.phrases], [*new.phrases], kind, spanned, least=0.25)


def rising(numbers: Sequence[int]) -> set[int]:
    """The most of some different numbers that stand in order.

    >>> sorted(rising([3, 0, 1, 4, 2]))
    [0, 1, 2]
    """
    ends: list[int] = []
    earlier: dict[int, int | None] = {}
    for number in numbers:
        at = bisect_left(ends, number)
        earlier[number], ends[at : at + 1] = ends[at - 1] if at else None, [number]
    found, last = set(), ends[-1] if ends else None
    while last is not None:
        found.add(last)
        last = earlier[last]
    return found
