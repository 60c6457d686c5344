"""XML files, workbooks and datasets go through a project and come back as they came."""

import pytest
from tests.formats import test_table_edits as tables
from tests.formats.test_xml_edits import FILES, relabelled
from tests.server.transfer.test_originals import download, load
from tests.support import releasing
from tests.support.teams import user_id

from treegloss.errors import UserError
from treegloss.formats import Reading
from treegloss.formats.io.packs import zipped
from treegloss.server.activity import erasure
from treegloss.server.platform import OPERATOR
from treegloss.server.transfer import exports

FORMATS = {"flex": "flextext", "elan": "eaf"}


@pytest.mark.parametrize(
    ("name", "old"),
    [("tiger", "'N'"), ("alpino", '"noun"'), ("flex", ">cat<"), ("elan", ">cat<"), ("xigt", ">cat<")],
)
def test_an_xml_file_changes_where_it_is_edited(site, access, make_project, make_glossing, name, old):
    meg = access("meg", make_project() if name in ("tiger", "alpino") else make_glossing())
    text, format = FILES[name], FORMATS.get(name, name)
    load(site, meg, text, "tale.xml")
    assert exports.proposed_format(meg).name == format
    assert download(site, meg, format, selection="everything")[1].decode() == text
    first = next(iter(Reading(text, "tale.xml", kind=None)))
    words = first.words if name in ("tiger", "alpino") else first.forms
    releasing.accept(site, meg, " ".join(words), relabelled(first))
    data = download(site, meg, format, selection="everything")[1]
    assert data.decode() == text.replace(old, f"{old[0]}dog{old[-1]}")
    assert exports.proposed_format(meg).name == ("flex" if name == "flex" else format)


def test_xigt_is_not_proposed_for_sentences_from_elsewhere(site, access, make_glossing):
    meg = access("meg", make_glossing())
    load(site, meg, FILES["xigt"], "tale.xml")
    assert exports.format_named(meg, None, "out.xml").name == "xigt"
    load(site, meg, "\\t ev\n\\m ev\n\\g house\n", "more.txt")
    assert exports.proposed_format(meg).name == "markers"
    with pytest.raises(UserError, match="Choose one such document"):
        download(site, meg, "xigt")


def test_an_erased_name_goes_however_xml_spells_it(site, access, make_glossing):
    meg = access("meg", make_glossing())
    load(site, meg, FILES["elan"].replace('AUTHOR=""', 'AUTHOR="&#97;nn"'), "tale.eaf")
    assert b"&#97;nn" in download(site, meg, selection="everything")[1]
    erasure.erase(site.db, site.cache, OPERATOR, user_id(site, "ann"))
    assert b'AUTHOR="[erased]"' in download(site, meg, selection="everything")[1]


def test_a_workbook_and_a_dataset_come_back(site, access, make_glossing):
    meg, book = access("meg", make_glossing()), tables.workbook(*tables.ROWS)
    load(site, meg, book, "a.xlsx")
    assert download(site, meg, selection="everything")[1] == book
    other = access("meg", make_glossing(name="Other"))
    load(site, other, b"".join(zipped((name, [data]) for name, data in tables.DATASET.items())), "d.zip")
    assert tables.unzipped(download(site, other, selection="everything")[1]) == tables.DATASET
