"""Deleted sentences. They keep all that they had, and the log says in what state they were."""

from typing import NamedTuple

from sqlalchemy import ColumnElement, func, select
from sqlalchemy.orm import Session, aliased

from treegloss.server.corpus.tables import Item, Status
from treegloss.server.platform.tables import Event


class Deletion(NamedTuple):
    status: Status
    beside: int
    """A sentence of its text, which tells that text whatever becomes of its title."""
    is_whole: bool
    """Whether its whole text was removed. All that went together are then ``beside`` the first of them."""


def among(session: Session, which: ColumnElement[bool]) -> dict[int, Deletion]:
    """Those of these sentences that are deleted now, in reading order, and not removed by an update since."""
    other = aliased(Event)
    latest = select(func.max(other.id)).where(other.item_id == Item.id, other.type.in_(("delete", "revise")))
    found = select(Item.id, Event.data).join(Event, Event.id == latest.correlate(Item).scalar_subquery())
    found = found.where(which, Item.status == Status.REPLACED, Item.replaced_by.is_(None))
    rows = session.execute(found.where(Event.type == "delete").order_by(Item.position, Item.id))
    return {id: Deletion(Status(data["status"]), data["item"], data.get("whole", False)) for id, data in rows}
