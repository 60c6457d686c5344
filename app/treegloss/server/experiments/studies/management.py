"""What a researcher does with a study: plan it, start it, pause it, end it."""

from collections.abc import Mapping

from sqlalchemy import delete, func, select, update
from sqlalchemy.orm import Session

from treegloss.errors import NotFound, UserError
from treegloss.evaluation.design import Design
from treegloss.progress import Progress
from treegloss.server.experiments.studies import batches, material, plans
from treegloss.server.experiments.studies.plans import StudyPlan
from treegloss.server.experiments.tables import UNDER_WAY, Arm, Participant, Study, StudyDocument
from treegloss.server.platform import Access, Permission, events, jobs, names, now
from treegloss.server.platform.tables import Job, User

START = "study start"
MAX_ATTRIBUTES = 10
CHANGES = {
    "start": (("draft",), "starting"),
    "pause": (("running",), "paused"),
    "resume": (("paused",), "running"),
    "end": (UNDER_WAY, "ended"),
}
"""The states in which each is possible, and the one that it leads to."""


def find(session: Session, access: Access, study_id: int) -> Study:
    study = session.get(Study, study_id)
    if study is None or study.project_id != access.project.id or study.state == "deleted":
        raise NotFound("This project has no such study.")
    return study


def participants(session: Session, study: Study) -> list[Participant]:
    return list(
        session.scalars(select(Participant).filter_by(study_id=study.id).order_by(Participant.number))
    )


def plan_of(access: Access, study_id: int) -> StudyPlan:
    with access.read(Permission.RESEARCH) as session:
        study = find(session, access, study_id)
        people = [one.user.name for one in participants(session, study) if one.user]
        documents = material.documents(session, study.id)
    texts = {"name": study.name, "consent": study.consent, "participants": people}
    return StudyPlan.model_validate(study.design | documents | texts)


def save(access: Access, plan: StudyPlan, study_id: int | None = None) -> int:
    """Make a draft, or change one. Nobody is invited before it starts."""
    with access.read(Permission.RESEARCH) as session:
        plan = plans.checked(session, access, plan)
    with access.write() as session:
        study = Study(project_id=access.project.id) if study_id is None else find(session, access, study_id)
        if study_id is not None and study.state != "draft":
            raise UserError("A study cannot be changed once it has started.")
        others = select(Study.name).filter_by(project_id=access.project.id)
        others = others.where(Study.id != (study_id or 0), Study.state != "deleted")
        if names.key(plan.name) in map(names.key, session.scalars(others)):
            raise UserError(f"This project already has a study named “{plan.name}”.")
        study.name, study.consent, study.design = plan.name, plan.consent, plan.design.model_dump()
        study.problem = None
        session.add(study)
        session.flush()
        for table in (Participant, StudyDocument):
            session.execute(delete(table).filter_by(study_id=study.id))
        _enlist(session, study, plans.people(session, access, plan.participants))
        for part in plans.PARTS:
            ids = set(getattr(plan, part))
            session.add_all(StudyDocument(study_id=study.id, part=part, document_id=id) for id in ids)
    return study.id


def change(access: Access, study_id: int, action: str) -> None:
    """Make one of the ``CHANGES`` or, with ``retry``, ask again for the jobs that failed."""
    access.require(Permission.RESEARCH)
    if action not in (*CHANGES, "retry"):
        raise UserError(f"Choose from {', '.join(CHANGES)} and retry.")
    plan = plan_of(access, study_id)
    with access.write() as session:
        study = find(session, access, study_id)
        if action == "retry":
            if study.state == "starting":
                jobs.request(session, START, access.project.id, params={"study": study.id})
            for child_id in session.scalars(select(Arm.project_id).filter_by(study_id=study.id)).all():
                batches.ask_for_training(session, Design(**study.design), child_id)
            return
        possible, state = CHANGES[action]
        if study.state == state:
            return
        if study.state not in possible:
            now_is = {"draft": "has not started", "ended": "has ended"}.get(study.state, f"is {study.state}")
            raise UserError(f"This study {now_is}, so you cannot {action} it.")
        study.state, study.problem = state, None
        if action == "start":
            study.design = plans.checked(session, access, plan).design.model_dump()  # It may have gaps.
            jobs.request(session, START, access.project.id, params={"study": study.id})
        elif action == "end":
            study.ended_at = now()
        record(session, access, study, action)


