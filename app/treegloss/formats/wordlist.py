"""Word lists: a table of morphemes with their glosses and tags, as CSV or TSV."""

import csv
import io
import re
from collections.abc import Iterable
from itertools import islice

from treegloss.formats.base import FormatError, from_spreadsheet, lines, one_line, spreadsheet_safe
from treegloss.formats.source import Source
from treegloss.glosses.sentence import Entry

MAX_ENTRIES = 200_000
MAX_CELL = 1_000
_SEPARATORS = "\t,;|"
_COLUMNS = {
    "form": (
        "form",
        "morpheme",
        "morph",
        "lexeme",
        "lexeme form",
        "headword",
        "lemma",
        "word",
        "entry",
        "lx",
    ),
    "gloss": ("gloss", "glosses", "ge", "meaning", "english", "translation", "definition"),
    "pos": ("pos", "part of speech", "category", "word class", "tag", "ps"),
    "note": ("note", "notes", "comment", "comments", "nt"),
}


def _header(text: str) -> tuple[int, str, dict[str, int]] | None:
    """The offset, separator and columns of a header among the first lines."""
    for offset, line in islice(lines(text), 10):
        for separator in _SEPARATORS:
            cells = text[offset : offset + len(line) + 100].partition("\n")[0].split(separator)
            names = [" ".join(re.split(r"[\s_-]+", cell.strip(' "\xa0').lower())) for cell in cells]
            columns = {
                field: next(names.index(name) for name in known if name in names)
                for field, known in _COLUMNS.items()
                if any(name in names for name in known)
            }
            if "form" in columns and columns.keys() & {"gloss", "pos"}:
                return offset, separator, columns
    return None


def read_word_list(data: bytes | str, name: str) -> tuple[list[Entry], list[str]]:
    """The entries, without repeats, and the warnings."""
    source = Source(data, name)
    if not (header := _header(source.text)):
        cause = (
            "No header was found. Put one above the entries, with the columns “form” and “gloss” (or “pos”)."
        )
        raise FormatError(cause, name)
    start, separator, columns = header
    above = source.line(start) - 1
    reader = csv.reader(
        io.StringIO(source.text[start:]), delimiter=separator, skipinitialspace=True, strict=True
    )
    entries: dict[Entry, None] = {}
    formless, line = [], above + 1
    try:
        names = next(reader)
        for cells in reader:
            line = above + reader.line_num
            if any(cell.strip() for cell in cells[len(names) :]):
                cause = f"The row has {len(cells)} cells, but the header has {len(names)}."
                raise FormatError(
                    f"{cause} Put quotation marks around a cell that holds “{separator}”.", name, line
                )
            row = {
                field: from_spreadsheet(one_line(cells[at]))
                for field, at in columns.items()
                if at < len(cells)
            }
            if any(len(row.get(field, "")) > MAX_CELL for field in ("form", "gloss", "pos")):
                raise FormatError(f"A cell has over {MAX_CELL:,} characters.", name, line)
            if row.get("form") in ("#NAME?", "#VALUE!"):
                cause = "A spreadsheet has taken this form for a formula. Type an apostrophe before the form."
                raise FormatError(cause, name, line)
            if not row.get("form", "").strip("-=~<>`"):
                formless += [line] * any(row.values())
            elif cells != names:
                entries[
                    Entry(row["form"], row.get("gloss", ""), row.get("pos", ""), note=row.get("note", ""))
                ] = None
            if len(entries) > MAX_ENTRIES:
                raise FormatError(f"The list has over {MAX_ENTRIES:,} entries.", name, line)
    except csv.Error as error:
        cause = "A quotation mark opens a cell, but none ends it. Inside such a cell, write it twice."
        raise FormatError(
            cause if "limit" not in str(error) else "A cell is too long.", name, line + 1
        ) from error
    warnings = source.warnings
    if formless:
        warnings.append(
            str(FormatError(f"Rows with no form were left out ({len(formless):,}).", name, formless[0]))
        )
    return list(entries), warnings


def write_word_list(entries: Iterable[Entry], separator: str = ",") -> str:
    """It starts with a byte order mark, without which Excel does not read UTF-8."""
    file = io.StringIO()
    writer = csv.writer(file, delimiter=separator)
    writer.writerow(Entry._fields)
    writer.writerows([spreadsheet_safe(str(cell)) for cell in entry] for entry in entries)
    return "\ufeff" + file.getvalue()
