"""The list of a project's changes, and asking to undo one."""

from datetime import datetime

from pydantic import Field
from sqlalchemy import ColumnElement, exists, func, select
from sqlalchemy.orm import Session, aliased

from treegloss.errors import NotFound, UserError
from treegloss.server.changes import carrying
from treegloss.server.changes.interface import CLASSES
from treegloss.server.changes.tables import FormerDraft
from treegloss.server.corpus.tables import Item, Revision, Status
from treegloss.server.platform import Access, Json, Permission, jobs
from treegloss.server.platform.answers import Answer, Named
from treegloss.server.platform.tables import Job, User

PAGE = 50

_later = aliased(Job)
_UNDOING = select(func.max(_later.id)).where(_later.project_id == Job.project_id, _later.kind == Job.kind)
_UNDOING = _UNDOING.where(_later.state != "failed", _later.params["undoes"].as_integer() == Job.id)
_HAS_WORK = exists().where(Revision.job_id == Job.id) | exists().where(FormerDraft.job_id == Job.id)


class ChangeOut(Answer):
    id: int
    kind: str
    title: str
    details: str
    user: str | None
    time: datetime
    state: str = Field(description="queued, running, done or failed")
    stage: str
    fraction: float
    message: str
    back: bool = Field(description="Whether it takes a change back, so that undoing it makes that again")
    undone_by: int | None
    can_undo: bool
    edited: list[Named] = Field(description="The first sentences that were left alone, having been edited")


def _is_change(access: Access) -> ColumnElement[bool]:
    return (Job.project_id == access.project.id) & Job.kind.in_(CLASSES)


def _described(
    session: Session, access: Access, which: ColumnElement[bool], page: int = 1, size: int = PAGE
) -> list[ChangeOut]:
    query = select(Job, User.name, _UNDOING.scalar_subquery(), _HAS_WORK).where(_is_change(access), which)
    query = query.outerjoin(User, User.id == Job.user_id).order_by(Job.id.desc())
    found = []
    for job, user, undone_by, has_work in session.execute(query.offset((page - 1) * size).limit(size)).all():
        change, result = carrying.change_of_job(access, job), job.result or {}
        edited = (
            select(Item.id, Item.name).where(Item.id.in_(result.get("items", ()))).order_by(Item.position)
        )
        if not access.can(Permission.MANAGE):  # A name would give a check item away.
            edited = edited.where(Item.status != Status.REFERENCE)
        found.append(
            ChangeOut(
                **{
                    name: getattr(job, name)
                    for name in ("id", "kind", "state", "stage", "fraction", "message")
                },
                title=change.title,
                details=change.details,
                user=user,
                time=job.created_at,
                back=bool(job.params.get("back")),
                undone_by=undone_by,
                can_undo=(has_work or bool(result.get("more"))) and not undone_by,
                edited=[*map(Named.model_validate, session.execute(edited))] if result.get("items") else [],
            )
        )
    return found


def listed(access: Access, page: int = 1, kind: str = "", size: int = PAGE) -> tuple[list[ChangeOut], int]:
    """A page of the changes, the newest first, and how many there are."""
    which = Job.kind.in_([kind] if kind else CLASSES)
    with access.read() as session:
        total = session.scalar(select(func.count()).where(_is_change(access), which)) or 0
        return _described(session, access, which, page, size), total


def find(session: Session, access: Access, job_id: int) -> ChangeOut:
    for change in _described(session, access, Job.id == job_id):
        return change
    raise NotFound("This project has no such change.")


def get(access: Access, job_id: int) -> ChangeOut:
    with access.read() as session:
        return find(session, access, job_id)


def reminders(access: Access, change: ChangeOut) -> list[str]:
    """What a manager has yet to put right by hand, after a change that is in force."""
    if change.state != "done" or change.undone_by or not access.can(Permission.MANAGE):
        return []
    return carrying.change_of_job(access, jobs.get(access, change.kind, change.id)).reminders


def in_force(access: Access, kind: str) -> list[Json]:
    """The parameters of the changes of a kind that have been made and not taken back, the oldest first."""
    made = select(Job.params).where(_is_change(access), Job.kind == kind, Job.state == "done")
    found = access.db.scalars(made.where(_UNDOING.scalar_subquery().is_(None)).order_by(Job.id))
    return [params for params in found if not params.get("back")]


def undo(access: Access, job_id: int) -> Job:
    """Ask for the job that takes a change back. Asking again gives the same job."""
    with access.write(Permission.MANAGE) as session:
        change = find(session, access, job_id)
        if change.undone_by:
            return session.get_one(Job, change.undone_by)
        if change.state in jobs.UNFINISHED:
            raise UserError("This change is still under way.")
        if not change.can_undo:
            raise UserError("This change left nothing that could be undone.")
        done = session.get_one(Job, job_id)
        params = {
            name: value for name, value in done.params.items() if name not in ("preview", "only", "but")
        }
        params |= {
            "undoes": job_id,
            "back": not change.back,
            "blind": (done.result or {}).get("blind", False),
        }
        return jobs.request(session, change.kind, access.project.id, access.user_id, params)
