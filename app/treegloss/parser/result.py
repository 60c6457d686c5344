"""The one object that answers every question about a parsed sentence."""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from treegloss.parser.assembly import Assembler
from treegloss.parser.completion.linking import Linker, LinkRating
from treegloss.parser.ratings import Ratings, rate
from treegloss.parser.steadiness import Screen, Steadiness
from treegloss.trees.links import Links
from treegloss.trees.tree import Tree

REPEAT = 0.9
"""The prior probability that a sentence that comes again is given the same tree again."""


class Candidate(NamedTuple):
    tree: Tree
    probability: float


class Parse:
    """A parse, valid until its parser learns or forgets. ``accepted`` is an earlier tree of these words."""

    def __init__(self, assembler: Assembler, linker: Linker, accepted: Tree | None) -> None:
        self.assembler, self.inference = assembler, assembler.inference
        self._linker, self._accepted = linker, accepted
        self._constraints = assembler.sentence.constraints
        self._best = self.inference.best()
        self._best_tree: Tree | None = None

    @cached_property
    def tree(self) -> Tree:
        """The suggestion: the tree that is expected to need the fewest corrections, complete."""
        return self._accepted or self.complete(self._best_tree or self.assembler.trees(self._best)[0])

    def steady(self, screen: Screen) -> Tree:
        """The suggestion for somebody who has a tree of these words on the screen, and has edited it."""
        steadiness = Steadiness(screen, self.assembler.sentence, self.inference)
        return self._accepted or self.complete(self.assembler.trees(steadiness.best(), steadiness)[0])

    @property
    def entropy(self) -> float:
        """The entropy of the distribution over trees, in bits."""
        return self.inference.entropy * (1 - REPEAT if self._accepted else 1)

    def complete(self, tree: Tree) -> Tree:
        """A tree of the n-best list with its morphology, lemmas, empty elements and secondary edges."""
        if tree is self._accepted:
            return tree
        return self._linker.complete(self.assembler.inflected(tree), self._constraints)

    def nbest(self, k: int = 50) -> list[Candidate]:
        """Up to k different trees, the most probable first. The suggestion is always among them."""
        derivations = self.inference.likeliest(k)
        others = derivations[(derivations != self._best).any(axis=1)]
        derivations = np.concatenate([self._best, others[: k - 1]])
        trees = self.assembler.trees(derivations)
        self._best_tree = trees[0]
        candidates = list(map(Candidate, trees, self.inference.probabilities(derivations).tolist()))
        if self._accepted:
            shape = self._shape(self._accepted)
            same = [candidate for candidate in candidates if self._shape(candidate.tree) == shape]
            rest = [Candidate(c.tree, (1 - REPEAT) * c.probability) for c in candidates if c not in same]
            probability = REPEAT + (1 - REPEAT) * sum(candidate.probability for candidate in same)
            candidates = [Candidate(self._accepted, probability), *rest[: k - 1]]
        return sorted(candidates, key=lambda candidate: -candidate.probability)

    def ratings(self, tree: Tree, functions: bool = True) -> Ratings:
        """How probable each part of a tree over these words is, and what else it might be.

        Ranking the ``functions`` is half of the work. Without them, links are not rated either.
        """
        ratings = rate(self.assembler, tree, self._accepted, REPEAT, functions)
        return ratings._replace(links=self._link_ratings(tree, ratings)) if functions else ratings

    def _link_ratings(self, tree: Tree, ratings: Ratings) -> list[LinkRating]:
        chances = {f"n{id}": rating.probability for id, rating in ratings.nodes.items()}
        links = self._linker.ratings(tree, self._constraints.links, chances)
        if self._accepted and Links.fixing(self._accepted).hold_in(tree):
            return [
                one._replace(probability=REPEAT * one.is_present + (1 - REPEAT) * one.probability)
                for one in links
            ]
        return links

    def _shape(self, tree: Tree) -> object:
        spans, mask = tree.spans(), self.assembler.sentence.locks.mask
        nodes = sorted((span, node.category) for node in tree.nodes if (span := mask(spans[node.id])))
        return nodes, [token.pos for token in tree.tokens]
