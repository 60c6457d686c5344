"""The operations of a rule, as values. docs/rewriting.md says what each does."""

from typing import Literal, NamedTuple

import regex

from treegloss.search.conditions import Pattern


class Reference(NamedTuple):
    """A piece of a new label that depends on the match: ``$1``, ``={name}`` or ``%{variable}``."""

    sign: str
    name: str


class Value(NamedTuple):
    """A new label or attribute or, with an expression, what replaces each match of that in the old one."""

    pieces: tuple[str | Reference, ...]
    expression: "regex.Pattern[str] | None" = None
    is_quoted: bool = False
    """Whether a hyphen in it is just a hyphen."""


class Label(NamedTuple):
    text: Value | None = None
    attributes: tuple[tuple[str, Value], ...] = ()


class Bracket(NamedTuple):
    """A part of a tree that is written in a rule: a phrase, a tag over its ``word``, or the foot."""

    label: Label
    name: str = ""
    children: tuple["Bracket", ...] = ()
    word: "Bracket | None" = None
    is_foot: bool = False


class Position(NamedTuple):
    relation: Literal["$+", "$-", ">"]
    name: str
    number: int = 0
    """Which child, counted from 1, or from -1 at the right."""


class Delete(NamedTuple):
    names: tuple[str, ...]
    prunes: bool


class Excise(NamedTuple):
    top: str
    bottom: str


class Relabel(NamedTuple):
    name: str
    label: Label


class Insert(NamedTuple):
    what: str | Bracket
    position: Position


class Move(NamedTuple):
    name: str
    position: Position
    prunes: bool


class Replace(NamedTuple):
    name: str
    others: tuple[str | Bracket, ...]


class CreateSubtree(NamedTuple):
    tree: Bracket
    first: str
    last: str


class Adjoin(NamedTuple):
    tree: Bracket
    name: str
    keeps: Literal["", "H", "F"]
    """Whether the named node stays as it is, at the head or at the foot."""


class Coindex(NamedTuple):
    names: tuple[str, ...]


class Link(NamedTuple):
    child: str
    parent: str
    function: Value


class Unlink(NamedTuple):
    child: str
    parent: str
    """Empty for any."""


class IfExists(NamedTuple):
    name: str
    exists: bool
    operations: tuple["Operation", ...]


Operation = (
    Delete
    | Excise
    | Relabel
    | Insert
    | Move
    | Replace
    | CreateSubtree
    | Adjoin
    | Coindex
    | Link
    | Unlink
    | IfExists
)


class Rule(NamedTuple):
    source: str
    """The text of its pattern."""
    pattern: Pattern
    operations: tuple[Operation, ...]
    line: int
    """Where it starts in its file, counted from 1."""
