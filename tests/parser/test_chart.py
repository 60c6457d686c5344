"""The chart against an enumeration of every tree over four words."""

from collections import defaultdict
from functools import cache
from itertools import product
from math import exp, log2, prod
from random import Random

import numpy as np
import pytest
from pytest import approx
from tests.support.small_trees import (
    bracketings,
    brackets,
    nested,
    open_ends,
    random_tree,
    recurring,
    tree_of,
)

from treegloss.parser import Parse, Parser
from treegloss.parser.chart.dop import BACK_OFF
from treegloss.parser.chart.forest import CODE
from treegloss.parser.chart.options import Pruning, SpanScores, bounds_of, mask_of
from treegloss.parser.grammar.outline import stretches
from treegloss.parser.inference import Mixing
from treegloss.parser.sentence import Sentence
from treegloss.trees.constraints import Attached, Blocked, Constraints, Required, TokenLock

WORDS = ["a", "b", "c", "a"]
TAGS = ["x", "xy", "y", "xy"]
NO_PRUNING = Pruning(
    spans=99, discontinuous=99, floor=-5, labels=9, spread=5, beam=99, edges=9999, lead=0, posterior=0
)


class Everything(SpanScores):
    """Proposes A and B over any two or more words, and over the first word."""

    def __init__(self, labels):
        allowed = [[tag in tags for tag in labels.tags.names] for tags in TAGS]
        super().__init__(np.where(allowed, 0.0, -99.0))
        self.whole = np.zeros((5, 5))
        self.whole[[1, 2, 3], [2, 3, 4]] = -np.inf
        self.discontinuous = bounds_of([mask for mask in range(1, 16) if len(stretches(mask)) > 1])
        self.discontinuous_odds = np.zeros(len(self.discontinuous))
        self._chains = [0.0 if len(chain) == 1 else -99.0 for chain in labels.chains.names]

    def chains(self, bounds):
        return np.tile(self._chains, (len(bounds), 1))


@pytest.fixture(scope="module")
def seed():
    random = Random(3)
    return [
        random_tree(random, random.choices("abc", k=random.randint(2, 4)), functions=[""]) for _ in range(60)
    ]


@pytest.fixture(scope="module")
def parser(seed):
    return Parser.train(dict(enumerate(seed)))


@pytest.fixture(scope="module")
def all_trees():
    families = [[*first, *family] for family in bracketings(4) for first in ([], [frozenset([0])])]
    return [
        tree_of(WORDS, tags, list(zip(family, names, strict=True)))
        for family in families
        for names in product("AB", repeat=len(family))
        for tags in product(*TAGS)
    ]


def parse(parser, constraints=None):
    sentence = Sentence(WORDS, constraints or Constraints(), parser.grammar, parser.punctuation)
    return Parse(
        parser.analyse(sentence, Everything(parser.labels), Mixing(), NO_PRUNING), parser.linker, None
    )


@pytest.fixture(scope="module")
def weights(parser, seed, all_trees):
    """Of each tree: the sum over its derivations, straight from the definition."""

    def binarised(tree):
        return nested(parser.grammar.count(parser.outline(tree), 0))

    by_symbol = defaultdict(dict)
    for fragment, count in recurring(list(map(binarised, seed))).items():
        by_symbol[fragment[1]][fragment] = count
    forest = parse(parser).inference.forest
    backoff = dict(zip(forest.edges[:, CODE].tolist(), np.exp(forest.weights), strict=True))

    @cache
    def weight(node):
        fragments = by_symbol[node[1]]
        seen = sum(fragments.values())
        share = BACK_OFF + (1 - BACK_OFF) * 3 / (seen + 3)
        matches = [(n, ends) for f, n in fragments.items() if (ends := open_ends(f, node)) is not None]
        by_rule = backoff[node[0]] * prod(weight(child) for child in node[2:] if child)
        return share * by_rule + (1 - share) * sum(n / seen * prod(map(weight, ends)) for n, ends in matches)

    return np.array([weight(binarised(tree)) for tree in all_trees])


def test_the_inside_probability_is_the_sum_over_all_trees(parser, weights):
    assert exp(parse(parser).inference.log_total) == approx(weights.sum())


