"""The tables of signing in: links, attempts, ended sign-ins and API tokens."""

from datetime import datetime

from sqlalchemy import ForeignKey
from sqlalchemy.orm import Mapped, mapped_column, relationship

from treegloss.server.platform import now
from treegloss.server.platform.tables import Base, User


class SignOut(Base):
    """A sign-in that has ended, so that a copy of its cookie is worth nothing."""

    __tablename__ = "sign_outs"

    user_id: Mapped[int] = mapped_column(ForeignKey("users.id"), primary_key=True)
    sign_in: Mapped[str] = mapped_column(primary_key=True)


class SignInLink(Base):
    """A link that works once. One without a user makes the first administrator."""

    __tablename__ = "sign_in_links"

    token_hash: Mapped[str] = mapped_column(primary_key=True)
    user_id: Mapped[int | None] = mapped_column(ForeignKey("users.id"))
    maker_id: Mapped[int | None] = mapped_column(info={"refers": "users"})  # None at the command line
    expires_at: Mapped[datetime]


class SignInAttempt(Base):
    """A recent attempt that has not succeeded. All workers count the same rows."""

    __tablename__ = "sign_in_attempts"

    id: Mapped[int] = mapped_column(primary_key=True)
    user_key: Mapped[str]
    address: Mapped[str]
    created_at: Mapped[datetime] = mapped_column(default=now)


class ApiToken(Base):
    __tablename__ = "api_tokens"
    __table_args__ = ({"sqlite_autoincrement": True, "info": {"archive": False}},)

    id: Mapped[int] = mapped_column(primary_key=True)
    user_id: Mapped[int] = mapped_column(ForeignKey("users.id"), index=True)
    token_hash: Mapped[str] = mapped_column(unique=True)
    name: Mapped[str]
    created_at: Mapped[datetime] = mapped_column(default=now)
    used_at: Mapped[datetime | None]

    user: Mapped[User] = relationship(lazy="joined", innerjoin=True)
