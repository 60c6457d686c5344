"""What each person did with each sentence. It follows from the events, and can be made anew from them."""

from datetime import datetime

from sqlalchemy import ForeignKey, Index
from sqlalchemy.orm import Mapped, mapped_column

from treegloss.server.platform.database.columns import LongId
from treegloss.server.platform.tables import Base


class Summary(Base):
    """One person's work on one sentence. docs/log.md describes the columns."""

    __tablename__ = "summaries"
    __table_args__ = (
        Index(None, "project_id", "accepted_at"),
        Index(None, "project_id", "updated_at"),
        Index(None, "project_id", "user_id", "accepted_at"),
        # The dashboard adds up a whole project from this index alone.
        Index(
            "ix_summaries_totals",
            *("project_id", "user_id", "day", "outcome", "kind"),
            *("active_seconds", "tokens", "corrections", "accuracy"),
        ),
        {"info": {"archive": False}},
    )

    item_id: Mapped[int] = mapped_column(ForeignKey("items.id"), primary_key=True)  # never a copy
    user_id: Mapped[int] = mapped_column(ForeignKey("users.id"), primary_key=True)
    project_id: Mapped[int] = mapped_column(ForeignKey("projects.id"))
    condition: Mapped[str | None]
    kind: Mapped[str]  # ordinary, blind, check, practice or adjudication
    outcome: Mapped[str]  # open, skipped, accepted or withdrawn
    revision_id: Mapped[int | None] = mapped_column(info={"refers": "revisions"})  # of the latest accept
    started_at: Mapped[datetime]
    accepted_at: Mapped[datetime | None]  # the first time
    updated_at: Mapped[datetime]
    day: Mapped[int]  # the ordinal of the date of the first accept or, until then, of the start
    tokens: Mapped[int]
    morphemes: Mapped[int | None]
    active_seconds: Mapped[float]
    idle_seconds: Mapped[float]
    paused_seconds: Mapped[float]
    hidden_seconds: Mapped[float]
    waiting_seconds: Mapped[float] = mapped_column(server_default="0")
    raw_seconds: Mapped[float]
    visits: Mapped[int]
    actions: Mapped[int]
    undos: Mapped[int]
    reason: Mapped[str | None]
    score: Mapped[float | None]
    suggestion_id: Mapped[int | None] = mapped_column(LongId, info={"refers": "events"})
    model_version: Mapped[str | None]
    corrections: Mapped[int | None]
    accuracy: Mapped[float | None]  # from 0 to 1
