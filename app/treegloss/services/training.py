"""The jobs that train a project's model from all its current annotations."""

import logging
import time
from collections.abc import Callable, Iterator
from contextlib import suppress

from sqlalchemy import delete, select

from treegloss.progress import Progress
from treegloss.services import encodings, lessons, permissions, resources, snapshots
from treegloss.services.live import Held
from treegloss.services.permissions import Access
from treegloss.services.tasks import Example, TaskModel, task_named
from treegloss.store import queries
from treegloss.store.columns import now
from treegloss.store.tables import Encoding, Item, Job, Model, Revision, Snapshot

log = logging.getLogger(__name__)

BATCH = 500
CATCH_UP_ROUNDS = 5
MAX_QUICK = 10_000
"""More sentences than this are left to the slow lane altogether, or uploads would wait for minutes."""


class _Superseded(Exception):
    """The data or the settings changed so much that another training has been asked for."""


class Training:
    """A training on the annotations that were current at one version."""

    def __init__(self, access: Access, progress: Progress) -> None:
        self.site, self._progress, self._checked_at = access.site, progress, 0.0
        with self.site.db.read() as session:
            self.row = queries.model(session, access.project.id)
            left_out = lessons.unlearnable(session, self.row.id)
            current = queries.accepted(access.project.id).with_only_columns(Revision.id, Item.words)
            self.sentences = {key: words for key, words in session.execute(current) if key not in left_out}
            self._prior = resources.get(session, access.project.id, resources.PRIOR)
        self._version = self.row.version
        # Read after the generation: settings that change later call this training off.
        self.access = permissions.enter(self.site, None, access.project.id)

    def progress(self, stage: str, fraction: float) -> None:
        self._progress(stage, fraction)
        if time.monotonic() - self._checked_at > 1:
            self._checked_at = time.monotonic()
            with self.site.db.read() as session:
                if session.get_one(Model, self.row.id).generation != self.row.generation:
                    raise _Superseded

    def train(self) -> TaskModel:
        """If training fails, it is tried again without the annotations that fail on their own."""
        project = self.access.project
        task = task_named(project.task)
        try:
            return task.train(project, self._examples(), self.progress, self._prior)
        except (_Superseded, MemoryError):
            raise
        except Exception:
            size = len(self.sentences)
            for done, example in enumerate(self._examples()):
                self.progress("Looking for sentences that cannot be learned", done / size)
                try:
                    task.train(project, [example], lambda stage, fraction: None)
                except Exception as error:
                    lessons.report_unlearnable(self.site, self.row.id, example.key, error)
                    del self.sentences[example.key]
            if len(self.sentences) == size:
                raise
        return task.train(project, self._examples(), self.progress, self._prior)

    def resume(self) -> TaskModel | None:
        """The model that the ``train`` job stored, if nothing has changed since."""
        with self.site.db.read() as session:
            old = snapshots.current(session, self.row)
            if (
                not old
                or old.guides
                or (old.generation, old.version) != (self.row.generation, self.row.version)
            ):
                return None
            try:
                return task_named(self.access.project.task).load(snapshots.arrays(self.site, session, old))
            except Exception:
                log.exception("Could not load snapshot %s", old.id)
                return None

    def save(self, model: TaskModel, replaces: Callable[[Snapshot], bool], encoder: str = "") -> bool:
        def wanted(row: Model, current: Snapshot | None) -> bool:
            return row.generation == self.row.generation and (current is None or replaces(current))

        snapshot = Snapshot(model_id=self.row.id, generation=self.row.generation)
        snapshot.encoder, snapshot.trained_at = encoder, now()
        if model.guides:
            self._catch_up(model, snapshot)
        snapshot.version = self._version
        self.progress("Saving the model", 1.0)
        if is_saved := snapshots.save(self.site, model, snapshot, wanted):
            with self.site.db.write() as session:
                self.site.jobs.add(session, "upkeep", self.row.project_id)
        return is_saved

    def _catch_up(self, model: TaskModel, snapshot: Snapshot) -> None:
        """Learn what was accepted during a long training, or every web worker would have to."""
        task = task_named(self.access.project.task)
        held = Held(self.row.project_id, self.row.id, task, model, snapshot, self._version)
        for _ in range(CATCH_UP_ROUNDS):
            with self.site.db.read() as session:
                newest = session.get_one(Model, self.row.id).version
            if newest - held.version <= lessons.MAX_LESSONS:
                break
            self.progress("Learning what was accepted meanwhile", held.version / newest)
            self.site.models.catch_up(held, newest)
            if held.is_spoiled:
                raise _Superseded
        self._version = held.version

    def _examples(self) -> Iterator[Example]:
        keys = sorted(self.sentences)
        for start in range(0, len(keys), BATCH):
            query = select(Revision.id, Revision.item_id, Revision.analysis).order_by(Revision.id)
            with self.site.db.read() as session:
                rows = session.execute(query.where(Revision.id.in_(keys[start : start + BATCH]))).all()
            yield from (Example(*row) for row in rows)


def train(access: Access, job: Job, progress: Progress) -> None:
    """A usable model as soon as possible. The refit that follows adds the guides."""
    training = Training(access, progress)
    is_quick = len(training.sentences) <= MAX_QUICK
    if is_quick:
        try:
            training.save(training.train(), lambda old: old.generation < training.row.generation)
        except _Superseded:  # Whatever called it off has asked for another.
            return
    with access.site.db.write() as session:
        following = access.site.jobs.add(session, "refit", access.project.id)
        following.params = {"follows_train": is_quick, "is_urgent": not is_quick}


def refit(access: Access, job: Job, progress: Progress) -> None:
    """Train in stages. Each stage serves at once, unless a model from a later stage does already."""
    with suppress(_Superseded):
        _refit(Training(access, progress), **job.params)


def _refit(training: Training, follows_train: bool = False, is_urgent: bool = False) -> None:
    from treegloss.parser.neural.encoder import EncoderError

    access = training.access
    encoder, problem = access.project.settings.get("encoder", ""), None
    model = training.resume() if follows_train else None
    is_saved = model is not None
    if model is None:
        model = training.train()
        is_saved = training.save(model, lambda old: is_urgent or not old.guides)
    model.train_guide(training.progress)
    built_in = model.guides
    if encoder and built_in:
        training.save(model, lambda old: old.encoder != encoder)
        try:
            model.train_guide(training.progress, encodings.of(access, training.sentences, training.progress))
        except EncoderError as error:
            problem = error
    if model.guides or not is_saved:
        training.save(model, lambda old: True, encoder if model.guides != built_in else "")
    encodings.report(access, problem)
    with access.site.db.write() as session:
        encodings.request(session, access)
    _drop_encodings(training, but=encoder)


def _drop_encodings(training: Training, but: str) -> None:
    others = (Encoding.project_id == training.row.project_id) & (Encoding.encoder != but)
    while True:
        with training.site.db.write_batch() as session:
            digests = session.scalars(select(Encoding.digest).where(others).limit(BATCH)).all()
            if not digests or session.get_one(Model, training.row.id).generation != training.row.generation:
                return
            session.execute(delete(Encoding).where(others, Encoding.digest.in_(digests)))
