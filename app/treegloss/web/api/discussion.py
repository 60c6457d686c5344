"""Threads on sentences, and the inbox."""

from datetime import datetime
from typing import Any

from apiflask import APIBlueprint
from pydantic import BaseModel, Field

from treegloss.errors import UserError
from treegloss.services import annotation, comments, inbox
from treegloss.services.events import RowId
from treegloss.services.permissions import Access, Permission
from treegloss.store.tables import Json
from treegloss.web import guard
from treegloss.web.guard import requires
from treegloss.web.schemas import Action, Body, LongText, Paged

bp = APIBlueprint("discussion", __name__, url_prefix="/api")

ITEM = "/projects/<int:project_id>/items/<int:item_id>"


class Remark(Action):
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
    kind: str = Field(description="comment, doubt, skip, returned, resolved or reopened")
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


@bp.get(f"{ITEM}/comments")
@requires(Permission.VIEW)
@bp.output(Discussion)
def threads(access: Access, item_id: int) -> Json:
    """The comments on a sentence, oldest first."""
    return comments.of_item(access, item_id)


@bp.post(f"{ITEM}/comments")
@requires(Permission.ANNOTATE)
@bp.input(NewComment)
@bp.output(Discussion)
def comment(access: Access, item_id: int, json_data: NewComment) -> Json:
    """Open a thread on a sentence, or reply to one, resolve it or reopen it."""
    body = json_data
    annotation.log_events(access, body.events)
    if body.parent is not None:
        return comments.reply(access, item_id, body.stamp, body.parent, body.text, body.resolved)
    if body.resolved is not None:
        raise UserError("Name the thread to resolve or reopen, as parent.")
    return comments.add(access, item_id, body.stamp, body.text, body.anchor)


@bp.post(f"{ITEM}/flag")
@requires(Permission.ANNOTATE)
@bp.input(Flag)
@bp.output(Discussion)
def flag(access: Access, item_id: int, json_data: Flag) -> Json:
    """Raise a doubt, or resolve the doubts on a sentence."""
    annotation.log_events(access, json_data.events)
    return comments.add(access, item_id, json_data.stamp, json_data.text, json_data.anchor, json_data.flagged)


@bp.get("/projects/<int:project_id>/people")
@requires(Permission.VIEW)
@bp.output(People)
def people(access: Access) -> Json:
    """The names that a comment can mention."""
    return {"names": comments.people(access)}


@bp.get("/inbox")
@guard.signed_in
@bp.input(Paged, location="query")
@bp.output(Inbox)
def notices(query_data: Paged) -> Json:
    """My inbox, fifty entries a page, the unread ones first."""
    found, total = inbox.page(guard.site(), guard.user(), query_data.page)
    return {"notices": found, "total": total, "unread": inbox.unread(guard.site(), guard.user())}


@bp.get("/inbox/unread")
@guard.signed_in
@bp.output(Unread)
def unread() -> Json:
    """How many entries of my inbox are unread."""
    return {"unread": inbox.unread(guard.site(), guard.user())}


@bp.post("/inbox/read")
@guard.signed_in
@bp.input(ReadMark)
@bp.output(Unread)
def mark(json_data: ReadMark) -> Json:
    """Mark entries of my inbox as read or unread."""
    inbox.mark(guard.site(), guard.user(), json_data.notices, json_data.read)
    return {"unread": inbox.unread(guard.site(), guard.user())}
