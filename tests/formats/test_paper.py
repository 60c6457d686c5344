"""Word and LaTeX documents."""

import io
import random
import re
import shutil
import subprocess
from collections import Counter

import docx
import pytest
from tests.support.drafts import built, random_tree
from tests.support.glosses import glossed
from tests.support.tex import compile_or_skip

from treegloss.formats import GLOSSES, TREES, Output, format_for
from treegloss.formats.printed.paper.splitting import MORE, split
from treegloss.formats.printed.publication import About
from treegloss.glosses.dictionary import LexicalEntry, Sense
from treegloss.glosses.sentence import Morpheme, Sentence, Word
from treegloss.trees.parts import leaves
from treegloss.trees.tree import Gap, Node, SecondaryEdge, Token, Tree

AWKWARD = [
    "\\",
    "%x",
    "a&b",
    "^^M",
    "[a]",
    "a\x01b",
    "}",
    "$_#~",
    r"\end{document}",
    "</w:t>",
    "*",
    "x" * 200,
]
SCRIPTS = ["ʔŋẽ\u0301", "кӏвал", "∅", "בית", "كَتَبَ"]
SENTENCES = [
    glossed("ev-ler-de otur-du " * 9, "house-PL-LOC sit-PST " * 9, translation="They sat in houses."),
    glossed("ה-ילד-ים אכל-ו", "DEF-child-PL eat-3PL", translation="The children (ילדים) ate."),
    Sentence(
        tuple(Word(one, (Morpheme(one, one),)) for one in AWKWARD + SCRIPTS), (("", " ".join(AWKWARD)),)
    ),
]
ENTRIES = [
    LexicalEntry("ler", 2, "suffix", ("lar",), (Sense((("", "PL"),)), Sense((("", "3PL"),))), "private"),
    LexicalEntry("ev", senses=(Sense((("", "house"),), "n", (("", "a building"),)),)),
    *(LexicalEntry(one, senses=(Sense((("", one),), one),)) for one in AWKWARD + SCRIPTS),
]
TREE = Tree(
    tuple(Token(one, one[:9], one[:9], 1 + n % 2) for n, one in enumerate(AWKWARD[:-1] + SCRIPTS)),
    (Node(1, "Clause_rel", "Det-Head"), Node(2, "[", "]", 1, "1")),
    (Gap(3, 2, parent=2),),
    (SecondaryEdge("t0", "n2", "a&b"),),
    "fire_1",
    (("guessed", "yes"),),
)
WIDE = built(" ".join(["somewhat"] * 40), ("S", range(40)))


def written(name, values, kind):
    about = About("Tales", entries=ENTRIES * (kind == GLOSSES))
    with Output(values, format_for(name, kind=kind), about=about) as output:
        return b"".join(output.chunks())


def test_word_has_each_gloss_under_its_form_within_the_margins():
    document = docx.Document(io.BytesIO(written("a.docx", SENTENCES, GLOSSES)))
    turkish, hebrew, awkward = (
        [[cell.xpath("w:p") for cell in row.tc_lst[1:]] for row in table._tbl.tr_lst]
        for table in document.tables
    )
    texts = [[line.text for line in cell] for row in turkish for cell in row]
    assert len(turkish) > 2 and texts == [["ev-ler-de", "house-pl-loc"], ["otur-du", "sit-pst"]] * 9
    assert [run.text for run in turkish[0][0][1].r_lst if run.style == "GrammaticalLabel"] == ["pl", "loc"]
    assert document.styles["Grammatical Label"].font.small_caps
    assert [bool(line.xpath("w:pPr/w:bidi")) for line in hebrew[0][0]] == [True, False]
    assert [cell[0].text for row in awkward for cell in row] == [
        one.replace("\x01", " ") for one in AWKWARD + SCRIPTS
    ]
    page = document.sections[0]
    for row in (row for table in document.tables for row in table._tbl.tr_lst):
        assert (
            sum(cell.width for cell in row.tc_lst) <= page.page_width - page.left_margin - page.right_margin
        )
    entries = [one.text for one in document.paragraphs if one.style.name == "Entry"]
    assert {"ev n house; a building.", "-ler2 (also -lar) 1. pl. 2. 3pl.", "loc – locative"} <= set(entries)


