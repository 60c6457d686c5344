import random
from collections import Counter

from tests.support.drafts import built, random_tree

from treegloss.trees.scheme.precedents import Analysis, Subject, code, observations, unbracketed
from treegloss.trees.scheme.usage import Usage
from treegloss.trees.tree import Gap


def test_what_one_tree_is_a_precedent_for():
    tree = built("The/D/det man/N/hd", ("su:NP", [0, 1]), ("hd:Nom", [0, 1]))
    seen = {observation[:2] for observation in observations(tree)}
    assert (Subject("word", "the"), Analysis("D", "det", "Nom")) in seen
    assert (Subject("tag", "D [N] #"), Analysis("N", "hd", "Nom")) in seen
    assert (Subject("phrase", "the man"), Analysis("NP › Nom", "su", "det:D hd:N")) in seen
    assert (Subject("children", "D N"), Analysis("Nom", "", "det:D hd:N")) in seen
    usage = Usage.from_trees({1: tree})
    assert (usage.stacked("NP", "Nom"), usage.stacked("Nom", "NP")) == (1, 0)


def test_punctuation_makes_no_difference_wherever_it_hangs():
    plain = built("a/x b/y", ("P", [0, 1]))
    inside, outside = (built("a/x ;/p b/y !/p", ("P", span)) for span in ([0, 1, 2, 3], [0, 2]))
    of_nodes = [{o[:2] for o in observations(tree) if o.ref == "n1"} for tree in (plain, inside, outside)]
    assert of_nodes[0] == of_nodes[1] == of_nodes[2]
    (tally,) = Usage.from_trees({1: inside, 2: outside}).precedents.find(
        Subject("phrase", "a b"), 3, ["a", "b"]
    )
    assert tally.times == 2


def test_the_functions_of_gaps_are_ranked_by_their_parent():
    gaps = tuple(
        Gap(id, 1, function=name, parent=1) for id, name in enumerate(["obj", "mod", "obj", "obj"], 2)
    )
    usage = Usage.from_trees({1: built("a/V/hd", ("VP", [0]), gaps=gaps)})
    assert (usage.gap_functions("VP"), usage.gap_functions("S")) == ([("obj", 0.75), ("mod", 0.25)], [])


def test_an_empty_index_finds_nothing():
    usage = Usage.from_arrays(Usage.from_trees({}).arrays())
    assert usage.precedents.find(Subject("phrase", "a b"), 3, ["a", "b"]) == []


def test_the_index_counts_as_a_scan_does_while_trees_come_and_go():
    rng = random.Random(3)
    trees = {key: random_tree(rng) for key in range(1, 40)}
    usage = Usage.from_trees(trees)
    for key in range(40, 70):
        trees[key] = random_tree(rng)
        usage.learn(key, trees[key])
        gone = rng.choice(list(trees))
        usage.forget(gone, trees.pop(gone))
        if key == 55:
            usage = Usage.from_arrays(usage.arrays())
    assert usage.facts == Usage.from_trees(trees).facts

    seen = [(key, observation) for key, tree in trees.items() for observation in observations(tree)]
    for subject in {observation.subject for _, observation in seen}:
        row = subject.text.split() if subject.kind == "phrase" and "…" not in subject.text else []
        cases = [(code(*o[:2]), key) for key, o in seen if o.subject == subject]
        cases += [(None, key) for key, tree in trees.items() if row for _ in unbracketed(tree, row)]
        tallies = usage.precedents.find(subject, 3, row)
        assert {tally.code: tally.times for tally in tallies} == Counter(found for found, _ in cases)
        assert [tally.times for tally in tallies] == sorted((t.times for t in tallies), reverse=True)
        for tally in tallies:
            assert tally.trees == sorted({key for found, key in cases if found == tally.code})[::-1][:3]
