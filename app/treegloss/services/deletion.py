"""Deleting documents and projects. They vanish at once, can be brought back for a time, then are purged."""

import shutil
from datetime import datetime, timedelta
from typing import TYPE_CHECKING

from sqlalchemy import delete, select, update
from sqlalchemy.orm import Session

from treegloss.errors import UserError
from treegloss.services import documents, encodings, events, jobs, lessons, names
from treegloss.services.permissions import Access, Permission
from treegloss.store import walk
from treegloss.store.columns import now
from treegloss.store.queries import NotFound
from treegloss.store.status import Status
from treegloss.store.tables import Document, Item, Job, Json, Member, Model, Project, User

if TYPE_CHECKING:
    from treegloss.services.site import Site

DAYS = 30


def deadline(deleted: Document | Project) -> datetime:
    """Until when its deletion can be undone."""
    assert deleted.deleted_at
    return deleted.deleted_at + timedelta(days=DAYS)


def delete_document(access: Access, document_id: int, name: str) -> Document:
    access.require(Permission.MANAGE)
    with access.site.db.write() as session:
        document = documents.get(session, access, document_id)
        _confirm(name, document.name, "document")
        document.deleted_at = now()
        documents.show(session, access, document, False)
        annotated = Item.is_accepted | (Item.status == Status.REVIEW)
        if session.scalar(select(Item.id).filter_by(document_id=document.id).where(annotated).limit(1)):
            # Forgetting leaves a trace in trained weights, and the old snapshot still holds the sentences.
            lessons.retrain(session, access)
        events.record(session, access, "document", data={"action": "delete", "document": document.id})
        return document


def deleted_documents(access: Access) -> list[Document]:
    access.require(Permission.MANAGE)
    with access.site.db.read() as session:
        return list(
            session.scalars(documents.imported(access.project.id).where(Document.deleted_at > _cutoff()))
        )


def undelete_document(access: Access, document_id: int) -> Document:
    """It returns to its place, archived if it was."""
    access.require(Permission.MANAGE)
    with access.site.db.write() as session:
        document = documents.get(session, access, document_id, deleted=True)
        if deadline(document) <= now():
            raise NotFound(f"This document was deleted over {DAYS} days ago, and cannot be brought back.")
        documents.show(session, access, document, not document.archived_at)
        document.deleted_at = None
        events.record(session, access, "document", data={"action": "undelete", "document": document.id})
        return document


def delete_project(access: Access, name: str) -> Project:
    """Its name is free for another project at once. Its studies go with it."""
    access.require(Permission.MANAGE)
    with access.site.db.write() as session:
        project = session.get_one(Project, access.project.id)
        _confirm(name, project.name, "project")
        project.deleted_at = now()
        project.key = f"\n{project.id}"  # No name has such a key.
        children = update(Project).filter_by(parent_id=project.id, deleted_at=None)
        session.execute(children.values(deleted_at=project.deleted_at))
        events.record(session, access, "project", data={"action": "delete"})
        return project


def deleted_projects(site: "Site", user: User | None) -> list[Project]:
    """Those that this person can bring back."""
    with site.db.read() as session:
        return [access.project for access in _deleted(site, session, user)]


def undelete_project(site: "Site", user: User | None, project_id: int) -> Project:
    """If another project has taken its name meanwhile, it gets a number."""
    with site.db.write() as session:
        access = next((one for one in _deleted(site, session, user) if one.project.id == project_id), None)
        if access is None:
            raise NotFound(f"No such project of yours has been deleted in the last {DAYS} days.")
        project, taken = access.project, set(session.scalars(select(Project.key)))
        numbered = (f"{project.name[: names.MAX_NAME - 8]} ({n})" for n in range(2, len(taken) + 2))
        project.name = next(name for name in (project.name, *numbered) if names.key(name) not in taken)
        project.key = names.key(project.name)
        children = select(Project).filter_by(parent_id=project.id, deleted_at=project.deleted_at)
        for one in (project, *session.scalars(children).all()):
            one.deleted_at = None
            # Its jobs were refused meanwhile. Upkeep asks again for the training that is still due.
            session.execute(delete(Job).where(Job.id.in_(jobs.trainings(one.id, ("failed",)))))
            site.jobs.add(session, "upkeep", one.id)
        encodings.request(session, access)
        events.record(session, access, "project", data={"action": "undelete"})
        return project


def purge(site: "Site") -> None:
    """Remove for good what can no longer be brought back. After an interruption, the next call goes on."""
    projects = select(Project.id).where(Project.deleted_at <= _cutoff(), Project.parent_id.is_(None))
    with site.db.read() as session:
        document_ids = session.scalars(select(Document.id).where(Document.deleted_at <= _cutoff())).all()
        project_ids = session.scalars(projects.where(Project.name != "")).all()
    for document_id in document_ids:
        walk.purge_document(site.db, document_id)
    for project_id in project_ids:
        purge_project(site, project_id)
    if document_ids or project_ids:
        site.db.backend.forget_deleted()


def purge_project(site: "Site", project_id: int) -> None:
    """An empty row stays, so that no later project gets the id that browsers and links remember."""
    models = (
        select(Model.id).join(Project).where((Project.id == project_id) | (Project.parent_id == project_id))
    )
    with site.db.read() as session:
        for model_id in session.scalars(models):
            shutil.rmtree(site.cache / f"model-{model_id}", ignore_errors=True)
    walk.purge_project(site.db, project_id)
    with site.db.write() as session:
        emptied: Json = {"name": "", "description": "", "settings": {}, "scheme": None, "plan": None}
        session.execute(update(Project).filter_by(id=project_id).values(emptied))


def _deleted(site: "Site", session: Session, user: User | None) -> list[Access]:
    own = (Member.project_id == Project.id) & (Member.user_id == (user.id if user else 0))
    recent = select(Project, Member.role).outerjoin(Member, own).order_by(Project.deleted_at.desc())
    rows = session.execute(recent.where(Project.deleted_at > _cutoff(), Project.parent_id.is_(None)))
    return [access for row in rows if (access := Access(site, user, *row)).can(Permission.MANAGE)]


def _cutoff() -> datetime:
    return now() - timedelta(days=DAYS)


def _confirm(typed: str, name: str, noun: str) -> None:
    if names.key(typed) != names.key(name):
        raise UserError(f"Nothing was deleted. To delete this {noun}, type its name: {name}")
