"""Reading the log, as a stream of CSV or JSON Lines."""

import csv
import io
from collections.abc import Iterable, Iterator
from datetime import datetime

from pydantic_core import to_json
from sqlalchemy import func, select

from treegloss.errors import UserError
from treegloss.services.permissions import Access, Permission
from treegloss.store.tables import Event, Item, Json, User

BATCH = 2000

_COLUMNS = {
    "id": Event.id,
    "server_time": Event.server_time,
    "client_time": Event.client_time,
    "type": Event.type,
    "project": Event.project_id,
    "user": Event.user_id,
    "user_name": User.name,
    "item": Event.item_id,
    "sentence": Item.name,
    "revision": Event.revision_id,
    "condition": Event.condition,
    "model": Event.model_version,
    "tab": Event.tab,
    "client_id": Event.client_id,
    "data": Event.data,
}
FIELDS = tuple(_COLUMNS)
FORMATS = ("csv", "jsonl")


def export(access: Access, format: str, with_names: bool = False) -> Iterator[str]:
    """The events so far. People appear by number, unless ``with_names``."""
    access.require(Permission.EXPORT)
    if format not in FORMATS:
        raise UserError(f"The log can be written as {' or '.join(FORMATS)}, not as “{format}”.")
    batches = _batches(access, with_names)
    return _csv(batches) if format == "csv" else _json_lines(batches)


def count(access: Access) -> int:
    with access.site.db.read() as session:
        return session.scalar(select(func.count(Event.id)).filter_by(project_id=access.project.id)) or 0


def _batches(access: Access, with_names: bool) -> Iterator[list[Json]]:
    """A transaction a batch, so that a slow download keeps none open."""
    with access.site.db.read() as session:
        last = session.scalar(select(func.max(Event.id))) or 0
    query = select(*_COLUMNS.values()).select_from(Event)
    query = query.outerjoin(User, User.id == Event.user_id).outerjoin(Item, Item.id == Event.item_id)
    query = (
        query.where(Event.project_id == access.project.id, Event.id <= last).order_by(Event.id).limit(BATCH)
    )
    hidden = {} if with_names else {"user_name": None}
    done = 0
    while True:
        with access.site.db.read() as session:
            rows = session.connection().execute(query.where(Event.id > done)).all()
        if not rows:
            return
        done = rows[-1].id
        yield [
            dict(
                zip(FIELDS, row, strict=True),
                server_time=_time(row.server_time),
                client_time=_time(row.client_time),
                **hidden,
            )
            for row in rows
        ]


def _time(time: datetime | None) -> str | None:
    return time.isoformat(timespec="milliseconds").replace("+00:00", "Z") if time else None


def _json_lines(batches: Iterable[list[Json]]) -> Iterator[str]:
    for batch in batches:
        yield b"".join(to_json(event) + b"\n" for event in batch).decode()


def _csv(batches: Iterable[list[Json]]) -> Iterator[str]:
    # The byte-order mark is how Excel knows UTF-8.
    yield "\ufeff" + ",".join(FIELDS) + "\r\n"
    for batch in batches:
        text = io.StringIO()
        rows = ((event | {"data": to_json(event["data"]).decode()}).values() for event in batch)
        csv.writer(text).writerows(map(_cell, row) for row in rows)
        yield text.getvalue()


def _cell(value: object) -> object:
    """A spreadsheet would run text that starts like a formula."""
    is_risky = isinstance(value, str) and value.startswith(("=", "+", "-", "@", "\t", "\r", "'"))
    return f"'{value}" if is_risky else value
