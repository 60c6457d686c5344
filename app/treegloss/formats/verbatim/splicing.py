"""Revising a text file whose records follow each other: the rest is copied, and edits are spliced in."""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from treegloss.formats.io.source import Source
from treegloss.formats.verbatim.edition import Edition, Piece, Scan
from treegloss.formats.verbatim.merging import merged_lines
from treegloss.formats.verbatim.text import Text

Texts = tuple[str, str]
"""A record after its opening."""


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

    def written(self, values: Sequence[Any]) -> list[Texts] | None:
        """The opening and the record that our writer makes of each sentence."""
        context = self.context()
        scan = self.edition.read(self.write([*context, *values]))
        if len(scan.records) != len(context) + len(values):
            return None
        text, (cuts, own) = scan.source.text, self._cuts(scan)
        return [(text[slice(*cuts[n].opening)], text[slice(*cuts[n][:2])]) for n in own[len(context) :]]

    def context(self) -> list[Any]:
        """The sentences that are written above the edited ones, for the writer to learn from."""
        return [record.value for record in self.edition.scan.records[:3]]

    def write(self, values: Sequence[Any]) -> bytes:
        return self.edition.write(values)

    def fitted(self, value: Any, old: Any, own: str) -> Any:
        """A sentence, made as like its record as it can be without a change of meaning."""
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

    @classmethod
    def revise(cls, edition: Edition) -> bytes | None:
        return cls(edition).spliced() if edition.scan.source.is_text else None

    def spliced(self) -> bytes | None:
        records, edited = (
            self.edition.scan.records,
            [piece for piece in self.edition.pieces if piece.is_edited],
        )
        text, (cuts, numbers) = self.source.text, self._cuts(self.edition.scan)
        before, after = [], []
        for value, record, *_ in edited:  # Both stand at the same place, for writers that number sentences.
            old = value if record is None else records[record].value
            own = "" if record is None else text[slice(*cuts[numbers[record]][:2])]
            before.append(self.fitted(old, old, own))
            after.append(self.fitted(value, old, own))
        olds, news = (self.written(before), self.written(after)) if edited else ([], [])
        if olds is None or news is None:
            return None
        return _Splicer(self, cuts, numbers).file(iter(zip(olds, news, strict=True)))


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

    def _order(self) -> Iterator[tuple[int | None, Piece | None]]:
        """The pieces with their entries. One that has no words follows the last record before it."""
        pieces = [
            (None if p.record is None else self.numbers[p.record], p) for p in self.layout.edition.pieces
        ]
        present, records = {entry for entry, _ in pieces}, set(self.numbers)
        after: dict[int | None, list[int]] = {}
        last = -1
        for entry in range(len(self.cuts)):
            if entry not in records:
                after.setdefault(last, []).append(entry)
            last = entry if entry in present else last
        for number, piece in ((-1, None), *pieces):
            yield from [(number, piece)] * bool(piece)
            yield from ((blank, None) for blank in after.get(number, ()))

    def _edited(self, cut: Cut | None, piece: Piece, old: Texts, new: Texts, opening: str) -> Texts:
        """The opening and the record. A new sentence stays under the ``opening`` that is above it."""
        fresh, layout = self.raw.fresh, self.layout
        if cut is None:
            return fresh(new[0]) if piece.is_afresh else opening, fresh(layout.fresh(new[1]))
        above, own = self.text[slice(*cut.opening)], self.text[cut.start : cut.end]
        opening = self.raw.copied(*cut.opening)
        if old[0] != new[0]:
            opening = fresh(
                merged_lines(above, old[0], new[0]) + (above[len(above.rstrip("\n")) :] or "\n\n")
            )
        return opening, fresh(
            layout.fresh(new[1]) if piece.is_afresh else layout.patched(own, old[1], new[1])
        )

    def _gap_after(self, entry: int | None) -> str:
        if entry is None or entry + 1 == len(self.cuts):
            return self.raw.fresh(self.usual)
        return self.raw.copied(self.cuts[entry].end, self.starts[entry + 1])

    def file(self, texts: Iterator[tuple[Texts, Texts]]) -> bytes:
        """``texts`` has the old and the new of each edited piece."""
        raw, parts = self.raw, list[str]()
        gap, opened, opening = raw.mark + raw.copied(0, self.starts[0]), (0, 0), ""
        for entry, piece in self._order():
            cut = None if entry is None else self.cuts[entry]
            if piece and piece.is_edited:
                above, record = self._edited(cut, piece, *next(texts), opening)
            else:
                assert cut
                above, record = raw.copied(*cut.opening), raw.copied(cut.start, cut.end)
            is_opened = above != opening or (cut and opened not in (cut.opening, (0, 0)))
            parts += gap, above if is_opened else "", record
            gap, opened, opening = self._gap_after(entry), cut.opening if cut else opened, above
        return raw.encoded("".join(parts) + raw.copied(self.cuts[-1].end, len(self.text)))


def after_heads(head: str) -> Callable[[Iterable[Source]], list[int]]:
    """The ``join`` of a format whose files may begin with this pattern. A head that repeats is left out."""
    pattern = re.compile(head)

    def join(sources: Iterable[Source]) -> list[int]:
        first, *others = (match[0] if (match := pattern.match(one.text)) else "" for one in sources)
        return [0, *(len(other) * (other.split() == first.split()) for other in others)]

    return join
