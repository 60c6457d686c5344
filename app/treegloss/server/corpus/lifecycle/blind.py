"""What one person may see of a sentence that several annotate, or whose answer is known.

Everybody's work on it is in their own copy, so code that knows nothing of copies has nothing to leak. The one
exception is an analysis that was accepted before: it stands, and is hidden only from those who annotate anew.
"""

from collections.abc import Collection
from typing import Any

from sqlalchemy import ColumnElement, Select, exists, false, insert, literal, select
from sqlalchemy.orm import Session, aliased

from treegloss.errors import NotFound, UserError
from treegloss.server.corpus import queries
from treegloss.server.corpus.lifecycle import copies, plans
from treegloss.server.corpus.tables import (
    CONFIDENTIAL,
    TO_ADJUDICATE,
    TO_DO,
    UNFINISHED,
    Assignee,
    Document,
    Item,
    Revision,
    Status,
    Unblinding,
)
from treegloss.server.platform import OPERATOR, Access, Permission, permissions
from treegloss.server.platform.tables import Event


class Locked(UserError):
    code = "locked"


def item(session: Session, access: Access, item_id: int) -> Item:
    """The row that an id stands for: this person's copy while that is what counts, else the sentence."""
    found = session.get(Item, item_id)
    found = found and copies.original(session, found)
    if found is None or found.project_id != access.project.id or not found.document.is_visible:
        raise NotFound("This project has no such sentence.")
    is_private = found.status in (Status.BLIND, Status.REFERENCE) or (
        found.status in TO_ADJUDICATE
        and (not access.can(Permission.ADJUDICATE) or is_withheld(session, access, found))
    )
    if is_private and (own := copies.find(session, found, access.user_id)):
        return own
    if found.status == Status.REFERENCE and not access.can(Permission.EXPORT):
        raise NotFound("This project has no such sentence.")
    return found


def withholds(access: Access, sentence: Any) -> ColumnElement[bool]:
    """The condition that this person must see nobody else's work on a sentence, anywhere.

    Adjudicators and managers can annotate too, so they are as blind as anybody who could yet be asked to.
    """
    if not access.can(Permission.MONITOR):
        return sentence.status.in_((*CONFIDENTIAL, Status.REFERENCE))
    if access.actor is OPERATOR or not access.can(Permission.ANNOTATE):
        return false()
    could_be_asked = (sentence.status == Status.BLIND) & sentence.was_seen.is_not(True)
    is_blind = (could_be_asked | takes_part(access, sentence)) & ~_unblinded(sentence, access.user_id)
    is_tested = (sentence.status == Status.REFERENCE) & _has_copy(access, sentence, *TO_DO)
    return sentence.status.in_((*CONFIDENTIAL, Status.REFERENCE)) & (
        is_tested | ((sentence.status != Status.REFERENCE) & is_blind)
    )


def withheld(access: Access) -> Select:
    """The ids of the sentences that ``withholds`` is true of."""
    sentence = aliased(Item)
    return select(sentence.id).where(sentence.project_id == access.project.id, withholds(access, sentence))


def is_withheld(session: Session, access: Access, sentence: Item) -> bool:
    if sentence.status not in (*CONFIDENTIAL, Status.REFERENCE):
        return False
    return session.scalar(select(Item.id).where(Item.id == sentence.id, withholds(access, Item))) is not None


def answers_hidden(access: Access, among: Collection[int] | None = None) -> Select:
    """The ids of the accepted sentences that this person is to annotate anew, and must not see meanwhile."""
    sentence = aliased(Item)
    is_theirs = exists().where(Revision.id == sentence.revision_id, Revision.user_id == access.user_id)
    could_be_asked = false() if access.can(Permission.MONITOR) else sentence.batch_id.is_(None)
    return select(sentence.id).where(
        sentence.project_id == access.project.id if among is None else sentence.id.in_(among),
        sentence.status.in_(CONFIDENTIAL),
        sentence.not_before.is_not(None),
        takes_part(access, sentence) | could_be_asked,
        ~_unblinded(sentence, access.user_id),
        ~is_theirs,
    )


def is_answer_hidden(session: Session, access: Access, sentence: Item) -> bool:
    return sentence.not_before is not None and bool(session.scalar(answers_hidden(access, [sentence.id])))


def revisions(session: Session, access: Access, row: Item) -> ColumnElement[bool]:
    """The revisions of a sentence and of its copies that this person may see."""
    sentence = copies.original(session, row)
    if sentence.status == Status.REFERENCE and row is not sentence:
        return Revision.item_id == row.id
    seen = select(Item.id).filter_by(original_id=sentence.id)
    if is_withheld(session, access, sentence):
        seen = seen.filter_by(owner_id=access.user_id or 0)
    own = [] if is_answer_hidden(session, access, sentence) else [sentence.id]
    return Revision.item_id.in_([*own, *session.scalars(seen)])


