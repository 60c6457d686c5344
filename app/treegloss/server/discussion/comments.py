"""Threads about a sentence or a part of it. A flag is a thread that marks its sentence until resolved."""

import re
from collections.abc import Iterable
from dataclasses import replace
from datetime import datetime
from typing import Any

from pydantic import Field
from pydantic_core import to_json
from sqlalchemy import Select, bindparam, exists, select
from sqlalchemy.orm import Session, aliased

from treegloss.errors import NotFound, UserError
from treegloss.server.corpus.lifecycle import blind, copies, places
from treegloss.server.corpus.tables import CONFIDENTIAL, Item, Revision, Status, Unblinding
from treegloss.server.discussion import advisers, audience, inbox
from treegloss.server.discussion.tables import Comment, Notice
from treegloss.server.platform import Access, Json, Permission, events, names, permissions
from treegloss.server.platform.answers import Answer
from treegloss.server.platform.events import Stamp
from treegloss.server.platform.tables import Member, User

MAX_ANCHOR_BYTES = 64 * 1024

FLAG = "doubt"
"""The kind under which a flag, and a notice of one, is stored."""

_ASKING = {"comment": "question", FLAG: FLAG, "skip": "skip"}
"""The kinds of comment that want an answer, and the notices that advisers get of them."""

_FAMILY = select(Item.id).where((Item.id == bindparam("item")) | (Item.original_id == bindparam("item")))
_ANY = select(Comment.id).where(Comment.item_id.in_(_FAMILY)).limit(1)


class CommentOut(Answer):
    id: int
    parent: int | None = Field(description="The first comment of its thread, unless it is that")
    user: str
    time: datetime
    kind: str = Field(description="comment, doubt (a flag), skip, returned, resolved or reopened")
    text: str
    anchor: Any
    resolved: bool


class Readers(Answer):
    now: list[str]
    later: list[str] = Field(description="They read it once they have finished their own blind work")


class Discussion(Answer):
    comments: list[CommentOut]
    flagged: bool
    is_blind: bool
    readers: Readers = Field(description="Who would be told of a question")


def of_item(access: Access, item_id: int) -> Discussion:
    with access.read() as session:
        return thread(session, access, blind.item(session, access, item_id))


def thread(session: Session, access: Access, item: Item) -> Discussion:
    """All that this person may read on a sentence, oldest first, and who would hear of a question."""
    has_any = session.scalar(_ANY, {"item": item.address})
    found = session.scalars(_readable(access, item)).all() if has_any else []
    ids = {comment.id for comment in found}
    comments = [
        CommentOut(
            id=c.id,
            parent=c.parent_id if c.parent_id in ids else None,
            user=c.user.name,
            time=c.created_at,
            kind=c.kind,
            text=c.text,
            anchor=c.anchor,
            resolved=_is_resolved(c, item),
        )
        for c in found
    ]
    readers = advisers.find(session, access, blind.cover(session, access, item))
    now = [author] if (author := _annotator(session, access, item)) else readers.now
    is_blind = blind.is_blind(session, access, item)
    named = Readers(now=[user.name for user in now], later=[user.name for user in readers.later])
    return Discussion(comments=comments, flagged=item.is_flagged, readers=named, is_blind=is_blind)


def add(
    access: Access, item_id: int, stamp: Stamp, text: str, anchor: Any = None, flagged: bool | None = None
) -> Discussion:
    """Open a thread or, with ``flagged``, raise a flag or resolve all. Returns the item's threads."""
    access.require(Permission.ANNOTATE)
    text = text.strip()
    if flagged is None and not text:
        raise UserError("The comment is empty.")
    if len(to_json(anchor)) > MAX_ANCHOR_BYTES:
        raise UserError(f"An anchor can have at most {MAX_ANCHOR_BYTES} bytes.")
    type = "comment" if flagged is None else "flag"
    with access.write() as session:
        # An adjudicator's note makes nobody an annotator. Anybody else's must be blind from the start.
        is_judge = access.can(Permission.ADJUDICATE)
        item = blind.item(session, access, item_id) if is_judge else places.take(session, access, item_id)[0]
        if not events.find(session, access, stamp, type):
            if flagged is False:
                _resolve_flags(session, access, item, text)
            else:
                post(session, access, item, FLAG if flagged else "comment", text, anchor)
            data = {"text": text, "anchor": anchor} | ({} if flagged is None else {"flagged": flagged})
            events.record(session, access, type, item.address, data, stamp)
        return thread(session, access, item)


