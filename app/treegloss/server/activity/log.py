"""Reading events and summaries, as streams of CSV or JSON Lines. docs/log.md describes the fields."""

from collections.abc import Callable, Iterator, Sequence
from functools import cache
from typing import Any

from more_itertools import sliced
from pydantic_core import from_json, to_json
from sqlalchemy import Select, Text, bindparam, cast, exists, func, literal, null, select

from treegloss.errors import UserError
from treegloss.formats.io import tabular
from treegloss.server.activity import pseudonyms, summaries
from treegloss.server.activity.log_scope import Scope
from treegloss.server.activity.tables import Summary
from treegloss.server.corpus.tables import Item
from treegloss.server.platform import Json, Policy, unindexed
from treegloss.server.platform.tables import Event, User

BATCH, IDS_AT_ONCE = 1000, 200_000
PAGE = 50
FORMATS = ("csv", "jsonl")
TABLES = ("events", "summaries")

# Times and data are read as text: decoding them only to encode them again would take most of the time.
_EVENTS: dict[str, Any] = {
    "id": Event.id,
    "server_time": cast(Event.server_time, Text),
    "client_time": cast(Event.client_time, Text),
    "type": Event.type,
    "project": Event.project_id,
    "user": Event.user_id,
    "user_name": Event.user_id,
    "item": Event.item_id,
    "sentence": Item.name,
    "revision": Event.revision_id,
    "condition": Event.condition,
    "model": Event.model_version,
    "tab": Event.tab,
    "client_id": Event.client_id,
    "data": cast(Event.data, Text),
}


_WHOSE: dict[str, Any] = {
    "project": Summary.project_id,
    "user": Summary.user_id,
    "user_name": Summary.user_id,
    "item": Summary.item_id,
    "sentence": Item.name,
    "revision": Summary.revision_id,
    "condition": Summary.condition,
}
_WORK: dict[str, Any] = {
    "kind": Summary.kind,
    "outcome": Summary.outcome,
    **{name: cast(getattr(Summary, name), Text) for name in ("started_at", "accepted_at", "updated_at")},
    **{name: getattr(Summary, name) for name in ("tokens", "morphemes")},
    **{
        f"{name}_seconds": getattr(Summary, f"{name}_seconds")
        for name in ("active", "idle", "paused", "hidden", "waiting", "raw")
    },
    **{name: getattr(Summary, name) for name in ("visits", "actions", "undos", "reason", "score")},
    "suggestion": Summary.suggestion_id,
    "model": Summary.model_version,
    "corrections": Summary.corrections,
    "accuracy": Summary.accuracy,
}
_TIMES = ("server_time", "client_time", "started_at", "accepted_at", "updated_at")
_TYPED = ("user_name", "sentence", "condition", "model", "tab", "client_id")
"""The fields whose text comes from users."""


@Policy
def further_columns() -> dict[str, Any]:
    """What a summary tells besides its own columns, by the names of the fields."""
    return {}


def columns_of(table: str) -> dict[str, Any]:
    return _EVENTS if table == "events" else _WHOSE | further_columns() | _WORK


def export(scope: Scope, format: str, with_names: bool = False, table: str = "events") -> Iterator[str]:
    """The log so far. People appear under pseudonyms, and ``with_names`` under their names too."""
    if format not in FORMATS:
        raise UserError(f"The log can be written as {' or '.join(FORMATS)}, not as “{format}”.")
    if table not in TABLES:
        raise UserError(f"The log has {' and '.join(TABLES)}, but no “{table}”.")
    people = pseudonyms.Pseudonyms(scope.access.db, scope.access.project)
    fields = tuple(columns_of(table))
    converters: dict[str, Callable[[Any], Any]] = dict.fromkeys(_TIMES, _time) | {
        "user": cache(lambda user_id: user_id and people.pseudonym(user_id)),
        "user_name": (people.names if with_names else {}).get,
    }
    prose = str if with_names else people.unname

    def data(type: str, text: str) -> str:
        if type in pseudonyms.NAMING:
            return to_json(pseudonyms.rewritten(from_json(text), people.pseudonym, prose)).decode()
        return text

    def converted(rows: Sequence[Sequence[Any]]) -> Iterator[tuple]:
        columns = dict(zip(fields, zip(*rows, strict=True), strict=True))
        done: Json = {
            name: map(converters[name], values) if name in converters else values
            for name, values in columns.items()
        }
        if "data" in columns:
            done["data"] = map(data, columns["type"], columns["data"])
        if format == "csv":
            done |= {
                name: map(tabular.inert, done[name]) for name in (*_TYPED, *further_columns()) if name in done
            }
        return zip(*done.values(), strict=True)

    if table == "summaries":
        summaries.require_complete(scope.access)
    batches = map(converted, _events(scope) if table == "events" else _summaries(scope))
    return tabular.csv_stream(fields, batches) if format == "csv" else _json_lines(fields, batches)


