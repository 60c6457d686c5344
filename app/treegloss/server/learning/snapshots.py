"""Snapshots: a model's arrays as they were at one version."""

import shutil
from collections.abc import Callable
from functools import partial

import numpy as np
from sqlalchemy import select
from sqlalchemy.orm import Session

from treegloss.server.learning.interface import TaskModel
from treegloss.server.learning.tables import Model, Snapshot
from treegloss.server.platform import Cache, Database
from treegloss.server.platform.database import blobs
from treegloss.server.platform.tables import Project

FORMAT = 5
"""The version of a snapshot's arrays. Raise it when their meaning changes, to have models retrained."""


def current(session: Session, model: Model) -> Snapshot | None:
    return session.get(Snapshot, model.snapshot_id) if model.snapshot_id else None


def save(
    db: Database,
    cache: Cache,
    model: TaskModel,
    snapshot: Snapshot,
    wanted: Callable[[Model, Snapshot | None], bool],
) -> bool:
    """Make this the model's snapshot, if it is ``wanted`` in place of the current one, also once written."""
    with db.read() as session:
        row = session.get_one(Model, snapshot.model_id)
        if not wanted(row, old := current(session, row)):
            return False
    is_checkpoint = old is not None and old.trained_at == snapshot.trained_at
    cached = None if is_checkpoint else partial(_folder, snapshot)
    snapshot.blob_id = cache.store({**model.arrays(), "format": np.array([FORMAT])}, cached)
    snapshot.guides = list(model.networks)
    with db.write(row.project_id) as session:
        row = session.get_one(Model, snapshot.model_id)
        old = current(session, row)
        if saved := wanted(row, old):
            session.add(snapshot)
            session.flush()
            row.snapshot_id = snapshot.id
            if old:
                session.delete(old)
    if unused := old if saved else snapshot:
        if not saved:
            uncache(cache, unused)
        blobs.remove(db, unused.blob_id)
    return saved


def arrays(session: Session, cache: Cache, snapshot: Snapshot) -> dict[str, np.ndarray]:
    """A snapshot's arrays. Those of the model's older ones leave the cache."""
    name = _folder(snapshot, snapshot.blob_id)
    found, folder = cache.mapped(session, snapshot.blob_id, name), cache.folder / name
    if (format := found.pop("format", [1])[0]) != FORMAT:
        raise ValueError(f"The snapshot has format {format}, and this release reads {FORMAT}.")
    for other in folder.parent.iterdir():
        if other.name < folder.name:
            shutil.rmtree(other, ignore_errors=True)
    return found


def uncache(cache: Cache, snapshot: Snapshot) -> None:
    cache.discard(_folder(snapshot, snapshot.blob_id))


def uncache_project(db: Database, cache: Cache, project_id: int) -> None:
    ours = (Project.id == project_id) | (Project.parent_id == project_id)
    for model_id in db.scalars(select(Model.id).join(Project).where(ours)):
        cache.discard(f"model-{model_id}")


def _folder(snapshot: Snapshot, blob_id: str) -> str:
    """The names of a model's folders sort by age."""
    name = f"{snapshot.trained_at:%Y%m%d%H%M%S%f}-{snapshot.version:09}-{blob_id}"
    return f"model-{snapshot.model_id}/{name}"
