"""A project's documents: their names, their order, and whether they take part."""

import math
import re
from collections.abc import Iterator, Sequence

from sqlalchemy import ColumnElement, Select, func, select, update
from sqlalchemy.orm import Session

from treegloss.errors import NotFound, UserError
from treegloss.progress import Progress
from treegloss.server.corpus import queries
from treegloss.server.corpus.lifecycle import knowledge, transitions
from treegloss.server.corpus.queries import DOCUMENT_ORDER
from treegloss.server.corpus.tables import Document, Item, Status
from treegloss.server.platform import Access, Permission, events, jobs, names, now
from treegloss.server.platform.jobs import UNFINISHED
from treegloss.server.platform.tables import Job

MAX_NAME = 200
BATCH = 2000
"""So many sentences are moved in one transaction."""


def imported(project_id: int) -> Select:
    """The documents whose import has ended, archived and deleted ones too, in order."""
    has_ended = Document.is_visible | Document.archived_at.is_not(None) | Document.deleted_at.is_not(None)
    return select(Document).where(Document.project_id == project_id, has_ended).order_by(*DOCUMENT_ORDER)


def get(session: Session, access: Access, document_id: int, deleted: bool = False) -> Document:
    found = session.scalar(imported(access.project.id).where(Document.id == document_id))
    if found is None or bool(found.deleted_at) != deleted:
        raise NotFound(f"This project has no such {'deleted ' * deleted}document.")
    return found


def change(
    access: Access, document_id: int, name: str | None = None, archived: bool | None = None
) -> Document:
    """Rename it, or archive it: take it out of the queue, the model and the downloads for the time being."""
    with access.write(Permission.MANAGE) as session:
        document = get(session, access, document_id)
        if name is not None and (name := names.checked(name, MAX_NAME)) != document.name:
            document.name = name
            events.record(
                session, access, "document", data={"action": "rename", "document": document.id, "name": name}
            )
        if archived == document.is_visible:
            document.archived_at = now() if archived else None
            set_visible(session, access, document, not archived)
            events.record(session, access, "archive", data={"document": document.id, "archived": archived})
        return document


def set_visible(session: Session, access: Access, document: Document, is_visible: bool) -> None:
    """Let a document take part, or no longer, and tell the model."""
    if is_visible == document.is_visible:
        return
    twins = select(Document).filter_by(project_id=document.project_id, checksum=document.checksum)
    if is_visible and document.checksum and (other := session.scalar(twins.where(Document.is_visible))):
        raise UserError(f"The same file has been imported again, as {other.name}. Archive that one first.")
    document.is_visible = is_visible
    announce(session, access, document)


def announce(session: Session, access: Access, document: Document) -> None:
    """Tell the model that a document has come or gone."""
    own = (
        select(Item)
        .where(Item.document_id == document.id)
        .order_by(Item.position)
        .limit(knowledge.MAX_UPDATES + 1)
    )
    learned = (Item.is_learned, Item.status == Status.REVIEW)
    sentences = {sentence.id: sentence for which in learned for sentence in session.scalars(own.where(which))}
    keys = [key for sentence in sentences.values() for key in sorted(transitions.known(session, sentence))]
    taught: list[knowledge.Change] = [(None, key) if document.is_visible else (key, None) for key in keys]
    transitions.disclose_batches(session, access, taught)
    knowledge.changed(session, access, taught)
    knowledge.documents_changed(session, access)
    jobs.request(session, "index", access.project.id)


