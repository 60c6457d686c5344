"""Glossing with the lexicon's entries and senses."""

from tests.support import lexicon
from tests.support.glosses import declare, glossed, homophones, segmented

from treegloss.glosses.dictionary import LexicalEntry, Sense
from treegloss.glosses.tiers import TIERED
from treegloss.server.lexicon import entries
from treegloss.server.platform import OPERATOR, permissions
from treegloss.tiers.naming import declared


def project(glossing, **arguments):
    work = glossing(seed=[glossed("ev-ler", "house-PL", "n-sfx")] * 2, **arguments)
    declare(work.server.site, work.id, declared("morpheme", "gls-ru"))
    homophones(work.server.site, work.id)
    return work


def stored(work, item):
    return [(m.gloss, m.pos, dict(m.extra)) for m in work.stored(item).morphemes()]


def test_a_sense_fills_what_no_person_gave(glossing):
    work = project(glossing, sentences=["yaz yaz bank kuş"], condition="no-suggest")
    ann = work.annotator()

    def lines():
        return ann.line("gloss"), ann.line("pos"), ann.line("tier")

    assert lines() == ("_ _ _ _",) * 3 and ann.page.inner_text("#origin") == ""
    ann.expect("#choices .sense").to_have_text(["yaz1n", "yaz2v"])
    ann.keys("'write ⏎")
    assert lines() == ("write _ _ _", "v _ _ _", "писать _ _ _") and ann.cursor == "1:0:gloss"
    ann.keys("Control+z")
    assert lines() == ("_ _ _ _",) * 3
    ann.keys("Control+Shift+z Control+Home Control+1")
    assert lines() == ("summer _ _ _", "n _ _ _", "лето _ _ _")

    ann.cell(1, 0, "morpheme:gls-ru").click()
    ann.keys("'моё ↑ 'n ↑ Control+2")
    assert lines() == ("summer write _ _", "n n _ _", "лето моё _ _")
    ann.keys("Alt+ArrowDown Alt+ArrowDown Tab")  # The second of two entries with one gloss and tag.
    assert stored(work, ann.accept()) == [
        ("summer", "n", {"gls-ru": "лето"}),
        ("write", "n", {"gls-ru": "моё"}),
        ("bank", "n", {"gls-ru": "берег", "cf": "bank", "hn": "2"}),
    ]
    assert lexicon.glosses(work.server.site, work.id)["bank2"] == ["bank"]


def test_a_guess_tells_its_source_and_brings_its_sense(glossing):
    named = TIERED.filled(glossed("yaz", "summer", "n"), declared("morpheme", "cf"), {"w0.0": ["yaz"]})
    named = TIERED.filled(named, declared("morpheme", "hn"), {"w0.0": ["1"]})
    work = project(glossing, sentences=[glossed("na-kuş-lar ev")], glosses=[named])
    ann = work.annotator()
    assert (ann.line("gloss"), ann.line("tier")) == ("NEG?-bird?-PL? house?", "не?-птица?-МН? _")
    columns = ann.page.locator("#grid .rows").first.locator(".row-morphemes")
    assert columns.all_text_contents() == ["na-", "kuş", "-lar"]
    ann.expect("#origin").to_have_text("Guessed from the dictionary")
    ann.keys("→").expect(".entries").to_contain_text("An animal that flies.")
    entry = lexicon.ids(work.server.site, work.id)["kuş"]
    assert ann.page.get_attribute(".entries a", "href") == f"/projects/{work.id}/lexicon/entries/{entry}"
    assert ann.violations() == []
    ann.keys("End").cell(1).click()
    ann.expect("#origin").to_have_text("Guessed from the corpus")
    ann.keys("Alt+Shift+T").page.get_by_role("checkbox", name="Gloss (ru)").uncheck()
    assert stored(work, ann.keys("Escape").accept())[:2] == [
        ("NEG", "pfx", {"gls-ru": "не"}),
        ("bird", "n", {"gls-ru": "птица"}),
    ]

    # A file's values stay, until a person asks for those of the sense.
    ann.keys("'write ⏎ ←").expect("#checks").to_contain_text("another entry")
    assert ann.line("pos") == "n"
    ann.click("Link to that entry")
    assert stored(work, ann.accept()) == [("write", "v", {"gls-ru": "писать"})]


