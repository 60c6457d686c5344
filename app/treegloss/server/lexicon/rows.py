"""Keeping the stored entries in step with what is written of them, and with the morphemes that they have."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from functools import partial
from typing import Any, NamedTuple

from more_itertools import sliced
from sqlalchemy import Row, Select, bindparam, delete, insert, select, update
from sqlalchemy.orm import Session
from sqlalchemy.sql.dml import ReturningDelete

from treegloss.glosses.dictionary import LexicalEntry
from treegloss.glosses.lexicon import linking
from treegloss.glosses.lexicon.alphabet import Alphabet
from treegloss.glosses.lexicon.linking import Linker
from treegloss.glosses.lexicon.usage import Usage
from treegloss.glosses.spelling import folded
from treegloss.server.lexicon.tables import (
    EntryEdit,
    EntryForm,
    EntryRow,
    UsageRow,
    entry_from,
    usage_from,
)
from treegloss.server.platform import Json, resources
from treegloss.server.platform.database.columns import Packed

BATCH = 2000
ALPHABET = "alphabet"
"""The name of the resource."""

_THIS = EntryRow.id == bindparam("entry")
_ENTRIES = select(EntryRow.id, EntryRow.project_id, EntryRow.is_present, EntryRow.value, EntryRow.written)


class Stored(NamedTuple):
    value: LexicalEntry
    written: LexicalEntry | None
    """What a person or a dictionary has given of it. The rest is from the sentences."""


class Used(NamedTuple):
    id: int
    usage: Usage
    uses: int


def among(
    session: Session, query: Select | ReturningDelete, column: Any, values: Collection[Any]
) -> Iterator[Row]:
    """A query's rows in which a column has one of any number of values."""
    for some in sliced(sorted(values), BATCH):
        yield from session.connection().execute(query.where(column.in_(some))).all()


def present(project_id: int) -> Select:
    """Id, value and what is written of a project's entries."""
    return select(EntryRow.id, EntryRow.value, EntryRow.written).where(
        EntryRow.project_id == project_id, EntryRow.is_present
    )


def load(session: Session, project_id: int, ids: Collection[int]) -> dict[int, Stored]:
    """Those of these entries that are there."""
    return _stored(project_id, among(session, _ENTRIES, EntryRow.id, ids))


def load_having(session: Session, project_id: int, keys: Collection[str]) -> dict[int, Stored]:
    """The entries that have a form with one of these keys, in one query."""
    query = _ENTRIES.join(EntryForm, EntryForm.entry_id == EntryRow.id).where(
        EntryForm.project_id == project_id
    )
    return _stored(project_id, among(session, query, EntryForm.key, keys))


def _stored(project_id: int, found: Iterable[Row]) -> dict[int, Stored]:
    return {
        id: Stored(entry_from(value), written and entry_from(written))
        for id, project, is_present, value, written in found
        if is_present and project == project_id
    }


def having(session: Session, project_id: int, keys: Collection[str]) -> set[int]:
    """The ids of the entries that have a form with one of these keys."""
    query = select(EntryForm.entry_id).filter_by(project_id=project_id)
    return {id for (id,) in among(session, query, EntryForm.key, keys)}


def usages_of(session: Session, ids: Collection[int]) -> dict[int, list[Used]]:
    """Those of each of these entries, in the order in which they came."""
    found, query = defaultdict(list), select(UsageRow.entry_id, UsageRow.id, UsageRow.value, UsageRow.uses)
    for entry_id, id, value, uses in among(session, query.order_by(UsageRow.id), UsageRow.entry_id, ids):
        found[entry_id].append(Used(id, usage_from(value), uses))
    return found


def uses_by(session: Session, project_id: int, *fields: str) -> Sequence[Any]:
    """These fields of each usage, and then its uses."""
    wanted = (UsageRow.value[field].as_string() for field in fields)
    ours = select(UsageRow.id).filter_by(project_id=project_id)  # So SQLite reads them in their own order.
    return session.connection().execute(select(*wanted, UsageRow.uses).where(UsageRow.id.in_(ours))).all()


def by_sense(entry: LexicalEntry, used: Iterable[Used]) -> Counter[int | None]:
    """The uses of each of an entry's senses, by its number."""
    counts = Counter[int | None]()
    for _, usage, uses in used:
        counts[linking.sense_of(entry, usage)] += uses
    return counts


