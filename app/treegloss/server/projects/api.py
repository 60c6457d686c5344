"""Projects with their settings, members, invitations and guidelines."""

from datetime import datetime
from typing import Annotated, Any

from flask import url_for
from flask_login import current_user
from pydantic import BaseModel, ConfigDict, Field

from treegloss.errors import UserError
from treegloss.server.accounts import accounts, cookies
from treegloss.server.accounts.api import Password, password_link
from treegloss.server.platform import Access, Database, Permission, permissions
from treegloss.server.platform.answers import Answer, Named
from treegloss.server.platform.events import LongText, RowId, ShortText
from treegloss.server.platform.permissions import ROLES
from treegloss.server.platform.tables import Project, User
from treegloss.server.platform.web import PUBLIC, SIGNED_IN, Api, Body, Name
from treegloss.server.platform.web.schemas import Confirmation, SecretLink
from treegloss.server.projects import deletion, guidelines, invitations, members, projects
from treegloss.server.projects.guidelines import Guidelines, GuidelinesVersion, RenderedMarkdown
from treegloss.server.projects.settings import GlossSettings, TreeSettings
from treegloss.server.projects.tasks import TASKS, task_named

api = Api("projects")


class Deleted(Named):
    """A project, a document or a release that can be brought back."""

    undo_until: datetime


def as_deleted(row: Any) -> Deleted:
    return Deleted(id=row.id, name=row.name, undo_until=deletion.deadline(row.deleted_at))


class SentFile(BaseModel):
    name: Name
    text: str = Field(max_length=projects.MAX_SETTING_BYTES)


class SettingsChange(BaseModel):
    """Any of a project's settings. A project lists the values that each can take under ``choices``."""

    model_config = ConfigDict(extra="allow")
    __pydantic_extra__: dict[str, Name] = Field(init=False)

    head_rules: SentFile | None = None


class NewProject(Body):
    name: Name
    kind: ShortText = Field(default="trees", json_schema_extra={"enum": list(TASKS)})
    description: LongText = ""
    settings: SettingsChange = SettingsChange()


class ProjectChange(Body):
    name: Name | None = None
    description: LongText | None = None
    settings: SettingsChange = SettingsChange()


class ProjectOut(Named):
    description: str
    kind: str
    created_at: datetime
    role: str | None = Field(description="Mine; an administrator need not have one")
    permissions: list[str]
    settings: TreeSettings | GlossSettings | None = Field(description="A reader is not told")
    choices: dict[str, list[str]]


class Projects(Answer):
    projects: list[ProjectOut]
    deleted: list[Deleted] = Field(description="Those that I can bring back")


def _describe(access: Access) -> ProjectOut:
    project = access.project
    settings = task_named(project.task).settings_type.from_project(project)
    return ProjectOut(
        **{name: getattr(project, name) for name in ("id", "name", "description", "created_at")},
        kind=project.task,
        role=access.role,
        permissions=[permission.name for permission in Permission if access.can(permission)],
        settings=settings if access.can(Permission.VIEW) else None,
        choices={name: list(setting.choices) for name, setting in projects.choices(project.task).items()},
    )


def _afresh(db: Database, user: User, project: Project) -> ProjectOut:
    return _describe(permissions.enter(db, user, project.id))


@api.get("/projects", SIGNED_IN)
def list_projects(db: Database, user: User) -> Projects:
    """My projects."""
    deleted = [as_deleted(project) for project in deletion.deleted_projects(db, user)]
    own = projects.open_to(db, user, Permission.READ)
    return Projects(projects=[_describe(access) for access in own], deleted=deleted)


@api.post("/projects", Permission.ADMINISTER)
def create(db: Database, user: User, body: NewProject) -> ProjectOut:
    """Make a project, with me as its manager."""
    settings = body.settings.model_dump(exclude_unset=True)
    return _describe(projects.create(db, user, body.name, body.description, settings, body.kind))


@api.get("", Permission.VIEW)
def show(access: Access) -> ProjectOut:
    """A project, its settings and what I may do in it."""
    return _describe(access)


@api.patch("", Permission.MANAGE)
def configure(access: Access, db: Database, user: User, body: ProjectChange) -> ProjectOut:
    """Change a project's name, its description or some of its settings."""
    changes = body.settings.model_dump(exclude_unset=True)
    projects.configure(access, changes, body.name, body.description)
    return _afresh(db, user, access.project)


@api.delete("", Permission.MANAGE)
def delete(access: Access, query: Confirmation) -> Deleted:
    """Delete a project. That can be undone until the time in the answer."""
    return as_deleted(deletion.delete_project(access, query.name))


@api.post("/deleted-projects/<int:deleted_id>/undo", SIGNED_IN)
def undelete(db: Database, user: User, deleted_id: int) -> ProjectOut:
    """Bring back a project that I managed."""
    return _afresh(db, user, deletion.undelete_project(db, user, deleted_id))


