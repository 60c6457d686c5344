"""Entries as the lines of a word list: one for each sense."""

from collections.abc import Callable, Iterator

from treegloss.glosses.dictionary import LexicalEntry, Sense
from treegloss.glosses.lexicon.usage import typed_form
from treegloss.glosses.sentence import Entry
from treegloss.tiers.cells import with_values

NOTE = "note"
"""The name under which a sense keeps the note of its line."""
FORM = "_listed"
"""Likewise its form, if that had other marks than a dictionary prints, as ``<um>`` or ``ta~`` have."""


def line_of(entry: LexicalEntry, sense: Sense) -> Entry:
    kept = dict(sense.extra)
    is_spelled_so = FORM in kept and typed_form(kept[FORM]) == (entry.headword, entry.morph_type)
    form = kept[FORM] if is_spelled_so else entry.marked
    return Entry(form, sense.gloss, sense.pos, note=kept.get(NOTE) or entry.note)


def lines_of(entry: LexicalEntry) -> Iterator[Entry]:
    return (line_of(entry, sense) for sense in entry.senses or (Sense(),))


def with_line(entry: LexicalEntry, line: Entry) -> LexicalEntry:
    """The entry with a line's sense. If that has no note, the old note stays."""
    senses = list(entry.senses)
    at = next((at for at, one in enumerate(senses) if (one.gloss, one.pos) == line[1:3]), len(senses))
    senses += [Sense((("", line.gloss),) if line.gloss else (), line.pos)] * (at == len(senses))
    for name, value, usual in ((NOTE, line.note, entry.note), (FORM, line.form, entry.marked)):
        if value not in ("", usual):
            senses[at] = senses[at]._replace(extra=with_values(senses[at].extra, name, [value]))
    return entry._replace(senses=tuple(senses))


def without_lines(entry: LexicalEntry, goes: Callable[[Entry], bool]) -> LexicalEntry | None:
    """The entry without some lines, or None if none is left."""
    if all(map(goes, lines_of(entry))):
        return None
    return entry._replace(senses=tuple(one for one in entry.senses if not goes(line_of(entry, one))))
