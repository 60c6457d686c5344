"""Which sentences an export has, and which analysis of each."""

from typing import Annotated, NamedTuple

from pydantic import BaseModel, Field
from sqlalchemy import ColumnElement, Select, case, false, func, or_, select
from sqlalchemy.orm import Session, aliased

from treegloss.errors import NotFound, UserError
from treegloss.server.corpus import queries, stories
from treegloss.server.corpus.lifecycle import blind
from treegloss.server.corpus.tables import SHARED, Document, Item, Revision, Status, listed_as
from treegloss.server.platform import Access, Permission, unindexed
from treegloss.server.platform.events import RowId, ShortText
from treegloss.server.projects.tasks import Choice

MAX_ITEMS = 200_000
USUAL = "all"

SELECTIONS = {
    "all": Choice("All finished sentences", "The accepted ones, and the examples to learn from"),
    "accepted": Choice("Accepted", "Finished here, without the examples to learn from"),
    "everything": Choice("Every sentence", "Each with its status"),
    "adjudicated": Choice("Adjudicated only", "Settled from several versions"),
    "versions": Choice("Versions", "Each person's own analysis"),
    "skipped": Choice("Skipped", "Put off by an annotator"),
    "open": Choice("Still to do", "Neither finished nor skipped"),
    "reference": Choice("References", "Test sets and check items"),
}


class ExportFilter(BaseModel):
    document: RowId | None = None
    annotator: RowId | None = Field(
        default=None, description="Only this person's work, their versions included"
    )


class Selection(ExportFilter):
    selection: ShortText = Field(default=USUAL, description=", ".join(SELECTIONS))
    text_id: RowId | None = Field(default=None, description="Only the text that has this sentence")
    items: Annotated[list[RowId], Field(max_length=MAX_ITEMS)] | None = Field(
        default=None, description="These sentences, whatever their status, in place of a selection"
    )


class ExportRow(NamedTuple):
    item_id: int
    revision_id: int | None
    document_id: int
    name: str
    status: str
    """Of a sentence, or ``version``."""
    user_id: int | None
    sentence_id: int
    """The item itself or, for a version, its sentence."""


_sentence = aliased(Item)


def check(wanted: Selection) -> None:
    if wanted.selection not in SELECTIONS:
        raise UserError(f"There is no selection “{wanted.selection}”. Choose from {', '.join(SELECTIONS)}.")


def entries(access: Access, wanted: Selection, also: tuple[str, ...] = ()) -> list[ExportRow]:
    """A selection's rows in reading order. Each names its revision, so that the file is of one moment."""
    check(wanted)
    status = case(
        (Item.original_id.is_not(None), "version"),
        (Item.is_accepted, "accepted"),
        *((Item.status == one, one.listed.value) for one in Status),
    )
    columns = Item.id, Item.revision_id, _sentence.document_id, Item.name, status, Revision.user_id
    query = _base(access, wanted, *columns, _sentence.id)
    query = query.order_by(_sentence.position, _sentence.id, Item.id)
    conditions, listed = _conditions(access, wanted), wanted.items
    names = (wanted.selection, *also) if listed is None else ("everything", "versions")
    which = or_(*(conditions[name] for name in names))
    with access.read() as session:
        if listed is not None and len(listed) <= 1000:
            which &= Item.id.in_(listed)
        rows = session.connection().execute(query.where(which))
        chosen = None if listed is None else set(listed)
        found = [ExportRow(*row) for row in rows if chosen is None or row[0] in chosen]
        if wanted.text_id:
            own = set(text_of(session, access, wanted.text_id))
            found = [entry for entry in found if entry.sentence_id in own]
    if not found:
        among = "those asked for" if listed is not None else f"“{SELECTIONS[wanted.selection].title}”"
        narrowed = " for this document or person" if wanted.document or wanted.annotator else ""
        narrowed = " for this text" if wanted.text_id else narrowed
        raise UserError(f"There is nothing to write: no sentence is among {among}{narrowed}.")
    return found


def text_of(session: Session, access: Access, item_id: int) -> list[int]:
    """The ids of the sentences in this one's text."""
    if sentence := session.scalar(
        select(Item).where(Item.id == item_id, queries.in_project(access.project.id))
    ):
        for ids in stories.in_document(session, access, sentence.document):
            if item_id in ids:
                return ids
    raise NotFound("This project has no such text. Reload the page.")


def title(access: Access, item_id: int) -> str:
    """That of this sentence's text."""
    with access.read() as session:
        return stories.heading(session, text_of(session, access, item_id)[0])


def counts(access: Access, wanted: ExportFilter) -> dict[str, int]:
    sums = [func.count(case((which, 1))) for which in _conditions(access, wanted).values()]
    with access.read() as session:
        return dict(zip(SELECTIONS, session.execute(_base(access, wanted, *sums)).one(), strict=True))


def _base(access: Access, wanted: ExportFilter, *columns: object) -> Select:
    """Sentences and copies, each with its sentence."""
    access.require(Permission.EXPORT)
    query: Select = select(*columns).select_from(Item)  # type: ignore[call-overload]
    query = query.join(_sentence, _sentence.id == func.coalesce(Item.original_id, Item.id))
    query = query.outerjoin(Revision, Revision.id == Item.revision_id).where(
        Item.project_id == access.project.id
    )
    return query.where(unindexed(_sentence.document_id) == wanted.document) if wanted.document else query


def _conditions(access: Access, wanted: ExportFilter) -> dict[str, ColumnElement[bool]]:
    """The condition of each selection, in their order."""
    project_id = access.project.id
    document = unindexed(_sentence.document_id)
    in_corpus = document.in_(queries.visible_documents(project_id))
    sentence = in_corpus & Item.original_id.is_(None) & Item.id.not_in(blind.answers_hidden(access))
    accepted = sentence & Item.is_accepted
    may_see = (Item.owner_id == (access.user_id or 0)) | _sentence.id.not_in(blind.withheld(access))
    version = (
        in_corpus
        & (Item.kind == "blind")
        & (Item.status == Status.ACCEPTED)
        & may_see
        & _sentence.wanted.is_not(None)
    )
    adjudicated = sentence & (Item.status == Status.ACCEPTED) & Item.wanted.is_not(None)
    is_seed = document.in_(select(Document.id).filter_by(project_id=project_id, purpose="seed"))
    if wanted.annotator:
        theirs = version & (Item.owner_id == wanted.annotator)
        by_them = Revision.user_id == wanted.annotator
        work = (accepted & by_them & Item.wanted.is_(None)) | theirs
        own = {
            "accepted": work & ~is_seed,
            "all": work,
            "adjudicated": adjudicated & by_them,
            "versions": theirs,
        }
        return {name: own.get(name, false()) for name in SELECTIONS}
    return {
        "all": accepted,
        "accepted": accepted & ~is_seed,
        "everything": sentence & (Item.status != Status.REPLACED),
        "adjudicated": adjudicated,
        "versions": version,
        "skipped": sentence & (Item.status == Status.SKIPPED),
        "open": sentence & Item.status.in_((*listed_as("open"), *SHARED)) & ~Item.is_accepted,
        "reference": document.in_(queries.reference_documents(project_id)) & Item.original_id.is_(None),
    }
