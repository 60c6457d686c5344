"""One person's work on one sentence, step by step, from the patches that the workspace logged."""

from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from copy import deepcopy
from dataclasses import dataclass, field
from itertools import groupby
from math import inf
from typing import Any

from pydantic import Field
from sqlalchemy import select

from treegloss.errors import NotFound
from treegloss.evaluation.measures import timing
from treegloss.server.activity import log, log_scope, summaries
from treegloss.server.activity.log_scope import LogFilter, Scope
from treegloss.server.corpus.tables import Revision
from treegloss.server.platform import Access, Json, Permission, unindexed
from treegloss.server.platform.answers import Answer
from treegloss.server.platform.events import ACTIONS
from treegloss.server.platform.tables import Event, Project
from treegloss.server.projects import tiers
from treegloss.server.projects.tasks import Task, task_named
from treegloss.tiers.declaration import Tier

MAX_EVENTS = 5000
OTHER_CLOCK = 3600
"""Tabs whose clocks seem to differ by more seconds than this are taken to be on different computers."""
_BULKY = ("draft", "analysis", "patch", "guessed")


class ReplayStep(Answer):
    id: int
    type: str
    is_action: bool
    active: float
    elapsed: float
    data: Json
    analysis: Json | None = None
    changes: list[str] = []
    marks: list[str] = []


class Replay(Answer):
    summary: Json = Field(description="A row of the log's summaries, with whatever columns the log has")
    steps: list[ReplayStep]
    is_complete: bool


@dataclass
class _Tab:
    """What one tab has on its screen."""

    draft: Json | None = None
    guessed: dict[tuple, Json] = field(default_factory=dict)

    def follow(self, type: str, data: Json) -> bool:
        """Apply an event, and return whether it can have changed the screen."""
        if type == "open":
            self.draft, self.guessed = deepcopy(data["draft"]), {}
        if self.draft is None:
            return False
        for change in data.get("patch", ()):
            apply_change(self.draft, deepcopy(change))
        for cell in data.get("guessed", ()):
            self.guessed[cell["word"], cell["part"], cell["row"]] = cell
        return type == "open" or bool(data.get("patch") or data.get("guessed"))


def find(access: Access, item_id: int, user_id: int | None = None) -> tuple[Json, Scope]:
    """The summary of somebody's work. By default it is one's own or, failing that, the latest."""
    if user_id is None and access.can(Permission.EXPORT):
        everybody, _ = log.latest(log_scope.of_project(access, LogFilter(item=item_id)))
        user_ids = [row["user"] for row in everybody]
        user_id = user_ids[0] if user_ids and access.user_id not in user_ids else None
    user_id = user_id or access.user_id or 0
    if user_id == access.user_id and not access.can(Permission.EXPORT):
        scope = log_scope.own(access, item_id)
    else:
        scope = log_scope.of_project(access, LogFilter(user=user_id, item=item_id))
    found, _ = log.latest(scope)
    if not found or "data" in scope.withheld:
        raise NotFound("No work by this person on this sentence is recorded, or you cannot see it yet.")
    return found[0], scope


def steps(access: Access, item_id: int, user_id: int | None = None) -> Replay:
    summary, scope = find(access, item_id, user_id)
    own = select(Event).where(Event.item_id == item_id, unindexed(Event.user_id) == summary["user"])
    own = own.where(Event.type != "serve") if scope.withheld else own
    with access.read() as session:
        events = session.scalars(own.order_by(Event.id).limit(MAX_EVENTS)).all()
        accepted = [event.revision_id for event in events if event.type == "accept"]
        analyses = session.execute(select(Revision.id, Revision.analysis).where(Revision.id.in_(accepted)))
        project = session.get_one(Project, summary["project"])  # A part of a project can have another task.
        steps = _steps(task_named(project.task), tiers.declared(project), events, dict(analyses.all()))
    return Replay(summary=summary, steps=steps, is_complete=len(events) < MAX_EVENTS)


def _steps(
    task: Task, declared: Sequence[Tier], events: Sequence[Event], accepted: dict[int | None, Json]
) -> list[ReplayStep]:
    tabs: dict[str | None, _Tab] = defaultdict(_Tab)
    steps, shown, active, start = [], None, 0.0, None
    for time, event, seconds in _in_order(events):
        active += seconds
        if start is None and event.client_time:
            start = time
        step = ReplayStep(
            id=event.id,
            type=event.type,
            is_action=event.type in ACTIONS,
            active=round(active, 3),
            elapsed=0.0 if start is None else round(time - start, 3),
            data={key: value for key, value in event.data.items() if key not in _BULKY},
        )
        with suppress(*summaries.MALFORMED):
            analysis = _shown(task, tabs[event.tab], event, accepted)
            if analysis is not None and analysis != shown:
                comparison = task.compare(shown or analysis, analysis, declared)
                step.changes = [difference.description for difference in comparison.differences]
                step.analysis, step.marks = analysis, comparison.marks(1)
                shown = analysis
        if event.type != "activity" and (event.type != "repredict" or step.analysis):
            steps.append(step)
    return steps


def _shown(task: Task, tab: _Tab, event: Event, accepted: dict[int | None, Json]) -> Json | None:
    if event.type == "accept":
        return accepted.get(event.revision_id)
    if event.type == "suggest":
        return event.data["analysis"]
    if tab.follow(event.type, event.data):
        return deepcopy(task.shown({"draft": tab.draft, "guessed": list(tab.guessed.values())}))
    return None


def _in_order(events: Sequence[Event]) -> list[tuple[float, Event, float]]:
    """The events, each with its time on one clock and the active seconds that led up to it."""
    timed = {event.client_id: event for event in events if event.client_time}
    placed, times, offset = [], {}, None
    for _, group in groupby(
        timing.stretches(map(summaries.moment, timed.values())), lambda one: one.until.tab
    ):
        own = [(one, timed[one.until.id]) for one in group]
        # The event that reached the server quickest tells best how far off a tab's clock is.
        delay = min(event.server_time.timestamp() - one.end for one, event in own)
        offset = delay if offset is None or abs(delay - offset) > OTHER_CLOCK else offset
        for one, event in own:
            times[event.id] = one.end + offset
            placed.append((times[event.id], event, one.active))
    latest = -inf
    for event in events:  # One of the server's own follows all that the server had by then.
        latest = max(latest, times.get(event.id, latest))
        if event.id not in times:
            placed.append((latest, event, 0.0))
    return sorted(placed, key=lambda row: row[0])


def apply_change(draft: Json, change: Json) -> None:
    """One change of a patch that the workspace made, in place."""
    holder: Any = draft
    *path, key = change["path"]
    for name in path:
        holder = holder[name]
    if "at" in change:
        holder[key][change["at"] : change["at"] + len(change["old"])] = change["new"]
    elif "new" in change:
        holder[key] = change["new"]
    else:
        del holder[key]
