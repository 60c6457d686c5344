"""Changing a treebank's scheme, and renaming a label throughout."""

from typing import Literal

from apiflask import APIBlueprint
from flask import url_for
from pydantic import Field
from pydantic_core import to_json

from treegloss.services import jobs, permissions
from treegloss.services.permissions import Access, Permission
from treegloss.services.trees import renames, schemes
from treegloss.store.queries import NotFound
from treegloss.store.tables import Json
from treegloss.trees.scheme.renaming import Renaming
from treegloss.web.guard import only_for, requires
from treegloss.web.schemas import Body, Name, Row
from treegloss.web.transfers import JobState, job_state

bp = APIBlueprint("scheme_api", __name__, url_prefix="/api/projects/<int:project_id>/scheme", tag="Scheme")
only_for("trees", bp)


class SchemeParts(Body):
    scheme: Json = Field(description="As in a scheme file. The parts that it lacks stay as they are.")


class LabelRenaming(Body):
    kind: Literal["categories", "functions", "tags"]
    old: Name
    new: Name


class LabelUse(Row):
    label: str
    description: str
    is_listed: bool
    uses: int
    sentences: int


class WholeScheme(SchemeParts):
    labels: dict[str, list[LabelUse]]
    edited: list[str] = Field(description="The parts that no longer follow the trees")


class RenamingPreview(Row):
    old: LabelUse
    merges_with: LabelUse | None
    drafts: int
    to_correct: int


def _whole(access: Access) -> Json:
    found = schemes.overview(permissions.enter(access.site, access.user, access.project.id))
    return {"scheme": found.scheme.to_json(), "labels": found.entries, "edited": sorted(found.edited)}


def _state(access: Access, job_id: int) -> Json:
    url = url_for("scheme_api.renaming", project_id=access.project.id, job_id=job_id)
    return job_state(jobs.get(access, "rename", job_id), url)


@bp.get("/parts")
@requires(Permission.VIEW)
@bp.output(WholeScheme)
def show(access: Access) -> Json:
    """The labels and rules, and how often each label is used."""
    return _whole(access)


@bp.patch("/parts")
@requires(Permission.MANAGE)
@bp.input(SchemeParts)
@bp.output(WholeScheme)
def change(access: Access, json_data: SchemeParts) -> Json:
    """Replace the categories, functions, tags or rules."""
    schemes.upload(access, to_json(json_data.scheme), "scheme")
    return _whole(access)


@bp.delete("/parts/<part>")
@requires(Permission.MANAGE)
@bp.output(WholeScheme)
def reset(access: Access, part: str) -> Json:
    """Let the categories, functions, tags or rules follow the trees again."""
    if part not in schemes.PARTS:
        raise NotFound(f"A scheme has these parts: {', '.join(schemes.PARTS)}.")
    schemes.follow_trees(access, part)
    return _whole(access)


@bp.get("/renamings/preview")
@requires(Permission.MANAGE)
@bp.input(LabelRenaming, location="query")
@bp.output(RenamingPreview)
def preview(access: Access, query_data: LabelRenaming) -> Json:
    """What renaming a label would change."""
    return renames.preview(access, Renaming(**query_data.model_dump()))._asdict()


@bp.post("/renamings")
@requires(Permission.MANAGE)
@bp.input(LabelRenaming)
@bp.output(JobState)
def rename(access: Access, json_data: LabelRenaming) -> Json:
    """Have a label renamed in all trees and drafts, and in the scheme."""
    return _state(access, renames.start(access, Renaming(**json_data.model_dump())))


@bp.get("/renamings/<int:job_id>")
@requires(Permission.MANAGE)
@bp.output(JobState)
def renaming(access: Access, job_id: int) -> Json:
    """How a renaming is doing."""
    return _state(access, job_id)
