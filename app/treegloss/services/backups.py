"""Backups: daily, before a migration or a restore, and on request."""

import logging
import shutil
import socket
import sqlite3
from datetime import timedelta
from pathlib import Path
from typing import TYPE_CHECKING

from sqlalchemy import select
from sqlalchemy.exc import OperationalError

from treegloss.errors import UserError
from treegloss.progress import Progress, quietly
from treegloss.services import holdings
from treegloss.store import copying, migration
from treegloss.store.columns import now
from treegloss.store.operation import Backup
from treegloss.store.tables import Project, User
from treegloss.wording import amounts

if TYPE_CHECKING:
    from treegloss.services.site import Site

log = logging.getLogger(__name__)

EVERY, RETRY_AFTER = timedelta(days=1), timedelta(hours=1)
SPARE_BYTES = 200 * 2**20
"""A backup must leave this much of the disk for people's work."""


def make(
    site: "Site", path: Path | None = None, reason: str = "manual", progress: Progress = quietly
) -> Path:
    """The status page tells of it, also if it fails."""
    row = Backup(host=socket.gethostname(), path=str((path or _named(site, reason)).absolute()))
    try:
        _write(site, Path(row.path), progress)
        row.size = Path(row.path).stat().st_size
    except UserError as error:
        row.problem = str(error)
        raise
    finally:
        if row.size or row.problem:
            with site.db.write() as session:
                session.add(row)
    return Path(row.path)


def make_daily(site: "Site") -> None:
    """If one is due. Older ones go only once it has succeeded."""
    with site.db.lock("backup", wait=False) as is_mine:
        if is_mine and site.settings.keep_backups and _is_due(site):
            for unfinished in folder(site).glob(".unfinished-*"):
                shutil.rmtree(unfinished, ignore_errors=True)
            make(site, reason="daily")
            for old in sorted(folder(site).glob("treegloss-*-daily.sqlite"))[: -site.settings.keep_backups]:
                old.unlink()


def latest(site: "Site", count: int = 5) -> list[Backup]:
    with site.db.read() as session:
        return list(session.scalars(select(Backup).order_by(Backup.id.desc()).limit(count)))


def folder(site: "Site") -> Path:
    return site.folder / site.settings.backups.expanduser()


def migrate(site: "Site") -> None:
    """Of several hosts that start at once, one backs up and migrates, and the others wait."""
    if _version(site) == migration.known()[-1]:
        return
    with site.db.lock("migration"):
        if (version := _version(site)) != migration.known()[-1]:
            if version:
                _write(site, path := _named(site, "before-migration"), quietly)
                log.warning("The database is being upgraded. It is kept as it was in %s", path)
            with site.db.writer.begin() as connection:
                migration.upgrade(connection)


def restore(site: "Site", path: Path, replace: bool = False, progress: Progress = quietly) -> Path | None:
    """Returns the backup of what was replaced, if there was anything."""
    with site.db.read() as session:
        has_data = any(session.scalar(select(t.id).limit(1)) for t in (User, Project))
    if has_data and not replace:
        raise UserError(
            f"This database is in use, with {amounts(holdings.of_server(site))}. "
            "Choose another --data, or give --replace to overwrite it."
        )
    kept = _named(site, "before-restore") if has_data else None
    if kept:
        _write(site, kept, progress)
    copying.load(site.db, path, site.scratch(), progress)
    return kept


def _is_due(site: "Site") -> bool:
    daily = select(Backup).where(Backup.path.endswith("-daily.sqlite")).order_by(Backup.id.desc())
    with site.db.read() as session:
        last = session.scalar(daily.limit(1))
    return last is None or abs(now() - last.created_at) > (RETRY_AFTER if last.problem else EVERY)


def _version(site: "Site") -> str | None:
    with site.db.engine.connect() as connection:
        return migration.version(connection)


def _named(site: "Site", reason: str) -> Path:
    return folder(site) / f"treegloss-{now():%Y-%m-%d-%H%M%S-%f}-{reason}.sqlite"


def _write(site: "Site", path: Path, progress: Progress) -> None:
    if path.exists():
        raise UserError(f"{path} exists already. Choose another name for the backup.")
    try:
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        needed, free = site.db.backend.size() + SPARE_BYTES, shutil.disk_usage(path.parent).free
        if free < needed:
            raise UserError(
                f"A backup needs {needed >> 20:,} MB in {path.parent}, and {free >> 20:,} are free."
            )
        copying.save(site.db, path, progress)
    except (OSError, sqlite3.Error, OperationalError) as error:
        raise UserError(f"The backup to {path} failed: {getattr(error, 'orig', error)}") from error
