"""Background jobs. The database holds them; Huey only tells a worker which one to run next.

There are three lanes, each with a worker process, so that an upload never waits for a network to train, nor
that for a simulation.
"""

import logging
import pkgutil
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple

from sqlalchemy import Select, select, update
from sqlalchemy.orm import Session

from treegloss import memory
from treegloss.errors import UserError
from treegloss.progress import Progress
from treegloss.services import permissions
from treegloss.services.permissions import Access
from treegloss.services.queues import Queue
from treegloss.store import blobs, outages
from treegloss.store.backends import Check
from treegloss.store.columns import now
from treegloss.store.database import after_commit
from treegloss.store.queries import NotFound
from treegloss.store.tables import Job, Json, User

if TYPE_CHECKING:
    from treegloss.services.site import Site

log = logging.getLogger(__name__)

LANES = ("quick", "slow", "long")
UNFINISHED = ("queued", "running")
MAX_ATTEMPTS = 5
MAX_WAITING = 20
"""Of one person's jobs, so that nobody else's stand behind hundreds."""
RETRY_SECONDS, RESUME_SECONDS = 3, 5
REPORT_SECONDS = 0.5, 5
"""At first, and at most. Each report makes saves wait for a process that yields to all others."""


class Kind(NamedTuple):
    function: str
    """``module:name`` of a function (access, job, progress), which may return a result with a ``message``."""
    lane: str
    routine: bool
    """Routine work is asked for again and again: one waiting job serves, and a finished one is not kept."""
    can_wait: bool = False
    """Whether only a server's worker runs it, because it goes on for hours and nobody waits for it."""


KINDS = {
    "import": Kind("treegloss.services.imports:run", "quick", routine=False),
    "rename": Kind("treegloss.services.trees.renames:run", "quick", routine=False),
    "reanalysis": Kind("treegloss.services.glosses.reanalyses:run", "quick", routine=False),
    "export": Kind("treegloss.services.exports:run", "quick", routine=False),
    "analysis": Kind("treegloss.services.exports:run", "long", routine=False),
    "archive": Kind("treegloss.services.archive.packing:run", "quick", routine=False),
    "unarchive": Kind("treegloss.services.archive.unpacking:run", "quick", routine=False),
    "reorder": Kind("treegloss.services.documents:run", "quick", routine=False),
    "identical": Kind("treegloss.services.waiting:run", "quick", routine=False),
    "study start": Kind("treegloss.services.studies.management:run_start", "quick", routine=False),
    "study report": Kind("treegloss.services.studies.reporting:run", "quick", routine=False),
    "study erasure": Kind("treegloss.services.studies.leaving:run", "quick", routine=True),
    "round": Kind("treegloss.services.studies.rounds:advance", "quick", routine=True),
    "guided round": Kind("treegloss.services.studies.rounds:advance", "slow", routine=True),
    "evaluation": Kind("treegloss.services.studies.rounds:evaluate", "slow", routine=True),
    "train": Kind("treegloss.services.training:train", "quick", routine=True),
    "upkeep": Kind("treegloss.services.upkeep:run", "quick", routine=True),
    "summarise": Kind("treegloss.services.summaries:run", "quick", routine=True),
    "compare": Kind("treegloss.services.comparisons:run", "slow", routine=True),
    "index": Kind("treegloss.services.search.segments:run", "quick", routine=True),
    "consistency": Kind("treegloss.services.search.consistency:run", "long", routine=True),
    "sweep": Kind("treegloss.services.scoring:sweep", "quick", routine=True, can_wait=True),
    "simulation": Kind("treegloss.services.simulations:run", "long", routine=False),
    "refit": Kind("treegloss.services.training:refit", "slow", routine=True),
    "encode": Kind("treegloss.services.encodings:run", "slow", routine=True),
}
_ASKED_FOR = {name for name, kind in KINDS.items() if not kind.routine}
GIVING_WAY = {"round": _ASKED_FOR} | dict.fromkeys(
    ("train", "refit", "encode"), _ASKED_FOR | {"round", "guided round", "evaluation"}
)
"""These take up to minutes. Whenever one reports progress, its worker first runs the others."""

