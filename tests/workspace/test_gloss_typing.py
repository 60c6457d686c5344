"""Suggestions under both conditions, and typing that outruns the server."""

import pytest
from tests.support.glosses import glossed, segmented

from treegloss.glosses.sentence import Sentence, Word

SEED = [
    *[glossed("yaz-dı", "write-PST")] * 5,
    *[glossed("yaz", "summer")] * 2,
    glossed("keçi-ler", "goat-PL"),
    glossed("ev-ler gel-di", "house-PL come-PST"),
]


def test_suggest_fills_in_and_lists_the_close_rivals(glossing):
    seed = [glossed("yaz", gloss) for gloss in ["write"] * 5 + ["summer"] * 4 + ["spread"]]
    work = glossing(seed=[*seed, *SEED[-2:]], sentences=["evler yaz geldi yaz"], model="unigram")
    ann = work.annotator()
    assert ann.line() == "house?-PL? write? come?-PST? write?"
    assert (ann.keys("Tab").cursor, ann.choices()) == ("1:0:gloss", ["write", "summer"])
    assert ann.keys("↓ ↓").choices() == ["write", "summer", "spread"]
    assert ann.keys("Tab").cursor == "3:0:gloss"
    ann.page.get_by_role("option", name="summer").click()
    assert ann.idle().line() == "house?-PL? spread come?-PST? summer"
    item = ann.item
    ann.keys("⏎").expect("#finished-title").to_be_visible()
    assert work.lines(item)[1] == "house-PL spread come-PST summer"


def test_no_suggest_fills_nothing_and_lists_by_frequency(glossing):
    work = glossing(seed=SEED, sentences=[segmented("yaz-dı yaz zuk git ev")], condition="no-suggest")
    ann = work.annotator()
    assert (ann.line(), ann.choices()) == ("_-_ _ _ _ _", ["write", "summer"])
    assert "%" not in ann.page.inner_text("#workspace")
    ann.keys("Control+1 ↓ ⏎").type("S go")
    ann.expect("#choices").to_contain_text("goat")
    ann.keys("↓ ⏎").type("go ho").keys("Delete ⏎")
    assert ann.line() == "write-PST summer goat go ho", "only a morpheme's own labels complete by themselves"


def test_a_late_answer_moves_nothing_under_the_hand(glossing):
    ann = glossing(seed=SEED, sentences=[segmented("zuk zuk ev zuk-ler zuk")]).annotator()
    page, long = ann.page, "a.rather.long.gloss"
    before = ann.line().split()
    ann.keys("→")
    with ann.slow("**/analyse") as release:
        page.keyboard.type(f"{long} house ca")
        places = page.locator("#cursor").bounding_box(), ann.cell(3, 1).bounding_box()
        release()
    assert ann.idle().line().split() == [f"{long}?", long, "house", before[3], f"{long}?"]
    assert (page.locator("#cursor").bounding_box(), ann.cell(3, 1).bounding_box()) == places
    assert ann.type("t ").line().split()[3] == "cat-PL"
    assert (
        ann.keys("Home Control+ArrowRight")
        .cell(0)
        .evaluate("c => c.scrollWidth <= c.closest('.word').clientWidth")
    )


def test_keys_wait_for_the_next_sentence(glossing):
    work = glossing(sentences=["a b", "cd e", "f", "g"], condition="no-suggest")
    ann = work.annotator()
    keyboard, first = ann.page.keyboard, ann.item
    with ann.slow("**/accept") as release:
        keyboard.type("one two")
        for key in ("Shift+Enter", "Shift+Enter", "ArrowUp", "ArrowLeft"):
            keyboard.press(key)
        keyboard.type("- three-PL fo")
        release()
    assert ann.idle().type("ur\n\n").type("five\n").line() == "five"
    assert [work.lines(first + n) for n in (0, 1)] == [("a b", "one two"), ("c-d e", "three-PL four")]

    with ann.slow("**/accept"):
        keyboard.press("Shift+Enter")
        keyboard.type("six ")
        ann.page.context.set_offline(True)
    ann.expect("#toast").to_contain_text("“six” was not entered")
    assert ann.idle().line() == "five"


def test_a_pasted_line_and_a_blank(glossing):
    seed = [glossed("yaz-dı", "write-PST", "v-sfx")] * 3 + [glossed("yaz", "summer", "n")] * 2
    work = glossing(seed=seed, sentences=[segmented("yaz-dı yaz yaz")])
    ann = work.annotator()
    ann.page.keyboard.insert_text("summer-COP write write extra")
    ann.idle().expect("#toast").to_contain_text("no word left for “extra”")
    assert ann.line() == "summer-COP write write"
    assert ann.keys("← Backspace ⏎").line().endswith(" _"), "an emptied cell takes no guess"
    assert ann.keys("End ← Alt+u").line().endswith("?")


