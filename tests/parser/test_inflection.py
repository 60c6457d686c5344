"""Lemmas and morphology."""

import json
from itertools import permutations, product

import pytest
from hypothesis import given
from hypothesis import strategies as st
from tests.support import seed_trees
from tests.support.shared import shared_trees
from tests.support.strategies import printable, quick, trees

from treegloss.formats.trees.brackets.textview import from_text
from treegloss.parser.completion.inflection import Inflector
from treegloss.parser.completion.inflection.edits import edit
from treegloss.parser.ratings import SURE_VALUE
from treegloss.trees.comparison.scoring import score
from treegloss.trees.constraints import TokenLock
from treegloss.trees.tree import Token, Tree

STEMS = ["berg", "dorp", "film", "hand", "land", "melk", "werk", "zand"]


def uninflected(tree):
    return tree._replace(tokens=tuple(token._replace(lemma="", morph="") for token in tree.tokens))


def word(form, lemma="", morph="", pos="N"):
    return Tree((Token(form, pos, lemma=lemma, morph=morph),))


def with_values(text, field, *values):
    tree = from_text(text)
    return tree._replace(
        tokens=tuple(t._replace(**{field: v}) for t, v in zip(tree.tokens, values, strict=True))
    )


def stored(model):
    arrays = {name: array.copy() for name, array in model.arrays().items()}
    return Inflector(json.loads(json.dumps(model.to_json())), arrays)


@pytest.fixture(scope="module")
def english():
    return Inflector.train(seed_trees())


@quick
@given(st.lists(trees(), max_size=3), trees())
def test_forgetting_and_storing_are_exact(known, extra):
    model, bare = Inflector.train(known), uninflected(extra)
    state, before = model.to_json(), model.complete(bare)
    chances, copy = model.chances(before), stored(model)
    model.learn(extra)
    assert model.complete(bare).check().words == extra.words
    model.forget(extra)
    assert model.to_json() == state == copy.to_json()
    assert model.complete(bare) == before == copy.complete(bare)
    assert model.chances(before) == chances == copy.chances(before)


def test_a_treebank_without_values_leaves_the_model_empty():
    bare = [uninflected(tree) for tree in seed_trees(5)]
    model = Inflector.train(bare)
    assert model.to_json() == Inflector().to_json()
    assert model.complete(bare[0]) is bare[0]


@quick
@given(*2 * [printable | st.text("abc_", min_size=1)])
def test_an_edit_turns_its_form_into_its_lemma(form, lemma):
    ending, joint, place, _ = edit(form, lemma)
    made, (_, old, new) = ending.apply(form), joint or (False, "", "")
    assert made[:place] + new + made[place:].removeprefix(old) == lemma


@pytest.mark.parametrize(
    ("known", "form", "lemma"),
    [
        (("stopped", "stop"), "nodded", "nod"),
        (("talen", "taal"), "boten", "boot"),
        (("bänke", "bank"), "gäste", "gast"),
    ],
)
def test_a_change_in_the_stem_applies_to_other_stems(known, form, lemma):
    assert edit(*known).ending.apply(form) == lemma


@pytest.mark.parametrize(
    ("form", "pos", "lemma", "morph"),
    [
        ("Children", "NOUN", "child", "pl"),
        ("lighthouses", "NOUN", "lighthouse", "pl"),
        ("mended", "VERB", "mend", "past"),
        ("married", "VERB", "marry", "past"),
        ("Zoë", "PROPN", "Zoë", "sg"),
        ("hm", "NEW", "hm", ""),
    ],
)
def test_known_and_new_words(english, form, pos, lemma, morph):
    assert english.complete(word(form, pos=pos)) == word(form, lemma, morph, pos)


@pytest.mark.parametrize("name", ["İzmir", "DİYARBAKIR", "ΡΟΔΟΣ", "חיפה"])
def test_a_name_keeps_its_letters_in_any_script(english, name):
    assert english.complete(word(name, pos="PROPN")).tokens[0].lemma == name


def test_a_capital_with_a_dot_becomes_one_letter():
    model = Inflector.train([word("iyi", "iyi"), word("evler", "ev"), word("Atlar", "at")])
    assert [model.complete(word(form)).tokens[0].lemma for form in ("İyi", "İpler")] == ["iyi", "ip"]


