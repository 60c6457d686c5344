"""Entries as a zipped dataset: each in its original row, changed only where the entry differs."""

import copy
import csv
import io
import json
import math
import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence

from treegloss.formats.base import Header
from treegloss.formats.dictionaries import fields
from treegloss.formats.dictionaries.cldf import rows
from treegloss.formats.dictionaries.cldf.reading import NAME, POSITION, RECORD
from treegloss.formats.dictionaries.cldf.rows import ENTRIES, POS, SENSES, Columns, Row, Slot
from treegloss.formats.io import csvw, packs
from treegloss.formats.io.csvw import Json
from treegloss.formats.io.tabular import csv_text
from treegloss.glosses.dictionary import LexicalEntry, Sense

METADATA = "Dictionary-metadata.json"
_UNKNOWN = "und"
_DIALECT = {"commentPrefix": None}
_FILE = re.compile(r"(?:\w[\w .-]*/)*\w[\w .-]*")


class _Table:
    def __init__(
        self, component: str, metadata: Json, language: str, parts: Iterable[LexicalEntry | Sense]
    ) -> None:
        if not (description := csvw.component(metadata, component)):
            metadata["tables"].append(description := rows.usual_table(component))
        self.columns = Columns(component, description, language)
        for role in rows.REQUIRED[component]:
            self.columns.column(role)
        self.ids: set[str] = set()
        self._reserved = {part.id for part in parts if fields.kept(part.extra, RECORD)}

    def row(self, part: LexicalEntry | Sense) -> Row:
        """The row that an entry or a sense came in, or a new one, with an ID that no other has."""
        row: Row = json.loads(fields.kept(part.extra, RECORD) or "{}")
        id = self.columns.get(row, rows.ID)
        if not id or id in self.ids:
            id = re.sub(r"[^a-zA-Z0-9_-]", "_", part.id) or f"{self.columns.component[0]}{len(self.ids) + 1}"
            while id in self.ids or id in self._reserved:
                id = f"{id}-{len(self.ids) + 1}"
        self.ids.add(id)
        self.columns.set(row, rows.ID, id)
        # A row from another dataset may have columns that this one lacks. They come back as further fields.
        known = set(map(rows.title, self.columns.described))
        return {name: text for name, text in row.items() if name in known}

    def update(
        self, row: Row, old: Mapping[Slot, str], new: Mapping[Slot, str], part: LexicalEntry | Sense
    ) -> None:
        for role, language in {**new, **old}:
            text = new.get((role, language), "")
            is_lacking = role == rows.DESCRIPTION and not self.columns.get(row, role)
            if is_lacking or text != old.get((role, language), ""):
                self.columns.set(row, role, text, language)
        for name, text in fields.further(part.extra, tuple(self.columns.further(row))):
            self.columns.add_further(row, name, text)


def _set_tags(entry: Row, senses: Sequence[Row], tags: Sequence[str], own: Columns, below: Columns) -> None:
    """Give the entry the part of speech that its senses share, or else each sense its own."""
    if [below.get(row, POS) or own.get(entry, POS) for row in senses] != list(tags):
        shared = tags[0] if len(set(tags)) == 1 else ""
        own.set(entry, POS, shared)
        for row, tag in zip(senses, tags, strict=True):
            below.set(row, POS, "" if shared else tag)


def _rows(
    entries: Sequence[LexicalEntry], own: _Table, below: _Table, language: str
) -> tuple[list[Row], list[Row]]:
    entry_rows, placed = [], list[tuple[float, Row]]()
    for entry in entries:
        entry_rows.append(row := own.row(entry))
        own.columns.set(row, rows.LANGUAGE, own.columns.get(row, rows.LANGUAGE) or language)
        sense_rows = list(map(below.row, entry.senses))
        _set_tags(row, sense_rows, [sense.pos for sense in entry.senses], own.columns, below.columns)
        own.update(row, rows.entry_cells(rows.entry_of(row, own.columns)), rows.entry_cells(entry), entry)
        for sense, cells in zip(entry.senses, sense_rows, strict=True):
            below.columns.set(cells, rows.ENTRY, own.columns.get(row, rows.ID))
            old = rows.sense_cells(rows.sense_of(cells, below.columns, ""), below.columns)
            below.update(cells, old, rows.sense_cells(sense, below.columns), sense)
        positions = sorted(float(fields.kept(sense.extra, POSITION) or math.inf) for sense in entry.senses)
        placed += zip(positions, sense_rows, strict=True)
    return entry_rows, [row for _, row in sorted(placed, key=lambda pair: pair[0])]


