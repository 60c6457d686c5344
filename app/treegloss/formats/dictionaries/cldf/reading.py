"""The entries of a dataset, with or without its metadata. Each entry and sense keeps its row."""

import json
import re
from pathlib import PurePosixPath

from treegloss.formats.base import Located, Malformed, excerpt
from treegloss.formats.dictionaries import fields, wordlist
from treegloss.formats.dictionaries.cldf import rows
from treegloss.formats.dictionaries.cldf.rows import ENTRIES, SENSES, Columns, Row
from treegloss.formats.io import csvw, sheets
from treegloss.formats.io.csvw import Json
from treegloss.formats.io.source import Source
from treegloss.glosses.dictionary import Sense

NAME = "cldf-dictionary"
RECORD, POSITION = "_cldf", "_cldf position"
"""The names in ``extra`` of the cells, and of a sense's place in its table."""
MAX_KEPT = 2**24
"""The most characters of other tables and of the bibliography that are kept with the entries."""


def recognises(source: Source) -> bool:
    if csvw.is_metadata(source):
        return f"#{ENTRIES}" in source.text
    names = set(map(sheets.key, re.split('[,;\t"]', source.head.lstrip().partition("\n")[0])))
    if not {"id", "languageid", "headword"} <= names:
        return False
    # With glosses of its own and no table of senses, it is a word list.
    return names.isdisjoint(wordlist.COLUMNS["gloss"]) or bool(
        csvw.table_file(source, rows.usual_table(SENSES)["url"])
    )


def has_examples(source: Source) -> bool:
    return csvw.is_metadata(source) and "#ExampleTable" in source.text


def _metadata(source: Source) -> Json:
    if csvw.is_metadata(source):
        return csvw.load(source)
    for name in (name for name in source.siblings() if name.lower().endswith("metadata.json")):
        if (other := source.sibling(name)) and csvw.is_metadata(other) and recognises(other):
            return csvw.load(other)
    entries = rows.usual_table(ENTRIES) | {"url": PurePosixPath(source.name).name}
    return {"tables": [entries, rows.usual_table(SENSES)]}


def _table(source: Source, metadata: Json, component: str) -> tuple[Source, Columns, list[tuple[int, Row]]]:
    """A table's file, its columns in the file's order, and its rows without their empty cells."""
    description = csvw.component(metadata, component)
    if not (file := csvw.table_file(source, description.get("url"))):
        where = f"is in {description['url'][:100]}, which is not here" if description else "is missing"
        raise source.error(-1, f"The {component} {where}. Give the dataset's folder, or a zip of it.")
    source.current = file
    described = {name: c for c in csvw.schema(description, "columns") for name in csvw.column_names(c)}
    known = {"id", "headword", "description", "entryid", *map(sheets.key, described)}
    table = sheets.read_table(file, known.__contains__)._replace(is_guarded=False)
    found = [described.get(name, {"name": name}) for name in table.names]
    table = table._replace(names=list(map(rows.title, found)))
    schema = description.get("tableSchema")
    description["tableSchema"] = (schema if isinstance(schema, dict) else {}) | {"columns": found}
    columns = Columns(component, description, "en")
    for role in rows.REQUIRED[component]:
        if (role, "") not in columns.slots:
            raise Malformed(table.place, f"The column {columns.column(role)} is missing. Add it.")
    filled = [
        (place, {name: cell for name, cell in zip(table.names, cells, strict=True) if cell})
        for place, cells in table.rows(file.warn)
    ]
    ids = {""}
    for place, row in filled:
        if (id := columns.get(row, rows.ID)) in ids:
            raise Malformed(place, f"The ID {excerpt(id)} is empty or repeated. Give each row its own.")
        ids.add(id)
    return file, columns, filled


def _companions(source: Source, metadata: Json) -> dict[str, str]:
    """The other tables, such as those of examples and languages, and the bibliography."""
    own = [csvw.component(metadata, component) for component in (ENTRIES, SENSES)]
    urls = [table.get("url") for table in csvw.objects(metadata.get("tables")) if table not in own]
    kept, room = {}, MAX_KEPT
    for url in (url for url in (metadata.get("dc:source"), *urls) if isinstance(url, str)):
        if (file := csvw.table_file(source, url)) and file.is_text and len(file.text) <= room:
            kept[url] = file.text
            room -= len(file.text)
        elif url in urls:
            source.warn(-1, f"The table {url[:100]} is missing or too large, and was left out.")
    return kept


def read(source: Source) -> Located:
    metadata = _metadata(source)
    file, columns, entries = _table(source, metadata, ENTRIES)
    _, sense_columns, sense_rows = _table(source, metadata, SENSES)
    tags = {columns.get(row, rows.ID): columns.get(row, rows.POS) for _, row in entries}
    senses: dict[str, list[Sense]] = {id: [] for id in tags}
    for position, (place, row) in enumerate(sense_rows):
        if (id := sense_columns.get(row, rows.ENTRY)) not in senses:
            raise Malformed(place, f"The sense belongs to the entry {excerpt(id)}, which is not there.")
        sense = rows.sense_of(row, sense_columns, tags[id])
        kept = (RECORD, json.dumps(row, ensure_ascii=False)), (POSITION, str(position))
        senses[id].append(sense._replace(extra=(*sense.extra, *kept)))
    source.current = file
    source.header[NAME] = {
        "name": PurePosixPath(source.name).name if csvw.is_metadata(source) else "",
        "metadata": metadata,
        "files": _companions(source, metadata),
        "line end": "\r\n" if b"\r\n" in file.data[:10_000] else "\n",
    }
    for place, row in entries:
        if not (entry := rows.entry_of(row, columns)).headword:
            raise Malformed(place, "The entry has no headword. Add one.")
        if not entry.homograph and columns.get(row, rows.HOMOGRAPH).strip("0"):
            file.warn(place, "A homograph number is no whole number. It is kept, but not used.")
        source.header.setdefault(fields.OBJECT_LANGUAGE, columns.get(row, rows.LANGUAGE))
        extra = (*entry.extra, (RECORD, json.dumps(row, ensure_ascii=False)))
        yield place, entry._replace(senses=tuple(senses[entry.id]), extra=extra)
