"""The renamings that a project's model has yet to be trained on. Meanwhile its labels are translated."""

from treegloss.server.changes import lag
from treegloss.server.platform import Access
from treegloss.trees.scheme.renaming import Renaming

KIND = "rename"


def is_outdated(access: Access) -> bool:
    """Whether the model lacks a change that translating its labels does not make up for."""
    return any(
        job.kind != KIND or job.params.get("merges") or any(map((job.result or {}).get, ("spared", "edited")))
        for job in lag.unlearned(access)
    )


def renamings(access: Access) -> list[Renaming]:
    """Those renamings in order. One that has been undone meanwhile is left out."""
    found: dict[int, Renaming] = {}
    for job_id, params in ((job.id, job.params) for job in lag.ahead(access) if job.kind == KIND):
        kind, old, new = renaming = Renaming.from_json(params)
        if found.pop(params.get("undoes", 0), None):
            continue
        if not params.get("back"):
            found[job_id] = renaming
        elif not params.get("merges"):
            found[job_id] = Renaming(kind, new, old)
    return list(found.values())