def test_posteriors_are_sums_over_the_trees_that_have_the_node_or_tag(parser, all_trees, weights):
    wanted = defaultdict(float)
    for tree, p in zip(all_trees, weights / weights.sum(), strict=True):
        nodes, tags = brackets(tree)
        for key in [*((sum(1 << i for i in span), name) for (span, name), _ in nodes), *enumerate(tags)]:
            wanted[key] += p
    inference, labels = parse(parser).inference, parser.labels
    masks = [mask_of(row) for row in inference.options.bounds.tolist()]
    found = {
        (masks[u], labels.categories.names[c]): p for (u, c), p in np.ndenumerate(inference.categories) if p
    }
    found |= {(word, labels.tags.names[tag]): p for (word, tag), p in np.ndenumerate(inference.tags) if p}
    assert found == approx(wanted)


def test_the_n_best_list_has_every_tree_once_and_keeps_the_posteriors(parser, all_trees, weights):
    result = parse(parser)
    everything = result.nbest(2 * len(all_trees))
    probabilities = {brackets(tree): p for tree, p in everything}
    assert len(everything) == len(all_trees)
    found = np.array([probabilities[brackets(tree)] for tree in all_trees])
    assert found.sum() == approx(1)
    assert result.entropy == approx(-sum(p * log2(p) for p in found))
    for node in (frozenset([0, 2]), "A"), (frozenset([1, 2, 3]), "B"):
        has_it = np.array([(node, 1) in brackets(tree)[0] for tree in all_trees])
        assert found[has_it].sum() == approx(weights[has_it].sum() / weights.sum())
    short = result.nbest(20)
    assert brackets(result.tree) in [brackets(tree) for tree, _ in short]
    assert [p for _, p in short[:19]] == approx(sorted(found, reverse=True)[:19])


def test_the_suggestion_has_the_highest_expected_gain(parser, all_trees, weights):
    def parts(tree):
        nodes, tags = brackets(tree)
        return [*nodes, *enumerate(tags)]

    posterior = defaultdict(float)
    for tree, p in zip(all_trees, weights / weights.sum(), strict=True):
        for part in parts(tree):
            posterior[part] += p

    def gain(tree):
        return sum(posterior[part] for part in parts(tree)) - Mixing().threshold * len(tree.nodes)

    assert gain(parse(parser).tree) == approx(max(map(gain, all_trees)), abs=0.01)


def span(*positions):
    return frozenset(positions)


def has(tree, tokens, category=None):
    return any(found == tokens and category in (None, name) for (found, name), _ in brackets(tree)[0])


def parent_span(tree, position):
    return tree.spans()[tree.tokens[position].parent]


CASES = {
    "a span": (Constraints((Required(span(1, 2)),)), lambda t: has(t, span(1, 2))),
    "a discontinuous span": (Constraints((Required(span(0, 3), "B"),)), lambda t: has(t, span(0, 3), "B")),
    "one word": (Constraints((Required(span(0), "A"),)), lambda t: has(t, span(0), "A")),
    "the sentence": (Constraints((Required(span(0, 1, 2, 3)),)), lambda t: has(t, span(0, 1, 2, 3))),
    "interleaved spans": (
        Constraints((Required(span(0, 2)), Required(span(1, 3), "A"))),
        lambda t: has(t, span(0, 2)) and has(t, span(1, 3), "A"),
    ),
    "a blocked label": (
        Constraints(blocked=(Blocked(span(0, 1), "A"),)),
        lambda t: not has(t, span(0, 1), "A"),
    ),
    "a blocked span": (Constraints(blocked=(Blocked(span(1, 3)),)), lambda t: not has(t, span(1, 3))),
    "a tag": (Constraints(tokens=(TokenLock(1, "y"),)), lambda t: t.tokens[1].pos == "y"),
    "a blocked tag": (
        Constraints(tokens=(TokenLock(3, blocked_pos=frozenset("x")),)),
        lambda t: t.tokens[3].pos != "x",
    ),
    "a parent": (
        Constraints((Required(span(0, 1, 2)),), attached=(Attached(span(0), span(0, 1, 2)),)),
        lambda t: parent_span(t, 0) == span(0, 1, 2),
    ),
    "the root as parent": (
        Constraints(attached=(Attached(span(2), None),)),
        lambda t: t.tokens[2].parent == 0,
    ),
}


@pytest.mark.parametrize("case", CASES)
def test_constraints_leave_exactly_the_trees_that_meet_them(parser, all_trees, weights, case):
    constraints, meets = CASES[case]
    kept = np.array([meets(tree) for tree in all_trees])
    result = parse(parser, constraints)
    found = {brackets(tree) for tree, _ in result.nbest(len(all_trees))}
    assert found == {brackets(tree) for tree, keep in zip(all_trees, kept, strict=True) if keep}
    assert exp(result.inference.log_total) == approx(weights[kept].sum())
    assert [constraints.hold_in(tree) for tree in all_trees[::7]] == kept[::7].tolist()
