"""Files that wait in the store while somebody decides how they are to be imported."""

import hashlib
from collections.abc import Sequence
from datetime import timedelta
from pathlib import Path
from typing import IO, NamedTuple

from sqlalchemy import ColumnElement, delete, select

from treegloss.errors import NotFound
from treegloss.server.platform import Access, Database, Permission, jobs, now
from treegloss.server.platform.database import blobs
from treegloss.server.platform.database.backends import NOTHING
from treegloss.server.platform.tables import Job
from treegloss.server.transfer.tables import Upload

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


def title(files: Sequence[Given]) -> str:
    first, *others = files
    return f"{first.name} and {len(others)} more" if others else first.name


def add(access: Access, file: IO[bytes], name: str) -> Upload:
    access.require(Permission.MANAGE)
    upload = Upload(project_id=access.project.id, name=name, blob_id=blobs.put(access.db, file))
    with access.write() as session:
        session.add(upload)
    return upload


def opened(access: Access, upload_ids: Sequence[int]) -> list[Given]:
    access.require(Permission.MANAGE)
    found = access.db.scalars(select(Upload).where(_these(access, upload_ids)).order_by(Upload.id))
    if not found or len(found) < len(set(upload_ids)):
        raise NotFound("These files are no longer here. Upload them again.")
    return [Given(upload.name, blobs.opened(access.db, upload.blob_id)) for upload in found]


def remove(access: Access, upload_ids: Sequence[int]) -> None:
    access.require(Permission.MANAGE)
    _remove(access.db, _these(access, upload_ids))


def remove_old(db: Database) -> None:
    _remove(db, Upload.created_at < now() - KEPT)


def remove_unimported(db: Database) -> None:
    """Remove all uploads but those that are being imported, which go when that ends."""
    unfinished = db.scalars(select(Job.params).where(Job.state.in_(jobs.UNFINISHED)))
    _remove(db, Upload.id.not_in([id for params in unfinished for id in params.get("uploads", ())]))


def _these(access: Access, upload_ids: Sequence[int]) -> ColumnElement[bool]:
    return (Upload.project_id == access.project.id) & Upload.id.in_(upload_ids)


def _remove(db: Database, which: ColumnElement[bool]) -> None:
    with db.write(NOTHING) as session:
        blob_ids = session.scalars(delete(Upload).where(which).returning(Upload.blob_id)).all()
    for blob_id in blob_ids:
        blobs.release(db, blob_id)
