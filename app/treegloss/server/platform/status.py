"""How a server is doing, for its administrators."""

import shutil
import socket
from datetime import datetime, timedelta
from importlib.metadata import version

from pydantic import Field
from sqlalchemy import select

from treegloss.errors import UserError
from treegloss.server.platform import jobs, permissions
from treegloss.server.platform.answers import Answer
from treegloss.server.platform.backups import EVERY, Backups
from treegloss.server.platform.cache import Cache
from treegloss.server.platform.database import Database
from treegloss.server.platform.database.columns import now
from treegloss.server.platform.features import KINDS
from treegloss.server.platform.hooks import Policy
from treegloss.server.platform.jobs.queue import Queue
from treegloss.server.platform.jobs.runner import Runner
from treegloss.server.platform.permissions import Actor
from treegloss.server.platform.tables import Backup, Job, Project

LOW_DISK = 2**30
RECENT = timedelta(days=7)
LISTED = 50


class Stuck(UserError):
    code = "stuck"


class DatabaseStatus(Answer):
    kind: str
    bytes: int


class DiskStatus(Answer):
    folder: str
    free: int
    total: int


class BackupStatus(Answer):
    time: datetime = Field(validation_alias="created_at")
    host: str
    path: str
    bytes: int = Field(validation_alias="size")
    problem: str | None


class JobSummary(Answer):
    id: int
    project: str
    kind: str
    title: str
    state: str
    stage: str
    fraction: float
    message: str
    created_at: datetime


class ModelSummary(Answer):
    project_id: int
    project: str
    task: str
    problem: str | None
    guides: list[str] | None
    trained_at: datetime | None
    lessons: int | None = Field(description="The model updates since its snapshot")


class ServerStatus(Answer):
    version: str
    host: str
    database: DatabaseStatus
    queue: str
    disk: DiskStatus
    backups: list[BackupStatus]
    keep_backups: int
    jobs: list[JobSummary]
    models: list[ModelSummary]
    warnings: list[str]


@Policy
def models(db: Database) -> list[ModelSummary]:
    """The models that have changed last."""
    return []


def report(backups: Backups, runner: Runner, cache: Cache, actor: Actor) -> ServerStatus:
    permissions.require_administrator(actor)
    db, folder, queue = backups.db, cache.folder.parent, runner.queue
    disk, saved = shutil.disk_usage(folder), backups.latest()
    return ServerStatus(
        version=version("treegloss"),
        host=socket.gethostname(),
        database=DatabaseStatus(kind=db.backend.title, bytes=db.backend.size()),
        queue=queue.title,
        disk=DiskStatus(folder=str(folder), free=disk.free, total=disk.total),
        backups=[BackupStatus.model_validate(backup) for backup in saved],
        keep_backups=backups.keep,
        jobs=_jobs(db),
        models=models(db),
        warnings=stuck(db) + _warnings(backups, queue, disk.free, saved),
    )


def stuck(db: Database) -> list[str]:
    """What does not move on, in words that name no project."""
    silent = select(Job.id).where(Job.state.in_(jobs.UNFINISHED), Job.updated_at < now() - jobs.SILENCE)
    found = []
    if db.backend.is_stuck():
        found.append("Saves are stuck: a process has held a lock on the database for several seconds.")
    if db.scalar(silent.limit(1)):
        found.append("Jobs are stuck: nobody has attended to one for two minutes. Is any host running jobs?")
    return found


def back_up(runner: Runner, actor: Actor) -> None:
    """Have a backup made in the background."""
    permissions.require_administrator(actor)
    runner.queue.put(f"{Backups.__module__}:make_on_request")


def _jobs(db: Database) -> list[JobSummary]:
    shown = Job.state.in_(jobs.UNFINISHED) | ((Job.state == "failed") & (Job.updated_at > now() - RECENT))
    columns = Job.id, Job.kind, Job.state, Job.stage, Job.fraction, Job.message, Job.created_at
    found = select(*columns, Project.name.label("project")).join(Project, Project.id == Job.project_id)
    rows = db.rows(found.where(shown).order_by(Job.id.desc()).limit(LISTED))
    return [JobSummary(**row._asdict(), title=KINDS[row.kind].title or row.kind.capitalize()) for row in rows]


def _warnings(backups: Backups, queue: Queue, free: int, saved: list[Backup]) -> list[str]:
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
        found.append(f"The job queue cannot be reached, so jobs start a few seconds late. ({problem})")
    return found
