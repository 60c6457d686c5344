"""What the nodes of a pattern's matches say, such as their labels or words, to count hits by."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np

from treegloss.errors import UserError
from treegloss.search import tiers
from treegloss.search.conditions import Pattern
from treegloss.search.errors import time_left
from treegloss.search.index import Index
from treegloss.search.joins import spread
from treegloss.search.table import Array, Table
from treegloss.search.values import LABEL, NAME, Searchable
from treegloss.tiers.declaration import Tier

NONE = "(none)"
"""The value of a node that has none, or that was optional and is not there."""
_AT_ONCE = 5000


def check(pattern: Pattern, searchable: Searchable, name: str, attribute: str) -> None:
    """Refuse to count by a node or an attribute that there is not."""
    if name and name not in pattern.names:
        raise UserError(f"The search names no node “{name}”. Name one as in NP={name}.")
    if attribute not in searchable.countable:
        known = ", ".join(searchable.countable)
        raise UserError(f"Hits cannot be counted by “{attribute}”. Choose from {known}.")


def values(
    index: Index,
    pattern: Pattern,
    names: Sequence[str],
    attribute: str | Tier,
    is_of_words: bool,
    deadline: float = np.inf,
) -> Iterator[tuple[int, str]]:
    """Each hit, by its number in the index, with each value that its named nodes have in some match.

    Without names, the value is the hit's own. With several, it is theirs in a row.
    """
    for ways in index.ways(pattern, names, (), deadline):
        nodes = [*ways.names.values()] or [ways.hits]
        if isinstance(attribute, Tier):
            columns = [tiers.texts(index, parts, attribute) for parts in nodes]
        else:
            columns = [texts(index, parts, attribute, is_of_words, deadline) for parts in nodes]
        joined = (" ".join(row).strip() or NONE for row in zip(*columns, strict=True))
        yield from dict.fromkeys(zip(ways.hits.tolist(), joined, strict=True))


def texts(
    table: Table, parts: Array, attribute: str, is_of_words: bool, deadline: float = np.inf
) -> list[str]:
    """The value of each part, and none for -1.

    If it is a value of words, a phrase has those of its words, and a leaf that has none has its parent's.
    """
    known, codes, _ = table.column(attribute)
    if is_of_words:
        is_bare_leaf = (codes[parts] == 0) & (table.ends[parts] == parts + 1)
        parts = np.where(is_bare_leaf, table.parents[parts], parts)
    own = np.where(parts >= 0, codes[parts], 0)
    found, lacking = [known[code] for code in own.tolist()], np.flatnonzero((own == 0) & (parts >= 0))
    if attribute == LABEL:
        for place, name in zip(
            lacking.tolist(), texts(table, parts[lacking], NAME, False, deadline), strict=True
        ):
            found[place] = name
    for start in range(0, len(lacking) * is_of_words, _AT_ONCE):
        time_left(deadline)
        some = lacking[start : start + _AT_ONCE]
        for place, words in zip(some.tolist(), _words(table, parts[some], attribute), strict=True):
            found[place] = words
    return found


def _words(table: Table, phrases: Array, attribute: str) -> Iterator[str]:
    """The values below each phrase, in the order of the sentence."""
    known, codes, _ = table.column(attribute)
    places, below = spread(phrases + 1, table.ends[phrases])
    has_value = (codes[below] > 0) & (table.firsts[below] >= 0)
    places, below = places[has_value], below[has_value]
    words = [known[code] for code in codes[below[np.lexsort((table.firsts[below], places))]].tolist()]
    bounds = np.searchsorted(places, np.arange(len(phrases) + 1)).tolist()
    return (" ".join(words[start:end]) for start, end in pairwise(bounds))
