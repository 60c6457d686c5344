"""Which cells of one line stand under which cells of another.

Toolbox pads columns to equal numbers of bytes. Other programs, and people, count characters, with or without
combining marks, and may pad the markers too. Each of these is a *measure*.
"""

import re
import unicodedata
from bisect import bisect_right
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from treegloss.formats.base import MAX_SENTENCE_PARTS, Malformed


def _letters(text: str) -> int:
    return len(text) if text.isascii() else sum(unicodedata.category(c) != "Mn" for c in text)


WIDTHS: dict[str, Callable[[str], int]] = {
    "bytes": lambda text: len(text.encode(errors="replace")),
    "characters": len,
    "letters": _letters,
}
_CELL = re.compile(r"(\s*+)(\S++)")


class Field(NamedTuple):
    place: int
    marker: str
    text: str
    """Its text, with any indentation."""

    @property
    def items(self) -> list[str]:
        items = self.text.split(maxsplit=MAX_SENTENCE_PARTS)
        if len(items) > MAX_SENTENCE_PARTS:
            raise Malformed(self.place, f"The line has over {MAX_SENTENCE_PARTS:,} items. Split it up.")
        return items

    @property
    def is_padded(self) -> bool:
        return "  " in self.text or self.text[:1] == " "


class Measure(NamedTuple):
    width: str
    from_margin: bool = False

    def spans(self, field: Field) -> list[tuple[int, int]]:
        width, at = WIDTHS[self.width], len(field.marker) * self.from_margin
        found = []
        for space, cell in _CELL.findall(field.text):
            start = at + len(space)
            found.append((start, at := start + width(cell)))
        return found


MEASURES = [Measure(width, from_margin) for from_margin in (False, True) for width in WIDTHS]


def is_under(above: Field, below: Field, measure: Measure) -> bool:
    """Whether each of several cells above has one that starts right under it."""
    upper, lower = ({start for start, _ in measure.spans(field)} for field in (above, below))
    return len(upper) > 1 and upper <= lower


def _agree(above: Field, below: Field, measure: Measure) -> bool:
    return any((under(above, below, measure) or [])[1:])


def likeliest(pairs: Sequence[tuple[Field, Field]]) -> Measure | None:
    """The measure by which most pairs of lines agree; None for a file that has no columns."""
    pairs = [pair for pair in pairs if len(pair[0].items) > 1 and pair[1].text]
    votes = Counter({measure: sum(_agree(*pair, measure) for pair in pairs) for measure in MEASURES})
    measure, count = votes.most_common(1)[0]
    return measure if 3 * count >= len(pairs) else None


def under(above: Field, below: Field, measure: Measure, overrun: bool = False) -> list[list[int]] | None:
    """For each cell above, the numbers of those below it, if the columns hold throughout.

    With ``overrun``, a cell may reach into the next column, which then has none.
    """
    starts = [start for start, _ in measure.spans(above)]
    found: list[list[int]] = [[] for _ in starts]
    for number, (start, end) in enumerate(measure.spans(below)):
        column = bisect_right(starts, start) - 1
        if column < 0 or (not found[column] and start != starts[column]):
            return None
        if not overrun and column + 1 < len(starts) and end >= starts[column + 1]:
            return None
        found[column].append(number)
    return found


def nearest(above: Field, below: Field, firsts: Iterable[int], measure: Measure) -> list[int] | None:
    """For some cells below, the columns nearest to them, if each has its own."""
    starts, spans = [start for start, _ in measure.spans(above)], measure.spans(below)
    found = []
    for start in (spans[n][0] for n in firsts):
        right = min(bisect_right(starts, start), len(starts) - 1)
        found.append(min((max(right - 1, 0), right), key=lambda column: abs(starts[column] - start)))
    return found if len(set(found)) == len(found) else None
