"""Scoring the sentences that wait, a moment at a time: first those about to be served, then the others."""

import logging
from collections import Counter
from collections.abc import Iterable, Mapping
from time import monotonic
from typing import Any

import numpy as np
from sqlalchemy import bindparam, delete, func, insert, select, update

from treegloss.evaluation.selection import strategies
from treegloss.evaluation.selection.costs import Annotator, CostModel
from treegloss.evaluation.selection.strategies import POOL, STRATEGIES, Assessment, Pool
from treegloss.server.assignment import cost_models, selection
from treegloss.server.assignment.selection import PIECE
from treegloss.server.assignment.tables import Pieces
from treegloss.server.corpus import queries
from treegloss.server.corpus.tables import Item, Revision, Status
from treegloss.server.learning import updates
from treegloss.server.learning.interface import Models
from treegloss.server.learning.tables import model_of
from treegloss.server.platform import Access, jobs
from treegloss.server.platform.tables import Job
from treegloss.server.projects.settings import Settings

log = logging.getLogger(__name__)

WORK_SECONDS, REST_SECONDS = 1.0, 3.0
"""Once there is a pool to choose from, scoring takes a quarter of one core."""
FRONT = 10
SAMPLE = 2000
"""So many waiting sentences show which pieces are in demand."""

_CHANGED = select(Revision.analysis).where(
    Revision.id == Item.revision_id, Revision.job_id.is_not(None), Revision.user_id.is_(None)
)
_GIVEN = func.coalesce(_CHANGED.scalar_subquery(), Item.source)
"""What a file gave of a sentence, as changes to the corpus have left it."""


def refresh(access: Access, models: Models) -> None:
    """Score the front of the queue anew, after a change to the model or to the sentences."""
    strategy = STRATEGIES[Settings.from_project(access.project).order]
    if not strategy.needs_model:
        return
    scorer = _Scorer(access, models)
    # Learning mostly lowers scores, so an outdated one rises to the front, and is put right there.
    front = selection.front(scorer.waiting, strategy).limit(FRONT)
    deadline = monotonic() + WORK_SECONDS
    while due := [row for row in access.db.rows(front) if row.id not in scorer.fresh]:
        scorer.score(due, deadline)
        if monotonic() > deadline:
            break
    next_sweep = select(Job.id).filter_by(project_id=access.project.id, kind="sweep", state="queued")
    if not (access.db.scalar(next_sweep) and scorer.has_pool):
        _sweep(access, scorer)


def sweep(access: Access, models: Models) -> None:
    if STRATEGIES[Settings.from_project(access.project).order].needs_model:
        _sweep(access, _Scorer(access, models))


def _sweep(access: Access, scorer: "_Scorer") -> None:
    """Score some that this snapshot has not seen, the unscored first, and ask for another turn if need be."""
    is_stale = Item.scored_by.is_distinct_from(scorer.snapshot_id) | Item.units.is_(None)
    stale = scorer.waiting.with_only_columns(Item.id).where(is_stale)
    ids = access.db.scalars(stale.order_by(Item.units.is_not(None), Item.shuffle).limit(POOL))
    rows = access.db.rows(select(Item.id, Item.words, _GIVEN).where(Item.id.in_(ids)))
    places = {id: place for place, id in enumerate(ids)}
    scorer.score(sorted(rows, key=lambda row: places[row.id]), monotonic() + WORK_SECONDS)
    if len(ids) == POOL or not scorer.fresh.issuperset(ids):
        with access.write() as session:
            if scorer.has_pool:
                jobs.request(session, "sweep", access.project.id, delay=REST_SECONDS)
            else:
                updates.request_follow_up(session, access.project.id)


class _Scorer:
    def __init__(self, access: Access, models: Models) -> None:
        self.access, self.models = access, models
        is_personal = STRATEGIES[Settings.from_project(access.project).order].personal
        self.costs = cost_models.update(access) if is_personal else CostModel()
        with access.read() as session:
            self.snapshot_id = model_of(session, access.project.id).snapshot_id or 0
        is_waiting = queries.in_project(access.project.id) & (Item.status == Status.OPEN)
        self.waiting = select(Item.id, Item.words, _GIVEN).where(is_waiting)
        self.fresh: set[int] = set()
        first = select(Item.id, Item.units, Item.bits, Item.uncertainty, Pieces.data).where(is_waiting)
        first = first.outerjoin(Pieces, Pieces.item_id == Item.id).order_by(Item.shuffle).limit(SAMPLE)
        rows = access.db.rows(first)
        self.sampled = {row.id for row in rows}
        self.sample = {
            row.id: Assessment(row.units, row.bits, row.uncertainty, _seen(row.data))
            for row in rows
            if row.data is not None
        }

    @property
    def has_pool(self) -> bool:
        return len(self.sample) >= min(POOL, len(self.sampled))

    def score(self, rows: Iterable[Any], deadline: float) -> None:
        found = {}
        for item_id, words, source in rows:
            found[item_id] = self._assess(item_id, words, source)
            if monotonic() > deadline:
                break
        self.fresh.update(found)
        joining = {id: found[id] for id in found.keys() & self.sampled}
        is_growing = not joining.keys() <= self.sample.keys()
        self.sample |= joining
        if found:
            # With a larger sample, the demand for every piece has changed.
            self._store(self.sample | found if is_growing else found, found)

    def _assess(self, item_id: int, words: list[str], source: Any) -> Assessment:
        project = self.access.project
        with self.models.use(project.id, words) as live:
            try:
                return live.model.assess(project, source, live.encoding)
            except Exception:
                log.exception("Could not score sentence %s", item_id)
                return Assessment(len(words), 0.0, 0.0, {})

    def _store(self, assessments: Mapping[int, Assessment], fresh: Iterable[int]) -> None:
        wanted = strategies.demand(one.pieces for one in self.sample.values())
        worths = [
            strategies.worth(one.pieces, wanted if id in self.sample else _with(one, wanted))
            for id, one in assessments.items()
        ]
        sizes, bits, uncertainty = np.array([one[:3] for one in assessments.values()], float).T
        pool = Pool(sizes, bits, uncertainty, worths)
        novelty, payoff = (
            STRATEGIES[name].score(pool, Annotator(self.costs), np.random.default_rng()).tolist()
            for name in ("novelty", "cost")
        )
        columns = ("item", "units", "bits", "uncertainty", "novelty", "payoff")
        scores, pieces = [], []
        for (id, one), worth, *keys in zip(assessments.items(), worths, novelty, payoff, strict=True):
            scores.append(dict(zip(columns, (id, *one[:3], *keys), strict=True)))
            packed = np.array([(key, seen, worth.get(key, 0)) for key, seen in one.pieces.items()], PIECE)
            pieces.append({"item_id": id, "data": packed.tobytes()})
        with self.access.write_batch() as session:
            session.connection().execute(update(Item).where(Item.id == bindparam("item")), scores)
            session.execute(update(Item).where(Item.id.in_(fresh)).values(scored_by=self.snapshot_id))
            session.execute(delete(Pieces).where(Pieces.item_id.in_(assessments)))
            there = set(session.scalars(select(Item.id).where(Item.id.in_(assessments))))
            if pieces := [row for row in pieces if row["item_id"] in there]:
                session.execute(insert(Pieces), pieces)


def _with(one: Assessment, wanted: Counter[int]) -> Counter[int]:
    return Counter({key: wanted[key] + 1 for key in one.pieces})


def _seen(data: bytes) -> dict[int, int]:
    pieces = np.frombuffer(data, PIECE)
    return dict(zip(pieces["key"].tolist(), pieces["seen"].tolist(), strict=True))
