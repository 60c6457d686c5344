"""Queries that several services share."""

from sqlalchemy import ColumnElement, Select, select, tuple_
from sqlalchemy.orm import Session

from treegloss.errors import UserError
from treegloss.store.tables import Document, Item, Model, Revision

READING_ORDER = (Item.position, Item.id)
IS_SEED = (Item.status == "accepted") & (Item.document_id + 0).in_(
    select(Document.id).filter_by(purpose="seed")
)


class NotFound(UserError):
    code = "not_found"


def visible_documents(project_id: int) -> Select:
    return select(Document.id).where(Document.project_id == project_id, Document.is_visible)


def in_project(project_id: int) -> ColumnElement[bool]:
    """The items of a project, without those of an import that is under way."""
    # Adding 0 keeps the planner on the indexes that start with the project and give the wanted order.
    return (Item.project_id == project_id) & (Item.document_id + 0).in_(visible_documents(project_id))


def item(session: Session, project_id: int, item_id: int) -> Item:
    found = session.get(Item, item_id)
    if found is None or found.project_id != project_id or not found.document.is_visible:
        raise NotFound("This project has no such sentence.")
    return found


def neighbours(session: Session, item: Item, count: int) -> tuple[list[Item], list[Item]]:
    """The items before and after one in its document, both in reading order."""
    others = select(Item).where(Item.document_id == item.document_id, Item.status != "replaced").limit(count)
    place, here = tuple_(*READING_ORDER), (item.position, item.id)
    before = session.scalars(others.where(place < here).order_by(Item.position.desc(), Item.id.desc()))
    after = session.scalars(others.where(place > here).order_by(*READING_ORDER))
    return list(before)[::-1], list(after)


def accepted(project_id: int) -> Select:
    """Item id, revision id and analysis of the current annotations, the seed included, in reading order."""
    return (
        select(Item.id, Revision.id, Revision.analysis)
        .join(Revision, Revision.id == Item.revision_id)
        .where(in_project(project_id), Item.status == "accepted")
        .order_by(*READING_ORDER)
    )


def model(session: Session, project_id: int, lock: bool = False) -> Model:
    query = select(Model).where(Model.project_id == project_id, Model.scope == "")
    return session.scalars(query.with_for_update() if lock else query).one()
