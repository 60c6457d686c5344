"""The sentences that wait for an adjudicator, and accepting at once those whose versions are the same."""

from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from typing import Literal

from pydantic import BaseModel
from sqlalchemy import Select, false, func, select
from sqlalchemy.orm import Session, aliased

from treegloss.errors import UserError
from treegloss.progress import Progress, in_batches
from treegloss.server.adjudication import agreement, comparisons
from treegloss.server.assignment import queue
from treegloss.server.corpus import drafts, queries
from treegloss.server.corpus.items import ItemSummary
from treegloss.server.corpus.lifecycle import blind, copies, knowledge, leases, transitions
from treegloss.server.corpus.lifecycle.transitions import Action, Logged, Stored
from treegloss.server.corpus.tables import TO_ADJUDICATE, Item, Lease, Status
from treegloss.server.learning import updates
from treegloss.server.learning.interface import Models, learning_task
from treegloss.server.platform import Access, Json, Permission, events, jobs, now, unindexed
from treegloss.server.platform.events import RowId
from treegloss.server.platform.jobs.runner import Runner
from treegloss.server.platform.tables import Job

PAGE = 50
BATCH = 50

SHOWN = {
    "waiting": "All that wait",
    "differing": "With differences",
    "identical": "Identical",
    "flagged": "Flagged",
    "adjudicated": "Adjudicated",
}


class ReviewFilter(BaseModel):
    show: Literal["waiting", "differing", "identical", "flagged", "adjudicated"] = "waiting"
    document: RowId | None = None
    annotator: RowId | None = None


class ReviewRow(ItemSummary):
    document: str
    is_standing: bool
    is_revised: bool
    annotators: list[str]
    differences: int | None
    held_by: str | None


def _matching(access: Access, wanted: ReviewFilter) -> Select:
    query = select(Item.id).where(queries.in_project(access.project.id))
    if wanted.show == "adjudicated":
        query = query.where(Item.status == Status.ACCEPTED, Item.wanted.is_not(None))
    else:
        same = comparisons.IS_IDENTICAL
        narrower: dict[str, list] = {"differing": [~same], "identical": [same], "flagged": [Item.is_flagged]}
        query = query.where(Item.status.in_(TO_ADJUDICATE), ~blind.withholds(access, Item))
        query = query.where(*narrower.get(wanted.show, ()))
    if wanted.document:
        query = query.where(unindexed(Item.document_id) == wanted.document)
    if wanted.annotator:
        copy = aliased(Item)
        theirs = select(copy.original_id).filter_by(owner_id=wanted.annotator, status=Status.ACCEPTED)
        query = query.where(Item.id.in_(theirs))
    return query


def count(access: Access, show: str = "waiting") -> int:
    return _count(access, _matching(access, ReviewFilter.model_construct(show=show)))


def _count(access: Access, ids: Select) -> int:
    return access.db.scalar(ids.with_only_columns(func.count(Item.id))) or 0


def counts(access: Access) -> dict[str, int]:
    """The queue's counts, with ``blind`` (awaiting annotators) and ``withheld`` (from this person)."""
    access.require(Permission.ADJUDICATE)
    corpus = select(Item.id).where(queries.in_project(access.project.id))
    found = {show: count(access, show) for show in ("waiting", "identical", "adjudicated")}
    return found | {
        "differing": found["waiting"] - found["identical"],
        "blind": _count(access, corpus.where(Item.status == Status.BLIND)),
        "withheld": _count(access, corpus.where(Item.status == Status.SEALED, blind.withholds(access, Item))),
    }


