"""An output in the format of its inputs: each file as it came but for its edits, one after another."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import chain, groupby
from pathlib import PurePosixPath
from tempfile import SpooledTemporaryFile
from typing import Any, NamedTuple

from treegloss.errors import UserError
from treegloss.formats.base import Format, end_to_end, natural
from treegloss.formats.glosses.interlinear.fields import shown
from treegloss.formats.io.packs import CHUNK, zipped
from treegloss.formats.io.source import Source
from treegloss.formats.table import named
from treegloss.formats.trees.losses import Loss
from treegloss.formats.verbatim.edition import Original, Record
from treegloss.formats.verbatim.pairing import paired
from treegloss.formats.verbatim.revising import Revised, revised, scanned
from treegloss.formats.verbatim.text import Text
from treegloss.formats.writing import Change, Ready, Tally, Writer

_FILES = "-files"
RELAID = Loss("The layout of the original could not be kept, so the file is written anew", (), ())


class Portion(NamedTuple):
    """The sentences that an output has from one file."""

    original: Original | None
    """None if they came from no file in this format, and so are written anew."""
    values: Iterable[Any]
    unedited: int = 0
    """How many they are, if they are known to be just those of the file. They are then not asked for."""
    names: Sequence[str] = ()
    """For those that have no ids, if the file wants them."""


def allotted(
    originals: Sequence[Original], values: Iterable[Any], names: Sequence[str], writer: Writer
) -> Iterator[Portion]:
    """The sentences of a document, in runs that go to one of its files. A new one follows the one before."""
    if len(originals) == 1:
        yield Portion(originals[0], values, names=names)
        return
    records = [
        (one, record.value) for one in originals for record in scanned(one, writer.format.kind).records
    ]
    values, last = list(values), originals[0]
    homes = [last := last if at is None else records[at][0] for at in paired([v for _, v in records], values)]
    for _, run in groupby(range(len(values)), lambda at: id(homes[at])):
        start, *rest = run
        some = slice(start, start + len(rest) + 1)
        yield Portion(homes[start], values[some], names=names[some])


def is_own(format: Format, origin: str, file: str, roles: dict[str, str]) -> bool:
    """Whether a file that was read in the format ``origin`` is in this format."""
    if roles.get("layout") in ("paragraphs", "wrapped"):  # Running text is no list of sentences.
        return False
    suffix, read = PurePosixPath(file.lower()).suffix, named(origin, None)
    if read.name == "sentences" and suffix == ".csv":
        return format.name in ("sentences", "csv")
    return format.name.removesuffix(_FILES) == origin


def _is_zip(format: Format) -> bool:
    """Whether the format is that of other files, packed together."""
    return format.name.endswith(_FILES)


def _zipped(originals: Sequence[Original]) -> Iterator[bytes] | None:
    """They are read in the order of their names, so that must be theirs."""
    names = [one.name for one in originals]
    is_ordered = names == sorted(set(names), key=natural)
    return zipped((one.name, [one.data]) for one in originals) if is_ordered else None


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


def _made(
    portion: Portion, writer: Writer, as_stored: Callable[[Any], Any] | None
) -> tuple[Original, Revised | None]:
    if portion.original is None:
        with writer.output(portion.values, {}) as anew:
            data, format = b"".join(anew.chunks()), writer.format
        places = ((loss, one) for loss in anew.losses for one in zip(loss.sentences, loss.names, strict=True))
        changes = [Change(loss.what, loss.example, *one) for loss, one in places]
        return Original(f"new{format.extensions[0]}", data, format.name, {}), Revised(
            data, anew.count, changes
        )
    original = portion.original
    if portion.unedited:
        return original, Revised(original.data, portion.unedited)
    own = writer.in_format(named(original.format, None)) if _is_zip(writer.format) else writer
    return original, revised(original, portion.values, own, as_stored, portion.names)


def from_originals(
    portions: Iterable[Portion], writer: Writer, as_stored: Callable[[Any], Any] | None = None
) -> Verbatim | None:
    """The output, or None if it has to be written anew. ``as_stored`` is as for ``revised``."""
    format, tally, count, made = writer.format, Tally(writer.tiers), 0, list[Original]()
    for portion in portions:
        if made and not (format.join or _is_zip(format)):
            return None
        original, one = _made(portion, writer, as_stored)
        if one is None:
            return None
        for change in one.changes:
            tally.add(
                change if change.position is None else change._replace(position=count + change.position)
            )
        made.append(original._replace(data=one.data))
        count += one.count
    try:
        if _is_zip(format):
            chunks = _zipped(made)
        else:
            chunks = _joined(made, format) if made[1:] else iter([made[0].data])
    except UserError:
        return None
    return Verbatim(chunks, format, count, tally.losses()) if chunks else None
