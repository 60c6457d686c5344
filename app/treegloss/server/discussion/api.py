"""Threads on sentences, and the inbox."""

from datetime import datetime
from typing import Any

from pydantic import BaseModel, Field

from treegloss.errors import UserError
from treegloss.server.corpus import browser_events
from treegloss.server.corpus.browser_events import Stamped
from treegloss.server.discussion import comments, inbox
from treegloss.server.platform import Access, Database, Json, Permission
from treegloss.server.platform.events import LongText, RowId
from treegloss.server.platform.tables import User
from treegloss.server.platform.web import SIGNED_IN, Api, Body, Paged

api = Api("discussion")


class Remark(Stamped):
    text: LongText = Field(default="", description="@ and a member's name puts it in their inbox")
    anchor: Any = Field(default=None, description='What it is about: {"tokens": [0, 1], "text": "NP"}')


class NewComment(Remark):
    parent: RowId | None = Field(default=None, description="A comment, to reply in its thread")
    resolved: bool | None = Field(default=None, description="Resolve or reopen the parent's thread")


class Flag(Remark):
    flagged: bool


class Comment(BaseModel):
    id: int
    parent: int | None = Field(description="The first comment of its thread, unless it is that")
    user: str
    time: datetime
    kind: str = Field(description="comment, doubt (a flag), skip, returned, resolved or reopened")
    text: str
    anchor: Any
    resolved: bool


class Readers(BaseModel):
    now: list[str]
    later: list[str] = Field(description="They read it once they have finished their own blind work")


class Discussion(BaseModel):
    comments: list[Comment]
    flagged: bool
    is_blind: bool
    readers: Readers = Field(description="Who would be told of a question")


class People(BaseModel):
    names: list[str]


class ReadMark(Body):
    notices: list[RowId] | None = Field(default=None, max_length=1000, description="By default, all")
    read: bool = True


class NoticeProject(BaseModel):
    id: int
    name: str


class NoticeItem(NoticeProject):
    words: list[str]


class Notice(BaseModel):
    id: int
    kind: str = Field(description=", ".join(inbox.KINDS))
    user: str | None
    time: datetime
    text: str
    read: bool
    project: NoticeProject
    item: NoticeItem | None
    comment: int | None


class Unread(BaseModel):
    unread: int


class Inbox(Unread):
    notices: list[Notice]
    total: int


@api.get("/items/<int:item_id>/comments", Permission.VIEW, Discussion)
def threads(access: Access, item_id: int) -> Json:
    """The comments on a sentence, oldest first."""
    return comments.of_item(access, item_id)


@api.post("/items/<int:item_id>/comments", Permission.ANNOTATE, Discussion)
def comment(access: Access, item_id: int, body: NewComment) -> Json:
    """Open a thread on a sentence, or reply to one, resolve it or reopen it."""
    browser_events.store(access, body.events)
    if body.parent is not None:
        return comments.reply(access, item_id, body.stamp, body.parent, body.text, body.resolved)
    if body.resolved is not None:
        raise UserError("Name the thread to resolve or reopen, as parent.")
    return comments.add(access, item_id, body.stamp, body.text, body.anchor)


@api.post("/items/<int:item_id>/flag", Permission.ANNOTATE, Discussion)
def flag(access: Access, item_id: int, body: Flag) -> Json:
    """Flag a sentence, or resolve its flags."""
    browser_events.store(access, body.events)
    return comments.add(access, item_id, body.stamp, body.text, body.anchor, body.flagged)


@api.get("/people", Permission.VIEW, People)
def people(access: Access) -> Json:
    """The names that a comment can mention."""
    return {"names": comments.people(access)}


@api.get("/inbox", SIGNED_IN, Inbox)
def notices(db: Database, user: User, query: Paged) -> Json:
    """My inbox, fifty entries a page, the unread ones first."""
    found, total = inbox.page(db, user, query.page)
    return {"notices": found, "total": total, "unread": inbox.unread(db, user)}


@api.get("/inbox/unread", SIGNED_IN, Unread)
def unread(db: Database, user: User) -> Json:
    """How many entries of my inbox are unread."""
    return {"unread": inbox.unread(db, user)}


@api.post("/inbox/read", SIGNED_IN, Unread)
def mark(db: Database, user: User, body: ReadMark) -> Json:
    """Mark entries of my inbox as read or unread."""
    inbox.mark(db, user, body.notices, body.read)
    return {"unread": inbox.unread(db, user)}
