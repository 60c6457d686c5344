"""How a team's work is going. It is counted from summaries and revisions, never from events."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from datetime import date, timedelta
from math import ceil
from statistics import fmean
from typing import Any, Literal

from pydantic import BaseModel, Field
from sqlalchemy import case, func, select
from sqlalchemy.orm import Session

from treegloss import errors
from treegloss.server.activity import log_scope, summaries
from treegloss.server.activity.tables import Summary
from treegloss.server.corpus import progress, queries
from treegloss.server.corpus.lifecycle import plans
from treegloss.server.corpus.tables import Item, Revision, Status, listed_as
from treegloss.server.platform import Access, Json, Permission, now
from treegloss.server.platform.answers import Answer
from treegloss.server.platform.events import RowId
from treegloss.server.platform.permissions import roles_with
from treegloss.server.platform.tables import Member, User

LATEST = 1000
"""How many sentences are plotted one by one, and give the current pace."""
RECENT_DAYS = 14
SAMPLE = 300
MAX_FLAGGED = 1000

_IS_ACCEPTED = Summary.outcome == "accepted"
_IS_PROGRESS = _IS_ACCEPTED & Summary.kind.in_(("ordinary", "blind"))
_IS_RATED = _IS_ACCEPTED & Summary.kind.not_in(("adjudication", "practice"))
_IS_TIMED = _IS_RATED & (Summary.active_seconds > 0)


def _total(value: Any, condition: Any) -> Any:
    return func.coalesce(func.sum(case((condition, value))), 0)


_SUMS = {
    "accepted": _total(1, _IS_PROGRESS),
    "seconds": func.sum(Summary.active_seconds),
    "timed_seconds": _total(Summary.active_seconds, _IS_TIMED),
    "timed_tokens": _total(Summary.tokens, _IS_TIMED),
    # These two are set only once a sentence is accepted, and never for an adjudication.
    "corrections": func.sum(Summary.corrections),
    "compared": func.count(Summary.corrections),
    "accuracy": func.sum(Summary.accuracy),
    "rated": func.count(Summary.accuracy),
}
_WORK = ("accepted", "adjudicated", "active_hours", "seconds_per_token", "corrections", "accuracy")


class View(BaseModel):
    user: RowId | None = Field(default=None, description="Only this person's work")
    by: Literal["sentence", "day"] = Field(default="sentence", description="For pace, corrections, accuracy")


class Forecast(Answer):
    annotations: int = Field(description="Still to be made, counting each of several for one sentence")
    hours: float | None = Field(default=None, description="Of active time, at the current pace")
    done_on: date | None = Field(default=None, description="If people work as much as in the last two weeks")


class Pace(Answer):
    seconds_per_token: float | None
    corrections: float | None
    accuracy: float | None


class CurrentPace(Pace):
    sentences: int
    seconds_per_sentence: float | None


class Work(Pace):
    accepted: int
    adjudicated: int
    active_hours: float


class PersonRow(Work):
    user: int
    name: str
    last_day: str | None


class DayRow(Work):
    day: str | None


class DocumentRow(progress.SentenceCounts):
    document: int
    name: str


class SentenceRow(Answer):
    item: int
    sentence: str
    name: str
    accepted_at: str | None
    tokens: int
    active_seconds: float
    seconds_per_token: float | None
    corrections: int | None
    accuracy: float | None
    model: str | None


class FlagRow(Answer):
    item: int
    sentence: str
    document: str
    text: str


Rows = Sequence[DocumentRow | PersonRow | DayRow | SentenceRow | FlagRow]


class Dashboard(Answer):
    counts: progress.Totals
    active_hours: float
    current: CurrentPace
    forecast: Forecast
    documents: list[DocumentRow]
    people: list[PersonRow]
    is_complete: bool


def overview(access: Access) -> Dashboard:
    access.require(Permission.MONITOR)
    files, team = progress.documents(access), people(access)
    counts = progress.totals(files)
    return Dashboard(
        counts=counts,
        active_hours=round(sum(person.active_hours for person in team), 4),
        current=_current(access),
        forecast=forecast(access, counts),
        documents=_documents(files),
        people=team,
        is_complete=summaries.pending(access) is None,
    )


def people(access: Access, view: View | None = None) -> list[PersonRow]:
    """All who have worked here or are meant to."""
    sums = select(Summary.user_id, func.max(Summary.day).label("day"), *_labelled())
    sums = sums.where(Summary.project_id == access.project.id).group_by(Summary.user_id)
    roles = sorted({*roles_with(Permission.ANNOTATE)} - {*roles_with(Permission.MANAGE)})
    members = select(Member.user_id).filter_by(project_id=access.project.id).where(Member.role.in_(roles))
    with access.read() as session:
        worked = defaultdict(dict, {row.user_id: row._asdict() for row in session.execute(sums)})
        for (user_id, day), count in _adjudicated(session, access).items():
            row = worked[user_id]
            row.update(adjudicated=row.get("adjudicated", 0) + count, day=max(row.get("day", 0), day))
        users = select(User.id, User.name).where(User.id.in_([*worked]) | User.id.in_(members))
        rows = [
            PersonRow(user=id, name=name, **_work(worked[id]), last_day=_day(worked[id].get("day")))
            for id, name in session.execute(users.order_by(User.key))
        ]
    return sorted(rows, key=lambda row: -row.accepted)


def days(access: Access, view: View) -> list[DayRow]:
    """Each day's work. All time spent on a sentence counts on the day on which it was accepted."""
    # Grouping first in the order of the index leaves far fewer rows to sort.
    each = select(Summary.day, *_labelled()).where(*_whose(access, view))
    parts = each.group_by(Summary.user_id, Summary.day).subquery()
    sums = select(parts.c.day, *(func.sum(parts.c[name]).label(name) for name in _SUMS))
    with access.read() as session:
        rows = {row.day: row._asdict() for row in session.execute(sums.group_by(parts.c.day))}
        for (user_id, day), count in _adjudicated(session, access).items():
            if view.user in (None, user_id):
                row = rows.setdefault(day, {})
                row["adjudicated"] = row.get("adjudicated", 0) + count
    return [DayRow(day=_day(day), **_work(rows[day])) for day in sorted(rows)]


