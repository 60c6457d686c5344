"""What a download leaves out of its project, whatever its format can hold."""

from collections import defaultdict
from collections.abc import Sequence, Set
from enum import Enum
from typing import Any, NamedTuple

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from treegloss.server.corpus import queries
from treegloss.server.corpus.tables import TO_ADJUDICATE, Document, Draft, Item, Status
from treegloss.server.transfer.exports.selections import ExportRow, Selection
from treegloss.wording import counted

MAX_TITLES = 5


class Kind(Enum):
    """The kinds of omission, in the order in which they are told. Each has a place for a number."""

    RESTRICTED = "{} of restricted texts"
    ENTRIES = "{} of the lexicon, which only restricted or unfinished sentences have"
    UNCHOSEN = "{} not chosen"
    SEED = "{} of the seed"
    ACCEPTED = "{} accepted, but not among those chosen"
    REVIEW = "{} waiting for an adjudicator"
    BLIND = "{} still being annotated by several people"
    SKIPPED = "{} put off by an annotator"
    OPEN = "{} still to do"
    RESULTS = "the final analysis of {}, of which the file has annotators' versions"
    OTHERS = "other people's versions of {}"
    FURTHER = "further versions of {}, of which the file has the analysis that was accepted before"
    VERSIONS = "the annotators' versions of {}, not yet adjudicated"
    RETURNED = "versions of {} that wait for their authors' corrections"
    BARE = "the annotation of {}, unfinished and written with only what came with the words"
    UNCHECKED = "the corrections to {}, unfinished and written with an analysis that nobody has accepted"
    DRAFTS = "annotators' drafts of {}"
    ELSEWHERE = "{} in other documents"
    REFERENCES = "{} in references"
    ARCHIVED = "{} in archived documents"


class Omission(NamedTuple):
    kind: Kind
    names: list[str]
    """The names of the sentences, or the headwords of the entries."""
    titles: Sequence[str] = ()
    """Those of their texts, where that helps."""

    def __str__(self) -> str:
        amount = counted(len(self.names), "entry" if self.kind is Kind.ENTRIES else "sentence")
        titles = ", ".join(f"“{title}”" for title in self.titles[:MAX_TITLES])
        more = " and others" if self.titles[MAX_TITLES:] else ""
        return self.kind.value.format(amount) + (titles and f": {titles}{more}")


def find(
    session: Session,
    project_id: int,
    wanted: Selection,
    entries: Sequence[ExportRow],
    guessed: Set[int] = frozenset(),
    bare: Set[int] = frozenset(),
) -> list[Omission]:
    """What a file leaves out. ``guessed`` are the sentences in whose analysis the model had a hand, and
    ``bare`` those that were written with none.
    """
    written = {entry.item_id for entry in entries}
    in_versions = {entry.sentence_id for entry in entries if entry.item_id != entry.sentence_id}
    present = queries.present_documents(project_id)
    ours = Item.project_id == project_id
    columns = Item.id, Item.document_id, Item.name, Item.status, Item.is_accepted
    sentences = select(*columns).where(ours, Item.original_id.is_(None), Item.status != Status.REPLACED)
    copies = select(Item.id, Item.original_id).where(ours, Item.kind == "blind")
    standing = select(Item.revision_id).where(ours, Item.is_standing.is_(True)).correlate(None)
    versions = copies.where(Item.status == Status.ACCEPTED, Item.revision_id.not_in(standing))
    drafts = select(func.coalesce(Item.original_id, Item.id)).join(Draft).where(ours)
    found = defaultdict(list)
    documents = {document.id: document for document in session.scalars(present)}
    lack_versions = {sentence for id, sentence in session.execute(versions) if id not in written}
    returned = {sentence for _, sentence in session.execute(copies.where(Item.status == Status.RETURNED))}
    drafted = set(session.scalars(drafts))
    for row in session.connection().execute(sentences.order_by(*queries.READING_ORDER)):
        if row.document_id not in documents:
            continue
        if row.id in written:
            start = [] if row.id in guessed else [Kind.BARE if row.id in bare else Kind.UNCHECKED]
            kinds = _of_written(row, start, row.id in lack_versions, row.id in drafted)
        elif row.id in in_versions:
            kinds = [Kind.RESULTS] * row.is_accepted + [Kind.OTHERS] * (row.id in lack_versions)
            kinds += [Kind.RETURNED] * (row.id in returned)
        else:
            kinds = [_why_absent(row, documents[row.document_id], wanted)]
        for kind in kinds:
            found[kind].append(row.name)
    return [Omission(kind, found[kind]) for kind in Kind if kind in found]


def _of_written(row: Any, start: list[Kind], lacks_versions: bool, has_draft: bool) -> list[Kind]:
    """What the file lacks of a sentence that it has. ``start`` is said if that is unfinished."""
    if row.status in (Status.ACCEPTED, Status.REFERENCE):
        return []
    if row.is_accepted:
        return [Kind.FURTHER] * lacks_versions
    return start + [Kind.VERSIONS] * lacks_versions + [Kind.DRAFTS] * has_draft


def _why_absent(row: Any, document: Document, wanted: Selection) -> Kind:
    if document.archived_at:
        return Kind.ARCHIVED
    if document.purpose == "reference":
        return Kind.REFERENCES
    if wanted.items is not None or (wanted.text_id and row.is_accepted):
        return Kind.UNCHOSEN
    if wanted.document and document.id != wanted.document:
        return Kind.ELSEWHERE
    if row.is_accepted:
        return Kind.SEED if document.purpose == "seed" else Kind.ACCEPTED
    if row.status in TO_ADJUDICATE:
        return Kind.REVIEW
    return {Status.BLIND: Kind.BLIND, Status.SKIPPED: Kind.SKIPPED}.get(row.status, Kind.OPEN)
