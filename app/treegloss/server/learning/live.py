"""The models that this process holds: each a snapshot, plus the updates since, replayed in commit order."""

import logging
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import timedelta

from sqlalchemy import bindparam, select
from sqlalchemy.exc import SQLAlchemyError
from sqlalchemy.orm import Session

from treegloss import memory
from treegloss.progress import quietly
from treegloss.server.corpus.lifecycle import knowledge
from treegloss.server.corpus.tables import Revision
from treegloss.server.learning import encodings, snapshots, updates
from treegloss.server.learning.interface import Example, LearningTask, Live, TaskModel, learning_task
from treegloss.server.learning.tables import Model, ModelUpdate, Snapshot, model_of
from treegloss.server.platform import Cache, Database
from treegloss.server.platform.tables import Project

log = logging.getLogger(__name__)

POLL_SECONDS = 0.1
KEEP_LOADED, KEEP_SPARE = timedelta(days=1), timedelta(minutes=30)
ALWAYS_KEPT = 2
"""So many of the models that were used last stay, however large, or two could push each other out."""
LEAST_BYTES = 2**21
LONG_SENTENCE, LONG_TEXT = 80, 1000
"""A sentence with more tokens, or characters, gets a spare copy of the model, so that nobody else waits."""

_TARGETS = select(Model.project_id, Model.version, Model.snapshot_id, Snapshot.generation).outerjoin(
    Snapshot, Snapshot.id == Model.snapshot_id
)
_TARGET = _TARGETS.where(Model.project_id == bindparam("project"))
_FOLLOWED = _TARGETS.join(Project, Project.id == Model.project_id).where(
    Project.id.in_(bindparam("projects", expanding=True)), Project.deleted_at.is_(None)
)
_DUE = (
    select(ModelUpdate.version, ModelUpdate.forget_id, ModelUpdate.learn_id)
    .where(ModelUpdate.model_id == bindparam("model"), ModelUpdate.version > bindparam("version"))
    .order_by(ModelUpdate.version)
)


@dataclass
class LoadedModel:
    """One loaded model, and how far it has come."""

    project_id: int
    model_id: int
    task: LearningTask
    model: TaskModel
    snapshot: Snapshot | None
    version: int
    size: int = LEAST_BYTES  # an estimate of its memory
    prepared: int = -1  # the version at which the model was last prepared for the next update
    is_spoiled: bool = False  # an update failed halfway, so it must be loaded again
    is_stand_in: bool = False  # the snapshot is unreadable, and an empty model serves in its place
    parent_id: int | None = None  # A part of a project reads the encodings of the whole.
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
            and other.version - self.version <= knowledge.MAX_UPDATES
        )


@dataclass
class _Slot:
    project_id: int
    is_spare: bool
    loaded: LoadedModel | None = None
    seen: int = 0  # the version at the last look
    used_at: float = field(default_factory=time.monotonic)
    loading: threading.Lock = field(default_factory=threading.Lock)


