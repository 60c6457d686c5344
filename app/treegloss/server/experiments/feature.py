"""The routes and jobs of studies and simulations, and the places where a study plugs in.

One more is in ``studies/pages.py``, which puts ``studies/gate.py`` before every request.
"""

from sqlalchemy import Select, select
from sqlalchemy.orm import Session

from treegloss.errors import UserError
from treegloss.server.activity import erasure, holdings, log, log_scope, mentions
from treegloss.server.assignment import selection
from treegloss.server.discussion import advisers
from treegloss.server.experiments.studies import batches, leaving, policies
from treegloss.server.experiments.tables import UNDER_WAY, Arm, Participant, Study, StudyBatch, StudySentence
from treegloss.server.learning import updates
from treegloss.server.platform import Access, Json, jobs, permissions
from treegloss.server.platform.features import Kind, Page, register
from treegloss.server.platform.tables import Project
from treegloss.server.projects import assistance, members, projects
from treegloss.server.projects.settings import TreeSettings
from treegloss.server.transfer.archive import references, unpacking
from treegloss.server.workspace import annotation

register(
    __name__,
    routes=("studies.api", "studies.pages", "simulations.api", "simulations.pages"),
    jobs={
        "study start": Kind("studies.management:run_start"),
        "study report": Kind("studies.report.reporting:run"),
        "study erasure": Kind("studies.leaving:run", routine=True),
        "round": Kind("studies.rounds:advance", routine=True, turn="round"),
        "guided round": Kind("studies.rounds:advance", "slow", routine=True, turn="round"),
        "evaluation": Kind("studies.rounds:evaluate", "slow", routine=True, turn="evaluation"),
        "simulation": Kind("simulations.simulations:run", "long"),
    },
    menu=[
        Page("Research", 1, "Studies", "studies.index"),
        Page("Research", 2, "Simulations", "simulations.index"),
    ],
)
permissions.closed_projects.override(policies.closed_to)
assistance.allowed.override(policies.assistance)
updates.is_continuous.override(policies.is_continuous)
updates.takes_updates.override(policies.takes_updates)
selection.reason.override(policies.reason)
advisers.asks_administrators.override(policies.asks_administrators)
log.further_columns.override(policies.log_columns)
log_scope.groups.override(policies.log_groups)
log_scope.withheld_fields.override(policies.withheld_fields)
annotation.accepted.subscribe(batches.after_accept)
members.role_changed.subscribe(leaving.after_role_change)
erasure.starting.subscribe(leaving.leave_all)
mentions.ANALYSES.append(StudySentence.analysis)
references.USUAL["study"] = "studies"
references.JOBS["simulation"] = {"test_document": "documents", "batch": {}}  # Its batch is a size.
references.WITHOUT_IDS |= {"studies.design", "study_batches.scores", "study_sentences.analysis"}
references.WITHOUT_IDS |= {"study_participants.attributes", "study_participants.answers"}


@holdings.in_project.subscribe
def _studies_of_project(access: Access) -> dict[str, Select]:
    return {"study": select(Study.id).where(Study.project_id == access.project.id, Study.state != "deleted")}


@holdings.by_person.subscribe
def _studies_of_person(user_id: int) -> dict[str, Select]:
    return {"study": select(Participant.study_id).filter_by(user_id=user_id)}


@projects.configuring.subscribe
def _keep_encoder(session: Session, access: Access, changed: Json) -> None:
    if "encoder" in changed and TreeSettings.from_project(access.project).encoder:
        unscored = select(Arm.study_id).join(StudyBatch, StudyBatch.project_id == Arm.project_id)
        unscored = unscored.where(StudyBatch.finished_at.is_not(None), StudyBatch.evaluated_at.is_(None))
        begun = Study.state.in_(("starting", *UNDER_WAY)) | (
            (Study.state == "ended") & Study.id.in_(unscored)
        )
        for study in session.scalars(select(Study).filter_by(project_id=access.project.id).where(begun)):
            if study.design["model"] == "encoder":
                raise UserError(
                    f"The study “{study.name}” uses this encoder. It stays until the study has ended "
                    "and its models are scored."
                )


@unpacking.arrived.subscribe
def _go_on(session: Session, project: Project) -> None:
    """Resume the jobs of studies: an arm needs its model, and somebody may just have asked to be erased."""
    jobs.request(session, "round" if project.parent_id else "study erasure", project.id)


@updates.snapshot_lost.subscribe
def _train_arm(session: Session, access: Access) -> None:
    jobs.request(session, "round", access.project.id)
