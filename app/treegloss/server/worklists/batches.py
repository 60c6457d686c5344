"""Batches of hits: the sentences that a search found, for one person to go through.

Such a batch is only a list. It changes no sentence's state and keeps none from anybody, so the lifecycle does
not know of it. How far its person is follows from the log: they have accepted or skipped a sentence since.
"""

from datetime import datetime
from itertools import islice
from typing import NamedTuple

from pydantic import BaseModel, Field
from sqlalchemy import select
from sqlalchemy.orm import Session

from treegloss.errors import UserError
from treegloss.server.corpus import queries
from treegloss.server.corpus.search import finding
from treegloss.server.corpus.tables import Item, Status
from treegloss.server.discussion import inbox
from treegloss.server.platform import Access, Cache, Json, Permission, events, permissions
from treegloss.server.platform.answers import Named
from treegloss.server.platform.events import RowId
from treegloss.server.platform.permissions import ROLES
from treegloss.server.platform.tables import Event, Member
from treegloss.server.worklists import sentences
from treegloss.server.worklists.stored import BATCHES, StoredBatch, parameters

MAX_SIZE = 5000


class HitOrder(BaseModel):
    """A batch of hits to be made."""

    name: str = Field(max_length=200)
    user: RowId = Field(description="The member who gets it")
    size: int = Field(default=MAX_SIZE, ge=1, le=MAX_SIZE, description="The most sentences that it takes")
    query: finding.Query


class HitBatch(Named):
    query: Json = Field(description="The parameters for /search")
    user: Named
    total: int = Field(description="Its sentences, without those that its person can no longer change")
    done: int = Field(description="Those that they have accepted or skipped since they were given them")
    skipped: int
    created_at: datetime


class Progress(NamedTuple):
    left: list[int]
    """In reading order."""
    done: int
    skipped: int


def create(access: Access, cache: Cache, order: HitOrder) -> HitBatch:
    """Give somebody the first hits that they may change, and that no batch of this search has left to do."""
    with access.read(Permission.MANAGE) as session:
        _assignee(session, access, order.user)
    found = finding.find(access, cache, order.query)
    if found.unindexed:
        raise UserError("The index is being made, so not all hits are known yet. Try again in a moment.")
    query = parameters(order.query)
    with access.read() as session:
        theirs = _assignee(session, access, order.user)
        alike = [batch for batch in _all(session, access) if batch.query == query]
        given = {id for batch in alike for id in progress(session, access, batch).left}
        free = [id for id in found.item_ids if id not in given]
        ids = list(islice(sentences.changeable(session, theirs, free), order.size))
        documents = session.scalars(select(Item.document_id).where(Item.id.in_(ids)).distinct()).all()
    if not ids:
        raise UserError(
            "No sentence with a hit is left that this person can change, apart from those in other batches "
            "of this search."
        )
    with access.write() as session:
        _assignee(session, access, order.user)
        batch = StoredBatch(
            name=order.name, query=query, user=order.user, items=[*ids], documents=[*documents]
        )
        BATCHES.add(session, access.project.id, batch)
        events.record(
            session, access, "assign", data={"batch": batch.name, "people": 1, "sentences": len(ids)}
        )
        inbox.notify(session, access, [order.user], "assigned", text=batch.name)
    with access.read() as session:
        return _described(session, access, batch)


def dissolve(access: Access, batch_id: int) -> None:
    with access.write(Permission.MANAGE) as session:
        batch = BATCHES.get(session, access.project.id, batch_id)
        BATCHES.remove(session, access.project.id, batch_id)
        events.record(session, access, "assign", data={"batch": batch.name, "people": 0})


def listed(access: Access) -> list[HitBatch]:
    """Every batch for those who follow the team's progress, and one's own for others."""
    with access.read(Permission.VIEW) as session:
        return [
            _described(session, access, batch)
            for batch in _all(session, access)
            if batch.user == access.user_id or access.can(Permission.MONITOR)
        ]


def current(access: Access) -> int | None:
    """The id of the oldest of this person's batches in which they can work on a sentence now."""
    with access.read() as session:
        for batch in _all(session, access):
            is_own = batch.user == access.user_id
            if is_own and sentences.first_free(session, access, progress(session, access, batch).left):
                return batch.id
    return None


def progress(session: Session, access: Access, batch: StoredBatch) -> Progress:
    present = select(Item.id).where(
        queries.in_project(access.project.id),
        Item.id.in_(batch.items),
        Item.document_id.in_(batch.documents),
        Item.status != Status.REPLACED,
    )
    ids = session.scalars(present.order_by(*queries.READING_ORDER)).all()
    acts = select(Event.item_id, Event.type).filter_by(project_id=access.project.id, user_id=batch.user)
    acts = acts.where(Event.type.in_(("accept", "skip")), Event.server_time >= batch.created_at)
    since = set(session.execute(acts).all())
    accepted = {id for id in ids if (id, "accept") in since}
    skipped = {id for id in ids if (id, "skip") in since} - accepted
    rest = [id for id in ids if id not in accepted and id not in skipped]
    left = sentences.changeable(session, _standing(session, access, batch.user), rest)
    return Progress(list(left), len(accepted) + len(skipped), len(skipped))


def after_role_change(
    session: Session, access: Access, user_id: int, was: str | None, role: str | None
) -> None:
    """Dissolve the batches of somebody who can no longer annotate."""
    if Permission.ANNOTATE not in ROLES.get(role or "", ()):
        kept = [batch for batch in BATCHES.all(session, access.project.id) if batch.user != user_id]
        BATCHES.put(session, access.project.id, kept)


def stakes(session: Session, access: Access) -> list[tuple[int, str]]:
    """The batches that would go with each member."""
    found = BATCHES.all(session, access.project.id)
    return [(one.user, f"Their batch of hits “{one.name}” is dissolved.") for one in found if one.user]


def _all(session: Session, access: Access) -> list[StoredBatch]:
    """The batches of members. An archive can bring one of somebody who has got no account here."""
    members = set(session.scalars(select(Member.user_id).filter_by(project_id=access.project.id)))
    return [batch for batch in BATCHES.all(session, access.project.id) if batch.user in members]


def _assignee(session: Session, access: Access, user_id: int) -> Access:
    able = permissions.members_who_can(session, access.project.id, Permission.ANNOTATE)
    if user_id not in {user.id for user in able}:
        raise UserError("A batch can go only to a member who may annotate.")
    return _standing(session, access, user_id)


def _standing(session: Session, access: Access, user_id: int | None) -> Access:
    """A member's own access to the project."""
    member = session.scalars(select(Member).filter_by(project_id=access.project.id, user_id=user_id)).one()
    return Access(access.db, member.user, access.project, member.role)


def _described(session: Session, access: Access, batch: StoredBatch) -> HitBatch:
    left, done, skipped = progress(session, access, batch)
    return HitBatch(
        **batch.model_dump(include={"id", "name", "query", "created_at"}),
        user=Named.model_validate(_standing(session, access, batch.user).actor),
        total=done + len(left),
        done=done,
        skipped=skipped,
    )
