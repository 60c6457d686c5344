"""Running jobs: in a worker of a lane or, for a command, in its own process."""

import logging
import pkgutil
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from functools import partial
from pathlib import Path
from typing import Any

from sqlalchemy import select, update

from treegloss import memory
from treegloss.errors import UserError
from treegloss.progress import Progress
from treegloss.server.platform import permissions
from treegloss.server.platform.database import Database, blobs, outages
from treegloss.server.platform.database.backends import Check
from treegloss.server.platform.database.columns import now
from treegloss.server.platform.features import CHORES, KINDS, Services, supply
from treegloss.server.platform.jobs import LANES, UNFINISHED
from treegloss.server.platform.jobs.queues import Queue
from treegloss.server.platform.permissions import OPERATOR, Access, Actor
from treegloss.server.platform.tables import Job, Json, User
from treegloss.settings import Settings

log = logging.getLogger(__name__)
MAX_ATTEMPTS = 5
RETRY_SECONDS, RESUME_SECONDS = 3, 5
REPORT_SECONDS = 0.5, 5
"""At first, and at most. Each report makes saves wait for a process that yields to all others."""


class Runner:
    """What runs jobs. Their functions can ask for an ``Access``, the ``Job``, a ``Progress`` and services."""

    def __init__(self, db: Database, folder: Path, settings: Settings, services: Services) -> None:
        self._db, self._services = db, services
        self.queues = {lane: Queue(folder, settings, lane, partial(self._handle, lane)) for lane in LANES}
        self._turns: dict[tuple[int, str], Check] = {}
        db.info["queues"] = self.queues

    def run(self, job_id: int, watcher: Progress | None = None, wait: bool = True) -> None:
        """Run a job in this process, unless somebody else has taken it.

        A project's jobs of one lane take turns. Without ``wait``, one whose turn it is not is queued again.
        """
        with self._db.read() as session:
            job = session.get(Job, job_id)
        if job and (
            job.state == "queued" or (job.state == "running" and not wait and self._release(job, True))
        ):
            with self._turn(job, wait) as check:
                if check:
                    giving = job.kind if KINDS[job.kind].gives_way and not wait else None
                    self._run(job_id, self._reporter(job_id, watcher, check, giving))
                else:
                    self.queues[KINDS[job.kind].lane].put(job_id, delay=1)

    def _run(self, job_id: int, progress: Progress) -> None:
        with self._db.write() as session:
            job = session.get(Job, job_id)
            if job is None or job.state != "queued":
                return
            job.state, job.attempts = "running", job.attempts + 1
            actor: Actor = session.get_one(User, job.user_id) if job.user_id else OPERATOR
        try:
            own = {Access: permissions.enter(self._db, actor, job.project_id), Job: job, Progress: progress}
            result = supply(pkgutil.resolve_name(KINDS[job.kind].function), {**self._services, **own}) or {}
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

    def drain(self, lanes: tuple[str, ...] = LANES) -> None:
        """Run the waiting jobs of these lanes in this process, and those that they ask for."""
        kinds = [name for name in _kinds(lanes) if not KINDS[name].can_wait]
        waiting = select(Job.id).where(Job.state == "queued", Job.kind.in_(kinds)).order_by(Job.id)
        while True:
            job_id = self._db.scalar(waiting.limit(1))
            if job_id is None:
                return
            self.run(job_id)

    def work(self, lane: str) -> None:
        """Be a worker of a lane, for ever."""
        self.resume(lane)
        blobs.remove_orphans(self._db)
        self.queues[lane].consume(
            partial(self.look_around, lane), RESUME_SECONDS, CHORES if lane == "slow" else ()
        )

    def look_around(self, lane: str) -> None:
        """What an idle worker does every few seconds."""
        self.resume(lane, timedelta(seconds=RESUME_SECONDS))
        if lane == "quick":
            self._db.backend.go_on_forgetting()

    def resume(self, lane: str, waited: timedelta = timedelta(), blame: bool = True) -> None:
        """Take up the jobs that were cut off, and those that may not have reached the queue.

        A job is running only if somebody has its turn. It is not to ``blame`` if the whole server stopped.
        """
        ours = select(Job).where(Job.kind.in_(_kinds((lane,)))).order_by(Job.id)
        unfinished = self._db.scalars(ours.where(Job.state.in_(UNFINISHED)))
        for job in unfinished:
            if self._release(job, blame) if job.state == "running" else job.updated_at <= now() - waited:
                self.queues[lane].put(job.id)

    def close(self) -> None:
        for queue in self.queues.values():
            queue.close()

    def _handle(self, lane: str, message: int | str) -> None:
        """A job's id, or the name of a chore."""
        if isinstance(message, str):
            supply(pkgutil.resolve_name(message), self._services)
            return
        try:
            self.run(message, wait=False)
        except Exception as error:
            if not (cause := outages.describe(error)):
                raise
            log.warning("Job %s is put off. %s", message, cause)
            self.queues[lane].put(message, delay=RETRY_SECONDS)
        memory.give_back(collect=lane != "quick")

    def _release(self, job: Job, blame: bool) -> bool:
        with self._turn(job, wait=False) as check:
            if not check:
                return False
            with self._db.write() as session:
                lost = session.get(Job, job.id)
                if lost is None or lost.state != "running":
                    return False
                lost.state, lost.attempts = "queued", lost.attempts - (not blame)
            if lost.attempts >= MAX_ATTEMPTS:
                cause = f"It was cut off {MAX_ATTEMPTS} times. The server may have too little memory for it."
                self._finish(lost, "failed", cause)
            return lost.attempts < MAX_ATTEMPTS

    @contextmanager
    def _turn(self, job: Job, wait: bool) -> Iterator[Check | None]:
        """A project's turn in a lane. A job may run another of its project inside its own turn."""
        name = f"{KINDS[job.kind].lane}-{job.project_id}"
        key = threading.get_ident(), name
        if key in self._turns:
            yield self._turns[key]
            return
        with self._db.lock(name, wait) as check:
            if check:
                self._turns[key] = check
            try:
                yield check
            finally:
                self._turns.pop(key, None)

    def _finish(self, job: Job, state: str, message: str, result: Json | None = None) -> None:
        with self._db.write() as session:
            this = session.query(Job).filter_by(id=job.id)
            this.update({"state": state, "message": message, "result": result, "input_id": None})
            if KINDS[job.kind].routine:
                ended = session.query(Job).filter_by(project_id=job.project_id, kind=job.kind)
                ended = ended.where(Job.state.not_in(UNFINISHED))
                (ended if state == "done" else ended.where(Job.id != job.id)).delete()
        if job.input_id:
            blobs.remove(self._db, job.input_id)

    def _give_way(self, kind: str) -> None:
        lane, urgency = KINDS[kind].lane, KINDS[kind].urgency
        urgent = [name for name in _kinds((lane,)) if KINDS[name].urgency > urgency]
        awaited = select(Job.id).where(Job.state == "queued", Job.kind.in_(urgent))
        job_ids = self._db.scalars(awaited.order_by(Job.id))
        for job_id in job_ids:
            self._handle(lane, job_id)

    def _reporter(self, job_id: int, watcher: Progress | None, check: Check, kind: str | None) -> Progress:
        """A job's ``Progress``. Given the job's ``kind``, it gives way to more urgent ones."""
        last: dict[str, Any] = {"stage": None, "time": 0.0, "look": 0.0}
        began, (least, most) = time.monotonic(), REPORT_SECONDS

        def report(stage: str, fraction: float) -> None:
            if watcher:
                watcher(stage, fraction)
            pause = min(most, least + (time.monotonic() - began) / 10)
            if stage != last["stage"] or time.monotonic() - last["time"] > pause:
                check()
                last.update(stage=stage, time=time.monotonic())
                with self._db.write() as session:
                    session.execute(
                        update(Job).filter_by(id=job_id).values(stage=stage, fraction=float(fraction))
                    )
            if kind and time.monotonic() - last["look"] > least:
                self._give_way(kind)
                last["look"] = time.monotonic()

        return report


def _kinds(lanes: tuple[str, ...]) -> list[str]:
    return [name for name, kind in KINDS.items() if kind.lane in lanes]
