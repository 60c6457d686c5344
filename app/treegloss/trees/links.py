"""What a person has settled about a tree's *links*: its empty elements, co-indices and secondary edges.

Like the other constraints, these speak of tokens. Each end stands for the part that is most like it, so what
was settled still holds when a phrase gains or loses a word.
"""

from collections.abc import Collection
from dataclasses import dataclass
from itertools import count
from typing import NamedTuple

from treegloss.trees.parts import Part, all_ids, children, descendants, label, parts, span_of, with_parts
from treegloss.trees.tree import ROOT, Gap, Node, SecondaryEdge, Span, Tree

ALIKE = 0.5
"""The least share of their tokens that an end and the part that it stands for have in common."""


class End(NamedTuple):
    """A token or node. In a unary chain, the label tells which. Without tokens, it is the root."""

    tokens: Span
    label: str | None = None


class Edge(NamedTuple):
    child: End
    parent: End
    function: str = ""


class Empty(NamedTuple):
    """An empty element: its gaps and the nodes over them alone, the topmost first, with their indices."""

    parent: End
    parts: tuple[Node | Gap, ...]


class Ends:
    """The overt parts of one tree, as ends and for ends."""

    def __init__(self, tree: Tree) -> None:
        self.table, spans = parts(tree), tree.spans()
        refs = [*(f"n{node.id}" for node in tree.top_down()), *(f"t{n}" for n in range(len(tree.tokens)))]
        self.spans = {ref: span for ref in refs if (span := span_of(ref, spans))}

    def end(self, ref: str) -> End:
        return End(self.spans[ref], label(self.table[ref])) if ref in self.spans else End(frozenset())

    def refs(self, end: End, kinds: str = "nt") -> list[str]:
        """The parts that an end stands for. They are several only if they are equally like it."""
        if not end.tokens:
            return [f"n{ROOT}"] if "n" in kinds else []
        likeness = {
            ref: (shared / len(span | end.tokens), label(self.table[ref]) == end.label)
            for ref, span in self.spans.items()
            if ref[0] in kinds and (shared := len(span & end.tokens))
        }
        best = max(likeness.values(), default=(0, False))
        return [ref for ref in likeness if likeness[ref] == best] if best[0] >= ALIKE else []

    def pairs(self, edge: Edge) -> list[tuple[str, str]]:
        return [(child, parent) for child in self.refs(edge.child) for parent in self.refs(edge.parent, "n")]


@dataclass(frozen=True)
class Links:
    empties: tuple[Empty, ...] = ()
    indices: tuple[tuple[End, str], ...] = ()
    """The co-indices of overt parts. An empty text rules one out."""
    edges: tuple[Edge, ...] = ()
    vacant: frozenset[int] = frozenset()
    """The positions at which no other gap may stand."""
    removed: tuple[Edge, ...] = ()
    """The edges that there may not be, with any function."""

    def __bool__(self) -> bool:
        return bool(self.empties or self.indices or self.edges or self.vacant or self.removed)

    @classmethod
    def giving(cls, tree: Tree, refs: Collection[str], edges: Collection[SecondaryEdge]) -> "Links":
        """These edges of a tree, and of these parts the empty elements and co-indices."""
        if not (refs or edges):
            return cls()
        ends, below = Ends(tree), children(tree)
        overt = {f"n{ROOT}", *ends.spans}
        empties = []
        for ref, part in ends.table.items():
            if ref in refs and ref not in overt and f"n{part.parent}" in overt:
                element = (ends.table[one] for one in descendants(below, [ref]))
                own = tuple(one for one in element if isinstance(one, Node | Gap))
                empties.append(Empty(ends.end(f"n{part.parent}"), own))
        return cls(
            tuple(empties),
            tuple((ends.end(ref), ends.table[ref].coindex) for ref in ends.spans if ref in refs),
            tuple(Edge(ends.end(a), ends.end(b), function) for a, b, function in edges if {a, b} <= overt),
        )

    @classmethod
    def fixing(cls, tree: Tree) -> "Links":
        """All the links of a tree."""
        return cls.giving(tree, parts(tree), tree.secondary)

    def put_into(self, tree: Tree) -> Tree:
        """A tree that has no links, with those that are given."""
        indices = [(end, coindex) for end, coindex in self.indices if coindex]
        if not (self.empties or indices or self.edges):
            return tree
        ends, fresh = Ends(tree), count(max(all_ids(tree), default=ROOT) + 1)
        table: dict[str, Part] = dict(ends.table)
        for parent, element in self.empties:
            for host in ends.refs(parent, "n")[:1]:
                ids = {element[0].parent: int(host[1:])} | {part.id: next(fresh) for part in element}
                for part in element:
                    ref = f"{'n' if isinstance(part, Node) else 'g'}{ids[part.id]}"
                    table[ref] = part._replace(id=ids[part.id], parent=ids[part.parent])
        for end, coindex in indices:
            for ref in ends.refs(end)[:1]:
                table[ref] = table[ref]._replace(coindex=coindex)
        edges = (SecondaryEdge(*pair, edge.function) for edge in self.edges for pair in ends.pairs(edge)[:1])
        return with_parts(tree, table)._replace(secondary=tuple(edges))

    def unindexed(self, tree: Tree) -> set[str]:
        """The overt parts of a tree that may get no co-index."""
        wanted = [end for end, coindex in self.indices if not coindex]
        if not wanted:
            return set()
        ends = Ends(tree)
        exact = set(wanted)
        return {ref for ref in ends.spans if ends.end(ref) in exact}

    def unlinked(self, tree: Tree) -> set[tuple[str, str]]:
        """The children and parents of a tree between which there may be no edge."""
        ends = Ends(tree) if self.removed else None
        return {pair for edge in self.removed if ends for pair in ends.pairs(edge)}

    def hold_in(self, tree: Tree) -> bool:
        if not self:
            return True
        ends, own = Ends(tree), Links.fixing(tree)
        given = {gap[1:5] for empty in self.empties for gap in empty.parts if isinstance(gap, Gap)}
        return (
            set(map(_unnumbered, self.empties)) <= set(map(_unnumbered, own.empties))
            and all(
                any(ends.table[r].coindex == index for r in ends.refs(end)) for end, index in self.indices
            )
            and all(
                any((*p, edge.function) in tree.secondary for p in ends.pairs(edge)) for edge in self.edges
            )
            and all(gap.position not in self.vacant or gap[1:5] in given for gap in tree.gaps)
            and self.unlinked(tree).isdisjoint(edge[:2] for edge in tree.secondary)
        )


NO_LINKS = Links()


def _unnumbered(empty: Empty) -> tuple[object, ...]:
    return empty.parent, *(part._replace(id=0, parent=0) for part in empty.parts)
