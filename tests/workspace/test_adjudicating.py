"""Adjudication in both workspaces."""

from playwright.sync_api import expect
from tests.support import seed_trees
from tests.support.glosses import declare, glossed
from tests.support.reviews import add_versions
from tests.workspace.annotator import Annotator, tree
from tests.workspace.glossist import Glossist

from treegloss.glosses.tiers import TIERED
from treegloss.tiers.declaration import Tier
from treegloss.trees.comparison.differences import compare
from treegloss.trees.tree import Gap


def undecided(person, count):
    person.expect("#workspace").to_have_attribute("data-undecided", str(count))
    return person.idle()


def test_trees_with_other_tokens_gaps_and_functions(server, project, open_page):
    first = tree("(S (NP-subj (N barn-owls)) (VP-head (V hunt) (NP-obj (N mice))) (ADV-mod often))")
    second = tree("(S (NP-subj (N barn) (N owls)) (VP-head (V hunt) (NP-pred (N mice))) (ADV-adv often))")
    second = second._replace(gaps=(Gap(50, 5, "*", "GAP", "obj", second.tokens[4].parent),))
    other = tree("(S (NP (N we)) (V left))")
    made = project(seed=seed_trees(8), sentences=[" ".join(one.words) for one in (first, other)])
    ids = add_versions(server.site, made.id, ann=[first, other], bob=[second, tree("(S (N we) (V left))")])
    meg = undecided(Annotator(open_page("meg", f"/projects/{made.id}/adjudicate")), 4)
    meg.expect(".versions h2").to_have_text("Tokens“barn-owls”")
    meg.expect(".side[data-version='1'] [data-mark] .word").to_have_text(["barn", "owls"])
    assert {"hunt", "S", "VP"} <= set(meg.marked("locked"))
    assert meg.violations() == []

    undecided(meg.keys("2 2"), 2)
    undecided(meg.keys("z"), 3)
    undecided(meg.saved().reload(), 3)
    meg.expect(".versions h2").to_have_text("FunctionNP over “mice”")
    meg.expect(".part.cursor .name").to_have_text("NP")
    undecided(meg.keys("f 'own ⏎"), 2)
    meg.expect(".verdict").to_contain_text("differs from every version")
    meg.keys("Shift+Enter")
    meg.expect("dialog").to_contain_text("2 differences")
    meg.click("Cancel")
    undecided(meg.keys("Shift+A 2"), 0)
    assert "Which version" not in meg.page.text_content("#toast")
    assert meg.accept() == ids[0]
    differences = compare(second, made.stored(ids[0])).differences
    assert [difference.description for difference in differences] == [
        "Function of NP over “mice”: pred → own"
    ]

    undecided(meg, 1).keys("Shift+B")
    meg.page.get_by_role("checkbox", name="ann").uncheck()
    meg.page.get_by_label("Comment").fill("Is “we” no phrase?")
    meg.page.keyboard.press("Control+Enter")
    expect(meg.page.get_by_role("heading", name="No sentence is waiting for an adjudicator")).to_be_visible()
    expect(open_page("bob", "/inbox").get_by_text("Is “we” no phrase?")).to_be_visible()


def test_glosses_by_three_people(server, glossing, open_page):
    ann = glossed("ev-ler-de otur-du-k biz", "house-PL-LOC sit-PST-1PL we")
    bob = glossed("evler-de otur-du-k biz", "houses-LOC sit-PST-2PL we")
    third = glossed("ev-ler-de otur-du-k biz", "house-PL-LOC sit-PFV-1PL us")
    made = glossing(sentences=[ann.line])
    (item,) = add_versions(server.site, made.id, ann=[ann], bob=[bob], admin=[third])
    page = open_page("meg", f"/projects/{made.id}/agreement")
    page.get_by_role("row", name="PFV PST").get_by_role("link").click()
    page.get_by_role("link", name=ann.line).first.click()
    meg = undecided(Glossist(page), 4)
    meg.expect(".versions h2").to_have_text("Gloss“du” in “oturduk”")
    meg.expect(".side > header strong").to_have_text(["ann, bob", "admin"])
    assert meg.line().split()[1].startswith("sit-")
    assert meg.violations() == []

    undecided(meg.keys("Control+3 Control+1"), 2)
    meg.expect("#cell").to_have_attribute("data-at", "2:0:gloss")
    undecided(meg.type("1PL.PRO").keys("⏎"), 1)
    meg.keys("Alt+j")
    meg.expect(".versions h2").to_have_text("Morphemes“evlerde”")
    page.locator(".side", has_text="bob").get_by_role("button", name="Take").click()
    undecided(meg, 0).accept()
    assert made.lines(item) == ("evler-de otur-du-k biz", "houses-LOC sit-PFV-1PL 1PL.PRO")


def test_a_value_in_a_tree_decides_only_the_difference_on_its_tier(server, project, open_page):
    def version(tag, text):
        one = tree(f"(S ({tag} we) (V left))")._replace(meta=(("translation", text),))
        return one._replace(tokens=(one.tokens[0], one.tokens[1]._replace(extra=(("note", text),))))

    made = project(sentences=["we left"])
    add_versions(server.site, made.id, ann=[version("N", "a")], bob=[version("PRO", "b")])
    meg = undecided(Annotator(open_page("meg", f"/projects/{made.id}/adjudicate")), 3)
    assert meg.marked("cursor") == ["we"]
    undecided(meg.keys("Shift+L 'odd ⏎"), 3)
    undecided(meg.keys("Shift+W 'Translation ⏎ 'c ⏎"), 2)
    undecided(meg.keys("→ c 'X ⏎"), 2)
    undecided(meg.keys("Shift+L 'c ⏎"), 1)
    assert meg.marked("disputed") == ["we"]


def test_a_difference_on_a_tier_of_morphemes_has_its_cell(server, glossing, open_page):
    tier, plain = Tier("morpheme", "ru", "Russian", is_shown=True), glossed("biz ev-ler", "we house-PL")
    made = glossing(sentences=[plain.line])
    declare(server.site, made.id, tier)
    versions = {name: [TIERED.filled(plain, tier, {"w1.1": [name]})] for name in ("ann", "bob")}
    add_versions(server.site, made.id, **versions)
    meg = undecided(Glossist(open_page("meg", f"/projects/{made.id}/adjudicate")), 1)
    assert meg.cursor == "1:1:morpheme:ru"
    meg.expect("#grid .disputed").to_have_count(1)
    undecided(meg.keys("'мн ⏎"), 0)
