"""Running a site: gunicorn and the dispatcher, as children of one process that they do not outlive."""

import errno
import gc
import logging
import multiprocessing
import os
import signal
import socket
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from importlib import import_module
from multiprocessing.process import BaseProcess
from typing import Any

from apiflask import APIFlask
from flask import Flask
from gunicorn.app.base import BaseApplication
from gunicorn.glogging import Logger
from gunicorn.util import close_graceful
from gunicorn.workers.gthread import ThreadWorker
from jinja2 import FileSystemBytecodeCache
from sqlalchemy.orm import configure_mappers
from threadpoolctl import threadpool_limits

from treegloss import memory
from treegloss.errors import UserError
from treegloss.server.learning.interface import learning_task
from treegloss.server.platform.jobs.dispatcher import Dispatcher
from treegloss.server.projects.tasks import TASKS
from treegloss.server.site import Site

log = logging.getLogger(__name__)

THREADS = 32
GRACE_SECONDS = 5
PORT_WAIT_SECONDS = 3
RESTART_SECONDS = 0.5, 60
"""The first and the longest pause before a child is started again. It doubles until the child lasts."""
CAN_FORK_WARM = sys.platform == "linux"
"""Warming up uses BLAS, after which a fork is unsafe on macOS. There each worker warms up by itself."""


def listen(host: str, port: int) -> socket.socket:
    """Take the port, allowing a server that has just been killed a moment to let go of it."""
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    deadline = time.monotonic() + PORT_WAIT_SECONDS
    while True:
        try:
            return socket.create_server((host, port), family=family, backlog=1024)
        except OSError as error:
            if error.errno != errno.EADDRINUSE or time.monotonic() > deadline:
                cause = (error.strerror or str(error)).partition(" (while")[0]
                raise UserError(
                    f"Cannot listen on {host}, port {port}: {cause}. Try another --port or --host."
                ) from error
            time.sleep(0.1)


def run_apart(function: Callable[[], object]) -> None:
    """Call a function that may use BLAS: in this process if it can fork afterwards, and else in a child."""
    if CAN_FORK_WARM:
        function()
    else:
        (child := multiprocessing.get_context("fork").Process(target=function)).start()
        child.join()


def _load_kernels() -> None:
    for name in TASKS:
        learning_task(name).warm_up()


def warm_up(site: Site, app: APIFlask) -> None:
    """Do once, before forking, what every worker would otherwise do in its first request."""
    run_apart(_load_kernels)
    configure_mappers()
    import_module("huey")
    with suppress(OSError):  # On a full disk, each worker compiles the templates that it needs.
        compiled = site.cache.folder / f"templates-{app.version}"
        compiled.mkdir(parents=True, exist_ok=True)
        app.jinja_env.bytecode_cache = FileSystemBytecodeCache(str(compiled))
        for template in app.jinja_env.list_templates():
            app.jinja_env.get_template(template)
    app.jinja_env.bytecode_cache = None


def _give_place(arbiter: Any, worker: Any) -> None:
    taken = {other.place for other in arbiter.WORKERS.values()}
    worker.place = min(set(range(len(taken) + 1)) - taken)


def _keep_to_cores(place: int, workers: int) -> None:
    """Give a web worker cores of its own. Beside a training, Linux would often put two on one."""
    if sys.platform == "linux" and workers <= len(cores := sorted(os.sched_getaffinity(0))):
        with suppress(OSError):  # A service may be forbidden to choose.
            os.sched_setaffinity(0, cores[place % workers :: workers])


class _Logger(Logger):
    """Writes to the server's own log."""

    def setup(self, cfg: Any) -> None:
        self.error_log.propagate = True


class _Worker(ThreadWorker):
    """gunicorn's threaded worker, except that the thread of a request waits for its client to hang up.

    gunicorn waits for that in the loop that serves all clients, so a slow one would stop the rest for 2 s.
    """

    def handle(self, conn: Any) -> Any:
        is_kept = super().handle(conn)
        if not is_kept:
            with suppress(OSError):
                close_graceful(conn.sock.dup())
                conn.sock.shutdown(socket.SHUT_RD)
        return is_kept


class _Gunicorn(BaseApplication):
    def __init__(self, app: Flask, options: dict[str, Any]) -> None:
        self._app, self._options = app, options
        super().__init__()

    def load_config(self) -> None:
        for name, value in self._options.items():
            self.cfg.set(name, value)

    def load(self) -> Flask:
        return self._app


