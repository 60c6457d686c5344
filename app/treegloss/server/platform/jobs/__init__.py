"""Background jobs. The database holds them, the queue announces them, and a dispatcher has them run."""

from contextlib import AbstractContextManager
from datetime import timedelta
from typing import NamedTuple

from sqlalchemy import bindparam, select
from sqlalchemy.orm import Session

from treegloss.errors import NotFound, UserError
from treegloss.server.platform.database import Database, after_commit
from treegloss.server.platform.database.backends import Check
from treegloss.server.platform.features import KINDS
from treegloss.server.platform.permissions import Access
from treegloss.server.platform.tables import Job, Json


class Lane(NamedTuple):
    niceness: int
    at_once: int
    """The most projects whose jobs of one turn run at once on a host."""
    limit: timedelta
    """A job that a worker has run for this long fails."""


LANES = {
    "quick": Lane(10, 8, timedelta(hours=3)),
    "slow": Lane(15, 2, timedelta(hours=12)),
    "long": Lane(19, 4, timedelta(days=7)),
}
HEARTBEAT, SILENCE = timedelta(seconds=10), timedelta(minutes=2)
"""An unfinished job's ``updated_at`` is renewed so often. A worker that fails to for so long is ended."""
UNFINISHED = ("queued", "running")
MAX_WAITING = 20
"""Of one person's jobs, so that nobody else's stand behind hundreds."""


_WAITING = select(Job).filter_by(project_id=bindparam("project"), kind=bindparam("kind"), state="queued")


def request(
    session: Session,
    kind: str,
    project_id: int,
    user_id: int | None = None,
    params: Json | None = None,
    input_id: str | None = None,
    delay: float = 0,
) -> Job:
    """Ask for a job. It starts once the transaction has committed, and ``delay`` seconds have passed."""
    if KINDS[kind].routine:
        if job := session.scalar(_WAITING, {"project": project_id, "kind": kind}):
            return job
    elif user_id:
        theirs = session.query(Job).where(Job.user_id == user_id, Job.state.in_(UNFINISHED))
        if theirs.count() >= MAX_WAITING:
            raise UserError(f"{MAX_WAITING} of your jobs are waiting. Try again when some have ended.")
    job = Job(kind=kind, project_id=project_id, user_id=user_id, params=params or {}, input_id=input_id)
    session.add(job)
    session.flush()
    after_commit(session, lambda: session.info["queue"].put(job.id, delay))
    return job


def submit(access: Access, kind: str, params: Json | None = None, input_id: str | None = None) -> Job:
    """Ask for a job that runs with this person's rights, in a transaction of its own."""
    with access.write() as session:
        return request(session, kind, access.project.id, access.user_id, params, input_id)


def get(access: Access, kind: str, job_id: int) -> Job:
    with access.read() as session:
        job = session.get(Job, job_id)
    if job is None or (job.project_id, job.kind) != (access.project.id, kind):
        raise NotFound(f"This project has no such {kind}, or no longer.")
    return job


def recent(access: Access, kind: str, count: int = 5) -> list[Job]:
    jobs = select(Job).filter_by(project_id=access.project.id, kind=kind).order_by(Job.id.desc())
    return access.db.scalars(jobs.limit(count))


def turn(db: Database, kind: str, project_id: int, wait: bool = True) -> AbstractContextManager[Check | None]:
    """The lock that a project's job of this kind holds while it runs."""
    return db.lock(f"{KINDS[kind].lane}-{KINDS[kind].turn}-{project_id}", wait)
