"""The adjudication queue, a sentence's versions, and agreement. Accepting a sentence adjudicates it."""

from typing import Literal

from flask import Response
from pydantic import Field

from treegloss.comparison import Measure, Standing
from treegloss.formats.io import tabular
from treegloss.server.adjudication import agreement, review, review_queue
from treegloss.server.adjudication.review import MergedDraft, Take
from treegloss.server.learning.interface import Models
from treegloss.server.platform import Access, Permission, jobs
from treegloss.server.platform.answers import OMITTED, Answer, Keyed
from treegloss.server.platform.events import LongText
from treegloss.server.platform.jobs.runner import Runner
from treegloss.server.platform.web import Api, Paged
from treegloss.server.platform.web.files import attachment
from treegloss.server.platform.web.schemas import JobState
from treegloss.server.projects.tasks import task_named

api = Api("adjudication")


class ReviewQuery(review_queue.ReviewFilter, Paged):
    pass


class ReviewQueue(Answer):
    items: list[review_queue.ReviewRow]
    total: int
    counts: dict[str, int]


class IdenticalJob(JobState):
    accepted: int | None = OMITTED
    left: int | None = OMITTED


@api.get("/review", Permission.ADJUDICATE)
def list_queue(access: Access, query: ReviewQuery) -> ReviewQueue:
    """The sentences that wait for an adjudicator, or have had one."""
    items, total = review_queue.find(access, query, query.page)
    return ReviewQueue(items=items, total=total, counts=review_queue.counts(access))


@api.post("/review/identical", Permission.ADJUDICATE)
def accept_identical(access: Access, runner: Runner) -> IdenticalJob:
    """Start a job that accepts every waiting sentence whose versions are the same."""
    return IdenticalJob.from_job(
        review_queue.accept_identical(access, runner), "adjudication_api.identical_job"
    )


@api.get("/review/identical/<int:job_id>", Permission.ADJUDICATE)
def identical_job(access: Access, job_id: int) -> IdenticalJob:
    """How far that job is."""
    return IdenticalJob.from_job(jobs.get(access, "identical", job_id), "adjudication_api.identical_job")


@api.get("/items/<int:item_id>/versions", Permission.MONITOR)
def item_versions(access: Access, item_id: int) -> review.ReviewWithDraft:
    """A sentence's versions, their disputes, and a draft of what all agree on."""
    return review.show(access, item_id)


@api.post("/items/<int:item_id>/versions/compare", Permission.MONITOR, key="standings")
def compare(access: Access, item_id: int, body: MergedDraft) -> list[Keyed[Standing]]:
    """For each dispute, the versions that a draft follows, and its places in the draft."""
    return review.standings(access, item_id, body.versions, body.draft)


@api.post("/items/<int:item_id>/versions/take", Permission.ADJUDICATE)
def take(access: Access, models: Models, item_id: int, body: Take) -> review.Taken:
    """Settle disputes in a draft as a version has them. This stores nothing."""
    return review.take(access, models, item_id, body)


class DisagreementQuery(agreement.PairFilter, Paged):
    tier: LongText = Field(
        default="", description="Of the label: category, function, pos, gloss or a tier's id"
    )
    label: LongText = ""
    rival: LongText | None = Field(default=None, description="What the other annotator chose instead")
    unmatched: bool = Field(default=False, description="The other annotator has no such phrase")


class AgreementTable(agreement.PairFilter):
    table: Literal["pairs", "labels", "confusions", "sentences"] = "pairs"


class Annotator(Answer):
    id: int | None
    name: str


class PairScores(Answer):
    first: Annotator
    second: Annotator
    scores: dict[str, int | float]


class LabelAgreement(Answer):
    tier: str
    label: str
    uses: int
    agreed: int
    agreement: float


class Confusion(Answer):
    tier: str
    first: str
    second: str | None
    count: int


class AgreementReport(Answer):
    overall: dict[str, int | float]
    pairs: list[PairScores]
    pair_count: int
    labels: list[LabelAgreement]
    confusions: list[Confusion]
    measures: dict[str, Keyed[Measure]]


class Disagreements(Answer):
    sentences: list[agreement.Disagreement]
    total: int


@api.get("/agreement", Permission.MONITOR)
def agreement_report(access: Access, query: agreement.PairFilter) -> AgreementReport:
    """Scores overall and by pair, agreement on each label, and confusions."""
    report = agreement.report(access, query)
    measures = {
        **task_named(access.project.task).measures,
        **agreement.tier_measures(access, report["overall"]),
    }
    return AgreementReport(**report, measures=measures)


@api.get("/agreement/sentences", Permission.MONITOR)
def disagreements(access: Access, query: DisagreementQuery) -> Disagreements:
    """The sentences in which two annotators differ: at all, on a label, or by one confusion."""
    labels = agreement.Labels(query.tier, query.label, query.rival, query.unmatched) if query.tier else None
    found, total = agreement.disagreements(access, query, labels, query.page)
    return Disagreements(sentences=found, total=total)


@api.get("/agreement.csv", Permission.MONITOR, file="text/csv")
def download_agreement(access: Access, query: AgreementTable) -> Response:
    """One table of the report, or the scores of each sentence."""
    fields, rows = agreement.table(access, query, query.table)
    cells = ([tabular.inert(row.get(field)) for field in fields] for row in rows)
    return attachment(tabular.csv_stream(fields, [cells]), f"agreement-{query.table}.csv", "text/csv")
