"""The dependency arcs that words hold, in the tiers ``head`` and ``deprel``."""

from collections.abc import Iterable, Sequence
from typing import Any

from treegloss.tiers.cells import Attributes, Tiered, values_in
from treegloss.tiers.declaration import Tier

TOP = -1
"""The head of a sentence's root."""
NUMBER, HEAD, RELATION, ENHANCED = "id", "head", "deprel", "deps"
"""A word's ``id`` is the number by which heads name it, also after words were added or removed."""
DERIVED_NOTE = "derived_arcs"
"""The metadata by which a download names the words whose arcs it has derived from the phrases."""

ROOTS = "Several words have the dependency head 0, but a sentence has one root."
CYCLE = "The dependency arcs from this word lead back to it."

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


def misfits(found: Heads) -> dict[int, str]:
    """The words whose arcs keep these from making a tree, each with the reason.

    >>> misfits([-1, -1, 3, 2, 2]) == {0: ROOTS, 1: ROOTS, 2: CYCLE, 3: CYCLE}
    True
    """
    roots = [at for at, head in enumerate(found) if head == TOP]
    circling = (at for at in range(len(found)) if at in ancestors(found, at))
    return dict.fromkeys(roots * (len(roots) > 1), ROOTS) | dict.fromkeys(circling, CYCLE)


def enhanced_after(old: Attributes, new: Attributes) -> tuple[str, ...]:
    """A word's enhanced dependencies, where an edit of its arc has left them naming the old one.

    >>> old = (("head", "4"), ("deprel", "obl"), ("deps", "4:obl:on|9:nmod"))
    >>> enhanced_after(old, (*old, ("head", "12"))), enhanced_after(old, (*old, ("deprel", "obj")))
    (('9:nmod|12:obl:on',), ('4:obj|9:nmod',))
    """
    (head, relation), (new_head, new_relation) = (
        (row.get(HEAD, ""), row.get(RELATION, "")) for row in map(dict, (old, new))
    )
    given = values_in(new, ENHANCED)
    if (head, relation) == (new_head, new_relation) or given != values_in(old, ENHANCED):
        return given

    def moved(arc: str) -> str:
        if not f"{arc}:".startswith(f"{head}:{relation}:"):
            return arc
        name = arc.partition(":")[2] if relation == new_relation else new_relation
        return f"{new_head}:{name}" * bool(new_head and name)

    def place(arc: str) -> list[tuple[int, str]]:
        return [(len(number), number) for number in arc.partition(":")[0].split(".")]

    lists = (dict.fromkeys(filter(None, map(moved, text.split("|")))) for text in given)
    return tuple("|".join(sorted(some, key=place)) for some in lists if some)


def in_step(tiered: Tiered, before: Any, after: Any) -> Any:
    """An analysis whose enhanced dependencies follow the edits of its arcs. Both have the same words."""
    words = zip(tiered.bases(before, "word"), tiered.bases(after, "word"), strict=True)
    new = {
        word.ref: values
        for was, word in words
        if (values := enhanced_after(was.pairs, word.pairs)) != values_in(word.pairs, ENHANCED)
    }
    return tiered.filled(after, Tier("word", ENHANCED, ""), new) if new else after
