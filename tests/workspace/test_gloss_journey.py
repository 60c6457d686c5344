"""A text is glossed from beginning to end, through a reload, a lost connection and a restart."""

import pytest
from tests.support.glosses import demo_seed, glossed
from tests.workspace.glossist import Glossist


def test_a_text_in_order_and_a_restart(glossing, server):
    work = glossing(sentences=["evler geldi .", "kedi geldi", "evler"], order="random")
    ann = work.annotator().keys("Alt+x")
    ann.expect(".picker").to_contain_text("0 of 3 accepted")
    ann.keys("⏎").expect("#earlier").to_have_text("Beginning of the text")
    page, first = ann.page, ann.item
    ann.keys("↑ Control+a").type("ev-ler house-PL ").keys("Alt+t").type("Houses <b>came</b>.\n")
    ann.keys("Alt+n").type("elicited\n").keys("Alt+e Home").type("büyük \n")
    assert ann.line().split()[1] == "house-PL", "a new transcription keeps the other words"

    ann.keys("Home").type("bi").reload()
    assert ann.type("g ").line().startswith("big house-PL"), "even half a gloss survives"
    page.context.set_offline(True)
    ann.keys("⏎ ↑ Control+a").type("gel-di come-PST ").expect("#saving").to_contain_text("Offline")
    page.context.set_offline(False)
    server.restart()
    ann.saved().reload()
    assert ann.keys("Control+z").line().split()[2].startswith("come-") and "PST" not in ann.line()
    ann.keys("Control+y").accept()
    sentence = work.stored(first)
    assert work.lines(first) == ("büyük ev-ler gel-di ", "big house-PL come-PST .")
    assert (sentence.translations, sentence.notes) == ((("", "Houses <b>came</b>."),), ("elicited",))

    assert (ann.item, ann.line().split()[1]) == (first + 1, "come?-PST?")
    ann.expect("#earlier .sentence").to_contain_text("gel-dicome-PST.Houses <b>came</b>.")
    ann.keys("Control+ArrowRight F3").expect(".concordance .hit").to_have_text("gel-dicome-PST")
    ann.cell(0, row="text").click()
    ann.keys("Control+a").type("kara kuş\nblack cat ")
    assert ann.line() == "black cat come?-PST?"
    ann.keys("⏎").accept()
    ann.keys("Shift+Enter").expect("#finished-title").to_have_text("This is the end of the text")

    events = work.events(lambda event: event["type"] == "close" and event["item"] == first + 2)
    kinds = {"open", "select", "edit", "confirm", "repredict", "undo", "redo", "accept", "panel", "setting"}
    assert {event["type"] for event in events} >= kinds
    steps = [event["data"]["step"] for event in events if event["type"] == "edit"]
    labels = [step["value"] for step in steps if step["type"] == "label"]
    assert labels == ["house", "PL", "big", "come", "PST", "black", "cat"]


def test_the_mouse_alone_and_a_viewer(glossing):
    seed = [glossed("ev-ler", "house-PL"), *[glossed("yaz", gloss) for gloss in ("write", "summer")]]
    work = glossing(seed=seed, sentences=["evler yaz"])
    ann = work.annotator()
    viewer = work.annotator("res", ann.item).type("x y ").keys("Shift+Enter")
    assert viewer.line() == ann.line()

    ann.cell(0).hover()
    ann.page.locator(".agree").first.click()
    ann.idle().page.locator(".tally").get_by_role("button", name="summer 1×").click()
    assert ann.idle().line() == "house-PL summer"
    ann.cell(0, row="morphemes").click(position={"x": 3, "y": 10})
    assert ann.page.evaluate("document.activeElement.selectionStart") == 0
    item = ann.item
    ann.click("Accept")
    assert work.lines(item)[1] == "house-PL summer"


def test_hebrew_runs_right_to_left_and_wraps(glossing):
    ann = glossing(glosses=[glossed("ה-ספר " * 30 + "IKEA", "DEF-book " * 30 + "Ikea")]).annotator()
    boxes = [ann.cell(word, part).bounding_box() for word, part in ((0, 0), (0, 1), (1, 0), (30, 0))]
    assert boxes[0]["x"] > boxes[1]["x"] > boxes[2]["x"] and boxes[3]["y"] > boxes[0]["y"]
    assert ann.keys("←").cursor == "0:1:gloss"
    assert ann.page.locator("#cursor").bounding_box() == pytest.approx(boxes[1], abs=1)
    assert (
        ann.cell(0).locator(".small-caps").evaluate("s => getComputedStyle(s).fontVariantCaps")
        == "all-small-caps"
    )
    assert ann.keys("↑ → →").type("=").line("morphemes").startswith("ה-ס=פר ")


def test_the_concordance_has_each_gloss_under_its_morpheme_from_right_to_left(glossing):
    seed = [glossed("ה-ספר-ים", "DEF-book-PL")]
    ann = glossing(seed=seed, sentences=["הספרים"]).annotator().keys("F3")
    ann.expect(".hit .gloss bdi").to_have_text(["DEF", "book", "PL"])
    forms, glosses = (
        [(box := one.bounding_box())["x"] + box["width"] for one in ann.page.locator(f".hit {row} bdi").all()]
        for row in (".form", ".gloss")
    )
    assert forms == sorted(forms, reverse=True) and glosses == pytest.approx(forms, abs=3)


def test_no_backslash_shows_outside_the_field(glossing):
    seed = [glossed(r"yavaş\-yavaş-ça", r"\<Not.Sure>-ADV")]
    ann = glossing(seed=seed, glosses=[*seed, glossed("ev", r"a\-b-c")]).annotator().keys("Alt+w ↑")
    for keys, shown in (("", ".tally"), ("F3", ".hit"), ("Alt+PageDown", "#earlier .sentence")):
        ann.keys(keys).expect(shown).to_contain_text("yavaş-yavaş-ça")
        assert "\\" not in ann.page.inner_text("#workspace")
    ann.keys("Alt+PageUp").cell(0, row="morphemes").click(position={"x": 2, "y": 10})
    cell = ann.keys("↓").cell(0, row="morphemes")
    cell.click(position={"x": cell.bounding_box()["width"] - 2, "y": 10})
    assert ann.page.evaluate("document.activeElement.selectionStart") == len(r"yavaş\-yavaş")


@pytest.mark.parametrize("theme", ["light", "dark"])
def test_axe_finds_nothing_serious(glossing, open_page, theme):
    work = glossing(seed=demo_seed(30), sentences=["Çocuklar zuk evde .", "Ev büyük ."])
    ann = Glossist(open_page("ann", f"/projects/{work.id}/annotate", color_scheme=theme))

    def check(keys, shown):
        ann.keys(keys).expect(f"{shown} >> nth=0").to_be_visible()
        ann.page.evaluate("document.getAnimations().forEach(animation => animation.finish())")
        assert not ann.violations(), keys

    check("", ".tour")
    ann.click("Skip the tour")
    check("Alt+w ⏎ 'XYZ=A ↓ Escape Escape F3 Home 'p", ".hits a")
    if theme == "light":
        check("Escape Escape F1", ".help")
        ann.keys("Escape Escape Tab").expect("#cell").not_to_be_focused()
