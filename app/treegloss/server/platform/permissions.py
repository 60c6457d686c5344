"""Who may do what. Routes and use cases ask for permissions, which the table below gives to roles."""

from contextlib import AbstractContextManager
from dataclasses import dataclass
from enum import Enum
from functools import cache

from sqlalchemy import BindParameter, Select, bindparam, false, func, select
from sqlalchemy.orm import Session

from treegloss.errors import NotFound, UserError
from treegloss.server.platform.database import Database
from treegloss.server.platform.hooks import Policy
from treegloss.server.platform.tables import Member, Project, User


class Permission(Enum):
    READ = "read this project's accepted work"
    VIEW = "see the work in progress in this project"
    ANNOTATE = "annotate in this project"
    ADJUDICATE = "adjudicate in this project"
    MONITOR = "see other people's progress and agreement"
    EXPORT = "download this project's data"
    RESEARCH = "run studies and simulations in this project"
    MANAGE = "manage this project"
    ADMINISTER = "administer this server"


ROLES = {
    "annotator": {Permission.READ, Permission.VIEW, Permission.ANNOTATE},
    "adjudicator": {
        Permission.READ,
        Permission.VIEW,
        Permission.ANNOTATE,
        Permission.ADJUDICATE,
        Permission.MONITOR,
        Permission.EXPORT,
    },
    "researcher": {
        Permission.READ,
        Permission.VIEW,
        Permission.MONITOR,
        Permission.EXPORT,
        Permission.RESEARCH,
    },
    "manager": set(Permission) - {Permission.ADMINISTER},
    "reader": {Permission.READ},
}
"""Roles in a project. An administrator has every permission in every project."""


def roles_with(permission: Permission) -> list[str]:
    return [role for role, granted in ROLES.items() if permission in granted]


class Forbidden(UserError):
    code = "forbidden"

    def __init__(self, permission: Permission) -> None:
        super().__init__(f"Your account is not allowed to {permission.value}.")


class Operator:
    """Whoever runs the server: the person at its command line, and the server itself in its routine jobs."""

    id, is_admin = None, True


OPERATOR = Operator()
Actor = User | Operator


@dataclass(frozen=True)
class Access:
    """Somebody's standing in one project, with the database that holds it."""

    db: Database
    actor: Actor
    project: Project
    role: str | None = None
    is_closed: bool = False
    """Whether this project, or the one that it is a part of, is among their ``closed_projects``."""

    @property
    def user_id(self) -> int | None:
        return self.actor.id

    def can(self, permission: Permission) -> bool:
        return self.actor.is_admin or permission in ROLES.get(self.role or "", ())

    def require(self, permission: Permission) -> None:
        if not self.can(permission):
            raise Forbidden(permission)

    def read(self, permission: Permission | None = None) -> AbstractContextManager[Session]:
        """One consistent view, for somebody who has this permission."""
        if permission:
            self.require(permission)
        return self.db.read()

    def write(self, permission: Permission | None = None) -> AbstractContextManager[Session]:
        """A transaction in this project, for somebody who has this permission."""
        if permission:
            self.require(permission)
        return self.db.write(self.project.id)

    def write_batch(self) -> AbstractContextManager[Session]:
        """One of many transactions in a row in this project."""
        return self.db.write_batch(self.project.id)

    def renewed(self) -> "Access":
        """This access with the project as it is now."""
        return enter(self.db, self.actor, self.project.id)


@Policy
def closed_projects(user_id: int | BindParameter[int]) -> Select:
    """The ids of the projects whose contents this member must not see for the time being."""
    return select(Project.id).where(false())


@cache
def standings() -> Select:
    """The projects that are not deleted, each with the role of the ``user``, and whether it is closed."""
    is_closed = func.coalesce(Project.parent_id, Project.id).in_(closed_projects(bindparam("user")))
    own = (Member.project_id == Project.id) & (Member.user_id == bindparam("user"))
    return select(Project, Member.role, is_closed).outerjoin(Member, own).where(Project.deleted_at.is_(None))


@cache
def _standing() -> Select:
    return standings().where(Project.id == bindparam("project"))


def enter(db: Database, actor: Actor, project_id: int) -> Access:
    """Somebody's access to a project. To an outsider, it does not exist."""
    with db.read() as session:
        row = session.execute(_standing(), {"project": project_id, "user": actor.id or 0}).first()
    if row is None or not (access := Access(db, actor, *row)).can(Permission.READ):
        raise NotFound("There is no such project, or you are not a member of it.")
    return access


_IN_ROLES = (
    select(User)
    .join(Member)
    .where(Member.project_id == bindparam("project"), User.is_active)
    .where(Member.role.in_(bindparam("roles", expanding=True)))
    .order_by(User.key)
)


def members_who_can(session: Session, project_id: int, permission: Permission) -> list[User]:
    """The members who have a permission and an active account, by name."""
    return list(session.scalars(_IN_ROLES, {"project": project_id, "roles": list(roles_with(permission))}))


def annotators(session: Session, project_id: int) -> set[int]:
    """The ids of all who could annotate now, administrators included."""
    administrators = session.scalars(select(User.id).where(User.is_admin, User.is_active))
    return {*administrators, *(user.id for user in members_who_can(session, project_id, Permission.ANNOTATE))}


def require_administrator(actor: Actor) -> None:
    if not actor.is_admin:
        raise Forbidden(Permission.ADMINISTER)
