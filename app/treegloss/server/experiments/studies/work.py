"""What participants have annotated, and what it cost them according to the log."""

from collections import Counter
from collections.abc import Collection, Iterable
from typing import Literal, NamedTuple

from sqlalchemy import select
from sqlalchemy.orm import Session

from treegloss.evaluation.measures.timing import IDLE_AFTER
from treegloss.server.activity.tables import Summary
from treegloss.server.corpus.tables import Revision
from treegloss.server.experiments.tables import StudyItem
from treegloss.server.platform import Json
from treegloss.server.projects.tasks import Choice, Task

Clock = Literal["active", "in-view", "elapsed"]
CLOCKS: dict[Clock, Choice] = {
    "active": Choice("Active", f"A silence counts for its first {IDLE_AFTER:.0f} seconds."),
    "in-view": Choice("In view", "All the time for which the sentence was on the screen."),
    "elapsed": Choice("Elapsed", "All the time for which it was open, also behind another tab or paused."),
}
"""None of them counts waiting for the server."""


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
    idle: float
    away: float
    """The seconds for which it was open, but hidden or paused."""
    waiting: float
    suggestion_id: int | None

    def on(self, clock: str) -> float:
        """Its seconds on one of the ``CLOCKS``."""
        return self.seconds + self.idle * (clock != "active") + self.away * (clock == "elapsed")


def by_arm(session: Session, arms: Collection[int], practice_rounds: int) -> dict[int, list[Work]]:
    """Each arm's accepted sentences, in the order in which it was given them. Rounds count after practice."""
    places = StudyItem.project_id, StudyItem.round - practice_rounds, StudyItem.sentence, StudyItem.bits
    costs = Summary.active_seconds, Summary.actions, Summary.tokens, Summary.morphemes
    other_times = (
        Summary.idle_seconds,
        Summary.hidden_seconds + Summary.paused_seconds,
        Summary.waiting_seconds,
    )
    accepted = (
        select(*places, *costs, Revision.analysis, *other_times, Summary.suggestion_id)
        .join(Summary, Summary.item_id == StudyItem.item_id)
        .join(Revision, Revision.id == Summary.revision_id)
        .where(StudyItem.project_id.in_(arms), Summary.outcome == "accepted")
        .where(StudyItem.round > practice_rounds)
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