def latest(scope: Scope, page: int = 1) -> tuple[list[Json], bool]:
    """A page of summaries for people to read, the newest first, and whether more follow."""
    columns = _columns(scope, "summaries")
    keys = select(Summary.item_id, Summary.user_id).where(*scope.where(Summary))
    keys = keys.where(_of(scope, Summary, scope.project_ids)).order_by(Summary.updated_at.desc())
    chosen = keys.offset((page - 1) * PAGE).limit(PAGE + 1).subquery()
    query = select(*(column for name, column in columns.items() if name != "user_name"))
    query = query.add_columns(User.name.label("user_name"), Item.words).select_from(chosen)
    query = query.join(Summary, (Summary.item_id == chosen.c.item_id) & (Summary.user_id == chosen.c.user_id))
    query = query.join(Item, Item.id == Summary.item_id).join(User, User.id == Summary.user_id)
    rows = [row._asdict() for row in scope.access.db.rows(query.order_by(Summary.updated_at.desc()))]
    rows = [row | {name: _time(row[name]) for name in _TIMES if name in row} for row in rows]
    return rows[:PAGE], len(rows) > PAGE


def people(scope: Scope) -> dict[int, str]:
    """The names of those who have worked on a sentence."""
    worked = exists().where(Summary.project_id.in_(scope.project_ids), Summary.user_id == User.id)
    return dict(scope.access.db.rows(select(User.id, User.name).where(worked).order_by(User.key)))


def totals(scope: Scope) -> Json:
    sums = select(
        func.count().label("sentences"),
        func.count(Summary.accepted_at).label("accepted"),
        *(func.coalesce(func.sum(_WORK[name]), 0).label(name) for name in ("active_seconds", "raw_seconds")),
    )
    sums = sums.where(Summary.project_id.in_(scope.project_ids), *scope.where(Summary))
    return scope.access.db.rows(sums)[0]._asdict()


def _events(scope: Scope) -> Iterator[Sequence[Any]]:
    rows = select(*_columns(scope, "events").values()).select_from(Event)
    rows = rows.outerjoin(Item, Item.id == Event.item_id).order_by(Event.id)
    last = scope.access.db.scalar(select(Event.id).order_by(Event.id.desc()).limit(1)) or 0
    yield from _batches(scope, Event, rows, select(Event.id).where(Event.id <= last))


def _summaries(scope: Scope) -> Iterator[Sequence[Any]]:
    rows = select(*_columns(scope, "summaries").values()).select_from(Summary).where(*scope.where(Summary))
    rows = rows.join(Item, Item.id == Summary.item_id).order_by(Summary.item_id, Summary.user_id)
    yield from _batches(scope, Summary, rows, select(Summary.item_id).distinct())


def _batches(scope: Scope, table: type[Event | Summary], rows: Select, keys: Select) -> Iterator[Sequence]:
    """The rows project by project, and a transaction a batch, so that a slow download keeps none open."""
    (key,) = keys.selected_columns
    rows = rows.where(key.in_(bindparam("ids", expanding=True)))
    for projects in _groups(scope):
        for ids in _paged(scope, keys.where(_of(scope, table, projects), *scope.where(table)), key):
            with scope.access.read() as session:
                found = session.connection().execute(rows, {"ids": ids}).all()
            if found:
                yield found


def _of(scope: Scope, table: type[Event] | type[Summary], project_ids: list[int]) -> Any:
    """The condition on the project. One sentence's rows are found by the index of items."""
    return (table.project_id if scope.filter.item is None else unindexed(table.project_id)).in_(project_ids)


def _groups(scope: Scope) -> list[list[int]]:
    """The projects to read together. Where the project is withheld, the rows' order must not give it away."""
    return [scope.project_ids] if "project" in scope.withheld else [[id] for id in scope.project_ids]


def _paged(scope: Scope, query: Select, key: Any) -> Iterator[Sequence[int]]:
    """A query's ids in batches. Many are found at once, as a filter can make each search read all rows."""
    done = 0
    while True:
        with scope.access.read() as session:
            ids = list(session.connection().scalars(query.where(key > done).order_by(key).limit(IDS_AT_ONCE)))
        yield from sliced(ids, BATCH)
        if len(ids) < IDS_AT_ONCE:
            return
        done = ids[-1]


def _columns(scope: Scope, table: str) -> dict[str, Any]:
    blanks = {name: literal("{}") if name == "data" else null() for name in scope.withheld}
    return {name: blanks.get(name, column).label(name) for name, column in columns_of(table).items()}


def _time(text: str | None) -> str | None:
    """A time in ISO 8601 with three decimals, from how the database writes it, with any number."""
    return text and f"{text[:10]}T{text[11:19]}.{text[20:23]:0<3}Z"


def _json_lines(fields: Sequence[str], batches: Iterator[Iterator[tuple]]) -> Iterator[str]:
    plain = [name for name in fields if name != "data"]
    for batch in batches:
        if len(plain) == len(fields):
            yield "".join(f"{to_json(dict(zip(plain, row, strict=True))).decode()}\n" for row in batch)
        else:
            yield "".join(
                f'{to_json(dict(zip(plain, row, strict=False))).decode()[:-1]},"data":{row[-1]}}}\n'
                for row in batch
            )
