"""The left-to-right order of a tree's parts, and ways to take parts out."""

from treegloss.trees.tree import ROOT, Gap, Node, Token, Tree

PUNCTUATION = frozenset({"let", "$,", "$.", "$(", "$[", ",", ".", ":", "``", "''", '"', "PUNCT"})
"""The conventional punctuation tags of Alpino, NEGRA, Penn and Universal Dependencies."""

COMMENT = "CODE"
"""The POS of a gap that holds an editor's remark or a page mark, as in the Penn corpora."""

Child = int | Gap | Node
"""A token's position, a gap or a node."""


def leaves(tree: Tree) -> list[int | Gap]:
    """Token positions and gaps in surface order."""
    order: list[int | Gap] = list(range(len(tree.tokens)))
    for gap in reversed(tree.gaps):
        order.insert(gap.position, gap)
    return order


def part(tree: Tree, child: Child) -> Token | Gap | Node:
    return tree.tokens[child] if isinstance(child, int) else child


def children(tree: Tree) -> dict[int, list[Child]]:
    """The children of the root and of each node, in the order of their first leaves."""
    nodes = {node.id: node for node in tree.nodes}
    below: dict[int, list[Child]] = {ROOT: []}
    child: Child
    for child in leaves(tree):
        parent = part(tree, child).parent
        while parent not in below:
            below[parent] = [child]
            child = nodes[parent]
            parent = child.parent
        below[parent].append(child)
    return below


def crosses(tree: Tree) -> bool:
    """Whether the tokens and gaps under some node are interrupted by others."""
    below = children(tree)
    order, stack = [], below[ROOT][::-1]
    while stack:
        child = stack.pop()
        if isinstance(child, Node):
            stack += below[child.id][::-1]
        else:
            order.append(child)
    return order != leaves(tree)


def pruned(tree: Tree) -> Tree:
    """The tree without the nodes that have no token or gap left, and without their secondary edges."""
    parents = {node.id: node.parent for node in tree.nodes}
    alive = {ROOT}
    for id in {token.parent for token in tree.tokens} | {gap.parent for gap in tree.gaps}:
        while id not in alive:
            alive.add(id)
            id = parents[id]
    dead = {f"n{id}" for id in parents.keys() - alive}
    return tree._replace(
        nodes=tuple(node for node in tree.nodes if node.id in alive),
        secondary=tuple(edge for edge in tree.secondary if dead.isdisjoint(edge[:2])),
    )
