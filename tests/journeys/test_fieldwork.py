"""A field linguist brings FLEx and ELAN files, glosses, renames a suffix, quotes an example and leaves."""

import re
import shutil
import subprocess

from lxml import etree
from playwright.sync_api import expect
from tests.browser.test_transfer import drop, fetched, press
from tests.formats.test_eaf import GLOSSES_, PARTS, TEXT, WORDS, document
from tests.support import wait_for
from tests.support.flex import Flex
from tests.support.glosses import glossed
from tests.support.interlinear import read
from tests.support.sounds import recording
from tests.workspace.glossist import Glossist

from treegloss.formats import render
from treegloss.glosses.notation import items, with_labels

LEMMAS = "lemma one mb", [("EV", "ev"), ("GEL", "gel")]
ELAN = document(TEXT, WORDS, PARTS, GLOSSES_, LEMMAS, ("tone one wd", [("HL", "evler")]))


def flex_export():
    first, second = (glossed("el-ler", "hand-PL"), glossed("kedi-ler gel-di", "cat-PL come-PST"))
    spaced = with_labels(second.words[0], "house cat-PL")
    sentences = [first, second._replace(words=(spaced, second.words[1]))]
    text = render([one._replace(meta=(("title", "Cats"),)) for one in sentences], "flextext").text
    return text.replace('"qaa"', '"tr"').replace('"und"', '"en"').encode()


def follow(page, *names):
    for name in names:
        page.get_by_role("link", name=name, exact=True).first.click()
        page.wait_for_load_state()


def bring(page, purpose, **files):
    drop(page, **files)
    expect(page.get_by_role("button", name="Import", exact=True)).to_be_enabled()
    page.get_by_role("radio", name=re.compile(f"^{purpose}")).check()
    press(page, "Import")
    name = min(files).replace("_", ".")
    expect(page.locator(".job").first).to_contain_text(re.compile(f"Imported .* from {name}"))


def start_a_project(page):
    page.get_by_role("radio", name="Glossed text").check()
    expect(page.get_by_role("group", name="Encoder")).to_be_hidden()
    expect(page.get_by_text("Words in context")).to_be_hidden()
    page.get_by_text("For experiments").click()
    page.get_by_role("radio", name="Unigram").check()
    page.get_by_role("radio", name="In reading order").check()
    page.get_by_label("Name", exact=True).fill("Stories")
    press(page, "Make project")
    expect(page.locator("#model")).to_contain_text("Glosser")
    follow(page, "Upload seed")
    bring(page, "Examples to learn from", cats_flextext=flex_export())
    follow(page, "Annotate")
    expect(page.get_by_role("heading", name="There is nothing to annotate yet")).to_be_visible()
    follow(page, "Upload sentences")
    bring(page, "Glosses to check", a_eaf=ELAN.encode(), a_wav=recording(4))
    bring(page, "Sentences to gloss", market_txt="Kediler geldi, Ḥasan.\tThe cats came, Hasan.\r\n".encode())


def listen_and_gloss(page):
    follow(page, "Overview")
    expect(page.locator("#model")).to_contain_text("Ready")
    follow(page, "Annotate")
    ann = Glossist(page).click("Skip the tour").keys("Alt+l")
    assert wait_for(lambda: page.evaluate("sound.played.length && sound.played.start(0)"), 15) > 1.49
    ann.expect(".facts").to_contain_text("EV")
    assert "_eaf" not in page.inner_text(".facts")
    ann.type("home-PL ").keys("↑ Control+a").type("gel-d-i\n").accept()

    assert ann.line().startswith("house cat?-PL? come?-")
    ann.type("house cat-PL ")
    assert ann.cursor == "1:0:gloss", "a space inside a gloss from FLEx does not end the word"
    ann.keys("Home").type("house.cat-PL ").keys("↑ Control+a").type("gel-di\ncome-PST ")
    ann.keys("↑ Control+a").type("Ḥasan\nHasan ").accept()


