"""Dictionaries in and out."""

from collections import defaultdict
from collections.abc import Mapping

from sqlalchemy import select
from sqlalchemy.orm import Session

from treegloss.errors import UserError
from treegloss.formats.dictionaries import (
    GLOSS_LANGUAGE,
    OBJECT_LANGUAGE,
    Dictionary,
    dictionary_losses,
    write_dictionary,
)
from treegloss.formats.dictionaries.fields import MAX_ENTRIES, in_languages
from treegloss.formats.dictionaries.lift.languages import named_languages
from treegloss.glosses.dictionary import LexicalEntry
from treegloss.glosses.lexicon import linking, merging
from treegloss.server.lexicon import entries, importing, index, rows
from treegloss.server.lexicon.importing import HEADERS, Plan
from treegloss.server.lexicon.rows import Stored
from treegloss.server.lexicon.tables import EntryRow, entry_from
from treegloss.server.platform import Access, Json, Permission, resources
from treegloss.server.platform.database.columns import Packed
from treegloss.server.platform.tables import Project
from treegloss.server.projects.languages import adopt, languages_of
from treegloss.wording import counted

MAX_AT_ONCE = 50_000
"""The most entries of one file. Other people's saves wait while they are stored."""


def _matches(found: Mapping[int, LexicalEntry], stored: Mapping[int, Stored]) -> dict[int, int]:
    """The stored entry that each of a file's is, by its number: by id, or else by headword and homograph."""
    ids = {one.value.id: id for id, one in stored.items() if one.value.id}
    matches = {number: ids.pop(entry.id) for number, entry in found.items() if entry.id in ids}
    taken, free = set(matches.values()), defaultdict(list)
    for id in sorted(stored.keys() - taken):
        free[linking.homographs(stored[id].value), stored[id].value.homograph or 1].append(id)
    for must_share_a_gloss in (True, False):
        for number, entry in found.items():
            alike = [] if number in matches else free[linking.homographs(entry), entry.homograph or 1]
            suited = [
                id for id in alike if not must_share_a_gloss or _glosses(entry) & _glosses(stored[id].value)
            ]
            for id in suited[:1]:
                matches[number] = id
                alike.remove(id)
    return matches


def _glosses(entry: LexicalEntry) -> set[str]:
    return {linking.gloss_key(sense.gloss) for sense in entry.senses}


def _merged_away(session: Session, project_id: int, stored: Mapping[int, Stored]) -> set[LexicalEntry]:
    """As they were imported, the entries that have been merged into one that is still written."""
    gone = select(EntryRow.imported).where(
        EntryRow.project_id == project_id, ~EntryRow.is_present, EntryRow.imported.is_not(None)
    )
    forms = {form for _, written in stored.values() if written for form in written.forms}
    found = (entry_from(imported["entry"]) for imported in session.scalars(gone) if imported)
    return {entry for entry in found if entry.headword in forms}


def _plan(session: Session, project_id: int, dictionary: Dictionary, name: str) -> Plan:
    """What a file has changed since it was last imported is taken, and what was written here stays."""
    found = session.execute(rows.present(project_id).add_columns(EntryRow.imported)).all()
    stored = {
        id: Stored(entry_from(value), written and entry_from(written)) for id, value, written, _ in found
    }
    imported = {id: earlier for id, _, _, earlier in found if earlier}
    away = _merged_away(session, project_id, stored)
    away -= {entry_from(earlier["entry"]) for earlier in imported.values()} if away else set()
    given = {number: entry for number, entry in enumerate(dictionary.entries) if entry not in away}
    matches, changed, overruled = _matches(given, stored), dict[int, LexicalEntry | None](), []
    for number, id in matches.items():
        entry, written = dictionary.entries[number], stored[id].written
        if written and written != entry:
            base = entry_from(imported[id]["entry"]) if id in imported else None
            if not (base and (base.id == entry.id if entry.id else imported[id]["file"] == name)):
                base = LexicalEntry(written.headword)
            entry, _, conflicts = merging.merged(base, entry, written)
            overruled += [written.marked] * bool(conflicts)
        if entry != written:
            changed[id] = entry
    warnings = list(dictionary.warnings)
    if overruled:
        warnings.append(
            f"{name} replaces something that was written here in {counted(len(overruled), 'entry')}, such as "
            f"{', '.join(overruled[:5])}. Their history keeps it."
        )
    added = {number: entry for number, entry in given.items() if number not in matches}
    if sum(bool(one.written) or id in changed for id, one in stored.items()) + len(added) > MAX_ENTRIES:
        raise UserError(f"A lexicon can be given at most {MAX_ENTRIES:,} entries.")
    return Plan(changed, added, matches, len(dictionary.entries) - len(given), warnings)


