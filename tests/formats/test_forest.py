import random
import re

import pytest
from tests.support.drafts import built, random_tree
from tests.support.tex import compile_or_skip

from treegloss.formats.trees.forest import forest
from treegloss.trees.parts import leaves, parts
from treegloss.trees.tree import Gap, Node, SecondaryEdge, Token, Tree

HOSTILE = [
    "(",
    "]",
    "[x",
    "%%",
    "#501",
    "a,b=c",
    "<b>",
    "\\end{forest}",
    "}",
    "$(",
    "~^_&",
    "*",
    "“",
    "😀",
    "שלום",
]


def drawn(latex):
    """The parent of each part, by its own edge or a later one, and the parts without children in order."""
    parents = {
        child: parent for parent, child in re.findall(r"\\draw \((\w+).south\) .* \((\w+).north", latex)
    }
    path, bottom = {-2: "n0"}, []
    for indent, ref, options in re.findall(r"^( *)\[.*name=(\w+)(.*)", latex, re.MULTILINE):
        path[len(indent)] = ref
        if "no edge" not in options and ref != "n0":
            assert ref not in parents
            parents[ref] = path[len(indent) - 2]
        bottom += [ref] * ("tier=word" in options)
    return parents, bottom


def test_every_branch_is_drawn_once_and_the_words_stay_in_order():
    rng = random.Random(4)
    for _ in range(200):
        tree = random_tree(rng)
        assert drawn(forest(tree)) == ({r: f"n{p.parent}" for r, p in parts(tree).items()}, leaves(tree))


def test_a_hebrew_tree_runs_right_to_left():
    assert "reversed" in forest(built("שלום עולם 12", ("NP", [0, 1])))
    assert "reversed" not in forest(built("hello world", ("NP", [0, 1])))


@pytest.mark.parametrize("engine", ["pdflatex", "xelatex"])
def test_any_token_and_label_compiles(engine, tmp_path):
    tree = Tree(
        tuple(Token(text, text, text, 1 + n % 2, coindex=text) for n, text in enumerate(HOSTILE)),
        (Node(1, "Clause_rel", "Det-Head"), Node(2, "[", "]", 1)),
        (Gap(3, 2, parent=2),),
        (SecondaryEdge("t0", "n2", "a&b"),),
    )
    compile_or_skip(engine, forest(tree), tmp_path)
