"""A host's dispatcher: it gives each job that is due to a worker process, and ends those that fall silent."""

import logging
import multiprocessing
import os
from collections import Counter
from collections.abc import Callable, Mapping
from contextlib import suppress
from multiprocessing.connection import Connection, wait
from time import monotonic
from typing import Any, NamedTuple

from sqlalchemy import Row, select, update

from treegloss import memory
from treegloss.server.platform.database import Database, outages
from treegloss.server.platform.database.backends import NOTHING
from treegloss.server.platform.database.columns import now
from treegloss.server.platform.features import KINDS
from treegloss.server.platform.jobs import HEARTBEAT, LANES, SILENCE, UNFINISHED
from treegloss.server.platform.jobs.queue import Message
from treegloss.server.platform.jobs.runner import CHORES_MESSAGE, Runner
from treegloss.server.platform.tables import Job

log = logging.getLogger(__name__)

TICK_SECONDS, LOOK_SECONDS = 0.05, 1
"""How often it looks into the queue, and at least how often into the database."""
UNANNOUNCED_SECONDS, RETRY_SECONDS, MAX_RETRY_SECONDS = 3, 2, 60
IDLE_SECONDS, CHORES_SECONDS = 120, 600


class Task(NamedTuple):
    message: Message
    lane: str
    turn: str
    project_id: int | None = None


class Worker:
    """A process that does one task at a time."""

    def __init__(self, lane: str, serve: Callable[[Connection], None]) -> None:
        self.lane = lane
        self.task: Task | None = None
        self.pipe, theirs = multiprocessing.Pipe()
        self.process = multiprocessing.get_context("fork").Process(target=serve, args=(theirs,))
        self.process.start()
        theirs.close()
        self.heard(None)

    def heard(self, sign: Any) -> None:
        """Note a sign of life."""
        self.sign, self.heard_at = sign, monotonic()

    def has_answered(self) -> bool:
        with suppress(EOFError, OSError):
            if self.pipe.poll():
                self.heard(self.pipe.recv())
                return True
        return False

    @property
    def is_overdue(self) -> bool:
        if self.task is None:
            return monotonic() - self.heard_at > IDLE_SECONDS
        limit = SILENCE if self.task.project_id else LANES[self.lane].limit
        return monotonic() - self.heard_at > limit.total_seconds()


