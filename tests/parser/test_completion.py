"""Lemmas, morphology and gaps."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from tests.support import seed_trees
from tests.support.shared import shared_trees
from tests.support.strategies import printable, quick, trees

from treegloss.formats.trees.brackets.textview import from_text, to_text
from treegloss.parser.completion.empty_elements import EmptyElementModel
from treegloss.parser.completion.inflection import Inflector, edit
from treegloss.parser.completion.linking import Linker
from treegloss.trees.comparison.scoring import score
from treegloss.trees.parts import without_gaps
from treegloss.trees.tree import Token, Tree


def trained(kind, trees):
    model = kind()
    for tree in trees:
        model.learn(tree)
    return model


def completed(model, tree):
    if isinstance(model, Inflector):
        return model.complete(tree)
    linker = Linker()
    linker.empty_elements = model
    return linker.complete(tree)


def uninflected(tree):
    return tree._replace(tokens=tuple(token._replace(lemma="", morph="") for token in tree.tokens))


@pytest.mark.parametrize(("kind", "strip"), [(Inflector, uninflected), (EmptyElementModel, without_gaps)])
def test_forgetting_and_storing_are_exact(kind, strip):
    @quick
    @given(st.lists(trees(), max_size=3), trees())
    def check(known, extra):
        model = trained(kind, known)
        state, before = model.to_json(), completed(model, strip(extra))
        model.learn(extra)
        assert completed(model, strip(extra)).check().words == extra.words
        model.forget(extra)
        copy = kind.from_json(json.loads(json.dumps(state)))
        assert model.to_json() == state == copy.to_json()
        assert completed(model, strip(extra)) == before == completed(copy, strip(extra))

    check()


@pytest.mark.parametrize("kind", [Inflector, EmptyElementModel])
def test_a_treebank_with_nothing_of_the_kind_leaves_the_model_empty(kind):
    bare = [uninflected(tree) for tree in seed_trees(5)]
    model = trained(kind, bare)
    assert model.to_json() == kind().to_json()
    assert completed(model, bare[0]) is bare[0]


@quick
@given(printable, printable)
def test_an_edit_turns_its_form_into_its_lemma(form, lemma):
    assert edit(form, lemma).apply(form) == lemma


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
def test_known_and_new_words(form, pos, lemma, morph):
    (token,) = trained(Inflector, seed_trees()).complete(Tree((Token(form, pos),))).tokens
    assert (token.lemma, token.morph) == (lemma, morph)


def test_given_values_stay():
    tree = Tree((Token("keys", "NOUN", lemma="mine"), Token("keys", "NOUN")))
    done = trained(Inflector, seed_trees()).complete(tree, morphs={1: ""}, lemmas={1: ""})
    assert [token[4:6] for token in done.tokens] == [("mine", "pl"), ("", "")]


def test_the_place_of_a_word_decides_its_case():
    def clause(*cases):
        tree = from_text("(S (NP-su (N barn)) (NP-ob (N barn)))")
        return tree._replace(
            tokens=tuple(t._replace(morph=c) for t, c in zip(tree.tokens, cases, strict=True))
        )

    assert trained(Inflector, [clause("nom", "acc")]).complete(clause("", "")) == clause("nom", "acc")


def test_without_gaps_keeps_the_ids_of_the_other_nodes():
    tree = from_text("(S (NP@1 (N@2 a)) (VP (V b) (S (NP (-NONE-@1 [*])))))")
    bare = without_gaps(tree).check()
    assert to_text(bare) == to_text(from_text("(S (NP (N a)) (VP (V b)))"))
    assert [node.id for node in bare.nodes] == [node.id for node in tree.nodes[:3]]


@pytest.mark.parametrize(
    "pattern",
    [
        "(Clause (NP-Prenucleus@x (N {0})) (Clause-Head (N-Subj we) (VP-Head (V-Head {1}) (GAP-Obj@x []))))",
        "(NP (N {0}) (SBAR (WHNP@1 (-NONE- [0])) (S (N-SBJ we) (VP (V {1}) (NP (-NONE-@1 [*T*]))))))",
        "(S (NP-SBJ@1 (N {0})) (VP (V {1}) (S (NP-SBJ (-NONE-@1 [*PRO*])) (VP (TO to) (V go)))))",
        "(IP-MAT (CONJ and) (NP-SBJ (-NONE- [*con*])) (V {1}) (NP-OB1 (N {0})))",
        "(S (W-Pre@x {0}) (Co (VP-C (V {1}) (GAP-Obj@x [])) (VP-C (V ate) (GAP-Obj@x []))))",
    ],
    ids=["fronting", "null operator", "control", "dropped subject", "across the board"],
)
def test_a_construction_is_learned(pattern):
    examples = [
        from_text(pattern.format(*words)) for words in (("cats", "saw"), ("dogs", "met"), ("ants", "fed"))
    ]
    model = Linker.train([*seed_trees(10), *examples])
    new = from_text(pattern.format("figs", "got"))
    bare = without_gaps(new)
    done = model.complete(bare).check()
    assert to_text(done) == to_text(new)
    assert {node[:4] for node in bare.nodes} <= {node[:4] for node in done.nodes}
    assert not model.complete(seed_trees()[20]).gaps


@pytest.mark.parametrize(
    ("name", "floor"),
    [
        ("data/treebanks/cgel-train.cgel", 60),
        ("formats/ptb/masc_NapierDianne.mrg", 50),
        ("formats/psd/icepahc_1150.firstgrammar.sci-lin.psd", 55),
    ],
)
def test_gaps_of_real_treebanks_by_cross_validation(name, floor):
    gold, found = [], []
    treebank = shared_trees(name)
    for fold in range(4):
        model = Linker.train([tree for n, tree in enumerate(treebank) if n % 4 != fold])
        gold += treebank[fold::4]
        found += [model.complete(without_gaps(tree)).check() for tree in treebank[fold::4]]
    assert score(gold, found)["linked_gap_f1"] > floor


def test_dutch_lemmas_and_morphology():
    treebank = shared_trees("data/treebanks/alpino-train500.export")
    model = trained(Inflector, treebank[:400])
    result = score(treebank[400:], [model.complete(uninflected(tree)) for tree in treebank[400:]])
    assert min(result["lemma"], result["morph"]) > 88
