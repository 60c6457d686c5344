"""The pages around the workspace, used as a manager would."""

import json
import re

import pytest
from playwright.sync_api import expect
from tests.support import PASSWORD, seed_trees
from tests.support.editor import Editor
from tests.support.server import Server

from treegloss.formats import read_file, render

PAGES = ["/", "/accounts", "/password", "/tokens", "/inbox", "/projects/new"]
PROJECT_PAGES = [
    "",
    "/sentences",
    "/upload",
    "/download",
    "/documents",
    "/guidelines/edit",
    "/members",
    "/settings",
]


def tab(page, name):
    page.get_by_role("navigation").get_by_role("link", name=name, exact=True).click()


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def upload(page, purpose, name, text):
    page.get_by_label("Files", exact=True).set_input_files(
        {"name": name, "mimeType": "text/plain", "buffer": text.encode()}
    )
    page.get_by_label(purpose).check()
    press(page, "Import")
    return page.locator(".job").first


def choose_password(page):
    page.get_by_label("New password", exact=True).fill(PASSWORD)
    page.get_by_label("New password again").fill(PASSWORD)
    press(page, "Save and sign in")


@pytest.fixture
def fresh(tmp_path):
    server = Server(tmp_path).start()
    yield server
    server.stop()


def test_from_an_empty_server_to_a_downloaded_treebank(fresh, open_page, tmp_path):
    page = open_page(path=fresh.url)
    expect(page.get_by_text("no administrator yet")).to_be_visible()
    assert "no administrator yet" in fresh.process.stdout.readline()
    page.goto(fresh.process.stdout.readline().strip())
    page.get_by_label("Name").fill("Ada")
    choose_password(page)

    tab(page, "Accounts")
    page.get_by_label("Name").fill("<i>Ben</i>")
    press(page, "Make account")
    ben = open_page(path=page.get_by_label("Send this link").input_value())
    choose_password(ben)
    expect(ben.get_by_text("Your account is named <i>Ben</i>.")).to_be_visible()

    tab(page, "Projects")
    page.get_by_role("link", name="New project").click()
    page.get_by_label("Name", exact=True).fill("Fables")
    page.get_by_label("pretrained language model").uncheck()
    page.locator("[name=order-trees][value=sequential]").check()
    press(page, "Make project")
    page.get_by_role("link", name="Upload seed").click()
    seed = upload(page, "Examples to learn from", "seed.export", render(seed_trees(35), "export").text)
    expect(seed).to_contain_text("Imported 35 trees")
    expect(upload(page, "Sentences to annotate", "s.txt", "The dog barks .\nWho sleeps ?")).to_contain_text(
        "2 sentences"
    )

    tab(page, "Manage")
    page.get_by_label("Account").select_option("<i>Ben</i>")
    press(page, "Add member")
    expect(page.get_by_role("status")).to_contain_text("role of annotator")
    tab(page, "Overview")
    expect(page.locator("#model")).to_contain_text(re.compile("Ready.*35 trees", re.S), timeout=120_000)

    editor = Editor(fresh.client("<i>Ben</i>"), 1)
    editor.act("flag", editor.accept(editor.next())["item"], flagged=True, text="Is this a question?")
    ben.reload()
    expect(ben.get_by_text("1 of 2 sentences accepted")).to_be_visible()
    tab(page, "Sentences")
    expect(page.get_by_role("row", name="The dog barks")).to_contain_text(
        re.compile("Accepted.*<i>Ben</i>", re.S)
    )
    page.get_by_label("Status").select_option("flagged")
    expect(page.locator("tbody tr")).to_contain_text(["Is this a question?"])
    expect(page.get_by_role("link", name="Who sleeps ?")).to_have_attribute(
        "href", re.compile(r"/annotate/\d+$")
    )

    tab(page, "Data")
    tab(page, "Download")
    page.get_by_label("Format", exact=True).select_option("penn")
    press(page, "Prepare file")
    expect(page.locator(".job")).to_contain_text(re.compile("Crossing branches.*Download anyway", re.S))
    page.get_by_label("Format", exact=True).select_option("jsonl")
    press(page, "Prepare file")
    expect(page.locator(".job")).to_contain_text("It leaves out:1 sentence still to do")
    expect(page.locator(".job")).not_to_contain_text("Nothing is lost")
    with page.expect_download() as trees:
        page.locator(".job").get_by_role("link", name="Download", exact=True).click()
    assert trees.value.suggested_filename == "Fables.jsonl" and len(list(read_file(trees.value.path()))) == 36
    page.get_by_role("link", name="log", exact=True).click()
    page.get_by_role("radio", name="Events").check()
    with page.expect_download() as events:
        press(page, "JSON Lines")
    assert "accept" in [json.loads(line)["type"] for line in events.value.path().read_text().splitlines()]
    assert fresh.log.read_text().count("\n") == 1


def test_signing_in_changing_settings_and_signing_out(server, open_page):
    page = open_page(path=f"/projects/{server.make_project()}/settings")
    page.get_by_label("Name").fill("meg")
    page.get_by_label("Password").fill("wrong")
    press(page, "Sign in")
    expect(page.get_by_role("alert")).to_be_visible()
    page.get_by_label("Password").fill(PASSWORD)
    press(page, "Sign in")
    page.get_by_role("radio", name="At random").check()
    for rules, answer in ((b"NP sideways N", "np.rules, line 1"), (b"NP right N", "Saved the settings")):
        page.get_by_label("Head rules").set_input_files(
            {"name": "np.rules", "mimeType": "text/plain", "buffer": rules}
        )
        press(page, "Save settings")
        expect(page.locator(".notice")).to_contain_text(answer)
        expect(page.get_by_label("At random")).to_be_checked()
    expect(page.get_by_text("In use: np.rules")).to_be_visible()

    press(page, "Switch between light and dark")
    press(page, "meg")
    press(page, "Sign out")
    expect(page.get_by_role("heading", name="Sign in")).to_be_visible()
    expect(page.locator("body")).to_have_css("background-color", "rgb(20, 23, 28)")


def test_axe_finds_nothing_serious_in_either_theme(server, open_page, pytestconfig):
    axe = (pytestconfig.rootpath / "node_modules/axe-core/axe.min.js").read_text()
    project = server.make_project(seed=seed_trees(5), sentences=["a b", "c d", "e f"])
    editor = Editor(server.client("ann"), project)
    editor.act("flag", editor.act("skip", editor.accept(editor.next())["item"])["item"], flagged=True)
    page = open_page("admin")
    page.add_init_script(axe)
    for path in [*PAGES, *(f"/projects/{project}{rest}" for rest in PROJECT_PAGES)]:
        assert page.goto(path).ok
        for theme, rules in (("light", "{}"), ("dark", "{runOnly: ['color-contrast']}")):
            page.emulate_media(color_scheme=theme)
            found = page.evaluate(f"axe.run({rules})")["violations"]
            serious = [
                (v["id"], v["nodes"][0]["html"]) for v in found if v["impact"] in ("serious", "critical")
            ]
            assert serious == [], (path, theme)
