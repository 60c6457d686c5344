"""The engine of changes, mostly by way of renaming: what it reaches, and that it is whole or nothing."""

import re

import pytest
from sqlalchemy import func, select
from tests.support import downloads, teams
from tests.support.changes import Changer, keys
from tests.support.editor import base, phrase, suggested
from tests.support.reviews import add_versions
from tests.support.workspace import SEED, SENTENCES, clause

from treegloss.server.activity import erasure
from treegloss.server.changes import carrying, previews, proposals, transformation
from treegloss.server.changes.tables import Preview, Proposal
from treegloss.server.corpus import revisions
from treegloss.server.corpus.lifecycle import knowledge
from treegloss.server.corpus.search import finding, segments
from treegloss.server.corpus.tables import Item, Revision
from treegloss.server.learning import consistency
from treegloss.server.platform import OPERATOR
from treegloss.server.platform.tables import Event, Job
from treegloss.trees.tree import SecondaryEdge


@pytest.fixture
def changer(site, client, make_project):
    return lambda **given: Changer(site, client("meg"), make_project(**given))


def project_of(meg):
    return int(meg.url.rpartition("/")[2])


def stored(site):
    """The categories in every item's newest analysis."""
    with site.db.read() as session:
        items = session.scalars(select(Item).order_by(Item.id)).all()
        return [{node["category"] for node in revisions.analysis(session, item)["nodes"]} for item in items]


def count(site, table):
    return site.db.scalar(select(func.count()).select_from(table))


@pytest.mark.both_databases
def test_it_reaches_archived_texts_versions_references_and_trees_to_correct(site, changer, access):
    meg = changer(seed=SEED, sentences=["a b", "c d"], trees=[clause("cow", "saw", "man", "to-correct")])
    project = project_of(meg)
    first, second = phrase(["a", "b"], "NP"), phrase(["c", "d"], "NP")
    add_versions(site, project, ann=[first, second], bob=[first])
    teams.add_reference(site, project, [phrase(["known"], "NP")])
    seed = meg.get("/documents")["documents"][0]["id"]
    formats = "export", "jsonl"
    before = stored(site), [downloads.render(site, access("meg", project), one) for one in formats]
    meg.call("PATCH", f"/documents/{seed}", {"archived": True})

    preview = meg.rename("NP", "DP")
    shown = [(one["name"], one["archived"], one["owner"]) for one in preview["proposals"]]
    assert shown == [
        *((name, True, None) for name in "abcd"),
        *((preview["proposals"][4]["name"], False, name) for name in ("ann", "bob")),
        ("to-correct", False, None),
    ]
    assert "known" not in meg.page(preview) and stored(site) == before[0]
    boxes = re.findall(r'<input type="checkbox".*?>', meg.page(preview))
    assert len(boxes) == 8 and all("disabled" in box for box in boxes), "until a script can store them"
    change = meg.apply(preview)
    assert change["message"] == "Changed 8 sentences."
    assert stored(site) == [{"DP" if label == "NP" else label for label in one} for one in before[0]]
    assert meg.get("/agreement")["overall"]["identical"] == 100
    made = site.db.scalars(select(Revision).filter_by(job_id=change["id"]).order_by(Revision.id))
    assert [one.user and one.user.name for one in made if one.user] == ["ann", "bob", "ann"]
    told = site.db.scalars(select(Event).filter_by(type="revise").order_by(Event.id))
    assert [event.revision_id for event in told] == [one.id for one in made]
    assert told[0].data == {
        "kind": "rename",
        "job": change["id"],
        "labels": "categories",
        "old": "NP",
        "new": "DP",
    }

    undoing = meg.undo(change)
    assert meg.undo(change)["id"] == undoing["id"] and undoing["title"].startswith("Undo: Rename")
    meg.call("PATCH", f"/documents/{seed}", {"archived": False})
    assert (stored(site), [downloads.render(site, access("meg", project), one) for one in formats]) == before
    assert [one["can_undo"] for one in meg.get("/changes")["changes"]] == [True, False]


