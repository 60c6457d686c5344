"""Writing the log. An event joins the transaction of the change that it tells of."""

from datetime import UTC, datetime, timedelta
from typing import Annotated, NamedTuple

from pydantic import Field
from sqlalchemy import select
from sqlalchemy.orm import Session

from treegloss.errors import UserError
from treegloss.server.platform.hooks import Signal
from treegloss.server.platform.permissions import Access
from treegloss.server.platform.tables import Event, Json

ShortText = Annotated[str, Field(max_length=64)]
LongText = Annotated[str, Field(max_length=5000)]

ClientId = Annotated[str, Field(min_length=1, max_length=64)]
ClientTime = Annotated[float, Field(ge=0, lt=2.5e14, description="Milliseconds since 1970")]
RowId = Annotated[int, Field(ge=0, lt=2**31)]


# Every type of event, with the keys that its data must have. docs/log.md describes each.
BROWSER_EVENTS: dict[str, tuple[str, ...]] = {
    "open": (),
    "close": (),
    "hide": (),
    "show": (),
    "pause": (),
    "resume": (),
    "activity": (),
    "select": (),
    "edit": ("step",),
    "refusal": ("step", "message"),
    "picker": (),
    "undo": (),
    "redo": (),
    "repredict": (),
    "require": (),
    "block": (),
    "release": (),
    "answer": (),
    "preview": (),
    "pick": (),
    "reparse": (),
    "panel": (),
    "view": ("action",),
    "setting": (),
    "download": (),
    "discard": (),
    "confirm": (),
}

ACTIONS = ("edit", "confirm", "require", "block", "release", "answer", "pick", "undo", "redo")
"""The browser's events that count as the annotator's effort."""

SERVER_EVENTS: dict[str, tuple[str, ...]] = {
    "serve": ("reason",),
    "suggest": ("analysis",),
    "assign": ("people",),
    "accept": (),
    "skip": ("reason",),
    "withdraw": (),
    "comment": ("text",),
    "flag": ("flagged", "text"),
    "revise": ("kind",),
    "replace": ("old", "new"),
    "add": ("items",),
    "move": ("item",),
    "delete": ("status", "item"),
    "undelete": (),
    "import": ("document", "purpose", "sentences"),
    "recording": ("document", "name"),
    "restrict": ("restricted",),
    "archive": ("document", "archived"),
    "settings": ("changed",),
    "lexicon": ("action",),
    "member": ("user", "role"),
    "document": ("action",),
    "project": ("action",),
    "guidelines": ("version",),
    "corpus_release": ("action",),
    "study": ("study", "action"),
    "invitation": ("action", "role"),
    "thread": ("comment", "resolved"),
}


class Stamp(NamedTuple):
    """What a client says of its own action: an id that makes a resend harmless, its time and its tab."""

    id: str
    time: float | None = None
    tab: str = ""


@Signal
def recorded(session: Session, access: Access, type: str, item_id: int | None, is_timed: bool) -> None:
    """An event is being added in this transaction."""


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
    session.add(Event(**row(access, type, item_id, data, stamp, model), revision_id=revision_id))
    recorded(session, access, type, item_id, stamp is not None)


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


def row(
    access: Access, type: str, item_id: int | None, data: Json | None, stamp: Stamp | None, model: str | None
) -> Json:
    time = stamp and stamp.time
    return {
        "type": type,
        "project_id": access.project.id,
        "user_id": access.user_id,
        "item_id": item_id,
        "condition": access.project.condition,
        "model_version": model,
        "client_id": stamp and stamp.id,
        "tab": stamp and stamp.tab,
        "client_time": None
        if time is None
        else datetime.fromtimestamp(0, UTC) + timedelta(milliseconds=time),
        "data": data or {},
    }
