"""Files that wait in the store while somebody decides how they are to be imported."""

import hashlib
from collections.abc import Sequence
from datetime import timedelta
from pathlib import Path
from typing import IO, TYPE_CHECKING, NamedTuple

from sqlalchemy import ColumnElement, delete, select

from treegloss.services import jobs
from treegloss.services.permissions import Access, Permission
from treegloss.store import blobs
from treegloss.store.columns import now
from treegloss.store.database import Database
from treegloss.store.queries import NotFound
from treegloss.store.tables import Job
from treegloss.store.transfer import Upload

if TYPE_CHECKING:
    from treegloss.services.site import Site

KEPT = timedelta(days=1)


class Given(NamedTuple):
    """A file to import or, at the command line, a folder."""

    name: str
    content: IO[bytes] | Path

    def checksum(self) -> str:
        if isinstance(self.content, Path):
            with self.content.open("rb") as file:
                return Given(self.name, file).checksum()
        self.content.seek(0)
        return hashlib.file_digest(self.content, "sha256").hexdigest()  # type: ignore[call-overload]


def add(access: Access, file: IO[bytes], name: str) -> Upload:
    access.require(Permission.MANAGE)
    upload = Upload(project_id=access.project.id, name=name, blob_id=blobs.put(access.site.db, file))
    with access.site.db.write() as session:
        session.add(upload)
    return upload


def opened(access: Access, upload_ids: Sequence[int]) -> list[Given]:
    access.require(Permission.MANAGE)
    with access.site.db.read() as session:
        found = session.scalars(select(Upload).where(_these(access, upload_ids)).order_by(Upload.id)).all()
    if not found or len(found) < len(set(upload_ids)):
        raise NotFound("These files are no longer here. Upload them again.")
    return [Given(upload.name, blobs.opened(access.site.db, upload.blob_id)) for upload in found]


def remove(access: Access, upload_ids: Sequence[int]) -> None:
    access.require(Permission.MANAGE)
    _remove(access.site.db, _these(access, upload_ids))


def remove_old(site: "Site") -> None:
    _remove(site.db, Upload.created_at < now() - KEPT)


def remove_waiting(site: "Site") -> None:
    """All but those that are being imported, which go when that ends."""
    with site.db.read() as session:
        unfinished = session.scalars(select(Job.params).where(Job.state.in_(jobs.UNFINISHED))).all()
    _remove(site.db, Upload.id.not_in([id for params in unfinished for id in params.get("uploads", ())]))


def _these(access: Access, upload_ids: Sequence[int]) -> ColumnElement[bool]:
    return (Upload.project_id == access.project.id) & Upload.id.in_(upload_ids)


def _remove(db: Database, which: ColumnElement[bool]) -> None:
    with db.write() as session:
        blob_ids = session.scalars(delete(Upload).where(which).returning(Upload.blob_id)).all()
    for blob_id in blob_ids:
        blobs.release(db, blob_id)
