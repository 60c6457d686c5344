"""What a hit has on the tiers that its search asks for. Its drawing shows few of them."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from more_itertools import map_reduce

from treegloss.server.corpus.search.finding import Hit
from treegloss.server.platform import Access
from treegloss.server.projects.tasks import task_named
from treegloss.tiers.cells import SEPARATOR
from treegloss.tiers.declaration import Tier


class TierValues(NamedTuple):
    tier: Tier
    values: list[tuple[str, str]]
    """The form of each part, which for the sentence is empty, and its value."""


def of_hit(access: Access, asked: Sequence[Tier], hit: Hit) -> Iterator[TierValues]:
    """The values inside the hit or, on a tier that has none there, those of the whole sentence."""
    task = task_named(access.project.task)
    analysis = task.value(hit.analysis) if asked else None
    for tier in asked:
        own = (cell for cell in task.tiered.cells(analysis) if (cell.holder, cell.name) == tier.key)
        found = map_reduce(own, lambda cell: cell.ref, lambda cell: cell.value, SEPARATOR.join)
        forms = {part.ref: part.form for part in task.tiered.bases(analysis, tier.holder) if part.ref}
        if refs := [ref for ref in found if ref in hit.covered] or list(found):
            yield TierValues(tier, [(forms.get(ref, ""), found[ref]) for ref in refs])
