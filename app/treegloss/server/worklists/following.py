"""Going through a work list in the editor: the sentences that a search finds, or those of a batch of hits.

Nothing is kept of where somebody is. The list is made anew for each step, and what comes next is what follows
the open sentence in reading order, whether or not that still has a hit.
"""

from bisect import bisect_left, bisect_right
from contextlib import nullcontext, suppress
from typing import NamedTuple

from pydantic import Field
from sqlalchemy.orm import Session

from treegloss.errors import UserError
from treegloss.server.assignment import queue
from treegloss.server.corpus.lifecycle import blind
from treegloss.server.corpus.search import finding
from treegloss.server.corpus.tables import Item
from treegloss.server.platform import Access, Cache, Json, Permission
from treegloss.server.platform.answers import Answer
from treegloss.server.platform.events import RowId
from treegloss.server.worklists import batches, saved, sentences
from treegloss.server.worklists.stored import BATCHES, parameters


class WorkList(finding.Query):
    """A search, or one of my batches of hits."""

    batch: RowId | None = Field(default=None, description="A batch of hits, in place of all other keys")


class Place(Answer):
    """Where somebody is in a work list."""

    name: str | None = Field(default=None, description="Of the batch, or of the saved search")
    query: Json = Field(default={}, description="The parameters for /search")
    total: int = Field(default=0, description="The list's sentences")
    left: int = Field(default=0, description="Those after the open one; of a batch, all that are not done")
    hits: list[list[str]] = Field(default=[], description="The parts of each hit in the open sentence")
    passed: int = Field(default=0, description="Sentences just passed over, because I cannot change them")
    unindexed: int = Field(default=0, description="Sentences that could not be searched yet")
    problem: str | None = Field(default=None, description="Why the list cannot be followed")


class _Listed(NamedTuple):
    """A work list as it is now."""

    item_ids: list[int]
    """In reading order; of a batch, those that are not done."""
    query: finding.Query
    place: Place
    is_batch: bool


def locate(access: Access, cache: Cache, wanted: WorkList, item_id: int) -> Place:
    """Where a sentence stands in a list. This changes nothing."""
    with access.read(Permission.VIEW) as session:
        item_id = blind.item(session, access, item_id).address
    try:
        return _place(access, _listed(access, cache, wanted), item_id)
    except UserError as error:
        return Place(query=parameters(wanted), problem=str(error))


def hand_out(access: Access, cache: Cache, wanted: WorkList, after: int | None) -> tuple[int | None, Place]:
    """Lease the list's next sentence that this person can work on, and return its id and its place.

    The sentence that is left may just have been accepted, so a list that fails refuses nothing: that sentence
    stays open, and its place says why.
    """
    with access.read(Permission.VIEW) as session:
        after = after and blind.item(session, access, after).address
    try:
        listed = _listed(access, cache, wanted)
        with access.read() as session:
            earlier, coming = _around(session, listed.item_ids, after)
            coming += earlier if listed.is_batch else []
            item_id = next(iter(coming), None)
            if access.can(Permission.ANNOTATE):
                item_id = sentences.first_free(session, access, coming)
        place = _place(access, listed, item_id)
    except UserError as error:
        return after, Place(query=parameters(wanted), problem=str(error))
    place.passed = coming.index(item_id) if item_id else len(coming)
    if access.can(Permission.ANNOTATE):
        with access.write() as session:
            if after:
                sentences.let_go(session, access, after)
            if item_id:
                queue.hand_out_hit(session, access, item_id)
    return item_id, place


def _listed(access: Access, cache: Cache, wanted: WorkList) -> _Listed:
    if wanted.batch is None:
        found = finding.find(access, cache, wanted)
        place = Place(name=saved.name_of(access, wanted), query=parameters(wanted), total=len(found.item_ids))
        place.unindexed = found.unindexed
        return _Listed(found.item_ids, wanted, place, is_batch=False)
    with access.read() as session:
        batch = BATCHES.get(session, access.project.id, wanted.batch)
        if batch.user != access.user_id:
            raise UserError("This batch of hits is somebody else's.")
        left, done, _ = batches.progress(session, access, batch)
    place = Place(name=batch.name, query=batch.query, total=done + len(left), left=len(left))
    return _Listed(left, finding.Query(**batch.query), place, is_batch=True)


def _place(access: Access, listed: _Listed, item_id: int | None) -> Place:
    place = listed.place
    if item_id:
        # A batch outlasts the tier in which its search looked.
        with suppress(UserError) if listed.is_batch else nullcontext():
            place.hits = finding.hits_in(access, listed.query, item_id)
    if item_id and not listed.is_batch:
        with access.read() as session:
            place.left = len(_around(session, listed.item_ids, item_id)[1])
    return place


def _around(session: Session, item_ids: list[int], item_id: int | None) -> tuple[list[int], list[int]]:
    """Those before a sentence and those after it. It need not be among them."""

    def order(id: int) -> tuple[float, int]:
        return session.get_one(Item, id).position, id

    if not item_id:
        return [], item_ids[:]
    here = order(item_id)
    return item_ids[: bisect_left(item_ids, here, key=order)], item_ids[
        bisect_right(item_ids, here, key=order) :
    ]
