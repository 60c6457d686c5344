"""The states of a sentence, and of one person's copy of it. ``services.lifecycle`` has the transitions."""

from enum import StrEnum

from sqlalchemy import Dialect, Text, TypeDecorator


class Status(StrEnum):
    OPEN = "open"
    SKIPPED = "skipped"
    RETURNED = "returned"
    """Accepted once, and now back with its author, for whom it is kept."""
    BLIND = "blind"
    """Several people are annotating it, each in a copy."""
    SEALED = "sealed"
    """It has all its versions. Until its batch is finished, only adjudicators see them."""
    REVIEW = "review"
    """It has all its versions, and everybody sees them."""
    ACCEPTED = "accepted"
    REPLACED = "replaced"
    """Split, or joined with another."""
    REFERENCE = "reference"
    """A known answer, and no part of the corpus."""

    @property
    def listed(self) -> "Status":
        """What lists, counts, downloads and the API call it."""
        return {Status.RETURNED: Status.OPEN, Status.SEALED: Status.REVIEW}.get(self, self)


TO_DO = (Status.OPEN, Status.SKIPPED, Status.RETURNED)
"""It waits for one annotator."""
UNFINISHED = (*TO_DO, Status.BLIND)
"""It waits for any number of annotators."""
TO_ADJUDICATE = (Status.SEALED, Status.REVIEW)
CONFIDENTIAL = (Status.BLIND, Status.SEALED)
"""Its annotators must not see each other's work."""
SHARED = (Status.BLIND, *TO_ADJUDICATE)
"""The work on it is in its copies."""


def listed_as(name: str) -> list[Status]:
    return [status for status in Status if status.listed == name]


class StatusText(TypeDecorator[Status]):
    impl = Text
    cache_ok = True

    def process_result_value(self, value: str | None, dialect: Dialect) -> Status | None:
        return None if value is None else Status(value)
