"""Carrying the edits of a file onto a tree, which keeps what the file's format cannot hold."""

from collections import Counter
from collections.abc import Collection, Iterator
from itertools import count
from typing import Any

from more_itertools import map_reduce

from treegloss.carrying import Carrier, Fact, aligned, attribute_facts, attributes, record
from treegloss.trees.parts import all_ids
from treegloss.trees.tree import ROOT, Gap, InvalidTree, Node, SecondaryEdge, Token, Tree

_TOP = f"n{ROOT}"
_FIELDS: dict[type, tuple[str, ...]] = {
    Token: ("form", "pos", "function", "lemma", "morph", "coindex"),
    Node: ("category", "function", "coindex"),
    Gap: ("form", "pos", "function", "coindex"),
}
Pairs = dict[str, str]
"""For parts of one tree, the same parts of another. Both are references, as in a secondary edge."""


def _parts(tree: Tree) -> dict[str, Any]:
    tokens = {f"t{position}": token for position, token in enumerate(tree.tokens)}
    return tokens | {f"g{gap.id}": gap for gap in tree.gaps} | {f"n{node.id}": node for node in tree.nodes}


def _yields(tree: Tree, leaves: dict[str, Any]) -> dict[str, frozenset]:
    """For each node, the lowest first, the names that these give to the leaves under it."""
    nodes, parts = tree.top_down()[::-1], _parts(tree)
    below: dict[int, set] = {node.id: set() for node in nodes} | {ROOT: set()}
    for ref, name in leaves.items():
        below[parts[ref].parent].add(name)
    for node in nodes:
        below[node.parent] |= below[node.id]
    return {f"n{node.id}": frozenset(below[node.id]) for node in nodes}


def facts(tree: Tree) -> set[Fact]:
    """A node's place is its leaves, and how many nodes under it have the same."""
    places: dict[str, Any] = {f"t{position}": position for position in range(len(tree.tokens))}
    earlier = Counter[Any]()
    for gap in tree.gaps:
        places[f"g{gap.id}"] = gap.position, earlier[gap.position]
        earlier[gap.position] += 1
    for ref, leaves in _yields(tree, places).items():
        places[ref] = leaves, earlier[leaves]
        earlier[leaves] += 1
    found = attribute_facts("meta", None, tree.meta)
    for ref, part in _parts(tree).items():
        place, (first, *others) = places[ref], _FIELDS[type(part)]
        found.add(Fact(first, place, getattr(part, first)))
        found.update(Fact(name, place, value) for name in others if (value := getattr(part, name)))
        if part.extra:
            found |= attribute_facts("extra", place, part.extra)
    edges = (((places[edge.child], places.get(edge.parent)), edge.function) for edge in tree.secondary)
    return found | {Fact("secondary", *edge) for edge in edges}


def _paired(first: Tree, second: Tree) -> Pairs:
    """Tokens and gaps go by their order, and nodes by their leaves or, failing that, by their overlap."""
    tokens = aligned(first.words, second.words)
    pairs = {f"t{a}": f"t{b}" for a, b in tokens.items()}
    before = [(tokens.get(gap.position), gap.form) for gap in first.gaps]
    kept = {*tokens.values()}
    after = [(gap.position if gap.position in kept else None, gap.form) for gap in second.gaps]
    pairs |= {f"g{first.gaps[a].id}": f"g{second.gaps[b].id}" for a, b in aligned(before, after).items()}
    old, new = _yields(first, pairs), _yields(second, {ref: ref for ref in pairs.values()})
    labels = [{f"n{node.id}": node.category.rstrip("*") for node in tree.nodes} for tree in (first, second)]
    chains = map_reduce(new, new.__getitem__)
    for leaves, chain in map_reduce(old, old.__getitem__).items():
        others = chains.get(leaves, []) if leaves else []
        same = aligned([labels[0][ref] for ref in chain], [labels[1][ref] for ref in others])
        pairs |= {chain[a]: others[b] for a, b in same.items()}
    taken = set(pairs.values())
    free = [b for b in new if b not in taken]
    overlaps = [
        (len(old[a] & new[b]) / len(old[a] | new[b]), a, b)
        for a in old
        if a not in pairs
        for b in free
        if labels[0][a] == labels[1][b] and old[a] & new[b]
    ]
    for _, a, b in sorted(overlaps, key=lambda overlap: -overlap[0]):
        if a not in pairs and b not in taken:
            pairs[a] = b
            taken.add(b)
    return pairs | {_TOP: _TOP}


def _is_congruent(first: Tree, second: Tree, pairs: Pairs) -> bool:
    """Whether two trees have the same parts under the same parents."""
    old, new = _parts(first), _parts(second)
    return len(old) == len(new) == len(pairs) - 1 and all(
        pairs[f"n{part.parent}"] == f"n{new[pairs[ref]].parent}" for ref, part in old.items()
    )


