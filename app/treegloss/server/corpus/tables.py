"""The tables of the corpus. Analyses and drafts are opaque JSON here: only a task knows their shape."""

from datetime import datetime
from enum import StrEnum
from typing import Any

from sqlalchemy import (
    JSON,
    BigInteger,
    ColumnElement,
    Dialect,
    ForeignKey,
    Index,
    Text,
    TypeDecorator,
    UniqueConstraint,
    text,
)
from sqlalchemy.ext.hybrid import hybrid_property
from sqlalchemy.orm import Mapped, mapped_column, relationship

from treegloss.server.platform import Json, now
from treegloss.server.platform.database.columns import PackedJSON
from treegloss.server.platform.tables import Base, User


class Origin(Base):
    """What a document keeps of its file."""

    __tablename__ = "origins"

    document_id: Mapped[int] = mapped_column(ForeignKey("documents.id"), primary_key=True)
    fingerprint: Mapped[str]  # of the sentences as they were read, so the same however the file was saved
    annotator_id: Mapped[int | None] = mapped_column(info={"refers": "users"})  # whose work it is
    header: Mapped[Json] = mapped_column(PackedJSON, deferred=True)  # what it said outside its sentences
    media: Mapped[list[str]] = mapped_column(JSON)  # the recordings that its sentences name


class KeptOriginal(Base):
    """The files from which a document came, or by which it was updated. See ``originals.Kept``."""

    __tablename__ = "originals"

    id: Mapped[int] = mapped_column(primary_key=True)
    document_id: Mapped[int] = mapped_column(ForeignKey("documents.id"), index=True)
    blob_id: Mapped[str] = mapped_column(ForeignKey("blobs.id"))
    files: Mapped[list[Json]] = mapped_column(PackedJSON)
    fingerprint: Mapped[str]
    job_id: Mapped[int | None] = mapped_column(info={"refers": "jobs"})  # of the update that brought them


class Recording(Base):
    __tablename__ = "recordings"
    __table_args__ = (UniqueConstraint("document_id", "key"), {"sqlite_autoincrement": True})

    id: Mapped[int] = mapped_column(primary_key=True)
    document_id: Mapped[int] = mapped_column(ForeignKey("documents.id"))
    key: Mapped[str]  # empty if it serves the whole document, else the name by which sentences ask for it
    name: Mapped[str]
    media_type: Mapped[str]
    size: Mapped[int] = mapped_column(BigInteger)
    blob_id: Mapped[str] = mapped_column(ForeignKey("blobs.id"))
    created_at: Mapped[datetime] = mapped_column(default=now)


class Segment(Base):
    """A part of the search index: some sentences as they were. What has changed since is passed over."""

    __tablename__ = "search_segments"
    __table_args__ = ({"info": {"archive": False, "backup": False}},)

    blob_id: Mapped[str] = mapped_column(ForeignKey("blobs.id"), primary_key=True)
    project_id: Mapped[int] = mapped_column(ForeignKey("projects.id"), index=True)


class Status(StrEnum):
    """The states of a sentence and of a copy. ``lifecycle.transitions`` leads from one to another."""

    OPEN = "open"
    SKIPPED = "skipped"
    RETURNED = "returned"
    """Accepted once, and now back with its author, for whom it is kept."""
    BLIND = "blind"
    """Several people are annotating it, each in a copy."""
    SEALED = "sealed"
    """It has all its versions. Until its batch is finished, only adjudicators see them."""
    REVIEW = "review"
    """It has all its versions, and everybody sees them."""
    ACCEPTED = "accepted"
    REPLACED = "replaced"
    """Split or joined or, if nothing has replaced it, deleted by hand or by an update from a file."""
    REFERENCE = "reference"
    """A known answer, and no part of the corpus."""

    @property
    def listed(self) -> "Status":
        """What lists, counts, downloads and the API call it."""
        return {Status.RETURNED: Status.OPEN, Status.SEALED: Status.REVIEW}.get(self, self)


TO_DO = (Status.OPEN, Status.SKIPPED, Status.RETURNED)
"""It waits for one annotator."""

UNFINISHED = (*TO_DO, Status.BLIND)
"""It waits for any number of annotators."""

TO_ADJUDICATE = (Status.SEALED, Status.REVIEW)

CONFIDENTIAL = (Status.BLIND, Status.SEALED)
"""Its annotators must not see each other's work."""

SHARED = (Status.BLIND, *TO_ADJUDICATE)
"""The work on it is in its copies."""


def listed_as(name: str) -> list[Status]:
    return [status for status in Status if status.listed == name]


class StatusText(TypeDecorator[Status]):
    impl = Text
    cache_ok = True

    def process_result_value(self, value: str | None, dialect: Dialect) -> Status | None:
        return None if value is None else Status(value)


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
    status: Mapped[Status] = mapped_column(StatusText)
    revision_id: Mapped[int | None] = mapped_column(info={"refers": "revisions"})  # the newest
    replaced_by: Mapped[int | None] = mapped_column(info={"refers": "items"})
    # For a further part of a split sentence, the first one, which ``replaced_by`` names.
    first_part_id: Mapped[int | None] = mapped_column(info={"refers": "items"})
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
        """Whether a sentence is accepted, and the model has not had to forget it for a second annotator."""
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
    kind: Mapped[str]  # one of ``revisions.BY_PEOPLE``, reinstate, undo, or the kind of a change to many
    job_id: Mapped[int | None] = mapped_column(info={"refers": "jobs"})  # of the change to many that made it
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
