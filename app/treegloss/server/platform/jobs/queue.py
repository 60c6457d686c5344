"""Telling the dispatcher of a job at once. The queue may be lost, since the database knows what is due."""

import logging
from collections.abc import Iterator
from functools import cached_property
from hashlib import sha256
from pathlib import Path
from typing import TYPE_CHECKING

from treegloss.settings import Settings

if TYPE_CHECKING:
    from huey import Huey
    from huey.api import TaskWrapper

log = logging.getLogger(__name__)

Message = int | str
"""A job's id, or the name of a function that needs no job, as ``module:name``."""


class Queue:
    """Messages in Redis or, without one, in a file of the data folder."""

    def __init__(self, folder: Path, settings: Settings) -> None:
        self._path, self._settings = folder / "queue.sqlite", settings
        self.title = "Redis" if settings.redis_url else "SQLite"

    def put(self, message: Message, delay: float = 0) -> None:
        """Send a message. A failure is only logged: the job has been committed, and will be found."""
        try:
            self._task(message, delay)
        except Exception as error:
            log.warning("The job queue did not take %s: %s", message, error)

    def take(self) -> Iterator[tuple[Message, float]]:
        """Remove the waiting messages, and give each with its delay."""
        while task := self._task.huey.dequeue():
            yield task.args

    def problem(self) -> str | None:
        try:
            self._task.huey.pending_count()
        except Exception as error:
            return str(error)
        return None

    def repair(self) -> None:
        """Remove the queue's file if it is damaged. No other process may have it open."""
        if self.problem():
            self.close()
            for path in self._path.parent.glob(f"{self._path.name}*"):
                path.unlink()

    def close(self) -> None:
        if task := self.__dict__.pop("_task", None):
            task.huey.storage.close()

    @cached_property
    def _task(self) -> "TaskWrapper":
        return self._huey().task(name="announce")(lambda message, delay: None)

    def _huey(self) -> "Huey":
        """The queue itself. Importing Huey takes a quarter of a command's start, and few ask for a job."""
        from huey import RedisHuey, SqliteHuey

        if (url := self._settings.redis_url) and (secret := self._settings.secret):
            from redis import ConnectionPool

            pool = ConnectionPool.from_url(url.get_secret_value(), socket_connect_timeout=1, socket_timeout=3)
            # Several installations may use one Redis.
            name = f"treegloss{sha256(secret.get_secret_value().encode()).hexdigest()[:8]}"
            return RedisHuey(name, results=False, blocking=False, connection_pool=pool)
        return SqliteHuey("jobs", filename=str(self._path), results=False, fsync=False, timeout=1)
