"""A language's documentation moves here with its texts and dictionary, grows, and is taken out again."""

import io
import re
import zipfile

from playwright.sync_api import expect
from tests.browser.test_transfer import drop, press
from tests.journeys.test_fieldwork import bring, flex_export, follow, take_out
from tests.support.flex import Flex
from tests.workspace.glossist import Glossist

from treegloss.formats.dictionaries import read_dictionary

DICTIONARY = """\
\\lx yaz
\\ps n
\\ge summer
\\et Proto-Turkic *yāz

\\lx kuş
\\ps n
\\ge bird
"""


def start_a_project(page):
    page.get_by_role("radio", name="Glossed text").check()
    page.get_by_role("radio", name="In reading order").check()
    page.get_by_label("Name", exact=True).fill("Turkish")
    page.get_by_label("Language of the texts").fill("Turkish")
    page.get_by_label("Languages of the glosses").fill("English, Russian")
    press(page, "Make project")
    follow(page, "Upload seed")
    bring(page, "Examples to learn from", cats_flextext=flex_export())
    drop(page, words_sfm=DICTIONARY.encode())
    press(page, "Import")
    expect(page.get_by_role("main")).to_contain_text("2 entries")


def paste_and_gloss(page):
    follow(page, "Texts", "New text")
    page.get_by_label("Title").fill("Summer")
    page.get_by_label("Text", exact=True).fill("yaz kuş yaz")
    press(page, "Make the text")
    page.wait_for_url(re.compile(r"/texts/\d+"))
    follow(page, "Annotate")
    ann = Glossist(page).click("Skip the tour").type("summer bird write ")
    for word, gloss in enumerate(("лето", "птица", "писать")):
        ann.cell(word, 0, "morpheme:gls-ru").click()
        ann.type(f"{gloss}\t")
    ann.accept()


def apply(page):
    page.get_by_role("button", name=re.compile("^Apply")).click()
    expect(page.get_by_role("button", name="Undo")).to_be_visible()


def split_and_respell(page):
    follow(page, "Lexicon", "yaz")
    page.get_by_role("checkbox", name="write").check()
    press(page, "Split off a homophone")
    apply(page)
    follow(page, "Lexicon", "Respell")
    page.get_by_label("Rules, one a line").fill("y > j\nş > sh")
    press(page, "Show what will change")
    apply(page)
    follow(page, "Texts", "Summer")
    expect(page.get_by_role("main")).to_contain_text("kush")


def test_from_texts_and_a_dictionary_through_a_new_spelling_and_back(open_page):
    page = open_page("admin", "/projects/new")
    start_a_project(page)
    paste_and_gloss(page)
    split_and_respell(page)

    follow(page, "Data", "Download")
    download = take_out(page, "flex")
    flex = Flex().import_download(download)
    assert flex.shown("en")[-1] == [[("jaz", "summer")], [("kush", "bird")], [("jaz", "write")]]
    assert flex.shown("ru")[-1] == [[("jaz", "лето")], [("kush", "птица")], [("jaz", "писать")]]
    assert flex.shown("en")[0] == [[("el", "hand"), ("-ler", "PL")]]

    files = zipfile.ZipFile(io.BytesIO(download))
    (lift,) = (files.read(name) for name in files.namelist() if name.endswith(".lift"))
    entries = read_dictionary(io.BytesIO(lift), "out.lift").entries
    homophones = {one.homograph: [s.gloss for s in one.senses] for one in entries if one.headword == "jaz"}
    assert homophones == {1: ["summer"], 2: ["write"]}
    assert "Proto-Turkic *yāz" in lift.decode()
