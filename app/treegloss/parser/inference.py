"""Coarse to fine: the guide prunes the chart, the back-off grammar prunes the forest, and fragments weigh it."""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from treegloss.parser import chart
from treegloss.parser.derivations import separate
from treegloss.parser.dop import Expansion, expand
from treegloss.parser.forest import CODE, HEAD, OPTION, Forest, best_derivations, inside, posteriors, prune
from treegloss.parser.grammar import Grammar
from treegloss.parser.kernels import Array, kernel
from treegloss.parser.options import CATEGORY, LABEL, UNIT, Options, Pruning


class Mixing(NamedTuple):
    """How grammar and guide are weighed. The defaults are the plain parser: the grammar alone."""

    grammar: float = 1.0  # the power of its probabilities
    span: float = 0.0  # the next five weigh the columns of ``Options.evidence``
    chain: float = 0.0
    node: float = 0.0
    broken: float = 0.0
    tag: float = 0.0
    threshold: float = 0.35  # a node is worth suggesting if it is more probable than this
    functions: float = 0.0  # the share of the guide in choosing functions
    slope: float = 1.0  # these two turn the log odds of a node into calibrated ones
    offset: float = 0.0


class Inference:
    """The distribution over the trees of one sentence."""

    def __init__(
        self, grammar: Grammar, options: Options, words: Array, lexical: Array, chains: Array,
        mixing: Mixing, pruning: Pruning,
    ) -> None:  # fmt: skip
        self.options, self.chains, self._table = options, chains, grammar.fragments.table
        self._longest = 4 * len(words) + 2
        self._set(mixing)
        full = chart.fill(options, words, lexical, grammar.backoff, grammar.ranks, pruning)
        used, _ = posteriors(full.edges, self._weights(full), len(full.symbols), len(full.symbols) - 1)
        symbols, edges, rows = prune(full.symbols, full.edges, used, pruning.posterior)
        self.forest = Forest(symbols, edges, full.weights[rows])
        self.goal = len(symbols) - 1
        self.expansion = expand(self.forest, self._table)
        self.weigh(mixing)

    def _set(self, mixing: Mixing) -> None:
        self.mixing = mixing
        self._bonus = self.options.evidence @ mixing[1:6]

    def _weights(self, forest: Forest | Expansion) -> Array:
        # An edge without an option gets the last one, the root, which weighs nothing.
        return self.mixing.grammar * forest.weights + self._bonus[forest.edges[:, OPTION]]

    def weigh(self, mixing: Mixing) -> None:
        """Compute the posteriors, of the forest's edges and of each unit's tags and categories."""
        self._set(mixing)
        nodes, edges, _ = self.expansion
        fine, self.log_total = posteriors(edges, self._weights(self.expansion), nodes, self.goal)
        self.used, self.choices, self.tags, self.categories = _collect(
            edges, fine, self.forest.edges, self.options.table, self.chains, len(self.options.units)
        )

    @cached_property
    def entropy(self) -> float:
        """In bits, taking the choice of an edge at each node as independent of the others."""
        return max(0.0, float(-self.used @ self.choices / np.log(2)))

    def best(self) -> Array:
        """The derivation with the most expected correct nodes, each charged the threshold, and tags."""
        gains = _gains(self.options.table, self.chains, self.tags, self.categories, self.mixing.threshold)
        return self._derivations(gains[self.forest.edges[:, OPTION]] + 1e-3 * self.choices, 1)

    def likeliest(self, k: int) -> Array:
        """Up to k derivations of different trees, by the posteriors of their edges."""
        return self._derivations(self.choices, k)

    def _derivations(self, weights: Array, k: int) -> Array:
        return best_derivations(self.forest.edges, weights, self.goal + 1, self.goal, k, self._longest)

    def probabilities(self, derivations: Array) -> Array:
        """Of these trees, summed over all the ways to build each from fragments."""
        symbols, edges, weights, goals = separate(derivations, *self.forest)
        expansion = expand(Forest(symbols, edges, weights), self._table)
        totals, _ = inside(expansion.edges, self._weights(expansion), expansion.nodes)
        return np.minimum(np.exp(totals[goals] - self.log_total), 1)

    def best_with_fragments(self) -> Array:
        """The edges of the expansion, in preorder, that make the most probable derivation."""
        nodes, edges, _ = self.expansion
        found = best_derivations(edges, self._weights(self.expansion), nodes, self.goal, 1, 2 * self._longest)
        return edges[found[found >= 0]]


@kernel
def _collect(
    fine: Array, mass: Array, edges: Array, options: Array, chains: Array, units: int
) -> tuple[Array, ...]:
    """P(edge), log P(edge | its node), and the posteriors of tags and of categories by unit."""
    used, reached = np.full(len(edges), 1e-300), np.zeros(edges[-1, HEAD] + 1)
    for e in range(len(fine)):
        if fine[e, CODE] >= 0:
            used[fine[e, CODE]] += mass[e]
    by_option, tag_count, category_count = np.zeros(len(options)), 0, 0
    for e in range(len(edges)):
        reached[edges[e, HEAD]] += used[e]
        by_option[edges[e, OPTION]] += used[e]
    choices = np.empty(len(edges))
    for e in range(len(edges)):
        choices[e] = np.log(used[e] / reached[edges[e, HEAD]])
    words = 0
    for option in range(len(options) - 1):
        if options[option, CATEGORY] < 0:
            words, tag_count = options[option, UNIT] + 1, max(tag_count, options[option, LABEL] + 1)
        else:
            category_count = max(category_count, chains[options[option, LABEL]].max() + 1)
    tags, categories = np.zeros((words, tag_count)), np.zeros((units, category_count))
    for option in range(len(options) - 1):
        unit, label = options[option, UNIT], options[option, LABEL]
        if options[option, CATEGORY] < 0:
            tags[unit, label] += by_option[option]
        else:
            for level in range(chains.shape[1]):
                if _first_mention(chains[label], level):
                    categories[unit, chains[label, level]] += by_option[option]
    return used, choices, tags, categories


@kernel
def _first_mention(chain: Array, level: int) -> bool:
    for above in range(level):
        if chain[above] == chain[level]:
            return False
    return chain[level] >= 0


@kernel
def _gains(options: Array, chains: Array, tags: Array, categories: Array, threshold: float) -> Array:
    gains = np.zeros(len(options))
    for option in range(len(options) - 1):
        unit, label = options[option, UNIT], options[option, LABEL]
        if options[option, CATEGORY] < 0:
            gains[option] = tags[unit, label]
        else:
            for level in range(chains.shape[1]):
                if chains[label, level] >= 0:
                    gains[option] -= threshold
                if _first_mention(chains[label], level):
                    gains[option] += categories[unit, chains[label, level]]
    return gains
