"""The tables of sharing out work: named batches, and how people did on sentences with a known answer."""

from datetime import datetime

from sqlalchemy import ForeignKey, Index
from sqlalchemy.orm import Mapped, mapped_column, relationship

from treegloss.store.columns import now
from treegloss.store.tables import Base, User


class Batch(Base):
    """Sentences that are kept for some people, until they leave them alone for too long."""

    __tablename__ = "batches"

    id: Mapped[int] = mapped_column(primary_key=True)
    project_id: Mapped[int] = mapped_column(ForeignKey("projects.id"), index=True)
    name: Mapped[str]
    share: Mapped[float]  # the percentage that is annotated more than once
    people: Mapped[int]  # by how many
    touched_at: Mapped[datetime] = mapped_column(default=now)
    created_at: Mapped[datetime] = mapped_column(default=now)

    assignees: Mapped[list["Assignee"]] = relationship(lazy="selectin", cascade="all, delete-orphan")

    def has(self, user_id: int | None) -> bool:
        return any(assignee.user_id == user_id for assignee in self.assignees)


class Assignee(Base):
    __tablename__ = "assignees"

    batch_id: Mapped[int] = mapped_column(ForeignKey("batches.id"), primary_key=True)
    user_id: Mapped[int] = mapped_column(ForeignKey("users.id"), primary_key=True)

    user: Mapped[User] = relationship(lazy="joined", innerjoin=True)


class Mark(Base):
    """Somebody's first answer to a check item or a practice sentence, against the reference."""

    __tablename__ = "marks"
    __table_args__ = (Index(None, "project_id", "kind", "user_id"),)

    revision_id: Mapped[int] = mapped_column(ForeignKey("revisions.id"), primary_key=True)
    project_id: Mapped[int] = mapped_column(ForeignKey("projects.id"))
    user_id: Mapped[int] = mapped_column(ForeignKey("users.id"))
    item_id: Mapped[int] = mapped_column(ForeignKey("items.id"))  # the reference
    kind: Mapped[str]  # check or practice
    accuracy: Mapped[float]  # in percent
    corrections: Mapped[int]
    created_at: Mapped[datetime] = mapped_column(default=now)
