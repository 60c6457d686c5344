"""Reading what a release holds. As a source of exports, it stands in for the corpus."""

from collections.abc import Collection, Iterable, Sequence, Set
from typing import Any, NamedTuple

from more_itertools import chunked
from sqlalchemy import select
from sqlalchemy.orm import Session

from treegloss.formats.glosses.flextext.merging import Paragraph
from treegloss.server.corpus.originals import Kept
from treegloss.server.platform import Access, Json
from treegloss.server.platform.database.columns import as_packed
from treegloss.server.releases import releases, restricted
from treegloss.server.releases.tables import (
    Release,
    ReleaseAnalysis,
    ReleaseDocument,
    ReleaseOriginal,
    ReleaseSentence,
    Split,
)
from treegloss.server.transfer.exports.selections import ExportRow
from treegloss.server.transfer.exports.sources import BATCH, DocumentFacts, paragraph


class Released(NamedTuple):
    """A sentence of a release, without its analysis."""

    id: int
    analysis_id: int
    document_id: int
    name: str
    split: Split
    sentence_id: int | None
    """In the corpus, unless it has been purged there."""
    wording: str

    def as_row(self) -> ExportRow:
        return ExportRow(self.id, self.analysis_id, self.document_id, self.name, "accepted", None, self.id)


def analyses(session: Session, ids: Iterable[int | None], packed: bool = False) -> dict[int, Any]:
    query = select(
        ReleaseAnalysis.id, as_packed(ReleaseAnalysis.analysis) if packed else ReleaseAnalysis.analysis
    )
    wanted = ReleaseAnalysis.id.in_(set(ids) - {None})
    return dict(session.execute(query.where(wanted)).all())


class Contents:
    def __init__(self, session: Session, release: Release) -> None:
        self._systems = release.writing_systems
        own = select(ReleaseDocument).filter_by(release_id=release.id)
        self.documents = {d.id: DocumentFacts(d.name, d.format, d.size) for d in session.scalars(own)}
        columns = (getattr(ReleaseSentence, name) for name in Released._fields[:-2])
        query = releases.sentences(*columns, ReleaseAnalysis.sentence_id, ReleaseAnalysis.wording)
        query = query.where(ReleaseDocument.release_id == release.id).order_by(ReleaseSentence.id)
        self.sentences = [Released(*row) for row in session.connection().execute(query)]
        self._by_document: dict[int, list[Released]] = {id: [] for id in self.documents}
        for sentence in self.sentences:
            self._by_document[sentence.document_id].append(sentence)

    def header(self, session: Session, document_id: int) -> Json | None:
        return session.scalar(select(ReleaseDocument.header).filter_by(id=document_id))

    def original(self, session: Session, document_id: int) -> Kept | None:
        own = select(*(getattr(ReleaseOriginal, name) for name in Kept._fields))
        row = session.execute(own.filter_by(document_id=document_id)).first()
        return Kept(*row) if row else None

    def analyses(
        self, session: Session, batch: Sequence[ExportRow], packed: bool = False
    ) -> dict[int, tuple[Any, bool]]:
        found = analyses(session, (entry.revision_id for entry in batch), packed)
        return {e.item_id: (found[e.revision_id], True) for e in batch if e.revision_id in found}

    def writing_systems(self, session: Session) -> dict[str, str]:
        return self._systems

    def paragraphs(self, session: Session, documents: Collection[int], but: set[int]) -> set[Paragraph]:
        stored = select(ReleaseDocument.paragraphs).where(ReleaseDocument.id.in_(documents))
        found = {Paragraph(*one) for some in session.scalars(stored) for one in some}
        others = (one.analysis_id for id in documents for one in self._by_document[id] if one.id not in but)
        for ids in chunked(others, BATCH):
            found.update(filter(None, map(paragraph, analyses(session, ids).values())))
        return found

    def in_corpus(self, entries: Sequence[ExportRow]) -> dict[int, int]:
        return {one.id: one.sentence_id for one in self.sentences if one.sentence_id}

    def restricted(self, session: Session, access: Access, sentences: Set[int]) -> Set[int]:
        own = [(one.id, one.sentence_id, one.wording) for one in self.sentences]
        return restricted.among(session, access, own, sentences)
