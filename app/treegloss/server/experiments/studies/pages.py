"""The pages of a study: the researcher's, and the participant's way from consent through the batches."""

from itertools import chain
from typing import Any

from flask import Response, render_template, request
from flask.typing import ResponseReturnValue
from markupsafe import Markup

from treegloss.errors import UserError
from treegloss.evaluation.design import AIDS, FACTORS, Design
from treegloss.evaluation.forecast import SECONDS_A_UNIT
from treegloss.evaluation.selection.strategies import STRATEGIES
from treegloss.formats.io import markdown
from treegloss.server.experiments.studies import (
    api,
    forecasts,
    gate,
    labels,
    leaving,
    management,
    overview,
    participation,
    plans,
    questionnaires,
)
from treegloss.server.experiments.studies.participation import Participation
from treegloss.server.experiments.studies.plans import StudyPlan
from treegloss.server.experiments.studies.report import reporting
from treegloss.server.experiments.studies.work import CLOCKS
from treegloss.server.platform import Access, Database, Permission
from treegloss.server.platform.tables import User
from treegloss.server.platform.web import Pages, forms, go_to
from treegloss.server.projects import guidelines

pages = Pages("studies")
pages.blueprint.before_app_request(gate.check)
pages.blueprint.app_context_processor(gate.context)


LISTS = ("selections", "participants", "between")
LEVELS = ("suggestions", *AIDS)
OCCASIONS = {"start": "At the start", "batch": "After each batch", "end": "At the end"}


def _sent(sources: list[plans.Source]) -> StudyPlan:
    form = request.form
    lines = (questionnaires.from_lines(form.get(f"questions-{when}", ""), when) for when in OCCASIONS)
    fields: dict[str, Any] = (
        {name: form.get(name, "") for name in ("name", "consent")}
        | {"model": form.get(f"model-{labels.task_of(form.get('labels', ''))}", "")}
        | {"questions": list(chain.from_iterable(lines))}
        | {name: form.getlist(name) for name in LISTS}
        | {name: [value == "true" for value in form.getlist(name)] for name in LEVELS}
        | {
            part: [one.id for one in sources if form.get(f"document-{one.id}") == part]
            for part in plans.PARTS
        }
    )
    return forms.filled(StudyPlan, **fields)


def _proposal(sources: list[plans.Source], people: list[plans.Candidate]) -> dict[str, Any]:
    """A small study on whatever is annotated."""
    analysed = [one for one in sources if one.analysed] or sources
    pool = [one.id for one in analysed if one.purpose != "reference"] or [one.id for one in analysed]
    return Design(selections=["random", "uncertainty"], rounds=5, material="separate").model_dump() | {
        "name": "",
        "consent": render_template("experiments/studies/consent.md"),
        "participants": [one.user.name for one in people if not one.obstacle][:2],
        "seed": [],
        "pool": pool,
        "test": [one.id for one in analysed if one.id not in pool],
    }


@pages.get("/studies", Permission.RESEARCH)
def index(access: Access) -> str:
    studies = overview.listed(access)
    sources, people = ([], []) if studies else plans.options(access)
    return render_template("experiments/studies/index.html", studies=studies, sources=sources, people=people)


@pages.form(("/studies/new", "/studies/<int:study_id>/plan"), Permission.RESEARCH)
def form(access: Access, study_id: int | None = None) -> ResponseReturnValue:
    sources, people = plans.options(access)
    values = (
        _proposal(sources, people) if study_id is None else management.plan_of(access, study_id).model_dump()
    )
    if request.method == "POST":
        return go_to("studies.show", study_id=management.save(access, _sent(sources), study_id))
    kinds = labels.choices(access.project)
    return render_template(
        "experiments/studies/form.html",
        study_id=study_id,
        values=values,
        sources=sources,
        people=people,
        kinds=kinds,
        models={labels.task_of(name): labels.models(name) for name in kinds.choices},
        strategies=STRATEGIES,
        paper=plans.paper(access.project),
        factors=FACTORS,
        occasions=OCCASIONS,
    )


@pages.post("/studies/outlook", Permission.RESEARCH)
def outlook(access: Access) -> str:
    """The part of the form that adds up the design."""
    try:
        found = forecasts.of_plan(access, _sent(plans.options(access)[0]))
    except UserError as error:
        return render_template("experiments/studies/outlook.html", problem=str(error))
    unit = labels.unit(found.plan.labels).removesuffix("s")
    return render_template(
        "experiments/studies/outlook.html",
        **found._asdict(),
        factors=FACTORS,
        unit=unit,
        usual_pace=SECONDS_A_UNIT,
    )


def _described(access: Access, study_id: int) -> dict[str, Any]:
    study = overview.details(access, study_id)
    design = study.design
    return {
        "study": study,
        "strategies": STRATEGIES,
        "factors": FACTORS,
        "occasions": OCCASIONS,
        "kind": labels.KINDS[design.labels].title,
        "model": labels.models(design.labels).choices[design.model].title,
    }


