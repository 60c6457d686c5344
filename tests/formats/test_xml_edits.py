"""Edits in XML files, which change nothing else in them."""

import re
from difflib import ndiff

import pytest
from click.testing import CliRunner
from lxml import etree
from tests.formats.test_eaf import LAYOUTS, RARE, document
from tests.support.editing_files import written_back
from tests.support.elan import check_elan
from tests.support.interlinear import edited, read, visible

from treegloss.cli.convert import command
from treegloss.formats import Reading
from treegloss.formats.glosses.eaf.revising import BESIDE
from treegloss.formats.glosses.flextext.merging import as_new_text
from treegloss.formats.verbatim.xml.files import UNREAD
from treegloss.glosses.editing import boundaries
from treegloss.glosses.sentence import Sentence
from treegloss.server.texts.inheriting import of_second_half, of_text
from treegloss.tiers.cells import with_values
from treegloss.trees.tree import Node, SecondaryEdge, Token, Tree

TIGER = """<?xml version='1.0'?>
<!-- A corpus. -->
<corpus id='c'>
\t<head><annotation>
\t\t<feature name='cat' domain='NT'>
\t\t\t<value name='S'>A clause</value>
\t\t</feature>
\t</annotation></head>
\t<body>
\t\t<!-- secret one -->
\t\t<s id='a' mood='glad'>
\t\t\t<graph root='a_x'>
\t\t\t\t<terminals>
\t\t\t\t\t<t tag='N' form='c&#97;ts' id='a_1' />
\t\t\t\t\t<t tag='V' form='secret' id='a_2' /><!-- unsure -->
\t\t\t\t</terminals>
\t\t\t\t<nonterminals>
\t\t\t\t\t<nt id='a_x' cat='S'>
\t\t\t\t\t\t<edge idref='a_1' label='SB' weight='2' />
\t\t\t\t\t\t<edge idref='a_2' label='HD' />
\t\t\t\t\t</nt>
\t\t\t\t</nonterminals>
\t\t\t</graph>
\t\t\t<sem><frame name='rest' /></sem>
\t\t</s>
\t\t<s id='none'><graph /></s><s id='b'><graph><terminals><t id='b_1' form='no' /></terminals></graph></s>
\t</body>
</corpus>
""".replace("\n", "\r\n")

ALPINO = """<treebank>
    <alpino_ds version="1.3">
        <node rel="top" cat="top" begin="0" end="2" id="0">
            <node rel="--" cat="smain" begin="0" end="2" id="1">
                <!-- the verb -->
                <node rel="hd" pos="verb" word="secret" begin="1" end="2" id="2" odd="1"/>
                <node rel="su" pos="noun" word="katten" begin="0" end="1" id="3"/>
            </node>
        </node>
        <sentence sentid="a">katten secret</sentence>
    </alpino_ds>
    <alpino_ds><node cat="top"><node word="nee" begin="0"/></node><sentence sentid="b"/></alpino_ds>
</treebank>
"""

FLEX = """\ufeff<?xml version="1.0" encoding="utf-8"?>
<document version="2">
  <interlinear-text guid="t">
    <item type="title" lang="en">Cats</item>
    <paragraphs>
      <paragraph guid="p1">
        <phrases>
          <phrase guid="s1">
            <words>
              <word guid="w1">
                <item type="txt" lang="tr">secret</item>
                <!-- ask again -->
                <morphemes analysisStatus="humanApproved">
                  <morph type="stem">
                    <item type="txt" lang="tr">secret</item>
                    <item type="gls" lang="en">cat</item>
                    <picture href="cat.png" />
                  </morph>
                </morphemes>
              </word>
              <word><item type="txt" lang="tr">uyudu</item></word>
            </words>
          </phrase>
        </phrases>
      </paragraph>
      <paragraph guid="p2">
        <phrases>
          <phrase guid="s2"><words><word><item type="txt" lang="tr">yok</item></word></words></phrase>
        </phrases>
      </paragraph>
      <paragraph guid="p3"><phrases /></paragraph>
    </paragraphs>
  </interlinear-text>
</document>""".replace("\n", "\r\n")

