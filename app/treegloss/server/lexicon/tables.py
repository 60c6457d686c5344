"""A project's entries with their history, and the index of the morphemes that link to them."""

from datetime import datetime

from sqlalchemy import ForeignKey, Index, UniqueConstraint
from sqlalchemy.orm import Mapped, mapped_column

from treegloss.glosses.dictionary import LexicalEntry, Sense
from treegloss.glosses.lexicon.usage import Usage
from treegloss.server.platform import Json, now
from treegloss.server.platform.database.columns import PackedJSON
from treegloss.server.platform.tables import Base

_REBUILT = {"info": {"archive": False}}


class EntryRow(Base):
    """An entry. What only the sentences say of it goes when they no longer say it."""

    __tablename__ = "entries"
    __table_args__ = (Index(None, "project_id", "is_present", "sort_key"), {"sqlite_autoincrement": True})

    id: Mapped[int] = mapped_column(primary_key=True)
    project_id: Mapped[int] = mapped_column(ForeignKey("projects.id"))
    is_present: Mapped[bool]  # one that is gone stays for its history
    sort_key: Mapped[bytes]
    tags: Mapped[str]  # its parts of speech, each between line breaks
    search_text: Mapped[str]  # likewise its first gloss and all its other texts, folded
    value: Mapped[Json] = mapped_column(PackedJSON)  # what is written, with what the sentences add
    written: Mapped[Json | None] = mapped_column(PackedJSON)  # as a person or a dictionary gave it
    imported: Mapped[Json | None] = mapped_column(
        PackedJSON
    )  # the latest "file" that had it, and its "entry"


class EntryForm(Base):
    """The key of a headword or an allomorph."""

    __tablename__ = "entry_forms"
    __table_args__ = (Index(None, "project_id", "key"),)

    entry_id: Mapped[int] = mapped_column(ForeignKey("entries.id"), primary_key=True)
    key: Mapped[str] = mapped_column(primary_key=True)
    project_id: Mapped[int] = mapped_column(ForeignKey("projects.id"))


class EntryEdit(Base):
    """A step in the history of what is written of an entry. Append-only."""

    __tablename__ = "entry_edits"

    id: Mapped[int] = mapped_column(primary_key=True)
    entry_id: Mapped[int] = mapped_column(ForeignKey("entries.id"), index=True)
    user_id: Mapped[int | None] = mapped_column(ForeignKey("users.id"))
    job_id: Mapped[int | None] = mapped_column(index=True, info={"refers": "jobs"})  # of its change
    source: Mapped[str]  # the name of the file that brought it
    created_at: Mapped[datetime] = mapped_column(default=now)
    before: Mapped[Json | None] = mapped_column(PackedJSON)
    after: Mapped[Json | None] = mapped_column(PackedJSON)


class UsageRow(Base):
    """One analysis of a morpheme in the sentences that everybody may see."""

    __tablename__ = "usages"
    __table_args__ = (
        UniqueConstraint("project_id", "digest"),
        Index(None, "project_id", "key"),
        Index(None, "entry_id", "uses"),
        _REBUILT,
    )

    id: Mapped[int] = mapped_column(primary_key=True)
    project_id: Mapped[int] = mapped_column(ForeignKey("projects.id"))
    digest: Mapped[str]
    key: Mapped[str]
    entry_id: Mapped[int | None] = mapped_column(info={"refers": "entries"})  # None until it is linked
    uses: Mapped[int]
    value: Mapped[Json]


class Occurrence(Base):
    """How often a revision has a usage."""

    __tablename__ = "occurrences"
    __table_args__ = (Index(None, "revision_id"), _REBUILT)

    usage_id: Mapped[int] = mapped_column(ForeignKey("usages.id"), primary_key=True)
    revision_id: Mapped[int] = mapped_column(primary_key=True, info={"refers": "revisions"})
    uses: Mapped[int]


class WordAnalysis(Base):
    """A segmented word of a revision whose morphemes are in the index."""

    __tablename__ = "word_analyses"
    __table_args__ = (Index(None, "project_id", "word", "cut", "labels"), _REBUILT)

    revision_id: Mapped[int] = mapped_column(primary_key=True, info={"refers": "revisions"})
    number: Mapped[int] = mapped_column(primary_key=True)
    project_id: Mapped[int] = mapped_column(ForeignKey("projects.id"))
    word: Mapped[str]
    cut: Mapped[str]  # its morphemes, in notation
    labels: Mapped[str]  # their glosses and their tags, as JSON by which rows can be grouped


def entry_from(data: Json) -> LexicalEntry:
    """A stored entry, unchecked: a page or a training may read tens of thousands."""
    senses = tuple(Sense(**tupled(sense)) for sense in data.get("senses", ()))
    return LexicalEntry(**tupled(data))._replace(senses=senses)


def optional_entry(data: Json | None) -> LexicalEntry | None:
    return entry_from(data) if data else None


def usage_from(data: Json) -> Usage:
    return Usage(**tupled(data))


def tupled(data: Json) -> Json:
    """Stored fields with tuples for their lists, so that the value which they make can be hashed."""
    return {
        name: tuple(tuple(one) if type(one) is list else one for one in value)
        if type(value) is list
        else value
        for name, value in data.items()
    }
