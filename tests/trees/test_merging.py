import random

from tests.support.shared import shared_trees
from tests.support.variants import random_tree, varied_tree

from treegloss.formats.trees.brackets.textview import from_text
from treegloss.trees.comparison.differences import compare
from treegloss.trees.comparison.merging import TreeMerger
from treegloss.trees.editing.drafts import Draft, Mark
from treegloss.trees.editing.lock_closure import LockClosure
from treegloss.trees.flaws import flaws
from treegloss.trees.tree import Gap

ROUNDS = 120


def tree_of(draft):
    return Draft.from_json(draft).tree


def check_every_version_can_be_reached(rng, versions):
    """From any mixture, and in any order."""
    merger = TreeMerger(versions)
    numbers = list(range(len(merger.disputes)))
    assert bool(numbers) == any(compare(versions[0], other).edits for other in versions)
    draft, chosen = merger.common(), [rng.randrange(len(versions)) for _ in numbers]
    for number in rng.sample(numbers, len(numbers)):
        draft = merger.take(draft, number, chosen[number])
        LockClosure(Draft.from_json(draft)).constraints()
    assert all(n in standing.follows for n, standing in zip(chosen, merger.standings(draft), strict=True))
    for n, version in enumerate(versions):
        for number in rng.sample(numbers, len(numbers)):
            draft = merger.take(draft, number, n)
        assert compare(version, tree_of(draft)).edits == 0
    for dispute in merger.disputes[: len(merger.members)]:
        assert any(side.marks for side in dispute.sides)
        assert all(side.excerpt["tokens"] or side.excerpt["gaps"] for side in dispute.sides)


def test_taking_one_side_throughout_gives_that_version():
    for seed in range(ROUNDS):
        rng = random.Random(seed)
        base = random_tree(rng)
        versions = [varied_tree(rng, base, rng.randint(0, 3)) for _ in range(rng.choice((2, 2, 3)))]
        check_every_version_can_be_reached(rng, versions)


def test_no_mixture_of_sound_versions_has_a_flaw():
    mixtures = 0
    for seed in range(4 * ROUNDS):
        rng = random.Random(seed)
        base = random_tree(rng)
        versions = [varied_tree(rng, base, 3) for _ in range(2)]
        if not any(map(flaws, versions)):
            merger = TreeMerger(versions)
            draft = merger.common()
            for number in rng.sample(range(len(merger.disputes)), len(merger.disputes)):
                draft = merger.take(draft, number, rng.randrange(2))
                assert flaws(tree_of(draft)) == [], seed
                mixtures += 1
    assert mixtures > 300


def test_a_gapped_clause_and_its_model_are_one_dispute():
    texts = "(U (S (N a)) (S (N b)))", "(U (S@1 (N a)) (S@=1 (N b)))"
    merger = TreeMerger([from_text(text) for text in texts])
    assert len(merger.disputes) == 1
    assert [node.coindex for node in tree_of(merger.take(merger.common(), 0, 1)).nodes] == ["", "1", "=1"]


def test_real_versions_can_be_merged():
    files = (shared_trees(f"data/agreement/{name}.cgel") for name in ("annotator-1", "annotator-2"))
    for versions in zip(*files, strict=True):
        check_every_version_can_be_reached(random.Random(0), versions)


def test_a_side_can_be_taken_after_any_edits():
    for seed in range(ROUNDS):
        rng = random.Random(seed)
        base = random_tree(rng)
        merger = TreeMerger([varied_tree(rng, base, 2) for _ in range(2)])
        draft = Draft(varied_tree(rng, base, 4)).locked().to_json()
        for number in range(len(merger.disputes)):
            assert tree_of(merger.take(draft, number, None)) == tree_of(draft)
            draft = merger.take(draft, number, seed % 2)
            LockClosure(Draft.from_json(draft)).constraints()
        assert all(standing.places for standing in merger.standings(draft))


def test_a_gap_that_only_the_parser_saw_goes_when_a_side_is_taken():
    versions = [from_text(f"(ROOT (S (NP@1 ({tag} we)) (V left)))") for tag in ("N", "PRO")]
    merger = TreeMerger(versions)
    draft = Draft.from_json(merger.common())
    draft = draft.with_tree(draft.tree._replace(gaps=(Gap(99, 2, pos="GAP", coindex="1"),)))
    assert not tree_of(merger.take(draft.to_json(), 0, 1)).gaps
    assert tree_of(merger.take(draft.locked(["g99"]).to_json(), 0, 1)).gaps


def test_an_index_goes_with_the_word_that_a_side_replaces():
    versions = [from_text(f"(ROOT (S {words} (V hunt)))") for words in ("(N barn-owls)", "(N barn) (N owls)")]
    draft = Draft(from_text("(ROOT (S (N@1 barn-owls) (V@1 hunt)))")).locked()
    taken = tree_of(TreeMerger(versions).take(draft.to_json(), 0, 1))
    assert len(taken.tokens) == 3 and not flaws(taken)


def test_taking_a_side_ends_only_the_marks_on_its_words():
    versions = [from_text(f"(S ({label} (D a) (N b)) (VP (V c) (N d)))") for label in ("NP", "DP")]
    here, elsewhere = Mark(frozenset([0, 1]), "DP"), Mark(frozenset([2, 3]), "PP")
    taken = TreeMerger(versions).take(Draft(versions[0], blocked=(here, elsewhere)).to_json(), 0, 1)
    assert Draft.from_json(taken).blocked == (elsewhere,)


def test_the_attributes_and_form_of_an_empty_element_can_be_in_dispute():
    first = from_text("(S (N a) (NP (-NONE- [*])))")
    second = first._replace(gaps=(first.gaps[0]._replace(form="*T*", extra=(("note", "x"),)),))
    assert {difference.kind for difference in compare(first, second).differences} == {"gap", "word:note"}
    merger = TreeMerger([first, second])
    assert tree_of(merger.take(merger.draft_of(0), 0, 1)).canonical() == second.canonical()
