"""Reading a glossed text in order, as one annotator may see it."""

from sqlalchemy import select
from sqlalchemy.orm import Session

from treegloss.errors import NotFound
from treegloss.server.assignment import queue
from treegloss.server.corpus import progress, queries, stories
from treegloss.server.corpus.lifecycle import blind, copies
from treegloss.server.corpus.tables import TO_DO, Document, Item, Status
from treegloss.server.lexicon import concordance
from treegloss.server.lexicon.concordance import Line, LineOut
from treegloss.server.platform import Access
from treegloss.server.platform.answers import Named


class TextOut(Named):
    total: int
    accepted: int
    first: int | None
    first_open: int | None


class PassageOut(Named):
    total: int
    offset: int
    lines: list[LineOut]


def _as_seen(session: Session, access: Access, found: list[Line], name: str) -> list[LineOut]:
    """The lines with this person's own work where several annotate, and never with a known answer."""
    mine = copies.own(session, access, [line.item.id for line in found])
    own = {
        line.item.id: line
        for line in concordance.lines(session, [copy.id for copy in mine.values()]).values()
    }
    hidden, shown = set(session.scalars(blind.answers_hidden(access, [line.item.id for line in found]))), []
    for line in found:
        if line.item.status == Status.REFERENCE or line.item.id in hidden:
            line = line._replace(sentence=line.sentence.unglossed())
        row = mine.get(line.item.id, line.item)
        seen = {"status": blind.status(row), "flagged": row.is_flagged, "owner": "", "document": name}
        shown.append(own.get(line.item.id, line).describe().model_copy(update=seen))
    return shown


def listed(access: Access) -> list[TextOut]:
    found = []
    with access.read() as session:
        for row in progress.documents(access):
            if (document := row["document"]).is_visible:
                first = queue.first(select(Item.id).filter_by(document_id=document.id))
                unfinished = session.scalar(first.where(Item.status.in_(TO_DO)))
                ids = {"id": document.id, "first": session.scalar(first), "first_open": unfinished}
                found.append(TextOut.model_validate(row | ids | {"name": document.name}))
    return found


def passage(
    access: Access, document_id: int, limit: int, around: int | None, after: int | None, before: int | None
) -> PassageOut:
    """A stretch of one text: from the start of the document, unless one of its items says where."""
    with access.read() as session:
        visible = queries.visible_documents(access.project.id).with_only_columns(Document.name)
        name, start = session.scalar(visible.where(Document.id == document_id)), 0
        if anchor := around or after or before:
            item = copies.original(session, blind.item(session, access, anchor))
            name = blind.document_name(session, access, item)
            if item.document_id != document_id:
                raise NotFound("This text has no such sentence.")
            texts = stories.to_read(session, access, item.document)
            text = next((ids for ids in texts if item.id in ids), [item.id])
            place = text.index(item.id)
            start = max(0, place - limit // 2 if around else place + 1 if after else place - limit)
            limit = limit if around or after else place - start
        elif name is None:
            raise NotFound("This project has no such text.")
        else:
            text = next(iter(stories.to_read(session, access, session.get_one(Document, document_id))), [])
        lines = concordance.lines(session, ids := text[start : start + limit])
        found = _as_seen(session, access, [lines[id] for id in ids], name)
    return PassageOut(id=document_id, name=name, total=len(text), offset=start, lines=found)
