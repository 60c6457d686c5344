"""Which sentences of a release are restricted now, also once their document has left the project."""

from collections.abc import Sequence, Set

from sqlalchemy import select
from sqlalchemy.orm import Session

from treegloss.server.corpus import queries, restrictions
from treegloss.server.corpus.tables import Document, Item
from treegloss.server.platform import Access, resources
from treegloss.server.releases import splits
from treegloss.server.releases.tables import ReleaseAnalysis

PURGED = "restricted wordings"
"""The resource that has the ``splits.wording`` of released sentences which were purged while restricted."""


def among(
    session: Session, access: Access, released: Sequence[tuple[int, int | None, str]], sentences: Set[int]
) -> set[int]:
    """Of rows with an id, that of their sentence and a wording, the ids of those that are restricted.

    One whose document has gone is known by its wording too, since the text may have been imported again.
    """
    wordings = set(resources.get(session, access.project.id, PURGED) or ())
    if not (wordings or sentences):
        return set()
    present = set(session.scalars(select(Item.id).where(queries.in_project(access.project.id))))
    if any(sentence not in present for _, sentence, _ in released):
        words = session.execute(select(Item.id, Item.words).filter_by(project_id=access.project.id))
        wordings |= {splits.wording(some) for id, some in words if id in sentences}
    return {
        id
        for id, sentence, wording in released
        if sentence in sentences or (sentence not in present and wording in wordings)
    }


def remember(session: Session, access: Access, document: Document) -> None:
    """Keep the marks of a document that is about to be purged."""
    if ids := restrictions.in_document(session, access, document):
        own = select(Item.id, ReleaseAnalysis.wording).join(Item).where(Item.document_id == document.id)
        found = {wording for id, wording in session.execute(own) if id in ids}
        old = resources.get(session, access.project.id, PURGED) or ()
        resources.put(session, access.project.id, PURGED, sorted(found.union(old)))