Role = Annotated[str, Field(max_length=64, json_schema_extra={"enum": list(ROLES)})]


class NewMember(Body):
    name: Name
    role: Role


class Member(Named):
    role: str
    is_active: bool


class NewInvitation(Body):
    role: Role
    note: Name = Field(default="", description="Whom it is for; only managers see this")
    places: int = Field(default=1, ge=1, le=invitations.MAX_PLACES, description="How many people it lets in")
    days: int = Field(default=invitations.DAYS, ge=1, le=invitations.MAX_DAYS)


class Invitation(Answer):
    id: int
    role: str
    note: str
    places: int = Field(description="How many more people it lets in")
    expires_at: datetime


class MadeInvitation(Invitation, SecretLink):
    pass


class Joining(Body):
    token: Name = Field(description="The last part of the link")
    name: Name | None = Field(default=None, description="Of a new account. Without one, I join.")
    password: Password = ""


def _members(access: Access) -> list[Member]:
    found = members.listed(access)
    return [Member(id=m.user_id, name=m.user.name, role=m.role, is_active=m.user.is_active) for m in found]


@api.get("/members", Permission.MANAGE, key="members")
def list_members(access: Access) -> list[Member]:
    """The members and their roles."""
    return _members(access)


@api.post("/members", Permission.MANAGE, key="members")
def set_role(access: Access, body: NewMember) -> list[Member]:
    """Add an account to the project, or change its role."""
    members.set_role(access, accounts.named(access.db, body.name).id, body.role)
    return _members(access)


@api.delete("/members/<int:user_id>", Permission.MANAGE, key="members")
def remove_member(access: Access, user_id: int) -> list[Member]:
    """Remove a member. Their work stays."""
    members.set_role(access, user_id, None)
    return _members(access)


@api.post("/members/<int:user_id>/password-link", Permission.MANAGE)
def make_link(access: Access, user_id: int) -> SecretLink:
    """Make a link with which a member chooses a new password, unless they have rights elsewhere."""
    return password_link(accounts.make_member_link(access, user_id))


@api.get("/invitations", Permission.MANAGE, key="invitations")
def list_invitations(access: Access) -> list[Invitation]:
    """The invitations that can still be used."""
    return [*map(Invitation.model_validate, invitations.usable(access))]


@api.post("/invitations", Permission.MANAGE)
def invite(access: Access, body: NewInvitation) -> MadeInvitation:
    """Make a link with which people join the project."""
    row, token = invitations.create(access, **body.model_dump())
    return MadeInvitation(**dict(Invitation.model_validate(row)), **dict(invitation_link(token, body.days)))


@api.delete("/invitations/<int:invitation_id>", Permission.MANAGE)
def revoke(access: Access, invitation_id: int) -> None:
    """Revoke an invitation."""
    invitations.revoke(access, invitation_id)


@api.post("/join", PUBLIC)
def join(db: Database, user: User, body: Joining) -> invitations.Joined:
    """Accept an invitation, with my account or with a new one, which is then signed in."""
    if body.name is not None:
        joined = invitations.register(db, body.token, body.name, body.password)
        cookies.sign_in(db, accounts.get(db, joined.user))
        return joined
    if not current_user.is_authenticated:
        raise UserError("Sign in first, or give a name and a password for a new account.")
    return invitations.accept(db, body.token, user)


class WantedVersion(Body):
    version: RowId | None = Field(default=None, description="By default, the newest")


class Markdown(Body):
    text: str


class NewGuidelines(Markdown):
    base: RowId = Field(description="The version that the text started from; 0 if there was none")


@api.get("/guidelines", Permission.VIEW)
def show_guidelines(access: Access, query: WantedVersion) -> Guidelines:
    """The guidelines, as Markdown and as HTML."""
    return guidelines.get(access, query.version)


@api.put("/guidelines", Permission.MANAGE)
def save_guidelines(access: Access, body: NewGuidelines) -> Guidelines:
    """Store a new version. If the base is not the newest, the refusal has that one's number and changes."""
    return guidelines.save(access, body.base, body.text)


@api.post("/guidelines/preview", Permission.MANAGE)
def preview_guidelines(access: Access, body: Markdown) -> RenderedMarkdown:
    """How a text would look. This stores nothing."""
    return guidelines.preview(body.text)


@api.get("/guidelines/versions", Permission.VIEW, key="versions")
def guidelines_versions(access: Access) -> list[GuidelinesVersion]:
    """The latest hundred versions, the newest first."""
    return guidelines.versions(access)


def invitation_link(token: str, days: int) -> SecretLink:
    return SecretLink(link=url_for("projects.join", token=token, _external=True), days=days)
