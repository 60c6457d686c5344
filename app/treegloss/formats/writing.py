"""From trees or glossed sentences to a file, with an account of what the format loses."""

import pickle
from abc import ABC, abstractmethod
from collections.abc import Collection, Iterable, Iterator
from tempfile import SpooledTemporaryFile
from typing import IO, Any, NamedTuple, Self

from more_itertools import chunked

from treegloss.errors import UserError
from treegloss.formats.base import (
    ABOUT,
    LANGUAGES,
    MAIN_LANGUAGES,
    MAX_BYTES,
    STYLE,
    TIERS,
    TREES,
    Format,
    FormatError,
    Header,
    Malformed,
)
from treegloss.formats.glosses.gloss_losses import gloss_differences
from treegloss.formats.io.packs import CHUNK, encoded
from treegloss.formats.printed.publication import About
from treegloss.formats.reading import Reading
from treegloss.formats.table import format_for, named
from treegloss.formats.trees.crossings import CROSSINGS, continuous
from treegloss.formats.trees.losses import LISTED, STALE, Loss, differences, listed
from treegloss.glosses import tiers as gloss_tiers
from treegloss.tiers.declaration import Holder, Tier
from treegloss.tiers.staleness import stale_names
from treegloss.trees import tiers as tree_tiers

BATCH = 500


class Spool(Collection[Any]):
    """Sentences that can be gone through several times. All but the last batch wait in a file."""

    def __init__(self, values: Iterable[Any] = ()) -> None:
        self.file = SpooledTemporaryFile(CHUNK)  # noqa: SIM115
        self._starts: list[int] = []
        self._last: list[Any] = []
        for batch in chunked(values, BATCH):
            self.add(batch)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.file.close()

    def add(self, batch: list[Any]) -> None:
        if self._last:
            self._starts.append(self.file.tell())
            pickle.dump(self._last, self.file, pickle.HIGHEST_PROTOCOL)
        self._last = batch

    def __iter__(self) -> Iterator[Any]:
        for start in self._starts:
            self.file.seek(start)
            yield from pickle.load(self.file)
        yield from self._last

    def __len__(self) -> int:
        return BATCH * len(self._starts) + len(self._last)

    def __contains__(self, value: object) -> bool:
        return any(value == other for other in self)


class Change(NamedTuple):
    """Something that a file loses of a sentence or, with no position, of none."""

    what: str
    example: str
    position: int | None
    id: str


class Tally:
    """Changes, gathered into losses."""

    def __init__(self, tiers: dict[tuple[Holder, str], Tier]) -> None:
        self._tiers = tiers
        self._names: dict[str, dict[str, None]] = {}
        self._found: dict[str, tuple[str, dict[int, str]]] = {}

    def add(self, change: Change) -> None:
        what, example, position, id = change
        if what in LISTED:
            own = (self._tiers.get((holder, example)) for holder in LISTED[what])
            self._names.setdefault(what, {})[next((t.title for t in own if t), example)] = None
        places = self._found.setdefault(what, (example, {}))[1]
        if position is not None:
            places[position] = id or str(position + 1)

    def losses(self) -> list[Loss]:
        return [
            Loss(what, tuple(at), tuple(at.values()), listed(self._names.get(what, ())) or example)
            for what, (example, at) in self._found.items()
        ]


class Writer:
    """A format, with the choices and declarations by which it is written. They are those of ``Output``."""

    def __init__(
        self,
        format: Format,
        crossings: str = "raise",
        tiers: Iterable[Tier] = (),
        languages: dict[str, str] | None = None,
    ) -> None:
        if crossings not in CROSSINGS:
            raise FormatError(
                f"Crossings cannot be resolved by “{crossings}”. Choose from {', '.join(CROSSINGS)}."
            )
        self.format, self._crossings, self._languages = format, crossings, languages
        self._tiered = (tree_tiers if format.kind == TREES else gloss_tiers).TIERED
        self.unnoted = self._tiered.unnoted
        self.tiers = {tier.key: tier for tier in tiers}
        is_told = format.for_print or not (format.kind == TREES or format.lossless)
        self.declared = {TIERS: self.tiers, MAIN_LANGUAGES: languages or {}} if is_told else {}

    def in_format(self, format: Format) -> "Writer":
        return Writer(format, self._crossings, self.tiers.values(), self._languages)

    def output(self, values: Iterable[Any], header: Header) -> "Output":
        return Output(
            values, self.format, self._crossings, header, True, self.tiers.values(), self._languages
        )

    def fitted(self, value: Any) -> Any:
        value = self.format.prepare(value)
        return value if self.format.holds_crossings else continuous(value, self._crossings)

    def written(self, values: Collection[Any], header: Header) -> Iterator[bytes]:
        if not self.format.write:
            raise FormatError(f"{self.format.title} is read, but not written.")
        try:
            yield from encoded(self.format.write(values, header | self.declared))
        except (LookupError, TypeError, ValueError, AttributeError, Malformed) as error:
            if not header.keys() - {ABOUT}:
                raise
            cause = f"The header that came with the sentences does not suit {self.format.title}."
            raise FormatError(f"{cause} Choose JSON Lines.") from error

    def differences(self, value: Any, back: Any, number: int) -> list[tuple[str, str]]:
        """How a sentence was changed by being written as the one with this number, and read."""
        compare: Any = differences if self.format.kind == TREES else gloss_differences
        return [] if back == value else [pair for pair in compare(value, back, number) if pair[0]]

    def remarks(self, stored: Any, value: Any, is_written: bool = True) -> list[tuple[str, str]]:
        """What reading back cannot tell. ``value`` is the stored sentence without its notes."""
        caution = self.format.caution(value) if is_written else ""
        marks = () if value is stored else stale_names(self._tiered, stored)
        return [(caution, "")] * bool(caution) + [(STALE, tier) for tier in marks]


