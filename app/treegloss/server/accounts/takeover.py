"""Who may make a password link: only somebody with nothing to gain by taking the account over."""

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from treegloss.server.platform import Actor, Permission
from treegloss.server.platform.permissions import roles_with
from treegloss.server.platform.tables import Event, Member, Project, User


def obstacle(session: Session, maker: Actor, owner: User) -> str | None:
    """Why this person must not make a link for that account, as words that follow its name."""
    if maker.is_admin:
        return None
    if owner.is_admin:
        return "is an administrator"
    managing = roles_with(Permission.MANAGE)
    roles = select(func.coalesce(Project.parent_id, Project.id), Member.role).join(Member)
    theirs = session.execute(roles.where(Member.user_id == owner.id)).all()
    managed = set(session.scalars(roles.where(Member.user_id == maker.id, Member.role.in_(managing))))
    if not theirs or any(project_id not in managed for project_id, _ in theirs):
        return "has rights in a project that you do not manage"
    if any(role in managing for _, role in theirs):
        return "is a manager"
    # Otherwise a manager could add any new account to their project, and own it when it gets its real one.
    # Any manager's adding counts, since a manager can make another one by an invitation.
    logged = select(Event.data).where(Event.project_id.in_(managed))
    by_manager = Event.user_id.in_(select(User.id).where(~User.is_admin))
    added = session.scalars(logged.where(Event.type == "member", by_manager))
    has_worked = session.execute(logged.filter_by(user_id=owner.id).limit(1)).first()
    if not has_worked and any(data.get("user") == owner.id for data in added):
        return "was added by a manager and has not worked here yet"
    return None
