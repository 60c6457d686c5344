"""The tables of marks on known answers, and of what the queue knows besides its sentences' scores."""

from datetime import datetime

from sqlalchemy import JSON, ForeignKey, Index
from sqlalchemy.orm import Mapped, mapped_column

from treegloss.server.platform import now
from treegloss.server.platform.tables import Base


class Pieces(Base):
    """The fragments or morphemes of a sentence, as they were when it was scored."""

    __tablename__ = "pieces"
    __table_args__ = ({"info": {"archive": False}},)

    item_id: Mapped[int] = mapped_column(ForeignKey("items.id"), primary_key=True)
    data: Mapped[bytes]


class StoredCosts(Base):
    """How long sentences take one person, and how far that person is behind the others."""

    __tablename__ = "paces"
    __table_args__ = ({"info": {"archive": False}},)

    project_id: Mapped[int] = mapped_column(ForeignKey("projects.id"), primary_key=True)
    user_id: Mapped[int] = mapped_column(ForeignKey("users.id"), primary_key=True)
    costs: Mapped[list[float]] = mapped_column(JSON)
    lag: Mapped[float]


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
