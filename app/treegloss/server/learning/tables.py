"""The tables of a project's model: its updates, snapshots and encodings."""

from datetime import datetime

from sqlalchemy import JSON, ForeignKey, UniqueConstraint, bindparam, select
from sqlalchemy.orm import Mapped, Session, mapped_column

from treegloss.server.platform import now
from treegloss.server.platform.tables import Base

FINGERPRINT = "\n"
"""Stands between an encoder's name and its fingerprint. Release 0.2 stored the name alone."""


class Model(Base):
    """What a live model should know: a snapshot, and the updates after it up to ``version``."""

    __tablename__ = "models"
    __table_args__ = (UniqueConstraint("project_id"),)

    id: Mapped[int] = mapped_column(primary_key=True)
    project_id: Mapped[int] = mapped_column(ForeignKey("projects.id"))
    version: Mapped[int] = mapped_column(default=0)
    generation: Mapped[int] = mapped_column(default=0)  # counts changes that only a refit can take in
    snapshot_id: Mapped[int | None] = mapped_column(info={"refers": "snapshots"})
    problem: Mapped[str | None]
    changed_at: Mapped[datetime] = mapped_column(default=now, onupdate=now)


class ModelUpdate(Base):
    """One step of a model: a revision to forget and one to learn.

    A project's writers take turns, so versions are in the order of their commits."""

    __tablename__ = "lessons"

    model_id: Mapped[int] = mapped_column(ForeignKey("models.id"), primary_key=True)
    version: Mapped[int] = mapped_column(primary_key=True)
    forget_id: Mapped[int | None] = mapped_column(info={"refers": "revisions"})
    learn_id: Mapped[int | None] = mapped_column(info={"refers": "revisions"})


class Unlearnable(Base):
    """A revision that a model failed on, and leaves out."""

    __tablename__ = "unlearnable"

    model_id: Mapped[int] = mapped_column(ForeignKey("models.id"), primary_key=True)
    revision_id: Mapped[int] = mapped_column(ForeignKey("revisions.id"), primary_key=True)
    message: Mapped[str]


class Snapshot(Base):
    __tablename__ = "snapshots"
    # Its ids are part of model versions, so none may be used again.
    __table_args__ = ({"sqlite_autoincrement": True, "info": {"backup": False}},)

    id: Mapped[int] = mapped_column(primary_key=True)
    model_id: Mapped[int] = mapped_column(ForeignKey("models.id"), index=True)
    version: Mapped[int]
    generation: Mapped[int]
    guides: Mapped[list[str]] = mapped_column(JSON)
    encoder: Mapped[str]  # whose encodings the model takes, if any, as they name it
    blob_id: Mapped[str] = mapped_column(ForeignKey("blobs.id"))
    trained_at: Mapped[datetime]

    @property
    def encoder_name(self) -> str:
        return self.encoder.partition(FINGERPRINT)[0]


class Encoding(Base):
    """A sentence as a frozen encoder sees it, in the .npy format."""

    __tablename__ = "encodings"
    __table_args__ = ({"info": {"backup": False}},)

    project_id: Mapped[int] = mapped_column(ForeignKey("projects.id"), primary_key=True)
    encoder: Mapped[str] = mapped_column(primary_key=True)  # its name and fingerprint
    digest: Mapped[str] = mapped_column(primary_key=True)
    created_at: Mapped[datetime] = mapped_column(default=now)
    vectors: Mapped[bytes]


_MODEL = select(Model).where(Model.project_id == bindparam("project"))


def model_of(session: Session, project_id: int) -> Model:
    return session.scalars(_MODEL, {"project": project_id}).one()
