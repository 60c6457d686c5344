"""Ways in which accepted work once left, stuck or went to the wrong person."""

import re
from pathlib import Path

import pytest
from tests.server.corpus.lifecycle import rules
from tests.server.corpus.lifecycle.steps import batch, inbox, question, take, work
from tests.server.corpus.lifecycle.team import marks
from tests.support import PASSWORD
from tests.support.editor import base

import treegloss
from treegloss.server.corpus.lifecycle import knowledge


def test_only_the_lifecycle_changes_a_status():
    source = Path(treegloss.__file__).parent
    setting = re.compile(r"\.status\b[\w., ]* = |values\([^)]*\bstatus=")
    found = sorted(path for path in source.rglob("*.py") if setting.search(path.read_text()))
    assert found == [source / "server/corpus/lifecycle" / name for name in ("revising.py", "transitions.py")]


@pytest.mark.parametrize("kind", ["trees", "glosses"])
def test_a_further_version_takes_nothing_away(make_team, kind):
    team = make_team(kind)
    document = team.sentences()[1].document_id
    team.import_work("ann", document)
    first = dict(team.accepted)
    team.import_work("bob", document)
    progress = team.get("meg", "/progress")
    assert [progress[key] for key in ("accepted", "review", "standing", "total")] == [3, 3, 3, 3]
    assert team.accepted == first and team.get("meg", "/agreement")["overall"]["sentences"] == 3
    rules.accepted_work_stays(team)

    team.accept("jud", team.send("jud", "POST", "/review/next", {})["item"])
    team.import_work("out", document)
    assert team.get("meg", "/review")["counts"]["waiting"] == 3, "also after an adjudication"
    assert team.act("jud", {"id": 2}, "send-back", text="Why?")
    assert team.accepted[1] != first[1]
    rules.accepted_work_stays(team)


def test_sentences_that_are_annotated_again_stay_accepted(make_team):
    team = make_team()
    first = work(team, "ann")
    form = {"name": "Again", "users": team.ids["bob"], "again": "true"}
    assert "will forget 3 accepted sentences" in question(team, form, "/assignment/batches")
    again = batch(team, "bob", again=True)
    team.forgotten |= set(first)
    team.site.jobs.drain()
    rules.accepted_work_stays(team)
    assert marks(team.get("out", "/search?q=blim")) == set(first.values())
    assert not marks([team.get("bob", path) for path in ("/search?q=blim", "/items/2", "/items/2/history")])

    work(team, "bob", 1)
    team.send("meg", "DELETE", f"/batches/{again}")
    team.forgotten.clear()
    assert [one.status for one in team.sentences().values()] == ["review", "accepted", "accepted"]
    assert team.get("ann", "/items/2")["locked"] is None and team.get("ann", "/progress")["mine"] == 3
    rules.accepted_work_stays(team)


def test_a_join_says_whose_accepted_sentence_it_opens_again(make_team):
    team = make_team()
    team.accept("bob", team.get("bob", "/items/2"))
    item = take(team, "ann")
    assert not team.act("ann", item, "tree/join", base=None, draft=item["view"]["draft"])
    assert "Sentence 2 (by bob) is accepted, and will leave the downloads" in team.refusal["message"]
    rules.accepted_work_stays(team)


@pytest.mark.parametrize("kind", ["trees", "glosses"])
def test_versions_are_disclosed_with_their_batch_and_compared_as_they_were(make_team, kind):
    team = make_team(kind)
    batch(team, "ann", "bob")
    hers = work(team, "ann")
    work(team, "bob", 1)
    assert not rules.shown_to(team, "bob", hers) & set(hers.values())
    assert hers[1] in marks(team.get("jud", "/items/1")), "an adjudicator need not wait"
    assert team.accept("bob", team.get("bob", "/items/1"), hers[1]), "by chance, and still blind"
    assert team.get("jud", "/review")["counts"]["identical"] == 1

    work(team, "bob")
    assert hers[2] in marks(team.get("bob", "/items/2/history"))
    agreement = team.get("jud", "/agreement")
    assert team.accept("bob", team.get("bob", "/items/2"), hers[2])
    assert team.get("jud", "/agreement") == agreement
    listed = team.get("jud", "/review")
    assert listed["counts"]["identical"] == 1
    assert [(row["differences"] > 0, row["is_revised"]) for row in listed["items"]] == [
        (False, False),
        (False, True),
        (True, False),
    ]


