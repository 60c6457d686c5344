"""Empty elements."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from tests.support import seed_trees
from tests.support.shared import shared_trees
from tests.support.strategies import quick, trees

from treegloss.formats.trees.brackets.textview import from_text, to_text
from treegloss.parser.completion.empty_elements import EmptyElementModel
from treegloss.parser.completion.linking import Linker
from treegloss.trees.comparison.scoring import score
from treegloss.trees.parts import without_gaps


def completed(model, tree):
    linker = Linker()
    linker.empty_elements = model
    return linker.complete(tree)


@quick
@given(st.lists(trees(), max_size=3), trees())
def test_forgetting_and_storing_are_exact(known, extra):
    model, bare = EmptyElementModel(), without_gaps(extra)
    for tree in known:
        model.learn(tree)
    state, before = model.to_json(), completed(model, bare)
    model.learn(extra)
    assert completed(model, bare).check().words == extra.words
    model.forget(extra)
    copy = EmptyElementModel.from_json(json.loads(json.dumps(state)))
    assert model.to_json() == state == copy.to_json()
    assert completed(model, bare) == before == completed(copy, bare)


def test_a_treebank_without_gaps_leaves_the_model_empty():
    model = EmptyElementModel.train(seed_trees(5))
    assert model.to_json() == EmptyElementModel().to_json()
    assert completed(model, tree := seed_trees(5)[0]) is tree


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
