"""Backups: daily, before a migration or a restore, and on request."""

import logging
import shutil
import socket
import sqlite3
from dataclasses import dataclass
from datetime import timedelta
from pathlib import Path

from sqlalchemy import delete, select
from sqlalchemy.exc import OperationalError

from treegloss.errors import UserError
from treegloss.progress import Progress, quietly
from treegloss.server.platform.database import Database, copying, migration
from treegloss.server.platform.database.columns import now
from treegloss.server.platform.hooks import Signal
from treegloss.server.platform.tables import Backup, Project, User

log = logging.getLogger(__name__)

EVERY, RETRY_AFTER = timedelta(days=1), timedelta(hours=1)
SPARE_BYTES = 200 * 2**20
"""A backup must leave this much of the disk for people's work."""


@Signal
def restored(db: Database) -> None:
    """A backup has been restored, which lacks what can be computed again."""


@dataclass
class Backups:
    """The backups of a database, in a folder that keeps so many daily ones."""

    db: Database
    folder: Path
    keep: int

    def make(self, path: Path | None = None, reason: str = "manual", progress: Progress = quietly) -> Path:
        """Make a backup. The status page tells of it, also if it fails."""
        row = Backup(host=socket.gethostname(), path=str((path or self._named(reason)).absolute()))
        try:
            self._write(Path(row.path), progress)
            row.size = Path(row.path).stat().st_size
        except UserError as error:
            row.problem = str(error)
            raise
        finally:
            if row.size or row.problem:
                with self.db.write() as session:
                    session.add(row)
        return Path(row.path)

    def latest(self, count: int = 5) -> list[Backup]:
        return self.db.scalars(select(Backup).order_by(Backup.id.desc()).limit(count))

    def migrate(self) -> None:
        """Upgrade the tables after a backup. Of hosts that start at once, one does, and the others wait."""
        if self._version() == migration.known()[-1]:
            return
        with self.db.lock("migration"):
            if (version := self._version()) != migration.known()[-1]:
                if version:
                    self._write(path := self._named("before-migration"), quietly, whole=True)
                    log.warning("The database is being upgraded. It is kept as it was in %s", path)
                with self.db.writer.begin() as connection:
                    migration.upgrade(connection)
                try:
                    self.db.backend.allow_shrinking()
                except sqlite3.OperationalError as error:
                    log.warning("The database will reuse the room of deleted data, but not shrink: %s", error)

    def has_data(self) -> bool:
        return any(self.db.scalar(select(table.id).limit(1)) for table in (User, Project))

    def restore(self, path: Path, scratch: Path, progress: Progress = quietly) -> Path | None:
        """Replace the database with a backup, and return the backup of what it held, if anything."""
        if kept := self._named("before-restore") if self.has_data() else None:
            self._write(kept, progress)
        copying.load(self.db, path, scratch, progress)
        with self.db.write() as session:  # They may be on another machine, and are older than this one.
            session.execute(delete(Backup))
        restored(self.db)
        return kept

    def is_due(self) -> bool:
        daily = select(Backup).where(Backup.path.endswith("-daily.sqlite")).order_by(Backup.id.desc())
        last = self.db.scalar(daily.limit(1))
        return last is None or abs(now() - last.created_at) > (RETRY_AFTER if last.problem else EVERY)

    def _version(self) -> str | None:
        with self.db.engine.connect() as connection:
            return migration.version(connection)

    def _named(self, reason: str) -> Path:
        return self.folder / f"treegloss-{now():%Y-%m-%d-%H%M%S-%f}-{reason}.sqlite"

    def _write(self, path: Path, progress: Progress, whole: bool = False) -> None:
        if path.exists():
            raise UserError(f"{path} exists already. Choose another name for the backup.")
        try:
            path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            needed, free = (
                copying.saved_size(self.db, whole) + SPARE_BYTES,
                shutil.disk_usage(path.parent).free,
            )
            if free < needed:
                raise UserError(
                    f"A backup needs {needed >> 20:,} MB in {path.parent}, and {free >> 20:,} are free."
                )
            copying.save(self.db, path, progress, whole)
        except (OSError, sqlite3.Error, OperationalError) as error:
            cause = getattr(error, "strerror", None) or getattr(error, "orig", error)
            raise UserError(f"The backup to {path} failed: {cause}") from error


def make_on_request(backups: Backups) -> None:
    with backups.db.lock("backup"):
        backups.make()


def make_daily(backups: Backups) -> None:
    """Make the daily backup, if it is due. Older ones go only once it has succeeded."""
    with backups.db.lock("backup", wait=False) as is_mine:
        if is_mine and backups.keep and backups.is_due():
            for unfinished in backups.folder.glob(".unfinished-*"):
                shutil.rmtree(unfinished, ignore_errors=True)
            backups.make(reason="daily")
            for old in sorted(backups.folder.glob("treegloss-*-daily.sqlite"))[: -backups.keep]:
                old.unlink()
