"""Re-prediction by the real parser, on seeded random drafts."""

import random
from dataclasses import replace

import pytest
from tests.support.drafts import built, random_draft, random_tree
from tests.support.linked import controlled, linked_trees

from treegloss.formats.trees.brackets.textview import from_text, to_text
from treegloss.parser import Parser
from treegloss.server.learning.interface import Live
from treegloss.server.learning.trees import TreeModel
from treegloss.server.workspace.trees.prediction import choices, picked, rated, repredicted
from treegloss.trees.comparison.merging import TreeMerger
from treegloss.trees.constraints import Conflict
from treegloss.trees.editing.boundaries import join, split
from treegloss.trees.editing.drafts import Draft, Mark
from treegloss.trees.editing.retyping import retyped
from treegloss.trees.flaws import added
from treegloss.trees.parts import children, descendants, parts, without_gaps
from treegloss.trees.scheme.usage import Usage
from treegloss.trees.tree import ROOT, SecondaryEdge, Tree


@pytest.fixture(scope="module", params=[0, 60], ids=["no seed", "seed"])
def live(request):
    rng = random.Random(7)
    words = ["a", "b", "c", ",", "."]
    trees = {
        key + 1: random_tree(rng, rng.choices(words, k=rng.randint(1, 7))) for key in range(request.param)
    }
    return Live(TreeModel(Parser.train(trees), Usage.from_trees(trees)), None, "1.0")


def drafts(seed, count):
    rng = random.Random(seed)
    for _ in range(count):
        words = rng.choices(["a", "b", "c", "unknown", ",", "."], k=rng.randint(1, 7))
        yield rng, random_draft(rng, random_tree(rng, words, categories="ABCZ", tags="xyzq"))


def assert_work_is_kept(draft, new):
    old, tree = draft.tree, new.tree.check()
    before, after, old_spans, spans = parts(old), parts(tree), old.spans(), tree.spans()
    assert (new.locks, new.required, new.blocked) == (draft.locks, draft.required, draft.blocked)
    assert (tree.words, tree.id, tree.meta) == (old.words, old.id, old.meta)
    assert set(old.secondary) <= set(tree.secondary) and not added(tree, [old])
    assert all(after[ref].extra == part.extra for ref, part in before.items() if part.extra)
    for node in tree.nodes:
        assert spans[node.id] == old_spans.get(node.id, spans[node.id])
    for ref, locks in draft.locks.items():
        for name in locks - {"span", "gap"} - ({"parent"} if draft.required else set()):
            assert getattr(after[ref], name) == getattr(before[ref], name)
        if "gap" in locks:
            assert after[ref] == before[ref]
        if locks & {"gap", "coindex"} and (index := before[ref].coindex):
            assert all(after[other].coindex == index for other in before if before[other].coindex == index)


def test_reprediction_never_undoes_the_annotators_work(live):
    changes = 0
    for _, draft in drafts(1, 200):
        result = repredicted(live, draft)
        assert_work_is_kept(draft, result.draft)
        assert {f"t{position}" for position in range(len(draft.tree.tokens))} <= result.ratings.keys()
        changes += result.draft != draft
    assert changes > 100


def test_a_fully_locked_draft_comes_back_exactly(live):
    for _, draft in drafts(2, 100):
        assert repredicted(live, draft.locked()).draft == draft.locked()


def test_the_runner_up_of_a_node_is_not_its_neighbour_in_a_chain(live):
    draft = Draft(built("a b", ("A", [0, 1]), ("B", [0, 1]))).locked()
    assert "B" not in dict(rated(live, draft).ratings["n1"].labels)


def test_marks_hold_or_are_named_as_a_conflict(live):
    conflicts = 0
    for rng, draft in drafts(3, 150):
        positions = range(len(draft.tree.tokens))
        wanted, unwanted = (
            frozenset(rng.sample(positions, rng.randint(1, len(positions)))) for _ in range(2)
        )
        required, blocked = Mark(wanted, rng.choice("ABZ")), Mark(unwanted, rng.choice("ABC"))
        draft = replace(draft, required=(required,), blocked=(blocked,))
        assert rated(live, draft).draft == draft
        try:
            new = repredicted(live, draft).draft
        except Conflict as conflict:
            assert {wanted, unwanted} & set(conflict.spans)
            conflicts += 1
            continue
        assert_work_is_kept(draft, new)
        nodes = {Mark(new.tree.spans()[node.id], node.category) for node in new.tree.nodes}
        assert required in nodes and blocked not in nodes
    assert 0 < conflicts < 75


def test_every_candidate_keeps_the_locks_and_stays_itself_when_picked(live):
    for rng, draft in drafts(4, 40):
        candidates, released = choices(live, draft, ROOT, 5)
        assert len({candidate.tree.canonical() for candidate in candidates}) == len(candidates)
        for candidate in [] if released else candidates:
            assert_work_is_kept(draft, draft.with_tree(candidate.tree))
        tree = rng.choice(candidates).tree
        chosen = picked(live, draft, tree, ROOT)
        assert chosen == chosen.locked() and set(tree.gaps) <= set(chosen.tree.gaps)
        assert without_gaps(chosen.tree).nodes == without_gaps(tree).nodes


