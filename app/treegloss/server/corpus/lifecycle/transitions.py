"""A sentence's lifecycle: the table of transitions, and the one function that makes them.

A transition also stores its revision and its event, tells the model, and moves on what depends on it: a
sentence follows its copies, and a batch's sealed sentences follow its last unfinished one.
"""

from collections.abc import Mapping
from enum import Enum, auto
from itertools import zip_longest
from typing import NamedTuple

from sqlalchemy import exists, select, update
from sqlalchemy.orm import Session

from treegloss.errors import UserError
from treegloss.server.corpus import queries, revisions
from treegloss.server.corpus.lifecycle import blind, copies, knowledge, leases
from treegloss.server.corpus.lifecycle.knowledge import Change
from treegloss.server.corpus.tables import (
    CONFIDENTIAL,
    SHARED,
    TO_ADJUDICATE,
    TO_DO,
    UNFINISHED,
    Draft,
    Item,
    Revision,
    Status,
)
from treegloss.server.platform import Access, Json, Signal, events, now
from treegloss.server.platform.events import Stamp


class Action(Enum):
    ACCEPT = auto()
    IMPORT = auto()
    """Accept somebody's analysis from a file."""
    SKIP = auto()
    WITHDRAW = auto()
    """Take back the accepted analysis of a sentence that one person annotates."""
    RETURN = auto()
    """Take back an analysis, and keep the work for its author."""
    FREE = auto()
    """Keep it for its author no longer."""
    REINSTATE = auto()
    """Count a version that was sent back as it was."""
    SHARE = auto()
    """Ask several people for a version."""
    UNSHARE = auto()
    COMPLETE = auto()
    DISCLOSE = auto()
    RESUME = auto()
    """Wait for annotators again, because a version has been taken back."""
    ADJUDICATE = auto()
    DISPUTE = auto()
    """Ask for adjudication again, because a further version has come."""
    RETRACT = auto()
    """Take back the accepted analysis of a sentence that has versions."""
    REVISE = auto()
    """Change an analysis along with many others, as ``revising`` does. It keeps its author."""
    REPLACE = auto()
    DELETE = auto()
    REOPEN = auto()
    """Bring back a deleted sentence that was to do."""
    REACCEPT = auto()
    """Bring back a deleted sentence that was accepted."""
    ERASE = auto()
    """Go on without an analysis whose author has been erased."""


class Transition(NamedTuple):
    leads: Mapping[Status, Status]
    """From which states it is possible, and to which each leads."""
    event: str | None = None
    revision: str | None = None
    """The kind of the revision that it stores."""


def _to(target: Status, *sources: Status) -> dict[Status, Status]:
    return dict.fromkeys(sources, target)


def _staying(*states: Status) -> dict[Status, Status]:
    return {state: state for state in states}


_S = Status
TRANSITIONS = {
    Action.ACCEPT: Transition(_to(_S.ACCEPTED, *TO_DO, _S.ACCEPTED), "accept", "accept"),
    Action.IMPORT: Transition(_to(_S.ACCEPTED, *TO_DO), None, "import"),
    Action.SKIP: Transition(_to(_S.SKIPPED, _S.OPEN, _S.SKIPPED) | _staying(_S.RETURNED), "skip"),
    Action.WITHDRAW: Transition({_S.ACCEPTED: _S.OPEN}, "withdraw", "withdraw"),
    Action.RETURN: Transition({_S.ACCEPTED: _S.RETURNED}, "withdraw", "withdraw"),
    Action.FREE: Transition({_S.RETURNED: _S.OPEN}),
    Action.REINSTATE: Transition({_S.RETURNED: _S.ACCEPTED}, "revise", "reinstate"),
    Action.SHARE: Transition(_to(_S.BLIND, *TO_DO, _S.ACCEPTED), "assign"),
    Action.UNSHARE: Transition({_S.BLIND: _S.ACCEPTED}, "assign"),
    Action.COMPLETE: Transition({_S.BLIND: _S.SEALED}, "assign"),
    Action.DISCLOSE: Transition({_S.SEALED: _S.REVIEW}),
    Action.RESUME: Transition(_to(_S.BLIND, *TO_ADJUDICATE)),
    Action.ADJUDICATE: Transition(_to(_S.ACCEPTED, *TO_ADJUDICATE, _S.ACCEPTED), "accept", "adjudicate"),
    Action.DISPUTE: Transition({_S.ACCEPTED: _S.REVIEW}),
    Action.RETRACT: Transition({_S.ACCEPTED: _S.REVIEW} | _staying(*SHARED), "withdraw", "withdraw"),
    Action.REVISE: Transition(_staying(*TO_DO, *SHARED, _S.ACCEPTED, _S.REFERENCE), "revise", "revise"),
    Action.REPLACE: Transition(_to(_S.REPLACED, *TO_DO, _S.ACCEPTED)),
    Action.DELETE: Transition(_to(_S.REPLACED, *TO_DO, _S.ACCEPTED), "delete"),
    Action.REOPEN: Transition({_S.REPLACED: _S.OPEN}, "undelete"),
    Action.REACCEPT: Transition({_S.REPLACED: _S.ACCEPTED}, "undelete"),
    Action.ERASE: Transition(_to(_S.OPEN, *TO_DO, _S.ACCEPTED)),
}


