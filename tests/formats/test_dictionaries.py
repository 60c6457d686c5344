"""Dictionaries in LIFT, MDF and CLDF. What is written is judged by lxml, pycldf and plain comparison."""

import difflib
import io
import json
import logging
import random
import zipfile
from functools import cache

import pytest
from click.testing import CliRunner
from lxml import etree
from pycldf import Dataset
from pycldf import Dictionary as CldfDictionary
from tests.support.shared import shared

from treegloss.cli import main
from treegloss.formats import GLOSSES, TREES, FormatError, Reading
from treegloss.formats.dictionaries import dictionary_losses, is_dictionary, read_dictionary, write_dictionary
from treegloss.formats.over_glosses import for_treebank
from treegloss.glosses.dictionary import LexicalEntry, Sense
from treegloss.glosses.lexicon.linking import Linker
from treegloss.glosses.lexicon.regrouping import joined

CLDF = "cldf-dictionary"
LIFT = """<?xml version="1.0" encoding="UTF-8"?>
<lift version="0.13" producer="A test">
<header><ranges><range id="status" href="file:///tr.lift-ranges"/></ranges></header>
<entry id="yüz1" guid="00000000-0000-4000-8000-000000000001" order="1" dateModified="2020-01-01T00:00:00Z">
<lexical-unit><form lang="tr"><text>yüz</text></form><form lang="tr-fonipa"><text>jyz</text></form>
</lexical-unit>
<citation><form lang="tr"><text>yüzmek</text></form></citation>
<trait name="morph-type" value="stem"/>
<sense id="s1" order="0"><grammatical-info value="Verb"><trait name="class" value="A"/></grammatical-info>
<gloss lang="de"><text>schwimmen</text></gloss><gloss lang="en"><text>swim</text></gloss>
<definition><form lang="en"><text>move in <span class="emphasis">water</span></text></form></definition>
<example source="p. 3"><form lang="tr"><text>Ali yüzdü.</text></form>
<translation><form lang="en"><text>Ali swam.</text></form></translation></example>
<subsense id="s2"><gloss lang="en"><text>float</text></gloss></subsense>
</sense>
<note><form lang="en"><text>Common.</text></form></note>
<sense id="s3" order="1"><gloss lang="en"><text>skin</text></gloss>
<reversal type="en"><form lang="en"><text>flay</text></form></reversal></sense>
</entry>
<entry id="gone" dateDeleted="2020-01-01T00:00:00Z"/>
<entry id="ler"><lexical-unit><form lang="tr"><text>-ler</text></form></lexical-unit>
<trait name="morph-type" value="suffix"/>
<variant><form lang="tr"><text>-lar</text></form><trait name="environment" value="/ a _"/></variant>
<sense><gloss lang="en"><text>PL</text></gloss></sense></entry>
</lift>
"""
MDF = """\\_sh v3.0  400  MDF 4.0

\\lx yüz
\\hm 1
\\lc yüzmek
\\ps v
\\sn 1
\\ge swim ; bathe
\\gn schwimmen
\\de move in
  water
\\xv Ali yüzdü.
\\xe Ali swam.
\\nt Of people.
\\se yüzücü
\\ps n
\\ge swimmer
\\sn 2
\\ge skin
\\re flay ; peel
\\dt 01/Jan/2020

\\lx
\\ge lost

\\lx -ler
\\ps sfx
\\re *
\\ge PL
\\va -lar
\\ve After a
\\zz private
\\nt Common.

\\lx geldi
\\a gitti
\\u git -di
\\ge came
\\ps v
\\ge arrived
\\ps vi"""


def run(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)))


def said(entry):
    senses = [(dict(s.glosses), s.pos, dict(s.definitions), set(s.reversals)) for s in entry.senses]
    return entry.marked, entry.homograph, entry.morph_type, set(entry.allomorphs), entry.note, senses


def elements(data):
    """Each child of the root, without comments and the spaces between elements."""
    root = etree.fromstring(data, etree.XMLParser(remove_comments=True))
    children = (etree.tostring(child, with_tail=False).decode() for child in root)
    return [dict(root.attrib), *(etree.canonicalize(child, strip_text=True) for child in children)]


