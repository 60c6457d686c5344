"""An output in the format of its inputs: each file as it came but for its edits, one after another."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import chain
from pathlib import PurePosixPath
from tempfile import SpooledTemporaryFile
from typing import Any, NamedTuple

from treegloss.errors import UserError
from treegloss.formats.base import Format, end_to_end
from treegloss.formats.glosses.interlinear.fields import shown
from treegloss.formats.io.packs import CHUNK
from treegloss.formats.io.source import Source
from treegloss.formats.table import named
from treegloss.formats.trees.losses import Loss
from treegloss.formats.verbatim.edition import Original, Record
from treegloss.formats.verbatim.revising import Revised, revised, scanned
from treegloss.formats.verbatim.text import Text
from treegloss.formats.writing import Ready, Tally, Writer

RELAID = Loss("The layout of the original could not be kept, so the file is written anew", (), ())


class Share(NamedTuple):
    """The sentences that an output has from one file."""

    original: Callable[[], Original]
    values: Callable[[], Iterable[Any]]
    unedited: int = 0
    """How many they are, if they are known to be just those of the file. They are then not asked for."""


def is_own(format: Format, origin: str, file: str, roles: dict[str, str]) -> bool:
    """Whether a file that was read in the format ``origin`` is in this format."""
    if roles.get("layout") in ("paragraphs", "wrapped"):  # Running text is no list of sentences.
        return False
    suffix, read = PurePosixPath(file.lower()).suffix, named(origin, None)
    if read.name == "sentences" and suffix == ".csv":
        return format.name in ("sentences", "csv")
    return format.name == origin


def _said(record: Record) -> Any:
    """A sentence without the bookkeeping of formats, which tells its place in its file."""
    return record.value._replace(meta=shown(record.value.meta))


def _joined(originals: Sequence[Original], format: Format) -> Iterator[bytes] | None:
    """Several files as one, with the line ends of the first, if that reads as they do."""
    sources = (Source(one.data, one.name) for one in originals)
    if not format.join or not (starts := format.join(sources)):
        return None
    first = Text(Source(originals[0].data, ""))

    def parts() -> Iterator[bytes]:
        if isinstance(starts, bytes):
            yield starts
            return
        yield first.mark.encode()
        for number, (one, start) in enumerate(zip(originals, starts, strict=True), 1):
            text = Source(one.data, one.name).text[start:]
            if number < len(originals):  # An empty line parts the files, if it parts their sentences.
                text += "\n" * (not text.endswith("\n"))
                text += "\n" * ("\n\n" in text[: 2**16] and not text.endswith("\n\n"))
            yield first.fresh(text).encode()

    if format.join is not end_to_end or any(one.roles != originals[0].roles for one in originals):
        apart = chain.from_iterable(scanned(one, format.kind).records for one in originals)
        together = scanned(originals[0], format.kind, b"".join(parts())).records
        if [*map(_said, apart)] != [*map(_said, together)]:
            return None
    return parts()


class Verbatim(Ready):
    """A file that is made of originals."""

    def __init__(self, chunks: Iterable[bytes], format: Format, count: int, losses: list[Loss]) -> None:
        self.format, self.count, self.losses = format, count, losses
        self._file = SpooledTemporaryFile(CHUNK)  # noqa: SIM115
        for chunk in chunks:
            self._file.write(chunk)

    def chunks(self) -> Iterator[bytes]:
        self._file.seek(0)
        return iter(partial(self._file.read, CHUNK), b"")

    def close(self) -> None:
        self._file.close()


def from_originals(
    shares: Sequence[Share], writer: Writer, as_stored: Callable[[Any], Any] | None = None
) -> Verbatim | None:
    """The output, or None if it has to be written anew. ``as_stored`` is as for ``revised``."""
    format, tally, count, made = writer.format, Tally(writer.tiers), 0, []
    if len(shares) > 1 and not format.join:
        return None
    for share in shares:
        original = share.original()
        one = Revised(original.data, share.unedited) if share.unedited else None
        if not (one := one or revised(original, share.values(), writer, as_stored)):
            return None
        for change in one.changes:
            tally.add(
                change if change.position is None else change._replace(position=count + change.position)
            )
        made.append(original._replace(data=one.data))
        count += one.count
    try:
        chunks = _joined(made, format) if made[1:] else iter([made[0].data])
    except UserError:
        return None
    return chunks and Verbatim(chunks, format, count, tally.losses())
