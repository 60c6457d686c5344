"""The researcher's pages: a project's studies, the form, a study's progress and its report."""

from typing import Any

from apiflask import APIBlueprint
from flask import Response, flash, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from treegloss.evaluation.design import Design
from treegloss.evaluation.selection.strategies import STRATEGIES
from treegloss.services import guidelines
from treegloss.services.permissions import Access, Permission
from treegloss.services.studies import labels, leaving, management, overview, plans, reporting
from treegloss.services.studies.plans import StudyPlan
from treegloss.web.api.studies import report_files
from treegloss.web.guard import requires
from treegloss.web.pages.forms import filled

bp = APIBlueprint("studies", __name__, url_prefix="/projects/<int:project_id>/studies", enable_openapi=False)

LISTS = ("selections", "participants")
LEVELS = ("suggestions", "navigation", "reprediction")


def _to(access: Access, study_id: int) -> ResponseReturnValue:
    return redirect(url_for("studies.show", project_id=access.project.id, study_id=study_id))


def _ticked(sources: list[plans.Source]) -> dict[str, Any]:
    """The fields of the form that hold lists."""
    form = request.form
    return (
        {name: form.getlist(name) for name in LISTS}
        | {name: [value == "true" for value in form.getlist(name)] for name in LEVELS}
        | {
            part: [one.id for one in sources if form.get(f"document-{one.id}") == part]
            for part in plans.PARTS
        }
    )


def _proposal(sources: list[plans.Source], people: list[plans.Candidate]) -> dict[str, Any]:
    """A small study on whatever is annotated."""
    analysed = [one for one in sources if one.analysed] or sources
    pool = [one.id for one in analysed if one.purpose != "reference"] or [one.id for one in analysed]
    return Design(selections=["random", "uncertainty"], rounds=5).model_dump() | {
        "name": "",
        "consent": render_template("studies/consent.md"),
        "participants": [one.user.name for one in people if not one.obstacle][:2],
        "seed": [],
        "pool": pool,
        "test": [one.id for one in analysed if one.id not in pool],
    }


@bp.get("")
@requires(Permission.RESEARCH)
def index(access: Access) -> str:
    studies = overview.listed(access)
    sources, people = ([], []) if studies else plans.options(access)
    return render_template("studies/index.html", studies=studies, sources=sources, people=people)


@bp.route("/new", methods=["GET", "POST"])
@bp.route("/<int:study_id>/plan", methods=["GET", "POST"])
@requires(Permission.RESEARCH)
def form(access: Access, study_id: int | None = None) -> ResponseReturnValue:
    sources, people = plans.options(access)
    values = (
        _proposal(sources, people) if study_id is None else management.plan_of(access, study_id).model_dump()
    )
    if request.method == "POST":
        texts = {name: request.form.get(name, "") for name in ("name", "consent")}
        model = request.form.get(f"model-{labels.task_of(request.form.get('labels', ''))}", "")
        given = texts | _ticked(sources) | {"model": model}
        return _to(access, management.save(access, filled(StudyPlan, **given), study_id))
    kinds = labels.choices(access.project)
    return render_template(
        "studies/form.html",
        study_id=study_id,
        values=values,
        sources=sources,
        people=people,
        kinds=kinds,
        models={labels.task_of(name): labels.models(name) for name in kinds.choices},
        strategies=STRATEGIES,
        paper=plans.paper(access.project),
    )


def _described(access: Access, study_id: int) -> dict[str, Any]:
    study = overview.details(access, study_id)
    design = study.design
    return {
        "study": study,
        "strategies": STRATEGIES,
        "kind": labels.title(design.labels),
        "model": labels.models(design.labels).choices[design.model].title,
    }


@bp.get("/<int:study_id>")
@requires(Permission.RESEARCH)
def show(access: Access, study_id: int) -> str:
    described = _described(access, study_id)
    invited = {one.name for one in described["study"].participants}
    sources, people = plans.options(access)
    others = [one.user for one in people if not one.obstacle and one.user.name not in invited]
    return render_template(
        "studies/show.html",
        others=others,
        document_names={one.id: one.name for one in sources},
        has_guidelines=bool(guidelines.get(access)["text"].strip()),
        **described,
    )


@bp.get("/<int:study_id>/state")
@requires(Permission.RESEARCH)
def state(access: Access, study_id: int) -> str:
    """The part of the page that refreshes itself."""
    return render_template("studies/state.html", study=overview.details(access, study_id))


@bp.post("/<int:study_id>")
@requires(Permission.RESEARCH)
def act(access: Access, study_id: int) -> ResponseReturnValue:
    action = request.form.get("action", "")
    if action == "delete":
        management.remove(access, study_id)
        flash("Deleted the study.", "ok")
        return redirect(url_for("studies.index", project_id=access.project.id))
    if action == "invite":
        management.invite(access, study_id, request.form.getlist("participants"))
    else:
        management.change(access, study_id, action)
    return _to(access, study_id)


@bp.post("/<int:study_id>/participants/<int:number>")
@requires(Permission.RESEARCH)
def withdraw(access: Access, study_id: int, number: int) -> ResponseReturnValue:
    leaving.remove(access, study_id, number, erase="erase" in request.form)
    return _to(access, study_id)


@bp.get("/<int:study_id>/report")
@requires(Permission.RESEARCH)
def report(access: Access, study_id: int) -> ResponseReturnValue:
    study = overview.details(access, study_id)
    if not study.started_at:
        return _to(access, study_id)
    return render_template("studies/report.html", study=study, kept=reporting.request(access, study_id))


@bp.get("/<int:study_id>/report/state")
@requires(Permission.RESEARCH)
def report_state(access: Access, study_id: int) -> str:
    """The report, while a job builds it. That of an ended study follows its last evaluations by itself."""
    study, kept = overview.details(access, study_id), reporting.kept(access, study_id)
    if study.state == "ended" and not study.is_busy and not kept.job:
        kept = reporting.request(access, study_id)
    return render_template("studies/findings.html", study=study, kept=kept)


@bp.get("/<int:study_id>/report.zip")
@requires(Permission.RESEARCH)
def files(access: Access, study_id: int) -> Response:
    return report_files(reporting.current(access, study_id), study_id)
