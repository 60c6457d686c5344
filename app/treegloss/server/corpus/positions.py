"""Room in the reading order for sentences that come between others."""

from sqlalchemy import bindparam, func, select, update
from sqlalchemy.orm import Session

from treegloss.server.corpus.tables import Item

LEAST_STEP = 1e-13
"""As a share of a position. Floats cannot tell much closer ones apart."""


def beside(session: Session, item: Item, count: int, is_after: bool = True) -> list[float]:
    """Free positions next to a sentence, in order. If need be, its document's sentences are spread out."""
    if (step := _room(session, item, is_after) / (count + 1)) < LEAST_STEP * max(1, abs(item.position)):
        _spread(session, item)
        step = _room(session, item, is_after) / (count + 1)
    step = min(step, 1) * (1 if is_after else -1)
    return sorted(item.position + step * (n + 1) for n in range(count))


def put(session: Session, item: Item, position: float) -> None:
    """Give a sentence another position, with people's copies of it."""
    family = (Item.id == item.id) | (Item.original_id == item.id)
    session.execute(update(Item).where(family).values(position=position))


def _room(session: Session, item: Item, is_after: bool) -> float:
    ours = select((func.min if is_after else func.max)(Item.position)).filter_by(project_id=item.project_id)
    nearest = session.scalar(
        ours.where(Item.position > item.position if is_after else Item.position < item.position)
    )
    return 1000 if nearest is None else abs(nearest - item.position)


def _spread(session: Session, item: Item) -> None:
    """Space a document's sentences evenly, in the stretch that they have and a little of that around it."""
    own = select(Item).filter_by(document_id=item.document_id)
    first, last = (session.scalars(own.order_by(by).limit(1)).one() for by in (Item.position, -Item.position))
    start = first.position - min(1, _room(session, first, False) / 3)
    end = last.position + min(1, _room(session, last, True) / 3)
    ids = session.scalars(own.with_only_columns(Item.id).order_by(Item.position, Item.id)).all()
    rows = [
        {"item": id, "place": start + (end - start) * (n + 1) / (len(ids) + 1)} for n, id in enumerate(ids)
    ]
    for column in (Item.id, Item.original_id):
        moving = update(Item).where(column == bindparam("item")).values(position=bindparam("place"))
        session.connection().execute(moving, rows)
    session.expire_all()
