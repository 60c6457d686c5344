"""Tiers from another file, glossed text as leaves, and later glosses under the same tree."""

from random import Random

import pytest
from click.testing import CliRunner
from tests.support.glosses import glossed
from tests.support.small_trees import random_tree

from treegloss.cli import main
from treegloss.combining.alignment import aligned
from treegloss.combining.leaves import MORPHEMES, leaves
from treegloss.combining.lending import Lender
from treegloss.combining.updating import retokenised, updated
from treegloss.formats import GLOSSES, Output, Reading, read_file, render
from treegloss.formats.over_glosses import for_treebank
from treegloss.formats.table import writable
from treegloss.trees.tree import Node, Token, Tree

TREES = "(S (N Kim) (V (V do) (Neg n't)) (V go))\n(S (V Stop))\n(S (V Wait))\n"
ARCS = """\
# text_nl = Stop.
1 Stop stop VERB _ _ 0 root _ _
2 . . PUNCT _ _ 1 punct _ _

1 Well well INTJ _ _ 4 discourse _ _
2 Kim Kim PROPN _ _ 4 nsubj _ _
3 don't do AUX _ _ 4 aux _ _
4 go go VERB _ _ 0 root _ _
"""
HOUSES = glossed("ev-ler-de kal-dı", "house-PL-LOC stay-PST", translation="She stayed in the houses.")


def convert(*arguments):
    return CliRunner().invoke(main, ["convert", *map(str, arguments)])


def tier(tree, name):
    return [dict(token.extra).get(name) for token in tree.tokens]


def conll(text):
    return "\n".join(line if line[:1] == "#" else line.replace(" ", "\t") for line in text.split("\n"))


def test_trees_get_the_arcs_of_sentences_in_another_order_and_tokenisation(tmp_path):
    (trees := tmp_path / "a.mrg").write_text(TREES)
    (arcs := tmp_path / "b.conllu").write_text(conll(ARCS.replace("Well well", "O o")))
    result = convert(trees, "--tiers-from", arcs, "-o", out := tmp_path / "out.jsonl")
    assert "no tiers are added, in sentence 3" in result.stderr
    first, second, third = read_file(out)
    assert [(t.form, t.pos) for t in first.tokens] == [("Kim", "N"), ("do", "V"), ("n't", "Neg"), ("go", "V")]
    assert [tier(first, "deprel")[at] for at in (0, 3)] == ["nsubj", "root"] and first.nodes
    assert tier(first, "head")[0] == tier(first, "id")[3] and tier(first, "upos")[0] == "PROPN"
    assert dict(second.meta)["text_nl"] == "Stop." and not third.tokens[0].extra


def test_a_file_of_other_sentences_is_refused(tmp_path):
    (trees := tmp_path / "a.mrg").write_text("(S (V Wait))")
    (arcs := tmp_path / "b.conllu").write_text(conll(ARCS))
    result = convert(trees, "--tiers-from", arcs, "-o", out := tmp_path / "out.jsonl")
    assert result.exit_code == 1 and "none of the input's sentences" in result.stderr and not out.exists()


def test_trees_get_glosses_and_glosses_get_arcs(tmp_path):
    (text := tmp_path / "a.txt").write_text(render([HOUSES], "markers").text, "utf-8")
    (trees := tmp_path / "b.mrg").write_text("(S (NP (N ev) (A lerde)) (V kaldı))", "utf-8")
    convert(trees, "--tiers-from", text, "--leaves", "morphemes", "-o", out := tmp_path / "out.jsonl")
    (tree,) = read_file(out)
    assert tier(tree, "gloss")[0] == "house" and "PL" in tier(tree, "gloss")[1]
    assert dict(tree.meta)["translation"] == "She stayed in the houses."

    rows = "1 evlerde ev NOUN _ _ 2 obl _ _\n2 kaldı kal VERB _ _ 0 root _ _\n"
    (arcs := tmp_path / "c.conllu").write_text(conll(rows), "utf-8")
    convert(text, "--tiers-from", arcs, "-o", out := tmp_path / "glossed.jsonl")
    (sentence,) = read_file(out, kind=GLOSSES)
    assert [word.morphemes for word in sentence.words] == [word.morphemes for word in HOUSES.words]
    assert [dict(word.extra)["deprel"] for word in sentence.words] == ["obl", "root"]


