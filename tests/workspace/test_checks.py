"""A check, from its form to the gloss editor."""

from playwright.sync_api import expect
from tests.support.glosses import glossed


def test_a_check_is_tried_as_it_is_typed_and_then_marked_as_one_glosses(glossing, open_page):
    work = glossing(seed=[glossed("ev-de-ler", "house-LOC-PL")], sentences=["evdeler"])
    page = open_page("meg", f"/projects/{work.id}/scheme/check")
    page.get_by_label("A pattern for what is wrong").fill("PL $-- LOC")
    expect(page.locator("#tried")).to_contain_text("1 violation in 1 sentence")
    page.get_by_label("Message").fill("The plural comes first.")
    page.get_by_role("button", name="Save check").click()
    expect(page.get_by_role("link", name="1 in 1 sentence")).to_be_visible()

    meg = work.person(page, f"/projects/{work.id}/annotate").click("Skip the tour")
    title = "“evdeler”: The plural comes first.\nA guess from the corpus"
    meg.expect(".cell.warned").to_have_attribute("title", title)
    page.locator(".cell.warned").click()
    meg.expect("#checks").to_contain_text("The plural comes first.")
    meg.type("DAT").keys("⏎").expect(".cell.warned").to_have_count(0)
