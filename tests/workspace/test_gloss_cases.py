"""Scenarios that broke other glossing tools, at the page."""

from tests.support.glosses import glossed, segmented

from treegloss.glosses.sentence import Sentence

SEED = [
    glossed("ev-ler gel-di", "house-PL come-PST"),
    glossed("ta-mik ev", "see-1SG house"),
    glossed("kal", "stay"),
    glossed("kAl", "stone"),
]
CLIPBOARD = """async () => {
    const [item] = await navigator.clipboard.read();
    const texts = item.types.map(async type => [type, await (await item.getType(type)).text()]);
    return Object.fromEntries(await Promise.all(texts));
}"""


def test_guesses_are_marked_or_left_out(glossing):
    work = glossing(seed=SEED * 3, sentences=["evler geldi kal"])
    ann = work.annotator(permissions=["clipboard-read"])
    assert ann.keys("⏎").line() == "house-PL come?-PST? stay?"
    looks = "cell => ['color', 'backgroundColor', 'textDecorationLine'].map(n => getComputedStyle(cell)[n])"
    assert all(a != b for a, b in zip(*(ann.cell(n).evaluate(looks) for n in (0, 2)), strict=True))

    for format, sign in (("gb4e", r"\gll"), ("expex", r"\begingl"), ("plain", "\t"), ("word", "<table")):
        ann.keys(f"Alt+c '{format} ⏎").expect("#toast").to_contain_text("still a guess")
        copied = ann.page.evaluate(CLIPBOARD)["text/html" if format == "word" else "text/plain"]
        assert sign in copied and "stay?" in copied and "house?" not in copied
        ann.keys("Control+z ⏎").expect("#toast").to_be_empty()

    item = ann.item
    ann.keys("Alt+Enter").expect("#finished-title").to_have_text("No sentence is waiting for you")
    assert work.lines(item) == ("ev-ler  ", "house-PL *** ***")


def test_case_matters_but_a_capital_gets_a_suggestion(glossing):
    assert glossing(seed=SEED, sentences=["Kal kAl kal"]).annotator().line() == "stay? stone? stay?"


def test_resegmenting_keeps_the_first_gloss_and_other_occurrences(glossing):
    work = glossing(sentences=[segmented("ta-mik ta-mik")], condition="no-suggest")
    ann = work.annotator().type("go-1SG go-1SG ").keys("Home ↑ ←").type("-")
    assert ann.line("morphemes") == "ta-mi-k ta-mik", "the grid follows the hyphen at once"
    assert ann.keys("Escape").line() == "go-1SG go-1SG"
    ann.keys("Control+a").type("tamik").keys("← ← ←").type("-").keys("→ →").type("-\n")
    assert ann.line() == "go-_-_ go-1SG"
    assert ann.keys("Control+z").line() == "go-1SG go-1SG"
    ann.keys("Control+Shift+z Home").type("-PST-2 ")
    assert work.lines(ann.accept()) == ("ta-mi-k ta-mik", "go-PST-2 go-1SG")


def test_a_new_word_is_offered_the_second_time(glossing):
    ann = glossing(sentences=["zuk ev zuk"]).annotator().type("dog ")
    assert ann.line().split()[::2] == ["dog", "dog?"]


def test_lines_that_do_not_fit_are_shown_and_can_be_mended(glossing):
    short = segmented("a b c-d e")._replace(unaligned=(("gloss", "one two three-PL"),))
    work = glossing(glosses=[short, Sentence.plain((), "Only a translation.")], condition="no-suggest")
    ann = work.annotator()
    ann.expect(".problems").to_contain_text("3 items for 4 words")
    assert ann.line() == "_ _ _-_ _"
    loose = ann.page.get_by_label("Gloss line that does not fit")
    loose.press("Enter")
    ann.expect(".toast.refusal").to_be_visible()
    loose.fill("one two three-PL four")
    assert ann.click("Align").line() == "one two three-PL four"
    assert work.stored(ann.accept()).unaligned == ()

    ann.expect(".problems").to_contain_text("no text")
    assert ann.page.get_by_label("Translation", exact=True).input_value() == "Only a translation."
    ann.keys("Alt+e").type("zuk a\ndog ")
    sentence = work.stored(ann.accept())
    assert (sentence.words[0].morphemes[0].gloss, sentence.translations[0][1]) == (
        "dog",
        "Only a translation.",
    )


def test_boundaries_survive_and_are_checked(glossing):
    work = glossing(sentences=["susulat sumulat ab ka vis-a kitab"], condition="no-suggest")
    ann = work.annotator()
    words = ["su~sulat", "s<um>ulat", "a=b", "ka-∅", r"vis\-a"]
    glosses = ["IPFV~write", "<AV>write", "one~Q", "you-2DU>3SG", r"face\-on"]
    for word, gloss in zip(words, glosses, strict=True):
        ann.keys("↑ Control+a").type(f"{word} {gloss} ")
    ann.type("book-PL ").expect("#panel").to_contain_text("“book-PL” has 2 parts, but “kitab” has 1 morpheme")
    ann.keys("← ↑ ← ←").type("-\n")

    ann.cell(2, 1).click()
    ann.expect("#checks").to_contain_text("“b” is joined by =, but its gloss by ~")
    ann.click("Mend the gloss").expect(".faulty").to_have_count(0)
    ann.cell(1, 1).click()
    ann.expect("#checks").to_contain_text("AV is not in the list")
    ann.keys("Alt+a").type("actor voice\n").expect(".unlisted").to_have_count(0)
    ann.expect("#panel").to_contain_text("actor voice")
    assert work.lines(ann.accept()) == (
        r"su~sulat s<um>ulat a=b ka-∅ vis\-a kit-ab",
        r"IPFV~write <AV>write one=Q you-2DU>3SG face\-on book-PL",
    )


def test_composed_letters_and_input_methods(glossing):
    work = glossing(seed=[glossed("m\u00e1", "hand")], sentences=["ma\u0301 zuk ev"], condition="no-suggest")
    ann = work.annotator()
    page, item = ann.page, ann.item
    assert ann.choices() == ["hand"]
    browser = page.context.new_cdp_session(page)

    def compose(text):
        browser.send("Input.imeSetComposition", {"text": text, "selectionStart": 1, "selectionEnd": 1})

    with ann.slow("**/analyse") as release:
        page.keyboard.type("h ")
        compose("いぬ -")
        release()
        for shift in (0, 8):
            key = {"type": "rawKeyDown", "key": "Enter", "windowsVirtualKeyCode": 13, "modifiers": shift}
            browser.send("Input.dispatchKeyEvent", key)
    assert (ann.idle().item, ann.cursor, ann.line()) == (item, "1:0:gloss", "hand _ _")
    assert page.input_value("#cell") == "いぬ -"
    browser.send("Input.insertText", {"text": "犬"})
    page.dispatch_event("#cell", "keydown", {"key": "Enter", "keyCode": 229})
    assert ann.cursor == "1:0:gloss", "Safari reports the Enter that ends a composition after it"
    assert ann.keys("⏎").line() == "hand 犬 _"
    ann.accept()
    assert work.get("/glosses/concordance?form=m%C3%A1")["total"] == 2
