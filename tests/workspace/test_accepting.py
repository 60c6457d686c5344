"""What is accepted is what was on the screen, of the sentence that the person was looking at."""

import time

import pytest
from tests.support.glosses import glossed
from tests.support.reviews import add_versions
from tests.workspace.annotator import Annotator, tree
from tests.workspace.glossist import Glossist


def stop_the_clock(person):
    """From now on the page's time passes only by ``run_for``, however busy the machine is."""
    person.page.clock.install()
    person.reload().page.clock.pause_at(time.time() + 3600)
    return person.page.clock


def statuses(work):
    return [row["item"]["status"] for row in work.get("/sentences")["sentences"]]


@pytest.mark.parametrize("kind", ["project", "glossing"])
def test_a_second_press_does_not_accept_the_next_sentence(request, kind):
    given = (
        {"trees": [tree("(S (N we))")] * 5}
        if kind == "project"
        else {"glosses": [glossed("ev", "house")] * 5}
    )
    work = request.getfixturevalue(kind)(**given)
    ann = work.annotator()
    page, first, clock = ann.page, ann.item, stop_the_clock(ann)
    ways = [
        (page.get_by_role("button", name="Accept", exact=True).click, 350),
        (lambda: page.keyboard.press("Shift+Enter"), 350),
        (lambda: (page.keyboard.down("Shift"), page.keyboard.down("Enter")), 2000),
    ]
    for n, (press, gap) in enumerate(ways, 1):
        press()
        ann.expect("#workspace").to_have_attribute("data-open", str(first + n))
        clock.run_for(gap)
        press()
        clock.run_for(160)  # Half a second is enough for somebody who has seen it.
    clock.resume()
    assert (ann.idle().item, statuses(work).count("accepted")) == (first + 3, 3)


def test_an_accept_is_not_kept_for_a_sentence_that_is_on_its_way(glossing):
    work = glossing(sentences=["a", "b", "c"], condition="no-suggest")
    ann = work.annotator()
    two = "two" * 60  # Playing so many keys takes longer than a glance, as a few do on a slow computer.
    with ann.slow("**/accept") as release:
        ann.page.keyboard.type(f"one\n\n{two}\n\nthree")
        release()
    ann.expect("#toast").to_contain_text("“three” was not entered")
    assert (ann.idle().line(), statuses(work)) == (two, ["accepted", "open", "open"])


def test_an_adjudicator_settles_nothing_unseen(server, project, open_page):
    made = project(sentences=["we left"] * 2)
    add_versions(
        server.site, made.id, ann=[tree("(S (N we) (V left))")] * 2, bob=[tree("(S (A we) (B left))")] * 2
    )
    meg = Annotator(open_page("meg", f"/projects/{made.id}/adjudicate"))
    page, first, clock = meg.page, meg.item, stop_the_clock(meg)
    take = page.locator(".side", has_text="bob").get_by_role("button", name="Take")
    take.click()
    meg.expect("#workspace[aria-busy=false]").to_have_attribute("data-undecided", "1")
    clock.run_for(350)
    take.click()
    page.keyboard.press("Shift+Enter")
    page.keyboard.press("Shift+Enter")
    meg.expect("dialog").to_contain_text("1 difference")
    page.keyboard.press("Enter")
    meg.expect("#workspace[aria-busy=false]").to_have_attribute("data-open", str(first + 1))
    page.keyboard.press("2")
    clock.resume()
    assert meg.idle().page.get_attribute("#workspace", "data-undecided") == "2"


def test_a_question_does_not_outlast_its_sentence(project):
    ann = project(trees=[tree("(S (N we) (V left))"), tree("(S (N you) (V came))")]).annotator()
    ann.keys("] 2 Shift+S").page.go_back()
    ann.expect("#sentence").to_have_text("we left")
    ann.expect("dialog").to_have_count(0)


def test_accepting_enters_a_transcription_that_was_typed_offline(glossing):
    work = glossing(seed=[glossed("kedi", "cat")], glosses=[glossed("ev gel-di", "house come-PST")])
    ann = work.annotator()
    with ann.unreachable():
        ann.keys("Alt+e End").type(" kedi\n").expect(".unentered").to_contain_text("not in the grid yet")
    ann.keys("Shift+Enter").expect("#toast").to_contain_text("new guesses")
    assert ann.line() == "house come-PST cat?"
    assert work.lines(ann.accept()) == ("ev gel-di kedi", "house come-PST cat")


def test_a_version_that_is_taken_is_what_the_screen_shows(server, glossing, open_page):
    ann, bob = glossed("biz", "we", translation="We."), glossed("biz", "us", translation="Us.")
    made = glossing(sentences=["biz"])
    (item,) = add_versions(server.site, made.id, ann=[ann], bob=[bob])
    meg = Glossist(open_page("meg", f"/projects/{made.id}/adjudicate"))
    meg.keys("Alt+t").type("!\n").expect("#workspace").to_have_attribute("data-undecided", "2")
    meg.type("1-PL ").keys("Alt+r Control+2 Alt+r Control+2")
    assert (meg.line(), meg.page.get_by_label("Translation", exact=True).input_value()) == ("us", "Us.")
    meg.accept()
    assert (made.stored(item).words, made.stored(item).translations) == (bob.words, bob.translations)