def test_reparsing_a_subtree_leaves_the_rest_alone(live):
    tried = 0
    for rng, draft in drafts(5, 50):
        spans = draft.tree.spans()
        if tops := [node.id for node in draft.tree.nodes if spans[node.id]]:
            top, tried = rng.choice(tops), tried + 1

            def outside(tree, top=top):
                inside = descendants(children(tree), [f"n{top}"])
                return {ref: part for ref, part in parts(tree).items() if ref not in inside}

            candidates, _ = choices(live, draft, top, 5, release=True)
            chosen = picked(live, draft, candidates[-1].tree, top)
            for tree in [chosen.tree, *(candidate.tree for candidate in candidates)]:
                assert outside(tree) == outside(draft.tree) and tree.spans()[top] == spans[top]
            assert all(chosen.locks.get(ref) == draft.locks.get(ref) for ref in outside(draft.tree))
            assert Draft.from_json(chosen.to_json()) == chosen
    assert tried > 20


def test_a_block_that_the_rest_still_breaks_does_not_stop_a_subtree(live):
    tree = built("a/x b/y c/z", ("A", [0, 1, 2]), ("B", [1, 2]), ("C", [1, 2]))
    blocked = Mark(frozenset({0}), "x", "pos"), Mark(frozenset({1, 2}), "B"), Mark(frozenset({1}), "y", "pos")
    candidates, _ = choices(live, Draft(tree, blocked=blocked), 3, 5)
    assert {(c.tree.tokens[0].pos, c.tree.tokens[1].pos == "y") for c in candidates} == {("x", False)}


def test_a_picked_tree_gets_the_lemmas_of_the_suggestion(live):
    suggested = repredicted(live, Draft(built("a b c"))).draft
    candidates, _ = choices(live, suggested, ROOT, 1)
    assert picked(live, suggested, candidates[0].tree, ROOT).tree.tokens == suggested.tree.tokens


@pytest.fixture(scope="module")
def linking():
    trees = dict(enumerate(linked_trees(), 1))
    return Live(TreeModel(Parser.train(trees), Usage.from_trees(trees)), None, "1.0")


def test_a_guessed_edge_follows_the_structure_and_a_given_one_holds_it(linking):
    draft = repredicted(linking, Draft.given(Tree.flat(["Ann", "tries", "to", "sing"]))).draft
    ((child, parent, function),) = draft.tree.secondary
    assert (child, function, draft.guessed) == ("t0", "subj", {(child, parent)})
    assert Draft.from_json(draft.to_json()) == draft == repredicted(linking, draft).draft

    blocked = (Mark(draft.tree.spans()[int(parent[1:])]),)
    assert (child, parent) not in repredicted(linking, replace(draft, blocked=blocked)).draft.guessed
    for given in replace(draft, guessed=frozenset()), draft.locked():
        new = repredicted(linking, replace(given, blocked=blocked)).draft
        assert (new.tree.secondary, new.guessed) == (draft.tree.secondary, set())


def test_a_removed_edge_does_not_return_and_a_confirmed_tree_gets_none(linking):
    bare = controlled("Eve", "tries", "sing")._replace(secondary=())
    removed = Draft(bare, blocked=(Mark(frozenset({0}), None, "edge", frozenset({2, 3})),))
    assert repredicted(linking, Draft(bare)).draft.tree.secondary
    for draft in Draft(bare).locked(), Draft.from_json(removed.to_json()):
        assert not repredicted(linking, draft).draft.tree.secondary
    assert not picked(linking, removed, bare, ROOT).tree.secondary
    assert picked(linking, Draft(bare), bare, ROOT).tree.secondary


def test_guesses_and_removals_go_with_their_words_when_sentences_are_joined_split_or_retyped(linking):
    tree = controlled("Eve", "tries", "sing")
    mark = Mark(frozenset({1}), None, "edge", frozenset({2, 3}))
    draft = Draft(tree, blocked=(mark,), guessed=frozenset({tree.secondary[0][:2]}))
    joined = join(draft, draft)
    assert not joined.given_edges() and joined.blocked[1] == Mark({5}, None, "edge", {6, 7})
    second = split(joined, 4)[1]
    assert (len(second.guessed), second.given_edges(), second.blocked) == (1, [], (mark,))
    assert not any(half.tree.secondary or half.blocked for half in split(draft, 2))
    typed = from_text(to_text(tree).replace("(S", "(S (ADV so)"))
    longer = retyped(draft, typed, linking.model.conventions(tree), ())
    assert (min(longer.guessed)[0], longer.blocked) == ("t1", (Mark({2}, None, "edge", {3, 4}),))


def test_a_removed_edge_to_the_root_does_not_return_from_the_accepted_tree():
    tree = controlled("Eve", "tries", "sing")._replace(secondary=(SecondaryEdge("t3", f"n{ROOT}", "topic"),))
    live = Live(TreeModel(Parser.train({1: tree}), Usage.from_trees({1: tree})), None, "1.0")
    repeated = repredicted(live, Draft.given(Tree.flat(tree.words))).draft
    assert repeated.tree.secondary == repredicted(live, repeated).draft.tree.secondary == tree.secondary
    for draft in repeated, Draft(tree).locked():
        removed = draft.with_tree(draft.tree._replace(secondary=()))
        assert not repredicted(live, removed).draft.tree.secondary


def test_a_guessed_edge_that_no_annotator_has_goes_when_their_dispute_is_settled(linking):
    bare = controlled("Eve", "tries", "sing")._replace(secondary=())
    nodes = tuple(node._replace(function="mod") if node.function else node for node in bare.nodes)
    merger = TreeMerger([bare, bare._replace(nodes=nodes)])
    draft = repredicted(linking, Draft.from_json(merger.common())).draft
    assert draft.guessed
    taken = Draft.from_json(merger.take(draft.to_json(), 0, 0))
    assert repredicted(linking, taken).draft.tree.canonical() == bare.canonical()
