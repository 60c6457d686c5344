"""Searching a project."""

import time
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from itertools import chain
from typing import Annotated, Literal, NamedTuple

import numpy as np
from pydantic import BaseModel, Field
from sqlalchemy import ColumnElement, select
from sqlalchemy.orm import Session

from treegloss.errors import UserError
from treegloss.search import counting, fields, matching, patterns
from treegloss.search.conditions import Pattern
from treegloss.search.expressions import MAX_LENGTH
from treegloss.search.index import Index, check_heads
from treegloss.search.tiers import asked_for, resolved
from treegloss.search.values import LABEL, Part, Searchable
from treegloss.server.corpus import queries
from treegloss.server.corpus.lifecycle import blind, copies
from treegloss.server.corpus.search import segments
from treegloss.server.corpus.tables import Item, Revision, Status
from treegloss.server.platform import Access, Cache, Json, jobs
from treegloss.server.platform.events import RowId, ShortText
from treegloss.server.platform.tables import Project
from treegloss.server.projects import tiers
from treegloss.server.projects.tasks import task_named
from treegloss.tiers.declaration import Tier

PAGE = 20
SECONDS = 5
AT_ONCE = 1000
"""The most sentences that one search indexes for itself."""
PATTERN = "pattern"
Key = Annotated[str, Field(max_length=200)]


class Query(BaseModel):
    q: Annotated[str, Field(max_length=10 * MAX_LENGTH, description="What to look for")] = ""
    field: Key = Field(default="words", description="Where to look, such as words or a tier's id, or pattern")
    match_case: bool = False
    status: Literal["", "annotated", "unfinished"] = ""
    document: RowId | None = None
    annotator: RowId | None = None
    node: ShortText = Field(default="", description="The named node to count by, if not the hit itself")
    by: Key = Field(default=LABEL, description="What of it to count by, such as label, word or a tier's id")
    value: Annotated[
        str, Field(max_length=10 * MAX_LENGTH, description="Only the hits that are counted under this")
    ] = ""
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


class Tally(NamedTuple):
    value: str
    hits: int
    sentences: int


class Counted(NamedTuple):
    rows: list[Tally]
    """The commonest first. A hit counts once for each value that the node has in some match."""
    hits: int
    unindexed: int


class _Search(NamedTuple):
    """A query that has been read."""

    query: Query
    searchable: Searchable
    pattern: Pattern
    width: int
    """How many leaves in a row a hit has."""
    among: Collection[int] | None = None
    """The ids of the only sentences to search."""

    def hits(self, index: Index, deadline: float) -> np.ndarray:
        """Their numbers in the index, in order."""
        if not self.query.value:
            return index.hits(self.pattern, deadline)
        return np.array(
            [hit for hit, value in self.values(index, deadline) if value == self.query.value], int
        )

    def values(self, index: Index, deadline: float) -> Iterator[tuple[int, str]]:
        node, by = self.query.node, self.query.by
        names = [node] if node else self.pattern.names if self.width > 1 else []
        tier = next((tier for tier in self.searchable.tiers if tier.id == by), None)
        return counting.values(
            index, self.pattern, names, tier or by, self.searchable.is_of_words(by), deadline
        )

    def refs(self, parts: list[Part], hits: list[int]) -> list[list[str]]:
        """Those of each hit among a sentence's parts. A word and its tag are one hit."""
        rows = (tuple(part.ref for part in _row(parts, parts[hit], self.width)) for hit in hits)
        return [list(refs) for refs in dict.fromkeys(rows)]


def searched_keys(session: Session, access: Access, *conditions: ColumnElement[bool]) -> np.ndarray:
    """The keys of the analyses that meet the conditions, and that a search may show this person."""
    visible = Item.id.not_in(blind.answers_hidden(access))
    return segments.keys(session, access.project.id, visible, *conditions)


