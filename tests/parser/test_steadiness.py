from random import Random

import pytest
from tests.support.small_trees import random_tree

from treegloss.evaluation.measures.interactive import Annotator, correct
from treegloss.parser import Parse, Screen
from treegloss.trees.constraints import Constraints, Required
from treegloss.trees.tree import Node, Token, Tree


def shape(tree):
    spans = tree.spans()
    return {(spans[node.id], node.category) for node in tree.nodes}


def test_a_plausible_tree_on_the_screen_stays_until_it_is_released(trained, unseen_trees):
    parser, tried = trained("plain"), 0
    for gold in unseen_trees:
        parse, everything = parser.parse(gold.words), frozenset(range(len(gold.words)))
        for tree, probability in parse.nbest(3):
            if probability > 0.2 and shape(parse.tree) - shape(tree):
                tried += 1
                assert shape(parse.steady(Screen(tree))) >= shape(tree)
                freed = parse.steady(Screen(tree, everything, is_released=True))
                assert freed == parse.tree
    assert tried


def test_a_tree_that_is_released_whole_is_the_first_suggestion_again(trained, unseen_trees):
    for gold in unseen_trees:
        parse, everything = trained("plain").parse(gold.words), frozenset(range(len(gold.words)))
        assert parse.steady(Screen(gold, everything, is_released=True)) == parse.tree


@pytest.mark.parametrize("kind", ["empty", "plain", "guided"])
def test_constraints_outweigh_any_screen(trained, unseen_trees, kind):
    parser, random = trained(kind), Random(1)
    for gold in unseen_trees[:10]:
        shown = random_tree(random, gold.words, ["NP", "new"], ["NOUN", ""], functions=["", "new"])
        constraints = Constraints(required=(Required(frozenset({0, 1}), "XP", "f"),))
        for tree in (shown, gold):
            assert constraints.hold_in(parser.parse(gold.words, constraints).steady(Screen(tree)).check())


def test_fewer_steps_unsettle_than_with_fresh_parses(trained, unseen_trees, monkeypatch):
    parser = trained("plain")
    steady = sum(correct(parser, gold).unsettling for gold in unseen_trees)
    monkeypatch.setattr(Parse, "steady", lambda self, screen: self.tree)
    assert steady < sum(correct(parser, gold).unsettling for gold in unseen_trees)


def test_a_part_is_right_with_its_words_label_and_function():
    tokens = Token("a", "X", "f", 2), Token("b", "Y", "g", 1)
    gold = Tree(tokens, (Node(1, "S"), Node(2, "NP", "su", 1)))
    tree = Tree((tokens[0], tokens[1]._replace(pos="X")), (Node(1, "S"), Node(2, "NP", "obj", 1)))
    assert set(Annotator(gold).right_parts(tree)) == {(frozenset({0, 1}), "S", ""), (0, "X", "f")}
