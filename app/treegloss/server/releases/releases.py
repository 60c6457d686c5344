"""A project's releases, and the notes of each."""

from datetime import datetime
from typing import Any

from pydantic import Field
from sqlalchemy import ColumnElement, Select, select
from sqlalchemy.orm import Session

from treegloss.errors import NotFound, UserError
from treegloss.server.platform import Access, Permission, events, names
from treegloss.server.platform.answers import Named
from treegloss.server.releases.tables import (
    BySplit,
    Difference,
    Release,
    ReleaseAnalysis,
    ReleaseDocument,
    ReleaseSentence,
)

KIND = "release"
"""The job that makes a release. Whatever removes the rows of one takes its turn."""
EXPORT_KIND = "release export"
MAX_NOTES = 20_000


class ReleaseOut(Named):
    notes: str
    created_at: datetime
    amended_at: datetime | None = Field(description="When an erased person's name was last taken out of it")
    has_seed: bool
    dev: float = Field(description="The percentage that was asked for")
    test: float
    counts: BySplit
    previous: Named | None = Field(description="The release that it is compared with")
    differences: dict[Difference, int]
    omissions: list[str] = Field(description="What the project had besides, at that moment")

    def total(self, noun: str = "sentence") -> int:
        return sum(counts.get(noun, 0) for counts in self.counts.values())


def is_available() -> ColumnElement[bool]:
    return (Release.state == "made") & Release.deleted_at.is_(None)


def available(project_id: int) -> Select[Release]:
    """The releases that are whole and not deleted, the newest first."""
    return select(Release).filter_by(project_id=project_id).where(is_available()).order_by(Release.id.desc())


def sentences(*columns: Any) -> Select:
    """A query over the sentences of all releases, with their documents and analyses."""
    return select(*columns).select_from(ReleaseSentence).join(ReleaseDocument).join(ReleaseAnalysis)


def get(session: Session, access: Access, release_id: int) -> Release:
    access.require(Permission.EXPORT)
    if release := session.scalar(available(access.project.id).filter_by(id=release_id)):
        return release
    raise NotFound("This project has no such release.")


def describe(session: Session, release: Release) -> ReleaseOut:
    previous = session.get(Release, release.previous_id) if release.previous_id else None
    own = {name: getattr(release, name) for name in ReleaseOut.model_fields.keys() - {"previous"}}
    return ReleaseOut(**own, previous=Named.model_validate(previous) if previous else None)


def listed(access: Access) -> list[ReleaseOut]:
    with access.read(Permission.EXPORT) as session:
        return [describe(session, one) for one in session.scalars(available(access.project.id)).all()]


def described(access: Access, release_id: int) -> ReleaseOut:
    with access.read() as session:
        return describe(session, get(session, access, release_id))


def check_name(session: Session, project_id: int, name: str) -> str:
    """The name, if no release has it."""
    name, taken = names.checked(name), available(project_id).with_only_columns(Release.name)
    if names.key(name) in map(names.key, session.scalars(taken)):
        raise UserError(f"There is already a release named “{name}”.")
    return name


def change_notes(access: Access, release_id: int, notes: str) -> ReleaseOut:
    """Replace the notes, which are all of a release that can be edited."""
    with access.write(Permission.MANAGE) as session:
        release = get(session, access, release_id)
        release.notes = check_notes(notes)
        record(session, access, release, "notes")
        return describe(session, release)


def check_notes(notes: str) -> str:
    notes = "\n".join(notes.strip().splitlines())
    if len(notes) > MAX_NOTES:
        raise UserError(f"The notes can have at most {MAX_NOTES:,} characters.")
    return notes


def record(session: Session, access: Access, release: Release, action: str) -> None:
    data = {"action": action, "release": release.id, "name": release.name}
    events.record(session, access, "corpus_release", data=data)
