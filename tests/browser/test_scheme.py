from playwright.sync_api import expect
from tests.support.workspace import SEED


def test_a_manager_finds_and_describes_a_label_and_is_warned_of_unsaved_edits(server, open_page):
    page = open_page("meg", f"/projects/{server.make_project(seed=SEED)}/scheme")
    page.get_by_label("Find a label").fill("vp")
    expect(page.locator(".scheme-label:visible")).to_have_text(["VP"])
    page.get_by_label("Description of VP").fill("Verb phrase")

    warnings = []
    page.on("dialog", lambda dialog: (warnings.append(dialog.type), dialog.dismiss()))
    page.get_by_label("Rename VP").click(no_wait_after=True)
    page.get_by_role("button", name="Save list").click()
    expect(page.get_by_text("Saved the list.")).to_be_visible()
    expect(page.get_by_label("Description of VP")).to_have_value("Verb phrase")
    expect(page.get_by_label("NP is listed")).to_be_checked()
    assert warnings == ["beforeunload"]
