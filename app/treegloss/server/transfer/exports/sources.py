"""Where the sentences of a file come from: the corpus as it is, or a copy of it that was kept."""

from collections.abc import Collection, Mapping, Sequence, Set
from typing import Any, NamedTuple, Protocol

from more_itertools import chunked
from sqlalchemy import func, select
from sqlalchemy.orm import Session

from treegloss.formats.glosses import flextext
from treegloss.formats.glosses.flextext import fitting, merging
from treegloss.formats.glosses.flextext.merging import Paragraph
from treegloss.server.corpus import originals
from treegloss.server.corpus.originals import Kept
from treegloss.server.corpus.tables import Document, Item, Origin, Revision, Status
from treegloss.server.platform import Access, Json
from treegloss.server.platform.database.columns import as_packed
from treegloss.server.platform.tables import Project
from treegloss.server.projects.languages import languages_of
from treegloss.server.transfer.exports.selections import ExportRow

BATCH = 250


class DocumentFacts(NamedTuple):
    name: str
    format: str
    size: int
    """How many sentences it has, whatever their status, but for those that were removed."""


class Source(Protocol):
    """All that a file's content depends on, besides its rows."""

    @property
    def documents(self) -> Mapping[int, DocumentFacts]: ...

    def header(self, session: Session, document_id: int) -> Json | None:
        """What the document's file said outside its sentences."""

    def original(self, session: Session, document_id: int) -> Kept | None:
        """The files from which the document came."""

    def analyses(
        self, session: Session, batch: Sequence[ExportRow], packed: bool = False
    ) -> dict[int, tuple[Any, bool]]:
        """The analyses by item, as JSON or ``packed``, each with whether it is more than words."""

    def writing_systems(self, session: Session) -> dict[str, str]:
        """The project's languages, or else those of the FLEx project that texts came from."""

    def paragraphs(self, session: Session, documents: Collection[int], but: set[int]) -> set[Paragraph]:
        """The FLEx paragraphs of the sentences of these documents, apart from those with these ids."""

    def in_corpus(self, entries: Sequence[ExportRow]) -> dict[int, int]:
        """By item, the id that each row's sentence has in the corpus, unless it has been purged."""

    def restricted(self, session: Session, access: Access, sentences: Set[int]) -> Set[int]:
        """The ``sentence_id`` of its rows that are restricted, given those of the corpus that are."""


class Corpus:
    """A project's sentences as they are now."""

    def __init__(self, session: Session, project_id: int) -> None:
        ours = select(Document).filter_by(project_id=project_id).order_by(Document.id)
        counts = select(Item.document_id, func.count()).join(Document).group_by(Item.document_id)
        counts = counts.where((Item.status != Status.REPLACED) | Item.replaced_by.is_not(None))
        sizes = dict(session.execute(counts.where(Document.project_id == project_id)).all())
        found = session.scalars(ours).all()
        self.documents = {one.id: DocumentFacts(one.name, one.format, sizes.get(one.id, 0)) for one in found}
        self._from_flex = next((one.id for one in found if one.format == flextext.NAME and one.is_visible), 0)
        self._languages = languages_of(session.get_one(Project, project_id))

    def header(self, session: Session, document_id: int) -> Json | None:
        return session.scalar(select(Origin.header).filter_by(document_id=document_id))

    def original(self, session: Session, document_id: int) -> Kept | None:
        return originals.of_document(session, document_id)

    def analyses(
        self, session: Session, batch: Sequence[ExportRow], packed: bool = False
    ) -> dict[int, tuple[Any, bool]]:
        analysis, source = (as_packed(one) if packed else one for one in (Revision.analysis, Item.source))
        revised = select(Revision.id, analysis).where(
            Revision.id.in_({e.revision_id for e in batch} - {None})
        )
        untouched = [entry.item_id for entry in batch if not entry.revision_id]
        sources = select(Item.id, source, Item.is_analysed).where(Item.id.in_(untouched))
        owners = {entry.revision_id: entry.item_id for entry in batch}
        found = {owners[id]: (analysis, True) for id, analysis in session.execute(revised)}
        return found | {id: (source, is_analysed) for id, source, is_analysed in session.execute(sources)}

    def writing_systems(self, session: Session) -> dict[str, str]:
        source = session.scalar(select(Item.source).filter_by(document_id=self._from_flex).limit(1))
        return fitting.with_languages(fitting.writing_systems(_meta(source or {})), self._languages)

    def paragraphs(self, session: Session, documents: Collection[int], but: set[int]) -> set[Paragraph]:
        ids = set(session.scalars(select(Item.id).where(Item.document_id.in_(documents)))) - but
        queries = (select(Item.source).where(Item.id.in_(some)) for some in chunked(ids, BATCH))
        return {found for query in queries for one in session.scalars(query) if (found := paragraph(one))}

    def in_corpus(self, entries: Sequence[ExportRow]) -> dict[int, int]:
        return {entry.item_id: entry.sentence_id for entry in entries}

    def restricted(self, session: Session, access: Access, sentences: Set[int]) -> Set[int]:
        return sentences


def paragraph(analysis: Json) -> Paragraph | None:
    """The paragraph of a stored sentence, if FLEx could merge its text."""
    return merging.paragraph_of(_meta(analysis))


def _meta(analysis: Json) -> tuple[tuple[str, str], ...]:
    return tuple(map(tuple, analysis.get("meta", ())))
