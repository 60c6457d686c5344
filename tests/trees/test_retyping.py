import random

import pytest
from tests.support.drafts import built, random_draft, random_tree

from treegloss.formats.trees.brackets.textview import from_text, to_text
from treegloss.trees.editing.conventions import Conventions
from treegloss.trees.editing.drafts import Draft, Mark
from treegloss.trees.editing.lock_closure import LockClosure
from treegloss.trees.editing.matching import changed
from treegloss.trees.editing.retyping import retyped
from treegloss.trees.tree import SecondaryEdge

TREE = built(
    "the/D man/N left/V", ("S", [0, 1, 2]), ("su:NP", [0, 1]), ("VP", [2]), id="s", meta=(("a", "b"),)
)
TREE = TREE._replace(
    tokens=tuple(token._replace(lemma=token.form.upper()) for token in TREE.tokens),
    secondary=(SecondaryEdge("t1", "n3", "su"),),
)


def typed(text, draft=None):
    return retyped(draft or Draft(TREE), from_text(text), Conventions("function", {}, []))


def test_unchanged_text_gives_the_same_draft():
    rng = random.Random(5)
    for _ in range(300):
        draft = random_draft(rng, random_tree(rng))
        assert typed(to_text(draft.tree), draft) == draft


def test_only_the_label_that_was_typed_over_is_locked():
    draft = typed("(S (DP-su (D the) (N man)) (VP (V-hd left)))")
    assert draft.locks == {"n2": {"span", "category"}, "t2": {"function"}}
    assert changed(TREE, draft.tree) == ["t2", "n2"]


def test_a_moved_token_leaves_both_nodes_their_ids():
    draft = typed("(S (NP-su (D the)) (VP (N man) (V left)))")
    assert draft.tree.nodes == TREE.nodes and draft.tree.secondary == TREE.secondary
    assert draft.locks == {"t1": {"parent"}}


def test_a_removed_bracket_is_blocked():
    draft = typed("(S (D the) (N man) (VP (V left)))")
    assert draft.blocked == (Mark(frozenset({0, 1})),)


def test_what_is_left_of_a_unary_chain_keeps_its_category():
    draft = typed("(S (N a))", Draft(built("a/N", ("S", [0]), ("VP", [0]))))
    assert draft.locks["n1"] == {"span", "category"}


def test_a_bracket_typed_against_a_mark_lifts_it():
    marks = {"blocked": (Mark(frozenset({0, 1}), "DP"),), "required": (Mark(frozenset({0, 1}), "NP"),)}
    draft = typed("(S (DP-su (D the) (N man)) (VP (V left)))", Draft(TREE, **marks))
    assert draft.blocked == draft.required == ()


def test_hidden_fields_follow_their_tokens_when_one_is_inserted():
    draft = typed("(S (NP-su (D the) (A old) (N man)) (VP (V leaves)))", Draft(TREE).locked(["t2"]))
    assert [token.lemma for token in draft.tree.tokens] == ["THE", "", "MAN", "LEFT"]
    assert draft.tree.nodes == TREE.nodes and (draft.tree.id, draft.tree.meta) == (TREE.id, TREE.meta)
    assert draft.tree.secondary == (SecondaryEdge("t2", "n3", "su"),)
    assert draft.has("t3", "lemma") and "t2" not in draft.locks


def test_any_text_over_any_draft_gives_a_consistent_draft_that_reads_the_same():
    rng = random.Random(6)
    for _ in range(300):
        text = to_text(random_tree(rng))
        draft = typed(text, random_draft(rng, random_tree(rng)))
        assert Draft.from_json(draft.to_json()) == draft
        assert to_text(draft.tree) == text
        LockClosure(draft).constraints()


def test_a_suffix_is_morphology_where_the_treebank_has_it_so():
    draft = retyped(
        Draft(TREE), from_text("(S (NP-su (D the) (N-A man)) (VP (V left)))"), Conventions("morph", {}, [])
    )
    assert (draft.tree.tokens[1].morph, draft.tree.tokens[1].function) == ("A", "")
    assert draft.locks == {"t1": {"pos", "morph"}}


def test_the_text_shows_such_a_morphology_and_changes_only_what_is_typed():
    conventions = Conventions("morph", {}, [])
    start = Draft(
        retyped(Draft(TREE), from_text("(S (NP-su (D-N the) (N-N man)) (VP (V left)))"), conventions).tree
    )
    text = to_text(conventions.written(start.tree))
    assert "(D-N the) (N-N man)" in text and retyped(start, from_text(text), conventions) == start
    draft = retyped(start, from_text(text.replace("D-N", "D").replace("N-N", "NPR-N")), conventions)
    assert [(token.pos, token.morph) for token in draft.tree.tokens] == [("D", ""), ("NPR", "N"), ("V", "")]
    assert draft.locks == dict.fromkeys(("t0", "t1"), frozenset({"pos", "morph"}))


def test_a_label_with_a_hyphen_of_its_own_is_typed_without_a_backslash():
    typed = from_text("(S (NP-su (D the) (NN-TL-hd man)) (V-P (V left)))")
    tree = retyped(Draft(TREE), typed, Conventions("function", {}, []), {"NN-TL", "V-P", "NP-su"}).tree
    assert (tree.tokens[1].pos, tree.tokens[1].function) == ("NN-TL", "hd")
    assert {(node.category, node.function) for node in tree.nodes} == {("S", ""), ("NP", "su"), ("V-P", "")}


def test_a_typed_tag_ends_the_marks_that_contradict_it():
    marks = tuple(Mark(frozenset([position]), tag, "pos") for position, tag in ((0, "D"), (1, "N"), (2, "A")))
    draft = typed("(S (NP-su (D the) (PRO man)) (VP (A left)))", Draft(TREE, {}, marks[:2], marks[2:]))
    assert (draft.required, draft.blocked) == (marks[:1], ())


def test_pasted_penn_traces_become_empty_elements():
    tree = from_text("(S (NP-1 (N man)) (VP (V left) (NP-OB2 *T*-1) (C 0)))")
    assert [(gap.form, gap.coindex) for gap in tree.gaps] == [("*T*", "1"), ("0", "")]
    assert (tree.words, len(tree.nodes)) == (("man", "left"), 5)


@pytest.mark.parametrize(
    ("text", "lemmas"),
    [
        ("(S (N Man) (V left))", ["MAN", "LEFT"]),
        ("(S (D the) (A big) (N Man) (V left))", ["THE", "", "MAN", "LEFT"]),
        ("(S (X Man) (ADV soon) (V left))", ["MAN", "", "LEFT"]),
        ("(S (D de) (N men) (V left))", ["THE", "MAN", "LEFT"]),
    ],
)
def test_a_lemma_stays_with_its_word_when_the_neighbour_changes_too(text, lemmas):
    assert [token.lemma for token in typed(text).tree.tokens] == lemmas
