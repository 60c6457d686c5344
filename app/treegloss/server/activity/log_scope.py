"""Which events and summaries somebody asks for, and which of those they may have."""

from dataclasses import dataclass
from datetime import UTC, date, datetime, time
from typing import Annotated, Any, NamedTuple

from pydantic import BaseModel, Field, field_validator
from sqlalchemy import ColumnElement, select

from treegloss.errors import NotFound, UserError
from treegloss.server.activity.tables import Summary
from treegloss.server.corpus.lifecycle import blind
from treegloss.server.corpus.tables import Document, Item
from treegloss.server.platform import Access, Permission, Policy, unindexed
from treegloss.server.platform.events import BROWSER_EVENTS, SERVER_EVENTS, RowId, ShortText
from treegloss.server.platform.tables import Event, Project

CHECK_FIELDS = frozenset(("reason", "score", "kind", "started_at"))
"""What would tell annotators which sentences are check items."""


class Group(NamedTuple):
    """Some hidden parts of a project, whose logs the filter ``study`` picks together."""

    name: str
    project_ids: list[int]
    conditions: list[str]


@Policy
def groups(access: Access) -> dict[int, Group]:
    """A project's groups, by their numbers."""
    return {}


@Policy
def withheld_fields(access: Access) -> frozenset[str]:
    """The fields that this person must not see of their own work."""
    references = select(Document.id).filter_by(project_id=access.project.id, purpose="reference")
    return CHECK_FIELDS if access.db.scalar(references.limit(1)) else frozenset()


class LogFilter(BaseModel):
    user: RowId | None = Field(default=None, description="The number of an account")
    document: RowId | None = None
    item: RowId | None = None
    study: RowId | None = None
    projects: Annotated[list[RowId], Field(max_length=1000)] = Field(
        default=[], description="Of this project and those that its studies have made"
    )
    condition: ShortText | None = None
    type: Annotated[list[ShortText], Field(max_length=100)] = Field(default=[], description="Of events only")
    since: date | None = Field(default=None, description="The first day, in UTC")
    until: date | None = Field(default=None, description="The last day, in UTC")

    @field_validator("projects", "type", mode="before")
    @classmethod
    def _listed(cls, value: Any) -> Any:
        return [value] if isinstance(value, str) else value


@dataclass(frozen=True)
class Scope:
    access: Access
    filter: LogFilter
    project_ids: list[int]
    withheld: frozenset[str] = frozenset()

    def where(self, table: type[Event] | type[Summary]) -> list[ColumnElement[bool]]:
        """The conditions on a table's rows, apart from their project."""
        wanted, found = self.filter, []
        if wanted.user is not None:
            found.append(table.user_id == wanted.user)
        if wanted.item is not None:
            found.append(table.item_id == wanted.item)
        if wanted.document is not None:
            found.append(unindexed(table.item_id).in_(select(Item.id).filter_by(document_id=wanted.document)))
        if wanted.condition is not None:
            found.append(table.condition == wanted.condition)
        if wanted.type and table is Event:
            found.append(Event.type.in_(wanted.type))
        column: Any = Event.server_time if table is Event else Summary.day
        if wanted.since:
            found.append(column >= _bound(table, wanted.since, time.min))
        if wanted.until:
            found.append(column <= _bound(table, wanted.until, time.max))
        if self.withheld:  # A check item is handed out together with the sentence that will follow it.
            was_shown = Summary.suggestion_id.is_not(None) | (Summary.outcome != "open")
            found.append(Event.type != "serve" if table is Event else was_shown)
        if wanted.user is None or wanted.user != self.access.user_id:
            found.append(visible(self.access, table))
        return found


def visible(access: Access, table: type[Event] | type[Summary]) -> ColumnElement[bool]:
    """The condition that hides others' work on a sentence which this person may yet annotate blind."""
    is_own = unindexed(table.user_id) == (access.user_id or 0)
    return table.item_id.is_(None) | table.item_id.not_in(blind.withheld(access)) | is_own


def of_project(access: Access, wanted: LogFilter) -> Scope:
    """Everybody's work. That in the project's hidden parts is for researchers."""
    access.require(Permission.EXPORT)
    if wanted.study is not None:
        access.require(Permission.RESEARCH)
    with_parts = access.can(Permission.RESEARCH) and not access.is_closed
    return Scope(access, wanted, _projects(access, wanted, with_parts))


def own(access: Access, item_id: int | None = None) -> Scope:
    """A person's own work, in the project and in its hidden parts."""
    wanted = LogFilter(user=access.user_id or 0, item=item_id)
    return Scope(access, wanted, _projects(access, wanted, True), withheld_fields(access))


def _projects(access: Access, wanted: LogFilter, with_children: bool) -> list[int]:
    if unknown := set(wanted.type) - {*BROWSER_EVENTS, *SERVER_EVENTS}:
        known = ", ".join(sorted({*BROWSER_EVENTS, *SERVER_EVENTS}))
        raise UserError(f"There is no type of event “{min(unknown)}”. Choose from {known}.")
    if wanted.since and wanted.until and wanted.since > wanted.until:
        raise UserError("The first day comes after the last.")
    children = select(Project.id).filter_by(parent_id=access.project.id, deleted_at=None).order_by(Project.id)
    if wanted.study is not None:
        if (group := groups(access).get(wanted.study)) is None:
            raise NotFound("This project has no such study.")
        children = children.where(Project.id.in_(group.project_ids))
    ids = [access.project.id] if wanted.study is None else []
    ids += access.db.scalars(children) if with_children else ()
    return [id for id in ids if not wanted.projects or id in wanted.projects]


def _bound(table: type, day: date, moment: time) -> datetime | int:
    return datetime.combine(day, moment, UTC) if table is Event else day.toordinal()
