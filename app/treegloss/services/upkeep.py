"""The job that follows every change to a model: ask for a refit, store a checkpoint, score the queue."""

import logging
from datetime import timedelta

from sqlalchemy import bindparam, select, update

from treegloss.progress import Progress
from treegloss.services import jobs, snapshots
from treegloss.services.live import Held
from treegloss.services.permissions import Access
from treegloss.store import queries
from treegloss.store.columns import now
from treegloss.store.tables import Item, Job, Snapshot

log = logging.getLogger(__name__)

CHECKPOINT_LESSONS = 50
"""The most that a starting worker has to replay."""
RETRY_AFTER = timedelta(hours=1)
SCORE_FRONT, SCORE_BATCH = 20, 200


def run(access: Access, job: Job, progress: Progress) -> None:
    with access.site.models.hold(access.project.id) as held:
        _refit_if_due(access, held)
        _checkpoint_if_due(access, held)
    if access.project.settings["order"] == "uncertainty":
        _score(access, held.snapshot_id or 0)


def _refit_if_due(access: Access, held: Held) -> None:
    failed = jobs.trainings(access.project.id, ("failed",)).where(Job.updated_at > now() - RETRY_AFTER)
    with access.site.db.read() as session:
        row = queries.model(session, access.project.id)
        is_behind = row.generation > (held.snapshot.generation if held.snapshot else 0)
        is_due = (is_behind or held.model.wants_refit) and row.snapshot_id == held.snapshot_id
        if not is_due or session.scalar(jobs.trainings(access.project.id)) or session.scalar(failed):
            return
    with access.site.db.write() as session:
        access.site.jobs.add(session, "refit", access.project.id)


def _checkpoint_if_due(access: Access, held: Held) -> None:
    old = held.snapshot
    if old and not held.is_stand_in and held.version - old.version >= CHECKPOINT_LESSONS:
        new = Snapshot(model_id=old.model_id, version=held.version, generation=old.generation)
        new.encoder, new.trained_at = old.encoder, old.trained_at
        snapshots.save(access.site, held.model, new, lambda row, current: row.snapshot_id == old.id)


def _score(access: Access, snapshot_id: int) -> None:
    """Score anew the sentences that are about to be served, and a batch that this snapshot has not seen."""
    site, project_id = access.site, access.project.id
    waiting = select(Item.id, Item.words, Item.source).where(
        queries.in_project(project_id), Item.status == "open"
    )
    with site.db.read() as session:
        front = session.execute(waiting.order_by(Item.uncertainty.desc()).limit(SCORE_FRONT)).all()
        unseen = waiting.where(Item.scored_by.is_distinct_from(snapshot_id)).order_by(Item.shuffle)
        batch = session.execute(unseen.limit(SCORE_BATCH)).all()
    scores = []
    for item_id, words, source in {row.id: row for row in (*front, *batch)}.values():
        with site.models.use(project_id, words) as live:
            try:
                score = float(live.model.uncertainty(words, source, live.encoding))
            except Exception:
                log.exception("Could not score sentence %s", item_id)
                score = 0.0
        scores.append({"item": item_id, "uncertainty": max(0.0, score), "scored_by": snapshot_id})
    with site.db.write() as session:
        if scores:
            session.connection().execute(update(Item).where(Item.id == bindparam("item")), scores)
        if len(batch) == SCORE_BATCH:
            site.jobs.add(session, "upkeep", project_id)
