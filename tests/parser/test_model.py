import subprocess
import sys
from random import Random

import numpy as np
import pytest
from pytest import approx
from tests.support.shared import shared_trees
from tests.support.small_trees import brackets, random_tree

from treegloss.parser import MAX_TOKENS, Parse, Parser
from treegloss.parser.calibration import calibrated
from treegloss.parser.chart.forest import CODE
from treegloss.parser.chart.options import SpanScores
from treegloss.parser.grammar.outline import HEAD, survey
from treegloss.parser.grammar.rules import RULE
from treegloss.parser.inference import Mixing
from treegloss.parser.model import FLAT
from treegloss.parser.sentence import Sentence
from treegloss.trees.comparison.scoring import score
from treegloss.trees.constraints import Constraints, Required
from treegloss.trees.heads import HeadRule
from treegloss.trees.tree import ROOT, Node, Token, Tree

KINDS = ["plain", "guided"]


def scores(parser, trees):
    return score(trees, [parser.parse(tree.words).tree for tree in trees])


def test_suggestions_are_good_and_the_network_does_no_harm(trained, unseen_trees):
    plain, guided = (scores(trained(kind), unseen_trees) for kind in KINDS)
    assert plain["f1"] > 75 and plain["full_f1"] > 65 and plain["disc_f1"] > 30 and plain["lemma"] > 85
    assert guided["corrections"] < plain["corrections"] * 1.1


def test_a_wide_parse_finds_alternatives_where_the_network_is_sure(trained, unseen_trees):
    parser = trained("guided")
    narrow, wide = ([len(parser.parse(t.words, wide=w).nbest()) for t in unseen_trees] for w in (False, True))
    assert min(wide) > min(narrow) and sum(wide) > sum(narrow)


def assert_round_trip(parser, tree):
    """The chart binarises as the treebank does, and unfolds the result to the same tree."""
    sentence = Sentence(tree.words, Constraints.fixing(tree), parser.grammar, parser.punctuation)
    assembler = parser.analyse(sentence, SpanScores(sentence.tag_scores[sentence.content]), Mixing(), FLAT)
    assert Parse(assembler, parser.linker, None).tree.canonical()[:2] == tree.canonical()[:2]
    if list(sentence.content) == parser.punctuation.content(tree):
        rules = parser.grammar.count(parser.outline(tree), 0)[:, RULE]
        assert sorted(assembler.inference.forest.edges[:, CODE]) == sorted(rules)


def test_binarisation_round_trips():
    random = Random(0)
    trees = [
        random_tree(random, random.choices("abc", k=random.randint(1, 90)), crossing=0.4) for _ in range(60)
    ]
    parser = Parser.train(dict(enumerate(trees[:6])))
    for tree in trees:
        assert_round_trip(parser, tree)


@pytest.mark.slow
def test_alpino_trees_round_trip():
    parts = "dev", "novel"
    trees = [tree for part in parts for tree in shared_trees(f"data/treebanks/alpino-{part}.export")]
    parser = Parser.train(dict(enumerate(trees[:100])))
    for tree in trees:
        parser.outline(tree)  # so that the labels have numbers
        assert_round_trip(parser, tree)


def head_tags(parser, tree):
    shape = parser.outline(tree)
    info = survey(shape.labels, shape.parents, len(shape.content), parser.grammar.ranks)
    return tree.tokens[info[shape.elements[1], HEAD]].form


def test_heads_follow_the_functions_or_a_file_of_rules():
    tokens = Token("a", "D", "det", 1), Token("b", "N", "mod", 1), Token("c", "N", "core", 1)
    trees = dict(enumerate(Tree(tokens[start:], (Node(1, "np"),)) for start in (0, 1, 2)))
    assert head_tags(Parser.train(trees), trees[0]) == "c"
    assert (
        head_tags(Parser.train(trees, {"NP": [HeadRule(frozenset("N"), from_right=False)]}), trees[0]) == "b"
    )


@pytest.mark.parametrize("parent", [ROOT, 1, 2, 3])
def test_punctuation_hangs_where_the_treebank_puts_it(parent):
    def tree(noun):
        tokens = Token(noun, "N", "", 2), Token(",", "$,", "p", parent), Token("go", "V", "", 3)
        return Tree(tokens, (Node(1, "S"), Node(2, "NP", "", 1), Node(3, "VP", "", 1)))

    parser = Parser.train(dict(enumerate(map(tree, ["Ann", "Bo", "Cy"]))))
    assert parser.parse(["Di", ",", "go"]).tree.canonical() == tree("Di").canonical()