def sentences(access: Access, view: View) -> list[SentenceRow]:
    """The latest sentences that were accepted, in that order."""
    query = select(Summary, Item.name, User.name).select_from(Summary)
    query = query.join(Item, Item.id == Summary.item_id).join(User, User.id == Summary.user_id)
    query = query.where(*_whose(access, view), _IS_RATED, log_scope.visible(access, Summary))
    rows = access.db.rows(query.order_by(Summary.accepted_at.desc()).limit(LATEST))
    return [
        SentenceRow(
            item=one.item_id,
            sentence=sentence,
            name=name,
            accepted_at=one.accepted_at.isoformat(timespec="seconds") if one.accepted_at else None,
            tokens=one.tokens,
            active_seconds=one.active_seconds,
            seconds_per_token=_ratio(one.active_seconds, one.tokens) if one.active_seconds else None,
            corrections=one.corrections,
            accuracy=None if one.accuracy is None else 100 * one.accuracy,
            model=one.model_version,
        )
        for one, sentence, name in reversed(rows)
    ]


def flagged(access: Access, view: View | None = None, limit: int = MAX_FLAGGED) -> list[FlagRow]:
    flagged = select(Item.id).where(Item.document_id.in_(queries.visible_documents(access.project.id)))
    flagged = flagged.where(
        Item.status.in_([one for one in Status if one.listed in progress.STATUSES]), Item.is_flagged
    )
    items = access.db.scalars(
        select(Item).where(Item.id.in_(flagged)).order_by(*queries.READING_ORDER).limit(limit)
    )
    return [
        FlagRow(item=item.id, sentence=item.name, document=item.document.name, text=" ".join(item.words))
        for item in items
    ]


DATA: dict[str, tuple[Callable[[Access, View], Rows], tuple[str, ...]]] = {
    "documents": (
        lambda access, view: _documents(progress.documents(access)),
        ("document", "name", *progress.SentenceCounts.model_fields),
    ),
    "people": (people, ("user", "name", *_WORK, "last_day")),
    "days": (days, ("day", *_WORK)),
    "sentences": (sentences, tuple(SentenceRow.model_fields)),
    "doubts": (flagged, tuple(FlagRow.model_fields)),
}


def data(access: Access, name: str, view: View) -> tuple[tuple[str, ...], Rows]:
    """The fields and the rows of one of the dashboard's tables."""
    access.require(Permission.MONITOR)
    if name not in DATA:
        raise errors.NotFound(f"The dashboard has no table “{name}”. Choose from {', '.join(DATA)}.")
    function, fields = DATA[name]
    return fields, function(access, view)


