"""Tiers as lines of the glossing workspace."""

from tests.support.glosses import declare, glossed

from treegloss.glosses.tiers import TIERED
from treegloss.tiers.declaration import Tier

WORD_GLOSS = Tier("word", "word gloss", "Word gloss", is_shown=True, follows="gloss")
HEBREW = Tier("morpheme", 'gloss: "he"', "Hebrew", "he", is_shown=True, follows="gloss")
SOURCE = Tier("word", "source", "Source", values=("native", "Arabic loan"))
SPEAKER = Tier("sentence", "speaker", "Speaker", is_metadata=True)
GENRE = Tier("sentence", "genre", "Genre", values=("story", "song"), is_shown=True)
TITLE = Tier("text", "title", "Title", is_shown=True, is_metadata=True)


def values(sentence):
    return {(cell.name, cell.ref): cell.value for cell in TIERED.cells(sentence)}


def test_tiers_are_edited_ordered_and_hidden(glossing):
    given = glossed("ev-ler kitap", "house-PL book")._replace(
        translations=(("en", "Houses."), ("ru", "Дома.")), meta=(("speaker", "A"),)
    )
    work = glossing(glosses=[given])
    declare(work.server.site, work.id, WORD_GLOSS, HEBREW, SOURCE, SPEAKER, GENRE)
    ann = work.annotator()
    titles = ann.expect("#row-titles span")
    titles.to_have_text(["Word", "Morphemes", "Gloss", "Hebrew", "Word gloss"])

    ann.keys("↓ 'בית ⏎ 'x-y ↓ 'the~houses ⏎ 'gone ⏎ Control+z")
    hebrew = ann.page.locator("#grid .cell[lang=he]:dir(rtl)")
    assert hebrew.all_text_contents() == ["בית"] and ann.cursor == "1:0:gloss"

    ann.keys("Alt+Shift+T")
    ann.page.get_by_role("checkbox", name="Translation (ru)").uncheck()
    ann.page.get_by_role("checkbox", name="Source").check()
    assert ann.violations() == []
    ann.keys("Shift+ArrowUp Shift+ArrowUp Shift+ArrowUp Escape")
    ann.cell(1, 0, "word:source").click()
    ann.keys("'Greek ⏎").expect("#toast").to_contain_text("“Greek” is not in the list of Source")
    ann.keys("Escape 'a ⏎ Alt+T '~Books. ⏎")
    ann.page.get_by_label("Genre").select_option("song")
    ann.click("Speaker").keys("Backspace ⏎").saved().reload()
    titles.to_have_text(["Word", "Morphemes", "Gloss", "Source", "Hebrew", "Word gloss"])
    ann.expect("#lines .title").to_have_text(["Translation (en)", "Speaker", "Genre"])

    ann.page.get_by_label("Translation (en)").hover()
    ann.click("Language").keys("'en-GB ⏎ ⏎")
    assert ann.violations() == []
    assert values(work.stored(item := ann.accept())) == {
        ("translation-en-GB", ""): "Houses. Books.",
        ("translation-ru", ""): "Дома.",
        ("genre", ""): "song",
        ("word gloss", "w0"): "the houses",
        (HEBREW.name, "w0.0"): "בית",
        (HEBREW.name, "w0.1"): "x-y",
        ("source", "w1"): "Arabic loan",
    }
    log = work.events(lambda event: event["type"] == "accept")
    steps = [event["data"]["step"] for event in log if event["type"] == "edit"]
    assert {"type": "tier", "word": 1, "part": 0, "row": "word:source", "value": "Arabic loan"} in steps
    assert work.get(f"/items/{item}/replay")["steps"][-1]["type"] in ("accept", "close")


def test_suggested_values_are_taken_if_seen_and_stale_ones_stay_marked(glossing):
    known = TIERED.filled(glossed("ev okul yol", "house school road"), HEBREW, {"w0.0": ["בית"]})
    known = TIERED.filled(known, WORD_GLOSS, {"w0": ["a house"], "w1": ["a school"], "w2": ["a road"]})
    work = glossing(seed=[known] * 2, sentences=["ev okul yol ev", "ev"])
    declare(work.server.site, work.id, WORD_GLOSS, HEBREW._replace(is_shown=False))
    ann = work.annotator()

    def line():
        cells = ann.page.locator(".rows > .row-tier > .cell")
        return cells.evaluate_all("cells => cells.map(cell => `${cell.classList[1]} ${cell.textContent}`)")

    assert line() == ["guess a house", "guess a school", "guess a road", "guess a house"]
    ann.keys("⏎ ⏎ ↓ Backspace Control+Home 'home ⏎ 'class ⏎")
    assert line() == ["stale a house", "stale a school", "blank ", "guess a house"]
    ann.keys("Home Tab").expect("#checks").to_contain_text("The gloss has changed")
    assert ann.click("Keep it").cursor == "1:0:word:word gloss"
    item = ann.accept()
    ann.expect("#toast").to_contain_text("1 value still stale")
    assert {ref: value for (_, ref), value in values(work.stored(item)).items()} == {
        "w0": "a house",
        "w1": "a school",
        "w3": "a house",
    }
    ann.visit(item)
    assert line() == ["confirmed a house", "stale a school", "blank ", "confirmed a house"]
    ann.keys("→ → ↓ Alt+u ←").page.keyboard.insert_text("a class\tone way\tx\ty")
    ann.expect("#toast").to_contain_text("no cell left for “y”")
    assert ann.keys("Control+z") and line()[1:3] == ["stale a school", "guess a road"]


def test_a_pasted_row_may_have_columns_for_the_punctuation(glossing):
    work = glossing(sentences=["ev , okul yol ."])
    declare(work.server.site, work.id, WORD_GLOSS)
    ann = work.annotator()
    rows = {"a\t,\tb\tc\t.": "abc", "d\t\te\tf": "def", "g\th\ti": "ghi", "j\t\tk": "jk"}
    for row, expected in rows.items():
        ann.keys("Control+Home ↓").page.keyboard.insert_text(row)
        ann.idle().expect(".rows > .row-tier > .cell:not(.blank)").to_have_text(list(expected))


def test_what_is_typed_in_a_tier_during_an_accept_goes_to_the_sentence_on_the_screen(glossing):
    given = glossed("ev", "house")._replace(notes=("one", "two"), meta=(("title", "Old"),))
    work = glossing(glosses=[given] * 2)
    declare(work.server.site, work.id, WORD_GLOSS, TITLE)
    meg = work.annotator("meg")
    first = meg.item
    meg.write_during_accept(meg.cell(0, 0, "word:word gloss"), "a house\n")
    meg.page.get_by_label("Title", exact=True).dblclick()
    meg.keys("'er ⏎").expect("#toast").to_contain_text("all sentences of the text")
    assert meg.accept() == first
    meg.write_during_accept(meg.page.locator("#lines .note").last, " more\n")  # No sentence follows this one.
    stored = work.stored(first), work.stored(meg.accept())
    assert values(stored[0])["word gloss", "w0"] == "a house"
    assert [one.notes for one in stored] == [("one", "two"), ("one", "two more")]
    assert [values(one)["title", ""] for one in stored] == ["Older"] * 2