class _Carrying:
    """With ``is_forced``, the result has just the parts and the branches of their tree."""

    def __init__(self, ours: Tree, seen: Tree, theirs: Tree, held: Collection[str], is_forced: bool) -> None:
        self._trees, self._held, self._is_forced = (ours, seen, theirs), held, is_forced
        self._ours, self._seen, self._theirs = map(_parts, self._trees)
        self.to_seen, self.to_ours = _paired(theirs, seen), _paired(seen, ours)
        unused = count(max([ROOT, *all_ids(ours)]) + 1)
        # What each of their parts and of ours is called in the result, if it is in it.
        self._of_theirs, self._of_ours = {_TOP: _TOP}, {_TOP: _TOP}
        for ref in self._theirs:
            own = self.to_ours.get(self.to_seen.get(ref, ""))
            if ref[0] == "t" or own or is_forced or ref not in self.to_seen:
                self._of_theirs[ref] = ref if ref[0] == "t" else own or f"{ref[0]}{next(unused)}"
            if own:
                self._of_ours[own] = self._of_theirs[ref]
        unheld = self._ours.keys() - self.to_ours.values()
        self._unheld = [ref for ref in self._ours if ref in unheld and ref[0] != "t" and not is_forced]
        self._of_ours |= {ref: ref for ref in self._unheld}

    def tree(self) -> Tree:
        ours, seen, theirs = self._trees
        parts = dict(self._new_parts())
        while empty := {r for r in parts if r[0] == "n"} - {f"n{part.parent}" for part in parts.values()}:
            parts = {ref: part for ref, part in parts.items() if ref not in empty}
        # Among what is otherwise equal, our order stays.
        rank = {self._of_ours.get(ref): number for number, ref in enumerate(self._ours)}
        nodes = sorted((ref for ref in parts if ref[0] == "n"), key=lambda ref: rank.get(ref, len(rank)))
        gaps = [ref for ref in parts if ref[0] == "g"]
        if self._unheld and all(ref in rank for ref in gaps):
            gaps.sort(key=rank.__getitem__)
        return Tree(
            tuple(part for ref, part in parts.items() if ref[0] == "t"),
            tuple(parts[ref] for ref in nodes),
            tuple(sorted((parts[ref] for ref in gaps), key=lambda gap: gap.position)),
            tuple(edge for edge in self._edges() if {edge.child, edge.parent} <= {*parts, _TOP}),
            ours.id,
            attributes("meta", ours.meta, seen.meta, theirs.meta, self._held),
        ).check()

    def _new_parts(self) -> Iterator[tuple[str, Any]]:
        for ref, part in self._theirs.items():
            if not (name := self._of_theirs.get(ref)):
                continue
            values = {"parent": _above(part, self._theirs, self._of_theirs)}
            if ref[0] != "t":
                values["id"] = int(name[1:])
            if (own := self._ours.get(self.to_ours.get(self.to_seen.get(ref, ""), ""))) is None:
                yield name, part._replace(**values)
                continue
            seen = self._seen[self.to_seen[ref]]
            if not self._is_forced and self.to_seen.get(f"n{part.parent}") == f"n{seen.parent}":
                values["parent"] = _above(own, self._ours, self._of_ours)
            if ref[0] == "g":
                is_unmoved = not self._is_forced and self._position(seen, self.to_seen) == part.position
                values["position"] = self._our_position(own) if is_unmoved else part.position
            if (
                ref[0] == "n" and seen.category == f"{own.category}*"
            ):  # It is a part of a node that was split.
                seen, part = (one._replace(category=one.category.removesuffix("*")) for one in (seen, part))
            yield name, record(_FIELDS[type(part)], own, seen, part, self._held, **values)
        for ref in self._unheld:
            part = self._ours[ref]._replace(parent=_above(self._ours[ref], self._ours, self._of_ours))
            yield ref, part._replace(position=self._our_position(part)) if ref[0] == "g" else part

    def _our_position(self, gap: Gap) -> int:
        return self._position(gap, {new: own for own, new in self._of_ours.items()})

    def _position(self, gap: Gap, origins: Pairs) -> int:
        """The place among their tokens of another tree's gap: before the first token that followed it."""
        places = range(len(self._trees[2].tokens))
        return next((n for n in places if int(origins.get(f"t{n}", "t-1")[1:]) >= gap.position), len(places))

    def _edges(self) -> list[SecondaryEdge]:
        ours, seen, theirs = self._trees
        of_seen = {ref: self._of_ours.get(own, "") for ref, own in self.to_ours.items()}
        own, old, new = (
            [
                SecondaryEdge(names.get(e.child, ""), names.get(e.parent, ""), e.function)
                for e in tree.secondary
            ]
            for tree, names in ((ours, self._of_ours), (seen, of_seen), (theirs, self._of_theirs))
        )
        kept = [edge for edge in own if edge in new or edge not in old]
        return kept + [edge for edge in new if edge not in old and edge not in own]


def _above(part: Any, parts: dict[str, Any], names: Pairs) -> int:
    """The id in the result of the lowest node over a part that is in the result."""
    while (ref := f"n{part.parent}") not in names:
        part = parts[ref]
    return int(names[ref][1:])


def carried(ours: Tree, seen: Tree, theirs: Tree, held: Collection[str]) -> Tree:
    try:
        return _Carrying(ours, seen, theirs, held, is_forced=False).tree()
    except InvalidTree:  # Our branches and their new ones make a cycle.
        return _Carrying(ours, seen, theirs, held, is_forced=True).tree()


def forced(ours: Tree, seen: Tree, theirs: Tree, held: Collection[str]) -> Tree | None:
    """Their tree with our values, if they have changed branches and the format has changed ours too."""
    carrying = _Carrying(ours, seen, theirs, held, is_forced=True)
    if _is_congruent(seen, ours, carrying.to_ours) or _is_congruent(theirs, seen, carrying.to_seen):
        return None
    return carrying.tree()


BASIC = frozenset(("form", "pos", "category", "function", "coindex", "secondary"))
CARRIER = Carrier(facts, BASIC, carried, forced)
