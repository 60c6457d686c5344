"""The annotator's round: get a sentence, then accept it or skip it, and get the next."""

import logging
from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime
from typing import Any, Literal

from pydantic import Field, SerializeAsAny
from sqlalchemy import func, select
from sqlalchemy.orm import Session

from treegloss.errors import UserError
from treegloss.server.activity import summaries
from treegloss.server.adjudication import review, review_queue
from treegloss.server.adjudication.review import ReviewOut
from treegloss.server.assignment import batches, checks, queue
from treegloss.server.corpus import browser_events, drafts, progress, revisions, sound, stories
from treegloss.server.corpus.browser_events import Stamped
from treegloss.server.corpus.drafts import StoredDraft
from treegloss.server.corpus.items import ItemSummary
from treegloss.server.corpus.lifecycle import blind, copies, leases, places, plans, transitions
from treegloss.server.corpus.lifecycle.transitions import Action, Logged, Stored
from treegloss.server.corpus.revisions import RevisionOut
from treegloss.server.corpus.sound import Sound
from treegloss.server.corpus.tables import TO_ADJUDICATE, TO_DO, Draft, Item, Revision, Status
from treegloss.server.discussion import comments
from treegloss.server.learning import live, personal, status
from treegloss.server.learning.interface import Live, Models, Opened, View, learning_task
from treegloss.server.platform import Access, Json, Permission, Signal, events, unindexed
from treegloss.server.platform.answers import Answer, Named
from treegloss.server.platform.events import LongText, RowId, ShortText, Stamp
from treegloss.server.platform.tables import Event
from treegloss.server.worklists.following import WorkList
from treegloss.server.workspace import hints

log = logging.getLogger(__name__)

CONTEXT = 2
HISTORY_PAGE = 50

Onward = bool | Literal["text", "review"] | WorkList
"""Whether to move on: to the next sentence of the queue, of the text, to adjudicate, or of a work list."""


class Accept(drafts.Finishing):
    analysis: Json
    change: drafts.SeenChange = None
    draft: Any = Field(default=None, description="Kept as the draft if the base is stale")
    model: ShortText | None = None
    data: Json | None = None
    versions: list[RowId] | None = Field(
        default=None,
        description="Of an adjudication: the ids of its versions. If they have changed, the answer is 409.",
    )
    next: Onward = True


class Skip(Stamped):
    reason: LongText | None = None
    next: Onward = True


class Context(Answer):
    before: list[ItemSummary]
    after: list[ItemSummary]


class Presented(Answer):
    view: SerializeAsAny[View]
    model: str
    problem: str | None = Field(default=None, description="Why the model could make nothing of it")


class OpenedItem(Presented, comments.Discussion, ItemSummary):
    document: Named
    place: stories.PlaceInText | None = Field(description="Its text, and its number in that")
    context: Context
    sound: Sound | None
    is_practice: bool
    is_standing: bool = Field(description="Whether an analysis stays accepted until it is adjudicated")
    locked: str | None = Field(description="Why I cannot change it")
    withdrawal: str | None = Field(description="What withdrawing would take away, if there is anything")
    held_by: str | None
    replaced_by: int | None
    change: int = Field(description="The latest change to many sentences. Send it with drafts and accepts")
    revision: RevisionOut | None
    analysis: Json | None
    draft: StoredDraft | None
    review: ReviewOut | None


class Visit(ItemSummary):
    time: datetime


class Visits(Answer):
    items: list[Visit]
    before: int | None


class ProjectProgress(progress.Totals):
    mine: int
    batch: batches.BatchProgress | None
    model: status.ModelStatus


@Signal
def accepted(session: Session, access: Access, item: Item) -> None:
    """Somebody has accepted a sentence or a copy, in this transaction. A subscriber may refuse that."""


