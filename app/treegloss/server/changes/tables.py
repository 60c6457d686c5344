"""Previews of changes. A change that has been applied is its job, and the revisions that name that job."""

from datetime import datetime
from typing import Any

from sqlalchemy import JSON, ForeignKey, Index
from sqlalchemy.orm import Mapped, mapped_column

from treegloss.server.platform import Json
from treegloss.server.platform.database.columns import PackedJSON
from treegloss.server.platform.tables import Base

_TEMPORARY = {"archive": False, "backup": False}


class Preview(Base):
    """What a change would do. It is computed once, and kept until it has been applied or has expired."""

    __tablename__ = "previews"
    __table_args__ = ({"sqlite_autoincrement": True, "info": _TEMPORARY},)

    id: Mapped[int] = mapped_column(primary_key=True)
    project_id: Mapped[int] = mapped_column(ForeignKey("projects.id"), index=True)
    user_id: Mapped[int | None] = mapped_column(ForeignKey("users.id"))
    kind: Mapped[str]
    params: Mapped[Json]
    newest: Mapped[int]  # the id of the newest revision when it was begun
    last_item: Mapped[int]  # and that of the newest item
    cursor: Mapped[int] = mapped_column(default=0)  # how far it has come, in its change's own terms
    fraction: Mapped[float] = mapped_column(default=0.0)
    is_complete: Mapped[bool] = mapped_column(default=False)
    problem: Mapped[str | None]  # why it could not be completed
    with_hidden: Mapped[bool] = mapped_column(default=True)  # whether what cannot be shown changes too
    job_id: Mapped[int | None] = mapped_column(info={"refers": "jobs"})  # that applies it
    expires_at: Mapped[datetime]


class Proposal(Base):
    """What a change would do to one sentence, or to one copy of it."""

    __tablename__ = "proposals"
    __table_args__ = (
        Index(None, "preview_id", "sentence_id"),
        Index(None, "preview_id", "is_hidden", "verdict"),
        Index(None, "item_id"),
        {"info": _TEMPORARY},
    )

    id: Mapped[int] = mapped_column(primary_key=True)
    preview_id: Mapped[int] = mapped_column(ForeignKey("previews.id"))
    # No foreign keys, because nothing is to follow a copy that dissolves. A new sentence has neither.
    item_id: Mapped[int | None] = mapped_column(info={"refers": "items"})
    sentence_id: Mapped[int | None] = mapped_column(info={"refers": "items"})
    base_id: Mapped[int | None] = mapped_column(info={"refers": "revisions"})  # what it was computed from
    name: Mapped[str]
    verdict: Mapped[str]  # one of its change's
    note: Mapped[str]
    is_hidden: Mapped[bool]
    can_tick: Mapped[bool]
    is_ticked: Mapped[bool]
    places: Mapped[dict[str, str]] = mapped_column(JSON)  # as in an ``Outcome``
    spared: Mapped[list[str]] = mapped_column(JSON)  # the keys of those that are not ticked
    # The item's new columns, if its words or caption change.
    text: Mapped[Json | None] = mapped_column(JSON(none_as_null=True))
    extra: Mapped[Json]  # as in an ``Outcome``
    analysis: Mapped[Json | None] = mapped_column(PackedJSON)

    @property
    def tickable(self) -> list[str]:
        """The keys of the places that have ticks."""
        return [key for key, title in self.places.items() if title]


class FormerDraft(Base):
    """A draft before and after a change reached it, for undoing that."""

    __tablename__ = "former_drafts"
    __table_args__ = ({"info": {"archive": False}},)

    job_id: Mapped[int] = mapped_column(ForeignKey("jobs.id"), primary_key=True)
    item_id: Mapped[int] = mapped_column(primary_key=True, index=True, info={"refers": "items"})
    user_id: Mapped[int] = mapped_column(ForeignKey("users.id"), primary_key=True)
    saved_at: Mapped[datetime]  # the draft's ``updated_at``
    before: Mapped[Any] = mapped_column(PackedJSON, nullable=False)
    after: Mapped[Any] = mapped_column(PackedJSON, nullable=False)
