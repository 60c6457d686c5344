"""How a study differs from ordinary work. Each function overrides a policy of a lower feature."""

from typing import Any

from pydantic import Field
from sqlalchemy import BindParameter, Select, case, select

from treegloss.evaluation.design import Design
from treegloss.server.activity import log_scope
from treegloss.server.activity.tables import Summary
from treegloss.server.corpus.tables import Item
from treegloss.server.experiments.tables import (
    TAKING_PART,
    UNDER_WAY,
    Arm,
    Participant,
    Study,
    StudyItem,
    StudySentence,
)
from treegloss.server.platform import Access, Json
from treegloss.server.platform.tables import Project
from treegloss.server.projects.assistance import Assistance
from treegloss.server.projects.settings import Settings

WITHHELD_FIELDS = log_scope.CHECK_FIELDS | {
    *("project", "condition", "pool_sentence", "model", "suggestion", "corrections", "accuracy", "data")
}
"""What would tell participants their conditions, or the model's guesses."""
_ROUND = select(StudyItem.round).where(StudyItem.item_id == Summary.item_id).correlate(Summary)

_PRACTICE = case((Study.design["practice"].as_integer() > 0, 1), else_=0)
_COUNTED_ROUND = _ROUND.with_only_columns(StudyItem.round - _PRACTICE).where(
    Arm.project_id == StudyItem.project_id, Study.id == Arm.study_id
)
_POOL_SENTENCE = (
    _ROUND.with_only_columns(StudySentence.name)
    .where(Arm.project_id == StudyItem.project_id, StudySentence.study_id == Arm.study_id)
    .where(StudySentence.part == "pool", StudySentence.number == StudyItem.sentence)
)


class ArmSettings(Settings):
    """What an arm has besides the settings of its task. Any other project has the defaults."""

    assistance: Assistance | None = Field(default=None, alias="aids")
    learning: str = "continuous"  # or rounds or, for a model that learns within its rounds too, online
    selected_by: str = ""


def assistance(project: Project, condition: str | None = None) -> Assistance | None:
    return ArmSettings.from_project(project).assistance


def is_continuous(project: Project) -> bool:
    """An arm's model is trained after each round, by the job that chooses its batch."""
    return ArmSettings.from_project(project).learning == "continuous"


def takes_updates(project: Project) -> bool:
    return ArmSettings.from_project(project).learning != "rounds"


def asks_administrators(project: Project) -> bool:
    """Whether administrators get a project's questions. Those in an arm are part of a participant's data."""
    return project.parent_id is None


def reason(project: Project, sentence: Item, order: str) -> Json | None:
    """Why an arm's sentence is served: its whole batch was chosen beforehand."""
    score = sentence.uncertainty if sentence.uncertainty >= 0 else None
    return {"reason": by, "score": score} if (by := ArmSettings.from_project(project).selected_by) else None


def withheld_fields(access: Access) -> frozenset[str] | None:
    return WITHHELD_FIELDS if access.is_closed else None


def log_columns() -> dict[str, Any]:
    return {"round": _COUNTED_ROUND.scalar_subquery(), "pool_sentence": _POOL_SENTENCE.scalar_subquery()}


def log_groups(access: Access) -> dict[int, log_scope.Group]:
    with access.read() as session:
        return {
            study.id: log_scope.Group(
                study.name,
                list(session.scalars(select(Arm.project_id).filter_by(study_id=study.id))),
                [condition.name for condition in Design(**study.design).conditions()],
            )
            for study in session.scalars(
                select(Study).filter_by(project_id=access.project.id).order_by(Study.id)
            ).all()
        }


def closed_to(user_id: int | BindParameter[int]) -> Select:
    """The ids of the projects that hold the answers to a study in which this person is taking part."""
    return (
        select(Study.project_id)
        .join(Participant, Participant.study_id == Study.id)
        .where(Participant.user_id == user_id, Participant.state.in_(TAKING_PART), Study.state.in_(UNDER_WAY))
    )
