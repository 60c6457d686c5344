"""The examples of a dataset, with or without its metadata."""

from collections.abc import Iterator
from itertools import islice
from pathlib import PurePosixPath

from treegloss.formats.base import FormatError, Located, Malformed
from treegloss.formats.glosses import gloss_columns, gloss_tables
from treegloss.formats.glosses.cldf.terms import (
    COLUMNS,
    EXAMPLES,
    FAMILY,
    ORIGINAL_ID,
    UNALIGNED,
    UNKNOWN,
)
from treegloss.formats.glosses.gloss_columns import Column
from treegloss.formats.glosses.interlinear.lines import ROWS, Row
from treegloss.formats.io import sheets
from treegloss.formats.io.csvw import (
    Json,
    column_names,
    component,
    is_metadata,
    load,
    objects,
    schema,
    table_file,
    term,
)
from treegloss.formats.io.source import Source
from treegloss.glosses.notation import MISSING
from treegloss.glosses.sentence import Sentence

MAX_KEPT = 2**21
"""The most characters of other tables and of the bibliography that are kept with the examples."""

_USUAL = {sheets.key(name): property for property, (name, _, _) in COLUMNS.items()}


def _described(source: Source) -> tuple[Json, Json]:
    """The metadata, and their description of the examples."""
    metadata = load(source)
    if table := component(metadata, "ExampleTable"):
        return metadata, table
    raise source.error(-1, "The dataset has no ExampleTable, which is where CLDF keeps glossed text.")


def _dataset(source: Source) -> tuple[Source, Json, Json]:
    if is_metadata(source):
        metadata, table = _described(source)
        if not (examples := table_file(source, table["url"])):
            cause = f"The examples are in {table['url'][:100]}, which is not here."
            raise Malformed(-1, f"{cause} Give both files, or a zip of their folder.")
        return examples, metadata, table
    for name in (name for name in source.siblings() if name.lower().endswith("metadata.json")):
        if (other := source.sibling(name)) and is_metadata(other) and "#ExampleTable" in other.text:
            metadata, table = _described(other)
            if table["url"].lower() == PurePosixPath(source.name).name.lower():
                return source, metadata, table
    return source, {}, {}


def _companions(source: Source, metadata: Json, table: Json) -> Json:
    """The tables that the examples refer to, such as that of languages, and the bibliography."""
    others = {
        other["url"]: other for other in objects(metadata.get("tables")) if isinstance(other.get("url"), str)
    }
    wanted: dict[str, Json] = {}
    for key in schema(table, "foreignKeys"):
        url = key["reference"].get("resource") if isinstance(key.get("reference"), dict) else None
        other = others.get(url) if isinstance(url, str) else None
        if other and other is not table and term(other, "dc:conformsTo") != "MediaTable":
            about = wanted.setdefault(str(url), {"table": other, "key": key})
            if about["key"] is not key:
                about.setdefault("further keys", []).append(key)
    kept: Json = {}
    room = MAX_KEPT
    for url, about in [(str(metadata.get("dc:source", "")), {}), *wanted.items()]:
        if (file := table_file(source, url)) and file.is_text and len(file.text) <= room and "/" not in url:
            kept[url] = about | {"text": file.text}
            room -= len(file.text)
    if left := [url for url in others if url != table["url"] and url not in kept and table_file(source, url)]:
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
    described = {name: column for column in schema(description, "columns") for name in column_names(column)}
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
        "separators": {
            columns[n].name: mark if isinstance(mark, str) else "" for n, mark in separators.items()
        },
    }
    for place, cells in table.rows(examples.warn):
        row: list[Row] = [
            "" if c.role == "text" and x == MISSING else x for c, x in zip(columns, cells, strict=True)
        ]
        for n, mark in separators.items():
            if cells[n] and mark and isinstance(mark, str):
                row[n] = [item.strip() for item in cells[n].split(mark)]
        yield place, _restored(gloss_columns.sentence_of(columns, row, place))
