"""How often each rule is broken. A count is that of a search, whose hits are the work list."""

import time
from collections.abc import Iterator
from typing import Literal

from pydantic import Field

from treegloss.errors import UserError
from treegloss.server.corpus.search import finding
from treegloss.server.platform import Access, Cache
from treegloss.server.platform.answers import Answer
from treegloss.server.scheme.rules import checks
from treegloss.trees.scheme import RULE_KINDS, Scheme, rule_patterns


class ViolationCount(Answer):
    hits: int = 0
    sentences: int = 0
    unindexed: int = Field(default=0, description="Sentences that could not be searched yet")
    problem: str | None = Field(default=None, description="Why there is no count")


class CountedRule(Answer):
    origin: Literal["check", "built-in", "rule"]
    message: str
    severity: str
    labels: list[str] = []
    parents: list[str] = []
    pattern: str = Field(description="Its hits are the violations. It is empty if there can be none.")
    violations: ViolationCount | None = Field(
        default=None, description="Null if time ran out before this rule"
    )


def query(pattern: str) -> finding.Query:
    """The search for a rule's violations. Unfinished sentences are not held to the rules."""
    return finding.Query(q=pattern, field=finding.PATTERN, status="annotated")


def count(access: Access, cache: Cache, pattern: str) -> ViolationCount:
    try:
        found = finding.find(access, cache, query(pattern))
    except UserError as error:
        return ViolationCount(problem=str(error))
    return ViolationCount(hits=found.hits, sentences=len(found.item_ids), unindexed=found.unindexed)


def counted(access: Access, cache: Cache, scheme: Scheme | None, seconds: float) -> list[CountedRule]:
    """All rules, of which as many are counted as the time allows. Without a scheme there are only checks."""
    rules, deadline = list(_rules(access, cache, scheme)), time.monotonic() + seconds
    for rule in rules:
        if not rule.pattern:
            rule.violations = ViolationCount()
        elif time.monotonic() < deadline:
            rule.violations = count(access, cache, rule.pattern)
    return rules


def _rules(access: Access, cache: Cache, scheme: Scheme | None) -> Iterator[CountedRule]:
    for check in checks.stored(access.project):
        yield CountedRule(origin="check", **check._asdict())
    if scheme is None:
        return
    for message, pattern in rule_patterns.BUILT_IN.items():
        yield CountedRule(origin="built-in", message=message, severity="warning", pattern=pattern)
    used = rule_patterns.labels_in(finding.indexes(access, cache, query("__")))
    for rule in scheme.rules:
        yield CountedRule(
            origin="rule",
            message=RULE_KINDS[rule.kind].title,
            severity=rule.severity,
            labels=list(rule.labels),
            parents=list(rule.parents),
            pattern=rule_patterns.pattern(rule, scheme, used),
        )
