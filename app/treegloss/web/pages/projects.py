"""The list of projects, and each project's overview, settings and members."""

from collections.abc import Callable

from apiflask import APIBlueprint
from flask import flash, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from treegloss.errors import UserError
from treegloss.services import accounts, deletion, departures, holdings, invitations, progress, projects
from treegloss.services.permissions import ROLES, Access, Permission
from treegloss.services.selection import ORDERS
from treegloss.services.studies import overview as studies
from treegloss.services.tasks import TASKS, Profile, task_named
from treegloss.store.tables import Json
from treegloss.web import guard, links
from treegloss.web.api.members import NewInvitation
from treegloss.web.guard import requires
from treegloss.web.pages.forms import filled

bp = APIBlueprint("projects", __name__, enable_openapi=False)


def _to(page: str, access: Access) -> ResponseReturnValue:
    return redirect(url_for(page, project_id=access.project.id))


def _tree_settings() -> Json:
    encoder = request.form.get("encoder", "").strip() if "use_encoder" in request.form else ""
    if "use_encoder" in request.form and not encoder:
        raise UserError("Name the encoder, or switch it off.")
    settings: Json = {"encoder": encoder}
    if upload := request.files.get("head_rules"):
        settings["head_rules"] = projects.text_setting(upload.filename or "", upload.read())
    elif "drop_head_rules" in request.form:
        settings["head_rules"] = None
    return settings


_OTHER_FIELDS: dict[str, Callable[[], Json]] = {"trees": _tree_settings}
"""What reads the fields in a task's own ``settings.html``."""


def _chosen_settings(task: str) -> Json:
    chosen = {name: request.form[name] for name in projects.choices(task) if name in request.form}
    return chosen | _OTHER_FIELDS.get(task, dict)()


def _settings_form(template: str, values: Json, **more: Json) -> ResponseReturnValue:
    values = values | {"use_encoder": bool(values.get("encoder"))}
    defaults = {task: projects.defaults(task) for task in TASKS}
    return render_template(
        template,
        values=values,
        order=projects.ORDER,
        profiles=_profiles(),
        defaults=defaults,
        days=deletion.DAYS,
        **more,
    )


def _profiles() -> dict[str, Profile]:
    return {task: task_named(task).profile for task in TASKS}


@bp.get("/")
@guard.signed_in
def index() -> str:
    accesses = projects.open_to(guard.site(), guard.user())
    cards = [(access, progress.totals(progress.documents(access))) for access in accesses]
    deleted = deletion.deleted_projects(guard.site(), guard.user())
    return render_template(
        "projects.html", cards=cards, profiles=_profiles(), deleted=deleted, deadline=deletion.deadline
    )


@bp.route("/projects/new", methods=["GET", "POST"])
@requires(Permission.ADMINISTER)
def new() -> ResponseReturnValue:
    if request.method == "POST":
        name, description = request.form.get("name", ""), request.form.get("description", "")
        task = request.form.get("kind", "trees")
        access = projects.create(guard.site(), guard.user(), name, description, _chosen_settings(task), task)
        return _to("projects.overview", access)
    values = {name: value for task in TASKS for name, value in projects.defaults(task).items()}
    return _settings_form("new_project.html", values | {"kind": "trees"})


@bp.get("/projects/<int:project_id>")
@requires(Permission.VIEW)
def overview(access: Access) -> str:
    documents = progress.documents(access, references=access.can(Permission.EXPORT))
    counts = progress.totals(documents)
    return render_template(
        "overview.html",
        documents=documents,
        counts=counts,
        studies=studies.listed(access) if access.can(Permission.RESEARCH) else [],
        model=progress.model_status(access, counts),
        annotators=progress.by_annotator(access),
        members=projects.members(access),
        order=ORDERS[access.project.settings["order"]],
    )


@bp.get("/projects/<int:project_id>/model")
@requires(Permission.VIEW)
def model(access: Access) -> str:
    """The overview's card, which refreshes itself."""
    status = progress.model_status(access, progress.totals(progress.documents(access)))
    return render_template("parts/model.html", model=status)


@bp.post("/projects/<int:project_id>/model")
@requires(Permission.MANAGE)
def train_again(access: Access) -> ResponseReturnValue:
    projects.train_again(access)
    return _to("projects.overview", access)


@bp.route("/projects/<int:project_id>/settings", methods=["GET", "POST"])
@requires(Permission.MANAGE)
def settings(access: Access) -> ResponseReturnValue:
    project = access.project
    if request.method == "POST":
        changes = _chosen_settings(project.task)
        projects.configure(access, changes, request.form.get("name", ""), request.form.get("description", ""))
        flash("Saved the settings.", "ok")
        return _to("projects.settings", access)
    values = {"name": project.name, "description": project.description, **project.settings}
    return _settings_form("settings.html", values, held=holdings.of_project(access))


@bp.post("/projects/<int:project_id>/delete")
@requires(Permission.MANAGE)
def delete(access: Access) -> ResponseReturnValue:
    project = deletion.delete_project(access, request.form.get("name", ""))
    flash(
        f"Deleted {project.name}. For {deletion.DAYS} days you can undo that, at the foot of this page.",
        "ok",
    )
    return redirect(url_for("projects.index"))


@bp.post("/deleted-projects/<int:deleted_id>/undo")
@guard.signed_in
def undelete(deleted_id: int) -> ResponseReturnValue:
    flash(f"{deletion.undelete_project(guard.site(), guard.user(), deleted_id).name} is back.", "ok")
    return redirect(url_for("projects.index"))


@bp.route("/projects/<int:project_id>/members", methods=["GET", "POST"])
@requires(Permission.MANAGE)
def members(access: Access) -> ResponseReturnValue:
    if request.method == "POST":
        user = accounts.named(access.site, request.form.get("name", ""))
        role = None if "remove" in request.form else request.form.get("role", "")
        projects.set_role(access, user.id, role)
        flash(
            f"{user.name} now has the role of {role}." if role else f"{user.name} is no longer a member.",
            "ok",
        )
        return _to("projects.members", access)
    return _members(access)


def _members(access: Access, **shown_once: Json) -> str:
    current = projects.members(access)
    inside = {member.user_id for member in current}
    others = [user for user in accounts.everyone(access.site) if user.is_active and user.id not in inside]
    lists: Json = {"members": current, "others": others, "waiting": invitations.waiting(access)}
    lists["consequences"] = departures.consequences(access)
    return render_template("members.html", roles=ROLES, limits=invitations, **lists, **shown_once)


@bp.post("/projects/<int:project_id>/members/invitations")
@requires(Permission.MANAGE)
def invite(access: Access) -> ResponseReturnValue:
    wanted = filled(NewInvitation).model_dump()
    token = invitations.create(access, **wanted)[1]
    return _members(access, invitation=wanted | links.invitation_link(token, wanted["days"]))


@bp.post("/projects/<int:project_id>/members/invitations/<int:invitation_id>/revoke")
@requires(Permission.MANAGE)
def revoke(access: Access, invitation_id: int) -> ResponseReturnValue:
    invitations.revoke(access, invitation_id)
    flash("Revoked the invitation: its link no longer works.", "ok")
    return _to("projects.members", access)


@bp.post("/projects/<int:project_id>/members/<int:user_id>/password-link")
@requires(Permission.MANAGE)
def password_link(access: Access, user_id: int) -> ResponseReturnValue:
    link = links.password_link(accounts.make_member_link(access, user_id))
    return _members(access, reset=link | {"user_id": user_id})