class Dispatcher:
    """The loop that hands out tasks. It runs no job and takes no project's lock, so neither holds it up."""

    def __init__(self, db: Database, runner: Runner, prepare: Callable[[str], None]) -> None:
        """``prepare`` is called in each new worker, with its lane."""
        self._db, self._runner, self._prepare = db, runner, prepare
        self._workers: list[Worker] = []
        self._due: dict[Message, float] = {}
        self._crashes = Counter[Message]()
        self._problems: dict[str, str] = {}

    def run(self) -> None:
        looked_at = beaten_at = 0.0
        while True:
            self._due.setdefault(CHORES_MESSAGE, monotonic() + CHORES_SECONDS)
            self._try(self._listen)
            is_freed, time = self._collect(), monotonic()
            is_due = any(looked_at < due <= time for due in self._due.values())
            if is_freed or is_due or time - looked_at > LOOK_SECONDS:
                looked_at = time
                self._try(self._look)
            if time - beaten_at > HEARTBEAT.total_seconds():
                beaten_at = time
                self._try(self._beat)
                self._try(self._db.backend.go_on_forgetting)

    def _try(self, step: Callable[[], object]) -> None:
        """Take a step. Its failure is logged when it begins, not each time that it recurs."""
        try:
            step()
        except Exception as error:
            problem = str(getattr(error, "orig", error))
            if self._problems.get(step.__name__) != problem:
                log.warning("Jobs may be late: %s", problem, exc_info=not outages.describe(error))
            self._problems[step.__name__] = problem
        else:
            self._problems.pop(step.__name__, None)

    def _listen(self) -> None:
        for message, delay in self._runner.queue.take():
            self._due[message] = monotonic() + delay

    def _collect(self) -> bool:
        """Wait a moment for workers to finish or die, and return whether any has."""
        wait([worker.pipe for worker in self._workers], TICK_SECONDS)
        ready = [worker for worker in self._workers if worker.pipe.poll() or not worker.process.is_alive()]
        for worker in ready:
            task, worker.task = worker.task, None
            if not worker.has_answered():
                self._end(worker)
                if task:
                    log.error("The worker of job %s ended with %s", task.message, worker.process.exitcode)
                    self._crashes[task.message] += 1
            if task and task.project_id:  # If it has ended, the next look forgets it.
                pause = min(RETRY_SECONDS * 2 ** self._crashes[task.message], MAX_RETRY_SECONDS)
                self._due[task.message] = monotonic() + pause
        return bool(ready)

    def _look(self) -> None:
        columns = Job.id, Job.kind, Job.project_id, Job.state, Job.updated_at
        jobs = {job.id: job for job in self._db.rows(select(*columns).where(Job.state.in_(UNFINISHED)))}
        self._due = {key: due for key, due in self._due.items() if key in jobs or isinstance(key, str)}
        self._crashes = Counter({key: count for key, count in self._crashes.items() if key in jobs})
        self._end_overdue(jobs)
        self._offer_all(jobs)

    def _end_overdue(self, jobs: Mapping[Message, Row]) -> None:
        """End the workers that have been idle for long, and those whose job has no heartbeat."""
        for worker in list(self._workers):
            if worker.task and (job := jobs.get(worker.task.message)) and job.updated_at != worker.sign:
                worker.heard(job.updated_at)
            if worker.is_overdue:
                worker.process.kill() if worker.task else self._end(worker)

    def _offer_all(self, jobs: Mapping[Message, Row]) -> None:
        """Offer the tasks in order. A job that was cut off stays before its project's later ones."""
        paused: set[tuple] = set()
        for id, job in sorted(jobs.items()):
            if job.state == "queued" or now() - job.updated_at > 3 * HEARTBEAT:
                self._due.setdefault(id, monotonic() + UNANNOUNCED_SECONDS)
            task = Task(id, KINDS[job.kind].lane, KINDS[job.kind].turn, job.project_id)
            if task[1:] not in paused:
                self._offer(task)
            if job.state == "running" and id in self._due:
                paused.add(task[1:])
        for name in [key for key in self._due if isinstance(key, str)]:
            self._offer(Task(name, "slow", name))

    def _offer(self, task: Task) -> None:
        """Start a task if it is due, it is its turn, and its lane has room."""
        lane = [worker for worker in self._workers if worker.lane == task.lane]
        alike = [worker.task.project_id for worker in lane if worker.task and worker.task.turn == task.turn]
        is_due = self._due.get(task.message, float("inf")) <= monotonic()
        if not is_due or task.project_id in alike or len(alike) >= LANES[task.lane].at_once:
            return
        # The oldest worker is the likeliest to have the project's model, and the others can then end.
        worker = next((one for one in lane if one.task is None), None) or self._start(task.lane)
        del self._due[task.message]
        worker.task = task
        worker.heard(None)
        with suppress(OSError):  # It has just died, which the next round finds.
            worker.pipe.send(task.message)

    def _beat(self) -> None:
        """Give the heartbeat of the jobs that wait their turn."""
        in_hand = {worker.task.message for worker in self._workers if worker.task}
        due = {id for id, due in self._due.items() if isinstance(id, int) and due < monotonic()}
        held_back = due - in_hand
        waiting = ((Job.state == "queued") & Job.id.not_in(self._crashes)) | Job.id.in_(held_back)
        waiting &= Job.updated_at < now() - HEARTBEAT
        if self._db.scalar(select(Job.id).where(waiting).limit(1)):
            free = select(Job.id).where(waiting).with_for_update(skip_locked=True)
            with self._db.write(NOTHING) as session:
                session.execute(update(Job).where(Job.id.in_(free)).values(updated_at=now()))

    def _start(self, lane: str) -> Worker:
        def serve(pipe: Connection) -> None:
            os.nice(LANES[lane].niceness)
            self._prepare(lane)
            while True:
                self._runner.handle(pipe.recv())
                pipe.send(None)
                memory.give_back(collect=lane != "quick")

        self._db.close()
        self._runner.queue.close()
        self._workers.append(Worker(lane, serve))
        return self._workers[-1]

    def _end(self, worker: Worker) -> None:
        worker.process.kill()
        worker.process.join()
        worker.pipe.close()
        self._workers.remove(worker)
