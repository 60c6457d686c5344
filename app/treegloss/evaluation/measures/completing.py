"""The simulated annotator's work on what a right structure still lacks.

Each lemma, morphology, empty element, antecedent and secondary edge that has to be added, deleted or changed
is one action. Words are put right from left to right, with re-prediction after each action.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace

from treegloss.trees.comparison.scoring import scored_gaps, scored_positions, scored_spans
from treegloss.trees.constraints import Constraints, TokenLock
from treegloss.trees.tree import Tree

PARTS = ("lemmas", "morphology", "empty_elements", "antecedents", "secondary_edges")


def _wrong_values(gold: Tree, tree: Tree) -> Iterator[tuple[str, int, dict[str, str]]]:
    """The part, the position and the right value. As in the scores, a lemma that gold lacks is not judged."""
    has_morphology = any(token.morph for token in gold.tokens)
    for position in scored_positions(gold):
        right, token = gold.tokens[position], tree.tokens[position]
        if has_morphology and token.morph != right.morph:
            yield "morphology", position, {"morph": right.morph}
        if right.lemma and token.lemma != right.lemma:
            yield "lemmas", position, {"lemma": right.lemma}


def _edits(wanted: Iterable[tuple], found: Iterable[tuple]) -> int:
    """The fewest additions, deletions and changes. A change keeps an item's first field, its place."""
    a, b = Counter(wanted), Counter(found)
    missing, spare = (Counter(item[0] for item in items.elements()) for items in (a - b, b - a))
    return (missing | spare).total()


def _links(tree: Tree, kept: list[int]) -> tuple[list[tuple], list[tuple], list[tuple]]:
    """The empty elements, the antecedents and the secondary edges."""
    spans = scored_spans(tree, kept)
    gaps = scored_gaps(tree, kept, spans)
    ends = {f"n{node.id}": (spans[node.id], node.category) for node in tree.nodes}
    ends |= {f"g{gap.id}": (frozenset([gap.position]), "") for gap in tree.gaps}
    return (
        [gap for gap, _ in gaps],
        [(gap[0], antecedent) for gap, antecedent in gaps if antecedent is not None],
        [(tuple(ends.get(ref, ref) for ref in edge[:2]), edge.function) for edge in tree.secondary],
    )


def complete(
    gold: Tree, tree: Tree, constraints: Constraints, predict: Callable[[Constraints], Tree]
) -> dict[str, int]:
    """The actions on each of ``PARTS``, starting from a tree that was predicted under these constraints."""
    actions, locks = dict.fromkeys(PARTS, 0), {lock.position: lock for lock in constraints.tokens}
    while wrong := next(_wrong_values(gold, tree), None):
        part, position, value = wrong
        actions[part] += 1
        locks[position] = locks.get(position, TokenLock(position))._replace(**value)  # type: ignore[arg-type]
        tree = predict(replace(constraints, tokens=tuple(locks.values())))
    kept = scored_positions(gold)
    return actions | dict(zip(PARTS[2:], map(_edits, _links(gold, kept), _links(tree, kept)), strict=True))