class _Scope:
    """The analyses that a query is put to, and the indexes that hold them."""

    def __init__(self, session: Session, access: Access, cache: Cache, search: _Search) -> None:
        self.keys = searched_keys(session, access, *_conditions(search.query))
        if search.among is not None:
            self.keys = self.keys[np.isin(self.keys >> 32, list(search.among))]
        self.indexes = list(segments.load(session, access, cache).values())
        self.missing = segments.lacking(self.keys, self.indexes)
        self.indexes.append(Index(segments.indexed(session, access, self.missing[:AT_ONCE].tolist())))
        versions = select(Item.id, Item.original_id).where(
            Item.original_id.in_(queries.learned_by_versions(access.project.id))
        )
        self._sentence_of = dict(session.execute(versions).all())
        self.unindexed = len(self.sentences(self.missing[AT_ONCE:]))
        if not self.unindexed:
            check_heads(search.pattern, any(index.has_heads for index in self.indexes))

    def item_ids(self, keys: np.ndarray) -> list[int]:
        """The sentence of each analysis."""
        ids = (keys >> 32).tolist()
        return [self._sentence_of.get(id) or id for id in ids] if self._sentence_of else ids

    def item_ids_at(self, places: np.ndarray) -> np.ndarray:
        """The sentence of the analysis at each place among the keys, and 0 for -1."""
        return np.where(places >= 0, self.item_ids(self.keys[places]), 0)

    def sentences(self, keys: np.ndarray) -> list[int]:
        """Several versions make one sentence."""
        return list(dict.fromkeys(self.item_ids(keys)))

    def placed(self) -> Iterator[tuple[Index, np.ndarray]]:
        """The indexes to search, each with its analyses' places among the keys, or -1 for the others."""
        order, is_open = np.argsort(self.keys), np.ones(len(self.keys), bool)
        ascending = self.keys[order]
        for index in self.indexes if len(order) else ():
            places = order[np.searchsorted(ascending, index.keys).clip(max=len(order) - 1)]
            counts = (self.keys[places] == index.keys) & is_open[places]  # It may be in two segments.
            if counts.any():
                is_open[places[counts]] = False
                yield index, np.where(counts, places, -1)


@contextmanager
def _searching(access: Access, cache: Cache, search: _Search) -> Iterator[tuple[Session, _Scope]]:
    with access.read() as session:
        scope = _Scope(session, access, cache, search)
        yield session, scope
    if len(scope.missing) > segments.LOOSE:
        prepare(access)


def find(access: Access, cache: Cache, query: Query, among: Collection[int] | None = None) -> Found:
    """The hits in the whole project, or in the sentences with these ids."""
    search = _read(access, query)._replace(among=among)
    with _searching(access, cache, search) as (session, scope):
        places, parts = _hits(scope, search)
        with_hits, page = np.flatnonzero(np.bincount(places)), []
        matched, paged = scope.keys[with_hits], with_hits[(query.page - 1) * PAGE :][:PAGE]
        stored = dict(segments.stored(session, scope.keys[paged].tolist()))
        near = np.flatnonzero(
            (places >= paged.min(initial=len(scope.keys))) & (places <= paged.max(initial=0))
        )
        for place in paged:
            one = stored[scope.keys[place]]
            hits = search.refs(_parts(access, one), parts[near[places[near] == place]].tolist())
            page.append(shown(session, access, one, list(dict.fromkeys(chain.from_iterable(hits)))))
    searched = len(scope.sentences(scope.keys)) - scope.unindexed
    return Found(len(places), scope.sentences(matched), len(matched), page, searched, scope.unindexed)


def count(access: Access, cache: Cache, query: Query) -> Counted:
    """The hits by the values that ``query.node`` has for ``query.by``. ``query.value`` is passed over."""
    search, total = _read(access, query), 0
    found: dict[str, list[int]] = defaultdict(list)
    with _searching(access, cache, search) as (_, scope):
        deadline = time.monotonic() + SECONDS
        for index, places in scope.placed():
            item_of, last = scope.item_ids_at(places).repeat(np.diff(index.starts)).tolist(), -1
            for hit, value in search.values(index, deadline):
                if item_of[hit]:
                    found[value].append(item_of[hit])
                    total, last = total + (hit != last), hit
    rows = (Tally(value, len(ids), len(set(ids))) for value, ids in found.items())
    return Counted(sorted(rows, key=lambda row: (-row.hits, row.value)), total, scope.unindexed)


def indexes(access: Access, cache: Cache, query: Query) -> list[tuple[Index, np.ndarray]]:
    """The indexes in which a query is answered, each with whether it is put to each of the analyses there."""
    with _searching(access, cache, _read(access, query)) as (_, scope):
        return [(index, places >= 0) for index, places in scope.placed()]


