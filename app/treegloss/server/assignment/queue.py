"""Who gets which sentence. The order within what somebody may get is for ``selection`` to choose."""

from collections.abc import Iterator

from sqlalchemy import ColumnElement, Select, bindparam, select, update
from sqlalchemy.orm import Session, aliased

from treegloss.server.assignment import checks, selection
from treegloss.server.corpus import queries, stories
from treegloss.server.corpus.lifecycle import blind, copies, leases, places, plans
from treegloss.server.corpus.tables import UNFINISHED, Assignee, Batch, Item, Lease, Status
from treegloss.server.platform import Access, Json, events, now, unindexed

Choice = tuple[Item, Json]
"""A row, and why it was chosen."""

_copy = aliased(Item)
_ANY_BLIND = select(Item.id).filter_by(project_id=bindparam("project"), status=Status.BLIND).limit(1)
_BATCHES = select(Batch).filter_by(project_id=bindparam("project")).order_by(Batch.id)
_HELD = (
    select(Item, Lease.expires_at)
    .join(Lease, Lease.item_id == Item.id)
    .where(Lease.user_id == bindparam("user"), unindexed(Item.project_id) == bindparam("project"))
    .order_by(Lease.expires_at.desc())
)


def hand_out(session: Session, access: Access, after: Item | None = None) -> Item | None:
    """Lease the row that the user holds, else a new one. ``after`` was just left, and does not come yet."""
    if after and after.kind == "practice":
        return checks.hand_out_practice(session, access, after)
    left = after.address if after else 0
    if held := _held(session, access, left):
        leases.claim(session, access, held)
        return held
    choice = next(_choices(session, access, left), None)
    return choice and _serve(session, access, choice, after)


def hand_out_in_text(session: Session, access: Access, item: Item) -> Item | None:
    """Lease what follows in the same text, whatever its status, unless that is kept for other people."""
    if item.kind in ("check", "practice"):
        return hand_out(session, access, item)
    for found in stories.neighbours(session, access, copies.original(session, item), 1)[1]:
        row = blind.item(session, access, found.id)
        is_handed_out = row.original_id or any(
            session.scalar(select(Item.id).where(Item.id == found.id, pool))
            for pool in _pools(session, access)
        )
        if row.status in UNFINISHED and (not is_handed_out or places.refusal(session, access, row)):
            return hand_out(session, access, item)
        return _serve(session, access, (found, {"reason": "text", "score": None}), item)
    return None


def hand_out_hit(session: Session, access: Access, item_id: int) -> Item:
    """Lease a sentence of a work list, whatever its status. No check item comes between two of those."""
    return _serve(session, access, (session.get_one(Item, item_id), {"reason": "hit", "score": None}), None)


def _serve(session: Session, access: Access, choice: Choice, after: Item | None) -> Item:
    """Lease and log what was chosen. A check item may come first, and the choice then follows it."""
    found, why = choice
    if found.batch_id:
        mine = Batch.assignees.any(Assignee.user_id == access.user_id)
        session.execute(update(Batch).where(Batch.id == found.batch_id, mine).values(touched_at=now()))
    item, locked = places.take(session, access, found.address)
    if not locked:
        leases.claim(session, access, item)
    events.record(session, access, "serve", item.address, why)
    may_check = item.status == Status.OPEN and after and after.kind != "check"
    if may_check and (check := checks.make_if_due(session, access)):
        leases.claim(session, access, check)
        events.record(session, access, "serve", check.address, {"reason": "check", "score": None})
        return check
    return item


def _held(session: Session, access: Access, left: int) -> Item | None:
    """The row that this person holds. Taking one over removes its lease, so an expired one still counts."""
    for item, expires_at in session.execute(_HELD, {"user": access.user_id, "project": access.project.id}):
        sentence = copies.original(session, item)
        is_unfinished = item.status in (Status.OPEN, Status.RETURNED)
        if not is_unfinished or item.kind == "practice" or sentence.id == left:
            continue
        if item.kind == "blind" and (expires_at > now() or item.status == Status.RETURNED):
            is_needed = sentence.status == Status.BLIND
        elif item.kind == "blind":
            is_needed = bool(session.scalar(select(Item.id).where(Item.id == sentence.id, places.has_room())))
        else:
            is_needed = True
        if is_needed and sentence.document.is_visible and not places.refusal(session, access, item):
            return item
    return None


def _choices(session: Session, access: Access, left: int) -> Iterator[Choice]:
    """The candidates, best first. Those that others have begun lead, so blind work reaches the model soon."""
    pools = [free(access, left).where(pool) for pool in _pools(session, access)]
    has_blind = session.scalar(_ANY_BLIND, {"project": access.project.id})
    for pool in pools:
        if has_blind and (found := session.scalar(first(pool.where(places.has_room_for(session, access))))):
            yield found, {"reason": "overlap", "score": None}
        if picked := selection.pick(session, access, pool.where(Item.status == Status.OPEN)):
            yield picked

    def with_own_copy(*statuses: Status) -> ColumnElement[bool]:
        return Item.id.in_(
            select(_copy.original_id).where(_copy.owner_id == access.user_id, _copy.status.in_(statuses))
        )

    put_off = Item.status.in_((Status.SKIPPED, Status.RETURNED))
    begun = with_own_copy(Status.OPEN, Status.SKIPPED) & places.has_room()
    skipped = [free(access, left).where(with_own_copy(Status.RETURNED), Item.status == Status.BLIND)]
    skipped += [
        pool.where(which) for pool in pools for which in ([put_off, begun] if has_blind else [put_off])
    ]
    found_in = (session.scalar(query.order_by(Item.skipped_at).limit(1)) for query in skipped)
    if oldest := min(filter(None, found_in), key=lambda item: item.skipped_at or now(), default=None):
        yield oldest, {"reason": "skipped", "score": None}


def first(items: Select) -> Select:
    return items.order_by(*queries.READING_ORDER).limit(1)


def free(access: Access, left: int) -> Select:
    free = Item.id.not_in(leases.held_by_others(access))
    return select(Item).where(queries.in_project(access.project.id), Item.id != left, free)


def _pools(session: Session, access: Access) -> list[ColumnElement[bool]]:
    """This person's batches, oldest first, and then what anybody may get."""
    plan = plans.current(access.project)
    batches = session.scalars(_BATCHES, {"project": access.project.id}).all()
    pools = [Item.batch_id == b.id for b in batches if b.has(access.user_id)]
    abandoned = [b.id for b in batches if not plans.keeps(access.project, b)]
    if plan.queue == "shared":
        batch = unindexed(Item.batch_id)
        return [*pools, batch.is_(None) | batch.in_(abandoned)]
    return [*pools, Item.batch_id.in_(abandoned)] if abandoned else pools
