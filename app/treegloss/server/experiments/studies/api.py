"""Studies, for the researcher who runs them and for their participants."""

from typing import Annotated, Literal

from flask import Response
from pydantic import BaseModel, Field

from treegloss.evaluation.reports.report import Report
from treegloss.server.experiments.studies import (
    leaving,
    management,
    overview,
    participation,
    plans,
)
from treegloss.server.experiments.studies.overview import StudyDetails, StudySummary
from treegloss.server.experiments.studies.participation import Participation
from treegloss.server.experiments.studies.plans import StudyPlan
from treegloss.server.experiments.studies.report import reporting
from treegloss.server.experiments.studies.work import Clock
from treegloss.server.platform import Access, Permission
from treegloss.server.platform.tables import User
from treegloss.server.platform.web import Api, Body
from treegloss.server.platform.web.files import attachment

api = Api("studies")


class StudyChange(Body):
    action: Literal["start", "pause", "resume", "end", "retry"]


class StudyInvitation(Body):
    participants: plans.Names


class StudyAttribute(Body):
    name: str = Field(max_length=200, description="Such as expertise")
    values: dict[int, Annotated[str, Field(max_length=200)]] = Field(
        description="By the participants' numbers"
    )


class StudyAnswers(Body):
    occasion: str = Field(max_length=20)
    answers: list[str] = Field(max_length=30, description="One for each question, empty to pass over it")


class Timed(BaseModel):
    clock: Clock = "active"


class StudyWithdrawal(Body):
    erase: bool = Field(default=False, description="Also remove all that the participant did, for good")


@api.get("/studies", Permission.RESEARCH, key="studies")
def index(access: Access) -> list[StudySummary]:
    """The project's studies, the latest first."""
    return overview.listed(access)


@api.post("/studies", Permission.RESEARCH, status=201)
def create(access: Access, body: StudyPlan) -> StudyDetails:
    """Plan a study. It is a draft until it is started."""
    return overview.details(access, management.save(access, body))


@api.get("/studies/<int:study_id>", Permission.RESEARCH)
def show(access: Access, study_id: int) -> StudyDetails:
    """A study's design, and how far each participant has come."""
    return overview.details(access, study_id)


@api.put("/studies/<int:study_id>", Permission.RESEARCH)
def revise(access: Access, study_id: int, body: StudyPlan) -> StudyDetails:
    """Change the plan of a draft."""
    return overview.details(access, management.save(access, body, study_id))


@api.delete("/studies/<int:study_id>", Permission.RESEARCH)
def delete(access: Access, study_id: int) -> None:
    """Delete a study that is not under way, with all that its participants did."""
    management.remove(access, study_id)


@api.post("/studies/<int:study_id>/state", Permission.RESEARCH)
def change(access: Access, study_id: int, body: StudyChange) -> StudyDetails:
    """Start, pause, resume or end a study, or retry its failed jobs. Starting takes a moment."""
    management.change(access, study_id, body.action)
    return overview.details(access, study_id)


@api.post("/studies/<int:study_id>/participants", Permission.RESEARCH)
def invite(access: Access, study_id: int, body: StudyInvitation) -> StudyDetails:
    """Invite more people to a study that is under way."""
    management.invite(access, study_id, body.participants)
    return overview.details(access, study_id)


@api.post("/studies/<int:study_id>/participants/<int:number>/withdraw", Permission.RESEARCH)
def withdraw(access: Access, study_id: int, number: int, body: StudyWithdrawal) -> StudyDetails:
    """Take a participant out of a study."""
    leaving.remove(access, study_id, number, body.erase)
    return overview.details(access, study_id)


@api.put("/studies/<int:study_id>/attributes", Permission.RESEARCH)
def describe(access: Access, study_id: int, body: StudyAttribute) -> StudyDetails:
    """Give participants an attribute, by which the report compares them."""
    management.describe(access, study_id, body.name, body.values)
    return overview.details(access, study_id)


@api.get("/studies/<int:study_id>/report", Permission.RESEARCH)
def report(access: Access, study_id: int, query: Timed) -> Report:
    """Learning curves and tables of all work so far. If there is new work, this takes some seconds."""
    return reporting.bring_up_to_date(access, study_id, query.clock)


@api.get("/studies/<int:study_id>/report.zip", Permission.RESEARCH, file="application/zip")
def files(access: Access, study_id: int, query: Timed) -> Response:
    """The same as files, with the participants' annotations: JSON, CSV for tables, and SVG for figures."""
    content = reporting.zipped(access, study_id, query.clock)
    return attachment([content], f"study-{study_id}-report.zip", "application/zip")


@api.get("/participation", Permission.VIEW, key="studies")
def my_studies(access: Access, user: User) -> list[Participation]:
    """The project's studies that I am invited to, or have worked in."""
    return participation.of_user(access.db, user, access.project.id)


@api.get("/participation/<int:study_id>", Permission.VIEW)
def show_standing(access: Access, study_id: int) -> Participation:
    """The consent text, my progress, and what comes next."""
    return participation.standing(access, study_id)


@api.post("/participation/<int:study_id>/consent", Permission.ANNOTATE)
def consent(access: Access, study_id: int) -> Participation:
    """Agree to take part."""
    participation.consent(access, study_id)
    return participation.standing(access, study_id)


@api.post("/participation/<int:study_id>/begin", Permission.ANNOTATE)
def begin(access: Access, study_id: int) -> Participation:
    """Open my next batch. Annotate it through the usual routes, with `workspace` as the project."""
    participation.begin(access, study_id)
    return participation.standing(access, study_id)


@api.post("/participation/<int:study_id>/answers", Permission.VIEW)
def answer(access: Access, study_id: int, body: StudyAnswers) -> Participation:
    """Answer the questions that are due."""
    participation.answer(access, study_id, body.occasion, body.answers)
    return participation.standing(access, study_id)


@api.post("/participation/<int:study_id>/withdraw", Permission.VIEW)
def leave(access: Access, study_id: int, body: StudyWithdrawal) -> None:
    """Decline the invitation or stop taking part, for good."""
    participation.withdraw(access, study_id, body.erase)
