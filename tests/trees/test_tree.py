"""What is no tree is refused, so that it is never stored."""

import pytest

from treegloss.trees.tree import MAX_DEPTH, InvalidTree, Tree

WORD = {"form": "a", "parent": 1}
NODE = {"id": 1, "category": "S"}
CHAIN = [{"id": id, "category": "S", "parent": (id + 1) % (MAX_DEPTH + 2)} for id in range(1, MAX_DEPTH + 2)]


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"tokens": []}, "no tokens"),
        ({"tokens": [{"parent": 1}]}, "lacks the field “form”"),
        ({"tokens": [WORD | {"pos": 1}]}, "pos must be text"),
        ({"meta": [["a", 1]]}, "pairs of texts"),
        ({"nodes": [NODE, NODE]}, "different ids"),
        ({"nodes": CHAIN}, "levels deep"),
        ({"gaps": [{"id": 2, "position": 2}]}, "within the sentence"),
        ({"secondary": [{"child": "t0", "parent": "n9"}]}, "n9, which does not exist"),
    ],
)
def test_a_faulty_tree_is_refused(changes, message):
    with pytest.raises(InvalidTree, match=message):
        Tree.from_json({"tokens": [WORD], "nodes": [NODE]} | changes)