CHORES = (
    "treegloss.services.backups:make_daily",
    "treegloss.services.deletion:purge",
    "treegloss.services.uploads:remove_old",
)
"""Functions of the site that the slow lane's worker calls every ten minutes, when it is free."""


class Jobs:
    def __init__(self, site: "Site") -> None:
        self._site = site
        self.queues = {lane: Queue(site, lane, partial(self._handle, lane)) for lane in LANES}
        self._turns: dict[tuple[int, str], Check] = {}

    def add(
        self,
        session: Session,
        kind: str,
        project_id: int,
        user_id: int | None = None,
        params: Json | None = None,
        input_id: str | None = None,
        delay: float = 0,
    ) -> Job:
        """Ask for a job. It starts once the transaction has committed, and ``delay`` seconds have passed."""
        waiting = select(Job).filter_by(project_id=project_id, kind=kind, state="queued")
        if KINDS[kind].routine and (job := session.scalar(waiting)):
            return job
        theirs = session.query(Job).where(Job.user_id == user_id, Job.state.in_(UNFINISHED))
        if user_id and not KINDS[kind].routine and theirs.count() >= MAX_WAITING:
            raise UserError(f"{MAX_WAITING} of your jobs are waiting. Try again when some have ended.")
        job = Job(kind=kind, project_id=project_id, user_id=user_id, params=params or {}, input_id=input_id)
        session.add(job)
        session.flush()
        after_commit(session, lambda: self.queues[KINDS[kind].lane].put(job.id, delay))
        return job

    def run(self, job_id: int, watcher: Progress | None = None, wait: bool = True) -> None:
        """Run a job in this process, unless somebody else has taken it.

        A project's jobs of one lane take turns. Without ``wait``, one whose turn it is not is queued again.
        """
        with self._site.db.read() as session:
            job = session.get(Job, job_id)
        if job and (
            job.state == "queued" or (job.state == "running" and not wait and self._release(job, True))
        ):
            with self._turn(job, wait) as check:
                if check:
                    giving = job.kind if job.kind in GIVING_WAY and not wait else None
                    self._run(job_id, self._reporter(job_id, watcher, check, giving))
                else:
                    self.queues[KINDS[job.kind].lane].put(job_id, delay=1)

    def _run(self, job_id: int, progress: Progress) -> None:
        with self._site.db.write() as session:
            job = session.get(Job, job_id)
            if job is None or job.state != "queued":
                return
            job.state, job.attempts = "running", job.attempts + 1
            user = session.get(User, job.user_id) if job.user_id else None
        try:
            access = permissions.enter(self._site, user, job.project_id)
            result = pkgutil.resolve_name(KINDS[job.kind].function)(access, job, progress) or {}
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
            with self._site.db.read() as session:
                job_id = session.scalar(waiting.limit(1))
            if job_id is None:
                return
            self.run(job_id)

    def work(self, lane: str) -> None:
        """Be a worker of a lane, for ever."""
        self.resume(lane)
        blobs.remove_orphans(self._site.db)
        self.queues[lane].consume(
            partial(self.look_around, lane), RESUME_SECONDS, CHORES if lane == "slow" else ()
        )

    def look_around(self, lane: str) -> None:
        """What an idle worker does every few seconds."""
        self.resume(lane, timedelta(seconds=RESUME_SECONDS))
        if lane == "quick":
            self._site.db.backend.go_on_forgetting()

    def resume(self, lane: str, waited: timedelta = timedelta(), blame: bool = True) -> None:
        """Take up the jobs that were cut off, and those that may not have reached the queue.

        A job is running only if somebody has its turn. It is not to ``blame`` if the whole server stopped.
        """
        ours = select(Job).where(Job.kind.in_(_kinds((lane,)))).order_by(Job.id)
        with self._site.db.read() as session:
            unfinished = session.scalars(ours.where(Job.state.in_(UNFINISHED))).all()
        for job in unfinished:
            if self._release(job, blame) if job.state == "running" else job.updated_at <= now() - waited:
                self.queues[lane].put(job.id)

    def close(self) -> None:
        for queue in self.queues.values():
            queue.close()

    def _handle(self, lane: str, message: int | str) -> None:
        """A job's id, or the name of a function of the site."""
        if isinstance(message, str):
            pkgutil.resolve_name(message)(self._site)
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
            with self._site.db.write() as session:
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
        """A job may run another of its project inside its own turn."""
        name = f"{KINDS[job.kind].lane}-{job.project_id}"
        key = threading.get_ident(), name
        if key in self._turns:
            yield self._turns[key]
            return
        with self._site.db.lock(name, wait) as check:
            if check:
                self._turns[key] = check
            try:
                yield check
            finally:
                self._turns.pop(key, None)

    def _finish(self, job: Job, state: str, message: str, result: Json | None = None) -> None:
        with self._site.db.write() as session:
            this = session.query(Job).filter_by(id=job.id)
            this.update({"state": state, "message": message, "result": result, "input_id": None})
            if KINDS[job.kind].routine:
                ended = session.query(Job).filter_by(project_id=job.project_id, kind=job.kind)
                ended = ended.where(Job.state.not_in(UNFINISHED))
                (ended if state == "done" else ended.where(Job.id != job.id)).delete()
        if job.input_id:
            blobs.remove(self._site.db, job.input_id)

    def _give_way(self, kind: str) -> None:
        lane = KINDS[kind].lane
        awaited = select(Job.id).where(
            Job.state == "queued", Job.kind.in_(GIVING_WAY[kind] & {*_kinds((lane,))})
        )
        with self._site.db.read() as session:
            job_ids = session.scalars(awaited.order_by(Job.id)).all()
        for job_id in job_ids:
            self._handle(lane, job_id)

    def _reporter(self, job_id: int, watcher: Progress | None, check: Check, kind: str | None) -> Progress:
        """With its ``kind``, the job gives way to others."""
        last: dict[str, Any] = {"stage": None, "time": 0.0, "look": 0.0}
        began, (least, most) = time.monotonic(), REPORT_SECONDS

        def report(stage: str, fraction: float) -> None:
            if watcher:
                watcher(stage, fraction)
            pause = min(most, least + (time.monotonic() - began) / 10)
            if stage != last["stage"] or time.monotonic() - last["time"] > pause:
                check()
                last.update(stage=stage, time=time.monotonic())
                with self._site.db.write() as session:
                    session.execute(
                        update(Job).filter_by(id=job_id).values(stage=stage, fraction=float(fraction))
                    )
            if kind and time.monotonic() - last["look"] > least:
                self._give_way(kind)
                last["look"] = time.monotonic()

        return report


def get(access: Access, kind: str, job_id: int) -> Job:
    with access.site.db.read() as session:
        job = session.get(Job, job_id)
    if job is None or (job.project_id, job.kind) != (access.project.id, kind):
        raise NotFound(f"This project has no such {kind}, or no longer.")
    return job


def recent(access: Access, kind: str, count: int = 5) -> list[Job]:
    jobs = select(Job).filter_by(project_id=access.project.id, kind=kind).order_by(Job.id.desc())
    with access.site.db.read() as session:
        return list(session.scalars(jobs.limit(count)))


def trainings(project_id: int, states: tuple[str, ...] = UNFINISHED) -> Select:
    """The ids of a project's training jobs."""
    return select(Job.id).where(
        Job.project_id == project_id, Job.kind.in_(("train", "refit")), Job.state.in_(states)
    )


def _kinds(lanes: tuple[str, ...]) -> list[str]:
    return [name for name, kind in KINDS.items() if kind.lane in lanes]
