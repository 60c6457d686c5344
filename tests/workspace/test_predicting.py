"""Working with the parser: re-prediction, the picker, constraints and precedents."""

from tests.support import seed_trees, wait_for
from tests.support.sites import as_file
from tests.workspace.annotator import tree

from treegloss.server.platform import jobs, permissions
from treegloss.server.platform.permissions import OPERATOR
from treegloss.server.transfer import imports

SENTENCE = "The teacher bought a new map at the market ."


def test_an_edit_and_its_consequences_are_one_step(project):
    ann = project(seed=seed_trees(), sentences=[SENTENCE]).annotator()
    suggested = ann.brackets()
    ann.keys("2 . 4 g 'PP ⏎")
    assert ann.marked("locked") == ["PP"], "only what was touched is locked"
    assert ann.marked("changed") + ann.marked("function-changed")
    mended = ann.brackets()
    assert "(PP-" in mended and ("PP", "teacher bought a") in ann.nodes()
    assert ann.keys("z").brackets() == suggested
    assert ann.keys("y").brackets() == mended

    ann.keys("z Shift+R 2 . 4 g 'PP ⏎")
    assert "(PP (NOUN-head teacher)" in ann.brackets(), "nothing is predicted, not even the new function"
    assert ann.keys("Shift+P").brackets() == mended
    assert not ann.reload().page.get_by_role("switch").is_checked()


def test_what_the_parser_changes_stays_marked_until_it_has_been_seen(project):
    ann = project(seed=seed_trees(), sentences=[SENTENCE]).annotator()
    changed = ann.keys("2 . 4 g 'PP ⏎").marked("unseen")
    assert changed and ann.page.locator(".change-dot").count() == len(changed)
    assert ann.keys("9 l 'stop ⏎").marked("unseen") == changed
    assert ann.keys("z z").marked("unseen") == []
    assert ann.keys("y").saved().reload().marked("unseen") == changed
    assert ann.keys("Alt+O").marked("unseen") == changed
    told = 0
    for _ in ann.parts():
        told += ann.keys("n").page.locator(".details .notice.change").count()
    assert told == len(changed) and ann.saved().reload().marked("unseen") == []


def test_a_tree_from_the_list_has_marks_on_what_the_list_did_not_show(project):
    seed = [tree(f"(S (NP *pro*) (VP (V {verb}) (N fish)))") for verb in "abcdefghijkl"]
    ann = project(seed=seed, sentences=["eats fish"]).annotator()
    ann.keys("t").expect(".candidates[aria-busy=false] li >> nth=0").to_be_visible()
    assert not any(ref[0] == "g" for ref in ann.keys("↓").parts())
    (gap,) = (part for ref, part in ann.keys("⏎").parts().items() if ref[0] == "g")
    assert "unseen" in gap["classes"]


def test_a_sentence_that_was_opened_before_the_first_training_is_offered_anew(project, server):
    made = project(sentences=[SENTENCE])
    ann = made.annotator()
    assert not ann.nodes()
    held = []
    ann.page.route("**/progress", lambda route: held.append(route))
    ann.reload()
    access = permissions.enter(server.site.db, OPERATOR, made.id)
    imports.load(access, server.site.cache, as_file(seed_trees()), "seed.jsonl", "seed")
    with access.write() as session:
        jobs.request(session, "train", made.id)
    wait_for(lambda: server.site.jobs.drain(("quick",)) or made.get("/progress")["model"]["trained_at"], 60)
    wait_for(lambda: ann.idle() and held, 20)[-1].continue_()
    assert ann.click("Show its suggestion").nodes()
    ann.expect("#notice").to_be_empty()


def test_a_slow_answer_waits_until_the_hand_is_free(project):
    ann = project(seed=seed_trees(), sentences=[SENTENCE]).annotator()
    held = []
    ann.page.route("**/analyse", lambda route: held.append(route), times=1)
    ann.keys("4 ↑")
    with ann.page.expect_request("**/analyse"):
        for key in "x1f":
            ann.page.keyboard.press(key)
    deleted = ann.brackets()
    assert "a new map" not in {words for _, words in ann.nodes()}, "the edit is drawn without the server"
    with ann.page.expect_event("requestfinished", lambda request: request.url.endswith("/analyse")):
        held[0].continue_()
    assert ann.brackets() == deleted
    ann.expect("#workspace").to_have_attribute("data-pending", "true")
    assert ann.keys("Escape").brackets() != deleted


def test_the_picker_ranks_and_one_key_takes_the_runner_up(project):
    ann = project(seed=seed_trees(), sentences=[SENTENCE]).annotator()
    ranked = ann.keys("7 ↑ f").page.locator(".picker .value").all_text_contents()
    ann.keys("Escape")

    def function():
        return next(part["function"] for part in ann.parts().values() if "cursor" in part["classes"])

    best, rivals = function(), [value for value in ranked if value != function()]
    assert best == ranked[0]
    for keys, expected in [("f ⏎", rivals[0]), ("z Shift+F", rivals[0]), ("Shift+F", rivals[1]), ("z", best)]:
        ann.keys(keys)
        assert (function() or "none") == expected
    ann.expect(".precedents:not([aria-busy])").to_contain_text("Same construction")
    ann.page.click(".precedents summary >> nth=0")
    with ann.page.context.expect_page() as opened:
        ann.page.click(".precedents a >> nth=0")
    opened.value.wait_for_selector("#item-name >> text=seed-")


def test_required_constituents_hold_and_conflicts_are_named(project):
    ann = project(seed=seed_trees(), sentences=[SENTENCE]).annotator()
    ann.label(("NP", "The teacher")).click()
    ann.click("Require").keys("4 Space 9 Space q 'ZZ ⏎")
    assert {("NP", "The teacher"), ("ZZ", "a market")} <= set(ann.nodes())
    assert ann.marked("required") == ["NP", "ZZ"]
    before = ann.brackets()
    ann.keys("2 . 3 q 'VP ⏎").expect("#toast").to_contain_text(
        "VP “teacher bought” and NP “The teacher” overlap"
    )
    assert ann.brackets() == before


def test_accepting_directly_or_through_the_editor_gives_the_same_tree(project):
    seed = seed_trees(60)
    trees = []
    for keys in ("", "3 f ⏎ z 1 ↑ x z v"):
        work = project(seed=seed, sentences=[SENTENCE])
        ann = work.annotator()
        suggested = ann.brackets()
        item = ann.keys(keys).accept()
        assert ann.visit(item).brackets() == suggested
        trees.append(work.stored(item).canonical())
    assert trees[0] == trees[1]
    assert "subj" in {node.function for node in trees[0].nodes}
