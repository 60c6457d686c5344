"""Deriving each person's summary of a sentence from the events.

A transaction that adds events recomputes the summaries that they belong to, just before it commits.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from contextlib import suppress
from typing import Any

from sqlalchemy import Row, bindparam, case, delete, event, exists, insert, select, update
from sqlalchemy.orm import Session

from treegloss.errors import UserError
from treegloss.evaluation.measures import timing
from treegloss.progress import Progress, in_batches, quietly
from treegloss.server.activity.tables import Summary
from treegloss.server.corpus.tables import Item, Revision
from treegloss.server.platform import OPERATOR, Access, Json, unindexed
from treegloss.server.platform.events import ACTIONS, BROWSER_EVENTS
from treegloss.server.platform.jobs import UNFINISHED
from treegloss.server.platform.tables import Event, Job, Project
from treegloss.server.projects import assistance
from treegloss.server.projects.tasks import Task, task_named

BATCH = 100
OUTCOMES = {"accept": "accepted", "skip": "skipped", "withdraw": "withdrawn"}
TYPES = frozenset((*BROWSER_EVENTS, *OUTCOMES, "serve", "suggest"))
"""The events that tell of somebody's work on a sentence. Others, such as comments, only add their times."""
MALFORMED = (UserError, LookupError, TypeError, ValueError, AttributeError)
"""What reading a browser's data can raise. A client can send anything, and that must not cost a save."""

_ITEMS: Any = bindparam("items", expanding=True)
_EVENTS = (
    select(
        *(Event.id, Event.type, Event.item_id, Event.user_id, Event.revision_id, Event.condition),
        *(Event.model_version, Event.client_id, Event.tab, Event.client_time, Event.server_time),
        case((Event.type.in_(("serve", "open", "repredict")), Event.data)).label("data"),
    )
    .where(Event.item_id.in_(_ITEMS), Event.user_id.is_not(None))
    .order_by(Event.item_id, Event.id)
)
_OWN_EVENTS = _EVENTS.where((unindexed(Event.user_id) == bindparam("user")) | (Event.type == "withdraw"))
_STORED = select(Summary.__table__).where(Summary.item_id.in_(_ITEMS))
_UPDATE = update(Summary).filter_by(item_id=bindparam("item"), user_id=bindparam("user"))
_OWN_COPY = select(Item).filter_by(original_id=bindparam("item"), owner_id=bindparam("user"))
_START = select(Event.type, Event.data, Event.condition, Event.user_id).filter_by(id=bindparam("event"))
_FIRST_REVISION = (
    select(Revision.kind, Revision.user_id)
    .filter_by(item_id=bindparam("item"))
    .order_by(Revision.id)
    .limit(1)
)
_ANALYSED = ("kind", "tokens", "morphemes", "corrections", "accuracy")


def touch(session: Session, access: Access, type: str, item_id: int | None, is_timed: bool) -> None:
    """Note that an event is being added in this transaction."""
    if not (type in TYPES or is_timed) or item_id is None or access.actor is OPERATOR:
        return
    if "summaries" not in session.info:
        session.info["summaries"] = defaultdict(set)
        event.listen(session, "before_commit", settle)
    # What is withdrawn may be somebody else's annotation.
    user_id = None if type == "withdraw" else access.user_id
    session.info["summaries"][access.project, user_id].add(item_id)


def settle(session: Session) -> None:
    """Bring the summaries up to the events that this transaction has added so far."""
    touched = session.info.get("summaries")
    while touched:
        (project, user_id), item_ids = touched.popitem()
        session.flush()
        _update(session, project, item_ids, user_id)


def rebuild(access: Access, progress: Progress = quietly) -> None:
    """Make all of a project's summaries anew, while people go on working."""
    logged = exists().where(Event.item_id == Item.id)
    ids = access.db.scalars(select(Item.id).where(Item.project_id == access.project.id, logged))
    for some in in_batches(ids, BATCH, "Summarising the log", progress):
        with access.write_batch() as session:
            session.execute(delete(Summary).where(Summary.item_id.in_(some)))
            _update(session, access.project, some)


def pending(access: Access) -> int | None:
    """The job that is to make the project's summaries, while they are incomplete."""
    waiting = select(Job.id).filter_by(project_id=access.project.id, kind="summarise")
    return access.db.scalar(waiting.where(Job.state.in_(UNFINISHED)).limit(1))


def require_complete(access: Access) -> None:
    if pending(access):
        raise UserError("The summaries of earlier work are still being made. Try again in a few minutes.")


def moment(row: Any) -> timing.Moment:
    ms = row.data.get("ms") if row.type == "repredict" else 0
    waited = min(ms, 1000 * timing.IDLE_AFTER) / 1000 if isinstance(ms, int | float) and ms > 0 else 0.0
    return timing.Moment(row.type, row.client_time.timestamp(), row.tab or "", row.client_id or "", waited)


def suggested(task: Task, type: str, data: Json) -> Json:
    """The analysis in the event that a summary names as its suggestion. It can raise any of ``MALFORMED``."""
    return data["analysis"] if type == "suggest" else task.shown(data)


