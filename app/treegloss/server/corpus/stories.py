"""The texts within a document, and the number that a sentence has in its own.

A text is told by its sentences' tiers, so ``texts/`` answers these questions.
"""

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from treegloss.server.corpus import queries
from treegloss.server.corpus.tables import Document, Item, Status
from treegloss.server.platform import Access, Policy
from treegloss.server.platform.answers import Answer

MAX_NUMBERED = 5000
"""Finding a sentence's number reads its whole document, so in a longer one sentences go by their ids."""


class PlaceInText(Answer):
    title: str
    number: int


@Policy
def in_document(session: Session, access: Access, document: Document) -> list[list[int]]:
    """The ids of each text's sentences, in reading order."""
    own = select(Item.id).where(Item.document_id == document.id, Item.status != Status.REPLACED)
    return [list(session.scalars(own.order_by(*queries.READING_ORDER)))]


@Policy
def title(session: Session, sentence: Item) -> str:
    """That of the text which begins with this sentence."""
    return sentence.document.name


def having(session: Session, access: Access, sentence: Item) -> list[int]:
    """The ids of the sentences of this one's text. There are none if it has left it."""
    return next((ids for ids in in_document(session, access, sentence.document) if sentence.id in ids), [])


def numbered(session: Session, access: Access, sentence: Item) -> list[int]:
    """As ``having``, but none where sentences go by their ids.

    They do so in a project with references, since a check item would stand out by having no number.
    """
    size = select(func.count(Item.id)).filter_by(document_id=sentence.document_id)
    if session.scalar(queries.reference_documents(access.project.id).limit(1)):
        return []
    return [] if (session.scalar(size) or 0) > MAX_NUMBERED else having(session, access, sentence)


def place(session: Session, sentence: Item, ids: list[int]) -> PlaceInText | None:
    """Where a sentence stands in the text that has these."""
    if not ids:
        return None
    return PlaceInText(title=title(session, session.get_one(Item, ids[0])), number=ids.index(sentence.id) + 1)


def called(session: Session, access: Access, row: Item) -> str:
    """What a message puts after “sentence”: its number, or else its id."""
    sentence = session.get_one(Item, row.address)
    ids = numbered(session, access, sentence)
    return str(ids.index(sentence.id) + 1) if ids else row.name
