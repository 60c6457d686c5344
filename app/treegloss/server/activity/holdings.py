"""How much a document, a project, a person or the server holds, to be told before it is taken away.

Counts are keyed by their nouns, as ``wording.amounts`` takes them.
"""

from collections import ChainMap

from sqlalchemy import ColumnElement, Select, func, select
from sqlalchemy.orm import Session

from treegloss.server.corpus import documents, queries
from treegloss.server.corpus.tables import Document, Draft, Item, Recording, Revision, Status
from treegloss.server.discussion.tables import Comment
from treegloss.server.platform import Access, Database, Permission, Signal
from treegloss.server.platform.tables import Event, Project, User

Counts = dict[str, int]

_IS_VERSION = (Item.kind == "blind") & (Item.status == Status.ACCEPTED)


@Signal
def in_project(access: Access) -> dict[str, Select]:
    """A project's holdings are counted. The answers are further rows, by their nouns."""
    return {}


@Signal
def by_person(user_id: int) -> dict[str, Select]:
    """A person's holdings are counted. The answers are further rows, by their nouns."""
    return {}


def of_document(access: Access, document_id: int) -> Counts:
    with access.read(Permission.MANAGE) as session:
        document = documents.get(session, access, document_id)
        return _counts(session, _in_documents(select(Document.id).filter_by(id=document.id)))


def of_project(access: Access) -> Counts:
    ids = queries.present_documents(access.project.id).with_only_columns(Document.id).order_by(None)
    with access.read(Permission.MANAGE) as session:
        return _counts(session, {"document": ids, **_in_documents(ids), **ChainMap(*in_project(access))})


def of_server(db: Database) -> Counts:
    projects = select(Project.id).filter_by(parent_id=None, deleted_at=None)
    revisions = (
        select(Revision.id).join(Item, Item.id == Revision.item_id).where(Item.project_id.in_(projects))
    )
    with db.read() as session:
        return _counts(session, {"account": select(User.id), "project": projects, "revision": revisions})


def of_person(db: Database, user_id: int) -> tuple[Counts, Counts]:
    """A person's annotations, which can outlive their account, and all else that they did."""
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
        **ChainMap(*by_person(user_id)),
    }
    with db.read() as session:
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
