"""Carrying a change into unfinished work: the stored drafts, and what is in an editor that was open."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NamedTuple

from sqlalchemy import Select, bindparam, func, select
from sqlalchemy.orm import Session

from treegloss.server.changes.interface import CLASSES, Change, change_of
from treegloss.server.changes.tables import FormerDraft
from treegloss.server.changes.undoing import Undoing
from treegloss.server.corpus import drafts
from treegloss.server.corpus.drafts import Alteration, Work
from treegloss.server.corpus.lifecycle import copies
from treegloss.server.corpus.tables import Draft, Item, Revision, Status
from treegloss.server.platform import Access, Json, unindexed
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


def carry_drafts(session: Session, access: Access, applied: Applied, undone: Job | None) -> int:
    """Change a project's drafts, and return how many that altered.

    An undoing brings back what a draft was, as far as it has not been edited or changed again since.
    """
    ours = select(Draft, Item).join(Item).where(unindexed(Item.project_id) == access.project.id)
    count = 0
    for draft, item in session.execute(ours.where(Item.status != Status.REPLACED)).all():
        old = Work(draft.base_id, draft.data)
        was = _former(session, item, draft.user_id, undone.id) if undone else None
        if undone and draft.updated_at < undone.updated_at and not was:
            continue  # The change left it alone.
        if (work := _carried(session, item, applied, old, was)) != old:
            remember(session, draft, [Alteration(applied.job_id, "", old.data, work.data)])
            draft.base_id, draft.data = work.base, work.data
            count += work.data != old.data
    return count


def remember(session: Session, draft: Draft, changes: Sequence[Alteration]) -> None:
    """Keep what a draft was before each of these changes, for undoing them."""
    place = {"item_id": draft.item_id, "user_id": draft.user_id, "saved_at": draft.updated_at}
    for one in changes:
        session.merge(FormerDraft(job_id=one.job_id, before=one.before, after=one.after, **place))


def _former(session: Session, item: Item, user_id: int | None, job_id: int) -> FormerDraft | None:
    """What a change made of somebody's draft, unless they have used that draft up since."""
    was = session.scalar(select(FormerDraft).filter_by(job_id=job_id, item_id=item.id, user_id=user_id))
    own = select(Revision.id).filter_by(item_id=item.id, user_id=user_id, job_id=None)
    return None if was and session.scalar(own.where(Revision.created_at > was.saved_at).limit(1)) else was


def carry(session: Session, access: Access, item: Item, seen: int, work: Work) -> Work:
    """What the changes after the one that an editor has seen make of its work."""
    jobs = session.scalars(_SINCE, {"project": access.project.id, "kinds": list(CLASSES), "seen": seen}).all()
    in_force = {job.id for job in jobs}
    for job in jobs:
        if (undone := job.params.get("undoes", 0)) in in_force:
            in_force -= {job.id, undone}
    for job in jobs:
        if job.id not in in_force:
            work = work._replace(base=_moved_on(session, item, job.id, work.base))
            continue
        change = change_of_job(access, job)
        was = _former(session, item, access.user_id, job.params["undoes"]) if "undoes" in job.params else None
        new = _carried(session, item, Applied(job.id, change, job.result or {}), work, was)
        if (new.data, new.analysis) != (work.data, work.analysis):
            new = new._replace(changes=(*work.changes, Alteration(job.id, change.title, work.data, new.data)))
        work = new
    return work


def _made(item: Item, job_id: int) -> Select[Revision]:
    """The revisions that a change made of an item's sentence and its copies."""
    family = select(Item.id).where((Item.id == item.address) | (Item.original_id == item.address))
    return select(Revision).where(Revision.item_id.in_(family), Revision.job_id == job_id)


def _moved_on(session: Session, item: Item, job_id: int, base: int | None) -> int | None:
    """Work that was up to date stays so: its base becomes the revision that the change made of that."""
    # A copy can have its sentence's revision.
    is_own = (Revision.item_id == item.id) | (Revision.id == item.revision_id)
    made = session.scalar(_made(item, job_id).where(is_own, Revision.base_id.is_not_distinct_from(base)))
    return made.id if made else base


def _carried(session: Session, item: Item, applied: Applied, work: Work, was: FormerDraft | None) -> Work:
    """``was`` tells what the change that this one undoes made of the draft."""
    if was and (restored := _restored(applied.change.original, was, work.data)) is not None:
        base = _moved_on(session, item, applied.job_id, work.base)
        return work._replace(base=base, data=restored)
    is_reached = applied.result.get("blind") or session.scalar(_made(item, applied.job_id).limit(1))
    if not is_reached or item.address in applied.result.get("spared", ()):
        return work
    if not applied.change.original.covers(session, copies.original(session, item)):
        return work

    def changed(function: Callable[[Any], Json | None], value: Any) -> Json | None:
        return drafts.readable(function, value) if isinstance(value, dict) else None

    data, analysis = changed(applied.change.draft, work.data), changed(applied.change.analysis, work.analysis)
    if (work.data is not None and data is None) or (work.analysis is not None and analysis is None):
        return work
    base = _moved_on(session, item, applied.job_id, work.base)
    return work._replace(base=base, data=data, analysis=analysis)


def _restored(change: Change, was: FormerDraft, data: Any) -> Any:
    if data == was.after:
        return was.before
    if not all(isinstance(one, dict) for one in (was.before, was.after, data)):
        return None
    return drafts.readable(partial(change.reverted_draft, was.before, was.after), data)
