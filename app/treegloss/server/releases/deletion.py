"""Deleting releases, and removing what one that was cut off has left.

A deleted release vanishes at once, can be brought back for a time, and is then purged. The splits that it
gave are remembered even then, until a manager has them forgotten.
"""

from more_itertools import chunked
from sqlalchemy import ColumnElement, exists, select, update

from treegloss.errors import NotFound, UserError
from treegloss.server.platform import Access, Database, Json, Permission, events, jobs, now
from treegloss.server.platform.database import walk
from treegloss.server.platform.tables import Base, Job
from treegloss.server.projects.deletion import DAYS, confirm_name, cutoff
from treegloss.server.releases import releases
from treegloss.server.releases.releases import EXPORT_KIND, KIND
from treegloss.server.releases.tables import (
    Release,
    ReleaseAnalysis,
    ReleaseDifference,
    ReleaseDocument,
    ReleaseSentence,
)

_IS_UNFINISHED = Release.state.in_(("making", "stopped"))


def delete(access: Access, release_id: int, name: str) -> Release:
    with access.write(Permission.MANAGE) as session:
        release = releases.get(session, access, release_id)
        confirm_name(name, release.name, "release")
        release.deleted_at = now()
        releases.record(session, access, release, "delete")
        return release


def deleted(access: Access) -> list[Release]:
    """Those that can be brought back."""
    access.require(Permission.MANAGE)
    recent = select(Release).filter_by(project_id=access.project.id, state="made")
    return access.db.scalars(recent.where(Release.deleted_at > cutoff()).order_by(Release.id.desc()))


def undelete(access: Access, release_id: int) -> releases.ReleaseOut:
    with access.write(Permission.MANAGE) as session:
        own = select(Release).filter_by(id=release_id, project_id=access.project.id, state="made")
        if not (release := session.scalar(own.where(Release.deleted_at > cutoff()))):
            raise NotFound(f"No such release has been deleted in the last {DAYS} days.")
        releases.check_name(session, access.project.id, release.name)
        release.deleted_at = None
        releases.record(session, access, release, "undelete")
        return releases.describe(session, release)


def can_forget(access: Access) -> bool:
    """Whether the project has had releases, and all are deleted."""
    made = select(Release.deleted_at).filter_by(project_id=access.project.id).where(~_IS_UNFINISHED)
    times = access.db.scalars(made)
    return bool(times) and all(times)


def forget_splits(access: Access) -> None:
    """Remove the deleted releases for good, with their splits, so that the next one draws them anew."""
    access.require(Permission.MANAGE)
    with jobs.turn(access.db, KIND, access.project.id, wait=False) as turn:
        if not turn:
            raise UserError("A job of this project is running. Try again when it has ended.")
        with access.write() as session:
            if session.scalar(releases.available(access.project.id).limit(1)):
                raise UserError("The splits can be forgotten only when all releases are deleted.")
            ours = update(Release).filter_by(project_id=access.project.id)
            if session.scalars(ours.values(state="stopped").returning(Release.id)).all():
                events.record(session, access, "corpus_release", data={"action": "forget"})
        remove_unfinished(access.db, access.project.id)


def remove_unfinished(db: Database, project_id: int) -> None:
    """Remove the releases that will never be whole. The caller has the turn."""
    for release_id in db.scalars(select(Release.id).filter_by(project_id=project_id).where(_IS_UNFINISHED)):
        _empty(db, project_id, release_id)
        _remove(db, project_id, Release, Release.id == release_id)


def purge(db: Database) -> None:
    """The chore that removes what is unfinished or can no longer be brought back, and goes on if cut off."""
    is_due = (Release.state == "made") & (Release.deleted_at <= cutoff())
    for project_id in db.scalars(select(Release.project_id).where(is_due | _IS_UNFINISHED).distinct()):
        with jobs.turn(db, KIND, project_id, wait=False) as turn:
            if not turn:
                continue
            remove_unfinished(db, project_id)
            for release_id in db.scalars(select(Release.id).filter_by(project_id=project_id).where(is_due)):
                _empty(db, project_id, release_id)
                emptied: Json = {"state": "purged", "notes": "", "labels": {}}
                with db.write(project_id) as session:
                    session.execute(update(Release).filter_by(id=release_id).values(emptied))
        db.backend.forget_deleted()


def _empty(db: Database, project_id: int, release_id: int) -> None:
    """Remove a release's sentences, the analyses that no other has, and the files written of it."""
    for table in (ReleaseDifference, ReleaseDocument):
        _remove(db, project_id, table, table.release_id == release_id)
    is_used = exists().where(ReleaseSentence.analysis_id == ReleaseAnalysis.id)
    unused = db.scalars(select(ReleaseAnalysis.id).filter_by(project_id=project_id).where(~is_used))
    for ids in chunked(unused, walk.BATCH):
        _remove(db, project_id, ReleaseAnalysis, ReleaseAnalysis.id.in_(ids))
    written = db.scalars(select(Job).filter_by(project_id=project_id, kind=EXPORT_KIND))
    _remove(
        db, project_id, Job, Job.id.in_([job.id for job in written if job.params["release"] == release_id])
    )


def _remove(db: Database, project_id: int, table: type[Base], which: ColumnElement[bool]) -> None:
    walk.remove(db, project_id, Base.metadata.tables[table.__tablename__], which)
