"""Copying search hits from the page."""

from playwright.sync_api import expect
from tests.support import sites
from tests.support.glosses import glossed


def test_hits_are_copied_singly_or_together(server, open_page):
    project = sites.make_glossing(
        server.site, [glossed(f"{word}-ler", "x-PL") for word in ("ev", "el", "it")]
    )
    page = open_page("ann", f"/projects/{project}/search?field=glosses&q=PL", permissions=["clipboard-read"])

    def copied(button):
        button.click()
        page.get_by_role("button", name="Plain text").click()
        expect(page.locator("#copy-examples [role=status]")).to_have_text("Copied.")
        page.keyboard.press("Escape")
        lines = page.evaluate("navigator.clipboard.readText()").splitlines()
        return [line for line in lines if line.endswith("-ler")]

    assert copied(page.get_by_role("button", name="Copy", exact=True).nth(1)) == ["el-ler"]
    together = page.get_by_role("button", name="Copy together")
    assert copied(together) == ["ev-ler", "el-ler", "it-ler"]
    for at in (0, 2):
        page.locator("[data-tick]").nth(at).check()
    assert copied(together) == ["ev-ler", "it-ler"]
