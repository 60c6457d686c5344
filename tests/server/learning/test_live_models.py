"""Snapshots, replay and refits. A second ``Site`` on the same folder is another worker."""

import gc
import json
import shutil
import weakref
from concurrent.futures import ThreadPoolExecutor

import pytest
from sqlalchemy import delete, select, update
from tests.support import seed_trees, wait_for
from tests.support.changes import Changer, keys
from tests.support.editor import base, phrase, suggested
from tests.support.sites import as_file

from treegloss.server.corpus import queries
from treegloss.server.corpus.lifecycle import knowledge
from treegloss.server.corpus.tables import KeptOriginal, Revision
from treegloss.server.learning import follow_up, snapshots, training, updates
from treegloss.server.learning.live import LiveModels
from treegloss.server.learning.tables import Snapshot
from treegloss.server.platform import jobs
from treegloss.server.platform.tables import Blob, Chunk
from treegloss.server.projects import deletion
from treegloss.server.site import Site
from treegloss.server.transfer import imports

pytestmark = pytest.mark.both_databases

SENTENCES = ["zib zab zob", "zib zab zob", "The old dog barks .", "Who saw the cat ?"]
GUIDE_SEED = 32


@pytest.fixture
def project(make_project):
    return make_project(seed=seed_trees(40), sentences=SENTENCES)


def state(site, project, text="The zib saw the old zab ."):
    with site.models.use(project, text.split()) as live:
        parse = live.model.parser.parse(text.split(), encoding=live.encoding)
        return (
            live.version,
            len(live.model.parser),
            [(c.tree.canonical(), c.probability) for c in parse.nbest(5)],
        )


def model(editor):
    return editor.get("/progress")["model"]


def test_a_project_without_a_seed_learns_from_its_first_sentence(site, make_project, editor):
    ann = editor("ann", make_project(sentences=["zib zab", "zab zib"]))
    item = ann.next()
    assert suggested(item) == set()
    assert suggested(ann.accept(item, phrase(item["words"], "ZIP"))["item"]) == {"ZIP"}
    site.jobs.drain()
    assert model(ann)["trained_at"] and suggested(ann.next()) == {"ZIP"}


def test_equal_versions_give_equal_suggestions_on_any_worker(site, project, editor):
    ann, early = editor("ann", project), Site(site.folder)
    start, item = state(early, project), ann.next()
    while item:
        item = ann.accept(item, phrase(item["words"], "NP"))["item"]
    assert state(site, project) == state(early, project) == state(Site(site.folder), project) != start


def test_a_corrected_annotation_is_forgotten(site, project, editor):
    ann = editor("ann", project)
    first = ann.next()
    mistake = ann.accept(first, phrase(first["words"], "WRONG"))
    assert suggested(mistake["item"]) == {"WRONG"}
    correction = ann.accept(ann.open(first), phrase(first["words"], "RIGHT"))
    assert suggested(correction["item"]) == {"RIGHT"}
    with Site(site.folder).models.use(project) as live:
        assert mistake["revision"] not in live.model and correction["revision"] in live.model
    assert len(ann.get(f"/items/{first['id']}/revisions")["revisions"]) == 2
    ann.act("withdraw", first, base=base(ann.open(first)))
    assert state(site, project)[1] == 40


def test_an_idle_worker_learns_ahead_and_a_long_sentence_holds_up_nobody(site, project, editor):
    ann, worker = editor("ann", project), Site(site.folder)
    with worker.models.use(project) as live:
        usual = live.model
    stop = worker.models.follow()
    revision = ann.accept(ann.next())["revision"]
    wait_for(lambda: revision in usual)
    with worker.models.use(project, ["word"] * 150) as spare, ThreadPoolExecutor(1) as pool:
        assert pool.submit(state, worker, project).result(30)[0] == spare.version
        assert revision in spare.model
    stop.set()


def test_the_cache_may_be_deleted_or_damaged(site, project):
    expected = state(site, project)
    shutil.rmtree(site.cache.folder)
    assert state(Site(site.folder), project) == expected
    for file in list(site.cache.folder.rglob("*.npy")):
        file.unlink()
        file.write_bytes(b"rubbish")
    assert state(Site(site.folder), project) == expected == state(site, project)
    for file in list(site.cache.folder.rglob("*.npy")):
        content = file.read_bytes()
        file.unlink()
        file.write_bytes(content[:128] + bytes(byte ^ 0x55 for byte in content[128:4096]) + content[4096:])
    assert state(Site(site.folder), project) == expected


@pytest.mark.parametrize("damage", [update(Chunk).values(data=b"rubbish"), delete(Chunk)])
def test_a_damaged_snapshot_is_trained_again_while_work_goes_on(site, make_project, damage):
    project = make_project(seed=seed_trees(10))
    with site.db.write() as session:
        session.execute(damage)
    shutil.rmtree(site.cache.folder)
    worker = Site(site.folder)
    assert state(worker, project)[1] == 0
    worker.jobs.drain()
    assert state(worker, project)[1] == 10


def test_a_snapshot_of_another_format_is_trained_again(site, make_project, monkeypatch):
    project = make_project(seed=seed_trees(10))
    monkeypatch.setattr(snapshots, "FORMAT", snapshots.FORMAT + 1)
    worker = Site(site.folder)
    assert state(worker, project)[1] == 0
    worker.jobs.drain()
    assert state(worker, project)[1] == 10


