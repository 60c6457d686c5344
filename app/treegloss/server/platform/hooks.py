"""The two ways in which a feature reaches one above it, without naming it.

The lower feature decorates a function, whose signature and docstring are the contract. A higher one joins in
its ``feature.py``, so they are called in the order of the layers.
"""

from collections.abc import Callable
from typing import Generic, ParamSpec, TypeVar

P = ParamSpec("P")
R = TypeVar("R")


class Signal(Generic[P, R]):
    """Something that has happened. Calling it calls every subscriber, and returns their answers."""

    def __init__(self, contract: Callable[P, R]) -> None:
        self._subscribers: list[Callable[P, R]] = []

    def subscribe(self, subscriber: Callable[P, R]) -> None:
        self._subscribers.append(subscriber)

    def __call__(self, *args: P.args, **kwargs: P.kwargs) -> list[R]:
        return [subscriber(*args, **kwargs) for subscriber in self._subscribers]


class Policy(Generic[P, R]):
    """A question with a default answer. The highest override that does not return None decides."""

    def __init__(self, default: Callable[P, R]) -> None:
        self._default = default
        self._overrides: list[Callable[P, R | None]] = []

    def override(self, answer: Callable[P, R | None]) -> None:
        self._overrides.insert(0, answer)

    def __call__(self, *args: P.args, **kwargs: P.kwargs) -> R:
        for override in self._overrides:
            if (answer := override(*args, **kwargs)) is not None:
                return answer
        return self._default(*args, **kwargs)
