"""The tables of releases. They hold copies, so that nothing which happens to the corpus reaches them."""

from datetime import datetime
from typing import Literal

from sqlalchemy import JSON, ForeignKey
from sqlalchemy.orm import Mapped, mapped_column

from treegloss.server.platform import Json, now
from treegloss.server.platform.database.columns import AnyText, PackedJSON
from treegloss.server.platform.tables import Base

Split = Literal["train", "dev", "test", "aside"]
"""A sentence that would join two of the three splits is set aside."""
Difference = Literal["new", "changed", "removed"]
State = Literal["making", "stopped", "made", "purged"]
BySplit = dict[Split, dict[str, int]]


class Release(Base):
    """The corpus at one moment. Its rows are written in many transactions, and count once it is ``made``.

    A deleted one leaves its row and its placements when it is purged, so that the splits stay as they were.
    """

    __tablename__ = "releases"
    __table_args__ = ({"sqlite_autoincrement": True},)

    id: Mapped[int] = mapped_column(primary_key=True)
    project_id: Mapped[int] = mapped_column(ForeignKey("projects.id"), index=True)
    name: Mapped[str]
    notes: Mapped[str]
    state: Mapped[State] = mapped_column(AnyText)
    job_id: Mapped[int | None] = mapped_column(info={"refers": "jobs"})
    previous_id: Mapped[int | None] = mapped_column(info={"refers": "releases"})  # that it is compared with
    has_seed: Mapped[bool]
    dev: Mapped[float]  # the percentages that were asked for
    test: Mapped[float]
    counts: Mapped[BySplit] = mapped_column(JSON, default=dict)  # by their nouns
    differences: Mapped[dict[Difference, int]] = mapped_column(JSON, default=dict)
    omissions: Mapped[list[str]] = mapped_column(JSON, default=list)
    labels: Mapped[dict[str, dict[str, dict[Split, int]]]] = mapped_column(
        PackedJSON, default=dict, deferred=True
    )  # by tier and label
    writing_systems: Mapped[dict[str, str]] = mapped_column(JSON, default=dict)  # for FLEx
    created_at: Mapped[datetime] = mapped_column(default=now)
    amended_at: Mapped[datetime | None]  # when an erased person's name was last taken out of it
    deleted_at: Mapped[datetime | None]


class ReleaseDocument(Base):
    __tablename__ = "release_documents"

    id: Mapped[int] = mapped_column(primary_key=True)
    release_id: Mapped[int] = mapped_column(ForeignKey("releases.id"), index=True)
    source_id: Mapped[int | None] = mapped_column(ForeignKey("documents.id"), index=True)  # until purged
    name: Mapped[str]
    format: Mapped[str]
    size: Mapped[int]  # with the sentences that were not released
    counts: Mapped[BySplit] = mapped_column(JSON, default=dict)
    header: Mapped[Json] = mapped_column(PackedJSON, deferred=True)
    paragraphs: Mapped[list[tuple[str, str, int]]] = mapped_column(
        PackedJSON, deferred=True
    )  # in FLEx, of the sentences that were not released


class ReleaseOriginal(Base):
    """The files from which a release's document came. See ``originals.Kept``."""

    __tablename__ = "release_originals"

    id: Mapped[int] = mapped_column(primary_key=True)
    document_id: Mapped[int] = mapped_column(ForeignKey("release_documents.id"), index=True)
    blob_id: Mapped[str] = mapped_column(ForeignKey("blobs.id"))
    files: Mapped[list[Json]] = mapped_column(PackedJSON)
    fingerprint: Mapped[str]


class ReleaseAnalysis(Base):
    """A copy of an accepted analysis. Releases share it for as long as the sentence stays the same."""

    __tablename__ = "release_analyses"

    id: Mapped[int] = mapped_column(primary_key=True)
    project_id: Mapped[int] = mapped_column(ForeignKey("projects.id"), index=True)
    sentence_id: Mapped[int | None] = mapped_column(ForeignKey("items.id"), index=True)  # until purged
    user_id: Mapped[int | None] = mapped_column(ForeignKey("users.id"), index=True)  # its author
    wording: Mapped[str]  # see splits.wording
    analysis: Mapped[Json] = mapped_column(PackedJSON)


class ReleaseSentence(Base):
    """A sentence of a release. The ids are in reading order."""

    __tablename__ = "release_sentences"

    id: Mapped[int] = mapped_column(primary_key=True)
    document_id: Mapped[int] = mapped_column(ForeignKey("release_documents.id"), index=True)
    analysis_id: Mapped[int] = mapped_column(ForeignKey("release_analyses.id"), index=True)
    name: Mapped[str]
    split: Mapped[Split] = mapped_column(AnyText)


class ReleaseDifference(Base):
    """A sentence that is not as it was in the previous release. An analysis goes with its last release."""

    __tablename__ = "release_differences"

    id: Mapped[int] = mapped_column(primary_key=True)
    release_id: Mapped[int] = mapped_column(ForeignKey("releases.id"), index=True)
    kind: Mapped[Difference] = mapped_column(AnyText)
    document: Mapped[str]
    name: Mapped[str]
    old_name: Mapped[str | None]
    split: Mapped[Split] = mapped_column(AnyText)
    old_split: Mapped[Split | None] = mapped_column(AnyText)
    before_id: Mapped[int | None] = mapped_column(ForeignKey("release_analyses.id"), index=True)
    after_id: Mapped[int | None] = mapped_column(ForeignKey("release_analyses.id"), index=True)


class Placement(Base):
    """The split in which a sentence, or a wording of it, was first released."""

    __tablename__ = "placements"

    id: Mapped[int] = mapped_column(primary_key=True)
    release_id: Mapped[int] = mapped_column(ForeignKey("releases.id"), index=True)
    sentence_id: Mapped[int | None] = mapped_column(ForeignKey("items.id"), index=True)  # until purged
    wording: Mapped[str]
    split: Mapped[Split] = mapped_column(AnyText)