def survey(access: Access, cache: Cache) -> tuple[list[tuple[Index, np.ndarray]], int]:
    """The indexes of all that can be searched, and how many sentences are not in them yet.

    Each comes with the sentence of each of its analyses, or 0 for one that no longer counts.
    """
    with _searching(access, cache, _read(access, Query(q="ROOT", field=PATTERN))) as (_, scope):
        return [(index, scope.item_ids_at(places)) for index, places in scope.placed()], scope.unindexed


def hits_among(access: Access, query: Query, analyses: Sequence[list[Part]]) -> list[set[str]]:
    """The refs of all that a query hits in each of some analyses, which need not be stored."""
    search, index = _read(access, query), matching.indexed(analyses)
    hits = search.hits(index, time.monotonic() + SECONDS)
    found: list[set[str]] = [set() for _ in analyses]
    for sentence, hit in zip(index.sentences(hits).tolist(), hits.tolist(), strict=True):
        found[sentence].update(*search.refs(analyses[sentence], [hit - index.starts[sentence]]))
    return found


def names(access: Access, query: Query) -> tuple[str, ...]:
    """Those of the nodes by which a query's hits can be counted, besides the hit itself."""
    return _read(access, query.model_copy(update={"node": ""})).pattern.names


def tiers_asked(access: Access, query: Query) -> list[Tier]:
    return asked_for(_read(access, query).pattern, tiers.declared(access.project))


def check(access: Access, query: Query) -> None:
    """Refuse a search that cannot be run."""
    _read(access, query)


def hits_in(access: Access, query: Query, item_id: int) -> list[list[str]]:
    """The refs of each hit in one sentence. One that is searched in its versions has none of its own."""
    search = _read(access, query)
    which = Item.id == item_id, Item.id.not_in(blind.answers_hidden(access, [item_id])), *_conditions(query)
    with access.read() as session:
        own = [
            key for key in segments.keys(session, access.project.id, *which).tolist() if key >> 32 == item_id
        ]
        if not (stored := dict(segments.stored(session, own))):
            return []
    parts = _parts(access, stored[own[0]])
    return search.refs(parts, search.hits(matching.indexed([parts]), time.monotonic() + SECONDS).tolist())


def read_pattern(project: Project, text: str) -> Pattern:
    """A pattern as it is meant in this project."""
    task = task_named(project.task)
    pattern = resolved(patterns.parse(text, task.searchable.attributes), tiers.declared(project))
    return pattern._replace(head_rules=task.head_rules(project)) if pattern.needs_heads else pattern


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


def _read(access: Access, query: Query) -> _Search:
    searchable = tiers.searchable(access.project)
    if not query.q.strip():
        raise UserError("Say what to look for.")
    if query.field == PATTERN:
        pattern, width = read_pattern(access.project, query.q), 1
    elif query.field in searchable.fields:
        pattern, width = fields.parse(query.q, searchable.fields[query.field], query.match_case)
    else:
        known = ", ".join([*searchable.fields, PATTERN])
        raise UserError(f"There is no field “{query.field}”. Choose from {known}.")
    counting.check(pattern, searchable, query.node, query.by)
    return _Search(query, searchable, pattern, width)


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


def _hits(scope: _Scope, search: _Search) -> tuple[np.ndarray, np.ndarray]:
    """Each hit's analysis, as its place among the scope's keys, and its number among that one's parts."""
    deadline, all_places, parts = time.monotonic() + SECONDS, [np.zeros(0, int)], [np.zeros(0, int)]
    for index, places in scope.placed():
        hits = search.hits(index, deadline)
        sentences = index.sentences(hits)
        counts = places[sentences] >= 0
        all_places.append(places[sentences[counts]])
        parts.append((hits - index.starts[sentences])[counts])
    return np.concatenate(all_places), np.concatenate(parts)


def _row(parts: list[Part], first: Part, width: int) -> list[Part]:
    """A part, and those of its kind that follow it."""
    alike = (part for part in parts if part.first > first.first and part.values.keys() == first.values.keys())
    return [first, *sorted(alike, key=lambda part: part.first)[: width - 1]] if width > 1 else [first]
