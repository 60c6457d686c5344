"""Telling a project's model what has changed: one update at a time or, for many at once, by a refit."""

import logging
from collections.abc import Iterable, Sequence
from typing import Any

from sqlalchemy import Select, bindparam, delete, exists, select
from sqlalchemy.orm import Session

from treegloss.errors import UserError
from treegloss.server.corpus.lifecycle import knowledge
from treegloss.server.corpus.lifecycle.knowledge import Change
from treegloss.server.learning import snapshots
from treegloss.server.learning.tables import Model, ModelUpdate, Snapshot, Unlearnable, model_of
from treegloss.server.platform import (
    OPERATOR,
    Access,
    Database,
    Json,
    Permission,
    Policy,
    Signal,
    jobs,
)
from treegloss.server.platform.jobs import UNFINISHED
from treegloss.server.platform.tables import Chunk, Job, Project

log = logging.getLogger(__name__)

DOWNLOAD = "encoder download"
_UNLEARNABLE = select(Unlearnable.revision_id).filter_by(model_id=bindparam("model"))


@Policy
def is_continuous(project: Project) -> bool:
    """Whether a project's model is trained as the corpus grows. If not, another feature trains it."""
    return True


@Policy
def takes_updates(project: Project) -> bool:
    """Whether a project's model learns each sentence at once, whoever trains it."""
    return True


@Policy
def prior(session: Session, project_id: int) -> Any:
    """What the model is to know besides the annotations."""
    return None


@Signal
def few_changed(session: Session, access: Access, changes: Sequence[Change]) -> None:
    """What the model may know has changed by these revisions."""


@Signal
def many_changed(session: Session, access: Access) -> None:
    """What the model may know has changed by more revisions than can be named."""


def request_follow_up(session: Session, project_id: int, delay: float = 0) -> None:
    jobs.request(session, "upkeep", project_id, delay=delay)


def append(session: Session, access: Access, changes: Iterable[Change]) -> None:
    """Give the model an update for each change."""
    if not takes_updates(access.project):
        return
    model = model_of(session, access.project.id)
    for old, new in changes:
        if old or new:
            model.version += 1
            session.add(ModelUpdate(model_id=model.id, version=model.version, forget_id=old, learn_id=new))
    # Not at once: the annotator is still waiting for the next sentence.
    request_follow_up(session, access.project.id, 1)


def record(session: Session, access: Access, changes: Sequence[Change], is_bulk: bool = False) -> None:
    """Tell the model of changes: one by one if they are few, and otherwise by a refit."""
    if len(changes) > knowledge.MAX_UPDATES or (changes and is_bulk):
        retrain(session, access, is_outdated=any(old for old, _ in changes))
    elif changes:
        append(session, access, changes)
        few_changed(session, access, changes)


def retrain(session: Session, access: Access, is_outdated: bool = False) -> None:
    """Follow a change that may have reached any sentence."""
    many_changed(session, access)
    train_anew(session, access, is_outdated)


def train_anew(session: Session, access: Access, is_outdated: bool = False) -> None:
    """Train anew, and call off any training under way.

    A model with networks serves meanwhile, unless it ``is_outdated``: it holds replaced annotations.
    Then, or if there is none, a quickly trained one comes first.
    """
    model = model_of(session, access.project.id)
    model.generation += 1
    snapshot = snapshots.current(session, model)
    can_serve = snapshot and snapshot.guides and not is_outdated
    jobs.request(session, "refit" if can_serve else "train", access.project.id)


@Signal
def snapshot_lost(session: Session, access: Access) -> None:
    """The model of a project that is not continuous has to be trained again."""


def replace_unreadable(db: Database, project_id: int) -> None:
    with db.write(project_id) as session:
        if not session.scalar(trainings(project_id)):
            _replace(session, Access(db, OPERATOR, session.get_one(Project, project_id)))


def replace_left_out(db: Database) -> None:
    """Drop the snapshots whose arrays a backup has left out, so that nothing takes them for models."""
    empty = select(Snapshot, Project).join(Model, Model.snapshot_id == Snapshot.id).join(Project)
    for snapshot, project in db.rows(empty.where(~exists().where(Chunk.blob_id == Snapshot.blob_id))):
        with db.write(project.id) as session:
            model_of(session, project.id).snapshot_id = None
            session.execute(delete(ModelUpdate).filter_by(model_id=snapshot.model_id))
            session.execute(delete(Snapshot).filter_by(id=snapshot.id))
            _replace(session, Access(db, OPERATOR, project))


def _replace(session: Session, access: Access) -> None:
    if is_continuous(access.project):
        retrain(session, access, is_outdated=True)
    else:
        snapshot_lost(session, access)


def unlearnable(session: Session, model_id: int) -> set[int]:
    return set(session.scalars(_UNLEARNABLE, {"model": model_id}))


def report_unlearnable(db: Database, model_id: int, revision_id: int, error: Exception) -> None:
    log.error("Revision %s cannot be learned, and is left out", revision_id, exc_info=error)
    message = str(error) if isinstance(error, UserError) else repr(error)
    with db.write(*db.scalars(select(Model.project_id).filter_by(id=model_id))) as session:
        session.merge(Unlearnable(model_id=model_id, revision_id=revision_id, message=message[:500]))


def trainings(project_id: int, states: tuple[str, ...] = UNFINISHED) -> Select:
    """The ids of a project's training jobs."""
    return select(Job.id).where(
        Job.project_id == project_id, Job.kind.in_(("train", "refit")), Job.state.in_(states)
    )


def request_download(session: Session, project_id: int, settings: Json) -> None:
    """Fetch the encoder that these settings name, if any. A download that failed is then no concern."""
    if "encoder" in settings:
        session.execute(delete(Job).filter_by(project_id=project_id, kind=DOWNLOAD, state="failed"))
    if settings.get("encoder"):
        jobs.request(session, DOWNLOAD, project_id)


def train_again(access: Access) -> None:
    """Refit now, giving the encoder and every annotation that was left out another chance."""
    with access.write(Permission.MANAGE) as session:
        model = model_of(session, access.project.id)
        model.problem = None
        session.execute(delete(Unlearnable).filter_by(model_id=model.id))
        request_download(session, access.project.id, access.project.settings)
        retrain(session, access)


def generation_due(session: Session, project_id: int) -> int:
    return model_of(session, project_id).generation


def generation_in_use(session: Session, project_id: int) -> int:
    snapshot = snapshots.current(session, model_of(session, project_id))
    return snapshot.generation if snapshot else 0
