"""Tables with a header, as people save them: CSV with any separator, TSV and xlsx."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache, partial
from itertools import islice
from typing import NamedTuple

from treegloss.formats.base import Malformed, Warn, from_spreadsheet, spreadsheet_safe
from treegloss.formats.io import workbooks
from treegloss.formats.io.source import Source
from treegloss.formats.io.workbooks import MAX_COLUMNS, Row, is_workbook
from treegloss.wording import counted

__all__ = ["Table", "find_table", "is_workbook", "key", "read_table", "write_table"]

SEPARATORS = "\t,;|"
_NEEDS_QUOTES = {one: re.compile(rf'[\n\r{one}]|^\s*"' + '|"|;' * (one != "\t")) for one in SEPARATORS}
_MARKS = re.compile(r"[\s_.-]")
MARKDOWN_RULE = re.compile(r"(?m)^ *+\|? *+:?-{2,}+:? *+(?:\| *+:?-{2,}+:? *+)++\|? *+$")
"""The line under the header of a table in Markdown."""
_TOP = 30
"""How many rows are searched for the header."""
_ERRORS = frozenset({"#NAME?", "#VALUE!", "#REF!", "#ERROR!"})


def key(name: str) -> str:
    """A column's name without case, spaces and marks.

    >>> key("Sent_ID"), key(" Free translation")
    ('sentid', 'freetranslation')
    """
    return _MARKS.sub("", name).casefold()


def _cell(separator: str) -> re.Pattern[str]:
    """A cell, with or without quotation marks, and what ends it.

    Not the csv module, because a quotation mark is often a token here. It quotes a cell only if its partner
    ends the cell. Over several lines, or between tabs, it must also stand directly before a word.
    """
    inline = r'"(?:[^"\n]|"")*+"|' if separator != "\t" else r'"(?="")(?:[^"\n]|"")*+"|'
    quoted = rf'{inline}"(?! )(?:[^"]|""){{0,40000}}+"'
    return re.compile(rf" *+(?:({quoted}) *+|([^\n{separator}]*+))([\n{separator}]|\Z)")


def raw_cells(text: str, at: int, separator: str) -> list[str]:
    """The cells of the row that starts here, as they are written."""
    cell, cells = _cell(separator), []
    while match := cell.match(text, at):
        cells.append(match[0].removesuffix(match[3]))
        at = match.end()
        if match[3] != separator:
            break
    return cells


def text_rows(text: str, separator: str) -> Iterator[Row]:
    """The offset and the cells of each row."""
    cell = _cell(separator)
    at = start = 0
    cells: list[str] = []
    while (at < len(text) or cells) and (match := cell.match(text, at)):
        cells.append(match[1][1:-1].replace('""', '"') if match[1] else match[0].removesuffix(match[3]))
        at = match.end()
        if match[3] != separator:
            yield start, cells
            start, cells = at, []
        elif len(cells) > 20 * MAX_COLUMNS:
            raise Malformed(start, f"The row has over {MAX_COLUMNS:,} cells.")


class Table(NamedTuple):
    names: list[str]
    """The columns' names as written, but never empty or repeated."""
    place: int
    score: int
    """How many of the names are known."""
    separator: str
    """What separates the cells; empty in a workbook."""
    number: int
    """The number of rows above the header, not counting empty ones; -1 if there is no header."""
    raw: Callable[[], Iterator[Row]]
    is_guarded: bool = True
    """Whether an apostrophe before a hyphen is a guard against spreadsheets, and no part of the text."""

    def rows(self, warn: Warn = lambda place, message: None, spill: bool = False) -> Iterator[Row]:
        """The rows below the header that are not empty, each with a cell for every name.

        With ``spill``, a row's surplus cells are taken for the rest of its last column.
        """
        rows = _filled(self.raw())
        header = _trimmed(next(islice(rows, self.number, None))[1]) if self.number >= 0 else []
        width, drops_empty_ends = len(self.names), cache(self._drops_empty_ends)
        for place, cells in rows:
            if self.separator and len(cells) < width:
                if not drops_empty_ends():
                    cause = f"The row has {counted(len(cells), 'cell')}, but the header has {width}."
                    raise Malformed(place, f"{cause} {self._adding} wherever a cell is missing or empty.")
                cause = "A row has fewer cells than the header, and its last columns were taken to be empty."
                warn(place, f"{cause} If another cell is missing, {self._adding.lower()} there.")
            if spill and self.separator and len(_trimmed(cells)) > width:
                cells[width - 1 :] = [self.separator.join(cells[width - 1 :])]
            if (cells := _trimmed(cells)) == header:
                continue
            if len(cells) > width:
                cause = f"The row has {len(cells)} cells, but the header has {width}."
                remedy = f"Put quotation marks around a cell that holds “{self.separator}”."
                raise Malformed(place, f"{cause} {remedy if self.separator else 'Name every column.'}")
            if not _ERRORS.isdisjoint(cells):
                cause = f"A spreadsheet has taken a cell for a formula ({min(_ERRORS & set(cells))})."
                raise Malformed(place, f"{cause} Type its text again, after an apostrophe.")
            if self.separator and self.is_guarded:
                cells = [from_spreadsheet(cell) if cell[:1] == "'" else cell for cell in cells]
            yield place, cells + [""] * (width - len(cells))

    @property
    def _adding(self) -> str:
        return "Add a tab" if self.separator == "\t" else f"Add “{self.separator}”"

    def _drops_empty_ends(self) -> bool:
        """Whether short rows are the file's habit, and lack only empty cells at their ends.

        Then no row ends in an empty cell, and several are short or an editor may have stripped their tabs. In
        any other file a short row may lack a cell anywhere, which would shift those after it.
        """
        width, short = len(self.names), 0
        for _, cells in islice(_filled(self.raw()), self.number + 1, None):
            if not cells[-1].strip() and len(cells) <= width:
                return False
            short += len(cells) < width
        return short > 1 or self.separator == "\t"

    def headless(self) -> "Table":
        """The same table, if its first row is data."""
        return self._replace(names=_unique([""] * len(self.names)), number=-1)

    def widths(self) -> list[int]:
        """The numbers of cells, empty or not, that the first rows have."""
        return [len(cells) for _, cells in islice(_filled(self.raw()), self.number, self.number + _TOP)]

    def is_even(self) -> bool:
        """Whether most of the first rows have as many cells as the header."""
        header, *others = self.widths()
        return 2 * others.count(header) >= len(others)

    def samples(self, column: int, count: int = 3) -> tuple[str, ...]:
        rows = islice(_filled(self.raw()), self.number + 1, self.number + 1 + _TOP)
        values = (cells[column].strip() for _, cells in rows if column < len(cells))
        return tuple(from_spreadsheet(value)[:200] for value in islice(filter(None, values), count))


