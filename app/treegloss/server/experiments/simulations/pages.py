"""Starting simulations, and their reports."""

from flask import render_template, request
from flask.typing import ResponseReturnValue

from treegloss.errors import UserError
from treegloss.evaluation.selection.strategies import STRATEGIES
from treegloss.evaluation.simulation import protocol
from treegloss.server.experiments.simulations import simulations
from treegloss.server.platform import Access, Permission
from treegloss.server.platform.web import Pages, forms, go_to

pages = Pages("simulations")


_TITLES = {"models": protocol.PARSERS | protocol.TAGGERS, "labels": protocol.LABELS}


@pages.form("/simulations", Permission.RESEARCH)
def index(access: Access) -> ResponseReturnValue:
    if request.method == "POST":
        chosen = request.form.getlist("strategies")
        if not chosen:
            raise UserError("Choose the strategies to compare.")
        simulations.submit(access, forms.filled(simulations.SimulationRequest, strategies=chosen))
        return go_to("simulations.index")
    has_trees = access.project.task == "trees"
    return render_template(
        "experiments/simulations/index.html",
        values=simulations.defaults(access).model_dump(),
        fields=simulations.SimulationRequest.model_fields,
        strategies=STRATEGIES,
        sources=simulations.sources(access),
        offered={
            "labels": protocol.labels_for(has_trees),
            "models": _TITLES["models"] if has_trees else protocol.TAGGERS,
        },
        jobs=simulations.recent(access),
        titles=_TITLES,
    )


@pages.get("/simulations/list", Permission.RESEARCH)
def listing(access: Access) -> str:
    return render_template(
        "experiments/simulations/list.html", jobs=simulations.recent(access), titles=_TITLES
    )


@pages.get("/simulations/<int:job_id>", Permission.RESEARCH)
def show(access: Access, job_id: int) -> ResponseReturnValue:
    job = simulations.get(access, job_id)
    if job.state != "done":
        return go_to("simulations.index")
    outcome = simulations.outcome(access, job_id)
    return render_template(
        "experiments/simulations/show.html", job=job, outcome=outcome, report=outcome.report, titles=_TITLES
    )


@pages.post("/simulations/<int:job_id>/delete", Permission.RESEARCH)
def delete(access: Access, job_id: int) -> ResponseReturnValue:
    simulations.delete(access, job_id)
    return go_to("simulations.index", f"Simulation {job_id} is deleted.")
