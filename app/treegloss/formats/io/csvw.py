"""The metadata of a CLDF dataset, which describe its tables in the terms of CSV on the Web."""

import json
from pathlib import PurePosixPath
from typing import Any

from treegloss.formats.base import Line
from treegloss.formats.io.packs import Pack
from treegloss.formats.io.source import Source

TERMS = "http://cldf.clld.org/v1.0/terms.rdf#"
CONTEXT = ["http://www.w3.org/ns/csvw", {"@language": "en"}]

Json = dict[str, Any]


def term(description: Json, name: str = "propertyUrl") -> str:
    url = description.get(name)
    return url.removeprefix(TERMS) if isinstance(url, str) and url.startswith(TERMS) else ""


def is_metadata(source: Source) -> bool:
    """Whether a file is CLDF's metadata. JSON Lines may have those in their header, but not the context."""
    marks = '"@context"', "www.w3.org/ns/csvw", "cldf.clld.org"
    return source.head.lstrip()[:1] == "{" and all(mark in source.text for mark in marks)


def objects(value: Any) -> list[Json]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def schema(table: Json, part: str) -> list[Json]:
    schema = table.get("tableSchema")
    return objects(schema.get(part)) if isinstance(schema, dict) else []


def column_names(column: Json) -> list[str]:
    """The names that may stand above a column."""
    titles = column.get("titles")
    return [
        name
        for name in (column.get("name"), *(titles if isinstance(titles, list) else [titles]))
        if isinstance(name, str)
    ]


def table_file(source: Source, url: Any) -> Source | None:
    """The file of a table, which may be zipped, or have other capitals in its name, as Windows allows."""
    if not url or not isinstance(url, str):
        return None
    found = source.sibling(url) or source.sibling(f"{url}.zip/{PurePosixPath(url).name}")
    if not found and (packed := source.sibling(f"{url}.zip")):
        for member in Pack(packed.data, packed.name).members.values():
            return Source(member.load(), member.name, source.notes)
    if not found and len(alike := [name for name in source.siblings() if name.lower() == url.lower()]) == 1:
        return source.sibling(alike[0])
    return found


def foreign_keys(table: Json) -> list[tuple[Json, str, str, str]]:
    """Each key to a named file: its description, its first column, that file, and the column there."""

    def first(names: Any) -> str:
        return str(names[0] if isinstance(names, list) and names else names)

    return [
        (key, first(key.get("columnReference")), to["resource"], first(to.get("columnReference")))
        for key in schema(table, "foreignKeys")
        if isinstance(to := key.get("reference"), dict) and isinstance(to.get("resource"), str)
    ]


def load(source: Source) -> Json:
    try:
        metadata = json.loads(source.text)
        json.dumps(metadata, ensure_ascii=False).encode()  # Half of a surrogate pair is not text.
    except (ValueError, RecursionError) as error:
        detail, line = (error.msg, error.lineno) if isinstance(error, json.JSONDecodeError) else (error, 1)
        raise source.error(Line(line), f"This is not valid JSON ({detail}).") from error
    return metadata


def component(metadata: Json, name: str) -> Json:
    """The description of a table, such as the ExampleTable, or nothing."""
    tables = (table for table in objects(metadata.get("tables")) if isinstance(table.get("url"), str))
    return next((table for table in tables if term(table, "dc:conformsTo") == name), {})