@pytest.mark.both_databases
def test_a_large_batch_is_disclosed_at_once(make_team):
    team = make_team(size=knowledge.MAX_UPDATES + 3)
    batch(team, "ann", "bob")
    work(team, "ann"), work(team, "bob")
    team.site.jobs.drain(("quick",))
    assert {one.status for one in team.sentences().values()} == {"review"}
    with team.site.models.use(team.project) as live:
        assert len(live.model.parser) == 2 * len(team.sentences())


def test_a_manager_in_a_batch_adjudicates_once_her_own_part_is_done(make_team):
    team = make_team()
    batch(team, "ann", "meg")
    hers = work(team, "ann", 2)
    work(team, "meg", 1)
    assert team.get("meg", "/review")["counts"]["withheld"] == 1
    assert not rules.shown_to(team, "meg", hers) & set(hers.values())
    work(team, "meg")
    assert [row["id"] for row in team.get("meg", "/review")["items"]] == [1, 2]


def test_whoever_sends_a_sentence_back_cannot_take_the_authors_place(make_team):
    team = make_team(size=1)
    team.send("meg", "PUT", "/assignment", {"share": 100})
    work(team, "ann"), work(team, "bob")
    before = team.get("jud", "/items/1")
    team.act("jud", before, "comments", text="A note of mine")
    team.act("jud", before, "send-back", text="Look again.", users=[team.ids["bob"]])
    after = team.get("jud", "/items/1")
    assert [one["text"] for one in after["comments"]] == ["A note of mine", "Look again."]
    assert after["locked"] and not team.accept("jud", before) and not team.accept("jud", after)
    assert take(team, "out") is None and take(team, "bob")["id"] == 1


def test_a_sentence_that_is_sent_back_is_kept_for_its_one_author(make_team):
    team = make_team(size=1)
    work(team, "ann")
    team.act("jud", {"id": 1}, "send-back", text="Look again.")
    assert not team.accept("jud", team.get("jud", "/items/1")) and "kept for them" in team.refusal["message"]
    assert "1 sentence will go from the annotator" in question(team, {}, "/assignment/stop-waiting")
    team.send("meg", "POST", "/assignment/stop-waiting")
    assert take(team, "bob")["id"] == 1


def test_nothing_waits_for_a_member_who_has_left(make_team, client):
    team = make_team(size=2)
    team.send("meg", "DELETE", f"/members/{team.ids['bob']}")
    token = team.send("meg", "POST", "/invitations", {"role": "annotator", "places": 5})["link"].rpartition(
        "/"
    )[2]
    assert team.send("bob", "POST", "/api/join", {"token": token})
    batch(team, "ann", "bob")
    work(team, "ann")
    his = work(team, "bob")
    team.act("jud", {"id": 1}, "send-back", text="Look again.", users=[team.ids["bob"]])
    page = team.clients["meg"].get(f"/projects/{team.project}/members").text
    assert "1 sentence sent back to them" in page and "4 places left, stops working" in page

    team.send("meg", "DELETE", f"/members/{team.ids['bob']}")
    assert his[1] in marks(team.get("jud", "/items/1")["review"]), "his version counts as it was"
    assert [user["name"] for user in team.get("meg", "/batches")["batches"][0]["users"]] == ["ann"]
    assert not team.send("bob", "POST", "/api/join", {"token": token})
    assert not team.act("jud", {"id": 2}, "send-back", text="Why?", users=[team.ids["bob"]])
    assert team.act("jud", {"id": 2}, "send-back", text="Why?")
    work(team, "ann")
    assert team.get("jud", "/review")["counts"]["waiting"] == 2


def test_stop_waiting_frees_what_was_sent_back_or_skipped_by_all(make_team):
    team = make_team(size=2)
    batch(team, "ann", "bob")
    for name in ("ann", "bob"):
        work(team, name, 1)
        team.act(name, take(team, name), "skip", next=False)
    team.act("jud", {"id": 1}, "send-back", text="Look again.")
    assert team.send("meg", "POST", "/assignment/stop-waiting") == {"sentences": 2}
    assert [row["annotators"] for row in team.get("jud", "/review")["items"]] == [["ann", "bob"], []]
    assert team.accept("jud", team.get("jud", "/items/2"))


