"""How far a project has come: its sentences, counted by document, status and annotator."""

from collections import Counter

from sqlalchemy import exists, func, select
from sqlalchemy.orm import aliased

from treegloss.server.corpus import queries
from treegloss.server.corpus.tables import Document, Item, Revision, Status
from treegloss.server.platform import Access, Json
from treegloss.server.platform.answers import Answer
from treegloss.server.platform.tables import Event, Member, User

STATUSES = ("open", "skipped", "blind", "review", "accepted")
STANDING = ("standing", "standing_blind")
"""The accepted sentences that are also blind or in review, and those of them that are blind."""

_sentence = aliased(Item)


class SentenceCounts(Answer):
    total: int = 0
    open: int = 0
    skipped: int = 0
    blind: int = 0
    review: int = 0
    accepted: int = 0
    flagged: int = 0
    standing: int = 0
    standing_blind: int = 0


class Totals(SentenceCounts):
    seed: int = 0


def documents(access: Access, references: bool = False) -> list[Json]:
    """Every file of the corpus, archived ones too, with its sentences counted by status."""
    imported = queries.present_documents(access.project.id)
    imported = imported if references else imported.where(Document.purpose != "reference")
    kinds = (Item.document_id, Item.status, Item.is_flagged, Item.is_standing)
    with access.read() as session:
        found: dict[int, Json] = {
            document.id: {"document": document, **dict(SentenceCounts())}
            for document in session.scalars(imported)
        }
        counts = select(*kinds, func.count()).where(Item.document_id.in_(found)).group_by(*kinds)
        for document_id, status, is_flagged, is_standing, count in session.execute(counts):
            keys = {
                "total": status != Status.REPLACED,
                status.listed: status.listed in STATUSES,
                "accepted": status == Status.ACCEPTED or is_standing,
                "flagged": is_flagged and status.listed in STATUSES,
                "standing": is_standing,
                "standing_blind": is_standing and status == Status.BLIND,
            }
            for key in filter(keys.get, keys):
                found[document_id][key] += count
    return list(found.values())


def totals(documents: list[Json]) -> Totals:
    """The sums of these rows. Seed sentences count apart, as nobody's work here, unless withdrawn."""
    sums = Counter[str]()
    for row in documents:
        if row["document"].is_visible:
            is_seed = row["document"].purpose == "seed"
            sums.update({key: row[key] for key in ("open", "skipped", "blind", "review", "flagged")})
            sums["seed" if is_seed else "accepted"] += row["accepted"]
            sums.update({} if is_seed else {key: row[key] for key in STANDING})
    return Totals(**sums, total=sum(sums[status] for status in STATUSES) - sums["standing"])


def by_annotator(access: Access, user_id: int | None = None) -> list[Json]:
    """How many of the current annotations and versions are by each person, or by this one."""
    is_copy = exists().where(_sentence.id == Item.original_id, queries.visible(access.project.id, _sentence))
    counts = (
        select(Revision.user_id, func.count().label("accepted"), func.max(Revision.id).label("newest"))
        .join(Item, Item.revision_id == Revision.id)
        .where(Revision.user_id == user_id if user_id else Revision.user_id > 0)
        .where(Item.status == Status.ACCEPTED, queries.visible(access.project.id) | is_copy)
        .group_by(Revision.user_id)
        .subquery()
    )
    query = select(User.id, User.name, counts.c.accepted, Revision.created_at.label("latest"))
    query = query.join(counts, counts.c.user_id == User.id).join(Revision, Revision.id == counts.c.newest)
    return [row._asdict() for row in access.db.rows(query.order_by(counts.c.accepted.desc()))]


def annotators(access: Access) -> list[User]:
    """Everybody who has annotated here, found without counting their work."""
    has_worked = exists().where(
        Event.project_id == access.project.id, Event.user_id == User.id, Event.type == "accept"
    )
    is_member = exists().where(Member.project_id == access.project.id, Member.user_id == User.id)
    has_revised = exists().where(Revision.user_id == User.id)
    return access.db.scalars(select(User).where((is_member & has_revised) | has_worked).order_by(User.key))
