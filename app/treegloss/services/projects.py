"""Projects, their settings and their members."""

from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from treegloss.errors import UserError
from treegloss.formats.io.source import Source
from treegloss.services import departures, encodings, events, lessons, names, permissions
from treegloss.services.permissions import ROLES, Access, Permission
from treegloss.services.selection import ORDERS
from treegloss.services.site import Site
from treegloss.services.tasks import Choice, Setting, task_named
from treegloss.store import queries
from treegloss.store.people import Invitation
from treegloss.store.queries import NotFound
from treegloss.store.studies import closed_to
from treegloss.store.tables import Document, Json, Member, Model, Project, Unlearnable, User

MAX_DESCRIPTION = 2000
MAX_SETTING_BYTES = 64 * 1024


ORDER = Setting("Order of sentences", {name: Choice(*order[:2]) for name, order in ORDERS.items()})


def choices(task: str) -> dict[str, Setting]:
    """The settings that take one of a few values."""
    return {"order": ORDER, **task_named(task).profile.settings}


def defaults(task: str) -> Json:
    return {name: next(iter(one.choices)) for name, one in choices(task).items()} | task_named(
        task
    ).defaults()


def create(
    site: Site,
    actor: User | None,
    name: str,
    description: str = "",
    settings: Json | None = None,
    task: str = "trees",
) -> Access:
    permissions.require_administrator(actor)
    settings = defaults(task) | (settings or {})
    _check(task, description, settings)
    with site.db.write() as session:
        project = Project(description=description.strip(), task=task, settings=settings)
        _name(session, project, name)
        session.add(project)
        session.flush()
        session.add(Model(project_id=project.id))
        if actor:
            session.add(Member(project_id=project.id, user_id=actor.id, role="manager"))
        events.record(session, Access(site, actor, project, None), "settings", data={"changed": settings})
    return permissions.enter(site, actor, project.id)


def open_to(site: Site, user: User | None) -> list[Access]:
    with site.db.read() as session:
        roles = {
            m.project_id: m.role for m in session.scalars(select(Member).filter_by(user_id=user and user.id))
        }
        found = session.scalars(
            select(Project).filter_by(parent_id=None, deleted_at=None).order_by(Project.key)
        )
        closed = set(session.scalars(closed_to(user.id if user else 0)))
        accesses = [Access(site, user, one, roles.get(one.id), one.id in closed) for one in found]
    return [access for access in accesses if access.can(Permission.VIEW)]


def named(site: Site, name: str) -> Access:
    """The operator's access to a project."""
    accesses = open_to(site, None)
    for access in accesses:
        if access.project.key == names.key(name):
            return access
    known = ", ".join(f"“{access.project.name}”" for access in accesses) or "none yet"
    raise NotFound(f"There is no project named “{name}”. Projects: {known}.")


def configure(access: Access, changes: Json, name: str | None = None, description: str | None = None) -> None:
    """Change some settings. If one of them concerns the model, that is trained again."""
    access.require(Permission.MANAGE)
    with access.site.db.read() as session:
        has_files = session.scalar(select(Document.id).filter_by(project_id=access.project.id).limit(1))
    old = access.project.settings
    _check(access.project.task, description or "", old | changes, old if has_files else None)
    with access.site.db.write() as session:
        project = session.get_one(Project, access.project.id)
        changed = {key: value for key, value in changes.items() if project.settings.get(key) != value}
        if not access.can(Permission.ADMINISTER) and not encodings.is_approved(
            session, changed.get("encoder", "")
        ):
            raise UserError("Only an administrator can name an encoder that is new to this server.")
        project.settings = project.settings | changed
        if changed.keys() & task_named(project.task).profile.trained_with:
            queries.model(session, project.id).problem = None
            lessons.retrain(session, access)
        if "order" in changed:
            access.site.jobs.add(session, "upkeep", project.id)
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
    access.require(Permission.MANAGE)
    with access.site.db.write() as session:
        session.get_one(Project, access.project.id).scheme = scheme
        events.record(session, access, "settings", data={"changed": {"scheme": scheme}})


def train_again(access: Access) -> None:
    """Refit now, giving the encoder and every annotation that was left out another chance."""
    access.require(Permission.MANAGE)
    with access.site.db.write() as session:
        model = queries.model(session, access.project.id)
        model.problem = None
        session.execute(delete(Unlearnable).filter_by(model_id=model.id))
        lessons.retrain(session, access)


def members(access: Access) -> list[Member]:
    with access.site.db.read() as session:
        found = session.scalars(select(Member).filter_by(project_id=access.project.id))
        return sorted(found, key=lambda member: member.user.key)


def memberships(site: Site) -> dict[int, list[tuple[Project, str]]]:
    """Each account's projects, with its role in them."""
    listed = select(Member.user_id, Project, Member.role).join(Project).order_by(Project.key)
    found: dict[int, list[tuple[Project, str]]] = {}
    with site.db.read() as session:
        for user_id, project, role in session.execute(
            listed.where(Project.parent_id.is_(None), Project.deleted_at.is_(None))
        ):
            found.setdefault(user_id, []).append((project, role))
    return found


def set_role(access: Access, user_id: int, role: str | None) -> None:
    """Add a member, change their role or, with None, remove them.

    Their work stays. The link by which they joined stops working, or they could come back through it.
    """
    access.require(Permission.MANAGE)
    if role is not None:
        check_role(role)
    if access.user and user_id == access.user.id and role != "manager" and not access.user.is_admin:
        raise UserError("You would lock yourself out. Ask another manager or an administrator to do this.")
    with access.site.db.write() as session:
        user = session.get(User, user_id)
        if user is None:
            raise NotFound("There is no such account.")
        member = session.get(Member, (access.project.id, user_id))
        was = member.role if member else None
        if role:
            session.merge(Member(project_id=access.project.id, user_id=user_id, role=role))
        elif member:
            session.execute(delete(Invitation).filter_by(id=member.invitation_id or 0))
            session.delete(member)
        departures.follow(session, access, user_id, was, role)
        events.record(session, access, "member", data={"user": user_id, "role": role})


def check_role(role: str) -> None:
    if role not in ROLES:
        raise UserError(f"There is no role “{role}”. Choose from {', '.join(ROLES)}.")


def _name(session: Session, project: Project, name: str) -> None:
    name = names.checked(name)
    if session.scalar(select(Project.id).filter_by(key=names.key(name))) not in (None, project.id):
        raise UserError(f"There is already a project named “{name}”.")
    project.name, project.key = name, names.key(name)


def _check(task: str, description: str, settings: Json, in_use: Json | None = None) -> None:
    if len(description) > MAX_DESCRIPTION:
        raise UserError(f"A description can have at most {MAX_DESCRIPTION} characters.")
    if foreign := settings.keys() - defaults(task).keys():
        raise UserError(f"A project of {task} has no setting “{min(foreign).replace('_', ' ')}”.")
    for name, setting in choices(task).items():
        if not isinstance(settings[name], str) or settings[name] not in setting.choices:
            raise UserError(
                f"There is no {name} “{settings[name]}”. Choose from {', '.join(setting.choices)}."
            )
    task_named(task).check_settings(settings, in_use)
