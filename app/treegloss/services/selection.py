"""Which sentence somebody gets next."""

from typing import Any, NamedTuple

from sqlalchemy import select
from sqlalchemy.orm import Session

from treegloss.services import events, leases
from treegloss.services.permissions import Access
from treegloss.store import queries
from treegloss.store.columns import now
from treegloss.store.tables import Item, Lease


class Order(NamedTuple):
    title: str
    description: str
    columns: tuple[Any, ...]


ORDERS = {
    "sequential": Order("In reading order", "As the sentences stand in their files.", queries.READING_ORDER),
    "random": Order("At random", "Gives a fair sample of the corpus at any moment.", (Item.shuffle,)),
    "uncertainty": Order(
        "Most uncertain first",
        "The model learns most from these, but they tend to be long and hard.",
        (Item.uncertainty.desc(),),
    ),
}


def next_item(session: Session, access: Access, after: int | None = None) -> Item | None:
    """The item that the user holds, else an untouched one, else the one skipped longest ago.

    ``after`` has just been left, and does not come again at once.
    """
    project = access.project
    taken = select(Lease.item_id).where(Lease.user_id != access.user_id, Lease.expires_at > now())
    free = select(Item).where(queries.in_project(project.id), Item.id != (after or 0), Item.id.not_in(taken))
    # Whoever takes an item over removes its old lease, so even an expired one is still the holder's.
    for lease in session.scalars(
        select(Lease).filter_by(user_id=access.user_id).order_by(Lease.expires_at.desc())
    ):
        item = session.get_one(Item, lease.item_id)
        if (
            item.project_id == project.id
            and item.id != after
            and item.status == "open"
            and item.document.is_visible
        ):
            lease.expires_at = now() + leases.LEASE
            return item
    order = project.settings["order"]
    for reason, query in (
        (order, free.where(Item.status == "open").order_by(*ORDERS[order].columns)),
        ("skipped", free.where(Item.status == "skipped").order_by(Item.skipped_at)),
    ):
        if found := session.scalar(query.limit(1).with_for_update(of=Item, skip_locked=True)):
            leases.claim(session, access, found)
            score = found.uncertainty if reason == "uncertainty" and found.uncertainty >= 0 else None
            events.record(session, access, "serve", found.id, {"reason": reason, "score": score})
            return found
    return None


def next_in_text(session: Session, access: Access, item: Item) -> Item | None:
    """The item that follows in the same document, whatever its status."""
    for found in queries.neighbours(session, item, 1)[1]:
        leases.claim(session, access, found)
        events.record(session, access, "serve", found.id, {"reason": "text", "score": None})
        return found
    return None
