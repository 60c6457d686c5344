"""What may be heard of recordings by those who get only some of their sentences."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Set
from functools import partial

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from treegloss.formats.printed import publication
from treegloss.formats.printed.publication import Clip
from treegloss.server.corpus import sound
from treegloss.server.corpus.sound import Sound
from treegloss.server.corpus.tables import Document, Item, Recording, Revision
from treegloss.server.platform import Database, Json
from treegloss.server.platform.database import blobs


class Clips:
    """The sound of the ``published`` sentences. ``restricted`` is ``restrictions.by_document``."""

    def __init__(self, db: Database, published: Set[int], restricted: Mapping[int, set[int]]) -> None:
        self._db, self._published, self._restricted = db, published, restricted
        self._said: dict[int, dict[str, set[int]]] = {}
        self._known: dict[int, publication.Recording] = {}

    def of_analysis(self, session: Session, document: Document, analysis: Json) -> Clip | None:
        found = sound.of_analysis(session, document, analysis)
        return Clip(self.recording(session, found.recording), found.start, found.end) if found else None

    def recording(self, session: Session, recording_id: int) -> publication.Recording:
        """It is public if all its sentences are published. Restricted ones that overlap others are muted."""
        if recording_id not in self._known:
            stored = session.get_one(Recording, recording_id)
            said, secret = self._said_in(session, stored), list(self._restricted_in(session, stored))
            is_public = bool(said) and said <= self._published and not secret
            muted = [(one.start, one.end) for one in secret if one.start is not None and one.end is not None]
            opening = partial(blobs.opened, self._db, stored.blob_id)
            self._known[recording_id] = publication.Recording(str(stored.id), opening, is_public, muted)
        return self._known[recording_id]

    def _restricted_in(self, session: Session, stored: Recording) -> Iterator[Sound]:
        """The sound of the restricted sentences in a recording, which several documents may have."""
        alike = select(Recording).filter_by(name=stored.name, size=stored.size)
        for one in session.scalars(alike.where(Recording.document_id.in_(self._restricted))).all():
            for id in self._said_in(session, one) & self._restricted[one.document_id]:
                yield sound.of_sentence(session, session.get_one(Item, id)) or Sound(recording=one.id)

    def _said_in(self, session: Session, recording: Recording) -> set[int]:
        """The ids of its sentences. Deleted ones are still to be heard in it, and so count."""
        own = select(Item.id).filter_by(document_id=recording.document_id, replaced_by=None)
        if not recording.key:
            return set(session.scalars(own))
        if recording.document_id not in self._said:
            newest = own.add_columns(func.coalesce(Revision.analysis, Item.source))
            found = self._said[recording.document_id] = defaultdict(set)
            for id, analysis in session.execute(newest.outerjoin(Revision, Revision.id == Item.revision_id)):
                found[sound.stem(sound.media_name(analysis))].add(id)
        return self._said[recording.document_id][recording.key]
