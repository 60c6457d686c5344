"""Studies, for the researcher who runs them."""

from io import BytesIO
from typing import Literal

from apiflask import APIBlueprint
from flask import Response, send_file
from pydantic import BaseModel, Field

from treegloss.evaluation.reports.report import Report
from treegloss.services.permissions import Access, Permission
from treegloss.services.studies import leaving, management, overview, plans, reporting
from treegloss.services.studies.overview import StudyDetails, StudyEntry
from treegloss.services.studies.plans import StudyPlan
from treegloss.web.guard import requires
from treegloss.web.schemas import Body

bp = APIBlueprint("studies_api", __name__, url_prefix="/api/projects/<int:project_id>/studies", tag="Studies")

_ZIP: dict = {200: {"description": "A ZIP file", "content": {"application/zip": {}}}}


class Studies(BaseModel):
    studies: list[StudyEntry]


class StudyChange(Body):
    action: Literal["start", "pause", "resume", "end", "retry"]


class StudyInvitation(Body):
    participants: plans.Names


class StudyWithdrawal(Body):
    erase: bool = Field(default=False, description="Also remove all that the participant did, for good")


def report_files(report: Report, study_id: int) -> Response:
    return send_file(
        BytesIO(report.zipped()), as_attachment=True, download_name=f"study-{study_id}-report.zip"
    )


@bp.get("")
@requires(Permission.RESEARCH)
@bp.output(Studies)
def index(access: Access) -> Studies:
    """The project's studies, the latest first."""
    return Studies(studies=overview.listed(access))


@bp.post("")
@requires(Permission.RESEARCH)
@bp.input(StudyPlan)
@bp.output(StudyDetails, status_code=201)
def create(access: Access, json_data: StudyPlan) -> StudyDetails:
    """Plan a study. It is a draft until it is started."""
    return overview.details(access, management.save(access, json_data))


@bp.get("/<int:study_id>")
@requires(Permission.RESEARCH)
@bp.output(StudyDetails)
def show(access: Access, study_id: int) -> StudyDetails:
    """A study's design, and how far each participant has come."""
    return overview.details(access, study_id)


@bp.put("/<int:study_id>")
@requires(Permission.RESEARCH)
@bp.input(StudyPlan)
@bp.output(StudyDetails)
def revise(access: Access, study_id: int, json_data: StudyPlan) -> StudyDetails:
    """Change the plan of a draft."""
    return overview.details(access, management.save(access, json_data, study_id))


@bp.delete("/<int:study_id>")
@requires(Permission.RESEARCH)
@bp.doc(responses=[204])
def delete(access: Access, study_id: int) -> tuple[str, int]:
    """Delete a study that is not under way, with all that its participants did."""
    management.remove(access, study_id)
    return "", 204


@bp.post("/<int:study_id>/state")
@requires(Permission.RESEARCH)
@bp.input(StudyChange)
@bp.output(StudyDetails)
def change(access: Access, study_id: int, json_data: StudyChange) -> StudyDetails:
    """Start, pause, resume or end a study, or retry its failed jobs. Starting takes a moment."""
    management.change(access, study_id, json_data.action)
    return overview.details(access, study_id)


@bp.post("/<int:study_id>/participants")
@requires(Permission.RESEARCH)
@bp.input(StudyInvitation)
@bp.output(StudyDetails)
def invite(access: Access, study_id: int, json_data: StudyInvitation) -> StudyDetails:
    """Invite more people to a study that is under way."""
    management.invite(access, study_id, json_data.participants)
    return overview.details(access, study_id)


@bp.post("/<int:study_id>/participants/<int:number>/withdraw")
@requires(Permission.RESEARCH)
@bp.input(StudyWithdrawal)
@bp.output(StudyDetails)
def withdraw(access: Access, study_id: int, number: int, json_data: StudyWithdrawal) -> StudyDetails:
    """Take a participant out of a study."""
    leaving.remove(access, study_id, number, json_data.erase)
    return overview.details(access, study_id)


@bp.get("/<int:study_id>/report")
@requires(Permission.RESEARCH)
@bp.output(Report)
def report(access: Access, study_id: int) -> Report:
    """Learning curves and tables of all work so far. If there is new work, this takes some seconds."""
    return reporting.current(access, study_id)


@bp.get("/<int:study_id>/report.zip")
@requires(Permission.RESEARCH)
@bp.doc(responses=_ZIP)
def files(access: Access, study_id: int) -> Response:
    """The same as files: JSON, a CSV file a table, and an SVG file a figure."""
    return report_files(reporting.current(access, study_id), study_id)
