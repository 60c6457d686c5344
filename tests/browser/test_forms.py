"""Forms that are refused, sent twice, reloaded or sent without a server, and what their confirmations say."""

import json

from playwright.sync_api import expect
from tests.browser.test_pages import press
from tests.support import browsers, seed_trees, wait_for
from tests.support.editor import Editor

from treegloss.server.accounts import accounts, api_tokens
from treegloss.server.lexicon import abbreviations, word_list
from treegloss.server.platform import permissions
from treegloss.server.platform.permissions import OPERATOR
from treegloss.server.projects import invitations, members, projects


def file(name, text):
    return {"name": name, "mimeType": "text/plain", "buffer": text.encode()}


def asked(page, button, answer):
    """What the browser asks when a button is pressed."""
    questions = []

    def reply(dialog):
        questions.append(dialog.message)
        dialog.accept() if answer else dialog.dismiss()

    page.once("dialog", reply)
    press(page, button)
    wait_for(lambda: page.wait_for_timeout(1) or questions)
    return questions[0]


def test_a_reload_or_a_double_click_makes_no_second_link_or_token(server, open_page):
    project = server.make_project()
    access = permissions.enter(server.site.db, OPERATOR, project)
    page = open_page("meg", f"/projects/{project}/members")
    page.get_by_role("button", name="Make invitation link").dblclick()
    expect(page.get_by_label("Send this link")).to_be_visible()
    page.reload()
    assert len(invitations.usable(access)) == 1

    page.get_by_role("row", name="bob").get_by_role("button", name="Password link").click()
    token = page.get_by_label("Send this link").input_value().rpartition("/")[2]
    page.reload()
    assert accounts.link_owner(server.site.db, token).name == "bob"

    page.goto("/tokens")
    held = []
    page.route("**/tokens", lambda route: held.append(route), times=1)
    page.get_by_label("What is the new token for?").fill("twice")
    for _ in range(3):
        page.keyboard.press("Enter")
    wait_for(lambda: page.wait_for_timeout(1) or held)
    held[0].continue_()
    expect(page.get_by_label("Copy your new token")).to_be_visible()
    page.reload()
    made = api_tokens.listed(server.site.db, accounts.named(server.site.db, "meg"))
    assert [token.name for token in made].count("twice") == 1


def test_the_second_click_of_a_double_click_does_nothing_on_the_next_page(server, open_page):
    user = accounts.create(server.site.db, OPERATOR, "clicked twice", None)
    page = open_page("admin", "/accounts")
    row = page.get_by_role("row", name=user.name)
    row.get_by_role("button", name="Make admin").click()
    row.get_by_role("button", name="Remove admin").hover()
    page.wait_for_load_state()
    posts = []
    page.on("request", lambda request: request.method == "POST" and posts.append(request.url))
    page.mouse.down(click_count=2)
    page.mouse.up(click_count=2)
    page.reload()
    assert not posts and accounts.named(server.site.db, user.name).is_admin
    expect(page.get_by_role("link", name="Erase…")).to_have_count(len(accounts.everyone(server.site.db)) - 1)


def test_a_form_keeps_what_was_typed_through_a_refusal_an_outage_and_a_new_sign_in(server, open_page):
    project, other = (
        server.make_project(),
        permissions.enter(server.site.db, OPERATOR, server.make_project()).project,
    )
    page = open_page("meg", f"/projects/{project}/settings")
    page.get_by_label("Name", exact=True).fill(other.name)
    page.get_by_label("Description").fill("Two\nlines")
    page.get_by_label("Head rules").set_input_files(file("np.rules", "NP right N"))
    press(page, "Save settings")
    expect(page.get_by_role("alert")).to_contain_text("already a project")

    page.get_by_label("Name", exact=True).fill("Typed once")
    page.context.set_offline(True)
    press(page, "Save settings")
    expect(page.get_by_role("alert")).to_contain_text("did not answer")
    page.context.set_offline(False)
    page.context.clear_cookies()
    press(page, "Save settings")
    expect(page.get_by_role("alert")).to_contain_text("signed out")
    browsers.sign_in(page.context, server, "admin")
    press(page, "Save settings")
    expect(page.get_by_role("alert")).to_contain_text("now signed in as admin")
    browsers.sign_in(page.context, server, "meg")
    press(page, "Save settings")
    expect(page.get_by_role("status")).to_have_text("Saved the settings.")
    saved = projects.named(server.site.db, "Typed once").project
    assert (saved.description.split(), saved.settings["head_rules"]["name"]) == (["Two", "lines"], "np.rules")


