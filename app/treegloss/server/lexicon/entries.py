"""What other features may do with a project's entries: list them, look them up, and write them.

An entry is what a person or a dictionary has written of it, with what the accepted sentences add. That part
follows the sentences by itself, so a change needs to write only the first.
"""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence

from more_itertools import sliced
from sqlalchemy import SQLColumnExpression, insert, select, update
from sqlalchemy.orm import Session

from treegloss.glosses.dictionary import LexicalEntry
from treegloss.glosses.lexicon import linking
from treegloss.glosses.lexicon.linking import Linker
from treegloss.glosses.lexicon.usage import form_key
from treegloss.server.learning import updates
from treegloss.server.lexicon import rows
from treegloss.server.lexicon.rows import Stored
from treegloss.server.lexicon.tables import EntryEdit, EntryRow, entry_from, optional_entry
from treegloss.server.platform import Access, Json
from treegloss.wording import counted

GONE = "This entry is no longer in the lexicon. It was merged or removed, or no sentence has it any more."


def listed(session: Session, project_id: int) -> dict[int, LexicalEntry]:
    """All entries by id, in alphabetical order."""
    return _ordered(session, project_id, EntryRow.sort_key)


def by_precedence(session: Session, project_id: int) -> dict[int, LexicalEntry]:
    """All entries by id, in the order of ``rows.linker``, so that a morpheme finds the one that it has."""
    return _ordered(session, project_id, EntryRow.written.is_(None))


def _ordered(session: Session, project_id: int, order: SQLColumnExpression) -> dict[int, LexicalEntry]:
    query = rows.present(project_id).with_only_columns(EntryRow.id, EntryRow.value)
    return {id: entry_from(value) for id, value in session.execute(query.order_by(order, EntryRow.id))}


def written(session: Session, project_id: int) -> dict[int, LexicalEntry]:
    """By id, what people and dictionaries have given, without what only the sentences say."""
    query = rows.present(project_id).with_only_columns(EntryRow.id, EntryRow.written)
    found = session.execute(query.where(EntryRow.written.is_not(None)).order_by(EntryRow.id))
    return {id: entry_from(value) for id, value in found if value}


def look_up(session: Session, project_id: int, forms: Iterable[str]) -> Linker[int]:
    """The entries that have one of these forms, without marks, as headword or allomorph.

    They are its ``entries``, by id. Its ``link`` gives the entry and the sense of a morpheme's ``Usage``.
    """
    ids = rows.having(session, project_id, set(map(form_key, forms)))
    return rows.linker(rows.load(session, project_id, ids))


def replace(
    session: Session,
    access: Access,
    new: Mapping[int, LexicalEntry | None],
    added: Sequence[LexicalEntry] = (),
    job_id: int | None = None,
    source: str = "",
    ready: Mapping[LexicalEntry, Json] | None = None,
) -> list[int]:
    """Write entries by id, or remove them with None, and return the ids of those ``added``.

    A change calls this in its ``start``, with its job's id, by which ``undo`` finds it again. ``ready`` has
    the ``rows.columns`` of any of the entries.
    """
    old = rows.load(session, access.project.id, new)
    steps = {id: (old[id].value, new[id]) for id in old if new[id] != old[id].written or not new[id]}
    fresh = {-n: (None, one) for n, one in enumerate(added, 1)}
    ids = _write(session, access, steps | fresh, job_id, source, ready)
    return [ids[-n] for n in range(1, len(added) + 1)]


def rewrite(
    session: Session, access: Access, function: Callable[[LexicalEntry], LexicalEntry], job_id: int
) -> int:
    """Put all that is written through a function, as a change may, and return how many entries change."""
    pairs = ((id, entry, function(entry)) for id, entry in written(session, access.project.id).items())
    steps = {id: (old, new) for id, old, new in pairs if new != old}
    _write(session, access, steps, job_id)
    return len(steps)


def undo(session: Session, access: Access, undone_id: int, job_id: int) -> tuple[int, int]:
    """Take back what a job wrote. Return how many entries are restored, and how many were edited since."""
    query = select(EntryEdit.entry_id, EntryEdit.before, EntryEdit.after).filter_by(job_id=undone_id)
    made: dict[int, tuple[LexicalEntry | None, LexicalEntry | None]] = {}
    for id, before, after in session.execute(query.order_by(EntryEdit.id)):
        made[id] = optional_entry(after), made[id][1] if id in made else optional_entry(before)
    current = rows.load(session, access.project.id, made)
    steps = {
        id: step
        for id, step in made.items()
        if step[0] == (current[id].written if id in current else None)
        or (id in current and not current[id].written)
    }
    _write(session, access, steps, job_id)
    return len(steps), len(made) - len(steps)


def told(changed: int, left: int) -> str:
    """What a change says of the entries that it has written, and of those that ``undo`` left."""
    said = [f"Changed {counted(changed, 'entry')} of the lexicon."] * bool(changed)
    said += [f"Left alone {counted(left, 'entry')} that somebody has edited since."] * bool(left)
    return " ".join(said)


def release(session: Session, ids: Collection[int]) -> None:
    """Leave entries to the sentences again, with nothing written of them."""
    for some in sliced(list(ids), rows.BATCH):
        session.connection().execute(update(EntryRow).where(EntryRow.id.in_(some)).values(written=None))


def _write(
    session: Session,
    access: Access,
    steps: Mapping[int, tuple[LexicalEntry | None, LexicalEntry | None]],
    job_id: int | None,
    source: str = "",
    ready: Mapping[LexicalEntry, Json] | None = None,
) -> dict[int, int]:
    """Take entries from one value to another, with their history. Those under a negative number are new."""
    if not steps:
        return {}
    project_id, order = access.project.id, rows.alphabet(session, access.project.id)
    stored = {id: Stored(new, new) for id, (_, new) in steps.items() if new}
    made = {id: (ready or {}).get(one.value) or rows.columns(one, order) for id, one in stored.items()}
    ids = rows.save(session, project_id, stored, made)
    shared = {"user_id": access.user_id, "job_id": job_id, "source": source}
    history = [
        shared
        | {"entry_id": ids.get(id, id), "before": old and old.to_json(), "after": new and made[id]["value"]}
        for id, (old, new) in steps.items()
    ]
    session.connection().execute(insert(EntryEdit), history)
    rows.remove(session, gone := [id for id, (_, new) in steps.items() if not new])
    # What a change takes away has gone into another entry, so the next import must not bring it back.
    for some in sliced(gone if job_id is None else [], rows.BATCH):
        session.connection().execute(update(EntryRow).where(EntryRow.id.in_(some)).values(imported=None))
    keys = {key for step in steps.values() for entry in step if entry for key in linking.keys(entry)}
    rows.settle(
        session, project_id, *rows.in_use(session, project_id, keys, [*ids.values(), *gone]), anew=True
    )
    if any(_taught(old) != _taught(new) or source for old, new in steps.values()):
        updates.train_anew(session, access)
    return ids


def _taught(entry: LexicalEntry | None) -> Collection[object]:
    """What the glosser learns of an entry."""
    return (entry.forms, entry.morph_type, [sense[:4] for sense in entry.senses]) if entry else ()
