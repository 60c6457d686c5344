"""TIGER-XML and Alpino XML, and the guards on all XML."""

import io
import zipfile

import pytest
from lxml import etree

from treegloss.formats import FormatError, Output, Reading, format_for, render
from treegloss.formats.trees.brackets.textview import from_text
from treegloss.formats.trees.forest import forest
from treegloss.trees.tree import ROOT, Gap, SecondaryEdge, Token

TIGER = """<?xml version="1.0" encoding="ISO-8859-1"?>
<corpus id="c"><head><meta><name>Sample</name></meta>
<annotation><feature name="pos" domain="T"><value name="N">noun</value></feature></annotation></head>
<body><s id="s1" page="4"><graph root="s1_501">
<terminals>
<t id="s1_1" word="Zoë" pos="N" case="Nom"><secedge label="SB" idref="s1_500"/></t>
<t id="w2" word="," pos="$,"/>
<t id="s1_3" word="go" pos="V" lemma="go"/>
</terminals>
<nonterminals>
<nt id="s1_500" cat="VP"><edge label="HD" idref="s1_3"/></nt>
<nt id="s1_501" cat="S"><edge label="SB" idref="s1_1"/><edge label="OC" idref="s1_500"/>
<edge label="HD" idref="s1_3"/></nt>
</nonterminals></graph></s></body></corpus>
"""

ALPINO = """<alpino_ds version="1.3">
<node cat="top" rel="top" begin="0" end="3">
<node cat="smain" rel="--">
<node word="lopen" begin="2" end="3" rel="hd" pos="verb" pt="ww" postag="WW(inf,vrij)" lemma="lopen"/>
<node word="ik" begin="0" end="1" rel="su" index="1" pos="pron" pt="vnw" postag="VNW()"/>
<node cat="inf" rel="vc"><node index="1" rel="su"/><node word="wil" begin="1" rel="hd" pos="verb"/></node>
<node cat="ssub" rel="mod"><node index="2" rel="su"/></node>
</node></node>
<sentence>ik wil lopen</sentence><comments><comment>a &lt; b</comment></comments>
<metadata><meta type="int" name="age" value="6"/></metadata>
</alpino_ds>"""


def test_tiger_keeps_loose_punctuation_and_second_parents():
    reading = Reading(TIGER.encode("latin-1"), "f")
    (tree,) = reading
    assert tree.tokens[:2] == (
        Token("Zoë", "N", "SB", 2, extra=(("case", "Nom"),)),
        Token(",", "$,", parent=ROOT, extra=(("id", "w2"),)),
    )
    assert tree.secondary == (SecondaryEdge("t0", "n1", "SB"), SecondaryEdge("t2", "n2", "HD"))
    assert (tree.id, tree.meta, reading.warnings) == ("s1", (("page", "4"),), [])
    assert forest(tree).count("dashed") == 2
    for format in ("tiger", "export"):
        assert list(Reading(render([tree], format).text, "copy")) == [tree]


def test_tiger_keeps_its_head_and_declares_new_labels():
    reading = Reading(TIGER, "f")
    root = etree.fromstring(render(list(reading), "tiger", header=reading.header).text.encode())
    assert (root.get("id"), root.findtext("head/meta/name")) == ("c", "Sample")
    values = root.iterfind("head/annotation/feature[@name='pos']/value")
    assert [(value.get("name"), value.text) for value in values] == [("N", "noun"), ("$,", None), ("V", None)]


def test_tiger_attributes_can_be_mapped():
    text = TIGER.replace(" word=", " orig=")
    with pytest.raises(FormatError, match="line 6: No attribute of <t> holds the word"):
        list(Reading(text, "f"))
    assert ("orig", "keep", ("Zoë", ",", "go")) in [
        (f.name, f.role, f.samples) for f in Reading(text, "f").mapping
    ]
    (tree,) = Reading(text, "f", mapping={"orig": "word", "case": "morph"})
    assert (tree.words[0], tree.tokens[0].morph) == ("Zoë", "Nom")