class _Child:
    """A process with a group of its own, which is started again when it dies."""

    def __init__(self, name: str, role: Callable[[], None]) -> None:
        self.name, self._role = name, role
        self._process: BaseProcess | None = None
        self._starts_at = self._pause = 0.0

    def keep_running(self) -> None:
        least, most = RESTART_SECONDS
        if self._process and not self._process.is_alive():
            has_lasted = time.monotonic() - self._starts_at > most
            self._pause = least if has_lasted else min(max(least, 2 * self._pause), most)
            self._starts_at = time.monotonic() + self._pause
            code = self._process.exitcode
            log.error("The %s process ended with %s, and starts again in %g s", self.name, code, self._pause)
            self.stop()
        if self._process is None and time.monotonic() >= self._starts_at:
            self._starts_at = time.monotonic()
            self._process = multiprocessing.get_context("fork").Process(target=self._role)
            self._process.start()

    def stop(self, grace: float = 0) -> None:
        if (process := self._process) and process.pid:
            process.terminate()
            process.join(grace)
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(process.pid, signal.SIGKILL)
            process.join()
        self._process = None


class Supervisor:
    """The parent of all processes. Each watches a pipe that only it holds open, and ends when that closes."""

    def __init__(self, site: Site, app: Flask, listener: socket.socket | None) -> None:
        self._site, self._app, self._listener = site, app, listener
        self._lifeline, self._held_end = os.pipe()

    def run(self) -> None:
        """Serve until interrupted or terminated, starting again any child that dies."""
        roles: dict[str, Callable[[], None]] = {}
        if self._listener:
            roles["web"] = partial(self._serve_web, self._listener)
        if self._site.settings.run != "web":
            roles["jobs"] = self._dispatch
            self._site.jobs.queue.repair()
            self._site.jobs.resume(blame=False)
        self._site.close()
        memory.share_one_heap()
        memory.give_back(collect=True)
        gc.freeze()  # Keeps the collector from copying the pages that children share.
        children = [_Child(name, partial(self._run_child, role)) for name, role in roles.items()]
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        try:
            while True:
                for child in children:
                    child.keep_running()
                time.sleep(0.1)
        except KeyboardInterrupt:
            for number in (signal.SIGINT, signal.SIGTERM):
                signal.signal(number, signal.SIG_IGN)
            # Requests may finish. Jobs are cut off, and start again with the server.
            for child in reversed(children):
                child.stop(GRACE_SECONDS + 1 if child.name == "web" else 0)

    def _run_child(self, role: Callable[[], None]) -> None:
        def watch() -> None:
            os.read(self._lifeline, 1)
            os.killpg(0, signal.SIGKILL)

        os.close(self._held_end)
        os.setpgid(0, 0)  # Its workers end with it, and Ctrl-C in the terminal is for the supervisor alone.
        signal.signal(signal.SIGTERM, signal.SIG_DFL)
        threading.Thread(target=watch, name="lifeline", daemon=True).start()
        role()

    def _dispatch(self) -> None:
        def prepare(lane: str) -> None:
            threadpool_limits(max(1, (os.cpu_count() or 1) // 2) if lane == "slow" else 1)

        if self._listener:
            self._listener.close()
        Dispatcher(self._site.db, self._site.jobs, prepare).run()

    def _serve_web(self, listener: socket.socket) -> None:
        options = {
            "bind": f"fd://{listener.detach()}",
            "workers": self._site.settings.workers or min(4, max(2, os.cpu_count() or 2)),
            "logger_class": _Logger,
            "worker_class": _Worker,
            "threads": THREADS,
            "keepalive": 75,
            "timeout": 120,
            "graceful_timeout": GRACE_SECONDS,
            "control_socket_disable": True,
            "pre_fork": _give_place,
            "post_worker_init": self._start_web_worker,
        }
        _Gunicorn(self._app, options).run()

    def _start_web_worker(self, worker: Any) -> None:
        if not CAN_FORK_WARM:
            _load_kernels()
        threadpool_limits(1)
        _keep_to_cores(worker.place, worker.cfg.workers)
        # Each database call lets go of the interpreter lock, and beside a busy thread would wait 5 ms.
        sys.setswitchinterval(0.001)
        memory.collect_rarely()
        self._site.models.follow()
