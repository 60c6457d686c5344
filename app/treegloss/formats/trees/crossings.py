"""Ways to make a tree continuous, for formats that cannot hold crossing branches.

Raising and splitting are compared by Boyd (2007), "Discontinuity revisited".
"""

from itertools import count, groupby

from treegloss.trees.labels import EMPTY_ELEMENT, unused_numbers
from treegloss.trees.parts import all_ids, label
from treegloss.trees.shape import PUNCTUATION, Child, children, crosses, leaves, part
from treegloss.trees.tree import ROOT, Gap, Node, Tree

CROSSINGS = {
    "raise": "Keep the part with the head, and attach the other parts higher up",
    "split": "Split the node into continuous parts, each marked with *",
    "trace": "Raise the other parts, and leave a co-indexed *ICH* trace for each",
}
_HEADS = frozenset({"hd", "head"})


def _with_punctuation_lowered(tree: Tree) -> Tree:
    """Hang each mark that interrupts a node from the lowest node over both its neighbours."""
    parents = {node.id: node.parent for node in tree.nodes}

    def path(id: int) -> list[int]:
        return [id, *path(parents[id])] if id != ROOT else [ROOT]

    tokens, order = list(tree.tokens), leaves(tree)
    at = 0
    for is_mark, group in groupby(
        order, lambda leaf: isinstance(leaf, int) and tokens[leaf].pos in PUNCTUATION
    ):
        run = list(group)
        if is_mark and 0 < at < len(order) - len(run):
            right = set(path(part(tree, order[at + len(run)]).parent))
            common = [id for id in path(part(tree, order[at - 1]).parent) if id in right]
            for position in run:
                if isinstance(position, int) and tokens[position].parent in common:
                    tokens[position] = tokens[position]._replace(parent=common[0])
        at += len(run)
    return tree._replace(tokens=tuple(tokens))


def continuous(tree: Tree, method: str) -> Tree:
    """The tree with no crossing branch, by one of ``CROSSINGS``. Secondary edges are dropped."""
    if not crosses(tree):
        return tree
    tree = _with_punctuation_lowered(tree._replace(secondary=()))
    order, below = leaves(tree), children(tree)
    place = {leaf: n for n, leaf in enumerate(order)}
    ids = count(max(all_ids(tree)) + 1)
    names = unused_numbers(tree)
    parents: dict[Child, int] = {}
    indices: dict[Child, str] = {}
    nodes: list[Node] = []
    traces: list[tuple[float, Gap]] = []

    def trace(child: Child, at: float, parent: int) -> None:
        moved = part(tree, child)
        if child not in indices:
            indices[child] = moved.coindex or next(names)
        nodes.append(Node(next(ids), label(moved), moved.function, parent))
        traces.append((at, Gap(next(ids), 0, "*ICH*", EMPTY_ELEMENT, "", nodes[-1].id, indices[child])))

    def pieces(child: Child) -> list[tuple[int, int, Child]]:
        """The continuous parts, as (start, end, part), that stand in for a child."""
        if not isinstance(child, Node):
            return [(place[child], place[child] + 1, child)]
        own = set(below[child.id])
        runs: list[list[tuple[int, int, Child]]] = []
        for piece in sorted(piece for grandchild in below[child.id] for piece in pieces(grandchild)):
            if runs and runs[-1][-1][1] == piece[0]:
                runs[-1].append(piece)
            else:
                runs.append([piece])

        def weight(run: list[tuple[int, int, Child]]) -> tuple[bool, int]:
            kept = [(part(tree, c).function.lower(), end - start) for start, end, c in run if c in own]
            return any(function in _HEADS for function, _ in kept), sum(size for _, size in kept)

        main = max(runs, key=weight)
        result: list[tuple[int, int, Child]] = []
        for run in runs:
            if run is main or method == "split":
                node = (
                    child
                    if len(runs) == 1 or method != "split"
                    else child._replace(category=f"{child.category}*")
                )
                nodes.append(node if run is main else node._replace(id=next(ids), coindex="", extra=()))
                parents.update((piece[2], nodes[-1].id) for piece in run)
                result.append((run[0][0], run[-1][1], nodes[-1]))
                continue
            result += run
            for start, _, moved in run if method == "trace" else ():
                if moved in own and not (isinstance(moved, int) and tree.tokens[moved].pos in PUNCTUATION):
                    # An inner node's trace is made first, and stands nearer to the words than an outer one's.
                    distance = 0.5 - 0.5 / (2 + len(traces))
                    trace(
                        moved,
                        main[0][0] - distance if start < main[0][0] else main[-1][1] - 1 + distance,
                        child.id,
                    )
        return result

    parents.update((piece[2], ROOT) for child in below[ROOT] for piece in pieces(child))

    def changes(child: Child) -> dict:
        old = part(tree, child)
        return {"parent": parents.get(child, old.parent), "coindex": indices.get(child, old.coindex)}

    gaps, position = [], 0
    for _, leaf in sorted([*enumerate(order), *traces], key=lambda item: item[0]):
        if isinstance(leaf, int):
            position += 1
        else:
            gaps.append(leaf._replace(position=position, **changes(leaf)))
    return tree._replace(
        tokens=tuple(token._replace(**changes(n)) for n, token in enumerate(tree.tokens)),
        nodes=tuple(node._replace(**changes(node)) for node in nodes),
        gaps=tuple(gaps),
    )
