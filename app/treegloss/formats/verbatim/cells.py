"""Changes to the cells and rows of a table, in text or in a workbook, which may get further columns."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import pairwise
from typing import Any

from treegloss.formats.base import spreadsheet_safe
from treegloss.formats.io import sheets
from treegloss.formats.io.source import Source
from treegloss.formats.verbatim.edition import Edition
from treegloss.formats.verbatim.text import Text
from treegloss.formats.verbatim.xml.workbooks import Row, changed_workbook


def differing(old: Sequence[str], new: Sequence[str]) -> dict[int, str]:
    return {n: cell for n, cell in enumerate(new) if cell != (old[n] if n < len(old) else "")}


def changed_rows(edition: Edition, cells: Callable[[Sequence[Any]], Iterable[Sequence[str]]]) -> list[Row]:
    """The rows of an edition. ``cells`` gives those that are written for some sentences."""
    records, edited = edition.scan.records, [piece for piece in edition.pieces if piece.is_edited]
    old = iter(cells([records[piece.record].value for piece in edited if piece.record is not None]))
    new, rows = iter(cells([piece.value for piece in edited])), []
    for piece in edition.pieces:
        place = None if piece.record is None else records[piece.record].place
        before = next(old) if piece.is_edited and place is not None else ()
        after = next(new) if piece.is_edited else ()
        rows.append(Row(place, dict(enumerate(after)) if piece.is_afresh else differing(before, after)))
    return rows


def narrowed(names: Sequence[str], width: int, rows: Sequence[Row]) -> tuple[list[str], list[Row]]:
    """Of the columns beyond a table's ``width`` only those that get a value, and the rows for these."""
    added = sorted({n for row in rows for n, cell in row.cells.items() if n >= width and cell})
    numbers = {old: new for new, old in enumerate([*range(width), *added])}
    return [names[n] for n in added], [
        Row(row.place, {numbers[n]: cell for n, cell in row.cells.items() if n in numbers}) for row in rows
    ]


def _lines(
    source: Source, table: sheets.Table, places: Sequence[int], rows: Sequence[Row], added: Sequence[str]
) -> Iterator[str]:
    raw, mark, width = Text(source), table.separator, len(table.names)
    cells = {place: sheets.raw_cells(source.text, place, mark) for place in (table.place, *places)}
    ends = {place: place + len(mark.join(own)) for place, own in cells.items()}
    has_quotes = all(cell.startswith('"') for cell in cells[table.place])

    def line(row: Row) -> str:
        if row.place is not None and not (row.cells or added):
            return raw.copied(row.place, ends[row.place])
        own = [] if row.place is None else cells[row.place]
        own = [*own, *[""] * width][:width] + [""] * len(added) + own[width + len(added) :]
        for n, text in row.cells.items():
            cell = spreadsheet_safe(text) if table.is_guarded else text
            is_quoted = own[n].startswith('"') or (has_quotes and cell)
            own[n] = '"' + cell.replace('"', '""') + '"' if is_quoted else sheets.quoted(cell, mark)
        return raw.fresh(mark.join(own))

    starts = [table.place] * (table.number >= 0) + list(places)
    gaps: dict[int | None, str] = {above: raw.copied(ends[above], below) for above, below in pairwise(starts)}
    heading = [Row(table.place, dict(enumerate(added, width)))] * (table.number >= 0)
    yield raw.mark + raw.copied(0, starts[0]) + line([*heading, *rows][0])
    for above, row in pairwise([*heading, *rows]):
        yield gaps.pop(above.place, raw.line_end) + line(row)
    # Rows that are no records stay, even if the record above them has gone.
    yield from (gap.rstrip("\r\n") for gap in gaps.values() if gap.strip())
    yield raw.copied(ends[starts[-1]], len(source.text))


def changed_table(
    source: Source, table: sheets.Table, places: Sequence[int], rows: Sequence[Row], added: Sequence[str] = ()
) -> bytes | None:
    """The file with these rows in place of those at ``places``, and with columns of the ``added`` names."""
    if not table.separator:
        heading = Row(table.place, dict(enumerate(added, len(table.names))))
        return changed_workbook(source, places, rows, heading)
    return Text(source).encoded("".join(_lines(source, table, places, rows, added)))
