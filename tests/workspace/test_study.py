"""The tree workspace in a study's batch."""

from playwright.sync_api import expect
from tests.support import seed_trees, wait_for
from tests.support.editor import Editor
from tests.support.studies import begin, consent, plan
from tests.workspace.annotator import Annotator


def test_a_tree_without_suggestions_starts_flat_and_a_pause_ends_the_visit(server, open_page):
    project = server.make_project(trees=seed_trees(12))
    researcher = Editor(server.client("res"), project)
    fields = plan(server.site, project, selections=["sequential"], suggestions=[False])
    id = researcher.call("POST", "/studies", fields, 201)["id"]
    researcher.call("POST", f"/studies/{id}/state", {"action": "start"})
    wait_for(lambda: researcher.get(f"/studies/{id}")["state"] == "running")
    page = consent(open_page, "ann", project)
    expect(page.locator(".study-keys")).to_contain_text("Set a category")
    begin(page, f"/api/projects/{project}/participation/{id}")
    annotator = Annotator(page)
    assert not annotator.nodes()
    expect(page.locator(".tour")).to_have_count(0)  # It would be timed.
    assert not {"Questions", "Trees", "Fragments"} & set(page.get_by_role("tab").all_text_contents())
    scheme = page.request.get(
        page.url.replace("/projects", "/api/projects").split("/annotate")[0] + "/scheme"
    )
    annotator.keys("1 . 2 g ⏎")
    assert [category for category, _ in annotator.nodes()] == [scheme.json()["categories"][0]["label"]]
    researcher.call("POST", f"/studies/{id}/state", {"action": "pause"})
    page.keyboard.press("Shift+Enter")
    expect(page.get_by_role("heading", name="The study is paused")).to_be_visible()
    researcher.call("POST", f"/studies/{id}/state", {"action": "resume"})
    page.reload()
    page.get_by_role("button", name="Go on with batch 1").click()
    page.wait_for_selector("#workspace[data-stage=open]")
    assert len(annotator.idle().nodes()) == 1
