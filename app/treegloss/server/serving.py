"""Running a site: gunicorn and the job workers, as children of one process that they do not outlive."""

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
from multiprocessing.connection import wait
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
from treegloss.server.platform.jobs import LANES
from treegloss.server.projects.tasks import TASKS
from treegloss.server.site import Site

log = logging.getLogger(__name__)

THREADS, BUSY = 32, 4
GRACE_SECONDS = 5
PORT_WAIT_SECONDS = 3
NICENESS = {"quick": 10, "slow": 15, "long": 19}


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


def warm_up(site: Site, app: APIFlask) -> None:
    """Do once, before forking, what every worker would otherwise do in its first request."""
    for name in TASKS:
        learning_task(name).warm_up()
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
    def init_process(self) -> None:
        self._in_hand: set[object] = set()
        super().init_process()

    def handle_request(self, req: Any, conn: Any) -> Any:
        """A busy worker ends the connection afterwards, and the idlest one is quickest to take the next."""
        self._in_hand.add(req)
        try:
            if len(self._in_hand) > BUSY:
                req.force_close()
            return super().handle_request(req, conn)
        finally:
            self._in_hand.discard(req)

    def handle(self, conn: Any) -> Any:
        """gunicorn waits up to 2 s for a client to hang up, and would do that in the loop that serves all."""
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


class Supervisor:
    """The parent of all processes. Each watches a pipe that only it holds open, and ends when that closes."""

    def __init__(self, site: Site, app: Flask, listener: socket.socket | None) -> None:
        self._site, self._app, self._listener = site, app, listener
        self._lifeline, self._held_end = os.pipe()

    def run(self) -> None:
        """Serve until interrupted or terminated, starting again any child that dies."""
        lanes = () if self._site.settings.run == "web" else LANES
        for lane in lanes:
            self._site.jobs.resume(lane, blame=False)
        self._site.close()
        memory.share_one_heap()
        memory.give_back(collect=True)
        gc.freeze()  # Keeps the collector from copying the pages that children share.
        roles: dict[str, Callable[[], None]] = (
            {"web": partial(self._serve_web, self._listener)} if self._listener else {}
        )
        roles |= {f"{lane} jobs": partial(self._work, lane) for lane in lanes}
        children: dict[str, BaseProcess] = {}
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        try:
            while True:
                for name, role in roles.items():
                    if name in children and not children[name].is_alive():
                        log.error(
                            "The %s process ended with %s, and is started again",
                            name,
                            children.pop(name).exitcode,
                        )
                    if name not in children:
                        children[name] = multiprocessing.get_context("fork").Process(
                            target=self._child, args=(role,)
                        )
                        children[name].start()
                wait([child.sentinel for child in children.values()], timeout=1)
                time.sleep(0.5)
        except KeyboardInterrupt:
            self._stop(children)

    def _stop(self, children: dict[str, BaseProcess]) -> None:
        """Stop the children. Requests may finish; jobs are cut off, and start again with the server."""
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, signal.SIG_IGN)
        for name, child in children.items():
            child.terminate() if name == "web" else child.kill()
        for child in children.values():
            child.join(GRACE_SECONDS + 1)
        os.close(self._held_end)

    def _child(self, role: Callable[[], None]) -> None:
        os.close(self._held_end)
        os.setpgid(0, 0)  # Ctrl-C in the terminal is for the supervisor alone.
        signal.signal(signal.SIGTERM, signal.SIG_DFL)
        self._watch_lifeline()
        role()

    def _watch_lifeline(self) -> None:
        def watch() -> None:
            os.read(self._lifeline, 1)
            os._exit(1)

        threading.Thread(target=watch, name="lifeline", daemon=True).start()

    def _work(self, lane: str) -> None:
        if self._listener:
            self._listener.close()
        os.nice(NICENESS[lane])
        threadpool_limits(max(1, (os.cpu_count() or 1) // 2) if lane == "slow" else 1)
        self._site.jobs.work(lane)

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
        self._watch_lifeline()
        threadpool_limits(1)
        _keep_to_cores(worker.place, worker.cfg.workers)
        # Each database call lets go of the interpreter lock, and beside a busy thread would wait 5 ms.
        sys.setswitchinterval(0.001)
        # A request's garbage goes by reference counting, and a full collection walks every loaded model.
        gc.set_threshold(20_000, 20, 50)
        self._site.models.follow()
