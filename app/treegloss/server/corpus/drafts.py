"""Unfinished work: one draft for each person and item, whose content only the workspace understands."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from datetime import datetime
from typing import Annotated, Any, NamedTuple, TypeVar

from pydantic import Field
from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from treegloss.errors import UserError
from treegloss.server.corpus import browser_events, revisions
from treegloss.server.corpus.browser_events import Stamped, WithEvents
from treegloss.server.corpus.lifecycle import blind, leases, places
from treegloss.server.corpus.tables import Draft, Item
from treegloss.server.platform import Access, Json, Permission, Policy, Signal, now
from treegloss.server.platform.answers import Answer
from treegloss.server.platform.events import RowId, ShortText
from treegloss.server.platform.tables import Event

T = TypeVar("T")
SeenChange = Annotated[
    RowId | None,
    Field(description="The opened item's `change`. If a later one alters this work, the answer is 409."),
]


class NewDraft(WithEvents):
    base: RowId | None = Field(description="The revision that the work started from")
    serial: RowId = Field(default=0, description="Of the last draft that this client saw")
    change: SeenChange = None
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


class Alteration(NamedTuple):
    """What one change to many sentences has made of the draft in an editor."""

    job_id: int
    title: str
    before: Any
    after: Any


class Work(NamedTuple):
    """What an editor sends: a draft's data, an analysis to accept, or both."""

    base: int | None
    data: Any
    analysis: Json | None = None
    changes: tuple[Alteration, ...] = ()
    """The changes that have altered it since."""


class Revised(UserError):
    code = "revised"

    def __init__(self, changes: Sequence[str]) -> None:
        super().__init__(f"A change to many sentences has reached this one too: {'; '.join(changes)}.")


@Policy
def latest_change(session: Session, project_id: int) -> int:
    """The id of the latest change to many sentences."""
    return 0


@Policy
def carried(session: Session, access: Access, item: Item, seen: int, work: Work) -> Work:
    """What the changes after the one that an editor has seen make of its work."""
    return work


@Signal
def altered(session: Session, draft: Draft, changes: Sequence[Alteration]) -> None:
    """A draft has been stored as these changes left it, and not as its author sent it."""


def up_to_date(
    session: Session, access: Access, item: Item, seen: int | None, work: Work
) -> tuple[Work, UserError | None]:
    """Work as it is to be stored, and why it cannot be accepted, if its author has to look at it again."""
    work = work if seen is None else carried(session, access, item, seen, work)
    return work, revisions.conflict(session, item, work.base) or (
        Revised([one.title for one in work.changes]) if work.changes else None
    )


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
        work, error = up_to_date(session, access, item, new.change, Work(new.base, new.data))
        error = locked if locked and isinstance(error, Revised) else error or locked
        if other := conflict(session, access, item, new.serial, new.tab):
            error = other
        elif not (error and _was_accepted_in(session, access, item, new.tab)):
            serial = put(session, access, item, new.tab, work).serial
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


def put(session: Session, access: Access, item: Item, tab: str, work: Work) -> Draft:
    draft = session.get(Draft, (item.id, access.user_id)) or Draft(
        item_id=item.id, user_id=access.user_id, serial=0
    )
    draft.base_id, draft.tab, draft.data = work.base, tab, work.data
    draft.serial, draft.updated_at = draft.serial + 1, now()
    session.add(draft)
    altered(session, draft, work.changes)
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
