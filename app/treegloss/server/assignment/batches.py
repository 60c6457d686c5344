"""Named batches: sentences that are kept for some people."""

from collections import Counter
from collections.abc import Collection
from datetime import datetime
from typing import Annotated, Literal

from pydantic import Field
from sqlalchemy import Select, exists, func, select, update
from sqlalchemy.orm import Session, aliased

from treegloss.errors import NotFound, UserError
from treegloss.server.corpus import queries
from treegloss.server.corpus.lifecycle import knowledge, leases, plans, transitions, versions
from treegloss.server.corpus.tables import Assignee, Batch, Item, Lease, Revision, Status
from treegloss.server.discussion import inbox
from treegloss.server.learning import updates
from treegloss.server.platform import Access, Permission, events, names, now, permissions
from treegloss.server.platform.answers import Answer, Named
from treegloss.server.platform.events import RowId
from treegloss.server.projects.tasks import task_named
from treegloss.wording import counted

MAX_SIZE = 100_000


class Order(plans.Overlap):
    """A batch to be made."""

    name: Annotated[str, Field(max_length=200)]
    users: Annotated[list[RowId], Field(max_length=1000, description="The members who get it")]
    size: int = Field(default=50, ge=1, le=MAX_SIZE, description="The most sentences that it takes")
    document: RowId | None = Field(default=None, description="Take sentences of this document alone")
    at_random: bool = Field(default=False, description="Take a random sample, and not the first ones")
    again: bool = Field(default=False, description="Take accepted sentences, to be annotated by more people")


class BatchPerson(Named):
    done: int


class BatchProgress(Answer):
    name: str
    done: int
    total: int


class BatchOut(BatchProgress):
    id: int
    users: list[BatchPerson]
    share: float
    people: int
    returns_at: datetime
    state: Literal["done", "kept", "returned"]


def warning(access: Access, order: Order) -> str | None:
    """What making this batch would take away, in words."""
    access.require(Permission.MANAGE)
    count = len(access.db.scalars(_available(access, order))) if order.again else 0
    model = task_named(access.project.task).profile.model
    said = (
        f"The {model} will forget {counted(count, 'accepted sentence')} until the batch is finished, "
        "or it would give the answers away. They stay in downloads and searches, except for the people "
        "who annotate them anew."
    )
    return said if count else None


def create(access: Access, order: Order) -> Batch:
    with access.write(Permission.MANAGE) as session:
        batch = Batch(project_id=access.project.id, name=names.checked(order.name))
        batch.share, batch.people = 100 if order.again else order.share, order.people
        if any(names.key(other.name) == names.key(batch.name) for other in _all(session, access)):
            raise UserError(f"There is already a batch named “{batch.name}”.")
        _check_people(session, access, order.users, batch.people - order.again if batch.share else 1)
        ids = session.scalars(_available(access, order)).all()
        if not ids:
            wanted = "accepted, annotated only once, and by somebody else" if order.again else "still to do"
            said = f"No sentence there is {wanted}, apart from those in other batches."
            if order.again and not order.document:
                said += " Examples to learn from are taken only if you choose their document."
            raise UserError(said)
        batch.assignees = [Assignee(user_id=user_id) for user_id in set(order.users)]
        session.add(batch)
        session.flush()
        session.execute(update(Item).where(Item.id.in_(_available(access, order))).values(batch_id=batch.id))
        leases.release_batch(session, batch.id, Lease.user_id.not_in(order.users))
        data = {"batch": batch.name, "people": batch.people if batch.share else 1, "sentences": len(ids)}
        events.record(session, access, "assign", data=data)
        inbox.notify(session, access, order.users, "assigned", text=batch.name)
    if order.again:
        versions.ask_again(access, ids, order.people)
    return batch


def reassign(access: Access, batch_id: int, user_ids: Collection[int]) -> None:
    """Give a batch to other people, or to the same ones for another while."""
    with access.write(Permission.MANAGE) as session:
        batch = _get(session, access, batch_id)
        _check_people(session, access, user_ids, 1)
        old = {assignee.user_id: assignee for assignee in batch.assignees}
        batch.assignees = [old.get(user_id) or Assignee(user_id=user_id) for user_id in set(user_ids)]
        batch.touched_at = now()
        leases.release_batch(session, batch.id, Lease.user_id.in_(old.keys() - set(user_ids)))
        events.record(session, access, "assign", data={"batch": batch.name, "people": len(batch.assignees)})
        inbox.notify(session, access, set(user_ids) - old.keys(), "assigned", text=batch.name)


def dissolve(access: Access, batch_id: int) -> None:
    """Return a batch's unfinished sentences to the queue, except accepted ones that nobody has begun anew."""
    with access.read(Permission.MANAGE) as session:
        _get(session, access, batch_id)
    versions.call_off(access, batch_id)
    with access.write() as session:
        batch, taught = _get(session, access, batch_id), list[knowledge.Change]()
        session.execute(update(Item).filter_by(batch_id=batch.id).values(batch_id=None))
        session.delete(batch)
        transitions.disclose_batches(session, access, taught)
        updates.record(session, access, taught)
        events.record(session, access, "assign", data={"batch": batch.name, "people": 0})


