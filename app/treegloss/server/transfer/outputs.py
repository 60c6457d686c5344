"""Files that jobs have written, kept until later ones take their place."""

import os
from collections.abc import Collection, Iterator, Sequence
from typing import IO

from sqlalchemy import Select, select, update
from sqlalchemy.orm import Session

from treegloss.errors import NotFound
from treegloss.formats.table import PRINTED
from treegloss.progress import Progress
from treegloss.server.platform import Access, Database
from treegloss.server.platform.database import blobs
from treegloss.server.platform.database.backends import EVERY_PROJECT
from treegloss.server.platform.tables import Job


def keep(access: Access, job: Job, file: IO[bytes], progress: Progress, latest: int) -> str:
    """Store a job's file, drop all but the ``latest`` of its kind, and return its size in words."""
    progress("Storing the file", 0.0)
    size = file.seek(0, os.SEEK_END)
    file.seek(0)
    blob_id = blobs.put(access.db, file)
    finished = select(Job).filter_by(project_id=job.project_id, kind=job.kind, state="done")
    with access.write() as session:
        old = session.scalars(finished.order_by(Job.id.desc()).offset(latest - 1)).all()
        for other in old:
            session.delete(other)
        session.execute(update(Job).filter_by(id=job.id).values(output_id=blob_id))
    # Its own file goes too, if an erasure has removed the job meanwhile.
    for unused in (blob_id, *(other.output_id for other in old)):
        blobs.release(access.db, unused or "")
    return f"{size / 2**20:,.1f} MB" if size >= 2**20 else f"{-(-size // 1024)} KB"


def own(access: Access, kinds: Sequence[str], job_id: int) -> Job:
    """This person's job. A file holds what its maker may see, so it is for nobody else."""
    job = access.db.scalar(_own(access, kinds).filter_by(id=job_id))
    if job is None:
        raise NotFound(
            "You have asked for no such file, or it is no longer kept, as after a text is restricted. "
            "Prepare it again."
        )
    return job


def recent(access: Access, kinds: Sequence[str], count: int) -> list[Job]:
    return access.db.scalars(_own(access, kinds).order_by(Job.id.desc()).limit(count))


def _own(access: Access, kinds: Sequence[str]) -> Select:
    return (
        select(Job).filter_by(project_id=access.project.id, user_id=access.user_id).where(Job.kind.in_(kinds))
    )


def content(access: Access, kinds: Sequence[str], job_id: int) -> tuple[str, Iterator[bytes]]:
    """The name and the content of a finished file."""
    job = own(access, kinds, job_id)
    if not (job.output_id and job.result):
        raise NotFound("This file is not ready.")
    return job.result["name"], blobs.stream(access.db, job.output_id)


KINDS = ("export", "analysis", "release export", "archive")
"""The jobs whose files hold people's work."""


def remove(db: Database, project_ids: Collection[int] | None = None) -> None:
    written = select(Job).where(Job.kind.in_(KINDS), Job.output_id.is_not(None) | (Job.state == "running"))
    with db.write(*[EVERY_PROJECT] if project_ids is None else project_ids) as session:
        jobs = session.scalars(
            written if project_ids is None else written.where(Job.project_id.in_(project_ids))
        ).all()
        for job in jobs:
            session.delete(job)
    for job in jobs:
        blobs.release(db, job.output_id or "")


def withdraw_publications(session: Session, access: Access) -> list[str]:
    """Drop the files for people to read that are written or under way. The caller releases these blobs."""
    begun = select(Job).filter_by(project_id=access.project.id).where(Job.kind.in_(KINDS))
    begun, printed = begun.where(Job.state != "queued"), {format.name for format in PRINTED}
    jobs = [job for job in session.scalars(begun) if job.params.get("format") in printed]
    for job in jobs:
        session.delete(job)
    return [job.output_id for job in jobs if job.output_id]