def _prune(table: Json, found: list[Row], ids: Mapping[tuple[str, str], set[str]]) -> bool:
    """Take references to deleted entries and senses out of some rows, and say whether there were any."""
    columns = {column.get("name"): column for column in csvw.schema(table, "columns")}
    is_changed = False
    for _, own, url, target in csvw.foreign_keys(table):
        if (column := columns.get(own)) is None or (known := ids.get((url, target))) is None:
            continue
        name, separator = rows.title(column), column.get("separator") or "\0"
        for row in found:
            if row.get(name) and not known.issuperset(values := row[name].split(separator)):
                row[name], is_changed = separator.join(value for value in values if value in known), True
    return is_changed


def _text(metadata: Json, table: Json, found: Sequence[Row], line_end: str) -> str:
    names = list(map(rows.title, csvw.schema(table, "columns")))
    cells = ([row.get(name, "").replace("\0", " ") for name in names] for row in found)
    if table.get("dialect", metadata.get("dialect", _DIALECT)) != _DIALECT:
        table["dialect"] = _DIALECT
    table["dc:extent"] = len(found)
    return csv_text([names, *cells], lineterminator=line_end)


def _link(own: Columns, below: Columns) -> None:
    """Describe the keys and properties of tables that had no metadata."""
    for columns in (own, below):
        columns.description["tableSchema"]["primaryKey"] = [columns.column(rows.ID)]
        columns.name_properties()
    reference = {"resource": own.description["url"], "columnReference": [own.column(rows.ID)]}
    key = {"columnReference": [below.column(rows.ENTRY)], "reference": reference}
    below.description["tableSchema"]["foreignKeys"] = [key]


def write(entries: Collection[LexicalEntry], header: Header) -> Iterator[bytes]:
    kept, language = header.get(NAME, {}), fields.gloss_language(header)
    files = {url: text for url, text in kept.get("files", {}).items() if _FILE.fullmatch(url)}
    line_end = kept.get("line end", "\r\n")
    metadata: Json = {"@context": csvw.CONTEXT, "dc:conformsTo": f"{csvw.TERMS}Dictionary"}
    metadata |= {"tables": []} if kept.get("name") else {"dialect": _DIALECT, "tables": []}
    metadata |= copy.deepcopy(kept.get("metadata", {}))
    whole = [fields.completed(entry, language) for entry in entries]
    own = _Table(ENTRIES, metadata, language, whole)
    below = _Table(SENSES, metadata, language, (sense for entry in whole for sense in entry.senses))
    found = _rows(whole, own, below, str(header.get(fields.OBJECT_LANGUAGE) or _UNKNOWN))
    main = [own.columns.description, below.columns.description]
    others = [table for table in csvw.objects(metadata["tables"]) if table.get("url") in files]
    metadata["tables"] = [table for table in metadata["tables"] if table in main or table in others]
    ids = {(one.columns.description["url"], one.columns.column(rows.ID)): one.ids for one in (own, below)}
    files = {url: text.replace("\n", line_end) for url, text in files.items()}
    for table in others:
        other_rows = list(csv.DictReader(io.StringIO(files[table["url"]], newline="")))
        if _prune(table, other_rows, ids):
            files[table["url"]] = _text(metadata, table, other_rows, line_end)
    for table, table_rows in zip(main, found, strict=True):
        _prune(table, table_rows, ids)
        files[table["url"]] = _text(metadata, table, table_rows, line_end)
    for table in metadata["tables"]:
        for key, _, url, _ in csvw.foreign_keys(table):
            if url not in files:
                table["tableSchema"]["foreignKeys"].remove(key)
    if not kept.get("name") and not csvw.schema(main[1], "foreignKeys"):
        _link(own.columns, below.columns)
    files[kept.get("name") or METADATA] = json.dumps(metadata, ensure_ascii=False, indent=2) + "\n"
    return packs.zipped((url, [text]) for url, text in files.items())
