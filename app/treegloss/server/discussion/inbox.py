"""Inboxes. A notice is stored at once, and shown when its reader may see what it tells of."""

from collections.abc import Collection, Iterable
from datetime import datetime

from pydantic import Field
from sqlalchemy import ColumnElement, Select, func, select, update
from sqlalchemy.orm import Session

from treegloss.errors import NotFound
from treegloss.server.corpus.items import ItemName
from treegloss.server.corpus.tables import Document, Item
from treegloss.server.discussion import audience
from treegloss.server.discussion.audience import Sentence
from treegloss.server.discussion.tables import Comment, Notice
from treegloss.server.platform import Access, Database
from treegloss.server.platform.answers import Answer, Named
from treegloss.server.platform.database.backends import NOTHING
from treegloss.server.platform.tables import Project, User
from treegloss.server.projects import projects

PAGE = 50

KINDS = {
    "returned": "sent a sentence back to you",
    "mention": "mentioned you",
    "doubt": "flagged a sentence",
    "question": "asked a question",
    "skip": "skipped a sentence",
    "reply": "replied",
    "resolved": "resolved a thread",
    "reopened": "reopened a thread",
    "comment": "commented on your annotation",
    "assigned": "gave you sentences to annotate",
}


class NoticeOut(Answer):
    id: int
    kind: str = Field(description=", ".join(KINDS))
    user: str | None
    time: datetime
    text: str
    read: bool
    project: Named
    item: ItemName | None
    comment: int | None


def notify(
    session: Session,
    access: Access,
    user_ids: Iterable[int | None],
    kind: str,
    item: Item | None = None,
    text: str = "",
    comment: Comment | None = None,
) -> None:
    """Put a notice in these people's inboxes. Nobody is told of their own doing."""
    assert kind in KINDS, kind
    about = {"item_id": item and item.id, "comment_id": comment and comment.id, "kind": kind, "text": text}
    session.add_all(
        Notice(project_id=access.project.id, user_id=user_id, actor_id=access.user_id, **about)
        for user_id in sorted(filter(None, set(user_ids) - {access.user_id}))
    )


def settle(session: Session, *which: ColumnElement[bool]) -> None:
    """Mark these notices as read, because they need no more attention."""
    session.execute(update(Notice).where(*which).values(is_read=True))


def unread(db: Database, user: User) -> int:
    if not db.scalar(select(Notice.id).filter_by(user_id=user.id, is_read=False).limit(1)):
        return 0
    shown = _shown(db, user).where(~Notice.is_read)
    return db.scalar(shown.with_only_columns(func.count(Notice.id))) or 0


def page(db: Database, user: User, number: int = 1) -> tuple[list[NoticeOut], int]:
    """Unread notices first, then the latest first, and how many there are in all."""
    shown = _shown(db, user)
    ordered = shown.order_by(Notice.is_read, Notice.id.desc())
    with db.read() as session:
        total = session.scalar(shown.with_only_columns(func.count(Notice.id))) or 0
        return _describe(session, ordered.limit(PAGE).offset((number - 1) * PAGE)), total


def open_notice(db: Database, user: User, notice_id: int) -> NoticeOut:
    """Return one notice, and mark it as read."""
    shown = _shown(db, user).where(Notice.id == notice_id)
    with db.read() as session:
        found = _describe(session, shown)
    if not found:
        raise NotFound("Your inbox has no such entry.")
    mark(db, user, [notice_id])
    return found[0]


def mark(db: Database, user: User, notice_ids: Collection[int] | None = None, is_read: bool = True) -> None:
    """Mark these notices, or all, as read or unread. Those that are held back stay unread."""
    shown = _shown(db, user).where(Notice.is_read != is_read)
    shown = shown if notice_ids is None else shown.where(Notice.id.in_(notice_ids))
    with db.write(NOTHING) as session:
        session.execute(update(Notice).where(Notice.id.in_(shown.correlate(None))).values(is_read=is_read))


def _shown(db: Database, user: User) -> Select:
    accesses = [access for access in projects.open_to(db, user) if not access.is_closed]
    project_ids = [access.project.id for access in accesses]
    mine = select(Notice.id).where(Notice.user_id == user.id, Notice.project_id.in_(project_ids))
    mine = mine.outerjoin(Comment, Comment.id == Notice.comment_id)
    mine = audience.joined(mine, func.coalesce(Comment.item_id, Notice.item_id))
    mine = mine.outerjoin(Document, Document.id == Sentence.document_id)
    is_readable = Comment.id.is_(None) | audience.readable(user.id, accesses)
    return mine.where(Sentence.id.is_(None) | (Document.is_visible & is_readable))


def _describe(session: Session, shown: Select) -> list[NoticeOut]:
    columns = Notice, Project.name, Comment.text, Sentence.id, Sentence.name, Sentence.words
    rows = session.execute(shown.with_only_columns(*columns).join(Project, Project.id == Notice.project_id))
    return [
        NoticeOut(
            id=notice.id,
            kind=notice.kind,
            user=notice.actor.name if notice.actor else None,
            time=notice.created_at,
            text=text or notice.text,
            read=notice.is_read,
            project=Named(id=notice.project_id, name=project),
            item=ItemName(id=item_id, name=name, words=words) if item_id else None,
            comment=notice.comment_id,
        )
        for notice, project, text, item_id, name, words in rows
    ]
