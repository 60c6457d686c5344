"""How long work tells of its progress."""

from collections.abc import Callable

Progress = Callable[[str, float], None]
"""Told what is being done, and how far it is from 0 to 1. It may raise to stop the work."""


def quietly(stage: str, done: float) -> None:
    """For when nobody is watching."""
