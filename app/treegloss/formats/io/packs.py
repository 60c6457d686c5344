"""Sets of files: folders, archives and compressed files. Nothing is unpacked under its own name."""

import bz2
import gzip
import io
import lzma
import os
import tarfile
import weakref
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path, PurePosixPath
from tempfile import SpooledTemporaryFile, TemporaryFile
from typing import IO, Any, NamedTuple

from treegloss.formats.base import MAX_BYTES, FormatError, natural
from treegloss.formats.io.source import Source, load, too_large

MAX_FILES = 100_000
MAX_UNPACKED = 2**30
MAX_NESTING = 3
"""The greatest depth of archives in archives. A compressed tar file counts as one."""

CHUNK = 2**20
Content = bytes | str | IO[bytes] | Path
Data = Content | Sequence[tuple[str, Content]]

_COMPRESSIONS: dict[bytes, Callable[..., Any]] = {b"\x1f\x8b\x08": gzip.open, b"\xfd7zXZ\0": lzma.open}
_COMPRESSIONS |= {b"BZh%d1AY&SY" % level: bz2.open for level in range(1, 10)}
_PACKED = (".zip", ".tar", ".gz", ".tgz", ".bz2", ".xz", ".txz")
_MEDIA = (".wav", ".mp3", ".flac", ".ogg", ".m4a", ".mp4", ".mpg", ".mov", ".webm", ".jpg", ".png")
_DAMAGE = (OSError, EOFError, ValueError, RuntimeError, NotImplementedError, OverflowError, zlib.error)
_DAMAGE_OF_KINDS = (zipfile.BadZipFile, tarfile.TarError, lzma.LZMAError)


class Member(NamedTuple):
    name: str
    size: int
    load: Callable[[], bytes | str]


@contextmanager
def intact(name: str) -> Iterator[None]:
    try:
        yield
    except FormatError:
        raise
    except (*_DAMAGE, *_DAMAGE_OF_KINDS) as error:
        cause = "The archive is damaged, cut short or protected by a password. Pack or save it again."
        raise FormatError(cause, name) from error


def _is_hidden(path: str) -> bool:
    """Whether a path is hidden, such as what macOS, Windows, git and Office leave in a folder."""
    parts = PurePosixPath(path).parts
    return any((p.startswith((".", "~$")) and p != "..") or p in ("__MACOSX", "Thumbs.db") for p in parts)