@cache
def schema():
    return etree.RelaxNG(file=str(shared("formats/lift/lift-0.13.rng")))


def rewritten(dictionary, entries=None, format=None):
    """The file, from entries and a header that have been through JSON, as they are in a database."""
    stored = json.dumps([[e.to_json() for e in entries or dictionary.entries], dictionary.header])
    found, header = json.loads(stored)
    return write_dictionary(list(map(LexicalEntry.from_json, found)), format or dictionary.format, header)


def with_sense(entry, number, **changes):
    senses = list(entry.senses)
    senses[number] = senses[number]._replace(**changes)
    return entry._replace(senses=tuple(senses))


def validated(data, folder, caplog):
    zipfile.ZipFile(io.BytesIO(data)).extractall(folder)
    dataset = Dataset.from_metadata(next(folder.glob("*.json")))
    assert dataset.validate(log=logging.getLogger("cldf")) and not caplog.records
    return dataset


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


def test_a_word_list_has_an_entry_for_each_form():
    entries = read_dictionary("form,gloss,pos\nyüz,swim,v\n-ler,PL,\nyüz,face,n\n", "list.csv").entries
    assert [(e.marked, [s.gloss for s in e.senses]) for e in entries] == [
        ("yüz", ["swim", "face"]),
        ("-ler", ["PL"]),
    ]
    assert read_dictionary(write_dictionary(entries, "word-list"), "list.csv").entries == entries


def test_lift_comes_back_element_for_element():
    assert elements(rewritten(read_dictionary(LIFT, "tr.lift"))) == elements(LIFT.encode())


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("end", ["\n", "\r\n"])
def test_mdf_comes_back_byte_for_byte(encoding, end):
    data = MDF.replace("\n", end).encode(encoding)
    assert rewritten(read_dictionary(data, "tr.db")) == data


def test_a_letter_that_the_encoding_lacks_makes_the_file_utf8():
    dictionary = read_dictionary(MDF.encode("cp1252"), "tr.db")
    entries = [*dictionary.entries, LexicalEntry("ağaç")]
    assert rewritten(dictionary, entries).decode() == MDF + "\n\n\\lx ağaç\n\n"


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


def test_an_edit_of_mdf_changes_only_its_line():
    dictionary = read_dictionary(MDF, "tr.db")
    swim, swimmer, plural, came = dictionary.entries
    swim = with_sense(swim._replace(headword="yüs"), 0, glosses=(("en", "float"), swim.senses[0].glosses[1]))
    swim = with_sense(swim, 1, reversals=(("en", "flay"),))
    written = rewritten(dictionary, [swim, swimmer, plural._replace(allomorphs=("lär",)), came])
    wanted = MDF.replace("yüz\n", "yüs\n").replace("swim ;", "float ;").replace(" ; peel", "")
    assert written.decode() == wanted.replace("-lar", "-lär")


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


def random_edit(entries, random):
    """Some entries after one of the things that a lexicon does to them."""
    at, word = random.randrange(len(entries)), f"w{random.randrange(10**6)}"
    entry, other = entries[at], random.choice(entries)
    number = random.randrange(len(entry.senses) or 1)
    texts = random.choice([(), (("en", word),), (("en", f"<{word}> & \\x"), ("de", "ß"))])
    choices = [
        [entry._replace(headword=word)],
        [entry._replace(homograph=random.randrange(3))],
        [entry._replace(morph_type=random.choice(["stem", "root", "prefix", "enclitic", "bound stem"]))],
        [entry._replace(allomorphs=(*entry.allomorphs[random.randrange(2) :], word))],
        [entry._replace(allomorphs=())],
        [entry._replace(note=random.choice(["", word, f"{word}\n\\lx more"]))],
        [entry._replace(senses=entry.senses[::-1])],
        [entry._replace(senses=entry.senses[1:])],
        [entry._replace(senses=(*entry.senses, Sense((("en", word),), random.choice(["", "n"]))))],
        [entry._replace(senses=entry.senses + other.senses, extra=entry.extra + other.extra)],
        [entry._replace(senses=entry.senses[:1]), entry._replace(homograph=9, senses=entry.senses[1:])],
        [entry, LexicalEntry(word, 0, "suffix", ("a",), (Sense(texts, "sfx", texts),), "A note")],
        [entry] * (len(entries) == 1),
    ]
    if entry.senses:
        changes = [
            {"glosses": texts},
            {"definitions": texts},
            {"reversals": texts},
            {"pos": word},
            {"pos": ""},
        ]
        choices += [[with_sense(entry, number, **change)] for change in changes]
    return [*entries[:at], *random.choice(choices), *entries[at + 1 :]]


