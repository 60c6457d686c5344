"""A sentence's revisions with what each of them changed, and bringing an earlier one back."""

from datetime import datetime

from pydantic import Field
from sqlalchemy import select
from sqlalchemy.orm import Session

from treegloss.comparison import Difference
from treegloss.errors import NotFound
from treegloss.server.corpus import revisions
from treegloss.server.corpus.items import ItemSummary
from treegloss.server.corpus.lifecycle import blind, copies, places
from treegloss.server.corpus.tables import Item, Revision, Status
from treegloss.server.learning.interface import Models
from treegloss.server.platform import Access, Json, Permission, unindexed
from treegloss.server.platform.answers import Answer, Keyed, Named
from treegloss.server.platform.events import Stamp
from treegloss.server.platform.tables import Event, User
from treegloss.server.projects import tiers
from treegloss.server.workspace import annotation

PAGE = 20


class Analysed(Answer):
    id: int | None = Field(description="Of the revision; none for an analysis as its file had it")
    user: str | None
    time: datetime | None
    kind: str
    analysis: Json


class StoredRevision(Analysed):
    base: int | None


class ListedRevision(Analysed):
    user_id: int | None
    by: str | None = Field(description="Who made the change, if it was one to the whole corpus")
    is_version: bool = Field(description="One of several people's blind annotations")
    is_current: bool
    can_restore: bool
    before: Analysed | None
    differences: list[Keyed[Difference]]


class SentenceHistory(ItemSummary):
    document: str
    is_blind: bool
    replaced_by: int | None
    replaces: list[Named]
    revision: int | None = Field(description="The base for restoring")
    revisions: list[ListedRevision]
    total: int


class ComparedRevisions(Answer):
    first: Analysed
    second: Analysed
    differences: list[Keyed[Difference]]


def of_item(access: Access, item_id: int, page: int = 1) -> SentenceHistory:
    """The revisions that this person may see, the newest first."""
    with access.read() as session:
        item = blind.item(session, access, item_id)
        sentence = copies.original(session, item)
        seen = blind.revisions(session, access, item)
        ids = session.scalars(select(Revision.id).where(seen).order_by(Revision.id.desc())).all()
        shown = ids[(page - 1) * PAGE : page * PAGE]
        found = session.scalars(select(Revision).where(Revision.id.in_(shown)).order_by(Revision.id.desc()))
        entries = [_entry(session, access, item, revision, list(ids)) for revision in found.all()]
        parts = select(Item.id, Item.name).filter_by(document_id=sentence.document_id, status=Status.REPLACED)
        parts = parts.filter_by(replaced_by=sentence.first_part_id or sentence.id)
        return SentenceHistory(
            **dict(annotation.summary(item)),
            document=blind.document_name(session, access, sentence),
            is_blind=blind.is_blind(session, access, item),
            revision=item.revision_id,
            replaced_by=item.replaced_by,
            replaces=[*map(Named.model_validate, session.execute(parts))],
            revisions=entries,
            total=len(ids),
        )


def all_revisions(access: Access, item_id: int) -> list[StoredRevision]:
    with access.read() as session:
        seen = blind.revisions(session, access, blind.item(session, access, item_id))
        found = session.scalars(select(Revision).where(seen).order_by(Revision.id.desc()))
        return [StoredRevision(**dict(_side(one)), base=one.base_id) for one in found]


def difference(access: Access, item_id: int, first_id: int, second_id: int) -> ComparedRevisions:
    """What leads from one revision of a sentence to another."""
    with access.read() as session:
        item = blind.item(session, access, item_id)
        first, second = (_revision(session, access, item, one) for one in (first_id, second_id))
    differences = _differences(access, first.analysis, second.analysis)
    return ComparedRevisions(first=_side(first), second=_side(second), differences=differences)


def restore(
    access: Access, models: Models, item_id: int, revision_id: int, stamp: Stamp, base: int | None
) -> int | None:
    """Accept an earlier analysis as a new revision, and return the id of that. A draft stays."""
    with access.read(Permission.ANNOTATE) as session:
        item = blind.item(session, access, item_id)
        old = _revision(session, access, item, revision_id)
        if item.original_id and old.item_id != item.id and old.user_id != access.user_id:
            raise blind.Locked("This is somebody else's version of the sentence, and cannot become yours.")
    sent = annotation.Accept(**stamp._asdict(), base=base, analysis=old.analysis, next=False)
    sent.data = {"restored": old.id}
    return annotation.accept(access, models, item_id, sent, is_restoring=True)[0]


def _revision(session: Session, access: Access, item: Item, revision_id: int) -> Revision:
    found = session.scalar(
        select(Revision).where(Revision.id == revision_id, blind.revisions(session, access, item))
    )
    if found is None:
        raise NotFound("This sentence has no such revision.")
    return found


def _entry(
    session: Session, access: Access, item: Item, revision: Revision, ids: list[int]
) -> ListedRevision:
    row = session.get_one(Item, revision.item_id)
    before = _before(session, row, revision, ids)
    is_current = row.revision_id == revision.id and row.is_accepted
    may_change = access.can(Permission.ANNOTATE) and item.status != Status.REPLACED
    may_change = may_change and not places.refusal(session, access, item)
    is_restorable = not is_current if row is item else not item.original_id and item.status != Status.BLIND
    return ListedRevision(
        **dict(_side(revision)),
        user_id=revision.user_id,
        by=_changed_by(session, item, revision),
        is_version=row.kind == "blind",
        is_current=is_current,
        can_restore=may_change and is_restorable,
        before=before,
        differences=_differences(access, before.analysis, revision.analysis) if before else [],
    )


def _before(session: Session, row: Item, revision: Revision, ids: list[int]) -> Analysed | None:
    """What a revision changed: its base, an adjudication's last version, or the file's analysis."""
    base_id = revision.base_id if revision.base_id in ids else None
    if base_id is None and revision.kind == "adjudicate":
        base_id = next((one for one in ids if one < revision.id), None)
    if base_id:
        return _side(session.get_one(Revision, base_id))
    if row.is_analysed and revision.kind != "import":
        return Analysed(id=None, user=None, time=None, kind="import", analysis=row.source)
    return None


def _changed_by(session: Session, item: Item, revision: Revision) -> str | None:
    """Who made a change to the whole corpus. The revision stays its annotator's."""
    if revision.kind in revisions.BY_PEOPLE:
        return None
    event = select(User.name).join(Event, Event.user_id == User.id)
    return session.scalar(
        event.where(Event.item_id == item.address, unindexed(Event.revision_id) == revision.id)
    )


def _side(revision: Revision) -> Analysed:
    return Analysed(**dict(revisions.describe(revision)), analysis=revision.analysis)


def _differences(access: Access, first: Json, second: Json) -> list[Difference]:
    return tiers.comparer(access.project)(first, second).differences
