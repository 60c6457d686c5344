"""Dictionaries in and out."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from sqlalchemy import bindparam, update
from sqlalchemy.orm import Session

from treegloss.errors import UserError
from treegloss.formats.dictionaries import GLOSS_LANGUAGE, OBJECT_LANGUAGE, Dictionary, write_dictionary
from treegloss.formats.dictionaries.fields import MAX_ENTRIES
from treegloss.formats.dictionaries.lift.languages import named_languages
from treegloss.glosses.dictionary import LexicalEntry
from treegloss.glosses.lexicon import linking, merging
from treegloss.server.lexicon import entries, index, rows
from treegloss.server.lexicon.rows import Stored
from treegloss.server.lexicon.tables import EntryRow, entry_from
from treegloss.server.platform import Access, Json, Permission, events, resources
from treegloss.server.platform.database.columns import Packed
from treegloss.server.platform.tables import Project
from treegloss.server.projects.languages import adopt, languages_of
from treegloss.wording import counted

HEADERS = "dictionary headers"
"""The resource that has what the latest file of each format said outside its entries, the newest last."""


class Plan(NamedTuple):
    """What importing a dictionary would do."""

    matches: dict[int, int]
    """The ids of the entries that the lexicon has, by their numbers in the file."""
    changed: dict[int, LexicalEntry | None]
    added: list[LexicalEntry]
    warnings: list[str]

    @property
    def outcome(self) -> str:
        counts = {"new": len(self.added), "updated": len(self.changed)}
        counts["unchanged"] = len(self.matches) - len(self.changed)
        return ", ".join(f"{count:,} {word}" for word, count in counts.items() if count)


def _matches(found: Sequence[LexicalEntry], stored: Mapping[int, Stored]) -> dict[int, int]:
    """The stored entry that each of a file's is, by its number: by id, or else by headword and homograph."""
    ids = {one.value.id: id for id, one in stored.items() if one.value.id}
    matches = {number: ids.pop(entry.id) for number, entry in enumerate(found) if entry.id in ids}
    taken, free = set(matches.values()), defaultdict(list)
    for id in sorted(stored.keys() - taken):
        free[linking.homographs(stored[id].value), stored[id].value.homograph or 1].append(id)
    for must_share_a_gloss in (True, False):
        for number, entry in enumerate(found):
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


def _plan(session: Session, project_id: int, dictionary: Dictionary, name: str) -> Plan:
    """What a file has changed since it was last imported is taken, and what was written here stays."""
    found = session.execute(rows.present(project_id).add_columns(EntryRow.imported)).all()
    stored = {
        id: Stored(entry_from(value), written and entry_from(written)) for id, value, written, _ in found
    }
    imported = {id: earlier for id, _, _, earlier in found if earlier}
    matches, changed, overruled = _matches(dictionary.entries, stored), dict[int, LexicalEntry | None](), []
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
    added = [entry for number, entry in enumerate(dictionary.entries) if number not in matches]
    if sum(bool(one.written) or id in changed for id, one in stored.items()) + len(added) > MAX_ENTRIES:
        raise UserError(f"A lexicon can be given at most {MAX_ENTRIES:,} entries.")
    return Plan(matches, changed, added, warnings)


def _check(access: Access, dictionary: Dictionary, name: str) -> None:
    access.require(Permission.MANAGE)
    if not index.has_lexicon(access.project):
        raise UserError(f"{name} is a dictionary. Import it into a glossing project, which has a lexicon.")
    if not dictionary.entries:
        raise UserError(f"{name} has no entries.")


def preview(access: Access, dictionary: Dictionary, name: str) -> Plan:
    _check(access, dictionary, name)
    with access.read() as session:
        return _plan(session, access.project.id, dictionary, name)


def load(access: Access, dictionary: Dictionary, name: str) -> Json:
    """Add a dictionary's entries or update them, all or none. The result has a message and warnings."""
    _check(access, dictionary, name)
    project_id = access.project.id
    given = [Packed.from_value({"file": name, "entry": entry.to_json()}) for entry in dictionary.entries]
    with access.write() as session:
        plan = _plan(session, project_id, dictionary, name)
        added = iter(entries.replace(session, access, plan.changed, plan.added, source=name))
        noted = [
            {"entry": plan.matches.get(n) or next(added), "imported": one} for n, one in enumerate(given)
        ]
        session.connection().execute(update(EntryRow).where(EntryRow.id == bindparam("entry")), noted)
        headers = dict(resources.get(session, project_id, HEADERS) or {})
        headers.pop(dictionary.format, None)
        resources.put(session, project_id, HEADERS, headers | {dictionary.format: dictionary.header})
        adopt(session, project_id, named_languages(dictionary), (), False)
        changed = len(plan.changed) + len(plan.added)
        events.record(session, access, "lexicon", data={"action": "import", "entries": changed})
    size = counted(len(dictionary.entries), "entry")
    return {"message": f"Imported {size} from {name}: {plan.outcome}.", "warnings": plan.warnings}


def header(session: Session, project: Project, format: str) -> Json:
    """What ``write_dictionary`` needs besides the entries."""
    headers, languages = resources.get(session, project.id, HEADERS) or {}, languages_of(project)
    found = dict(headers.get(format) or next(reversed(headers.values()), {}))
    found[OBJECT_LANGUAGE] = found.get(OBJECT_LANGUAGE) or languages.vernacular
    found[GLOSS_LANGUAGE] = found.get(GLOSS_LANGUAGE) or languages.gloss
    return {name: value for name, value in found.items() if value != ""}


def download(access: Access, format: str) -> bytes:
    """The lexicon as a file. Imported entries come first, in the order in which they came."""
    with access.read(Permission.EXPORT) as session:
        found, said = entries.listed(session, access.project.id), header(session, access.project, format)
    ids = sorted(found, key=lambda id: (0, id) if found[id].extra else (1, 0))
    return write_dictionary([found[id] for id in ids], format, said)
