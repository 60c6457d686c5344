"""What differs between SQLite and PostgreSQL."""

import sqlite3
import threading
import time
from collections.abc import Callable, Collection, Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout
from pydantic_core import from_json, to_json
from sqlalchemy import URL, Connection, Engine, NullPool, create_engine, event, func, make_url, select, text
from sqlalchemy.exc import ArgumentError
from sqlalchemy.orm import Session
from sqlalchemy.pool import ConnectionPoolEntry

from treegloss.errors import UserError

SERVER, EVERY_PROJECT, NOTHING = 0, -1, -2
"""What a writer can lock besides a project: accounts and the names of projects, all projects, or nothing."""

LOCK_WAIT_SECONDS, STUCK_SECONDS, STOPPED_SECONDS = 20, 5, 60
"""A writer gives up waiting; one that holds its lock counts as stuck; PostgreSQL ends one that is silent."""
POLL_SECONDS, SHRINK_PAGES = 0.001, 500
CHECKPOINT_WAIT_SECONDS = 0.25
"""Writers are held up for as long as a checkpoint waits for readers."""
USUAL_WRITE = "cache_size = -2000", "wal_autocheckpoint = 1000"
LARGE_WRITE = "cache_size = -131072", "wal_autocheckpoint = 0"
"""Its pages stay in memory until it commits, and the commit does not copy them from the log to the file."""

Check = Callable[[], Any]


def sqlite_url(path: Path) -> URL:
    return URL.create("sqlite", database=str(path))


