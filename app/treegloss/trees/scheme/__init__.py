"""A project's labels and rules, as data, and the places where a tree breaks them."""

import math
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from treegloss.search import checks
from treegloss.search.checks import Check, InvalidScheme, Violation
from treegloss.search.conditions import HeadRules
from treegloss.trees.parts import Part, children, label, parts
from treegloss.trees.searching import SEARCHABLE
from treegloss.trees.tree import ROOT, Node, Span, Tree, runs

LABEL_KINDS = {"categories": "category", "functions": "function", "tags": "POS tag"}
"""The three lists of a scheme, and what one entry of each is called."""


class Rule(NamedTuple):
    """A rule of one of the ``RULE_KINDS``, for nodes of the categories in ``parents`` or, with none, all."""

    kind: str
    labels: tuple[str, ...] = ()
    parents: tuple[str, ...] = ()
    severity: str = "warning"

    def check(self) -> "Rule":
        if self.kind not in RULE_KINDS:
            raise InvalidScheme(f"“{self.kind}” is no kind of rule. The kinds are {', '.join(RULE_KINDS)}.")
        checks.check_severity(self.severity)
        if RULE_KINDS[self.kind].takes and not self.labels:
            raise InvalidScheme(f"The rule “{RULE_KINDS[self.kind].title}” needs at least one label.")
        return self


@dataclass(frozen=True)
class Scheme:
    """An annotation scheme, in which each list maps its labels to their descriptions."""

    categories: Mapping[str, str] = field(default_factory=dict)
    functions: Mapping[str, str] = field(default_factory=dict)
    tags: Mapping[str, str] = field(default_factory=dict)
    rules: tuple[Rule, ...] = ()
    checks: tuple[Check, ...] = ()

    def labels(self, kind: str) -> Mapping[str, str]:
        return getattr(self, kind)

    def with_labels(self, kind: str, labels: Mapping[str, str]) -> "Scheme":
        changes: dict[str, Any] = {kind: labels}
        return replace(self, **changes)

    def violations(self, tree: Tree, head_rules: HeadRules | None = None) -> list[Violation]:
        """The places where a tree breaks rules and checks: errors first, each message once for a part."""
        return self.violations_in([tree], checks.SECONDS, head_rules)[0]

    def violations_in(
        self, trees: Sequence[Tree], seconds: float = math.inf, head_rules: HeadRules | None = None
    ) -> list[list[Violation]]:
        """The ``violations`` of many trees, which is quicker than asking for each."""
        found, checked = [], checks.violations(self.checks, SEARCHABLE, trees, seconds, head_rules)
        for tree, hits in zip(trees, checked, strict=True):
            own = [hit._replace(ref=hit.ref or f"n{ROOT}") for hit in hits] + self._broken_rules(tree)
            found.append(sorted(own, key=lambda violation: violation.severity != "error"))
        return found

    def _broken_rules(self, tree: Tree) -> list[Violation]:
        table, below, spans = parts(tree), children(tree), tree.spans()
        families = [_Family(n, {ref: table[ref] for ref in below[n.id]}, spans[n.id]) for n in tree.nodes]
        found: dict[tuple[str, str], str] = {}
        for rule in sorted(self.rules, key=lambda rule: rule.severity != "error"):
            if check := RULE_KINDS[rule.kind].check:
                chosen = (f for f in families if not rule.parents or f.node.category in rule.parents)
                faults = [fault for family in chosen for fault in check(rule, family)]
            else:
                faults = list(self._unlisted(tree, table))
            for fault in faults:
                found.setdefault(fault, rule.severity)
        return [Violation(ref, severity, message) for (ref, message), severity in found.items()]

    def _unlisted(self, tree: Tree, table: Mapping[str, Part]) -> Iterator[tuple[str, str]]:
        uses = [(ref, "categories" if ref[0] == "n" else "tags", label(part)) for ref, part in table.items()]
        uses += [(ref, "functions", part.function) for ref, part in table.items()]
        uses += [(edge.child, "functions", edge.function) for edge in tree.secondary]
        for ref, kind, name in uses:
            if not self.labels(kind) or name in self.labels(kind):
                continue
            if name:
                yield ref, f"The {LABEL_KINDS[kind]} {name} is not in the scheme."
            elif kind == "tags" and ref[0] == "t":
                yield ref, "This token has no POS tag."

    def to_json(self) -> dict[str, Any]:
        data: dict[str, Any] = {
            kind: [{"label": name, "description": text} for name, text in self.labels(kind).items()]
            for kind in LABEL_KINDS
        }
        return data | {part: [one._asdict() for one in getattr(self, part)] for part in ("rules", "checks")}

    @classmethod
    def from_json(cls, data: Mapping[str, Any]) -> "Scheme":
        """The inverse of ``to_json``, checked. Any list and any description may be left out."""
        try:
            if unknown := set(data.keys()) - {*LABEL_KINDS, "rules", "checks"}:
                raise TypeError(
                    f"it holds categories, functions, tags, rules and checks, but not “{min(unknown)}”"
                )
            categories, functions, tags = (
                dict(_texts([row["label"], row.get("description", "")]) for row in data.get(kind, ()))
                for kind in LABEL_KINDS
            )
            if any("pattern" in row for row in data.get("rules", ())):
                raise TypeError("a pattern with its message belongs in the list “checks”, not in “rules”")
            patterns = checks.from_json(data.get("checks", ()))
            rules = tuple(
                rule._replace(labels=_texts(rule.labels), parents=_texts(rule.parents)).check()
                for rule in (Rule(**row) for row in data.get("rules", ()))
            )
        except KeyError as error:
            raise InvalidScheme(f"Not a scheme: an entry has no {error}.") from error
        except (TypeError, AttributeError) as error:
            raise InvalidScheme(f"Not a scheme: {error}.") from error
        if "" in categories | functions | tags:
            raise InvalidScheme("A label cannot be empty.")
        return cls(categories, functions, tags, rules, patterns)


