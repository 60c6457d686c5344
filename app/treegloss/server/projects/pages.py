"""A project's settings, members and guidelines, and joining it. Guidelines are saved through the API."""

from collections.abc import Callable

from flask import render_template, request
from flask.typing import ResponseReturnValue
from flask_login import current_user

from treegloss.errors import UserError
from treegloss.server.accounts import accounts, cookies
from treegloss.server.accounts.api import password_link
from treegloss.server.platform import Access, Database, Json, Permission
from treegloss.server.platform.permissions import ROLES
from treegloss.server.platform.tables import User
from treegloss.server.platform.web import PUBLIC, SIGNED_IN, Pages, forms, go_to
from treegloss.server.platform.web.forms import number_in
from treegloss.server.projects import deletion, guidelines, invitations, languages, members, projects
from treegloss.server.projects.api import NewInvitation, invitation_link
from treegloss.server.projects.tasks import TASKS, Setting, profiles

pages = Pages("projects")
pages.blueprint.add_app_template_global(deletion.deadline)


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
"""What reads the fields in a task's own ``projects/settings.html``."""


def _chosen_settings(task: str) -> Json:
    names = (*projects.choices(task), *languages.SETTINGS)
    chosen = {name: request.form[name] for name in names if name in request.form}
    if order := request.form.get(f"order-{task}"):  # Each kind of project has a default of its own.
        chosen["order"] = order
    return chosen | _OTHER_FIELDS.get(task, dict)()


def _edited(sent: Json) -> Json:
    """The fields that differ from what the form showed, so that an old tab undoes nobody's changes."""
    shown = {name: request.form.get(f"shown_{name}") for name in sent}
    return {
        name: value
        for name, value in sent.items()
        if (old := shown[name]) is None or old.splitlines() != str(value).splitlines()
    }


def _settings_form(template: str, values: Json, order: Setting = projects.ORDER) -> ResponseReturnValue:
    from treegloss.parser.encoder import DEFAULT_ENCODER, DEFAULT_SIZE

    values = {"use_encoder": bool(values.get("encoder"))} | values
    return render_template(
        template,
        values=values,
        order=order,
        profiles=profiles(),
        default_encoder=DEFAULT_ENCODER,
        download_size=DEFAULT_SIZE,
        days=deletion.DAYS,
    )


@pages.form("/projects/new", Permission.ADMINISTER)
def new(db: Database, user: User) -> ResponseReturnValue:
    if request.method == "POST":
        name, description = request.form.get("name", ""), request.form.get("description", "")
        task = request.form.get("kind", "trees")
        access = projects.create(db, user, name, description, _chosen_settings(task), task)
        return go_to("activity.overview", project_id=access.project.id)
    values = {name: value for task in TASKS for name, value in projects.defaults(task).items()}
    values |= {f"order-{task}": projects.defaults(task)["order"] for task in TASKS}
    values |= {"kind": "trees", "use_encoder": True}
    return _settings_form("projects/new.html", values, projects.FIRST_ORDER)


@pages.form("/settings", Permission.MANAGE)
def settings(access: Access) -> ResponseReturnValue:
    project = access.project
    if request.method == "POST":
        texts = {name: request.form.get(name, "") for name in ("name", "description")}
        changes = _edited(_chosen_settings(project.task) | texts)
        name, description = (changes.pop(field, None) for field in texts)
        projects.configure(access, changes, name, description)
        return go_to("projects.settings", "Saved the settings.")
    values = {"name": project.name, "description": project.description}
    values |= dict.fromkeys(languages.SETTINGS, "") | project.settings
    return _settings_form("projects/settings.html", values)


@pages.post("/delete", Permission.MANAGE)
def delete(access: Access) -> ResponseReturnValue:
    project = deletion.delete_project(access, request.form.get("name", ""))
    return go_to(
        "activity.list_projects",
        f"Deleted {project.name}. For {deletion.DAYS} days you can undo that, at the foot of this page.",
    )


