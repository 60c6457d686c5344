"""A host's cache on disk: temporary files, and the arrays that it maps from blobs of the database."""

import json
import shutil
import zlib
from collections.abc import Callable, Mapping
from contextlib import suppress
from mmap import ACCESS_READ, mmap
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile
from typing import IO
from zipfile import ZIP_STORED, ZipFile

import numpy as np
from sqlalchemy.orm import Session

from treegloss.server.platform.database import Database, blobs


class Cache:
    """Anything in its folder may be lost at any time."""

    def __init__(self, db: Database, folder: Path) -> None:
        self._db, self.folder = db, folder

    def scratch(self) -> Path:
        """A folder for temporary files, which may be too large for the system's."""
        self.folder.mkdir(exist_ok=True)
        return self.folder

    def file(self) -> IO[bytes]:
        return TemporaryFile(dir=self.scratch())

    def discard(self, name: str) -> None:
        shutil.rmtree(self.folder / name, ignore_errors=True)

    def store(self, arrays: Mapping[str, np.ndarray], cached: Callable[[str], str] | None = None) -> str:
        """Make a blob of arrays. ``cached`` names the folder for its id, if workers are about to load it."""
        with self.file() as file:
            with ZipFile(file, "w", ZIP_STORED) as archive:
                for name, array in arrays.items():
                    with archive.open(f"{name}.npy", "w", force_zip64=True) as member:
                        np.save(member, array, allow_pickle=False)
            file.seek(0)
            blob_id = blobs.put(self._db, file)
            if cached:
                self._unpack(file, self.folder / cached(blob_id))
        return blob_id

    def mapped(self, session: Session, blob_id: str, place: str) -> dict[str, np.ndarray]:
        """Copy-on-write views of a blob's arrays, so that workers share what none of them has changed."""
        if not (folder := self.folder / place).is_dir():
            with self.file() as file:
                blobs.copy(session, blob_id, file)
                self._unpack(file, folder)
        names = json.loads((folder / "contents").read_bytes())
        for name, checksum in names.items():
            if _checksum(folder / name) != checksum:  # Kernels trust arrays, and would crash the process.
                raise ValueError(f"{folder / name} is damaged")
        return {n.removesuffix(".npy"): np.asarray(np.load(folder / n, mmap_mode="c")) for n in names}

    def _unpack(self, file: IO[bytes], folder: Path) -> None:
        with TemporaryDirectory(dir=self.scratch()) as scratch:
            unpacked = Path(scratch, "arrays")
            unpacked.mkdir()
            with ZipFile(file) as archive:
                archive.extractall(unpacked)
                checksums = {one.filename: one.CRC for one in archive.infolist()}
            (unpacked / "contents").write_text(json.dumps(checksums))
            folder.parent.mkdir(exist_ok=True)
            with suppress(OSError):  # Another worker was first.
                unpacked.rename(folder)


def _checksum(path: Path) -> int:
    with path.open("rb") as file, mmap(file.fileno(), 0, access=ACCESS_READ) as content:
        return zlib.crc32(content)
