"""Sentences with a known answer: check items hidden in the queue, and practice, which shows the answer."""

import random
from datetime import datetime
from typing import NamedTuple

from sqlalchemy import Select, exists, func, select
from sqlalchemy.orm import Session, aliased

from treegloss.comparison import Comparison, scores
from treegloss.errors import NotFound
from treegloss.server.assignment.tables import Mark
from treegloss.server.corpus import queries, revisions
from treegloss.server.corpus.lifecycle import copies, plans
from treegloss.server.corpus.tables import Item, Revision, Status
from treegloss.server.platform import Access, Json, Permission, events
from treegloss.server.platform.answers import Answer
from treegloss.server.platform.tables import User
from treegloss.server.projects import tiers

LISTED = 200


class Attempt(NamedTuple):
    mark: Mark
    user: User
    reference: Item
    given: Json
    known: Json
    comparison: Comparison


class MeanMark(Answer):
    user_id: int
    name: str
    kind: str
    sentences: int
    accuracy: float
    corrections: float


class MarkOut(Answer):
    item: int
    name: str
    words: list[str]
    time: datetime
    accuracy: float
    corrections: int


def make_if_due(session: Session, access: Access) -> Item | None:
    """Make a check item to follow an ordinary sentence, now and then."""
    plan = plans.current(access.project)
    if not plan.check_document or random.random() * (100 - plan.check_share) >= plan.check_share:
        return None
    found = session.scalar(_unseen(access, plan.check_document).order_by(Item.shuffle).limit(1))
    return found and copies.make(session, access, found, access.user_id, "check")


def hand_out_practice(session: Session, access: Access, after: Item | None = None) -> Item | None:
    """Serve the practice sentence that was begun, else the first new one, else one that was skipped."""
    access.require(Permission.ANNOTATE)
    document_id = plans.current(access.project).practice_document or 0
    own = select(Item).where(Item.owner_id == access.user_id, Item.id != (after.id if after else 0))
    own = own.where(Item.original_id.in_(_references(access, document_id).with_only_columns(Item.id)))
    own = own.where(Item.kind == "practice").order_by(*queries.READING_ORDER).limit(1)
    found = session.scalar(own.where(Item.status == Status.OPEN))
    if not found:
        new = session.scalar(_unseen(access, document_id).order_by(*queries.READING_ORDER).limit(1))
        found = new and copies.make(session, access, new, access.user_id, "practice")
    if found := found or session.scalar(own.where(Item.status == Status.SKIPPED)):
        events.record(session, access, "serve", found.address, {"reason": "practice", "score": None})
    return found


def practise(access: Access) -> int | None:
    with access.write() as session:
        found = hand_out_practice(session, access)
    return found.address if found else None


def mark(session: Session, access: Access, copy: Item, revision: Revision) -> None:
    """Store an answer's mark. In practice, which shows the right one, only the first answer counts."""
    old = session.scalar(_marks(access, copy.kind).filter_by(user_id=copy.owner_id, item_id=copy.address))
    if old and copy.kind == "practice":
        return
    if old:
        session.delete(old)
    compared = _compare(
        access, revision.analysis, revisions.analysis(session, copies.original(session, copy))
    )
    new = Mark(revision_id=revision.id, project_id=copy.project_id, user_id=copy.owner_id, kind=copy.kind)
    new.item_id, new.corrections = copy.address, compared.corrections
    new.accuracy = scores(compared.counts).get("f1", 0.0 if compared.corrections else 100.0)
    session.add(new)


def by_person(access: Access) -> list[MeanMark]:
    """Everybody's mean results, on check items and in practice."""
    access.require(Permission.MONITOR)
    means = select(
        User.id.label("user_id"),
        User.name,
        Mark.kind,
        func.count().label("sentences"),
        func.avg(Mark.accuracy).label("accuracy"),
        func.avg(Mark.corrections * 1.0).label("corrections"),
    )
    means = means.join(Mark, Mark.user_id == User.id).where(Mark.project_id == access.project.id)
    rows = access.db.rows(means.group_by(User.id, Mark.kind).order_by(Mark.kind, User.key))
    return [MeanMark.model_validate(row) for row in rows]


def of_person(access: Access, user_id: int, kind: str) -> list[MarkOut]:
    """Somebody's latest results. Annotators see their own practice, and never which items were checks."""
    _require_sight(access, user_id, kind)
    marks = _marks(access, kind).filter_by(user_id=user_id).order_by(Mark.revision_id.desc()).limit(LISTED)
    columns = Item.name, Item.words, Mark.created_at.label("time"), Mark.accuracy, Mark.corrections
    shown = marks.join(Item, Item.id == Mark.item_id).with_only_columns(Item.id.label("item"), *columns)
    return [MarkOut.model_validate(row) for row in access.db.rows(shown)]


def practice_left(access: Access) -> int:
    answered = _marks(access, "practice").filter_by(user_id=access.user_id).with_only_columns(Mark.item_id)
    all = _references(access, plans.current(access.project).practice_document or 0)
    return access.db.scalar(all.where(Item.id.not_in(answered)).with_only_columns(func.count(Item.id))) or 0


def answer(access: Access, user_id: int, item_id: int, kind: str) -> Attempt:
    _require_sight(access, user_id, kind)
    with access.read() as session:
        found = session.scalar(_marks(access, kind).filter_by(user_id=user_id, item_id=item_id))
        if found is None:
            raise NotFound("This sentence has not been answered yet.")
        reference = session.get_one(Item, item_id)
        given = session.get_one(Revision, found.revision_id).analysis
        right = revisions.analysis(session, reference)
        compared = _compare(access, given, right)
        return Attempt(found, session.get_one(User, user_id), reference, given, right, compared)


def _compare(access: Access, given: Json, right: Json) -> Comparison:
    """An answer is not faulted for metadata, or for a tier that the editor does not show."""
    shown = [tier.id for tier in tiers.declared(access.project) if tier.is_shown and not tier.is_metadata]
    return tiers.comparer(access.project)(given, right).keeping(shown)


def _require_sight(access: Access, user_id: int, kind: str) -> None:
    if kind != "practice" or user_id != access.user_id:
        access.require(Permission.MONITOR)


def _marks(access: Access, kind: str | None) -> Select:
    return select(Mark).filter_by(project_id=access.project.id, kind=kind)


def _references(access: Access, document_id: int) -> Select:
    is_listed = Item.document_id.in_(queries.reference_documents(access.project.id))
    return select(Item).where(Item.document_id == document_id, is_listed)


def _unseen(access: Access, document_id: int) -> Select:
    copy = aliased(Item)
    is_seen = exists().where(copy.original_id == Item.id, copy.owner_id == access.user_id)
    return _references(access, document_id).where(~is_seen)
