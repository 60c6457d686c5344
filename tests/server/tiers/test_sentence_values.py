"""The tiers of a sentence and of its text, through accepting, blind work and adjudication."""

import io

import pytest
from tests.support import sites, teams
from tests.support.glosses import glossed
from tests.support.reviews import add_versions
from tests.support.sounds import recording, timed
from tests.support.tiers import Manager, tree

from treegloss.server.corpus import sound
from treegloss.server.transfer import imports

META = [["sent_id", "7"], ["translation", "Go home"], ["speaker", "Bo"]]
FIRST = {"id": 1}


def meta(manager):
    return sorted(manager.open(FIRST)["analysis"]["meta"])


def again(site, manager):
    users = [teams.user_id(site, name) for name in ("ann", "bob")]
    order = {"name": "Again", "users": users, "share": 100, "again": True, "document": 1}
    manager.call("POST", "/batches", order)
    site.jobs.drain(("quick",))


def test_the_last_value_can_be_cleared_and_an_old_one_never_returns(site, client, make_project):
    meg = Manager(site, client("meg"), make_project(trees=[tree("go home", [("speaker", "Bo")])]))
    meg.apply(meg.change("sentence:speaker", "set", value="Cy"))
    meg.accept(meg.open(FIRST), tree("go home"), next=False)  # A program that knows of no metadata.
    assert meta(meg) == [["speaker", "Cy"]]
    item = meg.open(FIRST)
    item["view"]["draft"]["tree"]["meta"] = []
    meg.accept(item, next=False, draft=item["view"]["draft"])
    assert meta(meg) == []


@pytest.mark.parametrize("way", ["identical", "editor", "standing"])
def test_blind_work_on_a_finished_tree_keeps_the_metadata_that_it_never_saw(
    site, client, access, editor, make_project, way
):
    project, finished = make_project(), tree("go home", map(tuple, META))
    imports.load(access("meg", project), site.cache, sites.as_file([finished]), "done.jsonl", "finished")
    meg, version = Manager(site, client("meg"), project), tree("go home", [tuple(META[1])])
    if way == "standing":
        again(site, meg)
        item = (ann := editor("ann", project)).next()
        assert item["view"]["draft"]["tree"]["meta"] == [META[1]]
        ann.accept(item, version, next=False)
    else:
        meg.act("withdraw", FIRST, base=1)
        add_versions(site, project, ann=[version], bob=[version])
    review = meg.get("/items/1/versions")
    assert not review["disputes"]
    if way == "identical":
        meg.call("POST", "/review/identical", {})
    else:
        item, seen = meg.open(FIRST), [one["id"] for one in review["versions"]]
        meg.accept(item, next=False, versions=seen, draft=item["view"]["draft"])
    assert meg.open(FIRST)["status"] == "accepted" and meta(meg) == sorted(META)


def test_blind_work_begins_with_the_texts_present_values(site, client, editor, make_glossing):
    told = glossed("ev-ler", "house-PL")._replace(meta=(("title", "A"), ("take", "2")))
    meg = Manager(site, client("meg"), project := make_glossing(seed=[told]))
    meg.finished(meg.call("POST", "/documents/1/texts", {"values": {"title": "A tale"}}))
    meg.apply(meg.change("sentence:take", "remove"))
    again(site, meg)
    item = (ann := editor("ann", project)).open(FIRST)
    assert item["view"]["sentence"]["meta"] == [["title", "A tale"]]
    ann.accept(item, told._replace(meta=(("title", "A tale"),)), next=False)
    assert meg.titles() == ["Title"]


def test_a_corrected_time_is_played(site, client, access, make_glossing):
    meg = Manager(site, client("meg"), project := make_glossing())
    file = io.BytesIO(timed(("a b", "a.wav", 1.5, 2)))
    imports.load(access("meg", project), site.cache, file, "t.jsonl", "sentences")
    sound.attach(access("meg", project), 1, io.BytesIO(recording(1)), "a.wav")
    for end, played in (("2.5", 2.5), ("inf", None), ("later", None)):
        meg.apply(meg.change("sentence:end", "set", value=end))
        assert meg.open(FIRST)["sound"]["end"] == played