class Overtaken(UserError):
    """A request was made for a state that has passed."""

    code = "overtaken"


class Logged(NamedTuple):
    """What goes into a transition's event."""

    data: Json | None = None
    stamp: Stamp | None = None
    model: str | None = None
    type: str | None = None
    """In place of the transition's own."""


class Stored(NamedTuple):
    """What goes into a transition's revision."""

    analysis: Json
    author: int | None
    kind: str | None = None
    """In place of the transition's own."""


@Signal
def versions_changed(session: Session, sentence: Item) -> None:
    """A sentence that several annotate, or one of its copies, has made a transition."""


def move(
    session: Session,
    access: Access,
    row: Item,
    action: Action,
    stored: Stored | None = None,
    logged: Logged | None = None,
    taught: list[Change] | None = None,
) -> Revision | None:
    """Make a transition of a sentence or a copy, and return the revision that it stored.

    A caller that makes many gathers the model's updates in ``taught``, and passes them on together.
    """
    transition, sentence = TRANSITIONS[action], copies.original(session, row)
    before, was = known(session, sentence), sentence.status
    was_finished, revision = row.status == Status.ACCEPTED, None
    _shift(session, row, action)
    if stored:
        kind = stored.kind or transition.revision
        assert kind, action
        is_informed = row.kind == "blind" and _is_informed(session, sentence, row, action)
        revision = revisions.append(session, access, row, stored.analysis, kind, stored.author)
        revision.is_informed = is_informed or None
        # These repeat the analysis, so no draft falls behind.
        if action in (Action.RETURN, Action.REINSTATE):
            drafts = update(Draft).filter_by(item_id=row.id, base_id=revision.base_id)
            session.execute(drafts.values(base_id=revision.id))
    if logged:
        type = logged.type or transition.event
        assert type, action
        revision_id = revision.id if revision else None
        events.record(
            session, access, type, row.address, logged.data, logged.stamp, revision_id, logged.model
        )
    if sentence.wanted and action not in (Action.SHARE, Action.SKIP):
        has_lost_version = row is not sentence and was_finished and row.status != Status.ACCEPTED
        _follow_copies(session, sentence, action, has_lost_version)
        versions_changed(session, sentence)
    after = known(session, sentence)
    changes = [] if taught is None else taught
    changes += zip_longest(sorted(before - after), sorted(after - before))
    if sentence.batch_id and was in UNFINISHED and sentence.status not in UNFINISHED:
        _disclose_batch(session, access, sentence.batch_id, changes)
    if taught is None:
        knowledge.changed(session, access, changes)
    return revision


def known(session: Session, sentence: Item) -> set[int]:
    """The revisions by which the model knows a sentence. ``queries.accepted`` says the same of all."""
    if sentence.is_accepted:
        return {sentence.revision_id} if sentence.revision_id and sentence.is_learned else set()
    if sentence.status == Status.REVIEW:
        return {version.revision.id for version in copies.versions(session, sentence)}
    return set()


