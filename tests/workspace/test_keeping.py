"""Nothing is lost, and nothing is overwritten in silence."""

import pytest
from tests.support import PASSWORD
from tests.support.editor import Editor
from tests.support.glosses import glossed
from tests.workspace.annotator import Annotator, tree

TREES = [tree("(S (N Anna) (V left))"), tree("(S (N Tom) (V stayed))"), tree("(S (N Eve) (V came))")]


def test_a_draft_and_its_history_survive(project):
    work = project(trees=TREES)
    ann = work.annotator()
    page = ann.page
    assert ann.keys("1 c 'A ⏎ ] [").brackets() == "(S (A Anna) (V left))"
    assert ann.keys("1 c 'B ⏎").reload().brackets() == "(S (B Anna) (V left))"
    ann.saved()

    page.context.set_offline(True)
    ann.keys("1 c 'C ⏎").expect("#saving").to_have_text("Offline: kept in this browser")
    ann.keys("Shift+Enter").expect("#toast").to_contain_text("cannot be reached")
    address = page.url
    page.close()
    page.context.set_offline(False)
    ann.page = page = page.context.new_page()
    page.goto(address)
    assert ann.idle().saved().brackets() == "(S (C Anna) (V left))"

    page.context.set_offline(True)
    ann.keys("1 c 'D ⏎")
    page.context.clear_cookies()
    page.context.set_offline(False)
    ann.expect("#notice").to_contain_text("sign-in has expired")
    ann.expect("#canvas").to_be_focused()
    page.get_by_label("Password for ann").fill(PASSWORD)
    ann.expect("#saving").not_to_have_text("Draft saved")
    ann.keys("⏎").saved()

    elsewhere = work.annotator(item=ann.item)
    tags = [elsewhere.keys(key).parts()["t0"]["name"] for key in ("", "z", "z", "z", "z")]
    assert tags == ["D", "C", "B", "A", "N"]
    events = work.events(lambda event: event["data"].get("step", {}).get("value") == "D")
    assert [e["data"]["step"]["value"] for e in events if e["type"] == "edit"] == ["A", "B", "C", "D"]


def test_two_tabs_never_overwrite_each_other_silently(project):
    work = project(trees=TREES)
    first = work.annotator()
    item = first.item
    second = Annotator(first.page.context.new_page(), first.page.url)
    first.keys("1 c 'A ⏎").saved()
    second.keys("1 c 'B ⏎").expect("#notice").to_contain_text("in another tab")
    second.expect("#saving").to_contain_text("Not saved")
    second.click("Keep this version").saved()

    first.keys("Shift+Enter").click("Keep this version").accept()
    second.keys("Shift+Enter").expect("#notice").to_contain_text("ann saved a newer version")
    assert work.stored(item).tokens[0].pos == "A"
    second.click("Keep my version").accept()
    assert work.stored(item).tokens[0].pos == "B"

    first.page.go_back()
    first.expect("#item-name").to_contain_text("accepted")
    assert first.idle().brackets() == "(S (B Anna) (V left))", "Back shows the newest version"
    before = work.get(f"/items/{item}")
    for viewer in ("meg", "res"):
        work.annotator(viewer, item).keys("1 ↑ o t Escape").page.close()
    after = work.get(f"/items/{item}")
    assert all(after[key] == before[key] for key in ("status", "revision", "analysis", "draft", "held_by"))
    first.keys("2 c 'W ⏎").accept()
    history = [r["analysis"]["tokens"] for r in work.get(f"/items/{item}/revisions")["revisions"]]
    assert ["".join(token["pos"] for token in tokens) for tokens in history] == ["BW", "BV", "AV"]


def test_a_tab_takes_no_unsaved_work_from_another(project):
    first = project(trees=TREES).annotator()
    second = Annotator(first.page.context.new_page(), first.page.url)
    first.keys("1 c 'A ⏎").saved()
    second.keys("1 c 'B ⏎").expect("#notice").to_contain_text("in another tab")
    first.keys("2 c 'W ⏎").saved()
    second.reload().expect("#notice").to_contain_text("in another tab")
    assert second.brackets() == "(S (B Anna) (V left))"


