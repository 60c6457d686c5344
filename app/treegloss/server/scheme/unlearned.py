"""The renamings that a project's model has yet to be trained on. Meanwhile its labels are translated."""

from sqlalchemy import bindparam, func, select

from treegloss.server.learning.tables import Model, Snapshot
from treegloss.server.platform import Access
from treegloss.server.platform.tables import Job
from treegloss.trees.scheme.renaming import Renaming

KIND = "rename"

_IN_USE = select(Snapshot.generation).join(Model, Model.snapshot_id == Snapshot.id)
_IN_USE = _IN_USE.where(Model.project_id == bindparam("project"))
_AHEAD = select(Job.id, Job.params).filter_by(project_id=bindparam("project"), kind=KIND, state="done")
_AHEAD = _AHEAD.where(Job.result["generation"].as_integer() > func.coalesce(_IN_USE.scalar_subquery(), 0))
_AHEAD = _AHEAD.order_by(Job.id)


def renamings(access: Access) -> list[Renaming]:
    """Those renamings in order. One that has been undone meanwhile is left out."""
    found: dict[int, Renaming] = {}
    with access.read() as session:
        for job_id, params in session.execute(_AHEAD, {"project": access.project.id}):
            kind, old, new = renaming = Renaming.from_json(params)
            if found.pop(params.get("undoes", 0), None):
                continue
            if not params.get("back"):
                found[job_id] = renaming
            elif not params.get("merges"):
                found[job_id] = Renaming(kind, new, old)
    return list(found.values())
