"""CLDF dictionaries: reading them, and writing back what was edited."""

import io
import json
import zipfile

import pytest
from pycldf import Dictionary as CldfDictionary
from tests.support.dictionaries import (
    rewritten,
    run,
    validated,
    with_sense,
)

from treegloss.formats import GLOSSES, FormatError, Reading
from treegloss.formats.dictionaries import is_dictionary, read_dictionary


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
