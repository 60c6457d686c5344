"""Rules that pick the head child of a node."""

from typing import NamedTuple


class HeadRule(NamedTuple):
    """The leftmost or rightmost child with one of these upper-cased labels; with none, any child."""

    labels: frozenset[str]
    from_right: bool


HeadRules = dict[str, list[HeadRule]]
"""Head rules by upper-cased parent category. The first rule that matches any child wins."""
