"""Files that keep to their format less strictly than its own tools do."""

import re

import pytest

from treegloss.formats import GLOSSES, FormatError, Reading, render
from treegloss.glosses.notation import segmented
from treegloss.glosses.sentence import Sentence
from treegloss.trees.tree import Tree


def tagged(text):
    return [[(token.form, token.pos) for token in tree.tokens] for tree in Reading(text, "f")]


def cut(text):
    return [" ".join(segmented(w.morphemes) for w in one.words) for one in Reading(text, "f", kind=GLOSSES)]


def test_a_backslash_escapes_a_parenthesis_only_where_the_brackets_need_that():
    assert tagged(r"(S (N a) (SYM :\)) (SYM \(b\)))") == [[("a", "N"), (":)", "SYM"), ("(b)", "SYM")]]
    assert tagged(r"(S (N a) (SYM \))") == [[("a", "N"), ("\\", "SYM")]]


@pytest.mark.parametrize("failed", ["(ROOT)", "(())", "()", "(TOP ())"])
@pytest.mark.parametrize("leaf", ["a", "0=a"])
def test_a_failed_parse_is_left_out_with_a_warning(failed, leaf):
    reading = Reading(f"{failed}\n(ROOT (S (N {leaf})))\n{failed}\n(ROOT (S (N {leaf})))", "f")
    assert [tree.words for tree in reading] == [("a",), ("a",)]
    assert reading.warnings == ["f, line 1: An entry with no words was left out. (2 times in the file)"]


def test_words_in_brackets_of_their_own():
    text = "(S (NP-SBJ (*)) (VP (VB (ke)) (NP (NNP (Pulau Bali)) (Z (.)))))"
    assert tagged(text) == [[("ke", "VB"), ("Pulau Bali", "NNP"), (".", "Z")]]
    assert [gap.form for tree in Reading(text, "f") for gap in tree.gaps] == ["*"]
    assert tagged(f"{text}\n(S (N a) (V b))")[1] == [("a", "N"), ("b", "V")]
    with pytest.raises(FormatError, match="has no word"):
        tagged("(S (N a) (V b) (NP (N)))")


def test_annotalds_version_is_no_tree_and_comes_back():
    reading = Reading("( (VERSION (FORMAT dash)))\n\n( (IP (N dogs-dog) (V ran-run)) (ID 1))", "f")
    (tree,) = reading
    assert [(token.form, token.lemma) for token in tree.tokens] == [("dogs", "dog"), ("ran", "run")]
    assert render([tree], "psd", header=reading.header).text.startswith("( (VERSION (FORMAT dash)))\n")


def test_a_comment_among_the_words_of_conllu():
    rest = "\t_" * 8
    reading = Reading(f"1\ta{rest}\n# odd\n# very\n2\tb{rest}\n\n# next\n1\tc{rest}\n", "f")
    assert [(tree.words, [text for _, text in tree.meta]) for tree in reading] == [
        (("a", "b"), ["odd", "very"]),
        (("c",), ["next"]),
    ]
    assert "line 2: A comment among the words" in reading.warnings[0]


def test_xigt_with_odins_lines_alone():
    lines = {"M+LN": "Turkish", "L+CR": "at-lar koş-tu", "G": "horse-PL run-PST", "T": "Horses ran."}
    items = "".join(f'<item id="{tag[0]}" tag="{tag}">{text}</item>' for tag, text in lines.items())
    text = f'<xigt-corpus><igt id="i"><tier id="n" type="odin">{items}</tier></igt></xigt-corpus>'
    (sentence,) = Reading(text, "f", kind=GLOSSES)
    assert [m.gloss for m in sentence.morphemes()] == ["horse", "PL", "run", "PST"]
    assert (sentence.forms, sentence.translations) == (("atlar", "koştu"), (("", "Horses ran."),))
    assert "Turkish" in sentence.tiers[0][1]


def test_toolbox_texts_whose_sentences_have_no_reference():
    texts = ["\\tx at\n\\ft a\n\\tx it\n\\ft b", "\\ref 1\n\\tx su\n\\tx iç", "\\tx ev", "\\ref 2\n\\tx el"]
    text = "\\_sh v3.0\n" + "".join(f"\\id t{n}\n{records}\n" for n, records in enumerate(texts))
    found = [(one.line, dict(one.meta)["title"]) for one in Reading(text, "f", kind=GLOSSES)]
    assert found == [("at", "t0"), ("it", "t0"), ("su iç", "t1"), ("ev", "t2"), ("el", "t3")]


@pytest.mark.parametrize(
    ("text", "morphemes", "expected"),
    [
        ("atlar kaçtı", "at    -lar kaç -tı", "at-lar kaç-tı"),
        ("atlar gitti mi", "at    -lar git -ti", None),
        ("at    lar", "at    -lar", "at lar"),
    ],
)
def test_a_suffix_in_toolbox_opens_no_word_unless_the_text_writes_it_apart(text, morphemes, expected):
    (found,) = cut(f"\\_sh v3.0\n\\ref 1\n\\tx {text}\n\\mb {morphemes}\n")
    assert found == expected if expected else found.startswith("at-lar git")


def test_export_numbers_no_two_sentences_alike():
    trees = [Tree.flat(["a"], id) for id in ("ch1-1", "1", "1", "x", "6", "01")]
    text, losses = render(trees, "export")
    assert len({int(number) for number in re.findall(r"#BOS (\d+)", text)}) == len(trees)
    assert (list(Reading(text, "f")), losses) == (trees, [])


def test_glossed_conllu_names_every_sentence():
    text, losses = render([Sentence.plain(["su"]), Sentence.plain(["ev"], id="b")], "gloss-conllu")
    assert (re.findall("# sent_id = (.*)", text), losses) == (["1", "b"], [])
