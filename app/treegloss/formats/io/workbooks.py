"""The cells of an xlsx workbook, as text."""

import datetime
import io
import re
import warnings
import zipfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache, partial
from itertools import islice
from typing import Any

from treegloss.formats.base import MAX_BYTES, Line, Malformed
from treegloss.formats.io.markup import clean
from treegloss.formats.io.packs import intact, saved
from treegloss.formats.io.source import HEAD, Source

MAX_COLUMNS = 1_000
MAX_ROWS = 2**20
MAX_SHEETS = 200
MAX_CELLS = 10_000_000
"""The most cells in a sheet, with the empty ones to the left of a cell that is used."""

Row = tuple[int, list[str]]
"""A place, and cells."""


def is_workbook(source: Source) -> bool:
    return not source.is_text and source.data.startswith(b"PK\3\4") and b"xl/workbook.xml" in source.data


@contextmanager
def _sound() -> Iterator[None]:
    """Report any error as damage: openpyxl has no exception of its own for that, and raises nearly any."""
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    except Exception as error:
        raise Malformed(-1, "The workbook is damaged. Open it in a spreadsheet and save it again.") from error


def _check(source: Source) -> None:
    with intact(source.name), zipfile.ZipFile(io.BytesIO(source.data)) as archive:
        if sum(info.file_size for info in archive.infolist()) > MAX_BYTES:
            raise Malformed(-1, f"The workbook unpacks to over {MAX_BYTES // 2**20} MB. Split it up.")
        for info in archive.infolist():
            with archive.open(info) as part:
                if b"<!DOCTYPE" in part.read(HEAD).replace(b"\0", b""):
                    raise Malformed(-1, "The workbook declares XML entities, which are not loaded.")


def _text(value: Any) -> str:
    if isinstance(value, datetime.datetime) and value.time() == datetime.time():
        return value.date().isoformat()
    if isinstance(value, bool):
        return str(value).upper()
    return "" if value is None else f"{value:.15g}" if isinstance(value, float) else str(value)


def sheets(source: Source) -> dict[str, Callable[[], Iterator[Row]]]:
    """For each visible sheet, a function that gives its rows."""
    from openpyxl import load_workbook

    @cache
    def book(computed: bool) -> Any:
        with _sound():
            return load_workbook(
                io.BytesIO(source.data), read_only=True, data_only=computed, keep_links=False
            )

    def cells(name: str, computed: bool) -> Iterator[Any]:
        sheet = book(computed)[name]
        source.rows = max(source.rows, sheet.max_row or 0)
        sheet.reset_dimensions()
        found = islice(sheet.iter_rows(), MAX_ROWS)
        while True:
            with _sound():
                batch = list(islice(found, 64))
            if not batch:
                return
            yield from batch

    def rows(name: str) -> Iterator[Row]:
        results = enumerate(cells(name, True), 1)
        size = 0
        for number, row in enumerate(cells(name, False), 1):
            if (size := size + len(row)) > MAX_CELLS:
                raise Malformed(Line(number), f"The sheet has over {MAX_CELLS:,} cells. Split it up.")
            values = [cell.value for cell in row]
            if formulas := [n for n, cell in enumerate(row) if cell.data_type == "f"]:
                computed = next(cells for n, cells in results if n == number)
                for n in formulas:
                    if computed[n].value is not None and computed[n].data_type != "e":
                        values[n] = computed[n].value
                    else:
                        # A spreadsheet makes “=ka” a formula as it is, and “-lar” by putting “=” before it.
                        values[n] = re.sub("^=(?=[-+])", "", str(getattr(values[n], "text", values[n])))
            yield Line(number), list(map(_text, values))

    _check(source)
    visible = [sheet.title for sheet in book(False).worksheets if sheet.sheet_state == "visible"]
    if len(visible) > MAX_SHEETS:
        raise Malformed(-1, f"The workbook has over {MAX_SHEETS} sheets. Split it up.")
    return {name: partial(rows, name) for name in visible}


def write(rows: Iterable[Sequence[str | int]], title: str = "Sentences") -> Iterator[bytes]:
    """A workbook in which every string is text, and stays so when it is edited."""
    from openpyxl import Workbook
    from openpyxl.cell import WriteOnlyCell

    book = Workbook(write_only=True)
    sheet = book.create_sheet(title)
    sheet.freeze_panes = "A2"

    def cell(text: str) -> Any:
        made = WriteOnlyCell(sheet, clean(text))
        made.data_type, made.number_format = "s", "@"
        return made

    for row in rows:
        sheet.append([value if isinstance(value, int) else cell(value) if value else None for value in row])
    return saved(book.save)
