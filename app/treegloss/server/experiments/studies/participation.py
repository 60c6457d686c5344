"""A study as its participants meet it. Nothing that this returns names a condition."""

from datetime import datetime, timedelta
from math import ceil
from typing import Literal

from pydantic import BaseModel, Field
from sqlalchemy import Select, func, select
from sqlalchemy.orm import Session

from treegloss.errors import NotFound, UserError
from treegloss.evaluation.design import Design, Question
from treegloss.server.corpus.tables import Item, Status
from treegloss.server.experiments.studies import arms, batches, labels, leaving, management, questionnaires
from treegloss.server.experiments.tables import TAKING_PART, UNDER_WAY, Arm, Participant, Study, StudyBatch
from treegloss.server.platform import Access, Database, Permission, jobs, now
from treegloss.server.platform.permissions import roles_with
from treegloss.server.platform.tables import Job, Member, Project, User

State = Literal[
    "invited",
    "declined",
    "withdrawn",
    "paused",
    "ended",
    "done",
    "resting",
    "asking",
    "preparing",
    "ready",
    "working",
]
_WHY_NOT = {
    "invited": "Read the study's text and agree to it first.",
    "asking": "Answer the questions first.",
    "paused": "The study is paused.",
    "resting": "The break is not over yet.",
    "preparing": "The next batch is still being prepared.",
    "done": "You have finished all your batches.",
    "ended": "The study has ended.",
}


class Participation(BaseModel):
    study: int
    project: int
    name: str
    task: str = Field(description="Which editor the batches open in: trees or glosses")
    instruction: str = Field(description="What is to be annotated")
    consent: str
    consented_at: datetime | None
    state: State
    finished: int = Field(description="Batches")
    batches: int
    batch_size: int
    next_size: int = Field(description="The sentences in the next batch")
    practice: int = Field(description="Batches for practice, which come first")
    round: int = Field(description="Of the next batch, from 1; 0 for practice")
    rounds: int
    accepted: int = Field(default=0, description="Sentences of the batch that is being worked on")
    workspace: int | None = Field(default=None, description="The project in which to annotate that batch")
    rest_seconds: int = Field(default=0, description="That are left of a break")
    occasion: str = Field(default="", description="Of the questions that are due")
    questions: list[Question] = []
    has_failed: bool = Field(default=False, description="Whether preparing the next batch has")


def of_user(db: Database, user: User, project_id: int | None = None) -> list[Participation]:
    """The studies that are waiting for this person or, in one project, all in which they have data."""
    query = _mine(user.id).join(Project, Project.id == Study.project_id).where(Project.deleted_at.is_(None))
    query = query.join(Member, (Member.project_id == Project.id) & (Member.user_id == user.id))
    query = query.where(Member.role.in_(roles_with(Permission.VIEW)))
    waiting = Participant.state.in_(TAKING_PART) & Study.state.in_(UNDER_WAY)
    if project_id is None:
        query = query.where(waiting)
    else:
        query = query.where(
            Project.id == project_id, waiting | Participant.state.in_(("consented", "withdrawn"))
        )
    with db.read() as session:
        return [_standing(session, *row) for row in session.execute(query.order_by(Study.id))]


def standing(access: Access, study_id: int) -> Participation:
    with access.read() as session:
        return _standing(session, *_find(session, access, study_id))


def consent(access: Access, study_id: int) -> None:
    with access.write(Permission.ANNOTATE) as session:
        study, participant = _find(session, access, study_id)
        if participant.state == "consented":
            return
        if participant.state != "invited":
            raise UserError(
                "You have left this study and could see its answers since, so you cannot join again."
            )
        if study.state == "ended":
            raise UserError(_WHY_NOT["ended"])
        participant.state, participant.consented_at = "consented", now()
        arms.create(session, access, study, participant)
        management.record(session, access, study, "consent")


def begin(access: Access, study_id: int) -> int:
    """Open the next batch, and return the project to annotate it in."""
    with access.write(Permission.ANNOTATE) as session:
        study, participant = _find(session, access, study_id)
        found = _standing(session, study, participant)
        if found.state in ("ready", "working", "preparing"):
            child_id = _arm(session, study, participant, found.finished)
            round, _ = Design(**study.design).step(participant.number, found.finished)
            if batch := session.get(StudyBatch, (child_id, round)):
                batch.started_at = batch.started_at or now()
                return child_id
            batches.ask_for_training(session, Design(**study.design), child_id)
    raise batches.Closed(_WHY_NOT.get(found.state, "You have left this study."))


