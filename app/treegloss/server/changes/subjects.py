"""The analyses that a change reaches, and which of them a preview may show."""

from sqlalchemy import ColumnElement, Select, case, func, select, true
from sqlalchemy.orm import Session, aliased

from treegloss.server.changes.interface import Subject
from treegloss.server.corpus import queries
from treegloss.server.corpus.tables import CONFIDENTIAL, SHARED, Document, Item, Revision, Status
from treegloss.server.platform import Access, unindexed

ADDRESS = func.coalesce(Item.original_id, Item.id)

_sentence = aliased(Item)
_IS_COPY = Item.original_id.is_not(None)
_IS_STANDING = _sentence.is_standing.is_(True)
_FOLLOWS = _IS_COPY & _IS_STANDING & (Item.status == Status.ACCEPTED)
_FOLLOWS &= Item.revision_id == _sentence.revision_id
"""A version that is the accepted analysis itself changes with that."""
_IS_DISCLOSED = (_sentence.status == Status.REVIEW) & ~_IS_STANDING & (Item.status == Status.ACCEPTED)
_IS_UNFINISHED = case((Item.is_accepted | (Item.status == Status.REFERENCE), False), else_=True)
_IS_HIDDEN = case(
    (_IS_COPY, ~_IS_DISCLOSED),
    else_=Item.status.in_((*CONFIDENTIAL, Status.REFERENCE)) | (Item.status.in_(SHARED) & ~_IS_STANDING),
)


def reached(access: Access) -> Select:
    """Those of the ``revisable`` items that have an analysis. In a treebank, words and tags count as one."""
    if access.project.task == "trees":
        return revisable(access)
    has_analysis = Item.revision_id.is_not(None) | Item.is_analysed | (Item.status == Status.REFERENCE)
    return revisable(access).where(has_analysis)


def revisable(access: Access) -> Select:
    """The items that a change can revise: accepted or not, archived or not, with the annotators' versions."""
    present = queries.present_documents(access.project.id).with_only_columns(Document.id).order_by(None)
    return (
        select(Item.id)
        .select_from(Item)
        .join(_sentence, _sentence.id == ADDRESS)
        .where(Item.project_id == access.project.id, unindexed(_sentence.document_id).in_(present))
        .where(_sentence.status != Status.REPLACED, ~_IS_COPY | (Item.kind == "blind"), ~_FOLLOWS)
    )


def disclosed(access: Access) -> Select:
    """The items whose revisions every member may see."""
    shown = _sentence.status.not_in(CONFIDENTIAL) & ~_IS_HIDDEN
    return revisable(access).where(shown)


def in_document(document_id: int | None) -> ColumnElement[bool]:
    """The condition that an item is a sentence of this document, or a copy of one. None is any document."""
    sentence = aliased(Item)
    return ADDRESS.in_(select(sentence.id).filter_by(document_id=document_id)) if document_id else true()


def load(session: Session, items: Select) -> list[Subject]:
    """Some of the ``revisable`` items, each sentence before its copies."""
    analysis = func.coalesce(Revision.analysis, Item.source)
    query = items.with_only_columns(
        Item.name, Item.id, ADDRESS, Item.revision_id, analysis, _IS_HIDDEN, _IS_UNFINISHED
    )
    query = query.outerjoin(Revision, Revision.id == Item.revision_id)
    return [Subject(*row) for row in session.execute(query.order_by(ADDRESS, Item.id))]
