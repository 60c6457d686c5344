"""Writing the log. An event joins the transaction of the change that it tells of."""

from collections.abc import Iterable, Sequence
from datetime import UTC, datetime, timedelta
from typing import Annotated, Any, NamedTuple

from pydantic import BaseModel, Field, ValidationError
from pydantic_core import to_json
from sqlalchemy import bindparam, exists, insert, select
from sqlalchemy.orm import Session, aliased

from treegloss.errors import UserError
from treegloss.services import leases, summaries
from treegloss.services.event_types import BROWSER_EVENTS, SERVER_EVENTS
from treegloss.services.permissions import Access, Permission
from treegloss.services.tasks import task_named
from treegloss.store.columns import unindexed
from treegloss.store.status import Status
from treegloss.store.tables import Document, Event, Item, Json

MAX_BATCH = 500
MAX_DATA_BYTES = 256 * 1024

ShortText = Annotated[str, Field(max_length=64)]
ClientId = Annotated[str, Field(min_length=1, max_length=64)]
ClientTime = Annotated[float, Field(ge=0, lt=2.5e14, description="Milliseconds since 1970")]
RowId = Annotated[int, Field(ge=0, lt=2**31)]

_IDS: Any = bindparam("ids", expanding=True)
_own = aliased(Item)
_KNOWN = select(Event.client_id).where(Event.user_id == bindparam("user"), Event.client_id.in_(_IDS))
_OURS = select(Item.id).join(Document).where(Item.id.in_(_IDS), Document.is_visible)
_OURS = _OURS.where(unindexed(Item.project_id) == bindparam("project"))
_GIVEN = _OURS.where(
    (Item.status != Status.REFERENCE)
    | exists().where(_own.original_id == Item.id, _own.owner_id == bindparam("user"))
)


class Stamp(NamedTuple):
    """What a client says of its own action: an id that makes a resend harmless, its time and its tab."""

    id: str
    time: float | None = None
    tab: str = ""


class BrowserEvent(BaseModel):
    id: ClientId
    type: ShortText
    time: ClientTime
    tab: ShortText = ""
    item: RowId | None = None
    model: ShortText | None = None
    data: Json | None = None


def record(
    session: Session,
    access: Access,
    type: str,
    item_id: int | None = None,
    data: Json | None = None,
    stamp: Stamp | None = None,
    revision_id: int | None = None,
    model: str | None = None,
) -> None:
    assert set(SERVER_EVENTS[type]) <= set(data or ()), f"{type} needs {SERVER_EVENTS[type]}"
    session.add(Event(**_row(access, type, item_id, data, stamp, model), revision_id=revision_id))
    summaries.touch(session, access, type, item_id, is_timed=stamp is not None)


def record_suggestion(access: Access, opened: Json) -> None:
    """Log once what a served item starts from, for a client that does not log what it shows."""
    latest = select(Event.type).where(
        Event.item_id == opened["id"], unindexed(Event.user_id) == access.user_id
    )
    latest = latest.where(Event.type.in_(("serve", "suggest"))).order_by(Event.id.desc()).limit(1)
    data = {"analysis": task_named(access.project.task).shown(opened["view"])}
    with access.site.db.write() as session:
        if not opened["draft"] and session.scalar(latest) == "serve":
            record(session, access, "suggest", opened["id"], data, model=opened["model"])


def find(
    session: Session, access: Access, stamp: Stamp, type: str | None = None, item_id: int | None = None
) -> Event | None:
    """The event that an earlier sending of this action left."""
    event = session.scalar(select(Event).filter_by(user_id=access.user_id, client_id=stamp.id))
    if event and (
        event.project_id != access.project.id
        or type not in (None, event.type)
        or item_id not in (None, event.item_id)
    ):
        raise UserError(f"The id {stamp.id} has been used for another action.")
    return event


def receive(session: Session, access: Access, sent: Sequence[Any]) -> Json:
    """Store a browser's events. A bad one is refused alone: it must not hold up the others, or a save.

    Events show that somebody is still at work, so they renew that person's leases of the items named.
    """
    if not sent:
        return {"stored": 0, "rejected": []}
    rejected, events = [], {}
    for raw in sent:
        try:
            event = _checked(raw)
            events[event.id] = event
        except UserError as error:
            rejected.append({"id": raw.get("id") if isinstance(raw, dict) else None, "message": str(error)})
    for client_id in session.connection().scalars(_KNOWN, {"user": access.user_id, "ids": list(events)}):
        del events[client_id or ""]
    named = {event.item for event in events.values()}
    items = {None, *_open_to(session, access, named - {None})}
    rows = []
    for event in events.values():
        if event.item in items:
            stamp = Stamp(event.id, event.time, event.tab)
            rows.append(_row(access, event.type, event.item, event.data, stamp, event.model))
            summaries.touch(session, access, event.type, event.item)
        else:
            rejected.append({"id": event.id, "message": "This project has no such sentence."})
    if rows:
        session.connection().execute(insert(Event), rows)
        leases.renew(session, access, {row["item_id"] for row in rows})
    return {"stored": len(rows), "rejected": rejected}


def _open_to(session: Session, access: Access, item_ids: set[int | None]) -> Iterable[int]:
    """Of references, an annotator knows only those that they were given."""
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


def _row(
    access: Access, type: str, item_id: int | None, data: Json | None, stamp: Stamp | None, model: str | None
) -> Json:
    time = stamp and stamp.time
    return {
        "type": type,
        "project_id": access.project.id,
        "user_id": access.user_id,
        "item_id": item_id,
        "condition": access.project.settings.get("condition"),
        "model_version": model,
        "client_id": stamp and stamp.id,
        "tab": stamp and stamp.tab,
        "client_time": None
        if time is None
        else datetime.fromtimestamp(0, UTC) + timedelta(milliseconds=time),
        "data": data or {},
    }
