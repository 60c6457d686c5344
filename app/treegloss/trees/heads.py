"""Rules that pick the head child of a node."""

from functools import lru_cache
from typing import NamedTuple


class HeadRule(NamedTuple):
    """The leftmost or rightmost child with one of these upper-cased labels; with none, any child."""

    labels: frozenset[str]
    from_right: bool


HeadRules = dict[str, list[HeadRule]]
"""Head rules by upper-cased parent category. The first rule that matches any child wins."""


@lru_cache(maxsize=2**12)
def marks_head(function: str) -> bool:
    """Whether a function is that of a head, alone or fused with another.

    >>> marks_head("hd"), marks_head("Det-Head"), marks_head("rhd")
    (True, True, False)
    """
    return not {"hd", "head"}.isdisjoint(function.lower().split("-"))
