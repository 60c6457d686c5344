"""Why a search is refused or stopped."""

import time

from treegloss.errors import UserError


class BadPattern(UserError):
    def __init__(self, message: str, offset: int = 0) -> None:
        super().__init__(message)
        self.detail = {"offset": offset}


class TooCostly(UserError):
    code = "too_costly"

    def __init__(self, message: str = "This search took too long, and was stopped.") -> None:
        super().__init__(f"{message} Use simpler expressions, or fewer nodes.")


class TooManyWays(TooCostly):
    def __init__(self, sentence: int | None = None) -> None:
        super().__init__("This pattern fits a sentence in too many ways, and was stopped.")
        self.sentence = sentence
        """Its place among those that were searched, if one is to blame."""


def time_left(deadline: float) -> float:
    """The seconds until a time of ``time.monotonic``. Raises ``TooCostly`` if there are none."""
    if (left := deadline - time.monotonic()) <= 0:
        raise TooCostly
    return left
