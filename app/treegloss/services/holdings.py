"""How much a document, a project, a person or the server holds, to be told before it is taken away.

Counts are keyed by their nouns, as ``wording.amounts`` takes them.
"""

from typing import TYPE_CHECKING

from sqlalchemy import ColumnElement, Select, func, select
from sqlalchemy.orm import Session

from treegloss.services import documents
from treegloss.services.permissions import Access, Permission
from treegloss.store.status import Status
from treegloss.store.studies import Participant, Study
from treegloss.store.tables import Comment, Document, Draft, Event, Item, Project, Revision, User
from treegloss.store.transfer import Recording

if TYPE_CHECKING:
    from treegloss.services.site import Site

Counts = dict[str, int]

_IS_VERSION = (Item.kind == "blind") & (Item.status == Status.ACCEPTED)


def of_document(access: Access, document_id: int) -> Counts:
    access.require(Permission.MANAGE)
    with access.site.db.read() as session:
        document = documents.get(session, access, document_id)
        return _counts(session, _in_documents(select(Document.id).filter_by(id=document.id)))


def of_project(access: Access) -> Counts:
    access.require(Permission.MANAGE)
    present = documents.imported(access.project.id).where(Document.deleted_at.is_(None))
    ids = present.with_only_columns(Document.id).order_by(None)
    studies = select(Study.id).where(Study.project_id == access.project.id, Study.state != "deleted")
    with access.site.db.read() as session:
        return _counts(session, {"document": ids, **_in_documents(ids), "study": studies})


def of_server(site: "Site") -> Counts:
    projects = select(Project.id).filter_by(parent_id=None, deleted_at=None)
    revisions = (
        select(Revision.id).join(Item, Item.id == Revision.item_id).where(Item.project_id.in_(projects))
    )
    with site.db.read() as session:
        return _counts(session, {"account": select(User.id), "project": projects, "revision": revisions})


def of_person(site: "Site", user_id: int) -> tuple[Counts, Counts]:
    """Their annotations, which can outlive their account, and all else that they did."""
    projects = select(Project.id).filter_by(parent_id=None)
    current = select(Item.id).join(Revision, Revision.id == Item.revision_id)
    current = current.where(Revision.user_id == user_id, Item.project_id.in_(projects))
    annotations = {
        "accepted sentence": current.where(Item.original_id.is_(None), Item.is_accepted),
        "blind version": current.where(_IS_VERSION),
    }
    traces = {
        "comment": select(Comment.id).filter_by(user_id=user_id),
        "draft": select(Draft.item_id).filter_by(user_id=user_id),
        "logged event": select(Event.id).filter_by(user_id=user_id),
        "study": select(Participant.study_id).filter_by(user_id=user_id),
    }
    with site.db.read() as session:
        return _counts(session, annotations), _counts(session, traces)


def _in_documents(ids: Select) -> dict[str, Select]:
    sentences = select(Item.id).where(Item.document_id.in_(ids))

    def on_them(item_id: ColumnElement[int]) -> ColumnElement[bool]:
        return item_id.in_(sentences.union_all(select(Item.id).where(Item.original_id.in_(sentences))))

    return {
        "sentence": sentences.where(Item.status != Status.REPLACED),
        "accepted annotation": sentences.where(Item.is_accepted),
        "blind version": select(Item.id).where(Item.original_id.in_(sentences.correlate(None)), _IS_VERSION),
        "draft": select(Draft.item_id).where(on_them(Draft.item_id.expression)),
        "comment": select(Comment.id).where(on_them(Comment.item_id.expression)),
        "recording": select(Recording.id).where(Recording.document_id.in_(ids)),
    }


def _counts(session: Session, queries: dict[str, Select]) -> Counts:
    return {
        noun: session.scalar(select(func.count()).select_from(query.subquery())) or 0
        for noun, query in queries.items()
    }