def open_item(access: Access, models: Models, item_id: int) -> OpenedItem:
    """All that the workspace shows of an item. This changes nothing."""
    with access.read() as session:
        item = blind.item(session, access, item_id)
        sentence = copies.original(session, item)
        locked = places.refusal(session, access, item)
        source, revision, analysis = _starting_point(session, access, item, locked)
        draft = session.get(Draft, (item.id, access.user_id or 0))
        words = learning_task(access.project.task).words(analysis or source) if item.wanted else item.words
        opened = Opened(item.address, words, source, analysis, draft and draft.data)
        takes_away = _withdrawal(session, access, item) if not locked else None
        compared = review.find(session, access, item)
        holder = leases.holder(session, access, item)
        place = stories.place(session, access, sentence)
        before, after = stories.neighbours(session, access, sentence, CONTEXT)
        thread = comments.thread(session, access, item)
        document = Named(id=sentence.document_id, name=blind.document_name(session, access, sentence))
        recording = sound.of_sentence(session, sentence)
        change = drafts.latest_change(session, access.project.id)
    merger = compared.merger(access) if compared else None
    if merger and item.status in TO_ADJUDICATE and not (draft or locked):
        opened = opened._replace(draft=merger.common(), is_partial=True)
    return OpenedItem(
        **summary(item).model_dump(exclude={"words"}) | dict(thread),
        **dict(_present(access, models, opened)),
        words=words,
        document=document,
        place=place,
        context=Context(before=[*map(summary, before)], after=[*map(summary, after)]),
        sound=recording,
        is_practice=item.kind == "practice",
        is_standing=bool(sentence.is_standing),
        locked=str(locked) if locked else None,
        withdrawal=takes_away,
        held_by=holder.name if holder else None,
        replaced_by=item.replaced_by,
        change=change,
        revision=revisions.describe(revision) if revision else None,
        analysis=analysis,
        draft=drafts.describe(draft, revision.id if revision else None) if draft else None,
        review=review.describe(access, compared, merger) if compared and merger else None,
    )


def lease_next(access: Access, sent: Sequence[Any] = ()) -> int | None:
    with access.write(Permission.ANNOTATE) as session:
        browser_events.receive(session, access, sent)
        item = queue.hand_out(session, access)
    return item.address if item else None


def accept(
    access: Access, models: Models, item_id: int, sent: Accept, is_restoring: bool = False
) -> tuple[int | None, int | None]:
    """Store the annotation with its events, and return its revision's id and that of the next item."""
    with access.read(Permission.ANNOTATE) as session:
        item = blind.item(session, access, item_id)
        source, revision, _ = _starting_point(session, access, item, None)
        source, unseen = revision.analysis if revision else source, copies.unseen(session, access, item)
    if sent.draft is not None and not sent.versions:  # The editor omits only what has been cleared.
        source = source | {"meta": []}
    analysis = learning_task(access.project.task).finish(access, models, item_id, source, sent.analysis)
    analysis = copies.completed(analysis, unseen)
    if not is_restoring:
        analysis = hints.marked(access, [item_id], analysis)
    with access.write() as session:
        browser_events.receive(session, access, sent.events)
        item = blind.item(session, access, item_id)
        error: UserError | None = None
        if earlier := events.find(session, access, sent.stamp, "accept", item.address):
            revision_id = earlier.revision_id
        elif not (error := drafts.conflict(session, access, item, sent.serial, sent.tab)):
            work = drafts.Work(sent.base, sent.draft, analysis)
            if not (error := review.conflict(session, access, item, sent.versions)):
                item, locked = places.take(session, access, item_id)
                work, error = drafts.up_to_date(session, access, item, sent.change, work)
                error = locked or error
            if not error:
                stored = Stored(
                    analysis, access.user_id, "restore" if is_restoring and not item.wanted else None
                )
                revision_id = _store(session, access, item, stored, Logged(sent.data, sent.stamp, sent.model))
                if not is_restoring:
                    drafts.remove(session, access, item)
            elif sent.draft is not None and not sent.versions:
                drafts.put(session, access, item, sent.tab, work)
        following = None if error else _following(session, access, item, sent.next)
    if error:
        raise error
    return revision_id, following.address if following else None


