"""A project goes into an archive, and comes out whole on another server or not at all."""

import io
import json
import zipfile

import pytest
from sqlalchemy import JSON, Integer, func, select
from tests.support import action, downloads, releasing, seed_trees, studies
from tests.support.editor import phrase
from tests.support.glosses import glossed
from tests.support.sites import as_file
from tests.support.sounds import recording
from tests.support.teams import add_reference, plan, user_id

from treegloss.errors import UserError
from treegloss.server.accounts import accounts
from treegloss.server.activity.tables import Summary
from treegloss.server.assignment import batches
from treegloss.server.corpus import browser_events, sound
from treegloss.server.corpus.lifecycle import plans
from treegloss.server.corpus.tables import Item
from treegloss.server.discussion import comments
from treegloss.server.experiments.studies import management, participation
from treegloss.server.experiments.studies.plans import StudyPlan
from treegloss.server.experiments.tables import Study
from treegloss.server.platform import jobs, permissions
from treegloss.server.platform.database import blobs, walk
from treegloss.server.platform.database.columns import PackedJSON
from treegloss.server.platform.events import Stamp
from treegloss.server.platform.permissions import OPERATOR
from treegloss.server.platform.tables import Base, Event, Job, Project, User, target
from treegloss.server.projects import guidelines, projects
from treegloss.server.site import Site
from treegloss.server.transfer import imports, outputs
from treegloss.server.transfer.archive import layout, packing, references, unpacking
from treegloss.server.transfer.archive.unpacking import Choices
from treegloss.server.workspace import annotation, replacing

COPY = Choices(name="Copy", match_names=True)
OF_THE_SERVER = {
    "users",
    "sign_in_links",
    "sign_in_attempts",
    "sign_outs",
    "api_tokens",
    "blobs",
    "chunks",
    "backups",
}
SECRET_OR_PASSING = {"invitations", "uploads", "previews", "proposals", "former_drafts"}
MADE_ANEW = {
    *layout.REBUILT,
    "summaries",
    "study_reports",
    "usages",
    "word_analyses",
    "occurrences",
    "pieces",
    "paces",
    "search_segments",
}


def test_every_table_and_every_id_is_accounted_for():
    """A new table goes into archives by itself. What cannot be seen from its columns must be said."""
    tables = Base.metadata.tables
    assert tables.keys() - {table.name for table in walk.tables()} == OF_THE_SERVER
    assert {
        table.name for table in set(walk.tables()) - set(layout.tables())
    } == SECRET_OR_PASSING | MADE_ANEW
    columns = [column for table in layout.tables() for column in table.c]
    suspects = [c for c in columns if isinstance(c.type, Integer) and c.name.endswith(("_id", "_by"))]
    assert [str(column) for column in suspects if target(column) is None] == []
    described = {f"{table}.{name}" for table, names in references.COLUMNS.items() for name in names}
    opaque = {str(column) for column in columns if isinstance(column.type, JSON | PackedJSON)}
    assert opaque == described | references.WITHOUT_IDS
    assert all(len(key.columns) == 1 for table in tables.values() for key in table.foreign_key_constraints)


def stamp():
    return Stamp(action()["id"], 1.8e12, "tab")


def accept(site, access, item_id, analysis, base=None):
    return annotation.accept(
        access,
        site.models,
        item_id,
        annotation.Accept(**stamp()._asdict(), base=base, analysis=analysis.to_json(), next=False),
    )[0]


@pytest.fixture
def busy(site, access, make_project):
    """A project in which most things have happened."""
    project = make_project(seed=seed_trees(2), sentences=["a b", "c d", "e f", "g h"], name="Busy")
    meg, ann = access("meg", project), access("ann", project)
    accept(site, ann, 3, phrase(["a", "b"], "Y"), accept(site, ann, 3, phrase(["a", "b"], "X")))
    second = as_file([phrase(["a", "b"], "Z")])
    imports.load(meg, site.cache, second, "bob.jsonl", "finished", annotator=user_id(site, "bob"))
    first = comments.add(meg, 4, stamp(), "Look, @ann").comments[0].id
    comments.reply(ann, 4, stamp(), first, "Seen", resolved=True)
    with site.db.write() as session:
        parts = [
            replacing.Part(phrase([word], "X").to_json(), {ann.user_id: {"tree": None}}) for word in "ef"
        ]
        replacing.replace(session, ann, [session.get_one(Item, 5)], parts)
    browser_events.store(ann, [action(type="edit", item=4, data={"step": {"item": 4, "old": [5]}})])
    plan(site, project, check_document=add_reference(site, project, seed_trees(3)[2:]))
    batches.create(meg, batches.Order(name="First", users=[ann.user_id]))
    guidelines.save(meg, 0, "# Rules")
    sound.attach(meg, 2, io.BytesIO(recording(1)), "talk.wav")
    releasing.release(site, meg, "1.0", notes="Notes")
    releasing.release(site, meg, "1.1", seed=False)
    return access("meg", project)


