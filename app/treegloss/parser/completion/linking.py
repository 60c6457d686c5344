"""Guessing and rating a tree's links: its empty elements, their antecedents and its secondary edges."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any, Literal, NamedTuple

from treegloss.numerics.kernels import Array
from treegloss.parser.completion.empty_elements import EmptyElementModel, Guess
from treegloss.parser.completion.empty_parts import Part, link_up, with_empties
from treegloss.parser.completion.holders import is_holder, with_holder
from treegloss.parser.completion.secondary_edges import Guesses, SecondaryEdgeModel
from treegloss.trees.constraints import NO_CONSTRAINTS, Constraints
from treegloss.trees.links import NO_LINKS, Links
from treegloss.trees.parts import without_links
from treegloss.trees.tree import SecondaryEdge, Tree

SURE = {"edge": 0.85, "empty": 0.93, "antecedent": 0.93}
"""A link is marked if it is less probable than this."""
OFFERED = 0.3
"""One that is left out is marked if it is more probable than this."""


class LinkRating(NamedTuple):
    kind: Literal["empty", "antecedent", "edge"]
    ref: str
    """The part to mark: a gap, an edge's child, or the node in which an empty element may be missing."""
    probability: float
    """That the right tree has this link. For an antecedent: that the gap has the right one, or none."""
    is_present: bool
    edge: SecondaryEdge | None = None
    position: int | None = None
    """Of an empty element."""

    @property
    def is_uncertain(self) -> bool:
        return self.probability < SURE[self.kind] if self.is_present else self.probability > OFFERED


class Linker:
    """The two models. Neither costs anything in a treebank that has nothing of its kind."""

    def __init__(self, state: Mapping[str, Any] | None = None, arrays: Mapping[str, Array] = {}) -> None:
        self.empty_elements = EmptyElementModel.from_json(state["empties"]) if state else EmptyElementModel()
        self.edges = SecondaryEdgeModel(state and state["edges"], arrays)

    @classmethod
    def train(cls, trees: Sequence[Tree]) -> "Linker":
        self = cls()
        self.empty_elements = EmptyElementModel.train(trees)
        self.edges.learn(trees)
        return self

    def learn(self, tree: Tree, seed: int) -> None:
        self.empty_elements.learn(tree)
        self.edges.learn([tree], seed)

    def forget(self, tree: Tree) -> None:
        self.empty_elements.forget(tree)
        self.edges.forget(tree)

    def to_json(self) -> dict[str, Any]:
        return {"empties": self.empty_elements.to_json(), "edges": self.edges.to_json()}

    def arrays(self) -> dict[str, Array]:
        return self.edges.arrays()

    @property
    def is_empty(self) -> bool:
        return self.empty_elements.is_empty and self.edges.is_empty

    def complete(self, tree: Tree, constraints: Constraints = NO_CONSTRAINTS) -> Tree:
        """A tree that has no links, with those that are given and the likely others.

        Its nodes keep their ids. Those that only hold a trace are added where the constraints allow them.
        """
        tree, links = constraints.links.put_into(tree), constraints.links
        if self.is_empty:
            return tree
        hosts, empties, edges = self._guess(tree, links, may_grow=True)
        if wanted := [guess.empty for guess in empties if is_holder(guess.empty.template)]:
            tree = self._grown(tree, wanted, constraints)
            hosts, empties, edges = self._guess(tree, links)
        tree = with_empties(tree, hosts) if empties else tree
        return tree._replace(secondary=(*tree.secondary, *edges.chosen)) if edges.chosen else tree

    def _grown(self, tree: Tree, wanted: list[Part], constraints: Constraints) -> Tree:
        """The tree with each of these holders that breaks no constraint, and does get its trace."""
        links, structural = constraints.links, replace(constraints, links=NO_LINKS)
        for holder in wanted:
            grown, top = with_holder(tree, holder.parent or holder, holder.template)
            if structural.hold_in(grown):
                self.empty_elements.guess(
                    hosts := link_up(grown), links.vacant, links.unindexed(grown), False
                )
                if any(part.template for host in hosts if host.ref == top for part in host.children):
                    tree = grown
        return tree

    def _guess(
        self, tree: Tree, links: Links, may_grow: bool = False
    ) -> tuple[list[Part], list[Guess], Guesses]:
        hosts, empties, edges = link_up(tree), list[Guess](), Guesses({}, {})
        if not self.edges.is_empty:
            edges = self.edges.guess(hosts, tree.secondary, links.unlinked(tree))
        if not self.empty_elements.is_empty:
            empties = self.empty_elements.guess(hosts, links.vacant, links.unindexed(tree), may_grow)
        return hosts, empties, edges

    def ratings(self, tree: Tree, links: Links, chances: Mapping[str, float] = {}) -> list[LinkRating]:
        """The ratings of a tree's links that are not given, and of the likely ones that it lacks.

        ``chances`` has the probabilities of its nodes, with which those of the links on them fall.
        """
        if self.is_empty:
            return []
        given = links.put_into(without_links(tree))
        _, empties, edges = self._guess(given, links)
        return [*_of_empties(tree, given, empties, chances), *_of_edges(tree, given, edges, chances)]


def _of_edges(tree: Tree, given: Tree, edges: Guesses, chances: Mapping[str, float]) -> Iterator[LinkRating]:
    rated, joined = edges.chosen | edges.others, {edge[:2] for edge in tree.secondary}
    for edge in dict.fromkeys([*tree.secondary, *rated]):
        is_present = edge in tree.secondary
        if edge not in given.secondary and (is_present or edge[:2] not in joined):
            ends = min(chances.get(ref, 1) for ref in edge[:2])
            yield LinkRating("edge", edge.child, rated.get(edge, 0) * ends, is_present, edge)


def _key(empty: Part | None, position: int = 0) -> tuple[object, ...]:
    """What an empty, or an antecedent, is known by in two trees that have the same overt parts."""
    if empty and empty.template and empty.parent:
        return empty.parent.ref, empty.template, position
    return (empty and empty.name,)


def _of_empties(
    tree: Tree, given: Tree, guesses: list[Guess], chances: Mapping[str, float]
) -> Iterator[LinkRating]:
    rated = {_key(guess.empty, guess.position): guess for guess in guesses}
    everything = [part for host in link_up(tree) for part in host.children] if tree.gaps else []
    antecedents = {part.index: part for part in everything if part.index}
    fixed = {gap[1:5] for gap in given.gaps}
    for empty in (part for part in everything if part.gaps and part.gaps[0][1:5] not in fixed):
        gap, antecedent = empty.gaps[-1], antecedents.get(empty.link)
        ref, guess = f"g{gap.id}", rated.pop(_key(empty, gap.position), Guess(empty, 0, 0.0))
        host = chances.get(empty.parent.name, 1) if empty.parent else 1
        yield LinkRating("empty", ref, guess.probability * host, True, position=gap.position)
        if antecedent or guess.antecedent or guess.binding < 1:
            own = chances.get(antecedent.name, 1) if antecedent else 1
            agrees = _key(antecedent) == _key(guess.antecedent)
            yield LinkRating("antecedent", ref, (guess.binding if agrees else 1 - guess.binding) * own, True)
    for empty, position, probability, *_ in rated.values():
        if empty.parent and empty.parent.ref:
            yield LinkRating("empty", empty.parent.name, probability, False, position=position)
