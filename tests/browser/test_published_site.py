"""A published site, opened from disk."""

import io
import zipfile
from contextlib import nullcontext

import pytest
from playwright.sync_api import expect
from tests.support.sounds import recording

from treegloss.formats import GLOSSES, Output, format_for
from treegloss.formats.printed.publication import About, Clip, Recording, placed
from treegloss.glosses.notation import parse, with_labels
from treegloss.glosses.sentence import Sentence, Word


def glossed(text, segmented, gloss, translation):
    word = with_labels(Word(segmented.replace("-", ""), parse(segmented)), gloss)
    return placed(Sentence((word,) * 12, (("", translation),)), text, text)


@pytest.mark.parametrize("name", ["site.html.zip", "page.html"])
def test_a_reader_searches_listens_and_looks_up_with_no_network(browser, tmp_path, name):
    sentences = [glossed("One", "ev-ler", "house-PL", f"houses {n}") for n in range(3)]
    sentences += [glossed("Two", "köy-ler", "village-PL", "<i>villages</i>")]
    clip = Clip(Recording("a", lambda: nullcontext(io.BytesIO(recording(1)))), 0, 0.2)
    with Output(sentences, format_for(name, kind=GLOSSES), about=About(sound=lambda *_: clip)) as output:
        (start := tmp_path / name).write_bytes(b"".join(output.chunks()))
    if name.endswith(".zip"):
        with zipfile.ZipFile(start) as archive:
            archive.extractall(tmp_path)
        start = tmp_path / "index.html"
    with browser.new_context(offline=True, viewport={"width": 360, "height": 640}) as context:
        page, errors = context.new_page(), []
        page.on("pageerror", errors.append)
        page.add_init_script(
            "const { play } = Audio.prototype;"
            "Audio.prototype.play = function () { return (window.played = play.call(this)); };"
        )
        page.goto(start.as_uri())
        page.locator(".contents input").fill("KOY")
        page.keyboard.press("Enter")
        expect(page.get_by_role("status")).to_have_text("1 entry and 1 sentence")
        expect(page.locator("mark").first).to_have_text("köy")
        page.locator("#search").get_by_label("Search for").fill("village")
        expect(page.locator("mark").first).to_have_text("village")
        page.locator("#hits").get_by_text("<i>villages</i>").click()
        sentence = page.locator("article:target")
        expect(sentence).to_contain_text("village-PL")
        page.wait_for_load_state()
        assert page.evaluate("document.documentElement.scrollWidth") == 360
        sentence.get_by_label("Play sentence 1").click()
        page.evaluate("played")
        page.get_by_label("Gloss", exact=True).uncheck()
        expect(sentence.locator(".gloss").first).to_be_hidden()
        sentence.get_by_role("link", name="ler", exact=True).first.click()
        page.locator(".entry:target").get_by_text("All 4 sentences").click()
        page.locator("#hits").get_by_text("houses 2").click()
        expect(sentence).to_contain_text("houses 2")
        expect(sentence.locator(".gloss").first).to_be_hidden()
        assert errors == []
