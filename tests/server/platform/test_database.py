"""Migrations, backups and the databases of earlier releases."""

import io
import lzma
import sqlite3
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from datetime import timedelta
from pathlib import Path

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from click.testing import CliRunner
from sqlalchemy import MetaData, select, text, update
from tests.releases.make import editor, fill
from tests.support import seed_trees, sites

from treegloss.cli import main
from treegloss.errors import UserError
from treegloss.server.activity import log, log_scope
from treegloss.server.app import create_app
from treegloss.server.platform import backups
from treegloss.server.platform.database import blobs, copying, migration
from treegloss.server.platform.database.columns import now
from treegloss.server.platform.jobs.runner import CHORES_MESSAGE
from treegloss.server.platform.permissions import OPERATOR
from treegloss.server.platform.tables import Backup, Base
from treegloss.server.projects import projects
from treegloss.server.site import DATABASE_FILE, Site

pytestmark = pytest.mark.both_databases

RELEASES = sorted(Path(__file__).parents[2].glob("releases/*.sqlite.xz"))
DROPPED = "scope", "is_brief"
"""The first was always empty, and the second let a model learn less than it does now."""


@pytest.fixture
def empty(request, tmp_path, database):
    """Makes the folder of a server that has no data yet."""

    def make(name):
        url = request.getfixturevalue("postgresql").create() if database == "postgresql" else ""
        sites.configure(tmp_path / name, database_url=url)
        return tmp_path / name

    return make


def run(*arguments, status=0):
    result = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result.stdout if status == 0 else result.output


def rows(site, like=None):
    """Every row of every table, in the columns that ``like`` has and that no migration has dropped."""
    with closing(site), site.db.engine.connect() as connection:
        tables = MetaData()
        tables.reflect(connection)
        found = {}
        for name in (like or tables.tables).keys() - {"alembic_version", "backups"}:
            table = tables.tables[name]
            columns = [table.c[c] for c in (like[name][0] if like else table.c.keys()) if c not in DROPPED]
            query = select(*columns).order_by(*table.primary_key)
            if some := [dict(row) for row in connection.execute(query).mappings()]:
                found[name] = some
        return found


def unpacked(release, path):
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(lzma.decompress(release.read_bytes()))
    return path


def test_the_migrations_make_the_tables_that_the_code_expects(site):
    with site.db.engine.connect() as connection:
        assert compare_metadata(MigrationContext.configure(connection), Base.metadata) == []


def test_a_database_of_a_newer_release_is_refused_untouched(site):
    with site.db.write() as session:
        session.execute(text("UPDATE alembic_version SET version_num = '9999'"))
    before = rows(site)
    assert "newer release" in run("user", "list", "--data", site.folder, status=1)
    assert rows(site) == before and not site.backups.folder.exists()


def test_every_version_of_the_tables_has_a_database_on_record():
    assert [release.name.partition(".")[0] for release in RELEASES] == migration.known()


@pytest.mark.parametrize("release", RELEASES, ids=lambda path: path.name)
def test_a_database_of_any_release_opens_whole(release, database, empty, tmp_path):
    old = unpacked(release, tmp_path / "old" / DATABASE_FILE)
    stored, folder = rows(Site(old.parent)), old.parent
    if database == "postgresql":
        run("restore", old, "--data", folder := empty("new"))
    site = Site.open(folder)
    for backup in site.backups.folder.glob("*before-migration*"):
        with closing(sqlite3.connect(backup)) as whole:
            assert whole.execute("SELECT count(*) FROM chunks").fetchone() == (len(stored["chunks"]),)
    found = rows(site, stored)
    for name, kept in stored.items():
        assert found[name][: len(kept)] == kept, name
    site.jobs.drain(("quick",))
    app = create_app(site)
    for access in projects.open_to(site.db, OPERATOR):
        scope = log_scope.of_project(access, log_scope.LogFilter())
        assert '"user":"p-' in "".join(log.export(scope, "jsonl", table="summaries"))
        ann = editor(app, "ann", access.project.id)
        item = ann.next()
        assert item["draft"]["data"] == {"unfinished": True} and item["comments"][0]["text"] == "A doubt"
        assert item["problem"] is None and item["model"] != "0.0"
        assert ann.get("/progress")["model"]["size"] >= 9
        if "releases" in stored:
            assert "word0" in run("release", "export", access.project.name, "1.0", "--data", folder)
        assert (
            "word0"
            in run("export", access.project.name, "--data", folder, "-o", tmp_path / "out.jsonl")
            + (tmp_path / "out.jsonl").read_text()
        )
    site.close()


def test_servers_that_start_at_once_migrate_once_after_a_backup(empty):
    folder = empty("old")
    with closing(Site(folder)) as old, old.db.writer.begin() as connection:
        migration.upgrade(connection, migration.known()[0])
        connection.execute(text("INSERT INTO blobs VALUES ('kept', '2020-01-01 00:00:00.000000')"))
    command = [sys.executable, "-m", "treegloss", "user", "list", "--data", folder]
    processes = [subprocess.Popen(command, stdout=subprocess.DEVNULL) for _ in range(2)]
    assert [process.wait() for process in processes] == [0, 0]
    (kept,) = (folder / "backups").iterdir()
    with closing(sqlite3.connect(kept)) as backup:
        assert backup.execute("SELECT version_num, id FROM alembic_version, blobs").fetchall() == [
            ("0001", "kept")
        ]


