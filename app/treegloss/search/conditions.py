"""What a pattern is made of. Each test is about one node, and may name nodes for the tests after it."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple, Union

import regex

DISCONTINUOUS = "discontinuous"
TIER = "tier."
"""What stands before a tier's name, to make it an attribute."""
OF = "\0"
"""What stands between that and a kind of part, such as ``word``, if the tier of only that kind is meant."""
VARIABLE = "%"
"""What stands before a variable's name, to tell it from a node's."""

Value = Union[str, "regex.Pattern[str]"]
HeadRules = Mapping[str, Sequence[tuple[frozenset[str], bool]]]
"""As in ``trees.heads``."""


class Is(NamedTuple):
    """An attribute has this value, or one in which this expression is found."""

    attribute: str
    value: Value
    ignore_case: bool = False


class Captured(NamedTuple):
    """An expression is found in one of some attributes, and its groups there are the values of variables."""

    options: tuple[Is, ...]
    """The first that passes counts."""
    groups: tuple[tuple[int, str], ...]


class Named(NamedTuple):
    """The node gets this name, or is the one that has it already."""

    name: str


class Reference(NamedTuple):
    """The node is the one with this name."""

    name: str
    like: "Test"
    """A test that the named node has passed, which rules out most others early."""


class Link(NamedTuple):
    """The node has the same label as the one with this name."""

    name: str
    attributes: tuple[str, ...]
    """A node's label is the first of these that it has."""


class Not(NamedTuple):
    test: "Test"


class Maybe(NamedTuple):
    test: "Test"


class Each(NamedTuple):
    tests: tuple["Test", ...]


class Either(NamedTuple):
    tests: tuple["Test", ...]


class Related(NamedTuple):
    relation: str
    """A key of ``relations.JOINS``."""
    other: "Test"
    number: int = 0
    """Which child or leaf is meant: 1 is the first, -1 the last, and 0 any."""
    through: Union["Test", None] = None
    """What the nodes of a chain must pass, or the label of a secondary edge or an arc."""


Test = Is | Captured | Named | Reference | Link | Not | Maybe | Each | Either | Related
ANYTHING = Each(())


class Pattern(NamedTuple):
    test: Test
    names: tuple[str, ...] = ()
    """Of its named nodes, in the order of writing."""
    variables: tuple[str, ...] = ()
    repeated: frozenset[str] = frozenset()
    """The names, and the variables with their sign, that occur again and so tie tests together."""
    attributes: frozenset[str] = frozenset()
    """All that it looks at."""
    needs_heads: bool = False
    head_rules: HeadRules | None = None
    """For the phrases in which no function marks the head."""


def each(tests: Sequence[Test]) -> Test:
    return tests[0] if len(tests) == 1 else Each(tuple(tests))


def either(tests: Sequence[Test]) -> Test:
    return tests[0] if len(tests) == 1 else Either(tuple(tests))
