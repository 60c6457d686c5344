"""Telling job workers what to do next. A queue may be lost at any time: the database knows what is due."""

import logging
import threading
import time
from collections.abc import Callable, Sequence
from functools import cached_property, partial
from hashlib import sha256
from pathlib import Path
from typing import TYPE_CHECKING, Any

from treegloss.settings import Settings

if TYPE_CHECKING:
    from huey import Huey
    from huey.api import TaskWrapper

log = logging.getLogger(__name__)


class Queue:
    """The queue of one lane: in Redis or, without one, in a file of the data folder."""

    def __init__(self, folder: Path, settings: Settings, name: str, handle: Callable[[Any], None]) -> None:
        self._folder, self._settings, self._name, self._handle = folder, settings, name, handle
        self.title = "Redis" if settings.redis_url else "SQLite"

    def put(self, message: int | str, delay: float = 0) -> None:
        """Send a message. A failure is only logged: the job has been committed, and a worker will find it."""
        try:
            self._task.schedule((message,), delay=delay)
        except Exception as error:
            log.warning("The job queue did not take %s: %s", message, error)

    def consume(
        self, when_idle: Callable[[], None], seconds: float, every_ten_minutes: Sequence[str]
    ) -> None:
        """Handle messages for ever, one at a time. While none waits, call a function every few seconds."""
        from huey import crontab

        huey = self._task.huey

        def watch() -> None:
            while True:
                time.sleep(seconds)
                try:
                    if not huey.pending_count():
                        when_idle()
                except Exception as error:
                    log.warning("Could not look for lost jobs: %s", getattr(error, "orig", error))

        threading.Thread(target=watch, name="lost jobs", daemon=True).start()
        for message in every_ten_minutes:
            huey.periodic_task(crontab(minute="*/10"), name=message)(partial(self._handle, message))
        huey.create_consumer(initial_delay=0.05, max_delay=0.25).run()

    def problem(self) -> str | None:
        try:
            self._task.huey.pending_count()
        except Exception as error:
            return str(error)
        return None

    def close(self) -> None:
        if task := self.__dict__.pop("_task", None):
            task.huey.storage.close()

    @cached_property
    def _task(self) -> "TaskWrapper":
        return self._huey().task(name="run")(self._handle)

    def _huey(self) -> "Huey":
        """The queue itself. Importing Huey takes a quarter of a command's start, and few ask for a job."""
        from huey import RedisHuey, SqliteHuey

        if (url := self._settings.redis_url) and (secret := self._settings.secret):
            from redis import ConnectionPool

            pool = ConnectionPool.from_url(url.get_secret_value(), socket_connect_timeout=1, socket_timeout=3)
            # Several installations may use one Redis.
            name = f"treegloss{sha256(secret.get_secret_value().encode()).hexdigest()[:8]}{self._name}"
            return RedisHuey(name, results=False, connection_pool=pool)
        path = str(self._folder / "queue.sqlite")
        return SqliteHuey(self._name, filename=path, results=False, fsync=False, timeout=5)
