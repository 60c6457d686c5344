"""The queue, drafts, revisions and comments, through the API."""

import json

import pytest
from sqlalchemy import update
from tests.support import action, seed_trees
from tests.support.editor import base, phrase, suggested

from treegloss.server.activity import log, log_scope
from treegloss.server.corpus.tables import Item, Lease
from treegloss.server.platform.database.columns import now
from treegloss.server.workspace import replacing
from treegloss.trees.tree import Tree

SENTENCES = ["one red fox", "two red foxes", "three old dogs", "four old cats"]


@pytest.fixture
def project(make_project):
    return make_project(sentences=SENTENCES)


@pytest.fixture
def ann(editor, project):
    return editor("ann", project)


@pytest.fixture
def bob(editor, project):
    return editor("bob", project)


@pytest.fixture
def logged(access, project):
    def events(*types):
        scope = log_scope.of_project(access("res", project), log_scope.LogFilter())
        lines = "".join(log.export(scope, "jsonl", with_names=True)).splitlines()
        return [event for event in map(json.loads, lines) if not types or event["type"] in types]

    return events


def expire_leases(site):
    with site.db.write() as session:
        session.execute(update(Lease).values(expires_at=now()))


def test_two_people_get_different_sentences_and_keep_their_own(ann, bob):
    first, second = ann.next(), bob.next()
    assert (first["name"], second["name"]) == ("1", "2")
    assert (ann.next()["id"], bob.next()["id"]) == (first["id"], second["id"])
    assert bob.open(first)["held_by"] == "ann"
    assert [one["words"][0] for one in second["context"]["before"]] == ["one"]
    assert [one["words"][0] for one in second["context"]["after"]] == ["three", "four"]


def test_an_abandoned_sentence_returns_unless_its_holder_is_still_at_work(site, ann, bob, editor, project):
    first = ann.next()
    expire_leases(site)
    ann.call("POST", "/events", {"events": [action(type="activity", item=first["id"])]})
    assert bob.next()["id"] != first["id"]
    expire_leases(site)
    assert editor("meg", project).next()["id"] == first["id"]
    assert ann.next()["id"] != first["id"]


def test_accepted_skipped_and_untouched_differ_and_the_skipped_one_returns(ann):
    skipped = ann.accept(ann.next())["item"]
    ann.draft(skipped, {"half": "done"})
    third = ann.act("skip", skipped, reason="Ask about “foxes”")["item"]
    assert ann.counts() == (1, 1, 2)
    again = ann.accept(ann.accept(third)["item"])["item"]
    assert (again["id"], again["status"], again["draft"]["data"]) == (
        skipped["id"],
        "skipped",
        {"half": "done"},
    )
    assert [(c["kind"], c["text"]) for c in again["comments"]] == [("skip", "Ask about “foxes”")]
    assert ann.act("skip", again)["item"] is None
    assert ann.accept(ann.next())["item"] is None
    assert ann.counts() == (4, 0, 0)
    assert [item["name"] for item in ann.get("/history")["items"]] == ["2", "4", "3", "1"]


def test_looking_changes_nothing(ann, editor, project, logged):
    item = ann.next()
    ann.draft(item, {"mine": 1})
    before, meg = logged(), editor("meg", project)
    assert meg.open(item)["draft"] is None
    untouched = meg.open(item["context"]["after"][0])
    assert logged() == before
    assert ann.open(item)["draft"]["data"] == {"mine": 1}
    assert ann.accept(item)["item"]["id"] == untouched["id"]


