"""Projects and their settings."""

from pydantic import ValidationError
from sqlalchemy import select
from sqlalchemy.orm import Session

from treegloss.errors import NotFound, UserError
from treegloss.evaluation.selection.strategies import STRATEGIES
from treegloss.formats.io.source import Source
from treegloss.server.platform import (
    OPERATOR,
    Access,
    Actor,
    Database,
    Json,
    Permission,
    Signal,
    events,
    names,
    permissions,
)
from treegloss.server.platform.database.backends import SERVER
from treegloss.server.platform.tables import Member, Project
from treegloss.server.projects import languages
from treegloss.server.projects.settings import Settings
from treegloss.server.projects.tasks import Choice, Setting, task_named
from treegloss.tiers.languages import Languages

MAX_DESCRIPTION = 2000
MAX_SETTING_BYTES = 64 * 1024


ORDER = Setting("Order of sentences", {name: Choice(*order[:2]) for name, order in STRATEGIES.items()})
FIRST_ORDER = ORDER._replace(
    choices={name: ORDER.choices[name] for name in ("sequential", "novelty", "random")}
)
"""What the form of a new project offers."""


@Signal
def created(session: Session, project: Project) -> None:
    """A project has been made."""


@Signal
def configuring(session: Session, access: Access, changed: Json) -> None:
    """These settings of a project are about to change. A subscriber may refuse that."""


def choices(task: str) -> dict[str, Setting]:
    """The settings that take one of a few values. The default of each comes first."""
    usual = task_named(task).settings_type().order
    order = ORDER._replace(choices={usual: ORDER.choices[usual], **ORDER.choices})
    return {"order": order, **task_named(task).profile.settings}


def defaults(task: str) -> Json:
    return task_named(task).settings_type().model_dump()


def parse_settings(task: str, given: Json) -> Settings:
    """The settings that this JSON gives a project of a task. Raises ``UserError`` if they are unusable."""
    try:
        settings = task_named(task).settings_type.model_validate(given)
    except ValidationError as error:
        fault = error.errors()[0]
        raise UserError(f"The setting “{fault['loc'][0]}” is wrong. {fault['msg']}.") from error
    task_named(task).check_settings(settings)
    return settings


def create(
    db: Database,
    actor: Actor,
    name: str,
    description: str = "",
    settings: Json | None = None,
    task: str = "trees",
) -> Access:
    permissions.require_administrator(actor)
    settings = defaults(task) | languages.checked(settings or {})
    _check(task, description, settings)
    with db.write() as session:
        project = Project(description=description.strip(), task=task, settings=settings)
        _name(session, project, name)
        session.add(project)
        session.flush()
        languages.declare(session, project, Languages())
        created(session, project)
        if actor is not OPERATOR:
            session.add(Member(project_id=project.id, user_id=actor.id, role="manager"))
        events.record(session, Access(db, actor, project), "settings", data={"changed": settings})
    return permissions.enter(db, actor, project.id)


def open_to(db: Database, actor: Actor, permission: Permission = Permission.VIEW) -> list[Access]:
    """The projects in which somebody has a permission. Those that they only read must be asked for."""
    listed = permissions.standings().where(Project.parent_id.is_(None)).order_by(Project.key)
    with db.read() as session:
        accesses = [Access(db, actor, *row) for row in session.execute(listed, {"user": actor.id or 0})]
    return [access for access in accesses if access.can(permission)]


def named(db: Database, name: str) -> Access:
    """The operator's access to a project."""
    accesses = open_to(db, OPERATOR)
    for access in accesses:
        if access.project.key == names.key(name):
            return access
    known = ", ".join(f"“{access.project.name}”" for access in accesses) or "none yet"
    raise NotFound(f"There is no project named “{name}”. Projects: {known}.")


def configure(access: Access, changes: Json, name: str | None = None, description: str | None = None) -> None:
    """Change some settings."""
    access.require(Permission.MANAGE)
    changes = languages.checked(changes)
    _check(access.project.task, description or "", access.project.settings | changes)
    with access.db.write(access.project.id, *[SERVER] * (name is not None)) as session:
        project = session.get_one(Project, access.project.id)
        stored = dict.fromkeys(languages.SETTINGS, "") | project.settings
        changed = {key: value for key, value in changes.items() if stored.get(key) != value}
        configuring(session, access, changed)
        spoken = languages.languages_of(project)
        project.settings = project.settings | changed
        languages.declare(session, project, spoken)
        if name is not None and name != project.name:
            _name(session, project, name)
            changed["name"] = project.name
        if description is not None and description.strip() != project.description:
            project.description = changed["description"] = description.strip()
        if changed:
            events.record(session, access, "settings", data={"changed": changed})


def text_setting(name: str, data: bytes) -> Json:
    """A setting that comes from a small file."""
    if len(data) > MAX_SETTING_BYTES:
        raise UserError(f"{name} is larger than {MAX_SETTING_BYTES // 1024} KB.")
    return {"name": name, "text": Source(data, name).text}


def set_scheme(access: Access, scheme: Json | None) -> None:
    with access.write(Permission.MANAGE) as session:
        session.get_one(Project, access.project.id).scheme = scheme
        events.record(session, access, "settings", data={"changed": {"scheme": scheme}})


def _name(session: Session, project: Project, name: str) -> None:
    name = names.checked(name)
    if session.scalar(select(Project.id).filter_by(key=names.key(name))) not in (None, project.id):
        raise UserError(f"There is already a project named “{name}”.")
    project.name, project.key = name, names.key(name)


def _check(task: str, description: str, settings: Json) -> None:
    if len(description) > MAX_DESCRIPTION:
        raise UserError(f"A description can have at most {MAX_DESCRIPTION} characters.")
    if foreign := settings.keys() - task_named(task).settings_type.model_fields.keys():
        raise UserError(f"A project of {task} has no setting “{min(foreign).replace('_', ' ')}”.")
    for name, setting in choices(task).items():
        if not isinstance(settings[name], str) or settings[name] not in setting.choices:
            raise UserError(
                f"There is no {name} “{settings[name]}”. Choose from {', '.join(setting.choices)}."
            )
    parse_settings(task, settings)
