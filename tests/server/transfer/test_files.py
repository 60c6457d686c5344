"""Uploads and downloads, through the API."""

import io
import json

import pytest
from tests.support import seed_trees
from tests.support.editor import phrase, suggested

from treegloss.formats import Reading, render
from treegloss.server.corpus import documents
from treegloss.server.corpus.tables import Document, Item, Revision
from treegloss.server.platform.jobs import runner
from treegloss.server.platform.tables import Blob, Job
from treegloss.server.transfer import imports
from treegloss.server.transfer.imports import intake
from treegloss.trees.shape import crosses


@pytest.fixture
def project(make_project):
    return make_project()


@pytest.fixture
def meg(editor, project):
    return editor("meg", project)


@pytest.fixture
def upload(site, meg):
    def send(text, name, purpose):
        form = {"file": (io.BytesIO(text.encode()), name), "purpose": purpose}
        job = meg.client.post(f"{meg.base}/imports", data=form).json
        assert job["state"] == "queued"
        site.jobs.drain(("quick",))
        return meg.client.get(job["url"]).json

    return send


@pytest.fixture
def export(site, meg):
    def ask(format="jsonl", **fields):
        job = meg.call("POST", "/exports", {"format": format, **fields})
        site.jobs.drain(("quick",))
        job = meg.client.get(job["url"]).json
        return job, job["download"] and list(
            Reading(meg.client.get(job["download"]).data, "download", format)
        )

    return ask


def rows(site, table):
    with site.db.read() as session:
        return session.query(table).count()


def test_a_seed_comes_back_as_it_went_in(upload, export, meg):
    trees = seed_trees(40)
    job = upload(render(trees, "export").text, "seed.export", "seed")
    assert job["message"] == "Imported 40 trees from seed.export."
    job, back = export("export", selection="all")
    assert job["warnings"] == [] and [t.canonical() for t in back] == [t.canonical() for t in trees]
    assert meg.next() is None


def test_a_fault_at_the_end_of_a_file_imports_nothing(site, upload):
    good = "(S (X 0=a) (X 1=b))\n" * (2 * intake.BATCH + 10)
    job = upload(good + "(S (X 0=a) (X 1=b)\n", "bad.discbracket", "seed")
    assert job["state"] == "failed" and job["message"].startswith(
        f"bad.discbracket, line {2 * intake.BATCH + 11}: "
    )
    assert [rows(site, table) for table in (Document, Item, Revision, Blob)] == [0, 0, 0, 0]


def test_nothing_of_an_import_shows_before_its_end(site, access, project, meg):
    seen = []
    file = io.BytesIO(b"a b\n" * 2 * intake.BATCH)
    imports.load(
        access("meg", project),
        site.cache,
        file,
        "s.txt",
        "sentences",
        progress=lambda *_: seen.append(meg.next()),
    )
    assert seen == [None] * 5 and meg.counts() == (0, 0, 2 * intake.BATCH)


def test_an_import_that_was_cut_off_starts_again(site, access, project, meg):
    job_id = imports.submit(access("meg", project), io.BytesIO(b"a b\nc d\n"), "s.txt", "sentences").id
    with site.db.write() as session:
        session.add(
            Document(project_id=project, name="s.txt", purpose="sentences", checksum="", job_id=job_id)
        )
    site.jobs.drain()
    assert (meg.counts(), rows(site, Document)) == ((0, 0, 2), 1)


def test_a_job_that_keeps_killing_its_worker_is_given_up(site, access, project, meg):
    job_id = imports.submit(access("meg", project), io.BytesIO(b"a b"), "s.txt", "sentences").id

    def die(stage, fraction):
        raise SystemExit

    for _ in range(runner.MAX_ATTEMPTS):
        with pytest.raises(SystemExit):
            site.jobs.run(job_id, die)
        site.jobs.resume()
    assert f"cut off {runner.MAX_ATTEMPTS} times" in meg.get(f"/imports/{job_id}")["message"]


@pytest.mark.parametrize(
    ("text", "purpose", "cause"),
    [
        ("\n \n", "sentences", "has no sentences"),
        ("Just words .", "seed", "has no trees"),
        ("a " * 2001, "sentences", "2,000"),
    ],
    ids=["empty", "no trees", "long"],
)
def test_useless_files_are_refused_with_the_cause(upload, text, purpose, cause):
    job = upload(text, "file.txt", purpose)
    assert job["state"] == "failed" and cause in job["message"] and "file.txt" in job["message"]


def test_a_file_is_imported_once_unless_archived(site, upload, access, meg, project):
    text = render(seed_trees(3), "jsonl").text
    upload(text, "first.jsonl", "seed")
    assert "already, as first.jsonl" in upload(text, "second.jsonl", "trees")["message"]
    documents.change(access("meg", project), 1, archived=True)
    with site.models.use(project) as live:
        assert len(live.model.parser) == 0
    assert upload(text, "second.jsonl", "trees")["state"] == "done"
    assert (meg.get("/progress")["seed"], meg.counts()) == (0, (0, 0, 3))


def test_trees_to_correct_open_as_they_are_and_sentences_lose_their_trees(upload, meg):
    upload(render([phrase(["a", "b"], "GIVEN")], "jsonl").text, "one.jsonl", "trees")
    upload(render([phrase(["c", "d"], "HIDDEN")], "jsonl").text, "two.jsonl", "sentences")
    first = meg.next()
    second = meg.act("skip", first)["item"]
    assert suggested(first) == {"GIVEN"} and "HIDDEN" not in json.dumps(second)


def test_a_large_upload_is_refused(site, app, meg):
    app.config["MAX_UPLOAD_BYTES"] = 2**20
    form = {"file": (io.BytesIO(b"a\n" * 2**20), "big.txt"), "purpose": "sentences"}
    response = meg.client.post(f"{meg.base}/imports", data=form)
    assert response.status_code == 413 and "at most 1 MB" in response.json["message"]
    assert rows(site, Job) == rows(site, Blob) == 0


def test_export_tells_accepted_skipped_and_untouched_apart(upload, export, meg):
    upload(render(seed_trees(2), "jsonl").text, "seed.jsonl", "seed")
    upload("kept\nskipped\nleft\n", "s.txt", "sentences")
    assert "nothing to write" in export(selection="accepted")[0]["message"]
    meg.act("skip", meg.accept(meg.next())["item"])
    for selection, word in (("accepted", "kept"), ("skipped", "skipped"), ("open", "left")):
        assert [tree.words for tree in export(selection=selection)[1]] == [(word,)]
    assert len(export(selection="all")[1]) == 3


def test_sentences_are_numbered_on_across_files_and_shared_ids_are_reported(upload, export):
    upload("a\nb\n", "one.txt", "sentences")
    upload("c\n", "two.txt", "sentences")
    job, trees = export(selection="open")
    assert ([tree.id for tree in trees], job["warnings"]) == (["1", "2", "3"], [])
    upload(render([phrase(["d"], "X")._replace(id="2")], "jsonl").text, "three.jsonl", "trees")
    assert "share an id, such as 2" in export(selection="open")[0]["warnings"][0]


def test_losses_are_known_before_the_download(upload, export):
    crossing = next(tree for tree in seed_trees() if crosses(tree))
    upload(render([crossing], "jsonl").text, "seed.jsonl", "seed")
    job, (raised,) = export("penn", selection="all", options={"crossings": "raise"})
    assert any("Crossing" in warning and crossing.id in warning for warning in job["warnings"])
    assert export("penn", selection="all", options={"crossings": "split"})[1] != [raised]
