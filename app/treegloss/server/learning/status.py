"""How far the training of models has come."""

from datetime import datetime

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from treegloss.server.corpus import queries
from treegloss.server.corpus.progress import Totals
from treegloss.server.corpus.tables import CONFIDENTIAL, Item, Revision, Status
from treegloss.server.learning import snapshots, updates
from treegloss.server.learning.tables import Model, Snapshot, Unlearnable, model_of
from treegloss.server.platform import Access, Database
from treegloss.server.platform.answers import Answer, Named
from treegloss.server.platform.status import LISTED, ModelSummary
from treegloss.server.platform.tables import Job, Project


class Training(Answer):
    stage: str = "Waiting to train"
    fraction: float = 0.0


class LeftOut(Named):
    message: str


class ModelStatus(Answer):
    version: str
    guides: list[str]
    encoder: str
    size: int
    trained_at: datetime | None
    training: Training | None
    problem: str | None
    left_out: list[LeftOut]


def of_server(db: Database) -> list[ModelSummary]:
    """The models that have changed last, for the server's status."""
    found = (
        select(Project.id.label("project_id"), Project.name.label("project"), Project.task, Model.problem)
        .add_columns(
            Snapshot.guides, Snapshot.trained_at, (Model.version - Snapshot.version).label("lessons")
        )
        .join(Model, Model.project_id == Project.id)
        .outerjoin(Snapshot, Snapshot.id == Model.snapshot_id)
        .where(Project.parent_id.is_(None), Project.deleted_at.is_(None))
    )
    rows = db.rows(found.order_by(Model.changed_at.desc()).limit(LISTED))
    return [ModelSummary.model_validate(row) for row in rows]


def of_project(access: Access, counts: Totals) -> ModelStatus:
    with access.read() as session:
        model = model_of(session, access.project.id)
        snapshot = snapshots.current(session, model)
        left_out = session.execute(
            select(Item.id, Item.name, Unlearnable.message)
            .select_from(Unlearnable)
            .join(Revision, Revision.id == Unlearnable.revision_id)
            .join(Item, (Item.id == Revision.item_id) & (Item.revision_id == Revision.id))
            .where(Unlearnable.model_id == model.id, Item.is_accepted)
        ).all()
        training, failure = _training(session, access.project.id)
        size = counts.seed + counts.accepted - len(left_out)
        if counts.blind or counts.review:
            corpus = select(func.count()).where(queries.in_project(access.project.id))
            forgotten = corpus.where(Item.status.in_(CONFIDENTIAL), Item.is_accepted, ~Item.is_learned)
            by_versions = corpus.where(Item.status == Status.REVIEW, Item.is_standing.is_not(True))
            size += (session.scalar(by_versions) or 0) - (session.scalar(forgotten) or 0)
    return ModelStatus(
        version=f"{model.snapshot_id or 0}.{model.version}",
        guides=snapshot.guides if snapshot else [],
        encoder=snapshot.encoder_name if snapshot else "",
        size=max(0, size),
        trained_at=snapshot.trained_at if snapshot else None,
        training=training,
        problem=failure or model.problem,
        left_out=[LeftOut.model_validate(row) for row in left_out],
    )


def _training(session: Session, project_id: int) -> tuple[Training | None, str | None]:
    kinds = ("train", "refit", "encode", updates.DOWNLOAD)
    jobs = session.scalars(
        select(Job).where(Job.project_id == project_id, Job.kind.in_(kinds)).order_by(Job.id)
    )
    # A download runs beside a training, and is what a person would not otherwise know of.
    states = {job.state: job for job in sorted(jobs, key=lambda job: job.kind == updates.DOWNLOAD)}
    if job := states.get("running") or states.get("queued"):
        return Training.model_validate(job) if job.state == "running" and job.stage else Training(), None
    return None, f"Training failed. {states['failed'].message}" if "failed" in states else None
