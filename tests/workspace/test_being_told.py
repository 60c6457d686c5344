"""What the editors say of blind work, and before they take an accepted analysis away."""

from playwright.sync_api import expect
from tests.support import teams
from tests.support.editor import Editor, phrase
from tests.workspace.annotator import Annotator


def test_a_blind_sentence_says_so_and_who_will_see_a_question(server, open_page):
    project = server.make_project(sentences=["owls hunt"])
    teams.plan(server.site, project, share=100)
    ann = Annotator(open_page("ann", f"/projects/{project}/annotate")).keys("Escape k")
    expect(ann.page.locator("#item-name .badge")).to_have_text("blind")
    expect(ann.page.locator("#panel")).to_contain_text("A question goes to meg. This sentence is blind")


def test_joining_and_withdrawing_say_whose_work_leaves_the_corpus(server, open_page):
    project = server.make_project(sentences=["owls hunt", "mice hide", "cats sleep"])
    bob = Editor(server.client("bob"), project)
    first, second, third = (row["item"] for row in bob.get("/sentences")["sentences"])
    for item in map(bob.open, (second, third)):
        bob.accept(item, phrase(item["words"], "S"), next=False)
    ann = Annotator(open_page("ann", f"/projects/{project}/annotate/{first['id']}")).keys("Escape Shift+J")
    expect(ann.page.get_by_role("dialog")).to_contain_text(
        "(by bob) is accepted, and will leave the downloads"
    )
    ann.click("Cancel")
    assert bob.counts()[0] == 2
    ann.keys("Shift+J").click("Join them")
    ann.expect("#sentence").to_have_text("owls hunt mice hide")
    assert bob.counts()[0] == 1

    ann.keys("] ?").click("Withdraw the accepted analysis")
    expect(ann.page.get_by_role("dialog")).to_contain_text(
        "The analysis that bob accepted will leave the downloads"
    )
