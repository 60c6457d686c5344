"""The examples of a dataset, with or without its metadata."""

import json
from collections.abc import Iterator
from itertools import islice
from pathlib import PurePosixPath
from typing import Any

from treegloss.formats.base import FormatError, Line, Located, Malformed
from treegloss.formats.glosses import gloss_columns, gloss_tables
from treegloss.formats.glosses.cldf.terms import (
    COLUMNS,
    EXAMPLES,
    FAMILY,
    ORIGINAL_ID,
    UNALIGNED,
    UNKNOWN,
    term,
)
from treegloss.formats.glosses.gloss_columns import Column
from treegloss.formats.glosses.interlinear.lines import ROWS, Row
from treegloss.formats.io import sheets
from treegloss.formats.io.packs import Pack
from treegloss.formats.io.source import Source
from treegloss.glosses.notation import MISSING
from treegloss.glosses.sentence import Sentence

MAX_KEPT = 2**21
"""The most characters of other tables and of the bibliography that are kept with the examples."""

Json = dict[str, Any]
_USUAL = {sheets.key(name): property for property, (name, _, _) in COLUMNS.items()}


def is_metadata(source: Source) -> bool:
    """Whether a file is CLDF's metadata. JSON Lines may have those in their header, but not the context."""
    marks = '"@context"', "www.w3.org/ns/csvw", "cldf.clld.org"
    return source.head.lstrip()[:1] == "{" and all(mark in source.text for mark in marks)


def _objects(value: Any) -> list[Json]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def _schema(table: Json, part: str) -> list[Json]:
    schema = table.get("tableSchema")
    return _objects(schema.get(part)) if isinstance(schema, dict) else []


def _names(column: Json) -> list[str]:
    """The names that may stand above a column."""
    titles = column.get("titles")
    return [
        name
        for name in (column.get("name"), *(titles if isinstance(titles, list) else [titles]))
        if isinstance(name, str)
    ]


def _described(source: Source) -> tuple[Json, Json]:
    """The metadata, and their description of the examples."""
    try:
        metadata = json.loads(source.text)
        json.dumps(metadata, ensure_ascii=False).encode()  # Half of a surrogate pair is not text.
    except (ValueError, RecursionError) as error:
        detail, line = (error.msg, error.lineno) if isinstance(error, json.JSONDecodeError) else (error, 1)
        raise source.error(Line(line), f"This is not valid JSON ({detail}).") from error
    for table in _objects(metadata.get("tables") if isinstance(metadata, dict) else None):
        if term(table, "dc:conformsTo") == "ExampleTable" and isinstance(table.get("url"), str):
            return metadata, table
    raise source.error(-1, "The dataset has no ExampleTable, which is where CLDF keeps glossed text.")


def _file(source: Source, url: Any) -> Source | None:
    """The file of a table, which may be zipped."""
    if not url or not isinstance(url, str):
        return None
    found = source.sibling(url) or source.sibling(f"{url}.zip/{PurePosixPath(url).name}")
    if not found and (packed := source.sibling(f"{url}.zip")):
        for member in Pack(packed.data, packed.name).members.values():
            return Source(member.load(), member.name, source.notes)
    return found


def _dataset(source: Source) -> tuple[Source, Json, Json]:
    if is_metadata(source):
        metadata, table = _described(source)
        if not (examples := _file(source, table["url"])):
            cause = f"The examples are in {table['url'][:100]}, which is not here."
            raise Malformed(-1, f"{cause} Give both files, or a zip of their folder.")
        return examples, metadata, table
    for name in (name for name in source.siblings() if name.lower().endswith("metadata.json")):
        if (other := source.sibling(name)) and is_metadata(other) and "#ExampleTable" in other.text:
            metadata, table = _described(other)
            if table["url"] == PurePosixPath(source.name).name:
                return source, metadata, table
    return source, {}, {}


