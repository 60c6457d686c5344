"""Writing many entries at once, as a file does: a change that has no preview, and can be undone."""

import zlib
from collections.abc import Callable, Collection, Iterator, Mapping
from typing import NamedTuple
from uuid import uuid4

from pydantic_core import to_json
from sqlalchemy import Select, bindparam, func, select, update
from sqlalchemy.orm import Session

from treegloss.glosses.dictionary import LexicalEntry
from treegloss.server.changes.interface import Applying, Change, Step
from treegloss.server.changes.tables import Preview
from treegloss.server.corpus import queries
from treegloss.server.corpus.tables import Document
from treegloss.server.lexicon import entries, rows
from treegloss.server.lexicon.rows import Stored
from treegloss.server.lexicon.tables import EntryEdit, EntryRow
from treegloss.server.platform import Access, Cache, Json, events, resources
from treegloss.server.platform.database.columns import Packed
from treegloss.server.platform.tables import Job, Project
from treegloss.server.projects import languages

KIND = "dictionary"
HEADERS = "dictionary headers"
"""The resource that has what the latest file of each format said outside its entries, the newest last."""
FORMER = "before import"
"""With a colon and its token, the resource that has what undoing an import needs besides the history."""


class Plan(NamedTuple):
    """What an import would do."""

    changed: dict[int, LexicalEntry | None]
    added: dict[int, LexicalEntry]
    """By their numbers in the file."""
    matches: Mapping[int, int] = {}
    """The ids of the entries that the lexicon has, by their numbers in the file."""
    merged: int = 0
    """How many are left out, because they have been merged into others here."""
    warnings: Collection[str] = ()

    @property
    def outcome(self) -> str:
        removed = sum(entry is None for entry in self.changed.values())
        counts = {"new": len(self.added), "updated": len(self.changed) - removed, "removed": removed}
        counts["unchanged"] = len({*self.matches.values()} - self.changed.keys())
        counts["merged here already"] = self.merged
        return ", ".join(f"{count:,} {word}" for word, count in counts.items() if count)


def _state(session: Session, project_id: int) -> object:
    """A plan holds while this stays the same."""
    latest = select(func.max(EntryEdit.id)).join(EntryRow).where(EntryRow.project_id == project_id)
    ids = rows.present(project_id).with_only_columns(EntryRow.id)
    return (
        session.scalar(latest),
        set(session.scalars(ids)),
        resources.get(session, project_id, rows.ALPHABET),
    )


def store(
    access: Access,
    planning: Callable[[Session], Plan],
    action: str,
    source: str,
    finish: Callable[[Session, dict[int, int]], None] = lambda session, ids: None,
) -> Plan:
    """Carry out a plan, which is made before the transaction unless the lexicon changes meanwhile.

    ``finish`` does the rest of the transaction, and is given the ids of the entries by their numbers.
    """
    project_id, token = access.project.id, uuid4().hex
    with access.read() as session:
        state, order = _state(session, project_id), rows.alphabet(session, project_id)
        plan = planning(session)
        former = _former(session, plan.changed)
    new = filter(None, (*plan.changed.values(), *plan.added.values()))
    ready = {entry: rows.columns(Stored(entry, entry), order) for entry in new}
    with access.write() as session:
        if _state(session, project_id) != state:
            plan, ready = planning(session), {}
            former = _former(session, plan.changed)
        count, job_id = len(plan.changed) + len(plan.added), None
        former |= _surroundings(session, project_id)
        if count:
            said = f"Entries: {plan.outcome}."
            job = Job(project_id=project_id, user_id=access.user_id, kind=KIND, state="done", message=said)
            job.params, job.result = {"name": source, "token": token}, {"more": said}
            session.add(job)
            session.flush()
            job_id = job.id
            events.record(session, access, "lexicon", data={"action": action, "entries": count})
        added = entries.replace(session, access, plan.changed, [*plan.added.values()], job_id, source, ready)
        # What is removed here has gone into no other entry, so its file may bring it back.
        note_imported(session, {id: None for id, entry in plan.changed.items() if not entry})
        finish(session, {**plan.matches, **dict(zip(plan.added, added, strict=True))})
        if count:
            _keep(session, project_id, token, former)
    return plan