def cover(session: Session, access: Access, row: Item) -> Item:
    """The row that this one must pass for. A check item looks like the sentence that came with it."""
    if row.kind != "check":
        return row
    latest = (session.get(Item, id) for id in session.scalars(queries.last_served(access, 2)).all())
    return next((one for one in latest if one and one.status != Status.REFERENCE), row)


def is_blind(session: Session, access: Access, row: Item) -> bool:
    """Whether several people annotate it apart, or will."""
    sentence = copies.original(session, cover(session, access, row))
    return sentence.status in CONFIDENTIAL or plans.people_for(session, access.project, sentence) > 1


def is_unblinded(session: Session, sentence: Item, user_id: int | None) -> bool:
    return user_id is not None and session.get(Unblinding, (sentence.id, user_id)) is not None


def unblind(session: Session, user_id: int | None, *which: ColumnElement[bool]) -> None:
    """Let this person see all work on these sentences from now on, if their role allows it."""
    new = select(Item.id, literal(user_id)).where(
        Item.status.in_(CONFIDENTIAL), ~_unblinded(Item, user_id), *which
    )
    if user_id:
        session.execute(insert(Unblinding).from_select(["item_id", "user_id"], new))


def unblind_onlookers(session: Session, sentence: Item) -> None:
    """Unblind those who could see a sealed sentence, having no part in it, before it is blind again."""
    for user in permissions.members_who_can(session, sentence.project_id, Permission.ADJUDICATE):
        if user.id not in involved(session, sentence):
            unblind(session, user.id, Item.id == sentence.id)


def involved(session: Session, sentence: Item) -> set[int | None]:
    """The people that ``takes_part`` is true of."""
    owners = select(Item.owner_id).filter_by(original_id=sentence.id)
    return set(
        session.scalars(owners.union(select(Assignee.user_id).filter_by(batch_id=sentence.batch_id or 0)))
    )


def unblind_if_finished(session: Session, access: Access, sentence: Item) -> None:
    """Unblind an adjudicator who has finished their part of a batch, or of a sentence outside any."""
    if not access.can(Permission.MONITOR):
        return
    part = Item.batch_id == sentence.batch_id if sentence.batch_id else Item.id == sentence.id
    copy = aliased(Item)
    is_done = exists().where(
        copy.original_id == Item.id, copy.owner_id == access.user_id, copy.status == Status.ACCEPTED
    )
    left = select(Item.id).where(queries.in_project(access.project.id), part, Item.status.in_(UNFINISHED))
    if not session.scalar(left.where(~is_done).limit(1)):
        unblind(session, access.user_id, part)


def status(row: Item) -> Status:
    """A row's status as annotators see it, who must not be able to tell check items from other sentences."""
    return Status.OPEN if row.status in (Status.BLIND, Status.REFERENCE) else row.status.listed


def document_name(session: Session, access: Access, sentence: Item) -> str:
    """The name of a sentence's document. A check item takes that which its annotator is working on."""
    if sentence.status != Status.REFERENCE or access.can(Permission.EXPORT):
        return sentence.document.name
    corpus = queries.visible_documents(access.project.id).with_only_columns(Document.name)
    served = corpus.join(Item).join(Event, Event.item_id == Item.id).order_by(Event.id.desc())
    served = served.where(Event.project_id == access.project.id, Event.user_id == access.user_id)
    is_practice = sentence.document_id == plans.current(access.project).practice_document
    return "Practice" if is_practice else session.scalar(served.where(Event.type == "serve").limit(1)) or ""


def takes_part(access: Access, sentence: Any) -> ColumnElement[bool]:
    """The condition that this person has a copy of a sentence, or is in its batch."""
    own_batches = select(Assignee.batch_id).filter_by(user_id=access.user_id or 0)
    return _has_copy(access, sentence) | (sentence.batch_id.is_not(None) & sentence.batch_id.in_(own_batches))


def _has_copy(access: Access, sentence: Any, *statuses: Status) -> ColumnElement[bool]:
    copy = aliased(Item)
    found = exists().where(copy.original_id == sentence.id, copy.owner_id == (access.user_id or 0))
    return found.where(copy.status.in_(statuses)) if statuses else found


def _unblinded(sentence: Any, user_id: int | None) -> ColumnElement[bool]:
    return exists().where(Unblinding.item_id == sentence.id, Unblinding.user_id == (user_id or 0))
