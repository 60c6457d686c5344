"""Where several trees of a sentence differ, in groups that can be decided one by one.

A part is *shared* if every tree has it: a token, or a node or gap where all trees have equally many.
Its labels, its role and its links can each be in dispute. Any other part is in dispute as a whole, together
with the roles of its children. So each tree's parents for the parts of one group make a tree, whatever is
chosen for the others.
"""

from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence

from scipy.cluster.hierarchy import DisjointSet

from treegloss.tiers.cells import by_name
from treegloss.trees.comparison.overlay import TOP, Layer
from treegloss.trees.parts import index_names, sharing
from treegloss.trees.tree import Gap

WHOLE, LABELS, ROLE, LINKS = "whole", "labels", "role", "links"
FIELDS = {
    LABELS: ("form", "category", "pos", "lemma", "morph", "extra"),
    ROLE: ("function", "parent"),
    LINKS: ("coindex",),
}

Key = tuple[Hashable, str]
"""The name of a part, and what of it is meant."""

Members = dict[str, set[str]]
"""The parts of one tree that a dispute is about, each with what of it."""


class Groups(DisjointSet):
    """The keys that are in dispute, in sets that are decided together."""

    def join(self, *keys: Key) -> None:
        for key in keys:
            self.add(key)
            self.merge(key, keys[0])


def fields_of(aspects: set[str]) -> set[str]:
    return {name for aspect in FIELDS if aspects & {aspect, WHOLE} for name in FIELDS[aspect]}


class Named:
    """A layer's parts under names that mean the same in all layers.

    The parts of one column, chain or place that are not shared have one name between them.
    """

    def __init__(self, layer: Layer, layers: Sequence[Layer]) -> None:
        self.layer, self._sharing = layer, sharing(layer.parts)
        self.names: dict[str, Hashable] = {TOP: TOP}
        self.shared: dict[Hashable, str] = {TOP: TOP}
        for n, positions in enumerate(layer.ranges):
            self._add(("t", n), [f"t{position}" for position in positions], _has_shared_tokens(layers, n))
        for extent, chain in layer.chains.items():
            is_shared = all(len(other.chains.get(extent, ())) == len(chain) for other in layers)
            self._add(("n", extent), [f"n{node.id}" for node in chain], is_shared)
        for place, gaps in layer.gaps.items():
            is_shared = all(len(other.gaps.get(place, ())) == len(gaps) for other in layers)
            self._add(("g", place), [f"g{gap.id}" for gap in gaps], is_shared)

    def _add(self, name: tuple, refs: list[str], is_shared: bool) -> None:
        for n, ref in enumerate(refs):
            self.names[ref] = (*name, n) if is_shared else name
            if is_shared:
                self.shared[self.names[ref]] = ref

    def key(self, ref: str, aspect: str) -> Key:
        name = self.names[ref]
        return name, aspect if name in self.shared else WHOLE

    def value(self, ref: str, name: str) -> Hashable:
        """A field of a part, in terms that all layers share."""
        part = self.layer.parts[ref]
        if name == "parent":
            return self.names[f"n{part.parent}"]
        if name == "coindex":
            signs = tuple(map(bool, part.coindex.split("=")))
            return frozenset(map(self.names.get, self.linked(ref))), frozenset(self._edges(ref)), signs
        if name == "form" and isinstance(part, Gap):
            return part.form, self.layer.point(part.position)
        return frozenset(by_name(part.extra).items()) if name == "extra" else getattr(part, name, "")

    def linked(self, ref: str) -> list[str]:
        """The parts with its index, and its secondary parents."""
        names = index_names(self.layer.parts[ref].coindex)
        fellows = [other for name in names for other in self._sharing[name]]
        return fellows + [edge.parent for edge in self.layer.tree.secondary if edge.child == ref]

    def _edges(self, ref: str) -> Iterator[tuple[Hashable, str]]:
        return ((self.names[e.parent], e.function) for e in self.layer.tree.secondary if e.child == ref)


def _has_shared_tokens(layers: Sequence[Layer], column: int) -> bool:
    forms = [layer.forms(column) for layer in layers]
    return all(len(one) == 1 for one in forms) or all(one == forms[0] for one in forms)


def differing(named: Sequence[Named], name: Hashable) -> set[str]:
    """The fields of a shared part that are not the same in all trees."""
    return {
        field
        for fields in FIELDS.values()
        for field in fields
        if len({one.value(one.shared[name], field) for one in named}) > 1
    }


def disputes(named: Sequence[Named]) -> list[list[Members]]:
    """Each dispute's members in each tree, from left to right, and the wider one first."""
    groups = Groups()
    for name in named[0].shared.keys() - {TOP}:
        fields = differing(named, name)
        for aspect in FIELDS:
            if not fields.isdisjoint(FIELDS[aspect]):
                groups.join((name, aspect))
    for one in named:
        _join_unshared(one, groups)
    for one in named:
        _join_linked(one, groups)
        _join_parents(one, named, groups)
    found: dict[Key, list[Members]] = defaultdict(lambda: [{} for _ in named])
    for side, one in enumerate(named):
        for ref in one.layer.parts:
            for key in dict.fromkeys(one.key(ref, aspect) for aspect in FIELDS):
                if key in groups:
                    found[groups[key]][side].setdefault(ref, set()).add(key[1])

    def order(sides: list[Members]) -> tuple[int, int]:
        layers = (one.layer for one in named)
        return min(
            (layer.start(ref), -len(layer.span(ref)))
            for layer, members in zip(layers, sides, strict=True)
            for ref in members
        )

    return sorted(found.values(), key=order)


def _join_unshared(one: Named, groups: Groups) -> None:
    layer = one.layer
    for ref, part in layer.parts.items():
        own, parent = one.key(ref, ROLE), one.key(f"n{part.parent}", ROLE)
        if parent[1] == WHOLE:
            groups.join(parent, own)
        elif own[1] == WHOLE:
            groups.join(own)
        # What lies among tokens that are in dispute comes and goes with them.
        if isinstance(part, Gap) and part.position < len(layer.column):
            token = one.key(f"t{part.position}", LABELS)
            if token[1] == WHOLE and (layer.point(part.position)[1] or layer.is_loose(f"t{part.position}")):
                groups.join(token, one.key(ref, LABELS))


def _join_linked(one: Named, groups: Groups) -> None:
    for ref in one.layer.parts:
        keys = [one.key(other, LINKS) for other in (ref, *one.linked(ref)) if other != TOP]
        if len(keys) > 1 and any(key in groups for key in keys):
            groups.join(*keys)


def _join_parents(one: Named, named: Sequence[Named], groups: Groups) -> None:
    """Join a part's role and links where one tree's second parent is another's first, lest they coincide."""
    for edge in one.layer.tree.secondary:
        if (name := one.names[edge.child]) in one.shared and edge.child != TOP:
            parents = {other.value(other.shared[name], "parent") for other in named}
            if len(parents) > 1 and one.names[edge.parent] in parents and (name, LINKS) in groups:
                groups.join((name, ROLE), (name, LINKS))
