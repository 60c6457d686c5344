"""No edit of the words loses or misplaces a value."""

import random

import pytest
from tests.support.glosses import glossed

from treegloss.glosses import tiers as gloss_tiers
from treegloss.glosses.editing.rewriting import respell, transcribe
from treegloss.glosses.sentence import Sentence
from treegloss.tiers import staleness
from treegloss.tiers.declaration import Tier
from treegloss.trees.editing import boundaries
from treegloss.trees.editing.carry import carry
from treegloss.trees.editing.conventions import Conventions
from treegloss.trees.editing.drafts import Draft
from treegloss.trees.editing.lock_closure import LockClosure
from treegloss.trees.editing.retyping import retyped
from treegloss.trees.rewriting.surgery import Surgery
from treegloss.trees.tree import Gap, Node, Token, Tree

SPELLING = Tier("word", "spelling", "Spelling", follows="form")


def spelled(sentence):
    values = {f"w{n}": [form.upper()] for n, form in enumerate(sentence.forms)}
    return gloss_tiers.filled(sentence, SPELLING, values)


def spellings(sentence):
    return [dict(word.extra).get("spelling", "") for word in sentence.words]


def stale(before, after):
    marked = staleness.marked(gloss_tiers.TIERED, [SPELLING], after, [before])
    return [word.form for word in marked.words if "_for:spelling" in dict(word.extra)]


@pytest.mark.parametrize("before", [glossed("ev-ler de yan-dı"), Sentence.plain(["evler", "de", "yandı"])])
def test_words_that_are_joined_or_split_keep_their_values_as_stale(before):
    before = spelled(before)
    joined, split = transcribe(before, "evlerde yandı"), respell(before, 0, "ev ler")
    assert (spellings(joined), stale(before, joined)) == (["EVLER DE", "YANDI"], ["evlerde"])
    assert (spellings(split), stale(before, split)) == (["", "EVLER", "DE", "YANDI"], ["ler"])
    assert spellings(respell(before, 1, "x y")) == ["EVLER", "DE", "", "YANDI"]
    assert stale(before, transcribe(before, "yandı o evler de")) == []


def test_values_that_a_file_puts_on_their_right_words_are_not_stale():
    after = spelled(Sentence.plain(["evler", "de", "yandı"]))
    shifted = gloss_tiers.filled(after, SPELLING, {"w0": ["DE"], "w1": ["YANDI"], "w2": []})
    assert stale(shifted, after) == []


def test_any_respacing_keeps_every_value_once():
    rng = random.Random(1)

    def spaced():
        return "".join(letter + " " * (rng.random() < 0.4) for letter in "abcdefghijkl")

    for _ in range(200):
        before = spelled(glossed(spaced()))
        after = transcribe(before, spaced())
        assert sorted(" ".join(spellings(after)).split()) == spellings(before)
        assert all(set(v.lower()) & set(w) for v, w in zip(spellings(after), after.forms, strict=True) if v)


def with_heads(text):
    pairs = (word.split(">") for word in text.split())
    return Tree(tuple(Token(form, "X", extra=(("head", head),) * bool(head)) for form, head in pairs))


def test_heads_name_the_same_words_after_any_edit_of_a_tree():
    tree = with_heads("a>2 b>0 c>4 d>2")
    first, second = boundaries.split(Draft(tree), 2)
    assert second.tree.tokens == with_heads("c>2 d>").tokens
    assert boundaries.join(first, second).tree.tokens == with_heads("a>2 b>0 c>4 d>").tokens
    typed = retyped(Draft(tree), with_heads("x> a> b> cd>"), Conventions.for_tree(tree, {}, False, []))
    assert typed.tree.tokens == with_heads("x> a>3 b>0 cd>3").tokens
    surgery = Surgery(tree)
    del surgery.leaves[0]
    assert surgery.tree().tokens == with_heads("b>0 c>3 d>1").tokens


def test_a_new_prediction_keeps_the_parts_that_have_values():
    note, tokens = (("note", "why"),), (Token("a", "X", parent=1),)
    tree = Tree(
        (tokens[0]._replace(extra=note),),
        (Node(1, "S", extra=note),),
        (Gap(2, 1, "*", parent=1, extra=note),),
    )
    assert carry(LockClosure(Draft(tree)), Tree(tokens, (Node(1, "S"),))).tree == tree