def test_a_save_whose_answer_was_lost_is_no_conflict(project):
    ann = project(trees=TREES).annotator()
    with ann.page.expect_event("requestfailed"):
        ann.page.route("**/draft", lambda route: (route.fetch(), route.abort()), times=1)
        ann.keys("1 c 'A ⏎")
    assert ann.keys("2 c 'B ⏎").reload().saved().brackets() == "(S (A Anna) (B left))"


@pytest.mark.parametrize("place", ["server", "browser"])
def test_drafts_of_earlier_releases_open_with_their_history(server, project, glossing, place):
    def reopened(work, data, path, old, new):
        ann = work.annotator()
        data["history"] = {
            "done": [{"name": "set", "patch": [{"path": path, "old": old, "new": new}]}],
            "undone": [],
        }
        kept = {"base": None, "serial": 0, "tab": "old", "data": data}
        if place == "server":
            Editor(server.client("ann"), work.id).call("PUT", f"/items/{ann.item}/draft", kept)
        else:
            key = f"treegloss:/{ann.page.get_attribute('#workspace', 'data-user')}/{work.id}:draft:{ann.item}"
            ann.page.evaluate("([key, kept]) => localStorage.setItem(key, JSON.stringify(kept))", [key, kept])
        return ann.reload().saved()

    data = {
        "tree": tree("(S (A Anna) (V left))").to_json(),
        "locks": {"t0": ["pos"]},
        "required": [],
        "blocked": [],
    }
    ann = reopened(project(trees=TREES), data, ["tree", "tokens", 0, "pos"], "N", "A")
    assert [ann.keys(key).parts()["t0"]["name"] for key in ("", "z")] == ["A", "N"]

    data = {"sentence": glossed("ev-ler", "home-PL").to_json(), "blanks": []}
    path = ["sentence", "words", 0, "morphemes", 0, "gloss"]
    ann = reopened(glossing(sentences=["evler"]), data, path, "house", "home")
    assert [ann.keys(key).line() for key in ("", "Control+z")] == ["home-PL", "house-PL"]


def test_notes_flags_and_skips_reach_colleagues(project):
    work = project(trees=TREES)
    ann = work.annotator()
    item = ann.item
    ann.keys("1 k '<b>Name?</b> ⏎").expect(".comments").to_contain_text("<b>Name?</b>")
    ann.keys("!").expect("#item-name").to_contain_text("flagged")
    ann.keys("s 'ask~Eve ⏎").expect("#sentence").to_have_text("Tom stayed")
    ann.keys("h").expect(".earlier").to_contain_text("Anna left")
    ann.keys("⏎").expect("#item-name").to_contain_text("skipped")

    bob = work.annotator("bob", item).keys("k")
    bob.expect(".comments li").to_contain_text(["On N “Anna”<b>Name?</b>", "flagged it", "ask Eve"])
    bob.click("Remove the flag").expect("#item-name").not_to_contain_text("flagged")


def test_a_draft_can_be_discarded_and_a_tree_withdrawn(project):
    ann = project(trees=TREES).annotator()
    ann.keys("1 c 'A ⏎").saved().keys("?").click("Discard the draft").click("Discard")
    ann.expect("#saving").to_be_empty()
    assert ann.reload().brackets() == "(S (N Anna) (V left))"
    ann.accept()
    ann.keys("Shift+H ?").click("Withdraw the accepted analysis").click("Withdraw")
    ann.expect("#item-name").not_to_contain_text("accepted")


@pytest.mark.parametrize("keeps", [True, False])
def test_accepting_asks_before_it_drops_the_draft_of_another_tab(project, keeps):
    work = project(trees=TREES)
    ann = work.annotator()
    other = Annotator(ann.page.context.new_page(), ann.page.url)
    other.keys("1 c 'A ⏎").saved().page.close()
    ann.keys("Shift+Enter").expect("#notice").to_contain_text("in another tab")
    ann.click("Keep this version" if keeps else "Load the other version")
    assert work.stored(ann.accept()).tokens[0].pos == ("N" if keeps else "A")


def test_saving_goes_on_after_a_discard_has_failed(project):
    ann = project(trees=TREES).annotator()
    with ann.unreachable():
        ann.page.keyboard.type("1cA\n")
        ann.expect("#saving").to_contain_text("Offline")
        ann.click("Keys").click("Discard the draft").keys("⏎")
        ann.expect("#toast").to_contain_text("cannot be reached")
    assert ann.saved().brackets() == "(S (A Anna) (V left))"