ELAN = document(
    ("tx root", [("secret uyudu", 0, 1000), ("yok", 1000, 2000)]),
    ("mb parts tx", [(m, "secret uyudu") for m in ("secret", "uyu", "-", "du")] + [("yok", "yok")]),
    ("ge one mb", [("cat", "secret"), (" sleep ", "uyu"), ("-", "-"), ("PST", "du")]),
    ("gesture root", [("nod", 0, 1500)]),
).replace("<ANNOTATION_VALUE>cat", "<ANNOTATION_VALUE><!-- ask again -->cat")
XIGT = """<xigt-corpus>
  <igt id="a">
    <tier type="phrases" id="p"><item id="p1">secret uyudu</item></tier>
    <tier type="words" id="w" segmentation="p">
      <item id="w1" segmentation="p1[0:6]"/>
      <item id="w2" segmentation="p1[7:12]"/>
    </tier>
    <tier type="morphemes" id="m" segmentation="w"><item id="m1" segmentation="w1"/></tier>
    <!-- ask again -->
    <tier type="glosses" id="g" alignment="m"><item id="g1" alignment="m1">cat</item></tier>
  </igt>
  <igt id="b"><tier type="phrases" id="p"><item id="p1">yok</item></tier></igt>
</xigt-corpus>
"""
FILES = {"xigt": XIGT, "tiger": TIGER, "alpino": ALPINO, "flex": FLEX, "elan": ELAN}


def after(text, change, lost=()):
    reading = Reading(text.encode(), "file.xml", kind=None)
    data, losses = written_back(reading, change(*reading))
    assert [loss.what for loss in losses if "DTD" not in loss.what] == list(lost)
    if "ANNOTATION_DOCUMENT" in text:
        check_elan(data)
    return data.decode()


def changed_lines(old, new):
    return [line for line in ndiff(old.splitlines(True), new.splitlines(True)) if line[0] in "+-"]


def relabelled(value):
    if isinstance(value, Tree):
        return value._replace(tokens=(value.tokens[0]._replace(pos="dog"), *value.tokens[1:]))
    word = value.words[0]
    word = word._replace(morphemes=(word.morphemes[0]._replace(gloss="dog"),))
    return value._replace(words=(word, *value.words[1:]))


@pytest.mark.parametrize(
    ("name", "old"),
    [("tiger", "'N'"), ("alpino", '"noun"'), ("flex", ">cat<"), ("elan", ">cat<"), ("xigt", ">cat<")],
)
def test_one_value_changes_and_nothing_else(name, old):
    text = FILES[name]
    assert after(text, lambda a, b: [relabelled(a), b]) == text.replace(old, f"{old[0]}dog{old[-1]}")


@pytest.mark.parametrize("name", FILES)
def test_a_sentence_that_is_left_out_leaves_no_trace(name):
    text = after(FILES[name], lambda a, b: [b])
    assert "secret" not in text and "ask again" not in text
    assert name == "elan" or all(line[0] == "-" for line in changed_lines(FILES[name], text))


def test_what_elan_has_beside_a_sentence_goes_with_it():
    text = document(
        ("tx root", [("bir", 0, 1000), ("iki", 2000, 3000), ("son", 4000, 5000)]),
        (
            "gesture root",
            [("nod", 100, 900), ("wave", 1200, 1800), ("point", 2500, 4500), ("bow", 6000, 7000)],
        ),
    )
    for number, kept in enumerate((["nod", "wave"], ["wave", "point"], ["point", "bow"])):
        part = after(text, lambda *all: [all[number]], [BESIDE])  # noqa: B023
        assert re.findall(">(nod|wave|point|bow)<", part) == kept
    assert len(re.findall(">(nod|wave|point|bow)<", after(text, lambda a, b, c: [a, c]))) == 4


@pytest.mark.parametrize("name", ["tiger", "alpino"])
def test_trees_are_moved_and_added(name):
    text = after(FILES[name], lambda a, b: [b, Tree.flat(["new"])._replace(id="n1"), a])
    assert [tree.id for tree in Reading(text, "file.xml")] == ["b", "n1", "a"]
    assert all(line in text for line in FILES[name].splitlines() if "secret" in line)


def with_phrase(tree):
    first = tree.tokens[0]
    nodes = (*tree.nodes, Node(900, "np", first.function, first.parent))
    return tree._replace(nodes=nodes, tokens=(first._replace(parent=900), *tree.tokens[1:])).canonical()


def test_a_new_phrase_in_tiger_is_laid_out_and_declared_like_the_others():
    assert changed_lines(TIGER, after(TIGER, lambda a, b: [with_phrase(a), b])) == [
        "+ \t\t\t<value name='np' />\r\n",
        "- \t\t\t\t\t\t<edge idref='a_1' label='SB' weight='2' />\r\n",
        "+ \t\t\t\t\t\t<edge idref='a_500' label='SB' />\r\n",
        "+ \t\t\t\t\t</nt>\r\n",
        "+ \t\t\t\t\t<nt id='a_500' cat='np'>\r\n",
        "+ \t\t\t\t\t\t<edge idref='a_1' label='SB' />\r\n",
    ]


