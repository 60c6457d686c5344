"""Deleting documents. One vanishes at once, can be brought back for a time, and is then purged."""

from sqlalchemy import select
from sqlalchemy.orm import Session

from treegloss.errors import NotFound
from treegloss.server.corpus import documents, originals
from treegloss.server.corpus.lifecycle import knowledge
from treegloss.server.corpus.tables import Document, Item, Revision, Status
from treegloss.server.platform import OPERATOR, Access, Database, Permission, Signal, events, now
from treegloss.server.platform.database import walk
from treegloss.server.platform.tables import Base, Project
from treegloss.server.projects.deletion import DAYS, confirm_name, cutoff


@Signal
def purging(session: Session, access: Access, document: Document) -> None:
    """A document is about to be removed for good."""


def delete_document(access: Access, document_id: int, name: str) -> Document:
    with access.write(Permission.MANAGE) as session:
        document = documents.get(session, access, document_id)
        confirm_name(name, document.name, "document")
        document.deleted_at = now()
        documents.set_visible(session, access, document, False)
        annotated = Item.is_accepted | (Item.status == Status.REVIEW)
        if session.scalar(select(Item.id).filter_by(document_id=document.id).where(annotated).limit(1)):
            # Forgetting leaves a trace in trained weights, and the old snapshot still holds the sentences.
            knowledge.overhauled(session, access)
        events.record(session, access, "document", data={"action": "delete", "document": document.id})
        return document


def deleted_documents(access: Access) -> list[Document]:
    access.require(Permission.MANAGE)
    return access.db.scalars(documents.imported(access.project.id).where(Document.deleted_at > cutoff()))


def undelete_document(access: Access, document_id: int) -> Document:
    """Bring a document back to its place, archived if it was."""
    with access.write(Permission.MANAGE) as session:
        document = documents.get(session, access, document_id, deleted=True)
        if document.deleted_at and document.deleted_at <= cutoff():
            raise NotFound(f"This document was deleted over {DAYS} days ago, and cannot be brought back.")
        documents.set_visible(session, access, document, not document.archived_at)
        document.deleted_at = None
        events.record(session, access, "document", data={"action": "undelete", "document": document.id})
        return document


def purge(db: Database) -> None:
    """Remove for good the documents that can no longer be brought back. If cut off, the next call goes on."""
    document_ids = db.scalars(select(Document.id).where(Document.deleted_at <= cutoff()))
    for document_id in document_ids:
        purge_document(db, document_id)
    if document_ids:
        db.backend.forget_deleted()


def purge_document(db: Database, document_id: int) -> None:
    """Remove it with its sentences, people's copies of them, and all that tells of them."""
    sentences = select(Item.id).filter_by(document_id=document_id)
    revisions = select(Revision.id).join(Item, Item.id == Revision.item_id)
    revisions = revisions.where(Item.id.in_(sentences) | Item.original_id.in_(sentences))
    project_id = db.scalar(select(Document.project_id).filter_by(id=document_id)) or 0
    originals.remove(db, project_id, document_id)
    with db.write(project_id) as session:
        knowledge.purging(session, revisions)
        if document := session.get(Document, document_id):
            purging(session, Access(db, OPERATOR, session.get_one(Project, project_id)), document)
    walk.remove(db, project_id, Base.metadata.tables["documents"], Document.id == document_id)
