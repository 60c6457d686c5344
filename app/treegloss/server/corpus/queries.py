"""Queries on the corpus that several features share."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any

from sqlalchemy import ColumnElement, Select, bindparam, func, select, tuple_
from sqlalchemy.orm import Session, aliased

from treegloss.server.corpus.tables import CONFIDENTIAL, SHARED, Document, Item, Revision, Status
from treegloss.server.platform import Access, unindexed
from treegloss.server.platform.tables import Event

DOCUMENT_ORDER = (Document.position.is_(None), Document.position, Document.id)

READING_ORDER = (Item.position, Item.id)
IS_SEED = Item.is_accepted & unindexed(Item.document_id).in_(select(Document.id).filter_by(purpose="seed"))
IS_FINISHED = Item.is_accepted & Item.status.not_in(CONFIDENTIAL)
"""Accepted, and not being annotated anew blind."""

# Statements that nearly every request runs are built once: building takes longer than running them.
_NEAR = select(Item).where(Item.document_id == bindparam("document"), Item.status != Status.REPLACED)
_PLACE, _HERE = tuple_(*READING_ORDER), tuple_(bindparam("position"), bindparam("id"))
_BEFORE = _NEAR.where(_PLACE < _HERE).order_by(Item.position.desc(), Item.id.desc()).limit(bindparam("count"))
_AFTER = _NEAR.where(_PLACE > _HERE).order_by(*READING_ORDER).limit(bindparam("count"))
_IDS_AROUND = [side.with_only_columns(Item.id) for side in (_BEFORE, _AFTER)]


@lru_cache
def visible_documents(project_id: int) -> Select:
    """The ids of the corpus's documents: not references, whose answers annotators must not see."""
    return _documents(project_id).where(Document.purpose != "reference")


def present_documents(project_id: int) -> Select[Document]:
    """The documents whose import has ended and which are not deleted, archived ones too, in order."""
    present = select(Document).filter_by(project_id=project_id, deleted_at=None).order_by(*DOCUMENT_ORDER)
    return present.where(Document.is_visible | Document.archived_at.is_not(None))


def reference_documents(project_id: int) -> Select:
    return _documents(project_id).where(Document.purpose == "reference")


def _documents(project_id: int) -> Select:
    return select(Document.id).where(Document.project_id == project_id, Document.is_visible)


def visible(project_id: int, sentence: Any = Item) -> ColumnElement[bool]:
    """The condition that a sentence stands in one of the ``visible_documents``."""
    return unindexed(sentence.document_id).in_(visible_documents(project_id))


@lru_cache
def in_project(project_id: int) -> ColumnElement[bool]:
    """The sentences of a project's corpus, without those of an import that is under way."""
    return (Item.project_id == project_id) & visible(project_id)


@lru_cache
def copies_of(project_id: int, *statuses: Status) -> ColumnElement[bool]:
    """The blind copies of the corpus's sentences that have one of these statuses."""
    original = aliased(Item)
    originals = select(original.id).where(original.project_id == project_id, original.status.in_(statuses))
    return Item.original_id.in_(originals.where(visible(project_id, original)))


def neighbours(session: Session, item: Item, count: int) -> tuple[list[Item], list[Item]]:
    """The items before and after one in its document, both in reading order."""
    here = {"document": item.document_id, "position": item.position, "id": item.id, "count": count}
    return list(session.scalars(_BEFORE, here))[::-1], list(session.scalars(_AFTER, here))


def ids_around(session: Session, item: Item, count: int) -> list[int]:
    """Those of an item and of its ``neighbours``."""
    here = {"document": item.document_id, "position": item.position, "id": item.id, "count": count}
    return [item.id, *(id for side in _IDS_AROUND for id in session.scalars(side, here))]


def page(session: Session, ids: Select, number: int, size: int) -> tuple[Sequence[int], int]:
    """One page of a query's item ids, in reading order, and how many there are in all."""
    total = session.scalar(ids.with_only_columns(func.count(Item.id))) or 0
    return session.scalars(ids.order_by(*READING_ORDER).limit(size).offset((number - 1) * size)).all(), total


def accepted(project_id: int) -> Select:
    """Item id, revision id and analysis of all that the model may know, in reading order.

    That is the accepted analyses, the seed included, and the disclosed versions of sentences that have none.
    """
    return _annotations(project_id, _is_known(project_id))


def annotated(project_id: int) -> Select:
    """``accepted`` with all that the model does not know. Never show these."""
    return _annotations(project_id, in_project(project_id) | copies_of(project_id, *SHARED))


def learned_by_versions(project_id: int) -> Select:
    """The ids of the sentences that the model and the search know by their versions."""
    sentence = aliased(Item)
    return select(sentence.id).where(
        sentence.project_id == project_id,
        sentence.status == Status.REVIEW,
        sentence.is_standing.is_not(True),
        visible(project_id, sentence),
    )


def _is_known(project_id: int) -> ColumnElement[bool]:
    return (in_project(project_id) & Item.is_learned) | Item.original_id.in_(learned_by_versions(project_id))


def _annotations(project_id: int, which: ColumnElement[bool]) -> Select:
    return (
        select(Item.id, Revision.id, Revision.analysis)
        .join(Revision, Revision.id == Item.revision_id)
        .where(Item.project_id == project_id, Item.is_accepted, which)
        .order_by(*READING_ORDER)
    )


def last_served(access: Access, count: int) -> Select:
    """The ids of the sentences that this person was given last, the latest first."""
    own = select(Event.item_id).filter_by(project_id=access.project.id, user_id=access.user_id, type="serve")
    return own.order_by(Event.id.desc()).limit(count)


def serving_order(order: str) -> tuple[Any, ...]:
    """Columns that sort all sentences about as they will be served."""
    return READING_ORDER if order == "sequential" else (Item.shuffle,)
