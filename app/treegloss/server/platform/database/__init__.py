"""Connections and transactions, which behave alike on SQLite and PostgreSQL."""

import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from typing import Any, TypeVar, TypeVarTuple

from sqlalchemy import URL, Row, Select
from sqlalchemy.orm import Session

from treegloss.server.platform.database.backends import SERVER, Check, PostgreSQL, SQLite

T = TypeVar("T")
Ts = TypeVarTuple("Ts")


class Database:
    def __init__(self, url: URL) -> None:
        self.backend = SQLite(url) if url.get_backend_name() == "sqlite" else PostgreSQL(url)
        self.engine, self.writer = self.backend.engine, self.backend.writer
        self.info: dict[str, Any] = {}
        """What each writing session carries in its own ``info``."""

    @contextmanager
    def read(self) -> Iterator[Session]:
        """One consistent view. Rows stay readable after it."""
        with Session(self.engine, expire_on_commit=False) as session:
            yield session

    def scalar(self, query: Select[T]) -> T | None:
        """The first value of a query that needs no other in its view."""
        with self.read() as session:
            return session.scalar(query)

    def scalars(self, query: Select[T]) -> list[T]:
        with self.read() as session:
            return list(session.scalars(query))

    def rows(self, query: Select[*Ts]) -> list[Row[*Ts]]:
        with self.read() as session:
            return list(session.execute(query))

    @contextmanager
    def write(self, *locks: int) -> Iterator[Session]:
        """A transaction that commits unless the block raises.

        It locks the projects with these ids, and by default the ``SERVER``'s own rows. Writers with a lock in
        common take turns, so keep it short.
        """
        with Session(self.writer, expire_on_commit=False, info=self.info) as session:
            with self.backend.transaction(session, locks or [SERVER]):
                yield session
            for action in session.info.get("after_commit", ()):
                action()

    @contextmanager
    def write_batch(self, *locks: int) -> Iterator[Session]:
        """One of many transactions in a row. A pause follows it, in which waiting writers get their turn."""
        with self.write(*locks) as session:
            session.connection()
            start = time.monotonic()
            yield session
        time.sleep(min(time.monotonic() - start, 0.1))

    def lock(self, name: str, wait: bool = True) -> AbstractContextManager[Check | None]:
        """A lock among all hosts, which ends with its process however that ends.

        It gives None if it is taken, and otherwise a function that raises if it has been lost.
        """
        return self.backend.lock(name, wait)

    def close(self) -> None:
        """Drop all connections, as is needed before a fork. New ones open on demand."""
        self.engine.dispose()


def after_commit(session: Session, action: Callable[[], Any]) -> None:
    session.info.setdefault("after_commit", []).append(action)


def shrink(db: Database) -> None:
    """The chore that gives the room of deleted data back."""
    db.backend.shrink()
