"""Glossed text in spreadsheets, CLDF and CoNLL-U."""

import csv
import datetime
import io
import logging
import re
import zipfile

import conllu
import openpyxl
import pytest
from pycldf import Dataset, Generic
from tests.support.glossed import glossed
from tests.support.interlinear import read, round_trip, sample, visible, written
from tests.support.shared import shared

from treegloss.formats import GLOSSES, FormatError, Reading, read_file
from treegloss.glosses.notation import items

CLEAN = "ID,Text,Morphemes,Gloss,Translation,Source\n"
CLEAN += "1,evler geldi,ev-ler gel-di,house-PL come-PST,They came.,p. 3\n"
_SOURCE = "http://cldf.clld.org/v1.0/terms.rdf#source"
FORMULAS = glossed("=ka -lar", "=2SG -PL", "=1+1", text="=ka -lar")._replace(id="-1", notes=("'-a", "@b"))


@pytest.mark.parametrize(
    "variant",
    [
        CLEAN.replace("\n", "\r\n").encode("utf-16"),
        "\ufeff" + CLEAN.replace(",", ";"),
        CLEAN.replace(",", "\t").replace("Gloss", " GLOSS "),
        "My examples,,,,,\n,,,,,\n" + CLEAN.replace("\n", "\n\n"),
        CLEAN.replace("Text,Morphemes,Gloss,Translation", "Turkish,Cut,Glosses (en),Free translation"),
    ],
)
def test_a_table_as_people_save_it(variant):
    assert read(variant) == read(CLEAN) and items(read(CLEAN)[0]) == ["house-PL", "come-PST"]


@pytest.mark.parametrize("format", ["gloss-csv", "cldf"])
def test_a_row_that_lacks_a_cell_is_never_shifted_in_silence(format):
    head = CLEAN.replace("Text,Morphemes", "Primary_Text,Analyzed_Word")
    short = "2,at,horse,A horse.,p. 4\n"
    for rest in (short, f"{short}{short}3,su,su,water,Water.,\n"):
        with pytest.raises(FormatError, match="line 3: The row has 5 cells, but the header has 6"):
            list(Reading(head + rest, "examples.csv", format, GLOSSES))
    reading = Reading(f"{head}2,at,at,horse\n3,su,su,water,Water.\n", "examples.csv", format, GLOSSES)
    assert [items(sentence) for sentence in reading][1:] == [["horse"], ["water"]]
    assert "line 3: A row has fewer cells" in reading.warnings[0] and "2 times" in reading.warnings[0]


def test_the_user_can_say_what_a_column_holds():
    text = "a,b,c\nev-ler,house-PL,Houses.\n"
    reading = Reading(text, "file", "csv", GLOSSES, {"a": "text", "b": "gloss", "c": "translation"})
    (sentence,) = reading
    assert (items(sentence), sentence.translations) == (["house-PL"], (("", "Houses."),))
    assert written([sentence], "gloss-csv", reading.header) == (f"\ufeff{text}".encode(), [])
    with pytest.raises(FormatError, match="line 1: No column holds the text"):
        read(text, format="csv")


@pytest.mark.parametrize("format", ["gloss-csv", "gloss-tsv", "gloss-xlsx", "cldf"])
def test_a_clitic_is_no_formula_and_comes_back(format):
    assert round_trip([FORMULAS], format) == ([FORMULAS], [])
    data = written([FORMULAS], format)[0]
    if format == "gloss-xlsx":
        _, row = openpyxl.load_workbook(io.BytesIO(data)).active.iter_rows()
        assert {cell.data_type for cell in row} == {"s"} and row[1].value == "=ka -lar"
    elif format != "cldf":
        _, row = csv.reader(io.StringIO(data.decode()), delimiter="," if format == "gloss-csv" else "\t")
        assert row[1] == "'=ka -lar" and not any(cell.startswith(tuple("=-+@")) for cell in row)


def validated(data, folder, caplog):
    zipfile.ZipFile(io.BytesIO(data)).extractall(folder)
    dataset = Dataset.from_metadata(folder / "Generic-metadata.json")
    assert dataset.validate(log=logging.getLogger("cldf")) and not caplog.records
    return dataset


def test_cldf_is_valid_whatever_the_sentences(tmp_path, caplog):
    odd = read("\\id a b\n\\t a b\n\\g x\n\\l_de Ja.\n\\meta my key=1\n\n\\id a b\n\\l Only this.\n")
    dataset = validated(written([FORMULAS, *odd], "cldf")[0], tmp_path, caplog)
    assert next(iter(dataset["ExampleTable"]))["Gloss"] == ["=2SG", "-PL"]
    for path in (tmp_path, tmp_path / "Generic-metadata.json", tmp_path / "examples.csv"):
        assert list(map(visible, read_file(path, kind=GLOSSES))) == [FORMULAS, *odd]


