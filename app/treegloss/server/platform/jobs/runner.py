"""Running jobs: in a worker process or, for a command, in its own process."""

import logging
import os
import pkgutil
import threading
import time
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta
from pathlib import Path
from typing import Any

from sqlalchemy import select, update
from sqlalchemy.exc import SQLAlchemyError

from treegloss.errors import UserError
from treegloss.progress import Progress
from treegloss.server.platform import permissions
from treegloss.server.platform.database import Database, blobs, outages
from treegloss.server.platform.database.backends import NOTHING, Check
from treegloss.server.platform.database.columns import now
from treegloss.server.platform.features import CHORES, KINDS, Services, supply
from treegloss.server.platform.jobs import HEARTBEAT, LANES, UNFINISHED, turn
from treegloss.server.platform.jobs.queue import Message, Queue
from treegloss.server.platform.permissions import OPERATOR, Access, Actor
from treegloss.server.platform.tables import Job, Json, Project, User
from treegloss.settings import Settings

log = logging.getLogger(__name__)
MAX_ATTEMPTS = 5
CHORES_MESSAGE = "chores"
REPORT_SECONDS = 0.5, 5
"""The pause between reports of progress, at first and at most. Saves may have to wait for each."""


class Runner:
    """What runs jobs. Their functions can ask for an ``Access``, the ``Job``, a ``Progress`` and services."""

    def __init__(self, db: Database, folder: Path, settings: Settings, services: Services) -> None:
        self._db, self._services = db, services
        self._is_worker = False
        self.queue = db.info["queue"] = Queue(folder, settings)

    def run(self, job_id: int, watcher: Progress | None = None, wait: bool = True) -> None:
        """Run a job in this process, unless somebody else has taken it.

        Without ``wait``, one whose turn it is not stays in the queue.
        """
        job = self._db.scalar(select(Job).filter_by(id=job_id, state="queued"))
        if job:
            with turn(self._db, job.kind, job.project_id, wait) as check:
                if check:
                    self._run(job_id, job.project_id, self._reporter(job_id, watcher, check))

    def _run(self, job_id: int, project_id: int, progress: Progress) -> None:
        with self._db.write(project_id) as session:
            job = session.get(Job, job_id)
            if job is None or job.state != "queued":
                return
            job.state, job.attempts = "running", job.attempts + 1
            actor: Actor = session.get_one(User, job.user_id) if job.user_id else OPERATOR
            is_deleted = session.get_one(Project, project_id).deleted_at is not None
        try:
            if is_deleted:
                raise UserError("Its project was deleted before it could run.")
            own = {Access: permissions.enter(self._db, actor, job.project_id), Job: job, Progress: progress}
            with self._heartbeat(job):
                result = (
                    supply(pkgutil.resolve_name(KINDS[job.kind].function), {**self._services, **own}) or {}
                )
        except UserError as error:
            self._finish(job, "failed", str(error))
        except Exception as error:
            if outages.describe(error) and job.attempts < MAX_ATTEMPTS:
                raise  # It is taken up again, like one that was cut off.
            log.exception("Job %s (%s) failed", job.id, job.kind)
            unknown = f"Something went wrong ({error!r}). The server's log has the details."
            self._finish(job, "failed", outages.describe(error) or unknown)
        else:
            self._finish(job, "done", result.pop("message", ""), result)

    def drain(
        self, lanes: Collection[str] = LANES, turns: Collection[str] = (), watcher: Progress | None = None
    ) -> None:
        """Run in this process the waiting jobs of these lanes and turns, and those that they ask for."""
        kinds = [name for name, kind in KINDS.items() if kind.lane in lanes and not kind.can_wait]
        kinds = [name for name in kinds if not turns or KINDS[name].turn in turns]
        waiting = select(Job.id).where(Job.state == "queued", Job.kind.in_(kinds)).order_by(Job.id)
        while job_id := self._db.scalar(waiting.limit(1)):
            self.run(job_id, watcher)

    def resume(self, blame: bool = True) -> None:
        """Announce all unfinished jobs anew. None is to ``blame`` if the whole server stopped."""
        for job in self._db.scalars(select(Job).where(Job.state.in_(UNFINISHED)).order_by(Job.id)):
            with _logged(f"Resuming job {job.id}"):
                if job.state == "running":
                    self._release(job, blame)
                self._update(job.id)
            self.queue.put(job.id)

    def handle(self, message: Message) -> None:
        """Do what a worker is given. From now on, this process ends if a job passes its time limit."""
        self._is_worker = True
        if isinstance(message, str):
            for name in CHORES if message == CHORES_MESSAGE else [message]:
                with _logged(name):
                    supply(pkgutil.resolve_name(name), self._services)
            return
        with _logged(f"Job {message}"):
            if job := self._db.scalar(select(Job).filter_by(id=message, state="running")):
                self._release(job, blame=True)
            self.run(message, wait=False)

    def _release(self, job: Job, blame: bool) -> None:
        """Queue a job again if it was cut off, which it was if nobody has its turn."""
        with turn(self._db, job.kind, job.project_id, wait=False) as check:
            if not check:
                return
            with self._db.write(job.project_id) as session:
                lost = session.get(Job, job.id)
                if lost is None or lost.state != "running":
                    return
                lost.state, lost.attempts = "queued", lost.attempts - (not blame)
            if lost.attempts >= MAX_ATTEMPTS:
                cause = f"It was cut off {MAX_ATTEMPTS} times. The server may have too little memory for it."
                self._finish(lost, "failed", cause)

    @contextmanager
    def _heartbeat(self, job: Job) -> Iterator[None]:
        limit, ended = LANES[KINDS[job.kind].lane].limit, threading.Event()
        deadline = time.monotonic() + limit.total_seconds()

        def beat() -> None:
            while not ended.wait(HEARTBEAT.total_seconds()):
                if self._is_worker and time.monotonic() > deadline:
                    with _logged(f"Ending job {job.id}"):
                        self._finish(
                            job, "failed", f"It was stopped after {limit / timedelta(hours=1):.0f} hours."
                        )
                    os._exit(1)
                with suppress(SQLAlchemyError, OSError):
                    self._update(job.id)

        threading.Thread(target=beat, name="heartbeat", daemon=True).start()
        try:
            yield
        finally:
            ended.set()

    def _update(self, job_id: int, **values: Any) -> None:
        with self._db.write(NOTHING) as session:
            session.execute(update(Job).filter_by(id=job_id).values(updated_at=now(), **values))

    def _finish(self, job: Job, state: str, message: str, result: Json | None = None) -> None:
        with self._db.write(job.project_id) as session:
            this = session.query(Job).filter_by(id=job.id)
            this.update({"state": state, "message": message, "result": result, "input_id": None})
            if KINDS[job.kind].routine:
                ended = session.query(Job).filter_by(project_id=job.project_id, kind=job.kind)
                ended = ended.where(Job.state.not_in(UNFINISHED))
                (ended if state == "done" else ended.where(Job.id != job.id)).delete()
        if job.input_id:
            blobs.remove(self._db, job.input_id)

    def _reporter(self, job_id: int, watcher: Progress | None, check: Check) -> Progress:
        """A job's ``Progress``."""
        began, (least, most) = time.monotonic(), REPORT_SECONDS
        last_stage, last_time = "", 0.0

        def report(stage: str, fraction: float) -> None:
            nonlocal last_stage, last_time
            if watcher:
                watcher(stage, fraction)
            time_now = time.monotonic()
            if stage != last_stage or time_now - last_time > min(most, least + (time_now - began) / 10):
                check()
                last_stage, last_time = stage, time_now
                self._update(job_id, stage=stage, fraction=float(fraction))

        return report


@contextmanager
def _logged(what: str) -> Iterator[None]:
    """Log an error, and go on."""
    try:
        yield
    except Exception as error:
        cause = outages.describe(error)
        log.error("%s did not finish. %s", what, cause or "", exc_info=not cause)
