"""A participant's page: the invitation and its consent text, and then the way from batch to batch."""

from apiflask import APIBlueprint
from flask import flash, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue
from markupsafe import Markup

from treegloss.errors import UserError
from treegloss.formats.io import markdown
from treegloss.services import guidelines
from treegloss.services.permissions import Access, Permission
from treegloss.services.studies import participation
from treegloss.services.studies.participation import Standing
from treegloss.web import guard, study_gate
from treegloss.web.guard import requires

bp = APIBlueprint("participant", __name__, enable_openapi=False)
bp.before_app_request(study_gate.check)
bp.app_context_processor(study_gate.context)

PAGE = "/projects/<int:project_id>/take-part/<int:study_id>"


@bp.app_template_global()
def my_studies(project_id: int | None = None) -> list[Standing]:
    return participation.of_user(guard.site(), guard.user(), project_id)


@bp.app_template_filter()
def consent_text(text: str) -> Markup:
    return Markup(markdown.render(text).html)


@bp.get(PAGE)
@requires(Permission.VIEW)
def show(access: Access, study_id: int) -> str:
    standing = participation.standing(access, study_id)
    return render_template(
        "studies/participant.html",
        standing=standing,
        has_guidelines=bool(guidelines.get(access)["text"].strip()),
    )


@bp.get(f"{PAGE}/state")
@requires(Permission.VIEW)
def state(access: Access, study_id: int) -> str:
    """The card that refreshes itself."""
    return render_template("studies/next.html", standing=participation.standing(access, study_id))


@bp.post(PAGE)
@requires(Permission.VIEW)
def act(access: Access, study_id: int) -> ResponseReturnValue:
    match request.form.get("action"):
        case "consent":
            if "agreed" not in request.form:
                raise UserError("To take part, tick the box to say that you agree.")
            participation.consent(access, study_id)
        case "begin":
            return redirect(url_for("workspace.page", project_id=participation.begin(access, study_id)))
        case "withdraw" | "erase" as action:
            participation.withdraw(access, study_id, erase=action == "erase")
            erased = " All that you did in it is being erased." * (action == "erase")
            flash(f"You are not taking part in the study.{erased}", "ok")
            return redirect(url_for("projects.overview", project_id=access.project.id))
    return redirect(url_for("participant.show", project_id=access.project.id, study_id=study_id))