def reply(
    access: Access, item_id: int, stamp: Stamp, parent_id: int, text: str, resolved: bool | None = None
) -> Discussion:
    """Add to the thread of a comment and, with ``resolved``, close or reopen it."""
    access.require(Permission.ANNOTATE)
    text = text.strip()
    if resolved is None and not text:
        raise UserError("The reply is empty.")
    with access.write() as session:
        item = blind.item(session, access, item_id)
        readable = {comment.id: comment for comment in session.scalars(_readable(access, item))}
        if parent_id not in readable:
            raise NotFound("This sentence has no such comment.")
        first = readable.get(readable[parent_id].parent_id, readable[parent_id])
        if not events.find(session, access, stamp):
            if resolved not in (None, _is_resolved(first, item)):
                _set_resolved(session, access, first, bool(resolved), text)
                data: Json = {"comment": first.id, "resolved": resolved, "text": text}
                events.record(session, access, "thread", item.address, data, stamp)
            elif text:
                post(session, access, session.get_one(Item, first.item_id), "comment", text, first=first)
                data = {"text": text, "parent": first.id}
                events.record(session, access, "comment", item.address, data, stamp)
        return thread(session, access, item)


def post(
    session: Session,
    access: Access,
    item: Item,
    kind: str,
    text: str,
    anchor: Any = None,
    first: Comment | None = None,
    to: int | None = None,
) -> Comment:
    """Store a comment and tell those whom it concerns, each once. The caller tells the log."""
    comment = Comment(item_id=item.id, user_id=access.user_id, kind=kind, text=text, anchor=anchor)
    comment.parent_id, comment.is_resolved = (first.id, None) if first else (None, False)
    session.add(comment)
    session.flush()
    concerned: dict[int | None, str] = {}
    if first:
        writers = session.scalars(_ids_in(first).with_only_columns(Comment.user_id))
        told = session.scalars(select(Notice.user_id).filter_by(comment_id=first.id, kind="returned"))
        concerned = dict.fromkeys((*writers, *told), "reply" if kind == "comment" else kind)
        inbox.settle(session, Notice.comment_id.in_(_ids_in(first)), Notice.user_id == access.user_id)
    elif kind in ("comment", FLAG) and (author := _annotator(session, access, item)):
        concerned[author.id] = "comment"
    if kind == FLAG:
        _update_flags(session, item)
    concerned |= dict.fromkeys(_mentioned(session, access, text), "mention")
    _deliver(session, access, item, comment, concerned | {to: kind})
    return comment


def report_skip(session: Session, access: Access, item: Item) -> None:
    """Tell of a skip that has no reason, once. It gives nothing away, so nobody has to wait for it."""
    told = select(Notice.id).filter_by(item_id=item.address, actor_id=access.user_id, kind="skip").limit(1)
    if item.kind != "practice" and not session.scalar(told):
        now, later = advisers.find(session, access, item)
        inbox.notify(
            session, access, [user.id for user in now or later], "skip", copies.original(session, item)
        )


def redeliver(session: Session, access: Access) -> None:
    """Pass on the unanswered questions that only people were told of who can no longer answer them."""
    reply, able = aliased(Comment), permissions.annotators(session, access.project.id)
    was_told = exists().where(Notice.comment_id == Comment.id)
    unanswered = (
        select(Comment, Item)
        .join(Item, Item.id == Comment.item_id)
        .where(
            Item.project_id == access.project.id,
            Comment.kind.in_(_ASKING),
            ~Comment.is_resolved,
            Comment.id.not_in(select(reply.parent_id).where(reply.parent_id.is_not(None))),
            was_told,
            ~was_told.where(Notice.user_id.in_(able)),
        )
    )
    for comment, item in session.execute(unanswered).all():
        _deliver(session, replace(access, actor=comment.user), item, comment, {})


def after_role_change(
    session: Session, access: Access, user_id: int, was: str | None, role: str | None
) -> None:
    if was != role:
        redeliver(session, access)


def settle(session: Session, item: Item) -> None:
    """Settle an accepted row's skips, and a flag that an import raised. A person's flag stays."""
    if item.skipped_at:
        own = [Notice.actor_id == item.owner_id] if item.original_id else []
        inbox.settle(session, Notice.item_id.in_(_with_copies(item.address)), Notice.kind == "skip", *own)
    if item.is_flagged and not session.scalar(_flags(item).where(Comment.is_resolved.is_not(True))):
        item.is_flagged = False


def latest(access: Access, sentences: Iterable[Item]) -> dict[int, Comment]:
    """By id, the latest comment on each of these sentences, unless the work on it is confidential."""
    shown = [sentence.id for sentence in sentences if sentence.status not in CONFIDENTIAL]
    found = select(Comment).where(Comment.item_id.in_(shown), Comment.text != "").order_by(Comment.id)
    return {comment.item_id: comment for comment in access.db.scalars(found)}


