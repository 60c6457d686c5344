"""Edits in workbooks and CLDF datasets, which change nothing else in them."""

import io
import json
import zipfile

import pytest
from openpyxl import Workbook, load_workbook
from openpyxl.styles import Font
from tests.support.editing_files import written_back
from tests.support.glossed import glossed
from tests.support.interlinear import read

from treegloss.formats import GLOSSES, Reading
from treegloss.formats.io.csvw import TERMS
from treegloss.formats.io.packs import zipped


def after(data, name, change, kind=GLOSSES):
    reading = Reading(data, name, kind=kind)
    data, losses = written_back(reading, change(*reading))
    assert losses == []
    return data


def unzipped(data):
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def workbook(*rows, formula=False):
    book = Workbook()
    book.active.title = "About"
    book.active["A1"] = "Collected in May"
    sheet = book.create_sheet("Examples")
    for row in rows:
        sheet.append(row)
    sheet["B2"].font, sheet.column_dimensions["A"].width = Font(italic=True), 40
    if formula:
        sheet["D4"] = "=1+1"
    book.save(file := io.BytesIO())
    return file.getvalue()


ROWS = (
    ["Text", "Gloss", "Page", "Sum"],
    ["secret", "hidden", 7],
    ["kedi var", "cat is", 8],
    ["su", "water", 9],
)


def cells(data):
    return [row[:3] for row in load_workbook(io.BytesIO(data))["Examples"].values]


def test_a_cell_of_a_workbook_changes_and_keeps_its_style():
    given = workbook(*ROWS)
    data = after(given, "a.xlsx", lambda a, *rest: [a._replace(words=glossed("secret", "x").words), *rest])
    sheet = load_workbook(io.BytesIO(data))["Examples"]
    assert (sheet["B2"].value, sheet["B2"].font.italic, sheet["C2"].value) == ("x", True, 7)
    changed = {name for name, part in unzipped(data).items() if part != unzipped(given)[name]}
    assert changed <= {"xl/worksheets/sheet2.xml", "xl/sharedStrings.xml"}


def test_rows_of_a_workbook_go_without_a_trace_and_come_with_a_new_column():
    data = after(workbook(*ROWS), "a.xlsx", lambda a, b, c: [c, b])
    assert cells(data)[1:] == [("su", "water", 9), ("kedi var", "cat is", 8)]
    assert not any(b"secret" in part for part in unzipped(data).values())
    data = after(data, "a.xlsx", lambda a, b: [a, glossed("ev", "house", "=A1"), b])
    assert [one.translations for one in read(data)] == [(), (("", "=A1"),), ()]


def test_rows_that_formulas_may_refer_to_stay_where_they_are():
    data = after(workbook(*ROWS, formula=True), "a.xlsx", lambda a, *rest: rest)
    assert cells(data)[1:] == [(None, None, None), ("kedi var", "cat is", 8), ("su", "water", 9)]


def test_a_workbook_of_sentences_keeps_its_other_sheet():
    given = workbook(["id", "sentence"], ["a", "Cats sleep"], ["b", "Dogs bark"])
    data = after(given, "a.xlsx", lambda a, b: [b._replace(id="c")], "trees")
    assert cells(data) == [("id", "sentence"), ("c", "Dogs bark")]
    assert load_workbook(io.BytesIO(data))["About"]["A1"].value == "Collected in May"


def test_a_table_in_text_gains_a_column_in_its_own_layout():
    text = b'"Text";"Gloss"\r\n"kedi";"cat"\r\n\r\nsu;water'
    data = after(text, "a.csv", lambda a, b: [a._replace(notes=("-a",)), b])
    assert data == b'"Text";"Gloss";"Note"\r\n"kedi";"cat";"\'-a"\r\n\r\nsu;water;'


def table(url, columns, **more):
    described = [{"name": name, "propertyUrl": TERMS + term} | rest for name, term, rest in columns]
    return {"url": url, "tableSchema": {"columns": described, **more}}


LIST = {"separator": "|"}
EXAMPLES = [("ID", "id", {}), ("Lg", "languageReference", {}), ("Line", "primaryText", {})]
EXAMPLES += [("Cut", "analyzedWord", LIST), ("Gl", "gloss", LIST)]
KEY = {"columnReference": ["Example"], "reference": {"resource": "ex.csv", "columnReference": ["ID"]}}
METADATA = {
    "@context": "http://www.w3.org/ns/csvw",
    "tables": [
        table("ex.csv", EXAMPLES) | {"dc:conformsTo": f"{TERMS}ExampleTable", "dc:extent": 2},
        table("parts.csv", [("ID", "id", {}), ("Example", "exampleReference", {})], foreignKeys=[KEY]),
    ],
}
DATASET = {
    "about.json": json.dumps(METADATA, indent=4).encode(),
    "ex.csv": b'ID,Lg,Line,Cut,Gl\r\na,tur,"secret su",secret|su,cat|water\r\nb,tur,yok,yok,NEG\r\n',
    "parts.csv": b"ID,Example\nsecret1,a\nyok1,b\n",
    "README.md": b"Read me.",
}


def dataset_after(change):
    packed = b"".join(zipped((name, [data]) for name, data in DATASET.items()))
    return unzipped(after(packed, "d.zip", change))


def test_an_example_of_a_dataset_changes_alone():
    found = dataset_after(lambda a, b: [a._replace(words=glossed("secret su", "dog water").words), b])
    assert found == DATASET | {"ex.csv": DATASET["ex.csv"].replace(b"cat", b"dog")}


def test_an_example_that_is_left_out_takes_its_parts_along():
    found = dataset_after(lambda a, b: [b])
    assert not any(b"secret" in data for data in found.values())
    assert found["about.json"] == DATASET["about.json"].replace(b'extent": 2', b'extent": 1')


@pytest.mark.parametrize("id", ["", "b"])
def test_a_new_example_gets_an_id_a_language_and_the_columns_that_it_needs(id):
    found = dataset_after(lambda a, b: [a, b, glossed("ev", "house", "A house.")._replace(id=id)])
    assert found["ex.csv"].splitlines()[3].startswith(b"b-3,tur,ev" if id else b"3,tur,ev")
    added = json.loads(found["about.json"])["tables"][0]["tableSchema"]["columns"][5]
    assert added["propertyUrl"] == f"{TERMS}translatedText"
