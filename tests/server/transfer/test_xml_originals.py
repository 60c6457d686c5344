"""XML files, workbooks and datasets go through a project and come back as they came."""

import pytest
from tests.formats import test_table_edits as tables
from tests.formats.test_xml_edits import FILES, relabelled
from tests.server.transfer.test_originals import download, load
from tests.support import releasing

from treegloss.formats import Reading
from treegloss.formats.io.packs import zipped

FORMATS = {"flex": "flextext", "elan": "eaf"}


@pytest.mark.parametrize(
    ("name", "old"),
    [("tiger", "'N'"), ("alpino", '"noun"'), ("flex", ">cat<"), ("elan", ">cat<"), ("xigt", ">cat<")],
)
def test_an_xml_file_changes_where_it_is_edited(site, access, make_project, make_glossing, name, old):
    meg = access("meg", make_project() if name in ("tiger", "alpino") else make_glossing())
    text, format = FILES[name], FORMATS.get(name, name)
    load(site, meg, text, "tale.xml")
    assert download(site, meg, format, selection="everything")[1].decode() == text
    first = next(iter(Reading(text, "tale.xml", kind=None)))
    words = first.words if name in ("tiger", "alpino") else first.forms
    releasing.accept(site, meg, " ".join(words), relabelled(first))
    data = download(site, meg, format, selection="everything")[1]
    assert data.decode() == text.replace(old, f"{old[0]}dog{old[-1]}")


def test_a_workbook_and_a_dataset_come_back(site, access, make_glossing):
    meg, book = access("meg", make_glossing()), tables.workbook(*tables.ROWS)
    load(site, meg, book, "a.xlsx")
    assert download(site, meg, selection="everything")[1] == book
    other = access("meg", make_glossing(name="Other"))
    load(site, other, b"".join(zipped((name, [data]) for name, data in tables.DATASET.items())), "d.zip")
    assert tables.unzipped(download(site, other, selection="everything")[1]) == tables.DATASET
