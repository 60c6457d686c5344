"""How a server is doing, for its administrators."""

import shutil
import socket
from datetime import timedelta
from importlib.metadata import version

from sqlalchemy import select
from sqlalchemy.orm import Session

from treegloss.server.platform import jobs, permissions
from treegloss.server.platform.backups import EVERY, Backups
from treegloss.server.platform.cache import Cache
from treegloss.server.platform.database import Database
from treegloss.server.platform.database.columns import now
from treegloss.server.platform.hooks import Signal
from treegloss.server.platform.jobs.queues import Queue
from treegloss.server.platform.jobs.runner import Runner
from treegloss.server.platform.permissions import Actor
from treegloss.server.platform.tables import Backup, Job, Json, Project

LOW_DISK = 2**30
LONG_WAIT, RECENT = timedelta(minutes=5), timedelta(days=7)
LISTED = 50


@Signal
def parts(session: Session) -> Json:
    """The status is asked for. The answers are further keys of it."""
    return {}


def report(backups: Backups, runner: Runner, cache: Cache, actor: Actor) -> Json:
    permissions.require_administrator(actor)
    db, folder, queue = backups.db, cache.folder.parent, runner.queues["quick"]
    disk, saved, work = shutil.disk_usage(folder), backups.latest(), _jobs(db)
    with db.read() as session:
        further = {key: value for part in parts(session) for key, value in part.items()}
    return further | {
        "version": version("treegloss"),
        "host": socket.gethostname(),
        "database": {"kind": db.backend.title, "bytes": db.backend.size()},
        "queue": queue.title,
        "disk": {"folder": str(folder), "free": disk.free, "total": disk.total},
        "backups": [
            {"time": b.created_at, "host": b.host, "path": b.path, "bytes": b.size, "problem": b.problem}
            for b in saved
        ],
        "keep_backups": backups.keep,
        "jobs": work,
        "warnings": _warnings(backups, queue, disk.free, saved, work),
    }


def back_up(runner: Runner, actor: Actor) -> None:
    """Have a backup made in the background."""
    permissions.require_administrator(actor)
    runner.queues["quick"].put(f"{Backups.__module__}:make_on_request")


def _jobs(db: Database) -> list[Json]:
    shown = Job.state.in_(jobs.UNFINISHED) | ((Job.state == "failed") & (Job.updated_at > now() - RECENT))
    columns = Job.id, Job.kind, Job.state, Job.stage, Job.fraction, Job.message, Job.created_at
    found = select(*columns, Project.name.label("project")).join(Project, Project.id == Job.project_id)
    return [row._asdict() for row in db.rows(found.where(shown).order_by(Job.id.desc()).limit(LISTED))]


def _warnings(backups: Backups, queue: Queue, free: int, saved: list[Backup], work: list[Json]) -> list[str]:
    found = []
    if free < max(LOW_DISK, backups.db.backend.size()):
        found.append(f"The disk has only {free >> 20:,} MB free. When it is full, nothing can be saved.")
    if saved and saved[0].problem:
        found.append(saved[0].problem)
    elif not backups.keep:
        found.append("Daily backups are switched off.")
    elif saved and now() - saved[0].created_at > 2 * EVERY:
        found.append("There has been no backup for over two days.")
    if problem := queue.problem():
        found.append(f"The job queue cannot be reached, so jobs wait. ({problem})")
    is_idle = all(job["state"] != "running" for job in work)
    if is_idle and any(job["state"] == "queued" and now() - job["created_at"] > LONG_WAIT for job in work):
        found.append("Jobs are waiting, and none is running. Is any host running job workers?")
    return found
