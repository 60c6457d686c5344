"""Taking in the events that a browser has logged."""

from collections.abc import Iterable, Sequence
from typing import Any

from pydantic import BaseModel, Field, ValidationError
from pydantic_core import to_json
from sqlalchemy import bindparam, exists, insert, select
from sqlalchemy.orm import Session, aliased

from treegloss.errors import UserError
from treegloss.server.corpus.lifecycle import leases
from treegloss.server.corpus.tables import Document, Item, Status
from treegloss.server.platform import Access, Json, Permission, events, unindexed
from treegloss.server.platform.answers import Answer
from treegloss.server.platform.events import BROWSER_EVENTS, ClientId, ClientTime, RowId, ShortText, Stamp
from treegloss.server.platform.tables import Event

MAX_BATCH = 500
MAX_DATA_BYTES = 256 * 1024

_IDS: Any = bindparam("ids", expanding=True)
_own = aliased(Item)
_KNOWN = select(Event.client_id).where(Event.user_id == bindparam("user"), Event.client_id.in_(_IDS))
_OURS = select(Item.id).join(Document).where(Item.id.in_(_IDS), Document.is_visible)
_OURS = _OURS.where(unindexed(Item.project_id) == bindparam("project"))
_GIVEN = _OURS.where(
    (Item.status != Status.REFERENCE)
    | exists().where(_own.original_id == Item.id, _own.owner_id == bindparam("user"))
)


class WithEvents(BaseModel):
    """A request that can bring events along."""

    events: list[Any] = Field(default=[], max_length=MAX_BATCH, description="Stored in the same transaction")
    logs_open: bool = Field(
        default=False,
        description="Whether the client logs what it shows. If not, the server logs what it suggests.",
    )


class Stamped(WithEvents):
    """An action that can safely be sent again."""

    id: ClientId = Field(description="Chosen by the client. Sending the same id again changes nothing.")
    time: ClientTime | None = None
    tab: ShortText = ""

    @property
    def stamp(self) -> Stamp:
        return Stamp(self.id, self.time, self.tab)


class BrowserEvent(BaseModel):
    id: ClientId
    type: ShortText
    time: ClientTime
    tab: ShortText = ""
    item: RowId | None = None
    model: ShortText | None = None
    data: Json | None = None


class Rejection(Answer):
    id: Any
    message: str


class Receipt(Answer):
    stored: int = 0
    rejected: list[Rejection] = []


def receive(session: Session, access: Access, sent: Sequence[Any]) -> Receipt:
    """Store a browser's events. A bad one is refused alone: it must not hold up the others, or a save.

    Events show that somebody is still at work, so they renew that person's leases of the items named.
    """
    if not sent:
        return Receipt()
    rejected, new = [], {}
    for raw in sent:
        try:
            event = _checked(raw)
            new[event.id] = event
        except UserError as error:
            rejected.append(
                Rejection(id=raw.get("id") if isinstance(raw, dict) else None, message=str(error))
            )
    for client_id in session.connection().scalars(_KNOWN, {"user": access.user_id, "ids": list(new)}):
        del new[client_id or ""]
    named = {event.item for event in new.values()}
    items = {None, *_open_to(session, access, named - {None})}
    rows = []
    for event in new.values():
        if event.item in items:
            stamp = Stamp(event.id, event.time, event.tab)
            rows.append(events.row(access, event.type, event.item, event.data, stamp, event.model))
            events.recorded(session, access, event.type, event.item, True)
        else:
            rejected.append(Rejection(id=event.id, message="This project has no such sentence."))
    if rows:
        session.connection().execute(insert(Event), rows)
        leases.renew(session, access, {row["item_id"] for row in rows})
    return Receipt(stored=len(rows), rejected=rejected)


def _open_to(session: Session, access: Access, item_ids: set[int | None]) -> Iterable[int]:
    """The ids among these that this person may log on. Of references, only those that they were given."""
    query = _OURS if access.can(Permission.EXPORT) else _GIVEN
    return session.connection().scalars(
        query, {"ids": list(item_ids), "project": access.project.id, "user": access.user_id}
    )


def _checked(raw: Any) -> BrowserEvent:
    try:
        event = BrowserEvent.model_validate(raw)
    except ValidationError as error:
        fault = error.errors()[0]
        raise UserError(f"{'.'.join(map(str, fault['loc']))}: {fault['msg']}") from error
    if event.type not in BROWSER_EVENTS:
        raise UserError(f"“{event.type}” is not a type of event that a browser can send.")
    if missing := set(BROWSER_EVENTS[event.type]) - set(event.data or ()):
        raise UserError(f"An event of type {event.type} needs “{min(missing)}” in its data.")
    if len(to_json(event.data)) > MAX_DATA_BYTES:
        raise UserError(f"An event's data can have at most {MAX_DATA_BYTES} bytes.")
    return event


def store(access: Access, sent: Sequence[Any]) -> Receipt:
    with access.write() as session:
        return receive(session, access, sent)
