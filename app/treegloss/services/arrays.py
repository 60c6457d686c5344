"""Named arrays, kept in the database and memory-mapped from a cache on disk."""

import json
import zlib
from collections.abc import Callable, Mapping
from contextlib import suppress
from mmap import ACCESS_READ, mmap
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile
from typing import IO, TYPE_CHECKING
from zipfile import ZIP_STORED, ZipFile

import numpy as np
from sqlalchemy.orm import Session

from treegloss.store import blobs

if TYPE_CHECKING:
    from treegloss.services.site import Site


def put(site: "Site", arrays: Mapping[str, np.ndarray], cached: Callable[[str], Path] | None = None) -> str:
    """``cached`` names the folder for the blob's id, if workers are about to load it."""
    with TemporaryFile(dir=site.scratch()) as file:
        with ZipFile(file, "w", ZIP_STORED) as archive:
            for name, array in arrays.items():
                with archive.open(f"{name}.npy", "w", force_zip64=True) as member:
                    np.save(member, array, allow_pickle=False)
        file.seek(0)
        blob_id = blobs.put(site.db, file)
        if cached:
            _unpack(site, file, cached(blob_id))
    return blob_id


def mapped(site: "Site", session: Session, blob_id: str, folder: Path) -> dict[str, np.ndarray]:
    """Copy-on-write views of the files in a folder, so that workers share what none of them has changed."""
    if not folder.is_dir():
        with TemporaryFile(dir=site.scratch()) as file:
            blobs.copy(session, blob_id, file)
            _unpack(site, file, folder)
    names = json.loads((folder / "contents").read_bytes())
    for name, checksum in names.items():
        if _checksum(folder / name) != checksum:  # Kernels trust their arrays, and would crash the process.
            raise ValueError(f"{folder / name} is damaged")
    return {name.removesuffix(".npy"): np.asarray(np.load(folder / name, mmap_mode="c")) for name in names}


def _checksum(path: Path) -> int:
    with path.open("rb") as file, mmap(file.fileno(), 0, access=ACCESS_READ) as content:
        return zlib.crc32(content)


def _unpack(site: "Site", file: IO[bytes], folder: Path) -> None:
    with TemporaryDirectory(dir=site.scratch()) as scratch:
        unpacked = Path(scratch, "arrays")
        unpacked.mkdir()
        with ZipFile(file) as archive:
            archive.extractall(unpacked)
            (unpacked / "contents").write_text(
                json.dumps({one.filename: one.CRC for one in archive.infolist()})
            )
        folder.parent.mkdir(exist_ok=True)
        with suppress(OSError):  # Another worker was first.
            unpacked.rename(folder)
