"""Tokens, nodes and gaps addressed alike, by reference: ``t3``, ``n5``, ``g7``."""

from collections.abc import Iterable, Mapping, Sequence

from treegloss.trees import shape
from treegloss.trees.tree import Gap, Node, SecondaryEdge, Span, Token, Tree, runs

Part = Token | Node | Gap


def parts(tree: Tree) -> dict[str, Part]:
    found: dict[str, Part] = {f"t{position}": token for position, token in enumerate(tree.tokens)}
    found.update((f"n{node.id}", node) for node in tree.nodes)
    found.update((f"g{gap.id}", gap) for gap in tree.gaps)
    return found


def with_parts(tree: Tree, new: Mapping[str, Part]) -> Tree:
    """The inverse of ``parts``. Gaps at one position keep the order that they have in ``new``."""
    return tree._replace(
        tokens=tuple(part for part in new.values() if isinstance(part, Token)),
        nodes=tuple(part for part in new.values() if isinstance(part, Node)),
        gaps=tuple(sorted((p for p in new.values() if isinstance(p, Gap)), key=lambda gap: gap.position)),
    )


def label(part: Part) -> str:
    """The category of a node, or the POS tag of a token or gap."""
    return part.category if isinstance(part, Node) else part.pos


def ref_of(child: shape.Child) -> str:
    return f"t{child}" if isinstance(child, int) else f"{'n' if isinstance(child, Node) else 'g'}{child.id}"


def span_of(ref: str, spans: Mapping[int, Span]) -> Span:
    """The tokens of a part. ``spans`` comes from ``Tree.spans``."""
    return frozenset([int(ref[1:])]) if ref[0] == "t" else spans.get(int(ref[1:]), frozenset())


def leaves(tree: Tree) -> list[str]:
    """Tokens and gaps in surface order."""
    return [*map(ref_of, shape.leaves(tree))]


def children(tree: Tree) -> dict[int, list[str]]:
    """The children of each node and of the root, in the order of their first leaves."""
    return {id: [*map(ref_of, below)] for id, below in shape.children(tree).items()}


def descendants(below: Mapping[int, Sequence[str]], refs: Iterable[str]) -> list[str]:
    """These parts and all under them, parents first. ``below`` comes from ``children``."""
    found = list(refs)
    for ref in found:
        if ref[0] == "n":
            found.extend(below[int(ref[1:])])
    return found


def pruned(tree: Tree, table: Mapping[str, Part]) -> Tree:
    """A tree of the parts in ``table``, less nodes that have no leaves and edges that lack an end."""
    edges = (edge for edge in tree.secondary if all(ref in table or ref == "n0" for ref in edge[:2]))
    return shape.pruned(with_parts(tree, table)._replace(secondary=tuple(edges)))


def translated(edges: Iterable[SecondaryEdge], refs: Mapping[str, str]) -> list[SecondaryEdge]:
    """The edges with new references. One that has none for an end is left out."""
    kept = (edge for edge in edges if edge.child in refs and edge.parent in refs)
    return [edge._replace(child=refs[edge.child], parent=refs[edge.parent]) for edge in kept]


def without_gaps(tree: Tree) -> Tree:
    """The overt part of a tree, with no co-indices."""
    return pruned(tree, {ref: p._replace(coindex="") for ref, p in parts(tree).items() if ref[0] != "g"})


def without_links(tree: Tree) -> Tree:
    """The overt part of a tree, with no co-indices and no secondary edges."""
    has_gaps = tree.gaps or any(part.coindex for some in tree[:2] for part in some)
    return (without_gaps(tree) if has_gaps else tree)._replace(secondary=())


def all_ids(tree: Tree) -> list[int]:
    return [node.id for node in tree.nodes] + [gap.id for gap in tree.gaps]


def index_names(coindex: str) -> list[str]:
    """The indices in a co-index. That of a gapped clause follows an equals sign.

    >>> index_names("1"), index_names("=2"), index_names("1=2")
    (['1'], ['2'], ['1', '2'])
    """
    return [name for name in coindex.split("=") if name]


def reindexed(coindex: str, names: Mapping[str, str]) -> str:
    """A co-index with some indices renamed or, for an empty name, taken out.

    >>> reindexed("1=2", {"1": ""}), reindexed("1=2", {"2": ""}), reindexed("=2", {"2": "3"})
    ('=2', '1', '=3')
    """
    own, *gapped = (names.get(name, name) for name in coindex.split("="))
    return "=".join([own, *filter(None, gapped)])


def sharing(table: Mapping[str, Part]) -> dict[str, list[str]]:
    """The parts that have each index."""
    found: dict[str, list[str]] = {}
    for ref, part in table.items():
        for name in dict.fromkeys(index_names(part.coindex)) if part.coindex else ():
            found.setdefault(name, []).append(ref)
    return found


def unused_index(like: str, coindices: Iterable[str]) -> str:
    """An index that is in none of these: ``like`` itself if possible, or else one of its style.

    >>> unused_index("1", {"1", "=2"}), unused_index("x", {"x"})
    ('3', 'y')
    """
    taken = {name for coindex in coindices for name in index_names(coindex)}
    numbers = [str(number) for number in range(1, len(taken) + 2)]
    letters = [] if like.isdigit() else "xyzwvutsrqponmlkjihgfedcba"
    return next(index for index in [like, *letters, *numbers] if index not in taken)


def quoted(words: Sequence[str], span: Span) -> str:
    """The words of a span, with an ellipsis where it is interrupted."""
    return " … ".join(" ".join(words[start:end]) for start, end in runs(span))
