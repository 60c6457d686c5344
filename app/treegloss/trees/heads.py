"""Rules that pick the head child of a node."""

from collections.abc import Sequence
from typing import NamedTuple


class HeadRule(NamedTuple):
    """The leftmost or rightmost child with one of these upper-cased labels; with none, any child."""

    labels: frozenset[str]
    from_right: bool


HeadRules = dict[str, list[HeadRule]]
"""By upper-cased parent category. The first rule that matches any child wins."""


def find_head(rules: HeadRules, category: str, children: Sequence[str]) -> int | None:
    """The position of the head among the children's labels, or ``None`` if no rule matches.

    >>> find_head({"NP": [HeadRule(frozenset({"N"}), from_right=True)]}, "np", ["d", "n", "n", "pp"])
    2
    """
    labels = [child.upper() for child in children]
    for rule in rules.get(category.upper(), ()):
        matches = [n for n, label in enumerate(labels) if label in rule.labels or not rule.labels]
        if matches:
            return matches[-1 if rule.from_right else 0]
    return None
