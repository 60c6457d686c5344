"""The span model that reads arcs. Untrained, it gives the phrase structure that they imply.

Class 0 of each kind of label is "the implied one", whatever its name. So a project that accepts those labels
goes on getting them, also new ones, and in any other they give way to its own.
"""

from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from treegloss.numerics.kernels import Array
from treegloss.parser.completion.functions import contexts_of
from treegloss.parser.given.classifier import Cases, Classifier
from treegloss.parser.given.dependencies import Dependencies
from treegloss.parser.given.tiers import ARCS, Given, tagged_tiers
from treegloss.parser.grammar.counts import Grammar
from treegloss.parser.grammar.outline import Outline
from treegloss.parser.sentence import MAX_TOKENS
from treegloss.trees.tree import Tree

TAGS, CHAINS, FUNCTIONS = range(3)
IMPLIED = 3.0
"""The log odds of what the arcs imply, before anything is learned."""

_MOST_TREES = 3000  # are trained on
_PASSES = 5
_WORTH = 10  # A tree with arcs teaches as much as this many without.


class Projector:
    def __init__(self, arrays: Mapping[str, Array] | None = None) -> None:
        self.classifier = Classifier(arrays)
        self.trees = int(arrays["trees"][0]) if arrays else 0
        self.kept = arrays["kept"] if arrays else np.zeros(3, np.int64)
        """For each kind of label, how many more were the implied one than were not."""

    def arrays(self) -> dict[str, Array]:
        return self.classifier.arrays() | {"trees": np.array([self.trees]), "kept": self.kept}

    def copy(self) -> "Projector":
        return Projector({name: array.copy() for name, array in self.arrays().items()})

    def learn(self, offered: Iterable[tuple[Tree, Outline]], grammar: Grammar, seed: int = 0) -> None:
        """Learn those of the trees that have arcs."""
        trees = [
            (tree.words, shape, given)
            for tree, shape in offered
            if (given := tagged_tiers(tree)) and ARCS in given.kinds and len(tree.tokens) <= MAX_TOKENS
        ]
        if not trees:
            return
        random, labels = np.random.default_rng(seed), grammar.labels
        self.trees += len(trees)
        trees = trees[:: 1 + len(trees) // (_MOST_TREES + 1)]
        full = [_cases(words, shape, given, grammar) for words, shape, given in trees]
        # Tags may be missing where the arcs are there: a project can replace them with its own.
        bare = [_cases(words, shape, given.untagged(), grammar) for words, shape, given in trees]
        for cases in full:
            self.kept += [2 * (part.truth == 0).sum() - len(part.truth) for part in cases[:3]]
        sizes = len(labels.tags) + 1, len(labels.chains) + 1, len(labels.functions) + 1, 2
        for examples in [full, bare, *[full] * (_PASSES - 2)]:
            for cases, classes in zip(zip(*examples, strict=True), sizes, strict=True):
                self.classifier.learn(cases, classes, random)

    def share(self, trees: int, is_implied: bool = True) -> float:
        """Its weight beside a span model that has learned this many trees, but reads no arcs.

        What the arcs imply counts as a tree. Of other phrases it knows only what it has learned.
        """
        own = self.trees + is_implied
        return own / (own + trees / _WORTH) if trees else 1

    def node_odds(self, arcs: Dependencies) -> Array:
        """The log odds that each projection is a node."""
        scores = self.classifier.scores(arcs.span_features[0], _node_bias(arcs), 2)
        return scores[:, 0] - scores[:, 1]

    def label_shares(self, features: Array, implied: Array, known: int, width: int) -> Array:
        """P(label) for each row, over ``width`` labels of which the first are ``known`` to the project.

        ``implied`` has the number of each row's implied label, or -1 if that is not on offer.
        """
        scores = self.classifier.scores(features, np.where(implied < 0, -1e3, IMPLIED), known + 1)
        weights = np.exp(scores - scores.max(axis=1, keepdims=True))
        shares = np.zeros((len(features), width + 1))
        shares[:, :known] = weights[:, 1:]
        shares[np.arange(len(shares)), implied] += weights[:, 0]
        return shares[:, :-1] / weights.sum(axis=1, keepdims=True)


def _node_bias(arcs: Dependencies) -> Array:
    return np.where(arcs.is_implied, IMPLIED, -IMPLIED)


def _cases(words: Sequence[str], shape: Outline, given: Given, grammar: Grammar) -> tuple[Cases, ...]:
    """What a tree teaches about tags, chains, functions and nodes."""
    labels = grammar.labels
    arcs = Dependencies(given, words, shape.content.tolist())

    def labelled(features: Array, truth: Sequence[int], is_implied: Sequence[bool]) -> Cases:
        return Cases(
            features, np.full(len(truth), IMPLIED), np.where(is_implied, 0, np.array(truth, int) + 1)
        )

    tags = shape.tags[shape.content].tolist()
    same_tags = [labels.tags.names[tag] == word.upos for tag, word in zip(tags, arcs.words, strict=True)]
    nodes = arcs.matched(shape.constituents)
    same_chains = [
        labels.chains.names[chain] == (labels.categories.numbers.get(arcs.categories[row]),)
        for row, chain in nodes.items()
    ]
    children = contexts_of(shape, shape.functions, grammar.ranks)
    features, implied = arcs.function_features(children.arcs, children.starts)
    functions = children.given.tolist()
    same = [labels.functions.names[number] == name for number, name in zip(functions, implied, strict=True)]
    is_absent = np.ones(len(arcs.rows), np.int64)
    is_absent[list(nodes)] = 0
    return (
        labelled(arcs.tag_features, tags, same_tags),
        labelled(arcs.span_features[1][list(nodes)], list(nodes.values()), same_chains),
        labelled(features, functions, same),
        Cases(arcs.span_features[0], _node_bias(arcs), is_absent),
    )
