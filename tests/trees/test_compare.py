import random
import runpy

import pytest
from tests.support.shared import shared, shared_trees

from treegloss.errors import UserError
from treegloss.formats import render
from treegloss.formats.trees.brackets.textview import from_text
from treegloss.trees.comparison.scoring import compare, score
from treegloss.trees.shape import pruned


def damaged(tree, rng):
    """Some tokens move or change their tags, and some nodes change their labels."""
    ids = [0, *(node.id for node in tree.nodes)]

    def sometimes(part, **changes):
        return part._replace(**{name: value for name, value in changes.items() if rng.random() < 0.06})

    tokens = (
        sometimes(t, parent=rng.choice(ids), pos=rng.choice(["n", "let"]), function="x") for t in tree.tokens
    )
    nodes = (sometimes(node, category="NP", function="su") for node in tree.nodes)
    return pruned(tree._replace(tokens=tuple(tokens), nodes=tuple(nodes)))


@pytest.mark.parametrize("name", ["alpino-train500.export", "cgel-train.cgel"])
def test_scores_equal_the_independent_scorer(name):
    scorer = runpy.run_path(str(shared("bench/score_trees.py")))
    gold, rng = shared_trees(f"data/treebanks/{name}")[:200], random.Random(1)
    found = [damaged(tree, rng) for tree in gold]
    expected = scorer["score"](
        *(scorer["read_export"](render(t, "export").text.split("\n")) for t in (gold, found))
    )
    assert 30 < expected["f1"] < 95
    assert score(gold, found).items() >= expected.items()


def test_corrections_are_counted_and_punctuation_is_not():
    gold = from_text("(S (NP-su (D a) (N b)) (V c) (. .))")
    assert compare(gold, from_text("(ROOT (S (NP-su (D a) (N b)) (V c)) (X .))"))["exact"] == 1
    assert compare(gold, from_text("(S (AP-ob (D a) (A b)) (VP (V c)) (. .))"))["corrections"] == 4
    with pytest.raises(UserError, match="number of tokens"):
        compare(gold, from_text("(S (N a))"))


def test_gaps_lemmas_and_morphology():
    def inflected(text, *values):
        tree = from_text(text)
        tokens = (
            t._replace(lemma=lemma, morph=morph)
            for t, (lemma, morph) in zip(tree.tokens, values, strict=True)
        )
        return tree._replace(tokens=tuple(tokens))

    gold = inflected("(S (N@x a) (V b) (GAP-Obj@x []) (CODE [page]))", ("a", "sg"), ("be", "past"))
    found = inflected("(S (N a) (V@1 b) (GAP-Obj@1 []))", ("a", "sg"), ("b", "past"))
    result = score([gold], [found])
    assert [result[name] for name in ("lemma", "morph", "gap_f1", "linked_gap_f1")] == [50, 100, 100, 0]
    bare = from_text("(S (N a))")
    assert [score([bare], [bare])[name] for name in ("lemma", "morph", "gap_f1")] == [None] * 3