def reorder(access: Access, document_ids: Sequence[int]) -> bool:
    """Put documents in this order, in the places that they have between them.

    Returns whether the sentences have followed already. If many have to move, a job does it.
    """
    with access.write(Permission.MANAGE) as session:
        present = {document.id: document for document in session.scalars(imported(access.project.id))}
        moving = set(document_ids)
        if len(moving) < len(document_ids):
            raise UserError("A document is named twice.")
        if not moving <= present.keys():
            raise NotFound("This project has no such document.")
        wanted = iter(document_ids)
        for position, document_id in enumerate(present):
            present[next(wanted) if document_id in moving else document_id].position = position
        events.record(session, access, "document", data={"action": "reorder", "order": list(document_ids)})
        shifts = _shifts(session, access.project.id)
        some = select(Item.id).where(Item.document_id.in_(shifts)).offset(BATCH).limit(1)
        if session.scalar(some) or session.scalar(_moves(access).where(Job.state.in_(UNFINISHED))):
            jobs.request(session, "reorder", access.project.id)
            return False
        for document_id, by in shifts.items():
            _shift(session, Item.document_id == document_id, by)
        return True


def listed(access: Access) -> dict[int, str]:
    """The names of the documents that are not deleted, in order, by id."""
    present = queries.present_documents(access.project.id)
    return {document.id: document.name for document in access.db.scalars(present)}


def move(access: Access, document_id: int, place: int) -> bool:
    """Make a document the one at this place in the list, from 1."""
    order = [other for other in listed(access) if other != document_id]
    order.insert(min(max(place - 1, 0), len(order)), document_id)
    return reorder(access, order)


def sort(access: Access) -> bool:
    """Order the documents by name, with “text 2” before “text 10”."""
    keys = {
        document_id: re.sub("[0-9]+", lambda digits: digits[0].zfill(20), names.key(name))
        for document_id, name in listed(access).items()
    }
    return reorder(access, sorted(keys, key=keys.__getitem__))


def run(access: Access, job: Job, progress: Progress) -> None:
    """Move sentences until they are in the order of their documents. A later job takes over from this one."""
    with access.read() as session:
        shifts = _shifts(session, access.project.id)
    for done, (document_id, by) in enumerate(shifts.items()):
        progress("Moving sentences", done / len(shifts))
        for batch in _batches(access, document_id):
            with access.write_batch() as session:
                if session.scalar(_moves(access).where(Job.id > job.id)):
                    return
                _shift(session, batch, by)


def _moves(access: Access) -> Select:
    return select(Job.id).filter_by(project_id=access.project.id, kind="reorder").limit(1)


def _shifts(session: Session, project_id: int) -> dict[int, int]:
    """How far each document must move to end before the next begins.

    Moving only towards the front keeps room for later imports, which come last.
    """
    ends = (
        select(end(Item.position)).where(Item.document_id == Document.id).scalar_subquery()
        for end in (func.min, func.max)
    )
    shifts, ceiling = {}, math.inf
    for document_id, first, last in reversed(
        session.execute(imported(project_id).with_only_columns(Document.id, *ends)).all()
    ):
        if first is not None:
            if last >= ceiling:
                shifts[document_id] = math.ceil(last - ceiling) + 1
            ceiling = first - shifts.get(document_id, 0)
    return shifts


def _batches(access: Access, document_id: int) -> Iterator[ColumnElement[bool]]:
    """A document's sentences in batches: from the front, so that they are in order at every moment."""
    rest = Item.document_id == document_id
    while True:
        last = access.db.scalar(
            select(Item.position).where(rest).order_by(Item.position).offset(BATCH).limit(1)
        )
        if last is None:
            yield rest
            return
        yield rest & (Item.position <= last)
        rest = (Item.document_id == document_id) & (Item.position > last)


def _shift(session: Session, which: ColumnElement[bool], by: int) -> None:
    """Move sentences towards the front, with people's copies of them."""
    for rows in (Item.original_id.in_(select(Item.id).where(which).correlate(None)), which):
        session.connection().execute(update(Item).where(rows).values(position=Item.position - by))


def visible(access: Access, references: bool = False) -> list[Document]:
    """The documents that take part, in order."""
    found = imported(access.project.id).where(Document.is_visible)
    return access.db.scalars(found if references else found.where(Document.purpose != "reference"))
