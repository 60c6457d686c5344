"""Each annotator's cost model, and how far they are behind the group, from their times and check items."""

import numpy as np
from sqlalchemy import func, select
from sqlalchemy.orm import Session

from treegloss.evaluation.selection import costs
from treegloss.evaluation.selection.costs import Annotator, CostModel
from treegloss.server.activity.tables import Summary
from treegloss.server.assignment.tables import Mark, StoredCosts
from treegloss.server.corpus.tables import Item
from treegloss.server.platform import Access

GROUP, OWN, LATELY = 2000, 200, 30
"""The latest sentences: of the project, for one person's cost model, and for their pace."""
CHECKS = (3, 20)
"""Somebody's accuracy is that of their latest check items: at least and at most so many."""


def annotator(session: Session, access: Access) -> Annotator:
    row = session.get(StoredCosts, (access.project.id, access.user_id or 0))
    return Annotator(CostModel(*row.costs), row.lag) if row else Annotator()


def update(access: Access) -> CostModel:
    """Fit and store each annotator's cost model, and return that of the group."""
    with access.read() as session:
        times, accuracies = _times(session, access.project.id), _accuracies(session, access.project.id)
    group = CostModel.fit(*times[:, 1:].T)
    own = {user: times[times[:, 0] == user, 1:] for user in {*map(int, times[:, 0]), *accuracies}}
    paces = {user: costs.pace(group, *rows[:LATELY].T) for user, rows in own.items()}
    found = []
    for user, rows in own.items():
        others = (
            [value for other, value in values.items() if other != user and value is not None]
            for values in (paces, accuracies)
        )
        lag = costs.lag(paces[user], next(others), accuracies.get(user), next(others))
        sizes, bits, seconds = rows[:OWN].T
        model = CostModel.fit(sizes, bits, seconds, group)
        found.append(StoredCosts(project_id=access.project.id, user_id=user, costs=list(model), lag=lag))
    with access.write() as session:
        for row in found:
            session.merge(row)
    return group


def _times(session: Session, project_id: int) -> np.ndarray:
    """Rows of user, size, bits and seconds, the latest first."""
    size = func.coalesce(Item.units, Summary.morphemes, Summary.tokens)
    query = (
        select(Summary.user_id, size, Item.bits, Summary.active_seconds)
        .join(Item, Item.id == Summary.item_id)
        .where(Summary.project_id == project_id, Summary.accepted_at.is_not(None), Summary.active_seconds > 0)
        .where(Summary.kind.in_(("ordinary", "blind")))
        .order_by(Summary.accepted_at.desc())
    )
    rows = np.array([tuple(row) for row in session.execute(query.limit(GROUP))], float).reshape(-1, 4)
    # A sentence that was never scored is taken to have been as uncertain as the others.
    unscored = np.isnan(rows[:, 2])
    rows[unscored, 2] = rows[unscored, 1] * rows[~unscored, 2].sum() / max(rows[~unscored, 1].sum(), 1)
    return rows


def _accuracies(session: Session, project_id: int) -> dict[int, float]:
    marks: dict[int, list[float]] = {}
    query = select(Mark.user_id, Mark.accuracy).filter_by(project_id=project_id, kind="check")
    for user, accuracy in session.execute(query.order_by(Mark.revision_id.desc()).limit(GROUP)):
        marks.setdefault(user, []).append(accuracy)
    return {user: float(np.mean(own[: CHECKS[1]])) for user, own in marks.items() if len(own) >= CHECKS[0]}
