"""Following the sentences: which analyses of morphemes they have, how often and where.

The index holds what the model may know, and so no blind work. A few sentences are taken in by the transaction
that changes them, and many by a job.
"""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import lru_cache
from hashlib import blake2b
from typing import NamedTuple

from more_itertools import sliced
from pydantic_core import from_json, to_json
from sqlalchemy import Select, bindparam, delete, func, insert, select, update
from sqlalchemy.orm import Session

from treegloss.glosses.lexicon.usage import Usage, is_labelled, usages
from treegloss.glosses.sentence import Entry, Morpheme
from treegloss.progress import Progress
from treegloss.server.corpus import queries
from treegloss.server.corpus.lifecycle.knowledge import Change
from treegloss.server.corpus.tables import Revision
from treegloss.server.lexicon import entries, rows, words
from treegloss.server.lexicon.tables import EntryForm, EntryRow, Occurrence, UsageRow, tupled
from treegloss.server.platform import Access, Json, jobs, resources
from treegloss.server.platform.tables import Job, Project, Resource

KIND = "lexicon"
BATCH = 300
OLD_WORD_LIST = "prior"
"""The resource in which release 0.2 kept a project's word list."""


class Found(NamedTuple):
    """What a revision has."""

    usages: Counter[Usage]
    words: list[Json]


_COUNTING = (
    update(UsageRow).where(UsageRow.id == bindparam("usage")).values(uses=UsageRow.uses + bindparam("more"))
)


def has_lexicon(project: Project) -> bool:
    return project.task == "glosses" and project.parent_id is None


def request(session: Session, access: Access) -> None:
    if has_lexicon(access.project):
        jobs.request(session, KIND, access.project.id)


def is_behind(session: Session, project_id: int) -> bool:
    """Whether it has yet to take in a change to many sentences."""
    waiting = select(Job.id).where(
        Job.project_id == project_id, Job.kind == KIND, Job.state.in_(jobs.UNFINISHED)
    )
    return session.scalar(waiting.limit(1)) is not None


def follow(session: Session, access: Access, changes: Sequence[Change]) -> None:
    if not has_lexicon(access.project):
        return
    session.flush()
    is_known: dict[int | None, bool] = {}
    for old, new in changes:
        is_known |= {old: False, new: True}
    come, gone = ([id for id in is_known if id and is_known[id] == wanted] for wanted in (True, False))
    keys = _add(session, access.project.id, _read(session, come))
    _renew(session, access.project.id, keys, _subtract(session, gone))


@lru_cache(maxsize=2**15)
def _in_word(morphemes: bytes) -> list[Usage]:
    given = (Morpheme(**tupled(one)) for one in from_json(morphemes))
    return list(filter(is_labelled, usages(list(given))))


@lru_cache(maxsize=2**16)
def _digest(usage: Usage) -> str:
    return blake2b(to_json(usage), digest_size=12).hexdigest()


def _read(session: Session, revision_ids: Collection[int]) -> dict[int, Found]:
    def counted(analysis: Json) -> Counter[Usage]:
        segmented = (word["morphemes"] for word in analysis["words"] if word.get("morphemes"))
        return Counter(usage for morphemes in segmented for usage in _in_word(to_json(morphemes)))

    stored = rows.among(session, select(Revision.id, Revision.analysis), Revision.id, revision_ids)
    return {
        id: Found(counted(analysis), words.read(analysis))
        for id, analysis in sorted(stored, key=lambda row: row[0])
    }


def _add(session: Session, project_id: int, read: Mapping[int, Found]) -> set[str]:
    """Take in revisions, and return the keys of the usages that are new."""
    connection = session.connection()
    words.add(session, project_id, {id: one.words for id, one in read.items()})
    there = {
        id for (id,) in rows.among(session, select(Occurrence.revision_id), Occurrence.revision_id, read)
    }
    found, total = {id: one.usages for id, one in read.items() if id not in there}, Counter[Usage]()
    for counts in found.values():
        total.update(counts)
    if not total:
        return set()
    by_digest = select(UsageRow.digest, UsageRow.id).filter_by(project_id=project_id)
    ids = {row[0]: row[1] for row in rows.among(session, by_digest, UsageRow.digest, [*map(_digest, total)])}
    if new := [usage for usage in total if _digest(usage) not in ids]:
        made = [
            {
                "project_id": project_id,
                "digest": _digest(one),
                "key": one.key,
                "uses": 0,
                "value": one._asdict(),
            }
            for one in new
        ]
        ids.update(connection.execute(insert(UsageRow).returning(UsageRow.digest, UsageRow.id), made).all())
    connection.execute(_COUNTING, [{"usage": ids[_digest(one)], "more": uses} for one, uses in total.items()])
    places = [
        {"usage_id": ids[_digest(usage)], "revision_id": id, "uses": uses}
        for id, counts in found.items()
        for usage, uses in counts.items()
    ]
    connection.execute(insert(Occurrence), places)
    return {usage.key for usage in new}


