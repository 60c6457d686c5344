"""Erasing a person."""

import io
import re
import zipfile
from itertools import product

import pytest
from click.testing import CliRunner
from sqlalchemy import func, select
from tests.formats.test_eaf import TEXT, document
from tests.support import PASSWORD, downloads, teams
from tests.support.changes import Changer
from tests.support.editor import base, phrase, suggested
from tests.support.sites import as_file
from tests.support.timed import Tab, rows

from treegloss.cli import main
from treegloss.formats import Reading
from treegloss.server.accounts import accounts
from treegloss.server.activity import erasure
from treegloss.server.corpus import documents
from treegloss.server.corpus.search import segments
from treegloss.server.corpus.tables import Item, KeptOriginal, Segment
from treegloss.server.experiments.studies import leaving
from treegloss.server.learning.tables import Snapshot
from treegloss.server.platform import jobs
from treegloss.server.platform.database import blobs, walk
from treegloss.server.platform.permissions import OPERATOR
from treegloss.server.platform.tables import Base, Blob, Job, Project, referrers
from treegloss.server.transfer import exports, imports, uploads

NAME = "zq-leaver"
UNREAD = ("chunks", "agreement_terms")  # Files, and a list of labels that says nothing of who used them.


@pytest.fixture
def project(site, make_project):
    project = make_project(
        sentences=["red fox", "old dog", "big cat", "shy owl", "red fox"], order="sequential"
    )
    accounts.create(site.db, OPERATOR, NAME, PASSWORD)
    teams.give_role(site, project, NAME, "annotator")
    return project


@pytest.fixture
def worked(site, editor, project):
    """Sentences: theirs alone; their revision of Ann's; theirs, withdrawn; one of two blind versions."""
    leaver, ann, meg = (editor(name, project) for name in (NAME, "ann", "meg"))
    own = Tab(leaver).open().accept(phrase(["red", "fox"], "THEIRS"), after=5).item
    anns = Tab(ann).open().accept(phrase(["old", "dog"], "ANNS")).item
    Tab(leaver).open(leaver.open(anns)).accept(phrase(["old", "hound"], "THEIRS"))
    back = Tab(leaver).open().accept(phrase(["big", "cat"], "THEIRS")).item
    meg.act("withdraw", back, base=base(meg.open(back)))
    teams.plan(site, project, share=100)
    shared = Tab(leaver).open().accept(phrase(["shy", "owl"], "THEIRS")).item
    Tab(ann).open(ann.open(shared)).accept(phrase(["shy", "owl"], "ANNS"))
    leaver.act("comments", own, text="zq-remark")
    ann.act("comments", own, text=f"Thanks, @{NAME}!")
    meg.call("POST", "/exports", {"format": "export", "selection": "accepted"})
    with site.db.write() as session:
        jobs.request(session, "train", project)
    site.jobs.drain(("quick",))
    return [item["id"] for item in (own, anns, back, shared)]


def statuses(site, item_ids):
    with site.db.read() as session:
        return [session.get_one(Item, id).status for id in item_ids]


def erase(client, user_id, status=204, **body):
    response = client("admin").post(f"/api/users/{user_id}/erasure", json={"name": NAME, **body})
    assert response.status_code == status, response.text


def assert_gone(site, user_id):
    with site.db.read() as session:
        assert not [
            column
            for column in referrers("users")
            if session.scalar(select(func.count()).where(column == user_id))
        ]
        assert not session.scalar(select(Job.id).filter_by(kind="export"))
        dump = str(
            [
                session.execute(select(table)).all()
                for table in Base.metadata.sorted_tables
                if table.name not in UNREAD
            ]
        )
    assert "zq-" not in dump
    assert not [path for path in site.folder.glob("treegloss.sqlite*") if b"zq-" in path.read_bytes()]
    return dump


def test_nothing_of_a_person_remains(site, client, editor, project, worked, monkeypatch):
    user_id, meg = teams.user_id(site, NAME), editor("meg", project)
    assert statuses(site, worked) == ["accepted", "accepted", "open", "review"]
    assert "THEIRS" in suggested(meg.open({"id": worked[-1] + 1}))
    monkeypatch.setattr(segments, "LOOSE", 0)
    with site.db.write() as session:
        job = jobs.request(session, segments.KIND, project)
    site.jobs.run(job.id)
    with site.db.read() as session:
        index = session.scalars(select(Segment.blob_id)).one()
    erase(client, user_id, 422, name="ann")
    erase(client, user_id)
    assert not list(blobs.stream(site.db, index))
    site.jobs.drain(("quick",))
    assert "THEIRS" not in assert_gone(site, user_id)
    assert statuses(site, worked) == ["open", "accepted", "open", "blind"]
    own, anns = (meg.open({"id": id}) for id in worked[:2])
    assert (own["analysis"], anns["words"], anns["revision"]["user"]) == (None, ["old", "dog"], "ann")
    assert "THEIRS" not in suggested(own)
    assert [comment["text"] for comment in own["comments"]] == ["Thanks, @[erased]!"]
    assert {row["user_name"] for row in rows(editor("res", project), table="summaries", names=True)} == {
        "ann",
        "meg",
    }
    meg.accept(own, phrase(["red", "fox"], "MEGS"))
    assert "MEGS" in suggested(meg.open({"id": worked[-1] + 1}))