class Ready(ABC):
    """A file that waits to be written, with what it lacks."""

    format: Format
    count: int
    losses: list[Loss]

    @abstractmethod
    def chunks(self) -> Iterator[bytes]: ...

    @abstractmethod
    def close(self) -> None: ...

    def write(self, file: IO[bytes]) -> None:
        file.writelines(self.chunks())

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()


class Output(Ready):
    """A file that is ready to be written, so that the caller can show its ``losses`` first.

    It goes through ``values`` once, and holds few of them in memory. Losses are found by writing each batch
    and reading it back, unless ``check`` is False. ``header`` is that of a ``Reading``, and ``tiers``
    are a project's declarations, for the formats that say which language or level a tier has. So are the
    ``languages`` of its other lines, by their roles. ``about`` is for the formats that people read.
    """

    def __init__(
        self,
        values: Iterable[Any],
        format: Format | str,
        crossings: str = "raise",
        header: Header | None = None,
        check: bool = True,
        tiers: Iterable[Tier] = (),
        languages: dict[str, str] | None = None,
        about: About | None = None,
    ) -> None:
        format = named(format, None) if isinstance(format, str) else format
        format_for("", format.name, format.kind)  # This refuses one that is only read.
        self.format, self._writer = format, Writer(format, crossings, tiers, languages)
        self._header = {} if header is None else header
        self._about = {ABOUT: about} if format.for_print else {}
        self._spool, self._tally = Spool(), Tally(self._writer.tiers)
        self._kept = {STYLE, LANGUAGES, format.family}
        self._size = 0
        for stored in chunked(values, BATCH):
            batch = list(map(self._writer.unnoted, stored))
            fitted = list(map(self._writer.fitted, batch))
            if check:
                self._check(stored, batch, fitted)
            self._spool.add(fitted)
        self.count, self.losses = len(self._spool), self._tally.losses()
        if check and format.for_print:
            omitted = format.omissions(self._spool, self._header | self._about | self._writer.declared)
            self.losses += [Loss(what, (), ()) for what in omitted]
        keeps_all = format.for_print or (format.lossless and not format.family)
        if check and self.count and not keeps_all and self._header.keys() - self._kept:
            self.losses.append(Loss("The header of the original file is left out", (), ()))
        if self._size > MAX_BYTES:
            what = f"The file is larger than the {MAX_BYTES // 2**20} MB that Treegloss reads at a time"
            self.losses.append(Loss(what, (), ()))

    def _written(self, values: Collection[Any]) -> Iterator[bytes]:
        return self._writer.written(values, self._header | self._about)

    def _own(self, header: Header, name: str) -> dict[str, Any]:
        """A part of what a header says for this format. It came with the sentences, so it may be anything."""
        own = header.get(self.format.family)
        return own[name] if isinstance(own, dict) and isinstance(own.get(name), dict) else {}

    def _read_back(self, fitted: list[Any]) -> Iterator[Any]:
        data = b"".join(self._written(fitted))
        self._size += len(data)
        format = self.format
        mapping = {k: v for k, v in self._own(self._header, "roles").items() if isinstance(v, str)}
        try:
            reading = Reading(data, f"copy{format.extensions[0]}", format.name, format.kind, mapping)
            yield from (value.check() if value[0] else value for _, _, value in reading.located())
        except UserError:
            return
        self._kept |= reading.header.keys()
        for name in sorted(self._own(self._header, "files").keys() - self._own(reading.header, "files")):
            self._tally.add(Change(f"The file {name} of the original dataset is left out", "", None, ""))

    def _check(self, stored: list[Any], batch: list[Any], fitted: list[Any]) -> None:
        format, writer = self.format, self._writer
        returned = iter(batch) if format.lossless or format.for_print else self._read_back(fitted)
        for number, value in enumerate(batch, 1):
            position = len(self._spool) + number - 1
            if (back := next(returned, None)) is None:
                name = value.id or str(position + 1)
                raise FormatError(f"{format.title} cannot hold sentence {name}. Choose JSON Lines.")
            for found in (
                *writer.differences(value, back, number),
                *writer.remarks(stored[number - 1], value),
            ):
                self._tally.add(Change(*found, position, value.id))
        next(returned, None)

    def read_back(self) -> Iterator[Any]:
        """The sentences as a reader of the file gets them, as far as it can be read."""
        return self._read_back(list(self._spool))

    def chunks(self) -> Iterator[bytes]:
        return self._written(self._spool)

    def close(self) -> None:
        self._spool.file.close()


class Rendering(NamedTuple):
    text: str
    """The file, to be saved as UTF-8 with its line ends as they are."""
    losses: list[Loss]


def render(
    values: Iterable[Any], format: Format | str, crossings: str = "raise", header: Header | None = None
) -> Rendering:
    """An ``Output`` in a text format, in memory."""
    with Output(values, format, crossings, header) as output:
        if output.format.binary:
            raise FormatError(f"{output.format.title} is not a text format. Write it with Output.")
        return Rendering(b"".join(output.chunks()).decode(), output.losses)
