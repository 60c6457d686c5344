import json

from tests.support import seed_trees

from treegloss import demo
from treegloss.formats import read_file
from treegloss.trees.scheme import Scheme


def test_the_labels_described_are_the_labels_used():
    scheme = Scheme.from_json(json.loads(demo.LABELS.read_text("utf-8")))
    nodes = [node for tree in seed_trees() for node in tree.nodes]
    tokens = [token for tree in seed_trees() for token in tree.tokens]
    assert {node.category for node in nodes} == scheme.categories.keys()
    assert {token.pos for token in tokens} == scheme.tags.keys()
    assert {part.function for part in nodes + tokens} - {""} == scheme.functions.keys()


def test_every_phrase_but_a_coordination_has_one_head():
    for tree in seed_trees():
        heads = sorted(part.parent for part in tree.nodes + tree.tokens if part.function == "head")
        assert heads == sorted(node.id for node in tree.nodes if node.category != "COORD"), tree.id


def test_the_trees_are_marked_and_the_sentences_are_new():
    assert all(("comment", "model-labelled") in tree.meta for tree in seed_trees())
    assert {tree.words for tree in seed_trees()}.isdisjoint(tree.words for tree in read_file(demo.SENTENCES))
