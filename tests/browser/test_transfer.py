"""Files in and out, used as a manager would."""

import io
import re
import zipfile

from playwright.sync_api import expect
from tests.support import seed_trees, wait_for
from tests.support.sounds import recording, timed

from treegloss.formats import read_file, render
from treegloss.server.platform import permissions
from treegloss.server.platform.permissions import OPERATOR
from treegloss.server.transfer import imports, outputs


def drop(page, **files):
    given = [{"name": n.replace("_", "."), "mimeType": "", "buffer": data} for n, data in files.items()]
    page.get_by_label("Files", exact=True).set_input_files(given)


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def fetched(page, link):
    with page.expect_download() as download:
        page.locator(".job").get_by_role("link", name=link, exact=True).click()
    return download.value.path()


def test_a_table_that_is_taken_for_a_word_list_can_be_read_as_text(server, open_page):
    page = open_page("admin", f"/projects/{server.make_glossing()}/upload")
    drop(page, a_csv=b"form,gloss\nev,house\nsu,water\n")
    expect(page.locator("#outcome")).to_contain_text("goes into the lexicon")
    expect(page.locator("#purposes")).to_be_hidden()
    page.get_by_label("Format", exact=True).select_option(label="CSV")
    expect(page.locator("#counts")).to_contain_text("2 sentences")
    expect(page.get_by_role("radio", name="Examples to learn from")).to_be_checked()


def test_the_preview_asks_which_column_has_the_sentences(server, open_page):
    page = open_page("admin", f"/projects/{server.make_project()}/upload")
    drop(page, a_csv=b"text,line\ntale,it rains\ntale,it pours\ntale,we run\n")
    question = page.get_by_role("group", name="“text” hardly changes")
    expect(question).to_be_visible()
    expect(page.get_by_role("button", name="Import")).to_be_disabled()
    question.get_by_role("button", name="it rains").click()
    expect(page.get_by_role("button", name="Import")).to_be_enabled()
    expect(question).to_be_hidden()
    expect(page.locator("#counts")).to_contain_text("3 sentences · 6 tokens")


def test_trees_go_in_come_out_and_move_to_another_project(server, open_page):
    project = server.make_project()
    page = open_page("admin", f"/projects/{project}/upload")
    drop(page, bad_discbracket=b"(S (X 0=a))\n(S (X 0=a)\n")
    expect(page.get_by_role("alert")).to_contain_text("bad.discbracket, line 2: ")
    expect(page.get_by_role("button", name="Import")).to_be_disabled()
    press(page, "Cancel")
    trees = seed_trees(35)
    drop(
        page,
        a_export=render(trees[:20], "export").text.encode(),
        b_jsonl=render(trees[20:], "jsonl").text.encode(),
    )
    expect(page.locator("#counts")).to_contain_text("2 files · 35 sentences")
    expect(page.locator("#sentences svg").first.locator(".word")).to_have_count(
        len(trees[0].tokens + trees[0].gaps)
    )
    page.get_by_label("Trees to correct").check()
    press(page, "Import")
    expect(page.locator(".job").first).to_contain_text(
        "Imported 35 trees from a.export and 1 more, as 2 documents"
    )

    page.goto(f"/projects/{project}/download")
    expect(page.get_by_role("radio", name="Every sentence 35")).to_be_checked()
    page.get_by_label("Format", exact=True).select_option("penn")
    page.get_by_label("Where branches cross").select_option("split")
    press(page, "Prepare file")
    expect(page.locator(".job")).to_contain_text(re.compile("Crossing branches.*Download anyway", re.S))
    assert len(list(read_file(fetched(page, "Download anyway")))) == 35

    page.goto(f"/projects/{project}/archive")
    press(page, "Prepare archive")
    archive = fetched(page, "Download")
    page.get_by_role("link", name="Import a project here").click()
    page.get_by_label("Archive", exact=True).set_input_files(archive)
    expect(page.get_by_role("row", name="meg")).to_contain_text(re.compile("Has a namesake.*Manager"))
    page.get_by_label("Account of ann").select_option("out")
    press(page, "Import")
    expect(page.locator(".job")).to_contain_text("already a project")
    page.get_by_label("Name of the project").fill(f"Copy {project}")
    press(page, "Import")
    page.get_by_role("link", name="Open the project").click()
    expect(page.get_by_role("row", name="b.jsonl")).to_contain_text("15")
    page.goto(f"{page.url}/members")
    copies = [f"{name} (Copy {project})" for name in ("bob", "meg", "res")]
    assert sorted(page.locator("tbody th").all_inner_texts()) == sorted([*copies, "out"])


