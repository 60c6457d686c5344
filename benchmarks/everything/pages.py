"""Every page, and the workspace's round, in Chromium."""

from benchmarks.everything import api
from benchmarks.everything.corpus import Corpus
from benchmarks.everything.sheet import Timer
from playwright.sync_api import Page, expect, sync_playwright
from tests.support import browsers
from tests.support.server import Server
from tests.workspace.annotator import Annotator


def run(corpus: Corpus, server: Server, project: int, timer: Timer) -> None:
    with sync_playwright() as playwright:
        context = browsers.launch(playwright).new_context(base_url=server.url, viewport=browsers.VIEWPORT)
        browsers.sign_in(context, server, "admin")
        context.set_default_timeout(600_000)
        page = context.new_page()
        for name, path in api.addresses(corpus, server, project):
            if not path.startswith("/api/") and not api.DOWNLOAD.search(path):
                timer.each(f"Load {name}", page.goto, [path] * 3)
        _annotate(corpus, page, f"/projects/{project}", timer)
        _transfer(corpus, page, f"/projects/{project}", timer)


def _annotate(corpus: Corpus, page: Page, project: str, timer: Timer) -> None:
    person = timer.once("Open the workspace", Annotator, page, f"{project}/annotate")
    person.click("Skip the tour")
    for _ in range(5):
        person.keys("1 c 'X" if corpus.is_trees else "'X")
        timer.once("Correct and see the new prediction, at worst", person.keys, "⏎")
        timer.once("Accept and see the next, at worst", person.accept)


def _transfer(corpus: Corpus, page: Page, project: str, timer: Timer) -> None:
    page.goto(f"{project}/upload")
    with timer.job("Choose a file and see its preview"):
        page.get_by_label("Files", exact=True).set_input_files(corpus.file("whole"))
        expect(page.locator("#counts")).to_contain_text("sentences", timeout=600_000)
    page.goto(f"{project}/download")
    page.get_by_role("radio", name="All finished sentences").check()
    with timer.job("Prepare a download"):
        page.get_by_role("button", name="Prepare file").click()
        expect(page.locator(".job").first).to_contain_text("is ready", timeout=600_000)
