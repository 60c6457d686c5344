"""Listing a project's sentences."""

from pydantic import BaseModel, Field
from sqlalchemy import Select, func, select
from sqlalchemy.orm import aliased

from treegloss.server.corpus import queries
from treegloss.server.corpus.lifecycle import copies
from treegloss.server.corpus.tables import SHARED, Draft, Item, Lease, Revision, Status, listed_as
from treegloss.server.platform import Access, Json, names, now
from treegloss.server.platform.events import RowId, ShortText
from treegloss.server.platform.tables import User

PAGE = 50
_copy = aliased(Item)

STATUS_FILTERS = {
    "": "Any status",
    "open": "To do",
    "skipped": "Skipped",
    "blind": "Being annotated by several",
    "review": "Waiting for an adjudicator",
    "accepted": "Accepted",
    "flagged": "Flagged",
    "draft": "With a draft of mine",
    "seed": "Examples to learn from",
}


class SentenceFilter(BaseModel):
    status: ShortText = Field(default="", description=", ".join(filter(None, STATUS_FILTERS)))
    document: RowId | None = None
    annotator: RowId | None = None
    text: str = Field(default="", max_length=1024, description="Words, or the sentence's name")
    batch: RowId | None = None


def find(access: Access, wanted: SentenceFilter, page: int) -> tuple[list[Json], int]:
    """One page of the sentences that pass the filter, in reading order, and how many there are in all."""
    with access.read() as session:
        ids, total = queries.page(session, _matching(access, wanted), page, PAGE)
        rows = session.execute(
            select(Item, User.name, Revision.created_at)
            .outerjoin(Revision, (Revision.id == Item.revision_id) & Item.is_accepted)
            .outerjoin(User, User.id == Revision.user_id)
            .where(Item.id.in_(ids))
            .order_by(*queries.READING_ORDER)
        ).all()
        leases = select(Lease).where(Lease.item_id.in_(ids), Lease.expires_at > now())
        holders = {lease.item_id: lease.user.name for lease in session.scalars(leases)}
        drafts, own = set(session.scalars(_drafted(access))), copies.own(session, access, ids)

    return [
        {
            "item": item,
            "annotator": annotator,
            "time": time,
            "holder": holders.get(item.id),
            "own": own.get(item.id),
            "has_draft": item.id in drafts,
        }
        for item, annotator, time in rows
    ], total


def _drafted(access: Access) -> Select:
    address = func.coalesce(_copy.original_id, _copy.id)
    return select(address).join(Draft, Draft.item_id == _copy.id).where(Draft.user_id == access.user_id)


def _matching(access: Access, wanted: SentenceFilter) -> Select:
    query = select(Item.id).where(queries.in_project(access.project.id), Item.status != Status.REPLACED)
    seed = queries.IS_SEED
    conditions = {
        **{name: Item.status.in_(listed_as(name)) for name in ("open", "skipped", "blind", "review")},
        "accepted": Item.is_accepted & ~seed,
        "flagged": Item.is_flagged,
        "draft": Item.id.in_(_drafted(access)),
        "seed": seed,
    }
    if wanted.status in conditions:
        query = query.where(conditions[wanted.status])
    elif not (wanted.text or wanted.document or wanted.annotator or wanted.batch):
        query = query.where(~seed | Item.status.in_(SHARED))
    if wanted.document:
        query = query.where(Item.document_id == wanted.document)
    if wanted.batch:
        query = query.where(Item.batch_id == wanted.batch)
    if wanted.annotator:
        theirs = select(Revision.id).filter_by(user_id=wanted.annotator)
        versions = select(_copy.original_id).filter_by(owner_id=wanted.annotator, status=Status.ACCEPTED)
        query = query.where((Item.is_accepted & Item.revision_id.in_(theirs)) | Item.id.in_(versions))
    if text := names.key(wanted.text):
        query = query.where(Item.search_text.contains(text, autoescape=True))
    return query
