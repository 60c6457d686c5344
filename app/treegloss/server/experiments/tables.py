"""The tables of timed studies. An arm is one annotator under one condition, and has a child project."""

from datetime import datetime

from sqlalchemy import JSON, ForeignKey, UniqueConstraint
from sqlalchemy.orm import Mapped, mapped_column, relationship

from treegloss.server.platform import Json, now
from treegloss.server.platform.database.columns import PackedJSON
from treegloss.server.platform.tables import Base, User

UNDER_WAY = ("running", "paused")
TAKING_PART = ("invited", "consented")


class Study(Base):
    __tablename__ = "studies"
    __table_args__ = ({"sqlite_autoincrement": True},)

    id: Mapped[int] = mapped_column(primary_key=True)
    project_id: Mapped[int] = mapped_column(ForeignKey("projects.id"), index=True)
    name: Mapped[str]
    design: Mapped[Json]
    consent: Mapped[str]
    state: Mapped[str] = mapped_column(default="draft")  # draft, starting, running, paused, ended, deleted
    problem: Mapped[str | None]  # why it could not start
    created_at: Mapped[datetime] = mapped_column(default=now)
    started_at: Mapped[datetime | None]
    ended_at: Mapped[datetime | None]


class StudyDocument(Base):
    """A document of the project that a study takes its sentences from."""

    __tablename__ = "study_documents"

    study_id: Mapped[int] = mapped_column(ForeignKey("studies.id"), primary_key=True)
    part: Mapped[str] = mapped_column(primary_key=True)  # seed, pool or test
    document_id: Mapped[int] = mapped_column(primary_key=True, info={"refers": "documents"})


class StudySentence(Base):
    """A sentence as it was when the study started. Later changes to the project do not reach it."""

    __tablename__ = "study_sentences"

    study_id: Mapped[int] = mapped_column(ForeignKey("studies.id"), primary_key=True)
    part: Mapped[str] = mapped_column(primary_key=True)
    number: Mapped[int] = mapped_column(primary_key=True)  # in reading order, from 0 in each part
    name: Mapped[str]
    is_reference: Mapped[bool]  # whether the analysis is one to compare with, or only words
    analysis: Mapped[Json] = mapped_column(PackedJSON)


class Participant(Base):
    __tablename__ = "study_participants"

    study_id: Mapped[int] = mapped_column(ForeignKey("studies.id"), primary_key=True)
    number: Mapped[int] = mapped_column(primary_key=True)  # from 0; it decides order and random draws
    user_id: Mapped[int | None] = mapped_column(ForeignKey("users.id"), index=True)  # gone once erased
    state: Mapped[str] = mapped_column(default="invited")  # invited, consented, declined, withdrawn, erased
    consented_at: Mapped[datetime | None]
    left_at: Mapped[datetime | None]
    attributes: Mapped[Json | None] = mapped_column(JSON(none_as_null=True))  # as the researcher gives them
    answers: Mapped[Json | None] = mapped_column(
        JSON(none_as_null=True)
    )  # to each questionnaire, by its occasion

    user: Mapped[User | None] = relationship(lazy="joined")


class Arm(Base):
    __tablename__ = "study_arms"
    __table_args__ = (UniqueConstraint("study_id", "participant", "condition"),)

    project_id: Mapped[int] = mapped_column(ForeignKey("projects.id"), primary_key=True)  # the child
    study_id: Mapped[int] = mapped_column(ForeignKey("studies.id"))
    participant: Mapped[int]
    condition: Mapped[str]


class StudyBatch(Base):
    """An arm's sentences of one round. Round 0 is the seed, which is finished from the start."""

    __tablename__ = "study_batches"

    project_id: Mapped[int] = mapped_column(ForeignKey("projects.id"), primary_key=True)
    round: Mapped[int] = mapped_column(primary_key=True)
    document_id: Mapped[int] = mapped_column(ForeignKey("documents.id"))
    started_at: Mapped[datetime | None]
    finished_at: Mapped[datetime | None]
    evaluated_at: Mapped[datetime | None]
    scores: Mapped[Json | None] = mapped_column(PackedJSON, deferred=True)  # of the model after this round


class StudyItem(Base):
    """Which sentence of the pool an arm's item is. Only this table knows, so repeats are unmarked."""

    __tablename__ = "study_items"

    item_id: Mapped[int] = mapped_column(ForeignKey("items.id"), primary_key=True)
    project_id: Mapped[int] = mapped_column(ForeignKey("projects.id"), index=True)
    round: Mapped[int]
    sentence: Mapped[int]
    bits: Mapped[float]  # the model's uncertainty when it was chosen, if the selection asked


class StudyReport(Base):
    """The report as it was last built under each clock, and a digest of the data that it was built from."""

    __tablename__ = "study_reports"
    __table_args__ = ({"info": {"archive": False}},)

    study_id: Mapped[int] = mapped_column(ForeignKey("studies.id"), primary_key=True)
    digest: Mapped[str]
    built_at: Mapped[datetime]
    report: Mapped[Json] = mapped_column(PackedJSON)
