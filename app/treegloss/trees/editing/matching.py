"""Which nodes and gaps of a new tree are those of an old one, and what has changed between them."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Mapping, Sequence
from itertools import count
from typing import TypeVar

from treegloss.trees.parts import all_ids, parts
from treegloss.trees.tree import ROOT, Gap, Node, Tree

T = TypeVar("T")


def likeness(old: Node, new: Node) -> int:
    return 1 + 2 * (old.category == new.category) + (old.function == new.function)


def gap_likeness(old: Gap, new: Gap) -> int:
    return 1 + (old.form == new.form) + (old.pos == new.pos) + (old.function == new.function)


def matched_ids(old: Tree, new: Tree, score: Callable[[Node, Node], int] = likeness) -> dict[int, int]:
    """The old id for each new one, of gaps at the same place and nodes over the same tokens.

    ``score`` chooses within unary chains; a pair that scores 0 is never matched.
    """
    ids: dict[int, int] = {}
    for position in {gap.position for gap in new.gaps}:
        before, after = ([gap for gap in tree.gaps if gap.position == position] for tree in (old, new))
        ids.update((b.id, a.id) for a, b in aligned(before, after, gap_likeness))
    chains = _chains(old, {gap.id: gap.id for gap in old.gaps})
    for key, chain in _chains(new, ids).items():
        ids.update((b.id, a.id) for a, b in aligned(chains[key], chain, score))
    return ids


def with_ids(old: Tree, new: Tree, ids: Mapping[int, int]) -> Tree:
    """``new`` with the matched ids, and otherwise with ids that ``old`` does not have."""
    fresh = count(max(all_ids(old), default=ROOT) + 1)
    return new.renumbered({id: ids.get(id) or next(fresh) for id in all_ids(new)})


def _chains(tree: Tree, gap_names: Mapping[int, int]) -> dict[Hashable, list[Node]]:
    """The nodes from the top down, by their tokens or, where they have none, by their gaps."""
    spans, nodes = tree.spans(), tree.top_down()
    gaps: dict[int, set[int | None]] = defaultdict(set)
    for gap in tree.gaps:
        gaps[gap.parent].add(gap_names.get(gap.id))
    for node in reversed(nodes):
        gaps[node.parent] |= gaps[node.id]
    chains: dict[Hashable, list[Node]] = defaultdict(list)
    for node in nodes:
        chains[spans[node.id] or ("gaps", frozenset(gaps[node.id]))].append(node)
    return chains


def aligned(old: Sequence[T], new: Sequence[T], score: Callable[[T, T], int]) -> tuple[tuple[T, T], ...]:
    """The pairing, in order on both sides, that has the highest total score."""
    row: list[tuple[int, tuple[tuple[T, T], ...]]] = [(0, ())] * (len(new) + 1)
    for a in old:
        above, row = row, [(0, ())]
        for place, b in enumerate(new):
            total, pairs = above[place]
            paired = [(total + gain, (*pairs, (a, b)))] if (gain := score(a, b)) else []
            row.append(max([above[place + 1], row[place], *paired], key=lambda cell: cell[0]))
    return row[-1][1]


def changed(old: Tree, new: Tree) -> list[str]:
    """The parts of ``new`` that ``old`` lacks or has otherwise. A new node stands for the moves under it."""
    before = parts(old)
    found = []
    for ref, part in parts(new).items():
        was = before.get(ref)
        if was is not None and part.parent != ROOT and f"n{part.parent}" not in before:
            was = was._replace(parent=part.parent)
        if was != part:
            found.append(ref)
    return found
