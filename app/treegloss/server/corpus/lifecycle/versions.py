"""Asking for several people's versions of a sentence, bringing them in, and doing without them."""

from collections import Counter
from collections.abc import Sequence

from more_itertools import sliced
from sqlalchemy import ColumnElement, Select, exists, select
from sqlalchemy.orm import Session, aliased

from treegloss.server.corpus import queries, revisions
from treegloss.server.corpus.lifecycle import copies, knowledge, leases, plans, transitions
from treegloss.server.corpus.lifecycle.knowledge import Change
from treegloss.server.corpus.lifecycle.transitions import Action, Logged, Stored
from treegloss.server.corpus.tables import TO_DO, Item, Lease, Revision, Status, Unblinding
from treegloss.server.platform import Access, Json, Permission, now
from treegloss.wording import counted

BATCH = 200

_copy = aliased(Item)


def add(
    session: Session, access: Access, sentence: Item, user_id: int, analysis: Json, taught: list[Change]
) -> bool:
    """Bring in somebody's finished analysis from a file, unless they have one here. It takes nothing away.

    It is a version if somebody else has accepted the sentence, holds it or is to annotate it.
    """
    current, own = revisions.newest(session, sentence), copies.find(session, sentence, user_id)
    is_theirs = current and current.user_id == user_id and not sentence.wanted
    if (
        is_theirs
        or sentence.status == Status.REPLACED
        or (own and own.status in (Status.ACCEPTED, Status.RETURNED))
    ):
        return False
    row, planned = sentence, plans.people_for(session, access.project, sentence) if sentence.batch_id else 1
    lease = leases.current(session, sentence)
    holder = lease.user_id if lease and lease.user_id != user_id and sentence.status in TO_DO else None
    if not sentence.wanted and (holder or planned > 1 or sentence.status == Status.ACCEPTED):
        _share(session, access, sentence, max(planned, 2), holder, taught)
    if sentence.wanted:
        row = own or copies.make(session, access, sentence, user_id)
    transitions.move(session, access, row, Action.IMPORT, Stored(analysis, user_id), taught=taught)
    return True


def ask_again(access: Access, item_ids: Sequence[int], people: int = 2) -> int:
    """Have accepted sentences annotated by more people, and return how many.

    They stay accepted. Nobody gets them before the model, which would give the answer away, is trained anew.
    """
    access.require(Permission.MANAGE)
    count, is_bulk = 0, len(item_ids) > knowledge.MAX_UPDATES
    single = select(Item).where(queries.in_project(access.project.id))
    single = single.where(Item.status == Status.ACCEPTED, Item.wanted.is_(None))
    for ids in sliced(item_ids, BATCH):
        with access.write_batch() as session:
            taught: list[Change] = []
            if sentences := session.scalars(single.where(Item.id.in_(ids))).all():
                knowledge.overhauled(session, access, is_outdated=is_bulk)
            for sentence in sentences:
                sentence.not_before = knowledge.generation_due(session, access.project.id)
                _share(session, access, sentence, people, None, taught, Logged({"people": people}))
            if not is_bulk:
                knowledge.changed(session, access, taught)
            count += len(sentences)
    return count


def count_stuck(access: Access) -> Counter[str]:
    """How many sentences ``stop_waiting`` would move, by where they would go."""
    access.require(Permission.MANAGE)
    return Counter({name: len(access.db.scalars(ids)) for name, ids in _stuck(access).items()})


def stop_waiting(access: Access) -> Counter[str]:
    """Go on without the annotators who have not come, and return the same counts."""
    access.require(Permission.MANAGE)
    return Counter({name: _give_up(access, ids, name == "accepted") for name, ids in _stuck(access).items()})


def outcome(counts: Counter[str], is_done: bool) -> str:
    """What ``stop_waiting`` will do, or has done, in words."""
    go = "went" if is_done else "will go"
    places = {
        "review": "to the adjudicators without the missing versions",
        "accepted": "back to being accepted, with no second version",
        "open": "from the annotator who was to correct it to the queue",
    }
    said = [f"{counted(count, 'sentence')} {go} {places[name]}." for name, count in counts.items() if count]
    return " ".join(said) or "No sentence is waiting for somebody who is not at work on it."


def call_off(access: Access, batch_id: int) -> int:
    """Ask for no more versions of a batch's accepted sentences, if nobody has begun one."""
    return _give_up(access, _stuck(access)["accepted"].where(Item.batch_id == batch_id), True)


