"""Carrying a change into unfinished work: the stored drafts, and what is in an editor that was open."""

from collections.abc import Callable
from typing import Any, NamedTuple

from sqlalchemy import Select, bindparam, func, select
from sqlalchemy.orm import Session

from treegloss.server.changes.interface import CLASSES, Change, change_of
from treegloss.server.changes.undoing import Undoing
from treegloss.server.corpus import drafts
from treegloss.server.corpus.drafts import Work
from treegloss.server.corpus.tables import Draft, Item, Revision, Status
from treegloss.server.platform import Access, Json
from treegloss.server.platform.tables import Job

_APPLIED = select(Job).where(Job.project_id == bindparam("project"), Job.state == "done")
_APPLIED = _APPLIED.where(Job.kind.in_(bindparam("kinds", expanding=True)))
_SINCE = _APPLIED.where(Job.id > bindparam("seen")).order_by(Job.id)
_LATEST: Select = _APPLIED.with_only_columns(func.max(Job.id))


class Applied(NamedTuple):
    """A change that has been made, with its job's id and result."""

    job_id: int
    change: Change
    result: Json


def change_of_job(access: Access, job: Job) -> Change:
    return Undoing(access, job) if "undoes" in job.params else change_of(access, job.kind, job.params)


def latest(session: Session, project_id: int) -> int:
    return session.scalar(_LATEST, {"project": project_id, "kinds": list(CLASSES)}) or 0


def carry_drafts(session: Session, access: Access, applied: Applied) -> int:
    """Change a project's drafts, and return how many that altered."""
    ours = select(Draft, Item).join(Item).where(Item.project_id == access.project.id)
    count = 0
    for draft, item in session.execute(ours.where(Item.status != Status.REPLACED)).all():
        work = _carried(session, item, applied, Work(draft.base_id, draft.data))
        count += work.data != draft.data
        draft.base_id, draft.data = work.base, work.data
    return count


def carry(session: Session, access: Access, item: Item, seen: int, work: Work) -> Work:
    """What the changes after the one that an editor has seen make of its work."""
    for job in session.scalars(_SINCE, {"project": access.project.id, "kinds": list(CLASSES), "seen": seen}):
        change = change_of_job(access, job)
        new = _carried(session, item, Applied(job.id, change, job.result or {}), work)
        if (new.data, new.analysis) != (work.data, work.analysis):
            new = new._replace(changes=(*work.changes, change.title))
        work = new
    return work


def _carried(session: Session, item: Item, applied: Applied, work: Work) -> Work:
    """Work that was up to date stays so: it moves on to the revision that the change made."""
    # A version that is the accepted analysis has its sentence's revision.
    made = select(Revision).where(Revision.item_id.in_((item.id, item.address)))
    made = made.where(Revision.job_id == applied.job_id, Revision.base_id.is_not_distinct_from(work.base))
    revision = session.scalar(made.order_by(Revision.item_id.desc()).limit(1))
    if revision and revision.item_id != item.id and revision.id != item.revision_id:
        revision = None
    if item.address in applied.result.get("spared", ()) or not (revision or applied.result.get("blind")):
        return work

    def changed(function: Callable[[Any], Json | None], value: Any) -> Json | None:
        return drafts.readable(function, value) if isinstance(value, dict) else None

    data, analysis = changed(applied.change.draft, work.data), changed(applied.change.analysis, work.analysis)
    if (work.data is not None and data is None) or (work.analysis is not None and analysis is None):
        return work
    return work._replace(base=revision.id if revision else work.base, data=data, analysis=analysis)
