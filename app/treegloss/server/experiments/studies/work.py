"""What participants have annotated, and what it cost them according to the log."""

from collections import Counter
from collections.abc import Collection, Iterable
from typing import NamedTuple

from sqlalchemy import select
from sqlalchemy.orm import Session

from treegloss.server.activity.tables import Summary
from treegloss.server.corpus.tables import Revision
from treegloss.server.experiments.tables import StudyItem
from treegloss.server.platform import Json
from treegloss.server.projects.tasks import Task


class Work(NamedTuple):
    """An accepted sentence."""

    arm: int
    round: int
    sentence: int
    bits: float
    seconds: float
    actions: int
    tokens: int
    morphemes: int | None
    analysis: Json


def by_arm(session: Session, arms: Collection[int]) -> dict[int, list[Work]]:
    """Each arm's accepted sentences, in the order in which it was given them."""
    places = StudyItem.project_id, StudyItem.round, StudyItem.sentence, StudyItem.bits
    costs = Summary.active_seconds, Summary.actions, Summary.tokens, Summary.morphemes
    accepted = (
        select(*places, *costs, Revision.analysis)
        .join(Summary, Summary.item_id == StudyItem.item_id)
        .join(Revision, Revision.id == Summary.revision_id)
        .where(StudyItem.project_id.in_(arms), Summary.outcome == "accepted")
        .order_by(StudyItem.item_id)
    )
    found: dict[int, list[Work]] = {arm: [] for arm in arms}
    for work in map(Work._make, session.execute(accepted)):
        found[work.arm].append(work)
    return found


def compared(task: Task, pairs: Iterable[tuple[Json, Json]]) -> Counter[str]:
    """How many labels of the pairs agree (``hit``), of how many (``all``), in how many ``sentences``."""
    total = Counter[str]()
    for first, second in pairs:
        counts = task.compare(first, second).counts
        total.update(hit=counts["f1.hit"], all=counts["f1.all"], sentences=1)
    return total