def test_the_preview_follows_the_roles_of_columns(server, open_page):
    page = open_page("meg", f"/projects/{server.make_glossing()}/upload")
    drop(page, t_csv=b"Text;Gloss;Col\nkedi-ler uyu-du;cat-PL sleep-PST;The <b>cats</b> slept.\n")
    expect(page.locator('[data-ref="w0.1:gloss"]')).to_have_text("-PL")
    expect(page.locator(".translation")).to_have_count(0)
    page.get_by_label("Col", exact=True).select_option("translation")
    expect(page.locator(".translation")).to_have_text("‘The <b>cats</b> slept.’")


def test_one_key_plays_a_sentence_in_both_editors(server, open_page):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        archive.writestr("talk.jsonl", timed(("ev ler", "talk.wav", 2, 2.3)))
        archive.writestr("talk.wav", recording(4))
    glosses, trees = server.make_glossing(), server.make_project()
    imports.load(
        permissions.enter(server.site.db, OPERATOR, glosses), server.site.cache, file, "talk.zip", "sentences"
    )
    table = io.BytesIO(b"text,start,end\nIt rains .,2,2.3\n")
    imports.load(
        permissions.enter(server.site.db, OPERATOR, trees), server.site.cache, table, "talk.csv", "sentences"
    )
    page = open_page("meg", f"/projects/{trees}/documents")
    page.get_by_label("Attach sound to talk.csv").set_input_files(
        {"name": "talk.wav", "mimeType": "audio/wav", "buffer": recording(4)}
    )
    expect(page.get_by_role("status")).to_contain_text("talk.wav is attached")
    for project in (trees, glosses):
        page.goto(f"/projects/{project}/annotate")
        expect(page.get_by_role("button", name="Listen")).to_be_enabled()
        sound = page.locator("#sound")
        sound.evaluate(
            "audio => { audio.onplaying = audio.onpause = () => (window.at ??= []).push(audio.currentTime) }"
        )
        page.keyboard.press("Escape")
        page.keyboard.press("Alt+L")
        start, end = wait_for(lambda: page.evaluate("window.at?.length > 1 && window.at"), 15)
        assert 1.99 < start < end and 2.29 < end < 3.9


def test_an_upload_of_known_sentences_offers_an_update_first(server, open_page):
    project, trees = server.make_project(), seed_trees(5)
    access = permissions.enter(server.site.db, OPERATOR, project)
    file = io.BytesIO(render(trees[:4], "export").text.encode())
    imports.load(access, server.site.cache, file, "story.export", "finished")
    page = open_page("meg", f"/projects/{project}/upload")
    drop(page, edited_export=render(trees, "export").text.encode())
    expect(page.get_by_role("radio").first).to_be_checked()
    expect(page.locator("#outcome")).to_contain_text("It has sentences of story.export.")
    press(page, "See what would change")
    press(page, "Apply to 1 sentence")
    expect(page.locator(".notice")).to_contain_text("Added 1 sentence.")


def test_a_download_suggests_the_documents_format_and_tells_when_its_file_is_gone(server, open_page):
    project, trees = server.make_project(), seed_trees(2)
    access = permissions.enter(server.site.db, OPERATOR, project)
    for tree, name in zip(trees, ("export", "jsonl"), strict=True):
        file = io.BytesIO(render([tree], name).text.encode())
        imports.load(access, server.site.cache, file, f"a.{name}", "finished")
    page = open_page("meg", f"/projects/{project}/download")
    format, document = (page.get_by_label(name, exact=True) for name in ("Format", "Document"))
    document.select_option(label="a.jsonl")
    expect(format).to_have_value("jsonl")
    format.select_option("penn")
    document.select_option(label="a.export")
    expect(format).to_have_value("penn")
    press(page, "Prepare file")
    link = page.locator(".job").get_by_role("link")
    expect(link).to_be_visible()
    outputs.remove(server.site.db, [project])
    link.click()
    expect(page.locator(".job")).to_contain_text("Prepare it again")