def listed(access: Access, only_own: bool = False) -> list[BatchOut]:
    """Every batch for those who follow the team's progress, and one's own for others."""
    sees_all = access.can(Permission.MONITOR) and not only_own
    tally = select(Item.batch_id, Item.status, func.count()).group_by(Item.batch_id, Item.status)
    with access.read() as session:
        found = [batch for batch in _all(session, access) if sees_all or batch.has(access.user_id)]
        if not found:
            return []
        counts = {batch.id: Counter[str]() for batch in found}
        tally = tally.where(Item.batch_id.in_(counts), Item.status != Status.REPLACED)
        tally = tally.where(queries.visible(access.project.id))
        for batch_id, status, count in session.execute(tally):
            counts[batch_id or 0][status.listed] += count
        ahead = _ahead(session, access, [id for id in counts if counts[id][Status.BLIND]])
    return [_described(access, batch, counts[batch.id], ahead) for batch in found]


def current(access: Access) -> BatchProgress | None:
    """The oldest of this person's batches in which something is left for them, and how far they are."""
    for batch in listed(access, only_own=True):
        (mine,) = (user.done for user in batch.users if user.id == access.user_id)
        if mine < batch.total:
            return BatchProgress(name=batch.name, done=mine, total=batch.total)
    return None


def _ahead(session: Session, access: Access, batch_ids: Collection[int]) -> Counter[tuple[int, int]]:
    """By batch and person, the sentences that they have finished and that wait for a colleague."""
    if not batch_ids:
        return Counter()
    copy = aliased(Item)
    tally = select(Item.batch_id, copy.owner_id, func.count()).join(copy, copy.original_id == Item.id)
    tally = tally.where(
        Item.batch_id.in_(batch_ids), Item.status == Status.BLIND, copy.status == Status.ACCEPTED
    )
    tally = tally.where(queries.visible(access.project.id))
    rows = session.execute(tally.group_by(Item.batch_id, copy.owner_id))
    return Counter({(batch_id or 0, user_id or 0): count for batch_id, user_id, count in rows})


def _described(
    access: Access, batch: Batch, counts: Counter[str], ahead: Counter[tuple[int, int]]
) -> BatchOut:
    done = counts[Status.ACCEPTED] + counts[Status.REVIEW]
    is_kept = plans.keeps(access.project, batch)
    return BatchOut(
        id=batch.id,
        name=batch.name,
        users=[
            BatchPerson(id=a.user_id, name=a.user.name, done=done + ahead[batch.id, a.user_id])
            for a in batch.assignees
        ],
        share=batch.share,
        people=batch.people,
        total=counts.total(),
        done=done,
        returns_at=plans.returns_at(access.project, batch),
        state="done" if done == counts.total() else "kept" if is_kept else "returned",
    )


def _all(session: Session, access: Access) -> list[Batch]:
    return list(session.scalars(select(Batch).filter_by(project_id=access.project.id).order_by(Batch.id)))


def _get(session: Session, access: Access, batch_id: int) -> Batch:
    batch = session.get(Batch, batch_id)
    if batch is None or batch.project_id != access.project.id:
        raise NotFound("This project has no such batch.")
    return batch


def _available(access: Access, order: Order) -> Select:
    ids = select(Item.id).where(queries.in_project(access.project.id))
    if order.again:
        ids = ids.where(Item.status == Status.ACCEPTED, Item.wanted.is_(None))
        if len(set(order.users)) < order.people:  # Nobody is their own second annotator.
            ids = ids.where(
                ~exists().where(Revision.id == Item.revision_id, Revision.user_id.in_(order.users))
            )
        ids = ids if order.document else ids.where(~queries.IS_SEED)
    else:
        ids = ids.where(Item.status.in_((Status.OPEN, Status.SKIPPED)), func.coalesce(Item.batch_id, 0) == 0)
        ids = ids.where(Item.id.not_in(leases.held_by_others(access)))
    ids = ids.where(Item.document_id == order.document) if order.document else ids
    return ids.order_by(*([Item.shuffle] if order.at_random else queries.READING_ORDER)).limit(order.size)


def _check_people(session: Session, access: Access, user_ids: Collection[int], least: int) -> None:
    able = permissions.members_who_can(session, access.project.id, Permission.ANNOTATE)
    if not set(user_ids) <= {user.id for user in able}:
        raise UserError("A batch can go only to members who may annotate.")
    if len(set(user_ids)) < least:
        raise UserError(
            f"Choose at least {'one person' if least == 1 else f'{least} people'} for this batch."
        )
