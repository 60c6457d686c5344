"""The texts within a document, and the number that a sentence has in its own.

A text is told by its sentences' tiers, so ``texts/`` answers these questions.
"""

import re
from collections.abc import Collection

from sqlalchemy import bindparam, select
from sqlalchemy.orm import Session

from treegloss.server.corpus import queries
from treegloss.server.corpus.tables import Document, Item, Status
from treegloss.server.platform import Access, Policy
from treegloss.server.platform.answers import Answer

MAX_NUMBERED = 5000
"""Finding a sentence's number reads its whole document, so in a longer one sentences go by their ids."""
REACH = 50
"""A neighbour is looked for past so many sentences of other texts, whatever the size of the document."""

_BEYOND = select(Item.id).filter_by(document_id=bindparam("document")).offset(bindparam("count")).limit(1)


class PlaceInText(Answer):
    title: str
    number: int


@Policy
def in_document(
    session: Session, access: Access, document: Document, among: Collection[int] | None = None
) -> list[list[int]]:
    """The ids of each text's sentences, in reading order. ``among`` keeps to a stretch of the document."""
    return [[id for id in _all(session, document) if among is None or id in among]]


@Policy
def with_former(session: Session, access: Access, document: Document) -> list[list[int]]:
    """As ``in_document``, with the sentences that were split, joined or deleted, by the values they had."""
    return [list(session.scalars(select(Item.id).filter_by(document_id=document.id)))]


@Policy
def title(session: Session, sentence: Item) -> str:
    """That of the text which begins with this sentence."""
    return sentence.document.name


def heading(session: Session, first_id: int) -> str:
    """The ``title`` for people outside the team: one that is a file's name loses its extension."""
    found = title(session, first := session.get_one(Item, first_id))
    return re.sub(r"(?<=.)\.[a-z]{2,9}$", "", found) if found == first.document.name else found


def neighbours(session: Session, access: Access, sentence: Item, count: int) -> tuple[list[Item], list[Item]]:
    """The sentences before and after one in its text, or in its document if it has left its text."""
    near = in_document(session, access, sentence.document, queries.ids_around(session, sentence, REACH))
    if not (ids := _having(near, sentence)):
        return queries.neighbours(session, sentence, count)
    at = ids.index(sentence.id)
    before, after = ids[:at][-count:], ids[at + 1 :][:count]
    return [session.get_one(Item, id) for id in before], [session.get_one(Item, id) for id in after]


def to_read(session: Session, access: Access, document: Document) -> list[list[int]]:
    """As ``in_document``, but a long document is read as one text."""
    is_long = _is_long(session, document)
    return [_all(session, document)] if is_long else in_document(session, access, document)


def numbered(session: Session, access: Access, sentence: Item) -> list[int]:
    """The ids of the sentences of this one's text, or none if it has left that or sentences go by their ids.

    They do so in a project with references, since a check item would stand out by having no number.
    """
    has_references = session.scalar(queries.reference_documents(access.project.id).limit(1))
    if has_references or _is_long(session, sentence.document):
        return []
    return _having(in_document(session, access, sentence.document), sentence)


def place(session: Session, access: Access, sentence: Item) -> PlaceInText | None:
    """Where a sentence stands in its text, if it has a number."""
    if not (ids := numbered(session, access, sentence)):
        return None
    return PlaceInText(title=title(session, session.get_one(Item, ids[0])), number=ids.index(sentence.id) + 1)


def called(session: Session, access: Access, row: Item) -> str:
    """What a message puts after “sentence”: its number, or else its id."""
    sentence = session.get_one(Item, row.address)
    ids = numbered(session, access, sentence)
    return str(ids.index(sentence.id) + 1) if ids else row.name


def _having(texts: list[list[int]], sentence: Item) -> list[int]:
    return next((ids for ids in texts if sentence.id in ids), [])


def _all(session: Session, document: Document) -> list[int]:
    own = select(Item.id).where(Item.document_id == document.id, Item.status != Status.REPLACED)
    return list(session.scalars(own.order_by(*queries.READING_ORDER)))


def _is_long(session: Session, document: Document) -> bool:
    return session.scalar(_BEYOND, {"document": document.id, "count": MAX_NUMBERED}) is not None