def _companions(source: Source, metadata: Json, table: Json) -> Json:
    """The tables that the examples refer to, such as that of languages, and the bibliography."""
    others = {
        other["url"]: other for other in _objects(metadata.get("tables")) if isinstance(other.get("url"), str)
    }
    wanted: dict[str, Json] = {}
    for key in _schema(table, "foreignKeys"):
        url = key["reference"].get("resource") if isinstance(key.get("reference"), dict) else None
        other = others.get(url) if isinstance(url, str) else None
        if other and other is not table and term(other, "dc:conformsTo") != "MediaTable":
            about = wanted.setdefault(str(url), {"table": other, "key": key})
            if about["key"] is not key:
                about.setdefault("further keys", []).append(key)
    kept: Json = {}
    room = MAX_KEPT
    for url, about in [(str(metadata.get("dc:source", "")), {}), *wanted.items()]:
        if (file := _file(source, url)) and file.is_text and len(file.text) <= room and "/" not in url:
            kept[url] = about | {"text": file.text}
            room -= len(file.text)
    if left := [url for url in others if url != table["url"] and url not in kept and _file(source, url)]:
        source.warn(-1, f"Tables other than the examples were left out: {', '.join(left)[:300]}.")
    return kept


def _separator(cells: Iterator[str]) -> str:
    """What separates items where no metadata say: a tab by the standard, but often a backslash and a t."""
    text = "".join(cells)
    return next((mark for mark in ("\t", "\\t") if mark in text), "")


def _restored(sentence: Sentence) -> Sentence:
    meta = dict(sentence.meta)
    if UNALIGNED in meta:
        sentence = sentence._replace(unaligned=(("gloss", meta[UNALIGNED]), *sentence.unaligned))
    kept = (p for p in sentence.meta if p[0] not in (ORIGINAL_ID, UNALIGNED) and p != ("language", UNKNOWN))
    main_first = tuple(sorted(sentence.translations, key=lambda pair: bool(pair[0])))
    return sentence._replace(id=meta.get(ORIGINAL_ID, sentence.id), meta=tuple(kept), translations=main_first)


def read(source: Source) -> Located:
    examples, metadata, description = _dataset(source)
    kept = _companions(source, metadata, description) if metadata else {}
    described = {name: column for column in _schema(description, "columns") for name in _names(column)}
    source.current = examples
    table = sheets.read_table(examples, lambda name: name in _USUAL or name in map(sheets.key, described))
    if not table.score:
        raise FormatError(f"The table has no header like that of CLDF's {EXAMPLES}.", examples.name, 1)
    columns: list[Column] = []
    for name in table.names:
        property = term(described[name]) if name in described else _USUAL.get(sheets.key(name), "")
        column = Column(name, *COLUMNS[property][1:]) if property in COLUMNS else gloss_columns.named(name)
        if property not in COLUMNS and column.role in ("id", "text", "morphemes", "gloss", "media"):
            column = column.with_role("meta")
        elif (
            property not in COLUMNS and column.slot in (("translation", ""), ("note", "")) and "#" not in name
        ):
            column = Column(name, "meta" if column.role == "note" else column.role, name)
        columns.append(column)
    columns = gloss_tables.mapped(examples, table, columns)
    table = table._replace(is_guarded=False)
    sample = [cells for _, cells in islice(table.rows(), 2000)]
    lists = [n for n, column in enumerate(columns) if column.role in ROWS]
    usual = _separator(cells[n] for cells in sample for n in lists)
    separators = {
        n: described.get(columns[n].name, {}).get("separator", "" if described else usual) for n in lists
    }
    source.header[FAMILY] = {
        "roles": {column.name: column.role for column in columns},
        "columns": list(map(list, columns)),
        "described": {name: described[name] for name in table.names if name in described},
        "dataset": {name: value for name, value in metadata.items() if ":" in name},
        "files": kept,
    }
    for place, cells in table.rows(examples.warn):
        row: list[Row] = [
            "" if c.role == "text" and x == MISSING else x for c, x in zip(columns, cells, strict=True)
        ]
        for n, mark in separators.items():
            if cells[n] and mark and isinstance(mark, str):
                row[n] = [item.strip() for item in cells[n].split(mark)]
        yield place, _restored(gloss_columns.sentence_of(columns, row, place))
