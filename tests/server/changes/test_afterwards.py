"""What the pages show once a change has been applied, and until the model has learned it."""

from html import unescape

import pytest
from tests.server.changes.test_engine import changer, project_of  # noqa: F401
from tests.support import teams
from tests.support.changes import Changer
from tests.support.editor import phrase
from tests.support.reviews import add_versions
from tests.support.workspace import SEED, SENTENCES

from treegloss.server.changes import proposals
from treegloss.server.corpus.lifecycle import knowledge

WAITING = "Counting again after a change"


@pytest.fixture
def meg(changer):  # noqa: F811
    return changer(seed=SEED, sentences=SENTENCES)


def text(person, path):
    response = person.client.get(person.url + path)
    assert response.status_code == 200
    return unescape(response.text)


def categories(analysis):
    return {node["category"] for node in analysis["nodes"]}


@pytest.mark.both_databases
def test_its_sentences_are_listed_without_blind_work_and_references(site, client, meg, monkeypatch):
    monkeypatch.setattr(proposals, "PAGE", 3)
    project = project_of(meg)
    add_versions(site, project, ann=[phrase(one.split(), "NP") for one in SENTENCES[:1]], bob=[])
    teams.add_reference(site, project, [phrase(["known"], "NP")])
    change, bob = meg.apply(meg.rename("NP", "DP")), Changer(site, client("bob"), project)
    assert change["message"] == "Changed 6 sentences."
    meg.accept(item := meg.open({"id": 1}), phrase(item["words"], "LATER"), next=False)
    pages = [bob.get(f"/changes/{change['id']}/sentences?page={number}") for number in (1, 2)]
    assert [[one["name"] for one in page["sentences"]] for page in pages] == [["a", "b", "c"], ["d"]]
    first = pages[0]["sentences"][0]
    assert categories(first["before"]) ^ categories(first["after"]) == {"NP", "DP"}
    assert text(bob, f"/changes/{change['id']}?page=2").count("<figcaption>Before") == 1


def test_a_preview_can_be_applied_only_if_something_would_change(meg, editor):
    rule = "XP=n\n\nrelabel n YP"
    empty = meg.rewrite(rule)
    assert not empty["can_apply"] and "Nothing would change" in meg.page(empty)
    meg.call("POST", f"/changes/previews/{empty['id']}/apply", status=422)
    ann = editor("ann", project_of(meg))
    ann.draft(item := ann.next(), {"tree": phrase(item["words"], "XP").to_json()})
    assert meg.apply(meg.rewrite(rule))["message"] == "Changed 1 draft."
    meg.call("PATCH", "/scheme/parts", {"scheme": {"categories": [{"label": "UNUSED"}]}})
    assert meg.apply(meg.rename("UNUSED", "SPARE"))["message"] == "The scheme has changed too."


def test_the_scheme_waits_for_a_rewriting_but_not_for_a_renaming(site, meg, editor, monkeypatch):
    monkeypatch.setattr(knowledge, "MAX_UPDATES", 1)
    meg.apply(meg.rename("NP", "DP"))
    assert "Rename DP" in text(meg, "/scheme")
    ann = editor("ann", project_of(meg))
    item = ann.next()
    body = {"draft": item["view"]["draft"]}
    best = ann.call("POST", f"/items/{item['id']}/tree/nbest", body)["candidates"]
    assert {label for one in best for label in categories(one["tree"])} & {"NP", "DP"} == {"DP"}
    picked = ann.call("POST", f"/items/{item['id']}/tree/pick", body | {"tree": best[0]["tree"]})
    assert categories(picked["draft"]["tree"]) == categories(best[0]["tree"]) and not picked["violations"]

    meg.apply(meg.rewrite("DP=n\n\nrelabel n XP"))
    assert WAITING in text(meg, "/scheme") and "Rename DP" not in text(meg, "/scheme")
    assert meg.get("/scheme/parts")["outdated"] and "from before a change" in text(meg, "/scheme?part=rules")
    site.jobs.drain(("quick",))
    assert "Rename XP" in text(meg, "/scheme") and not meg.get("/scheme/parts")["outdated"]


def test_a_renaming_names_the_patterns_that_keep_the_old_name(site, meg):
    query = {"q": "VP < NP", "field": "pattern"}
    meg.call("PATCH", "/scheme/parts", {"scheme": {"checks": [{"pattern": "NP < VP", "message": "Odd"}]}})
    meg.call("POST", "/searches", {"name": "Objects", "query": query})
    meg.call("POST", "/searches", {"name": "Others", "query": query | {"q": "NPR"}})
    meg.call("POST", "/hit-batches", {"name": "Mine", "user": teams.user_id(site, "meg"), "query": query})
    meg.call("POST", "/rewriting/rules", {"name": "Tidy", "rules": "NP=n\n\nrelabel n XP"})
    named = ["check “Odd”", "saved rule “Tidy”", "saved search “Objects”", "batch of hits “Mine”"]
    preview = meg.rename("NP", "DP")
    assert [one.partition(" names NP")[0] for one in preview["cautions"]] == [f"The {one}" for one in named]
    change = meg.apply(preview)
    assert all(one in text(meg, f"/changes/{change['id']}") for one in named)
    assert "names NP, which has been renamed to DP" in text(meg, "/scheme?part=rules")
    meg.undo(change)
    assert "names NP" not in text(meg, f"/changes/{change['id']}") + text(meg, "/scheme?part=rules")


def test_a_large_write_is_checkpointed_after_its_turn_and_leaves_its_connection_as_it_was(site):
    backend = site.db.backend
    if backend.title != "SQLite":
        pytest.skip("Only SQLite has a checkpoint in a commit.")

    def settings(session):
        pragmas = "cache_size", "wal_autocheckpoint"
        return [session.connection().exec_driver_sql(f"PRAGMA {one}").scalar() for one in pragmas]

    with site.db.write() as session:
        usual, size = settings(session), backend.path.stat().st_size
        backend.begin_large_write(session)
        assert settings(session) != usual
        session.connection().exec_driver_sql("CREATE TABLE large AS SELECT zeroblob(3000000)")
    assert backend.path.stat().st_size > size + 2_000_000
    with site.db.write() as session:
        assert settings(session) == usual