def skip(access: Access, item_id: int, sent: Skip) -> int | None:
    """Put an item at the back of the queue, draft and all, and return the id of the next."""
    access.require(Permission.ANNOTATE)
    reason, stamp = (sent.reason or "").strip(), sent.stamp
    with access.write() as session:
        item, locked = places.take(session, access, item_id)
        browser_events.receive(session, access, sent.events)
        if not events.find(session, access, stamp, "skip", item.address):
            logged, is_free = Logged({"reason": reason}, stamp), not leases.holder(session, access, item)
            is_put_off = item.status in TO_DO and is_free and not locked
            if is_put_off:
                transitions.move(session, access, item, Action.SKIP, logged=logged)
            else:  # It is only passed over.
                events.record(session, access, "skip", item.address, logged.data, stamp)
                if is_free:
                    leases.release(session, item)
            if reason:
                comments.post(session, access, item, "skip", reason)
            elif is_put_off:
                comments.report_skip(session, access, item)
        following = _following(session, access, item, sent.next)
    return following.address if following else None


def withdraw(access: Access, item_id: int, stamp: Stamp, base: int | None) -> None:
    """Take an accepted annotation back. The item is open again, and starts from that annotation."""
    with access.write(Permission.ANNOTATE) as session:
        item = blind.item(session, access, item_id)
        if events.find(session, access, stamp, "withdraw", item.address):
            return
        if error := places.refusal(session, access, item) or revisions.conflict(session, item, base):
            raise error
        old = revisions.newest(session, item)
        if old is None or not _withdrawal(session, access, item):
            raise UserError("This sentence has no accepted annotation to withdraw.")
        action = Action.RETRACT if item.wanted else Action.RETURN if item.kind == "blind" else Action.WITHDRAW
        transitions.move(
            session, access, item, action, Stored(old.analysis, access.user_id), Logged(None, stamp)
        )
        leases.claim(session, access, item)


def history(access: Access, before: int | None = None) -> Visits:
    """What the user has accepted or skipped, each item once, the latest first."""
    latest = func.max(Event.id)
    mine = select(latest).filter_by(project_id=access.project.id, user_id=access.user_id)
    mine = mine.where(Event.type.in_(("accept", "skip"))).group_by(Event.item_id)
    mine = (mine.having(latest < before) if before else mine).order_by(latest.desc()).limit(HISTORY_PAGE)
    page = select(Event.id, Event.server_time, Item).join(Item, Item.id == Event.item_id)
    with access.read() as session:
        rows = session.execute(page.where(Event.id.in_(mine)).order_by(Event.id.desc())).all()
        own = copies.own(session, access, [item.id for _, _, item in rows])
    shown = ((own.get(item.id, item), time) for _, time, item in rows if item.status != Status.REPLACED)
    items = [Visit(**dict(summary(item)), time=time) for item, time in shown]
    return Visits(items=items, before=rows[-1].id if len(rows) == HISTORY_PAGE else None)


def _starting_point(
    session: Session, access: Access, item: Item, locked: blind.Locked | None
) -> tuple[Json, Revision | None, Json | None]:
    """The source, revision and analysis that this person sees. A new blind annotator sees no answer."""
    source, is_analysed, revision = item.source, item.is_analysed, revisions.newest(session, item)
    is_hidden = blind.is_answer_hidden(session, access, item)
    if locked and is_hidden and places.is_remembered(session, access, item):
        raise locked
    will_be_copied = item.status == Status.BLIND or plans.people_for(session, access.project, item) > 1
    if is_hidden or (will_be_copied and not locked):
        source, is_analysed, revision = copies.start(session, access, item)
    analysis = revision.analysis if revision else source if is_analysed else None
    if revision and revisions.is_bare(access, item, revision):
        source, analysis = revision.analysis, None
    if locked and item.wanted and not analysis and not blind.is_withheld(session, access, item):
        analysis = next((one.revision.analysis for one in copies.versions(session, item)), None)
    return source, revision, analysis


