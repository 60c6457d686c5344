"""The edits of a file reach a tree, and what the file's format cannot hold stays."""

import random

import pytest
from tests.support.drafts import built, random_tree

from treegloss.formats import Output
from treegloss.trees.carrying import BASIC, carried, facts, forced


def through(tree, format, crossings="raise"):
    with Output([tree], format, crossings, check=False) as output:
        return next(output.read_back())


def renamed(tree):
    return tree._replace(nodes=tuple(n._replace(category=n.category.replace("A", "Z")) for n in tree.nodes))


def test_facts_are_equal_just_if_the_trees_are():
    rng = random.Random(1)
    trees = [random_tree(rng, ["a", "b"], "A", "x", ("",), links=False) for _ in range(60)]
    for first in trees:
        for second in trees:
            assert (facts(first) == facts(second)) == (first.canonical() == second.canonical())


def test_where_the_format_holds_all_the_result_is_the_files_tree():
    rng = random.Random(2)
    for _ in range(200):
        ours = random_tree(rng)
        theirs = random_tree(rng, rng.choice([None, list(ours.words)]))
        held = BASIC | {fact.field for tree in (ours, theirs) for fact in facts(tree)}
        assert facts(carried(ours, ours, theirs, held)) == facts(theirs)


@pytest.mark.parametrize("crossings", ["raise", "split"])
def test_relabelling_in_brackets_keeps_crossings_secondary_edges_and_attributes(crossings):
    words = "what/WP/obj did/V/hd she/N/su see/V/hd"
    ours = built(words, ("S", [0, 1, 2, 3]), ("vc:A", [0, 3]), meta=(("source", "heard"),))
    ours = ours._replace(tokens=tuple(token._replace(lemma="l") for token in ours.tokens))
    seen = through(ours, "penn", crossings)
    assert carried(ours, seen, renamed(seen), BASIC) == renamed(ours)
    assert forced(ours, seen, renamed(seen), BASIC) is None


def test_a_new_bracket_leaves_the_crossing_branch_beside_it():
    words = "what/WP/obj did/V/hd the/D/det cat/N/hd see/V/hd"
    top, crossing = ("S", [0, 1, 2, 3, 4]), ("vc:VP", [0, 4])
    ours, wanted = built(words, top, crossing), built(words, top, crossing, ("su:NP", [2, 3]))
    assert facts(carried(ours, through(ours, "penn"), through(wanted, "penn"), BASIC)) == facts(wanted)