def _update(
    session: Session, project: Project, item_ids: Collection[int], user_id: int | None = None
) -> None:
    connection, given = session.connection(), {"items": list(item_ids)}
    found = connection.execute(*((_OWN_EVENTS, given | {"user": user_id}) if user_id else (_EVENTS, given)))
    work, withdrawals = defaultdict(list), []
    for row in found:
        if row.type == "withdraw":
            withdrawals.append(row.revision_id)
        if (row.type in TYPES or row.client_time) and user_id in (None, row.user_id):
            work[row.item_id, row.user_id].append(row)
    taken_back = select(Revision.base_id).where(Revision.id.in_(withdrawals)) if withdrawals else None
    withdrawn = set(() if taken_back is None else session.scalars(taken_back))
    stored = {(row.item_id, row.user_id): row._mapping for row in connection.execute(_STORED, given)}
    summaries = []
    for key, events in work.items():
        if not any(row.type in TYPES for row in events):
            continue
        summary, old = _counted(events), stored.get(key)
        if summary["revision_id"] in withdrawn:
            summary["outcome"] = "withdrawn"
        if old and all(old[name] == summary[name] for name in ("suggestion_id", "revision_id")):
            summary |= {name: old[name] for name in _ANALYSED}
        elif item := session.get(Item, key[0]):
            summary |= _analysed(session, project, item, summary)
        else:
            continue
        if old:  # Naming only what has changed leaves most indexes alone.
            changed = {name: value for name, value in summary.items() if old[name] != value}
            if changed:
                connection.execute(_UPDATE, changed | {"item": key[0], "user": key[1]})
        else:
            summaries.append(summary | {"project_id": project.id})
    if summaries:
        connection.execute(insert(Summary), summaries)


def _counted(events: Sequence[Row]) -> Json:
    """All that one person's events on one sentence say by themselves."""
    counts = Counter(row.type for row in events)
    accepts = [row for row in events if row.type == "accept"]
    ends = [row.type for row in events if row.type in OUTCOMES]
    while accepts and ends[-1] == "skip":  # Passing over an annotation does not undo it.
        ends.pop()
    served: Json = next((row.data for row in events if row.type == "serve"), {})
    start = _start(events, accepts[0] if accepts else None)
    times = timing.times(moment(row) for row in events if row.client_time)
    deciding = (accepts or events)[0]
    return {
        "item_id": deciding.item_id,
        "user_id": deciding.user_id,
        "condition": deciding.condition,
        "outcome": OUTCOMES[ends[-1]] if ends else "open",
        "revision_id": accepts[-1].revision_id if accepts else None,
        "started_at": events[0].server_time,
        "accepted_at": accepts[0].server_time if accepts else None,
        "updated_at": events[-1].server_time,
        "day": deciding.server_time.toordinal(),
        **{f"{name}_seconds": getattr(times, name) for name in (*times._fields, "raw")},
        "visits": counts["open"],
        "actions": sum(counts[type] for type in ACTIONS),
        "undos": counts["undo"],
        "reason": served.get("reason"),
        "score": served.get("score"),
        "suggestion_id": start and start.id,
        "model_version": start and start.model_version,
    }


def _start(events: Sequence[Row], accept: Row | None) -> Row | None:
    """The event with the analysis that the work began from: the last fresh one before the first accept."""
    fresh = [
        row for row in events if row.type == "suggest" or (row.type == "open" and not row.data.get("resumed"))
    ]
    if accept is None:
        return fresh[-1] if fresh else None
    earlier = [row for row in fresh if row.id < accept.id]
    time = accept.client_time
    late = [row for row in fresh[len(earlier) :] if time and row.client_time and row.client_time <= time]
    # Another tab may have another clock, so its time decides only if nothing else does.
    candidates = earlier + [row for row in late if row.tab == accept.tab] or late
    return candidates[-1] if candidates else None


def _analysed(session: Session, project: Project, item: Item, summary: Json) -> Json:
    """The columns of a summary that take a look at the analyses."""
    task = task_named(project.task)
    revision = session.get(Revision, summary["revision_id"]) if summary["revision_id"] else None
    is_original = revision and revision.item_id == item.id
    own = None if is_original else session.scalar(_OWN_COPY, {"item": item.id, "user": summary["user_id"]})
    is_adjudicated = revision and revision.kind == "adjudicate"
    analysis = revision.analysis if revision else (own or item).source
    found: Json = dict.fromkeys(_ANALYSED) | {
        "kind": "adjudication" if is_adjudicated else own.kind if own else "ordinary",
        "tokens": len(task.words(analysis)),
        "morphemes": task.morphemes(analysis),
    }
    if not (revision and summary["suggestion_id"]) or is_adjudicated:
        return found
    start = session.connection().execute(_START, {"event": summary["suggestion_id"]}).one()
    with suppress(*MALFORMED):
        comparison = task.compare(suggested(task, start.type, start.data), analysis)
        found["corrections"] = comparison.corrections
        if comparison.counts["f1.all"] and _is_models(session, project, own or item, start):
            found["accuracy"] = comparison.counts["f1.hit"] / comparison.counts["f1.all"]
    return found


def _is_models(session: Session, project: Project, item: Item, start: Row) -> bool:
    """Whether the work began from a suggestion, and not from an imported or an earlier annotation."""
    suggests = assistance.allowed(project, start.condition).suggestions
    first = session.connection().execute(_FIRST_REVISION, {"item": item.id}).first()
    return suggests and not item.is_analysed and first == ("accept", start.user_id)
