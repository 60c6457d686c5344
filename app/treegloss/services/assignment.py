"""Who gets which sentence. The order within what somebody may get is for ``selection`` to choose."""

from collections.abc import Iterator
from datetime import timedelta

from sqlalchemy import ColumnElement, Select, bindparam, exists, func, select, update
from sqlalchemy.orm import Session, aliased

from treegloss.services import blind, checks, comparisons, events, leases, plans, selection, versions
from treegloss.services.permissions import Access, Permission
from treegloss.store import queries
from treegloss.store.columns import now, unindexed
from treegloss.store.tables import Item, Json, Lease
from treegloss.store.work import Assignee, Batch

Choice = tuple[Item, Json]
"""A row, and why it was chosen."""

_copy = aliased(Item)
_ANY_BLIND = select(Item.id).filter_by(project_id=bindparam("project"), status="blind").limit(1)


def next_item(session: Session, access: Access, after: Item | None = None) -> Item | None:
    """The row that the user holds, else a new one. ``after`` was just left, and does not come at once."""
    if after and after.kind == "practice":
        return checks.next_practice(session, access, after)
    left = after.address if after else 0
    if held := _held(session, access, left):
        leases.claim(session, access, held)
        return held
    choice = next(_choices(session, access, left), None)
    return choice and _serve(session, access, choice, after)


def next_in_text(session: Session, access: Access, item: Item) -> Item | None:
    """What follows in the same document, whatever its status, unless that is kept for other people."""
    if item.kind in ("check", "practice"):
        return next_item(session, access, item)
    for found in queries.neighbours(session, blind.original(session, item), 1)[1]:
        is_mine = blind.copy(session, found, access.user_id) is not None
        if not is_mine and found.status not in ("accepted", "review"):
            this = select(Item.id).where(Item.id == found.id)
            this = this.where(_wants_another(session, access)) if found.status == "blind" else this
            if not any(session.scalar(this.where(pool)) for pool in _pools(session, access)):
                return next_item(session, access, item)
        return _serve(session, access, (found, {"reason": "text", "score": None}), item)
    return None


def next_review(session: Session, access: Access, after: Item | None = None) -> Item | None:
    """The first that follows ``after``, else the first of all. Those with identical versions come last."""
    access.require(Permission.ADJUDICATE)
    waiting = _first(_free(access, after.address if after else 0).where(Item.status == "review"))
    for some in (waiting.where(~comparisons.IS_IDENTICAL), waiting):
        found = after and session.scalar(some.where(Item.position > after.position))
        if found := found or session.scalar(some):
            leases.claim(session, access, found)
            events.record(session, access, "serve", found.id, {"reason": "review", "score": None})
            return found
    return None


def workable(session: Session, access: Access, item_id: int) -> Item:
    """The row in which this person's work on a sentence is stored. A copy is made if one is needed."""
    item = blind.item(session, access, item_id)
    is_new = not item.original_id and item.status in ("open", "skipped")
    people = plans.people_for(session, access.project, item) if is_new else 1
    if people > 1 and not versions.is_somebodys(session, item):
        item.status, item.wanted = "blind", people
        leases.release(session, item)
    return blind.make_copy(session, access, item, access.user_id, "blind") if item.status == "blind" else item


def _serve(session: Session, access: Access, choice: Choice, after: Item | None) -> Item:
    """A check item may come first. What was chosen is then held, and follows it."""
    found, why = choice
    if found.batch_id:
        mine = Batch.assignees.any(Assignee.user_id == access.user_id)
        session.execute(update(Batch).where(Batch.id == found.batch_id, mine).values(touched_at=now()))
    item = workable(session, access, found.address)
    leases.claim(session, access, item)
    events.record(session, access, "serve", item.address, why)
    if item.status == "open" and after and after.kind != "check" and (check := checks.due(session, access)):
        leases.claim(session, access, check)
        events.record(session, access, "serve", check.address, {"reason": "check", "score": None})
        return check
    return item


def _held(session: Session, access: Access, left: int) -> Item | None:
    """Whoever takes a sentence over removes its old lease, so even an expired one is still the holder's."""
    mine = select(Item, Lease.expires_at).join(Lease, Lease.item_id == Item.id)
    mine = mine.where(Lease.user_id == access.user_id, unindexed(Item.project_id) == access.project.id)
    for item, expires_at in session.execute(mine.order_by(Lease.expires_at.desc())):
        sentence = blind.original(session, item)
        if item.status != "open" or item.kind == "practice" or sentence.id == left:
            continue
        if item.kind == "blind" and expires_at > now():
            is_needed = sentence.status == "blind"
        elif item.kind == "blind":
            is_needed = session.scalar(select(Item.id).where(Item.id == sentence.id, _has_room())) is not None
        else:
            is_needed = True
        if is_needed and sentence.document.is_visible:
            return item
    return None


def _choices(session: Session, access: Access, left: int) -> Iterator[Choice]:
    """Sentences that others have begun come first, so that blind work reaches the model soon."""
    pools = [_free(access, left).where(pool) for pool in _pools(session, access)]
    has_blind = session.scalar(_ANY_BLIND, {"project": access.project.id})
    for pool in pools:
        if has_blind and (found := session.scalar(_first(pool.where(_wants_another(session, access))))):
            yield found, {"reason": "overlap", "score": None}
        if picked := selection.pick(session, access, pool.where(Item.status == "open")):
            yield picked
    own = select(_copy.original_id).where(_copy.owner_id == access.user_id, _copy.status == "skipped")
    skipped = [_free(access, left).where(Item.id.in_(own), _has_room())]
    skipped += [pool.where(Item.status == "skipped") for pool in pools]
    found_in = (session.scalar(query.order_by(Item.skipped_at).limit(1)) for query in skipped)
    if oldest := min(filter(None, found_in), key=lambda item: item.skipped_at or now(), default=None):
        yield oldest, {"reason": "skipped", "score": None}


def _first(items: Select) -> Select:
    return items.order_by(*queries.READING_ORDER).limit(1)


def _free(access: Access, left: int) -> Select:
    free = Item.id.not_in(leases.held_by_others(access))
    return select(Item).where(queries.in_project(access.project.id), Item.id != left, free)


def _pools(session: Session, access: Access) -> list[ColumnElement[bool]]:
    """This person's batches, oldest first, and then what anybody may get."""
    plan = plans.of(access.project)
    batches = session.scalars(select(Batch).filter_by(project_id=access.project.id).order_by(Batch.id)).all()
    pools = [Item.batch_id == b.id for b in batches if any(a.user_id == access.user_id for a in b.assignees)]
    abandoned = [b.id for b in batches if b.touched_at < now() - timedelta(days=plan.batch_days)]
    if plan.queue == "shared":
        batch = unindexed(Item.batch_id)
        return [*pools, batch.is_(None) | batch.in_(abandoned)]
    return [*pools, Item.batch_id.in_(abandoned)] if abandoned else pools


def _has_room() -> ColumnElement[bool]:
    """Fewer people than are wanted have finished the sentence or are working on it."""
    in_hand = exists().where(Lease.item_id == _copy.id, Lease.expires_at > now())
    taken = select(func.count()).where(_copy.original_id == Item.id, (_copy.status == "accepted") | in_hand)
    return (Item.status == "blind") & (taken.scalar_subquery() < Item.wanted)


def _wants_another(session: Session, access: Access) -> ColumnElement[bool]:
    is_new = ~exists().where(_copy.original_id == Item.id, _copy.owner_id == access.user_id)
    is_forgotten = func.coalesce(Item.not_before, 0) <= blind.served_generation(session, access)
    return is_new & is_forgotten & _has_room()
