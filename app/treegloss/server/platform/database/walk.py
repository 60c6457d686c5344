"""Finding and removing all rows of a project, by what the tables say of each other."""

from collections.abc import Collection, Iterator
from functools import cache

from sqlalchemy import Column, ColumnElement, Table, delete, select, tuple_, update

from treegloss.server.platform.database import Database, blobs
from treegloss.server.platform.tables import Base, referrers, target

BATCH = 500

_OWNERS = ("project_id", "parent_id", "document_id", "item_id", "original_id")
"""A row goes with the one that such a column names, even if it is optional or has no foreign key."""


@cache
def owner(table: Table) -> Column | None:
    """The column that leads to a row's project. Tables of the server as a whole have none."""
    if table.name == "projects":
        return table.c.id
    if "project_id" in table.c:
        return table.c.project_id
    required = (column for column in table.c if not column.nullable)
    leading = (c for c in required if (to := target(c)) is not None and to is not table)
    return next((column for column in leading if owner(target(column)) is not None), None)


def tables() -> list[Table]:
    """The tables of projects' data, each after those to which it has foreign keys."""
    return [table for table in Base.metadata.sorted_tables if owner(table) is not None]


def rows_of(table: Table, project_ids: Collection[int]) -> ColumnElement[bool]:
    column = owner(table)
    assert column is not None, f"{table.name} belongs to no project"
    above = target(column)
    if above is None or above.name == "projects":
        return column.in_(project_ids)
    return column.in_(select(*above.primary_key).where(rows_of(above, project_ids)))


def purge_project(db: Database, project_id: int, but: Collection[str] = ()) -> None:
    """Remove its rows, files and child projects. Its own row stays, as do those in the tables named."""
    projects = Base.metadata.tables["projects"]
    for column in _dependents(projects):
        others = (projects.c.id != project_id,) if column.table is projects else ()
        if column.table.name not in but:
            remove(db, project_id, column.table, column == project_id, *others)


def _dependents(table: Table) -> Iterator[Column]:
    """Tables that refer to others come first, which spares those a search for them."""
    return (column for column in referrers(table.name) if column.foreign_keys or column.name in _OWNERS)


def remove(db: Database, lock: int, table: Table, *which: ColumnElement[bool]) -> None:
    """Remove rows and all that goes with them, in short transactions. If cut off, call it again."""
    key = list(table.primary_key)
    files = [column for column in referrers("blobs") if column.table is table]
    while True:
        rows = db.rows(select(*key, *files).where(*which).limit(BATCH))
        if not rows:
            return
        ids = [row[0] for row in rows]
        for column in _dependents(table):
            if column.name in _OWNERS or not column.nullable:
                remove(db, lock, column.table, column.in_(ids))
            else:
                with db.write(lock) as session:
                    session.execute(update(column.table).where(column.in_(ids)).values({column: None}))
        these = [key[0].in_(ids)]
        if len(key) > 1:
            these.append(tuple_(*key).in_([row[: len(key)] for row in rows]))
        with db.write_batch(lock) as session:
            session.execute(delete(table).where(*these))
        for blob_id in {blob_id for row in rows for blob_id in row[len(key) :] if blob_id}:
            blobs.release(db, blob_id)
