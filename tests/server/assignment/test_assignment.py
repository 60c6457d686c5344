"""Sharing out work: overlap, batches, check items and practice."""

from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from sqlalchemy import update
from tests.support import seed_trees, teams
from tests.support.editor import phrase, suggested

from treegloss.server.corpus.lifecycle import copies
from treegloss.server.corpus.tables import Batch, Item, Lease
from treegloss.server.platform.database.columns import now
from treegloss.trees.tree import Tree


@pytest.fixture
def team(site, make_project, editor):
    def make(size=4, **plan):
        project = make_project(sentences=[f"sentence number{n}" for n in range(size)])
        teams.plan(site, project, **plan)
        return project, *(editor(name, project) for name in ("ann", "bob", "meg"))

    return make


def work(person, label="S", limit=100):
    """Accept all that the queue gives, and return the ids."""
    done, item = [], person.next()
    while item and len(done) < limit:
        done.append(item["id"])
        item = person.accept(item, phrase(item["words"], label), next=len(done) < limit)["item"]
    return done


def abandon(site):
    with site.db.write() as session:
        session.execute(update(Lease).values(expires_at=now() - timedelta(seconds=1)))


def labels_learned(site, project):
    with site.models.use(project) as live:
        return set(live.model.usage.scheme().categories)


def test_the_chosen_share_is_annotated_twice(team):
    _, ann, bob, meg = team(20, share=25)
    first, second = work(ann), work(bob)
    assert len(first) == 20 and len(second) == 5 and not work(meg)
    progress = meg.get("/progress")
    assert (progress["accepted"], progress["review"], progress["blind"]) == (15, 5, 0)
    assert (ann.get("/progress")["mine"], bob.get("/progress")["mine"]) == (20, 5)


@pytest.mark.both_databases
def test_the_model_knows_nothing_then_all_versions_then_the_result(site, team):
    project, ann, bob, meg = team(1, share=100, people=2)
    (item_id,) = work(ann, "First")
    assert labels_learned(site, project) == set()
    work(bob, "Second")
    assert labels_learned(site, project) == {"First", "Second"}

    own = bob.open({"id": item_id})
    bob.accept(own, phrase(own["words"], "Corrected"))
    assert labels_learned(site, project) == {"First", "Corrected"}
    bob.act("withdraw", own, base=bob.open(own)["revision"]["id"])
    assert labels_learned(site, project) == set()
    work(bob, "Second")

    item = meg.open(own)
    meg.accept(item, phrase(item["words"], "Result"))
    assert labels_learned(site, project) == {"Result"}
    seen = ann.open(item)
    assert seen["revision"]["kind"] == "adjudicate" and "adjudicated" in seen["locked"]
    assert ann.accept(seen, phrase(item["words"], "Mine"), status=422)["code"] == "locked"
    assert {"First", "Second", "Result"} < {
        one["analysis"]["nodes"][0]["category"] for one in ann.get(f"/items/{item_id}/revisions")["revisions"]
    }

    meg.act("withdraw", item, base=seen["revision"]["id"])
    assert meg.open(item)["status"] == "review" and labels_learned(site, project) == {"First", "Second"}


def test_opening_a_sentence_directly_does_not_evade_the_overlap(team):
    _, ann, bob, meg = team(1, share=100)
    item = meg.open({"id": 1})
    assert meg.get("/progress")["open"] == 1, "viewing changes nothing"
    ann.accept(item, phrase(item["words"], "First"))
    assert "First" not in suggested(bob.next())


@pytest.mark.both_databases
def test_people_who_ask_at_once_do_no_unplanned_double_work(team):
    _, *people = team(9, share=100, people=2)
    with ThreadPoolExecutor(3) as pool:
        done = [item for some in pool.map(work, people) for item in some]
    assert len(done) == 18 and all(done.count(item) == 2 for item in done)


def test_an_abandoned_copy_frees_its_place(site, team):
    _, ann, bob, meg = team(1, share=100)
    held = ann.next()
    ann.draft(held, {"kept": True})
    work(bob)
    assert meg.next() is None
    abandon(site)
    assert work(meg) == [held["id"]]
    assert ann.next() is None
    assert ann.open(held)["draft"]["data"] == {"kept": True}
    ann.accept(held, phrase(held["words"], "Late"))
    with site.db.read() as session:
        assert len(copies.versions(session, session.get(Item, held["id"]))) == 3


def test_a_skipped_copy_returns_last(team):
    _, ann, _, _ = team(3, share=100)
    first = ann.next()
    ann.act("skip", first)
    assert work(ann) == [first["id"] + 1, first["id"] + 2, first["id"]]


def test_a_version_that_is_sent_back_waits_for_its_author(site, team):
    project, ann, bob, meg = team(1, share=100)
    (item_id,), _ = work(ann, "First"), work(bob, "Second")
    meg.act("send-back", {"id": item_id}, users=[teams.user_id(site, "bob")], text="Look again.")
    assert meg.next() is None and ann.next() is None and labels_learned(site, project) == set()
    assert suggested(bob.next()) == {"Second"}
    work(bob, "Third")
    assert labels_learned(site, project) == {"First", "Third"}


