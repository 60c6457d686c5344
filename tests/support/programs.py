"""Real PostgreSQL, PgBouncer, Redis and nginx, each on a free port of this machine."""

import os
import shutil
import socket
import subprocess
import tempfile
from contextlib import contextmanager
from itertools import count
from pathlib import Path

import psycopg
import pytest
from tests.support import wait_for


def find(name):
    """Debian keeps some programs off the PATH. CI must have them all; elsewhere their tests skip."""
    folders = [*map(str, sorted(Path("/usr/lib/postgresql").glob("*/bin"), reverse=True)), "/usr/sbin"]
    found = shutil.which(name, path=os.pathsep.join([*folders, os.environ["PATH"]]))
    if found is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{name} is not installed")
    return found


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def answers(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@contextmanager
def running(command, port, **options):
    with subprocess.Popen([*map(str, command)], stdout=subprocess.DEVNULL, **options) as process:
        try:
            wait_for(lambda: answers(port) or process.poll() is not None)
            assert process.poll() is None, command
            yield process
        finally:
            process.terminate()


@contextmanager
def redis(folder, port=None):
    port = port or free_port()
    with running(
        [find("redis-server"), "--port", port, "--bind", "127.0.0.1", "--save", "", "--dir", folder], port
    ):
        yield f"redis://127.0.0.1:{port}/0"


@contextmanager
def pgbouncer(cluster, url):
    """The URL of the same database behind a pooler in session mode, with its default settings."""
    port, settings = free_port(), cluster.folder / "pgbouncer.ini"
    (cluster.folder / "users").write_text('"treegloss" ""')
    settings.write_text(
        f"[databases]\n* = host=127.0.0.1 port={cluster.port}\n[pgbouncer]\nlisten_addr = 127.0.0.1\n"
        f"listen_port = {port}\nunix_socket_dir =\nauth_type = trust\nauth_file = {cluster.folder}/users\n"
    )
    with running([find("pgbouncer"), "--quiet", settings], port, user=cluster.user):
        yield url.replace(f":{cluster.port}/", f":{port}/")


def _memory():
    """Hundreds of small databases are slow to make and remove on a disk."""
    shared = Path("/dev/shm")
    return shared if shared.is_dir() and shutil.disk_usage(shared).free > 4 * 2**30 else None


class PostgreSQL:
    """It refuses to run as root, and another user cannot enter pytest's folders."""

    def __init__(self, durable=False):
        self.folder, self.port, self._numbers = (
            Path(tempfile.mkdtemp(dir=None if durable else _memory())),
            free_port(),
            count(1),
        )
        self.user = "nobody" if os.geteuid() == 0 else None
        self._options = f"-p {self.port} -h 127.0.0.1 -k '' -c fsync={'on' if durable else 'off'}"
        if self.user:
            shutil.chown(self.folder, self.user)
        self._run(
            "initdb", "--no-sync", "--auth=trust", "--username=treegloss", "--encoding=UTF8", "--no-locale"
        )

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *error):
        self.stop()
        shutil.rmtree(self.folder)

    def start(self):
        self._run("pg_ctl", "start", "--log", self.folder / "log", "-o", self._options)

    def stop(self):
        """As in a crash."""
        self._run("pg_ctl", "stop", "--mode=immediate")

    def create(self, like=None):
        """The URL of a new database: empty, or a copy of the one with this URL."""
        name, template = f"site{next(self._numbers)}", like.rpartition("/")[2] if like else "template0"
        with psycopg.connect(self._url("postgres"), autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name} TEMPLATE {template} STRATEGY file_copy")
        return self._url(name)

    def _url(self, name):
        return f"postgresql://treegloss@127.0.0.1:{self.port}/{name}"

    def _run(self, program, *arguments):
        command = [find(program), "-D", self.folder / "data", *arguments]
        subprocess.run(command, user=self.user, cwd=self.folder, check=True, stdout=subprocess.DEVNULL)