def release(session: Session, access: Access, row: Item, taught: list[Change]) -> None:
    """Stop keeping a returned row for its author. A version that was sent back counts as it was."""
    withdrawals = (one for one in revisions.chain(session, row) if one.kind == "withdraw")
    if row.original_id and next(withdrawals).user_id != row.owner_id:
        newest = session.get_one(Revision, row.revision_id)
        stored, logged = Stored(newest.analysis, row.owner_id), Logged({"kind": "reinstate"})
        transitions.move(session, access, row, Action.REINSTATE, stored, logged, taught)
    else:
        transitions.move(session, access, row, Action.FREE, taught=taught)


def make_first(session: Session, access: Access, sentence: Item, taught: list[Change]) -> None:
    """Let the analysis that stands be its author's version, unless they have another."""
    current = session.get_one(Revision, sentence.revision_id)
    copy = copies.find(session, sentence, current.user_id) or copies.make(
        session, access, sentence, current.user_id
    )
    if copy.status in TO_DO:
        copies.take_up(session, access, copy, current)
        transitions.move(session, access, copy, Action.IMPORT, taught=taught)


def _stuck(access: Access) -> dict[str, Select]:
    """The ids of the sentences that wait for somebody who is not at work on them, by where they can go."""
    ids = select(Item.id).where(queries.in_project(access.project.id))

    def has_copy(*which: ColumnElement[bool]) -> ColumnElement[bool]:
        return exists().where(_copy.original_id == Item.id, *which)

    in_hand = exists().where(Lease.item_id == _copy.id, Lease.expires_at > now())
    idle = ids.where(Item.status == Status.BLIND, ~has_copy(_copy.status != Status.RETURNED, in_hand))
    is_revised = exists().where(Revision.item_id == _copy.id, Revision.kind.in_(revisions.BY_PEOPLE))
    is_untouched = Item.is_standing.is_(True) & ~has_copy(is_revised)
    is_tried = has_copy(_copy.status != Status.OPEN) | exists().where(Unblinding.item_id == Item.id)
    return {
        "review": idle.where(~is_untouched, is_tried),
        "accepted": idle.where(is_untouched),
        "open": ids.where(Item.status == Status.RETURNED),
    }


def _give_up(access: Access, stuck: Select, is_untouched: bool) -> int:
    move_on, count = _unshare if is_untouched else _go_on, 0
    for ids in sliced(access.db.scalars(stuck), BATCH):
        with access.write_batch() as session:
            taught: list[Change] = []
            for item_id in session.scalars(stuck.where(Item.id.in_(ids))).all():
                move_on(session, access, session.get_one(Item, item_id), taught)
                count += 1
            knowledge.changed(session, access, taught)
    return count


def _go_on(session: Session, access: Access, sentence: Item, taught: list[Change]) -> None:
    rows = select(Item).where((Item.id == sentence.id) | (Item.original_id == sentence.id))
    for row in session.scalars(rows.where(Item.status == Status.RETURNED)).all():
        release(session, access, row, taught)
    if sentence.status == Status.BLIND:
        finished = len(copies.versions(session, sentence))
        sentence.wanted = max(finished, 1)
        transitions.move(
            session, access, sentence, Action.COMPLETE, None, Logged({"people": finished}), taught
        )


def _unshare(session: Session, access: Access, sentence: Item, taught: list[Change]) -> None:
    for copy in session.scalars(select(Item).filter_by(original_id=sentence.id)).all():
        copies.dissolve(session, copy)
    transitions.move(session, access, sentence, Action.UNSHARE, None, Logged({"people": 1}), taught)


def _share(
    session: Session,
    access: Access,
    sentence: Item,
    people: int,
    holder: int | None,
    taught: list[Change],
    logged: Logged | None = None,
) -> None:
    """Ask for versions of a sentence. Its accepted analysis, or its holder's work, goes on in a copy."""
    was, sentence.wanted = sentence.status, people
    transitions.move(session, access, sentence, Action.SHARE, None, logged, taught)
    if was == Status.ACCEPTED:
        make_first(session, access, sentence, taught)
    elif holder:
        copy = copies.make(session, access, sentence, holder)
        if current := revisions.newest(session, sentence):
            copies.take_up(session, access, copy, current)
        if was == Status.RETURNED:
            for action in (Action.IMPORT, Action.RETURN):
                transitions.move(session, access, copy, action, taught=taught)
        leases.give(session, copy, holder, leases.RESERVATION if was == Status.RETURNED else leases.LEASE)