def plain(value):
    """A value with all its parts in order, since subsenses and subentries follow their parents."""
    if isinstance(value, dict | set | list):
        return sorted(map(repr, map(plain, value.items() if isinstance(value, dict) else value)))
    return tuple(map(plain, value)) if isinstance(value, tuple) else value


@pytest.mark.parametrize("target", ["lift", "mdf", CLDF])
@pytest.mark.parametrize("origin", ["lift", "mdf", CLDF])
def test_whatever_is_edited_is_read_back(origin, target, seeds=range(25)):
    dictionary = read_dictionary(MDF, "tr.db", mapping={"national": "de"})
    if origin != "mdf":
        dictionary = read_dictionary(rewritten(read_dictionary(LIFT, "tr.lift"), format=origin), "tr")
    for seed in seeds:
        entries, chance = dictionary.entries, random.Random(seed)
        for _ in range(1 + seed % 8):
            entries = random_edit(entries, chance)
        written = rewritten(dictionary, entries, target)
        found = read_dictionary(written, "out", mapping={"national": "de"} if target == "mdf" else None)
        assert plain(list(map(said, found.entries))) == plain(list(map(said, entries))), seed
        if target == "lift":
            root = etree.fromstring(written)
            ids = root.xpath("//entry/@id | //entry/@guid | //sense/@id | //subsense/@id")
            assert len(ids) == len(set(ids)), seed


def test_entries_made_here_have_what_flex_needs():
    entries = [LexicalEntry("a", n, "prefix", ("e",), (Sense((("", "3"),)),)) for n in (1, 2)]
    header = {"language": "tr", "gloss language": "es"}
    root = etree.fromstring(write_dictionary(entries, "lift", header))
    assert root.xpath("entry/@order") == ["1", "2"] and root.xpath("entry/trait/@value") == ["prefix"] * 2
    assert root.xpath("entry[1]//form[@lang='tr']/text/text()") == ["a-", "e-"]
    assert root.xpath("//gloss/@lang") == ["es", "es"]
    assert elements(write_dictionary(entries[1:], "lift", header))[1] == elements(etree.tostring(root))[2]
    assert schema().validate(root)


def test_other_formats_get_the_further_fields_or_name_them_as_lost(tmp_path, caplog):
    lift, mdf = read_dictionary(LIFT, "tr.lift"), read_dictionary(MDF, "tr.db", mapping={"national": "de"})
    written = rewritten(lift, format="mdf")
    assert "\\gn schwimmen\n" in written.decode() and "\\xv Ali yüzdü.\n\\xe Ali swam.\n" in written.decode()
    assert "“class” is left out or changed, in 1 entry: yüz" in dictionary_losses(
        lift.entries, written, "mdf"
    )
    dataset = validated(rewritten(mdf, format=CLDF), tmp_path, caplog)
    assert [row["Description"] for row in dataset["SenseTable"]][:2] == ["move in water", "skin"]
    root = etree.fromstring(written := rewritten(mdf, format="lift"))
    assert root.xpath("//example/translation//text/text()") == ["Ali swam."]
    assert set(root.xpath("//entry//field/@type")) == set(root.xpath("header//field/@tag"))
    assert not dictionary_losses(mdf.entries, written, "lift") and schema().validate(root)


