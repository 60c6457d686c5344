"""LIFT dictionaries: reading them, and writing back what was edited."""

import pytest
from lxml import etree
from tests.support.dictionaries import (
    LIFT,
    elements,
    rewritten,
    said,
    schema,
    with_sense,
)
from tests.support.shared import shared

from treegloss.formats.dictionaries import read_dictionary, write_dictionary
from treegloss.glosses.dictionary import LexicalEntry, Sense
from treegloss.glosses.lexicon.linking import Linker
from treegloss.glosses.lexicon.regrouping import joined


def test_lift_is_read():
    (swim, plural), header, warnings, format = read_dictionary(LIFT, "tr.lift")
    assert (format, header["language"], header["gloss language"]) == ("lift", "tr", "en")
    assert said(plural) == ("-ler", 0, "suffix", {"lar"}, "", [({"en": "PL"}, "", {}, set())])
    assert (swim.headword, swim.homograph, swim.note) == ("yüz", 1, "Common.")
    assert [sense.gloss for sense in swim.senses] == ["swim", "float", "skin"]
    assert swim.senses[0].definitions == (("en", "move in water"),)
    assert {("citation form", "yüzmek"), ("other spelling", "jyz")} < set(swim.extra)
    assert ("example translation", "Ali swam.") in swim.senses[0].extra
    assert len(warnings) == 1 and warnings[0].startswith("tr.lift, line 20: An entry that is deleted")


def test_lift_comes_back_element_for_element():
    assert elements(rewritten(read_dictionary(LIFT, "tr.lift"))) == elements(LIFT.encode())


def test_an_edit_of_lift_changes_only_its_element_and_the_time():
    dictionary = read_dictionary(LIFT, "tr.lift")
    swim, plural = dictionary.entries
    edited = with_sense(swim, 0, glosses=(("en", "bathe"), ("de", "schwimmen")), pos="vi")
    written = rewritten(dictionary, [edited, plural._replace(allomorphs=("lär",))])
    time = etree.fromstring(written)[1].get("dateModified")
    wanted = LIFT.replace(">swim<", ">bathe<").replace('"Verb"', '"vi"').replace("-lar", "-lär")
    assert time > "2021" and elements(written) == elements(
        wanted.replace("2020-01-01T00:00:00Z", time, 1).encode()
    )


def test_relations_follow_a_merge_and_go_with_what_is_deleted():
    def entry(id, refs, sense_refs=""):
        own, below = (
            "".join(f'<relation type="t" ref="{r}"/>' for r in x.split()) for x in (refs, sense_refs)
        )
        form = f'<lexical-unit><form lang="x"><text>{id}</text></form></lexical-unit>'
        return f'<entry id="{id}">{form}{own}<sense id="{id}1">{below}</sense></entry>'

    def references(entries):
        root = etree.fromstring(rewritten(dictionary, entries))
        assert schema().validate(root) and not root.xpath("//field")
        return {part.get("id"): refs for part in root.iter() if (refs := part.xpath("relation/@ref"))}

    records = entry("a", "b"), entry("b", "a c", "c1"), entry("c", "b elsewhere", "a1 b1")
    dictionary = read_dictionary(f'<lift version="0.13">{"".join(records)}</lift>', "x.lift")
    a, b, c = dictionary.entries
    assert references([a, c]) == {"c": ["elsewhere"], "c1": ["a1"]}
    merged = joined(Linker({1: a, 2: b}), 2, 1, 0).entries[1]
    assert references([merged, c]) == {"a": ["c"], "a1": ["c1"], "c": ["a", "elsewhere"], "c1": ["a1"]}


def test_entries_made_here_have_what_flex_needs():
    entries = [LexicalEntry("a", n, "prefix", ("e",), (Sense((("", "3"),)),)) for n in (1, 2)]
    header = {"language": "tr", "gloss language": "es"}
    root = etree.fromstring(write_dictionary(entries, "lift", header))
    assert root.xpath("entry/@order") == ["1", "2"] and root.xpath("entry/trait/@value") == ["prefix"] * 2
    assert root.xpath("entry[1]//form[@lang='tr']/text/text()") == ["a-", "e-"]
    assert root.xpath("//gloss/@lang") == ["es", "es"]
    assert elements(write_dictionary(entries[1:], "lift", header))[1] == elements(etree.tostring(root))[2]
    assert schema().validate(root)


@pytest.mark.parametrize(("name", "entries", "senses"), [("apalai", 136, 137), ("tuwari", 10, 15)])
def test_lift_samples(name, entries, senses):
    data = shared(f"formats/lift/{name}.lift").read_bytes()
    dictionary = read_dictionary(data, name)
    found = dictionary.entries
    assert (len(found), sum(len(entry.senses) for entry in found)) == (entries, senses)
    assert elements(rewritten(dictionary)) == elements(data)
    written = rewritten(dictionary, [found[0], with_sense(found[1], 0, pos="Changed"), *found[2:]])
    ((old, new),) = [
        pair for pair in zip(elements(data), elements(written), strict=True) if pair[0] != pair[1]
    ]
    assert old.partition("</lexical-unit>")[2].replace(found[1].senses[0].pos, "Changed", 1) in new
    # libxml2 takes no drive letter for the host of an address, which FLEx on Windows writes in its header.
    assert schema().validate(etree.fromstring(written.replace(b"file://E:", b"file:///E:")))


def test_every_headword_of_a_text_of_flex_names_one_entry():
    entries = read_dictionary(shared("formats/lift/apalai.lift"), "apalai.lift").entries
    morphs = etree.parse(shared("formats/flextext/apalai.flextext")).xpath("//morph[item/@type='cf']")
    for morph in morphs:
        key = morph.findtext("item[@type='cf']"), int(morph.findtext("item[@type='hn']") or 0)
        assert sum((entry.marked, entry.homograph) == key for entry in entries) == 1, key
    assert len(morphs) > 150
