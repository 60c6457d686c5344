import random
import re

import pytest
from tests.support.drafts import built, random_tree
from tests.support.tex import compile_or_skip

from treegloss.formats import FormatError, Reading, format_for, render
from treegloss.formats.citation import cited
from treegloss.formats.trees.examples import example
from treegloss.formats.trees.forest import LEMMA, Shown, forest
from treegloss.trees.parts import leaves, parts
from treegloss.trees.tree import Gap, Node, SecondaryEdge, Token, Tree

HOSTILE = [
    "(",
    "]",
    "[x",
    "%%",
    "#501",
    "a,b=c",
    "<b>",
    "\\end{forest}",
    "}",
    "$(",
    "~^_&",
    "*",
    "“",
    "😀",
    "ẽḥ",
    "שלום",
]


def drawn(latex):
    """The parent of each part, by its own edge or a later one, and the parts without children in order."""
    parents = {
        child: parent for parent, child in re.findall(r"\\draw \((\w+).south\) .* \((\w+).north", latex)
    }
    path, bottom = {-2: "n0"}, []
    for indent, ref, options in re.findall(r"^( *)\[.*name=([ntg]\d+)(.*)", latex, re.MULTILINE):
        path[len(indent)] = ref
        if "no edge" not in options and ref != "n0":
            assert ref not in parents
            parents[ref] = path[len(indent) - 2]
        bottom += [ref] * ("tier=word" in options)
    return parents, bottom


def test_every_branch_is_drawn_once_and_the_words_stay_in_order():
    rng = random.Random(4)
    for _ in range(200):
        tree = random_tree(rng)
        assert drawn(forest(tree)) == ({r: f"n{p.parent}" for r, p in parts(tree).items()}, leaves(tree))


def test_a_hebrew_tree_runs_right_to_left():
    assert "reversed" in forest(built("שלום עולם 12", ("NP", [0, 1])))
    assert "reversed" not in forest(built("hello world", ("NP", [0, 1])))


GLOSSED = Tree(
    (
        Token("Evler", "N", parent=1, lemma="ev", extra=(("morphemes", "ev-ler"), ("gloss", "house-PL"))),
        Token("yandı", "V", parent=1, extra=(("gloss", "burned"), ("_for:gloss", "yanar"), ("note", "sic"))),
    ),
    (Node(1, "S"),),
    id="fire_1",
    meta=(("translation", "The houses burned."), ("text_de", "„Die Häuser brannten.“"), ("speaker", "A")),
)


def test_glosses_stand_under_the_words_and_translations_below_the_tree():
    latex = forest(GLOSSED)
    assert r"\textit{Evler}\\\strut ev{-}ler\\\strut house{-}\treegrammar{PL}}" in latex
    assert r"\textit{yandı}\\\strut \\\strut burned}" in latex
    assert r"\treecaption{\strut ‘The houses burned.’\\\strut „Die Häuser brannten.“}" in latex
    chosen = forest(GLOSSED, Shown([LEMMA, "note", "_for:gloss", "absent"], suffixes={"t0": ".Nom"}))
    assert r"[{N.Nom}, name=t0 [{\strut \textit{Evler}\\\strut ev\\\strut }" in chosen
    assert "yanar" not in chosen and "house" not in chosen


def test_an_arc_hangs_below_those_that_it_spans_or_crosses():
    heads = ["3", "4", "0", "3", "9", "6"]
    tree = Tree(
        tuple(Token("a", extra=(("head", head), ("deprel", f"r{n}"))) for n, head in enumerate(heads))
    )
    depths = re.findall(r"(?:0,|yshift=)-(\d+)pt.*treefunction\{r(\d)\}", forest(tree))
    assert {int(word): int(depth) // 11 for depth, word in depths} == {3: 1, 0: 1, 1: 2, 2: 3}


def test_only_letters_that_pdflatex_lacks_call_for_xelatex():
    assert "RequireXeTeX" in forest(built("кӏвал")) and "RequireXeTeX" not in forest(GLOSSED)


def test_a_file_is_written_but_not_read():
    text, losses = render([GLOSSED._replace(meta=())], format_for("paper.tex"))
    assert "gloss" in [loss.example for loss in losses], "The mark of a stale value is lost."
    with pytest.raises(FormatError, match="not read"):
        list(Reading(text, "paper.tex", "latex"))


@pytest.mark.slow
@pytest.mark.parametrize("package", ["gb4e", "expex"])
def test_a_copied_tree_compiles_in_a_paper(package, tmp_path):
    signs = (Token(one, one) for one in ('"', "<a|b>", "],=//"))
    tree = GLOSSED._replace(tokens=(*GLOSSED.tokens, *signs), meta=GLOSSED.meta[:1])
    copied = getattr(example(tree, cited(GLOSSED.meta, "1 & 2", "50%.txt")), package)
    start = rf"\documentclass{{article}}\usepackage{{forest}}\usepackage{{{package}}}\begin{{document}}"
    compile_or_skip("pdflatex", f"{start}\n{copied}{copied}\\end{{document}}", tmp_path)
    assert r"\textless{}a\textbar{}b" in copied  # Without the T1 encoding, these signs would be others.


@pytest.mark.slow
@pytest.mark.parametrize(("engine", "texts"), [("pdflatex", HOSTILE[:-3]), ("xelatex", HOSTILE)])
def test_any_token_and_label_compiles(engine, texts, tmp_path):
    def token(n, text):
        extra = ("gloss", f"{text}-PL"), ("head", str(n)), ("deprel", text)
        return Token(text, text, text, 1 + n % 2, coindex=text, extra=extra)

    tree = Tree(
        tuple(token(n, text) for n, text in enumerate(texts)),
        (Node(1, "Clause_rel", "Det-Head"), Node(2, "[", "]", 1)),
        (Gap(3, 2, parent=2),),
        (SecondaryEdge("t0", "n2", "a&b"),),
    )
    shown = Shown(["gloss"], [*texts, "two\n\nparagraphs"], {"t1": "]}"}, arcs=True)
    compile_or_skip(engine, forest(tree, shown), tmp_path)