def test_a_manager_can_stop_waiting(team):
    _, ann, _, meg = team(3, share=100)
    work(ann, limit=2)
    ann.next()
    assert meg.call("POST", "/assignment/stop-waiting") == {"sentences": 2}
    assert [meg.get("/progress")[status] for status in ("blind", "review")] == [1, 2]


@pytest.mark.both_databases
def test_a_batch_is_kept_for_its_people_until_they_abandon_it(site, team):
    _, ann, bob, meg = team(6)
    meg.call("POST", "/batches", {"name": "Week 1", "users": [teams.user_id(site, "ann")], "size": 3})
    assert work(bob) == [4, 5, 6] and bob.get("/batches") == {"batches": []}
    assert work(ann, limit=1) == [1]
    (batch,) = ann.get("/batches")["batches"]
    assert (batch["done"], batch["total"], batch["state"]) == (1, 3, "kept")
    with site.db.write() as session:
        session.execute(update(Batch).values(touched_at=now() - timedelta(days=8)))
    assert meg.get("/batches")["batches"][0]["state"] == "returned"
    assert work(bob) == [2, 3]


def test_batches_alone_are_handed_out_if_so_planned(site, team):
    _, ann, bob, meg = team(4, queue="batches")
    both = [teams.user_id(site, name) for name in ("ann", "bob")]
    assert ann.next() is None
    order = {"name": "Pair", "users": both, "size": 2, "share": 100}
    assert "at least 2" in meg.call("POST", "/batches", order | {"users": both[:1]}, 422)["message"]
    outsider = [teams.user_id(site, "res"), *both]
    assert "may annotate" in meg.call("POST", "/batches", order | {"users": outsider}, 422)["message"]
    batch = meg.call("POST", "/batches", order)["id"]
    assert work(ann) == [1, 2] and meg.next() is None
    meg.call("PATCH", f"/batches/{batch}", {"users": [teams.user_id(site, "meg")]}, 204)
    assert bob.next() is None and work(meg, limit=1) == [1]
    meg.call("DELETE", f"/batches/{batch}", status=204)
    assert meg.next() is None and meg.get("/batches") == {"batches": []}


def test_following_a_text_passes_over_other_peoples_batches(site, team):
    _, ann, _, meg = team(4)
    item = ann.next()
    meg.call("POST", "/batches", {"name": "His", "users": [teams.user_id(site, "bob")], "size": 2})
    assert ann.accept(item, phrase(item["words"], "S"), next="text")["item"]["id"] == 4


@pytest.mark.both_databases
def test_check_items_are_hidden_and_marked(site, team):
    project, ann, bob, meg = team(4)
    known = [phrase(["check", word], "Known") for word in ("one", "two")]
    teams.plan(site, project, check_document=teams.add_reference(site, project, known), check_share=50)
    ordinary = ann.next()
    check = ann.accept(ordinary, phrase(ordinary["words"], "S"))["item"]
    assert check["words"][0] == "check" and "Known" not in str(check)
    for key in ("status", "analysis", "locked", "is_practice", "revision"):
        assert check[key] == ordinary[key]
    assert check["document"]["name"] == ordinary["document"]["name"]
    bob.get(f"/items/{check['id']}", 404)

    following = ann.accept(check, phrase(check["words"], "Known"))["item"]
    assert following["id"] == ordinary["id"] + 1
    assert len(work(ann, "Wrong")) == 4
    assert labels_learned(site, project) == {"S", "Wrong"} and ann.counts() == (4, 0, 0)
    (result,) = meg.get("/marks")["people"]
    assert [result[key] for key in ("name", "sentences", "accuracy", "corrections")] == ["ann", 2, 50, 0.5]
    ann.get(f"/marks/{result['user_id']}?kind=check", 403)
    ann.get(f"/marks/{result['user_id']}/{check['id']}?kind=practice", 404)


def test_practice_shows_the_answer_afterwards_and_counts_the_first_try(site, team):
    project, ann, bob, meg = team(1)
    document = teams.add_reference(site, project, seed_trees(2))
    meg.call("PUT", "/assignment", {"practice_document": document, "check_document": document}, 422)
    meg.call("PUT", "/assignment", {"practice_document": document})
    item = ann.call("POST", "/practice")["item"]
    answer = f"/marks/{teams.user_id(site, 'ann')}/{item['id']}"
    assert item["is_practice"] and item["analysis"] is None
    ann.get(answer, 404)
    assert ann.next()["words"] == ["sentence", "number0"]
    assert ann.accept(item, phrase(item["words"], "Wrong"))["item"]["is_practice"]
    shown = ann.get(answer)
    assert Tree.from_json(shown["reference"]) == seed_trees(1)[0] and shown["differences"]
    ann.accept(ann.open(item), seed_trees(1)[0])
    assert ann.get(answer) == shown and labels_learned(site, project) == set()
    bob.get(answer, 403)


def test_a_batch_that_finds_only_examples_says_how_to_take_them(editor, make_project):
    meg = editor("meg", make_project(seed=seed_trees(2)))
    order = {"name": "Again", "users": [meg.client.get("/api/session").json["user"]["id"]], "again": True}
    assert "choose their document" in meg.call("POST", "/batches", order, 422)["message"]
