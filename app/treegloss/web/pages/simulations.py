"""Starting simulations, and their reports."""

from apiflask import APIBlueprint
from flask import flash, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from treegloss.errors import UserError
from treegloss.evaluation.selection.strategies import STRATEGIES
from treegloss.evaluation.simulation import protocol
from treegloss.services import simulations
from treegloss.services.permissions import Access, Permission
from treegloss.web.guard import requires
from treegloss.web.pages.forms import filled

bp = APIBlueprint(
    "simulations", __name__, url_prefix="/projects/<int:project_id>/simulations", enable_openapi=False
)

_TITLES = {"models": protocol.PARSERS | protocol.TAGGERS, "labels": protocol.LABELS}


@bp.route("", methods=["GET", "POST"])
@requires(Permission.RESEARCH)
def index(access: Access) -> ResponseReturnValue:
    if request.method == "POST":
        chosen = request.form.getlist("strategies")
        if not chosen:
            raise UserError("Choose the strategies to compare.")
        simulations.submit(access, filled(simulations.Request, strategies=chosen))
        return redirect(url_for(".index", project_id=access.project.id))
    has_trees = access.project.task == "trees"
    return render_template(
        "simulations/index.html",
        values=simulations.defaults(access).model_dump(),
        fields=simulations.Request.model_fields,
        strategies=STRATEGIES,
        sources=simulations.sources(access),
        offered={
            "labels": protocol.labels_for(has_trees),
            "models": _TITLES["models"] if has_trees else protocol.TAGGERS,
        },
        jobs=simulations.recent(access),
        titles=_TITLES,
    )


@bp.get("/list")
@requires(Permission.RESEARCH)
def listing(access: Access) -> str:
    return render_template("simulations/list.html", jobs=simulations.recent(access), titles=_TITLES)


@bp.get("/<int:job_id>")
@requires(Permission.RESEARCH)
def show(access: Access, job_id: int) -> ResponseReturnValue:
    job = simulations.get(access, job_id)
    if job.state != "done":
        return redirect(url_for(".index", project_id=access.project.id))
    outcome = simulations.outcome(access, job_id)
    return render_template(
        "simulations/show.html", job=job, outcome=outcome, report=outcome.report, titles=_TITLES
    )


@bp.post("/<int:job_id>/delete")
@requires(Permission.RESEARCH)
def delete(access: Access, job_id: int) -> ResponseReturnValue:
    simulations.delete(access, job_id)
    flash(f"Simulation {job_id} is deleted.", "ok")
    return redirect(url_for(".index", project_id=access.project.id))
