"""Entries as the lines of a word list: one for each sense."""

from collections.abc import Callable, Iterator

from treegloss.glosses.dictionary import LexicalEntry, Sense
from treegloss.glosses.sentence import Entry

NOTE = "note"
"""The name under which a sense keeps the note of its line."""


def line_of(entry: LexicalEntry, sense: Sense) -> Entry:
    note = dict(sense.extra).get(NOTE) or entry.note
    return Entry(entry.marked, sense.gloss, sense.pos, note=note)


def lines_of(entry: LexicalEntry) -> Iterator[Entry]:
    return (line_of(entry, sense) for sense in entry.senses or (Sense(),))


def with_line(entry: LexicalEntry, line: Entry) -> LexicalEntry:
    """The entry with a line's sense. If that has no note, the old note stays."""
    senses = list(entry.senses)
    at = next((at for at, one in enumerate(senses) if (one.gloss, one.pos) == line[1:3]), len(senses))
    senses += [Sense((("", line.gloss),) if line.gloss else (), line.pos)] * (at == len(senses))
    if line.note and line.note != entry.note:
        senses[at] = senses[at]._replace(extra=tuple((dict(senses[at].extra) | {NOTE: line.note}).items()))
    return entry._replace(senses=tuple(senses))


def without_lines(entry: LexicalEntry, goes: Callable[[Entry], bool]) -> LexicalEntry | None:
    """The entry without some lines, or None if none is left."""
    if all(map(goes, lines_of(entry))):
        return None
    return entry._replace(senses=tuple(one for one in entry.senses if not goes(line_of(entry, one))))
