"""Restricted texts, which are kept from readers and from the outputs for people to read.

The mark names sentences, and stands outside their analyses, so no edit, undo or update from a file can take
it off. It reaches further than the sentences that it names, and where there is doubt, it holds.
"""

from collections.abc import Collection

from more_itertools import windowed
from sqlalchemy import select
from sqlalchemy.orm import Session

from treegloss.server.corpus import queries, stories
from treegloss.server.corpus.tables import Document, Item
from treegloss.server.platform import Access, Json, resources

RESOURCE = "restricted"
"""A list of marks. Each has a ``document``, its restricted ``items``, and the ``newest`` that it then had."""


def by_document(session: Session, access: Access) -> dict[int, set[int]]:
    """The ids of the restricted sentences, former ones too, also in archived and deleted documents."""
    marks = ((session.get(Document, mark["document"]), mark) for mark in _marks(session, access))
    return {document.id: _reach(session, access, document, mark) for document, mark in marks if document}


def sentences(session: Session, access: Access) -> set[int]:
    return set[int]().union(*by_document(session, access).values())


def in_document(session: Session, access: Access, document: Document) -> set[int]:
    own = (mark for mark in _marks(session, access) if mark["document"] == document.id)
    return next((_reach(session, access, document, mark) for mark in own), set())


def store(session: Session, access: Access, document: Document, ids: Collection[int]) -> None:
    """Let these be the restricted sentences of a document."""
    others = [mark for mark in _marks(session, access) if mark["document"] != document.id]
    own = {"document": document.id, "items": sorted(ids), "newest": max(_all(session, document))}
    resources.put(session, access.project.id, RESOURCE, others + [own] * bool(ids))


def _marks(session: Session, access: Access) -> list[Json]:
    """An archive keeps the mark of a purged document without its ids."""
    return [mark for mark in resources.get(session, access.project.id, RESOURCE) or () if mark["document"]]


def _all(session: Session, document: Document) -> list[int]:
    own = select(Item.id).filter_by(document_id=document.id).order_by(*queries.READING_ORDER)
    return list(session.scalars(own))


def _reach(session: Session, access: Access, document: Document, mark: Json) -> set[int]:
    """Every text that has a marked sentence, and every one that has since come to stand beside such a text.

    That is a new sentence which lacks the title, for example, because it came in a file that has no titles.
    """
    order, newest = _all(session, document), mark["newest"] or 0
    found = set(mark["items"]).intersection(order)
    if len(found) == len(order):
        return found
    texts = [*stories.with_former(session, access, document)]
    later = [set(ids) for ids in texts if min(ids) > newest]
    texts += stories.in_document(session, access, document)
    beside = {id: (before, after) for before, id, after in windowed([None, *order, None], 3)}
    size = 0
    while size < (size := len(found)):
        found.update(*[ids for ids in texts if not found.isdisjoint(ids)])
        found.update(*[ids for ids in later if any(not found.isdisjoint(beside[id]) for id in ids)])
    return found