class Pack:
    """The files in what a user gave, in the order of their names. ``is_set`` is False for a lone file."""

    def __init__(self, data: Data, name: str) -> None:
        self.name, self.is_set = name, False
        self.members: dict[str, Member] = {}
        self._on_disk = isinstance(data, Path)
        self._count = self._size = 0
        self._open = ExitStack()
        self._spool: IO[bytes] | None = None
        weakref.finalize(self, self._open.close)
        if isinstance(data, Path) and data.is_dir():
            self._add_folder(data, name)
        elif isinstance(data, list | tuple):
            self.is_set = len(data) != 1
            for member, content in data:
                if not self.is_set or self._admit(member, 0):
                    self._add(content, member)
        else:
            self._add(data, name)  # type: ignore[arg-type]
        self.members = {key: self.members[key] for key in sorted(self.members, key=natural)}

    def beside(self, name: str) -> list[str]:
        if self._on_disk and not self.is_set:
            return sorted(path.name for path in Path(name).parent.iterdir() if path.is_file())
        folder = name.rpartition("/")[0]
        return [parts[2] for other in self.members if (parts := other.rpartition("/"))[0] == folder]

    def neighbour(self, name: str, relative: str) -> tuple[bytes | str, str] | None:
        path = PurePosixPath(relative)
        if path.is_absolute() or ".." in path.parts or "\0" in relative or len(relative) > 250:
            return None
        other = "".join(name.rpartition("/")[:2]) + str(path)
        if other in self.members:
            return self.members[other].load(), other
        on_disk = self._on_disk and not self.is_set and Path(other).is_file()
        return (load(other), other) if on_disk else None

    def _admit(self, name: str, size: int) -> bool:
        """Count a file of a set against the limits, and say whether it is worth reading."""
        self._count += 1
        if self._count > MAX_FILES:
            raise FormatError(f"There are over {MAX_FILES:,} files. Split them into several sets.", self.name)
        if name.lower().endswith(_MEDIA):
            return False
        if size > MAX_BYTES:
            raise too_large(name)
        self._grow(size)
        return True

    def _grow(self, size: int) -> None:
        self._size += size
        if self._size > MAX_UNPACKED:
            cause = f"The files unpack to over {MAX_UNPACKED // 2**20:,} MB. Split them into several sets."
            raise FormatError(cause, self.name)

    def _keep(self, name: str, size: int, read: Callable[[], bytes | str], depth: int) -> None:
        if depth and name.lower().endswith(_PACKED):
            self._add(read(), name, depth)
            return
        while name in self.members:
            name += " (again)"
        self.members[name] = Member(name, size, read)

    def _add_folder(self, folder: Path, name: str) -> None:
        self.is_set = True
        for above, folders, files in os.walk(folder):
            folders[:] = [below for below in folders if not _is_hidden(below)]
            for path in (Path(above, file) for file in files if not _is_hidden(file)):
                member = f"{name}/{path.relative_to(folder).as_posix()}"
                if path.is_file() and self._admit(member, size := path.stat().st_size):
                    self._keep(member, size, partial(load, path), 1)

    def _add(self, data: Content, name: str, depth: int = 0) -> None:
        if isinstance(data, str):
            self._keep(name, len(data), partial(str, data), 0)
            return
        if isinstance(data, Path):
            data = load(data)
        file = io.BytesIO(data) if isinstance(data, bytes) else data
        if depth and zipfile.is_zipfile(file):
            # It stays open to the end, so it should not be in memory.
            file, inner = self._open.enter_context(TemporaryFile()), file  # noqa: SIM115
            file.write(_read(inner, 0, MAX_BYTES))
        size = file.seek(0, os.SEEK_END)
        with intact(name):
            if self._unpack(file, name, depth + 1):
                return
        if size > MAX_BYTES:
            raise too_large(name)
        self._keep(name, size, partial(_read, file, 0, size), 0)

    def _unpack(self, file: IO[bytes], name: str, depth: int) -> bool:
        start = _read(file, 0, 512)
        file.seek(0)
        expand = next((open for magic, open in _COMPRESSIONS.items() if start.startswith(magic)), None)
        if expand:
            file = expand(file)
            start = _read(file, 0, 512)
            file.seek(0)
        is_tar = start[257:262] == b"ustar" and b"\0" in start
        archive = zipfile.ZipFile(file) if not expand and start.startswith((b"PK\3\4", b"PK\5\6")) else None
        if not (expand or is_tar or archive):
            return False
        if archive and not {"[Content_Types].xml", "mimetype"}.isdisjoint(archive.namelist()):
            return False
        if depth > MAX_NESTING:
            raise FormatError(f"Archives are nested more than {MAX_NESTING} deep. Unpack them.", self.name)
        if archive:
            self._add_zip(archive, name, depth)
        elif is_tar:
            self._add_tar(file, name, depth)
        else:
            inner = name.rpartition(".")[0] if name.lower().endswith(_PACKED) else name
            size, read = self._spooled(file, name)
            self._grow(size)
            self._keep(inner, size, read, depth)
        return True

    def _add_zip(self, archive: zipfile.ZipFile, name: str, depth: int) -> None:
        def read(info: zipfile.ZipInfo, member: str) -> bytes:
            with intact(member), archive.open(info) as file:
                return file.read(info.file_size + 1)

        self.is_set = True
        for info in archive.infolist():
            path = info.filename.replace("\\", "/")
            member = f"{name}/{PurePosixPath(path)}"
            if not (path.endswith("/") or _is_hidden(path)) and self._admit(member, info.file_size):
                self._keep(member, info.file_size, partial(read, info, member), depth)

    def _add_tar(self, file: IO[bytes], name: str, depth: int) -> None:
        self.is_set = True
        with tarfile.open(fileobj=file, mode="r|") as archive:
            for info in archive:
                member = f"{name}/{PurePosixPath(info.name)}".encode(errors="replace").decode()
                if self._admit(member, info.size):
                    if info.isfile() and not _is_hidden(info.name) and (content := archive.extractfile(info)):
                        self._keep(member, *self._spooled(content, member), depth)
                else:
                    self._grow(info.size)

    def _spooled(self, file: IO[bytes], name: str) -> tuple[int, Callable[[], bytes]]:
        """Copy a stream that can be read only once. One temporary file holds them all."""
        spool = self._spool = self._spool or self._open.enter_context(TemporaryFile())  # noqa: SIM115
        start, size = spool.seek(0, os.SEEK_END), 0
        while chunk := file.read(CHUNK):
            if (size := size + spool.write(chunk)) > MAX_BYTES:
                raise too_large(name)
        return size, partial(_read, spool, start, size)


def _read(file: IO[bytes], start: int, size: int) -> bytes:
    file.seek(start)
    return file.read(size)


def whole(source: Source, pack: Pack, is_dataset: bool) -> tuple[str, bytes]:
    """The name and the content of a file that has been read or, of a dataset, of a zip of its folder."""
    path = PurePosixPath(source.name)
    if not is_dataset:
        return path.name, source.data
    folder = "".join(source.name.rpartition("/")[:2])
    names = [name.removeprefix(folder) for name in pack.members if name.startswith(folder)]
    files = {path.name: source} | {name: source.sibling(name) for name in names} | source.consulted
    return f"{path.stem}.zip", b"".join(zipped((name, [one.data]) for name, one in files.items() if one))


def encoded(chunks: Iterable[str | bytes]) -> Iterator[bytes]:
    return (chunk.encode() if isinstance(chunk, str) else chunk for chunk in chunks)


def saved(save: Callable[[IO[bytes]], object]) -> Iterator[bytes]:
    """What a function writes to a file, in chunks."""
    with SpooledTemporaryFile(8 * CHUNK) as file:
        save(file)
        file.seek(0)
        yield from iter(partial(file.read, CHUNK), b"")


def zipped(members: Iterable[tuple[str, Iterable[str | bytes]]]) -> Iterator[bytes]:
    """A zip archive of files, each given by its name and its chunks."""

    def save(file: IO[bytes]) -> None:
        with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
            for name, chunks in members:
                with archive.open(name, "w") as member:
                    member.writelines(encoded(chunks))

    return saved(save)