def disclose_batches(session: Session, access: Access, taught: list[Change]) -> None:
    """After a change to documents or batches, disclose the sentences that no batch holds back."""
    sealed = select(Item.batch_id).where(queries.in_project(access.project.id), Item.status == Status.SEALED)
    for batch_id in session.scalars(sealed.distinct()).all():
        _disclose_batch(session, access, batch_id, taught)


def _disclose_batch(session: Session, access: Access, batch_id: int | None, taught: list[Change]) -> None:
    if _has_work_left(session, access.project.id, batch_id):
        return
    sealed = (Item.batch_id == batch_id) & (Item.status == Status.SEALED)
    sealed &= queries.in_project(access.project.id)
    some = session.scalars(
        select(Item).where(sealed).order_by(Item.position).limit(knowledge.MAX_UPDATES + 1)
    ).all()
    if len(some) <= knowledge.MAX_UPDATES:
        for sentence in some:
            move(session, access, sentence, Action.DISCLOSE, taught=taught)
        return
    # One statement, because somebody's accept waits for this.
    status = TRANSITIONS[Action.DISCLOSE].leads[Status.SEALED]
    session.execute(update(Item).where(sealed).values(status=status, was_seen=True, not_before=None))
    knowledge.overhauled(session, access)


def _shift(session: Session, row: Item, action: Action) -> None:
    """Change a row's state, and the columns that go with it."""
    old, new = row.status, TRANSITIONS[action].leads.get(row.status)
    if new is None:
        raise Overtaken("This sentence has changed since you opened it. Open it again.")
    row.status = new
    if action in (Action.SHARE, Action.DISPUTE):
        row.is_standing = old == Status.ACCEPTED or None
    elif new not in SHARED or action is Action.RETRACT:
        row.is_standing = None
    if new not in CONFIDENTIAL:
        row.not_before = None
    if row.wanted and (Status.REVIEW in (old, new) or action in (Action.ADJUDICATE, Action.RETRACT)):
        row.was_seen = True
    if action is Action.UNSHARE:
        row.wanted = row.was_seen = row.edits_now = None
    if action in (Action.SKIP, Action.RETURN):
        row.skipped_at = copies.original(session, row).skipped_at = now()
    if action is Action.SKIP or new != old:
        leases.release(session, row)


def _follow_copies(session: Session, sentence: Item, action: Action, has_lost_version: bool) -> None:
    """Bring a sentence that several annotate into the state that its copies call for."""
    if sentence.status == Status.ACCEPTED and action is Action.IMPORT:
        _shift(session, sentence, Action.DISPUTE)
    if sentence.status in TO_ADJUDICATE and has_lost_version:
        blind.unblind_onlookers(session, sentence)
        _shift(session, sentence, Action.RESUME)
    if sentence.status == Status.BLIND:
        finished, begun = copies.places_taken(session, sentence)
        # A version that nobody counted on displaces nobody who is at work.
        sentence.wanted = max(sentence.wanted or 0, finished + begun)
        if finished == sentence.wanted:
            _shift(session, sentence, Action.COMPLETE)
    if sentence.status == Status.SEALED:
        sentence.is_flagged |= any(version.copy.is_flagged for version in copies.versions(session, sentence))
        if sentence.is_learned or not _has_work_left(session, sentence.project_id, sentence.batch_id):
            _shift(session, sentence, Action.DISCLOSE)


def _is_informed(session: Session, sentence: Item, copy: Item, action: Action) -> bool:
    """Whether the author of a copy's new revision could see another version."""
    if action is Action.IMPORT:
        return False
    is_closed = sentence.was_seen or sentence.status in (Status.REVIEW, Status.ACCEPTED)
    return bool(is_closed) or blind.is_unblinded(session, sentence, copy.owner_id)


def _has_work_left(session: Session, project_id: int, batch_id: int | None) -> bool:
    if batch_id is None:
        return False
    left = exists().where(Item.batch_id == batch_id, Item.status.in_(UNFINISHED), queries.visible(project_id))
    return bool(session.scalar(select(left)))
