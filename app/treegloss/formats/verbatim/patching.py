"""The ``revise`` of a format that knows where each value of a record stands, and changes those alone."""

import re
from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple

from treegloss.formats.verbatim.edition import Edition, Piece
from treegloss.formats.verbatim.text import Text

Patch = tuple[int, int, str]
"""A stretch of a file's text, and what takes its place."""

_LINE_ENDS = re.compile(r"(?:[ \t]*+\n)++")


class Patchable(NamedTuple):
    """A record, with the stretch that it takes up."""

    start: int
    end: int
    patches: Callable[[Any, Any], Iterable[Patch]]
    """From what it reads as and what it is to be, the changes inside that stretch."""
    fresh: Callable[[Any], str]
    """Any sentence, written in its manner."""
    between: str
    """What would part it from a new neighbour."""
    remnant: str = ""
    """What must stand in its place if it goes."""


def applied(text: Text, start: int, end: int, patches: Iterable[Patch]) -> str:
    parts = []
    for first, last, new in sorted(patches, key=lambda patch: patch[:2]):
        parts += [text.copied(start, first), text.fresh(new)]
        start = max(start, last)
    return "".join([*parts, text.copied(start, end)])


def _gone(text: str, record: Patchable) -> int:
    """Where the stretch ends that goes with a record: whole lines take their line ends with them."""
    before = text[max(record.start - 2, 0) : record.start]
    if before[-1:].strip("\n") or not (ends := _LINE_ENDS.match(text, record.end)):
        return record.end
    return text.index("\n", record.end) + 1 if before.strip("\n") else ends.end()


def patched(edition: Edition, found: Sequence[tuple[int, Patchable]]) -> bytes:
    """The file with its pieces. ``found`` has each record with the place that the reader yields for it."""
    source, by_place = edition.scan.source, dict(found)
    text, records = Text(source), [by_place[record.place] for record in edition.scan.records]
    runs: list[list[Piece]] = [[]]
    has_record = False
    for piece in edition.pieces:  # New sentences go with the record before them.
        runs += [[]] * (has_record and piece.record is not None)
        runs[-1].append(piece)
        has_record = has_record or piece.record is not None
    numbers = sorted(piece.record for piece in edition.pieces if piece.record is not None) or [0]
    filling = dict(zip(numbers, runs, strict=True))

    def written(piece: Piece, there: Patchable) -> str:
        if piece.record is None or piece.is_afresh:
            return text.fresh(there.fresh(piece.value))
        own, was = records[piece.record], edition.scan.records[piece.record].value
        return applied(text, own.start, own.end, own.patches(was, piece.value) if piece.is_edited else ())

    parts, at = [text.mark], 0
    for number, record in enumerate(records):
        run = filling.get(number, ())
        parts += [
            text.copied(at, record.start),
            text.fresh(record.between).join(written(p, record) for p in run),
        ]
        parts.append(record.remnant * (not run))
        at = record.end if run or record.remnant else _gone(source.text, record)
    return text.encoded("".join([*parts, text.copied(at, len(source.text))]))
