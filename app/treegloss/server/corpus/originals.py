"""The files from which documents came, kept so that what nobody has edited goes back as it came."""

import hashlib
import zlib
from collections.abc import Iterable, Iterator
from tempfile import SpooledTemporaryFile
from typing import TYPE_CHECKING, NamedTuple
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile

from pydantic import BaseModel
from sqlalchemy import select
from sqlalchemy.orm import Session

from treegloss.errors import UserError
from treegloss.server.corpus.tables import KeptOriginal
from treegloss.server.platform import Database, Json, Signal
from treegloss.server.platform.database import blobs, walk
from treegloss.server.platform.tables import Base

if TYPE_CHECKING:
    from treegloss.formats.verbatim.edition import Original

_IN_MEMORY = 2**22


@Signal
def leaving(db: Database, document_id: int) -> None:
    """A document's files are about to be removed for good."""


class Entry(BaseModel):
    """What is known of a file without opening it."""

    name: str
    format: str
    roles: dict[str, str]
    sentences: int


class Kept(NamedTuple):
    """A document's files, which are mostly one. They lie in a zip, under their numbers."""

    blob_id: str
    files: list[Json]
    """Each is an ``Entry``."""
    fingerprint: str
    """That of the sentences which are just these files. Empty if none are known to be."""

    @property
    def entries(self) -> list[Entry]:
        return [Entry.model_validate(one) for one in self.files]

    def opened(self, db: Database) -> Iterator["Original"]:
        from treegloss.formats.base import MAX_BYTES
        from treegloss.formats.verbatim.edition import Original

        try:
            with ZipFile(blobs.opened(db, self.blob_id)) as archive:
                for number, entry in enumerate(self.entries):
                    with archive.open(str(number)) as member:
                        yield Original(entry.name, member.read(MAX_BYTES + 1), entry.format, entry.roles)
        except (BadZipFile, KeyError, EOFError, zlib.error) as error:
            raise UserError("The file from which a document came is damaged.") from error


class Fingerprint:
    """Of sentences in their order, by their names and their analyses as those are stored."""

    def __init__(self) -> None:
        self._hash = hashlib.sha256()

    def add(self, name: str, packed: bytes) -> None:
        self._hash.update(f"{len(name)} {len(packed)} {name}".encode() + packed)

    def __str__(self) -> str:
        return self._hash.hexdigest()


def put(db: Database, files: Iterable[tuple["Original", int]], fingerprint: str = "") -> Kept:
    """Store files, each with its number of sentences. The caller gives them a row."""
    entries = []
    with SpooledTemporaryFile(_IN_MEMORY) as file:
        with ZipFile(file, "w", ZIP_DEFLATED, compresslevel=1) as archive:
            for number, (one, count) in enumerate(files):
                archive.writestr(str(number), one.data)
                entries.append(Entry(name=one.name, format=one.format, roles=one.roles, sentences=count))
        file.seek(0)
        return Kept(blobs.put(db, file), [entry.model_dump() for entry in entries], fingerprint)


def of_document(session: Session, document_id: int) -> Kept | None:
    """The latest, if an update has brought newer files."""
    own = select(*(getattr(KeptOriginal, name) for name in Kept._fields)).filter_by(document_id=document_id)
    row = session.execute(own.order_by(KeptOriginal.id.desc()).limit(1)).first()
    return Kept(*row) if row else None


def remove(db: Database, project_id: int, document_id: int) -> None:
    leaving(db, document_id)
    walk.remove(db, project_id, Base.metadata.tables["originals"], KeptOriginal.document_id == document_id)
