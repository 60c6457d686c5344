"""What is wrong with a tree under any scheme.

A flaw is a dangling index, an empty category, or a secondary edge to a part's own parent. A file may have
them, and they are then marked. No edit adds one.
"""

from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from treegloss.trees.parts import Part, index_names, parts, reindexed, sharing, with_parts
from treegloss.trees.tree import SecondaryEdge, Tree

KINDS = {
    "index": "An index stands on one part of its tree alone.",
    "category": "A node has no category.",
    "edge": "A secondary edge leads to the parent that its child already has.",
}


class Flaw(NamedTuple):
    kind: str
    name: str
    """The index, or the edge's function."""
    ref: str

    @property
    def message(self) -> str:
        return {
            "index": f"No other part has the index {self.name}.",
            "category": "This node has no category.",
            "edge": "This part has a secondary edge to its own parent.",
        }[self.kind]


def _is_idle(edge: SecondaryEdge, table: dict[str, Part]) -> bool:
    return edge.child in table and edge.parent in (edge.child, f"n{table[edge.child].parent}")


def flaws(tree: Tree) -> list[Flaw]:
    found = [Flaw("category", "", f"n{node.id}") for node in tree.nodes if not node.category]
    indexed = [part.coindex for some in tree[:3] for part in some if part.coindex]
    names = [name for coindex in indexed for name in set(index_names(coindex))]
    if tree.secondary or 1 in map(names.count, names):  # Every tree of a file comes here, and few go on.
        table = parts(tree)
        found += [Flaw("index", name, refs[0]) for name, refs in sharing(table).items() if len(refs) == 1]
        found += [Flaw("edge", edge.function, edge.child) for edge in tree.secondary if _is_idle(edge, table)]
    return found


def added(tree: Tree, earlier: Iterable[Tree]) -> list[Flaw]:
    """The flaws that none of the earlier trees had. Those are read only if this one has any."""
    found, known, new = flaws(tree), Counter[tuple[str, str]](), []
    for other in earlier if found else ():
        known |= Counter(flaw[:2] for flaw in flaws(other))
    for flaw in found:
        known[flaw[:2]] -= 1
        new += [flaw] * (known[flaw[:2]] < 0)
    return new


def unmendable(tree: Tree, before: Tree) -> list[Flaw]:
    """The flaws for which an edit is refused: an empty category, and a new index on one part alone."""
    old = sharing(parts(before))
    return [
        f for f in added(tree, [before]) if f.kind == "category" or (f.kind == "index" and f.name not in old)
    ]


def _bound(table: dict[str, Part]) -> set[str]:
    """The indices that have an antecedent: a part that is neither a gap nor a gapped clause."""
    return {part.coindex.partition("=")[0] for ref, part in table.items() if ref[0] != "g"}


def mended(tree: Tree, before: Tree) -> Tree:
    """An edited tree without the indices and secondary edges that the edit has left pointless."""
    table, new = parts(tree), added(tree, [before])
    loose = {flaw.name for flaw in new if flaw.kind == "index"}
    gone = dict.fromkeys(loose | (_bound(parts(before)) - _bound(table)), "")
    idle = {(flaw.ref, flaw.name) for flaw in new if flaw.kind == "edge"}
    edges = (e for e in tree.secondary if not (_is_idle(e, table) and (e.child, e.function) in idle))
    table |= {r: p._replace(coindex=reindexed(p.coindex, gone)) for r, p in table.items() if p.coindex}
    return with_parts(tree, table)._replace(secondary=tuple(edges))
