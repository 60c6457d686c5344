"""Active time and replay, from work in a real browser whose clock the test moves."""

import json

import pytest
from playwright.sync_api import expect
from tests.support import wait_for
from tests.workspace.annotator import Annotator, tree

from treegloss.glosses.notation import parse
from treegloss.glosses.sentence import Sentence, Word

SEED = [tree("(S (NP (D the) (N dog)) (V barks))")]

_HIDE = """hidden => {
    Object.defineProperty(document, "hidden", {value: hidden, configurable: true});
    document.dispatchEvent(new Event("visibilitychange"));
}"""


class Clock:
    """It is years wrong, and stands still unless it is moved."""

    def __init__(self, page):
        self.page, self.time = page, 1_000_000_000
        self.wait(0)

    def wait(self, seconds):
        self.time += seconds
        self.page.clock.set_fixed_time(self.time)

    def work(self, seconds, page=None):
        for _ in range(seconds // 5):
            self.wait(5)
            (page or self.page).mouse.move(300 + self.time % 100, 300)


def start(project):
    page = project.open_page("ann", f"/projects/{project.id}")
    clock = Clock(page)
    return project.person(page, f"/projects/{project.id}/annotate").click("Skip the tour"), clock


def summaries(project):
    return [json.loads(line) for line in project.get("/log?table=summaries").splitlines()]


def replay(person, project, item):
    page = person.page
    page.goto(f"/projects/{project.id}/items/{item}/replay")
    expect(page.locator("#steps button").first).to_be_visible()
    return page


def test_hiding_reloading_and_pausing_do_not_count_and_a_silence_is_capped(project):
    project = project(seed=SEED, sentences=["the dog barks", "the dog"], order="sequential")
    ann, clock = start(project)
    clock.work(30)
    ann.page.evaluate(_HIDE, True)
    clock.wait(600)
    ann.page.evaluate(_HIDE, False)
    clock.work(20)
    ann.reload()
    clock.work(5)
    ann.page.keyboard.press("Alt+P")
    expect(ann.page.get_by_role("dialog", name="Paused")).to_be_visible()
    clock.work(45)
    ann.page.keyboard.press("Alt+P")
    clock.wait(300)
    ann.keys("1 ↑ c 'XP ⏎")
    clock.work(5)
    item = ann.accept()
    wait_for(lambda: summaries(project)[0]["raw_seconds"] == 1005, 20)
    row = summaries(project)[0]
    assert [row[f"{name}_seconds"] for name in ("active", "hidden", "paused", "idle")] == [180, 600, 45, 180]
    assert (row["actions"], row["corrections"], row["accuracy"]) == (1, 1, 0.5)

    page = replay(ann, project, item)
    expect(page.locator("#picture")).to_contain_text("NP")
    page.get_by_role("button", name="Edited: NP → XP").click()
    expect(page.locator("#picture [data-mark=differs]")).to_contain_text("XP")
    expect(page.locator("#clock")).to_have_text("2:55.0 active · 16:40.0 in all")
    page.keyboard.press("Home")
    expect(page.locator("#picture")).not_to_contain_text("XP")
    page.keyboard.press("End")
    expect(page.locator("#caption")).to_have_text("Accepted")


def test_of_two_windows_only_the_one_in_use_counts(project):
    project = project(seed=SEED, sentences=["the dog barks", "the dog"], order="sequential")
    ann, clock = start(project)
    clock.work(15)
    other = Annotator(ann.page.context.new_page(), f"/projects/{project.id}/annotate/{ann.item + 1}")
    project.events(lambda event: event["type"] == "hide")
    clock.work(40, other.page)
    other.accept()
    ann.page.mouse.move(200, 200)
    clock.work(10)
    ann.accept()
    assert [row["active_seconds"] for row in summaries(project)] == pytest.approx([25, 40])


def test_glossing_is_summarised_and_replayed_with_its_guesses(glossing):
    def word(text, *glosses):
        parts = (part._replace(gloss=gloss) for part, gloss in zip(parse(text), glosses, strict=True))
        return Word(text.replace("-", ""), tuple(parts))

    seed = [Sentence((word("ev-ler", "house", "PL"), word("at", "horse")))]
    project = glossing(seed=seed, sentences=["at evler"])
    ann, clock = start(project)
    assert ann.line() == "horse? house?-PL?"
    clock.work(10)
    ann.type("steed ")
    ann.page.keyboard.press("Alt+P")
    clock.wait(30)
    ann.click("Go on")
    item = ann.accept()
    (row,) = summaries(project)
    names = ("active_seconds", "paused_seconds", "tokens", "morphemes", "corrections")
    assert ([row[name] for name in names], row["accuracy"]) == ([10, 30, 2, 3, 1], pytest.approx(2 / 3))
    page = replay(ann, project, item)
    expect(page.locator("#picture .gloss.guessed")).to_have_text(["horse", "house", "-PL"])
    page.locator("#speed").select_option("10")
    page.get_by_role("button", name="Play").click()
    expect(page.locator("#caption")).to_have_text("Accepted")
    expect(page.locator("#picture .gloss:not(.guessed)")).to_have_text(["steed", "house", "-PL"])
    expect(page.locator("#steps")).to_contain_text("horse → steed")
