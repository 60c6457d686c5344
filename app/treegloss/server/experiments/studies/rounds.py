"""The jobs that follow an arm's batch: retrain its model, choose its next batch, and evaluate the model.

Each looks at what is stored and does what is missing, so it can be run again after any interruption.
"""

from collections.abc import Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, NamedTuple
from zipfile import BadZipFile

import numpy as np
from sqlalchemy import func, select

from treegloss.evaluation.design import Design
from treegloss.progress import Progress
from treegloss.server.corpus.tables import Item
from treegloss.server.experiments.studies import arms, choosing, material
from treegloss.server.experiments.tables import Arm, Study, StudyBatch, StudyItem, StudySentence
from treegloss.server.learning import encodings, snapshots
from treegloss.server.learning.interface import TaskModel, learning_task
from treegloss.server.learning.tables import Snapshot, model_of
from treegloss.server.learning.training import Training
from treegloss.server.platform import OPERATOR, Access, Cache, jobs, now, permissions

if TYPE_CHECKING:
    from treegloss.evaluation.simulation.learners import Learner


class _State(NamedTuple):
    study: Study
    arm: Arm
    design: Design
    finished: int | None
    """The last round that is finished."""
    parent: Access
    """The study's project, which keeps the encodings for all arms."""
    encoder: str
    """The name and fingerprint, if the study's model has one."""


def advance(access: Access, cache: Cache, progress: Progress) -> None:
    db, child = access.db, access.project
    state = _state(access, progress)
    if state.finished is None:
        arms.sow(access, state.study, state.arm, progress)
    last = state.finished or 0
    model = _stored(access, cache, state, last)
    if model is None:
        model = _trained(access, cache, state, last, progress)
        with db.read() as session:
            row = model_of(session, child.id)
        # Web workers load a snapshot of another generation before they suggest anything.
        snapshot = Snapshot(model_id=row.id, version=row.version, generation=last + 1, trained_at=now())
        snapshot.encoder = state.encoder
        snapshots.save(db, cache, model, snapshot, lambda row, old: True)
    with access.write() as session:
        jobs.request(session, "evaluation", child.id)
        if not last:
            arms.prepare_next(session, state.design, state.arm)
        is_wanted = last < state.design.all_rounds and not session.get(StudyBatch, (child.id, last + 1))
    if is_wanted and state.study.state != "ended":
        _next_batch(access, state, last + 1, _learner(model, access, state), progress)


def evaluate(access: Access, cache: Cache, progress: Progress) -> None:
    state, child = _state(access, progress), access.project
    due = select(StudyBatch.round).filter_by(project_id=child.id, evaluated_at=None)
    with access.read() as session:
        rounds = session.scalars(
            due.where(StudyBatch.finished_at.is_not(None)).order_by(StudyBatch.round)
        ).all()
        test = material.analyses(session, state.study.id, "test").values() if rounds else ()
    for done, round in enumerate(rounds):
        model = _stored(access, cache, state, round) or _trained(access, cache, state, round, progress)
        progress("Evaluating", done / len(rounds))
        learner = _learner(model, access, state)
        marks = learner.evaluate([learner.read(analysis) for analysis in test])
        with access.write() as session:
            this = session.query(StudyBatch).filter_by(project_id=child.id, round=round)
            scores = {"marks": marks.to_json(), "measures": dict(learner.measures)}
            this.update({"scores": scores, "evaluated_at": now()})


def _state(access: Access, progress: Progress) -> _State:
    last = select(func.max(StudyBatch.round)).filter_by(project_id=access.project.id)
    with access.read() as session:
        arm = session.get_one(Arm, access.project.id)
        study = session.get_one(Study, arm.study_id)
        finished = session.scalar(last.where(StudyBatch.finished_at.is_not(None)))
    design, parent = Design(**study.design), permissions.enter(access.db, OPERATOR, study.project_id)
    encoder = _encode(parent, study, progress) if design.model == "encoder" else ""
    return _State(study, arm, design, finished, parent, encoder)


def _encode(parent: Access, study: Study, progress: Progress) -> str:
    """See that all the study's sentences are encoded. Returns the encoder's name and fingerprint."""
    key, task = encodings.current_key(parent, progress), learning_task(parent.project.task)
    analyses = parent.db.scalars(select(StudySentence.analysis).filter_by(study_id=study.id))
    encodings.add_missing(parent, key, map(task.words, analyses), progress)
    return key


def _learner(model: TaskModel, access: Access, state: _State) -> "Learner":
    from treegloss.evaluation.simulation.learners import TreeLearner

    def encoding(words: Sequence[str]) -> np.ndarray | None:
        with access.read() as session:
            return encodings.find(session, state.study.project_id, state.encoder, words)

    if isinstance(learner := model.learner(access.project), TreeLearner) and state.encoder:
        learner.encoding = encoding
    return learner


def _stored(access: Access, cache: Cache, state: _State, round: int) -> TaskModel | None:
    """The model that serves the arm, if it is the one of this round."""
    with access.read() as session:
        snapshot = snapshots.current(session, model_of(session, access.project.id))
    if snapshot is None or (snapshot.generation, snapshot.encoder) != (round + 1, state.encoder):
        return None
    # The next round's snapshot may take its place at any moment.
    with suppress(OSError, BadZipFile, ValueError), access.read() as session:
        return learning_task(access.project.task).load(snapshots.arrays(session, cache, snapshot))
    return None


def _trained(access: Access, cache: Cache, state: _State, round: int, progress: Progress) -> TaskModel:
    """A model trained on the seed and the rounds up to this one, but not on practice."""
    training = Training(access, cache, progress)
    later = select(Item.revision_id).join(StudyItem, StudyItem.item_id == Item.id)
    left_out = (StudyItem.round > round) | (StudyItem.round <= state.design.practice_rounds)
    for key in access.db.scalars(later.where(StudyItem.project_id == access.project.id, left_out)):
        training.sentences.pop(key or 0, None)
    model = training.train()
    if state.encoder:
        model.train_guide(
            progress, encodings.ensure(state.parent, state.encoder, training.sentences, progress)
        )
    elif state.design.model == "guided":
        model.train_guide(progress)
    return model


def _next_batch(access: Access, state: _State, round: int, learner: "Learner", progress: Progress) -> None:
    child, design = access.project, state.design
    chosen = choosing.batch(access, state.study, state.arm, round, learner, progress)
    count = len(design.conditions(0))
    steps = range((round - 1) * count, round * count)
    done = next(n for n in steps if design.step(state.arm.participant, n)[1].name == state.arm.condition)
    sources = [learning_task(child.task).bare(one.analysis) for one in chosen]
    with access.write() as session:
        if session.get(StudyBatch, (child.id, round)):
            return
        document = arms.add_document(session, child, f"Batch {done + 1}")
        session.add(StudyBatch(project_id=child.id, round=round, document_id=document.id))
        for item, one in zip(arms.add_items(session, child, document.id, sources), chosen, strict=True):
            item.uncertainty = one.score
            session.add(
                StudyItem(
                    item_id=item.id, project_id=child.id, round=round, sentence=one.number, bits=one.bits
                )
            )