def postgresql_url(address: str) -> URL:
    try:
        url = make_url(address)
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
        event.listen(self.engine, "checkin", self._end_large_write)

    @contextmanager
    def transaction(self, session: Session, locks: Collection[int]) -> Iterator[None]:
        """SQLite has one writer at a time, whatever it locks."""
        with self._turn(LOCK_WAIT_SECONDS), session.begin():
            yield

    def begin_large_write(self, session: Session) -> None:
        """Keep other writers waiting less: the checkpoint is made after this transaction's turn has ended."""
        connection = session.connection()
        connection.info["is_large"] = True
        for pragma in LARGE_WRITE:
            connection.exec_driver_sql(f"PRAGMA {pragma}")
        session.info.setdefault("after_commit", []).append(self._checkpoint)

    @staticmethod
    def _end_large_write(connection: sqlite3.Connection | None, record: ConnectionPoolEntry) -> None:
        if record.info.pop("is_large", False) and connection:
            for pragma in USUAL_WRITE:
                connection.execute(f"PRAGMA {pragma}")

    def _checkpoint(self) -> None:
        # If this fails, the next commit makes up for it.
        with suppress(sqlite3.OperationalError), closing(self._connect()) as connection:
            connection.execute("PRAGMA wal_checkpoint(PASSIVE)")

    @contextmanager
    def _turn(self, seconds: float) -> Iterator[None]:
        """Writers wait in line here, where SQLite would have each sleep for up to 100 ms between tries."""
        deadline = time.monotonic() + seconds
        if not self._line.acquire(timeout=seconds):
            raise TimeoutError("Another writer holds the database.")
        try:
            with self._file_lock("writing").acquire(max(0, deadline - time.monotonic()), POLL_SECONDS):
                yield
        finally:
            self._line.release()

    def is_stuck(self) -> bool:
        """Whether a writer, or another program, keeps the others waiting."""
        try:
            with self._turn(STUCK_SECONDS), closing(self._connect(STUCK_SECONDS)) as connection:
                connection.execute("BEGIN IMMEDIATE")
        except (TimeoutError, sqlite3.OperationalError):
            return True
        return False

    def size(self, in_use: bool = False) -> int:
        with closing(self._connect()) as connection:
            pages, free, page_size = connection.execute(
                "SELECT * FROM pragma_page_count, pragma_freelist_count, pragma_page_size"
            ).fetchone()
        return (pages - free * in_use) * page_size

    def allow_shrinking(self) -> None:
        """Rewrite the file, if it is not yet of the kind that can give free pages back."""
        with closing(self._connect()) as connection:
            if not connection.execute("PRAGMA auto_vacuum").fetchone()[0]:
                connection.executescript(
                    "PRAGMA auto_vacuum = INCREMENTAL; VACUUM; PRAGMA wal_checkpoint(TRUNCATE)"
                )

    def shrink(self) -> None:
        """Give the free pages back to the disk, a few in each transaction."""
        with closing(self._connect()) as connection:
            (free,) = connection.execute("PRAGMA freelist_count").fetchone()
            for _ in range(0, free, SHRINK_PAGES):
                with self._turn(LOCK_WAIT_SECONDS):
                    connection.executescript(f"PRAGMA incremental_vacuum({SHRINK_PAGES})")
                time.sleep(0.02)
        if free:
            self.forget_deleted()

    def _connect(self, seconds: float = LOCK_WAIT_SECONDS) -> sqlite3.Connection:
        return sqlite3.connect(self.path, seconds)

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
            with closing(self._connect(CHECKPOINT_WAIT_SECONDS)) as connection:
                is_busy = connection.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]
            if is_busy or self._owed.stat().st_mtime_ns != asked:
                return False
            self._owed.unlink()
        return True

    @contextmanager
    def lock(self, name: str, wait: bool) -> Iterator[Check | None]:
        with ExitStack() as stack:
            try:
                stack.enter_context(self._file_lock(name).acquire(blocking=wait))
            except Timeout:
                is_held = False
            else:
                is_held = True
            yield (lambda: None) if is_held else None

    def _file_lock(self, name: str) -> FileLock:
        return FileLock(self.path.parent / "locks" / name)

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
        connect = {"connect_timeout": 5, "client_encoding": "utf8"}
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
        self.writer = self.engine.execution_options(isolation_level="READ COMMITTED")
        self._locker = _engine(url, connect_args=connect, isolation_level="AUTOCOMMIT", poolclass=NullPool)
        for engine in (self.engine, self._locker):
            event.listen(engine, "connect", self._configure)

    def begin_large_write(self, session: Session) -> None:
        """PostgreSQL makes its checkpoints in the background anyway."""

    @contextmanager
    def transaction(self, session: Session, locks: Collection[int]) -> Iterator[None]:
        """Locks are taken in the order of their numbers. A hidden part has the lock of its project."""
        named = "TRUE" if EVERY_PROJECT in locks else f"id IN ({', '.join(f'{id:d}' for id in locks)})"
        with session.begin():
            session.connection().exec_driver_sql(
                f"SET LOCAL lock_timeout = '{LOCK_WAIT_SECONDS}s'; "
                f"SET LOCAL idle_in_transaction_session_timeout = '{STOPPED_SECONDS}s'; "
                f"SELECT pg_advisory_xact_lock(key) FROM (SELECT {SERVER} AS key WHERE {SERVER in locks} "
                f"UNION SELECT coalesce(parent_id, id) FROM projects WHERE {named} ORDER BY key) AS keys"
            )
            yield

    def is_stuck(self) -> bool:
        held = text(
            "SELECT count(*) FROM pg_locks JOIN pg_stat_activity USING (pid) WHERE granted AND "
            "locktype = 'advisory' AND datname = current_database() "
            f"AND xact_start < now() - interval '{STUCK_SECONDS}s'"
        )
        with self.engine.connect() as connection:
            return bool(connection.scalar(held))

    def allow_shrinking(self) -> None:
        """Nothing, because autovacuum reuses the room of deleted rows, and cuts it off the ends of files."""

    shrink = allow_shrinking

    def size(self, in_use: bool = False) -> int:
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
    def _configure(connection: Any, record: object) -> None:
        """Keepalives free the locks of a host that has vanished. Poolers refuse settings at startup."""
        connection.execute(
            "SET jit = off; SET tcp_keepalives_idle = 30; SET tcp_keepalives_interval = 10; "
            "SET tcp_keepalives_count = 3"
        )
        connection.commit()