def _trimmed(cells: list[str]) -> list[str]:
    cells = [cell.strip() for cell in cells]
    while cells and not cells[-1]:
        cells.pop()
    return cells


def _filled(rows: Iterable[Row]) -> Iterator[Row]:
    return (row for row in rows if any(map(str.strip, row[1])))


def _unique(cells: list[str]) -> list[str]:
    names: dict[str, None] = {}
    for number, cell in enumerate(cells, 1):
        name = from_spreadsheet(cell.strip()) or f"column {number}"
        while name in names:
            name = f"{name} {number}"
        names[name] = None
    return list(names)


def _best(
    raw: Callable[[], Iterator[Row]], top: Iterable[Row], separator: str, known: Callable[[str], object]
) -> tuple[tuple[int, int, int], Table] | None:
    """The row with the most known names or, failing that, the first that is as wide as most are."""
    rows = list(islice(_filled(top), _TOP))
    if not rows:
        return None
    usual, agreeing = Counter(len(cells) for _, cells in rows).most_common(1)[0]
    fullest = max(sum(bool(cell.strip()) for cell in cells) for _, cells in rows)

    def rank(number: int) -> tuple[int, bool]:
        names = {key(cell) for cell in rows[number][1][:MAX_COLUMNS]} - {""}
        score = sum(bool(known(name)) for name in names)
        # Further down, one known word in a row is more likely to be data.
        is_lone = score == 1 and any(len(_trimmed(cells)) > 1 for _, cells in rows[:number])
        return 0 if is_lone else score, len(rows[number][1]) >= usual and 2 * len(names) > fullest

    number = max(range(len(rows)), key=rank)
    place, cells = rows[number]
    below = max((len(_trimmed(row)) for _, row in rows[number:]), default=0)
    width = min(len(cells), below) if separator else below
    table = Table(_unique([*cells, *[""] * width][:width]), place, rank(number)[0], separator, number, raw)
    return (table.score, agreeing * (usual > 1), width), table


