"""A project's encoder: its download, its stored vectors, and the experiments that use it."""

import io
from contextlib import closing
from functools import partialmethod

import pytest
from sqlalchemy import delete, select, update
from tests.support import seed_trees
from tests.support.editor import phrase, suggested
from tests.support.encoders import save_encoder
from tests.support.sites import as_file, make_project
from tests.support.studies import Study, plan

from treegloss.errors import UserError
from treegloss.parser import Parser
from treegloss.parser.encoder import DEFAULT_ENCODER, DEFAULT_SIZE, Encoder
from treegloss.progress import quietly
from treegloss.server.learning import encodings, snapshots, updates
from treegloss.server.learning.tables import Encoding, Snapshot
from treegloss.server.platform import OPERATOR, permissions
from treegloss.server.platform.tables import Job, Project
from treegloss.server.projects import deletion, projects
from treegloss.server.site import Site
from treegloss.server.transfer import imports
from treegloss.server.transfer.archive import packing, unpacking

SENTENCES = ["zib zab zob", "zib zab zob", "The old dog barks .", "Who saw the cat ?"]
SEED = 32


@pytest.fixture(autouse=True)
def _brief_training(monkeypatch):
    monkeypatch.setattr(Parser, "train_guide", partialmethod(Parser.train_guide, effort=0.01))


@pytest.fixture
def folder(tmp_path):
    save_encoder(tmp_path / "encoder")
    return tmp_path / "encoder"


def model(editor):
    return editor.get("/progress")["model"]


def is_tagged(item):
    return all(token["pos"] for token in item["view"]["draft"]["tree"]["tokens"])


def keys(site):
    return set(site.db.scalars(select(Encoding.encoder)))


def test_a_training_does_not_hide_the_download(site, editor):
    project = make_project(site)
    with site.db.write() as session:
        for kind in (updates.DOWNLOAD, "refit"):
            session.add(Job(kind=kind, project_id=project, params={}, state="running", stage=kind))
    shown = model(editor("admin", project))["training"]["stage"]
    with site.db.write() as session:
        session.execute(delete(Job).filter_by(project_id=project))
    assert shown == updates.DOWNLOAD


def test_only_a_tick_on_the_form_downloads_and_a_failure_can_be_tried_again(site, client, editor, hub):
    admin = client("admin")
    form = admin.get("/projects/new").text
    assert DEFAULT_SIZE in form and "checked" in form.partition('name="use_encoder"')[2].partition(">")[0]
    assert admin.post("/api/projects", json={"name": "By the API"}).status_code == 200
    admin.post("/projects/new", data={"name": "Unticked", "encoder": DEFAULT_ENCODER})
    site.jobs.drain()
    assert not hub.asked
    hub.is_down = True
    admin.post("/projects/new", data={"name": "Ticked", "encoder": DEFAULT_ENCODER, "use_encoder": "yes"})
    site.jobs.drain()
    project = site.db.scalar(select(Project.id).filter_by(name="Ticked"))
    page = admin.get(f"/projects/{project}/model").text
    assert "download from the Hugging Face hub failed" in page and "Try again" in page
    hub.is_down, manager, stages = False, editor("admin", project), []
    updates.train_again(access := permissions.enter(site.db, OPERATOR, project))
    site.jobs.drain(
        watcher=lambda stage, done: stages.append((model(manager)["training"] or {}).get("stage"))
    )
    assert any(str(stage).startswith("Downloading the encoder (") for stage in stages)
    assert model(manager)["problem"] is None and len(hub.downloads) == 3

    packing.write(access, archive := io.BytesIO())
    projects.configure(access, {"encoder": ""})
    arrived = unpacking.load(site.db, site.cache, archive, "archive.zip", unpacking.Choices(name="Copy"))
    assert DEFAULT_ENCODER in arrived["warnings"][-1]
    assert site.db.scalar(select(Project).filter_by(name="Copy")).settings["encoder"] == ""


@pytest.mark.parametrize("kind", [updates.DOWNLOAD, "encode"])
def test_a_download_stops_when_the_encoder_is_switched_off(site, hub, kind):
    """The job that encodes downloads too, on a host that lacks the encoder."""
    access = projects.create(site.db, OPERATOR, "Fables", settings={"encoder": DEFAULT_ENCODER})
    with site.db.write() as session:
        session.execute(update(Job).filter_by(kind=updates.DOWNLOAD).values(kind=kind))
    site.jobs.drain(watcher=lambda stage, done: projects.configure(access, {"encoder": ""}))
    assert not hub.downloads


def test_a_project_that_is_brought_back_gets_its_encoder(site, editor, access, hub):
    project = projects.create(site.db, OPERATOR, "Fables", settings={"encoder": DEFAULT_ENCODER}).project.id
    deletion.delete_project(access("admin", project), "Fables")
    site.jobs.drain()
    assert not hub.asked
    deletion.undelete_project(site.db, OPERATOR, project)
    site.jobs.drain()
    assert hub.downloads and model(editor("admin", project))["problem"] is None


def test_a_download_that_was_cut_off_is_forgotten_with_its_encoder(site, editor):
    access = projects.create(site.db, OPERATOR, "Fables", settings={"encoder": DEFAULT_ENCODER})
    with site.db.write() as session:
        session.execute(update(Job).filter_by(kind=updates.DOWNLOAD).values(state="failed"))
    projects.configure(access, {"encoder": ""})
    site.jobs.drain()
    assert model(editor("admin", access.project.id))["problem"] is None


