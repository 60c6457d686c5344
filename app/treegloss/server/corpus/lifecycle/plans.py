"""How a project's work is shared out."""

from datetime import datetime, timedelta
from typing import Literal

from pydantic import BaseModel, ConfigDict, Field
from sqlalchemy.orm import Session

from treegloss.errors import UserError
from treegloss.server.corpus import queries
from treegloss.server.corpus.tables import Batch, Document, Item, Revision, Status
from treegloss.server.platform import Access, Permission, events, now
from treegloss.server.platform.tables import Project

MAX_PEOPLE = 10
_GOLDEN = (5**0.5 - 1) / 2


class Overlap(BaseModel):
    model_config = ConfigDict(extra="forbid")

    share: float = Field(default=0, ge=0, le=100, description="The percentage that several people annotate")
    people: int = Field(default=2, ge=2, le=MAX_PEOPLE, description="How many annotate each of those")


class Plan(Overlap):
    queue: Literal["shared", "batches"] = Field(
        default="shared", description="Whether sentences outside any batch are handed out"
    )
    batch_days: int = Field(default=7, ge=1, le=365, description="An untouched batch returns after these")
    check_document: int | None = Field(default=None, description="The reference that check items come from")
    check_share: float = Field(default=5, ge=0, le=50, description="The percentage of check items")
    practice_document: int | None = Field(default=None, description="The reference to practise on")


def current(project: Project) -> Plan:
    return Plan.model_validate(project.plan or {})


def change(access: Access, plan: Plan) -> None:
    """Store a plan, which holds for the sentences that nobody has begun."""
    access.require(Permission.MANAGE)
    if plan.check_document and plan.check_document == plan.practice_document:
        raise UserError("Practice shows the answers, so check items must come from another reference.")
    with access.write() as session:
        references = {None, *session.scalars(queries.reference_documents(access.project.id))}
        if not {plan.check_document, plan.practice_document} <= references:
            raise UserError("Check items and practice sentences must come from a reference of this project.")
        session.get_one(Project, access.project.id).plan = plan.model_dump()
        events.record(session, access, "settings", data={"changed": {"assignment": plan.model_dump()}})


def references(access: Access) -> list[Document]:
    found = queries.reference_documents(access.project.id).with_only_columns(Document).order_by(Document.id)
    return access.db.scalars(found)


def returns_at(project: Project, batch: Batch) -> datetime:
    return batch.touched_at + timedelta(days=current(project).batch_days)


def keeps(project: Project, batch: Batch) -> bool:
    """Whether a batch is still for its people alone."""
    return bool(batch.assignees) and returns_at(project, batch) > now()


def people_for(session: Session, project: Project, item: Item) -> int:
    """How many are to annotate a sentence that nobody has begun. The golden ratio spreads them evenly."""
    if item.original_id or item.status not in (Status.OPEN, Status.SKIPPED):
        return 1
    overlap = session.get_one(Batch, item.batch_id) if item.batch_id else current(project)
    if item.id * _GOLDEN % 1 * 100 >= overlap.share:
        return 1
    is_somebodys = item.revision_id and session.get_one(Revision, item.revision_id).user_id is not None
    return 1 if is_somebodys else overlap.people
