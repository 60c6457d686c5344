"""One installation: its features, and its database, cache, backups, live models and job runner."""

import fcntl
import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from importlib import import_module
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import Any

from sqlalchemy.exc import DBAPIError

from treegloss import settings
from treegloss.errors import UserError
from treegloss.server.learning.interface import Models
from treegloss.server.learning.live import LiveModels
from treegloss.server.platform import Cache, Database
from treegloss.server.platform.backups import Backups
from treegloss.server.platform.database.backends import postgresql_url, sqlite_url
from treegloss.server.platform.jobs.runner import Runner

DATABASE_FILE = "treegloss.sqlite"
FEATURES = (
    *("platform", "accounts", "projects", "corpus", "learning", "discussion", "activity", "assignment"),
    *("adjudication", "changes", "scheme", "lexicon", "rewriting", "tiers", "transfer"),
    *("releases", "worklists", "workspace", "texts", "readers", "respelling", "experiments"),
)
"""Those that register anything, from the lowest up."""

for _feature in FEATURES:
    import_module(f"{__package__}.{_feature}.feature")


class Site:
    """The services of one installation. A route, a job or a command hands a use case those that it needs."""

    def __init__(self, folder: Path, **options: Any) -> None:
        self.folder = folder.resolve()
        self.settings = chosen = settings.load(self.folder, **options)
        url = chosen.database_url
        self.db = Database(
            postgresql_url(url.get_secret_value()) if url else sqlite_url(self.folder / DATABASE_FILE)
        )
        self.services: dict[type, Any] = {}
        self.cache = Cache(self.db, self.folder / "cache")
        self.backups = Backups(self.db, self.folder / chosen.backups.expanduser(), chosen.keep_backups)
        self.models = LiveModels(self.db, self.cache, chosen.model_cache_mb * 2**20)
        self.jobs = Runner(self.db, self.folder, chosen, self.services)
        self.services |= {type(one): one for one in (self.db, self.cache, self.backups, self.jobs)}
        self.services |= dict.fromkeys((Models, LiveModels), self.models)

    @classmethod
    def open(cls, folder: Path, create: bool = True, **options: Any) -> "Site":
        """The site in a folder, made or migrated as needed."""
        site = cls(folder, **options)
        is_new = not site.settings.database_url and not (folder / DATABASE_FILE).exists()
        if is_new and not create:
            raise UserError(
                f"There is no Treegloss database in {folder}. Name the server's folder with --data."
            )
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        if is_new:
            (folder / DATABASE_FILE).touch(mode=0o600)
        try:
            site.backups.migrate()
        except DBAPIError as error:
            raise UserError(f"The {site.db.backend.title} database cannot be opened: {error.orig}") from error
        return site

    @contextmanager
    def exclusively(self) -> Iterator[None]:
        """Keep any other server, and a restore, out of this folder."""
        with (self.folder / "server.lock").open("w") as file:
            try:
                # Unlike flock, this lock is not inherited, and so ends with this very process.
                fcntl.lockf(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except OSError as error:
                raise UserError(
                    f"Another server is using {self.folder}. Stop it, or choose another --data."
                ) from error
            yield

    @cached_property
    def secret(self) -> str:
        """The key that signs cookies."""
        if self.settings.secret:
            return self.settings.secret.get_secret_value()
        path = self.folder / "secret"
        if not path.exists():
            with NamedTemporaryFile("w", dir=self.folder, delete=False) as file:
                file.write(secrets.token_hex(32))
                file.flush()
                os.fsync(file.fileno())
            Path(file.name).replace(path)
        return path.read_text()

    def close(self) -> None:
        self.db.close()
        self.jobs.queue.close()
