"""The written entries as a word list, with a line for each sense."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence

from sqlalchemy import func
from sqlalchemy.orm import Session

from treegloss.errors import UserError
from treegloss.glosses.dictionary import LexicalEntry, marked
from treegloss.glosses.lexicon import linking, listing
from treegloss.glosses.lexicon.usage import typed_form
from treegloss.glosses.sentence import Entry
from treegloss.glosses.spelling import nfc
from treegloss.server.lexicon import entries, rows
from treegloss.server.lexicon.tables import EntryRow
from treegloss.server.platform import Access, Permission, events

MARKS = "-=~<>"


def lines(access: Access) -> list[Entry]:
    with access.read() as session:
        written = entries.written(session, access.project.id)
    return [line for entry in written.values() for line in listing.lines_of(entry)]


def size(access: Access) -> int:
    """How many entries are written."""
    written = rows.present(access.project.id).where(EntryRow.written.is_not(None))
    return access.db.scalar(written.with_only_columns(func.count())) or 0


def counted(access: Access) -> list[Entry]:
    """A line for each sense of every entry, with its uses."""
    with access.read() as session:
        found = entries.listed(session, access.project.id)
        used = rows.usages_of(session, found)
    return [
        line._replace(count=uses[at])
        for id, entry in found.items()
        for uses in [rows.by_sense(entry, used[id])]
        for at, line in enumerate(listing.lines_of(entry))
    ]


def table(access: Access, separator: str) -> str:
    from treegloss.formats import write_word_list

    access.require(Permission.EXPORT)
    return write_word_list(counted(access), separator)


def change(access: Access, added: Iterable[Entry], goes: Callable[[Entry], bool], source: str = "") -> None:
    """A new line takes the place of one with the same form, gloss and tag."""
    from treegloss.formats.dictionaries.wordlist import MAX_CELL

    access.require(Permission.MANAGE)
    added = [
        Entry(nfc(e.form.strip()), nfc(e.gloss.strip()), nfc(e.pos.strip()), 0, e.note.strip()) for e in added
    ]
    if any(not line.form.strip(MARKS) or max(map(len, line[:3])) > MAX_CELL for line in added):
        raise UserError(f"An entry needs a form, and its fields can have at most {MAX_CELL:,} characters.")
    with access.write() as session:
        if changed := apply(session, access, added, goes, source):
            events.record(session, access, "lexicon", data={"action": "word list", "entries": changed})


def apply(
    session: Session,
    access: Access,
    added: Sequence[Entry],
    goes: Callable[[Entry], bool] = lambda line: False,
    source: str = "",
) -> int:
    """Remove some lines and add others, and return how many entries change.

    A line joins the entry of its form that has its sense, or else one with its part of speech.
    """
    from treegloss.formats.dictionaries.wordlist import MAX_ENTRIES

    old = entries.written(session, access.project.id)
    left = {id: one for id, entry in old.items() if (one := listing.without_lines(entry, goes))}
    known, by_form = linking.Linker(left), defaultdict(list)
    for id, entry in left.items():
        by_form[entry.marked].append(id)
    for line in added:
        form, morph_type = typed_form(line.form)
        alike = by_form[marked(form, morph_type)]
        senses = [(one, id) for id in alike for one in known.entries[id].senses if one.pos == line.pos]
        if senses:
            id = min(senses, key=lambda pair: pair[0].gloss != line.gloss)[1]
        else:
            alike.append(id := -1 - len(known.entries))
            entry = LexicalEntry(form, 0, morph_type)
            known.put(id, entry._replace(homograph=known.free_number(entry)))
        known.put(id, listing.with_line(known.entries[id], line))
    if len(known.entries) > MAX_ENTRIES:
        raise UserError(f"A lexicon can be given at most {MAX_ENTRIES:,} entries.")
    changed = {id: known.entries.get(id) for id in old if known.entries.get(id) != old[id]}
    new = [entry for id, entry in known.entries.items() if id < 0]
    entries.replace(session, access, changed, new, source=source)
    return len(changed) + len(new)
