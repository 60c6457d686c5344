"""Reading the corpus at one moment, for a release. The analyses wait in a file meanwhile."""

import pickle
from collections import defaultdict
from collections.abc import Iterator
from typing import IO, Any, NamedTuple

from sqlalchemy import select
from sqlalchemy.orm import Session

from treegloss import formats
from treegloss.errors import UserError
from treegloss.progress import Progress
from treegloss.server.corpus import queries
from treegloss.server.corpus.tables import Item, Revision, Status
from treegloss.server.platform import Access, Json, now
from treegloss.server.platform.database.columns import Packed, as_packed
from treegloss.server.releases import releases, splits
from treegloss.server.releases.contents import Contents
from treegloss.server.releases.tables import Placement, Release
from treegloss.server.transfer.exports import omissions
from treegloss.server.transfer.exports.selections import ExportRow, Selection
from treegloss.server.transfer.exports.sources import BATCH, Corpus


class Accepted(NamedTuple):
    id: int
    document_id: int
    name: str
    user_id: int | None
    wording: str

    def as_row(self) -> ExportRow:
        return ExportRow(self.id, None, self.document_id, self.name, "accepted", None, self.id)


class Moment:
    """All that a release is made from, as one view of the database has it."""

    def __init__(self, access: Access, has_seed: bool, spool: IO[bytes], progress: Progress) -> None:
        self._spool, project_id = spool, access.project.id
        self.time = now()
        self.sentences: list[Accepted] = []
        with access.read() as session:
            progress("Reading the corpus", 0.0)
            self._read(session, project_id, has_seed)
            if not self.sentences:
                besides = "" if has_seed else " besides the seed"
                raise UserError(f"There is nothing to release: no sentence is accepted{besides}.")
            corpus = Corpus(session, project_id)
            self.documents = self._documents(session, corpus, access.project.task == formats.GLOSSES)
            """The columns of the release's documents, by the ids of the corpus's."""
            self.originals = {id: corpus.original(session, id) for id in self.documents}
            self.writing_systems = corpus.writing_systems(session)
            rows = [sentence.as_row() for sentence in self.sentences]
            self.omissions = list(map(str, omissions.find(session, project_id, Selection(), rows)))
            self.ledger = _ledger(session, project_id)
            previous = session.scalar(releases.available(project_id).limit(1))
            self.previous_id = previous.id if previous else None
            self.previous = Contents(session, previous) if previous else None

    def _read(self, session: Session, project_id: int, has_seed: bool) -> None:
        """An analysis that stands during further blind work is accepted, whoever makes the release."""
        columns = Item.id, Item.document_id, Item.name, Revision.user_id, Item.words
        query = select(*columns, as_packed(Revision.analysis))
        query = query.join(Revision, Revision.id == Item.revision_id).order_by(*queries.READING_ORDER)
        query = query.where(queries.in_project(project_id), Item.is_accepted)
        query = query if has_seed else query.where(~queries.IS_SEED)
        for rows in session.connection().execute(query.execution_options(yield_per=BATCH)).partitions():
            self.sentences += (Accepted._make((*row[:4], splits.wording(row.words))) for row in rows)
            pickle.dump([bytes(row[-1]) for row in rows], self._spool)

    def _documents(self, session: Session, corpus: Corpus, is_glossed: bool) -> dict[int, Json]:
        released = defaultdict(set)
        for sentence in self.sentences:
            released[sentence.document_id].add(sentence.id)
        return {
            id: corpus.documents[id]._asdict()
            | {
                "source_id": id,
                "header": Packed.from_value(corpus.header(session, id) or {}),
                "paragraphs": sorted(corpus.paragraphs(session, [id], ids)) if is_glossed else [],
            }
            for id, ids in released.items()
        }

    def batches(self) -> Iterator[list[tuple[Accepted, Packed]]]:
        """The sentences in reading order, with their analyses as they were stored."""
        self._spool.seek(0)
        start = 0
        while start < len(self.sentences):
            packed = pickle.load(self._spool)
            yield list(zip(self.sentences[start : start + len(packed)], map(Packed, packed), strict=True))
            start += len(packed)


def _ledger(session: Session, project_id: int) -> splits.Ledger:
    connection, ours = session.connection(), Item.project_id == project_id
    origins: dict[Any, list[int]] = defaultdict(list)
    for id, first in connection.execute(
        select(Item.id, Item.replaced_by).where(ours, Item.status == Status.REPLACED)
    ):
        origins[first].append(id)
    further = select(Item.id, Item.first_part_id).where(ours, Item.first_part_id.is_not(None))
    for id, first in connection.execute(further):
        origins[id] = origins[first]
    placements = select(Placement.sentence_id, Placement.wording, Placement.split).join(Release)
    placements = placements.where(Release.project_id == project_id, Release.state.in_(("made", "purged")))
    return splits.Ledger(connection.execute(placements), origins)
