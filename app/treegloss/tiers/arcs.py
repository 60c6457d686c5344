"""The dependency arcs that words hold, in the tiers ``head`` and ``deprel``."""

from collections.abc import Iterable, Sequence

from treegloss.tiers.cells import Attributes

TOP = -1
"""The head of a sentence's root."""
NUMBER, HEAD, RELATION, ENHANCED = "id", "head", "deprel", "deps"
"""A word's ``id`` is the number by which heads name it, also after words were added or removed."""
DERIVED_NOTE = "derived_arcs"
"""The metadata by which a download names the words whose arcs it has derived from the phrases."""

Heads = Sequence[int | None]
"""For each word, the position of its head, or None if it has no arc."""


def heads(words: Iterable[Attributes]) -> list[int | None]:
    """The heads as they are given. They need not make a tree.

    >>> heads([(("head", "2"),), (("head", "0"),), (("head", "9"),), ()])
    [1, -1, None, None]
    """
    rows = [*map(dict, words)]
    numbers = [row.get(NUMBER) for row in rows]
    if not any(numbers):
        numbers = [str(n) for n in range(1, len(rows) + 1)]
    places = {number: at for at, number in reversed(list(enumerate(numbers))) if number} | {"0": TOP}
    found = [places.get(row.get(HEAD, "")) for row in rows]
    return [None if head == at else head for at, head in enumerate(found)]


def ancestors(found: Heads, position: int) -> list[int]:
    """A word's head, the head of that, and so on, until the root, a missing arc or a cycle."""
    chain: dict[int, None] = {}
    while (head := found[position]) is not None and head != TOP and head not in chain:
        chain[position := head] = None
    return list(chain)
