"""The times of sentences, for formats in which each must have some."""

from collections.abc import Iterable, Iterator
from typing import Any

from treegloss.glosses.sentence import seconds

PLACEHOLDER = 2.0


def timed(values: Iterable[Any]) -> Iterator[tuple[float, float, Any]]:
    """Each sentence with its start and end. One that has none gets two seconds after the last."""
    reached = 0.0
    for value in values:
        start, end = (seconds(dict(value.meta).get(name, "")) for name in ("start", "end"))
        if start is None or end is None:
            start, end = reached, reached + PLACEHOLDER
        reached = max(reached, end)
        yield start, end, value
