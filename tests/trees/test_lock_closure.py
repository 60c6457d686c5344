"""Locks as constraints, and what is carried over to a given prediction."""

import pytest
from tests.support.drafts import built

from treegloss.trees.constraints import Attached, Conflict, Required, TokenLock
from treegloss.trees.editing.carry import carry
from treegloss.trees.editing.drafts import Draft, InvalidDraft, Mark
from treegloss.trees.editing.lock_closure import LockClosure
from treegloss.trees.editing.matching import changed
from treegloss.trees.tree import Gap, Node, SecondaryEdge

TREE = built("a/x b/y c/z", ("S", [0, 1, 2]), ("su:NP", [0, 1]))
AB, BC, ALL = frozenset({0, 1}), frozenset({1, 2}), frozenset({0, 1, 2})


def draft(tree=TREE, required=(), blocked=(), **locks):
    return Draft(tree, {ref: frozenset(on.split()) for ref, on in locks.items()}, required, blocked)


def indexed(tree, node, index):
    return tree._replace(nodes=tuple(n._replace(coindex=index) if n.id == node else n for n in tree.nodes))


def test_only_what_is_locked_constrains():
    assert not LockClosure(draft()).constraints()
    constraints = LockClosure(draft(n2="function parent", t2="pos")).constraints()
    assert constraints.required == (Required(ALL), Required(AB, None, "su"))
    assert constraints.attached == (Attached(AB, ALL),)
    assert constraints.tokens == (TokenLock(2, "z"),)


def test_a_function_locked_in_a_unary_chain_stays_with_its_category():
    tree = built("a", ("obj:NP", [0]), ("det:DP", [0]))
    assert LockClosure(draft(tree, n2="function")).constraints().required == (
        Required(frozenset({0}), "DP", "det"),
    )
    alone = draft(built("a", ("obj:DP", [0])), n1="function")
    assert carry(LockClosure(alone), tree).tree.nodes == (Node(1, "NP", "obj"), Node(2, "DP", "det", 1))


def test_the_end_of_a_secondary_edge_is_held():
    tree = TREE._replace(secondary=(SecondaryEdge("t2", "n2"),))
    assert LockClosure(draft(tree)).constraints().required == (Required(AB),)


def test_required_nodes_over_the_same_tokens_stack_as_in_the_treebank():
    marks = (Mark(BC, "Nom"), Mark(BC, "NP"))
    for order in marks, marks[::-1]:
        constraints = LockClosure(draft(required=order)).constraints(lambda *pair: pair == ("NP", "Nom"))
        assert [node.category for node in constraints.required] == ["NP", "Nom"]


@pytest.mark.parametrize(
    ("inconsistent", "message"),
    [
        (draft(required=(Mark(BC, "VP"),), n2="category"), "NP “a b” and VP “b c” overlap"),
        (draft(blocked=(Mark(AB, "NP"),), n2="category"), "NP “a b” is both required and blocked"),
        (draft(required=(Mark(frozenset({0}), "y", "pos"),), t0="pos"), "“a” cannot be both x and y"),
    ],
)
def test_a_conflict_is_named(inconsistent, message):
    with pytest.raises(Conflict, match=message):
        LockClosure(inconsistent).constraints()


@pytest.mark.parametrize(
    "fault",
    [
        {"locks": {"n1": ["pos"]}},
        {"locks": ["n1"]},
        {"blocked": [{"tokens": [3]}]},
        {"blocked": [{"tokens": [0, 1], "kind": "pos", "label": "x"}]},
        {"required": [{"label": "NP"}]},
        {"required": [{"tokens": [0], "label": 7}]},
    ],
)
def test_a_malformed_draft_is_refused(fault):
    with pytest.raises(InvalidDraft):
        Draft.from_json(draft().to_json() | fault)


def test_free_nodes_keep_their_ids_and_new_ones_get_unused_ids():
    predicted = built("a/x b/y c/z", ("S", [0, 1, 2]), ("VP", [2]), ("su:DP", [0, 1]))
    tree = carry(LockClosure(draft()), predicted).tree
    assert tree.nodes == (Node(1, "S"), Node(2, "DP", "su", 1), Node(3, "VP", "", 1))
    assert changed(TREE, tree) == ["n2", "n3"]


def test_no_node_comes_between_the_links_of_a_locked_unary_chain():
    tree = built("a", ("NP", [0]), ("Nom", [0]))
    predicted = built("a", ("NP", [0]), ("X", [0]), ("Nom", [0]))
    assert carry(LockClosure(draft(tree, n2="category parent")), predicted).tree == tree


def test_a_predicted_gap_comes_in_unless_it_was_deleted_or_its_parent_is_confirmed():
    predicted = indexed(TREE, 2, "1")._replace(gaps=(Gap(9, 3, "*", parent=1, coindex="1"),))
    assert carry(LockClosure(draft()), predicted).tree.canonical() == predicted.canonical()
    deleted = draft(blocked=(Mark(frozenset({3}), None, "gap"),))
    assert carry(LockClosure(deleted), predicted).tree == TREE
    assert carry(LockClosure(draft().locked(["n1", "n2", "t2"])), predicted).tree == TREE


def test_a_locked_gap_replaces_its_predicted_twin_and_keeps_its_index_to_itself():
    tree = indexed(TREE, 2, "1")._replace(gaps=(Gap(7, 3, "*T*", parent=1, coindex="1"),))
    guesses = Gap(8, 0, "*", function="f", parent=2, coindex="1"), Gap(9, 3, "*", parent=1)
    carried = carry(LockClosure(draft(tree, g7="gap")), indexed(TREE, 1, "1")._replace(gaps=guesses)).tree
    assert [(gap.form, gap.coindex) for gap in carried.gaps] == [("*", "2"), ("*T*", "1")]
    assert [node.coindex for node in carried.nodes] == ["2", "1"]