@pytest.mark.both_databases
def test_a_preview_is_computed_once_and_its_ticks_last_across_pages(site, changer, access, monkeypatch):
    for module, name, value in (
        (proposals, "PAGE", 2),
        (transformation, "FIRST_BATCH", 1),
        (segments, "LOOSE", 0),
    ):
        monkeypatch.setattr(module, name, value)
    meg = changer(seed=[*SEED, phrase(["other"], "XP")])
    manager = access("meg", project_of(meg))
    finding.prepare(manager)
    site.jobs.drain(("quick",))
    params = {"kind": "categories", "old": "NP", "new": "DP", "merges": False}
    begun = previews.begin(manager, site.cache, "rename", params, seconds=0)
    assert (begun.is_complete, count(site, Proposal)) == (False, 1)
    meg.call("POST", f"/changes/previews/{begun.id}/apply", status=422)

    preview = meg.rename("NP", "DP")
    assert (preview["id"], preview["complete"], preview["pages"]) == (begun.id, True, 2)
    meg.tick(preview, groups={"changed": False}, hidden=False)
    meg.call("POST", f"/changes/previews/{begun.id}/apply", status=422)
    meg.tick(preview, ticks={keys(preview)[1]: True})
    ticked = meg.tick(preview, ticks={keys(meg.preview(begun.id, "?page=2"))[0]: True})
    assert ticked["groups"][0]["ticked"] == 2 and count(site, Proposal) == 4
    change = meg.apply(preview)
    assert meg.apply(preview)["id"] == change["id"]
    assert ["DP" in one for one in stored(site)] == [False, True, True, False, False]
    meg.tick(preview, 422, groups={"changed": True})
    previews.remove_old(site.db)
    assert count(site, Proposal) == 0


def test_a_failure_in_its_last_moment_changes_nothing_and_it_can_be_applied_again(site, changer, monkeypatch):
    meg = changer(seed=SEED)
    before, preview = (stored(site), count(site, Revision), count(site, Event)), meg.rename("NP", "DP")
    with monkeypatch.context() as patch:
        patch.setattr(carrying, "carry_drafts", lambda *_: 1 / 0)
        site.jobs.run(failed := meg.call("POST", f"/changes/previews/{preview['id']}/apply")["id"])
    assert "No sentence was changed" in meg.client.get(f"{meg.url}/changes/{failed}").text
    assert (stored(site), count(site, Revision), count(site, Event)) == before
    meg.call("POST", f"/changes/{failed}/undo", status=422)
    assert meg.tick(preview, hidden=False)["job"] is None
    assert meg.apply(preview)["message"] == "Changed 4 sentences."


def test_a_change_whose_worker_dies_after_its_transaction_is_done(site, changer, monkeypatch):
    meg = changer(seed=SEED)
    job = meg.call("POST", f"/changes/previews/{meg.rename('NP', 'DP')['id']}/apply")
    monkeypatch.setattr(type(site.jobs), "_finish", lambda *_: None)
    site.jobs.run(job["id"])
    assert site.db.scalar(select(Job.message).filter_by(id=job["id"], state="done")) == "Changed 4 sentences."


def test_a_renaming_takes_in_later_work_and_its_undoing_names_what_was_edited(site, changer, editor):
    meg = changer(seed=SEED[:2], sentences=SENTENCES[2:])
    ann, preview = editor("ann", project_of(meg)), meg.rename("NP", "DP")
    ann.accept(late := ann.next(), phrase(late["words"], "NP"), next=False)
    change = meg.apply(preview)
    assert change["message"] == "Changed 3 sentences."
    ann.accept(ann.open(late), phrase(late["words"], "MINE"), next=False)
    undoing = meg.undo(change)
    assert undoing["edited"] == [{"id": late["id"], "name": late["name"]}]
    assert [labels & {"NP", "DP", "MINE"} for labels in stored(site)] == [{"NP"}, {"NP"}, {"MINE"}]


def test_undoing_a_merge_parts_the_labels_and_the_scheme_again(site, changer):
    meg = changer(seed=SEED)
    labels = [{"label": "NP", "description": "Noun phrase"}, {"label": "VP", "description": "Verb phrase"}]
    scheme = meg.call("PATCH", "/scheme/parts", {"scheme": {"categories": labels}})["scheme"]
    before, preview = stored(site), meg.rename("NP", "VP")
    assert "exists already" in preview["cautions"][0]
    change = meg.apply(preview)
    assert meg.get("/scheme/parts")["scheme"]["categories"] == labels[1:]
    meg.undo(change)
    assert (stored(site), meg.get("/scheme/parts")["scheme"]["categories"]) == (before, scheme["categories"])


def test_until_the_parser_has_learned_a_renaming_nothing_shows_the_old_name(changer, editor, monkeypatch):
    monkeypatch.setattr(knowledge, "MAX_UPDATES", 1)
    meg = changer(seed=SEED, sentences=SENTENCES)
    ann = editor("ann", project_of(meg))

    def shown():
        item = ann.next()
        ranked = {label for rating in item["view"]["ratings"].values() for label, _ in rating["labels"]}
        counts = {one["label"]: one["uses"] for one in meg.get("/scheme/parts")["labels"]["categories"]}
        assert not item["view"]["violations"]
        return (suggested(item) | ranked) & {"NP", "DP"}, counts.get("NP"), counts.get("DP")

    change = meg.apply(meg.rename("NP", "DP"))
    assert shown() == ({"DP"}, None, 7) and meg.rename("VP", "DP")["cautions"]
    meg.undo(change)
    assert shown() == ({"NP"}, 7, None)


