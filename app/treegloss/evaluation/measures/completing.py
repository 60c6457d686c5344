"""The simulated annotator's work on what a right structure still lacks.

Each lemma, morphology, empty element, antecedent and secondary edge that has to be added, deleted or changed
is one action. Words and then empty elements are put right from left to right, and edges from the top
down, with re-prediction after each action.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from itertools import pairwise

from treegloss.evaluation.measures.values import scored_values
from treegloss.trees.comparison.scoring import scored_edges, scored_gaps, scored_positions, scored_spans
from treegloss.trees.constraints import Constraints, TokenLock
from treegloss.trees.links import Links
from treegloss.trees.tree import Gap, SecondaryEdge, Span, Tree

PARTS = ("lemmas", "morphology", "empty_elements", "antecedents", "secondary_edges")


def _wrong_values(gold: Tree, tree: Tree) -> Iterator[tuple[str, int, dict[str, str]]]:
    """The part, the position and the right value."""
    for position, field, right in scored_values(gold):
        if getattr(tree.tokens[position], field) != right:
            yield {"lemma": "lemmas", "morph": "morphology"}[field], position, {field: right}


def _edits(wanted: Iterable[object], found: Iterable[object]) -> int:
    """The fewest additions, deletions and changes."""
    a, b = Counter(wanted), Counter(found)
    return max((a - b).total(), (b - a).total())


class _Linking:
    """The work on links. Each place of a gap, and each pair of an edge's ends, is put right once."""

    def __init__(self, gold: Tree, tree: Tree, predict: Callable[[Links], Tree]) -> None:
        self.gold, self.tree, self.predict, self.links = gold, tree, predict, Links()
        self.kept, self.actions = scored_positions(gold), dict.fromkeys(PARTS[2:], 0)
        self._empty_elements()
        self._edges()

    def _settle(self, links: Links) -> None:
        self.links, self.tree = links, self.predict(links)

    def _gaps(self, tree: Tree, place: int) -> tuple[list[tuple], list[Span]]:
        """The gaps in one place, and their antecedents."""
        gaps = [
            one for one in scored_gaps(tree, self.kept, scored_spans(tree, self.kept)) if one[0][0] == place
        ]
        return [gap for gap, _ in gaps], [antecedent for _, antecedent in gaps if antecedent is not None]

    def _wrong_places(self) -> Iterator[tuple[range, int, int]]:
        """The positions of each place whose gaps are wrong, and the actions on them and their antecedents."""
        for place, (last, position) in enumerate(pairwise([-1, *self.kept, len(self.gold.tokens)])):
            wanted, found = self._gaps(self.gold, place), self._gaps(self.tree, place)
            gaps, antecedents = _edits(wanted[0], found[0]), _edits(wanted[1], found[1])
            if gaps or antecedents:
                yield range(last + 1, position + 1), gaps, antecedents

    def _empty_elements(self) -> None:
        """As in the workspace, only the places that were put right are held. Others may go wrong again."""
        everything, held = Links.fixing(self.gold), frozenset[int]()
        while wrong := next((one for one in self._wrong_places() if one[0].start not in held), None):
            positions, gaps, antecedents = wrong
            self.actions["empty_elements"] += gaps
            self.actions["antecedents"] += antecedents
            held = held.union(positions)
            empties = tuple(
                empty
                for empty in everything.empties
                if any(isinstance(part, Gap) and part.position in held for part in empty.parts)
            )
            names = {part.coindex for empty in empties for part in empty.parts} - {""}
            indices = tuple(pair for pair in everything.indices if pair[1] in names)
            self._settle(Links(empties, indices, vacant=held))

    def _by_ends(self, tree: Tree) -> dict[tuple, SecondaryEdge]:
        scored = scored_edges(tree, self.kept, scored_spans(tree, self.kept))
        return {ends: edge for (ends, _), edge in zip(scored, tree.secondary, strict=True)}

    def _edges(self) -> None:
        """Missing and mislabelled edges come first, the one to the largest parent before the others."""
        wanted, done = self._by_ends(self.gold), set[tuple]()
        spans = {f"n{id}": span for id, span in self.gold.spans().items()}
        order = sorted(wanted, key=lambda ends: -len(spans.get(wanted[ends].parent, ())))
        while True:
            found, links = self._by_ends(self.tree), self.links
            wrong = [ends for ends in order if ends not in found or found[ends][2] != wanted[ends][2]]
            wrong += [ends for ends in found if ends not in wanted]
            if not (ends := next((ends for ends in wrong if ends not in done), None)):
                return
            done.add(ends)
            self.actions["secondary_edges"] += 1
            if ends in wanted:
                self._settle(
                    replace(links, edges=links.edges + Links.giving(self.gold, (), [wanted[ends]]).edges)
                )
            else:
                self._settle(
                    replace(links, removed=links.removed + Links.giving(self.tree, (), [found[ends]]).edges)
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
    constraints = replace(constraints, tokens=tuple(locks.values()))
    return actions | _Linking(gold, tree, lambda links: predict(replace(constraints, links=links))).actions