def linker(entries: Mapping[int, Stored]) -> Linker[int]:
    """One in which written entries come before those that only the sentences have."""
    return Linker(
        {id: entries[id].value for id in sorted(entries, key=lambda id: (not entries[id].written, id))}
    )


def alphabet(session: Session, project_id: int) -> Alphabet:
    return Alphabet(resources.get(session, project_id, ALPHABET) or "")


def sort_key(entry: LexicalEntry, order: Alphabet) -> bytes:
    place = ("stem", "before", "inside", "after").index(linking.homographs(entry)[1])
    return order.key(entry.headword) + bytes([0, place, min(entry.homograph, 255)])


def columns(one: Stored, order: Alphabet) -> Json:
    """Those of its row. They take most of the time of saving, and can be made before the transaction."""
    entry, value = one.value, Packed.from_value(one.value.to_json())
    texts = [*(sense.gloss for sense in entry.senses[:1]), *entry.forms, entry.note]
    for sense in entry.senses:
        texts += [text for _, text in (*sense.glosses, *sense.definitions, *sense.reversals)]
        texts += [text for name, text in sense.extra if name == "note"]
    return {
        "is_present": True,
        "sort_key": sort_key(entry, order),
        "tags": "\n".join(["", *sorted({sense.pos for sense in entry.senses} - {""}), ""]),
        "search_text": "\n".join(["", *(folded(text) for text in dict.fromkeys(texts) if text), ""]),
        "value": value,
        "written": value if one.written == entry else one.written and one.written.to_json(),
    }


def save(
    session: Session, project_id: int, entries: Mapping[int, Stored], made: Mapping[int, Json]
) -> dict[int, int]:
    """Store entries by their ``columns``, and return the id of each. Those under negative numbers are new."""
    if not entries:
        return {}
    connection = session.connection()
    ids = {id: id for id in entries if id > 0}
    if ids:
        connection.execute(update(EntryRow).where(_THIS), [made[id] | {"entry": id} for id in ids])
        _forget_forms(session, ids)
    if new := [id for id in entries if id < 0]:
        # SQLite numbers rows in the order given, but SQLAlchemy would insert them singly to be sure.
        in_order = connection.dialect.name != "sqlite"
        adding = insert(EntryRow).returning(EntryRow.id, sort_by_parameter_order=in_order)
        added = connection.scalars(adding, [made[id] | {"project_id": project_id} for id in new])
        ids.update(zip(new, sorted(added), strict=True))
    forms = [
        {"entry_id": ids[id], "key": key, "project_id": project_id}
        for id, one in entries.items()
        for key in linking.keys(one.value)
    ]
    connection.execute(insert(EntryForm), forms)
    return ids


def _forget_forms(session: Session, ids: Iterable[int]) -> None:
    for some in sliced(list(ids), BATCH):
        session.connection().execute(delete(EntryForm).where(EntryForm.entry_id.in_(some)))


def remove(session: Session, ids: Collection[int]) -> None:
    """Remove entries. One that has a history keeps a row, with its headword and what was imported."""
    _forget_forms(session, ids)
    connection = session.connection()
    has_history = select(EntryEdit.id).where(EntryEdit.entry_id == EntryRow.id).exists()
    for some in sliced(list(ids), BATCH):
        connection.execute(delete(EntryRow).where(EntryRow.id.in_(some), ~has_history))
    emptied = [
        {"entry": id, "value": {"headword": value["headword"]}, "written": None}
        for id, value in among(session, select(EntryRow.id, EntryRow.value), EntryRow.id, ids)
    ]
    if emptied:
        connection.execute(update(EntryRow).where(_THIS).values(is_present=False, search_text=""), emptied)


def in_use(
    session: Session, project_id: int, keys: Collection[str], ids: Collection[int]
) -> tuple[set[str], set[int]]:
    """Those of these keys and of these entries that any morpheme has."""
    by_key = among(session, select(UsageRow.key).filter_by(project_id=project_id), UsageRow.key, keys)
    by_id = among(session, select(UsageRow.entry_id), UsageRow.entry_id, ids)
    return {key for (key,) in by_key}, {id for (id,) in by_id}


