"""Where the lifecycle meets uploads, bulk changes, references, archives, erasure and upgrades."""

import lzma
from contextlib import closing
from pathlib import Path

import pytest
from sqlalchemy import select
from tests.releases.make import editor
from tests.server.corpus.lifecycle.steps import (
    batch,
    inbox,
    let_leases_run_out,
    states,
    take,
    upload_as,
    work,
)
from tests.server.corpus.lifecycle.team import marks
from tests.support.editor import base
from tests.support.glosses import glossed

from treegloss.server.accounts import accounts
from treegloss.server.activity import erasure
from treegloss.server.app import create_app
from treegloss.server.corpus.tables import Item, Revision
from treegloss.server.experiments.simulations import simulations
from treegloss.server.platform.permissions import OPERATOR
from treegloss.server.site import DATABASE_FILE, Site


def add_reference(team, size=1):
    assert team.upload([team.analysis(["known", f"k{n}"], "REF") for n in range(size)], purpose="reference")
    return next(row.document_id for row in team.rows() if row.status == "reference")


def test_an_adjudication_is_one_side_against_a_further_version(make_team):
    team = make_team("glosses", 1)
    batch(team, "ann", "bob")
    same, better = team.mark(), team.mark()
    for name in ("ann", "bob"):
        team.accept(name, take(team, name), same)
    team.accept("jud", team.get("jud", "/items/1"), better)
    upload_as(team, "out", same)
    assert team.get("jud", "/items/1")["review"]["versions"][-1]["user"] == "jud (accepted now)"
    assert team.send("jud", "POST", "/review/identical", {})["accepted"] == 0
    assert marks(team.download()) == {better}


def test_the_versions_of_an_accepted_sentence_follow_its_reanalysis(make_team, access):
    team = make_team("glosses", 1)
    old = team.mark()
    upload_as(team, "ann", old), upload_as(team, "bob", old)
    assert [count for _, count in simulations.sources(access("res", team.project))] == [1]
    change = {"changes": [{"gloss": old, "new_gloss": "NEW"}], "newest": 999, "blind": False}
    assert team.send("meg", "POST", "/lexicon/reanalyses", change)
    team.site.jobs.drain()
    assert team.send("jud", "POST", "/review/identical", {})["accepted"] == 1
    assert "NEW" in team.download() and not marks(team.download())


def test_a_second_look_is_called_off_after_a_reanalysis_and_keeps_its_drafts(make_team):
    team = make_team("glosses", 2)
    hers = work(team, "ann")
    again = batch(team, "bob", again=True)
    change = {"changes": [{"gloss": hers[1], "new_gloss": "NEW"}], "newest": 999}
    assert team.send("meg", "POST", "/lexicon/reanalyses", change)
    team.site.jobs.drain()
    assert team.send(
        "bob", "PUT", f"/items/{take(team, 'bob')['id']}/draft", {"base": None, "data": {"mine": 1}}
    )
    let_leases_run_out(team)
    team.send("meg", "DELETE", f"/batches/{again}")
    assert states(team) == ["accepted"] * 2 and "NEW" in team.download()
    assert team.get("bob", "/items/1")["draft"]["data"] == {"mine": 1}
    team.site.jobs.drain()
    batch(team, "bob", again=True)
    assert take(team, "bob") is None, "until the model has been trained anew"


def test_an_upload_fills_its_authors_place_in_a_batch(make_team):
    team = make_team("glosses", 2)
    batch(team, "ann", "bob")
    take(team, "ann")
    upload_as(team, "ann", mark := team.mark())
    assert mark in marks(team.get("ann", "/items/1")) and len(work(team, "bob")) == 2
    assert states(team) == ["review"] * 2


def test_an_upload_leaves_a_returned_sentence_with_its_author(make_team):
    team = make_team("glosses", 1)
    work(team, "ann")
    team.act("jud", {"id": 1}, "send-back", text="Look again.")
    upload_as(team, "bob", team.mark())
    let_leases_run_out(team)
    assert take(team, "out") is None and len(work(team, "ann")) == 1 and states(team) == ["review"]


def test_withdrawing_what_stood_does_not_show_it_to_a_second_annotator(make_team):
    team = make_team("glosses", 2)
    hers = work(team, "ann")
    batch(team, "bob", again=True)
    team.site.jobs.drain()
    work(team, "bob", 1)
    item = team.get("jud", "/items/1")
    assert team.act("jud", item, "withdraw", base=base(item))
    assert hers[1] not in marks(team.get("bob", "/items/1/history"))


def test_whoever_could_adjudicate_a_sentence_is_not_asked_to_annotate_it(make_team):
    team = make_team("glosses", 2)
    pair = batch(team, "ann", "bob")
    work(team, "ann"), work(team, "bob", 1)
    item = team.get("bob", "/items/1")
    assert team.act("bob", item, "withdraw", base=base(item))
    team.send("meg", "DELETE", f"/members/{team.ids['bob']}")
    team.send("meg", "PATCH", f"/batches/{pair}", {"users": [team.ids["ann"], team.ids["jud"]]})
    assert list(work(team, "jud")) == [2]