def test_the_built_in_network_serves_while_the_encoder_is_on_its_way(site, make_project, editor, access, hub):
    project = make_project(sentences=SENTENCES[2:])
    ann, admin, job = (
        editor("ann", project),
        access("admin", project),
        update(Job).filter_by(kind=updates.DOWNLOAD),
    )
    projects.configure(admin, {"encoder": DEFAULT_ENCODER})
    imports.load(admin, site.cache, as_file(seed_trees(SEED)), "seed.jsonl", "seed")
    for state, networks in (("running", ["built-in"]), ("queued", ["built-in", "encoder"])):
        with site.db.write() as session:
            session.execute(job.values(state=state))
        assert not hub.asked
        site.jobs.drain()
        assert model(ann)["guides"] == networks and is_tagged(ann.next())


def test_an_encoder_that_cannot_be_loaded_is_explained(make_project, editor, tmp_path):
    name = str(tmp_path / "no-such-model")
    project = make_project(seed=seed_trees(SEED), sentences=SENTENCES[2:], encoder=name, guide=True)
    ann = editor("ann", project)
    assert "no such folder" in model(ann)["problem"] and model(ann)["guides"] == ["built-in"]
    assert is_tagged(ann.accept(ann.next())["item"])
    assert b"Needs attention" in ann.client.get(f"/projects/{project}").data


@pytest.mark.both_databases
def test_sentences_are_encoded_once_and_the_built_in_network_covers_the_rest(
    site, make_project, editor, access, folder
):
    project = make_project(seed=seed_trees(SEED), sentences=SENTENCES, encoder=str(folder), guide=True)
    ann = editor("ann", project)

    def stored():
        return dict(site.db.rows(select(Encoding.digest, Encoding.created_at)))

    def best(site, words):
        with site.models.use(project, words) as live:
            if live.encoding is not None:
                found = live.model.parser.parse(words, encoding=live.encoding).nbest(5)
                return [(one.tree.canonical(), one.probability) for one in found]
        return None

    assert (model(ann)["guides"], model(ann)["problem"]) == (["built-in", "encoder"], None)
    item, first = ann.next(), stored()
    assert best(site, item["words"]) and len(first) == SEED + 3
    ann.accept(item, phrase(["zibzab", "zob"], "NP"))
    assert not best(site, ["zibzab", "zob"]) and suggested(ann.open(item)) == {"NP"}
    site.jobs.drain()
    assert best(site, ["zibzab", "zob"]) and first.items() < stored().items()
    assert best(site, SENTENCES[2].split()) == best(Site(site.folder), SENTENCES[2].split())
    projects.configure(access("meg", project), {"encoder": ""})
    site.jobs.drain()
    assert (model(ann)["guides"], stored()) == (["built-in"], {})


def test_the_vectors_of_another_encoder_of_the_same_name_are_replaced_and_never_mixed(
    site, make_project, access, folder
):
    project = make_project(seed=seed_trees(SEED), encoder=str(folder), guide=True)
    (old,), meg = keys(site), access("meg", project)
    save_encoder(folder, seed=1)
    with pytest.raises(UserError, match="changed while it was in use"):
        encodings.add_missing(meg, old, [["a", "new", "one"]], quietly)
    imports.load(meg, site.cache, io.BytesIO(b"a new one"), "s.txt", "sentences")
    site.jobs.drain()
    (new,) = keys(site)
    assert old != new == site.db.scalar(select(Snapshot.encoder))


def test_the_vectors_that_pytorch_made_are_replaced(site, make_project, editor, folder, monkeypatch):
    with monkeypatch.context() as earlier:
        earlier.setattr(snapshots, "FORMAT", 2)
        earlier.setattr(encodings, "current_key", lambda access, progress: str(folder))
        earlier.setattr(Encoder, "fingerprint", property(lambda _: "", lambda *_: None), raising=False)
        project = make_project(seed=seed_trees(SEED), sentences=SENTENCES, encoder=str(folder), guide=True)
    assert keys(site) == {str(folder)}
    with closing(Site(site.folder)) as upgraded, upgraded.models.use(project, SENTENCES[2].split()):
        pass
    site.jobs.drain()
    (new,) = keys(site)
    assert str(folder) != new == site.db.scalar(select(Snapshot.encoder))
    ann = editor("ann", project)
    assert model(ann)["guides"] == ["built-in", "encoder"] and is_tagged(ann.next())


def test_a_study_can_use_the_projects_encoder_which_then_stays(
    site, client, editor, make_project, access, folder
):
    project = make_project(trees=seed_trees(SEED + 16))
    design = {"model": "encoder", "seed_size": SEED, "selections": ["uncertainty"], "suggestions": [True]}
    for path, body in (("/studies", plan(site, project, **design)), ("/simulations", {"model": "encoder"})):
        assert "has no encoder" in editor("res", project).call("POST", path, body, 422)["message"]
    projects.configure(access("admin", project), {"encoder": str(folder)})
    study = Study(site, client, project, participants=["ann"], **design)
    ann = study.join("ann")
    site.jobs.drain()
    with pytest.raises(UserError, match="uses this encoder"):
        projects.configure(access("admin", project), {"encoder": ""})
    words = ann.begin().next()["words"]
    with site.models.use(ann.child, words) as live:
        assert live.model.networks == ("encoder",) and len(live.encoding) == len(words)
    assert set(site.db.scalars(select(Encoding.project_id))) == {project}
    study.change("end")
    projects.configure(access("admin", project), {"encoder": ""})
