"""Links with which people join a project in a role, and make an account if they have none."""

import secrets
from datetime import timedelta

from sqlalchemy import select
from sqlalchemy.orm import Session

from treegloss.errors import NotFound, UserError
from treegloss.server.accounts import accounts
from treegloss.server.platform import Access, Database, Permission, events, names, now
from treegloss.server.platform.answers import Answer
from treegloss.server.platform.database.backends import SERVER
from treegloss.server.platform.tables import Member, User
from treegloss.server.projects import members
from treegloss.server.projects.tables import Invitation

DAYS, MAX_DAYS, MAX_PLACES = 7, 90, 200


class Joined(Answer):
    project: int
    user: int
    role: str


def create(
    access: Access, role: str, note: str = "", places: int = 1, days: int = DAYS
) -> tuple[Invitation, str]:
    """Make an invitation, and return it with the link's token, which cannot be had again."""
    access.require(Permission.MANAGE)
    members.check_role(role)
    if not 1 <= places <= MAX_PLACES:
        raise UserError(f"A link can let in from 1 to {MAX_PLACES} people.")
    if not 1 <= days <= MAX_DAYS:
        raise UserError(f"A link can last from 1 to {MAX_DAYS} days.")
    token = secrets.token_urlsafe(24)
    row = Invitation(project_id=access.project.id, user_id=access.user_id, role=role, places=places)
    row.note = names.checked(note) if note.strip() else ""
    row.token_hash, row.expires_at = accounts.digest(token), now() + timedelta(days=days)
    with access.write() as session:
        session.add(row)
        events.record(session, access, "invitation", data={"action": "make", "role": role})
    return row, token


def usable(access: Access) -> list[Invitation]:
    """The invitations that can still be used, the newest first."""
    made = select(Invitation).filter_by(project_id=access.project.id).order_by(Invitation.id.desc())
    with access.read(Permission.MANAGE) as session:
        return [row for row in session.scalars(made).all() if _is_valid(access.db, session, row)]


def revoke(access: Access, invitation_id: int) -> None:
    with access.write(Permission.MANAGE) as session:
        row = session.get(Invitation, invitation_id)
        if row is None or row.project_id != access.project.id:
            raise NotFound("This project has no such invitation.")
        session.delete(row)
        events.record(session, access, "invitation", data={"action": "revoke", "role": row.role})


def behind(db: Database, token: str) -> Invitation:
    """What a link invites to. This does not use it up."""
    with db.read() as session:
        return _find(db, session, token)


def accept(db: Database, token: str, user: User) -> Joined:
    """Join by a link. A member keeps their role, and leaves the place to somebody else."""
    with db.write(behind(db, token).project_id) as session:
        return _join(db, session, _find(db, session, token), user)


def register(db: Database, token: str, name: str, password: str) -> Joined:
    """Accept with a new account."""
    project_id = behind(db, token).project_id
    password_hash = accounts.hashed(password)
    with db.write(SERVER, project_id) as session:
        invitation = _find(db, session, token)
        return _join(db, session, invitation, accounts.add(session, name, password_hash))


def _join(db: Database, session: Session, invitation: Invitation, user: User) -> Joined:
    member = session.get(Member, (invitation.project_id, user.id))
    if member is None:
        member = Member(project_id=invitation.project_id, user_id=user.id, role=invitation.role)
        member.invitation_id = invitation.id
        session.add(member)
        invitation.places -= 1
        access = Access(db, user, invitation.project, member.role)
        members.role_changed(session, access, user.id, None, member.role)
        events.record(session, access, "member", data={"user": user.id, "role": member.role})
    return Joined(project=invitation.project_id, user=user.id, role=member.role)


def _find(db: Database, session: Session, token: str) -> Invitation:
    row = session.scalar(select(Invitation).filter_by(token_hash=accounts.digest(token)))
    if row is None or not _is_valid(db, session, row):
        raise NotFound(
            "This invitation has been used, has expired or was revoked. Ask its sender for a new one."
        )
    return row


def _is_valid(db: Database, session: Session, row: Invitation) -> bool:
    """Whether a link works. It ends with its maker's rights, so a removed manager cannot come back by it."""
    maker = session.get(Member, (row.project_id, row.user_id))
    may_invite = Access(db, row.user, row.project, maker.role if maker else None).can(Permission.MANAGE)
    is_live = row.places > 0 and row.expires_at > now() and not row.project.deleted_at
    return is_live and row.user.is_active and may_invite