def test_a_manager_in_a_blind_batch_gets_no_archive(make_team):
    team = make_team("glosses", 1)
    batch(team, "ann", "meg")
    work(team, "ann")
    assert not team.send("meg", "POST", "/archives", {})


def test_a_question_on_practice_reaches_a_manager_who_has_tried_it(make_team):
    team = make_team("glosses", 1)
    team.send("meg", "PUT", "/assignment", {"practice_document": add_reference(team)})
    hers = team.send("meg", "POST", "/practice", {})["item"]
    team.act(
        "meg", hers, "accept", base=None, analysis=team.analysis(hers["words"], "A").to_json(), next=False
    )
    team.act("ann", team.send("ann", "POST", "/practice", {})["item"], "comments", text="Which?")
    assert inbox(team, "meg") == [("question", "Which?")]


def test_a_check_item_is_as_blind_as_the_sentences_around_it(make_team):
    team = make_team("glosses", 3)
    team.send("meg", "PUT", "/assignment", {"check_document": add_reference(team), "check_share": 50})
    batch(team, "ann", "jud")
    item = take(team, "ann")
    check = team.act("ann", item, "accept", base=None, analysis=team.analysis(item["words"], "A").to_json())[
        "item"
    ]
    assert check["words"][0] == "known" and (check["is_blind"], check["readers"]) == (True, item["readers"])


def test_a_note_makes_no_manager_an_annotator_and_an_outsider_gets_her_answer(make_team):
    team = make_team("glosses", 1)
    batch(team, "ann", "bob")
    team.act("meg", {"id": 1}, "comments", text="A child is speaking.")
    assert "meg" in take(team, "ann")["readers"]["now"]
    asked = team.act("out", {"id": 1}, "comments", text="May I?")["comments"][-1]["id"]
    team.act("meg", {"id": 1}, "comments", parent=asked, text="No")
    assert inbox(team, "out") == [("reply", "No")]


def test_an_accept_settles_the_skips_before_it(make_team):
    team = make_team("glosses", 1)
    team.act("ann", take(team, "ann"), "skip", reason="Hard", next=False)
    assert inbox(team, "meg") == [("skip", "Hard")]
    work(team, "bob")
    assert inbox(team, "meg") == []


def test_a_question_to_a_deactivated_account_goes_on(make_team):
    team = make_team("glosses", 1)
    work(team, "bob")
    team.act("ann", {"id": 1}, "comments", text="Which?")
    assert inbox(team, "meg") == []
    accounts.change(team.site.db, OPERATOR, team.ids["bob"], active=False)
    assert inbox(team, "meg") == [("question", "Which?")]


def test_an_erased_upload_is_gone_after_an_adjudication_too(make_team):
    team = make_team("glosses", 1)
    hers = team.mark()
    for name, mark in (("ann", hers), ("bob", team.mark())):
        given = team.analysis(["up", "loaded"], mark)._replace(id="s1")
        assert team.upload([given], purpose="finished", annotator=team.ids[name])
    team.accept("jud", team.get("jud", "/items/2"))
    erasure.erase(team.site.db, team.site.cache, OPERATOR, team.ids["ann"])
    with team.site.db.read() as session:
        assert hers not in marks(
            [session.scalars(select(one)).all() for one in (Revision.analysis, Item.source)]
        )


@pytest.mark.parametrize("erased", ["bob", "jud"])
def test_what_was_accepted_before_an_erased_persons_work_stands_again(make_team, erased):
    team = make_team("glosses", 1)
    hers = work(team, "ann")[1]
    if erased == "jud":
        upload_as(team, "bob", team.mark())
    team.accept(erased, team.get(erased, "/items/1"))
    if erased == "bob":
        batch(team, "out", again=True)
    erasure.erase(team.site.db, team.site.cache, OPERATOR, team.ids[erased])
    team.site.jobs.drain()
    assert marks(team.download()) == {hers}
    assert len(work(team, "out")) == (erased == "bob") and states(team) == ["review"]


@pytest.fixture
def upgraded(tmp_path):
    """A database of 0.2. Sentences 1 and 2 were sent back to bob, who had seen ann's, and 4 to ann."""
    stored = Path(__file__).with_name("sent-back-0002.sqlite.xz")
    (tmp_path / DATABASE_FILE).write_bytes(lzma.decompress(stored.read_bytes()))
    with closing(Site.open(tmp_path)) as site:
        app = create_app(site)
        yield [editor(app, name, 1) for name in ("bob", "meg")]


def test_a_correction_that_was_asked_for_before_an_upgrade_is_not_independent(upgraded):
    bob, meg = upgraded
    assert bob.get("/items/4")["locked"]
    for _ in range(2):
        item = bob.next()
        bob.accept(item, glossed(" ".join(item["words"]), "Zq1x Zq1x"), next=False)
    assert [(row["differences"], row["is_revised"]) for row in meg.get("/review")["items"]] == [(0, True)] * 2


def test_what_was_sent_back_before_an_upgrade_can_be_freed(upgraded):
    _, meg = upgraded
    assert meg.call("POST", "/assignment/stop-waiting") == {"sentences": 3}
    assert [row["annotators"] for row in meg.get("/review")["items"]] == [["ann", "bob"]] * 2
