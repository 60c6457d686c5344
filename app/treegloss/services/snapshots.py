"""Snapshots: a model's arrays, kept in the database and memory-mapped from a cache on disk."""

import shutil
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile
from typing import TYPE_CHECKING
from zipfile import ZIP_STORED, ZipFile

import numpy as np
from sqlalchemy.orm import Session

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
        if not wanted(row, current(session, row)):
            return False
    with TemporaryFile(dir=site.scratch()) as file:
        with ZipFile(file, "w", ZIP_STORED) as archive:
            for name, array in model.arrays().items():
                with archive.open(f"{name}.npy", "w", force_zip64=True) as member:
                    np.save(member, array, allow_pickle=False)
        file.seek(0)
        snapshot.blob_id, snapshot.guides = blobs.put(site.db, file), list(model.guides)
    with site.db.write() as session:
        row = session.get_one(Model, snapshot.model_id, with_for_update=True)
        old = current(session, row)
        if saved := wanted(row, old):
            session.add(snapshot)
            session.flush()
            row.snapshot_id = snapshot.id
            if old:
                session.delete(old)
    if unused := old if saved else snapshot:
        blobs.remove(site.db, unused.blob_id)
    return saved


def arrays(site: "Site", session: Session, snapshot: Snapshot) -> dict[str, np.ndarray]:
    """Copy-on-write views of the cached files, so that workers share what none of them has changed."""
    folder = _folder(site, snapshot)
    if not folder.is_dir():
        _unpack(site, session, snapshot, folder)
    names = (folder / "contents").read_text(encoding="utf-8").splitlines()
    return {name.removesuffix(".npy"): np.asarray(np.load(folder / name, mmap_mode="c")) for name in names}


def uncache(site: "Site", snapshot: Snapshot) -> None:
    shutil.rmtree(_folder(site, snapshot), ignore_errors=True)


def _folder(site: "Site", snapshot: Snapshot) -> Path:
    return site.cache / f"model-{snapshot.model_id}" / f"{snapshot.id:09}-{snapshot.blob_id}"


def _unpack(site: "Site", session: Session, snapshot: Snapshot, folder: Path) -> None:
    with TemporaryDirectory(dir=site.scratch()) as scratch, TemporaryFile(dir=site.scratch()) as file:
        blobs.copy(session, snapshot.blob_id, file)
        unpacked = Path(scratch, "arrays")
        unpacked.mkdir()
        with ZipFile(file) as archive:
            archive.extractall(unpacked)
            (unpacked / "contents").write_text("\n".join(archive.namelist()), encoding="utf-8")
        folder.parent.mkdir(exist_ok=True)
        with suppress(OSError):  # Another worker was first.
            unpacked.rename(folder)
    for other in folder.parent.iterdir():
        if other.name < folder.name:
            shutil.rmtree(other, ignore_errors=True)