def test_partial_parses_cover_a_sentence_that_has_no_full_one():
    def clause(noun):
        tokens = Token("the", "D", "", 2), Token(noun, "N", "", 2), Token("sleeps", "V", "", 1)
        return Tree(tokens, (Node(1, "S"), Node(2, "NP", "", 1)))

    cry = Tree((Token("oh", "I", "", 1), Token("dear", "A", "", 1)), (Node(1, "CRY"),))
    parser = Parser.train(dict(enumerate([*map(clause, ["cat", "dog", "owl"] * 3), cry, cry])))
    tree = parser.parse(["oh", "dear", "the", "cat", "sleeps", "oh", "dear"]).tree
    tops = sorted((sorted(tree.spans()[n.id]), n.category) for n in tree.nodes if n.parent == ROOT)
    assert tops == [([0, 1], "CRY"), ([2, 3, 4], "S"), ([5, 6], "CRY")]


@pytest.mark.parametrize("kind", KINDS)
def test_odd_sentences_get_a_tree(trained, demo_trees, kind):
    parser, text = trained(kind), [word for tree in demo_trees for word in tree.words]
    hostile = [
        "(",
        "walk(ed)",
        ":)",
        "-LRB-",
        "%%",
        "#501",
        "and/or",
        "1/2",
        "<b>",
        "“",
        "🌳",
        "in spite",
        "\ud800",
    ]
    for words in ["."], [",", "."], hostile, ["qq", "ww", "zz"] * 5, text[:150], text[:MAX_TOKENS]:
        parse = parser.parse(words)
        assert parse.tree.check().words == tuple(words)
        assert len(parse.ratings(parse.tree).tokens) == len(words)
    assert len(parse.tree.nodes) > 50


def test_past_the_limit_the_tree_is_flat_but_holds_locks_and_can_be_learned(trained):
    parser, words = trained("guided"), ["word"] * 2000
    tree = parser.parse(words, Constraints((Required(frozenset([3, 900]), "NP"),))).tree
    assert [(tree.spans()[node.id], node.category) for node in tree.nodes] == [({3, 900}, "NP")]
    parser.learn(-1, tree)
    assert parser.parse(words).tree == tree
    parser.forget(-1)


@pytest.mark.parametrize("kind", KINDS)
def test_an_accepted_sentence_gets_its_tree_again_until_it_is_withdrawn(trained, kind):
    parser = trained(kind)
    tree = random_tree(
        Random(5), ["she", "gave", "the", "old", "dog", "a", "bone", "."], ["ROOT", "Clause_rel", "$("]
    )
    before = parser.parse(tree.words).tree
    parser.learn(1000, tree)
    parse = parser.parse(tree.words)
    assert parse.tree == parse.nbest()[0].tree == tree
    assert all(rating.probability >= 0.9 for rating in parse.ratings(tree).nodes.values())
    other = Constraints((Required(frozenset([0, 1]), "X"),))
    assert other.hold_in(parser.parse(tree.words, other).tree)
    parser.forget(1000)
    after = parser.parse(tree.words).tree
    assert brackets(after) != brackets(tree)
    assert kind == "guided" or brackets(after) == brackets(before)  # a network keeps a trace until its refit


@pytest.mark.parametrize("kind", ["empty", *KINDS])
def test_a_new_construction_with_new_labels_is_learned(trained, kind):
    def idiom(noun):
        tokens = Token("ergo", "LAT", "lead", 2), Token(noun, "X", "core", 1), Token("sum", "LAT", "tail", 2)
        return Tree(tokens, (Node(1, "MOTTO"), Node(2, "FRAME", "frame", 1)))

    parser = trained(kind)
    for key, noun in enumerate(["cogito", "amo", "rideo"][: 1 if kind == "empty" else 3], 1000):
        parser.learn(key, idiom(noun))
    assert brackets(parser.parse(["ergo", "dubito", "sum"]).tree) == brackets(idiom("dubito"))


def test_without_a_seed_trees_are_flat_and_then_improve(trained, demo_trees):
    parser = trained("empty")
    assert parser.parse(["a", "b", "."]).tree == Tree.flat(["a", "b", "."])
    assert not parser.wants_refit
    for key, tree in enumerate(demo_trees[::4]):
        parser.learn(key, tree)
    assert parser.wants_refit
    assert scores(parser, demo_trees[1::4])["f1"] > 50


@pytest.mark.parametrize("kind", KINDS)
def test_a_mapped_snapshot_goes_on_exactly_as_the_parser_does(trained, unseen_trees, tmp_path, kind):
    parser = trained(kind)
    parser.learn(1000, unseen_trees[0])
    for name, array in parser.arrays().items():
        np.save(tmp_path / f"{name}.npy", array, allow_pickle=False)
    copy = Parser.from_arrays({path.stem: np.load(path, mmap_mode="c") for path in tmp_path.iterdir()})
    parser.parse(
        ["Suggesting", "changes", "nothing"], Constraints((Required(frozenset([1]), "NEW", "new"),))
    ).nbest()
    for each in parser, copy:
        for key, tree in enumerate(unseen_trees[1:6], 1001):
            each.learn(key, tree)
        each.forget(1)
    for tree in unseen_trees[6:16]:
        assert copy.parse(tree.words).nbest(10) == parser.parse(tree.words).nbest(10)


