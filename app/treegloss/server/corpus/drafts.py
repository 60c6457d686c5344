"""Unfinished work: one draft for each person and item, whose content only the workspace understands."""

from collections.abc import Callable
from contextlib import suppress
from datetime import datetime
from typing import Any, TypeVar

from pydantic import Field
from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from treegloss.errors import UserError
from treegloss.server.corpus import browser_events, revisions
from treegloss.server.corpus.browser_events import Stamped, WithEvents
from treegloss.server.corpus.lifecycle import blind, leases, places
from treegloss.server.corpus.tables import Draft, Item
from treegloss.server.platform import Access, Json, Permission, now
from treegloss.server.platform.answers import Answer
from treegloss.server.platform.events import RowId, ShortText
from treegloss.server.platform.tables import Event

T = TypeVar("T")


class NewDraft(WithEvents):
    base: RowId | None = Field(description="The revision that the work started from")
    serial: RowId = Field(default=0, description="Of the last draft that this client saw")
    tab: ShortText = ""
    data: Json | list[Any]


class Finishing(Stamped):
    """An action that uses up the draft."""

    base: RowId | None = Field(description="The revision that the work started from")
    serial: RowId | None = Field(
        default=None,
        description="Of the last draft that this client saw. If there is another, the answer is 409.",
    )


class StoredDraft(Answer):
    base: int | None
    serial: int
    data: Any
    time: datetime
    stale: bool


class DraftConflict(UserError):
    code = "draft_conflict"

    def __init__(self, draft: StoredDraft) -> None:
        super().__init__("You have also edited this sentence in another tab or browser.")
        self.detail = {"draft": draft}


def readable(read: Callable[[Any], T], data: Any) -> T | None:
    """A draft's data as a value. Drafts are stored unchecked, and a broken one counts as none."""
    with suppress(UserError):
        return None if data is None else read(data)
    return None


def describe(draft: Draft, revision_id: int | None) -> StoredDraft:
    base, time = draft.base_id, draft.updated_at
    return StoredDraft(base=base, serial=draft.serial, data=draft.data, time=time, stale=base != revision_id)


def save(access: Access, item_id: int, new: NewDraft) -> int:
    """Store a draft and return its serial. One with a stale base is stored too, before that is reported."""
    with access.write(Permission.ANNOTATE) as session:
        item, locked = places.take(session, access, item_id)
        browser_events.receive(session, access, new.events)
        error = revisions.conflict(session, item, new.base) or locked
        if other := conflict(session, access, item, new.serial, new.tab):
            error = other
        elif not (error and _was_accepted_in(session, access, item, new.tab)):
            serial = put(session, access, item, new.base, new.tab, new.data).serial
            if not locked:
                leases.claim(session, access, item)
    if error:
        raise error
    return serial


def conflict(
    session: Session, access: Access, item: Item, serial: int | None, tab: str
) -> DraftConflict | None:
    """The refusal, if the person's draft is from another tab, and this one names a serial that is not its."""
    old = session.get(Draft, (item.id, access.user_id))
    if old and serial not in (None, old.serial) and not (tab and old.tab == tab):
        return DraftConflict(describe(old, item.revision_id))
    return None


def put(session: Session, access: Access, item: Item, base: int | None, tab: str, data: Any) -> Draft:
    draft = session.get(Draft, (item.id, access.user_id)) or Draft(
        item_id=item.id, user_id=access.user_id, serial=0
    )
    draft.base_id, draft.tab, draft.data = base, tab, data
    draft.serial, draft.updated_at = draft.serial + 1, now()
    session.add(draft)
    return draft


def discard(access: Access, item_id: int) -> None:
    with access.write(Permission.ANNOTATE) as session:
        remove(session, access, blind.item(session, access, item_id))


def remove(session: Session, access: Access, item: Item) -> None:
    session.execute(delete(Draft).filter_by(item_id=item.id, user_id=access.user_id))


def _was_accepted_in(session: Session, access: Access, item: Item, tab: str) -> bool:
    """Whether this tab accepted the newest revision: a draft that it overtook must not come back to life."""
    accept = select(Event.id).filter_by(item_id=item.address, revision_id=item.revision_id, type="accept")
    return bool(tab and session.scalar(accept.filter_by(user_id=access.user_id, tab=tab)))
