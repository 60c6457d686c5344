"""What has become of the sentences that were split or joined after a change."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from typing import NamedTuple

from more_itertools import partition
from sqlalchemy import select
from sqlalchemy.orm import Session

from treegloss.server.corpus.tables import Item


class Succession(NamedTuple):
    """Sentences, and those that now have their words. Both are ids, in reading order."""

    old: list[int]
    new: list[int]


def successions(session: Session, project_id: int, ids: Collection[int]) -> Iterator[Succession]:
    """Those of these replaced sentences. Any other that one was joined with is among the ``old`` too."""
    ours = select(Item.id, Item.replaced_by, Item.first_part_id).filter_by(project_id=project_id)
    heirs, parts, forebears = dict[int, int](), defaultdict(list), defaultdict(list)
    for id, heir, first in session.execute(
        ours.where(Item.replaced_by.is_not(None) | Item.first_part_id.is_not(None))
    ):
        if heir:
            heirs[id] = heir
            forebears[heir].append(id)
        if first:
            parts[first].append(id)

    def later(id: int) -> set[int]:
        direct = [heirs[id], *parts[heirs[id]]] if id in heirs else []
        return set(direct).union(*map(later, direct))

    families: list[set[int]] = []
    for id in heirs.keys() & ids:
        apart, met = partition((own := {id, *later(id)}).intersection, families)
        families = [*apart, own.union(*met)]
    for family in families:
        made = family.difference(ids)
        old = (family | {one for id in made for one in forebears[id]}) - made
        ordered = select(Item.id).order_by(Item.position, Item.id)
        yield Succession(
            *([*session.scalars(ordered.where(Item.id.in_(some)))] for some in (old, made - heirs.keys()))
        )
