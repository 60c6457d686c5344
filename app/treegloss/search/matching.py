"""The matches of a pattern in some analyses, with their named nodes and variables."""

import time
from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

import numpy as np

from treegloss.search.conditions import Pattern
from treegloss.search.errors import TooManyWays
from treegloss.search.index import Index
from treegloss.search.table import build
from treegloss.search.values import Part

MAX_MATCHES, MAX_MEAN = 100_000, 100
"""The most matches in all: the first number, and the second for each analysis."""
SECONDS, SECONDS_EACH = 10, 0.01
"""The time that matching may take if no deadline is given, in the same way."""


class Match(NamedTuple):
    """One way to match. Parts go by their places among those of the analysis."""

    part: int
    names: dict[str, int]
    """It lacks a name whose node was optional, or in another alternative."""
    variables: dict[str, str]


def indexed(analyses: Iterable[list[Part]], only: Collection[str] | None = None) -> Index:
    """An index of some analyses, to match several patterns against."""
    return Index(build(enumerate(analyses), only))


def matches(
    pattern: Pattern,
    analyses: Sequence[list[Part]] | Index,
    deadline: float | None = None,
    first_only: bool = False,
) -> list[list[Match]]:
    """For each analysis its different matches or, with ``first_only``, the first one of each hit.

    As in Tregex, hits come parents first and from left to right, and the pattern's last choice changes
    fastest. Raises ``TooCostly`` at the deadline, or if there are too many matches to list.
    """
    index = analyses if isinstance(analyses, Index) else indexed(analyses, pattern.attributes)
    found: list[list[Match]] = [[] for _ in index.keys]
    room = MAX_MATCHES + MAX_MEAN * len(found)
    if deadline is None:
        deadline = time.monotonic() + SECONDS + SECONDS_EACH * len(found)
    for hits, names, variables in index.ways(pattern, pattern.names, pattern.variables, deadline, first_only):
        sentences = index.sentences(hits)
        if (room := room - len(hits)) < 0:
            raise TooManyWays(int(np.bincount(sentences).argmax()))
        starts = index.starts.take(sentences)
        parts = {name: (column - starts).tolist() for name, column in names.items()}
        for row, (sentence, hit) in enumerate(zip(sentences.tolist(), (hits - starts).tolist(), strict=True)):
            named = {name: column[row] for name, column in parts.items() if column[row] >= 0}
            texts = {name: text for name, column in variables.items() if (text := column[row]) is not None}
            found[sentence].append(Match(hit, named, texts))
    return found