def test_a_new_morpheme_joins_its_host_and_own_values_stay():
    base = leaves(glossed("ev-de kal-dı", "house-LOC stay-PST"), MORPHEMES)
    tokens = [token._replace(parent=1 + at // 2, pos="X") for at, token in enumerate(base.tokens)]
    tokens[2] = tokens[2]._replace(extra=(("gloss", "remain"), ("note", "ours")))
    ours = base._replace(tokens=tuple(tokens), nodes=(Node(1, "NP"), Node(2, "VP")))
    tree, overwrites = updated(ours, base, leaves(HOUSES, MORPHEMES))
    assert [(token.form, token.parent, token.pos) for token in tree.tokens] == [
        *[("ev", 1, "X"), ("-ler", 1, ""), ("-de", 1, "X")],
        *[("kal", 2, "X"), ("-dı", 2, "X")],
    ]
    assert tier(tree, "gloss") == ["house", "PL", "LOC", "remain", "PST"] and not overwrites
    assert tier(tree, "note")[3] == "ours"
    assert updated(ours, base, leaves(glossed("ev-de kal-dı", "house-LOC live-PST"), MORPHEMES)).overwrites


def test_splitting_words_keeps_the_letters_of_every_phrase_and_any_other_words_leave_a_tree():
    random, words = Random(3), ["abc", "def", "ghi", "jkl", "mno", "pqr"]

    def texts(tree):
        spans = tree.spans()
        return {node: "".join(tree.words[at] for at in sorted(spans[node.id])) for node in tree.nodes}

    for _ in range(200):
        tree = random_tree(random, words)
        pieces = [
            piece for word in words for cut in [random.randint(1, 3)] for piece in (word[:cut], word[cut:])
        ]
        assert texts(retokenised(tree, list(filter(None, pieces))).check()) == texts(tree)
        others = random.choices([*words, "abcdef", "-x", "y-", "."], k=random.randint(1, 8))
        assert retokenised(tree, others).check().words == tuple(others)


@pytest.mark.parametrize("format", [one.name for one in writable(GLOSSES) if one.analysed])
def test_a_treebank_recognises_each_glossed_format(format):
    with Output([HOUSES] * 2, format) as output:
        first, _ = for_treebank(b"".join(output.chunks()), "a" + output.format.extensions[0])
    assert tier(first, "gloss") == ["house-PL-LOC", "stay-PST"]


def test_equal_letters_count_before_an_equal_id_and_other_letters_are_told():
    mine, yours, ours = (
        glossed(f"kitap-lar-{suffix} masa-da", f"book-PL-{gloss} table-LOC")
        for suffix, gloss in (("ım", "1SG"), ("ın", "2SG"), ("ımız", "1PL"))
    )
    lender = Lender([yours._replace(id="1"), mine._replace(id="2"), ours._replace(id="3")])
    forms = "kitaplarım", "kitapların", "kitaplarımz", "kitaplarım"
    bare = [Tree((Token(form), Token("masada")), id=str(n)) for n, form in enumerate(forms, 1)]
    glosses = [tier(tree, "gloss")[0] for tree in lender.lend(bare)]
    assert glosses == ["book-PL-1SG", "book-PL-2SG", "book-PL-1PL", None]
    assert (lender.inexact, lender.missed) == (["3"], ["4"])


def test_a_long_sentence_is_aligned_where_a_word_is_split_and_another_dropped():
    words = [f"word{n}" for n in range(1000)]
    targets = aligned(words, [*words[:10], "word1", "0", *words[11:500], *words[501:]]).targets
    assert targets == {n: n + (10 < n < 500) for n in range(1000) if n != 500}
    repetitive = aligned(["b", "."] * 1000, ["b"] * 1990)
    assert all(old % 2 == 0 for old in repetitive.targets)


def test_the_stem_is_the_one_that_the_file_has_though_an_affix_is_longer():
    text = "\\ref 1\n\\tx bioj\n\\mb b-   i   -ojj\n\\ge N-   AUX -past\n\\ps agr- v   -tam\n"
    (sentence,) = Reading(text.encode(), "text.txt", "toolbox", "glosses")
    assert leaves(sentence, "morphemes").words == ("b-", "i", "-ojj")
    assert leaves(sentence).tokens[0].pos == "v"
