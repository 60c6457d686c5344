"""Writing, arranging and transcribing a text in a browser."""

import io

from playwright.sync_api import expect
from tests.support.sounds import recording, segmented

from treegloss.server.corpus import sound
from treegloss.server.platform import OPERATOR, permissions
from treegloss.server.transfer import imports


def test_a_story_is_pasted_and_arranged_and_a_recording_transcribed(server, open_page):
    project = server.make_glossing()
    access = permissions.enter(server.site.db, OPERATOR, project)
    loaded = imports.load(access, server.site.cache, io.BytesIO(segmented("", "")), "talk.eaf", "sentences")
    sound.attach(access, loaded["documents"][0], io.BytesIO(recording(3)), "talk.wav")
    page = open_page("meg", f"/projects/{project}/texts/new")
    page.get_by_label("Title").fill("The cat")
    page.get_by_label("Text", exact=True).fill("Kedi geldi uyudu. Sonra gitti.")
    expect(page.locator("#preview li")).to_have_text(["Kedigeldiuyudu.", "Sonragitti."])
    page.get_by_role("button", name="Make the text").click()
    page.get_by_label("Arrange sentence 1").click()
    page.get_by_label("Before uyudu").check()
    page.get_by_role("button", name="Split").click()
    page.get_by_label("Arrange sentence 2").click()
    page.get_by_role("button", name="Delete it").click()
    expect(page.locator(".words")).to_have_text(["Kedi geldi", "Sonra gitti."])
    page.get_by_role("button", name="Bring back").click()
    expect(page.locator(".words")).to_have_text(["Kedi geldi", "uyudu.", "Sonra gitti."])

    page.get_by_role("link", name="Texts").click()
    page.get_by_role("link", name="Transcribe").click()
    page.get_by_label("Speed").select_option("75% speed")
    page.locator("#sound").evaluate(
        "(audio) => audio.addEventListener('seeked', () => (audio.title += audio.currentTime.toFixed()))"
    )
    page.get_by_label("Segment at 0:00.0", exact=True).fill("ev yandı")
    expect(page.get_by_text("Not saved yet")).to_be_visible()
    page.keyboard.press("Enter")
    expect(page.get_by_text("Saved", exact=True)).to_be_visible()
    expect(page.locator("#sound[title*='11']")).to_have_js_property("playbackRate", 0.75)
