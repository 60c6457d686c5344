"""Computing a preview, once: its beginning while somebody waits, and the rest in a job."""

import logging
import time
from collections.abc import Sequence
from datetime import timedelta
from math import inf

from sqlalchemy import delete, func, insert, select, update
from sqlalchemy.orm import Session

from treegloss.errors import NotFound, UserError
from treegloss.progress import Progress, quietly
from treegloss.server.changes.interface import CHANGED, KEPT, Change, Outcome, Subject, change_of
from treegloss.server.changes.tables import Preview, Proposal
from treegloss.server.corpus import items
from treegloss.server.corpus.tables import Item, Revision
from treegloss.server.platform import Access, Cache, Database, Json, Permission, jobs, now
from treegloss.server.platform.database import outages, walk
from treegloss.server.platform.database.backends import EVERY_PROJECT
from treegloss.server.platform.database.columns import Packed
from treegloss.server.platform.tables import Base, Job
from treegloss.server.projects import stale_values
from treegloss.server.projects.tasks import task_named

log = logging.getLogger(__name__)

KIND = "preview"
KEPT_FOR, MAX_KEPT = timedelta(days=7), 10
"""A person's previews in a project last so long, and so many of them are kept."""
WAIT_SECONDS = 0.7

_APPLIES = (Job.id == Preview.job_id) & (Job.state != "failed")
"""A job has applied a preview, or is about to. After one that failed, the preview is open again."""


def begin(access: Access, cache: Cache, kind: str, params: Json, seconds: float = WAIT_SECONDS) -> Preview:
    """Begin a preview, and work on it for about so long.

    If this person has the same one, and no sentence has been saved since, that serves with its ticks.
    """
    access.require(Permission.MANAGE)
    change = change_of(access, kind, params)
    change.check()
    with access.write() as session:
        new, theirs = blank(session, access, kind, params), _open(session, access)
        state = kind, params, new.newest, new.last_item, None
        same = (
            one for one in theirs if (one.kind, one.params, one.newest, one.last_item, one.problem) == state
        )
        if (preview := next(same, None)) is None:
            for old in theirs[MAX_KEPT - 1 :]:
                old.expires_at = now()
            session.add(preview := new)
            jobs.request(session, KIND, access.project.id, delay=min(seconds, WAIT_SECONDS) + 1)
    try:
        deadline = time.monotonic() + seconds
        while True:  # The job may take a step meanwhile.
            compute(access, cache, change, preview, deadline=deadline)
            preview = get(access, preview.id)
            if preview.problem:
                raise UserError(preview.problem)
            if preview.is_complete or time.monotonic() > deadline:
                return preview
    except UserError:
        discard(access, preview.id)
        raise


def blank(session: Session, access: Access, kind: str, params: Json) -> Preview:
    return Preview(
        project_id=access.project.id,
        user_id=access.user_id,
        kind=kind,
        params=params,
        newest=session.scalar(select(func.max(Revision.id))) or 0,
        last_item=session.scalar(select(func.max(Item.id))) or 0,
        expires_at=now() + KEPT_FOR,
    )


def _open(session: Session, access: Access) -> Sequence[Preview]:
    found = select(Preview).filter_by(project_id=access.project.id, user_id=access.user_id)
    found = found.where(~select(Job.id).where(_APPLIES).exists())
    return session.scalars(found.where(Preview.expires_at > now()).order_by(Preview.id.desc())).all()


def listed(access: Access) -> Sequence[Preview]:
    """This person's previews that have not been applied, the newest first."""
    with access.read(Permission.MANAGE) as session:
        return _open(session, access)


def find(session: Session, access: Access, preview_id: int) -> Preview:
    access.require(Permission.MANAGE)
    preview = session.get(Preview, preview_id)
    if not preview or preview.project_id != access.project.id or preview.expires_at <= now():
        raise NotFound("This preview is no longer kept. If it was applied, it is on the list of changes.")
    return preview


def get(access: Access, preview_id: int) -> Preview:
    with access.read() as session:
        return find(session, access, preview_id)


def job_of(session: Session, preview: Preview) -> Job | None:
    return session.scalar(select(Job).join(Preview, _APPLIES).where(Preview.id == preview.id))


def discard(access: Access, preview_id: int) -> None:
    with access.write() as session:
        if job_of(session, preview := find(session, access, preview_id)):
            raise UserError("This change has been applied. To take it back, undo it.")
        preview.expires_at = now()


