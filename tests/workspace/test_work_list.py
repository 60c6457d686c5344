"""Both editors follow a search from its page to its last hit."""

from tests.support.glosses import glossed
from tests.workspace.annotator import Annotator, tree

TREES = ["(S (N a) (BAD (N b)) (BAD (N c)))", "(S (N d))", "(S (N e) (BAD (N f)))"]


def test_edit_leads_through_the_hits_and_back_to_the_search(project, glossing):
    work = project(seed=[*map(tree, TREES)])
    ann = work.annotator(item=work.get("/sentences?status=seed")["sentences"][0]["item"]["id"])
    search = f"/projects/{work.id}/search?q=BAD&field=pattern"
    ann.page.goto(search)
    ann.page.get_by_role("link", name="Edit").first.click()
    ann.page.wait_for_url("**/annotate/**")
    ann.idle().expect("#hits").to_contain_text("Sentence 1 of 2")
    assert ann.keys("c 'X ⏎ F4 c 'Y ⏎").brackets() == "(S (N a) (X (N b)) (Y (N c)))"
    ann.accept()
    ann.expect("#hits").to_contain_text("Sentence 1 of 1")
    ann.page.go_back()
    ann.expect("#hits").to_contain_text("No hit here")
    ann.idle().keys("Alt+I").reload()
    assert ann.keys("c 'Z ⏎").brackets() == "(S (N e) (Z (N f)))"
    ann.keys("Shift+Enter").expect("#hits-end").to_contain_text("now finds 0 sentences")
    Annotator(ann.page).reload().page.keyboard.press("Enter")
    ann.page.wait_for_url(f"**{search}")

    work = glossing(seed=[glossed("ev kedi-ler", "house cat-PL")])
    ann = work.person(ann.page, f"/projects/{work.id}/annotate?field=glosses&q=PL").click("Skip the tour")
    assert ann.cursor == "1:1:gloss"
    ann.type("DU").reload().expect("#cell").to_have_value("DU")