def rename_the_suffix(page):
    follow(page, "Lexicon")
    page.get_by_label("Search the lexicon").fill("-ler")
    expect(page.locator("tbody th")).to_have_text(["-ler"])
    follow(page, "-ler")
    page.get_by_label("Gloss").first.fill("COLL")
    page.keyboard.press("Enter")
    page.locator("[name=tick]").first.uncheck()
    page.get_by_role("button", name="Apply to").click()
    page.on("dialog", lambda dialog: dialog.accept())
    for button in ("Undo", "Redo"):
        page.get_by_role("button", name=button).click()
    expect(page.get_by_role("button", name="Undo")).to_be_visible()


def find_and_quote(page):
    follow(page, "Search")
    page.get_by_label("What to look for").fill("-COLL")
    press(page, "Search")
    follow(page, "Glosses")
    expect(page.get_by_role("status")).to_contain_text("3 hits in 3 sentences")
    page.get_by_role("link", name="Edit").last.click()
    page.wait_for_url("**/annotate/*")
    Glossist(page).keys("Alt+c").type("gb4e\n").expect("#toast").to_have_text("Copied.")
    return page.evaluate("navigator.clipboard.readText()")


def take_out(page, format, document="All documents"):
    page.get_by_label("Document", exact=True).select_option(label=document)
    page.get_by_role("radio", name="All finished sentences").check()
    page.get_by_label("Format", exact=True).select_option(format)
    press(page, "Prepare file")
    expect(page.locator(".job")).to_contain_text("is ready")
    return fetched(page, re.compile("^Download")).read_bytes()


def test_from_flex_and_elan_to_a_paper_and_back(open_page, tmp_path):
    page = open_page("admin", "/projects/new", permissions=["clipboard-read"])
    start_a_project(page)
    listen_and_gloss(page)
    rename_the_suffix(page)
    example = find_and_quote(page)
    assert r"{house cat-\textsc{coll}} come-\textsc{pst} Hasan" in example

    follow(page, "Data", "Download")
    expect(page.get_by_label("Format", exact=True)).to_have_value("flex")
    expect(hint := page.get_by_text("FLEx drops the glosses of this file")).to_be_hidden()
    flex = take_out(page, "flextext")
    expect(hint).to_be_visible()
    first, second, _, new = read(flex)
    assert first.words == read(flex_export())[0].words
    assert items(second) == ["house cat-COLL", "come-PST"]
    assert items(new) == ["house cat-COLL", "come-PST", ",", "Hasan", "."]
    root = etree.fromstring(flex)
    assert root.xpath("interlinear-text/item[@type='title']/text()") == ["Cats", "a", "market"]
    assert set(root.xpath("//morph/item/@lang")) == {"tr", "en"}

    shown = Flex().import_download(take_out(page, "flex")).shown("en")
    assert shown[-1][0] == [("kedi", "house cat"), ("-ler", "COLL")]

    (given,), (back,) = read(ELAN), read(take_out(page, "eaf", "a.eaf"))
    assert [[m.form for m in word.morphemes] for word in back.words] == [["ev", "ler"], ["gel", "d", "i"]]
    assert (items(back)[0], back.times()) == ("home-COLL", given.times())
    assert dict(back.words[0].extra)["tone"] == "HL"
    assert [dict(word.morphemes[0].extra)["lemma"] for word in back.words] == ["EV", "GEL"]

    if shutil.which("pdflatex") and not subprocess.run(["kpsewhich", "gb4e.sty"]).returncode:
        paper = rf"\documentclass{{article}}\usepackage{{gb4e}}\begin{{document}}{example}\end{{document}}"
        (tmp_path / "paper.tex").write_text(paper, encoding="utf-8")
        subprocess.run(["pdflatex", "-draftmode", "-halt-on-error", "paper.tex"], cwd=tmp_path, check=True)
