"""The tables of invitations and guidelines."""

from datetime import datetime

from sqlalchemy import ForeignKey
from sqlalchemy.orm import Mapped, mapped_column, relationship

from treegloss.server.platform import now
from treegloss.server.platform.tables import Base, Project, User


class Invitation(Base):
    """A link with which people join a project."""

    __tablename__ = "invitations"
    __table_args__ = ({"sqlite_autoincrement": True, "info": {"archive": False}},)

    id: Mapped[int] = mapped_column(primary_key=True)
    project_id: Mapped[int] = mapped_column(ForeignKey("projects.id"), index=True)
    user_id: Mapped[int] = mapped_column(ForeignKey("users.id"))  # who made it
    token_hash: Mapped[str] = mapped_column(unique=True)
    role: Mapped[str]
    note: Mapped[str]
    places: Mapped[int]  # how many more people it lets in
    expires_at: Mapped[datetime]

    project: Mapped[Project] = relationship(lazy="joined", innerjoin=True)
    user: Mapped[User] = relationship(lazy="joined", innerjoin=True)


class Guideline(Base):
    """One version of a project's guidelines, in Markdown. Append-only."""

    __tablename__ = "guidelines"

    project_id: Mapped[int] = mapped_column(ForeignKey("projects.id"), primary_key=True)
    version: Mapped[int] = mapped_column(primary_key=True)
    user_id: Mapped[int | None] = mapped_column(ForeignKey("users.id"))
    text: Mapped[str]
    created_at: Mapped[datetime] = mapped_column(default=now)

    user: Mapped[User | None] = relationship(lazy="joined")