def note_imported(session: Session, imported: Mapping[int, Json | Packed | None]) -> None:
    """Store by id what a file had for these entries."""
    if noted := [{"entry": id, "imported": one} for id, one in imported.items()]:
        session.connection().execute(update(EntryRow).where(EntryRow.id == bindparam("entry")), noted)


def _former(session: Session, ids: Collection[int]) -> Json:
    """What their history does not tell of these entries."""
    query = select(EntryRow.id, EntryRow.imported, EntryRow.is_present & EntryRow.written.is_(None))
    found = [*rows.among(session, query, EntryRow.id, ids)]
    return {
        "entry_ids": [id for id, _, _ in found],
        "imported": [imported for _, imported, _ in found],
        "unwritten": [id for id, _, is_unwritten in found if is_unwritten],
    }


def _surroundings(session: Session, project_id: int) -> Json:
    """What an import changes besides entries."""
    settings = session.get_one(Project, project_id).settings
    return {
        "headers": resources.get(session, project_id, HEADERS) or {},
        "languages": {name: settings.get(name, "") for name in languages.SETTINGS},
    }


def _checksum(surroundings: Json) -> int:
    return zlib.crc32(to_json(surroundings["headers"]))


def _restore_languages(session: Session, project_id: int, back: Json, undone: Job) -> None:
    """Those that somebody has set since stay, and all do if a later text may have been read by them."""
    later = queries.present_documents(project_id).where(Document.created_at >= undone.created_at)
    if session.scalar(later.limit(1)) is None:
        project = session.get_one(Project, project_id)
        project.settings = project.settings | {
            name: back["languages"][name]
            for name, given in back["given"].items()
            if project.settings.get(name, "") == given
        }


def _keep(session: Session, project_id: int, token: str, former: Json) -> None:
    """Keep what was there before. The surroundings come back only in the place of those of this moment."""
    now = _surroundings(session, project_id)
    more = {"checksum": _checksum(now), "given": now["languages"]}
    resources.put(session, project_id, f"{FORMER}:{token}", former | more)


class Import(Change):
    """Its job is done from the start, so only its undoing runs. It changes no sentence."""

    @property
    def title(self) -> str:
        name = self.params["name"]
        return f"Import {name} into the lexicon" if name else "Change the word list"

    def steps(self, cache: Cache, preview: Preview) -> Iterator[Step]:
        return iter(())

    def start(self, session: Session, applying: Applying, due: Select) -> set[int | None]:
        assert applying.undone
        project_id, token = self.access.project.id, self.params["token"]
        back = resources.get(session, project_id, f"{FORMER}:{token}")
        touched = select(EntryEdit.entry_id).filter_by
        former = _former(session, session.scalars(touched(job_id=applying.undone.id)).all())
        self._restored = entries.undo(session, self.access, applying.undone.id, applying.job.id)
        restored = set(session.scalars(touched(job_id=applying.job.id)))
        imported = dict(zip(back["entry_ids"], back["imported"], strict=True))
        note_imported(session, {id: imported.get(id) for id in restored})
        entries.release(session, released := restored.intersection(back["unwritten"]))
        rows.settle(session, project_id, (), released)
        former |= _surroundings(session, project_id)
        if _checksum(former) == back["checksum"]:
            resources.put(session, project_id, HEADERS, back["headers"])
            _restore_languages(session, project_id, back, applying.undone)
        _keep(session, project_id, token, former)
        return set()

    def finish(self, session: Session, applying: Applying) -> Json:
        return {"more": entries.told(*self._restored)}
