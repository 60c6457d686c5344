"""Unfinished work: one draft for each person and item, whose content only the workspace understands."""

from collections.abc import Sequence
from typing import Any

from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from treegloss.errors import UserError
from treegloss.services import blind, events, leases, places, revisions
from treegloss.services.permissions import Access, Permission
from treegloss.store.columns import now
from treegloss.store.tables import Draft, Event, Item, Json


class DraftConflict(UserError):
    code = "draft_conflict"

    def __init__(self, draft: Json) -> None:
        super().__init__("You have also edited this sentence in another tab or browser.")
        self.detail = {"draft": draft}


def describe(draft: Draft, revision_id: int | None) -> Json:
    fields = {"base": draft.base_id, "serial": draft.serial, "data": draft.data, "time": draft.updated_at}
    return fields | {"stale": draft.base_id != revision_id}


def save(
    access: Access, item_id: int, base: int | None, serial: int, tab: str, data: Any, sent: Sequence[Any] = ()
) -> int:
    """Store a draft and return its serial. One with a stale base is stored too, before that is reported."""
    access.require(Permission.ANNOTATE)
    with access.site.db.write() as session:
        item, locked = places.take(session, access, item_id)
        events.receive(session, access, sent)
        error = revisions.conflict(session, item, base) or locked
        old = session.get(Draft, (item.id, access.user_id))
        if old and old.serial != serial and not (tab and old.tab == tab):
            error = DraftConflict(describe(old, item.revision_id))
        elif not (error and _was_accepted_in(session, access, item, tab)):
            serial = put(session, access, item, base, tab, data).serial
            if not locked:
                leases.claim(session, access, item)
    if error:
        raise error
    return serial


def put(session: Session, access: Access, item: Item, base: int | None, tab: str, data: Any) -> Draft:
    draft = session.get(Draft, (item.id, access.user_id)) or Draft(
        item_id=item.id, user_id=access.user_id, serial=0
    )
    draft.base_id, draft.serial, draft.tab, draft.data, draft.updated_at = (
        base,
        draft.serial + 1,
        tab,
        data,
        now(),
    )
    session.add(draft)
    return draft


def discard(access: Access, item_id: int) -> None:
    access.require(Permission.ANNOTATE)
    with access.site.db.write() as session:
        remove(session, access, blind.item(session, access, item_id))


def remove(session: Session, access: Access, item: Item) -> None:
    session.execute(delete(Draft).filter_by(item_id=item.id, user_id=access.user_id))


def _was_accepted_in(session: Session, access: Access, item: Item, tab: str) -> bool:
    """A draft that its own accept has overtaken on the way must not come back to life."""
    accept = select(Event.id).filter_by(item_id=item.address, revision_id=item.revision_id, type="accept")
    return bool(tab and session.scalar(accept.filter_by(user_id=access.user_id, tab=tab)))
