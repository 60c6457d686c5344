"""The jobs that train a project's model from all its current annotations."""

import logging
import time
from collections.abc import Callable, Iterator
from contextlib import suppress

from more_itertools import sliced
from sqlalchemy import delete, select

from treegloss.progress import Progress, quietly
from treegloss.server.corpus import queries
from treegloss.server.corpus.lifecycle import knowledge
from treegloss.server.corpus.tables import Item, Revision
from treegloss.server.learning import encodings, live, snapshots, updates
from treegloss.server.learning.interface import Example, TaskModel, learning_task
from treegloss.server.learning.live import LoadedModel
from treegloss.server.learning.tables import Encoding, Model, Snapshot, model_of
from treegloss.server.platform import Access, Cache, jobs, now
from treegloss.server.platform.tables import Job
from treegloss.server.projects.settings import TreeSettings

log = logging.getLogger(__name__)

BATCH = 500
CATCH_UP_ROUNDS = 5
MAX_QUICK = 10_000
"""More sentences than this are left to the slow lane altogether, or uploads would wait for minutes."""


class _Superseded(Exception):
    """The data or the settings changed so much that another training has been asked for."""


class Training:
    """A training on the annotations that were current at one version."""

    def __init__(self, access: Access, cache: Cache, progress: Progress) -> None:
        self.db, self._cache, self._progress, self._checked_at = access.db, cache, progress, 0.0
        with self.db.read() as session:
            self.row = model_of(session, access.project.id)
            left_out = updates.unlearnable(session, self.row.id)
            current = queries.accepted(access.project.id).with_only_columns(Revision.id, Item.words)
            self.sentences = {key: words for key, words in session.execute(current) if key not in left_out}
            self._prior = updates.prior(session, access.project.id)
        self._version = self.row.version
        # Read after the generation: settings that change later call this training off.
        self.access = access.renewed()

    def progress(self, stage: str, fraction: float) -> None:
        self._progress(stage, fraction)
        if time.monotonic() - self._checked_at > 1:
            self._checked_at = time.monotonic()
            with self.db.read() as session:
                if session.get_one(Model, self.row.id).generation != self.row.generation:
                    raise _Superseded

    def train(self) -> TaskModel:
        """Train a model. If that fails, it is tried again without the annotations that fail on their own."""
        project = self.access.project
        task = learning_task(project.task)
        try:
            return task.train(project, self._examples(), self.progress, self._prior)
        except (_Superseded, MemoryError):
            raise
        except Exception:
            size = len(self.sentences)
            for done, example in enumerate(self._examples()):
                self.progress("Looking for sentences that cannot be learned", done / size)
                try:
                    task.train(project, [example], quietly)
                except Exception as error:
                    updates.report_unlearnable(self.db, self.row.id, example.key, error)
                    del self.sentences[example.key]
            if len(self.sentences) == size:
                raise
        return task.train(project, self._examples(), self.progress, self._prior)

    def resume(self) -> TaskModel | None:
        """The model that the ``train`` job stored, if nothing has changed since."""
        with self.db.read() as session:
            old = snapshots.current(session, self.row)
            if (
                not old
                or old.guides
                or (old.generation, old.version) != (self.row.generation, self.row.version)
            ):
                return None
            try:
                return learning_task(self.access.project.task).load(
                    snapshots.arrays(session, self._cache, old)
                )
            except Exception:
                log.exception("Could not load snapshot %s", old.id)
                return None

    def save(self, model: TaskModel, replaces: Callable[[Snapshot], bool], encoder: str = "") -> bool:
        def wanted(row: Model, current: Snapshot | None) -> bool:
            return row.generation == self.row.generation and (current is None or replaces(current))

        snapshot = Snapshot(model_id=self.row.id, generation=self.row.generation)
        snapshot.encoder, snapshot.trained_at = encoder, now()
        if model.networks:
            self._catch_up(model, snapshot)
        snapshot.version = self._version
        self.progress("Saving the model", 1.0)
        if is_saved := snapshots.save(self.db, self._cache, model, snapshot, wanted):
            with self.access.write() as session:
                updates.request_follow_up(session, self.row.project_id)
        return is_saved

    def _catch_up(self, model: TaskModel, snapshot: Snapshot) -> None:
        """Learn what was accepted during a long training, or every web worker would have to."""
        task = learning_task(self.access.project.task)
        loaded = LoadedModel(self.row.project_id, self.row.id, task, model, snapshot, self._version)
        for _ in range(CATCH_UP_ROUNDS):
            with self.db.read() as session:
                newest = session.get_one(Model, self.row.id).version
            if newest - loaded.version <= knowledge.MAX_UPDATES:
                break
            self.progress("Learning what was accepted meanwhile", loaded.version / newest)
            live.catch_up(self.db, loaded, newest)
            if loaded.is_spoiled:
                raise _Superseded
        self._version = loaded.version

    def _examples(self) -> Iterator[Example]:
        for keys in sliced(sorted(self.sentences), BATCH):
            query = select(Revision.id, Revision.item_id, Revision.analysis).order_by(Revision.id)
            rows = self.db.rows(query.where(Revision.id.in_(keys)))
            yield from (Example(*row) for row in rows)


def train(access: Access, cache: Cache, progress: Progress) -> None:
    """The job that gives a usable model as soon as possible. The refit that follows adds the networks."""
    training = Training(access, cache, progress)
    is_quick = len(training.sentences) <= MAX_QUICK
    if is_quick:
        try:
            training.save(training.train(), lambda old: old.generation < training.row.generation)
        except _Superseded:  # Whatever called it off has asked for another.
            return
    with access.write() as session:
        following = jobs.request(session, "refit", access.project.id)
        following.params = {"follows_train": is_quick, "is_urgent": not is_quick}


def refit(access: Access, cache: Cache, job: Job, progress: Progress) -> None:
    """Train in stages. Each stage serves at once, unless a model from a later stage does already."""
    with suppress(_Superseded):
        _refit(Training(access, cache, progress), **job.params)


def _refit(training: Training, follows_train: bool = False, is_urgent: bool = False) -> None:
    from treegloss.parser.encoder import EncoderError

    access = training.access
    encoder, key, problem = TreeSettings.from_project(access.project).encoder, "", None
    model = training.resume() if follows_train else None
    is_saved = model is not None
    if model is None:
        model = training.train()
        is_saved = training.save(model, lambda old: is_urgent or not old.guides)
    model.train_guide(training.progress)
    built_in = model.networks
    if encoder and built_in and not encodings.is_on_its_way(access):
        training.save(model, lambda old: old.encoder_name != encoder)
        try:
            key = encodings.current_key(access, training.progress)
            model.train_guide(
                training.progress, encodings.ensure(access, key, training.sentences, training.progress)
            )
        except EncoderError as error:
            problem = error
    if model.networks or not is_saved:
        training.save(model, lambda old: True, key if model.networks != built_in else "")
    encodings.report(access, problem)
    with access.write() as session:
        encodings.request(session, access)
    if key or not encoder:
        _drop_encodings(training, but=key)


def _drop_encodings(training: Training, but: str) -> None:
    others = (Encoding.project_id == training.row.project_id) & (Encoding.encoder != but)
    while True:
        with training.access.write_batch() as session:
            digests = session.scalars(select(Encoding.digest).where(others).limit(BATCH)).all()
            if not digests or session.get_one(Model, training.row.id).generation != training.row.generation:
                return
            session.execute(delete(Encoding).where(others, Encoding.digest.in_(digests)))
