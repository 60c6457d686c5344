"""The annotator's round: get a sentence, then accept it or skip it, and get the next."""

import logging
from collections.abc import Sequence
from typing import Any, Literal

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from treegloss.errors import UserError
from treegloss.services import comments, drafts, events, leases, lessons, live, revisions, selection
from treegloss.services.events import Stamp
from treegloss.services.permissions import Access, Permission
from treegloss.services.tasks import Live, Opened, task_named
from treegloss.store import queries
from treegloss.store.columns import now
from treegloss.store.tables import Comment, Draft, Event, Item, Json

log = logging.getLogger(__name__)

CONTEXT = 2
HISTORY_PAGE = 50

Onward = bool | Literal["text"]
"""Whether to move on: to the queue's next sentence, or to the one that follows in the text."""


def open_item(access: Access, item_id: int) -> Json:
    """All that the workspace shows of an item. This changes nothing."""
    with access.site.db.read() as session:
        item = queries.item(session, access.project.id, item_id)
        revision = revisions.newest(session, item)
        draft = session.get(Draft, (item.id, access.user_id)) if access.user else None
        analysis = revision.analysis if revision else item.source if item.is_analysed else None
        opened = Opened(item.id, item.words, item.source, analysis, draft and draft.data)
        holder = leases.holder(session, access, item)
        before, after = queries.neighbours(session, item, CONTEXT)
        thread = comments.thread(session, item)
    return {
        **_summary(item),
        **thread,
        **_present(access, opened),
        "document": {"id": item.document.id, "name": item.document.name},
        "revision": revision and revisions.describe(revision),
        "analysis": analysis,
        "draft": draft and drafts.describe(draft, item),
        "held_by": holder and holder.name,
        "replaced_by": item.replaced_by,
        "context": {"before": [_summary(one) for one in before], "after": [_summary(one) for one in after]},
    }


def next_item(access: Access, sent: Sequence[Any] = ()) -> int | None:
    access.require(Permission.ANNOTATE)
    with access.site.db.write() as session:
        events.receive(session, access, sent)
        item = selection.next_item(session, access)
    return item.id if item else None


def accept(
    access: Access,
    item_id: int,
    stamp: Stamp,
    base: int | None,
    analysis: Json,
    *,
    draft: Any = None,
    model: str | None = None,
    data: Json | None = None,
    sent: Sequence[Any] = (),
    move_on: Onward = True,
) -> tuple[int | None, int | None]:
    """Store the annotation with its events, and return its revision's id and that of the next item."""
    access.require(Permission.ANNOTATE)
    with access.site.db.read() as session:
        source = queries.item(session, access.project.id, item_id).source
    analysis = task_named(access.project.task).finish(access, source, analysis)
    with access.site.db.write() as session:
        item = queries.item(session, access.project.id, item_id)
        events.receive(session, access, sent)
        error = None
        if earlier := events.find(session, access, stamp, "accept", item.id):
            revision_id = earlier.revision_id
        elif error := revisions.conflict(session, item, base):
            if draft is not None:
                drafts.put(session, access, item, base, stamp.tab, draft)
        else:
            replaced = item.revision_id if item.status == "accepted" else None
            revision_id = revisions.append(session, access, item, analysis, "accept", access.user_id).id
            item.status = "accepted"
            comments.settle(session, item)
            lessons.teach(session, access, [(replaced, revision_id)])
            events.record(session, access, "accept", item.id, data, stamp, revision_id, model)
            drafts.remove(session, access, item)
            leases.release(session, item)
        following = None if error else _following(session, access, item, move_on)
    if error:
        raise error
    return revision_id, following.id if following else None


def skip(
    access: Access,
    item_id: int,
    stamp: Stamp,
    reason: str = "",
    sent: Sequence[Any] = (),
    move_on: Onward = True,
) -> int | None:
    """Put an item at the back of the queue, draft and all, and return the id of the next."""
    access.require(Permission.ANNOTATE)
    reason = reason.strip()
    with access.site.db.write() as session:
        item = queries.item(session, access.project.id, item_id)
        events.receive(session, access, sent)
        if not events.find(session, access, stamp, "skip", item.id):
            if item.status in ("open", "skipped") and not leases.holder(session, access, item):
                item.status, item.skipped_at = "skipped", now()
                leases.release(session, item)
            if reason:
                session.add(Comment(item_id=item.id, user_id=access.user_id, kind="skip", text=reason))
            events.record(session, access, "skip", item.id, {"reason": reason}, stamp)
        following = _following(session, access, item, move_on)
    return following.id if following else None


def withdraw(access: Access, item_id: int, stamp: Stamp, base: int | None) -> None:
    """Take an accepted annotation back. The item is open again, and starts from that annotation."""
    access.require(Permission.ANNOTATE)
    with access.site.db.write() as session:
        item = queries.item(session, access.project.id, item_id)
        if events.find(session, access, stamp, "withdraw", item.id):
            return
        if error := revisions.conflict(session, item, base):
            raise error
        old = revisions.newest(session, item)
        if old is None or item.status != "accepted":
            raise UserError("This sentence has no accepted annotation to withdraw.")
        revision = revisions.append(session, access, item, old.analysis, "withdraw", access.user_id)
        item.status = "open"
        lessons.teach(session, access, [(old.id, None)])
        leases.claim(session, access, item)
        events.record(session, access, "withdraw", item.id, None, stamp, revision.id)


def log_events(access: Access, sent: Sequence[Any]) -> Json:
    with access.site.db.write() as session:
        return events.receive(session, access, sent)


def history(access: Access, before: int | None = None) -> Json:
    """What the user has accepted or skipped, each item once, the latest first."""
    latest = func.max(Event.id)
    mine = select(latest).filter_by(project_id=access.project.id, user_id=access.user_id)
    mine = mine.where(Event.type.in_(("accept", "skip"))).group_by(Event.item_id)
    mine = (mine.having(latest < before) if before else mine).order_by(latest.desc()).limit(HISTORY_PAGE)
    page = select(Event.id, Event.server_time, Item).join(Item, Item.id == Event.item_id)
    with access.site.db.read() as session:
        rows = session.execute(page.where(Event.id.in_(mine)).order_by(Event.id.desc())).all()
    items = [_summary(item) | {"time": time} for _, time, item in rows if item.status != "replaced"]
    return {"items": items, "before": rows[-1].id if len(rows) == HISTORY_PAGE else None}


def _following(session: Session, access: Access, item: Item, move_on: Onward) -> Item | None:
    if move_on == "text":
        return selection.next_in_text(session, access, item)
    return selection.next_item(session, access, item.id) if move_on else None


def _summary(item: Item) -> Json:
    return {
        "id": item.id,
        "name": item.name,
        "words": item.words,
        "caption": item.caption,
        "status": item.status,
        "flagged": item.is_flagged,
    }


def _present(access: Access, opened: Opened) -> Json:
    """A model that fails on one sentence must not stop the queue: an empty one stands in."""
    task = task_named(access.project.task)
    try:
        with access.site.models.use(access.project.id, opened.words) as model:
            return {"view": task.present(access, opened, model), "model": model.version, "problem": None}
    except Exception:
        log.exception("The model failed on sentence %s", opened.item_id)
    view = task.present(access, opened._replace(draft=None), Live(live.blank(access.project), None, "0.0"))
    return {
        "view": view,
        "model": "0.0",
        "problem": "The model failed on this sentence, so nothing is suggested.",
    }
