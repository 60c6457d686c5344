"""How much each tier is used, by the search's index. So blind work, references and archived texts are out."""

from collections import Counter
from typing import NamedTuple

import numpy as np

from treegloss.search.tiers import uses
from treegloss.server.corpus.search import finding
from treegloss.server.platform import Access, Cache
from treegloss.server.projects import tiers
from treegloss.tiers.declaration import Tier


class Usage(NamedTuple):
    sentences: dict[str, int]
    """How many have a value, by the tier's id."""
    examples: dict[str, str]
    """A value of each, from the oldest sentence that has one."""
    total: int
    unindexed: int
    """Sentences that were left out, while the index is being made."""


def of_project(access: Access, cache: Cache) -> Usage:
    declared, (indexes, unindexed) = tiers.declared(access.project), finding.survey(access, cache)
    having: dict[str, list[np.ndarray]] = {tier.id: [] for tier in declared}
    firsts: dict[str, tuple[int, str]] = {}
    for index, item_ids in indexes:
        for tier, use in uses(index, declared):
            is_current = item_ids[use.sentences] > 0
            if is_current.any():
                having[tier.id].append(item_ids[np.flatnonzero(np.bincount(use.sentences[is_current]))])
                ids, codes = item_ids[use.sentences[is_current]], use.codes[is_current]
                first = int(ids.min()), index.values("tiers")[codes[ids.argmin()]][1]
                firsts[tier.id] = min(first, firsts.get(tier.id, first))
    examples = {id: value for id, (_, value) in firsts.items()}
    total = _distinct([item_ids for _, item_ids in indexes])
    return Usage({id: _distinct(found) for id, found in having.items()}, examples, total, unindexed)


def _distinct(item_ids: list[np.ndarray]) -> int:
    return len(np.unique(np.concatenate([[0], *item_ids]))) - 1


def values(access: Access, cache: Cache, tier: Tier) -> Counter[str]:
    """How often each value of a tier occurs. They are sorted, so that equally common ones keep an order."""
    found = Counter[str]()
    for index, item_ids in finding.survey(access, cache)[0]:
        ((_, use),) = uses(index, [tier])
        codes, counts = np.unique(use.codes[item_ids[use.sentences] > 0], return_counts=True)
        found.update({index.values("tiers")[code][1]: int(n) for code, n in zip(codes, counts, strict=True)})
    return Counter(dict(sorted(found.items())))
