"""Secondary edges, the nodes that only hold a trace, and the links that a person has settled."""

import json
from collections import Counter

import pytest
from tests.support import seed_trees
from tests.support.linked import controlled, linked_trees
from tests.support.shared import shared_trees

from treegloss.evaluation.measures.link_marks import count_marks, marked_shares
from treegloss.formats.trees.brackets.textview import from_text, to_text
from treegloss.parser import Parser
from treegloss.parser.completion.linking import Linker, LinkRating
from treegloss.parser.completion.secondary_edges import MAX_APART
from treegloss.trees.comparison.scoring import score
from treegloss.trees.constraints import Blocked, Constraints, Required
from treegloss.trees.links import NO_LINKS, Edge, End, Links
from treegloss.trees.parts import parts, without_links
from treegloss.trees.tree import SecondaryEdge

GOLD = controlled("Eve", "tries", "sing")
BARE = without_links(GOLD)
FRONTED = "(S (W-Pre@x {}) (S-Head (N-Subj we) (VP-Head (VP-Head (V-Head {}) (N-Obj it)) (GAP-Mod@x []))))"


@pytest.fixture(scope="module")
def linker():
    return Linker.train([*linked_trees(), *(from_text(FRONTED.format("why", verb)) for verb in "abcefg")])


def test_the_governor_decides_which_part_is_shared(linker):
    for gold in GOLD, controlled("Eve", "asks", "sing", "Bob"), controlled("Eve", "promises", "sing", "Bob"):
        assert linker.complete(without_links(gold)) == gold


def test_a_treebank_without_edges_has_no_model_of_them():
    linker = Linker.train(trees := seed_trees(5))
    assert (linker.arrays(), linker.to_json()) == ({}, Linker().to_json())
    assert linker.complete(trees[0]) is trees[0]


def test_a_parser_learns_edges_online_and_keeps_them_in_its_snapshot():
    parser = Parser.train(dict(enumerate(seed_trees(5))))
    for key, tree in enumerate(linked_trees(), 100):
        parser.learn(key, tree)
    copy = Parser.from_arrays({name: array.copy() for name, array in parser.arrays().items()})
    for one in parser, copy:
        one.learn(200, controlled("Bob", "tries", "win"))
    parses = [one.parse(GOLD.words, Constraints.fixing(BARE)) for one in (parser, copy)]
    assert parses[0].tree.canonical() == GOLD.canonical()
    assert parses[0].ratings(parses[0].tree).links == parses[1].ratings(parses[1].tree).links != []
    for key in range(100, 201):
        parser.forget(key)
    assert not parser.parse(GOLD.words, Constraints.fixing(BARE)).tree.secondary


def test_no_guess_closes_a_circle():
    bare = from_text("(S (A-left (X-head a)) (B-right (Y-head b)))")
    a, b = (f"n{node.id}" for node in bare.nodes if node.function)
    there, back = SecondaryEdge(a, b, "f"), SecondaryEdge(b, a, "f")
    linker = Linker.train([bare._replace(secondary=(there, back))] * 5)
    assert len(linker.complete(bare).secondary) == 1
    for edge in there, back:
        links = Links.giving(bare, (), [edge])
        assert linker.complete(bare, Constraints(links=links)).secondary == (edge,)


def test_in_a_long_list_only_near_members_are_tried():
    def listed(length):
        return from_text(f"(LIST (S-cnj (N-subj a) (V-head b)) {'(S-cnj (V-head b)) ' * length})")

    short = listed(1)
    shared = short._replace(secondary=(SecondaryEdge("t0", f"n{short.tokens[2].parent}", "subj"),))
    assert len(Linker.train([shared] * 9).complete(listed(100)).secondary) == MAX_APART


def test_a_removed_edge_stays_away_when_its_parent_gains_a_word(linker):
    links = Links(removed=(Edge(End(frozenset({0})), End(frozenset({3}))),))
    assert not linker.complete(BARE, Constraints(links=links)).secondary
    assert links.hold_in(BARE) and not links.hold_in(GOLD) and not linker.ratings(BARE, links)


def test_a_given_edge_stays_and_is_not_rated(linker):
    edges = (GOLD.secondary[0]._replace(function="mine"),)
    links = Links.giving(GOLD, (), edges)
    tree = linker.complete(BARE, Constraints(links=links))
    assert tree.secondary == edges and links.hold_in(tree) and not links.hold_in(GOLD)
    assert not linker.ratings(tree, links)


def test_a_likely_edge_that_is_left_out_is_rated_and_so_is_an_unlikely_one(linker):
    odd = SecondaryEdge("t1", GOLD.secondary[0].parent, "subj")
    rated = {one.edge: one for one in linker.ratings(BARE._replace(secondary=(odd,)), NO_LINKS)}
    assert [(rated[edge].is_present, rated[edge].is_uncertain) for edge in (odd, *GOLD.secondary)] == [
        (True, True),
        (False, True),
    ]


def test_a_node_that_only_holds_a_trace_comes_back_unless_it_is_ruled_out(linker):
    flat = from_text("(S (W-Pre why) (S-Head (N-Subj we) (VP-Head (V-Head d) (N-Obj it))))")
    assert to_text(linker.complete(flat).check()) == to_text(from_text(FRONTED.format("why", "d")))
    phrase = frozenset({2, 3})
    for constraints in (
        Constraints((Required(phrase),), (Blocked(phrase),)),
        Constraints.fixing(flat),
        Constraints(links=Links(vacant=frozenset({4}))),
    ):
        tree = linker.complete(flat, constraints)
        assert len(tree.nodes) == len(flat.nodes) and constraints.hold_in(tree)


def test_a_fronted_word_that_was_taken_for_the_subject_gets_its_trace():
    text = "(S (W-Pre@x who) (S-Head (GAP-Subj@x []) (VP-Head (V-Head {}))))"
    linker = Linker.train([from_text(text.format(verb)) for verb in "abc"])
    tree = linker.complete(from_text("(S (W-Subj who) (VP-Head (V-Head d)))"))
    assert to_text(tree) == to_text(from_text(text.format("d")))


def test_an_antecedent_that_was_given_a_trace_gets_no_other(linker):
    mine = from_text("(S (W-Pre@k why) (S-Head (GAP-Mod@k []) (N-Subj we) (VP-Head (V-Head d) (N-Obj it))))")
    links = Links.giving(mine, parts(mine), ())
    assert to_text(linker.complete(without_links(mine), Constraints(links=links))) == to_text(mine)


def test_marks_are_counted_on_wrong_and_right_links():
    right, wrong = GOLD.secondary[0], GOLD.secondary[0]._replace(child="t1")
    ratings = [LinkRating("edge", "t1", 0.5, True, wrong), LinkRating("edge", "t0", 0.4, False, right)]
    counts = count_marks(GOLD, BARE._replace(secondary=(wrong,)), ratings)
    counts.update(count_marks(GOLD, GOLD, [LinkRating("edge", "t0", 0.5, True, right)]))
    counts.update(count_marks(BARE, GOLD, [LinkRating("edge", "t0", 0.99, True, right)]))
    assert marked_shares(counts) == {"wrong_marked": 50, "marked_wrong": 50, "offers_right": 100, "marks": 1}
    assert marked_shares(Counter()) is None


def test_dutch_edges():
    treebank = shared_trees("data/treebanks/alpino-train500.export")
    trained = Linker.train(treebank[:300])
    linker = Linker(json.loads(json.dumps(trained.to_json())), trained.arrays())
    found = [linker.complete(without_links(tree)).check() for tree in treebank[300:]]
    assert score(treebank[300:], found)["secondary_f1"] > 75
