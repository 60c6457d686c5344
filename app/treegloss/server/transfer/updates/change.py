"""Updating from a file, as a kind of change."""

from collections import Counter
from collections.abc import Hashable, Iterator, Mapping
from contextlib import suppress
from itertools import count
from typing import IO, ClassVar

from sqlalchemy import ColumnElement, Select, exists, select
from sqlalchemy.orm import Session, aliased

from treegloss.errors import UserError
from treegloss.progress import quietly
from treegloss.server.changes.interface import CHANGED, KEPT, Applying, Change, Link, Step
from treegloss.server.changes.tables import Preview, Proposal
from treegloss.server.corpus.tables import Item, Revision
from treegloss.server.platform import Access, Cache, Json
from treegloss.server.transfer import uploads
from treegloss.server.transfer.imports import inherited
from treegloss.server.transfer.imports.intake import UPDATE, Choices, Intake
from treegloss.server.transfer.updates import adopting, glossed, histories, judging, moving, staging
from treegloss.tiers.declaration import Tier

READING = 0.3
"""So much of a preview's progress is the reading of its files."""
BEGINNING_SECONDS = 0.15
"""The files are read for so long before the preview's first page."""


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
        judging.NEWER: "Newer here",
        judging.UNCHANGED: "Unchanged",
    }

    sums_notes = False
    brings_tiers = True

    def __init__(self, access: Access, params: Json) -> None:
        super().__init__(access, params)
        self.warnings: list[str] = []
        """Those of reading the files, once the steps have begun."""
        self._staged: list[staging.Staged] = []
        self._files: list[adopting.Candidate] = []

    @property
    def title(self) -> str:
        return f"Update from {self.params['name']}"

    @property
    def form(self) -> Link:
        return Link("Update from something else", "transfer.upload", {"purpose": UPDATE})

    def steps(self, cache: Cache, preview: Preview) -> Iterator[Step]:
        """Each depends on the whole file, so going on means beginning again, and passing over what is stored.

        That goes by sentence, because one that was saved meanwhile may now come in another step.
        """
        cursors, reached = count(preview.cursor + 1), preview.fraction
        if not preview.cursor:
            yield Step(self._beginning(cache), next(cursors), 0.0)
        proposed = select(Proposal.item_id, Proposal.note, Proposal.extra).filter_by(preview_id=preview.id)
        with self.access.read() as session:
            stored = Counter(_identity(*row) for row in session.execute(proposed))
        with cache.file() as spool, cache.file() as waiting:
            for found, fraction in self._stretches(self._intake(spool), waiting):
                new = []
                for subject, outcome in found:
                    stored[key := _identity(subject.item_id, outcome.note, outcome.extra)] -= 1
                    if stored[key] < 0:
                        new.append((subject, outcome))
                if new or fraction > reached:
                    yield Step(new, next(cursors), max(fraction, reached))

    def _intake(self, spool: IO[bytes]) -> Intake:
        files = uploads.opened(self.access, self.params["uploads"])
        return Intake(self.access, files, Choices.model_validate(self.params | {"purpose": UPDATE}), spool)

    def _judging(self, intake: Intake, spool: IO[bytes]) -> judging.Judging:
        kind = glossed.GlossedJudging if intake.is_over_glosses else judging.Judging
        return kind(intake, self.params["finished"], spool)

    def _beginning(self, cache: Cache) -> list[judging.Found]:
        """What can be shown of a long file before it has been read. A short one needs no such step."""
        with cache.file() as spool, cache.file() as waiting:
            if (intake := self._intake(spool)).read(quietly, BEGINNING_SECONDS):
                return []
            return self._judging(intake, waiting).beginning()

    def _stretches(self, intake: Intake, spool: IO[bytes]) -> Iterator[tuple[list[judging.Found], float]]:
        for fraction in intake.stretches():
            yield [], READING * fraction
        self.warnings = intake.warnings
        for found, fraction in self._judging(intake, spool).stretches():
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

    def declarations(self, cache: Cache) -> list[Tier]:
        """The uploads may have been discarded since the preview."""
        with suppress(UserError), cache.file() as spool:
            (intake := self._intake(spool)).read(quietly)
            return list(intake.tiers)
        return []

    def prepare(self, applying: Applying) -> None:
        self._staged = [] if applying.undone else staging.stage(self.access, applying)
        with suppress(UserError), applying.cache.file() as spool:
            self._files = [] if applying.undone else adopting.candidates(self._intake(spool))

    def start(self, session: Session, applying: Applying, due: Select) -> set[int | None]:
        self._moving = moving.Moving(session, self.access, applying)
        return self._moving.start(due, self._staged)

    def finish(self, session: Session, applying: Applying) -> Json:
        result = self._moving.finish()
        if applying.undone:
            adopting.give_up(session, applying.undone.id)
        adopting.adopt(session, applying.job.id, self._files)
        inherited.mark(session, self.access)
        return result


def _identity(item_id: int | None, note: str, extra: Json) -> Hashable:
    """What a proposal is about. A new sentence goes by its number in the file."""
    return item_id, note == judging.AGAIN, extra.get("number")
