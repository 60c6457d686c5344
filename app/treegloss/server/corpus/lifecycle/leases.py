"""A lease keeps an item from being handed to anybody else while somebody works on it."""

from datetime import timedelta

from sqlalchemy import BindParameter, ColumnElement, Select, bindparam, delete, select, update
from sqlalchemy.orm import Session

from treegloss.server.corpus.tables import TO_ADJUDICATE, TO_DO, Item, Lease, Status
from treegloss.server.platform import Access, now
from treegloss.server.platform.tables import User

LEASE = timedelta(minutes=30)
RESERVATION = timedelta(days=7)
"""For an annotation that is sent back to its author."""


_OF_ITEM = select(Lease).where(Lease.item_id == bindparam("item"))
_ITEMS: BindParameter[list[int]] = bindparam("items", expanding=True)
_COPIES = select(Item.id).where(Item.original_id.in_(_ITEMS), Item.owner_id == bindparam("user"))
_RENEW = (
    update(Lease)
    .where(Lease.user_id == bindparam("user"), Lease.expires_at < bindparam("until"))
    .where(Lease.item_id.in_(_ITEMS) | Lease.item_id.in_(_COPIES))
    .values(expires_at=bindparam("until"))
)


def claim(session: Session, access: Access, item: Item) -> None:
    """Take or renew the lease of an unfinished item, unless somebody else has it."""
    if item.status not in (*TO_DO, *TO_ADJUDICATE):
        return
    lease = session.scalar(_OF_ITEM, {"item": item.id})
    if lease and lease.user_id != access.user_id and lease.expires_at <= now():
        session.delete(lease)
        lease = None
    if lease is None:
        session.add(Lease(item_id=item.id, user_id=access.user_id, expires_at=now() + LEASE))
    elif lease.user_id == access.user_id and lease.expires_at < now() + LEASE - timedelta(seconds=1):
        lease.expires_at = now() + LEASE


def give(session: Session, item: Item, user_id: int | None, duration: timedelta = LEASE) -> None:
    """Lease an item that nobody holds to somebody who has not asked for it."""
    session.merge(Lease(item_id=item.id, user_id=user_id, expires_at=now() + duration))


def renew(session: Session, access: Access, item_ids: set[int]) -> None:
    """Renew this person's leases of these sentences, or of their copies of them."""
    session.connection().execute(
        _RENEW, {"items": list(item_ids), "user": access.user_id, "until": now() + LEASE}
    )


def release(session: Session, item: Item) -> None:
    session.execute(delete(Lease).filter_by(item_id=item.id))


def current(session: Session, item: Item) -> Lease | None:
    """The item's lease, unless it has run out."""
    lease = session.scalar(_OF_ITEM, {"item": item.id})
    return lease if lease and lease.expires_at > now() else None


def holder(session: Session, access: Access, item: Item) -> User | None:
    """Somebody else who is working on the item."""
    lease = current(session, item)
    return lease.user if lease and lease.user_id != access.user_id else None


def release_batch(session: Session, batch_id: int, *whose: ColumnElement[bool]) -> None:
    """End these people's leases of a batch's sentences that are still to be annotated. Drafts stay."""
    sentences = select(Item.id).filter_by(batch_id=batch_id).correlate(None)
    rows = select(Item.id).where(Item.id.in_(sentences) | Item.original_id.in_(sentences))
    rows = rows.where(Item.status.in_((Status.OPEN, Status.SKIPPED)))
    session.execute(delete(Lease).where(Lease.item_id.in_(rows), *whose))


def held_by_others(access: Access) -> Select:
    return select(Lease.item_id).where(Lease.user_id != access.user_id, Lease.expires_at > now())
