"""No wait is endless, and what is stuck is told. The dispatcher and its workers are real processes."""

import os
import signal
import subprocess
import sys
from datetime import timedelta
from itertools import count
from types import SimpleNamespace

import pytest
from sqlalchemy import select, update
from tests.support import wait_for
from tests.support.dispatching import HELD

from treegloss.server import serving
from treegloss.server.platform import jobs, now
from treegloss.server.platform.database import backends, outages
from treegloss.server.platform.features import KINDS
from treegloss.server.platform.tables import Job
from treegloss.server.site import Site


@pytest.fixture
def dispatch(site, tmp_path):
    started = []

    def start(silence=60):
        command = [sys.executable, "-m", "tests.support.dispatching", site.folder, str(silence)]
        with (tmp_path / "log").open("w") as log:
            started.append(subprocess.Popen(command, stderr=log, process_group=0))

    yield start
    for process in started:
        os.killpg(process.pid, signal.SIGKILL)
        process.wait()


@pytest.fixture
def ask(site, tmp_path, monkeypatch):
    """Asks for a job that lasts until its ``end`` is called."""
    numbers = count()
    for name, kind in HELD.items():
        monkeypatch.setitem(KINDS, name, kind)

    def request(project, kind="held"):
        began, ends = (tmp_path / str(next(numbers)) for _ in range(2))
        began.touch()
        with site.db.write(project) as session:
            id = jobs.request(session, kind, project, params={"began": str(began), "ends": str(ends)}).id
        return SimpleNamespace(
            processes=lambda: [int(line) for line in began.read_text().split()],
            row=lambda: site.db.scalar(select(Job).filter_by(id=id)),
            end=ends.touch,
        )

    return request


@pytest.mark.both_databases
def test_a_job_waits_only_for_its_own_projects_turn(make_project, dispatch, ask):
    first, second = make_project(), make_project()
    dispatch()
    export, behind, training, other = ask(first), ask(first), ask(first, "held training"), ask(second)
    running = [wait_for(job.processes)[0] for job in (export, training, other)]
    assert len(set(running)) == 3 and behind.row().state == "queued"
    moment = now()
    wait_for(lambda: min(job.row().updated_at for job in (export, behind)) > moment)  # Both have a heartbeat.
    export.end()
    assert wait_for(behind.processes) == running[:1] and export.row().state == "done"


@pytest.mark.both_databases
def test_a_worker_that_falls_silent_is_ended_and_its_job_starts_over(make_project, dispatch, ask):
    job, later = ask(project := make_project()), ask(project)
    dispatch(silence=5)  # By then the dispatcher has taken the job for one that was cut off.
    os.kill(wait_for(job.processes)[0], signal.SIGSTOP)
    wait_for(lambda: len(job.processes()) > 1)
    assert not later.processes()
    job.end()
    wait_for(lambda: job.row().state == "done")


def test_a_job_fails_at_its_time_limit(make_project, dispatch, ask):
    project = make_project()
    first, second = ask(project, "held too long"), ask(project, "held too long")
    dispatch()
    wait_for(lambda: second.row().state == "failed")
    assert "was stopped after" in first.row().message and len(first.processes()) == 1


def test_jobs_outlast_a_damaged_queue_which_is_logged_once(
    site, make_project, dispatch, ask, client, tmp_path
):
    project = make_project()
    site.jobs.queue.close()
    (site.folder / "queue.sqlite").write_bytes(b"rubbish" * 1000)
    dispatch()
    wait_for(ask(project).processes)
    assert (tmp_path / "log").read_text().count("Jobs may be late") == 1
    assert "queue cannot be reached" in str(client("admin").get("/api/status").json["warnings"])
    site.jobs.queue.repair()
    assert site.jobs.queue.problem() is None


@pytest.mark.both_databases
def test_a_save_behind_a_stopped_writer_gives_up_and_the_health_check_tells(
    site, make_project, editor, client, monkeypatch
):
    monkeypatch.setattr(backends, "LOCK_WAIT_SECONDS", 1)
    monkeypatch.setattr(backends, "STUCK_SECONDS", 0.5)
    project = make_project(sentences=["a b"])
    ann, admin, other = editor("ann", project), client("admin"), Site(site.folder)
    item = ann.next()
    with other.db.write(project):
        assert ann.accept(item, status=503)["message"] == outages.AWAY
        health = admin.get("/healthz")
        assert health.status_code == 503 and "Saves are stuck" in health.json["message"]
        assert "Saves are stuck" in admin.get("/status").text
    assert ann.accept(item)["revision"] and admin.get("/healthz").status_code == 200
    other.close()


def test_the_health_check_tells_of_a_job_that_nobody_attends_to(site, make_project, ask, client):
    ask(make_project())
    assert client().get("/healthz").status_code == 200
    with site.db.write() as session:
        session.execute(update(Job).values(updated_at=now() - jobs.SILENCE - timedelta(seconds=1)))
    assert "Jobs are stuck" in client().get("/healthz").json["message"]


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_child_that_keeps_dying_is_started_ever_more_slowly(monkeypatch, caplog):
    monkeypatch.setattr(serving, "RESTART_SECONDS", (0.01, 30))
    child = serving._Child("doomed", lambda: os._exit(3))
    wait_for(lambda: child.keep_running() or len(caplog.records) == 4)
    assert [record.args[1:] for record in caplog.records] == [(3, 0.01), (3, 0.02), (3, 0.04), (3, 0.08)]