@pages.post("/deleted-projects/<int:deleted_id>/undo", SIGNED_IN)
def undelete(db: Database, user: User, deleted_id: int) -> ResponseReturnValue:
    return go_to("activity.list_projects", f"{deletion.undelete_project(db, user, deleted_id).name} is back.")


@pages.form("/members", Permission.MANAGE)
def list_members(access: Access) -> ResponseReturnValue:
    if request.method == "POST":
        user = accounts.named(access.db, request.form.get("name", ""))
        role = None if "remove" in request.form else request.form.get("role", "")
        if role == "reader" and members.can_annotate(access, user.id):
            forms.confirm(
                f"As a reader, {user.name} hands back their sentences and batches, and leaves any study "
                "for good. Their accepted work and their drafts stay."
            )
        members.set_role(access, user.id, role)
        return go_to(
            "projects.list_members",
            f"{user.name} now has the role of {role}." if role else f"{user.name} is no longer a member.",
        )
    return _members(access)


def _members(access: Access, **shown_once: Json) -> str:
    current = members.listed(access)
    inside = {member.user_id for member in current}
    others = [user for user in accounts.everyone(access.db) if user.is_active and user.id not in inside]
    lists: Json = {"members": current, "others": others, "usable": invitations.usable(access)}
    lists["consequences"] = members.consequences(access)
    return render_template("projects/members.html", roles=ROLES, limits=invitations, **lists, **shown_once)


@pages.post("/members/invitations", Permission.MANAGE)
def invite(access: Access) -> ResponseReturnValue:
    wanted = forms.filled(NewInvitation).model_dump()
    token = invitations.create(access, **wanted)[1]
    return _members(access, invitation=wanted | dict(invitation_link(token, wanted["days"])))


@pages.post("/members/invitations/<int:invitation_id>/revoke", Permission.MANAGE)
def revoke(access: Access, invitation_id: int) -> ResponseReturnValue:
    invitations.revoke(access, invitation_id)
    return go_to("projects.list_members", "Revoked the invitation: its link no longer works.")


@pages.post("/members/<int:user_id>/password-link", Permission.MANAGE)
def make_link(access: Access, user_id: int) -> ResponseReturnValue:
    link = password_link(accounts.make_member_link(access, user_id))
    return _members(access, reset=dict(link) | {"user_id": user_id})


@pages.get("/guidelines", Permission.VIEW)
def show_guidelines(access: Access) -> str:
    shown = guidelines.get(access, number_in(request.args, "version"))
    changes = shown.version > 1 and guidelines.changes(access, shown.version - 1, shown.text)
    return render_template(
        "projects/guidelines.html", guidelines=shown, changes=changes, versions=guidelines.versions(access)
    )


@pages.get("/guidelines/edit", Permission.MANAGE)
def edit_guidelines(access: Access) -> str:
    """The editor of the guidelines. Starting from an earlier version, and saving, brings that one back."""
    newest, version = guidelines.get(access), number_in(request.args, "version")
    start = guidelines.get(access, version) if version else newest
    return render_template("projects/edit_guidelines.html", guidelines=start, base=newest.version)


@pages.form("/join/<token>", PUBLIC)
def join(db: Database, user: User, token: str) -> ResponseReturnValue:
    invitation = invitations.behind(db, token)
    if request.method == "POST":
        if current_user.is_authenticated:
            joined = invitations.accept(db, token, user)
        else:
            joined = invitations.register(db, token, request.form.get("name", ""), forms.new_password())
            cookies.sign_in(db, accounts.get(db, joined.user))
        welcome = f"Welcome. Your role here is {joined.role}."
        if joined.role != invitation.role:
            welcome += " You were a member already; a manager can change your role."
        return go_to("activity.overview", welcome, project_id=joined.project)
    return render_template("projects/join.html", invitation=invitation)
