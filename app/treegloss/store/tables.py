"""The tables. Analyses and drafts are opaque JSON here: only a project's task knows their shape."""

from datetime import datetime
from typing import Any, ClassVar

from sqlalchemy import JSON, ColumnElement, Double, ForeignKey, Index, MetaData, UniqueConstraint, text
from sqlalchemy.ext.hybrid import hybrid_property
from sqlalchemy.orm import DeclarativeBase, Mapped, mapped_column, relationship

from treegloss.store.columns import AnyText, LongId, PackedJSON, UTCTime, now
from treegloss.store.status import SHARED, Status, StatusText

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
    type_annotation_map: ClassVar = {
        str: AnyText,
        float: Double,
        datetime: UTCTime,
        Json: JSON,
        Status: StatusText,
    }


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


class Project(Base):
    __tablename__ = "projects"

    id: Mapped[int] = mapped_column(primary_key=True)
    name: Mapped[str]
    key: Mapped[str] = mapped_column(unique=True)
    description: Mapped[str] = mapped_column(default="")
    task: Mapped[str]
    settings: Mapped[Json]
    scheme: Mapped[Json | None] = mapped_column(PackedJSON)
    plan: Mapped[Json | None]  # how its work is shared out
    # Set for one participant under one condition of a study.
    parent_id: Mapped[int | None] = mapped_column(info={"refers": "projects"})
    deleted_at: Mapped[datetime | None]
    created_at: Mapped[datetime] = mapped_column(default=now)


class Resource(Base):
    """Data of a project that is too large to be loaded with every request, such as a word list."""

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


class Document(Base):
    """One imported file. Its items are written in many short transactions, and count once it is visible."""

    __tablename__ = "documents"
    __table_args__ = ({"sqlite_autoincrement": True},)

    id: Mapped[int] = mapped_column(primary_key=True)
    project_id: Mapped[int] = mapped_column(ForeignKey("projects.id"), index=True)
    name: Mapped[str]
    purpose: Mapped[str]
    format: Mapped[str] = mapped_column(default="")
    checksum: Mapped[str]
    job_id: Mapped[int | None] = mapped_column(info={"refers": "jobs"})
    is_visible: Mapped[bool] = mapped_column(default=False)
    position: Mapped[int | None]  # among its project's documents; without one it comes last
    archived_at: Mapped[datetime | None]
    deleted_at: Mapped[datetime | None]
    created_at: Mapped[datetime] = mapped_column(default=now)


