"""The job that follows every change to a model: it asks for a refit and stores a checkpoint, when due."""

from datetime import timedelta

from sqlalchemy import func, select

from treegloss.server.learning import snapshots, updates
from treegloss.server.learning.interface import Models
from treegloss.server.learning.live import LiveModels, LoadedModel
from treegloss.server.learning.tables import Snapshot, model_of
from treegloss.server.platform import Access, Cache, Signal, jobs, now
from treegloss.server.platform.tables import Blob, Chunk, Job
from treegloss.server.projects import tiers

CHECKPOINT_UPDATES = 50
"""The most that a starting worker has to replay, unless they came very fast."""
CHECKPOINT_BYTES_A_SECOND = 2**21
RETRY_AFTER = timedelta(hours=1)


@Signal
def done(access: Access, models: Models) -> None:
    """The model or the sentences have changed, and this job can do what follows from that."""


def run(access: Access, cache: Cache, models: LiveModels) -> None:
    if updates.is_continuous(access.project):
        with models.locked(access.project.id) as loaded:
            _refit_if_due(access, loaded)
            _checkpoint_if_due(access, cache, loaded)
        done(access, models)


def _refit_if_due(access: Access, loaded: LoadedModel) -> None:
    failed = updates.trainings(access.project.id, ("failed",)).where(Job.updated_at > now() - RETRY_AFTER)
    with access.read() as session:
        row = model_of(session, access.project.id)
        is_behind = row.generation > (loaded.snapshot.generation if loaded.snapshot else 0)
        is_behind |= not loaded.model.tiers.serves(tiers.declared(access.project))
        is_due = (is_behind or loaded.model.wants_refit) and row.snapshot_id == loaded.snapshot_id
        if not is_due or session.scalar(updates.trainings(access.project.id)) or session.scalar(failed):
            return
    with access.write() as session:
        jobs.request(session, "refit", access.project.id)


def _checkpoint_if_due(access: Access, cache: Cache, loaded: LoadedModel) -> None:
    old = loaded.snapshot
    if (
        old
        and not loaded.is_stand_in
        and loaded.version - old.version >= CHECKPOINT_UPDATES
        and _has_rested(access, old)
    ):
        new = Snapshot(model_id=old.model_id, version=loaded.version, generation=old.generation)
        new.encoder, new.trained_at = old.encoder, old.trained_at
        snapshots.save(access.db, cache, loaded.model, new, lambda row, current: row.snapshot_id == old.id)


def _has_rested(access: Access, snapshot: Snapshot) -> bool:
    """Whether a checkpoint may follow. A busy team would otherwise have one written every few seconds."""
    with access.read() as session:
        blob = session.get(Blob, snapshot.blob_id)
        size = session.scalar(select(func.sum(func.length(Chunk.data))).filter_by(blob_id=snapshot.blob_id))
    return (
        not blob or abs(now() - blob.created_at).total_seconds() >= (size or 0) // CHECKPOINT_BYTES_A_SECOND
    )
