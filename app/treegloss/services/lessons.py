"""Telling a project's model what has changed: one lesson at a time or, for many at once, by a refit."""

import logging
from collections.abc import Iterable, Sequence
from datetime import timedelta
from typing import TYPE_CHECKING

from sqlalchemy import bindparam, func, select
from sqlalchemy.orm import Session

from treegloss.errors import UserError
from treegloss.services import snapshots
from treegloss.services.permissions import Access
from treegloss.store import queries
from treegloss.store.columns import now, unindexed
from treegloss.store.tables import Item, Lease, Lesson, Model, Unlearnable

if TYPE_CHECKING:
    from treegloss.services.site import Site

log = logging.getLogger(__name__)

MAX_LESSONS = 30
"""More changes than this at once would keep annotators waiting while every worker replays them."""
CROWD, CROWDED_WITHIN, FULL_IN_A_CROWD = 20, timedelta(seconds=1), 16

_AT_WORK = select(func.count()).select_from(Lease).join(Item)
_AT_WORK = _AT_WORK.where(
    unindexed(Item.project_id) == bindparam("project"), Lease.expires_at > bindparam("now")
)


Change = tuple[int | None, int | None]
"""The revision to forget and the revision to learn."""


def teach(session: Session, access: Access, changes: Iterable[Change]) -> None:
    """A model that learns in rounds takes nothing in before it is retrained."""
    if access.project.settings.get("learning") == "rounds":
        return
    model = queries.model(session, access.project.id)
    is_crowded = _is_crowded(session, model)
    for old, new in changes:
        if old or new:
            model.version += 1
            lesson = Lesson(model_id=model.id, version=model.version, forget_id=old, learn_id=new)
            lesson.is_brief = is_crowded and model.version % FULL_IN_A_CROWD > 0
            session.add(lesson)
    # Not at once: the annotator is still waiting for the next sentence.
    access.site.jobs.add(session, "upkeep", access.project.id, delay=10 if is_crowded else 1)


def _is_crowded(session: Session, model: Model) -> bool:
    """Whether so many people accept so fast that learning in full would take most of a worker's time."""
    if now() - model.changed_at > CROWDED_WITHIN:
        return False
    return (session.scalar(_AT_WORK, {"project": model.project_id, "now": now()}) or 0) >= CROWD


def teach_many(session: Session, access: Access, changes: Sequence[Change], is_bulk: bool = False) -> None:
    """One by one if they are few, and otherwise by a refit. ``is_bulk`` says that these are some of many."""
    if len(changes) > MAX_LESSONS or (changes and is_bulk):
        retrain(session, access, is_outdated=any(old for old, _ in changes))
    elif changes:
        teach(session, access, changes)


def retrain(session: Session, access: Access, is_outdated: bool = False) -> None:
    """Train anew, and call off any training under way.

    A guided model serves meanwhile, unless it ``is_outdated``: it holds annotations that have been replaced.
    Then, or if there is none, a quickly trained one comes first.
    """
    model = queries.model(session, access.project.id)
    model.generation += 1
    snapshot = snapshots.current(session, model)
    can_serve = snapshot and snapshot.guides and not is_outdated
    access.site.jobs.add(session, "refit" if can_serve else "train", access.project.id)


def unlearnable(session: Session, model_id: int) -> set[int]:
    return set(session.scalars(select(Unlearnable.revision_id).filter_by(model_id=model_id)))


def report_unlearnable(site: "Site", model_id: int, revision_id: int, error: Exception) -> None:
    log.error("Revision %s cannot be learned, and is left out", revision_id, exc_info=error)
    message = str(error) if isinstance(error, UserError) else repr(error)
    with site.db.write() as session:
        session.merge(Unlearnable(model_id=model_id, revision_id=revision_id, message=message[:500]))