def check(access: Access, dictionary: Dictionary, name: str) -> None:
    access.require(Permission.MANAGE)
    if not index.has_lexicon(access.project):
        raise UserError(f"{name} is a dictionary. Import it into a glossing project, which has a lexicon.")
    if not dictionary.entries:
        raise UserError(f"{name} has no entries.")
    if len(dictionary.entries) > MAX_AT_ONCE:
        raise UserError(f"{name} has over {MAX_AT_ONCE:,} entries. Split it up, and import each part.")


def preview(access: Access, dictionary: Dictionary, name: str) -> Plan:
    check(access, dictionary, name)
    with access.read() as session:
        return _plan(session, access.project.id, dictionary, name)


def load(access: Access, dictionary: Dictionary, name: str) -> Json:
    """Add a dictionary's entries or update them, all or none. The result has a message and warnings."""
    check(access, dictionary, name)
    project_id = access.project.id
    given = [Packed.from_value({"file": name, "entry": entry.to_json()}) for entry in dictionary.entries]

    def finish(session: Session, ids: dict[int, int]) -> None:
        importing.note_imported(session, {id: given[number] for number, id in ids.items()})
        headers = dict(resources.get(session, project_id, HEADERS) or {})
        headers.pop(dictionary.format, None)
        resources.put(session, project_id, HEADERS, headers | {dictionary.format: dictionary.header})
        adopt(session, project_id, named_languages(dictionary), (), False)

    plan = importing.store(
        access, lambda session: _plan(session, project_id, dictionary, name), "import", name, finish
    )
    size = counted(len(dictionary.entries), "entry")
    return {"message": f"Imported {size} from {name}: {plan.outcome}.", "warnings": [*plan.warnings]}


def header(session: Session, project: Project, format: str) -> Json:
    """What ``write_dictionary`` needs besides the entries."""
    headers, languages = resources.get(session, project.id, HEADERS) or {}, languages_of(project)
    found = dict(headers.get(format) or next(reversed(headers.values()), {}))
    found[OBJECT_LANGUAGE] = found.get(OBJECT_LANGUAGE) or languages.vernacular
    found[GLOSS_LANGUAGE] = found.get(GLOSS_LANGUAGE) or languages.gloss
    return {name: value for name, value in found.items() if value != ""}


def download(access: Access, format: str, is_checked: bool = False) -> tuple[bytes, list[str]]:
    """The lexicon as a file and, if it ``is_checked``, what that loses.

    Imported entries come first, in the order in which they came.
    """
    with access.read(Permission.EXPORT) as session:
        found, said = entries.listed(session, access.project.id), header(session, access.project, format)
    ids = sorted(found, key=lambda id: (0, id) if found[id].extra else (1, 0))
    listed, main = [found[id] for id in ids], languages_of(access.project).gloss
    if main and main != said.get(GLOSS_LANGUAGE):  # What was typed here is not in the dictionary's language.
        listed = [in_languages(entry, main) for entry in listed]
    content = write_dictionary(listed, format, said)
    try:
        return content, dictionary_losses(listed, content, format) if is_checked and listed else []
    except UserError as error:
        return content, [f"Treegloss could not read the file back: {error}"]