def test_only_the_models_that_were_used_last_and_still_exist_stay_loaded(site, make_project, access):
    ids = [make_project(seed=seed_trees(3)) for _ in range(4)]
    with site.models.locked(ids[0]) as loaded:
        models, held = LiveModels(site.db, site.cache, int(3.5 * loaded.size)), {}

    def still_loaded():
        gc.collect()
        return [id for id in ids if id in held and held[id]()]

    for id in (*ids[:3], ids[0], ids[3]):
        with models.use(id) as live:
            held[id] = weakref.ref(live.model)
    del live
    assert still_loaded() == [ids[0], *ids[2:]]
    stop, meg = models.follow(), access("meg", ids[0])
    deletion.delete_project(meg, meg.project.name)
    wait_for(lambda: still_loaded() == ids[2:])
    stop.set()


@pytest.mark.parametrize("met_in", ["replay", "training"])
def test_an_unlearnable_revision_is_reported_and_blocks_nobody(site, project, editor, access, met_in):
    ann = editor("ann", project)
    revision = ann.accept(ann.next(), next=False)["revision"]
    with site.db.write() as session:
        session.get(Revision, revision).analysis = {"tokens": [{"form": "zib", "parent": 9}]}
    if met_in == "training":
        updates.train_again(access("meg", project))
        site.jobs.drain(("quick",))
    second = ann.next()
    assert ann.accept(second, phrase(second["words"], "NP"))["item"]["problem"] is None
    assert state(site, project)[1] == model(ann)["size"] == 41
    assert [(one["name"], "Node 9" in one["message"]) for one in model(ann)["left_out"]] == [("1", True)]
    assert b"could not learn from 1 tree" in ann.client.get(f"/projects/{project}").data


def test_a_growing_project_is_refitted_and_keeps_one_snapshot(site, make_project, editor):
    ann = editor("ann", make_project(seed=seed_trees(10), trees=seed_trees(16)[10:]))
    trained_at, item = model(ann)["trained_at"], ann.next()
    item = ann.accept(item)["item"]
    site.jobs.drain()
    assert model(ann)["trained_at"] == trained_at
    while item:
        item = ann.accept(item)["item"]
    site.jobs.drain()
    assert model(ann)["trained_at"] > trained_at
    with site.db.read() as session:
        assert [snapshot.version for snapshot in session.scalars(select(Snapshot))] == [16]
        assert session.query(Blob).filter(Blob.id.not_in(select(KeptOriginal.blob_id))).count() == 1


def test_a_checkpoint_spares_the_replay_and_changes_no_suggestion(site, project, editor, monkeypatch):
    monkeypatch.setattr(follow_up, "CHECKPOINT_UPDATES", 2)
    monkeypatch.setattr(follow_up, "CHECKPOINT_BYTES_A_SECOND", 1)
    ann = editor("ann", project)
    ann.accept(ann.accept(ann.next())["item"])
    version, *before = state(site, project)
    site.jobs.drain(("quick",))
    assert state(site, project)[0] == version, "the last one is too recent"
    monkeypatch.setattr(follow_up, "CHECKPOINT_BYTES_A_SECOND", 2**40)
    with site.db.write() as session:
        jobs.request(session, "upkeep", project)
    site.jobs.drain(("quick",))
    new_version, *after = state(Site(site.folder), project)
    assert new_version != version and after == before
    assert list(state(site, project)) == [new_version, *before]


def test_a_bulk_revision_reaches_the_model_by_a_quick_training(site, project, client):
    with site.db.read() as session:
        rows = session.execute(queries.accepted(project)).all()
    meg = Changer(site, client("meg"), project)
    preview = meg.rename("S", "NEW")
    meg.tick(preview, ticks={keys(preview)[0]: False})
    spared = [
        item == preview["proposals"][0]["item"] or '"S"' not in json.dumps(tree) for item, _, tree in rows
    ]
    assert spared.count(False) > knowledge.MAX_UPDATES
    meg.apply(preview)
    site.jobs.drain(("quick",))
    with site.models.use(project) as live:
        assert [key in live.model for _, key, _ in rows] == spared
        assert len(live.model.parser) == 40


def test_a_usable_parser_serves_while_the_guide_trains(site, make_project, editor, access):
    project = make_project(sentences=SENTENCES[2:])
    ann = editor("ann", project)
    imports.load(access("meg", project), site.cache, as_file(seed_trees(GUIDE_SEED)), "seed.jsonl", "seed")
    assert model(ann)["training"]["stage"] == "Waiting to train"
    site.jobs.drain(("quick",))
    assert suggested(ann.next()) and model(ann)["guides"] == []
    stages, accepted = set(), []

    def meanwhile(stage, fraction):
        stages.add(model(ann)["training"]["stage"])
        if not accepted:
            accepted.append(ann.accept(ann.next())["revision"])

    (job,) = jobs.recent(access("meg", project), "refit")
    site.jobs.run(job.id, meanwhile)
    site.jobs.drain()
    assert len(stages) > 1 and (model(ann)["guides"], model(ann)["training"]) == (["built-in"], None)
    with site.models.use(project) as live:
        assert live.model.networks == ("built-in",) and accepted[0] in live.model


def test_a_large_project_does_not_occupy_the_quick_lane(site, make_project, access, monkeypatch):
    project = make_project(seed=seed_trees(11))
    monkeypatch.setattr(training, "MAX_QUICK", 10)
    meg, before = access("meg", project), state(site, project)[0]
    updates.train_again(meg)
    site.jobs.drain(("quick",))
    assert state(site, project)[0] == before
    site.jobs.drain()
    assert state(site, project)[0] != before


def test_a_training_on_outdated_data_is_not_stored(site, project, access):
    meg, before = access("meg", project), state(site, project)
    updates.train_again(meg)
    (job,) = jobs.recent(meg, "train")
    site.jobs.run(job.id, lambda stage, fraction: updates.train_again(meg))
    assert state(site, project) == before
    site.jobs.drain(("quick",))
    assert state(site, project)[0] != before[0]
