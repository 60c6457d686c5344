"""The recordings that come with an import, and the documents that they belong to."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from functools import partial
from pathlib import Path, PureWindowsPath
from typing import IO, NamedTuple
from zipfile import ZipFile, ZipInfo

from treegloss.errors import UserError
from treegloss.formats.io import packs
from treegloss.server.corpus import sound
from treegloss.server.transfer.uploads import Given

EXTENSIONS = (".wav", ".mp3", ".ogg", ".oga", ".opus", ".flac", ".m4a", ".aac", ".mp4", ".webm")
MAX_UNPACKED = 4 * 2**30


class Found(NamedTuple):
    name: str
    open: Callable[[], AbstractContextManager[IO[bytes]]]


def sorted_out(files: Sequence[Given]) -> tuple[list[Given], list[Found]]:
    """The files that are not recordings, and the recordings: lone ones, and those in zips and folders."""
    others, recordings = [], list[Found]()
    for given in files:
        if not is_recording(given.name):
            others.append(given)
        if isinstance(given.content, Path) and given.content.is_dir():
            paths = sorted(
                path for path in given.content.rglob("*") if is_recording(path.name) and path.is_file()
            )
            recordings += (Found(path.name, partial(_opened, path)) for path in paths)
        elif is_recording(given.name):
            recordings.append(Found(given.name, partial(_opened, given.content)))
        else:
            recordings += _in_zip(given)
    return others, recordings


def is_recording(name: str) -> bool:
    return name.lower().endswith(EXTENSIONS) and not PureWindowsPath(name).name.startswith(".")


def _opened(content: IO[bytes] | Path) -> AbstractContextManager[IO[bytes]]:
    if isinstance(content, Path):
        return content.open("rb")
    content.seek(0)
    return nullcontext(content)


def _in_zip(given: Given) -> list[Found]:
    @contextmanager
    def member(info: ZipInfo) -> Iterator[IO[bytes]]:
        with packs.intact(given.name), _opened(given.content) as file, ZipFile(file) as archive:
            yield archive.open(info)

    with packs.intact(given.name), _opened(given.content) as file:
        members = ZipFile(file).infolist() if file.read(4) == b"PK\3\4" else []
    members = [info for info in members if is_recording(info.filename)]
    if sum(info.file_size for info in members) > MAX_UNPACKED:
        raise UserError(
            f"The recordings in {given.name} unpack to over {MAX_UNPACKED // 2**30} GB. Attach them singly."
        )
    return [Found(PureWindowsPath(info.filename).name, partial(member, info)) for info in members]


def distributed(
    recordings: Sequence[Found], documents: Sequence[tuple[str, list[str]]]
) -> list[tuple[Found, list[tuple[int, str]]]]:
    """Each recording with the numbers of the documents that get it, and its key there.

    A document is its name and the recordings that its sentences name. It gets those, or one that is called
    as it is, or the only one.
    """
    by_stem = {sound.stem(found.name): number for number, found in reversed(list(enumerate(recordings)))}
    owners: list[list[tuple[int, str]]] = [[] for _ in recordings]
    for number, (name, media) in enumerate(documents):
        stems = [stem for stem in dict.fromkeys(map(sound.stem, media)) if stem in by_stem]
        if len(media) > 1:
            for stem in stems:
                owners[by_stem[stem]].append((number, stem))
        elif (at := by_stem.get(stems[0] if stems else sound.stem(name))) is not None:
            owners[at].append((number, ""))
        elif len(documents) == len(recordings) == 1:
            owners[0].append((number, ""))
    return list(zip(recordings, owners, strict=True))


def left_out(found: Found) -> str:
    return f"{found.name} is left out: no new document names this recording, or is called as it is."
