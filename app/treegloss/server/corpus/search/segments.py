"""Keeping a project's search index. It is a few segments, and what they lack is indexed as it is asked for.

A sentence's key holds its id and that of its revision, so a changed sentence is simply one that is missing.
"""

import logging
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import chain
from pathlib import Path
from typing import NamedTuple
from zipfile import BadZipFile

import numpy as np
from more_itertools import sliced
from sqlalchemy import BigInteger, ColumnElement, cast, delete, func, select
from sqlalchemy.orm import Session

from treegloss.progress import Progress
from treegloss.search.index import Index
from treegloss.search.table import build
from treegloss.server.corpus import queries
from treegloss.server.corpus.tables import Item, Revision, Segment, Status
from treegloss.server.platform import Access, Cache, Database, Json, jobs
from treegloss.server.platform.database import blobs
from treegloss.server.projects.tasks import task_named

log = logging.getLogger(__name__)

KIND = "index"
SIZE, SMALL = 10_000, 2000
"""The most sentences in a segment. One with fewer than the second number is made anew with the next."""
LOOSE = 100
"""So many sentences may stay outside the segments."""
BATCH = 500

KEY = cast(Item.id, BigInteger) * 2**32 + func.coalesce(Item.revision_id, 0)


@lru_cache(maxsize=8)
def _loaded(folder: Path) -> list[dict[str, Index]]:
    """A place for a project's segments. Only the projects that were searched last have one."""
    return [{}]


class Stored(NamedTuple):
    item: Item
    """A sentence, or a version of one that is in review."""
    analysis: Json


def keys(session: Session, project_id: int, *conditions: ColumnElement[bool]) -> np.ndarray:
    """The keys of the sentences that meet the conditions, in reading order. One in review counts as its
    versions, unless an accepted analysis of it stands.
    """
    own = select(Item.position, KEY).where(queries.in_project(project_id), *conditions)
    has_versions = (Item.status == Status.REVIEW) & Item.is_standing.is_not(True)
    in_review = own.where(has_versions).with_only_columns(Item.id).correlate(None)
    versions = select(Item.position, KEY).where(
        Item.original_id.in_(in_review), Item.status == Status.ACCEPTED
    )
    standing = own.where(Item.status == Status.REVIEW, Item.is_standing.is_(True))
    connection = session.connection()
    found = [
        np.fromiter(chain.from_iterable(connection.execute(query).cursor.fetchall()), np.object_).reshape(
            -1, 2
        )
        for query in (own.where(Item.status.not_in((Status.REPLACED, Status.REVIEW))), standing, versions)
    ]
    positions, wanted = np.concatenate(found).T.astype(object)
    return wanted.astype(np.int64)[np.lexsort((wanted.astype(np.int64), positions.astype(float)))]


def stored(session: Session, wanted: Sequence[int]) -> Iterator[tuple[int, Stored]]:
    """The sentences of those keys that are still current, in no order."""
    found = select(KEY, Item, func.coalesce(Revision.analysis, Item.source))
    found = found.outerjoin(Revision, Revision.id == Item.revision_id)
    for some in map(set, sliced(wanted, BATCH)):
        for key, item, analysis in session.execute(found.where(Item.id.in_([key >> 32 for key in some]))):
            if key in some:
                yield key, Stored(item, analysis)


def indexed(session: Session, access: Access, wanted: Sequence[int]) -> dict[str, np.ndarray]:
    task = task_named(access.project.task)
    found = stored(session, wanted)
    return build((key, task.searchable.parts(task.value(one.analysis))) for key, one in found)


def load(session: Session, access: Access, cache: Cache) -> dict[str, Index]:
    """A project's segments, by blob id. An unreadable one is left out, so its sentences count as missing."""
    folder = f"search-{access.project.id}"
    kept = _loaded(cache.folder / folder)
    old, found = kept[0], {}
    for blob_id in session.scalars(select(Segment.blob_id).filter_by(project_id=access.project.id)).all():
        try:
            found[blob_id] = old.get(blob_id) or Index(cache.mapped(session, blob_id, f"{folder}/{blob_id}"))
        except (BadZipFile, ValueError, KeyError, EOFError, FileNotFoundError) as error:
            log.warning("Segment %s of the search index is made anew: %s", blob_id, error)
            cache.discard(f"{folder}/{blob_id}")
    for gone in old.keys() - found.keys():
        cache.discard(f"{folder}/{gone}")
    kept[0] = found
    return found


def lacking(wanted: np.ndarray, segments: Sequence[Index]) -> np.ndarray:
    return wanted[~np.isin(wanted, np.concatenate([wanted[:0], *(segment.keys for segment in segments)]))]


def run(access: Access, cache: Cache, progress: Progress) -> None:
    """One segment a job, so that the project's other jobs get their turn in between."""
    db, project_id = access.db, access.project.id
    with db.read() as session:
        current, segments = keys(session, project_id), load(session, access, cache)
        if len(lacking(current, list(segments.values()))) <= LOOSE:
            return
        live = {name: np.isin(segment.keys, current).sum() for name, segment in segments.items()}
        kept = [name for name, count in live.items() if count >= max(SMALL, len(segments[name].keys) / 2)]
        # Worn segments go on serving until there is room for what they still hold.
        missing = lacking(current, list(segments.values()))[:SIZE]
        rest = lacking(current, [segments[name] for name in kept])
        kept, missing = (kept, rest) if len(rest) <= SIZE else (list(segments), missing)
        progress("Indexing for the search", 1 - len(rest) / len(current))
        made = indexed(session, access, missing.tolist())
    blob_id = cache.store(made)
    worn = (Segment.project_id == project_id) & Segment.blob_id.not_in(kept)
    with access.write() as session:
        dropped = session.scalars(delete(Segment).where(worn).returning(Segment.blob_id)).all()
        session.add(Segment(blob_id=blob_id, project_id=project_id))
        if len(rest) > SIZE:
            jobs.request(session, KIND, project_id)
    for old in dropped:
        blobs.release(db, old)


def discard(db: Database, cache: Cache, project_id: int) -> None:
    """Remove a project's index, which holds annotations as they once were, and have it made anew."""
    with db.write(project_id) as session:
        gone = delete(Segment).filter_by(project_id=project_id).returning(Segment.blob_id)
        if blob_ids := session.scalars(gone).all():
            jobs.request(session, KIND, project_id)
    for blob_id in blob_ids:
        blobs.release(db, blob_id)
    cache.discard(f"search-{project_id}")
