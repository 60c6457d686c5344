"""Checks: patterns that an analysis should not match, each with a message. Trees and glosses share them."""

import math
import time
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

from treegloss.errors import UserError
from treegloss.search import matching, patterns
from treegloss.search.conditions import HeadRules, Pattern
from treegloss.search.errors import BadPattern
from treegloss.search.index import check_heads
from treegloss.search.tiers import resolved
from treegloss.search.values import Searchable

SEVERITIES = ("warning", "error")
MAX_CHECKS, MAX_MESSAGE = 200, 500
SECONDS = 2
"""The time that all checks together get for a sentence that somebody is working on."""
MAX_SHARE = 0.25
"""Of the time that all get, so that a slow check leaves the others theirs."""


class InvalidScheme(UserError):
    """The data given is not a scheme."""


class Violation(NamedTuple):
    ref: str
    severity: str
    message: str


class Check(NamedTuple):
    """A pattern whose every hit is a violation."""

    pattern: str
    message: str
    severity: str = "warning"

    def parsed(self, searchable: Searchable) -> Pattern:
        return resolved(_parsed(self.pattern, tuple(searchable.attributes)), searchable.tiers)


def from_json(rows: Iterable[Mapping[str, Any]]) -> tuple[Check, ...]:
    """The checks of a scheme, each once. Their patterns are not read yet."""
    found = []
    for number, row in enumerate(rows, 1):
        try:
            check = Check(**row)
        except TypeError:
            raise InvalidScheme(
                f"Check {number} must have a pattern, a message, and at most a severity besides."
            ) from None
        if not all(isinstance(text, str) for text in check):
            raise InvalidScheme(f"The pattern, message and severity of check {number} must be texts.")
        found.append(Check(check.pattern.strip(), " ".join(check.message.split()), check.severity))
    return tuple(dict.fromkeys(found))


def validate(checks: Sequence[Check], searchable: Searchable) -> None:
    """Raise ``InvalidScheme`` unless all can be run on this kind of analysis."""
    if len(checks) > MAX_CHECKS:
        raise InvalidScheme(f"A scheme can have at most {MAX_CHECKS} checks.")
    for check in checks:
        check_severity(check.severity)
        if not 0 < len(check.message) <= MAX_MESSAGE:
            raise InvalidScheme(
                f"The check {check.pattern[:60]} needs a message of up to {MAX_MESSAGE} characters."
            )
        try:
            check.parsed(searchable)
        except BadPattern as error:
            raise InvalidScheme(f"The pattern of “{check.message}” cannot be read. {error}") from error


def check_severity(severity: str) -> None:
    if severity not in SEVERITIES:
        raise InvalidScheme(f"“{severity}” is no severity. Use {' or '.join(SEVERITIES)}.")


def violations(
    checks: Sequence[Check],
    searchable: Searchable,
    analyses: Sequence[Any],
    seconds: float = math.inf,
    head_rules: HeadRules | None = None,
) -> list[list[Violation]]:
    """The violations in each analysis. A check that cannot be run only warns, and holds nobody up."""
    found: list[list[Violation]] = [[] for _ in analyses]
    if not (checks and analyses):
        return found
    parts = [searchable.parts(analysis) for analysis in analyses]
    indexed, deadline = matching.indexed(parts), time.monotonic() + seconds
    for check in checks:
        try:
            pattern = check.parsed(searchable)._replace(head_rules=head_rules)
            check_heads(pattern, indexed.has_heads)
            hits = indexed.find(pattern, min(deadline, time.monotonic() + MAX_SHARE * seconds))
        except UserError as error:
            for own, (root, *_) in zip(found, parts, strict=True):
                own.append(Violation(root.ref, "warning", f"“{check.message}” was not checked. {error}"))
            continue
        for sentence, part in zip(*hits, strict=True):
            found[sentence].append(Violation(parts[sentence][part].ref, check.severity, check.message))
    return [list(dict.fromkeys(own)) for own in found]


_parsed = lru_cache(maxsize=4 * MAX_CHECKS)(patterns.parse)