def test_tiger_ids_are_unique_xml_names_and_the_true_ones_come_back():
    ids = ["1", "s1", "s1_1", "a b", "s1", "s1_VROOT", "s2_", "s2", "treegloss"]
    text, losses = render([from_text("(S (N a))")._replace(id=id) for id in ids], "tiger")
    written = etree.fromstring(text.encode()).xpath("//@id")
    assert len(set(written)) == len(written)
    assert all(etree.QName(id).localname == id for id in written)
    assert ([tree.id for tree in Reading(text, "copy")], losses) == (ids, [])


def test_alpino_orders_words_by_number_and_makes_shared_nodes_secondary_edges():
    (tree,) = Reading(ALPINO, "folder/12.xml")
    assert [(t.form, t.pos, t.morph) for t in tree.tokens] == [
        ("ik", "vnw", ""),
        ("wil", "verb", ""),
        ("lopen", "ww", "inf.vrij"),
    ]
    inf, ssub = (next(node.id for node in tree.nodes if node.category == name) for name in ("inf", "ssub"))
    assert tree.secondary == (SecondaryEdge("t0", f"n{inf}", "su"),)
    assert tree.gaps == (Gap(4, 3, function="su", parent=ssub, coindex="2"),)
    assert (tree.id, tree.meta) == ("12", (("age:int", "6"), ("comment", "a < b")))
    text, losses = render([tree], "alpino")
    assert (list(Reading(text, "copy")), losses) == ([tree], [])
    root = etree.fromstring(text.encode())
    assert [child.tag for child in root] == ["metadata", "node", "sentence", "comments"]
    assert root.xpath("//node[@index=1]/@begin") == ["0", "0"]
    assert root.xpath("//node[@word='lopen']/@postag") == ["WW(inf,vrij)"]


def test_alpino_as_a_file_a_sentence_keeps_order_and_ids():
    trees = [from_text(f"(np (n w{n}))")._replace(id=f"../{20 - n}") for n in range(12)]
    data = b"".join(Output(trees, "alpino-files").chunks())
    assert zipfile.ZipFile(io.BytesIO(data)).namelist()[:2] == ["1.xml", "2.xml"]
    assert [(tree.id, tree.words) for tree in Reading(data, "a.zip")] == [(t.id, t.words) for t in trees]


def test_an_xml_output_is_tiger_unless_the_input_or_the_name_says_alpino():
    alpino = format_for("a.alpino.xml")
    names = [
        format_for(name, origin=origin).name for name in ("a.xml", "a.tiger.xml") for origin in (None, alpino)
    ]
    assert (alpino.name, names) == ("alpino", ["tiger", "alpino", "tiger", "tiger"])


@pytest.mark.parametrize(
    ("text", "line", "cause"),
    [
        (TIGER.replace('idref="s1_1"', 'idref="s9"'), 12, "“s9”, which is not in this sentence"),
        (TIGER.replace('"w2"', '"s1_1"'), 7, "used twice"),
        (TIGER.replace('"HD" idref="s1_3"/></nt>\n<nt', '"HD" idref="s1_501"/></nt>\n<nt'), 4, "cycle"),
        (TIGER.replace("</terminals>", ""), 14, "mismatch"),
        (TIGER.replace("Zoë", "&nbsp;"), 6, "nbsp"),
        ('<!DOCTYPE corpus SYSTEM "a.dtd">' + TIGER.partition("?>")[2].replace("Zoë", "&z;"), 6, "'z'"),
        (f"My trees\n{ALPINO}", 1, "not well formed"),
        (TIGER[:-40], 14, "not well formed"),
        (ALPINO.replace('begin="2"', 'begin="1"'), 6, "Two words have number 1"),
        (ALPINO.replace('begin="2"', ""), 4, "has no number"),
        ("<alpino_ds>" + "<node>" * 300, 1, "depth"),
    ],
    ids=lambda value: value if len(str(value)) < 50 else "",
)
def test_faults_name_their_line(text, line, cause):
    with pytest.raises(FormatError) as caught:
        list(Reading(text, "f.xml"))
    assert (caught.value.file, caught.value.line) == ("f.xml", line)
    assert cause in caught.value.cause


