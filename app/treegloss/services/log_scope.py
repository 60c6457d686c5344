"""Which events and summaries somebody asks for, and which of those they may have."""

from dataclasses import dataclass
from datetime import UTC, date, datetime, time
from typing import Annotated, Any

from pydantic import BaseModel, Field, field_validator
from sqlalchemy import ColumnElement, select

from treegloss.errors import UserError
from treegloss.services import blind
from treegloss.services.event_types import BROWSER_EVENTS, SERVER_EVENTS
from treegloss.services.events import RowId, ShortText
from treegloss.services.permissions import Access, Permission
from treegloss.store.columns import unindexed
from treegloss.store.people import DOCUMENT_ORDER
from treegloss.store.queries import NotFound
from treegloss.store.studies import Arm, Study, closed_to
from treegloss.store.summaries import Summary
from treegloss.store.tables import Document, Event, Item, Project

CHECK_FIELDS = frozenset(("reason", "score", "kind", "started_at"))
STUDY_FIELDS = CHECK_FIELDS | {
    "project",
    "condition",
    "pool_sentence",
    "model",
    "suggestion",
    "corrections",
    "accuracy",
    "data",
}
"""What would tell annotators which sentences are check items, or a study's conditions and guesses."""


class Filter(BaseModel):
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
    filter: Filter
    project_ids: list[int]
    withheld: frozenset[str] = frozenset()

    def where(self, table: type[Event] | type[Summary]) -> list[ColumnElement[bool]]:
        """All but the project."""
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
    """Not what others have done to a sentence that this person may yet annotate blind."""
    is_own = unindexed(table.user_id) == (access.user_id or 0)
    return table.item_id.is_(None) | table.item_id.not_in(blind.withheld(access)) | is_own


def of_project(access: Access, wanted: Filter) -> Scope:
    """Everybody's work. That in the project's studies is for those who run them."""
    access.require(Permission.EXPORT)
    if wanted.study is not None:
        access.require(Permission.RESEARCH)
    may_see_studies = access.can(Permission.RESEARCH) and not _is_taking_part(access)
    return Scope(access, wanted, _projects(access, wanted, may_see_studies))


def own(access: Access, item_id: int | None = None) -> Scope:
    """A person's own work, in the project and in its studies."""
    wanted = Filter(user=access.user_id or 0, item=item_id)
    references = select(Document.id).filter_by(project_id=access.project.id, purpose="reference")
    with access.site.db.read() as session:
        withheld = CHECK_FIELDS if session.scalar(references.limit(1)) else frozenset()
    return Scope(
        access, wanted, _projects(access, wanted, True), STUDY_FIELDS if _is_taking_part(access) else withheld
    )


def documents(access: Access) -> dict[int, str]:
    imported = select(Document.id, Document.name).filter_by(project_id=access.project.id, deleted_at=None)
    imported = imported.where(Document.is_visible | Document.archived_at.is_not(None))
    with access.site.db.read() as session:
        return dict(session.execute(imported.order_by(*DOCUMENT_ORDER)).all())


def studies(access: Access) -> dict[int, str]:
    """The names of those that have a log for this person to read."""
    if not access.can(Permission.RESEARCH):
        return {}
    begun = select(Study.id, Study.name).filter_by(project_id=access.project.id).order_by(Study.id)
    with access.site.db.read() as session:
        return dict(session.execute(begun.where(Study.id.in_(select(Arm.study_id)))).all())


def _projects(access: Access, wanted: Filter, with_children: bool) -> list[int]:
    if unknown := set(wanted.type) - {*BROWSER_EVENTS, *SERVER_EVENTS}:
        known = ", ".join(sorted({*BROWSER_EVENTS, *SERVER_EVENTS}))
        raise UserError(f"There is no type of event “{min(unknown)}”. Choose from {known}.")
    if wanted.since and wanted.until and wanted.since > wanted.until:
        raise UserError("The first day comes after the last.")
    children = select(Project.id).filter_by(parent_id=access.project.id, deleted_at=None).order_by(Project.id)
    with access.site.db.read() as session:
        if wanted.study is not None:
            if not session.scalar(select(Study.id).filter_by(id=wanted.study, project_id=access.project.id)):
                raise NotFound("This project has no such study.")
            children = children.where(Project.id.in_(select(Arm.project_id).filter_by(study_id=wanted.study)))
        ids = [access.project.id] if wanted.study is None else []
        ids += session.scalars(children) if with_children else ()
    return [id for id in ids if not wanted.projects or id in wanted.projects]


def _is_taking_part(access: Access) -> bool:
    if access.user is None:
        return False
    with access.site.db.read() as session:
        return (access.project.parent_id or access.project.id) in session.scalars(closed_to(access.user_id))


def _bound(table: type, day: date, moment: time) -> datetime | int:
    return datetime.combine(day, moment, UTC) if table is Event else day.toordinal()
