"""Threads on sentences, and the inbox."""

from typing import Any

from pydantic import Field

from treegloss.errors import UserError
from treegloss.server.corpus import browser_events
from treegloss.server.corpus.browser_events import Stamped
from treegloss.server.discussion import comments, inbox
from treegloss.server.discussion.comments import Discussion
from treegloss.server.platform import Access, Database, Permission
from treegloss.server.platform.answers import Answer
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


class ReadMark(Body):
    notices: list[RowId] | None = Field(default=None, max_length=1000, description="By default, all")
    read: bool = True


class Inbox(Answer):
    unread: int
    notices: list[inbox.NoticeOut]
    total: int


@api.get("/items/<int:item_id>/comments", Permission.VIEW)
def threads(access: Access, item_id: int) -> Discussion:
    """The comments on a sentence, oldest first."""
    return comments.of_item(access, item_id)


@api.post("/items/<int:item_id>/comments", Permission.ANNOTATE)
def comment(access: Access, item_id: int, body: NewComment) -> Discussion:
    """Open a thread on a sentence, or reply to one, resolve it or reopen it."""
    browser_events.store(access, body.events)
    if body.parent is not None:
        return comments.reply(access, item_id, body.stamp, body.parent, body.text, body.resolved)
    if body.resolved is not None:
        raise UserError("Name the thread to resolve or reopen, as parent.")
    return comments.add(access, item_id, body.stamp, body.text, body.anchor)


@api.post("/items/<int:item_id>/flag", Permission.ANNOTATE)
def flag(access: Access, item_id: int, body: Flag) -> Discussion:
    """Flag a sentence, or resolve its flags."""
    browser_events.store(access, body.events)
    return comments.add(access, item_id, body.stamp, body.text, body.anchor, body.flagged)


@api.get("/people", Permission.VIEW, key="names")
def people(access: Access) -> list[str]:
    """The names that a comment can mention."""
    return comments.people(access)


@api.get("/inbox", SIGNED_IN)
def notices(db: Database, user: User, query: Paged) -> Inbox:
    """My inbox, fifty entries a page, the unread ones first."""
    found, total = inbox.page(db, user, query.page)
    return Inbox(notices=found, total=total, unread=inbox.unread(db, user))


@api.get("/inbox/unread", SIGNED_IN, key="unread")
def unread(db: Database, user: User) -> int:
    """How many entries of my inbox are unread."""
    return inbox.unread(db, user)


@api.post("/inbox/read", SIGNED_IN, key="unread")
def mark(db: Database, user: User, body: ReadMark) -> int:
    """Mark entries of my inbox as read or unread."""
    inbox.mark(db, user, body.notices, body.read)
    return inbox.unread(db, user)