def find(access: Access, wanted: ReviewFilter, page: int) -> tuple[list[ReviewRow], int]:
    """One page in reading order, and how many sentences there are in all."""
    with access.read(Permission.ADJUDICATE) as session:
        ids, total = queries.page(session, _matching(access, wanted), page, PAGE)
        shown = select(Item, comparisons.EDITS_APART).where(Item.id.in_(ids))
        rows = session.execute(shown.order_by(*queries.READING_ORDER)).all()
        owners = select(Item.original_id, Item.owner_id).filter_by(kind="blind", status=Status.ACCEPTED)
        authors, called = defaultdict(list), agreement.names(session)
        for id, owner in session.execute(owners.where(Item.original_id.in_(ids)).order_by(Item.id)):
            authors[id].append(called[owner])
        held = session.scalars(select(Lease).where(Lease.item_id.in_(ids), Lease.expires_at > now()))
        holders = {lease.item_id: lease.user.name for lease in held}
    return [
        ReviewRow(
            id=item.id,
            name=item.name,
            document=item.document.name,
            words=item.words,
            caption=item.caption,
            status=item.status.listed,
            is_standing=bool(item.is_standing),
            is_revised=item.edits_now is not None,
            flagged=item.is_flagged,
            annotators=authors[item.id],
            differences=differences,
            held_by=holders.get(item.id),
        )
        for item, differences in rows
    ], total


def accept_identical(access: Access, runner: Runner) -> Job:
    """Ask for the job that accepts them. A few are done at once, unless another job is running."""
    access.require(Permission.ADJUDICATE)
    job_id = jobs.submit(access, "identical").id
    if count(access, "identical") <= BATCH:
        runner.run(job_id, wait=False)
    return jobs.get(access, "identical", job_id)


def run(access: Access, models: Models, progress: Progress) -> Json:
    """The job that accepts identical versions, except those that somebody has open or the scheme refuses."""
    identical = _matching(access, ReviewFilter(show="identical"))
    ids = access.db.scalars(identical.order_by(*queries.READING_ORDER))
    is_bulk = 3 * len(ids) > knowledge.MAX_UPDATES
    batches = in_batches(ids, BATCH, "Accepting identical versions", progress)
    accepted = sum(_accept(access, models, some, is_bulk) for some in batches)
    message = f"{accepted:,} {'sentence was' if accepted == 1 else 'sentences were'} accepted."
    if left := len(ids) - accepted:
        message += f" {left:,} stayed: somebody is working on them, or they break a rule of the scheme."
    return {"message": message, "accepted": accepted, "left": left}


def _accept(access: Access, models: Models, ids: Sequence[int], is_bulk: bool) -> int:
    task = learning_task(access.project.task)
    free = select(Item).where(
        Item.id.in_(ids), Item.status.in_(TO_ADJUDICATE), Item.id.not_in(leases.held_by_others(access))
    )
    with access.read() as session:
        given = {
            one.id: (copies.unseen(session, access, one), copies.versions(session, one))
            for one in session.scalars(free).all()
        }
    results = {}
    for id, (unseen, found) in given.items():
        first = found[0].revision.analysis
        with suppress(UserError):
            results[id] = copies.completed(task.finish(access, models, id, first, first), unseen)
    count, taught = 0, list[knowledge.Change]()
    logged = Logged({"identical": True, "kind": "adjudicate"}, type="revise")
    with access.write_batch() as session:
        for sentence in session.scalars(free.where(Item.id.in_(results), comparisons.IS_IDENTICAL)).all():
            seen, current = given[sentence.id][1], copies.versions(session, sentence)
            if [one.revision.id for one in current] == [one.revision.id for one in seen]:
                stored = Stored(results[sentence.id], access.user_id)
                transitions.move(session, access, sentence, Action.ADJUDICATE, stored, logged, taught)
                drafts.remove(session, access, sentence)
                count += 1
        if taught and is_bulk:
            # The model in use knows no other analyses of these, so it serves until the refit.
            updates.retrain(session, access)
        else:
            updates.record(session, access, taught)
    return count


def hand_out(session: Session, access: Access, after: Item | None = None) -> Item | None:
    """Lease the first that follows ``after``, else the first of all. Identical versions come last."""
    access.require(Permission.ADJUDICATE)
    free = queue.free(access, after.address if after else 0).where(~blind.withholds(access, Item))
    differing, is_later = ~comparisons.IS_IDENTICAL, Item.position > after.position if after else false()
    for which in ((differing, is_later), (differing,), (is_later,), ()):
        # One status at a time, so that an index gives the order.
        firsts = (
            session.scalar(queue.first(free.where(Item.status == one, *which))) for one in TO_ADJUDICATE
        )
        if found := min(filter(None, firsts), key=lambda item: (item.position, item.id), default=None):
            leases.claim(session, access, found)
            events.record(session, access, "serve", found.id, {"reason": "review", "score": None})
            return found
    return None
