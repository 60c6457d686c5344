"""Word lists: a table of morphemes with their glosses and tags."""

import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import NamedTuple

from more_itertools import map_reduce

from treegloss.formats.base import (
    DICTIONARIES,
    Format,
    FormatError,
    Header,
    Located,
    Malformed,
    never,
    one_line,
)
from treegloss.formats.dictionaries.fields import MAX_CELL, MAX_ENTRIES
from treegloss.formats.io import sheets
from treegloss.formats.io.source import Source
from treegloss.formats.verbatim.cells import changed_table, narrowed
from treegloss.formats.verbatim.xml.workbooks import Row
from treegloss.glosses.dictionary import LexicalEntry, Sense
from treegloss.glosses.sentence import Entry
from treegloss.glosses.spelling import nfc

SAMPLE = 200
"""So many rows tell a word list from a text."""
COLUMNS = {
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


def _columns(table: sheets.Table) -> dict[str, int]:
    keys = list(map(sheets.key, table.names))
    found = {
        field: [keys.index(k) for k in map(sheets.key, names) if k in keys]
        for field, names in COLUMNS.items()
    }
    return {field: places[0] for field, places in found.items() if places}


def _entry(row: dict[str, str], place: int) -> Entry:
    entry = Entry(row["form"], row.get("gloss", ""), row.get("pos", ""), note=row.get("note", ""))
    if any(len(cell) > MAX_CELL for cell in (entry.form, entry.gloss, entry.pos)):
        raise Malformed(place, f"A cell has over {MAX_CELL:,} characters.")
    if any(
        cell.startswith('"') and cell.count('"') == 1 and len(cell) > 1 for cell in (entry.form, entry.gloss)
    ):
        raise Malformed(place, "A quotation mark opens a cell, but none ends it. Remove it, or add one.")
    return entry


def _table(source: Source) -> sheets.Table | None:
    known = {sheets.key(name) for names in COLUMNS.values() for name in names}
    return (
        sheets.find_table(source, known.__contains__) if sheets.is_workbook(source) or source.text else None
    )


def is_word_list(source: Source) -> bool:
    """Whether a table is more likely a word list than glossed text.

    It has the columns of one and no others, and most of its forms are single morphemes. Under the heading
    “word” stands a text.
    """
    try:
        if not (table := _table(source)) or not {"gloss", "pos"} & (columns := _columns(table)).keys():
            return False
        keys = [*map(sheets.key, table.names)]
        others = {key for at, key in enumerate(keys) if at not in columns.values()}
        if "form" not in columns or "word" in keys or others - {"", "count"}:
            return False
        first = [cells[columns["form"]] for _, cells in islice(table.rows(source.warn), SAMPLE)]
    except (FormatError, Malformed):
        return False
    return 2 * sum(not re.search(r"\S[-=\s]\S", form) for form in first) > len(first)


def _rows(source: Source) -> dict[Entry, int]:
    """The rows, without repeats, each with its place."""
    table = _table(source)
    columns = _columns(table) if table else {}
    if not (table and "form" in columns and columns.keys() & {"gloss", "pos"}):
        cause = (
            "No header was found. Put one above the entries, with the columns “form” and “gloss” (or “pos”)."
        )
        raise FormatError(cause, source.name)
    entries: dict[Entry, int] = {}
    formless = []
    try:
        for place, cells in table.rows(source.warn):
            row = {field: one_line(cells[at]) for field, at in columns.items()}
            if row["form"].strip("-=~<>`"):
                entries.setdefault(_entry(row, place), place)
            elif any(row.values()):
                formless.append(place)
            if len(entries) > MAX_ENTRIES:
                raise Malformed(place, f"The list has over {MAX_ENTRIES:,} entries.")
    except Malformed as error:
        raise source.error(error.offset, str(error)) from None
    if formless:
        source.warn(formless[0], f"Rows with no form were left out ({len(formless):,}).")
    return entries


def read_word_list(data: bytes | str, name: str) -> tuple[list[Entry], list[str]]:
    """The rows, without repeats, and the warnings."""
    source = Source(data, name)
    return list(_rows(source)), source.notes.warnings


def write_word_list(entries: Iterable[Entry], separator: str = ",") -> str:
    """The entries as a table. It starts with a byte order mark, without which Excel does not read UTF-8."""
    rows = chain([Entry._fields], (tuple(map(str, entry)) for entry in entries))
    text = "".join(map(str, sheets.write_table(rows, "csv" if separator == "," else "tsv")))
    return "\ufeff" + text.removeprefix("\ufeff")


def _read(source: Source) -> Located:
    """An entry for each form, with a sense for each of its rows."""
    forms: dict[str, list[tuple[int, LexicalEntry]]] = {}
    for row, place in _rows(source).items():
        forms.setdefault(row.form, []).append((place, LexicalEntry.from_row(row)))
    for rows in forms.values():
        senses = tuple(dict.fromkeys(entry.senses[0] for _, entry in rows))
        note = "\n".join(dict.fromkeys(entry.note for _, entry in rows if entry.note))
        yield rows[0][0], rows[0][1]._replace(senses=senses, note=note)


def _lines(entries: Iterable[LexicalEntry]) -> Iterator[Entry]:
    return (
        Entry(entry.marked, sense.gloss, sense.pos, note=entry.note)
        for entry in entries
        for sense in entry.senses or [Sense()]
    )


def _write(entries: Collection[LexicalEntry], header: Header, separator: str = ",") -> Iterator[str]:
    yield write_word_list(_lines(entries), separator)


def _key(line: Entry) -> tuple[str, ...]:
    return tuple(map(nfc, (LexicalEntry.from_row(line).marked, line.gloss, line.pos)))


class _Kept(NamedTuple):
    """A row of the file, or a new one, with what it said and what it is to say."""

    place: int | None
    old: Entry
    new: Entry


def _paired(lines: dict[int, Entry], wanted: dict[tuple[str, ...], Entry]) -> Iterator[_Kept]:
    """A row whose sense has gone is taken by a new one of its word. The other new ones come last."""
    had, new = set(map(_key, lines.values())), dict[str, list[Entry]]()
    for key in (key for key in wanted if key not in had):
        new.setdefault(key[0], []).append(wanted[key])
    for place, line in lines.items():
        key = _key(line)
        if not line.form.strip("-=~<>`"):
            yield _Kept(place, line, line)
        elif key in wanted or new.get(key[0]):
            yield _Kept(place, line, wanted.get(key) or new[key[0]].pop(0))
    yield from (_Kept(None, Entry("", ""), line) for left in new.values() for line in left)


def _of_word(rows: Sequence[_Kept], ranks: dict[tuple[str, ...], int]) -> Iterator[_Kept]:
    """A word's rows in the order of its senses. They keep their notes, if those add up to its note."""
    order = [*dict.fromkeys(ranks.get(_key(row.new), 0) for row in rows)]
    if order != sorted(order):
        rows = sorted(rows, key=lambda row: ranks.get(_key(row.new), 0))
    notes = {nfc(row.old.note) for row in rows} - {""}
    is_noted = notes == set(nfc(rows[0].new.note).splitlines())
    return (row._replace(new=row.new._replace(note=row.old.note)) if is_noted else row for row in rows)


def revised(source: Source, entries: Iterable[LexicalEntry]) -> bytes | None:
    """A word list with the rows that stay where they were, and the new ones below."""
    if not (table := _table(source)):
        return None
    columns, width = _columns(table), len(table.names)
    lines = {
        place: _entry({field: one_line(cells[at]) for field, at in columns.items()}, place)
        for place, cells in table.rows()
    }
    wanted = {_key(line): line for line in _lines(entries)}
    found, ranks = list(_paired(lines, wanted)), {key: rank for rank, key in enumerate(wanted)}
    words = map_reduce(found, lambda row: _key(row.new)[0], reducefunc=lambda rows: _of_word(rows, ranks))
    columns |= {field: width + n for n, field in enumerate(COLUMNS) if field not in columns}

    def changed(place: int | None, old: Entry, new: Entry) -> Row:
        said = ((*_key(line), nfc(line.note)) for line in (old, new))
        fields = (field for field, was, now in zip(COLUMNS, *said, strict=True) if was != now)
        return Row(place, {columns[field]: getattr(new, field) for field in fields})

    rows = [changed(*next(words[_key(row.new)[0]])) for row in found]
    added, rows = narrowed([*table.names, *COLUMNS], width, rows)
    return changed_table(source, table, [*lines], rows, added) if lines else None


FORMAT = Format("word-list", "Word list (CSV)", (".csv",), never, _read, _write, DICTIONARIES)