def _subtract(session: Session, revision_ids: Collection[int]) -> list[tuple[str, int | None]]:
    """Forget revisions, and return the key and the entry of each usage that goes with them."""
    total, connection = Counter[int](), session.connection()
    words.remove(session, revision_ids)
    forgetting = delete(Occurrence).returning(Occurrence.usage_id, Occurrence.uses)
    for id, uses in rows.among(session, forgetting, Occurrence.revision_id, revision_ids):
        total[id] += uses
    if total:
        connection.execute(_COUNTING, [{"usage": id, "more": -uses} for id, uses in total.items()])
    return _unused(session, total)


def _renew(
    session: Session, project_id: int, keys: Iterable[str], lost: Sequence[tuple[str, int | None]]
) -> None:
    if keys := {*keys, *(key for key, _ in lost)}:
        rows.settle(session, project_id, keys, {id for _, id in lost if id})


def _known(project_id: int) -> Select:
    return queries.accepted(project_id).with_only_columns(Revision.id).order_by(None)


def run(access: Access, progress: Progress) -> None:
    """The job that brings it all up to date, in short transactions."""
    if not has_lexicon(access.project):
        return
    project_id, known = access.project.id, _known(access.project.id)
    with access.read() as session:
        wanted = set(session.scalars(known))
        indexed = select(Occurrence.revision_id).join(UsageRow).where(UsageRow.project_id == project_id)
        there, with_words = set(session.scalars(indexed.distinct())), words.revisions(session, project_id)
    for done, some in enumerate(sliced(sorted(wanted - (there & with_words)), BATCH)):
        progress("Reading the sentences", done * BATCH / len(wanted))
        with access.read() as session:
            found = _read(session, some)
        with access.write_batch() as session:
            still = session.scalars(known.where(Revision.id.in_(some))).all()
            _add(session, project_id, {id: found[id] for id in sorted(still) if id in found})
    _link(access)
    for some in sliced(sorted((there | with_words) - wanted), BATCH):
        with access.write_batch() as session:
            gone = set(some) - set(session.scalars(known.where(Revision.id.in_(some))))
            _renew(session, project_id, (), _subtract(session, gone))
    _recount(access)
    _adopt_word_list(access)


def _link(access: Access) -> None:
    """Link the usages that have no entry: first those that name theirs, because they bring allomorphs."""
    unlinked = select(UsageRow.key, UsageRow.value).filter_by(project_id=access.project.id, entry_id=None)
    waiting = sorted(access.db.rows(unlinked), key=lambda row: not row[1]["headword"])
    for keys in sliced(list(dict.fromkeys(key for key, _ in waiting)), BATCH):
        with access.write_batch() as session:
            rows.settle(session, access.project.id, keys)


def _recount(access: Access) -> None:
    """Follow the revisions that were erased, and remove what an archive had from sentences that it lacks."""
    project_id = access.project.id
    uses = (
        select(func.coalesce(func.sum(Occurrence.uses), 0)).filter_by(usage_id=UsageRow.id).scalar_subquery()
    )
    wrong = select(UsageRow.id).where(UsageRow.project_id == project_id, UsageRow.uses != uses)
    for some in sliced(access.db.scalars(wrong), BATCH):
        with access.write_batch() as session:
            session.connection().execute(update(UsageRow).where(UsageRow.id.in_(some)).values(uses=uses))
            _renew(session, project_id, (), _unused(session, some))
    is_used = select(UsageRow.id).filter_by(entry_id=EntryRow.id).exists()
    idle = rows.present(project_id).with_only_columns(EntryRow.id).where(EntryRow.written.is_(None), ~is_used)
    for some in sliced(access.db.scalars(idle), BATCH):
        with access.write_batch() as session:
            rows.settle(
                session,
                project_id,
                session.scalars(select(EntryForm.key).where(EntryForm.entry_id.in_(some))).all(),
            )


def _unused(session: Session, ids: Collection[int]) -> list[tuple[str, int | None]]:
    unused = delete(UsageRow).where(UsageRow.uses <= 0).returning(UsageRow.key, UsageRow.entry_id)
    return [(key, entry_id) for key, entry_id in rows.among(session, unused, UsageRow.id, ids)]


def _adopt_word_list(access: Access) -> None:
    """This comes last, so that its lines find the entries which the sentences name."""
    from treegloss.server.lexicon import word_list

    with access.read() as session:
        if (old := resources.get(session, access.project.id, OLD_WORD_LIST)) is None:
            return
    lines = [Entry(*line) for line in old]
    with access.write() as session:
        plan = word_list.plan(session, access.project.id, lines)
        entries.replace(session, access, plan.changed, [*plan.added.values()], source="the word list")
        session.delete(session.get_one(Resource, (access.project.id, OLD_WORD_LIST)))
