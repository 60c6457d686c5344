"""Who may work on a sentence. It has a place for each annotator who is wanted, and a batch keeps those."""

from sqlalchemy import ColumnElement, exists, func, select
from sqlalchemy.orm import Session, aliased

from treegloss.server.corpus.lifecycle import blind, copies, knowledge, leases, plans, transitions
from treegloss.server.corpus.lifecycle.blind import Locked
from treegloss.server.corpus.lifecycle.transitions import Action
from treegloss.server.corpus.tables import TO_ADJUDICATE, Batch, Item, Status, Unblinding
from treegloss.server.platform import Access, Permission

_copy = aliased(Item)


def take(session: Session, access: Access, item_id: int) -> tuple[Item, Locked | None]:
    """The row in which this person's work on a sentence is stored, and why they cannot change it.

    If there is a place for them beside other annotators, they get a copy.
    """
    row = blind.item(session, access, item_id)
    if locked := refusal(session, access, row):
        return row, locked
    if (people := plans.people_for(session, access.project, row)) > 1:
        row.wanted = people
        transitions.move(session, access, row, Action.SHARE)
    return copies.make(session, access, row, access.user_id) if row.status == Status.BLIND else row, None


def refusal(session: Session, access: Access, row: Item) -> Locked | None:
    """Why this person cannot change a row that they may see."""
    reason = _reason(session, access, row)
    return Locked(reason) if reason else None


def has_room() -> ColumnElement[bool]:
    """The condition that fewer people than are wanted have finished a sentence or are working on it."""
    taken = select(func.count()).where(_copy.original_id == Item.id, copies.takes_place(_copy))
    return (Item.status == Status.BLIND) & (taken.scalar_subquery() < Item.wanted)


def has_room_for(session: Session, access: Access) -> ColumnElement[bool]:
    """The condition that this person could be one more annotator of a sentence."""
    is_new = ~exists().where(_copy.original_id == Item.id, _copy.owner_id == access.user_id)
    is_blind = ~exists().where(Unblinding.item_id == Item.id, Unblinding.user_id == access.user_id)
    return (
        is_new
        & is_blind
        & (func.coalesce(Item.not_before, 0) <= knowledge.generation_in_use(session, access.project.id))
        & has_room()
    )


def is_remembered(session: Session, access: Access, sentence: Item) -> bool:
    """Whether the model in use still knows the accepted analysis of a sentence that is annotated anew."""
    return sentence.not_before is not None and sentence.not_before > knowledge.generation_in_use(
        session, access.project.id
    )


def _reason(session: Session, access: Access, row: Item) -> str | None:
    if row.status == Status.REFERENCE:
        return "This is a reference. To change it, upload a corrected file."
    if row.status in TO_ADJUDICATE:
        if not access.can(Permission.ADJUDICATE):
            return "Others have annotated this sentence, and it waits for an adjudicator."
        if blind.is_withheld(session, access, row):
            return "This sentence is in a blind batch of yours. You can adjudicate it once that is finished."
    elif row.status == Status.ACCEPTED and row.wanted and not access.can(Permission.ADJUDICATE):
        return "This sentence has been adjudicated. If you disagree, write a comment."
    elif row.status == Status.RETURNED and (author := leases.holder(session, access, row)):
        return f"This sentence has been sent back to {author.name}, and is kept for them."
    elif row.status in (Status.OPEN, Status.SKIPPED, Status.BLIND):
        return _kept_for_others(session, access, row) or _no_place(session, access, row)
    return None


def _kept_for_others(session: Session, access: Access, row: Item) -> str | None:
    """Why a batch keeps this row from a person. Whoever began it while it was open to all may go on."""
    batch_id = copies.original(session, row).batch_id
    batch = session.get(Batch, batch_id) if batch_id else None
    if not batch or batch.has(access.user_id) or not plans.keeps(access.project, batch):
        return None
    if (lease := leases.current(session, row)) and lease.user_id == access.user_id:
        return None
    return f"This sentence is kept for the people of the batch “{batch.name}”. A manager can add you to it."


def _no_place(session: Session, access: Access, row: Item) -> str | None:
    if row.status != Status.BLIND:
        return None
    if session.scalar(select(Item.id).where(Item.id == row.id, has_room_for(session, access))):
        return None
    if is_remembered(session, access, row):
        return "This sentence is to be annotated anew. It opens once the model has forgotten it."
    return "This sentence is with its annotators. It goes to an adjudicator once they have finished."
