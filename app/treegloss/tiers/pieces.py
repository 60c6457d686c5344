"""Values that are pieces of their word, such as subtokens, and how a word of the same shape is cut."""

import re
from collections.abc import Sequence
from itertools import accumulate

Place = tuple[int, int]
"""The number of a boundary between letters and a mark, and a distance from it."""
Cut = tuple[tuple[Place, Place], ...]

_RUNS = re.compile(r"\w+|\W")
_ENDING = 2
"""So many letters after the last mark belong to the shape."""


def shape(form: str) -> str:
    """A word's marks and its short ending. One without marks has none.

    >>> [shape(form) for form in ("Isn't", "well-known", "known")]
    ["a't", 'a-a', '']
    """
    if form.isalnum():
        return ""
    *runs, last = _RUNS.findall(form.lower()) or [""]
    ending = last if len(last) <= _ENDING else "a"
    return "".join("a" if run[0].isalnum() else run for run in runs) + ending if runs else ""


def _boundaries(form: str) -> list[int]:
    return [0, *accumulate(map(len, _RUNS.findall(form)))]


def cut_of(form: str, values: Sequence[str]) -> Cut | None:
    """Where the values stand in the form, or None if they are no pieces of it."""
    boundaries, end, found = _boundaries(form), 0, []

    def place(at: int) -> Place:
        nearest = min(reversed(range(len(boundaries))), key=lambda number: abs(boundaries[number] - at))
        return nearest, at - boundaries[nearest]

    for value in values:
        if (start := form.lower().find(value.lower(), end)) < 0:
            return None
        found.append((place(start), place(end := start + len(value))))
    return tuple(found)


def pieces(form: str, cut: Cut) -> tuple[str, ...]:
    """
    >>> pieces("Shouldn't", cut_of("isn't", ["is", "n't"]))
    ('Should', "n't")
    """
    boundaries = _boundaries(form)
    if any(number >= len(boundaries) for span in cut for number, _ in span):
        return ()
    found = tuple(form[slice(*(max(boundaries[number] + by, 0) for number, by in span))] for span in cut)
    return found if all(found) else ()
