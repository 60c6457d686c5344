"""Simulations of active learning. Each is a job: ask for one, then ask how it is doing."""

from datetime import datetime

from apiflask import APIBlueprint
from flask import Response, url_for

from treegloss.evaluation.simulation.outcome import Outcome
from treegloss.services import simulations
from treegloss.services.permissions import Access, Permission
from treegloss.store.tables import Job, Json
from treegloss.web.api.files import attachment
from treegloss.web.guard import requires
from treegloss.web.schemas import Row
from treegloss.web.transfers import JobState, job_state

bp = APIBlueprint(
    "simulation_api", __name__, url_prefix="/api/projects/<int:project_id>/simulations", tag="Simulations"
)


class SimulationRequest(simulations.Request):
    """The defaults are the protocol of Baldridge and Palmer (2009)."""


class SimulationJob(JobState):
    params: Json
    created_at: datetime


class SimulationJobs(Row):
    simulations: list[SimulationJob]


def _state(job: Job) -> Json:
    url = url_for(".show", project_id=job.project_id, job_id=job.id)
    return job_state(job, url) | {"params": job.params, "created_at": job.created_at}


@bp.get("")
@requires(Permission.RESEARCH)
@bp.output(SimulationJobs)
def index(access: Access) -> Json:
    """The project's simulations, the latest first."""
    return {"simulations": list(map(_state, simulations.recent(access)))}


@bp.post("")
@requires(Permission.RESEARCH)
@bp.input(SimulationRequest)
@bp.output(SimulationJob)
def start(access: Access, json_data: SimulationRequest) -> Json:
    """Simulate active learning on the project's annotated sentences."""
    return _state(simulations.submit(access, json_data))


@bp.get("/<int:job_id>")
@requires(Permission.RESEARCH)
@bp.output(SimulationJob)
def show(access: Access, job_id: int) -> Json:
    """How a simulation is doing."""
    return _state(simulations.get(access, job_id))


@bp.delete("/<int:job_id>")
@requires(Permission.RESEARCH)
@bp.output({}, status_code=204)
def delete(access: Access, job_id: int) -> str:
    """Delete a simulation, and stop it if it is running."""
    simulations.delete(access, job_id)
    return ""


@bp.get("/<int:job_id>/report")
@requires(Permission.RESEARCH)
@bp.output(Outcome)
def report(access: Access, job_id: int) -> Outcome:
    """The curves, fits and comparisons of a finished simulation."""
    return simulations.outcome(access, job_id)


@bp.get("/<int:job_id>/files")
@requires(Permission.RESEARCH)
def download(access: Access, job_id: int) -> Response:
    """The same as a ZIP file of CSV, JSON and SVG."""
    content = simulations.outcome(access, job_id).zipped()
    return attachment([content], f"{access.project.name} simulation {job_id}.zip", "application/zip")
