from collections import Counter
from random import Random

import pytest
from tests.support.small_trees import nested, random_tree, recurring, state

from treegloss.numerics.kernels import LOW
from treegloss.parser import Parser, holdout
from treegloss.parser.grammar.fragments import total
from treegloss.trees.tree import Node, Token, Tree


def treebank(random, size):
    trees = [
        random_tree(random, random.choices("abc", k=random.randint(1, 5)), crossing=0.15) for _ in range(size)
    ]
    return dict(enumerate(trees + random.sample(trees, 3)))


def assert_counts_are_exact(parser, trees):
    wanted = recurring([nested(parser.grammar.count(parser.outline(tree), 0)) for tree in trees.values()])
    table = parser.grammar.fragments.table
    totals = Counter()
    for fragment, count in wanted.items():
        totals[fragment[1]] += count
    stored = {key: value & LOW for key, value in table[:-1].tolist() if value & LOW}
    assert {fragment: stored.get(state(fragment)) for fragment in wanted} == wanted
    assert {symbol: total(table, symbol) for symbol in totals} == totals
    assert len(stored) == len(wanted) + len(totals)


@pytest.mark.parametrize("seed", range(4))
def test_the_index_finds_what_comparing_all_pairs_finds(seed):
    trees = treebank(Random(seed), 70)
    assert_counts_are_exact(Parser.train(trees), trees)


@pytest.mark.parametrize("seed", range(4))
def test_counts_stay_exact_as_trees_come_and_go(seed):
    random = Random(seed)
    waiting = treebank(random, 40)
    trees = {key: waiting.pop(key) for key in range(15)}
    parser = Parser.train(trees)
    for step, (key, tree) in enumerate(waiting.items()):
        key = random.choice([key, key, *list(trees)[:1]])  # sometimes a tree is replaced
        parser.learn(key, tree)
        trees[key] = tree
        if step % 2:
            parser.forget(gone := random.choice(list(trees)))
            del trees[gone]
        if step % 5 == 0:
            assert_counts_are_exact(parser, trees)
    assert len(parser) == len(trees)


def test_counts_are_exact_while_trees_are_held_out_and_afterwards():
    trees = treebank(Random(0), 40)
    parser = Parser.train(trees)
    parser.forget(1)
    del trees[1]
    with holdout.without(parser, range(0, 40, 4)):
        assert_counts_are_exact(parser, {key: tree for key, tree in trees.items() if key % 4 or key >= 40})
    assert_counts_are_exact(parser, trees)
    parser.forget(4)
    del trees[4]
    assert_counts_are_exact(parser, trees)


def test_forgetting_everything_leaves_no_count():
    trees = treebank(Random(0), 30)
    parser = Parser.train(trees)
    for key in trees:
        parser.forget(key)
    grammar = parser.grammar
    assert not (grammar.fragments.table[:-1, 1] & LOW).any()
    assert not grammar.backoff[:-1, 1].any()
    assert not grammar.lexicon.table[:-1, 1].any()
    assert not any(parser.coarse.counts.values())
    assert parser.parse(["a", "b"]).tree.nodes == ()


def clause(subject, verb):
    tokens = Token("the", "D", parent=2), Token(subject, "N", parent=2), Token(verb, "V", parent=1)
    return Tree(tokens, (Node(1, "S"), Node(2, "NP", parent=1)))


def test_a_derivation_shows_the_recurring_fragment():
    parser = Parser.train(dict(enumerate(clause(noun, "sleeps") for noun in ["cat", "dog", "owl"])))
    top, *others = parser.fragments(clause("fox", "sleeps"))
    assert top == ("(ROOT (S (NP (D the) (N)) (V sleeps)))", 3, {1, 2}, {0, 2})
    assert others == [("(N fox)", 0, set(), {1})]


def test_the_fragments_of_a_derivation_cover_the_tree(trained, unseen_trees):
    parser = trained("plain")
    for tree in unseen_trees:
        fragments = parser.fragments(tree)
        assert sorted(p for fragment in fragments for p in fragment.tokens) == parser.punctuation.content(
            tree
        )
        assert {id for fragment in fragments for id in fragment.nodes} == {node.id for node in tree.nodes}