@pytest.fixture
def dataset(tmp_path):
    """A dictionary with examples, as pycldf writes it."""
    made = CldfDictionary.in_dir(tmp_path / "in")
    made.add_columns("EntryTable", "Origin")
    made.add_component("ExampleTable", {"name": "Sense_IDs", "separator": " ; "})
    made.add_foreign_key("ExampleTable", "Sense_IDs", "SenseTable", "ID")
    example = {"ID": "x", "Language_ID": "tr", "Primary_Text": "evler", "Sense_IDs": ["s1", "s2"]}
    made.write(
        EntryTable=[
            {"ID": "e1", "Language_ID": "tr", "Headword": "ev", "Part_Of_Speech": "n", "Origin": 'Old, "eb"'},
            {"ID": "e2", "Language_ID": "tr", "Headword": "-ler"},
        ],
        SenseTable=[
            {"ID": id, "Description": text, "Entry_ID": entry}
            for id, text, entry in [("s1", "house", "e1"), ("s2", "plural", "e2"), ("s3", "home", "e1")]
        ],
        ExampleTable=[example | {"Analyzed_Word": ["ev-ler"], "Gloss": ["house-PL"]}],
    )
    return tmp_path / "in"


def test_cldf_comes_back_line_for_line(dataset):
    dictionary = read_dictionary(dataset, "in")
    house, plural = dictionary.entries
    assert [(s.pos, *s.definitions) for s in house.senses] == [("n", ("en", "house")), ("n", ("en", "home"))]
    archive = zipfile.ZipFile(io.BytesIO(rewritten(dictionary)))
    files = {path.name: path.read_bytes() for path in dataset.iterdir()}
    name = "Dictionary-metadata.json"
    assert json.loads(archive.read(name)) == json.loads(files.pop(name))
    assert {name: archive.read(name) for name in files} == files
    edited = rewritten(dictionary, [with_sense(house, 1, definitions=(("en", "hut"),)), plural])
    archive = zipfile.ZipFile(io.BytesIO(edited))
    assert all(archive.read(name) == data.replace(b"home", b"hut") for name, data in files.items())


def test_cldf_stays_valid_when_an_entry_with_an_example_is_deleted(dataset, tmp_path, caplog):
    dictionary = read_dictionary(dataset, "in")
    found = validated(rewritten(dictionary, dictionary.entries[:1]), tmp_path / "out", caplog)
    assert [row["Sense_IDs"] for row in found["ExampleTable"]] == [["s1"]]


def test_cldf_keeps_keys_to_other_columns_and_finds_tables_in_other_capitals(dataset):
    metadata = json.loads((path := dataset / "Dictionary-metadata.json").read_text())
    metadata["tables"][-1]["tableSchema"]["foreignKeys"] += [
        {
            "columnReference": "Primary_Text",
            "reference": {"resource": "entries.csv", "columnReference": "Origin"},
        },
        {"columnReference": "Gloss", "reference": {"schemaReference": "glosses.json"}},
    ]
    path.write_text(json.dumps(metadata))
    examples = (dataset / "examples.csv").read_bytes()
    for name in ("entries.csv", "examples.csv"):
        (dataset / name).rename(dataset / name.capitalize())
    archive = zipfile.ZipFile(io.BytesIO(rewritten(read_dictionary(dataset, "in"))))
    assert archive.read("examples.csv") == examples and json.loads(archive.read(path.name)) == metadata
    assert len(list(Reading(dataset, "in", kind=GLOSSES))) == 1


def test_a_dataset_has_both_examples_and_entries_or_only_entries(dataset, tmp_path, caplog):
    assert not is_dictionary(dataset, "in") and len(list(Reading(dataset, "in", kind=GLOSSES))) == 1
    assert run("convert", dataset, "-o", tmp_path / "out.lift").exit_code == 0
    (dataset / "Dictionary-metadata.json").unlink()
    (dataset / "examples.csv").unlink()
    assert is_dictionary(dataset, "in")
    assert (
        len(
            list(validated(rewritten(read_dictionary(dataset, "in")), tmp_path / "out", caplog)["SenseTable"])
        )
        == 3
    )
    (dataset / "senses.csv").write_text("ID,Description,Entry_ID\ns1,house,e1\ns2,hut,e9\n")
    with pytest.raises(FormatError, match=r"senses\.csv, line 3: The sense belongs to the entry “e9”"):
        read_dictionary(dataset, "in")


