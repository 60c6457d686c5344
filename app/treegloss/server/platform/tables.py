"""The tables on which all features build: accounts, projects, the log, files and jobs.

A column refers to a table by a foreign key or, where there can be none, by ``info={"refers": NAME}``.
"""

from datetime import datetime
from functools import cache
from typing import Any, ClassVar

from sqlalchemy import JSON, BigInteger, Column, Double, ForeignKey, Index, MetaData, Table, UniqueConstraint
from sqlalchemy.orm import DeclarativeBase, Mapped, mapped_column, relationship

from treegloss.server.platform.database.columns import AnyText, LongId, PackedJSON, UTCTime, now

Json = dict[str, Any]


class Base(DeclarativeBase):
    metadata = MetaData(
        naming_convention={
            "ix": "ix_%(table_name)s_%(column_0_N_name)s",
            "uq": "uq_%(table_name)s_%(column_0_N_name)s",
            "fk": "fk_%(table_name)s_%(column_0_name)s",
            "pk": "pk_%(table_name)s",
        }
    )
    type_annotation_map: ClassVar = {str: AnyText, float: Double, datetime: UTCTime, Json: JSON}


class User(Base):
    __tablename__ = "users"

    id: Mapped[int] = mapped_column(primary_key=True)
    name: Mapped[str]
    key: Mapped[str] = mapped_column(unique=True)  # the name, normalised and case-folded
    password_hash: Mapped[str | None]
    is_admin: Mapped[bool] = mapped_column(default=False)
    is_active: Mapped[bool] = mapped_column(default=True)
    session_key: Mapped[str] = mapped_column(unique=True)  # in the cookie: a new one ends all sign-ins
    created_at: Mapped[datetime] = mapped_column(default=now)


class Project(Base):
    __tablename__ = "projects"

    id: Mapped[int] = mapped_column(primary_key=True)
    name: Mapped[str]
    key: Mapped[str] = mapped_column(unique=True)
    description: Mapped[str] = mapped_column(default="")
    task: Mapped[str]
    settings: Mapped[Json]  # read through the models of projects/settings.py
    scheme: Mapped[Json | None] = mapped_column(PackedJSON)
    tiers: Mapped[Json | None] = mapped_column(PackedJSON)  # read through projects/tiers.py
    plan: Mapped[Json | None]  # how its work is shared out
    # Set for a hidden part of another project, which stands in no list.
    parent_id: Mapped[int | None] = mapped_column(info={"refers": "projects"})
    deleted_at: Mapped[datetime | None]
    created_at: Mapped[datetime] = mapped_column(default=now)

    @property
    def condition(self) -> str | None:
        """The setting that the log records with every event, if the project has it."""
        return self.settings.get("condition")


class Resource(Base):
    """Data of a project that is too large to be loaded with every request, such as a report."""

    __tablename__ = "resources"

    project_id: Mapped[int] = mapped_column(ForeignKey("projects.id"), primary_key=True)
    name: Mapped[str] = mapped_column(primary_key=True)
    data: Mapped[Any] = mapped_column(PackedJSON, nullable=False)


class Member(Base):
    __tablename__ = "members"

    project_id: Mapped[int] = mapped_column(ForeignKey("projects.id"), primary_key=True)
    user_id: Mapped[int] = mapped_column(ForeignKey("users.id"), primary_key=True)
    role: Mapped[str]
    invitation_id: Mapped[int | None] = mapped_column(info={"refers": "invitations"})  # by which they joined

    user: Mapped[User] = relationship(lazy="joined", innerjoin=True)


class Event(Base):
    """An interaction. Append-only, and without foreign keys, so that it outlives its subject."""

    __tablename__ = "events"
    __table_args__ = (
        UniqueConstraint("user_id", "client_id"),
        Index(None, "project_id", "id"),
        Index(None, "project_id", "user_id", "type", "id"),
        Index(None, "item_id"),
    )

    id: Mapped[int] = mapped_column(LongId, primary_key=True)
    type: Mapped[str]
    project_id: Mapped[int] = mapped_column(info={"refers": "projects"})
    user_id: Mapped[int | None] = mapped_column(info={"refers": "users"})
    item_id: Mapped[int | None] = mapped_column(info={"refers": "items"})
    revision_id: Mapped[int | None] = mapped_column(info={"refers": "revisions"})
    condition: Mapped[str | None]
    model_version: Mapped[str | None]
    client_id: Mapped[str | None]
    tab: Mapped[str | None]
    client_time: Mapped[datetime | None]
    server_time: Mapped[datetime] = mapped_column(default=now)
    data: Mapped[Json]


class Blob(Base):
    """A file of any size, in chunks."""

    __tablename__ = "blobs"

    id: Mapped[str] = mapped_column(primary_key=True)
    created_at: Mapped[datetime] = mapped_column(default=now)


class Chunk(Base):
    __tablename__ = "chunks"

    blob_id: Mapped[str] = mapped_column(ForeignKey("blobs.id"), primary_key=True)
    number: Mapped[int] = mapped_column(primary_key=True)
    data: Mapped[bytes]


class Job(Base):
    """Background work. The queue carries only ids, so a lost queue loses nothing."""

    __tablename__ = "jobs"
    __table_args__ = (
        Index(None, "project_id", "kind", "state"),
        Index(None, "state"),
        {"sqlite_autoincrement": True},
    )

    id: Mapped[int] = mapped_column(primary_key=True)
    project_id: Mapped[int] = mapped_column(ForeignKey("projects.id"))
    user_id: Mapped[int | None] = mapped_column(ForeignKey("users.id"))
    kind: Mapped[str]
    params: Mapped[Json]
    input_id: Mapped[str | None] = mapped_column(info={"refers": "blobs"})  # kept until the job ends
    output_id: Mapped[str | None] = mapped_column(info={"refers": "blobs"})
    state: Mapped[str] = mapped_column(default="queued")  # queued, running, done or failed
    attempts: Mapped[int] = mapped_column(default=0)
    stage: Mapped[str] = mapped_column(default="")
    fraction: Mapped[float] = mapped_column(default=0.0)
    message: Mapped[str] = mapped_column(default="")
    result: Mapped[Json | None]
    created_at: Mapped[datetime] = mapped_column(default=now)
    updated_at: Mapped[datetime] = mapped_column(default=now, onupdate=now)


class Backup(Base):
    """A backup, or an attempt at one. Its file is on the disk of the host that made it."""

    __tablename__ = "backups"

    id: Mapped[int] = mapped_column(primary_key=True)
    host: Mapped[str]
    path: Mapped[str]
    size: Mapped[int] = mapped_column(BigInteger, default=0)
    problem: Mapped[str | None]
    created_at: Mapped[datetime] = mapped_column(default=now)


def target(column: Column) -> Table | None:
    """The table whose ids the column holds."""
    for key in column.foreign_keys:
        return key.column.table
    return Base.metadata.tables[column.info["refers"]] if "refers" in column.info else None


@cache
def referrers(name: str) -> list[Column]:
    """The columns that hold a table's ids, each before those of tables to which it has foreign keys."""
    columns = (column for table in reversed(Base.metadata.sorted_tables) for column in table.c)
    return [column for column in columns if target(column) is Base.metadata.tables[name]]
