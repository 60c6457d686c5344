"""A glossed sentence for a paper."""

import string
from xml.etree import ElementTree

import pytest
from tests.support.glosses import glossed
from tests.support.tex import compile_or_skip

from treegloss.formats.glosses.examples import example
from treegloss.glosses.sentence import Morpheme, Sentence, Word

PLAIN = glossed("ev-ler s<um>ulat-∅", "house-PL <AV>write-3SG", "N-SUF <V>V-SUF", "I wrote.")
TOKENS = [
    *string.punctuation,
    "//",
    "\\\\",
    "[a]",
    "--",
    "a b",
    "\\xe",
    "<b>",
    "a\nb",
    "^^M",
    "%x",
    "ñé",
    "ẽỹḥẹ\u0301ḵ",
    ",,",
    "!`",
]


def awkward(tokens):
    words = tuple(Word(token, (Morpheme(token, token, token),)) for token in tokens)
    return Sentence(words, (("", " ".join(tokens)), ("en", tokens[0])), text=" ".join([*tokens, "x"]))


def test_a_plain_example():
    found = example(PLAIN)
    assert found.gb4e.splitlines() == [
        r"\begin{exe}",
        r"\ex",
        r"evler sumulat\ensuremath{\emptyset}",
        r"\gll ev-ler s\textless{}um\textgreater{}ulat-\ensuremath{\emptyset}\\",
        r"house-\textsc{pl} \textless{}\textsc{av}\textgreater{}write-\textsc{3sg}\\",
        r"\glt `I wrote.'",
        r"\end{exe}",
    ]
    assert r"\glc \textsc{n}-\textsc{suf} " in example(PLAIN, ("gloss", "pos")).expex
    assert found.text.splitlines()[1:3] == ["ev-ler\ts<um>ulat-∅", "house-PL\t<AV>write-3SG"]


def test_punctuation_stands_in_the_text_line_alone():
    words = (*glossed("ev-ler", "house-PL").words, Word.plain("."))
    assert example(Sentence(words)).text.splitlines() == ["evler.", "ev-ler", "house-PL"]


def test_it_says_what_its_letters_need():
    found = [example(glossed(word, "x")) for word in ("imepỹ", "ŋa", "ʔŋẽ\u0301")]
    assert r"imep\~{y}" in found[0].gb4e and not found[0].needs
    assert found[1].expex.startswith("% This example needs \\usepackage[T1]{fontenc} for ŋ\n")
    assert "XeLaTeX" in found[2].needs and "ʔ" in found[2].needs and "ẽ\u0301" in found[2].gb4e


def test_html_keeps_text_as_text_and_wraps():
    html = example(awkward(TOKENS)).html.replace("&nbsp;", " ")
    tables = ElementTree.fromstring(f"<div>{html}</div>").findall("table")
    assert len(tables) > 1
    assert ["".join(cell.itertext()) for table in tables for cell in table[0]] == [
        t.replace("\n", " ") for t in TOKENS
    ]
    assert 'dir="rtl"' in example(glossed("בית-ים", "house-PL")).html


@pytest.mark.parametrize(
    ("package", "program"),
    [("gb4e", "pdflatex"), ("expex", "pdflatex"), ("gb4e", "xelatex"), ("expex", "xelatex")],
)
def test_any_token_compiles(package, program, tmp_path):
    bare = [Sentence.plain(["a", "."]), Sentence.plain([], "Only a translation"), glossed("a b", "*** x")]
    sentences = [PLAIN, *bare, awkward(TOKENS), *(awkward([token, "a"]) for token in TOKENS)]
    body = "\n".join(
        getattr(example(one, tiers), package) for one in sentences for tiers in (["gloss"], ["gloss", "pos"])
    )
    text = (
        f"\\documentclass{{article}}\\usepackage{{{package}}}\\begin{{document}}\n{body}\\end{{document}}\n"
    )
    compile_or_skip(program, text, tmp_path)
