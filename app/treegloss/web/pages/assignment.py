"""The page on which a manager shares out work."""

from apiflask import APIBlueprint
from flask import flash, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from treegloss.services import batches, checks, plans, progress, projects, versions
from treegloss.services.permissions import ROLES, Access, Permission
from treegloss.web.guard import requires
from treegloss.web.pages.forms import confirm, filled

bp = APIBlueprint(
    "assignment", __name__, url_prefix="/projects/<int:project_id>/assignment", enable_openapi=False
)


@bp.get("")
@requires(Permission.MANAGE)
def index(access: Access) -> str:
    documents = [row for row in progress.documents(access) if row["document"].is_visible]
    members = projects.members(access)
    return render_template(
        "assignment/index.html",
        plan=plans.of(access.project),
        batches=batches.listed(access),
        stuck=versions.waiting(access).total(),
        texts=[row["document"] for row in documents],
        references=plans.references(access),
        people=[m.user for m in members if Permission.ANNOTATE in ROLES[m.role] and m.user.is_active],
        marks=checks.by_person(access),
    )


@bp.post("")
@requires(Permission.MANAGE)
def change(access: Access) -> ResponseReturnValue:
    plans.change(access, filled(plans.Plan))
    return _done(access, "Saved. It holds for the sentences that nobody has begun.")


@bp.post("/batches")
@requires(Permission.MANAGE)
def create_batch(access: Access) -> ResponseReturnValue:
    order = filled(batches.Order, users=request.form.getlist("users"))
    if warning := batches.warning(access, order):
        confirm(warning)
    batch = batches.create(access, order)
    return _done(access, f"The batch “{batch.name}” is in its annotators' queues.")


@bp.post("/batches/<int:batch_id>")
@requires(Permission.MANAGE)
def change_batch(access: Access, batch_id: int) -> ResponseReturnValue:
    if "dissolve" in request.form:
        batches.dissolve(access, batch_id)
        return _done(access, "The batch is dissolved. What was left of it is in the queue again.")
    batches.reassign(access, batch_id, request.form.getlist("users", type=int))
    return _done(access, "The batch is kept for these people.")


@bp.post("/stop-waiting")
@requires(Permission.MANAGE)
def stop_waiting(access: Access) -> ResponseReturnValue:
    outcome = versions.outcome(versions.waiting(access), is_done=False)
    confirm(f"{outcome} A version that was sent back counts as it was. Drafts are kept.")
    return _done(access, versions.outcome(versions.stop_waiting(access), is_done=True))


def _done(access: Access, message: str) -> ResponseReturnValue:
    flash(message, "ok")
    return redirect(url_for(".index", project_id=access.project.id))
