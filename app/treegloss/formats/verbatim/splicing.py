"""Revising a text file whose records follow each other: the rest is copied, and edits are spliced in."""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from treegloss.formats.io.source import Source
from treegloss.formats.verbatim.edition import Edition, Piece, Scan
from treegloss.formats.verbatim.merging import merged_lines
from treegloss.formats.verbatim.text import Text

_CONTEXT = 3
"""So many of the file's first records are written with the edited ones, for the writer to learn from."""


class Cut(NamedTuple):
    """Where a record lies, without the empty lines around it."""

    start: int
    end: int
    opening: tuple[int, int] = (0, 0)
    """What stands above several records and belongs to them all, with the empty lines below it."""


def line_start(text: str, place: int) -> int:
    return text.rfind("\n", 0, place) + 1


def end_above(text: str, place: int) -> int:
    """The end of the last line before this place that is not empty."""
    while place and text[place - 1].isspace():
        place -= 1
    return len(text) if (end := text.find("\n", place)) < 0 else end


def start_below(text: str, place: int) -> int:
    """Where the text goes on after this place, with its indentation."""
    match = re.compile(r"\s*\n|[ \t]*").match(text, place)
    return match.end() if match else place


class Layout:
    """How a file is laid out. In this plainest case, a record is lines, up to those of the next one."""

    parting = "\n\n"
    """What parts the records of a file that has only one."""

    def __init__(self, edition: Edition) -> None:
        self.edition, self.source = edition, edition.scan.source

    def cuts(self, source: Source, places: Sequence[int]) -> list[Cut]:
        """The records of the file, or of one that our writer has made, given where the reader found them."""
        text = source.text
        starts = [line_start(text, place) for place in places]
        return [Cut(a, end_above(text, b)) for a, b in zip(starts, [*starts[1:], len(text)], strict=True)]

    def written(self, values: Sequence[Any]) -> list[tuple[str, str]] | None:
        """The opening and the record that our writer makes of each sentence."""
        context = [record.value for record in self.edition.scan.records[:_CONTEXT]]
        scan = self.edition.read(self.write([*context, *values]))
        if len(scan.records) != len(context) + len(values):
            return None
        text, (cuts, own) = scan.source.text, self._cuts(scan)
        return [(text[slice(*cuts[n].opening)], text[slice(*cuts[n][:2])]) for n in own[len(context) :]]

    def write(self, values: Sequence[Any]) -> bytes:
        return self.edition.write(values)

    def fitted(self, value: Any, old: Any) -> Any:
        """An edited sentence, made as like the old one as it can be without a change of meaning."""
        return value

    def patched(self, own: str, old: str, new: str) -> str:
        """A record of the file with the change from ``old`` to ``new``, which are our writer's."""
        return merged_lines(own, old, new)

    def fresh(self, new: str) -> str:
        """What our writer has made, in the layout of the file."""
        return new

    def _cuts(self, scan: Scan) -> tuple[list[Cut], list[int]]:
        """Those of all entries, and the numbers of the records among them."""
        places = sorted([*(record.place for record in scan.records), *scan.blanks])
        return self.cuts(scan.source, places), [bisect_left(places, record.place) for record in scan.records]

    def _order(self, count: int, numbers: list[int]) -> Iterator[tuple[int | None, Piece | None]]:
        """The pieces with their entries. One that has no words follows the last record before it."""
        pieces = [(None if p.record is None else numbers[p.record], p) for p in self.edition.pieces]
        present, records = {entry for entry, _ in pieces}, set(numbers)
        after: dict[int | None, list[int]] = {}
        last = -1
        for entry in range(count):
            if entry not in records:
                after.setdefault(last, []).append(entry)
            last = entry if entry in present else last
        for number, piece in ((-1, None), *pieces):
            yield from [(number, piece)] * bool(piece)
            yield from ((blank, None) for blank in after.get(number, ()))

    @classmethod
    def revise(cls, edition: Edition) -> bytes | None:
        return cls(edition).spliced() if edition.scan.source.is_text else None

    def spliced(self) -> bytes | None:
        records, edited = (
            self.edition.scan.records,
            [piece for piece in self.edition.pieces if piece.is_edited],
        )
        # An old text must be written at the same place as its new one, for writers that number sentences.
        before = [piece.value if piece.record is None else records[piece.record].value for piece in edited]
        after = [self.fitted(piece.value, old) for piece, old in zip(edited, before, strict=True)]
        olds, news = (self.written(before), self.written(after)) if edited else ([], [])
        if olds is None or news is None:
            return None
        return _Splicer(self, *self._cuts(self.edition.scan)).file(iter(zip(olds, news, strict=True)))


class _Splicer:
    def __init__(self, layout: Layout, cuts: list[Cut], numbers: list[int]) -> None:
        self.layout, self.cuts, self.numbers = layout, cuts, numbers
        self.text, self.raw = layout.source.text, Text(layout.source)
        self.starts = [
            cut.opening[0] if cut.opening[1] > (above.end if above else 0) else cut.start
            for above, cut in zip([None, *cuts], cuts, strict=False)
        ]
        """Where each entry begins, with its opening if it is the first to have that."""
        gaps = Counter(self.text[a.end : b] for a, b in zip(cuts, self.starts[1:], strict=False))
        self.usual = next((gap for gap, _ in gaps.most_common() if not gap.strip()), layout.parting)

    def _parts(self, texts: Iterator[tuple[tuple[str, str], tuple[str, str]]]) -> Iterable[str]:
        raw, cuts, layout = self.raw, self.cuts, self.layout
        gap, opened, opening = raw.mark + raw.copied(0, self.starts[0]), (0, 0), ""
        for entry, piece in layout._order(len(cuts), self.numbers):
            cut = None if entry is None else cuts[entry]
            above, record = (raw.copied(*cut.opening), raw.copied(*cut[:2])) if cut else (opening, "")
            if piece and piece.is_edited:
                (old_above, old), (new_above, new) = next(texts)
                if cut and old_above != new_above:
                    own = self.text[slice(*cut.opening)]
                    ending = own[len(own.rstrip("\n")) :] or "\n\n"
                    above = raw.fresh(merged_lines(own, old_above, new_above) + ending)
                elif not cut and piece.is_afresh:
                    above = raw.fresh(new_above)
                is_patched = cut and not piece.is_afresh
                own = self.text[slice(*cut[:2])] if cut else ""
                record = raw.fresh(layout.patched(own, old, new) if is_patched else layout.fresh(new))
            is_opened = above != opening or (cut and cut.opening != opened and opened != (0, 0))
            yield from (gap, above if is_opened else "", record)
            opened, opening = cut.opening if cut else opened, above
            is_followed = cut and entry is not None and entry + 1 < len(cuts)
            gap = (
                raw.copied(cuts[entry or 0].end, self.starts[(entry or 0) + 1])
                if is_followed
                else raw.fresh(self.usual)
            )
        yield raw.copied(cuts[-1].end, len(self.text))

    def file(self, texts: Iterator[tuple[tuple[str, str], tuple[str, str]]]) -> bytes:
        return self.raw.encoded("".join(self._parts(texts)))


def after_heads(head: str) -> Any:
    """The ``join`` of a format whose files may begin with this pattern. A head that repeats is left out."""
    pattern = re.compile(head)

    def join(sources: Iterable[Source]) -> list[int]:
        first, *others = (match[0] if (match := pattern.match(one.text)) else "" for one in sources)
        return [0, *(len(other) * (other.split() == first.split()) for other in others)]

    return join
