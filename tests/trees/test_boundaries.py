import random
from collections import Counter

import pytest
from tests.support.drafts import built, random_draft, random_tree

from treegloss.errors import UserError
from treegloss.formats.trees.brackets.textview import from_text
from treegloss.tiers.declaration import Tier
from treegloss.tiers.editing import Edit
from treegloss.tiers.staleness import marked, stale_names, watched
from treegloss.trees.editing.boundaries import join, split
from treegloss.trees.editing.drafts import Draft, Mark
from treegloss.trees.flaws import added, flaws
from treegloss.trees.parts import parts
from treegloss.trees.tiers import TIERED
from treegloss.trees.tree import ROOT, Gap, SecondaryEdge

TWO = built("it rains we stay", ("U", [0, 1, 2, 3]), ("dp:S", [0, 1]), ("dp:S", [2, 3]), id="7")


def test_a_node_that_only_joined_the_sentences_goes():
    first, second = split(Draft(TWO).locked(), 2)
    assert first.tree.canonical() == built("it rains", ("S", [0, 1]), id="7.1")
    assert second.tree.canonical() == built("we stay", ("S", [0, 1]), id="7.2")
    assert second.has("n3", "category") and second.has("t0", "pos")


def test_a_cut_node_stays_on_both_sides_unlocked():
    first, second = split(Draft(built("a b c d", ("S", [0, 1, 2, 3]))).locked(), 2)
    for half in first, second:
        assert [node.category for node in half.tree.nodes] == ["S"]
        assert "n1" not in half.locks and not half.has("t0", "parent")


def test_a_gap_at_the_boundary_follows_its_parent():
    tree = TWO._replace(gaps=(Gap(8, 2, parent=2), Gap(9, 2, parent=3)))
    first, second = split(Draft(tree), 2)
    assert first.tree.gaps == (Gap(8, 2, parent=2),)
    assert second.tree.gaps == (Gap(9, 0, parent=3),)


def test_marks_move_with_their_tokens():
    blocked = (Mark(frozenset({3}), "N", "pos"), Mark(frozenset({1, 2})))
    first, second = split(Draft(TWO, blocked=blocked), 2)
    assert (first.blocked, second.blocked) == ((), (Mark(frozenset({1}), "N", "pos"),))


def test_the_text_in_the_metadata_is_cut_and_joined_with_the_sentence():
    tree = TWO._replace(meta=(("text", "It rains. “We stay.”"), ("speaker", "A")))
    first, second = split(Draft(tree), 2)
    assert first.tree.meta == (("text", "It rains."), ("speaker", "A"))
    assert second.tree.meta == (("text", "“We stay.”"), ("speaker", "A"))
    whole = join(first, second).tree
    assert (whole.id, whole.meta) == (tree.id, tree.meta)


def test_a_translation_is_stale_in_both_halves_and_whole_again_only_if_neither_has_changed():
    def stale(draft):
        return list(stale_names(TIERED, marked(TIERED, watched((), draft.tree.meta), draft.tree)))

    first, second = split(Draft(TWO._replace(meta=(("translation", "Beides"), ("speaker", "A")))), 2)
    assert stale(first) == stale(second) == ["translation"]
    assert not stale(join(first, second))
    retyped = Edit(Tier("sentence", "translation", ""), "set", "Eins").applied(TIERED, first.tree)
    assert not stale(Draft(retyped))
    assert stale(join(Draft(retyped), second)) == ["translation"]


def test_a_split_that_would_lose_something_is_refused():
    with pytest.raises(UserError, match="secondary edge"):
        split(Draft(TWO._replace(secondary=(SecondaryEdge("t0", "n3"),))), 2)
    for position in 0, 4:
        with pytest.raises(UserError, match="between two"):
            split(Draft(TWO), position)


def test_joining_keeps_the_coindices_of_the_two_apart():
    tree = built("a", ("S", [0]), gaps=(Gap(2, 1, parent=1, coindex="1"),))
    assert [gap.coindex for gap in join(Draft(tree), Draft(tree)).tree.gaps] == ["1", "2"]


def test_an_index_goes_when_the_split_parts_it_and_a_join_renames_all_its_uses():
    tree = from_text("(U (S@1 (N@2 a) (G@2 []) (V b)) (S@=1 (N c)))")
    indices = [[p.coindex for p in parts(half.tree).values() if p.coindex] for half in split(Draft(tree), 2)]
    assert indices == [["2", "2"], []]
    joined = join(Draft(tree), Draft(tree)).tree
    assert sorted(node.coindex for node in joined.nodes if node.coindex) == ["1", "4", "=1", "=4"]


def test_no_split_or_join_adds_a_flaw():
    rng = random.Random(3)
    for _ in range(300):
        one, other = (random_tree(rng, list("abcd"), links=False) for _ in range(2))
        for half in split(Draft(one), rng.randint(1, 3)):
            assert added(half.tree, [one]) == added(half.sentence(), [one]) == []
        assert len(flaws(join(Draft(one), Draft(other)).tree)) == len(flaws(one)) + len(flaws(other))


def test_any_split_keeps_every_token_and_gap_and_every_node_on_one_side():
    rng = random.Random(1)
    for _ in range(300):
        tree = random_tree(rng, list("abcdef"), links=False)
        position = rng.randint(1, 5)
        halves = split(random_draft(rng, tree), position)
        assert all(Draft.from_json(half.to_json()) == half for half in halves)
        assert halves[0].tree.words + halves[1].tree.words == tree.words
        assert sorted(gap.id for half in halves for gap in half.tree.gaps) == [gap.id for gap in tree.gaps]
        kept = {
            (node.id, node.category, frozenset(token + start for token in half.tree.spans()[node.id]))
            for half, start in zip(halves, (0, position), strict=True)
            for node in half.tree.nodes
        }
        for node in tree.nodes:
            span = tree.spans()[node.id]
            if len({token < position for token in span}) < 2:
                assert (node.id, node.category, span) in kept


def test_a_split_undoes_a_join():
    def analysis(tree):
        """Joining may rename co-indices, and a gap under the root belongs to neither sentence."""
        tree = tree.canonical()
        shared = Counter(part.coindex for part in parts(tree).values())
        return [part._replace(coindex=shared[part.coindex]) for part in parts(tree).values()], tree.secondary

    rng = random.Random(2)
    tried = 0
    while tried < 200:
        trees = [random_tree(rng) for _ in range(2)]
        at_root = [p for t in trees for p in t.gaps if p.parent == ROOT]
        at_root += [n for t in trees for n in t.nodes if n.parent == ROOT and not t.spans()[n.id]]
        if not at_root:
            tried += 1
            whole = join(*(random_draft(rng, tree) for tree in trees))
            assert Draft.from_json(whole.to_json()) == whole
            halves = split(whole, len(trees[0].tokens))
            assert [analysis(half.tree) for half in halves] == [analysis(tree) for tree in trees]


def test_joining_keeps_metadata_that_only_one_has_or_that_repeat():
    first = built("a", meta=(("note", "1"), ("note", "2")))
    second = built("b", meta=(("note", "3"), ("speaker", "B")))
    assert join(Draft(first), Draft(second)).tree.meta == first.meta + second.meta