def test_a_restored_backup_gives_the_same_rows_exports_and_logs(empty, tmp_path):
    def downloads(folder):
        for project in ("Trees", "Glosses"):
            for command in ("export", "log"):
                run(command, project, "--data", folder, "-o", tmp_path / "out.jsonl")
                yield (tmp_path / "out.jsonl").read_text()

    site = Site.open(empty("first"))
    fill(site)
    before = list(downloads(site.folder))
    site.backups.make(reason="daily")
    backup = run("backup", "--data", site.folder).strip()
    for folder in (empty("second"), tmp_path / "sqlite"):
        run("restore", backup, "--data", folder)
        with closing(Site(folder)) as new:
            assert new.backups.is_due() and not new.backups.latest()
        restored, first = rows(Site(folder)), rows(site)
        trained_again = {"models", "lessons", "snapshots", "blobs", "chunks", "jobs"}
        assert all(restored[name] == first[name] for name in {*first, *restored} - trained_again)
        assert list(downloads(folder)) == before and all(before)
        run("project", "add", "New", "--data", folder)

    assert "--replace" in run("restore", backup, "--data", folder, status=1)
    (tmp_path / "cut").write_bytes(Path(backup).read_bytes()[:20_000])
    assert "cannot be read" in run("restore", tmp_path / "cut", "--replace", "--data", folder, status=1)
    assert "New" in run("project", "list", "--data", folder)
    assert "before-restore" in run("restore", backup, "--replace", "--data", folder)
    assert "New" not in run("project", "list", "--data", folder)


def test_a_backup_holds_one_moment_while_people_work(site, make_project, editor):
    project = make_project(sentences=[f"word{n}" for n in range(200)])
    ann, stop = editor("ann", project), threading.Event()

    def work():
        item = ann.next()
        while item and not stop.is_set():
            item = ann.accept(item)["item"]

    ann.accept(ann.next(), next=False)
    with ThreadPoolExecutor(1) as pool:
        working = pool.submit(work)
        try:
            paths = [site.backups.make() for _ in range(3)]
        finally:
            stop.set()
        working.result()
    for path in paths:
        with closing(sqlite3.connect(path)) as backup:
            tables = "revisions", "lessons", "events WHERE type = 'accept'", "items WHERE status = 'accepted'"
            assert len({backup.execute(f"SELECT count(*) FROM {table}").fetchone() for table in tables}) == 1


def test_daily_backups_are_made_when_due_and_thinned(site, client):
    site.backups.keep = 2
    by_hand = site.backups.make()
    for _ in range(3):
        backups.make_daily(site.backups)
        backups.make_daily(site.backups)
        with site.db.write() as session:
            session.execute(update(Backup).values(created_at=now() - timedelta(hours=25)))
    assert (
        len(site.backups.latest()) == 4 and len(list(site.backups.folder.iterdir())) == 3 and by_hand.exists()
    )

    site.backups.folder = by_hand
    with pytest.raises(UserError, match="failed"):
        backups.make_daily(site.backups)
    admin = client("admin")
    assert "failed" in admin.get("/api/status").json["warnings"][-1]
    assert "Failed" in admin.get("/status").text


def test_a_backup_replaces_no_file_and_fills_no_disk(site, tmp_path, monkeypatch):
    (taken := tmp_path / "taken.sqlite").write_text("precious")
    with pytest.raises(UserError, match="exists already"):
        site.backups.make(taken)
    assert taken.read_text() == "precious"

    site.backups.keep = 1
    backups.make_daily(site.backups)
    (good,) = site.backups.folder.iterdir()
    (site.backups.folder / ".unfinished-cut-off").mkdir()
    with site.db.write() as session:
        session.execute(update(Backup).values(created_at=now() - timedelta(hours=25)))
    monkeypatch.setattr(backups, "SPARE_BYTES", 2**60)
    with pytest.raises(UserError, match="are free"):
        backups.make_daily(site.backups)
    assert list(site.backups.folder.iterdir()) == [good]


def test_a_backup_leaves_out_the_models_and_they_are_trained_again(site, make_project, editor, access, empty):
    project = make_project(seed=seed_trees(40), sentences=["the dog barks"])
    kept = blobs.put(site.db, io.BytesIO(b"a recording"))
    path = site.backups.make()
    with closing(sqlite3.connect(path)) as backup:
        others = "SELECT blob_id, data FROM chunks WHERE blob_id NOT IN (SELECT blob_id FROM originals)"
        assert backup.execute(others).fetchall() == [(kept, b"a recording")]
        assert backup.execute("SELECT count(*) FROM originals JOIN chunks USING (blob_id)").fetchone() == (2,)
    run("restore", path, "--data", folder := empty("restored"))
    with closing(Site(folder)) as restored, restored.models.use(project) as live:
        assert len(live.model.parser) == 40 and not live.version.startswith("1.")


def test_deleted_data_gives_its_disk_space_back(site, database):
    if database != "sqlite":
        pytest.skip("That is autovacuum's work")

    def megabytes():
        return sum(path.stat().st_size for path in site.folder.glob(f"{DATABASE_FILE}*")) >> 20

    blobs.remove(site.db, blobs.put(site.db, io.BytesIO(bytes(10 * 2**20))))
    assert megabytes() >= 10 and copying.saved_size(site.db) < 2**20
    site.jobs.handle(CHORES_MESSAGE)
    assert megabytes() == 0