def test_a_stale_save_is_refused_and_its_draft_kept(ann, bob):
    item = ann.next()
    bob.accept(item, phrase(item["words"], "BOB"))
    refusal = ann.accept(item, phrase(item["words"], "ANN"), 409, draft={"undo": [1, 2]})
    assert refusal["code"] == "stale" and "by bob" in refusal["message"]
    reopened = ann.open(item)
    assert reopened["analysis"]["nodes"][0]["category"] == "BOB"
    assert (reopened["draft"]["data"], reopened["draft"]["stale"]) == ({"undo": [1, 2]}, True)
    assert ann.draft(item, {"undo": [1, 2, 3]}, 409)["code"] == "stale"
    assert ann.open(item)["draft"]["data"] == {"undo": [1, 2, 3]}
    ann.accept(item, phrase(item["words"], "ANN"), base=refusal["detail"]["revision"]["id"])
    newer, older = ann.get(f"/items/{item['id']}/revisions")["revisions"]
    assert (newer["user"], older["user"], newer["base"]) == ("ann", "bob", older["id"])
    assert ann.open(item)["draft"] is None


def test_two_tabs_do_not_overwrite_each_others_drafts(ann):
    item = ann.next()
    assert ann.draft(item, {"tab": 1}, tab="left") == {"serial": 1}
    assert ann.draft(item, {"tab": 1, "resent": True}, tab="left") == {"serial": 2}
    refusal = ann.draft(item, {"tab": 2}, 409, tab="right", serial=1)
    assert (refusal["code"], refusal["detail"]["draft"]["data"]["tab"]) == ("draft_conflict", 1)
    assert ann.open(item)["draft"]["data"]["tab"] == 1
    assert ann.draft(item, {"tab": 2}, tab="right", serial=2) == {"serial": 3}
    ann.call("DELETE", f"/items/{item['id']}/draft", status=204)
    assert ann.open(item)["draft"] is None


def test_a_draft_that_arrives_after_its_accept_does_not_return(ann):
    item = ann.next()
    ann.accept(item)
    ann.draft(item, {"late": True}, 409)
    assert ann.open(item)["draft"] is None


def test_sending_an_action_again_changes_nothing(ann, logged):
    item = ann.next()
    edit = action(type="edit", item=item["id"], model=item["model"], data={"step": "relabel"})
    first, second = (ann.accept(item, id="once", events=[edit, edit]) for _ in range(2))
    assert (first["revision"], first["item"]["id"]) == (second["revision"], second["item"]["id"])
    for _ in range(2):
        ann.act("comments", item, id="note", text="Hm")
        ann.act("skip", first["item"], id="later")
    types = ["serve", "suggest", "edit", "accept", "serve", "suggest", "comment", "skip", "serve", "suggest"]
    assert [event["type"] for event in logged() if event["user_name"] == "ann"] == types
    assert len(ann.open(item)["comments"]) == 1
    assert logged("accept")[0]["revision"] == first["revision"]
    assert "another action" in ann.accept(first["item"], status=422, id="once")["message"]


def test_a_bad_event_is_refused_alone(ann, logged):
    item = ann.next()
    bad = [action(type="accept"), action(type="edit"), action(type="open", time=1e300), "text"]
    bad.append(action(type="open", data={"tree": "x" * 300_000}))
    answer = ann.call("POST", "/events", {"events": [*bad, action(type="hide", time=86_400_500)]})
    assert (answer["stored"], len(answer["rejected"])) == (1, 5)
    assert logged("hide")[0]["client_time"] == "1970-01-02T00:00:00.500Z"
    ann.accept(item, events=bad)
    assert len(logged("accept")) == 1


def test_a_broken_request_gets_a_reason_and_stores_nothing(ann, logged):
    item = ann.next()
    orphan = {"tokens": [{"form": "a", "parent": 7}]}
    assert "does not exist" in ann.accept(item, status=422, analysis=orphan)["message"]
    assert "base" in ann.act("accept", item, 422, analysis={})["message"]
    url = f"{ann.base}/items/{item['id']}/draft"
    for body in ('{"base": null, "data": [NaN]}', '{"base": null, "data": ["\\ud800"]}', "[" * 9999, ""):
        assert ann.client.put(url, data=body, content_type="application/json").status_code == 400
    assert ann.client.put(url, json={"base": None, "data": ["x" * 2**23]}).json["code"] == "too_large"
    ann.get("/items/99999999999999999999", 404)
    assert not logged("accept") and ann.open(item)["draft"] is None


