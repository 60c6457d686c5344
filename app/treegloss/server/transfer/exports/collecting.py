"""Fetching the analyses of an export, a few at a time, with what is to be said of each."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

from more_itertools import sliced
from sqlalchemy import select
from sqlalchemy.orm import Session

from treegloss.errors import UserError
from treegloss.formats import jsonl
from treegloss.formats.base import GUESSED, STATUS
from treegloss.progress import Progress
from treegloss.server.corpus import queries
from treegloss.server.corpus.originals import Fingerprint
from treegloss.server.corpus.tables import CONFIDENTIAL, Item
from treegloss.server.discussion import audience
from treegloss.server.discussion.tables import Comment
from treegloss.server.learning.interface import Models, learning_task
from treegloss.server.learning.tables import model_of
from treegloss.server.platform import Access, Json
from treegloss.server.platform.tables import User
from treegloss.server.transfer.exports.selections import ExportRow
from treegloss.server.transfer.exports.sources import BATCH, Source

FINISHED = ("accepted", "version", "reference")


class Collector:
    def __init__(
        self,
        access: Access,
        models: Models,
        source: Source,
        entries: Sequence[ExportRow],
        format: str,
        progress: Progress,
        guess: bool = False,
        details: bool = False,
    ) -> None:
        self.access, self.source, self._models, self._progress = access, source, models, progress
        self.guesses, self._details = guess, details
        self._task, self._done, self._total = learning_task(access.project.task), 0, len(entries)
        self._is_mixed = len({entry.status for entry in entries} - {"version"}) > 1
        self._names_people = details or len({e.user_id for e in entries if e.status == "version"}) > 1
        self._format, self._is_ours = format, format in (jsonl.FORMAT.name, jsonl.GLOSS_FORMAT.name)
        with access.read() as session:
            self._people = {user.id: user.name for user in session.scalars(select(User))}
        self.guessed: set[int] = set()
        self.bare: set[int] = set()
        """The items in which the model had a hand."""

    def _tells_status(self, in_original: bool) -> bool:
        """In the file that they came from, a status would change every sentence. So it must be asked for."""
        is_due = not in_original or self.guesses or self._is_ours
        return self._details or (self._is_mixed and is_due)

    def are_as_stored(self, entries: Sequence[ExportRow], fingerprint: str) -> bool:
        """Whether these are the sentences that had this fingerprint, and nothing is to be said of them."""
        is_guessed = self.guesses and any(entry.status not in FINISHED for entry in entries)
        if self._tells_status(in_original=True) or self._names_people or is_guessed:
            return False
        own, bare = Fingerprint(), set()
        for batch in sliced(entries, BATCH):
            with self.access.read() as session:
                found = self.source.analyses(session, batch, packed=True)
            for entry in batch:
                packed, is_analysed = found.get(entry.item_id, (b"", False))
                own.add(entry.name, bytes(packed))
                bare.update([entry.item_id] * (not is_analysed and entry.status not in FINISHED))
        if is_same := str(own) == fingerprint:
            self.bare |= bare
            self._advance(len(entries))
        return is_same

    def _advance(self, count: int) -> None:
        self._done += count
        stage = "Analysing sentences" if self.guesses else "Collecting sentences"
        self._progress(stage, min(self._done / self._total, 1.0))

    def values(self, entries: Sequence[ExportRow], in_original: bool = False) -> Iterator[Any]:
        """The values to write in one file. No transaction stays open meanwhile.

        For the file that they came from they get no ids or statuses, unless that is in our own format.
        """
        names_all = not in_original or self._is_ours
        tells_status = self._tells_status(in_original)
        sizes, known = Counter(entry.document_id for entry in entries), self.source.documents
        as_they_came = {id for id in sizes if (known[id].format, known[id].size) == (self._format, sizes[id])}
        for batch in sliced(entries, BATCH):
            with self.access.read() as session:
                found = self.source.analyses(session, batch)
                comments = _comments(session, self.access, batch) if self._details else {}
            for entry in batch:
                if entry.item_id not in found:
                    raise UserError(
                        "Sentences were deleted while the file was being written. Ask for it again."
                    )
                value = self._value(
                    entry, *found[entry.item_id], comments.get(entry.item_id, []), tells_status
                )
                # A whole file that had no ids goes back without the numbers that its sentences got here.
                is_unnamed = not value.id and (entry.document_id in as_they_came or not names_all)
                yield value._replace(id="" if is_unnamed else entry.name)
                self._advance(1)

    def _value(
        self, entry: ExportRow, analysis: Json, is_analysed: bool, comments: list[str], tells_status: bool
    ) -> Any:
        value, is_finished = self._task.value(analysis), entry.status in FINISHED
        if not (is_finished or (is_analysed and self._task.is_analysed(analysis))):
            self.bare.add(entry.item_id)
        if self.guesses and not is_finished:
            with self._models.use(self.access.project.id, self._task.words(analysis)) as live:
                is_analysed = is_analysed and self._task.is_analysed(analysis)
                guessed = self._task.guessed(self.access, analysis, is_analysed, live)
            if guessed != value:
                self.guessed.add(entry.item_id)
            value = guessed
        said = []
        if tells_status or (self._is_mixed and STATUS in dict(value.meta)):
            said.append((STATUS, "accepted" if is_finished else entry.status))
        if self._names_people and is_finished and entry.user_id:
            said.append(("annotator", self._people[entry.user_id]))
        if comments:
            said.append(("discussion", " | ".join(comments)))
        outdated = {name for name, _ in said}
        if is_finished:
            outdated |= {GUESSED} | ({STATUS} if dict(value.meta).get(STATUS) != "accepted" else set())
        meta = (*(pair for pair in value.meta if pair[0] not in outdated), *said)
        return value._replace(meta=meta)


def _comments(session: Session, access: Access, batch: Sequence[ExportRow]) -> dict[int, list[str]]:
    """What was said on each item and, once blind work on it has ended, on its annotators' copies."""
    found: dict[int, list[str]] = {}
    ids = {entry.item_id for entry in batch}
    rows = select(Item.id).where(Item.id.in_(ids) | (Item.original_id.in_(ids) & (Item.kind == "blind")))
    query = audience.joined(select(Comment, audience.Sentence.id, audience.Sentence.status), Comment.item_id)
    query = query.where(Comment.item_id.in_(rows), Comment.text != "")
    query = query.where(audience.readable(access.user_id, [access])).order_by(Comment.id)
    for comment, sentence_id, status in session.execute(query):
        for item_id in {comment.item_id} if status in CONFIDENTIAL else {comment.item_id, sentence_id}:
            found.setdefault(item_id, []).append(f"{comment.user.name}: {' '.join(comment.text.split())}")
    return found


def require_model(access: Access) -> None:
    """Make sure that there is a model."""
    known = queries.accepted(access.project.id).with_only_columns(Item.id).order_by(None)
    with access.read() as session:
        if not session.scalar(known.limit(1)):
            raise UserError(
                "The model has nothing to go on yet. Import a seed, or accept some sentences first."
            )
        model = model_of(session, access.project.id)
    if model.generation and not model.snapshot_id:
        raise UserError(
            "The model is still being trained. Try again when the overview says that it is ready."
        )