class LiveModels:
    """A cache of models, loaded on demand. Beyond ``limit`` bytes, those used longest ago are dropped."""

    def __init__(self, db: Database, cache: Cache, limit: int = 0) -> None:
        self._db, self._cache, self._limit = db, cache, limit
        self._slots: dict[tuple[int, bool], _Slot] = {}
        self._is_following = self._has_dropped = False

    @contextmanager
    def use(self, project_id: int, words: Sequence[str] = (), is_slow: bool = False) -> Iterator[Live]:
        """The project's model, which has learned all that is committed. Never call this inside a write."""
        with self.locked(project_id, self._is_following and (is_slow or is_long(words))) as loaded:
            encoding = None
            if words and loaded.encoder:
                with self._db.read() as session:
                    encoding = encodings.find(session, loaded.parent_id or project_id, loaded.encoder, words)
            yield Live(loaded.model, encoding, f"{loaded.snapshot_id or 0}.{loaded.version}")

    @contextmanager
    def locked(self, project_id: int, spare: bool = False) -> Iterator[LoadedModel]:
        slot = self._slot(project_id, spare)
        while True:
            with self._db.read() as session:
                _, version, snapshot_id, generation = session.execute(_TARGET, {"project": project_id}).one()
            loaded = slot.loaded
            if (
                loaded is None
                or loaded.is_spoiled
                or not self._can_serve(loaded, spare, snapshot_id, generation)
            ):
                loaded = self._reload(slot)
            with loaded.lock:
                catch_up(self._db, loaded, version)
                if not loaded.is_spoiled:
                    yield loaded
                    return

    def follow(self) -> threading.Event:
        """Keep the loaded models up to date, so that requests seldom have to, until the event is set."""
        self._is_following, stop = True, threading.Event()
        threading.Thread(target=self._follow, args=(stop,), name="follow models", daemon=True).start()
        return stop

    def _slot(self, project_id: int, spare: bool = False) -> _Slot:
        slot = self._slots.setdefault((project_id, spare), _Slot(project_id, spare))
        slot.used_at = time.monotonic()
        return slot

    def _can_serve(
        self, loaded: LoadedModel, spare: bool, snapshot_id: int | None, generation: int | None
    ) -> bool:
        """A refit of the same data is no reason to wait: the old model serves until the new one is ready."""
        same_data = (
            loaded.snapshot.generation if loaded.snapshot else 0
        ) == generation and not loaded.is_stand_in
        return loaded.snapshot_id == snapshot_id or (self._is_following and same_data and not spare)

    def _follow(self, stop: threading.Event) -> None:
        while not stop.is_set():
            try:
                self._follow_once()
                if self._has_dropped:
                    self._has_dropped = False
                    memory.give_back()
            except Exception:
                log.exception("Could not bring the models up to date")
                stop.wait(5)
            stop.wait(POLL_SECONDS)

    def _follow_once(self) -> None:
        slots = self._slots.copy()
        with self._db.read() as session:
            found = session.execute(_FOLLOWED, {"projects": [key[0] for key in slots]}) if slots else ()
            targets = {target.project_id: target for target in found}
        for key, slot in slots.items():
            loaded, target = slot.loaded, targets.get(slot.project_id)
            kept = KEEP_SPARE if slot.is_spare else KEEP_LOADED
            if target is None or time.monotonic() - slot.used_at > kept.total_seconds():
                self._drop(key)
            elif loaded and not slot.is_spare:
                if loaded.is_spoiled or loaded.snapshot_id != target.snapshot_id:
                    self._reload(slot)
                elif loaded.version < slot.seen:
                    with loaded.lock:
                        catch_up(self._db, loaded, target.version)
                elif loaded.prepared < loaded.version == slot.seen:
                    with loaded.lock:
                        loaded.prepared = loaded.version
                        loaded.model.prepare()
                # An update waits one round, so that the request that brought it has the processor to itself.
                slot.seen = target.version

    def _make_room(self) -> None:
        total, latest_first = 0, sorted(self._slots.copy().items(), key=lambda pair: -pair[1].used_at)
        for place, (key, slot) in enumerate(latest_first):
            total += slot.loaded.size if slot.loaded else 0
            if total > self._limit and place >= ALWAYS_KEPT:
                self._drop(key)

    def _drop(self, key: tuple[int, bool]) -> None:
        self._slots.pop(key, None)
        self._has_dropped = True

    def _reload(self, slot: _Slot) -> LoadedModel:
        with slot.loading:
            with self._db.read() as session:
                row = model_of(session, slot.project_id)
                if slot.loaded and not slot.loaded.is_spoiled and slot.loaded.snapshot_id == row.snapshot_id:
                    return slot.loaded
                snapshot = snapshots.current(session, row)
                if slot.loaded and slot.loaded.leads_to(snapshot):
                    slot.loaded.snapshot = snapshot
                    return slot.loaded
                loaded = self._load(session, row)
            if loaded.is_stand_in:
                updates.replace_unreadable(self._db, slot.project_id)
            catch_up(self._db, loaded, row.version)
            self._has_dropped |= slot.loaded is not None
            slot.loaded = loaded
            self._make_room()
            return loaded

    def _load(self, session: Session, row: Model) -> LoadedModel:
        project = session.get_one(Project, row.project_id)
        task = learning_task(project.task)
        snapshot = snapshots.current(session, row)
        if snapshot is None:
            return LoadedModel(project.id, row.id, task, blank(project), None, 0)
        for source in ("cache", "database"):
            try:
                arrays = snapshots.arrays(session, self._cache, snapshot)
                size = LEAST_BYTES + sum(array.nbytes for array in arrays.values())
                model, parent = task.load(arrays), project.parent_id
                return LoadedModel(
                    project.id, row.id, task, model, snapshot, snapshot.version, size, parent_id=parent
                )
            except Exception:
                log.exception("Could not load snapshot %s from the %s", snapshot.id, source)
                snapshots.uncache(self._cache, snapshot)
        return LoadedModel(
            project.id, row.id, task, blank(project), snapshot, snapshot.version, is_stand_in=True
        )


def catch_up(db: Database, loaded: LoadedModel, version: int) -> None:
    """Replay a model's updates, if it has not reached this version."""
    if loaded.version >= version or loaded.is_spoiled:
        return
    with db.read() as session:
        left_out = updates.unlearnable(session, loaded.model_id)
        for update in session.execute(_DUE, {"model": loaded.model_id, "version": loaded.version}).all():
            steps = (
                (loaded.model.forget, update.forget_id, True),
                (loaded.model.learn, update.learn_id, False),
            )
            for step, key, is_known in steps:
                if key is None or key in left_out or (key in loaded.model) != is_known:
                    continue
                try:
                    step(example(session, loaded, key))
                except Exception as error:
                    loaded.is_spoiled = True
                    if isinstance(error, SQLAlchemyError | MemoryError):
                        raise
                    updates.report_unlearnable(db, loaded.model_id, key, error)
                    return
            loaded.version = update.version


def is_long(words: Sequence[str]) -> bool:
    return len(words) > LONG_SENTENCE or sum(map(len, words)) > LONG_TEXT


def blank(project: Project) -> TaskModel:
    """A model that has learned nothing."""
    return learning_task(project.task).train(project, (), quietly)


def example(session: Session, loaded: LoadedModel, revision_id: int) -> Example:
    revision = session.get_one(Revision, revision_id)
    encoding = None
    if loaded.encoder:
        # Only an encoding as old as the revision is sure to be seen by every worker that replays it.
        words = loaded.task.words(revision.analysis)
        encoding = encodings.find(session, loaded.project_id, loaded.encoder, words, revision.created_at)
    return Example(revision.id, revision.item_id, revision.analysis, encoding)
