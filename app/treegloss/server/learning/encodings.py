"""Sentences are encoded once, by a job, and stored. No web worker ever loads an encoder."""

import io
from collections.abc import Mapping, Sequence
from datetime import datetime
from functools import lru_cache
from typing import TYPE_CHECKING

import numpy as np
from sqlalchemy import exists, select, update
from sqlalchemy.orm import Session

from treegloss.progress import Progress, in_batches
from treegloss.server.corpus import items, queries
from treegloss.server.corpus.queries import serving_order
from treegloss.server.corpus.tables import Item, Status
from treegloss.server.learning import snapshots, updates
from treegloss.server.learning.tables import FINGERPRINT, Encoding, model_of
from treegloss.server.platform import Access, jobs
from treegloss.server.platform.tables import Project
from treegloss.server.projects.settings import TreeSettings

if TYPE_CHECKING:
    from treegloss.parser.encoder import Encoder

BATCH = 64
PER_JOB = 8 * BATCH
"""After so many sentences, other projects' jobs get their turn."""


def find(
    session: Session, project_id: int, encoder: str, words: Sequence[str], before: datetime | None = None
) -> np.ndarray | None:
    row = session.get(Encoding, (project_id, encoder, items.digest(words)))
    if row is None or (before and row.created_at > before):
        return None
    return np.load(io.BytesIO(row.vectors))


def request(session: Session, access: Access) -> None:
    """Ask for the job, when the project has new sentences or one has new tokens."""
    if TreeSettings.from_project(access.project).encoder:
        jobs.request(session, "encode", access.project.id)


def is_approved(session: Session, name: str) -> bool:
    """A name makes the server download a model or read a folder, so a new one takes an administrator."""
    if not name:
        return True
    from treegloss.parser.encoder import DEFAULT_ENCODER

    in_use = session.scalars(select(Project.settings).filter_by(parent_id=None, deleted_at=None))
    return name in (DEFAULT_ENCODER, *(TreeSettings(**settings).encoder for settings in in_use))


def current_key(access: Access, progress: Progress) -> str:
    """Load the project's encoder, and return its name and fingerprint. A name may come to mean another."""
    progress("Loading the encoder", 0.0)
    encoder = _encoder(TreeSettings.from_project(access.project).encoder)
    return f"{encoder.name}{FINGERPRINT}{encoder.fingerprint}"


def ensure(
    access: Access, key: str, sentences: Mapping[int, Sequence[str]], progress: Progress
) -> dict[int, np.ndarray]:
    """The encodings of these sentences, made and stored where they are missing."""
    known = set(
        access.db.scalars(select(Encoding.digest).filter_by(project_id=access.project.id, encoder=key))
    )
    missing = {digest: words for words in sentences.values() if (digest := items.digest(words)) not in known}
    _encode(access, key, list(missing.values()), progress)
    with access.read() as session:
        found = {id: find(session, access.project.id, key, words) for id, words in sentences.items()}
    return {id: vectors for id, vectors in found.items() if vectors is not None}


def run(access: Access, progress: Progress) -> None:
    """Encode sentences that have no encoding, in the order in which they are served."""
    from treegloss.parser.encoder import EncoderError

    project, settings = access.project, TreeSettings.from_project(access.project)
    with access.read() as session:
        model = model_of(session, project.id)
        # A training comes first, as loading an encoder may mean a long download. It asks for this job again.
        if not settings.encoder or model.problem or session.scalar(updates.trainings(project.id)):
            return
        snapshot = snapshots.current(session, model)
    try:
        key = current_key(access, progress)
        if snapshot and snapshot.encoder not in ("", key):
            with access.write() as session:
                updates.retrain(session, access)
            return
        encoded = exists().where(
            Encoding.project_id == project.id, Encoding.encoder == key, Encoding.digest == Item.digest
        )
        missing = select(Item.id, Item.words).order_by(*serving_order(settings.order))
        missing = missing.where(queries.in_project(project.id), Item.status != Status.REPLACED, ~encoded)
        sentences = access.db.rows(missing.limit(PER_JOB))
        _encode(access, key, list({tuple(words): words for _, words in sentences}.values()), progress)
    except EncoderError as error:
        report(access, error)
        return
    with access.write() as session:
        session.execute(update(Item).where(Item.id.in_([id for id, _ in sentences])).values(scored_by=None))
        updates.request_follow_up(session, project.id)
        if len(sentences) == PER_JOB:
            request(session, access)


def report(access: Access, error: Exception | None) -> None:
    """Tell the project's members why its encoder is not in use or, with None, that it is."""
    with access.write() as session:
        model_of(session, access.project.id).problem = str(error) if error else None


def _encode(access: Access, key: str, sentences: list[Sequence[str]], progress: Progress) -> None:
    encoder = _encoder(key.partition(FINGERPRINT)[0])
    for batch in in_batches(sentences, BATCH, "Encoding sentences", progress):
        encoded = encoder.encode(batch)
        with access.write_batch() as session:
            for words, vectors in zip(batch, encoded, strict=True):
                file = io.BytesIO()
                np.save(file, vectors, allow_pickle=False)
                row = Encoding(project_id=access.project.id, encoder=key, digest=items.digest(words))
                row.vectors = file.getvalue()
                session.add(row)


@lru_cache(maxsize=1)
def _encoder(name: str) -> "Encoder":
    from treegloss.parser.encoder import Encoder

    return Encoder(name)
