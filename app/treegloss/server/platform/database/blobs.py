"""Files kept in the database, a chunk a transaction, so that a large one holds up no other writer."""

import io
import secrets
from collections.abc import Iterator
from datetime import timedelta
from typing import IO, Any

from sqlalchemy import ColumnElement, and_, delete, exists, func, insert, select
from sqlalchemy.orm import Session

from treegloss.server.platform.database import Database
from treegloss.server.platform.database.backends import NOTHING
from treegloss.server.platform.database.columns import now
from treegloss.server.platform.tables import Blob, Chunk, referrers

CHUNK_BYTES = 2**21


def put(db: Database, file: IO[bytes]) -> str:
    blob_id = secrets.token_hex(12)
    with db.write(NOTHING) as session:
        session.add(Blob(id=blob_id))
    for number, data in enumerate(iter(lambda: file.read(CHUNK_BYTES), b"")):
        with db.write_batch(NOTHING) as session:
            session.execute(insert(Chunk).values(blob_id=blob_id, number=number, data=data))
    return blob_id


def copy(session: Session, blob_id: str, file: IO[bytes]) -> None:
    query = select(Chunk.data).where(Chunk.blob_id == blob_id).order_by(Chunk.number)
    file.writelines(session.scalars(query.execution_options(yield_per=1)))
    file.flush()


def stream(db: Database, blob_id: str) -> Iterator[bytes]:
    """A blob's chunks, each read in a transaction of its own, so that a slow download keeps none open."""
    for number in _numbers(db, blob_id):
        with db.read() as session:
            data = session.get_one(Chunk, (blob_id, number)).data
        yield data


def stretch(db: Database, blob_id: str, start: int, stop: int) -> Iterator[bytes]:
    """The bytes from ``start`` up to ``stop``. Only the chunks that hold them are read."""
    for number in range(start // CHUNK_BYTES, -(-stop // CHUNK_BYTES)):
        with db.read() as session:
            data = session.get_one(Chunk, (blob_id, number)).data
        yield data[max(0, start - number * CHUNK_BYTES) : stop - number * CHUNK_BYTES]


def opened(db: Database, blob_id: str) -> IO[bytes]:
    """A file in which one can seek, and of which only the chunks that are read are fetched."""
    size = db.scalar(select(func.sum(func.length(Chunk.data))).filter_by(blob_id=blob_id))
    return io.BufferedReader(_Raw(db, blob_id, size or 0))


class _Raw(io.RawIOBase):
    def __init__(self, db: Database, blob_id: str, size: int) -> None:
        self._db, self._blob_id, self._size = db, blob_id, size
        self._place, self._number, self._chunk = 0, -1, b""

    def readable(self) -> bool:
        return True

    seekable = readable

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        if (place := offset + (0, self._place, self._size)[whence]) < 0:
            raise OSError("A place before the start of the file")
        self._place = place
        return place

    def readinto(self, buffer: Any) -> int:
        number, start = divmod(self._place, CHUNK_BYTES)
        if self._place >= self._size:
            return 0
        if number != self._number:
            first = number * CHUNK_BYTES
            self._number, (self._chunk,) = (
                number,
                stretch(self._db, self._blob_id, first, first + CHUNK_BYTES),
            )
        data = self._chunk[start : start + len(buffer)]
        buffer[: len(data)] = data
        self._place += len(data)
        return len(data)


def _numbers(db: Database, blob_id: str) -> list[int]:
    return sorted(db.scalars(select(Chunk.number).where(Chunk.blob_id == blob_id)))


def remove(db: Database, blob_id: str) -> None:
    for number in _numbers(db, blob_id):
        with db.write_batch(NOTHING) as session:
            session.execute(delete(Chunk).where(Chunk.blob_id == blob_id, Chunk.number == number))
    with db.write(NOTHING) as session:
        session.execute(delete(Blob).where(Blob.id == blob_id))


def release(db: Database, blob_id: str) -> None:
    """Remove a blob, unless some row still needs it."""
    _remove_unused(db, Blob.id == blob_id)


def remove_orphans(db: Database) -> None:
    """Remove what a crash left behind. A young blob may still be on its way to an owner."""
    _remove_unused(db, Blob.created_at < now() - timedelta(days=1))


def _remove_unused(db: Database, which: ColumnElement[bool]) -> None:
    owners = (column for column in referrers("blobs") if column.table.name != "chunks")
    unused = and_(which, *(~exists().where(column == Blob.id) for column in owners))
    found = db.scalars(select(Blob.id).where(unused))
    for blob_id in found:
        remove(db, blob_id)
