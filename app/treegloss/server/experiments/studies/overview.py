"""How far a study has come, for its researcher."""

from datetime import datetime

from pydantic import BaseModel, Field
from sqlalchemy import func, select
from sqlalchemy.orm import Session

from treegloss.evaluation.design import Design
from treegloss.server.activity import pseudonyms
from treegloss.server.activity.tables import Summary
from treegloss.server.experiments.studies import batches, management, material, plans
from treegloss.server.experiments.studies.report.record import letter
from treegloss.server.experiments.tables import Arm, Study, StudyBatch
from treegloss.server.platform import Access, Permission, jobs
from treegloss.server.platform.tables import Job


class StudySummary(BaseModel):
    id: int
    name: str
    state: str = Field(description="draft, starting, running, paused or ended")
    design: Design
    created_at: datetime
    started_at: datetime | None
    ended_at: datetime | None
    people: int = Field(description="Who are invited or taking part")
    finished: int = Field(description="Their batches")


class StudyPerson(BaseModel):
    number: int
    letter: str = Field(description="In the report")
    pseudonym: str | None = Field(description="In the log")
    name: str | None
    state: str = Field(description="invited, consented, declined, withdrawn or erased")
    consented_at: datetime | None
    finished: int = Field(description="Batches")
    seconds: float = Field(description="Of active time")
    conditions: list[str]
    attributes: dict[str, str]


class StudyDetails(StudySummary):
    consent: str
    conditions: list[dict[str, str | bool]]
    participants: list[StudyPerson]
    documents: dict[str, list[int]]
    sizes: dict[str, int] = Field(description="Sentences in the seed, the pool and the test set")
    unevaluated: int = Field(description="Models that wait for their evaluation")
    is_busy: bool = Field(description="Whether any of its jobs is under way")
    stage: str = Field(description="Of its start")
    fraction: float
    problem: str | None


def listed(access: Access) -> list[StudySummary]:
    studies = select(Study).filter_by(project_id=access.project.id).where(Study.state != "deleted")
    with access.read(Permission.RESEARCH) as session:
        return [_entry(session, study) for study in session.scalars(studies.order_by(Study.id.desc()))]


def details(access: Access, study_id: int) -> StudyDetails:
    access.require(Permission.RESEARCH)
    pseudonym = pseudonyms.Pseudonyms(access.db, access.project).pseudonym
    with access.read() as session:
        study = management.find(session, access, study_id)
        entry, documents = _entry(session, study), material.documents(session, study.id)
        arms = select(Arm.project_id).filter_by(study_id=study.id)
        timed = select(Summary.user_id, func.sum(Summary.active_seconds)).where(Summary.project_id.in_(arms))
        seconds = dict(session.execute(timed.group_by(Summary.user_id)).all())
        finished = batches.finished(session, study.id)
        participants = [
            StudyPerson(
                number=one.number,
                letter=letter(one.number),
                pseudonym=pseudonym(one.user_id) if one.user_id else None,
                name=one.user.name if one.user else None,
                state=one.state,
                consented_at=one.consented_at,
                finished=finished.get(one.number, 0) if one.user else 0,
                seconds=seconds.get(one.user_id or 0, 0),
                conditions=[condition.name for condition in entry.design.conditions(one.number)],
                attributes=one.attributes or {},
            )
            for one in management.participants(session, study)
        ]
        due = select(func.count(StudyBatch.finished_at) - func.count(StudyBatch.evaluated_at))
        working = select(Job).where(Job.project_id.in_(arms), Job.state != "done").order_by(Job.id)
        of_arms = {(job.project_id, job.kind): job for job in session.scalars(working)}
        start = management.latest_job(session, management.START, study) if study.state == "starting" else None
        latest = [start] if start else list(of_arms.values())
        failure = next((job.message for job in latest if job.state == "failed"), None)
        return StudyDetails(
            **dict(entry),
            consent=study.consent,
            conditions=[condition._asdict() for condition in entry.design.conditions()],
            participants=participants,
            documents=documents,
            sizes=material.sizes(session, study.id)
            if study.started_at
            else plans.expected(entry.design, documents, plans.sources(session, access)),
            unevaluated=session.scalar(due.where(StudyBatch.project_id.in_(arms))) or 0,
            is_busy=any(job.state in jobs.UNFINISHED for job in latest),
            stage=start.stage if start else "",
            fraction=start.fraction if start else 0,
            problem=study.problem or failure,
        )


def _entry(session: Session, study: Study) -> StudySummary:
    finished = batches.finished_by_active(session, study.id)
    facts = ("id", "name", "state", "design", "created_at", "started_at", "ended_at")
    return StudySummary(
        **{name: getattr(study, name) for name in facts}, people=len(finished), finished=sum(finished)
    )