def _candidates(source: Source, known: Callable[[str], object]) -> dict[str, Table]:
    """A table for each sheet, or for each separator, the likeliest first."""
    if is_workbook(source):
        found = {
            name: _best(partial(_resumed, top, raw), top, "", known)
            for name, raw in workbooks.sheets(source).items()
            for top in [list(islice(_filled(raw()), 2 * _TOP + 1))]
        }
    else:
        # Those that the text lacks give the same table, but for the tab, which has other rules for quoting.
        alike = [mark for mark in SEPARATORS[1:] if mark not in source.head][1:]
        found = {
            mark: _best(partial(_all_rows, source, mark), text_rows(source.head, mark), mark, known)
            for mark in SEPARATORS
            if mark not in alike
        }
    ranked = [(name, *best) for name, best in found.items() if best]
    ranked.sort(key=lambda item: item[1] if item[2].separator else item[1][:1], reverse=True)
    return {name: table for name, _, table in ranked}


def _all_rows(source: Source, separator: str) -> Iterator[Row]:
    return text_rows(source.text, separator)


def _resumed(top: list[Row], raw: Callable[[], Iterator[Row]]) -> Iterator[Row]:
    """A sheet's rows, of which the first are kept: they are wanted several times, and are slow to get."""
    yield from ((place, list(cells)) for place, cells in top)
    yield from islice(_filled(raw()), len(top), None)


def find_table(source: Source, known: Callable[[str], object]) -> Table | None:
    """The likeliest table, for recognising a file. ``known`` is given the ``key`` of a name."""
    if known not in source.tables:
        try:
            table = next(iter(_candidates(source, known).values()), None)
            is_markdown = table and table.separator == "|" and MARKDOWN_RULE.search(source.head)
            source.tables[known] = None if is_markdown else table
        except Malformed:
            source.tables[known] = None
    return source.tables[known]


def read_table(source: Source, known: Callable[[str], object], has_header: bool = True) -> Table:
    """The table to read. The user may choose the sheet, and hears of what is passed over."""
    tables = _candidates(source, known) if is_workbook(source) or source.text else {}
    if not tables:
        raise Malformed(-1, "The table is empty.")
    name, table = next(iter(tables.items()))
    if not table.separator and len(tables) > 1:
        name = source.option("sheet", name, {name: name for name in tables})
        source.warn(-1, f"The workbook has {len(tables)} sheets, and only “{name}” was read.")
        table = tables[name]
    if len(table.names) > MAX_COLUMNS:
        raise Malformed(table.place, f"The table has over {MAX_COLUMNS:,} columns.")
    if not has_header:
        return table.headless()
    if table.number:
        source.warn(-1, "The lines above the table's header were left out.")
    return table


def quoted(cell: str, separator: str) -> str:
    """The cell, in quotation marks if it needs them."""
    return '"' + cell.replace('"', '""') + '"' if _NEEDS_QUOTES[separator].search(cell) else cell


def write_table(rows: Iterable[Sequence[str]], kind: str) -> Iterator[str | bytes]:
    """The rows as csv, tsv or xlsx. No cell can become a formula, and ``Table.rows`` gives each back.

    CSV starts with a byte order mark, without which Excel does not read UTF-8.
    """
    if kind == "xlsx":
        yield from workbooks.write(rows)
        return
    separator = "," if kind == "csv" else "\t"
    yield "\ufeff" * (kind == "csv")
    for row in rows:
        cells = (spreadsheet_safe(cell.replace("\0", " ").strip()) for cell in row)
        yield separator.join([quoted(cell, separator) for cell in cells]) + "\n"
