"""Which of a list's sentences a person can work on."""

from collections.abc import Iterator, Sequence
from itertools import filterfalse

from more_itertools import sliced
from sqlalchemy import select
from sqlalchemy.orm import Session

from treegloss.server.corpus.lifecycle import blind, leases, places
from treegloss.server.corpus.tables import TO_ADJUDICATE, Draft, Item, Status
from treegloss.server.platform import Access

AT_ONCE = 500


def changeable(session: Session, access: Access, item_ids: Sequence[int]) -> Iterator[int]:
    """Those of the corpus's sentences that this person may change, in the given order.

    Of one that waits for an adjudicator, its annotators could change only their own versions. One that they
    are to annotate anew is left out, since being a hit tells something of its answer.
    """
    may_be_refused = (Item.status != Status.ACCEPTED) | Item.wanted.is_not(None)
    for some in sliced(item_ids, AT_ONCE):
        doubtful = {
            one.id: one for one in session.scalars(select(Item).where(Item.id.in_(some), may_be_refused))
        }
        hidden = set(session.scalars(blind.answers_hidden(access, [*doubtful]))) if doubtful else set()
        for item_id in filterfalse(hidden.__contains__, some):
            row = doubtful.get(item_id)
            if row and row.status not in TO_ADJUDICATE:
                row = blind.item(session, access, item_id)
            if not (row and places.refusal(session, access, row)):
                yield item_id


def first_free(session: Session, access: Access, item_ids: Sequence[int]) -> int | None:
    """The first that this person may change, and on which no colleague is working."""
    held = set(session.scalars(leases.held_by_others(access)))
    return next((id for id in changeable(session, access, item_ids) if id not in held), None)


def let_go(session: Session, access: Access, item_id: int) -> None:
    """End this person's lease of a sentence that they have only looked at."""
    row = blind.item(session, access, item_id)
    lease = leases.current(session, row)
    is_kept = row.status == Status.RETURNED or row.kind in ("check", "practice")
    draft = session.get(Draft, (row.id, access.user_id))
    if lease and lease.user_id == access.user_id and not is_kept and draft is None:
        leases.release(session, row)
