"""A treebank lead's whole round, in browsers alone: from a CGEL seed and running text to a CGEL corpus."""

from playwright.sync_api import expect
from tests.browser.test_transfer import drop, fetched, press
from tests.support import PASSWORD
from tests.workspace.annotator import Annotator

SEED = b"""
(Clause :Subj (NP :Head (Nom :Head (N_pro :t "it")))
    :Head (VP :Head (V_aux :t "'s") :PredComp (AdjP :Head (Adj :t "late" :p "."))))

(Clause :Subj (NP :Head (Nom :Head (DP :Head (D :t "many")))) :Head (VP :Head (V :t "sleep" :p ".")))

(NP :Head (Nom :Head (Nom :Head (N :t "fish")) :Mod (Clause_rel :Marker (Sdr :t "that")
    :Head (Clause_rel :Subj (NP :Head (Nom :Head (N :t "cats"))) :Head (VP :Head (V :t "like" :p "."))))))

(Clause :Prenucleus (x / PP :Head (P :t "here"))
    :Head (Clause :Subj (NP :Head (Nom :Head (N_pro :t "it")))
        :Head (VP :Head (V_aux :t "is" :p ".") :Comp (x / GAP))))
"""
TEXT = b"It's late. Many sleep. Fish that cats like."
EDITED = """\
# sent_id = 2
# text = Many sleep.
# sent = Many sleep
(Clause
    :Subj (NP
        :Head (Nom
            :Det-Head (DP
                :Head (D :t "Many"))))
    :Head (VP
        :Head (V :t "sleep" :p ".")))

# sent_id = 3
# text = Fish that cats like.
# sent = Fish that cats like --
(NP
    :Head (Nom
        :Head (x / Nom
            :Head (N :t "Fish"))
        :Mod (Relative
            :Marker (Sdr :t "that")
            :Head (Relative
                :Subj (NP
                    :Head (Nom
                        :Head (N :t "cats")))
                :Head (VP
                    :Head (V :t "like" :p ".")
                    :Obj (x / GAP))))))
"""


def go(page, *titles):
    """By the menu: a section, and then one of its pages."""
    for menu, title in zip(("Project", "Section"), titles, strict=False):
        page.get_by_role("navigation", name=menu).get_by_role("link", name=title, exact=True).click()
        page.wait_for_load_state()


def upload(page, purpose, language=None, **file):
    go(page, "Data", "Upload")
    drop(page, **file)
    expect(page.locator("#counts")).to_contain_text("sentences")
    if language:
        expect(page.locator("#import > aside")).to_have_css("overflow-y", "visible")
        page.get_by_label("Language").select_option(language)
        expect(page.locator("#counts")).to_contain_text("3 sentences · 12 tokens")
    page.get_by_role("radio", name=purpose).check()
    press(page, "Import")
    expect(page.locator(".job").first).to_contain_text("Imported")


def invite(page, open_page, role, name):
    go(page, "Manage", "Members")
    page.get_by_role("radio", name=role).check()
    press(page, "Make invitation link")
    theirs = open_page(None, page.locator("input[readonly]").input_value())
    theirs.get_by_label("Name").fill(name)
    for label in ("New password", "New password again"):
        theirs.get_by_label(label, exact=True).fill(PASSWORD)
    press(theirs, "Make account and join")
    return theirs


def share_out(page):
    go(page, "Manage", "Assignment")
    page.get_by_role("radio", name="Batches only").check()
    press(page, "Save")
    batch = page.locator("form", has_text="New batch")
    for name in ("annotator-1", "annotator-2"):
        batch.get_by_label(name).check()
    batch.get_by_label("Percentage annotated more than once").fill("100")
    press(page, "Make the batch")


