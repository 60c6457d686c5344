"""Reading glossed sentences: a text in order, or those that have a morpheme."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from sqlalchemy import func, select, tuple_
from sqlalchemy.orm import Session

from treegloss.glosses.notation import MISSING, labels, segmented
from treegloss.glosses.sentence import TIERS, Entry, Sentence, Word
from treegloss.glosses.spelling import nfc
from treegloss.services import blind, copies, progress
from treegloss.services.permissions import Access
from treegloss.store import queries
from treegloss.store.queries import NotFound
from treegloss.store.status import TO_DO, Status
from treegloss.store.tables import Document, Item, Json, Revision, User


class Line(NamedTuple):
    """An item with its newest analysis, and the word and morpheme numbers of what was looked for."""

    item: Item
    sentence: Sentence
    hits: Sequence[tuple[int, int]] = ()
    owner: str = ""
    """Whose version it is, where several have annotated the sentence."""

    def to_json(self) -> Json:
        item = self.item
        return {
            "item": item.id,
            "name": item.name,
            "document": item.document.name,
            "status": item.status.listed,
            "flagged": item.is_flagged,
            "translation": item.caption,
            "words": [written(word) for word in self.sentence.words],
            "hits": self.hits,
            "owner": self.owner,
        }


class Concordance(NamedTuple):
    form: str
    total: int
    analyses: list[Entry]
    lines: list[Line]


def written(word: Word) -> dict[str, str]:
    """A word's lines in notation, each empty where it has nothing to say."""
    lines = {"form": word.form, "morphemes": segmented(word.morphemes)}
    for tier in TIERS:
        text = labels(word, tier)
        lines[tier] = "" if text == MISSING or word.punctuation else text
    return lines


def lines(session: Session, item_ids: Iterable[int]) -> dict[int, Line]:
    """In reading order, by the ids that were asked for. The line of somebody's version has its sentence."""
    query = select(Item, func.coalesce(Revision.analysis, Item.source), User.name)
    query = query.outerjoin(User, User.id == Item.owner_id)
    query = query.outerjoin(Revision, Revision.id == Item.revision_id).where(Item.id.in_(item_ids))
    rows = session.execute(query.order_by(*queries.READING_ORDER))
    return {
        item.id: Line(copies.original(session, item), Sentence.from_json(given), owner=owner or "")
        for item, given, owner in rows
    }


def _as_seen(session: Session, access: Access, found: list[Line], name: str) -> list[Json]:
    """With this person's own work where several annotate, and never with a known answer."""
    mine = copies.own(session, access, [line.item.id for line in found])
    own = {line.item.id: line for line in lines(session, [copy.id for copy in mine.values()]).values()}
    hidden, shown = set(session.scalars(blind.answers_hidden(access, [line.item.id for line in found]))), []
    for line in found:
        if line.item.status == Status.REFERENCE or line.item.id in hidden:
            line = line._replace(sentence=line.sentence.unglossed())
        row = mine.get(line.item.id, line.item)
        seen = {"status": blind.status(row), "flagged": row.is_flagged, "owner": ""}
        shown.append(own.get(line.item.id, line).to_json() | seen | {"document": name})
    return shown


def marked(line: Line, form: str, gloss: str | None = None, pos: str | None = None) -> Line:
    hits = [
        (at, position)
        for at, word in enumerate(line.sentence.words)
        for position, m in enumerate(word.morphemes)
        if nfc(m.form) == form and gloss in (None, nfc(m.gloss)) and pos in (None, nfc(m.pos))
    ]
    return line._replace(hits=hits)


def concordance(
    access: Access, form: str, gloss: str | None, pos: str | None, offset: int, limit: int
) -> Concordance:
    """Items are numbered as they are imported, so the order of their ids is reading order."""
    gloss, pos = gloss and nfc(gloss), pos and nfc(pos)
    with access.site.models.use(access.project.id) as live:
        form = live.model.glosser.lexicon.spelled(form)
        analyses, ids = live.model.glosser.lexicon.analyses(form), live.model.having(form, gloss, pos)
    with access.site.db.read() as session:
        found = lines(session, sorted(ids)[offset : offset + limit]).values()
    # While the model catches up with a bulk change, it may name sentences that no longer have the morpheme.
    current = (marked(line, form, gloss, pos) for line in found if line.item.document.is_visible)
    return Concordance(form, len(ids), analyses, [line for line in current if line.hits])


def listed(access: Access) -> list[Json]:
    found = []
    with access.site.db.read() as session:
        for row in progress.documents(access):
            if (document := row["document"]).is_visible:
                first = (
                    select(Item.id)
                    .filter_by(document_id=document.id)
                    .order_by(*queries.READING_ORDER)
                    .limit(1)
                )
                unfinished = first.where(Item.status.in_(TO_DO))
                found.append(
                    {
                        "id": document.id,
                        "name": document.name,
                        "total": row["total"],
                        "accepted": row["accepted"],
                    }
                    | {"first": session.scalar(first), "first_open": session.scalar(unfinished)}
                )
    return found


def passage(
    access: Access, document_id: int, limit: int, around: int | None, after: int | None, before: int | None
) -> Json:
    """A stretch of a document: from its start, unless one of its items says where."""
    inside = select(Item.id).filter_by(document_id=document_id)
    counted = inside.with_only_columns(func.count(Item.id))
    with access.site.db.read() as session:
        visible = queries.visible_documents(access.project.id).with_only_columns(Document.name)
        name, start = session.scalar(visible.where(Document.id == document_id)), 0
        if anchor := around or after or before:
            item = copies.original(session, blind.item(session, access, anchor))
            name = blind.document_name(session, access, item)
            if item.document_id != document_id:
                raise NotFound("This text has no such sentence.")
            place = (
                session.scalar(counted.where(tuple_(*queries.READING_ORDER) < (item.position, item.id))) or 0
            )
            start = max(0, place - limit // 2 if around else place + 1 if after else place - limit)
            limit = limit if around or after else place - start
        if name is None:
            raise NotFound("This project has no such text.")
        ids = session.scalars(inside.order_by(*queries.READING_ORDER).offset(start).limit(limit)).all()
        found, total = (
            _as_seen(session, access, [*lines(session, ids).values()], name),
            session.scalar(counted),
        )
    return {"id": document_id, "name": name, "total": total, "offset": start, "lines": found}
