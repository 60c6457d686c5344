"""The actions that a right structure still takes."""

from collections import Counter

from treegloss.evaluation.measures.completing import PARTS, complete
from treegloss.evaluation.measures.values import value_marks, value_outcomes
from treegloss.formats.trees.brackets.textview import from_text
from treegloss.parser import Rating
from treegloss.trees.constraints import Constraints
from treegloss.trees.tree import SecondaryEdge, Token, Tree


def test_a_value_that_re_prediction_mends_is_not_counted():
    def sentence(*values):
        return Tree(tuple(Token("saw", "V", lemma=lemma, morph=morph) for lemma, morph in values))

    def predict(constraints):
        assert [(lock.position, lock.lemma, lock.morph) for lock in constraints.tokens] == [(0, None, "past")]
        return gold

    gold = sentence(("see", "past"), ("saw", "pres"))
    actions = complete(gold, sentence(("saw", "pres"), ("saw", "pres")), Constraints(), predict)
    assert actions == dict.fromkeys(PARTS, 0) | {"morphology": 1}


def test_each_link_that_is_added_deleted_or_changed_is_one_action():
    gold = from_text("(S (N@x a) (VP (V b) (GAP-Obj@x [])) (VP (V c) (GAP-Obj@x [])))")
    found = from_text("(S (GAP-Subj []) (N a) (VP (V@x b) (GAP-Mod@x [])) (VP (V c)))")

    def linked(tree, *functions):
        phrases = [f"n{node.id}" for node in tree.nodes if node.category == "VP"]
        edges = (SecondaryEdge("t0", *pair) for pair in zip(phrases, functions, strict=False))
        return tree._replace(secondary=tuple(edges))

    gold, found = linked(gold, "su", "su"), linked(found, "ob")
    assert list(complete(gold, found, Constraints(), lambda _: found).values()) == [0, 0, 3, 2, 2]


def test_a_gap_that_re_prediction_loses_is_counted():
    gold = from_text("(S (GAP-Subj []) (V a) (GAP-Obj []))")
    found, bare = from_text("(S (GAP-Subj []) (V a))"), from_text("(S (V a))")
    actions = complete(gold, found, Constraints(), lambda constraints: constraints.links.put_into(bare))
    assert actions["empty_elements"] == 2


def test_an_edge_that_re_prediction_brings_is_not_counted():
    bare = from_text("(S (N a) (VP (V b) (VP (V c))))")
    gold = bare._replace(secondary=tuple(SecondaryEdge("t0", f"n{node.id}", "su") for node in bare.nodes[1:]))

    def predict(constraints):
        assert constraints.links.put_into(bare).secondary == gold.secondary[:1]
        return gold

    assert complete(gold, bare, Constraints(), predict)["secondary_edges"] == 1


def test_marks_are_counted_among_the_wrong_values_and_among_all():
    gold, found = (Tree(tuple(Token("a", "N", lemma=lemma) for lemma in text)) for text in ("aaaa", "abba"))
    ratings = [Rating(1, [], [], chance) for chance in (0.1, 0.1, 0.99, 0.1)]
    marks = value_marks(Counter(value_outcomes(gold, found, ratings)))
    assert marks == {"lemma_marks": {"wrong": 50, "all": 75}}