def _withdrawal(session: Session, access: Access, item: Item) -> str | None:
    """What withdrawing would take away, in words, or None if there is nothing to withdraw."""
    if not item.is_accepted or item.status == Status.BLIND:
        return None
    model = learning_task(access.project.task).profile.model
    if item.original_id:
        return "Your version will no longer count, and the sentence will wait for you to finish it again."
    revision = revisions.newest(session, item)
    author = revision.user if revision and revision.user_id != access.user_id else None
    whose = f"The analysis that {author.name} accepted" if author else "The accepted analysis"
    then = "wait for an adjudicator" if item.wanted else "be open again"
    return f"{whose} will leave the downloads and the {model}, and the sentence will {then}."


def _store(session: Session, access: Access, item: Item, stored: Stored, logged: Logged) -> int:
    action = Action.ADJUDICATE if item.wanted else Action.ACCEPT
    revision = transitions.move(session, access, item, action, stored, logged)
    assert revision
    sentence = copies.original(session, item)
    if item.kind in ("check", "practice"):
        checks.mark(session, access, item, revision)
    elif item.kind or item.batch_id:
        blind.unblind_if_finished(session, access, sentence)
    accepted(session, access, item)
    comments.settle(session, item)
    return revision.id


def _following(session: Session, access: Access, item: Item, move_on: Onward) -> Item | None:
    """Lease what comes next. A work list needs a search, so the caller follows it after the transaction."""
    if move_on == "text":
        return queue.hand_out_in_text(session, access, item)
    if move_on == "review":
        return review_queue.hand_out(session, access, item)
    return queue.hand_out(session, access, item) if move_on is True else None


def summary(item: Item) -> ItemSummary:
    return ItemSummary(
        id=item.address,
        name=item.name,
        words=item.words,
        caption=item.caption,
        status=blind.status(item),
        flagged=item.is_flagged,
    )


def _present(access: Access, models: Models, opened: Opened) -> Presented:
    """The model's view of an item. A failure on it must not stop the queue: an empty one stands in."""
    task = learning_task(access.project.task)
    is_slow = False
    with suppress(*summaries.MALFORMED):  # A draft can have many more words than its sentence.
        is_slow = bool(opened.draft) and live.is_long(task.words(task.shown({"draft": opened.draft})))
    try:
        with personal.model(access, models, opened.words, is_slow) as model:
            checked = task.present(access, opened, model)
        return Presented(view=checked(), model=model.version)
    except Exception:
        log.exception("The model failed on sentence %s", opened.item_id)
    view = task.present(
        access, opened._replace(draft=None, is_partial=False), Live(live.blank(access.project), None, "0.0")
    )()
    return Presented(
        view=view, model="0.0", problem="The model failed on this sentence, so nothing is suggested."
    )


def record_suggestion(access: Access, opened: OpenedItem) -> None:
    """Log once what a served item starts from, for a client that does not log what it shows."""
    latest = select(Event.type).where(Event.item_id == opened.id, unindexed(Event.user_id) == access.user_id)
    latest = latest.where(Event.type.in_(("serve", "suggest"))).order_by(Event.id.desc()).limit(1)
    data = {"analysis": learning_task(access.project.task).shown(opened.view.model_dump())}
    with access.write() as session:
        if not opened.draft and session.scalar(latest) == "serve":
            events.record(session, access, "suggest", opened.id, data, model=opened.model)


def progress_summary(access: Access) -> ProjectProgress:
    counts = progress.totals(progress.documents(access))
    mine = sum(row["accepted"] for row in progress.by_annotator(access, access.user_id))
    batch, model = batches.current(access), status.of_project(access, counts)
    return ProjectProgress(**dict(counts), mine=mine, batch=batch, model=model)
