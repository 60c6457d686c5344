"""The values of tiers in an analysis, and what a kind of analysis must tell of them."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple
from unicodedata import normalize

from treegloss.tiers.declaration import Holder, Level, Tier

Attributes = tuple[tuple[str, str], ...]
"""Names and values. A name that starts with ``_`` is bookkeeping, and no tier."""
GIVEN_FOR = "_for:"
"""With a tier's name, the name of the pair that says for which form or gloss a part's value was given."""

SEPARATOR = " | "
"""What people see and type between the values of a tier that can have several."""


class Cell(NamedTuple):
    """One value of a tier."""

    holder: Holder
    name: str
    ref: str
    """Its part, such as ``t3`` or ``w2.1``. That of the sentence is empty."""
    value: str
    is_metadata: bool = False


class Basis(NamedTuple):
    """A part with what its values can follow."""

    ref: str
    pairs: Attributes
    form: str
    gloss: str
    """Empty unless it is glossed throughout."""


class Tiered(NamedTuple):
    """How one kind of analysis holds tiers."""

    levels: tuple[Level, ...]
    cells: Callable[[Any], Iterator[Cell]]
    refs: Callable[[Any, Holder], list[str]]
    """The parts of one kind."""
    filled: Callable[[Any, Tier, Mapping[str, Sequence[str]]], Any]
    """The analysis with other values of a tier on some parts, by their refs."""
    bases: Callable[[Any, Holder], list[Basis]]
    """The parts of one kind that have a form."""
    unnoted: Callable[[Any], Any]
    """The analysis without its ``GIVEN_FOR`` pairs: the very same, if it has none."""


def cells_in(
    pairs: Iterable[tuple[str, str]], holder: Holder, ref: str, is_metadata: bool = False
) -> Iterator[Cell]:
    return (Cell(holder, name, ref, value, is_metadata) for name, value in pairs if name[:1] != "_")


def values_in(pairs: Attributes, name: str) -> tuple[str, ...]:
    return tuple(value for key, value in pairs if key == name)


def has_notes(pairs: Attributes) -> bool:
    return any(name.startswith(GIVEN_FOR) for name, _ in pairs)


def without_notes(pairs: Attributes) -> Attributes:
    return tuple(pair for pair in pairs if not pair[0].startswith(GIVEN_FOR))


def by_name(pairs: Iterable[tuple[str, str]]) -> dict[str, tuple[str, ...]]:
    """The values of each tier that has any, in Unicode's composed form, for comparing them.

    >>> by_name((("a", "1"), ("_for:a", "x"), ("b", ""), ("a", "2")))
    {'a': ('1', '2')}
    """
    found: dict[str, tuple[str, ...]] = {}
    for name, value in pairs:
        if value and name[:1] != "_":
            found[name] = (*found.get(name, ()), normalize("NFC", value))
    return found


def with_values(pairs: Attributes, name: str, values: Sequence[str]) -> Attributes:
    """The pairs with other values under a name. These take the places of the old ones.

    >>> with_values((("a", "1"), ("b", "2"), ("a", "3")), "a", ["x"])
    (('a', 'x'), ('b', '2'))
    >>> with_values((("a", "1"), ("b", "2")), "a", ["x", "y"])
    (('a', 'x'), ('b', '2'), ('a', 'y'))
    """
    waiting, found = list(values), []
    for key, value in pairs:
        if key != name:
            found.append((key, value))
        elif waiting:
            found.append((name, waiting.pop(0)))
    return (*found, *((name, value) for value in waiting))