def test_no_entity_and_no_other_file_is_loaded(tmp_path):
    (tmp_path / "other.txt").write_text("other")
    (tmp_path / "a.dtd").write_text('<!ATTLIST node lemma CDATA "other">')
    for entity in (f'SYSTEM "{(tmp_path / "other.txt").as_uri()}"', '"aaaa"'):
        text = f"<!DOCTYPE alpino_ds [\n<!ENTITY e {entity}>]>" + ALPINO.replace("a &lt; b", "&e;")
        with pytest.raises(FormatError, match="line 2: The file declares XML entities"):
            list(Reading(text.encode("utf-16"), "f"))
    text = f'<!DOCTYPE alpino_ds SYSTEM "{(tmp_path / "a.dtd").as_uri()}">{ALPINO}'
    assert list(Reading(text, "f")) == list(Reading(ALPINO, "f"))


def test_a_declared_encoding_is_followed():
    data = ALPINO.replace("wil", "wił").encode("iso-8859-2")
    (tree,) = Reading(b'<?xml version="1.0" encoding="ISO-8859-2"?>' + data, "f")
    assert tree.words[1] == "wił"


def again(text, format):
    """The trees of a file, and the file that they make, which must give them back with no loss."""
    reading = Reading(text, "file")
    trees = list(reading)
    written, losses = render(trees, format, header=reading.header)
    assert (list(Reading(written, "file")), losses) == (trees, [])
    return trees, written, reading.warnings


def test_alpino_keeps_elements_that_it_does_not_interpret():
    ud, conllu = '<ud id="1" deprel="root"/>', '<conllu status="OK">1 Ja</conllu>'
    (tree,), written, _ = again(
        '<alpino_ds version="1.6"><node cat="top" rel="top" begin="0" end="1">'
        f'<node word="Ja" pos="tag" rel="--" begin="0" end="1">{ud}</node></node>'
        f'<sentence sentid="s">Ja!</sentence>{conllu}</alpino_ds>',
        "alpino",
    )
    assert (dict(tree.meta)["text"], ud in written, conllu in written) == ("Ja!", True, True)


def test_an_alpino_sentence_without_a_tree_keeps_its_words():
    (tree,), _, warnings = again('<alpino_ds><sentence sentid="s">Ja zeker</sentence></alpino_ds>', "alpino")
    assert (tree.words, "bare words" in warnings[0]) == (("Ja", "zeker"), True)


def tiger(id, terminals, nonterminals=""):
    graph = f"<terminals>{terminals}</terminals><nonterminals>{nonterminals}</nonterminals>"
    return f'<s id="{id}"><graph>{graph}</graph></s>'


def test_tiger_ids_stay_unique_where_a_file_has_used_those_of_a_later_sentence():
    first, second = (
        tiger("s1", '<t id="s2_1" word="a"/>'),
        tiger("s2", '<t word="b"/>', '<nt id="x" cat="NP"/>'),
    )
    content = f'<head external="head.xml"/><body>{first}{second}</body>'
    text = f'<t:corpus xmlns:t="urn:tiger" id="c">{content}</t:corpus>'
    trees, written, warnings = again(text, "tiger")
    ids = etree.fromstring(written.encode()).xpath("//@id")
    assert ([tree.words for tree in trees], len(ids)) == ([("a",), ("b",)], len(set(ids)))
    assert 'external="head.xml"' in written and "no children" in warnings[0]


def test_tiger_ids_of_nodes_keep_clear_of_those_of_600_words():
    tree = from_text("(S " + "(N w) " * 600 + ")")
    written, losses = render([tree], "tiger")
    (back,) = Reading(written, "file")
    assert (back.canonical()[:3], losses) == (tree.canonical()[:3], [])