@pytest.fixture
def other(tmp_path):
    """A server whose ids are all taken by something else."""
    site = Site.open(tmp_path / "other")
    for name in ("somebody", "else", "ANN"):
        accounts.create(site.db, OPERATOR, name, None, admin=name == "else")
    old = projects.create(site.db, OPERATOR, "Old", settings={"encoder": "", "order": "sequential"})
    for n in (1, 2):
        imports.load(old, site.cache, as_file(seed_trees(5 * n)[-5:]), "seed.jsonl", "seed")
    yield site
    site.close()


def packed(access):
    file = io.BytesIO()
    packing.write(access, file)
    return file


def picture(site, project_id):
    """Every archived row, with each id replaced by what does not depend on the server."""
    with site.db.read() as session:
        family = session.scalars(
            select(Project.id).where(func.coalesce(Project.parent_id, Project.id) == project_id)
        )
        family, found = list(family), {}
        for table in layout.tables():
            ours = select(table).where(walk.rows_of(table, family)).order_by(*table.primary_key)
            found[table] = [row._asdict() for row in session.execute(ours)]
        ranks = {t.name: {row.get("id"): n for n, row in enumerate(rows)} for t, rows in found.items()}
        ranks["users"] = {user.id: user.key for user in session.scalars(select(User))}
    for table, rows in found.items():
        for row in rows:
            with_ids = [name for name, keys in references.COLUMNS.get(table.name, {}).items() if keys(row)]
            for name in ("id", "key" * (table.name == "projects"), *with_ids):
                row.pop(name, None)
            for link in layout.links(table):
                row[link.column] = ranks.get(link.numbering, {}).get(row[link.column])
    return {t.name: sorted(rows, key=repr) for t, rows in found.items() if t.name not in ("jobs", "models")}


def census(site):
    with site.db.read() as session:
        tables = Base.metadata.sorted_tables
        return {table.name: session.scalar(select(func.count()).select_from(table)) for table in tables}


def event(access, type):
    with access.db.read() as session:
        return session.scalars(select(Event).filter_by(project_id=access.project.id, type=type)).all()[-1]


@pytest.mark.both_databases
def test_another_server_gets_the_project_whole(site, busy, other):
    file = packed(busy)
    assert not any(b"argon2" in zipfile.ZipFile(file).read(name) for name in zipfile.ZipFile(file).namelist())
    result = unpacking.load(other.db, other.cache, file, "busy.zip", Choices(people={"ann": "ANN"}))
    before = picture(site, busy.project.id)
    assert picture(other, result["project"]) == before
    assert all(before[name] for name in ("drafts", "notices", "assignees", "version_pairs", "guidelines"))

    ann = permissions.enter(other.db, accounts.named(other.db, "ann"), result["project"])
    assert ann.actor.name == "ANN" and "ANN" in result["warnings"][0] and "bob" in result["warnings"][1]
    assert [one.project.name for one in projects.open_to(other.db, ann.actor)] == ["Busy"]
    meg = permissions.enter(other.db, accounts.named(other.db, "meg"), result["project"])
    assert (meg.actor.password_hash, meg.actor.is_admin, meg.role) == (None, False, "manager")

    replaced = event(meg, "replace").data
    assert [
        annotation.open_item(meg, other.models, id).words for id in replaced["old"] + replaced["new"]
    ] == [
        ["e", "f"],
        ["e"],
        ["f"],
    ]
    assert event(meg, "edit").data == {"step": {"item": 4, "old": [5]}}
    assert event(meg, "member").data["user"] == user_id(other, "res")
    (reference,) = plans.references(meg)
    assert plans.current(meg.project).check_document == reference.id
    assert event(meg, "settings").data["changed"]["assignment"]["check_document"] == reference.id
    (heard,) = sound.of_project(meg)
    assert b"".join(blobs.stream(meg.db, heard.blob_id)) == recording(1)

    other.jobs.drain(("quick",))
    with other.models.use(meg.project.id) as live, other.db.read() as session:
        assert len(live.model.parser) == 3 and session.scalar(select(Summary.user_id)) == ann.user_id


def test_a_study_carries_on_from_its_archive(site, access, make_glossing, other):
    texts = [glossed(f"{stem}{n}-ler", "thing-PL") for stem in ("ev", "el") for n in range(10)]
    res = access("res", make_glossing(glosses=texts, model="unigram"))
    design = {"selections": ["random"], "suggestions": [True], "rounds": 2, "batch_size": 1, "seed_size": 2}
    study = management.save(
        res, StudyPlan(name="S", consent="Yes?", participants=["ann"], pool=[1], **design)
    )
    management.change(res, study, "start")
    site.jobs.drain(("quick",))
    participation.consent(access("ann", res.project.id), study)
    site.jobs.drain(("quick",))
    file = packed(access("meg", res.project.id))
    unpacking.load(other.db, other.cache, file, "a.zip", Choices(name="First copy", match_names=True))
    project = unpacking.load(other.db, other.cache, file, "a.zip", Choices(match_names=True))["project"]
    assert picture(other, project) == picture(site, res.project.id)
    other.jobs.drain(("quick",))
    with other.db.read() as session:
        study = session.scalar(select(Study.id).filter_by(project_id=project))
    ann = accounts.named(other.db, "ann")
    child = permissions.enter(
        other.db, ann, participation.begin(permissions.enter(other.db, ann, project), study)
    )
    assert (
        child.project.parent_id == project
        and event(permissions.enter(other.db, OPERATOR, project), "study").data["study"] == study != 1
    )
    assert annotation.open_item(child, other.models, annotation.lease_next(child)).model != "0.0"


