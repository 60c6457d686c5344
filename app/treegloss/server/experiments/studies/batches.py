"""The end of a batch. It comes with the accept of its last sentence, in the same transaction."""

from sqlalchemy import exists, func, select
from sqlalchemy.orm import Session

from treegloss.errors import UserError
from treegloss.evaluation.design import Design
from treegloss.server.corpus.tables import Document, Item, Status
from treegloss.server.experiments.tables import TAKING_PART, UNDER_WAY, Arm, Participant, Study, StudyBatch
from treegloss.server.platform import Access, jobs, now
from treegloss.server.projects.tasks import task_named

TRAININGS = ("round", "guided round")
"""The kinds of job. A network trains in the slow lane."""


class Closed(UserError):
    code = "batch_closed"


def open_batch(session: Session, child_id: int) -> StudyBatch | None:
    begun = select(StudyBatch).filter_by(project_id=child_id, finished_at=None)
    return session.scalar(begun.where(StudyBatch.started_at.is_not(None)))


def finished(session: Session, study_id: int) -> dict[int, int]:
    """How many batches each participant has finished, by their number."""
    counts = (
        select(Arm.participant, func.count())
        .join(StudyBatch, StudyBatch.project_id == Arm.project_id)
        .where(Arm.study_id == study_id, StudyBatch.round > 0, StudyBatch.finished_at.is_not(None))
        .group_by(Arm.participant)
    )
    return dict(session.execute(counts).all())


def finished_by_active(session: Session, study_id: int) -> list[int]:
    """The same counts, for each of those who are invited or taking part."""
    active = select(Participant.number).filter_by(study_id=study_id).where(Participant.state.in_(TAKING_PART))
    done = finished(session, study_id)
    return [done.get(number, 0) for number in session.scalars(active)]


def after_accept(session: Session, access: Access, item: Item) -> None:
    """Refuse the accept of an arm's item, or close the batch if it was the last."""
    if not access.project.parent_id:
        return
    batch = open_batch(session, access.project.id)
    if batch is None or batch.document_id != item.document_id:
        raise Closed("This batch is finished.")
    if item.words != task_named(access.project.task).words(item.source):
        raise UserError("In a study the words must stay as they were given. Undo that change.")
    if session.scalar(
        select(exists().where(Item.document_id == item.document_id, Item.status != Status.ACCEPTED))
    ):
        return
    batch.finished_at = now()
    # From now on it is what the model knows, and the workspace's progress counts only the next batch.
    session.get_one(Document, batch.document_id).purpose = "seed"
    study = session.get_one(Study, session.get_one(Arm, access.project.id).study_id)
    ask_for_training(session, Design(**study.design), access.project.id)
    end_if_done(session, study)


def ask_for_training(session: Session, design: Design, child_id: int) -> None:
    jobs.request(session, TRAININGS[design.model in ("guided", "encoder")], child_id)


def end_if_done(session: Session, study: Study) -> None:
    """End a study that all have finished. If everybody has left it goes on, so that others can be invited."""
    total = Design(**study.design).batches
    if study.state in UNDER_WAY and set(finished_by_active(session, study.id)) == {total}:
        study.state, study.ended_at = "ended", now()