def test_a_download_that_is_being_written_does_not_outlast_an_erasure(site, access, project, worked):
    job = exports.submit(access("meg", project), exports.Request(format="jsonl"))
    user_id, erased = teams.user_id(site, NAME), []

    def meanwhile(stage, fraction):
        if stage == "Storing the file":
            erased.append(erasure.erase(site.db, site.cache, OPERATOR, user_id))

    site.jobs.run(job.id, meanwhile)
    assert erased and site.db.scalar(select(Job).filter_by(id=job.id)) is None
    kept = select(Snapshot.blob_id).union(select(KeptOriginal.blob_id))
    assert set(site.db.scalars(select(Blob.id))) == set(site.db.scalars(kept))


def test_annotations_can_stay_without_an_author(site, editor, project, worked):
    user_id, meg = teams.user_id(site, NAME), editor("meg", project)
    asked = CliRunner().invoke(main, ["erase", NAME, "--data", str(site.folder)], input="n\n")
    assert asked.exit_code == 1 and "2 accepted sentences, 1 blind version, 1 comment" in asked.output
    result = CliRunner().invoke(
        main, ["erase", NAME, "--keep-annotations", "--yes", "--data", str(site.folder)]
    )
    assert result.exit_code == 0, result.output
    assert_gone(site, user_id)
    assert statuses(site, worked) == ["accepted", "accepted", "open", "review"]
    own = meg.open({"id": worked[0]})
    assert (own["revision"]["user"], suggested(own)) == (None, {"THEIRS"})
    for page in ("", "/sentences", "/dashboard", "/log", "/review", "/agreement", f"/annotate/{worked[-1]}"):
        assert meg.client.get(f"/projects/{project}{page}").status_code == 200, page


def stored_bytes(site):
    """Of every row, file and cache, unpacked."""
    found = [path.read_bytes() for path in site.cache.folder.rglob("*") if path.is_file()]
    with site.db.read() as session:
        for table in Base.metadata.sorted_tables:
            found.append(str(session.execute(select(table)).all()).encode() * (table.name != "chunks"))
        for blob_id in session.scalars(select(Blob.id)):
            found.append(content := b"".join(blobs.stream(site.db, blob_id)))
            if zipfile.is_zipfile(io.BytesIO(content)):
                with zipfile.ZipFile(io.BytesIO(content)) as archive:
                    found += map(archive.read, archive.namelist())
    return b"".join(found).replace(b"\0", b"").lower()


