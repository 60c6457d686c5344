"""The distribution over the trees of one sentence, found from coarse to fine.

Span scores prune the chart, and the back-off grammar prunes the forest. Fragments then give each remaining
edge a posterior, summed over all derivations. A tree's weight is the product of these posteriors, each given
its node (Matsuzaki, Miyao and Tsujii 2005), which keeps the posteriors and needs no search over derivations.
Last, that weight is mixed with the span scores.
"""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from treegloss.numerics.kernels import Array, helper, kernel
from treegloss.parser.chart import filling
from treegloss.parser.chart.dop import expand
from treegloss.parser.chart.forest import CODE, HEAD, OPTION, Forest, best_derivations, posteriors, prune
from treegloss.parser.chart.options import CATEGORY, LABEL, UNIT, Options, Pruning
from treegloss.parser.grammar.counts import Grammar

_LEAD = np.array([1.5, 1.5, 2.0, 0.8, 1.5])
"""The weights of a span model's evidence against the grammar, until the fitted ones correct them."""

_SOFTENING = 0.6  # of the back-off grammar, which would otherwise be too sure to prune well


class Mixing(NamedTuple):
    """The weights that are fitted to a treebank. With the defaults, posteriors are those of the fragments."""

    fragments: float = 1.0
    rules: float = 0.0  # the back-off grammar
    span: float = 0.0  # the next five weigh the columns of ``Options.evidence``
    chain: float = 0.0
    node: float = 0.0
    discontinuous: float = 0.0
    tag: float = 0.0
    threshold: float = 0.35  # a node is worth suggesting if it is more probable than this
    coherence: float = 1e-3  # the weight of a tree's own log probability in choosing the suggestion
    functions: float = 1.0  # in choosing functions, the weight of the classifier, and of the network
    network_functions: float = 0.0
    slope: float = 1.0  # the last three are the weights of ``calibration.calibrated``
    odds_slope: float = 0.0
    offset: float = 0.0


class Inference:
    def __init__(
        self, grammar: Grammar, options: Options, words: Array, lexical: Array, chains: Array,
        mixing: Mixing, pruning: Pruning,
    ) -> None:  # fmt: skip
        self.options, self.chains, self._longest = options, chains, 4 * len(words) + 2
        # An edge without an option gets the last one, the root, which has no evidence.
        lead = pruning.lead * options.evidence @ _LEAD
        full = filling.fill(options, words, lexical, grammar.backoff, grammar.ranks, pruning)
        weights = _SOFTENING * (full.weights + full.bonds + lead[full.edges[:, OPTION]])
        used, _ = posteriors(full.edges, weights, len(full.symbols), len(full.symbols) - 1)
        symbols, edges, rows = prune(full.symbols, full.edges, used, pruning.posterior)
        self.forest = Forest(symbols, edges, full.weights[rows], full.bonds[rows])
        self.goal = len(symbols) - 1
        nodes, fine, weights = self.expansion = expand(self.forest, grammar.fragments.table)
        weights = weights + lead[fine[:, OPTION]]
        if self.forest.bonds.any():
            weights += np.append(self.forest.bonds, 0)[np.maximum(fine[:, CODE], -1)]
        used, self.log_total = posteriors(fine, weights, nodes, self.goal)
        self._by_fragments = _choices(edges, _summed(fine, used, len(edges)))
        self.weigh(mixing)

    def weigh(self, mixing: Mixing) -> None:
        """Compute the posteriors: of the forest's edges, and of each unit's tags and categories."""
        self.mixing, edges = mixing, self.forest.edges
        weights = mixing.fragments * self._by_fragments + mixing.rules * self.forest.weights
        weights += (self.options.evidence @ mixing[2:7])[edges[:, OPTION]]
        self.used, _ = posteriors(edges, weights, self.goal + 1, self.goal)
        self.choices = _choices(edges, self.used)
        self.tags, self.categories = _collect(
            edges, self.used, self.options.table, self.chains, len(self.options.units)
        )

    @cached_property
    def entropy(self) -> float:
        """The entropy of the distribution over trees, in bits."""
        return max(0.0, float(-self.used @ self.choices / np.log(2)))

    def best(self) -> Array:
        """The derivation with the most expected correct nodes, each charged the threshold, and tags."""
        return self.best_by(self.tags, self.categories, self.mixing.threshold)

    def best_by(self, tags: Array, categories: Array, threshold: float) -> Array:
        """The same, with another worth for each unit's tags and categories than their posteriors."""
        gains = _gains(self.options.table, self.chains, tags, categories, threshold)
        return self._derivations(
            gains[self.forest.edges[:, OPTION]] + self.mixing.coherence * self.choices, 1
        )

    def likeliest(self, k: int) -> Array:
        """The derivations of the k most probable trees."""
        return self._derivations(self.choices, k)

    def _derivations(self, weights: Array, k: int) -> Array:
        return best_derivations(self.forest.edges, weights, self.goal + 1, self.goal, k, self._longest)

    def probabilities(self, derivations: Array) -> Array:
        return np.exp(np.concatenate((self.choices, [0])).take(derivations).sum(axis=1))

    def best_with_fragments(self) -> Array:
        """The edges of the expansion, in preorder, that make the most probable derivation by the grammar."""
        nodes, edges, weights = self.expansion
        found = best_derivations(edges, weights, nodes, self.goal, 1, 2 * self._longest)
        return edges[found[found >= 0]]


@kernel
def _summed(fine: Array, mass: Array, size: int) -> Array:
    """The posteriors of a forest's edges, from those of its expansion."""
    used = np.zeros(size)
    for e in range(len(fine)):
        if fine[e, CODE] >= 0:
            used[fine[e, CODE]] += mass[e]
    return used


@kernel
def _choices(edges: Array, used: Array) -> Array:
    """log P(edge | its node)."""
    reached, choices = np.zeros(edges[-1, HEAD] + 1), np.empty(len(edges))
    for e in range(len(edges)):
        reached[edges[e, HEAD]] += used[e] + 1e-300
    for e in range(len(edges)):
        choices[e] = np.log((used[e] + 1e-300) / reached[edges[e, HEAD]])
    return choices


@kernel
def _collect(edges: Array, used: Array, options: Array, chains: Array, units: int) -> tuple[Array, Array]:
    """The posteriors of tags and of categories, by unit."""
    by_option, words, tag_count, category_count = np.zeros(len(options)), 0, 0, 0
    for e in range(len(edges)):
        by_option[edges[e, OPTION]] += used[e]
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
    return tags, categories


@helper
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