@pages.get("/studies/<int:study_id>", Permission.RESEARCH)
def show(access: Access, study_id: int) -> str:
    described = _described(access, study_id)
    invited = {one.name for one in described["study"].participants}
    sources, people = plans.options(access)
    others = [one.user for one in people if not one.obstacle and one.user.name not in invited]
    return render_template(
        "experiments/studies/show.html",
        others=others,
        document_names={one.id: one.name for one in sources},
        has_guidelines=bool(guidelines.get(access).text.strip()),
        **described,
    )


@pages.get("/studies/<int:study_id>/state", Permission.RESEARCH)
def state(access: Access, study_id: int) -> str:
    """The part of the page that refreshes itself."""
    return render_template("experiments/studies/state.html", study=overview.details(access, study_id))


@pages.post("/studies/<int:study_id>", Permission.RESEARCH)
def act(access: Access, study_id: int) -> ResponseReturnValue:
    action = request.form.get("action", "")
    if action == "delete":
        management.remove(access, study_id)
        return go_to("studies.index", "Deleted the study.")
    if action == "invite":
        management.invite(access, study_id, request.form.getlist("participants"))
    elif action == "describe":
        people = overview.details(access, study_id).participants
        sent = {one.number: request.form.get(f"value-{one.number}", "") for one in people if one.name}
        if not (
            values := {
                number: value for number, value in sent.items() if value.strip() or "clear" in request.form
            }
        ):
            raise UserError("Give at least one participant a value.")
        management.describe(access, study_id, request.form.get("attribute", ""), values)
    else:
        management.change(access, study_id, action)
    return go_to("studies.show", study_id=study_id)


@pages.post("/studies/<int:study_id>/participants/<int:number>", Permission.RESEARCH)
def withdraw(access: Access, study_id: int, number: int) -> ResponseReturnValue:
    leaving.remove(access, study_id, number, erase="erase" in request.form)
    return go_to("studies.show", study_id=study_id)


@pages.get("/studies/<int:study_id>/report", Permission.RESEARCH)
def report(access: Access, study_id: int) -> ResponseReturnValue:
    study = overview.details(access, study_id)
    if not study.started_at:
        return go_to("studies.show", study_id=study_id)
    clock = forms.asked(api.Timed).clock
    kept = reporting.request(access, study_id, clock)
    return render_template(
        "experiments/studies/report.html", study=study, kept=kept, clock=clock, clocks=CLOCKS
    )


@pages.get("/studies/<int:study_id>/report/state", Permission.RESEARCH)
def report_state(access: Access, study_id: int) -> str:
    """The report, while a job builds it. That of an ended study follows its last evaluations by itself."""
    clock = forms.asked(api.Timed).clock
    study, kept = overview.details(access, study_id), reporting.kept(access, study_id, clock)
    if study.state == "ended" and not study.is_busy and not kept.job:
        kept = reporting.request(access, study_id, clock)
    return render_template("experiments/studies/findings.html", study=study, kept=kept, clock=clock)


@pages.get("/studies/<int:study_id>/report.zip", Permission.RESEARCH)
def files(access: Access, study_id: int) -> Response:
    return api.files(access, study_id, forms.asked(api.Timed))


@pages.template_global
def project_studies(access: Access) -> list[overview.StudySummary]:
    return overview.listed(access) if access.can(Permission.RESEARCH) else []


@pages.template_global
def my_studies(db: Database, user: User, project_id: int | None = None) -> list[Participation]:
    return participation.of_user(db, user, project_id)


@pages.blueprint.app_template_filter()
def consent_text(text: str) -> Markup:
    return Markup(markdown.render(text).html)


@pages.get("/take-part/<int:study_id>", Permission.VIEW)
def take_part(access: Access, study_id: int) -> str:
    standing = participation.standing(access, study_id)
    return render_template(
        "experiments/studies/participant.html",
        standing=standing,
        has_guidelines=bool(guidelines.get(access).text.strip()),
    )


@pages.get("/take-part/<int:study_id>/state", Permission.VIEW)
def standing(access: Access, study_id: int) -> str:
    """The card that refreshes itself."""
    return render_template("experiments/studies/next.html", standing=participation.standing(access, study_id))


@pages.post("/take-part/<int:study_id>", Permission.VIEW)
def act_as_participant(access: Access, study_id: int) -> ResponseReturnValue:
    match request.form.get("action"):
        case "consent":
            if "agreed" not in request.form:
                raise UserError("To take part, tick the box to say that you agree.")
            participation.consent(access, study_id)
        case "answer":
            count = min(forms.number_in(request.form, "count") or 0, 100)
            answers = [request.form.get(f"answer-{number}", "") for number in range(count)]
            participation.answer(access, study_id, request.form.get("occasion", ""), answers)
        case "begin":
            return go_to("workspace.annotate", project_id=participation.begin(access, study_id))
        case "withdraw" | "erase" as action:
            participation.withdraw(access, study_id, erase=action == "erase")
            erased = " All that you did in it is being erased." * (action == "erase")
            return go_to("activity.overview", f"You are not taking part in the study.{erased}")
    return go_to("studies.take_part", study_id=study_id)
