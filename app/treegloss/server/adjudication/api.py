"""The adjudication queue, a sentence's versions, and agreement. Accepting a sentence adjudicates it."""

from typing import Literal

from flask import Response, url_for
from pydantic import Field

from treegloss.formats.io import tabular
from treegloss.server.adjudication import agreement, review, review_queue
from treegloss.server.adjudication.review import MergedDraft, Take
from treegloss.server.learning.interface import Models
from treegloss.server.platform import Access, Json, Permission, jobs
from treegloss.server.platform.events import LongText
from treegloss.server.platform.jobs.runner import Runner
from treegloss.server.platform.tables import Job
from treegloss.server.platform.web import Api, Paged
from treegloss.server.platform.web.files import attachment
from treegloss.server.platform.web.schemas import job_state
from treegloss.server.projects.tasks import task_named

api = Api("adjudication")


class ReviewQuery(review_queue.ReviewFilter, Paged):
    pass


def _state(job: Job) -> Json:
    return job_state(job, url_for("adjudication_api.identical_job", job_id=job.id)) | (job.result or {})


@api.get("/review", Permission.ADJUDICATE)
def list_queue(access: Access, query: ReviewQuery) -> Json:
    """The sentences that wait for an adjudicator, or have had one."""
    items, total = review_queue.find(access, query, query.page)
    return {"items": items, "total": total, "counts": review_queue.counts(access)}


@api.post("/review/identical", Permission.ADJUDICATE)
def accept_identical(access: Access, runner: Runner) -> Json:
    """Start a job that accepts every waiting sentence whose versions are the same."""
    return _state(review_queue.accept_identical(access, runner))


@api.get("/review/identical/<int:job_id>", Permission.ADJUDICATE)
def identical_job(access: Access, job_id: int) -> Json:
    """How far that job is."""
    return _state(jobs.get(access, "identical", job_id))


@api.get("/items/<int:item_id>/versions", Permission.MONITOR)
def item_versions(access: Access, item_id: int) -> Json:
    """A sentence's versions, their disputes, and a draft of what all agree on."""
    return review.show(access, item_id)


@api.post("/items/<int:item_id>/versions/compare", Permission.MONITOR)
def compare(access: Access, item_id: int, body: MergedDraft) -> Json:
    """For each dispute, the versions that a draft follows, and its places in the draft."""
    return {"standings": review.standings(access, item_id, body.versions, body.draft)}


@api.post("/items/<int:item_id>/versions/take", Permission.ADJUDICATE)
def take(access: Access, models: Models, item_id: int, body: Take) -> Json:
    """Settle disputes in a draft as a version has them. This stores nothing."""
    return review.take(access, models, item_id, body)


class DisagreementQuery(agreement.PairFilter, Paged):
    tier: Literal["category", "function", "pos", "gloss"] | None = Field(
        default=None, description="Of the label"
    )
    label: LongText = ""
    rival: LongText | None = Field(default=None, description="What the other annotator chose instead")
    unmatched: bool = Field(default=False, description="The other annotator has no such phrase")


class AgreementTable(agreement.PairFilter):
    table: Literal["pairs", "labels", "confusions", "sentences"] = "pairs"


@api.get("/agreement", Permission.MONITOR)
def agreement_report(access: Access, query: agreement.PairFilter) -> Json:
    """Scores overall and by pair, agreement on each label, and confusions."""
    measures = {name: one._asdict() for name, one in task_named(access.project.task).measures.items()}
    return agreement.report(access, query) | {"measures": measures}


@api.get("/agreement/sentences", Permission.MONITOR)
def disagreements(access: Access, query: DisagreementQuery) -> Json:
    """The sentences in which two annotators differ: at all, on a label, or by one confusion."""
    labels = agreement.Labels(query.tier, query.label, query.rival, query.unmatched) if query.tier else None
    found, total = agreement.disagreements(access, query, labels, query.page)
    return {"sentences": found, "total": total}


@api.get("/agreement.csv", Permission.MONITOR, file="text/csv")
def download_agreement(access: Access, query: AgreementTable) -> Response:
    """One table of the report, or the scores of each sentence."""
    fields, rows = agreement.table(access, query, query.table)
    cells = ([tabular.inert(row.get(field)) for field in fields] for row in rows)
    return attachment(tabular.csv_stream(fields, [cells]), f"agreement-{query.table}.csv", "text/csv")