def test_an_alpino_node_moves_with_its_comment_and_attributes():
    def lowered(tree, other):
        nodes = (*tree.nodes, Node(9, "inf", "vc", tree.nodes[0].id))
        tokens = tree.tokens[0], tree.tokens[1]._replace(parent=9)
        return [
            tree._replace(nodes=nodes, tokens=tokens, secondary=(SecondaryEdge("t0", "n9", "su"),)),
            other,
        ]

    text = after(ALPINO, lowered)
    assert re.search(r'<!-- the verb -->\n {20}<node rel="hd" pos="verb" word="secret" .* odd="1"/>', text)
    assert etree.fromstring(text).xpath("alpino_ds[1]//@id") == list("012345")


def test_a_lone_sentence_gets_a_root_when_another_joins_it():
    lone = re.search("<alpino_ds>.*", ALPINO)[0]
    text = after(lone, lambda tree: [tree, Tree((Token("ja"),), id="c")])
    assert text.startswith(f"<treebank>\n{lone}\n<alpino_ds")


@pytest.mark.parametrize("name", ["tiger", "alpino", "flex"])
def test_the_files_of_a_folder_become_one_with_all_that_they_have(name, tmp_path):
    (tmp_path / "in").mkdir()
    other = re.sub("(?<=['\"])(a|b|none|t)(?=['\"_])", r"\g<1>2", FILES[name]).replace("secret", "second")
    for number, text in enumerate((FILES[name], other)):
        (tmp_path / "in" / f"{number}.xml").write_bytes(text.encode())
    format, output = {"flex": "flextext"}.get(name, name), tmp_path / "all.xml"
    result = CliRunner().invoke(command, [str(tmp_path / "in"), "-o", str(output), "--to", format])
    assert result.exit_code == 0 and "anew" not in result.output
    text = output.read_bytes().decode()
    assert all(line.strip() in text for line in (*FILES[name].splitlines(), *other.splitlines()[2:]))


def test_a_sentence_that_must_be_written_whole_tells_what_it_loses():
    shared = "<edge idref='y' /></nt><nt id='y' cat='X'><edge idref='a_1' /><edge idref='a_2' />"
    text = TIGER.replace("<edge idref='a_2' label='HD' />", shared)
    after(text, lambda a, b: [a._replace(secondary=()), b], [UNREAD])


def halves(sentence):
    first, second = boundaries.split(sentence, 1)
    meta = of_second_half(second.meta)
    if times := [f"{float(text) + 0.9:.3f}" for name, text in meta if name == "start"]:
        first, meta = (
            first._replace(meta=with_values(first.meta, "end", times)),
            with_values(meta, "start", times),
        )
    return [first, second._replace(meta=meta)]


@pytest.mark.parametrize("name", ["flex", "elan", "xigt"])
@pytest.mark.parametrize(
    "change",
    [
        lambda a, b: [*halves(a), b],
        lambda a, b: [boundaries.join(a, b)],
        lambda a, b: [a, Sentence.plain(["yeni"])._replace(meta=of_text(a.meta, ["title"])), b],
        lambda a, b: [b, a],
    ],
    ids=["split", "joined", "added", "moved"],
)
def test_glossed_sentences_are_rearranged(name, change):
    text = after(FILES[name], change)
    assert [one.forms for one in read(text)] == [one.forms for one in change(*read(FILES[name]))]
    assert "<!-- ask again -->" in text and ("picture" in text or "nod" in text or name == "xigt")


@pytest.mark.parametrize("number", [0, 2, 3, 4])
def test_a_xigt_item_keeps_its_text_when_the_one_that_it_is_cut_from_changes(number):
    wanted = [edited(one, number) for one in read(XIGT)]
    assert [*map(visible, read(after(XIGT, lambda *old: wanted)))] == [*map(visible, wanted)]


def test_a_part_of_a_flex_text_goes_without_the_guids_by_which_it_would_be_merged():
    text = after(FLEX, lambda a, b: [as_new_text(a)])
    assert re.findall('guid="(.*?)"', text) == ["w1", "p3"]


@pytest.mark.parametrize("layout", LAYOUTS | RARE)
def test_an_edited_elan_file_is_valid_and_reads_as_it_should(layout):
    text = document(*(LAYOUTS | RARE)[layout])
    for number in (0, 2, 3):
        wanted = [edited(one, number) for one in read(text)]
        assert [*map(visible, read(after(text, lambda *old: wanted)))] == [*map(visible, wanted)]  # noqa: B023


@pytest.mark.parametrize("layout", ["words with open times", "timed morphemes", "independent tiers"])
def test_the_timed_parts_of_a_split_sentence_stay_with_their_halves(layout):
    first, second = read(after(document(*LAYOUTS[layout]), halves))
    assert (first.forms, second.forms, len(first.translations)) == (("evler",), ("geldi",), 1)


def test_a_sentence_that_leaves_a_paragraph_leaves_its_time_empty():
    text = document(*LAYOUTS["paragraphs"])
    assert after(text, lambda a, b: [a]) == text.replace(">su<", "><")
