"""No answer from the server, and no lack of one, takes a key, moves the focus or leaves a panel behind."""

import pytest
from tests.support import action, seed_trees
from tests.support.editor import Editor
from tests.support.glosses import glossed
from tests.support.reviews import add_versions
from tests.support.sounds import recording
from tests.workspace.annotator import tree
from tests.workspace.glossist import Glossist

SEED = [glossed("ev-ler gel-di", "house-PL come-PST")]
SENTENCE = "The teacher bought a new map at the market ."
TREES = [tree("(S (N Anna) (V left))"), tree("(S (N Tom) (V stayed))")]


def test_a_pause_in_a_translation_leaves_the_focus_there(glossing):
    work = glossing(seed=SEED, sentences=["evler geldi"])
    ann = work.annotator()
    ann.page.get_by_label("Translation", exact=True).click()
    assert ann.type(" ab").saved().idle().type(" cd").line() == "house?-PL? come?-PST?"
    assert work.stored(ann.accept()).translations == (("", "ab cd"),)


@pytest.mark.parametrize("reloads", [False, True])
def test_a_cut_is_undone_without_the_server(glossing, reloads):
    work = glossing(sentences=["zuka"])
    ann = work.annotator().keys("↑ ←").type("-\n").saved()
    with (ann.reload() if reloads else ann).unreachable():
        assert ann.keys("Control+z").line("morphemes") == "zuka?"
    assert "-" not in work.lines(ann.accept())[0]


def test_the_bracket_text_never_brings_back_an_older_tree(project):
    ann = project(trees=TREES).annotator()
    area = ann.page.get_by_label("Bracket text")
    with ann.unreachable():
        ann.keys("1 c 'A ⏎ Shift+T").expect("#panel").to_contain_text("needs the server")
        assert area.input_value() == ""
        ann.keys("Escape Escape")
    assert ann.keys("Shift+T Space Escape").brackets() == "(S (A Anna) (V left))"

    with ann.slow("**/analyse") as release:
        for key in ("2", "c", "B", "Enter", "Shift+T", "End", " "):
            ann.page.keyboard.press(key)
        release()
    assert "(B left)" in ann.idle().page.get_by_label("Bracket text").input_value()
    assert ann.keys("Escape").brackets() == "(S (A Anna) (B left))"


def test_bracket_text_that_is_no_tree_yet_outlasts_a_reload(project):
    ann = project(trees=TREES).annotator().keys("Shift+T")
    area = ann.page.get_by_label("Bracket text")
    area.fill(text := area.input_value().replace("(V left)", "(VP (V left)"))
    ann.reload().expect(".sheets mark").to_be_visible()
    assert area.input_value() == text
    ann.keys("]").expect("#toast").to_contain_text("The bracket text has an error")


def test_the_questions_keep_their_keys_and_outlast_an_outage(project):
    ann = project(seed=seed_trees(), sentences=[SENTENCE]).annotator().keys("1 c 'DET ⏎ 2 c 'NOUN ⏎ z")
    with ann.unreachable():
        ann.keys("d").expect(".questions").to_contain_text("cannot be reached")
    ann.expect(".question").to_be_visible()
    ann.word(3).click()
    ann.keys("y").expect(".constraints li").to_have_count(1)
    ann.keys("z").expect(".constraints li").to_have_count(0)
    assert ann.keys("Escape").marked("locked") == ["The"]


def test_keys_that_outrun_a_ranking_or_the_next_tree_do_the_same(project):
    ann = project(seed=seed_trees(), sentences=[SENTENCE] * 2).annotator()
    with ann.slow("**/items/*") as release, ann.slow("**/analyse") as rank:
        ann.page.keyboard.type("]2.4gpp\n")
        release()
        rank()
    assert ("PP", "teacher bought a") in ann.idle().nodes()


def test_listening_or_a_pause_in_mid_word_keeps_the_word(server, glossing, open_page):
    made = glossing(sentences=["ev"] * 2, condition="no-suggest")
    (document,) = made.get("/documents")["documents"]
    made.manager.upload(
        f"/api/projects/{made.id}/documents/{document['id']}/recordings", "a.wav", recording(60)
    )
    add_versions(server.site, made.id, ann=[glossed("ev", "home")], bob=[glossed("ev", "hut")])
    for page in ("annotate", "adjudicate"):
        meg = Glossist(open_page("meg", f"/projects/{made.id}/{page}")).type("h").keys("Alt+l")
        meg.expect("[data-command=play]").to_have_attribute("aria-pressed", "true")
        meg.type("o").keys("Alt+p Alt+p").type("u").click("Listen")
        assert meg.type("se ").line() == "house"


def test_a_reply_appears_and_disturbs_no_writing(server, project):
    work = project(trees=TREES)
    ann = work.annotator().keys("k 'Name? ⏎")
    ann.expect("#canvas").to_be_focused()
    ann.click("Reply").keys("'Orno ← ←")
    path = f"/items/{ann.item}/comments"
    parent = work.get(path)["comments"][0]["id"]
    Editor(work.manager, work.id).call("POST", path, action(parent=parent, text="A name."))
    ann.expect(".comments").to_contain_text("A name.")
    ann.keys("Space ⏎").expect(".reply .text").to_have_text(["A name.", "Or no"])


def test_a_failed_step_back_leaves_the_address_on_the_open_sentence(project):
    ann = project(trees=TREES).annotator().keys("]")
    with ann.unreachable():
        ann.page.go_back()
        ann.expect("#toast").to_contain_text("cannot be reached")
    assert ann.idle().reload().brackets() == "(S (N Tom) (V stayed))"


def test_a_click_on_accept_drops_nothing_that_is_typed_in_a_prompt(project):
    work = project(trees=TREES)
    ann = work.annotator().keys("1 l 'anna")
    ann.page.click("[data-command=accept]")
    ann.expect("#toast").to_contain_text("Finish your choice")
    assert work.stored(ann.keys("⏎").accept()).tokens[0].lemma.endswith("anna")


def test_a_transcription_that_a_click_enters_stays_with_its_sentence(glossing):
    ann = glossing(sentences=["ev", "okul"]).annotator()
    sent = []
    ann.page.on(
        "request", lambda request: "transcribe" in (request.post_data or "") and sent.append(request.url)
    )
    ann.page.get_by_label("Transcription").fill("evler geldi")
    with ann.slow("**/analyse") as release:
        ann.page.click("[data-command=after]")
        release()
    assert ann.idle().line("text") == "okul"
    assert len([url for url in sent if url.endswith("/analyse")]) == 1
    assert ann.click("Previous sentence of the text").line("text") == "evler geldi"
