"""Leaving a study, and the erasure of what a participant did in it."""

from collections.abc import Collection
from contextlib import ExitStack

from sqlalchemy import delete, select, update
from sqlalchemy.orm import Session

from treegloss.errors import NotFound, UserError
from treegloss.progress import Progress
from treegloss.server.activity.erasure import PATIENCE_SECONDS
from treegloss.server.experiments.studies import batches, management
from treegloss.server.experiments.tables import (
    TAKING_PART,
    Arm,
    Participant,
    Study,
    StudyDocument,
    StudyReport,
    StudySentence,
)
from treegloss.server.platform import Access, Cache, Database, Permission, events, jobs, now
from treegloss.server.platform.database.backends import EVERY_PROJECT
from treegloss.server.platform.permissions import roles_with
from treegloss.server.platform.tables import Event, Project, User
from treegloss.server.projects import deletion
from treegloss.server.transfer import outputs


def leave(session: Session, access: Access, study: Study, participant: Participant, erase: bool) -> None:
    if participant.state in TAKING_PART:
        participant.state = "withdrawn" if participant.state == "consented" else "declined"
        participant.left_at = now()
        data = {"study": study.id, "action": "withdraw", "user": participant.user_id}
        events.record(session, access, "study", data=data)
        batches.end_if_done(session, study)
    if erase and participant.state != "erased":
        _forget(session, study, participant)


def remove(access: Access, study_id: int, number: int, erase: bool) -> None:
    """Take out a participant who has asked a researcher for that, or who no longer answers."""
    with access.write(Permission.RESEARCH) as session:
        study = management.find(session, access, study_id)
        if (participant := session.get(Participant, (study.id, number))) is None:
            raise NotFound("This study has no such participant.")
        if study.state in ("draft", "starting"):
            raise UserError("The study has not started. Change its plan instead.")
        leave(session, access, study, participant, erase)


def after_role_change(
    session: Session, access: Access, user_id: int, was: str | None, role: str | None
) -> None:
    """Whoever is made a reader leaves the project's studies, whose answers they can now read."""
    if role and role not in roles_with(Permission.VIEW):
        theirs = select(Study, Participant).join(Participant).where(Participant.user_id == user_id)
        for study, participant in session.execute(theirs.where(Study.project_id == access.project.id)).all():
            leave(session, access, study, participant, erase=False)


def run(access: Access, cache: Cache, progress: Progress) -> None:
    """Remove the data of the project's erased participants and deleted studies."""
    db = access.db
    deleted = select(Study.id).filter_by(project_id=access.project.id, state="deleted")
    theirs = (Participant.study_id == Arm.study_id) & (Participant.number == Arm.participant)
    doomed = select(Arm.project_id).join(Participant, theirs).join(Study, Study.id == Arm.study_id)
    doomed = doomed.where(
        Study.project_id == access.project.id, (Participant.state == "erased") | Study.id.in_(deleted)
    )
    with db.read() as session:
        study_ids, children = session.scalars(deleted).all(), session.scalars(doomed).all()
    progress("Erasing", 0.0)
    erase_arms(db, cache, children)
    with access.write() as session:
        for table in (StudyReport, StudySentence, StudyDocument, Participant):
            session.execute(delete(table).where(table.study_id.in_(study_ids)))
        session.execute(delete(Study).where(Study.id.in_(study_ids)))


def _forget(session: Session, study: Study, participant: Participant) -> None:
    """Take a participant's data out of every page and file, and ask for the job that removes it."""
    session.flush()
    told = select(Event).filter_by(project_id=study.project_id, type="study")
    for event in session.scalars(told).all():
        if event.data["study"] == study.id and participant.user_id in (event.user_id, event.data.get("user")):
            session.delete(event)
    children = select(Arm.project_id).filter_by(study_id=study.id, participant=participant.number)
    session.execute(update(Project).where(Project.id.in_(children)).values(deleted_at=now()))
    session.execute(delete(StudyReport).filter_by(study_id=study.id))
    participant.state = "erased"
    participant.user_id = participant.consented_at = participant.left_at = None
    participant.attributes = participant.answers = None
    jobs.request(session, "study erasure", study.project_id)


def erase_arms(db: Database, cache: Cache, child_ids: Collection[int]) -> None:
    """Remove these arms' projects, and what was derived from them."""
    with db.write(*child_ids) as session:
        children = session.scalars(
            select(Project).where(Project.id.in_(child_ids), Project.parent_id > 0)
        ).all()
        for child in children:
            child.deleted_at = child.deleted_at or now()
        studies = select(Arm.study_id).where(Arm.project_id.in_(child_ids))
        session.execute(delete(StudyReport).where(StudyReport.study_id.in_(studies)))
    for child in children:
        with ExitStack() as turns:  # A job that is under way would store more of it.
            for kind in (*batches.TRAININGS, "evaluation"):
                turns.enter_context(jobs.turn(db, kind, child.id))
            deletion.purge_project(db, cache, child.id)
    outputs.remove(db, {child.parent_id for child in children if child.parent_id})
    db.backend.forget_deleted(PATIENCE_SECONDS)


def leave_all(db: Database, cache: Cache, user: User) -> None:
    own = (Participant.study_id == Arm.study_id) & (Participant.number == Arm.participant)
    with db.write(EVERY_PROJECT) as session:
        session.execute(
            update(Participant)
            .filter_by(user_id=user.id)
            .values(state="erased", consented_at=None, attributes=None, answers=None)
        )
        for study in session.scalars(select(Study).join(Participant).filter_by(user_id=user.id)).all():
            batches.end_if_done(session, study)
        child_ids = session.scalars(
            select(Arm.project_id).join(Participant, own).filter_by(user_id=user.id)
        ).all()
    erase_arms(db, cache, child_ids)
