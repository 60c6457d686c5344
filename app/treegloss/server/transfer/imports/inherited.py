"""A text that is restricted in a glossing project is so in the treebanks that have taken its glosses.

Sentences are known by their ids and letters, which a treebank keeps as checksums, by glossing project.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from more_itertools import chunked
from sqlalchemy import func, select
from sqlalchemy.orm import Session

from treegloss.combining.leaves import LEAVES, leaves
from treegloss.glosses.sentence import Sentence
from treegloss.server.corpus import items, restrictions
from treegloss.server.corpus.tables import Document, Item, Revision
from treegloss.server.platform import Access, events, resources
from treegloss.server.platform.database import blobs
from treegloss.server.platform.permissions import OPERATOR
from treegloss.server.platform.tables import Project, Resource
from treegloss.server.transfer import outputs
from treegloss.server.transfer.imports.intake import BATCH, squeezed

RESOURCE = "restricted glosses:"


def follow(treebank: Access, glossing: Access) -> None:
    """Restrict in a treebank what is restricted in a glossing project: now, and when its glosses come in."""
    with treebank.write() as session:
        keys = sorted(set(_restricted(session, glossing)))
        resources.put(session, treebank.project.id, f"{RESOURCE}{glossing.project.id}", keys)
        withdrawn = outputs.withdraw_publications(session, treebank) if mark(session, treebank) else []
    for blob_id in withdrawn:
        blobs.release(treebank.db, blob_id)


def pass_on(glossing: Access) -> None:
    """Have every treebank follow that has taken glosses from this project, whoever manages it."""
    takers = select(Project).join(Resource).where(Resource.name == f"{RESOURCE}{glossing.project.id}")
    for project in glossing.db.scalars(takers):
        follow(Access(glossing.db, OPERATOR, project), glossing)


def mark(session: Session, treebank: Access) -> bool:
    """Restrict the texts that have such a sentence, and tell whether any was open."""
    kept = select(Resource.data).filter_by(project_id=treebank.project.id)
    if not (keys := set[str]().union(*session.scalars(kept.where(Resource.name.startswith(RESOURCE))))):
        return False
    own = select(Item.document_id, Item.id, Item.name, Item.words).filter_by(project_id=treebank.project.id)
    old, new = restrictions.by_document(session, treebank), defaultdict(set)
    for document_id, id, name, words in session.execute(own.filter_by(original_id=None)):
        if _key(name, words) in keys and id not in old.get(document_id, ()):
            new[document_id].add(id)
    for document_id, ids in new.items():
        document = session.get_one(Document, document_id)
        restrictions.store(session, treebank, document, ids.union(old.get(document_id, ())))
        events.record(session, treebank, "restrict", min(ids), {"restricted": True})
    return bool(new)


def _key(name: str, words: Sequence[str]) -> str:
    return items.digest([name, squeezed(words)])


def _restricted(session: Session, glossing: Access) -> Iterator[str]:
    """The keys of its restricted sentences, with either kind of leaves."""
    newest = select(Item.name, func.coalesce(Revision.analysis, Item.source))
    newest = newest.outerjoin(Revision, Revision.id == Item.revision_id)
    for some in chunked(restrictions.sentences(session, glossing), BATCH):
        for name, analysis in session.execute(newest.where(Item.id.in_(some))):
            yield from (_key(name, leaves(Sentence.from_json(analysis), kind).words) for kind in LEAVES)