def test_an_editor_that_was_open_does_not_bring_the_old_name_back(changer, editor):
    meg = changer(seed=SEED, sentences=SENTENCES)
    ann = editor("ann", project_of(meg))
    new, old, untouched = ann.next(), ann.open({"id": 1}), ann.open({"id": 2})
    ann.draft(old, old["view"]["draft"] | {"history": ["kept"]})
    assert meg.apply(meg.rename("NP", "DP"))["message"] == "Changed 4 sentences and 1 draft."
    assert not ann.open(old)["draft"]["stale"] and "NP" not in suggested(ann.open(old))

    mine = {"tree": phrase(new["words"], "NP")._replace(id="mine").to_json()}
    refusal = ann.draft(new, mine, 409, change=new["change"])
    assert refusal["code"] == "revised" and "NP to DP" in refusal["message"]
    assert ann.accept(new, status=409, change=new["change"], draft=mine)["code"] == "revised"
    again = ann.open(new)
    assert (suggested(again), again["draft"]["data"]["tree"]["id"]) == ({"DP"}, "mine")
    ann.accept(again, change=again["change"], next=False)

    # Work that the change would not alter goes through, although its sentence has a newer revision.
    ann.accept(untouched, phrase(untouched["words"], "XP"), change=untouched["change"], next=False)
    assert base(ann.open(untouched)) > base(untouched)


def test_a_label_that_only_trees_to_correct_have_can_be_renamed(site, changer):
    meg = changer(seed=SEED, trees=[phrase(["odd"], "ODD")])
    renaming = {"kind": "categories", "old": "ODD", "new": "EVEN"}
    assert meg.get("/scheme/renamings/preview?kind=categories&old=ODD&new=EVEN")["to_correct"] == 1
    meg.call("POST", "/scheme/renamings", renaming | {"old": "NONE"}, 404)
    meg.finished(meg.call("POST", "/scheme/renamings", renaming))
    assert stored(site)[-1] == {"EVEN"}


def test_erasing_a_person_removes_the_previews_that_hold_their_work(site, changer, editor):
    meg = changer(seed=SEED, sentences=SENTENCES)
    ann = editor("ann", project_of(meg))
    ann.accept(ann.next(), next=False)
    job = meg.call("POST", f"/changes/previews/{meg.rename('NP', 'DP')['id']}/apply")
    erasure.erase(site.db, site.cache, OPERATOR, teams.user_id(site, "ann"))
    assert count(site, Preview) == count(site, Proposal) == 0
    site.jobs.run(job["id"])
    assert "Preview the change again" in meg.get(f"/changes/{job['id']}")["message"]


def test_the_consistency_report_is_made_anew_after_a_change(site, changer, access):
    twice = [phrase(["the", "end"], label)._replace(id=str(n)) for n, label in enumerate(("NP", "NP", "XP"))]
    meg = changer(seed=twice)
    manager = access("meg", project_of(meg))
    consistency.start(manager)
    site.jobs.drain()
    meg.apply(meg.rename("NP", "DP"))
    assert not consistency.page(manager, "strings", 1).strings
    site.jobs.drain()
    ((_, variants),) = consistency.page(manager, "strings", 1).strings
    assert [(one.analysis, one.times) for one in variants] == [("(DP X X)", 2), ("(XP X X)", 1)]


def test_a_request_that_waits_for_a_preview_gets_all_of_it_beside_the_job(site, changer, access, monkeypatch):
    monkeypatch.setattr(transformation, "FIRST_BATCH", 1)
    meg, compute = changer(seed=SEED), previews.compute
    manager = access("meg", project_of(meg))

    def overtaken(access, cache, change, preview, **given):
        monkeypatch.setattr(previews, "compute", compute)
        compute(access, cache, change, previews.get(manager, preview.id), deadline=0)
        compute(access, cache, change, preview, **given)

    monkeypatch.setattr(previews, "compute", overtaken)
    assert previews.begin(
        manager, site.cache, "rename", {"kind": "tags", "old": "N", "new": "M"}, 60
    ).is_complete


def test_renaming_a_function_reaches_a_secondary_edge_through_the_index(site, changer, access, monkeypatch):
    monkeypatch.setattr(segments, "LOOSE", 0)
    meg = changer(seed=[SEED[0]._replace(secondary=(SecondaryEdge("t1", "n3", 'rare "one"'),)), SEED[1]])
    finding.prepare(access("meg", project_of(meg)))
    site.jobs.drain(("quick",))
    assert [one["name"] for one in meg.rename('rare "one"', "new", "functions")["proposals"]] == ["a"]
