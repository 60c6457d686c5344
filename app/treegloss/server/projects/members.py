"""A project's members and their roles."""

from itertools import chain
from operator import itemgetter

from more_itertools import map_reduce
from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from treegloss.errors import NotFound, UserError
from treegloss.server.platform import Access, Permission, Signal, events, now
from treegloss.server.platform.permissions import ROLES
from treegloss.server.platform.tables import Member, User
from treegloss.server.projects.tables import Invitation
from treegloss.wording import counted


@Signal
def role_changed(session: Session, access: Access, user_id: int, was: str | None, role: str | None) -> None:
    """Somebody has joined a project, has been given another role or, with None, has been removed."""


@Signal
def stakes(session: Session, access: Access) -> list[tuple[int, str]]:
    """Members may be removed. The answers pair a member with a sentence on what that would take away."""
    return []


def listed(access: Access) -> list[Member]:
    found = access.db.scalars(select(Member).filter_by(project_id=access.project.id))
    return sorted(found, key=lambda member: member.user.key)


def can_annotate(access: Access, user_id: int) -> bool:
    role = access.db.scalar(select(Member.role).filter_by(project_id=access.project.id, user_id=user_id))
    return Permission.ANNOTATE in ROLES.get(role or "", ())


def set_role(access: Access, user_id: int, role: str | None) -> None:
    """Add a member, change their role or, with None, remove them.

    Their work stays. The link by which they joined stops working, or they could come back through it.
    """
    access.require(Permission.MANAGE)
    if role is not None:
        check_role(role)
    if user_id == access.user_id and role != "manager" and not access.actor.is_admin:
        raise UserError("You would lock yourself out. Ask another manager or an administrator to do this.")
    with access.write() as session:
        if session.get(User, user_id) is None:
            raise NotFound("There is no such account.")
        member = session.get(Member, (access.project.id, user_id))
        was = member.role if member else None
        if role:
            session.merge(Member(project_id=access.project.id, user_id=user_id, role=role))
        elif member:
            session.execute(delete(Invitation).filter_by(id=member.invitation_id or 0))
            session.delete(member)
        role_changed(session, access, user_id, was, role)
        events.record(session, access, "member", data={"user": user_id, "role": role})


def check_role(role: str) -> None:
    if role not in ROLES:
        raise UserError(f"There is no role “{role}”. Choose from {', '.join(ROLES)}.")


def consequences(access: Access) -> dict[int, str]:
    """By member, what removing them would take away, in words."""
    links = select(Member.user_id, Invitation.places).join(Invitation, Invitation.id == Member.invitation_id)
    links = links.where(Member.project_id == access.project.id, Invitation.expires_at > now())
    with access.read() as session:
        said = [*chain.from_iterable(stakes(session, access))] + [
            (user_id, f"The link by which they joined, with {counted(places, 'place')} left, stops working.")
            for user_id, places in session.execute(links.where(Invitation.places > 0))
        ]
    return map_reduce(said, itemgetter(0), itemgetter(1), " ".join)
