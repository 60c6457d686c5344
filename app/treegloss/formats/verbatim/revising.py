"""One file with its sentences as they are now, and what it loses of them."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from treegloss.errors import UserError
from treegloss.formats.base import TREES, FormatError
from treegloss.formats.reading import Reading
from treegloss.formats.verbatim.edition import Edition, Original, Piece, Record, Scan
from treegloss.formats.verbatim.pairing import is_same, paired
from treegloss.formats.writing import Change, Writer


class Revised(NamedTuple):
    data: bytes
    count: int  # type: ignore[assignment]
    changes: Sequence[Change] = ()


def scanned(original: Original, kind: str, data: bytes | None = None) -> Scan:
    """Read the original, or other data in the same way."""
    reading = Reading(original.data if data is None else data, original.name, original.format, kind)
    reading.repeat(original.roles)
    records, blanks, numbers, source = list[Record](), list[int](), [], None
    for source, place, value in reading.located():  # noqa: B007
        if value.tokens if kind == TREES else not value.empty:
            numbers.append(len(records) + len(blanks))
            records.append(Record(place, value.check()))
        else:
            blanks.append(place)
    if source is None:
        raise FormatError("The file has no sentences.", original.name)
    source.header = source.header or reading.header  # That of a dataset is not its table's.
    return Scan(source, records, blanks, numbers)


class _Attempt(NamedTuple):
    data: bytes
    faults: dict[int, list[tuple[str, str]]]
    """By the number of a piece, how it reads otherwise than it should."""
    losses: dict[str, list[int]]


class _Reviser:
    def __init__(self, original: Original, scan: Scan, writer: Writer, wanted: list[Any]) -> None:
        self.original, self.scan, self.writer, self.wanted = original, scan, writer, wanted

    def _write(self, values: Sequence[Any]) -> bytes:
        return b"".join(self.writer.written(values, self.scan.source.header))

    def _read(self, data: bytes) -> Scan:
        return scanned(self.original, self.writer.format.kind, data)

    def attempt(self, pieces: list[Piece]) -> _Attempt | None:
        """The file, unless the format cannot make it, or it does not read as so many sentences."""
        edition, revise = Edition(self.original, self.scan, pieces, self._write, self._read), self.revise
        with suppress(UserError):
            if (data := revise(edition)) and len(back := self._read(data).records) == len(pieces):
                pairs = enumerate(zip(self.wanted, back, strict=True))
                faults = {
                    at: self.writer.differences(
                        edition.overlooked(value), edition.overlooked(got.value), at + 1
                    )
                    for at, (value, got) in pairs
                }
                return _Attempt(data, {at: found for at, found in faults.items() if found}, edition.losses)
        return None

    @property
    def revise(self) -> Callable[[Edition], bytes | None]:
        return self.writer.format.revise or (lambda edition: None)

    def _afresh(self, pieces: list[Piece], which: Iterable[int]) -> _Attempt | None:
        pieces = list(pieces)
        for at in which:
            pieces[at] = Piece(self.writer.fitted(self.wanted[at]), pieces[at].record, True, True)
        return self.attempt(pieces)

    def _needless(self, attempt: _Attempt) -> list[int]:
        """The pieces that lose something which a file written anew would hold."""
        ats = list(attempt.faults)
        values, header = [self.wanted[at] for at in ats], self.scan.source.header
        try:
            with self.writer.output(values, header) as anew:
                lost = {(loss.what, ats[n]) for loss in anew.losses for n in loss.sentences}
        except UserError:
            return []
        return [at for at in ats if any((what, at) not in lost for what, _ in attempt.faults[at])]

    def best(self, pieces: list[Piece]) -> _Attempt | None:
        """Records are changed in place, or else written whole. None if the layout would still cost work."""
        attempt = self.attempt(pieces)
        unfit = self._needless(attempt) if attempt else [at for at, one in enumerate(pieces) if one.is_edited]
        if not unfit:
            return attempt
        attempt = self._afresh(pieces, unfit)
        return None if not attempt or self._needless(attempt) else attempt


def revised(
    original: Original,
    values: Iterable[Any],
    writer: Writer,
    as_stored: Callable[[Any], Any] | None = None,
    names: Sequence[str] = (),
) -> Revised | None:
    """The original with these sentences in place of its own, or None if that cannot be made.

    ``as_stored`` gives what became of a record when it was taken in, which is no edit. ``names`` are for
    the sentences that have no ids, where the file wants one.
    """
    try:
        scan = scanned(original, writer.format.kind)
    except UserError:
        return None
    records = [record.value for record in scan.records]
    known = [writer.unnoted(as_stored(value) if as_stored else value) for value in records]
    shared = {value: value for value in known}  # An unedited sentence is then in memory only once.
    stored = [shared.get(value, value) for value in values]
    now = list(map(writer.unnoted, stored))
    pieces, wanted = [], []
    for at, record in enumerate(paired(known, now)):
        if names and not now[at].id and known[-1 if record is None else record].id:
            stored[at] = stored[at]._replace(id=names[at])
            now[at] = writer.unnoted(stored[at])
        value = now[at]
        if record is not None and is_same(value, known[record]):
            pieces.append(Piece(records[record], record, False))
            wanted.append(records[record])
        else:
            pieces.append(Piece(writer.fitted(value), record, True))
            wanted.append(value)
    if len(pieces) == len(records) and all(p.record == at and not p.is_edited for at, p in enumerate(pieces)):
        best: _Attempt | None = _Attempt(original.data, {}, {})
    else:
        best = _Reviser(original, scan, writer, wanted).best(pieces)
    if best is None:
        return None
    changes = [
        Change(what, example, at, value.id)
        for at, (value, piece) in enumerate(zip(now, pieces, strict=True))
        for what, example in (*best.faults.get(at, ()), *writer.remarks(stored[at], value, piece.is_edited))
    ]
    for what, ats in best.losses.items():
        changes += [Change(what, "", at, now[at].id) for at in ats] or [Change(what, "", None, "")]
    return Revised(best.data, len(pieces), changes)