def _bare(one: Stored) -> LexicalEntry:
    return one.written or LexicalEntry(*one.value[:3])


def settle(
    session: Session, project_id: int, keys: Collection[str], ids: Collection[int] = (), anew: bool = False
) -> None:
    """Link the usages with these keys that have no entry, and renew their entries and those with ``ids``.

    With ``anew``, the morphemes that those entries have are linked again too.
    """
    read = select(UsageRow.id, UsageRow.entry_id, UsageRow.value)
    ids = {*ids, *having(session, project_id, keys)}
    found = [*among(session, read, UsageRow.entry_id, ids)]
    unlinked = read.where(UsageRow.project_id == project_id, UsageRow.entry_id.is_(None))
    found += among(session, unlinked, UsageRow.key, keys)
    usages = {id: usage_from(value) for id, _, value in sorted(found, key=lambda row: row[0])}
    was = {id: entry_id for id, entry_id, _ in found}
    # Entries of other keys can take the morphemes that are linked again, and need their own to be renewed.
    if others := having(session, project_id, {usage.key for usage in usages.values()}) - ids:
        for id, entry_id, value in among(session, read, UsageRow.entry_id, others):
            usages[id], was[id] = usage_from(value), entry_id
    old = load(session, project_id, ids | others)
    links = {id: to for id, to in was.items() if to in old and not (anew and to in ids)}
    start = {id: one._replace(value=_bare(one)) if anew and id in ids else one for id, one in old.items()}
    new = _renewed(start, usages, links)
    changed, order = {id: one for id, one in new.items() if one != old.get(id)}, alphabet(session, project_id)
    saved = save(session, project_id, changed, {id: columns(one, order) for id, one in changed.items()})
    moved = [{"usage": id, "entry_id": saved.get(to, to)} for id, to in links.items() if to != was[id]]
    if moved:
        session.connection().execute(update(UsageRow).where(UsageRow.id == bindparam("usage")), moved)
    remove(session, old.keys() - new.keys())


def _renewed(
    entries: Mapping[int, Stored], usages: Mapping[int, Usage], links: dict[int, int]
) -> dict[int, Stored]:
    """The entries as these morphemes make them. Those that are not yet in ``links`` are put there."""
    known = linker(entries)
    for id in sorted(usages.keys() - links.keys(), key=lambda id: (linking.precedence(usages[id]), id)):
        if (to := known.home(usages[id])) is None:
            known.put(to := -1 - len(known.entries), linking.begun(usages[id]))
        known.put(to, linking.grown(known.entries[to], usages[id]))
        links[id] = to
    own = defaultdict(list)
    for id in sorted(usages):
        own[links[id]].append(usages[id])
    new = {}
    for id, value in known.entries.items():
        one = Stored(value, entries[id].written if id in entries else None)
        if one.written or own[id]:
            value, was = _bare(one), entries[id].value if id in entries else _bare(one)
            for usage in sorted(own[id], key=partial(_place, was)):
                value = linking.grown(value, usage)
            new[id] = one._replace(value=value)
    return _numbered(new, {id: max(usage.homograph for usage in some) for id, some in own.items() if some})


def _place(entry: LexicalEntry, usage: Usage) -> int:
    """Senses keep their order, and new ones come last."""
    return len(entry.senses) if (at := linking.sense_of(entry, usage)) is None else at


def _numbered(entries: dict[int, Stored], named: Mapping[int, int]) -> dict[int, Stored]:
    """Give homograph numbers to the entries that nobody has numbered. Each keeps its own while it can."""
    groups = defaultdict(list)
    for id, one in entries.items():
        groups[linking.homographs(one.value)].append(id)
    for group in groups.values():
        fixed = {id: own.homograph if (own := entries[id].written) else named[id] for id in group}
        loose = [id for id in group if not (fixed[id] or entries[id].written)]
        taken = {fixed[id] or 1 for id in group if id not in loose}
        for id in sorted(loose, key=lambda id: not entries[id].value.homograph) if len(group) > 1 else ():
            number = entries[id].value.homograph
            fixed[id] = number if number and number not in taken else min({*range(1, len(group) + 1)} - taken)
            taken.add(fixed[id])
        for id in group:
            entries[id] = entries[id]._replace(value=entries[id].value._replace(homograph=fixed[id]))
    return entries