@pytest.mark.both_databases
@pytest.mark.parametrize("keep", [False, True])
def test_the_name_goes_from_what_was_imported(
    site, access, editor, make_glossing, project, keep, monkeypatch
):
    trees, glosses = access("meg", project), access("meg", make_glossing())
    meta = (("annotator", NAME), ("tree_by", f"{NAME.upper()} and ann"), ("discussion", f"{NAME}: Sure?"))
    named = [phrase([word], "X")._replace(meta=meta) for word in ("one", "two", "three")]
    imports.load(trees, site.cache, as_file(named[:1]), f"{NAME}.jsonl", "finished")
    imports.load(trees, site.cache, as_file(named[1:2]), "seed.jsonl", "seed")
    imports.submit(trees, as_file(named[2:]), f"by {NAME}.jsonl", "trees")
    uploads.add(trees, as_file(named), "waiting.jsonl")
    negra = (
        f"#FORMAT 3\n#BOT EDITOR\n1\t{NAME}\tIn full\n#EOT EDITOR\n#BOS 1 1 0 0\nfour\tX\t--\t--\t0\n#EOS 1\n"
    )
    imports.load(trees, site.cache, io.BytesIO(negra.encode()), "negra.export", "seed")
    elan = document(TEXT).replace("<TIER ", f'<TIER ANNOTATOR="{NAME}" ')
    table = f"Text,Gloss,Glossed by\nev-ler,house-PL,{NAME}\n"
    toolbox = f"\\id Story\n\\author {NAME}\n\n\\ref 1\n\\tx atlar\n\\mb at -lar\n\\ge horse -PL\n"
    for name, text in (("a.eaf", elan), ("b.csv", table), ("c.tbt", toolbox)):
        imports.load(glosses, site.cache, io.BytesIO(text.encode()), name, "seed")
    monkeypatch.setattr(segments, "LOOSE", 0)
    with site.db.write() as session:
        for one, kind in product((trees, glosses), ("train", segments.KIND)):
            jobs.request(session, kind, one.project.id)
        jobs.request(session, "simulation", project, params={"corpus_name": NAME, "test_name": NAME})
    site.jobs.drain(("quick",))
    meg = Changer(site, editor("meg", project).client, project)
    meg.call("PATCH", "/tiers", {"tier": "sentence:annotator", "values": [NAME, "ann"]})
    search = {"q": NAME, "field": "sentence:annotator"}
    meg.call("POST", "/searches", {"name": "Theirs", "query": search})
    for edit in ({"action": "set", "value": NAME, **search}, {"action": "remove"}):
        tier = "sentence:annotator" if edit["action"] == "remove" else "sentence:discussion"
        meg.apply(meg.preview(meg.call("POST", "/tiers/previews", {"tier": tier, **edit})["id"]))
    meg.undo(meg.get("/changes")["changes"][0])
    ann, last = (
        editor("ann", project),
        exports.selections.entries(trees, exports.Request(format="", selection="open")),
    )
    ann.act("skip", Tab(ann).open(ann.open({"id": last[-1].item_id})).item)

    erasure.erase(site.db, site.cache, OPERATOR, teams.user_id(site, NAME), keep_annotations=keep)
    site.jobs.drain(("quick",))
    left = stored_bytes(site)
    assert not re.findall(rb".{0,60}zq-.{0,20}", left)
    (two,) = (
        t for t in Reading(downloads.render(site, trees, "jsonl", "all")[0], "out") if t.words == ("two",)
    )
    assert dict(two.meta)["tree_by"] == "[erased] and ann"
    for format, one in product(("eaf", "toolbox"), documents.visible(glosses, references=True)):
        assert downloads.render(site, glosses, format, "all", document=one.id)[1] == 1


def test_language_data_that_look_like_the_name_stay(site, access, make_project):
    tree = phrase(["author", "Ann"], "X")._replace(meta=(("text", "by Ann"), ("speaker", "Ann")))
    meg = access("meg", make_project(seed=[tree]))
    before = downloads.render(site, meg, "jsonl", "all")
    erasure.erase(site.db, site.cache, OPERATOR, teams.user_id(site, "ann"))
    assert downloads.render(site, meg, "jsonl", "all") == before


def test_the_bytes_go_once_a_reader_of_the_database_has_ended(site, project, worked, monkeypatch, database):
    if database != "sqlite":
        pytest.skip("PostgreSQL has no such log")
    monkeypatch.setattr(erasure, "PATIENCE_SECONDS", 0)
    user_id = teams.user_id(site, NAME)
    with site.db.read() as reader:
        reader.scalar(select(Project.id))
        assert "still reading" in erasure.erase(site.db, site.cache, OPERATOR, user_id)
        site.db.backend.go_on_forgetting()
    site.db.backend.go_on_forgetting()
    assert_gone(site, user_id)


def test_a_studys_project_goes_whole(site, editor, make_project, project):
    child = make_project(seed=[phrase(["a"], "X")], sentences=["in a study"])
    Tab(editor("ann", child)).open().accept(after=3)
    with site.db.write() as session:
        session.get_one(Project, child).parent_id = project
    leaving.erase_arms(site.db, site.cache, [child, project])
    with site.db.read() as session:
        left = [
            table.name
            for table in walk.tables()
            if session.scalar(select(func.count()).where(walk.rows_of(table, [child])))
        ]
        assert (left, session.scalar(select(Snapshot.id))) == (["projects"], None)
    assert not list(site.cache.folder.glob("model-*"))
    assert editor("ann", project).next()


def test_the_page_asks_for_the_name(site, client, project):
    admin, path = client("admin"), f"/accounts/{teams.user_id(site, NAME)}/erase"
    assert "Nobody was erased" in admin.post(path, data={"name": ""}).text
    assert "has been erased" in admin.post(path, data={"name": NAME.upper()}, follow_redirects=True).text
    assert admin.get(path).status_code == 404
    assert "your own account" in admin.get(f"/accounts/{teams.user_id(site, 'admin')}/erase").text