def run_start(access: Access, job: Job, progress: Progress) -> None:
    with access.read() as session:
        study = find(session, access, job.params["study"])
    if study.state != "starting":
        return
    try:
        material.copy(access, study, progress)
    except Exception as error:
        unknown = "Something went wrong. The server's log says what."
        problem = str(error) if isinstance(error, UserError) else unknown
        _leave_starting(access, study, state="draft", problem=problem)
        raise
    _leave_starting(access, study, state="running", started_at=now())


def invite(access: Access, study_id: int, people: list[str]) -> None:
    """Bring more people into a study that is under way."""
    with access.write(Permission.RESEARCH) as session:
        study = find(session, access, study_id)
        if study.state not in UNDER_WAY:
            raise UserError("People can be invited only while the study is running or paused.")
        users = plans.people(session, access, people)
        for one in participants(session, study):
            if one.user in users:
                raise UserError(f"{one.user and one.user.name} has been invited to this study before.")
        _enlist(session, study, users)


def describe(access: Access, study_id: int, name: str, values: Mapping[int, str]) -> None:
    """Give participants, by their numbers, their values of an attribute. An empty one removes it."""
    name = names.checked(name)
    with access.write(Permission.RESEARCH) as session:
        study = find(session, access, study_id)
        if not study.started_at:
            raise UserError("Attributes can be given once the study has started.")
        everyone = {one.number: one for one in participants(session, study) if one.user_id}
        known = {names.key(other): other for one in everyone.values() for other in one.attributes or ()}
        name = known.get(names.key(name), name)
        if len({*known.values(), name}) > MAX_ATTRIBUTES:
            raise UserError(f"A study can have at most {MAX_ATTRIBUTES} attributes.")
        for number, value in values.items():
            if number not in everyone:
                raise NotFound("This study has no such participant.")
            given = (everyone[number].attributes or {}) | {name: value.strip() and names.checked(value)}
            everyone[number].attributes = {key: text for key, text in given.items() if text}


def remove(access: Access, study_id: int) -> None:
    """Delete a study with all that its participants did in it."""
    with access.write(Permission.RESEARCH) as session:
        study = find(session, access, study_id)
        if study.state in UNDER_WAY:
            raise UserError("End the study before you delete it.")
        study.state = "deleted"
        jobs.request(session, "study erasure", access.project.id)
        record(session, access, study, "delete")


def record(session: Session, access: Access, study: Study, action: str) -> None:
    events.record(session, access, "study", data={"study": study.id, "action": action})


def latest_job(session: Session, kind: str, study: Study, **params: str) -> Job | None:
    latest = select(Job).filter_by(project_id=study.project_id, kind=kind).order_by(Job.id.desc())
    return next((job for job in session.scalars(latest) if job.params == {"study": study.id, **params}), None)


def _enlist(session: Session, study: Study, users: list[User]) -> None:
    count = session.scalar(select(func.count()).select_from(Participant).filter_by(study_id=study.id)) or 0
    if count + len(users) > plans.MAX_PARTICIPANTS:
        raise UserError(f"A study can have at most {plans.MAX_PARTICIPANTS} participants.")
    session.add_all(
        Participant(study_id=study.id, number=number, user_id=user.id)
        for number, user in enumerate(users, count)
    )


def _leave_starting(access: Access, study: Study, **values: object) -> None:
    with access.write() as session:
        session.execute(update(Study).filter_by(id=study.id, state="starting").values(**values))
