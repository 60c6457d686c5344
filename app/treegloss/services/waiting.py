"""The sentences that wait for an adjudicator, and accepting at once those whose versions are the same."""

from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

from sqlalchemy import Select, delete, func, select
from sqlalchemy.orm import aliased

from treegloss.errors import UserError
from treegloss.progress import Progress
from treegloss.services import agreement, blind, comparisons, copies, leases, lessons, lifecycle
from treegloss.services.lifecycle import Action, Logged, Stored
from treegloss.services.permissions import Access, Permission
from treegloss.services.tasks import task_named
from treegloss.store import queries
from treegloss.store.columns import now, unindexed
from treegloss.store.status import TO_ADJUDICATE, Status
from treegloss.store.tables import Draft, Item, Job, Json, Lease

PAGE = 50
BATCH = 50

SHOWN = {
    "waiting": "All that wait",
    "differing": "With differences",
    "identical": "Identical",
    "flagged": "With a doubt",
    "adjudicated": "Adjudicated",
}


class Filter(NamedTuple):
    show: str = "waiting"
    document: int | None = None
    annotator: int | None = None


def _matching(access: Access, wanted: Filter) -> Select:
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
    with access.site.db.read() as session:
        return session.scalar(_matching(access, Filter(show)).with_only_columns(func.count(Item.id))) or 0


def counts(access: Access) -> dict[str, int]:
    """With ``blind``, which wait for annotators, and ``withheld``, which this person must not see yet."""
    access.require(Permission.ADJUDICATE)
    corpus = select(func.count(Item.id)).where(queries.in_project(access.project.id))
    found = {show: count(access, show) for show in ("waiting", "identical", "adjudicated")}
    with access.site.db.read() as session:
        return found | {
            "differing": found["waiting"] - found["identical"],
            "blind": session.scalar(corpus.where(Item.status == Status.BLIND)) or 0,
            "withheld": session.scalar(
                corpus.where(Item.status == Status.SEALED, blind.withholds(access, Item))
            )
            or 0,
        }


def find(access: Access, wanted: Filter, page: int) -> tuple[list[Json], int]:
    """One page in reading order, and how many sentences there are in all."""
    access.require(Permission.ADJUDICATE)
    matches = _matching(access, wanted)
    with access.site.db.read() as session:
        total = session.scalar(matches.with_only_columns(func.count(Item.id))) or 0
        ids = session.scalars(
            matches.order_by(*queries.READING_ORDER).limit(PAGE).offset((page - 1) * PAGE)
        ).all()
        items = session.scalars(select(Item).where(Item.id.in_(ids)).order_by(*queries.READING_ORDER)).all()
        owners = select(Item.original_id, Item.owner_id).where(
            Item.original_id.in_(ids), Item.kind == "blind"
        )
        authors, called = defaultdict(list), agreement.names(session)
        for id, owner in session.execute(owners.where(Item.status == Status.ACCEPTED).order_by(Item.id)):
            authors[id].append(called[owner])
        apart = select(Item.id, comparisons.EDITS_APART).where(Item.id.in_(ids))
        differences = dict(session.execute(apart).all())
        held = session.scalars(select(Lease).where(Lease.item_id.in_(ids), Lease.expires_at > now()))
        holders = {lease.item_id: lease.user.name for lease in held}
    return [
        {
            "id": item.id,
            "name": item.name,
            "document": item.document.name,
            "words": item.words,
            "caption": item.caption,
            "status": item.status.listed,
            "is_standing": bool(item.is_standing),
            "is_revised": item.edits_now is not None,
            "flagged": item.is_flagged,
            "annotators": authors[item.id],
            "differences": differences[item.id],
            "held_by": holders.get(item.id),
        }
        for item in items
    ], total


def accept_identical(access: Access) -> int:
    """Returns the id of the job. A few sentences are done before that, unless another job is running."""
    access.require(Permission.ADJUDICATE)
    with access.site.db.write() as session:
        job_id = access.site.jobs.add(session, "identical", access.project.id, access.user_id).id
    if count(access, "identical") <= BATCH:
        access.site.jobs.run(job_id, wait=False)
    return job_id


def run(access: Access, job: Job, progress: Progress) -> Json:
    """Those that another adjudicator has open stay, and so do those that the scheme refuses."""
    identical = _matching(access, Filter("identical"))
    with access.site.db.read() as session:
        ids = session.scalars(identical.order_by(*queries.READING_ORDER)).all()
    accepted = 0
    for start in range(0, len(ids), BATCH):
        progress("Accepting identical versions", start / len(ids))
        accepted += _accept(access, ids[start : start + BATCH], is_bulk=3 * len(ids) > lessons.MAX_LESSONS)
    message = f"{accepted:,} {'sentence was' if accepted == 1 else 'sentences were'} accepted."
    if left := len(ids) - accepted:
        message += f" {left:,} stayed: somebody is working on them, or they break a rule of the scheme."
    return {"message": message, "accepted": accepted, "left": left}


def _accept(access: Access, ids: Sequence[int], is_bulk: bool) -> int:
    task = task_named(access.project.task)
    free = select(Item).where(
        Item.id.in_(ids), Item.status.in_(TO_ADJUDICATE), Item.id.not_in(leases.held_by_others(access))
    )
    with access.site.db.read() as session:
        given = {one.id: (one.source, copies.versions(session, one)) for one in session.scalars(free).all()}
    results = {}
    for id, (source, found) in given.items():
        with suppress(UserError):
            results[id] = task.finish(access, id, source, found[0].revision.analysis)
    count, taught = 0, list[lessons.Change]()
    logged = Logged({"identical": True, "kind": "adjudicate"}, type="revise")
    with access.site.db.write_batch() as session:
        for sentence in session.scalars(free.where(Item.id.in_(results), comparisons.IS_IDENTICAL)).all():
            seen, current = given[sentence.id][1], copies.versions(session, sentence)
            if [one.revision.id for one in current] == [one.revision.id for one in seen]:
                stored = Stored(results[sentence.id], access.user_id)
                lifecycle.move(session, access, sentence, Action.ADJUDICATE, stored, logged, taught)
                session.execute(delete(Draft).filter_by(item_id=sentence.id, user_id=access.user_id))
                count += 1
        if (
            taught and is_bulk
        ):  # The model in use knows no other analyses of these, so it serves until the refit.
            lessons.retrain(session, access)
        else:
            lessons.teach_many(session, access, taught)
    return count
