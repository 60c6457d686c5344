"""The written entries as a word list, with a line for each sense."""

from collections.abc import Callable, Iterable, Sequence

from sqlalchemy import func
from sqlalchemy.orm import Session

from treegloss import wording
from treegloss.errors import UserError
from treegloss.formats import write_word_list
from treegloss.formats.dictionaries import originals, wordlist
from treegloss.formats.dictionaries.fields import MAX_CELL, MAX_ENTRIES
from treegloss.glosses.lexicon import listing
from treegloss.glosses.lexicon.usage import typed_form
from treegloss.glosses.sentence import Entry
from treegloss.glosses.spelling import nfc
from treegloss.server.lexicon import entries, importing, rows
from treegloss.server.lexicon.importing import HEADERS, Plan
from treegloss.server.lexicon.tables import EntryRow
from treegloss.server.platform import Access, Permission, resources

MARKS = "-=~<>"
_FORMAT = wordlist.FORMAT.name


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
    access.require(Permission.EXPORT)
    return write_word_list(counted(access), separator)


def imported_name(access: Access) -> str:
    """That of the last word list that was imported, if any."""
    with access.read() as session:
        headers = resources.get(session, access.project.id, HEADERS) or {}
    return headers.get(_FORMAT, {}).get(originals.ORIGINAL, {}).get("name", "")


def change(
    access: Access, added: Iterable[Entry], goes: Callable[[Entry], bool], source: str = "", data: bytes = b""
) -> Plan:
    """A new line takes the place of one with the same form, gloss and tag. ``data`` is the lines' file."""
    lines, project_id = _checked(access, added), access.project.id

    def keep(session: Session, ids: dict[int, int]) -> None:
        if data:  # It stands first, since the last header tells the languages of the entries.
            own, headers = originals.kept(source, data, _FORMAT), resources.get(session, project_id, HEADERS)
            resources.put(session, project_id, HEADERS, {_FORMAT: own} | (headers or {}) | {_FORMAT: own})

    return importing.store(
        access, lambda session: plan(session, project_id, lines, goes), "word list", source, keep
    )


def load(
    access: Access, added: Sequence[Entry], name: str, is_replacing: bool = False, data: bytes = b""
) -> str:
    """Import the lines of a file, and say what came of it."""
    if not added:
        raise UserError(f"{name} has no entries.")
    done = change(access, added, lambda line: is_replacing, name, data)
    return f"Took {wording.counted(len(added), 'line')} from {name}. Entries: {done.outcome}."


def preview(access: Access, added: Iterable[Entry]) -> Plan:
    with access.read() as session:
        return plan(session, access.project.id, _checked(access, added))


def _checked(access: Access, added: Iterable[Entry]) -> list[Entry]:
    access.require(Permission.MANAGE)
    added = [
        Entry(nfc(e.form.strip()), nfc(e.gloss.strip()), nfc(e.pos.strip()), 0, e.note.strip()) for e in added
    ]
    if any(not line.form.strip(MARKS) or max(map(len, line[:3])) > MAX_CELL for line in added):
        raise UserError(f"An entry needs a form, and its fields can have at most {MAX_CELL:,} characters.")
    return added


def plan(
    session: Session,
    project_id: int,
    added: Sequence[Entry],
    goes: Callable[[Entry], bool] = lambda line: False,
) -> Plan:
    """Of removing some lines and adding others. An entry's number in the file is that of a line."""
    old = entries.written(session, project_id)
    left = {id: one for id, entry in old.items() if (one := listing.without_lines(entry, goes))}
    left, added = listing.reconciled(left, added)
    around = entries.look_up(session, project_id, (typed_form(line.form)[0] for line in added)).entries
    new, ids = listing.with_lines(left, {id: one for id, one in around.items() if id not in old}, added)
    if len(new) > MAX_ENTRIES:
        raise UserError(f"A lexicon can be given at most {MAX_ENTRIES:,} entries.")
    changed = {id: new.get(id) for id in old | new if id > 0 and new.get(id) != old.get(id)}
    fresh = {id: number for number, id in enumerate(ids) if id < 0}
    matches = {number: id for number, id in enumerate(ids) if id > 0}
    return Plan(changed, {number: new[id] for id, number in fresh.items()}, matches)
