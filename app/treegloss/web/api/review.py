"""Adjudication. A result is stored like any annotation: by accepting the sentence."""

from typing import Literal

from apiflask import APIBlueprint
from flask import url_for
from pydantic import Field

from treegloss.services import annotation, jobs, review, waiting
from treegloss.services.events import RowId
from treegloss.services.permissions import Access, Permission
from treegloss.store.tables import Json
from treegloss.web.guard import requires
from treegloss.web.schemas import Action, Body, LongText, Paged, WithEvents
from treegloss.web.transfers import job_state

bp = APIBlueprint("review_api", __name__, url_prefix="/api/projects/<int:project_id>", tag="Adjudication")

MAX_LISTED = 5000


class ReviewQuery(Paged):
    show: Literal["waiting", "differing", "identical", "flagged", "adjudicated"] = "waiting"
    document: RowId | None = None
    annotator: RowId | None = None


class MergedDraft(Body):
    draft: Json = Field(description="As GET …/versions or an earlier answer gave it, with any edits")
    versions: list[RowId] | None = Field(
        default=None, max_length=MAX_LISTED, description="Their ids. If they have changed, the answer is 409."
    )


class Take(MergedDraft):
    disputes: list[int] = Field(min_length=1, max_length=MAX_LISTED, description="Their numbers, from 0")
    version: int | None = Field(description="Its number, from 0, or null to keep what the draft has")
    complete: bool = Field(default=True, description="Let the parser predict again what is still open")


class SendBack(Action):
    text: LongText = Field(description="Why. It reaches the authors' inboxes.")
    users: list[RowId] | None = Field(default=None, max_length=MAX_LISTED, description="All authors if null")
    next: bool = Field(default=False, description="Open the next sentence to adjudicate, and not this one")


def _next(access: Access, sent: list, after: int | None = None) -> Json:
    item_id = review.next_item(access, sent, after)
    return {"item": item_id and annotation.open_item(access, item_id)}


def _job(access: Access, job_id: int) -> Json:
    job = jobs.get(access, "identical", job_id)
    url = url_for(".identical_job", project_id=job.project_id, job_id=job.id)
    return job_state(job, url) | (job.result or {})


@bp.get("/review")
@requires(Permission.ADJUDICATE)
@bp.input(ReviewQuery, location="query")
def listing(access: Access, query_data: ReviewQuery) -> Json:
    """The sentences that wait for an adjudicator, or have had one."""
    wanted = waiting.Filter(query_data.show, query_data.document, query_data.annotator)
    items, total = waiting.find(access, wanted, query_data.page)
    return {"items": items, "total": total, "counts": waiting.counts(access)}


@bp.post("/review/next")
@requires(Permission.ADJUDICATE)
@bp.input(WithEvents)
def next_item(access: Access, json_data: WithEvents) -> Json:
    """Lease the next sentence to adjudicate and open it."""
    return _next(access, json_data.events)


@bp.post("/review/identical")
@requires(Permission.ADJUDICATE)
def accept_identical(access: Access) -> Json:
    """Start a job that accepts every waiting sentence whose versions are the same."""
    return _job(access, waiting.accept_identical(access))


@bp.get("/review/identical/<int:job_id>")
@requires(Permission.ADJUDICATE)
def identical_job(access: Access, job_id: int) -> Json:
    """How far that job is."""
    return _job(access, job_id)


@bp.get("/items/<int:item_id>/versions")
@requires(Permission.MONITOR)
def item_versions(access: Access, item_id: int) -> Json:
    """A sentence's versions, their disputes, and a draft of what all agree on."""
    return review.show(access, item_id)


@bp.post("/items/<int:item_id>/versions/compare")
@requires(Permission.MONITOR)
@bp.input(MergedDraft)
def compare(access: Access, item_id: int, json_data: MergedDraft) -> Json:
    """For each dispute, the versions that a draft follows, and its places in the draft."""
    return {"standings": review.standings(access, item_id, json_data.versions, json_data.draft)}


@bp.post("/items/<int:item_id>/versions/take")
@requires(Permission.ADJUDICATE)
@bp.input(Take)
def take(access: Access, item_id: int, json_data: Take) -> Json:
    """Settle disputes in a draft as a version has them. This stores nothing."""
    body = json_data
    return review.take(access, item_id, body.versions, body.draft, body.disputes, body.version, body.complete)


@bp.post("/items/<int:item_id>/send-back")
@requires(Permission.ADJUDICATE)
@bp.input(SendBack)
def send_back(access: Access, item_id: int, json_data: SendBack) -> Json:
    """Return a sentence to some or all of its authors, with a comment."""
    annotation.log_events(access, json_data.events)
    review.send_back(access, item_id, json_data.stamp, json_data.users, json_data.text)
    return _next(access, [], item_id) if json_data.next else {"item": annotation.open_item(access, item_id)}