@pytest.mark.parametrize("how", ["type", "insert_text"])
def test_a_line_stays_in_step_with_words_that_are_not_cut_and_with_punctuation(glossing, how):
    work = glossing(sentences=["adamlar , okula gitti ."])
    ann = work.annotator()
    getattr(ann.page.keyboard, how)("man-PL , school-DAT go-PST . ")
    assert ann.idle().line("morphemes") == "adamlar okula gitti"
    assert work.lines(ann.accept()) == ("adamlar  okula gitti ", "man-PL , school-DAT go-PST .")


def test_a_space_goes_on_along_the_line_and_a_pasted_word_is_whole(glossing):
    seed = [glossed("ev-ler", "house-PL", "n-sfx")]
    first, last = segmented("ku-di zu-ler").words
    sentence = Sentence((first, Word(",", punctuation=True), last))
    ann = glossing(seed=seed, sentences=[sentence], condition="no-suggest").annotator()
    assert ann.type("go-PST cat-PL ").line() == "go-PST cat-PL"
    ann.cell(0, row="pos").click()
    assert (ann.type("v-sfx n-sfx ").line("pos"), ann.line()) == ("v-sfx n-sfx", "go-PST cat-PL")
    ann.keys("Home").page.keyboard.insert_text(" come-PRS, cats")
    assert ann.idle().line() == "come-PRS cats"


def test_enter_stops_at_the_tag_of_a_new_gloss(glossing):
    seed = [glossed("yaz-dı", "write-PST", "v-sfx")] * 3 + [glossed("yaz", "summer", "n")] * 2
    ann = glossing(seed=seed, sentences=[segmented("yaz-dı yaz-dı ev")]).annotator()
    assert ann.type("summer\n").cursor == "1:0:gloss"
    assert ann.line("pos").startswith("n-sfx"), "the tag is that of the noun's sense"
    assert ann.type("draw\n").cursor == "1:0:pos"


def test_plain_tagging_has_no_morphemes(glossing):
    work = glossing(sentences=["x-ray works"], labels="pos")
    ann = work.annotator().type("N-SG V ")
    ann.expect("#row-titles span").to_have_text(["Word", "POS"])
    assert [(m.form, m.pos) for m in work.stored(ann.accept()).morphemes()] == [
        ("x-ray", "N-SG"),
        ("works", "V"),
    ]


@pytest.mark.parametrize("clicks", [False, True])
def test_after_a_failed_accept_the_translation_goes_on(glossing, clicks):
    work = glossing(seed=[glossed("ev", "house")], sentences=["ev"])
    ann = work.annotator()
    ann.page.get_by_label("Translation", exact=True).click()
    with ann.type("The").unreachable():
        ann.page.click("[data-command=accept]") if clicks else ann.page.keyboard.press("Shift+Enter")
        ann.expect("#toast").to_contain_text("cannot be reached")
    stored = work.stored(ann.idle().type(" old house").accept())
    assert stored.translations == (("", "The old house"),) and stored.words[0].morphemes[0].gloss == "house"


@pytest.mark.parametrize(
    ("place", "lines"),
    [("#lines .translation", ("ev", "house", "A home")), ("#grid .rows", ("okul", "_", ""))],
)
def test_keys_after_a_click_on_a_waiting_page_do_not_go_to_the_next_sentence(glossing, place, lines):
    ann = glossing(sentences=["ev", "okul"], condition="no-suggest").annotator().type("house")
    with ann.slow("**/accept") as release:
        ann.page.keyboard.press("Shift+Enter")
        ann.page.locator(place).first.click(force=True)
        ann.page.keyboard.type("A home")
        release()
    translation = ann.idle().page.get_by_label("Translation", exact=True).input_value()
    assert (ann.line("text"), ann.line(), translation) == lines


def test_one_undo_takes_back_a_pasted_line(glossing):
    ann = glossing(sentences=["ev okul geldi"], condition="no-suggest").annotator()
    ann.page.keyboard.insert_text("house school came")
    assert ann.idle().line() == "house school came" and ann.keys("Control+z").line() == "_ _ _"


def test_a_typed_line_confirms_no_uncertain_morpheme_that_it_leaves_out(glossing):
    seed = [glossed("ev-e", gloss) for gloss in ("house-DAT", "house-LOC", "house-ALL")]
    ann = glossing(seed=seed, sentences=["eve eve"]).annotator()
    assert ann.cell(0, 1).evaluate("cell => cell.matches('.doubt')")
    assert ann.type("home ").line().split()[0].endswith("?") and ann.cursor.startswith("1:")
