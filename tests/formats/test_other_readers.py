"""What Treegloss writes is read by the field's own libraries."""

import conllu
import pytest
from tests.support import seed_trees
from tests.support.strategies import HOSTILE
from treetools import treeinput
from treetools import trees as treetools_trees

from treegloss.formats import render
from treegloss.formats.trees.brackets.textview import from_text
from treegloss.trees.tree import Node, Token, Tree

TREES = [
    *(tree._replace(meta=()) for tree in seed_trees(5)),
    from_text("(ROOT (SQ (VP (NP-obj (W 0=what)) (V-hd 2=saw)) (N 1=you)) (. 3=?))")._replace(id="no number"),
    Tree(tuple(Token(word, "X", parent=1, lemma=word) for word in HOSTILE), (Node(1, "S"),), id="a/b"),
]
PLAIN = [list(tree.words) for tree in TREES[:-1]]


def written(tmp_path, format):
    path = tmp_path / "out"
    path.write_text(render(TREES, format).text, "utf-8")
    return path


@pytest.mark.parametrize(
    ("format", "reader"),
    [("export", "export"), ("export3", "export"), ("tiger", "tigerxml"), ("penn", "brackets")],
)
def test_treetools(tmp_path, format, reader):
    found = list(getattr(treeinput, reader)(str(written(tmp_path, format)), "utf-8", quiet=True))
    leaves = [[leaf.data["word"] for leaf in treetools_trees.terminals(tree)] for tree in found]
    assert (leaves[:-1], len(leaves[-1])) == (PLAIN, len(HOSTILE))
    assert [len(list(treetools_trees.preorder(tree))) for tree in found] == [
        1 + len(tree.nodes) + len(tree.tokens) for tree in TREES
    ]


@pytest.mark.parametrize("format", ["penn", "psd", "discbracket"])
def test_nltk(format):
    from nltk import Tree as NltkTree

    blocks = render(TREES, format).text.strip().split("\n" if format == "discbracket" else "\n\n")
    tagged = [[word for word, tag in NltkTree.fromstring(block).pos() if tag != "ID"] for block in blocks]
    assert list(map(len, tagged)) == [len(tree.tokens) for tree in TREES]
    assert format != "penn" or tagged[:-1] == PLAIN


def test_conllu():
    found = conllu.parse(render(TREES, "conllu").text)
    assert [[(row["form"], row["upos"]) for row in sentence] for sentence in found] == [
        [token[:2] for token in tree.tokens] for tree in TREES
    ]
    assert found[-1].metadata["sent_id"] == "a/b"
