"""The models that this process holds: each a snapshot, plus the lessons since, replayed in commit order."""

import logging
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import timedelta
from typing import TYPE_CHECKING

from sqlalchemy import bindparam, select
from sqlalchemy.exc import SQLAlchemyError
from sqlalchemy.orm import Session

from treegloss import memory
from treegloss.services import encodings, lessons, snapshots
from treegloss.services.tasks import Example, Live, Task, TaskModel, task_named
from treegloss.store import queries
from treegloss.store.columns import now
from treegloss.store.tables import Lesson, Model, Project, Revision, Snapshot

if TYPE_CHECKING:
    from treegloss.services.site import Site

log = logging.getLogger(__name__)

POLL_SECONDS, GENTLE_SECONDS = 0.1, 0.05
KEEP_LOADED, KEEP_SPARE = timedelta(days=7), timedelta(minutes=30)
LONG_SENTENCE, LONG_TEXT = 80, 1000
"""A sentence with more tokens, or characters, gets a spare copy of the model, so that nobody else waits."""

_TARGETS = (
    select(Model.project_id, Model.version, Model.snapshot_id, Snapshot.generation)
    .outerjoin(Snapshot, Snapshot.id == Model.snapshot_id)
    .where(Model.scope == "")
)
_TARGET = _TARGETS.where(Model.project_id == bindparam("project"))
_RECENT = _TARGETS.where(
    Model.changed_at > bindparam("since"), Model.project_id.in_(select(Project.id).filter_by(deleted_at=None))
)


@dataclass
class Held:
    """One loaded model, and how far it has come."""

    project_id: int
    model_id: int
    task: Task
    model: TaskModel
    snapshot: Snapshot | None
    version: int
    is_spoiled: bool = False  # a lesson failed halfway, so it must be loaded again
    is_stand_in: bool = False  # the snapshot is unreadable, and an empty model serves in its place
    lock: threading.Lock = field(default_factory=threading.Lock)

    @property
    def snapshot_id(self) -> int | None:
        return self.snapshot.id if self.snapshot else None

    @property
    def encoder(self) -> str:
        return self.snapshot.encoder if self.snapshot else ""

    def leads_to(self, other: Snapshot | None) -> bool:
        """Whether that is a checkpoint of this very model, and so near that replaying beats loading it."""
        if not (self.snapshot and other) or self.is_spoiled or self.is_stand_in:
            return False
        return (
            other.trained_at == self.snapshot.trained_at
            and other.version - self.version <= lessons.MAX_LESSONS
        )


@dataclass
class _Slot:
    project_id: int
    is_spare: bool
    held: Held | None = None
    seen: int = 0  # the version at the last look
    used_at: float = field(default_factory=time.monotonic)
    loading: threading.Lock = field(default_factory=threading.Lock)


