"""What may be heard of recordings by those who get only some of their sentences."""

from collections.abc import Iterator, Mapping, Set
from functools import partial

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from treegloss.formats.printed import publication
from treegloss.formats.printed.publication import Clip
from treegloss.server.corpus import sound
from treegloss.server.corpus.sound import Sound
from treegloss.server.corpus.tables import Document, Item, Recording, Revision, Status
from treegloss.server.platform import Database, Json
from treegloss.server.platform.database import blobs


class Clips:
    """The sound of the ``published`` sentences. ``restricted`` is ``restrictions.by_document``."""

    def __init__(self, db: Database, published: Set[int], restricted: Mapping[int, set[int]]) -> None:
        self._db, self._published, self._restricted = db, published, restricted
        self._known: dict[int, publication.Recording] = {}

    def of_analysis(self, session: Session, document: Document, analysis: Json) -> Clip | None:
        found = sound.of_analysis(session, document, analysis)
        return found and Clip(self.recording(session, found.recording), found.start, found.end)

    def recording(self, session: Session, recording_id: int) -> publication.Recording:
        """It is public if all its sentences are published. Restricted ones that overlap others are muted."""
        if recording_id not in self._known:
            stored = session.get_one(Recording, recording_id)
            present = select(Item.id).filter_by(document_id=stored.document_id)
            ids = set(session.scalars(present.where(Item.status != Status.REPLACED)))
            secret = list(self._restricted_in(session, stored))
            is_public = (
                not secret
                and _is_heard(session, stored, ids & self._published)
                and not _is_heard(session, stored, ids - self._published)
            )
            muted = [(one.start, one.end) for one in secret if one.start is not None and one.end is not None]
            opening = partial(blobs.opened, self._db, stored.blob_id)
            self._known[recording_id] = publication.Recording(str(stored.id), opening, is_public, muted)
        return self._known[recording_id]

    def _restricted_in(self, session: Session, stored: Recording) -> Iterator[Sound]:
        """The sound of the restricted sentences in a recording, which several documents may have."""
        alike = select(Recording).filter_by(name=stored.name, size=stored.size)
        for one in session.scalars(alike.where(Recording.document_id.in_(self._restricted))).all():
            document = session.get_one(Document, one.document_id)
            for analysis in _said_in(session, one, self._restricted[document.id]):
                yield sound.of_analysis(session, document, analysis) or Sound(recording=one.id)


def _is_heard(session: Session, recording: Recording, ids: Set[int]) -> bool:
    return bool(ids) and (not recording.key or any(_said_in(session, recording, ids)))


def _said_in(session: Session, recording: Recording, ids: Set[int]) -> list[Json]:
    """The analyses of those of its document's sentences with these ids that are said in a recording."""
    newest = select(Item.id, func.coalesce(Revision.analysis, Item.source))
    newest = newest.outerjoin(Revision, Revision.id == Item.revision_id)
    return [
        analysis
        for id, analysis in session.execute(newest.where(Item.document_id == recording.document_id))
        if id in ids and recording.key in ("", sound.stem(sound.media_name(analysis)))
    ]