def test_preparing_a_step_changes_nothing_now_or_later(trained, unseen_trees):
    eager, lazy, words = trained("guided"), trained("guided"), unseen_trees[9].words
    for key, tree in enumerate(unseen_trees[:4], 1000):
        for each in eager, lazy:
            each.learn(key, tree)
        with eager.counting([Tree((Token("zib", "ZIB", "zab", 1),), (Node(1, "ZOB"),))]):
            eager.parse(unseen_trees[key - 999].words)
        eager.prepare()
        if key == 1001:
            for each in eager, lazy:
                each.forget(1000)
        assert eager.parse(words).nbest(5) == lazy.parse(words).nbest(5)
    ours, theirs = eager.arrays(), lazy.arrays()
    assert all(np.array_equal(ours[name], theirs[name]) for name in ours if name.startswith("built-in"))


def test_the_network_learns_a_tree_when_the_next_comes_unless_it_is_withdrawn(trained, demo_trees):
    parser = trained("guided")

    def weights():
        return parser.arrays()["built-in.member0.w_spans"].tolist()

    before = weights()
    parser.learn(1000, demo_trees[1])
    parser.forget(1000)
    parser.learn(1001, demo_trees[2])
    assert weights() == before
    parser.learn(1002, demo_trees[3])
    assert weights() != before


def test_confidence_falls_where_accepted_trees_differ_from_the_suggestions(trained, unseen_trees):
    parser = trained("guided")
    before = parser._networks["built-in"].mixing[-3:]
    for key, tree in enumerate(unseen_trees[:8], 1000):
        parser.learn(key, tree._replace(nodes=tuple(node._replace(category="NP") for node in tree.nodes)))
    after = parser._networks["built-in"].mixing[-3:]
    sure = np.array([0.9]), np.array([2.0])
    assert calibrated(*sure, after) < calibrated(*sure, before) - 0.05


def test_a_corrected_tree_says_nothing_of_how_sure_the_network_may_be(trained, demo_trees):
    parser = trained("guided")
    before = parser._networks["built-in"].mixing
    parser.forget(1)
    restarted = Parser.from_arrays({name: np.array(array) for name, array in parser.arrays().items()})
    for each in parser, restarted:
        each.learn(1000, demo_trees[1])
        assert each._networks["built-in"].mixing == before


@pytest.mark.parametrize("kind", KINDS)
def test_ratings_rank_the_alternatives_and_tell_right_from_wrong(trained, unseen_trees, kind):
    parser, right, wrong = trained(kind), [], []
    for gold in unseen_trees:
        parse = parser.parse(gold.words)
        ratings, spans = parse.ratings(parse.tree), parse.tree.spans()
        for node in parse.tree.nodes:
            is_right = ((spans[node.id], node.category), 1) in brackets(gold)[0]
            (right if is_right else wrong).append(ratings.nodes[node.id].probability)
        for rating in [*ratings.nodes.values(), *ratings.tokens]:
            for ranked in rating.labels, rating.functions:
                values = [p for _, p in ranked]
                assert values == sorted(values, reverse=True) and sum(values) == approx(1, abs=0.01)
    assert np.mean(right) > np.mean(wrong) + 0.1


AFTER_WARMING_UP = """
import gc
from numba.core.dispatcher import Dispatcher
from treegloss.demo import SEED
from treegloss.formats import read_file
from treegloss.parser import Parser, warm_up
from treegloss.trees.constraints import Constraints

def compiled():
    return {(k, s) for k in gc.get_objects() if isinstance(k, Dispatcher) for s in k.signatures}

warm_up()
before = compiled()
*seed, other = list(read_file(SEED))[:22]
parser = Parser.train(dict(enumerate(seed)))
for _ in range(2):
    for words in other.words, ["."], ["x"] * 300:
        parse = parser.parse(words, Constraints.fixing(parser.parse(words).tree))
        parse.nbest(), parse.ratings(parse.tree), parser.fragments(parse.tree)
        parser.learn(99, parse.tree)
    parser.learn(100, seed[0]), parser.learn(101, seed[1]), parser.parse(other.words, wide=True)
    parser.networks or parser.train_guide()
    parser = Parser.from_arrays(parser.arrays())
assert compiled() == before, compiled() - before
"""


def test_nothing_is_compiled_after_warming_up():
    """In a process of its own, where no other test has compiled anything."""
    subprocess.run([sys.executable, "-c", AFTER_WARMING_UP], check=True)
