"""The dependencies that phrases imply, and how CoNLL-U holds them."""

import re
from random import Random

import conllu
import pytest
from tests.support.small_trees import random_tree

from treegloss.formats import Reading, read_head_rules, render
from treegloss.formats.trees import conll, conll_arcs
from treegloss.trees.dependencies import dependencies
from treegloss.trees.tree import Node, Token, Tree


def penn(text):
    return next(iter(Reading(text.encode(), "a.mrg")))


def written(trees, rules=None, arcs="given"):
    """Each sentence's heads and relations, as another program reads them."""
    text = render(trees, conll.with_options(conll.FORMAT, rules, arcs)).text
    return [[(word["head"], word["deprel"]) for word in sentence] for sentence in conllu.parse(text)]


def with_heads(tree, heads):
    pairs = ((("head", str(head)), ("deprel", "given")) if head is not None else () for head in heads)
    return tree._replace(tokens=tuple(token._replace(extra=next(pairs)) for token in tree.tokens))


def test_a_function_tells_the_head_before_a_rule_does():
    rules = read_head_rules("S left VP\nVP left V\nNP right N", "rules")
    tree = penn("(S (NP-su (D the) (N dog)) (VP (V has) (V-hd barked)) (. .))")
    assert written([tree], rules) == [[(2, "dep"), (4, "su"), (4, "dep"), (0, "root"), (4, "punct")]]
    assert dependencies(tree, rules).unruled == []
    assert "Give head rules" in " ".join(map(str, render([tree], "conllu").losses))


def test_each_word_depends_on_the_head_of_the_lowest_phrase_that_it_does_not_head():
    random, rules = Random(1), read_head_rules("A left\nB right", "rules")
    for _ in range(300):
        tree = random_tree(random, "abcdefg"[: random.randint(1, 7)], functions=("f", "g", "hd"))
        spans, heads = tree.spans(), dependencies(tree, rules).heads
        words = {}
        for node in tree.nodes:  # A phrase is made after its children.
            below = [
                (at, token.function, at) for at, token in enumerate(tree.tokens) if token.parent == node.id
            ]
            below += [(min(spans[n.id]), n.function, words[n.id]) for n in tree.nodes if n.parent == node.id]
            marked = [word for _, function, word in sorted(below) if function == "hd"]
            words[node.id] = marked[0] if marked else sorted(below)[-(node.category == "B")][2]
        for at, head in enumerate(heads):
            around = [words[n.id] for n in tree.nodes if at in spans[n.id] and words[n.id] != at]
            assert head == around[0] if around else head == -1 or heads[head] == -1


@pytest.mark.parametrize("arcs", conll_arcs.ARCS)
def test_each_sentence_is_one_rooted_tree_whatever_arcs_its_words_have(arcs):
    random, trees = Random(2), []
    while len(trees) < 200:
        words = random.choices("ab,.", k=random.randint(1, 7))
        heads = [random.choice([None, *range(len(words) + 2)]) for _ in words]
        if (tree := random_tree(random, words)).nodes:
            trees.append(with_heads(tree, heads))
    for sentence in written(trees, arcs=arcs):
        reached = {0}
        for _ in sentence:
            reached |= {number for number, (head, _) in enumerate(sentence, 1) if head in reached}
        assert len(reached) == len(sentence) + 1 and [head for head, _ in sentence].count(0) == 1


def test_given_arcs_stay_and_the_file_says_which_are_derived():
    tree = with_heads(penn("(S (N-su dogs) (V-hd do) (V-vc bark))"), [3, None, 0])
    assert written([tree]) == [[(3, "given"), (3, "dep"), (0, "given")]]
    assert written([tree], arcs="derived") == [[(2, "su"), (0, "root"), (2, "vc")]]
    (back,) = Reading(render([tree], "conllu").text.encode(), "a.conllu")
    tokens = conll_arcs.without_derived(back).tokens
    assert [dict(token.extra).get("head") for token in tokens] == ["3", None, "0"]


def test_an_arc_that_came_as_derived_and_was_corrected_stays():
    tree = with_heads(penn("(S (N-su dogs) (V-hd do) (V-vc bark))"), [3, 0, 2])
    assert written([tree._replace(meta=(("derived_arcs", "all"),))])[0][0] == (3, "given")


def test_latex_finds_a_head_by_its_number_after_a_word_has_gone():
    rows = (("a", "2", "3"), ("b", "3", "0"), ("c", "4", "3"))
    tree = Tree(tuple(Token(form, extra=(("id", id), ("head", head))) for form, id, head in rows))
    arcs = re.findall(r"wt(\d)\.south.*wt(\d)\.south", render([tree], "latex").text)
    assert sorted(arcs) == [("1", "0"), ("1", "1"), ("1", "2")]


def test_edits_leave_a_file_valid_and_its_losses_say_what_was_changed():
    rows = (
        "1 Bush _ N NNP _ 2 nsubj _ _",
        "2 won _ V VBD _ 0 root _ SpaceAfter=No",
        "3 . _ P . _ 2 punct _ _",
    )
    text = "# text = Bush won.\n" + "".join("\t".join(row.split()) + "\n" for row in rows)
    (tree,) = Reading(text.encode(), "one.conllu")
    first, *rest = (token._replace(parent=1) for token in tree.tokens)
    first = first._replace(extra=(("id", "1"), ("xpos", "NNP NNP"), ("head", "0")))
    rest[0] = rest[0]._replace(function="hd")
    written, losses = render([tree._replace(tokens=(first, *rest), nodes=(Node(1, "S"),))], "conllu")
    (sentence,) = conllu.parse(written)
    assert [(word["xpos"], word["head"]) for word in sentence] == [("NNP_NNP", 2), ("VBD", 0), (".", 2)]
    said = " ".join(map(str, losses))
    assert "second root" in said and "are changed (xpos, head)" in said
    assert [loss.what for loss in losses if "left out" in loss.what] == ["Phrases are left out"]