def test_an_abbreviation_keeps_its_meaning_and_a_refused_one_saves_nothing(server, open_page):
    project = server.make_glossing()
    page = open_page("meg", f"/projects/{project}/abbreviations")

    def meanings():
        found = abbreviations.listed(permissions.enter(server.site.db, OPERATOR, project), server.site.models)
        return found["PST"], found["PL"]

    page.get_by_label("New abbreviation", exact=True).fill("PST")
    press(page, "Save the list")
    expect(page.get_by_role("status")).to_have_text("Saved the list.")
    assert meanings() == ("past", "plural")

    page.get_by_label("Meaning of PL", exact=True).fill("many")
    page.get_by_label("New abbreviation", exact=True).fill("past tense")
    press(page, "Save the list")
    expect(page.get_by_role("alert")).to_contain_text("is no abbreviation")
    expect(page.get_by_text("Saved the list")).to_have_count(0)
    assert meanings() == ("past", "plural")

    page.get_by_label("New abbreviation", exact=True).fill("PST")
    page.get_by_label("Meaning of the new abbreviation").fill("preterite")
    assert "“past”" in asked(page, "Save the list", True)
    expect(page.get_by_role("status")).to_have_text("Saved the list.")
    assert meanings() == ("preterite", "many")


def test_replacing_a_word_list_or_a_scheme_says_what_goes(server, open_page):
    project = server.make_glossing()
    access = permissions.enter(server.site.db, OPERATOR, project)
    page = open_page("meg", f"/projects/{project}/lexicon/word-list")
    for rows, size in (("ev,house,also home\nat,horse,\nsu,water,", 3), ("ev,house,\ngöz,eye,", 4)):
        page.get_by_label("Dictionary or word list").set_input_files(
            file("a.csv", f"form,gloss,note\n{rows}\n")
        )
        press(page, "Import")
        expect(page.get_by_role("heading", name=f"has {size} entries")).to_be_visible()
    page.get_by_label("Dictionary or word list").set_input_files(file("b.csv", "form,gloss\nev,house\n"))
    page.get_by_label("Replace them by").check()
    assert "loses 3 senses and 1 note" in asked(page, "Import", False)
    assert len(word_list.lines(access)) == 4
    expect(page.locator("[aria-busy]")).to_have_count(0)
    asked(page, "Import", True)
    expect(page.get_by_role("heading", name="has 1 entry")).to_be_visible()

    project = server.make_project()
    page.goto(f"/projects/{project}/scheme")
    first = {"categories": [{"label": "NP", "description": "A noun phrase"}, {"label": "VP"}, {"label": "S"}]}
    for scheme, loss in (
        (first, "loses nothing"),
        ({"categories": [{"label": "NP"}]}, "2 labels and 1 desc"),
    ):
        page.locator("#file").set_input_files(file(f"{loss}.json", json.dumps(scheme)))
        assert loss in asked(page, "Upload", True)
        expect(page.get_by_role("status")).to_contain_text(loss)
    assert "loses 1 label" in asked(page, "Follow the trees again", False)


def test_settings_from_an_old_tab_undo_nobodys_changes(server, open_page):
    project = server.make_project(order="sequential")
    old, new = (open_page(name, f"/projects/{project}/settings") for name in ("admin", "meg"))
    new.get_by_label("Description").fill("Two\nlines")
    new.locator("[name=order][value=random]").check()
    old.get_by_label("Name", exact=True).first.fill(f"Renamed {project}")
    for page in (new, old):
        page.get_by_role("button", name="Save settings").click()
        expect(page.get_by_text("Saved the settings.")).to_be_visible()
    expect(old.get_by_label("Description")).to_have_value("Two\nlines")
    expect(old.locator("[name=order][value=random]")).to_be_checked()
    expect(old.locator("#name").first).to_have_value(f"Renamed {project}")


def test_archiving_deleting_and_erasing_say_how_much_goes(server, open_page):
    user = accounts.create(server.site.db, OPERATOR, "counted", "correct horse")
    project = server.make_project(seed=seed_trees(4), sentences=["a b", "c d", "e f"])
    members.set_role(permissions.enter(server.site.db, OPERATOR, project), user.id, "annotator")
    editor = Editor(server.client(user.name), project)
    editor.act("flag", editor.accept(editor.next())["item"], flagged=True, text="Is it?")
    page = open_page("admin", f"/projects/{project}/documents")
    page.get_by_role("link", name="Edit sentences.txt").click()
    held = "3 sentences, 1 accepted annotation and 1 comment"
    expect(page.locator(".danger-zone")).to_contain_text(held)
    assert held in asked(page, "Archive document", False)
    page.goto(f"/projects/{project}/settings")
    expect(page.locator(".danger-zone")).to_contain_text("2 documents, 7 sentences, 5 accepted annotations")
    page.goto(f"/accounts/{user.id}/erase")
    expect(page.locator("main")).to_contain_text("1 comment")
    expect(page.locator("legend")).to_contain_text("1 accepted sentence")


def test_a_part_of_a_page_that_has_refreshed_itself_still_asks(server, open_page):
    page = open_page("meg", "/tokens")
    page.locator("main").evaluate("main => { main.innerHTML = main.innerHTML }")  # As a refresh does.
    assert "everywhere else" in asked(page, "End my other sign-ins", False)
