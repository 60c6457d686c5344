"""The routes of texts, and what lower features ask about them."""

from collections.abc import Collection

from sqlalchemy.orm import Session

from treegloss.server.corpus import stories
from treegloss.server.corpus.tables import Document, Item
from treegloss.server.platform import Access
from treegloss.server.platform.features import Page, register

register(__name__, menu=[Page("Texts", 1, "Texts", "texts.index")])


@stories.in_document.override
def _in_document(
    session: Session, access: Access, document: Document, among: Collection[int] | None = None
) -> list[list[int]]:
    from treegloss.server.texts import texts

    return texts.ids_in(session, access, document, among)


@stories.with_former.override
def _with_former(session: Session, access: Access, document: Document) -> list[list[int]]:
    from treegloss.server.texts import texts

    return texts.ids_with_former(session, access, document)


@stories.title.override
def _title(session: Session, sentence: Item) -> str | None:
    from treegloss.server.texts import texts

    return (
        texts.title_in(texts.sentence_values(dict(texts.analyses(session, [sentence.id]))[sentence.id]))
        or None
    )
