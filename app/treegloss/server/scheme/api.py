"""Changing a treebank's scheme, and renaming a label throughout."""

from typing import Literal

from flask import url_for
from pydantic import Field
from pydantic_core import to_json

from treegloss.errors import NotFound
from treegloss.server.learning.interface import Models
from treegloss.server.platform import Access, Json, Permission, jobs
from treegloss.server.platform.tables import Job
from treegloss.server.platform.web import Api, Body, Name
from treegloss.server.platform.web.schemas import JobState, job_state
from treegloss.server.scheme import renames, schemes
from treegloss.trees.scheme.renaming import Renaming

api = Api("scheme", task="trees")


class SchemeParts(Body):
    scheme: Json = Field(description="As in a scheme file. The parts that it lacks stay as they are.")


class LabelRenaming(Body):
    kind: Literal["categories", "functions", "tags"]
    old: Name
    new: Name


class WholeScheme(SchemeParts):
    labels: dict[str, list[schemes.LabelUse]]
    edited: list[str] = Field(description="The parts that no longer follow the trees")


def _whole(access: Access, models: Models) -> Json:
    found = schemes.overview(access.renewed(), models)
    return {"scheme": found.scheme.to_json(), "labels": found.entries, "edited": sorted(found.edited)}


def _state(job: Job) -> Json:
    return job_state(job, url_for("scheme_api.renaming", job_id=job.id))


@api.get("/scheme/parts", Permission.VIEW, WholeScheme)
def show(access: Access, models: Models) -> Json:
    """The labels and rules, and how often each label is used."""
    return _whole(access, models)


@api.patch("/scheme/parts", Permission.MANAGE, WholeScheme)
def change(access: Access, models: Models, body: SchemeParts) -> Json:
    """Replace the categories, functions, tags or rules."""
    schemes.upload(access, to_json(body.scheme), "scheme")
    return _whole(access, models)


@api.delete("/scheme/parts/<part>", Permission.MANAGE, WholeScheme)
def reset(access: Access, models: Models, part: str) -> Json:
    """Let the categories, functions, tags or rules follow the trees again."""
    if part not in schemes.PARTS:
        raise NotFound(f"A scheme has these parts: {', '.join(schemes.PARTS)}.")
    schemes.follow_trees(access, part)
    return _whole(access, models)


@api.get("/scheme/renamings/preview", Permission.MANAGE)
def preview(access: Access, models: Models, query: LabelRenaming) -> renames.RenamingPreview:
    """What renaming a label would change."""
    return renames.preview(access, models, Renaming(**query.model_dump()))


@api.post("/scheme/renamings", Permission.MANAGE, JobState)
def rename(access: Access, models: Models, body: LabelRenaming) -> Json:
    """Have a label renamed in all trees and drafts, and in the scheme."""
    return _state(renames.start(access, models, Renaming(**body.model_dump())))


@api.get("/scheme/renamings/<int:job_id>", Permission.MANAGE, JobState)
def renaming(access: Access, job_id: int) -> Json:
    """How a renaming is doing."""
    return _state(jobs.get(access, "rename", job_id))
