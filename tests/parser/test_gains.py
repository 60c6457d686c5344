from pytest import approx

from treegloss.formats.trees.brackets.textview import from_text
from treegloss.parser import Rating
from treegloss.parser.decisions import gains


def test_an_uncertain_node_gains_by_the_errors_of_its_children_and_a_locked_one_does_not():
    tree = from_text("(ROOT (S (NP (D the) (N cat)) (VP-hd (V sat))))")
    noun, verb = (f"n{tree.tokens[position].parent}" for position in (0, 2))
    chances = {noun: 0.5, verb: 0.5, "t0": 0.6, "t1": 0.8, "t2": 1.0}
    ratings = {ref: Rating(chance, [], []) for ref, chance in chances.items()}
    assert gains(tree, ratings, {}) == approx({noun: 0.65, verb: 0.5, "t0": 0.4, "t1": 0.2, "t2": 0})
    ratings[verb] = Rating(0.5, [], [("obj", 0.6), ("hd", 0.4)])
    assert gains(tree, ratings, {})[verb] == approx(0.8)
    locked = gains(tree, ratings, {noun: {"category"}, verb: {"category"}})
    assert (locked[noun], locked[verb]) == approx((0, 0.6))
