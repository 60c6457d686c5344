"""Searching a project."""

import time
from typing import Annotated, Literal, NamedTuple

import numpy as np
from pydantic import BaseModel, Field
from sqlalchemy import ColumnElement, select
from sqlalchemy.orm import Session

from treegloss.errors import UserError
from treegloss.search import fields, patterns
from treegloss.search.conditions import Pattern
from treegloss.search.expressions import MAX_LENGTH
from treegloss.search.index import Index
from treegloss.search.values import Part
from treegloss.server.corpus import queries
from treegloss.server.corpus.lifecycle import blind, copies
from treegloss.server.corpus.search import segments
from treegloss.server.corpus.tables import Item, Revision, Status
from treegloss.server.platform import Access, Cache, Json, jobs
from treegloss.server.platform.events import RowId, ShortText
from treegloss.server.projects.tasks import task_named

PAGE = 20
SECONDS = 5
AT_ONCE = 1000
"""The most sentences that one search indexes for itself."""
PATTERN = "pattern"


class Query(BaseModel):
    q: Annotated[str, Field(max_length=10 * MAX_LENGTH, description="What to look for")] = ""
    field: ShortText = Field(default="words", description="Where to look, or pattern")
    match_case: bool = False
    status: Literal["", "annotated", "unfinished"] = ""
    document: RowId | None = None
    annotator: RowId | None = None
    page: int = Field(default=1, ge=1, lt=2**31)


class Hit(NamedTuple):
    sentence: Item
    author: str | None
    analysis: Json
    refs: list[str]
    covered: set[str]
    """The refs of all that is below those."""


class Found(NamedTuple):
    hits: int
    item_ids: list[int]
    """Of all sentences that have a hit."""
    analyses: int
    page: list[Hit]
    searched: int
    unindexed: int
    """Sentences that were left out, while the index is being made."""


def find(access: Access, cache: Cache, query: Query) -> Found:
    test, width = _test(access, query)
    with access.read() as session:
        wanted = segments.keys(
            session, access.project.id, Item.id.not_in(blind.answers_hidden(access)), *_conditions(query)
        )
        indexes = list(segments.load(session, access, cache).values())
        missing = segments.lacking(wanted, indexes)
        indexes.append(Index(segments.indexed(session, access, missing[:AT_ONCE].tolist())))
        places, parts = _matches(indexes, test, wanted)
        with_hits = np.flatnonzero(np.bincount(places))
        matched, paged = wanted[with_hits], with_hits[(query.page - 1) * PAGE :][:PAGE]
        stored = dict(segments.stored(session, wanted[paged].tolist()))
        near = np.flatnonzero((places >= paged.min(initial=len(wanted))) & (places <= paged.max(initial=0)))
        page = [
            _hit(session, access, stored[wanted[place]], parts[near[places[near] == place]].tolist(), width)
            for place in paged
        ]
        versions = select(Item.id, Item.original_id).where(
            Item.original_id.in_(queries.learned_by_versions(access.project.id))
        )
        sentence_of = dict(session.execute(versions).all())
    if len(missing) > segments.LOOSE:
        prepare(access)

    def sentences(keys: np.ndarray) -> list[int]:
        """Several versions make one sentence."""
        ids = (keys >> 32).tolist()
        return list(dict.fromkeys(sentence_of.get(id) or id for id in ids)) if sentence_of else ids

    unindexed = len(sentences(missing[AT_ONCE:]))
    searched = len(sentences(wanted)) - unindexed
    return Found(len(places), sentences(matched), len(matched), page, searched, unindexed)


def check(access: Access, query: Query) -> None:
    """Refuse a search that cannot be run."""
    _test(access, query)


