"""Who may do what. Routes and services name permissions; only the table below names roles."""

from dataclasses import dataclass
from enum import Enum
from typing import TYPE_CHECKING

from sqlalchemy import bindparam, select
from sqlalchemy.orm import Session

from treegloss.errors import UserError
from treegloss.store.queries import NotFound
from treegloss.store.studies import closed_to
from treegloss.store.tables import Member, Project, User

if TYPE_CHECKING:
    from treegloss.services.site import Site


class Permission(Enum):
    VIEW = "see this project"
    ANNOTATE = "annotate in this project"
    ADJUDICATE = "adjudicate in this project"
    MONITOR = "see other people's progress and agreement"
    EXPORT = "download this project's data"
    RESEARCH = "run studies and simulations in this project"
    MANAGE = "manage this project"
    ADMINISTER = "administer this server"


ROLES = {
    "annotator": {Permission.VIEW, Permission.ANNOTATE},
    "adjudicator": {
        Permission.VIEW,
        Permission.ANNOTATE,
        Permission.ADJUDICATE,
        Permission.MONITOR,
        Permission.EXPORT,
    },
    "researcher": {Permission.VIEW, Permission.MONITOR, Permission.EXPORT, Permission.RESEARCH},
    "manager": set(Permission) - {Permission.ADMINISTER},
}
"""Roles in a project. An administrator has every permission in every project."""

_STANDING = (
    select(Project, Member.role, Project.id.in_(closed_to(bindparam("user"))))
    .outerjoin(Member, (Member.project_id == Project.id) & (Member.user_id == bindparam("user")))
    .where(Project.id == bindparam("project"))
)


def roles_with(permission: Permission) -> list[str]:
    return [role for role, granted in ROLES.items() if permission in granted]


class Forbidden(UserError):
    code = "forbidden"

    def __init__(self, permission: Permission) -> None:
        super().__init__(f"Your account is not allowed to {permission.value}.")


@dataclass(frozen=True)
class Access:
    """Somebody's standing in one project. Without a user, it is the operator at the command line."""

    site: "Site"
    user: User | None
    project: Project
    role: str | None
    is_taking_part: bool = False
    """In a study to which this project holds the answers."""

    @property
    def user_id(self) -> int | None:
        return self.user.id if self.user else None

    def can(self, permission: Permission) -> bool:
        return self.user is None or self.user.is_admin or permission in ROLES.get(self.role or "", ())

    def require(self, permission: Permission) -> None:
        if not self.can(permission):
            raise Forbidden(permission)


def enter(site: "Site", user: User | None, project_id: int) -> Access:
    """To an outsider, a project does not exist."""
    with site.db.read() as session:
        row = session.execute(_STANDING, {"project": project_id, "user": user.id if user else 0}).first()
    access = Access(site, user, *row) if row else None
    if not access or access.project.deleted_at or not access.can(Permission.VIEW):
        raise NotFound("There is no such project, or you are not a member of it.")
    return access


def members_who_can(session: Session, project_id: int, permission: Permission) -> list[User]:
    """Those whose accounts are active, by name."""
    members = select(User).join(Member).where(Member.project_id == project_id, User.is_active)
    return list(session.scalars(members.where(Member.role.in_(roles_with(permission))).order_by(User.key)))


def annotators(session: Session, project_id: int) -> set[int]:
    """The ids of all who could annotate now, administrators included."""
    administrators = session.scalars(select(User.id).where(User.is_admin, User.is_active))
    return {*administrators, *(user.id for user in members_who_can(session, project_id, Permission.ANNOTATE))}


def require_administrator(user: User | None) -> None:
    if user is not None and not user.is_admin:
        raise Forbidden(Permission.ADMINISTER)