def people(access: Access) -> list[str]:
    """The names that can be mentioned."""
    return [user.name for user in access.db.scalars(_people(access))]


def _readable(access: Access, item: Item) -> Select:
    on_sentence = audience.joined(select(Comment), Comment.item_id)
    on_sentence = on_sentence.where(Comment.item_id.in_(_with_copies(item.address)))
    return on_sentence.where(audience.readable(access.user_id, [access])).order_by(Comment.id)


def _with_copies(item_id: int) -> Select:
    return _FAMILY.params(item=item_id)


def _ids_in(first: Comment) -> Select:
    is_part = (Comment.id == first.id) | (Comment.parent_id == first.id)
    return select(Comment.id).where(Comment.item_id == first.item_id, is_part)


def _flags(item: Item) -> Select:
    return select(Comment.id).where(Comment.item_id.in_(_with_copies(item.id)), Comment.kind == FLAG)


def _is_resolved(comment: Comment, item: Item) -> bool:
    if comment.is_resolved is None and comment.parent_id is None:
        return not item.is_flagged if comment.kind == FLAG else comment.kind == "resolved"
    return bool(comment.is_resolved)


def _resolve_flags(session: Session, access: Access, item: Item, text: str) -> None:
    flags = session.scalars(_readable(access, item).where(Comment.kind == FLAG))
    unresolved = [flag for flag in flags if not _is_resolved(flag, item)]
    for flag in unresolved:
        _set_resolved(session, access, flag, True, text if flag is unresolved[-1] else "")
    if not unresolved:
        post(session, access, item, "resolved", text).is_resolved = True
    _update_flags(session, item)


def _set_resolved(session: Session, access: Access, first: Comment, resolved: bool, text: str) -> None:
    row = session.get_one(Item, first.item_id)
    first.is_resolved = resolved
    post(session, access, row, "resolved" if resolved else "reopened", text, first=first)
    if first.kind == FLAG:
        _update_flags(session, row)
        inbox.settle(session, Notice.comment_id.in_(_ids_in(first)), Notice.kind == FLAG)


def _update_flags(session: Session, row: Item) -> None:
    """Mark a row by its open flags. A copy's show on its sentence only when that is no longer blind."""
    sentence = copies.original(session, row)
    for one in {row} if sentence.status in (Status.BLIND, Status.REFERENCE) else {row, sentence}:
        one.is_flagged = session.scalar(_flags(one).where(~Comment.is_resolved)) is not None


def _deliver(
    session: Session, access: Access, item: Item, comment: Comment, concerned: dict[int | None, str]
) -> None:
    """Notify these people. Advisers hear of flags, skips, and what nobody else can answer."""
    sentence = copies.original(session, item)
    able = permissions.annotators(session, access.project.id) - {access.user_id}
    if sentence.status in (*CONFIDENTIAL, Status.REFERENCE):
        able &= {item.owner_id, *session.scalars(select(Unblinding.user_id).filter_by(item_id=sentence.id))}
    if comment.kind in _ASKING and (comment.kind != "comment" or able.isdisjoint(concerned)):
        now, later = advisers.find(session, access, item)
        for user in now:
            blind.unblind(session, user.id, Item.id == sentence.id)
        concerned = dict.fromkeys((user.id for user in (*now, *later)), _ASKING[comment.kind]) | concerned
    for user_id, reason in concerned.items():
        inbox.notify(session, access, [user_id], reason, item, comment=comment)


def _annotator(session: Session, access: Access, item: Item) -> User | None:
    """Somebody else who has accepted this row, and is still here."""
    author = session.get_one(Revision, item.revision_id).user if item.status == Status.ACCEPTED else None
    if author is None or author.id == access.user_id:
        return None
    return author if author.id in permissions.annotators(session, access.project.id) else None


def _people(access: Access) -> Select:
    """Those who can read threads, and so be mentioned."""
    members = select(Member.user_id).filter_by(project_id=access.project.id)
    is_member = User.id.in_(members.where(Member.role.in_(permissions.roles_with(Permission.VIEW))))
    return select(User).where(User.is_active, is_member | User.is_admin).order_by(User.key)


def _mentioned(session: Session, access: Access, text: str) -> list[int]:
    """The ids of the people mentioned. Names can have spaces, so the longest that fits counts."""
    if "@" not in text:
        return []
    ids = {user.key: user.id for user in session.scalars(_people(access))}
    any_name = "|".join(map(re.escape, sorted(ids, key=len, reverse=True)))
    found = re.findall(rf"(?<!\w)@({any_name})(?![-.]?\w)", names.key(text))
    return [ids[key] for key in found if key]
