"""How long work tells of its progress."""

from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

T = TypeVar("T")

Progress = Callable[[str, float], None]
"""Told what is being done, and how far it is from 0 to 1. It may raise to stop the work."""


def quietly(stage: str, done: float) -> None:
    """For when nobody is watching."""


def in_batches(values: Sequence[T], size: int, stage: str, progress: Progress) -> Iterator[Sequence[T]]:
    """So many values at a time, with a report before each batch."""
    for start in range(0, len(values), size):
        progress(stage, start / len(values))
        yield values[start : start + size]