class LiveModels:
    def __init__(self, site: "Site") -> None:
        self._site = site
        self._slots: dict[tuple[int, bool], _Slot] = {}
        self._is_following = False

    @contextmanager
    def use(self, project_id: int, words: Sequence[str] = (), is_slow: bool = False) -> Iterator[Live]:
        """The project's model, which has learned all that is committed. Never call this inside a write."""
        with self.hold(project_id, self._is_following and (is_slow or is_long(words))) as held:
            encoding = None
            if words and held.encoder:
                with self._site.db.read() as session:
                    encoding = encodings.find(session, project_id, held.encoder, words)
            yield Live(held.model, encoding, f"{held.snapshot_id or 0}.{held.version}")

    @contextmanager
    def hold(self, project_id: int, spare: bool = False) -> Iterator[Held]:
        slot = self._slot(project_id, spare)
        while True:
            with self._site.db.read() as session:
                _, version, snapshot_id, generation = session.execute(_TARGET, {"project": project_id}).one()
            held = slot.held
            if held is None or held.is_spoiled or not self._can_serve(held, spare, snapshot_id, generation):
                held = self._reload(slot)
            with held.lock:
                self.catch_up(held, version)
                if not held.is_spoiled:
                    yield held
                    return

    def follow(self) -> threading.Event:
        """Learn and load in the background, so that requests seldom have to, until the event is set."""
        self._is_following, stop = True, threading.Event()
        threading.Thread(target=self._follow, args=(stop,), name="follow models", daemon=True).start()
        return stop

    def _slot(self, project_id: int, spare: bool = False) -> _Slot:
        slot = self._slots.setdefault((project_id, spare), _Slot(project_id, spare))
        slot.used_at = time.monotonic()
        return slot

    def _can_serve(self, held: Held, spare: bool, snapshot_id: int | None, generation: int | None) -> bool:
        """A refit of the same data is no reason to wait: the old model serves until the new one is ready."""
        same_data = (held.snapshot.generation if held.snapshot else 0) == generation and not held.is_stand_in
        return held.snapshot_id == snapshot_id or (self._is_following and same_data and not spare)

    def _follow(self, stop: threading.Event) -> None:
        while not stop.is_set():
            try:
                self._follow_once()
            except Exception:
                log.exception("Could not bring the models up to date")
                stop.wait(5)
            stop.wait(POLL_SECONDS)

    def _follow_once(self) -> None:
        with self._site.db.read() as session:
            targets = session.execute(_RECENT, {"since": now() - KEEP_LOADED}).all()
        for project_id, version, snapshot_id, _ in targets:
            slot = self._slot(project_id)
            held = slot.held
            if held is None or held.is_spoiled or held.snapshot_id != snapshot_id:
                held = self._reload(slot, gently=True)
                memory.give_back()
            elif held.version < slot.seen:
                with held.lock:
                    self.catch_up(held, version)
            # A lesson waits one round, so that the request that brought it has the processor to itself.
            slot.seen = version
        for key, slot in list(self._slots.items()):
            if (
                time.monotonic() - slot.used_at
                > (KEEP_SPARE if slot.is_spare else KEEP_LOADED).total_seconds()
            ):
                del self._slots[key]

    def _reload(self, slot: _Slot, gently: bool = False) -> Held:
        with slot.loading:
            with self._site.db.read() as session:
                row = queries.model(session, slot.project_id)
                if slot.held and not slot.held.is_spoiled and slot.held.snapshot_id == row.snapshot_id:
                    return slot.held
                snapshot = snapshots.current(session, row)
                if slot.held and slot.held.leads_to(snapshot):
                    slot.held.snapshot = snapshot
                    return slot.held
                held = self._load(session, row)
            if held.is_stand_in:
                with self._site.db.write() as session:
                    self._site.jobs.add(session, "refit", slot.project_id)
            self.catch_up(held, row.version, gently and slot.held is not None)
            slot.held = held
            return held

    def _load(self, session: Session, row: Model) -> Held:
        project = session.get_one(Project, row.project_id)
        task = task_named(project.task)
        snapshot = snapshots.current(session, row)
        if snapshot is None:
            return Held(project.id, row.id, task, blank(project), None, 0)
        for source in ("cache", "database"):
            try:
                model = task.load(snapshots.arrays(self._site, session, snapshot))
                return Held(project.id, row.id, task, model, snapshot, snapshot.version)
            except Exception:
                log.exception("Could not load snapshot %s from the %s", snapshot.id, source)
                snapshots.uncache(self._site, snapshot)
        return Held(project.id, row.id, task, blank(project), snapshot, snapshot.version, is_stand_in=True)

    def catch_up(self, held: Held, version: int, gently: bool = False) -> None:
        """``gently`` leaves most of the processor to a crowd, which another model serves meanwhile."""
        if held.version >= version or held.is_spoiled:
            return
        with self._site.db.read() as session:
            left_out = lessons.unlearnable(session, held.model_id)
            due = select(Lesson).where(Lesson.model_id == held.model_id, Lesson.version > held.version)
            for lesson in session.scalars(due.order_by(Lesson.version)).all():
                steps = (
                    (held.model.forget, lesson.forget_id, True),
                    (held.model.learn, lesson.learn_id, False),
                )
                for step, key, is_known in steps:
                    if key is None or key in left_out or (key in held.model) != is_known:
                        continue
                    try:
                        step(example(session, held, key)._replace(is_brief=bool(lesson.is_brief)))
                    except Exception as error:
                        held.is_spoiled = True
                        if isinstance(error, SQLAlchemyError | MemoryError):
                            raise
                        lessons.report_unlearnable(self._site, held.model_id, key, error)
                        return
                held.version = lesson.version
                if gently and lesson.is_brief:
                    time.sleep(GENTLE_SECONDS)


def is_long(words: Sequence[str]) -> bool:
    return len(words) > LONG_SENTENCE or sum(map(len, words)) > LONG_TEXT


def blank(project: Project) -> TaskModel:
    """A model that has learned nothing."""
    return task_named(project.task).train(project, (), lambda stage, fraction: None)


def example(session: Session, held: Held, revision_id: int) -> Example:
    revision = session.get_one(Revision, revision_id)
    encoding = None
    if held.encoder:
        # Only an encoding as old as the revision is sure to be seen by every worker that replays it.
        words = held.task.words(revision.analysis)
        encoding = encodings.find(session, held.project_id, held.encoder, words, revision.created_at)
    return Example(revision.id, revision.item_id, revision.analysis, encoding)
