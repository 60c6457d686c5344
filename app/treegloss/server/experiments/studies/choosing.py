"""Choosing an arm's next batch. It draws from what it is allotted, less what it has had."""

from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from sqlalchemy import select

from treegloss.evaluation.design import Design
from treegloss.evaluation.selection import costs, strategies
from treegloss.evaluation.selection.costs import Annotator, CostModel
from treegloss.evaluation.selection.strategies import STRATEGIES, Pool
from treegloss.progress import Progress, in_batches
from treegloss.server.experiments.studies import material, work
from treegloss.server.experiments.studies.policies import ArmSettings
from treegloss.server.experiments.tables import Arm, Study, StudyItem
from treegloss.server.platform import Access, Json
from treegloss.server.projects.tasks import task_named

if TYPE_CHECKING:
    from treegloss.evaluation.simulation.learners import Learner

ASSESSED_AT_ONCE = 50
RECENT = 50
"""The sentences by which somebody's pace and accuracy are judged."""


class Chosen(NamedTuple):
    number: int
    analysis: Json
    score: float
    """Negative if the selection has none."""
    bits: float


def batch(
    access: Access, study: Study, arm: Arm, round: int, learner: "Learner", progress: Progress
) -> list[Chosen]:
    design, name = Design(**study.design), ArmSettings.from_project(access.project).selected_by
    random = design.random(arm.condition, arm.participant, round)
    with access.read() as session:
        had = session.scalars(select(StudyItem.sentence).filter_by(project_id=arm.project_id)).all()
        allotted = material.allotted(session, study, arm.participant)
        own, fixed = allotted.own[arm.condition], allotted.fixed(arm.condition, round)
        waiting, count = own[~np.isin(own, had)], design.size(round) - len(fixed)
        strategy = STRATEGIES[name]
        size = 0 if strategy.needs_model else count
        numbers = waiting[strategies.sample(name, len(waiting), random, size)].tolist() if count else []
        stored = material.analyses(session, study.id, "pool", [*numbers, *fixed])
    analyses = [stored[number] for number in numbers]
    pool = Pool.unassessed(len(numbers))
    if strategy.needs_model:
        assessments = []
        for some in in_batches(analyses, ASSESSED_AT_ONCE, "Choosing the next batch", progress):
            assessments += learner.assess(list(map(learner.read, some)), strategy.needs_pieces)
        pool = Pool.from_assessments(assessments)
    annotator = _annotator(access, arm, design) if strategy.personal else Annotator()
    chosen = [
        Chosen(numbers[at], analyses[at], score if strategy.needs_model else -1.0, float(pool.bits[at]))
        for at, score in strategies.choose(name, pool, count, random, annotator)
    ]
    for number in fixed:  # A personal cost model is fitted to their bits too.
        bits = learner.assess([learner.read(stored[number])], False)[0].bits if strategy.personal else 0.0
        chosen.insert(int(random.integers(len(chosen) + 1)), Chosen(number, stored[number], -1.0, bits))
    return chosen


def _annotator(access: Access, arm: Arm, design: Design) -> Annotator:
    """An arm's costs and lag, against the others under its condition and the pool's analyses."""
    alike = select(Arm.project_id).filter_by(study_id=arm.study_id, condition=arm.condition)
    with access.read() as session:
        done = work.by_arm(session, session.scalars(alike).all(), design.practice_rounds)
        recent = {id: works[-RECENT:] for id, works in done.items() if works}
        numbers = {one.sentence for works in recent.values() for one in works}
        references = material.analyses(session, arm.study_id, "pool", numbers, references=True)
    if arm.project_id not in recent:
        return Annotator()
    group = CostModel.fit(*_times([one for works in recent.values() for one in works]))
    paces, accuracies = {}, {}
    for id, works in recent.items():
        paces[id] = costs.pace(group, *_times(works))
        pairs = ((references[one.sentence], one.analysis) for one in works if one.sentence in references)
        counts = work.compared(task_named(access.project.task), pairs)
        accuracies[id] = 100 * counts["hit"] / counts["all"] if counts["all"] else None
    own_pace, own_accuracy = paces.pop(arm.project_id), accuracies.pop(arm.project_id)
    others = ([value for value in values.values() if value is not None] for values in (paces, accuracies))
    lag = costs.lag(own_pace, next(others), own_accuracy, next(others))
    return Annotator(CostModel.fit(*_times(done[arm.project_id])), lag)


def _times(works: list[work.Work]) -> tuple[list[int], list[float], list[float]]:
    timed = [one for one in works if one.seconds > 0]
    return [w.morphemes or w.tokens for w in timed], [w.bits for w in timed], [w.seconds for w in timed]
