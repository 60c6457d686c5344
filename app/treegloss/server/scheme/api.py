"""Changing a treebank's scheme, and renaming a label throughout."""

from math import inf
from typing import Literal

from pydantic import Field
from pydantic_core import to_json

from treegloss.errors import NotFound
from treegloss.server.changes import applying, previews, proposals
from treegloss.server.learning.interface import Models
from treegloss.server.platform import Access, Cache, Json, Permission, jobs
from treegloss.server.platform.answers import Answer
from treegloss.server.platform.tables import Job
from treegloss.server.platform.web import Api, Body, Name
from treegloss.server.platform.web.schemas import JobState
from treegloss.server.scheme import renames, schemes, unlearned
from treegloss.trees.scheme import LABEL_KINDS
from treegloss.trees.scheme.renaming import Renaming

api = Api("scheme", task="trees")


class SchemeParts(Body):
    scheme: Json = Field(description="As in a scheme file. The parts that it lacks stay as they are.")


class LabelRenaming(Body):
    kind: Literal["categories", "functions", "tags"]
    old: Name
    new: Name


class WholeScheme(Answer):
    scheme: schemes.SchemeOut
    labels: dict[str, list[schemes.LabelUse]]
    edited: list[str] = Field(description="The parts that no longer follow the trees")
    outdated: bool = Field(description="Whether what follows the trees is from before a change. Ask again")


class RenamingPreview(Answer):
    old: schemes.LabelUse
    merges_with: schemes.LabelUse | None = Field(description="The label that already has the new name")
    drafts: int
    to_correct: int = Field(description="How many of the trees that wait to be corrected have the label")
    preview: int = Field(description="Its sentences are at `/changes/previews/ID`")


def _whole(access: Access, models: Models) -> WholeScheme:
    outdated = unlearned.is_outdated(access)
    found = schemes.overview(access.renewed(), models)
    scheme = schemes.SchemeOut.from_scheme(found.scheme)
    return WholeScheme(scheme=scheme, labels=found.entries, edited=sorted(found.edited), outdated=outdated)


def _state(job: Job) -> JobState:
    return JobState.from_job(job, "scheme_api.renaming")


@api.get("/scheme/parts", Permission.VIEW)
def show(access: Access, models: Models) -> WholeScheme:
    """The labels and rules, and how often each label is used."""
    return _whole(access, models)


@api.patch("/scheme/parts", Permission.MANAGE)
def change(access: Access, models: Models, body: SchemeParts) -> WholeScheme:
    """Replace the categories, functions, tags, rules or checks."""
    schemes.upload(access, to_json(body.scheme), "scheme")
    return _whole(access, models)


@api.delete("/scheme/parts/<part>", Permission.MANAGE)
def reset(access: Access, models: Models, part: str) -> WholeScheme:
    """Let the categories, functions, tags or rules follow the trees again."""
    if part not in schemes.PARTS:
        raise NotFound(f"A scheme has these parts: {', '.join(schemes.PARTS)}.")
    schemes.follow_trees(access, part)
    return _whole(access, models)


@api.get("/scheme/renamings/preview", Permission.MANAGE)
def preview(access: Access, models: Models, cache: Cache, query: LabelRenaming) -> RenamingPreview:
    """What renaming a label would change."""
    entries = schemes.overview(access, models).labels(query.kind)
    params = renames.parameters(access, cache, Renaming(**query.model_dump()), entries)
    return _previewed(access, cache, query, params, entries)


def _previewed(
    access: Access, cache: Cache, query: LabelRenaming, params: Json, entries: dict[str, schemes.LabelUse]
) -> RenamingPreview:
    begun = previews.begin(access, cache, unlearned.KIND, params, inf)
    drafts, to_correct = proposals.unfinished(access, begun)
    if query.old not in entries and not to_correct:
        raise NotFound(f"This project has no {LABEL_KINDS[query.kind]} {query.old}.")
    old = entries.get(query.old, schemes.LabelUse(query.old, "", False, 0, 0))
    return RenamingPreview(
        old=old, merges_with=entries.get(query.new), drafts=drafts, to_correct=to_correct, preview=begun.id
    )


@api.post("/scheme/renamings", Permission.MANAGE)
def rename(access: Access, models: Models, cache: Cache, body: LabelRenaming) -> JobState:
    """Have a label renamed in all trees and drafts, and in the scheme."""
    entries = schemes.overview(access, models).labels(body.kind)
    params = renames.parameters(access, cache, Renaming(**body.model_dump()), entries)
    if body.old not in entries:
        _previewed(access, cache, body, params, entries)
    return _state(applying.submit(access, unlearned.KIND, params))


@api.get("/scheme/renamings/<int:job_id>", Permission.MANAGE)
def renaming(access: Access, job_id: int) -> JobState:
    """How a renaming is doing."""
    return _state(jobs.get(access, unlearned.KIND, job_id))
