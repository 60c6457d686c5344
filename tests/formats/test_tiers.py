"""Each format gives a tier's values back on their parts, or tells that it cannot."""

import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from tests.support.glosses import glossed

from treegloss.formats import GLOSSES, TREES, Output, Reading, render, writable
from treegloss.formats.base import language_of
from treegloss.formats.trees.losses import STALE
from treegloss.glosses import tiers as gloss_tiers
from treegloss.tiers.declaration import Tier
from treegloss.trees import tiers as tree_tiers
from treegloss.trees.tree import Node, Token, Tree

SENTENCE = glossed("ev-ler yan-dı", "house-PL burn-PST", translation="They burned.")._replace(id="s1")
TREE = Tree((Token("a", "D", "det", 1), Token("b", "N", "hd", 1)), (Node(1, "NP"),), id="s1")
KINDS = {TREES: (TREE, tree_tiers), GLOSSES: (SENTENCE, gloss_tiers)}
REFS = {TREES: {"word": "t1", "node": "n1"}, GLOSSES: {"word": "w1", "morpheme": "w0.1"}}
TIERS = [
    Tier("text", "genre", ""),
    Tier("sentence", "translation-es", ""),
    Tier("word", "gls-es", ""),
    Tier("word", "word gloss", ""),
    Tier("word", "перевод", "", language="ru"),
    Tier("morpheme", "gls-es", ""),
    Tier("node", "semantic_role", ""),
]
EVERY = {"text", "sentence", "word", "morpheme", "node"}
LACKING = dict.fromkeys(("sentences", "text", "gloss-sentences", "penn", "discbracket"), EVERY)
LACKING |= {"conllu": {"node"}} | {name: {"word", "node"} for name in ("psd", "csv", "xlsx")}


def filled(kind, tiers, text):
    value, module = KINDS[kind]
    for tier in tiers:
        value = module.filled(value, tier, {REFS[kind].get(tier.level, ""): [text]})
    return value


def cells(kind, value):
    return {cell[:4] for cell in KINDS[kind][1].cells(value)}


def written(value, format):
    with Output([value], format, tiers=TIERS) as output:
        return b"".join(output.chunks()), output.losses


FORMATS = [format for format in writable(None) if format.name != "forest"]


@pytest.mark.parametrize("format", FORMATS, ids=lambda format: format.name)
def test_values_come_back_or_are_reported_and_their_notes_stay_at_home(format):
    kind = format.kind
    tiers = [tier for tier in TIERS if tier.level in KINDS[kind][1].TIERED.levels]
    held = [tier for tier in tiers if tier.level not in LACKING.get(format.name, ())]
    value = filled(kind, held, "de-la casa")
    data, usual = written(value, format)
    (back,) = Reading(data, f"file{format.extensions[0]}", format.name, kind)
    assert cells(kind, value) - cells(kind, KINDS[kind][0]) <= cells(kind, back)
    for tier in set(tiers) - set(held):
        assert written(filled(kind, [*held, tier], "de-la casa"), format)[1] != usual, tier
    noted = filled(kind, [*tiers, *(tier._replace(name=f"_for:{tier.name}") for tier in tiers)], "x")
    with Output([noted], format) as output:
        assert "_for" not in repr(list(output.read_back())) and b"_for" not in b"".join(output.chunks())
        assert any(loss.what == STALE and "word gloss" in loss.example for loss in output.losses)


@settings(max_examples=30, deadline=None, derandomize=True)
@given(st.lists(st.sampled_from(["-", "|", "\\", "s", "p", "***", "=", "a b"]), min_size=1, max_size=4))
def test_marks_in_a_value_are_letters(pieces):
    value = filled(GLOSSES, [Tier("word", "x", ""), Tier("morpheme", "x", "")], "".join(pieces))
    assert [render([value], name).losses for name in ("markers", "gloss-csv", "gloss-conllu")] == [[]] * 3


def test_an_unusual_space_in_one_value_does_not_cost_the_line():
    value = filled(GLOSSES, [Tier("word", "x", "")], "où\xa0?")
    (back,) = Reading(render([value], "markers").text, "file.txt", "markers", GLOSSES)
    assert (back.words[1].extra, back.tiers) == ((("x", "où ?"),), ())


def test_a_line_that_does_not_match_the_words_stays_whole():
    (sentence,) = Reading(
        b"\\t a b\n\\m a-c b\n\\w_x 1\n\\m_y 1 2\n\\m_z ***-1 2\n", "file.txt", "markers", GLOSSES
    )
    assert sentence.tiers == (("w_x", "1"), ("m_y", "1 2"))
    assert [m.extra for m in sentence.morphemes()] == [(), (("z", "1"),), (("z", "2"),)]


def test_flex_and_elan_are_told_the_languages_and_the_tiers_of_texts():
    value = filled(GLOSSES, TIERS[:-1], "x")
    flex, elan = (written(value, name)[0].decode() for name in ("flextext", "eaf"))
    assert flex.count('<item type="gls" lang="es">x') == 3 and '<item type="перевод" lang="ru">' in flex
    assert flex.index('type="genre"') < flex.index("<paragraphs>")
    assert re.search('<TIER TIER_ID="перевод"[^>]* LANG_REF="ru"', elan) and '<LANGUAGE LANG_ID="ru"' in elan


@pytest.mark.parametrize(("first", "second"), [("flextext", "eaf"), ("eaf", "flextext")])
def test_a_tier_keeps_its_language_from_one_file_to_the_next(first, second):
    reading = Reading(written(filled(GLOSSES, TIERS[:-1], "x"), first)[0], f"file.{first}", first, GLOSSES)
    again = Reading(render(reading, second, header=reading.header).text, f"file.{second}", second, GLOSSES)
    assert list(again) and language_of(again.header, "word", "перевод") == "ru"


@pytest.mark.parametrize("misc", ["Gloss=to\\sgo|SpaceAfter=No", "SpaceAfter=No|Gloss=to\\sgo|Lang=x"])
def test_a_gloss_in_conllu_is_a_tier_and_goes_back_to_its_place(misc):
    text = f"# text = ir\n1\tir\t_\t_\t_\t_\t_\t_\t_\t{misc}\n\n"
    (tree,) = Reading(text.encode(), "file.conllu")
    assert dict(tree.tokens[0].extra)["gloss"] == "to go" and render([tree], "conllu").text == text
    cleared = tree_tiers.filled(tree, Tier("word", "gloss", ""), {"t0": []})
    assert "Gloss" not in render([cleared], "conllu").text
