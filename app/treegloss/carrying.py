"""What trees and glosses share in carrying the edits of a file onto an analysis that holds more than it.

Three values take part: ``ours`` is stored here, ``seen`` is what the file's format makes of that, and
``theirs`` is what the file has. Whatever differs between the last two is an edit, and all else stays ours.
"""

from collections.abc import Callable, Collection, Hashable, Iterator, Sequence
from difflib import SequenceMatcher
from typing import Any, NamedTuple, TypeVar
from unicodedata import normalize

from more_itertools import map_reduce

T = TypeVar("T")
Attributes = tuple[tuple[str, str], ...]


class Fact(NamedTuple):
    """One thing that an analysis says."""

    field: str
    place: Hashable
    value: str


class Carrier(NamedTuple):
    """How one kind of analysis is compared with a file's, and takes its edits."""

    facts: Callable[[Any], set[Fact]]
    """Equal analyses have equal facts, however their parts are numbered."""
    basic: frozenset[str]
    """The fields that count even if a file has none. Any other that a whole file lacks is not in it."""
    carried: Callable[[Any, Any, Any, Collection[str]], Any]
    """Ours with the edits, given ours, seen, theirs and the fields that the file holds."""
    forced: Callable[[Any, Any, Any, Collection[str]], Any | None] = lambda *given: None
    """Where ``carried`` may not give what the file says: a value that does, but loses something of ours."""


def recomposed(theirs: T, ours: Sequence[Any]) -> T:
    """Their value with our texts, where the two differ only in Unicode's composition.

    >>> recomposed(("e\\u0301", ("a\\u0301",)), [("\\xe9",)]) == ("\xe9", ("a\u0301",))
    True
    """
    own = dict.fromkeys(_texts(tuple(ours)))
    spellings = {normalize("NFC", text): text for text in own}

    def spelt(value: Any) -> Any:
        if isinstance(value, tuple):
            return getattr(value, "_make", tuple)(map(spelt, value))
        is_other = isinstance(value, str) and value not in own
        return spellings.get(normalize("NFC", value), value) if is_other else value

    return spelt(theirs) if own else theirs


def _texts(value: tuple) -> Iterator[str]:
    """Those in a nest of tuples that can be composed in several ways."""
    for one in value:
        if isinstance(one, tuple):
            yield from _texts(one)
        elif isinstance(one, str) and not one.isascii():
            yield one


def chosen(field: str, ours: T, seen: T, theirs: T, held: Collection[str]) -> T:
    return theirs if theirs != seen and field in held else ours


def record(
    names: Sequence[str], ours: Any, seen: Any, theirs: Any, held: Collection[str], **more: Any
) -> Any:
    """Our named tuple with the edits of these fields and of its ``extra``."""
    sides = ours, seen, theirs
    values = {name: chosen(name, *(getattr(side, name) for side in sides), held) for name in names}  # type: ignore[call-arg]
    extra = attributes("extra", ours.extra, seen.extra, theirs.extra, held)
    return ours._replace(**values | more, extra=extra)


def attribute_facts(kind: str, place: Hashable, pairs: Attributes) -> set[Fact]:
    """A name that starts with ``_`` is a format's bookkeeping, and says nothing."""
    return {Fact(f"{kind}:{name}", place, value) for name, value in pairs if value and name[:1] != "_"}


def attributes(
    kind: str, ours: Attributes, seen: Attributes, theirs: Attributes, held: Collection[str]
) -> Attributes:
    """Our named values with the edits. A name that the format spells otherwise stays ours.

    >>> ours, seen = (("", "Hi"), ("de", "Tag")), (("en", "Hi"),)
    >>> attributes("text", ours, seen, (("en", "Hello"),), {"text:en"})
    (('', 'Hello'), ('de', 'Tag'))
    >>> attributes("text", seen, seen, (("EN", "Hi"),), {"text:EN"})
    (('en', 'Hi'),)
    """
    if seen == theirs:
        return ours
    own, old, given = (map_reduce(side, lambda p: p[0], lambda p: p[1]) for side in (ours, seen, theirs))
    unseen = {tuple(values): name for name, values in own.items() if name not in old}
    # Values that the file has under another name, and never under ours, are no edit.
    respelt = [values for name, values in old.items() if name not in given and f"{kind}:{name}" not in held]
    new = {name: values for name, values in given.items() if name in old or values not in respelt}
    edited: dict[str, list[str]] = {}
    for name in {**new, **old}:
        is_held = name in own and name in new if name[:1] == "_" else f"{kind}:{name}" in held
        if is_held and old.get(name) != new.get(name):
            edited[name if name in own else unseen.get(tuple(old.get(name, ())), name)] = new.get(name, [])
    found = []
    for name, value in ours:
        found += [(name, one) for one in ([value] if name not in edited else edited[name][:1])]
        del edited.get(name, [])[:1]
    return (*found, *((name, value) for name, values in edited.items() for value in values))


def aligned(first: Sequence[Hashable], second: Sequence[Hashable]) -> dict[int, int]:
    """The places in the second of the items of the first that stay, or are replaced one by one.

    >>> aligned("abcd", "xabed")
    {0: 1, 1: 2, 2: 3, 3: 4}
    """
    if first == second:
        return {place: place for place in range(len(first))}
    blocks = SequenceMatcher(None, first, second, autojunk=False).get_opcodes()
    return {a + n: b + n for _, a, end, b, stop in blocks if end - a == stop - b for n in range(end - a)}