def test_senses_that_come_late_fill_in_the_same(glossing):
    work = project(glossing, sentences=["kuşlar ev", "nayaz"], condition="no-suggest")
    ann = work.annotator()
    keyboard = ann.page.keyboard

    def cut(left, line):
        for key in ["ArrowUp", "End", *["ArrowLeft"] * left, "-", "Enter"]:
            keyboard.press(key)
        keyboard.type(line)

    with ann.slow("**/analyse"):
        cut(3, "bird-PL home ")
        assert ann.line("tier") == "_-_ _"
    assert ann.idle().line("tier") == "птица-МН _"
    assert stored(work, ann.keys("Control+z").accept())[:2] == [
        ("bird", "n", {"gls-ru": "птица"}),
        ("PL", "sfx", {"gls-ru": "МН"}),
    ]
    item = ann.item
    with ann.slow("**/analyse"):
        cut(3, "NEG-write")
        keyboard.press("Shift+Enter")
    ann.expect("#workspace").to_have_attribute("data-stage", "finished")
    assert stored(work, item) == [("NEG", "pfx", {"gls-ru": "не"}), ("write", "v", {"gls-ru": "писать"})]


def test_aligning_and_reloading_lose_no_sense(glossing):
    short = segmented("kuş-lar ev")._replace(unaligned=(("gloss", "bird-PL"),))
    work = project(glossing, glosses=[short], condition="no-suggest")
    ann = work.annotator()
    ann.page.get_by_label("Gloss line that does not fit").fill("bird-PL home")
    assert ann.click("Align").line("tier") == "птица-МН _"
    ann.cell(1).click()
    ann.page.route("**/analyse", lambda route: route.abort())
    for key in ["Alt+m", "Control+a", *"na-yaz", "Enter", *"NEG-write "]:
        ann.page.keyboard.press(key)
    assert ann.line("tier") == "птица-МН _-_"
    ann.page.goto("about:blank")
    ann.page.unroute("**/analyse")
    ann.page.go_back()
    ann.expect("#grid").to_contain_text("писать")


def test_a_guessed_segmentation_tells_its_source_and_marks_its_prefix(glossing):
    work = glossing(seed=[glossed("na-gel", "NEG-come")] * 3, sentences=["nagel"])
    ann = work.annotator().keys("↑")
    ann.expect("#origin").to_have_text("Guessed from the corpus")
    ann.expect("#choices .current .label > span").to_have_text(["na-", "gel"])
    view = ann.page.request.get(f"/api/projects/{work.id}/items/{ann.item}").json()["view"]
    assert view["words"][0]["segmentation"]["options"][0]["prefixes"] == [True, False]


def test_a_gloss_that_is_typed_joins_the_sense_that_has_only_an_english_one(glossing):
    work = glossing(sentences=["kaikuxi"], gloss_languages="pt, en", condition="no-suggest")
    access = permissions.enter(work.server.site.db, OPERATOR, work.id)
    with access.write() as session:
        entries.replace(
            session, access, {}, [LexicalEntry("kaikuxi", senses=(Sense((("en", "jaguar"),), "n"),))]
        )
    ann = work.annotator()
    ann.keys("'onça ⏎")
    assert stored(work, ann.accept()) == [("onça", "n", {"gls-en": "jaguar"})]
    assert lexicon.glosses(work.server.site, work.id) == {"kaikuxi": ["onça"]}


def test_a_doubtful_guess_from_the_translation_is_offered_and_not_stored_unseen(glossing):
    sentence = glossed("ev zuk mip")._replace(translations=(("", "house, river, stone, cloud"),))
    work = glossing(seed=[glossed("ev", "house")] * 2, sentences=[sentence])
    ann = work.annotator()
    assert ann.line("gloss") == "house? _ _"
    ann.cell(1).click()
    ann.expect("#choices .label").to_contain_text(["river"])
    ann.expect("#origin").to_have_text("Offered from the translation")
    assert [gloss for gloss, *_ in stored(work, ann.accept())] == ["house", "", ""]