class Item(Base):
    """A sentence, or one person's private copy of it.

    Reading order is (position, id), so that parts of a split sentence fit in between. Copies stand in a
    document that is never visible, so a query finds them only if it asks for them.
    """

    __tablename__ = "items"
    __table_args__ = (
        Index(None, "project_id", "status", "position"),
        Index(None, "project_id", "status", "shuffle"),
        Index(None, "project_id", "status", "uncertainty"),
        *(
            Index(None, "project_id", "status", key, sqlite_where=scored, postgresql_where=scored)
            for key in ("novelty", "payoff")
            for scored in [text(f"{key} IS NOT NULL")]
        ),
        Index(None, "project_id", "position"),
        Index(None, "document_id", "status", "is_flagged", "is_standing"),
        Index(None, "document_id", "position"),
        Index(None, "original_id", "owner_id", unique=True),
        Index(None, "owner_id", "status"),
        # These two hold all that counts and searches need, so that no analysis is read for them.
        Index(
            "ix_items_listed",
            "project_id",
            "status",
            "document_id",
            "position",
            "revision_id",
            "is_flagged",
            "is_standing",
        ),
        Index(None, "revision_id", "status", "document_id", "original_id"),
        Index(None, "batch_id", "status", "position"),
    )

    id: Mapped[int] = mapped_column(primary_key=True)
    project_id: Mapped[int] = mapped_column(ForeignKey("projects.id"))
    document_id: Mapped[int] = mapped_column(ForeignKey("documents.id"))
    position: Mapped[float]
    name: Mapped[str]
    words: Mapped[list[str]] = mapped_column(JSON)
    digest: Mapped[str]  # of the words: the key of their encoding
    caption: Mapped[str]  # shown below the words, as a translation is
    search_text: Mapped[str]  # name, words and caption, case-folded
    status: Mapped[Status]
    revision_id: Mapped[int | None] = mapped_column(info={"refers": "revisions"})  # the newest
    replaced_by: Mapped[int | None] = mapped_column(info={"refers": "items"})
    batch_id: Mapped[int | None] = mapped_column(info={"refers": "batches"})
    wanted: Mapped[int | None]  # how many people annotate it, once that is more than one
    is_standing: Mapped[bool | None]  # it was accepted before more versions were wanted, and still is
    not_before: Mapped[int | None]  # the generation of the model that no longer knows what stands
    was_seen: Mapped[bool | None]  # its versions have been disclosed, or an adjudicator has acted on them
    edits_now: Mapped[int | None]  # between its versions, if one has changed since it was independent
    original_id: Mapped[int | None] = mapped_column(info={"refers": "items"})
    owner_id: Mapped[int | None] = mapped_column(info={"refers": "users"})
    kind: Mapped[str | None]  # of a copy: blind, check or practice
    is_flagged: Mapped[bool] = mapped_column(default=False)
    skipped_at: Mapped[datetime | None]
    shuffle: Mapped[float]  # its place in random order
    uncertainty: Mapped[float] = mapped_column(default=-1.0)  # negative until scored
    units: Mapped[int | None]  # its tokens or morphemes, once it is scored
    bits: Mapped[float | None]  # the entropy of its whole analysis
    novelty: Mapped[float | None]
    payoff: Mapped[float | None]  # bits a second, at the pace of the group
    scored_by: Mapped[int | None] = mapped_column(info={"refers": "snapshots"})
    is_analysed: Mapped[bool]  # whether the source is an analysis to start from, or only words
    source: Mapped[Json] = mapped_column(PackedJSON, deferred=True)

    document: Mapped[Document] = relationship(lazy="joined", innerjoin=True)

    @property
    def address(self) -> int:
        """The id in URLs and events, which a copy shares with its sentence."""
        return self.original_id or self.id

    @hybrid_property
    def is_accepted(self) -> bool:
        """Whether its revision is in downloads and searches, even if more versions of it are wanted."""
        return self.status == Status.ACCEPTED or bool(self.is_standing)

    @is_accepted.inplace.expression
    @classmethod
    def _is_accepted(cls) -> ColumnElement[bool]:
        # The first part is implied by the second, and lets an index be used.
        return cls.status.in_((Status.ACCEPTED, *SHARED)) & (
            (cls.status == Status.ACCEPTED) | cls.is_standing.is_(True)
        )

    @hybrid_property
    def is_learned(self) -> bool:
        """Of a sentence: it is accepted, and the model has not had to forget it for a second annotator."""
        return self.is_accepted and (self.status == Status.ACCEPTED or self.not_before is None)

    @is_learned.inplace.expression
    @classmethod
    def _is_learned(cls) -> ColumnElement[bool]:
        return cls.is_accepted & ((cls.status == Status.ACCEPTED) | cls.not_before.is_(None))


class Unblinding(Base):
    """Somebody who may have seen other people's work on a sentence while it was confidential."""

    __tablename__ = "unblindings"

    item_id: Mapped[int] = mapped_column(ForeignKey("items.id"), primary_key=True)
    user_id: Mapped[int] = mapped_column(ForeignKey("users.id"), primary_key=True)


class Revision(Base):
    """An annotation of an item, or its withdrawal. Append-only."""

    __tablename__ = "revisions"
    __table_args__ = (Index(None, "item_id"), Index(None, "user_id", "item_id"), Index(None, "job_id"))

    id: Mapped[int] = mapped_column(primary_key=True)
    item_id: Mapped[int] = mapped_column(ForeignKey("items.id"))
    base_id: Mapped[int | None] = mapped_column(info={"refers": "revisions"})
    user_id: Mapped[int | None] = mapped_column(ForeignKey("users.id"))  # whose annotation it is
    kind: Mapped[str]  # import, accept, adjudicate, withdraw, or the name of a bulk change
    job_id: Mapped[int | None] = mapped_column(
        info={"refers": "jobs"}
    )  # the bulk change, if it can be undone
    is_informed: Mapped[bool | None]  # made in a copy after its author could see another version
    created_at: Mapped[datetime] = mapped_column(default=now)
    analysis: Mapped[Json] = mapped_column(PackedJSON)

    user: Mapped[User | None] = relationship(lazy="joined")


class Draft(Base):
    __tablename__ = "drafts"

    item_id: Mapped[int] = mapped_column(ForeignKey("items.id"), primary_key=True)
    user_id: Mapped[int] = mapped_column(ForeignKey("users.id"), primary_key=True, index=True)
    base_id: Mapped[int | None] = mapped_column(info={"refers": "revisions"})
    serial: Mapped[int]
    tab: Mapped[str]
    updated_at: Mapped[datetime]
    data: Mapped[Any] = mapped_column(PackedJSON, nullable=False)


