"""A manager has a correction made throughout the corpus."""

import re

from playwright.sync_api import expect
from tests.workspace.annotator import tree

TREES = ["(S (N dogs) (N bark))", "(S (N cats) (N purr))", "(S (N seals) (N bark) (ADV too))"]


def test_the_last_correction_becomes_a_rule_whose_preview_opens(project):
    work = project(seed=[*map(tree, TREES)])
    meg = work.annotator("meg", item=work.get("/sentences?status=seed")["sentences"][0]["item"]["id"])
    offer = meg.page.get_by_role("button", name="Do the same elsewhere")
    expect(offer).to_have_count(0)
    meg.keys("End c 'X ⏎ z")
    expect(offer).to_have_count(0)
    meg.keys("End c 'X ⏎ c 'VB ⏎")
    with meg.page.context.expect_page() as opened:
        offer.click()
    preview = opened.value
    expect(preview.get_by_role("heading", level=1)).to_have_text("Rewrite: N=n < bark → relabel n VB")
    expect(preview.locator(".proposal")).to_have_count(2)
    preview.get_by_role("link", name="Edit or save the rule").click()
    expect(preview.locator("#rules")).to_have_value("N=n < bark\n\nrelabel n VB\n")


def test_a_new_node_has_the_labels_that_the_parser_gave_it(project):
    trees = [f"(S (NP-SBJ (D the) (N {noun})) (V bark))" for noun in ("dogs", "seals", "foxes")]
    work = project(seed=[*map(tree, ["(S (D the) (N cats) (V bark))", *trees])])
    meg = work.annotator("meg", item=work.get("/sentences?status=seed")["sentences"][0]["item"]["id"])
    meg.keys("'1.2 g 'NP ⏎")
    with meg.page.context.expect_page() as opened:
        meg.page.get_by_role("button", name="Do the same elsewhere").click()
    expect(opened.value.locator(".details")).to_contain_text(re.compile(r"createSubtree NP[-:]SBJ"))
