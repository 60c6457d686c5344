"""Changes to the cells and rows of a table, in text or in a workbook, which may get further columns."""

from collections.abc import Iterator, Sequence

from treegloss.formats.io import sheets
from treegloss.formats.io.source import Source
from treegloss.formats.verbatim.edition import Edition
from treegloss.formats.verbatim.text import Text
from treegloss.formats.verbatim.xml.workbooks import Row, changed_workbook


def differing(old: Sequence[str], new: Sequence[str]) -> dict[int, str]:
    return {n: cell for n, cell in enumerate(new) if cell != (old[n] if n < len(old) else "")}


def changed_rows(edition: Edition, old: Sequence[Sequence[str]], new: Sequence[Sequence[str]]) -> list[Row]:
    """The rows of an edition. ``old`` and ``new`` are the cells of its edited pieces, as they are written."""
    changes, records = map(differing, old, new), edition.scan.records
    return [
        Row(None if p.record is None else records[p.record].place, next(changes) if p.is_edited else {})
        for p in edition.pieces
    ]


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
    text, raw, mark, width = source.text, Text(source), table.separator, len(table.names)
    cells = {place: sheets.raw_cells(text, place, mark) for place in (table.place, *places)}
    ends = {place: place + len(mark.join(own)) for place, own in cells.items()}
    has_quotes = all(cell.startswith('"') for cell in cells[table.place])

    def line(row: Row) -> str:
        if row.place is not None and not (row.cells or added):
            return raw.copied(row.place, ends[row.place])
        own = [] if row.place is None else cells[row.place]
        own = [*own, *[""] * width][:width] + [""] * len(added) + own[width + len(added) :]
        for n, cell in row.cells.items():
            is_quoted = own[n].startswith('"') or (has_quotes and cell)
            own[n] = '"' + cell.replace('"', '""') + '"' if is_quoted else sheets.quoted(cell, mark)
        return raw.fresh(mark.join(own))

    yield raw.mark + raw.copied(0, table.place)
    last = table.place
    yield line(Row(last, dict(enumerate(added, width)))) if table.number >= 0 else ""
    starts = [table.place] * (table.number >= 0) + list(places)
    gaps = {above: raw.copied(ends[above], below) for above, below in zip(starts, starts[1:], strict=False)}
    for number, row in enumerate(rows):
        yield gaps.get(last, raw.line_end) * bool(number or table.number >= 0) + line(row)
        last = -1 if row.place is None else row.place
    yield raw.copied(ends[starts[-1]], len(text))


def changed_table(
    source: Source, table: sheets.Table, places: Sequence[int], rows: Sequence[Row], added: Sequence[str] = ()
) -> bytes | None:
    """The file with these rows in place of those at ``places``, and with columns of the ``added`` names."""
    if not table.separator:
        heading = Row(table.place, dict(enumerate(added, len(table.names))))
        return changed_workbook(source, places, rows, heading)
    return Text(source).encoded("".join(_lines(source, table, places, rows, added)))
