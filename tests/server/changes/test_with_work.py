"""Where a change meets drafts, versions, adjudication, references and erasure."""

import pytest
from tests.server.changes.test_engine import changer, project_of, stored  # noqa: F401
from tests.support import teams
from tests.support.changes import keys
from tests.support.editor import base, phrase, suggested
from tests.support.reviews import add_versions

from treegloss.server.activity import erasure
from treegloss.server.platform import OPERATOR

SEED = [phrase(["x"], "NP")]
PAIR = phrase(["a", "b"], "NP")
RULE = "NP=n\n\nrelabel n DP"


@pytest.fixture
def meg(changer):  # noqa: F811
    return changer(seed=SEED, sentences=["a b"])


@pytest.fixture
def ann(meg, editor):
    return editor("ann", project_of(meg))


@pytest.fixture
def twice(site, meg):
    return {"id": add_versions(site, project_of(meg), ann=[PAIR], bob=[PAIR])[0]}


def adjudicate(meg, item, tree):
    meg.accept(meg.open(item), tree, next=False)


@pytest.mark.both_databases
def test_undoing_brings_a_draft_back_and_redoing_changes_it_once(meg, ann):
    item, mine = ann.next(), {"tree": phrase(["a", "b"], "AA").to_json(), "history": ["kept"]}
    ann.draft(item, mine)
    before = ann.open(item)["draft"]
    change = meg.apply(meg.rewrite("BB=n\n\nrelabel n CC\n\nAA=n\n\nrelabel n BB\n"))
    assert change["message"] == "Changed 1 draft." and suggested(ann.open(item)) == {"BB"}
    undoing = meg.undo(change)
    assert ann.open(item)["draft"] == before
    redoing = meg.undo(undoing)
    assert suggested(ann.open(item)) == {"BB"}
    meg.undo(redoing)
    ann.draft(item, mine, change=item["change"])  # An editor that has seen none of them goes on.
    assert suggested(ann.open(item)) == {"AA"}


def test_a_label_of_a_tree_to_correct_makes_a_merge_and_a_draft_keeps_its_own(changer, editor):  # noqa: F811
    meg = changer(seed=SEED, sentences=["a b"], trees=[phrase(["q"], "DP")])
    ann = editor("ann", project_of(meg))
    ann.draft(item := ann.next(), {"tree": phrase(item["words"], "XP").to_json()})
    assert meg.rename("NP", "DP")["title"].startswith("Merge")
    meg.undo(meg.apply(meg.rename("NP", "XP")))
    assert suggested(ann.open(item)) == {"XP"}


def test_a_sentence_that_is_adjudicated_after_the_preview_is_left_alone(site, meg, twice):
    preview = meg.rewrite(RULE)
    adjudicate(meg, twice, PAIR)
    assert [one["id"] for one in meg.apply(preview)["edited"]] == [twice["id"]]
    assert stored(site) == [{"DP"}, {"NP"}, {"NP"}, {"NP"}]


def test_a_sentence_that_is_adjudicated_after_the_change_is_not_undone(site, meg, twice):
    change = meg.apply(meg.rename("NP", "DP"))
    adjudicate(meg, twice, phrase(["a", "b"], "DP"))
    assert [one["id"] for one in meg.undo(change)["edited"]] == [twice["id"]]
    assert stored(site) == [{"NP"}, {"DP"}, {"DP"}, {"DP"}]


@pytest.mark.both_databases
def test_a_sentence_stays_unticked_through_its_adjudication(site, meg, twice):
    preview = meg.rename("NP", "DP")
    meg.tick(preview, ticks=dict.fromkeys(keys(preview)[1:], False))
    adjudicate(meg, twice, PAIR)
    meg.apply(preview)
    assert stored(site) == [{"DP"}, {"NP"}, {"NP"}, {"NP"}]


@pytest.mark.both_databases
def test_changing_one_version_of_two_leaves_their_agreement(meg, twice):
    preview = meg.rename("NP", "DP")
    meg.tick(preview, ticks={keys(preview)[1]: False})
    meg.apply(preview)
    assert meg.get("/agreement")["overall"]["identical"] == 100


def test_undoing_reaches_a_blind_copy_that_was_made_meanwhile(site, changer, editor):  # noqa: F811
    meg = changer(trees=[PAIR])
    teams.plan(site, project_of(meg), share=100)
    change, ann = meg.apply(meg.rewrite(RULE)), editor("ann", project_of(meg))
    item = ann.next()
    meg.undo(change)
    assert (suggested(item), suggested(ann.open(item))) == ({"DP"}, {"NP"})


def test_a_withdrawn_analysis_stays_its_authors_through_a_change(site, meg, ann):
    ann.accept(item := ann.next(), phrase(["a", "b"], "HERS"), next=False)
    meg.act("withdraw", item, base=base(meg.open(item)))
    meg.apply(meg.rename("HERS", "STILL"))
    erasure.erase(site.db, site.cache, OPERATOR, teams.user_id(site, "ann"))
    assert stored(site) == [{"NP"}, set()]


def test_the_list_names_no_reference_to_an_annotator(site, meg, ann):
    teams.add_reference(site, project_of(meg), [phrase(["known"], "NP")._replace(id="check")])
    first = meg.apply(meg.rename("NP", "DP"))
    meg.apply(meg.rename("DP", "XP"))
    undoing = meg.undo(first)
    seen = [[one["name"] for one in who.get(f"/changes/{undoing['id']}")["edited"]] for who in (meg, ann)]
    assert "check" in seen[0] and "check" not in seen[1]


def test_erasure_reaches_a_saved_rules_name_and_the_scheme_that_a_renaming_keeps(site, meg):
    meg.call("POST", "/rewriting/rules", {"name": "For Ann", "rules": RULE})
    meg.call(
        "PATCH", "/scheme/parts", {"scheme": {"categories": [{"label": "NP", "description": "Ask Ann"}]}}
    )
    change = meg.apply(meg.rename("NP", "DP"))
    erasure.erase(site.db, site.cache, OPERATOR, teams.user_id(site, "ann"))
    meg.undo(change)
    assert meg.get("/rewriting/rules")["saved"][0]["name"] == "For [erased]"
    assert meg.get("/scheme/parts")["scheme"]["categories"] == [
        {"label": "NP", "description": "Ask [erased]"}
    ]
