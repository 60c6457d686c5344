"""A lease keeps an item from being handed to anybody else while somebody works on it."""

from datetime import timedelta

from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from treegloss.services.permissions import Access
from treegloss.store.columns import now
from treegloss.store.tables import Item, Lease, User

LEASE = timedelta(minutes=30)


def claim(session: Session, access: Access, item: Item) -> None:
    """Take or renew the lease of an unfinished item, unless somebody else has it."""
    if item.status in ("open", "skipped") and holder(session, access, item) is None:
        session.execute(delete(Lease).where(Lease.item_id == item.id, Lease.user_id != access.user_id))
        session.merge(Lease(item_id=item.id, user_id=access.user_id, expires_at=now() + LEASE))


def renew(session: Session, access: Access, item_ids: set[int]) -> None:
    mine = session.query(Lease).where(Lease.user_id == access.user_id, Lease.item_id.in_(item_ids))
    mine.update({"expires_at": now() + LEASE}, synchronize_session=False)


def release(session: Session, item: Item) -> None:
    session.execute(delete(Lease).filter_by(item_id=item.id))


def holder(session: Session, access: Access, item: Item) -> User | None:
    """Somebody else who is working on the item."""
    others = select(Lease).where(Lease.item_id == item.id, Lease.user_id != access.user_id)
    lease = session.scalar(others.where(Lease.expires_at > now()))
    return lease.user if lease else None
