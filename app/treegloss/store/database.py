"""Connections and transactions."""

import sqlite3
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from pydantic_core import from_json, to_json
from sqlalchemy import Connection, create_engine, event
from sqlalchemy.orm import Session

from treegloss.errors import UserError
from treegloss.resources import MIGRATIONS

LOCK_WAIT_SECONDS = 30


class Database:
    def __init__(self, url: str) -> None:
        self.engine = create_engine(
            url,
            json_serializer=lambda value: to_json(value).decode(),
            json_deserializer=from_json,
            max_overflow=-1,
            hide_parameters=True,
        )
        if self.engine.dialect.name == "sqlite":
            event.listen(self.engine, "connect", _configure_sqlite)
            event.listen(self.engine, "begin", _begin_sqlite)
        self._writer = self.engine.execution_options(writing=True)

    @contextmanager
    def read(self) -> Iterator[Session]:
        """One consistent view. Rows stay readable after it."""
        with Session(self.engine, expire_on_commit=False) as session:
            yield session

    @contextmanager
    def write(self) -> Iterator[Session]:
        """A transaction that commits unless the block raises. Writers take turns, so keep it short."""
        with Session(self._writer, expire_on_commit=False) as session:
            with session.begin():
                yield session
            for action in session.info.get("after_commit", ()):
                action()

    @contextmanager
    def write_batch(self) -> Iterator[Session]:
        """One of many transactions in a row. A pause follows it, in which waiting writers get their turn."""
        with self.write() as session:
            session.connection()
            start = time.monotonic()
            yield session
        time.sleep(min(time.monotonic() - start, 0.1))

    def migrate(self) -> None:
        """Bring the schema up to date, in one transaction."""
        from alembic import command
        from alembic.config import Config
        from alembic.util import CommandError

        config = Config()
        config.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
        with self._writer.begin() as connection:
            config.attributes["connection"] = connection
            try:
                command.upgrade(config, "head")
            except CommandError as error:
                raise UserError(f"This database needs a newer release of Treegloss. ({error})") from error

    def close(self) -> None:
        """Drop all connections, as is needed before a fork. New ones open on demand."""
        self.engine.dispose()


def after_commit(session: Session, action: Callable[[], Any]) -> None:
    session.info.setdefault("after_commit", []).append(action)


def _configure_sqlite(connection: sqlite3.Connection, record: object) -> None:
    connection.isolation_level = None
    connection.execute(f"PRAGMA busy_timeout = {LOCK_WAIT_SECONDS * 1000}")
    connection.execute("PRAGMA journal_mode = WAL")
    connection.execute("PRAGMA synchronous = FULL")
    connection.execute("PRAGMA foreign_keys = ON")
    connection.execute(f"PRAGMA journal_size_limit = {64 * 2**20}")


def _begin_sqlite(connection: Connection) -> None:
    # A transaction that reads first cannot wait for the write lock later: it fails at once.
    writing = connection.get_execution_options().get("writing")
    connection.exec_driver_sql("BEGIN IMMEDIATE" if writing else "BEGIN")