def test_changed_tokens_show_everywhere(ann):
    item = ann.next()
    following = ann.accept(item, phrase(["one", "re", "d", "fox"], "NP"))["item"]
    assert following["context"]["before"][0]["words"] == ["one", "re", "d", "fox"]
    assert b"one re d fox" in ann.client.get(f"{ann.base[4:]}/sentences?text=RE+D").data


def test_comments_and_doubts(ann, bob):
    item = ann.next()
    assert ann.act("flag", item, flagged=True, text="NP or DP?", anchor="n1")["flagged"]
    assert ann.get("/progress")["flagged"] == 1
    bob.act("comments", item, text="<b>NP</b>")
    page = ann.client.get(f"{ann.base[4:]}/sentences?status=flagged").text
    assert "&lt;b&gt;NP&lt;/b&gt;" in page and "two red foxes" not in page
    thread = bob.act("flag", item, flagged=False)
    assert [(c["user"], c["kind"]) for c in thread["comments"]] == [
        ("ann", "doubt"),
        ("bob", "comment"),
        ("bob", "resolved"),
    ]
    assert ann.get("/progress")["flagged"] == 0
    ann.act("comments", item, 422, text="  ")


def test_withdrawing_reopens_a_sentence_with_its_tree(ann):
    item = ann.next()
    ann.accept(item, phrase(item["words"], "NP"), next=False)
    ann.act("withdraw", item, 409, base=None)
    reopened = ann.act("withdraw", item, base=base(ann.open(item)))["item"]
    assert (reopened["status"], suggested(reopened), ann.counts()) == ("open", {"NP"}, (0, 0, 4))
    assert ann.next()["id"] == item["id"]


def test_parts_of_a_split_sentence_keep_its_place(site, access, project, ann):
    item = ann.accept(ann.next())["item"]
    parts = [replacing.Part(Tree.flat(words).to_json(), {}) for words in (["two"], ["red", "foxes"])]
    with site.db.write() as session:
        replacing.replace(session, access("ann", project), [session.get_one(Item, item["id"])], parts)
    assert ann.accept(item, status=409)["code"] == "replaced"
    served, following = [], ann.next()
    while following:
        served.append(" ".join(following["words"]))
        following = ann.accept(following)["item"]
    assert served == ["two", "red foxes", *SENTENCES[2:]]


def test_random_order_serves_everything_once(make_project, editor):
    ann = editor("ann", make_project(sentences=[f"word{n}" for n in range(15)], order="random"))
    served, item = [], ann.next()
    while item:
        served.append(int(item["name"]))
        item = ann.accept(item)["item"]
    assert sorted(served) == list(range(1, 16)) != served


def test_uncertainty_order_follows_parse_entropy(site, make_project, editor):
    sentences = [" ".join(reversed(tree.words)) for tree in seed_trees(8)]
    project = make_project(seed=seed_trees(40), sentences=sentences, order="uncertainty")
    with site.models.use(project) as live:
        entropies = {text: live.model.parser.parse(text.split()).entropy for text in sentences}
    ann = editor("ann", project)
    served, item = [], ann.next()
    for _ in sentences:
        served.append(entropies[" ".join(item["words"])])
        item = ann.act("skip", item)["item"]
    assert served == sorted(entropies.values(), reverse=True) != list(entropies.values())


@pytest.mark.parametrize("sentence", ["the dog saw " * 50, "blorp zzyx quuux", ".", "word " * 300], ids=len)
def test_odd_sentences_get_a_tree_that_can_be_accepted(make_project, editor, sentence):
    ann = editor("ann", make_project(seed=seed_trees(40), sentences=[sentence, "The dog barks ."]))
    item = ann.next()
    assert [token["form"] for token in item["view"]["draft"]["tree"]["tokens"]] == sentence.split()
    assert (item["problem"], ann.accept(item)["item"]["problem"]) == (None, None)
    assert ann.get("/progress")["model"]["left_out"] == []
