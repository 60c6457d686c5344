"""Updating from a file, as a kind of change."""

from collections.abc import Iterator, Mapping
from typing import IO, ClassVar

from sqlalchemy import ColumnElement, Select, exists
from sqlalchemy.orm import Session, aliased

from treegloss.server.changes.interface import CHANGED, KEPT, Applying, Change, Link, Step
from treegloss.server.changes.tables import Preview, Proposal
from treegloss.server.corpus.tables import Item, Revision
from treegloss.server.platform import Access, Cache, Json
from treegloss.server.transfer import uploads
from treegloss.server.transfer.imports.intake import UPDATE, Choices, Intake
from treegloss.server.transfer.updates import histories, judging, moving, staging

READING = 0.3
"""So much of a preview's progress is the reading of its files."""


class Update(Change):
    """Its parameters are the ``name`` of the files, their ``uploads``, and the choices of an upload."""

    verdicts: ClassVar[Mapping[str, str]] = {
        judging.CONFLICT: "Conflicts",
        CHANGED: "Changed",
        judging.FINISHED: "Finished",
        judging.NEW: "New",
        judging.MISSING: "Missing",
        judging.REMOVED: "Removed here",
        KEPT: "Left as they are",
        judging.UNCHANGED: "Unchanged",
    }

    sums_notes = False

    def __init__(self, access: Access, params: Json) -> None:
        super().__init__(access, params)
        self.warnings: list[str] = []
        """Those of reading the files, once the steps have begun."""
        self._staged: list[staging.Staged] = []

    @property
    def title(self) -> str:
        return f"Update from {self.params['name']}"

    @property
    def form(self) -> Link:
        return Link("Choose another file", "transfer.upload", {"purpose": UPDATE})

    def steps(self, cache: Cache, preview: Preview) -> Iterator[Step]:
        """The cursor counts the steps. Each depends on the whole file, so going on means beginning again."""
        if not preview.cursor:
            yield Step([], 1, 0.0)
        files = uploads.opened(self.access, self.params["uploads"])
        with cache.file() as spool, cache.file() as waiting:
            intake = Intake(
                self.access, files, Choices.model_validate(self.params | {"purpose": UPDATE}), spool
            )
            for cursor, (found, fraction) in enumerate(self._stretches(intake, waiting), 2):
                if cursor > preview.cursor:
                    yield Step(found, cursor, fraction)

    def _stretches(self, intake: Intake, spool: IO[bytes]) -> Iterator[tuple[list[judging.Found], float]]:
        for fraction in intake.stretches():
            yield [], READING * fraction
        self.warnings = intake.warnings
        for found, fraction in judging.Judging(intake, self.params["finished"], spool).stretches():
            yield found, READING + (1 - READING) * fraction

    def revisable(self, applying: Applying) -> ColumnElement[bool]:
        """Not what has been given out for blind work, or has a draft of which the preview did not tell.

        An undoing changes the state of no sentence that has been given out or saved by a person since.
        """
        is_told = Proposal.note.endswith(judging.DRAFT)
        is_at_hand = Item.status.in_(moving.AT_HAND) & (is_told | ~histories.HAS_DRAFT)
        if not applying.undone:
            return is_at_hand
        made, later = aliased(Revision), aliased(Revision)
        moved = exists().where(made.item_id == Item.id, made.job_id == applying.undone.id)
        moved = moved.where(made.kind.in_(("import", "withdraw")))
        is_saved = exists().where(later.item_id == made.item_id, later.id > made.id, later.job_id.is_(None))
        return is_at_hand & ~moved.where(Item.wanted.is_not(None) | is_saved.correlate(made)).correlate(Item)

    def prepare(self, applying: Applying) -> None:
        self._staged = [] if applying.undone else staging.stage(self.access, applying)

    def start(self, session: Session, applying: Applying, due: Select) -> set[int | None]:
        self._moving = moving.Moving(session, self.access, applying)
        return self._moving.start(due, self._staged)

    def finish(self, session: Session, applying: Applying) -> Json:
        return self._moving.finish()