def _texts(values: Any) -> Any:
    if not isinstance(values, list | tuple) or not all(isinstance(value, str) for value in values):
        raise TypeError(f"expected a list of texts, but found {values!r}")
    return tuple(values)


class _Family(NamedTuple):
    node: Node
    children: dict[str, Part]
    span: Span

    def having(self, functions: Sequence[str]) -> list[str]:
        return [part.function for part in self.children.values() if part.function in functions]

    def fault(self, text: str) -> tuple[str, str]:
        return f"n{self.node.id}", f"{self.node.category or 'This node'} {text}."


_Faults = Iterator[tuple[str, str]]


def _at_least_one(rule: Rule, family: _Family) -> _Faults:
    if not family.having(rule.labels):
        yield family.fault(f"has no child with the function {' or '.join(rule.labels)}")


def _exactly_one(rule: Rule, family: _Family) -> _Faults:
    yield from _at_least_one(rule, family)
    if len(found := family.having(rule.labels)) > 1:
        yield _too_many(family, found)


def _at_most_one(rule: Rule, family: _Family) -> _Faults:
    for function, times in Counter(family.having(rule.labels)).items():
        if times > 1:
            yield _too_many(family, [function] * times)


def _too_many(family: _Family, found: Sequence[str]) -> tuple[str, str]:
    return family.fault(f"has {len(found)} children with the function {' or '.join(dict.fromkeys(found))}")


def _allowed_children(rule: Rule, family: _Family) -> _Faults:
    for ref, part in family.children.items():
        if label(part) and label(part) not in rule.labels:
            yield ref, f"{label(part)} is not expected as a child of {family.node.category}."


def _allowed_functions(rule: Rule, family: _Family) -> _Faults:
    for ref, part in family.children.items():
        if part.function and part.function not in rule.labels:
            yield ref, f"The function {part.function} is not expected in {family.node.category}."


def _continuous(rule: Rule, family: _Family) -> _Faults:
    if len(runs(family.span)) > 1:
        yield family.fault("is interrupted by other tokens")


class RuleKind(NamedTuple):
    """A kind of rule. Its labels come from the lists in ``takes``. With no ``check`` it is about no node."""

    title: str
    takes: tuple[str, ...]
    check: Callable[[Rule, _Family], _Faults] | None


RULE_KINDS = {
    "listed": RuleKind("Every label is in the scheme", (), None),
    "exactly_one": RuleKind("Exactly one child has one of these functions", ("functions",), _exactly_one),
    "at_least_one": RuleKind("At least one child has one of these functions", ("functions",), _at_least_one),
    "at_most_one": RuleKind("No two children share one of these functions", ("functions",), _at_most_one),
    "functions": RuleKind("Children have only these functions", ("functions",), _allowed_functions),
    "children": RuleKind(
        "Children have only these categories and tags", ("categories", "tags"), _allowed_children
    ),
    "continuous": RuleKind("No other token interrupts the node", (), _continuous),
}
