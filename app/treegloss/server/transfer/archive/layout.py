"""What an archive holds. It follows from the tables, so that a new one needs no code here.

An archive is a zip file with a manifest, the names of the accounts, one file of JSON Lines for each table,
and the stored files that its rows name.
"""

from datetime import datetime
from functools import cache
from graphlib import TopologicalSorter
from typing import Annotated, Any, Literal, NamedTuple, NotRequired, Required, get_args

from pydantic import AwareDatetime, Base64Bytes, BaseModel, ConfigDict, Field, TypeAdapter, with_config
from sqlalchemy import Column, Integer, Table
from typing_extensions import TypedDict

from treegloss.server.platform.database import walk
from treegloss.server.platform.tables import Base, target

VERSION = 6
TABLES = {1: "0002", 2: "0003", 3: "0004", 4: "0005", 5: "0006", 6: "0009"}
"""By an archive's version, that of the tables which it was written from."""
MANIFEST, ACCOUNTS = "manifest.json", "accounts.jsonl"
EXTENSION = ".treegloss.zip"

REBUILT = frozenset(("snapshots", "lessons", "unlearnable", "encodings"))
"""A trained model is full of ids. It is trained again."""
REBUILDING = ("summarise", "compare", "lexicon")
"""The jobs that fill the tables which are not archived, or which the archive's release filled otherwise."""
OWN_JOBS = ("export", "analysis", "release export", "archive", "unarchive")
"""They made copies of the project, and are no part of it."""

Id = Annotated[int, Field(gt=-(2**62), lt=2**62)]
_STORED_AS: dict[Any, Any] = {int: Id, datetime: AwareDatetime, bytes: Base64Bytes}
_STORED_AS |= {plain | None: stored | None for plain, stored in _STORED_AS.items()}


class Manifest(BaseModel):
    format: Literal["treegloss-archive"]
    version: Annotated[int, Field(ge=1)]
    release: str
    created_at: datetime
    project: Id
    name: str
    rows: dict[str, int]


class Account(BaseModel):
    """All that an archive tells of a person. It has no password, token or right on the server."""

    id: Id
    name: str
    is_active: bool = True


def path(table: Table) -> str:
    return f"tables/{table.name}.jsonl"


def blob_path(blob_id: str) -> str:
    return f"files/{blob_id}"


@cache
def tables() -> list[Table]:
    """The archived tables, each after those that it needs. The many events come as late as possible."""
    kept = [table for table in walk.tables() if table.name not in REBUILT and table.info.get("archive", True)]
    needs = {
        t: {to for to in kept if any(target(c) is to and not c.nullable for c in t.c)} - {t} for t in kept
    }
    order = list(TopologicalSorter(needs).static_order())
    late = {table for table in kept if table.name == "events"}
    for table in order:
        if needs[table] & late:
            late.add(table)
    return sorted(order, key=lambda table: table in late)


def serial(table: Table) -> Column | None:
    """The column in which the database numbers the table's rows."""
    first, *others = table.primary_key
    return first if not others and isinstance(first.type, Integer) and target(first) is None else None


def numbering(column: Column) -> str | None:
    """The name of the table that gave out the ids in this column."""
    above = target(column)
    return None if above is None else numbering(next(iter(above.primary_key))) or above.name


class Link(NamedTuple):
    column: str
    numbering: str
    is_optional: bool
    is_key: bool
    """Whether it is a foreign key, so that the row which it names must be there."""


@cache
def links(table: Table) -> list[Link]:
    named = ((column, numbering(column)) for column in table.c)
    return [Link(c.name, name, bool(c.nullable), bool(c.foreign_keys)) for c, name in named if name]


@cache
def is_named(table: Table) -> bool:
    """Whether any column of an archive holds its ids."""
    return any(link.numbering == table.name for other in tables() for link in links(other))


@cache
def row_type(table: Table) -> TypeAdapter:
    """Writes a row as JSON, and reads one back only if each value has its column's type."""
    declared = {mapper.local_table: mapper.class_.__annotations__ for mapper in Base.registry.mappers}
    fields = {}
    for column in table.c:
        (kind,) = get_args(declared[table][column.name])
        is_optional = column.nullable or column.default is not None or column.server_default is not None
        need: Any = NotRequired if is_optional and not column.primary_key else Required
        fields[column.name] = need[_STORED_AS.get(kind, kind)]
    if table.name == "models":  # Version 1 has this column, which never held anything.
        fields["scope"] = NotRequired[Literal[""]]
    config = ConfigDict(strict=True, extra="forbid", allow_inf_nan=False)
    return TypeAdapter(with_config(config)(TypedDict(table.name, fields)))  # type: ignore[operator]
