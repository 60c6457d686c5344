"""Simulations of active learning. Each is a job: ask for one, then ask how it is doing."""

from datetime import datetime

from flask import Response
from pydantic import Field

from treegloss.evaluation.simulation.outcome import Outcome
from treegloss.server.experiments.simulations import simulations
from treegloss.server.platform import Access, Json, Permission
from treegloss.server.platform.tables import Job
from treegloss.server.platform.web import Api
from treegloss.server.platform.web.files import attachment
from treegloss.server.platform.web.schemas import JobState

api = Api("simulations")


class SimulationJob(JobState):
    params: Json = Field(description="The request, as the release that ran it stored it")
    created_at: datetime


def _state(job: Job) -> SimulationJob:
    return SimulationJob.from_job(job, "simulations_api.show")


@api.get("/simulations", Permission.RESEARCH, key="simulations")
def index(access: Access) -> list[SimulationJob]:
    """The project's simulations, the latest first."""
    return list(map(_state, simulations.recent(access)))


@api.post("/simulations", Permission.RESEARCH)
def start(access: Access, body: simulations.SimulationRequest) -> SimulationJob:
    """Simulate active learning on the project's annotated sentences."""
    return _state(simulations.submit(access, body))


@api.get("/simulations/<int:job_id>", Permission.RESEARCH)
def show(access: Access, job_id: int) -> SimulationJob:
    """How a simulation is doing."""
    return _state(simulations.get(access, job_id))


@api.delete("/simulations/<int:job_id>", Permission.RESEARCH)
def delete(access: Access, job_id: int) -> None:
    """Delete a simulation, and stop it if it is running."""
    simulations.delete(access, job_id)


@api.get("/simulations/<int:job_id>/report", Permission.RESEARCH)
def report(access: Access, job_id: int) -> Outcome:
    """The curves, fits and comparisons of a finished simulation."""
    return simulations.outcome(access, job_id)


@api.get("/simulations/<int:job_id>/files", Permission.RESEARCH, file="application/zip")
def download(access: Access, job_id: int) -> Response:
    """The same as a ZIP file of CSV, JSON and SVG."""
    content = simulations.outcome(access, job_id).zipped()
    return attachment([content], f"{access.project.name} simulation {job_id}.zip", "application/zip")
