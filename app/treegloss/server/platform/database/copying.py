"""A whole database as one SQLite file, whichever kind it is and whatever the version of its tables.

A table with ``info={"backup": False}`` holds what can be computed again. If its rows name blobs, they are
saved and the contents of those are not. Otherwise its rows are left out.
"""

import os
import sqlite3
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from sqlalchemy import JSON, Connection, LargeBinary, MetaData, func, insert, inspect, select, text

from treegloss.errors import UserError
from treegloss.progress import Progress, quietly
from treegloss.server.platform.database import Database, migration
from treegloss.server.platform.database.backends import SQLite, sqlite_url
from treegloss.server.platform.tables import Base

ROWS, LARGE_ROWS = 2000, 16


def saved_size(db: Database, whole: bool = False) -> int:
    """About how many bytes ``save`` will write."""
    size = db.backend.size(in_use=True)
    with db.engine.connect() as connection:
        for name, which in _left_out(connection, whole).items():
            for column in Base.metadata.tables[name].c:
                if isinstance(column.type, LargeBinary):
                    size -= connection.scalar(select(func.sum(func.length(column))).where(text(which))) or 0
    return max(size, 0)


def _left_out(connection: Connection, whole: bool) -> dict[str, str]:
    """The condition of the rows that are not saved, by table."""
    present = () if whole else inspect(connection).get_table_names()
    computed = [
        t for t in Base.metadata.sorted_tables if t.name in present and not t.info.get("backup", True)
    ]
    blobs = " UNION ".join(f"SELECT blob_id FROM {table.name}" for table in computed if "blob_id" in table.c)
    found = {table.name: "TRUE" for table in computed if "blob_id" not in table.c}
    return found | ({"chunks": f"blob_id IN ({blobs})"} if blobs else {})


def _copy_file(source: Path, target: Path, left_out: Mapping[str, str], progress: Progress) -> None:
    """Copy within SQLite, which is many times faster than through Python."""
    with closing(sqlite3.connect(target, isolation_level=None)) as copy:
        copy.execute("ATTACH ? AS source", (str(source),))
        copy.execute("BEGIN")
        parts = copy.execute(
            "SELECT type, name, sql FROM source.sqlite_schema "
            "WHERE sql IS NOT NULL AND name NOT LIKE 'sqlite%' ORDER BY type != 'table', name = 'chunks'"
        ).fetchall()
        for done, (type, name, definition) in enumerate(parts):
            progress("Copying the database", done / len(parts))
            copy.execute(definition)
            if type == "table":
                which = f" WHERE NOT ({left_out[name]})" if name in left_out else ""
                copy.execute(f'INSERT INTO main."{name}" SELECT * FROM source."{name}"{which}')
        copy.execute("DELETE FROM main.sqlite_sequence")
        copy.execute("INSERT INTO main.sqlite_sequence SELECT * FROM source.sqlite_sequence")
        copy.execute("COMMIT")


def save(db: Database, path: Path, progress: Progress = quietly, whole: bool = False) -> None:
    """Write one moment of a database, while others go on writing. The file appears only when complete."""
    with TemporaryDirectory(dir=path.parent, prefix=".unfinished-") as folder:
        draft = Path(folder, path.name)
        draft.touch(mode=0o600)
        with db.engine.connect() as connection:
            left_out = _left_out(connection, whole)
        if isinstance(db.backend, SQLite):
            _copy_file(db.backend.path, draft, left_out, progress)
        else:
            with db.engine.connect() as connection, _opened(draft) as copy, copy.writer.begin() as target:
                migration.upgrade(target, migration.version(connection) or "base")
                _copy_rows(connection, target, progress, left_out)
        with draft.open("rb") as file:
            os.fsync(file.fileno())
        draft.replace(path)


def load(db: Database, path: Path, scratch: Path, progress: Progress = quietly) -> None:
    """Replace all that a database holds with a saved one, in one transaction. The file is left as it is."""
    with TemporaryDirectory(dir=scratch) as folder:
        progress("Checking the backup", 0)
        _checked_copy(path, Path(folder, "backup"))
        with _opened(Path(folder, "backup")) as saved:
            with saved.writer.begin() as source:
                if migration.version(source) is None:
                    raise UserError(f"{path} is not a backup of Treegloss.")
                migration.upgrade(source)
            with saved.engine.connect() as source, db.writer.begin() as target:
                _tables(target).drop_all(target)
                migration.upgrade(target)
                _copy_rows(source, target, progress)
                if target.dialect.name == "postgresql":  # It would plan its queries for empty tables.
                    target.exec_driver_sql("ANALYZE")


def _checked_copy(path: Path, copy: Path) -> None:
    try:
        with closing(sqlite3.connect(f"{path.resolve().as_uri()}?mode=ro", uri=True)) as source:
            source.execute("VACUUM INTO ?", (str(copy),))
    except sqlite3.DatabaseError as error:
        raise UserError(f"{path} cannot be read as a backup of Treegloss: {error}.") from error


@contextmanager
def _opened(path: Path) -> Iterator[Database]:
    with closing(Database(sqlite_url(path))) as db:
        yield db


def _tables(connection: Connection) -> MetaData:
    found = MetaData()
    found.reflect(connection)
    for column in (column for table in found.tables.values() for column in table.columns):
        if isinstance(column.type, JSON):
            column.type = JSON(none_as_null=bool(column.nullable))
    return found


def _copy_rows(
    source: Connection, target: Connection, progress: Progress, left_out: Mapping[str, str] = {}
) -> None:
    old, new = _tables(source).tables, _tables(target).sorted_tables
    for done, table in enumerate(new):
        progress("Copying the tables", done / len(new))
        if table.name == "alembic_version":
            continue
        is_large = any(isinstance(c.type, LargeBinary) for c in table.columns) and len(table.columns) < 6
        query = select(old[table.name]).order_by(*old[table.name].primary_key)
        query = query.where(text(f"NOT ({left_out.get(table.name, 'FALSE')})"))
        rows = source.execute(query.execution_options(yield_per=LARGE_ROWS if is_large else ROWS))
        for some in rows.mappings().partitions():
            target.execute(insert(table), [dict(row) for row in some])
        if target.dialect.name == "postgresql" and (key := table.autoincrement_column) is not None:
            target.execute(
                select(func.setval(func.pg_get_serial_sequence(table.name, key.name), func.max(key)))
            )