@pytest.mark.parametrize("name", ["valpal_arabic", "yawarana"])
def test_a_sample_is_valid_when_written_and_needs_no_metadata(name, tmp_path, caplog):
    found, _, header = sample(f"cldf/{name}/examples.csv")
    assert validated(written(found, "cldf", header)[0], tmp_path, caplog).properties["dc:license"]
    assert read(shared(f"formats/cldf/{name}/examples.csv").read_bytes()) == found


def test_a_dataset_of_pycldf_keeps_its_languages_and_sources(tmp_path, caplog):
    dataset = Generic.in_dir(tmp_path / "in")
    dataset.add_component("LanguageTable")
    dataset.add_component("ExampleTable", {"name": "Source", "separator": ";", "propertyUrl": _SOURCE})
    dataset.rename_column("ExampleTable", "Gloss", "Interlinear")
    dataset.add_sources("@misc{notes, title={Notes}}")
    row = {"ID": "1", "Language_ID": "tur", "Primary_Text": "evler", "Source": ["notes[3]"]}
    row |= {"Analyzed_Word": ["ev-ler"], "Interlinear": ["big house-PL"]}
    dataset.write(
        zipped=["ExampleTable"], ExampleTable=[row], LanguageTable=[{"ID": "tur", "Name": "Turkish"}]
    )
    for path in (tmp_path / "in", tmp_path / "in/Generic-metadata.json"):
        reading = read_file(path, kind=GLOSSES)
        found = list(reading)
        assert items(found[0]) == ["big house-PL"]
    again = validated(written(found, "cldf", reading.header)[0], tmp_path / "out", caplog)
    (example,) = again.objects("ExampleTable")
    assert (example.language.name, example.references[0].source["title"]) == ("Turkish", "Notes")


def test_metadata_without_their_table_are_named():
    archive = zipfile.ZipFile(io.BytesIO(written([FORMULAS], "cldf")[0]))
    with pytest.raises(FormatError, match=r"The examples are in examples\.csv, which is not here"):
        read(archive.read("Generic-metadata.json"))


def test_glosses_in_misc_reach_a_gloss_project_and_come_back():
    def tokens(text):
        return [
            (dict(s.metadata), [dict(token, misc=sorted(token["misc"].items())) for token in s])
            for s in conllu.parse(text)
        ]

    path = shared("formats/conllu/bej_autogramm-ud-test.conllu")
    reading = read_file(path, kind=GLOSSES)
    found = list(reading)
    assert items(found[0])[2:7:4] == ["camel", "disappear-PFV.3SG.M"] and found[0].translations[0][0] == "en"
    data, losses = written(found, "gloss-conllu", reading.header)
    assert (tokens(data.decode()), losses) == (tokens(path.read_text("utf-8")), [])


@pytest.mark.parametrize(
    "text",
    [
        "Words,Gloss\nsu var,water exist\n",
        "Morphemes,Gloss\nev-ler var,house-PL exist\n",
        "Text,Gloss,Note,Comment\nsu var,water exist,One.,Two.\n",
    ],
)
def test_a_table_with_few_or_like_columns_gains_none(text):
    reading = Reading(text, "file.csv", kind=GLOSSES)
    assert written(list(reading), "gloss-csv", reading.header) == (f"\ufeff{text}".encode(), [])


def test_a_workbooks_dates_truth_values_and_computed_cells_are_read_as_they_show():
    book, file, computed = openpyxl.Workbook(), io.BytesIO(), io.BytesIO()
    book.active.append(["Text", "Gloss", "Recorded", "Checked", "Age"])
    book.active.append(["su", "water", datetime.datetime(2020, 3, 1), True, "=40+2"])
    book.save(file)
    with zipfile.ZipFile(file) as saved, zipfile.ZipFile(computed, "w") as archive:
        for name in saved.namelist():  # A spreadsheet stores the result beside the formula.
            archive.writestr(name, re.sub(rb"</f><v ?(/>|></v>)", b"</f><v>42</v>", saved.read(name)))
    (sentence,) = read(computed.getvalue())
    assert sentence.meta == (("Recorded", "2020-03-01"), ("Checked", "TRUE"), ("Age", "42"))


def test_a_table_that_lacks_a_new_language_is_left_out_of_a_valid_dataset(tmp_path, caplog):
    dataset = Generic.in_dir(tmp_path / "in")
    for component in ("LanguageTable", "ExampleTable", "ParameterTable"):
        dataset.add_component(component)
    row = {"ID": "1", "Language_ID": "tur", "Primary_Text": "su"}
    dataset.write(ExampleTable=[row], LanguageTable=[{"ID": "tur"}], ParameterTable=[{"ID": "p"}])
    reading = read_file(tmp_path / "in", kind=GLOSSES)
    found = [*reading, glossed("ev", "house")._replace(meta=(("language", "aze"),))]
    assert any("left out: parameters.csv" in warning for warning in reading.warnings)
    data, losses = written(found, "cldf", reading.header)
    assert [row["Language_ID"] for row in validated(data, tmp_path / "out", caplog)["ExampleTable"]] == [
        "tur",
        "aze",
    ]
    assert [loss.what for loss in losses] == ["The file languages.csv of the original dataset is left out"]
