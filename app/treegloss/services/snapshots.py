"""Snapshots: a model's arrays as they were at one version."""

import shutil
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from sqlalchemy.orm import Session

from treegloss.services import arrays as stored
from treegloss.services.tasks import TaskModel
from treegloss.store import blobs
from treegloss.store.tables import Model, Snapshot

if TYPE_CHECKING:
    from treegloss.services.site import Site


def current(session: Session, model: Model) -> Snapshot | None:
    return session.get(Snapshot, model.snapshot_id) if model.snapshot_id else None


def save(
    site: "Site", model: TaskModel, snapshot: Snapshot, wanted: Callable[[Model, Snapshot | None], bool]
) -> bool:
    """Make this the model's snapshot, if it is ``wanted`` in place of the current one, also once written."""
    with site.db.read() as session:
        row = session.get_one(Model, snapshot.model_id)
        if not wanted(row, old := current(session, row)):
            return False
    is_checkpoint = old is not None and old.trained_at == snapshot.trained_at
    cached = None if is_checkpoint else partial(_folder, site, snapshot)
    snapshot.blob_id, snapshot.guides = stored.put(site, model.arrays(), cached), list(model.guides)
    with site.db.write() as session:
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
            uncache(site, unused)
        blobs.remove(site.db, unused.blob_id)
    return saved


def arrays(site: "Site", session: Session, snapshot: Snapshot) -> dict[str, np.ndarray]:
    folder = _folder(site, snapshot, snapshot.blob_id)
    found = stored.mapped(site, session, snapshot.blob_id, folder)
    for other in folder.parent.iterdir():
        if other.name < folder.name:
            shutil.rmtree(other, ignore_errors=True)
    return found


def uncache(site: "Site", snapshot: Snapshot) -> None:
    shutil.rmtree(_folder(site, snapshot, snapshot.blob_id), ignore_errors=True)


def _folder(site: "Site", snapshot: Snapshot, blob_id: str) -> Path:
    """The names of a model's folders sort by age."""
    name = f"{snapshot.trained_at:%Y%m%d%H%M%S%f}-{snapshot.version:09}-{blob_id}"
    return site.cache / f"model-{snapshot.model_id}" / name
