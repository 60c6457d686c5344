"""Storing an archive's rows under new ids, in short transactions."""

import pickle
import secrets
from array import array
from bisect import bisect_right
from typing import IO, Any

from more_itertools import chunked
from sqlalchemy import JSON, Connection, Table, bindparam, insert, null, select, update
from sqlalchemy.exc import DataError, IntegrityError

from treegloss.errors import UserError
from treegloss.progress import Progress
from treegloss.server.platform import Database, Json, jobs
from treegloss.server.platform.database import blobs
from treegloss.server.platform.tables import Event
from treegloss.server.transfer.archive import layout, references
from treegloss.server.transfer.archive.contents import Contents

BATCH = 500
PARKED = "held"
"""The state of an unfinished job until the project is whole."""
LAST = ("members", "models")
"""Until these rows are there, no member can enter the project, and no worker loads its model."""


class Numbers:
    """A table's old ids, which must rise, with the new ones."""

    def __init__(self) -> None:
        self.old, self.new = array("q"), array("q")

    def get(self, old: int) -> int | None:
        at = bisect_right(self.old, old) - 1
        return self.new[at] if at >= 0 and self.old[at] == old else None

    def up_to(self, old: int) -> int:
        """The new id for a mark of how far something has come, which need not be a row of the archive."""
        at = bisect_right(self.old, old) - 1
        return self.new[at] if at >= 0 else 0


