"""The tables of threads and inboxes."""

from datetime import datetime
from typing import Any

from sqlalchemy import ForeignKey, Index
from sqlalchemy.orm import Mapped, mapped_column, relationship

from treegloss.server.platform import now
from treegloss.server.platform.database.columns import PackedJSON
from treegloss.server.platform.tables import Base, User


class Comment(Base):
    __tablename__ = "comments"

    id: Mapped[int] = mapped_column(primary_key=True)
    item_id: Mapped[int] = mapped_column(ForeignKey("items.id"), index=True)
    user_id: Mapped[int] = mapped_column(ForeignKey("users.id"))
    parent_id: Mapped[int | None] = mapped_column(info={"refers": "comments"})  # the first of its thread
    kind: Mapped[str]  # comment, doubt (a flag), skip, returned, resolved or reopened
    is_resolved: Mapped[bool | None]  # of a thread; a flag that does not say follows its item
    text: Mapped[str]
    anchor: Mapped[Any] = mapped_column(PackedJSON, nullable=True)  # the part of the analysis that is meant
    created_at: Mapped[datetime] = mapped_column(default=now)

    user: Mapped[User] = relationship(lazy="joined", innerjoin=True)


class Notice(Base):
    """An entry in somebody's inbox."""

    __tablename__ = "notices"
    __table_args__ = (Index(None, "user_id", "is_read", "project_id"),)

    id: Mapped[int] = mapped_column(primary_key=True)
    project_id: Mapped[int] = mapped_column(ForeignKey("projects.id"))
    user_id: Mapped[int] = mapped_column(ForeignKey("users.id"))
    actor_id: Mapped[int | None] = mapped_column(ForeignKey("users.id"))
    item_id: Mapped[int | None] = mapped_column(ForeignKey("items.id"), index=True)
    comment_id: Mapped[int | None] = mapped_column(ForeignKey("comments.id"), index=True)
    kind: Mapped[str]
    text: Mapped[str]  # unless there is a comment
    is_read: Mapped[bool] = mapped_column(default=False)
    created_at: Mapped[datetime] = mapped_column(default=now)

    actor: Mapped[User | None] = relationship(lazy="joined", foreign_keys=actor_id)