def test_a_very_long_word_is_not_tried_as_a_compound_at_every_place():
    model = Inflector.train([word(a + b, f"{a}#{b}") for a, b in product(STEMS[:4], STEMS[4:])])
    form = "berg" * 500 + "land"
    assert model.complete(word(form)) == word(form, form)
    assert edit(form, "berg#" + form[4:]).joint is None


def test_given_values_stay(english):
    tree = Tree((Token("keys", "NOUN", lemma="mine"), Token("keys", "NOUN")))
    done = english.complete(tree, [TokenLock(1, lemma="", morph="")])
    assert [token[4:6] for token in done.tokens] == [("mine", "pl"), ("", "")]


def test_a_given_lemma_decides_the_morphology_and_the_reverse():
    model = Inflector.train(
        [word("saw", "see", "past"), word("saw", "see", "past"), word("saw", "saw", "now")]
    )
    assert model.complete(word("saw")) == word("saw", "see", "past")
    assert model.complete(word("saw", lemma="saw")) == word("saw", "saw", "now")
    assert model.complete(word("saw", morph="now")) == word("saw", "saw", "now")


def test_the_place_of_a_word_decides_its_case_and_is_learned_online():
    model = Inflector()
    for stem, order in product(STEMS, permutations([("su", "nom"), ("ob", "acc")])):
        phrases = "".join(f"(NP-{function} (N {stem}))" for function, _ in order)
        tree = with_values(f"(S {phrases})", "morph", *(case for _, case in order))
        model.practise(tree)
        model.learn(tree)
    new = with_values("(S (NP-ob (N barn)) (NP-su (N barn)))", "morph", "acc", "nom")
    assert stored(model).complete(uninflected(new)) == new


def test_a_network_has_a_say():
    model = Inflector.train([word("fish", morph="sg"), word("fish", morph="pl")])
    for morph in ("sg", "pl"):
        scores = {"sg": 0, "pl": 0, morph: 9}
        assert model.complete(word("fish"), advice=lambda *_, s=scores: s) == word("fish", morph=morph)


def test_a_network_can_dispute_the_only_morphology_that_a_word_has_had():
    model = Inflector.train([word("fish", morph="sg"), word("men", morph="pl")])
    for morph in ("sg", "pl"):
        scores = {"sg": 0, "pl": 0, morph: 90}
        assert model.complete(word("fish"), advice=lambda *_, s=scores: s) == word("fish", morph=morph)


def test_a_compound_is_split_into_known_words():
    pairs = [word(a + b, f"{a}#{b}") for a, b in product(STEMS[:4], STEMS[4:])]
    model = Inflector.train([*pairs, *(word(stem, stem) for stem in (*STEMS, "kanaal"))])
    assert model.complete(word("zandkanaal")) == word("zandkanaal", "zand#kanaal")


@pytest.mark.parametrize("pattern", ["{particle}_{verb}", "{particle}{verb}", "{verb} {particle}"])
def test_a_particle_of_the_same_phrase_joins_the_lemma(pattern):
    def clause(verb, particle, other):
        lemma = pattern.format(verb=verb, particle=particle)
        text = f"(S (V {verb}) (PP (P-hd {other}) (V {verb})) (P-svp {particle}))"
        return with_values(text, "lemma", lemma, other, verb, particle)

    model = Inflector.train([clause(stem, "op", "in") for stem in 3 * STEMS])
    assert model.complete(uninflected(new := clause("werk", "uit", "op"))) == new


def test_most_dutch_values_are_right_and_most_of_the_others_uncertain():
    treebank = shared_trees("data/treebanks/alpino-train500.export")
    model, gold = Inflector.train(treebank[:400]), treebank[400:]
    found = [model.complete(uninflected(tree)) for tree in gold]
    assert min(score(gold, found)[name] for name in ("lemma", "morph")) > 93
    wrong = [
        chance
        for right, tree in zip(gold, found, strict=True)
        for a, b, chances in zip(right.tokens, tree.tokens, model.chances(tree), strict=True)
        for chance, x, y in zip(chances, a[4:6], b[4:6], strict=True)
        if x != y
    ]
    assert sum(chance is not None and chance < SURE_VALUE for chance in wrong) > 0.6 * len(wrong)
