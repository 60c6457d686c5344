"""Links with which people join a project in a role, and make an account if they have none."""

import secrets
from datetime import timedelta
from typing import NamedTuple

from sqlalchemy import select
from sqlalchemy.orm import Session

from treegloss.errors import UserError
from treegloss.services import accounts, departures, events, names, projects
from treegloss.services.permissions import Access, Permission
from treegloss.services.site import Site
from treegloss.store.columns import now
from treegloss.store.people import Invitation
from treegloss.store.queries import NotFound
from treegloss.store.tables import Member, Project, User

DAYS, MAX_DAYS, MAX_PLACES = 7, 90, 200


class Joined(NamedTuple):
    user: User
    project: Project
    role: str


def create(
    access: Access, role: str, note: str = "", places: int = 1, days: int = DAYS
) -> tuple[Invitation, str]:
    """Its row, and the link's token, which cannot be had again."""
    access.require(Permission.MANAGE)
    projects.check_role(role)
    if not 1 <= places <= MAX_PLACES:
        raise UserError(f"A link can let in from 1 to {MAX_PLACES} people.")
    if not 1 <= days <= MAX_DAYS:
        raise UserError(f"A link can last from 1 to {MAX_DAYS} days.")
    token = secrets.token_urlsafe(24)
    row = Invitation(project_id=access.project.id, user_id=access.user_id, role=role, places=places)
    row.note = names.checked(note) if note.strip() else ""
    row.token_hash, row.expires_at = accounts.digest(token), now() + timedelta(days=days)
    with access.site.db.write() as session:
        session.add(row)
        events.record(session, access, "invitation", data={"action": "make", "role": role})
    return row, token


def waiting(access: Access) -> list[Invitation]:
    """Those that can still be used, the newest first."""
    access.require(Permission.MANAGE)
    made = select(Invitation).filter_by(project_id=access.project.id).order_by(Invitation.id.desc())
    with access.site.db.read() as session:
        return [row for row in session.scalars(made).all() if _is_valid(access.site, session, row)]


def revoke(access: Access, invitation_id: int) -> None:
    access.require(Permission.MANAGE)
    with access.site.db.write() as session:
        row = session.get(Invitation, invitation_id)
        if row is None or row.project_id != access.project.id:
            raise NotFound("This project has no such invitation.")
        session.delete(row)
        events.record(session, access, "invitation", data={"action": "revoke", "role": row.role})


def behind(site: Site, token: str) -> Invitation:
    """What a link invites to. This does not use it up."""
    with site.db.read() as session:
        return _find(site, session, token)


def accept(site: Site, token: str, user: User) -> Joined:
    """A member keeps their role, and leaves the place to somebody else."""
    with site.db.write() as session:
        return _join(site, session, _find(site, session, token), user)


def register(site: Site, token: str, name: str, password: str) -> Joined:
    """Accept with a new account."""
    behind(site, token)
    password_hash = accounts.hashed(password)
    with site.db.write() as session:
        invitation = _find(site, session, token)
        user = accounts.add(session, name, password_hash)
        session.flush()
        return _join(site, session, invitation, user)


def _join(site: Site, session: Session, invitation: Invitation, user: User) -> Joined:
    member = session.get(Member, (invitation.project_id, user.id))
    if member is None:
        member = Member(project_id=invitation.project_id, user_id=user.id, role=invitation.role)
        member.invitation_id = invitation.id
        session.add(member)
        invitation.places -= 1
        access = Access(site, user, invitation.project, member.role)
        departures.follow(session, access, user.id, None, member.role)
        events.record(session, access, "member", data={"user": user.id, "role": member.role})
    return Joined(user, invitation.project, member.role)


def _find(site: Site, session: Session, token: str) -> Invitation:
    row = session.scalar(select(Invitation).filter_by(token_hash=accounts.digest(token)))
    if row is None or not _is_valid(site, session, row):
        raise NotFound(
            "This invitation has been used, has expired or was revoked. Ask its sender for a new one."
        )
    return row


def _is_valid(site: Site, session: Session, row: Invitation) -> bool:
    """A link ends with its maker's rights: a manager who is removed cannot come back through one."""
    maker = session.get(Member, (row.project_id, row.user_id))
    may_invite = Access(site, row.user, row.project, maker.role if maker else None).can(Permission.MANAGE)
    is_live = row.places > 0 and row.expires_at > now() and not row.project.deleted_at
    return is_live and row.user.is_active and may_invite