def test_an_erased_participant_brings_no_jobs_and_a_simulation_keeps_its_batch(
    site, client, access, make_glossing, other
):
    meg = access("meg", make_glossing(glosses=[glossed(f"ev{n}", "house") for n in range(12)]))
    study = studies.Study(site, client, meg.project.id, selections=["random"], suggestions=[True])
    study.join("ann").do("withdraw", 204, erase=True)
    jobs.submit(meg, "simulation", {"batch": 7, "test_document": 1})
    site.jobs.drain(("quick",))
    project = unpacking.load(other.db, other.cache, packed(meg), "a.zip", COPY)["project"]
    assert other.db.scalars(select(Job.kind).where(Job.project_id > project)) == []
    assert other.db.scalar(select(Job.params).filter_by(kind="simulation")) == {
        "batch": 7,
        "test_document": 3,
    }


def rewritten(file, name, change):
    made = io.BytesIO()
    with zipfile.ZipFile(file) as old, zipfile.ZipFile(made, "w") as new:
        for member in old.namelist():
            if (
                content := change(old.read(member)) if member.startswith(name) else old.read(member)
            ) is not None:
                new.writestr(member, content)
    return made


def test_a_damaged_archive_names_its_fault_and_leaves_nothing(site, busy):
    file, before = packed(busy), census(site)
    strangers = rewritten(file, "accounts", lambda data: data.replace(b'"bob"', b'"stranger"'))
    for name, change, cause in (
        ("manifest", lambda data: None, "not the archive of a project"),
        ("manifest", lambda data: data.replace(b'"version": ', b'"version": 1'), "needs a newer release"),
        ("tables/events", lambda data: data[: data.rindex(b"\n{") + 1], "events.jsonl: It has"),
        (
            "tables/events",
            lambda data: data.replace(b'"type":"edit"', b'"type":7'),
            r"events.jsonl, line \d+: type",
        ),
        (
            "tables/revisions",
            lambda data: data.replace(b'"item_id":1,', b'"item_id":999,'),
            "Row 999 of items",
        ),
        (
            "tables/items",
            lambda data: data.replace(b'"parent":1,', b'"parent":77,'),
            "items.jsonl, line 1: Node",
        ),
        ("tables/release_a", lambda data: data.replace(b'"parent":1,', b'"parent":77,'), "line 1: Node"),
        ("tables/members", lambda data: data.replace(b"manager", b"owner"), "no role"),
        ("tables/members", lambda data: data.replace(b'"user_id":2', b'"user_id":3'), "database refuses"),
        ("accounts", lambda data: data + data, "listed twice"),
        ("files/", lambda data: None, "The file is missing"),
    ):
        with pytest.raises(UserError, match=cause):
            unpacking.load(site.db, site.cache, rewritten(strangers, name, change), "bad.zip", COPY)
        assert census(site) == before, cause
    with pytest.raises(UserError, match="only a part of one"):
        unpacking.load(site.db, site.cache, io.BytesIO(file.getvalue()[:-40]), "cut.zip", COPY)
    with pytest.raises(UserError, match="already a project named “Busy”"):
        unpacking.load(site.db, site.cache, file, "busy.zip")


def test_a_copy_on_the_same_server_shows_only_when_whole_and_goes_without_a_trace(site, busy):
    site.jobs.run(job_id := packing.submit(busy).id)
    file = io.BytesIO(b"".join(outputs.content(busy, [packing.KIND], job_id)[1]))
    assert json.loads(zipfile.ZipFile(file).read("manifest.json"))["name"] == "Busy"
    before, admin = census(site), accounts.named(site.db, "admin")
    with pytest.raises(permissions.Forbidden):
        unpacking.submit(site.db, busy.actor, file, "a.zip", COPY)
    job = unpacking.submit(site.db, admin, file, "a.zip", COPY)

    def die(stage, fraction):
        assert [one.project.name for one in projects.open_to(site.db, admin)] == ["Busy"]
        if stage == "Linking its parts":
            raise SystemExit

    with pytest.raises(SystemExit):
        site.jobs.run(job.id, die)
    site.jobs.resume()
    site.jobs.run(job.id)
    assert unpacking.job(site.db, admin, job.id).state == "done"
    copy = projects.named(site.db, "Copy")
    assert downloads.render(site, copy, "jsonl", "versions") == downloads.render(
        site, busy, "jsonl", "versions"
    )
    assert census(site)["events"] == 2 * before["events"]
    walk.purge_project(site.db, copy.project.id)
    assert census(site) == before | {"projects": before["projects"] + 1}
