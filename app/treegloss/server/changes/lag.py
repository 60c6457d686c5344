"""The changes that a project's model has yet to be trained on. What is read from it is out of date."""

from collections.abc import Sequence

from sqlalchemy import bindparam, func, select

from treegloss.server.changes.interface import CLASSES
from treegloss.server.learning.tables import Model, Snapshot
from treegloss.server.platform import Access
from treegloss.server.platform.tables import Job

_IN_USE = func.coalesce(Snapshot.generation, 0)
_AHEAD = select(Job).join(Model, Model.project_id == Job.project_id)
_AHEAD = _AHEAD.outerjoin(Snapshot, Snapshot.id == Model.snapshot_id).where(Model.generation > _IN_USE)
_AHEAD = _AHEAD.where(Model.project_id == bindparam("project"), Job.state == "done")
_AHEAD = _AHEAD.where(Job.kind.in_(bindparam("kinds", expanding=True)))
_AHEAD = _AHEAD.where(Job.result["generation"].as_integer() > _IN_USE).order_by(Job.id)


def ahead(access: Access) -> Sequence[Job]:
    """The jobs of the changes that were made while a training was due which has not ended, in order."""
    with access.read() as session:
        return session.scalars(_AHEAD, {"project": access.project.id, "kinds": list(CLASSES)}).all()


def unlearned(access: Access) -> list[Job]:
    """Those of them that were too large to learn at once. Ask before reading the model, not afterwards."""
    return [job for job in ahead(access) if (job.result or {}).get("retrains")]
