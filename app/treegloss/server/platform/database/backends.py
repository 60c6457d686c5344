"""What differs between SQLite and PostgreSQL."""

import fcntl
import os
import sqlite3
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, closing, contextmanager, nullcontext, suppress
from pathlib import Path
from typing import Any

from pydantic_core import from_json, to_json
from sqlalchemy import URL, Connection, Engine, NullPool, create_engine, event, func, make_url, select
from sqlalchemy.exc import ArgumentError

from treegloss.errors import UserError

LOCK_WAIT_SECONDS = 30
CHECKPOINT_WAIT_SECONDS = 0.25
"""Writers are held up for as long as a checkpoint waits for readers."""

Check = Callable[[], Any]


def sqlite_url(path: Path) -> URL:
    return URL.create("sqlite", database=str(path))


def postgresql_url(text: str) -> URL:
    try:
        url = make_url(text)
    except (ArgumentError, ValueError):
        url = None
    if url is None or url.get_backend_name() not in ("postgres", "postgresql"):
        raise UserError("The database URL must have the form postgresql://USER:PASSWORD@HOST/NAME.")
    return url.set(drivername="postgresql+psycopg")


def _engine(url: URL, **options: Any) -> Engine:
    return create_engine(
        url,
        json_serializer=lambda value: to_json(value).decode(),
        json_deserializer=from_json,
        hide_parameters=True,
        **options,
    )


class SQLite:
    title = "SQLite"

    def __init__(self, url: URL) -> None:
        self.path, self._line = Path(url.database or ""), threading.Lock()
        self._owed = self.path.with_name("checkpoint-owed")
        self.engine = _engine(url, pool_size=8, max_overflow=-1, pool_use_lifo=True)
        self.writer = self.engine.execution_options(writing=True)
        event.listen(self.engine, "connect", self._configure)
        event.listen(self.engine, "begin", self._begin)

    @contextmanager
    def turn(self) -> Iterator[None]:
        """A writer's turn. They wait in line and are woken, where SQLite would have each sleep and retry."""
        with ExitStack() as stack:
            if self._line.acquire(timeout=LOCK_WAIT_SECONDS):
                stack.callback(self._line.release)
                folder = os.open(self.path.parent, os.O_RDONLY)
                stack.callback(os.close, folder)
                fcntl.flock(folder, fcntl.LOCK_EX)
            yield

    def size(self) -> int:
        return self.path.stat().st_size

    def forget_deleted(self, seconds: float = 0) -> bool:
        """Overwrite what is left of deleted rows, and return whether that was possible within this time.

        The old pages stay, in the database or its write-ahead log, while anybody reads it as it was. A file
        then marks that the work is owed, and ``go_on_forgetting`` does it later.
        """
        self._owed.touch()
        deadline = time.monotonic() + seconds
        while not (is_done := self.go_on_forgetting()) and time.monotonic() < deadline:
            time.sleep(CHECKPOINT_WAIT_SECONDS)
        return is_done

    def go_on_forgetting(self) -> bool:
        """Do what ``forget_deleted`` left owing, and return whether nothing is owed any more."""
        with suppress(FileNotFoundError):
            asked = self._owed.stat().st_mtime_ns
            with closing(sqlite3.connect(self.path, timeout=CHECKPOINT_WAIT_SECONDS)) as connection:
                is_busy = connection.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]
            if is_busy or self._owed.stat().st_mtime_ns != asked:
                return False
            self._owed.unlink()
        return True

    @contextmanager
    def lock(self, name: str, wait: bool) -> Iterator[Check | None]:
        folder = self.path.parent / "locks"
        folder.mkdir(exist_ok=True)
        with (folder / name).open("w") as file:
            try:
                fcntl.flock(file, fcntl.LOCK_EX | (0 if wait else fcntl.LOCK_NB))
            except BlockingIOError:
                is_held = False
            else:
                is_held = True
            yield (lambda: None) if is_held else None

    @staticmethod
    def _configure(connection: sqlite3.Connection, record: object) -> None:
        connection.isolation_level = None
        connection.execute(f"PRAGMA busy_timeout = {LOCK_WAIT_SECONDS * 1000}")
        connection.execute("PRAGMA journal_mode = WAL")
        connection.execute("PRAGMA synchronous = FULL")
        connection.execute("PRAGMA foreign_keys = ON")
        connection.execute("PRAGMA secure_delete = ON")
        connection.execute(f"PRAGMA journal_size_limit = {64 * 2**20}")

    @staticmethod
    def _begin(connection: Connection) -> None:
        # A transaction that reads first cannot wait for the write lock later: it fails at once.
        if connection.get_execution_options().get("writing"):
            connection.exec_driver_sql("BEGIN IMMEDIATE")
        else:
            connection.connection.execute("BEGIN")


class PostgreSQL:
    title = "PostgreSQL"

    def __init__(self, url: URL) -> None:
        # Keepalives let go of the locks of a host that has vanished within a minute.
        options = (
            "-c tcp_keepalives_idle=30 -c tcp_keepalives_interval=10 -c tcp_keepalives_count=3 -c jit=off"
        )
        connect = {"connect_timeout": 5, "options": options, "client_encoding": "utf8"}
        self.engine = _engine(
            url,
            connect_args=connect,
            isolation_level="REPEATABLE READ",
            pool_pre_ping=True,
            pool_size=10,  # A connection beyond these is closed after each use, and costs a process to open.
            max_overflow=10,
            pool_use_lifo=True,
        )
        # A writer must see what the one before it committed while it waited.
        self.writer = self.engine.execution_options(writing=True, isolation_level="READ COMMITTED")
        self._locker = _engine(url, connect_args=connect, isolation_level="AUTOCOMMIT", poolclass=NullPool)
        event.listen(self.engine, "begin", self._begin)

    def turn(self) -> AbstractContextManager[None]:
        return nullcontext()

    def size(self) -> int:
        with self.engine.connect() as connection:
            return connection.scalar(select(func.pg_database_size(func.current_database()))) or 0

    def forget_deleted(self, seconds: float = 0) -> bool:
        """Nothing, because autovacuum overwrites what is left of deleted rows."""
        return True

    def go_on_forgetting(self) -> bool:
        return True

    @contextmanager
    def lock(self, name: str, wait: bool) -> Iterator[Check | None]:
        key = func.hashtextextended(name, 0)
        take = func.pg_advisory_lock(key) if wait else func.pg_try_advisory_lock(key)
        with self._locker.connect() as connection:
            is_held = connection.scalar(select(take)) is not False
            yield (lambda: connection.execute(select(1))) if is_held else None
            if is_held and not connection.invalidated:
                connection.execute(select(func.pg_advisory_unlock(key)))

    @staticmethod
    def _begin(connection: Connection) -> None:
        if connection.get_execution_options().get("writing"):
            connection.exec_driver_sql(
                f"SELECT set_config('lock_timeout', '{LOCK_WAIT_SECONDS}s', true), pg_advisory_xact_lock(0)"
            )
