"""Deleting projects. One vanishes at once, can be brought back for a time, and is then purged."""

from datetime import datetime, timedelta

from sqlalchemy import select, update
from sqlalchemy.orm import Session

from treegloss.errors import NotFound, UserError
from treegloss.server.platform import (
    Access,
    Actor,
    Cache,
    Database,
    Json,
    Permission,
    Signal,
    events,
    names,
    now,
)
from treegloss.server.platform.database import walk
from treegloss.server.platform.database.backends import SERVER
from treegloss.server.platform.tables import Member, Project

DAYS = 30


@Signal
def undeleted(session: Session, access: Access) -> None:
    """A project, or a hidden part of one, is back. Its jobs were refused meanwhile."""


@Signal
def purging(db: Database, cache: Cache, project_id: int) -> None:
    """A project is about to be removed for good, with its hidden parts."""


def deadline(deleted_at: datetime) -> datetime:
    """The time until which the deletion of a project or a document can be undone."""
    return deleted_at + timedelta(days=DAYS)


def delete_project(access: Access, name: str) -> Project:
    """Delete a project with its hidden parts. Its name is free for another at once."""
    with access.write(Permission.MANAGE) as session:
        project = session.get_one(Project, access.project.id)
        confirm_name(name, project.name, "project")
        project.deleted_at = now()
        project.key = f"\n{project.id}"  # No name has such a key.
        children = update(Project).filter_by(parent_id=project.id, deleted_at=None)
        session.execute(children.values(deleted_at=project.deleted_at))
        events.record(session, access, "project", data={"action": "delete"})
        return project


def deleted_projects(db: Database, actor: Actor) -> list[Project]:
    """The deleted projects that this person can bring back."""
    with db.read() as session:
        return [access.project for access in _deleted(db, session, actor)]


def undelete_project(db: Database, actor: Actor, project_id: int) -> Project:
    """Bring a project back. If another has taken its name meanwhile, it gets a number."""
    with db.write(SERVER, project_id) as session:
        access = next((one for one in _deleted(db, session, actor) if one.project.id == project_id), None)
        if access is None:
            raise NotFound(f"No such project of yours has been deleted in the last {DAYS} days.")
        project, taken = access.project, set(session.scalars(select(Project.key)))
        numbered = (f"{project.name[: names.MAX_NAME - 8]} ({n})" for n in range(2, len(taken) + 2))
        project.name = next(name for name in (project.name, *numbered) if names.key(name) not in taken)
        project.key = names.key(project.name)
        children = select(Project).filter_by(parent_id=project.id, deleted_at=project.deleted_at)
        for one in (project, *session.scalars(children).all()):
            one.deleted_at = None
            undeleted(session, Access(db, actor, one))
        events.record(session, access, "project", data={"action": "undelete"})
        return project


def purge(db: Database, cache: Cache) -> None:
    """Remove for good the projects that can no longer be brought back. If cut off, the next call goes on."""
    due = select(Project.id).where(Project.deleted_at <= cutoff(), Project.parent_id.is_(None))
    for project_id in db.scalars(due.where(Project.name != "")):
        purge_project(db, cache, project_id)
        db.backend.forget_deleted()


def purge_project(db: Database, cache: Cache, project_id: int) -> None:
    """Remove a project's data. An empty row stays, so that no later one gets the id that links remember."""
    purging(db, cache, project_id)
    walk.purge_project(db, project_id)
    with db.write(project_id) as session:
        emptied: Json = {"name": "", "description": "", "settings": {}, "scheme": None, "plan": None}
        session.execute(update(Project).filter_by(id=project_id).values(emptied))


def _deleted(db: Database, session: Session, actor: Actor) -> list[Access]:
    own = (Member.project_id == Project.id) & (Member.user_id == (actor.id or 0))
    recent = select(Project, Member.role).outerjoin(Member, own).order_by(Project.deleted_at.desc())
    rows = session.execute(recent.where(Project.deleted_at > cutoff(), Project.parent_id.is_(None)))
    return [access for row in rows if (access := Access(db, actor, *row)).can(Permission.MANAGE)]


def cutoff() -> datetime:
    return now() - timedelta(days=DAYS)


def confirm_name(typed: str, name: str, noun: str) -> None:
    if names.key(typed) != names.key(name):
        raise UserError(f"Nothing was deleted. To delete this {noun}, type its name: {name}")
