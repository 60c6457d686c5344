"""A value that a tier has in several annotations, divided again as it was, however much of it has changed."""

import re
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher

from treegloss.formats.glosses.eaf.document import Tier
from treegloss.formats.glosses.eaf.layout import LABELS, Layout, Remembered, joined, joint_of
from treegloss.formats.glosses.interlinear.morphs import edges

_BOUNDARY = re.compile(r"(?<=[^-=~\\])([-=~])(?=[^-=~])")


def _of_word(item: str, old: Sequence[str], joint: str) -> list[str]:
    """A word's label, cut at each boundary. The mark goes to the side on which the old pieces have it."""
    leads, trails = (any(edges(piece)[side] for piece in old) for side in (0, 2))
    if joint == " " and not (leads or trails):
        return [item]
    first, *rest = _BOUNDARY.split(item)
    found = [first]
    for mark, text in zip(rest[::2], rest[1::2], strict=True):
        if trails and mark + text not in old and (not leads or found[-1] + mark in old):
            found[-1:] = found[-1] + mark, text
        else:
            found.append(mark * (leads or mark != joint) + text)
    return found


def _around_change(value: str, old: Sequence[str], joint: str) -> list[str]:
    """The old pieces that still begin and end a value, with the rest as one piece between them."""
    middle, before, after = [piece for piece in old if piece], list[str](), list[str]()
    while len(middle) > 1 and value.startswith(middle[0] + joint):
        value = value.removeprefix(middle[0] + joint)
        before.append(middle.pop(0))
    while len(middle) > 1 and value.endswith(joint + middle[-1]):
        value = value.removesuffix(joint + middle[-1])
        after.insert(0, middle.pop())
    return [*before, value, *after]


def _paired(texts: Sequence[str], entries: Sequence[Remembered]) -> Iterator[tuple[str, Remembered]]:
    """Each text with the annotation that had it, or that stood in its place."""
    matcher = SequenceMatcher(None, [entry.value or "" for entry in entries], texts, autojunk=False)
    for _, start, end, first, last in matcher.get_opcodes():
        free = iter(entries[start:end])
        yield from ((text, next(free, Remembered(""))) for text in texts[first:last])


def pieces(
    tier: Tier, value: str, entries: Sequence[Remembered], layout: Layout
) -> list[tuple[str, Remembered]]:
    """The annotations for a value. ``entries`` are those that the tier had in its place."""
    old, joint = [entry.value or "" for entry in entries], joint_of(tier, layout)
    if len(old) > 1 and joined(tier, old, layout) == value:
        return list(zip(old, entries, strict=True))
    if len(old) == 1 or not value or not tier.divides:
        return [(value, entries[0]._replace(times=(entries[0].times[0], entries[-1].times[1])))]
    if tier.slot.role not in LABELS or joint == ".":
        return list(_paired(_around_change(value, old, joint), entries))
    items = value.split() if joint == " " else [value]
    return list(_paired([piece for item in items for piece in _of_word(item, old, joint)], entries))