def answer(access: Access, study_id: int, occasion: str, answers: list[str]) -> None:
    """Answer the questions that are due. Sending them again changes nothing."""
    with access.write() as session:
        study, participant = _find(session, access, study_id)
        found = _standing(session, study, participant)
        if found.state == "asking" and occasion == found.occasion:
            questionnaires.store(participant, occasion, found.questions, answers)
        elif occasion not in (participant.answers or {}):
            raise UserError(_WHY_NOT.get(found.state, "These questions are not due."))


def withdraw(access: Access, study_id: int, erase: bool) -> None:
    """Decline the invitation or stop taking part, for good. Erasure can also be asked for later."""
    with access.write() as session:
        study, participant = _find(session, access, study_id)
        leaving.leave(session, access, study, participant, erase)


def _mine(user_id: int | None) -> Select:
    mine = select(Study, Participant).join(Participant, Participant.study_id == Study.id)
    return mine.where(Participant.user_id == (user_id or 0), Study.state.in_((*UNDER_WAY, "ended")))


def _find(session: Session, access: Access, study_id: int) -> tuple[Study, Participant]:
    this = _mine(access.user_id).where(Study.id == study_id, Study.project_id == access.project.id)
    if (row := session.execute(this).first()) is None:
        raise NotFound("You are not a participant of such a study.")
    return row[0], row[1]


def _arm(session: Session, study: Study, participant: Participant, done: int) -> int:
    _, condition = Design(**study.design).step(participant.number, done)
    this = select(Arm.project_id).filter_by(study_id=study.id, participant=participant.number)
    return session.scalars(this.filter_by(condition=condition.name)).one()


def _standing(session: Session, study: Study, participant: Participant) -> Participation:
    design, done = Design(**study.design), batches.finished(session, study.id).get(participant.number, 0)
    round = min(design.step(participant.number, done)[0], design.all_rounds)
    found = Participation(
        study=study.id,
        project=study.project_id,
        name=study.name,
        task=labels.task_of(design.labels),
        instruction=labels.INSTRUCTIONS[design.labels],
        consent=study.consent,
        consented_at=participant.consented_at,
        state="ready",
        finished=done,
        batches=design.batches,
        batch_size=design.batch_size,
        next_size=design.size(round),
        practice=design.practice_rounds * len(design.conditions(0)),
        round=round - design.practice_rounds,
        rounds=design.rounds,
    )
    is_asked = participant.state == "consented" and (study.state == "running" or done == design.batches)
    if is_asked and (due := questionnaires.due(design, participant, done)):
        return found.model_copy(update={"state": "asking", "occasion": due[0], "questions": due[1]})
    reasons = {
        "declined": participant.state == "declined",
        "withdrawn": participant.state == "withdrawn",
        "done": done == design.batches,
        "ended": study.state == "ended",
        "invited": participant.state == "invited",
        "paused": study.state == "paused",
    }
    if state := next((state for state, applies in reasons.items() if applies), None):
        return found.model_copy(update={"state": state})
    return found.model_copy(update=_next_batch(session, study, participant, found))


def _next_batch(
    session: Session, study: Study, participant: Participant, found: Participation
) -> dict[str, object]:
    design, child_id = Design(**study.design), _arm(session, study, participant, found.finished)
    batch = session.get(StudyBatch, (child_id, found.round + design.practice_rounds))
    if batch and batch.started_at:
        accepted = select(func.count(Item.id)).filter_by(
            document_id=batch.document_id, status=Status.ACCEPTED
        )
        return {"state": "working", "workspace": child_id, "accepted": session.scalar(accepted)}
    if design.rests_after(found.finished):
        last = select(func.max(StudyBatch.finished_at)).join(Arm, Arm.project_id == StudyBatch.project_id)
        last = last.where(
            Arm.study_id == study.id, Arm.participant == participant.number, StudyBatch.round > 0
        )
        until = (session.scalar(last) or now()) + timedelta(minutes=design.break_minutes)
        if (left := ceil((until - now()).total_seconds())) > 0:
            return {"state": "resting", "rest_seconds": left}
    if batch:
        return {}
    preparing = select(Job).where(Job.project_id == child_id, Job.kind.in_(batches.TRAININGS))
    job = session.scalar(preparing.order_by(Job.id.desc()).limit(1))
    return {"state": "preparing", "has_failed": job is None or job.state not in jobs.UNFINISHED}
