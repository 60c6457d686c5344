"""The empty elements that a treebank usually has: where they stand, and with what they are co-indexed."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from treegloss.trees.parts import Part, children, index_names, label, parts, sharing
from treegloss.trees.shape import COMMENT
from treegloss.trees.tree import ROOT, Gap, Tree

LINKED = 0.5
"""The share of its uses in which an element has an index, from which on one is asked for."""
_MISFIT = 0.02  # the weight of a use that does not suit the place at hand
_OTHER_FUNCTION = 0.1  # of a host or an antecedent that has the category, but another function
_TAKEN = 0.05  # of an antecedent that has an index already
_FARTHER = 0.5  # for each level that an antecedent stands higher


class Empty(NamedTuple):
    """A gap, under a node of its own if it has a ``category``. The function is that of the upper one."""

    category: str
    function: str
    pos: str
    form: str


class Use(NamedTuple):
    """An element under a node. If the ``gap`` or the ``node`` is ``indexed``, it has a partner."""

    empty: Empty
    host: str
    host_function: str = ""
    indexed: str = ""
    partner: str = ""
    partner_function: str = ""

    def flat(self) -> tuple[str, ...]:
        return (*self.empty, *self[1:])

    @classmethod
    def from_flat(cls, fields: Sequence[str]) -> "Use":
        return cls(Empty(*fields[:4]), *fields[4:])

    def renamed(self, kind: str, old: str, new: str) -> "Use":
        """The use with a new name for one of the ``categories``, ``functions`` or ``tags``."""
        places = {"categories": (0, 4, 7), "functions": (1, 5, 8), "tags": (2, 7)}[kind]
        return self.from_flat([new if n in places and x == old else x for n, x in enumerate(self.flat())])


class Offer(NamedTuple):
    empty: Empty
    share: float
    """Among the elements in such a place."""
    indexed: str
    """``gap`` or ``node`` if that usually has an index, or else nothing."""
    antecedent: str | None
    """The likeliest part of the tree to share it."""


def uses(tree: Tree) -> Iterator[Use]:
    """Those of a tree. Remarks, and words that an editor supplied, are no empty elements."""
    gaps = [gap for gap in tree.gaps if gap.pos != COMMENT and "correct" not in dict(gap.extra)]
    if not gaps:
        return
    table = parts(tree)
    sizes, indices = Counter(part.parent for part in table.values()), sharing(table)
    for gap in gaps:
        own = f"n{gap.parent}" if gap.parent != ROOT and sizes[gap.parent] == 1 else f"g{gap.id}"
        top = table[own]
        empty = Empty("" if top is gap else label(top), top.function, gap.pos, gap.form)
        use = Use(empty, *_labels(table, top.parent))
        names = index_names(gap.coindex or top.coindex)[:1]
        others = (table[ref] for name in names for ref in indices[name] if ref not in (own, f"g{gap.id}"))
        if partner := min(others, key=lambda part: isinstance(part, Gap), default=None):
            use = Use(*use[:3], "gap" if gap.coindex else "node", label(partner), partner.function)
        yield use


def offers(seen: Mapping[Use, int], tree: Tree, parent: int) -> list[Offer]:
    """The elements that could be added to a node of a tree, the likeliest first."""
    table, below = parts(tree), children(tree)
    levels = list(_commanders(table, below, parent))
    category, function = _labels(table, parent)
    filled = {table[ref].function for ref in below[parent]} - {""}
    free = {label(table[ref]) for refs in levels for ref in refs if not table[ref].coindex}
    by_empty: dict[Empty, Counter[Use]] = defaultdict(Counter)
    weights: dict[Empty, float] = defaultdict(float)
    for use, times in seen.items():
        # A node seldom has two children with one function, and a trace needs an antecedent.
        misfits = (
            use.host != category,
            use.empty.function in filled,
            use.indexed == "gap" and use.partner not in free,
        )
        by_empty[use.empty][use] = times
        weights[use.empty] += (
            times * _MISFIT ** sum(misfits) * _OTHER_FUNCTION ** (use.host_function != function)
        )
    total, found = sum(weights.values()), []
    for empty in sorted(weights, key=lambda empty: (-weights[empty], empty)):
        linked = Counter({use: times for use, times in by_empty[empty].items() if use.indexed})
        indexed, antecedent = "", None
        if linked.total() >= LINKED * by_empty[empty].total():
            on_gap = sum(times for use, times in linked.items() if use.indexed == "gap")
            indexed = "gap" if 2 * on_gap >= linked.total() else "node"
            antecedent = _antecedent(linked, table, levels)
        found.append(Offer(empty, weights[empty] / total, indexed, antecedent))
    return found


def _labels(table: Mapping[str, Part], id: int) -> tuple[str, str]:
    return ("", "") if id == ROOT else (label(table[f"n{id}"]), table[f"n{id}"].function)


def _commanders(
    table: Mapping[str, Part], below: Mapping[int, list[str]], parent: int
) -> Iterator[list[str]]:
    """The parts that would c-command a new child of a node: its sisters, then those of each node above."""
    yield below[parent]
    while parent != ROOT:
        came_from, parent = f"n{parent}", table[f"n{parent}"].parent
        yield [ref for ref in below[parent] if ref != came_from]


def _antecedent(
    linked: Mapping[Use, int], table: Mapping[str, Part], levels: Iterable[list[str]]
) -> str | None:
    best, found = 0.0, None
    for height, refs in enumerate(levels):
        for ref in (ref for ref in refs if ref[0] != "g"):
            part = table[ref]
            fit = sum(
                times * (1 if use.partner_function == part.function else _OTHER_FUNCTION)
                for use, times in linked.items()
                if use.partner == label(part)
            )
            score = fit * _FARTHER**height * (_TAKEN if part.coindex else 1)
            if score > best:
                best, found = score, ref
    return found
