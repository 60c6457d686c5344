"""Which sentence somebody gets next: the database gives a shortlist, and the project's strategy chooses."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from sqlalchemy import Select, select
from sqlalchemy.orm import Session

from treegloss.evaluation.selection import strategies
from treegloss.evaluation.selection.costs import Annotator
from treegloss.evaluation.selection.strategies import POOL, STRATEGIES, Pool, Strategy
from treegloss.server.assignment import cost_models
from treegloss.server.assignment.tables import Pieces
from treegloss.server.corpus import queries
from treegloss.server.corpus.tables import Item, Lease
from treegloss.server.platform import Access, Json, Policy, now, unindexed
from treegloss.server.platform.tables import Project
from treegloss.server.projects.settings import Settings

PIECE = np.dtype([("key", "<u4"), ("seen", "<u4"), ("worth", "<f4")])
SHORTLIST = 50
_PROBE = 20  # sentences tell whether scoring has reached a stretch
_JUST_SERVED = 3  # sentences, of which the scores may not know yet


def front(candidates: Select, strategy: Strategy) -> Select:
    """The scored ones, the best first."""
    key = getattr(Item, strategy.key)
    return candidates.where(key >= 0).order_by(key.desc())


@Policy
def reason(project: Project, sentence: Item, order: str) -> Json:
    """What the log says of why a sentence was served, if it was simply the next in an order."""
    return {"reason": order, "score": None}


def pick(session: Session, access: Access, candidates: Select) -> tuple[Item, Json] | None:
    """The best of the sentences that somebody may get, and why."""
    order = Settings.from_project(access.project).order
    strategy = STRATEGIES[order]
    if strategy.needs_model and (chosen := _best(session, access, candidates, order)):
        return chosen
    # Until there are scores, a strategy that needs them goes in reading order.
    order = "sequential" if strategy.needs_model else order
    found = session.scalar(candidates.order_by(*queries.serving_order(order)).limit(1))
    if found is None:
        return None
    return found, reason(access.project, found, order)


def _best(session: Session, access: Access, candidates: Select, order: str) -> tuple[Item, Json] | None:
    strategy, random = STRATEGIES[order], np.random.default_rng()
    annotator = cost_models.annotator(session, access) if strategy.personal else Annotator()
    scores = candidates.with_only_columns(Item.id, Item.units, Item.bits, Item.uncertainty)
    is_sampled = strategy.sampled or (strategy.key == "uncertainty" and annotator.lag > 0)
    # The front is by the group's times, so one person's best may lie anywhere.
    rows = _sample(session, scores, random) if is_sampled or strategy.key == "payoff" else []
    if not (is_sampled and rows):
        rows += session.execute(front(scores, strategy).limit(SHORTLIST))
    if not rows:
        return None
    ids, units, bits, uncertainty = np.nan_to_num(np.array(sorted(map(tuple, rows)), float)).T
    worths: Sequence[dict[int, float]] = [{}] * len(ids)
    under_way: list[dict[int, float]] = []
    if strategy.needs_pieces:
        stored = _worths(session, Pieces.item_id.in_([row.id for row in rows]))
        worths, under_way = [stored.get(int(id), {}) for id in ids], _under_way(session, access)
    pool = Pool(units, bits, uncertainty, worths)
    ((place, score),) = strategies.choose(order, pool, 1, random, annotator, under_way)
    why: Json = {"reason": order, "score": score}
    if strategy.key == "payoff":
        why["predicted_seconds"] = round(float(annotator.costs.seconds(units[place], bits[place])), 1)
    elif strategy.personal:
        why["lag"] = round(annotator.lag, 2)
    return session.get_one(Item, int(ids[place])), why


def _sample(session: Session, scores: Select, random: np.random.Generator) -> list[Any]:
    """The scored ones in a stretch of the random order. Scoring begins at its start."""
    shuffled, start = scores.order_by(Item.shuffle), random.random()
    execute, later = session.connection().execute, shuffled.where(Item.shuffle >= start)
    is_scored = 2 * sum(row[1] is None for row in execute(later.limit(_PROBE))) < _PROBE
    rows = list(execute(later.limit(POOL)).all()) if is_scored else []
    earlier = shuffled.where(Item.shuffle < start) if is_scored else shuffled
    rows += execute(earlier.limit(POOL - len(rows))).all()
    return [row for row in rows if row[1] is not None]


def _under_way(session: Session, access: Access) -> list[dict[int, float]]:
    """The sentences that people hold, and those that this person has just had."""
    held = select(Lease.item_id).join(Item, Item.id == Lease.item_id)
    held = held.where(Lease.expires_at > now(), unindexed(Item.project_id) == access.project.id)
    ids = {*session.scalars(held), *session.scalars(queries.last_served(access, _JUST_SERVED))}
    return list(_worths(session, Pieces.item_id.in_(ids)).values())


def _worths(session: Session, which: Any) -> dict[int, dict[int, float]]:
    rows = session.execute(select(Pieces.item_id, Pieces.data).where(which))
    return {id: {key: worth for key, _, worth in np.frombuffer(data, PIECE).tolist()} for id, data in rows}