class Lease(Base):
    """An item handed to one person, and kept from the others until the lease runs out."""

    __tablename__ = "leases"

    item_id: Mapped[int] = mapped_column(ForeignKey("items.id"), primary_key=True)
    user_id: Mapped[int] = mapped_column(ForeignKey("users.id"), primary_key=True, index=True)
    expires_at: Mapped[datetime]

    user: Mapped[User] = relationship(lazy="joined", innerjoin=True)


class Comment(Base):
    __tablename__ = "comments"

    id: Mapped[int] = mapped_column(primary_key=True)
    item_id: Mapped[int] = mapped_column(ForeignKey("items.id"), index=True)
    user_id: Mapped[int] = mapped_column(ForeignKey("users.id"))
    parent_id: Mapped[int | None] = mapped_column(info={"refers": "comments"})  # the first of its thread
    kind: Mapped[str]  # comment, doubt, skip, returned, resolved or reopened
    is_resolved: Mapped[bool | None]  # of a thread; a doubt that does not say follows its item's flag
    text: Mapped[str]
    anchor: Mapped[Any] = mapped_column(PackedJSON, nullable=True)  # the part of the analysis that is meant
    created_at: Mapped[datetime] = mapped_column(default=now)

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


class Model(Base):
    """What a live model should know: a snapshot, and the lessons after it up to ``version``."""

    __tablename__ = "models"
    __table_args__ = (UniqueConstraint("project_id", "scope"),)

    id: Mapped[int] = mapped_column(primary_key=True)
    project_id: Mapped[int] = mapped_column(ForeignKey("projects.id"))
    scope: Mapped[str] = mapped_column(default="")  # empty for the model of the whole project
    version: Mapped[int] = mapped_column(default=0)
    generation: Mapped[int] = mapped_column(default=0)  # counts changes that only a refit can take in
    snapshot_id: Mapped[int | None] = mapped_column(info={"refers": "snapshots"})
    problem: Mapped[str | None]
    changed_at: Mapped[datetime] = mapped_column(default=now, onupdate=now)


class Lesson(Base):
    """One step of a model. Versions are handed out under the model's row lock: in commit order."""

    __tablename__ = "lessons"

    model_id: Mapped[int] = mapped_column(ForeignKey("models.id"), primary_key=True)
    version: Mapped[int] = mapped_column(primary_key=True)
    forget_id: Mapped[int | None] = mapped_column(info={"refers": "revisions"})
    learn_id: Mapped[int | None] = mapped_column(info={"refers": "revisions"})
    is_brief: Mapped[bool | None]


class Unlearnable(Base):
    """A revision that a model failed on, and leaves out."""

    __tablename__ = "unlearnable"

    model_id: Mapped[int] = mapped_column(ForeignKey("models.id"), primary_key=True)
    revision_id: Mapped[int] = mapped_column(ForeignKey("revisions.id"), primary_key=True)
    message: Mapped[str]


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


class Snapshot(Base):
    __tablename__ = "snapshots"
    __table_args__ = ({"sqlite_autoincrement": True},)  # ids are part of model versions: never reuse one

    id: Mapped[int] = mapped_column(primary_key=True)
    model_id: Mapped[int] = mapped_column(ForeignKey("models.id"), index=True)
    version: Mapped[int]
    generation: Mapped[int]
    guides: Mapped[list[str]] = mapped_column(JSON)
    encoder: Mapped[str]  # whose encodings the model takes, if any
    blob_id: Mapped[str] = mapped_column(ForeignKey("blobs.id"))
    trained_at: Mapped[datetime]


class Encoding(Base):
    """A sentence as a frozen encoder sees it, in the .npy format."""

    __tablename__ = "encodings"

    project_id: Mapped[int] = mapped_column(ForeignKey("projects.id"), primary_key=True)
    encoder: Mapped[str] = mapped_column(primary_key=True)
    digest: Mapped[str] = mapped_column(primary_key=True)
    created_at: Mapped[datetime] = mapped_column(default=now)
    vectors: Mapped[bytes]


class Job(Base):
    """Background work. The queue carries only ids, so a lost queue loses nothing."""

    __tablename__ = "jobs"
    __table_args__ = (Index(None, "project_id", "kind", "state"), {"sqlite_autoincrement": True})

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
