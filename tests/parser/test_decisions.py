import json
import math

import pytest
from hypothesis import given
from hypothesis import strategies as st
from tests.support.strategies import quick

from treegloss.formats.trees.brackets.textview import from_text
from treegloss.parser.decisions import Question, decision_tree
from treegloss.trees.shape import pruned
from treegloss.trees.tree import Node, Token, Tree

NODES = (Node(1, "S"), Node(2, "A", parent=1), Node(3, "B", parent=2))
tokens = st.builds(Token, st.just("w"), st.sampled_from("NV"), parent=st.integers(1, 3))
trees = st.tuples(tokens, tokens, tokens).map(lambda tokens: pruned(Tree(tokens, NODES)))


def facts(tree):
    nodes = {Question("node", node.category, tuple(sorted(tree.spans()[node.id]))) for node in tree.nodes}
    return nodes | {Question("pos", token.pos, (n,)) for n, token in enumerate(tree.tokens)}


def entropy(weights):
    return -sum(w / sum(weights) * math.log2(w / sum(weights)) for w in weights)


@quick
@given(st.lists(st.tuples(trees, st.floats(0.001, 1)), min_size=1, max_size=10))
def test_each_question_has_the_highest_information_gain(candidates):
    steps = decision_tree(candidates)
    held, weights = [facts(tree) for tree, _ in candidates], [weight for _, weight in candidates]

    def sides(question, members):
        return [tuple(n for n in members if (question in held[n]) == answer) for answer in (True, False)]

    def entropy_left(question, members):
        parts = [[weights[n] for n in side] for side in sides(question, members)]
        return sum(sum(part) * entropy(part) for part in parts)

    assert sorted(steps[0].candidates) == list(range(len(candidates)))
    for step in steps:
        members = step.candidates
        assert weights[step.example] == pytest.approx(max(weights[n] for n in members))
        assert step.probability == pytest.approx(sum(weights[n] for n in members) / sum(weights))
        if step.question:
            best = min(entropy_left(question, members) for question in set().union(*held))
            assert entropy_left(step.question, members) == pytest.approx(best, abs=1e-7)
            assert [steps[step.yes].candidates, steps[step.no].candidates] == sides(step.question, members)
        else:
            assert all(held[n] == held[step.example] for n in members)


def test_the_probable_tree_takes_one_question_and_hopeless_ones_can_be_reached():
    texts = ["(S (A (N a) (N b)) (N c))", "(S (N a) (B (N b) (N c)))", "(S (N a) (N b) (V c))"]
    steps = decision_tree(list(zip(map(from_text, texts), [0.0, 0.9, 0.0], strict=True)))
    first = json.loads(json.dumps(steps[0].to_json()))
    assert first["question"] == {"kind": "node", "label": "B", "tokens": [1, 2]}
    assert steps[first["yes"]].candidates == (1,)
    assert sorted(step.candidates for step in steps if not step.question) == [(0,), (1,), (2,)]
    assert decision_tree([]) == []