def annotate(page, function, adds_gap):
    """Accept one suggestion and edit the others. Returns what the server sent up to the first edit."""
    answers = []
    page.on("response", lambda response: answers.append(response))
    go(page, "Annotate")
    person = Annotator(page).click("Skip the tour")
    person.accept()
    person.expect("#progress").to_contain_text("Your batch: 1 of 3")
    person.keys(f"1 ↑ f '{function} ⏎")
    received = "".join(answer.text() for answer in answers if "/api/" in answer.url and answer.status == 200)
    person.accept()
    if adds_gap:
        person.keys("4 Shift+G 'Obj").page.keyboard.press("Enter")  # The parser waits for the antecedent.
        person.choose(person.parts()["t0"]["parent"])
    person.accept()
    person.expect(".finished h2:visible").to_have_text("No sentence is waiting for you")
    return received


def adjudicate(page):
    go(page, "Review", "Adjudicate")
    press(page, "Accept 1 identical")
    expect(page.get_by_role("status")).to_contain_text("1 sentence was accepted.")
    page.get_by_role("link", name="Start adjudicating").click()
    person = Annotator(page)
    person.expect(".side > header strong").to_have_text(["annotator-1", "annotator-2"])
    person.keys("2").accept()
    person.keys("Shift+A 2").accept()
    page.get_by_role("link", name="Back to the list").click()


def rename(page, old, new):
    go(page, "Scheme")
    page.get_by_role("row", name=old).get_by_role("link").click()
    page.get_by_label("New name").fill(new)
    press(page, "Show what will change")
    page.get_by_role("button", name="Apply to 2 sentences").click()
    expect(page.get_by_role("main")).to_contain_text("Changed 2 sentences.")


def test_from_a_new_project_to_the_adjudicated_corpus(open_page):
    admin = open_page("admin")
    admin.get_by_role("link", name="New project").click()
    admin.get_by_label("Name", exact=True).fill("A team's treebank")
    admin.locator("[name=order-trees][value=sequential]").check()
    admin.locator("[name=use_encoder]").uncheck()
    press(admin, "Make project")

    manager = invite(admin, open_page, "Manager", "manager-1")
    upload(manager, "Examples to learn from", seed_cgel=SEED)
    upload(manager, "Sentences to annotate", "en-cgel", new_txt=TEXT)
    roles = {"annotator-1": "Annotator", "annotator-2": "Annotator", "adjudicator-1": "Adjudicator"}
    first, second, adjudicator = (invite(manager, open_page, role, name) for name, role in roles.items())
    share_out(manager)

    assert "FIRST" in annotate(first, "FIRST", adds_gap=False)
    manager.reload()
    expect(manager.get_by_role("row", name="Batch 1")).to_contain_text("annotator-1 (3 ahead)")
    assert "FIRST" not in annotate(second, "Det-Head", adds_gap=True)
    adjudicate(adjudicator)

    go(manager, "Overview", "Dashboard")
    expect(manager.locator(".headline")).to_contain_text("100% of 3 sentences")
    go(manager, "Search")
    manager.get_by_label("What to look for").fill("Clause_rel < (VP < GAP:Obj)")
    press(manager, "Search")
    manager.get_by_role("link", name="Search for it as one").click()
    expect(manager.get_by_role("status")).to_contain_text("1 hit in 1 sentence")
    rename(manager, "Clause_rel", "Relative")

    go(adjudicator, "Review", "Agreement")
    expect(adjudicator.get_by_role("row", name="Relative")).to_contain_text("100.0")
    expect(adjudicator.get_by_role("main")).not_to_contain_text("Clause_rel")
    adjudicator.get_by_role("link", name="Function", exact=True).click()
    expect(adjudicator.get_by_role("row", name="Det-Head FIRST")).to_be_visible()

    go(adjudicator, "Review", "Adjudicate")
    adjudicator.get_by_role("link", name="Download the corpus").click()
    adjudicator.wait_for_load_state()
    adjudicator.get_by_role("radio", name="Adjudicated only").check()
    press(adjudicator, "Prepare file")
    unedited, edited = fetched(adjudicator, "Download").read_text("utf-8").split("\n\n", 1)
    assert "# sent = It 's late\n" in unedited
    assert edited == EDITED + "\n"