class Loader:
    """The storing of an archive. An id can only become that of another of its rows or accounts."""

    def __init__(self, db: Database, contents: Contents, project_id: int, users: dict[int, int]) -> None:
        self._db, self._contents, self._project_id = db, contents, project_id
        self._numbers = {"users": Numbers()}
        self._numbers["users"].old.extend(sorted(users))
        self._numbers["users"].new.extend(users[old] for old in sorted(users))
        self._waiting = {table.name for table in layout.tables()}
        self.version = contents.manifest.version
        self.blobs: dict[str, str] = {}
        self.root: Json = {}
        """The project's own row, which the caller stores."""
        self.last: dict[Table, list[Json]] = {}
        """Likewise the rows of the tables in ``LAST``."""

    def load(self, spool: IO[bytes], progress: Progress) -> None:
        """Store all rows. Values that name rows yet to come wait in ``spool`` until the end."""
        done, total, spooled = 0, sum(self._contents.manifest.rows.values()), 0
        for table in layout.tables():
            later = self._later(table)
            self._numbers[table.name] = Numbers()
            for rows in chunked(self._contents.rows(table), BATCH):
                owed = [self._renumber(table, row, later) for row in rows]
                self._store(table, rows)
                if changes := [(row, values) for row, values in zip(rows, owed, strict=True) if values]:
                    keys = [column.name for column in table.primary_key]
                    pickle.dump((table.name, [([row[key] for key in keys], v) for row, v in changes]), spool)
                    spooled += 1
                done += len(rows)
                progress("Storing the project", done / total)
            self._waiting.remove(table.name)
        if not self.root:
            raise self._contents.damaged("tables/projects.jsonl", "The project itself is missing")
        spool.seek(0)
        by_name = {table.name: table for table in layout.tables()}
        for done in range(spooled):
            name, changes = pickle.load(spool)
            self._link(by_name[name], changes)
            progress("Linking its parts", done / spooled)

    def _later(self, table: Table) -> set[str]:
        """The columns that may name rows which are not stored yet."""
        later = {c.name for c in table.c if layout.numbering(c) in self._waiting and c.nullable}
        return later | set(references.COLUMNS.get(table.name, ()) if table.name != "events" else ())

    def _renumber(self, table: Table, row: Json, later: set[str]) -> Json:
        """Give a row the new ids, and return the values that have to wait."""
        owed = {name: row[name] for name in later if row.get(name) is not None}
        inner = references.COLUMNS.get(table.name, {})
        for link in layout.links(table):
            if (old := row.get(link.column)) is not None:
                row[link.column] = None if link.column in later else self._new(table, link, old)
        for name, keys in inner.items():
            if name in owed:
                owed[name] = (owed[name], keys(row))
            elif name in row:
                row[name] = references.renumbered(row[name], keys(row), self._inner)
        return owed

    def _new(self, table: Table, link: layout.Link, old: Any) -> Any:
        """The new id for an old one. Without a foreign key, a row may have outlived what it names."""
        _, numbering, is_optional, is_key = link
        if numbering == "blobs":
            if old not in self.blobs:
                with self._contents.open(layout.blob_path(old)) as member:
                    self.blobs[old] = blobs.put(self._db, member)
            return self.blobs[old]
        numbers = self._numbers.get(numbering) or Numbers()
        new = numbers.get(old)
        if new is None and (is_key or (numbering == "projects" and not is_optional)):
            raise self._contents.damaged(layout.path(table), f"Row {old} of {numbering} is missing")
        return numbers.up_to(old) if new is None and not is_optional else new

    def _inner(self, numbering: str, old: int) -> int | None:
        return self._numbers[numbering].get(old) if numbering in self._numbers else None

    def _store(self, table: Table, rows: list[Json]) -> None:
        """Store rows under new ids. They keep their order, which ids tell in many places."""
        serial, numbers = layout.serial(table), self._numbers[table.name]
        old = [row.pop(serial.name) for row in rows] if serial is not None else []
        if any(a >= b for a, b in zip([*numbers.old[-1:], *old], old[not numbers.old :], strict=False)):
            raise self._contents.damaged(layout.path(table), "Its rows are out of order")
        if table.name in LAST:
            self.last.setdefault(table, []).extend(rows)
            return
        if table.name == "projects":
            new = [self._store_project(table, id, row) for id, row in zip(old, rows, strict=True)]
        else:
            for row in rows if table.name == "jobs" else ():
                row["state"] = PARKED if row.get("state", "queued") in jobs.UNFINISHED else row["state"]
            with self._db.write_batch(self._project_id) as session:
                if table.name == "events":
                    self._part_client_ids(session.connection(), rows)
                new = self.insert(session.connection(), table, rows)
        if new and serial is not None:
            numbers.old.extend(old)
            numbers.new.extend(new)
            for row, id in zip(rows, new, strict=True):
                row[serial.name] = id

    def _store_project(self, table: Table, old: int, row: Json) -> int:
        if old == self._contents.manifest.project:
            self.root = row
            return self._project_id
        row.update(parent_id=self._project_id, key=secrets.token_hex(16))
        with self._db.write(self._project_id) as session:
            return self.insert(session.connection(), table, [row])[0]

    def insert(self, connection: Connection, table: Table, rows: list[Json]) -> list[int]:
        """Store rows, and return their new ids unless nothing can refer to them."""
        for name in (c.name for c in table.c if c.nullable and isinstance(c.type, JSON)):
            for row in rows:
                if row.get(name) is None:
                    row[name] = null()
        if any(row.keys() != rows[0].keys() for row in rows):
            raise self._contents.damaged(layout.path(table), "Its rows have different columns")
        serial = layout.serial(table)
        try:
            if serial is None or (table.name == "events" and not layout.is_named(table)):
                connection.execute(insert(table), rows)
                return []
            # SQLite numbers rows in the order given, but SQLAlchemy would insert them singly to be sure.
            in_order = connection.dialect.name != "sqlite"
            statement = insert(table).returning(serial, sort_by_parameter_order=in_order)
            return sorted(connection.scalars(statement, rows))
        except (IntegrityError, DataError) as error:
            raise self._refused(table, error) from error

    def _part_client_ids(self, connection: Connection, rows: list[Json]) -> None:
        """Keep each person's client ids unique on this server, which may have the project already."""
        taken = select(Event.user_id, Event.client_id).where(
            Event.user_id.in_({row.get("user_id") for row in rows}),
            Event.client_id.in_({row.get("client_id") for row in rows}),
        )
        if pairs := set(map(tuple, connection.execute(taken))):
            for row in rows:
                if (row.get("user_id"), row.get("client_id")) in pairs:
                    row["client_id"] += f"@{self._project_id}"

    def _link(self, table: Table, changes: list[tuple[list[Any], Json]]) -> None:
        links = {link.column: link for link in layout.links(table)}
        by_column: dict[str, list[Json]] = {}
        for key, values in changes:
            for name, old in values.items():
                if name in links:
                    new = self._new(table, links[name], old)
                else:
                    new = references.renumbered(old[0], old[1], self._inner)
                by_column.setdefault(name, []).append({"new": new, **{f"k{n}": k for n, k in enumerate(key)}})
        this = [column == bindparam(f"k{n}") for n, column in enumerate(table.primary_key)]
        unchanged = {column.name: column for column in table.c if column.onupdate is not None}
        try:
            with self._db.write_batch(self._project_id) as session:
                for name, rows in by_column.items():
                    change = update(table).where(*this).values({name: bindparam("new"), **unchanged})
                    session.connection().execute(change, rows)
        except (IntegrityError, DataError) as error:
            raise self._refused(table, error) from error

    def _refused(self, table: Table, error: IntegrityError | DataError) -> UserError:
        return self._contents.damaged(layout.path(table), f"The database refuses its rows ({error.orig})")