@pytest.mark.parametrize("format", ["lift", "mdf", CLDF])
def test_a_dictionary_is_never_read_as_sentences(format):
    data = rewritten(read_dictionary(LIFT, "tr.lift"), format=format)
    assert is_dictionary(data, "upload.txt")
    for kind, chosen in [(TREES, None), (GLOSSES, None), (None, None), (GLOSSES, "sentences")]:
        with pytest.raises(FormatError, match=r"This file is a dictionary \((LIFT|MDF|CLDF)"):
            Reading(data, "upload.txt", chosen, kind)
    with pytest.raises(FormatError, match="is a dictionary"):
        for_treebank(data, "upload.txt")


@pytest.mark.parametrize("start", ["\\_sh v3.0 400 Dictation\n\\rf 1\n\\txt", "\\id story\n\\lx"])
def test_a_text_is_not_taken_for_a_dictionary(start):
    glossing = "\\mor ev -ler\n" if "txt" in start else "\\mb ev -ler\n"
    assert not is_dictionary(f"{start} evler\n{glossing}\\ge house -PL\n", "story.txt")


def test_a_table_of_headwords_with_their_own_glosses_is_a_word_list():
    (entry,) = read_dictionary("ID,Language_ID,Headword,Definition\n1,tr,ev,house\n", "list.csv").entries
    assert entry.senses[0].gloss == "house"


def test_texts_beside_a_dictionary_are_read_without_it():
    files = [
        ("lexicon.db", MDF),
        ("texts.db", "\\_sh v3.0 400 Text\n\\ref 1\n\\tx ev\n\\lx ev\n\\ge house\n"),
    ]
    reading = Reading(files, "both", kind=GLOSSES)
    assert len(list(reading)) == 1 and "lexicon.db: A dictionary was left out" in reading.warnings[0]
    assert not is_dictionary(files, "both") and len(read_dictionary(files, "both").entries) == 4


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (LIFT.replace("</citation>", ""), "file, line 19: The XML is not well formed"),
        ('<!DOCTYPE lift [<!ENTITY a "b">]>\n<lift version="0.13"/>', "declares XML entities"),
        (f"\\lx a\n\n\\lx {'b' * 1001}\n", "file, line 3: A form, gloss or part of speech has over 1,000"),
        ("\\lx a\n" + "\\ge b\n" * 10_000, "file, line 1: The entry has over 10,000 fields"),
        ("\\t evler\n\\m ev-ler\n\\g house-PL\n", "has glossed text .*, not a dictionary"),
        ([("a.lift", LIFT), ("b.db", MDF)], r"several dictionaries in it \(a.lift, b.db\)"),
    ],
    ids=range(6),
)
def test_faults_are_named(data, message):
    with pytest.raises(FormatError, match=message):
        read_dictionary(data, "file")


def test_the_commands_take_dictionaries(tmp_path):
    (source := tmp_path / "tr.sfm").write_text(MDF)
    assert run("convert", source, "-o", tmp_path / "same.sfm").exit_code == 0
    assert (tmp_path / "same.sfm").read_text() == MDF
    assert run("convert", source, "-o", tmp_path / "tr.lift", "--map", "language=tr").exit_code == 0
    assert '<form lang="tr"><text>-ler' in (tmp_path / "tr.lift").read_text()
    assert run("convert", source, "-o", tmp_path / "cldf", "--to", CLDF).exit_code == 0
    for name, format in [("tr.sfm", "mdf"), ("tr.lift", "lift"), ("cldf", CLDF)]:
        found = json.loads(run("inspect", tmp_path / name, "--json").stdout)
        assert (found["format"], found["entries"], found["senses"]) == (format, 4, 6)
    assert "no format for a dictionary" in run("convert", source, "-o", tmp_path / "tr.flextext").output
    assert "is a dictionary (MDF)" in run("search", "NP", source).output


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


def test_every_headword_of_a_text_of_flex_names_one_entry():
    entries = read_dictionary(shared("formats/lift/apalai.lift"), "apalai.lift").entries
    morphs = etree.parse(shared("formats/flextext/apalai.flextext")).xpath("//morph[item/@type='cf']")
    for morph in morphs:
        key = morph.findtext("item[@type='cf']"), int(morph.findtext("item[@type='hn']") or 0)
        assert sum((entry.marked, entry.homograph) == key for entry in entries) == 1, key
    assert len(morphs) > 150
