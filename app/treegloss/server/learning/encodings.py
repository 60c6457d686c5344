"""Sentences are encoded once, by a job, and stored. No web worker ever loads an encoder."""

import io
import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from datetime import datetime

import numpy as np
from sqlalchemy import exists, select, update
from sqlalchemy.orm import Session

from treegloss import memory
from treegloss.errors import UserError
from treegloss.progress import Progress, in_batches
from treegloss.server.corpus import items, queries
from treegloss.server.corpus.queries import serving_order
from treegloss.server.corpus.tables import Item, Status
from treegloss.server.learning import snapshots, updates
from treegloss.server.learning.tables import FINGERPRINT, Encoding, model_of
from treegloss.server.platform import Access, jobs
from treegloss.server.platform.tables import Job, Project
from treegloss.server.projects.settings import TreeSettings

BATCH = 64
PER_JOB = 16 * BATCH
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


def required(project: Project) -> str:
    """The project's encoder, for an experiment that asks for it."""
    if not (name := TreeSettings.from_project(project).encoder):
        raise UserError("The project has no encoder. A manager can switch it on in the settings.")
    return name


def is_in_use(session: Session, name: str) -> bool:
    in_use = session.scalars(select(Project.settings).filter_by(parent_id=None, deleted_at=None))
    return any(TreeSettings(**settings).encoder == name for settings in in_use)


def is_approved(session: Session, name: str) -> bool:
    """A name makes the server download a model or read a folder, so a new one takes an administrator."""
    if not name:
        return True
    from treegloss.parser.encoder import DEFAULT_ENCODER

    return name == DEFAULT_ENCODER or is_in_use(session, name)


class _Unwanted(Exception):
    """The project has chosen another encoder, or none."""


@contextmanager
def _while_wanted(access: Access, progress: Progress) -> Iterator[Progress]:
    """Gives a ``Progress`` that ends the block once the encoder is unwanted. Its failure is reported."""
    from treegloss.parser.encoder import EncoderError

    name, checked_at = TreeSettings.from_project(access.project).encoder, 0.0

    def is_wanted() -> bool:
        project = access.db.scalar(select(Project).filter_by(id=access.project.id, deleted_at=None))
        return project is not None and TreeSettings.from_project(project).encoder == name

    def tell(stage: str, fraction: float) -> None:
        nonlocal checked_at
        progress(stage, fraction)
        if time.monotonic() - checked_at > 1:
            checked_at = time.monotonic()
            if not is_wanted():
                raise _Unwanted

    try:
        with suppress(_Unwanted):
            yield tell
    except EncoderError as error:
        if is_wanted():
            report(access, error)


def download(access: Access, progress: Progress) -> None:
    """The job that fetches the encoder as soon as it is chosen. No training waits for it."""
    from treegloss.parser.encoder import prepare

    if name := TreeSettings.from_project(access.project).encoder:
        with _while_wanted(access, progress) as tell:
            prepare(name, tell)
            with access.write() as session:
                model_of(session, access.project.id).problem = None
                request(session, access)


def is_on_its_way(access: Access) -> bool:
    """Whether the project's encoder is being downloaded. When it has come, ``run`` has it put to use."""
    from treegloss.parser.encoder import is_at_hand

    running = select(Job.id).filter_by(project_id=access.project.id, kind=updates.DOWNLOAD, state="running")
    return bool(access.db.scalar(running)) and not is_at_hand(
        TreeSettings.from_project(access.project).encoder
    )


def current_key(access: Access, progress: Progress) -> str:
    """The name and fingerprint of the project's encoder, which this host fetches if it has to."""
    from treegloss.parser.encoder import prepare

    name = required(access.project)
    return f"{name}{FINGERPRINT}{prepare(name, progress).fingerprint}"


def add_missing(access: Access, key: str, sentences: Iterable[Sequence[str]], progress: Progress) -> None:
    """Encode and store those sentences that have no encoding. Only meanwhile is the encoder in memory."""
    known = set(
        access.db.scalars(select(Encoding.digest).filter_by(project_id=access.project.id, encoder=key))
    )
    if missing := {digest: words for words in sentences if (digest := items.digest(words)) not in known}:
        _encode(access, key, list(missing.values()), progress)
        memory.give_back()


def ensure(
    access: Access, key: str, sentences: Mapping[int, Sequence[str]], progress: Progress
) -> dict[int, np.ndarray]:
    """The encodings of these sentences, made and stored where they are missing."""
    add_missing(access, key, sentences.values(), progress)
    with access.read() as session:
        found = {id: find(session, access.project.id, key, words) for id, words in sentences.items()}
    return {id: vectors for id, vectors in found.items() if vectors is not None}


def run(access: Access, progress: Progress) -> None:
    """Encode sentences that have no encoding, in the order in which they are served."""
    project, settings = access.project, TreeSettings.from_project(access.project)
    with access.read() as session:
        model = model_of(session, project.id)
        # A training or a download comes first, and asks for this job again.
        if not settings.encoder or model.problem or session.scalar(updates.trainings(project.id)):
            return
        snapshot = snapshots.current(session, model)
    if not is_on_its_way(access):
        with _while_wanted(access, progress) as tell:
            key = current_key(access, tell)
            if snapshot and snapshot.guides and snapshot.encoder != key:
                with access.write() as session:
                    updates.train_anew(session, access)
            else:
                _encode_next(access, key, tell)


def _encode_next(access: Access, key: str, progress: Progress) -> None:
    project, settings = access.project, TreeSettings.from_project(access.project)
    encoded = exists().where(
        Encoding.project_id == project.id, Encoding.encoder == key, Encoding.digest == Item.digest
    )
    missing = select(Item.id, Item.words).order_by(*serving_order(settings.order))
    missing = missing.where(queries.in_project(project.id), Item.status != Status.REPLACED, ~encoded)
    sentences = access.db.rows(missing.limit(PER_JOB))
    add_missing(access, key, (words for _, words in sentences), progress)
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
    from treegloss.parser.encoder import Encoder, EncoderError

    name, _, fingerprint = key.partition(FINGERPRINT)
    encoder = Encoder(name, progress, words=(word for words in sentences for word in words))
    if encoder.fingerprint != fingerprint:
        raise EncoderError(f"The files of the encoder “{name}” changed while it was in use. Try again.")
    for batch in in_batches(sentences, BATCH, "Encoding sentences", progress):
        encoded = encoder.encode(batch)
        with access.write_batch() as session:
            for words, vectors in zip(batch, encoded, strict=True):
                row = Encoding(project_id=access.project.id, encoder=key, digest=items.digest(words))
                if not session.get(Encoding, (row.project_id, key, row.digest)):  # A study may have made it.
                    np.save(file := io.BytesIO(), vectors, allow_pickle=False)
                    row.vectors = file.getvalue()
                    session.add(row)