def hits_in(access: Access, query: Query, item_id: int) -> list[list[str]]:
    """The refs of each hit in one sentence. One that is searched in its versions has none of its own."""
    test, width = _test(access, query)
    which = Item.id == item_id, Item.id.not_in(blind.answers_hidden(access, [item_id])), *_conditions(query)
    with access.read() as session:
        own = [
            key for key in segments.keys(session, access.project.id, *which).tolist() if key >> 32 == item_id
        ]
        if not (stored := dict(segments.stored(session, own))):
            return []
        numbers = Index(segments.indexed(session, access, own)).find(test, time.monotonic() + SECONDS)[1]
    parts = _parts(access, stored[own[0]])
    rows = (tuple(part.ref for part in _row(parts, parts[number], width)) for number in numbers.tolist())
    return [list(refs) for refs in dict.fromkeys(rows)]


def prepare(access: Access) -> None:
    with access.write() as session:
        jobs.request(session, segments.KIND, access.project.id)


def shown(session: Session, access: Access, stored: segments.Stored, refs: list[str]) -> Hit:
    parts, inside = _parts(access, stored), set[int]()
    for number, part in enumerate(parts):
        if part.ref in refs or part.parent in inside:
            inside.add(number)
    revision = session.get(Revision, stored.item.revision_id) if stored.item.is_accepted else None
    author = revision.user.name if revision and revision.user else None
    return Hit(
        copies.original(session, stored.item), author, stored.analysis, refs, {parts[n].ref for n in inside}
    )


def _parts(access: Access, stored: segments.Stored) -> list[Part]:
    task = task_named(access.project.task)
    return task.searchable.parts(task.value(stored.analysis))


def _test(access: Access, query: Query) -> tuple[Pattern, int]:
    searchable = task_named(access.project.task).searchable
    if not query.q.strip():
        raise UserError("Say what to look for.")
    if query.field == PATTERN:
        return patterns.parse(query.q, searchable.attributes), 1
    if query.field not in searchable.fields:
        known = ", ".join([*searchable.fields, PATTERN])
        raise UserError(f"There is no field “{query.field}”. Choose from {known}.")
    return fields.parse(query.q, searchable.fields[query.field], query.match_case)


def _conditions(query: Query) -> list[ColumnElement[bool]]:
    found: list[ColumnElement[bool]] = []
    if query.status:
        is_annotated = Item.is_accepted | (Item.status == Status.REVIEW)
        found.append(is_annotated if query.status == "annotated" else ~is_annotated)
    if query.document:
        found.append(Item.document_id == query.document)
    if query.annotator:
        theirs = select(Revision.id).filter_by(user_id=query.annotator)
        found.append(Item.is_accepted & Item.revision_id.in_(theirs))
    return found


def _matches(indexes: list[Index], test: Pattern, wanted: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each hit's sentence, as its place among those wanted, and its number among that one's parts."""
    deadline, order = time.monotonic() + SECONDS, np.argsort(wanted)
    is_open, ascending = np.ones(len(wanted), bool), wanted[order]
    places, parts = [order[:0]], [order[:0]]
    for index in indexes if len(wanted) else ():
        place = order[np.searchsorted(ascending, index.keys).clip(max=len(wanted) - 1)]
        counts = (wanted[place] == index.keys) & is_open[place]  # A sentence may be in two segments.
        if counts.any():
            is_open[place[counts]] = False
            sentences, numbers = index.find(test, deadline)
            places.append(place[sentences[counts[sentences]]])
            parts.append(numbers[counts[sentences]])
    return np.concatenate(places), np.concatenate(parts)


def _hit(session: Session, access: Access, stored: segments.Stored, numbers: list[int], width: int) -> Hit:
    parts = _parts(access, stored)
    refs = (part.ref for number in numbers for part in _row(parts, parts[number], width))
    return shown(session, access, stored, list(dict.fromkeys(refs)))


def _row(parts: list[Part], first: Part, width: int) -> list[Part]:
    """A part, and those of its kind that follow it."""
    alike = (part for part in parts if part.first > first.first and part.values.keys() == first.values.keys())
    return [first, *sorted(alike, key=lambda part: part.first)[: width - 1]] if width > 1 else [first]
