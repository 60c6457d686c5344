"""What a plan comes to, for the form to show before a study is made."""

from statistics import mean
from typing import NamedTuple

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from treegloss.evaluation import allotment
from treegloss.evaluation.forecast import SECONDS_A_UNIT, Forecast, forecast
from treegloss.server.activity.tables import Summary
from treegloss.server.corpus.tables import Item
from treegloss.server.experiments.studies import labels, plans
from treegloss.server.experiments.studies.plans import StudyPlan
from treegloss.server.platform import Access, Permission
from treegloss.server.projects.tasks import task_named

SAMPLE = 100
MIN_TIMED = 20


class Outlook(NamedTuple):
    plan: StudyPlan
    sizes: dict[str, int]
    needed: int
    pace: float | None
    """The project's own seconds a unit, once it has enough times."""
    forecast: Forecast


def of_plan(access: Access, plan: StudyPlan) -> Outlook:
    """The plan may lack its name, its consent text and its participants."""
    plans.check_conditions(plan)
    with access.read(Permission.RESEARCH) as session:
        documents = {part: getattr(plan, part) for part in plans.PARTS}
        sizes = plans.expected(plan, documents, plans.sources(session, access))
        pace, length = _pace(session, access, plan), _length(session, access, plan)
    found = forecast(plan, len(plan.participants), length * (pace or SECONDS_A_UNIT))
    return Outlook(plan, sizes, allotment.needed(plan, not plan.seed), pace, found)


def _pace(session: Session, access: Access, plan: StudyPlan) -> float | None:
    sums = select(
        func.count(), func.sum(Summary.active_seconds), func.sum(getattr(Summary, labels.unit(plan.labels)))
    )
    timed = sums.filter_by(project_id=access.project.id, outcome="accepted").where(Summary.active_seconds > 0)
    count, seconds, units = session.execute(timed).one()
    return seconds / units if count >= MIN_TIMED and units else None


def _length(session: Session, access: Access, plan: StudyPlan) -> float:
    task, counts_morphemes = task_named(access.project.task), labels.unit(plan.labels) == "morphemes"
    pool = select(Item.source).filter_by(project_id=access.project.id).where(Item.document_id.in_(plan.pool))
    some = session.scalars(pool.order_by(Item.shuffle).limit(SAMPLE))
    return mean([(counts_morphemes and task.morphemes(one)) or len(task.words(one)) for one in some] or [0])