@pytest.mark.parametrize("share", [0, 100])
def test_a_batch_keeps_its_places_from_whoever_opens_a_sentence(make_team, share):
    team = make_team(size=1)
    early = team.get("out", "/items/1")
    batch(team, "ann", "bob", share=share)
    assert "kept for the people of the batch" in team.get("out", "/items/1")["locked"]
    fields = {
        "base": base(early),
        "analysis": team.analysis(early["words"], "X").to_json(),
        "draft": {"mine": 1},
    }
    assert not team.act("out", early, "accept", **fields)
    team.act("out", early, "skip"), team.act("out", early, "comments", text="May I?")
    assert team.get("out", "/items/1")["draft"]["data"] == {"mine": 1}
    assert len(work(team, "ann")) + len(work(team, "bob")) == (2 if share else 1)


def test_questions_doubts_and_skips_on_blind_work_reach_a_manager_at_once(make_team):
    team = make_team()
    batch(team, "ann", "jud")
    item = take(team, "ann")
    assert item["is_blind"] and item["readers"] == {"now": ["meg"], "later": ["jud"]}
    asked = team.act("ann", item, "comments", text="Which?")["comments"][0]["id"]
    team.act("ann", item, "flag", flagged=True, text="Unsure")
    second = team.act("ann", item, "skip", reason="Too hard")["item"]
    team.act("ann", second, "skip")
    assert inbox(team, "meg") == [
        ("skip", ""),
        ("skip", "Too hard"),
        ("doubt", "Unsure"),
        ("question", "Which?"),
    ]
    assert [kind for kind, _ in inbox(team, "jud")] == ["assigned"]
    assert team.act("meg", item, "comments", parent=asked, text="The first")
    assert ("reply", "The first") in inbox(team, "ann")
    assert team.get("jud", "/items/1")["comments"] == []
    work(team, "jud")
    assert ("question", "Which?") in inbox(team, "jud")


def test_a_question_goes_on_to_whoever_takes_over(make_team):
    team = make_team()
    team.send("meg", "DELETE", f"/members/{team.ids['jud']}")
    team.act("ann", take(team, "ann"), "comments", text="Which?")
    assert inbox(team, "meg") == [("question", "Which?")]
    team.send("meg", "POST", "/members", {"name": "bob", "role": "manager"})
    team.send("bob", "DELETE", f"/members/{team.ids['meg']}")
    assert inbox(team, "bob") == [("question", "Which?")]


def test_the_dashboard_counts_what_was_adjudicated_in_bulk(make_team):
    team = make_team()
    batch(team, "ann", "bob")
    hers = work(team, "ann")
    for id, mark in hers.items():
        team.accept("bob", take(team, "bob"), mark if id > 1 else None)
    team.accept("jud", team.get("jud", "/items/1"))
    assert team.send("jud", "POST", "/review/identical", {})["accepted"] == 2
    people = {row["name"]: row["adjudicated"] for row in team.get("meg", "/dashboard")["people"]}
    assert people["jud"] == 3
    assert [row["adjudicated"] for row in team.get("meg", "/dashboard/data/days")["rows"]] == [3]


def test_a_copied_cookie_ends_with_its_sign_in(app, client):
    ann, elsewhere, thief = client(), client("ann"), app.test_client()
    ann.post("/api/session", json={"name": "ann", "password": PASSWORD})
    name = app.config["SESSION_COOKIE_NAME"]
    thief.set_cookie(name, ann.get_cookie(name).value)
    assert thief.get("/api/inbox").status_code == 200
    ann.post("/sign-out")
    assert thief.get("/api/inbox").status_code == 401
    assert elsewhere.get("/api/inbox").status_code == 200


def test_sending_back_does_not_outdate_the_authors_draft(make_team):
    team = make_team()
    work(team, "ann", 1)
    team.send("ann", "PUT", "/items/1/draft", {"base": base(team.get("ann", "/items/1")), "data": {"a": 1}})
    assert team.act("jud", {"id": 1}, "send-back", text="Why?")
    item = team.get("ann", "/items/1")
    assert (item["draft"]["data"], item["draft"]["stale"], item["draft"]["base"]) == (
        {"a": 1},
        False,
        base(item),
    )
