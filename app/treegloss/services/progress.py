"""How far a project and its model have come."""

from collections import Counter

from sqlalchemy import exists, func, select
from sqlalchemy.orm import Session, aliased

from treegloss.services import batches, snapshots
from treegloss.services.permissions import Access
from treegloss.store import queries
from treegloss.store.columns import unindexed
from treegloss.store.people import DOCUMENT_ORDER
from treegloss.store.status import CONFIDENTIAL, Status
from treegloss.store.summaries import Summary
from treegloss.store.tables import Document, Item, Job, Json, Member, Revision, Unlearnable, User

STATUSES = ("open", "skipped", "blind", "review", "accepted")
STANDING = ("standing", "standing_blind")
"""The accepted sentences that are also blind or in review, and those of them that are blind."""

_sentence = aliased(Item)


def documents(access: Access, references: bool = False) -> list[Json]:
    """Every file of the corpus, archived ones too, with its sentences counted by status."""
    imported = select(Document).filter_by(project_id=access.project.id, deleted_at=None)
    imported = imported.where(Document.is_visible | Document.archived_at.is_not(None))
    imported = imported.order_by(*DOCUMENT_ORDER)
    imported = imported if references else imported.where(Document.purpose != "reference")
    kinds = (Item.document_id, Item.status, Item.is_flagged, Item.is_standing)
    with access.site.db.read() as session:
        found: dict[int, Json] = {
            document.id: {
                "document": document,
                **dict.fromkeys((*STATUSES, "total", "flagged", *STANDING), 0),
            }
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


def totals(documents: list[Json]) -> Json:
    """Seed sentences are counted apart: they are nobody's work here, unless withdrawn for another look."""
    sums = Counter(dict.fromkeys((*STATUSES, "seed", "flagged", *STANDING), 0))
    for row in documents:
        if row["document"].is_visible:
            is_seed = row["document"].purpose == "seed"
            sums.update({key: row[key] for key in ("open", "skipped", "blind", "review", "flagged")})
            sums["seed" if is_seed else "accepted"] += row["accepted"]
            sums.update({} if is_seed else {key: row[key] for key in STANDING})
    return {**sums, "total": sum(sums[status] for status in STATUSES) - sums["standing"]}


def by_annotator(access: Access, user_id: int | None = None) -> list[Json]:
    """How many of the current annotations and versions are by each person, or by this one."""
    visible = queries.visible_documents(access.project.id)
    is_copy = exists().where(_sentence.id == Item.original_id, unindexed(_sentence.document_id).in_(visible))
    counts = (
        select(Revision.user_id, func.count().label("accepted"), func.max(Revision.id).label("newest"))
        .join(Item, Item.revision_id == Revision.id)
        .where(Revision.user_id == user_id if user_id else Revision.user_id > 0)
        .where(Item.status == Status.ACCEPTED, unindexed(Item.document_id).in_(visible) | is_copy)
        .group_by(Revision.user_id)
        .subquery()
    )
    query = select(User.id, User.name, counts.c.accepted, Revision.created_at.label("latest"))
    query = query.join(counts, counts.c.user_id == User.id).join(Revision, Revision.id == counts.c.newest)
    with access.site.db.read() as session:
        return [row._asdict() for row in session.execute(query.order_by(counts.c.accepted.desc()))]


def annotators(access: Access) -> list[User]:
    """Everybody who has annotated here, found without counting their work."""
    has_worked = exists().where(
        Summary.project_id == access.project.id, Summary.user_id == User.id, Summary.outcome == "accepted"
    )
    is_member = exists().where(Member.project_id == access.project.id, Member.user_id == User.id)
    has_revised = exists().where(Revision.user_id == User.id)
    with access.site.db.read() as session:
        return list(
            session.scalars(select(User).where((is_member & has_revised) | has_worked).order_by(User.key))
        )


def summary(access: Access) -> Json:
    counts = totals(documents(access))
    mine = sum(row["accepted"] for row in by_annotator(access, access.user_id))
    return counts | {"mine": mine, "batch": batches.current(access), "model": model_status(access, counts)}


def model_status(access: Access, counts: Json) -> Json:
    with access.site.db.read() as session:
        model = queries.model(session, access.project.id)
        snapshot = snapshots.current(session, model)
        left_out = session.execute(
            select(Item.id, Item.name, Unlearnable.message)
            .select_from(Unlearnable)
            .join(Revision, Revision.id == Unlearnable.revision_id)
            .join(Item, (Item.id == Revision.item_id) & (Item.revision_id == Revision.id))
            .where(Unlearnable.model_id == model.id, Item.is_accepted)
        ).all()
        training, failure = _training(session, access.project.id)
        size = counts["seed"] + counts["accepted"] - len(left_out)
        if counts["blind"] or counts["review"]:
            corpus = select(func.count()).where(queries.in_project(access.project.id))
            forgotten = corpus.where(Item.status.in_(CONFIDENTIAL), Item.is_accepted, ~Item.is_learned)
            by_versions = corpus.where(Item.status == Status.REVIEW, Item.is_standing.is_not(True))
            size += (session.scalar(by_versions) or 0) - (session.scalar(forgotten) or 0)
    return {
        "version": f"{model.snapshot_id or 0}.{model.version}",
        "guides": snapshot.guides if snapshot else [],
        "encoder": snapshot.encoder if snapshot else "",
        "size": max(0, size),
        "trained_at": snapshot and snapshot.trained_at,
        "training": training,
        "problem": failure or model.problem,
        "left_out": [row._asdict() for row in left_out],
    }


def _training(session: Session, project_id: int) -> tuple[Json | None, str | None]:
    kinds = ("train", "refit", "encode")
    jobs = session.scalars(
        select(Job).where(Job.project_id == project_id, Job.kind.in_(kinds)).order_by(Job.id)
    )
    states = {job.state: job for job in jobs}
    if job := states.get("running") or states.get("queued"):
        started = job.state == "running" and job.stage
        return {"stage": started or "Waiting to train", "fraction": job.fraction if started else 0.0}, None
    return None, f"Training failed. {states['failed'].message}" if "failed" in states else None