def test_word_draws_a_tree_with_its_labels_as_text():
    document = docx.Document(io.BytesIO(written("a.docx", [TREE, WIDE], TREES)))
    lines = [one for one in document.paragraphs if one.style.name == "Tree"]
    texts = Counter(text for line in lines for text in line.text.split("\t"))
    assert {"Clause_rel", "Det-Head", "[1", "</w:t>"} <= texts.keys() and texts["somewhat"] == 40
    assert all(len(line.paragraph_format.tab_stops) == line.text.count("\t") for line in lines)
    others = [one.text for one in document.paragraphs]
    assert {"A model has guessed this analysis. Nobody has checked it.", "ID: fire_1", "(2a)"} <= set(others)


def test_a_split_tree_keeps_every_word_branch_and_secondary_edge():
    def branches(name, mother=None):
        """Of each word, the categories above it, with the parts put back."""
        tree = found[name]
        nodes = {node.id: node for node in tree.nodes}
        for token in tree.tokens:
            path, id = [], token.parent
            while id:
                path, id = [*path, nodes[id].category], nodes[id].parent
            path = [one for one in path if not one.endswith(MORE)] + (mother if path and mother else [])
            yield from branches(token.form, path) if token.form in found else [(token.form, path)]

    def edges(tree):
        return sum(edge.child != edge.parent for edge in tree.secondary)

    rng, count = random.Random(1), 0
    for tree in (random_tree(rng) for _ in range(300)):
        found = {"": tree}
        expected = list(branches(""))
        found = dict(split(tree, 1, lambda part: [6] * len(leaves(part)), 24))
        assert list(branches("")) == expected
        assert sum(map(edges, found.values())) == edges(tree)
        assert sum(len(part.gaps) for part in found.values()) == len(tree.gaps)
        count += len(found) > 1
    assert count > 30


def test_what_tex_could_not_hold_is_written_out():
    tree = built("y" * 5000, ("S", [0]))._replace(meta=(("translation", "far " * 60_000),))
    latex = written("a.tex", [tree], TREES).decode()
    assert "Too large to draw" in latex and r"\begin{forest}" not in latex
    assert max(map(len, latex.splitlines())) < 1000 and latex.count("far") == 60_000


def test_latex_keeps_text_as_text_and_names_its_scripts():
    preamble, body = written("a.tex", SENTENCES, GLOSSES).decode().split("\\begin{document}\n")
    assert r"\word{\form{ev-ler-de} \\ house-\gram{PL}-\gram{LOC}}" in body
    assert r"(\RL{\script{Hebr}{ילדים}})" in body and r"\scriptletters{Arab}{arab}" in preamble
    assert body.count(r"\end{document}") == 1 and "^^" not in body and "private" not in body


@pytest.mark.slow
@pytest.mark.parametrize(("values", "kind"), [(SENTENCES, GLOSSES), ([TREE], TREES)])
def test_xelatex_sets_every_letter_within_the_margins(values, kind, tmp_path):
    log = compile_or_skip("xelatex", written("a.tex", values, kind).decode(), tmp_path)
    assert not re.findall("Missing character.*|No font has.*|Overfull.*", log)


@pytest.mark.slow
def test_libreoffice_sets_each_gloss_where_its_form_begins(tmp_path):
    if not (shutil.which("soffice") and shutil.which("pdftotext")):
        pytest.skip("LibreOffice or pdftotext is not installed")
    (tmp_path / "a.docx").write_bytes(written("a.docx", SENTENCES[:1], GLOSSES))
    profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
    subprocess.run(["soffice", profile, "--convert-to", "pdf", "a.docx"], cwd=tmp_path, check=True)
    boxes = subprocess.check_output(["pdftotext", "-bbox", "a.pdf", "-"], cwd=tmp_path, text=True)
    forms, glosses = (
        sorted(round(float(x)) for x in re.findall(rf'xMin="(.*?)".*>{start}', boxes))
        for start in ("ev-ler-de", "house-")
    )
    assert len(forms) == 9 and forms == pytest.approx(glosses, abs=1)
