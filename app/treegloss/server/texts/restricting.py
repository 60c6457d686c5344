"""Marking a text restricted, and taking the mark off."""

from collections.abc import Iterator
from contextlib import suppress

from sqlalchemy import select
from sqlalchemy.orm import Session

from treegloss.errors import NotFound
from treegloss.server.corpus import restrictions, stories
from treegloss.server.corpus.tables import Item, Status
from treegloss.server.platform import Access, Permission, events
from treegloss.server.platform.database import blobs
from treegloss.server.texts import texts
from treegloss.server.transfer import outputs
from treegloss.server.transfer.imports import inherited


def mark(access: Access, item_id: int, is_restricted: bool) -> None:
    """Restrict the text of this sentence, or open it. Outputs that could have it are no longer kept."""
    with access.read(Permission.MANAGE) as session:
        _text(session, access, item_id)  # The first reading of a long document is too slow for a write.
    with access.write() as session:
        text = _text(session, access, item_id)
        old = restrictions.in_document(session, access, text.document)
        if is_restricted != old.isdisjoint(text.ids):
            return
        own = {*text.ids, *_former(session, access, text)}
        restrictions.store(session, access, text.document, old | own if is_restricted else old - own)
        events.record(session, access, "restrict", text.ids[0], {"restricted": is_restricted})
        withdrawn = outputs.withdraw_publications(session, access) if is_restricted else []
    for blob_id in withdrawn:
        blobs.release(access.db, blob_id)
    inherited.pass_on(access)


def _text(session: Session, access: Access, item_id: int) -> texts.Text:
    return texts.having(session, access, texts.present(session, texts.sentence(session, access, item_id)))


def _former(session: Session, access: Access, text: texts.Text) -> Iterator[int]:
    """The sentences that the text once had, which a release may have still."""
    ids = set(text.ids)
    replaced = select(Item).filter_by(document_id=text.document.id, status=Status.REPLACED)
    former = {item.id: item for item in session.scalars(replaced)}
    for alike in stories.with_former(session, access, text.document):
        if not ids.isdisjoint(alike):
            yield from former.keys() & alike
        elif former.keys() >= set(alike):  # No text has their title any more.
            for id in alike:
                with suppress(NotFound):
                    yield from [id] * (texts.present(session, former[id]).id in ids)