def compute(
    access: Access,
    cache: Cache,
    change: Change,
    preview: Preview,
    progress: Progress = quietly,
    deadline: float = inf,
) -> None:
    """Go on with a preview until it is complete or the time is up. Of two who do so, one gives way."""
    if preview.is_complete:
        return
    this = update(Preview).where(Preview.id == preview.id, ~Preview.is_complete)
    is_wanted = Preview.job_id.is_not(None) | (Preview.expires_at > now())
    for found, cursor, fraction in change.steps(cache, preview):
        progress("Finding what changes", fraction)
        proposed = [proposal(access, change, preview, *pair) for pair in found]
        with access.write_batch() as session:
            going_on = this.where(Preview.cursor == preview.cursor, is_wanted)
            if not session.scalar(going_on.values(cursor=cursor, fraction=fraction).returning(Preview.id)):
                return
            store(session, proposed)
        preview.cursor = cursor
        if time.monotonic() > deadline and fraction < 1:
            return
    with access.write() as session:
        session.execute(this.values(is_complete=True, fraction=1))


def proposal(access: Access, change: Change, preview: Preview, subject: Subject, outcome: Outcome) -> Json:
    """The columns of a proposal."""
    analysis, places = outcome.analysis, dict(outcome.places)
    is_ticked = bool(analysis) if outcome.is_ticked is None else outcome.is_ticked
    tickable = [key for key, title in places.items() if title]
    spared = sorted(change.spared(subject.item_id or 0, tickable)) if not subject.is_hidden else []
    if spared and len(spared) == len(tickable):
        is_ticked = False
    elif spared and analysis and subject.analysis:
        analysis = change.sparing(subject.analysis, spared)
    return {
        "preview_id": preview.id,
        **{name: getattr(subject, name) for name in ("name", "item_id", "sentence_id", "base_id")},
        "is_hidden": bool(subject.is_hidden),
        "verdict": outcome.verdict or (CHANGED if analysis else KEPT),
        "note": outcome.note,
        "can_tick": bool(analysis) or outcome.is_ticked is not None,
        "is_ticked": is_ticked,
        "places": places,
        "spared": spared if is_ticked else [],
        "extra": outcome.extra,
        **stored(change, subject.name, subject.analysis, analysis),
    }


def stored(change: Change, name: str, old: Json | None, new: Json | None) -> Json:
    """The columns that hold a proposed analysis. What an undoing brings back has its own stale values."""
    task, text = task_named(change.access.project.task), None
    if old and new and change.original is change and change.marks_stale:
        new = stale_values.marked(change.access.project, new, [old])
    if old and new and (task.words(old), task.caption(old)) != (task.words(new), task.caption(new)):
        text = items.text_columns(name, task.words(new), task.caption(new))
    return {"analysis": new and Packed.from_value(new), "text": text}


def store(session: Session, proposed: list[Json]) -> None:
    if proposed:
        session.connection().execute(insert(Proposal), proposed)


def run(access: Access, cache: Cache, progress: Progress) -> None:
    """The job that completes a project's previews, the newest first."""
    due = select(Preview).filter_by(
        project_id=access.project.id, job_id=None, problem=None, is_complete=False
    )
    while preview := access.db.scalar(due.where(Preview.expires_at > now()).order_by(Preview.id.desc())):
        try:
            compute(access, cache, change_of(access, preview.kind, preview.params), preview, progress)
        except Exception as error:
            if outages.describe(error):
                raise
            if not isinstance(error, UserError):
                log.exception("Preview %s failed", preview.id)
            problem = str(error) if isinstance(error, UserError) else f"Something went wrong ({error!r})."
            with access.write() as session:
                session.execute(update(Preview).filter_by(id=preview.id).values(problem=problem))


def remove_old(db: Database) -> None:
    """The chore that removes expired previews, and the proposals of those that have been applied."""
    busy = select(Job.id).where(Job.state.in_(jobs.UNFINISHED))
    done = select(Job.id).where(Job.id == Preview.job_id, Job.state == "done").exists()
    is_idle = Preview.job_id.is_(None) | Preview.job_id.not_in(busy)
    for preview in db.scalars(select(Preview).where(done | (is_idle & (Preview.expires_at <= now())))):
        walk.remove(
            db, preview.project_id, Base.metadata.tables["proposals"], Proposal.preview_id == preview.id
        )
        if preview.expires_at <= now():
            with db.write(preview.project_id) as session:
                session.execute(delete(Preview).filter_by(id=preview.id))


def remove_all(db: Database) -> None:
    """Remove every preview, because any may hold the work of a person who has been erased."""
    with db.write(EVERY_PROJECT) as session:
        session.execute(update(Preview).values(expires_at=now(), is_complete=False, job_id=None))
    walk.remove(
        db,
        EVERY_PROJECT,
        Base.metadata.tables["previews"],
        Preview.job_id.is_(None),
        Preview.expires_at <= now(),
    )
