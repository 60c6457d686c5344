"""MDF dictionaries: reading them, and writing back what was edited."""

import difflib

import pytest
from lxml import etree
from tests.support.dictionaries import (
    MDF,
    rewritten,
    said,
    schema,
    with_sense,
)
from tests.support.shared import shared

from treegloss.formats.dictionaries import read_dictionary, write_dictionary
from treegloss.glosses.dictionary import LexicalEntry


def test_mdf_is_read():
    swim, swimmer, plural, came = read_dictionary(MDF, "tr.db", mapping={"national": "de"}).entries
    assert said(swim)[-1] == [
        ({"en": "swim", "de": "schwimmen"}, "v", {"en": "move in water"}, set()),
        ({"en": "skin"}, "v", {}, {("en", "flay"), ("en", "peel")}),
    ]
    assert {("further gloss", "bathe"), ("note", "Of people.")} < set(swim.senses[0].extra)
    assert said(swimmer) == ("yüzücü", 0, "stem", set(), "", [({"en": "swimmer"}, "n", {}, set())])
    assert said(plural) == ("-ler", 0, "suffix", {"lar"}, "Common.", [({"en": "PL"}, "sfx", {}, set())])
    assert not came.allomorphs and [(s.gloss, s.pos) for s in came.senses] == [
        ("came", "v"),
        ("arrived", "vi"),
    ]


@pytest.mark.parametrize(("field", "gloss"), [("come;PST;3SG ; go", "come;PST;3SG"), ("come;go", "come")])
def test_a_semicolon_before_an_abbreviation_is_part_of_the_gloss(field, gloss):
    assert read_dictionary(f"\\lx a\n\\ge {field}\n", "a.db").entries[0].senses[0].gloss == gloss


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("end", ["\n", "\r\n"])
def test_mdf_comes_back_byte_for_byte(encoding, end):
    data = MDF.replace("\n", end).encode(encoding)
    assert rewritten(read_dictionary(data, "tr.db")) == data


def test_a_letter_that_the_encoding_lacks_makes_the_file_utf8():
    dictionary = read_dictionary(MDF.encode("cp1252"), "tr.db")
    entries = [*dictionary.entries, LexicalEntry("ağaç")]
    assert rewritten(dictionary, entries).decode() == MDF + "\n\n\\lx ağaç\n\n"


def test_an_edit_of_mdf_changes_only_its_line():
    dictionary = read_dictionary(MDF, "tr.db")
    swim, swimmer, plural, came = dictionary.entries
    swim = with_sense(swim._replace(headword="yüs"), 0, glosses=(("en", "float"), swim.senses[0].glosses[1]))
    swim = with_sense(swim, 1, reversals=(("en", "flay"),))
    written = rewritten(dictionary, [swim, swimmer, plural._replace(allomorphs=("lär",)), came])
    wanted = MDF.replace("yüz\n", "yüs\n").replace("swim ;", "float ;").replace(" ; peel", "")
    assert written.decode() == wanted.replace("-lar", "-lär")


@pytest.mark.parametrize(("name", "entries"), [("palula.sfm", 2700), ("pem_lex_sb.db", 41)])
def test_mdf_samples(name, entries):
    data = shared(f"formats/mdf/{name}").read_bytes()
    dictionary = read_dictionary(data, name)
    found = dictionary.entries
    assert len(found) == entries and write_dictionary(found, "mdf", dictionary.header) == data
    edited = [with_sense(found[0], 0, glosses=(("en", "NEW"),)), *found[1:40]]
    before, after = (
        rewritten(dictionary, some).decode("latin-1").splitlines() for some in (found[:40], edited)
    )
    assert [line for line in difflib.ndiff(before, after) if line[0] in "+-"] in (
        ["+ \\ge NEW"],
        ["- \\ge 2", "+ \\ge NEW"],
    )
    assert schema().validate(etree.fromstring(rewritten(dictionary, found[::10], "lift")))
