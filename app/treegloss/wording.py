"""Phrases that messages and pages share."""

import re
from collections.abc import Iterable, Mapping


def counted(count: int, noun: str) -> str:
    """
    >>> counted(1, "entry"), counted(2, "entry"), counted(2, "day"), counted(2, "batch")
    ('1 entry', '2 entries', '2 days', '2 batches')
    """
    plural = re.sub(r"(?<=ch)$", "e", re.sub(r"(?<![aeou])y$", "ie", noun)) + "s"
    return f"{count:,} {noun if count == 1 else plural}"


def enumerated(phrases: Iterable[str]) -> str:
    """
    >>> enumerated(["a", "b", "c"]), enumerated(["a"])
    ('a, b and c', 'a')
    """
    *first, last = [*phrases] or [""]
    return f"{', '.join(first)} and {last}" if first else last


def amounts(counts: Mapping[str, int]) -> str:
    """Those of these counts that are not 0, each with its noun.

    >>> amounts({"sentence": 1200, "draft": 0, "study": 2})
    '1,200 sentences and 2 studies'
    """
    return enumerated(counted(count, noun) for noun, count in counts.items() if count)