def forecast(access: Access, counts: progress.Totals) -> Forecast:
    """The work left. Its sentences may differ in length from those done, so the pace is by the token."""
    project_id, plan = access.project.id, plans.current(access.project)
    corpus = queries.in_project(project_id)
    waiting = select(Item.words).where(corpus).order_by(Item.shuffle).limit(SAMPLE)
    shared = select(func.sum(Item.wanted)).where(corpus, Item.status == Status.BLIND)
    finished = select(func.count()).where(
        queries.copies_of(project_id, Status.BLIND), Item.status == Status.ACCEPTED
    )
    today = now().toordinal()
    lately = select(func.sum(Summary.active_seconds), func.min(Summary.day)).filter_by(project_id=project_id)
    with access.read() as session:
        commonest = max(("open", "skipped", "blind"), key=dict(counts).__getitem__)
        sizes = [
            len(words) for words in session.scalars(waiting.where(Item.status.in_(listed_as(commonest))))
        ]
        missing = (session.scalar(shared) or 0) - (session.scalar(finished) or 0) if counts.blind else 0
        seconds, first = session.execute(lately.where(Summary.day > today - RECENT_DAYS)).one()
    left = round((counts.open + counts.skipped) * (1 + plan.share / 100 * (plan.people - 1))) + missing
    pace = _current(access).seconds_per_token
    if not (pace and sizes):
        return Forecast(annotations=left, hours=None if left else 0)
    needed = left * fmean(sizes) * pace
    days_left = ceil(needed / (seconds / (today - first + 1))) if seconds and first < today else None
    done_on = now().date() + timedelta(days_left) if days_left is not None and days_left < 36500 else None
    return Forecast(annotations=left, hours=round(needed / 3600, 4), done_on=done_on)


def _adjudicated(session: Session, access: Access) -> Counter[tuple[int | None, int]]:
    """The adjudicated sentences, by who did it last and on which day."""
    settled = select(Item.id).where(queries.in_project(access.project.id), Item.status == Status.ACCEPTED)
    settled = settled.where(Item.wanted.is_not(None))
    latest = select(func.max(Revision.id)).where(Revision.item_id.in_(settled), Revision.kind == "adjudicate")
    found = select(Revision.user_id, Revision.created_at).where(
        Revision.id.in_(latest.group_by(Revision.item_id))
    )
    return Counter((user_id, time.toordinal()) for user_id, time in session.execute(found))


def _current(access: Access) -> CurrentPace:
    """The pace and the accuracy over the latest sentences."""
    columns = (Summary.active_seconds, Summary.tokens, Summary.corrections, Summary.accuracy)
    latest = select(*columns).where(Summary.project_id == access.project.id, _IS_RATED)
    rows = access.db.rows(latest.order_by(Summary.accepted_at.desc()).limit(LATEST))
    timed = [row for row in rows if row.active_seconds]
    seconds = sum(row.active_seconds for row in timed)
    corrections = [row.corrections for row in rows if row.corrections is not None]
    accuracies = [row.accuracy for row in rows if row.accuracy is not None]
    return CurrentPace(
        sentences=len(rows),
        seconds_per_sentence=_ratio(seconds, len(timed)),
        seconds_per_token=_ratio(seconds, sum(row.tokens for row in timed)),
        corrections=_ratio(sum(corrections), len(corrections)),
        accuracy=_ratio(100 * sum(accuracies), len(accuracies)),
    )


def _documents(files: list[Json]) -> list[DocumentRow]:
    return [
        DocumentRow(**row | {"document": row["document"].id}, name=row["document"].name)
        for row in files
        if row["document"].is_visible
        and (row["document"].purpose != "seed" or row["accepted"] - row["standing"] < row["total"])
    ]


def _whose(access: Access, view: View) -> list[Any]:
    return [Summary.project_id == access.project.id, *([Summary.user_id == view.user] if view.user else [])]


def _labelled() -> list[Any]:
    return [column.label(name) for name, column in _SUMS.items()]


def _work(sums: Json) -> Json:
    total = {name: float(sums.get(name) or 0) for name in (*_SUMS, "adjudicated")}
    return {
        "accepted": int(total["accepted"]),
        "adjudicated": int(total["adjudicated"]),
        "active_hours": round(total["seconds"] / 3600, 4),
        "seconds_per_token": _ratio(total["timed_seconds"], total["timed_tokens"]),
        "corrections": _ratio(total["corrections"], total["compared"]),
        "accuracy": _ratio(100 * total["accuracy"], total["rated"]),
    }


def _ratio(part: float, whole: float) -> float | None:
    return part / whole if whole else None


def _day(ordinal: int | None) -> str | None:
    return date.fromordinal(ordinal).isoformat() if ordinal else None
