"""Processes that are killed, a disk that fills and a database that restarts, all while people work.

The whole trial: pytest tests/faults --kills 50, and again with --postgresql.
"""

import os
import subprocess
import time
from contextlib import ExitStack, suppress
from random import Random

import psutil
import pytest
from tests.faults.team import Team
from tests.support import programs, sites, wait_for
from tests.support.server import Server

from treegloss.server.platform.database import outages


def children(server, web):
    """Web workers are gunicorn's children. Job workers are the dispatcher's, and yield to all else."""
    found, supervisor = [], psutil.Process(server.process.pid)
    for child in supervisor.children(recursive=True):
        with suppress(psutil.NoSuchProcess):
            is_job_worker = child.nice() > supervisor.nice()
            if child.status() != "zombie" and child.ppid() != supervisor.pid and is_job_worker != web:
                found.append(child)
    return found


def test_sigkill_at_any_moment_loses_nothing(server, request):
    random, kills = Random(0), request.config.option.kills
    team = Team(server, 600 + 50 * kills)
    with team.working():
        for number in range(kills):
            time.sleep(random.uniform(0, 0.5))
            if number % 3 == 2:
                family = psutil.Process(server.process.pid).children(recursive=True)
                server.restart(kill=True)
                assert all(not one.is_running() or one.status() == "zombie" for one in family)
            else:
                victims = wait_for(lambda: children(server, web=number % 3 == 0))  # noqa: B023
                busiest = max(
                    victims, key=lambda one: (one.status() == "running", -one.nice(), random.random())
                )
                busiest.kill()
            team.wait_for_progress()
    team.check()


def own_server(stack, folder, **settings):
    server = Server(folder, workers=1, **settings)
    sites.add_users(server.site)
    stack.callback(server.start().stop)
    return server


def test_a_full_disk_is_named_and_work_goes_on_once_there_is_room(tmp_path):
    disk = tmp_path / "data"
    disk.mkdir()
    if subprocess.run(
        ["mount", "-t", "tmpfs", "-o", "size=64m", "tmpfs", disk], capture_output=True
    ).returncode:
        pytest.skip("A small disk cannot be mounted without root")
    with ExitStack() as stack:
        stack.callback(subprocess.run, ["umount", "--lazy", disk], check=True)
        team = Team(own_server(stack, tmp_path))
        with team.working():
            with (disk / "filler").open("wb", buffering=0) as filler:
                while not team.refusals:
                    with pytest.raises(OSError):
                        for _ in range(2**14):
                            os.write(filler.fileno(), bytes(2**12))
                    time.sleep(0.1)
            assert team.refusals.keys() == {outages.FULL}
            time.sleep(1)
            (disk / "filler").unlink()
        team.check()


def test_a_restart_of_the_database_and_the_queue_is_named_and_passes(tmp_path, postgresql):
    port = programs.free_port()
    with ExitStack() as stack, ExitStack() as redis:
        shared = {"redis_url": redis.enter_context(programs.redis(tmp_path, port)), "secret": "s" * 32}
        team = Team(own_server(stack, tmp_path, database_url=postgresql.create(), **shared))
        admin = team.server.client("admin")
        with team.working():
            postgresql.stop()
            try:
                wait_for(lambda: team.refusals)
                status, page = admin.get("/")
                assert status == 503 and outages.AWAY.encode() in page and admin.get("/healthz")[0] == 503
            finally:
                postgresql.start()
            team.wait_for_progress()
            redis.close()
            team.wait_for_progress()
            assert "queue cannot be reached" in str(admin.get("/api/status")[1]["warnings"])
            redis.enter_context(programs.redis(tmp_path, port))
        assert team.refusals.keys() == {outages.AWAY}
        team.check()
