"""What a format's ``revise`` is given: a file as it came, and the sentences that it is now to have."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from treegloss.formats.io.source import Source


class Original(NamedTuple):
    """A file as it came, with all that is needed to read it the same way again."""

    name: str
    data: bytes
    """Of a dataset, such as CLDF's, a zip of its folder."""
    format: str
    roles: dict[str, str]
    """Those that its fields and options had, whether guessed or chosen."""


class Record(NamedTuple):
    """A sentence of a file, as the format's reader yields it."""

    place: int
    value: Any


class Piece(NamedTuple):
    """A sentence of the file to be written."""

    value: Any
    """It is fitted to the format, if it is edited."""
    record: int | None
    """The number of the record that it stands for, which no other piece has. None if it is new."""
    is_edited: bool
    """Whether it differs from its record. If not, the record is to be copied."""
    is_afresh: bool = False
    """Whether changing its record in place has failed, so that it is to be written whole."""


class Scan(NamedTuple):
    """A file that has been read to its end."""

    source: Source
    """It has the ``header`` that the reader gave it."""
    records: list[Record]
    blanks: list[int]
    """The places of entries that have no words, and so are no sentences."""
    numbers: Sequence[int] = ()
    """That of each record among all entries, with the blanks."""


@dataclass
class Edition:
    """A record for which there is no piece must leave no trace. All outside the records is to be kept."""

    original: Original
    scan: Scan
    pieces: Sequence[Piece]
    """In the order in which they are to stand."""
    write: Callable[[Sequence[Any]], bytes]
    """The format's own writer, with the header of the original."""
    read: Callable[[bytes], Scan]
    """The format's reader, with the roles of the original."""
    overlooked: Callable[[Any], Any] = lambda value: value
    """Takes from a sentence what the reader gives it of the file around it, before the two are compared."""
    losses: dict[str, list[int]] = field(default_factory=dict)
    """What ``revise`` had to drop that no reader sees, with the numbers of the pieces concerned, if any."""
