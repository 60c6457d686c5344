"""Agreement between annotators."""

from typing import Any, Literal

from apiflask import APIBlueprint
from flask import Response
from pydantic import Field

from treegloss.formats.io import tabular
from treegloss.services import agreement
from treegloss.services.events import RowId
from treegloss.services.permissions import Access, Permission
from treegloss.services.tasks import task_named
from treegloss.store.tables import Json
from treegloss.web.api.files import attachment
from treegloss.web.guard import requires
from treegloss.web.schemas import Body, LongText, Paged

bp = APIBlueprint("agreement_api", __name__, url_prefix="/api/projects/<int:project_id>", tag="Agreement")

_CSV: Any = {200: {"description": "A table", "content": {"text/csv": {"schema": {"type": "string"}}}}}


class AgreementQuery(Body):
    document: RowId | None = None
    annotator: RowId | None = Field(default=None, description="Only the pairs of this account")
    other: RowId | None = Field(default=None, description="With annotator, one pair")

    @property
    def filter(self) -> agreement.Filter:
        return agreement.Filter(self.document, self.annotator, self.other)


class DisagreementQuery(AgreementQuery, Paged):
    tier: Literal["category", "function", "pos", "gloss"] | None = Field(
        default=None, description="Of the label"
    )
    label: LongText = ""
    rival: LongText | None = Field(default=None, description="What the other annotator chose instead")
    unmatched: bool = Field(default=False, description="The other annotator has no such phrase")


class AgreementTable(AgreementQuery):
    table: Literal["pairs", "labels", "confusions", "sentences"] = "pairs"


@bp.get("/agreement")
@requires(Permission.MONITOR)
@bp.input(AgreementQuery, location="query")
def report(access: Access, query_data: AgreementQuery) -> Json:
    """Scores overall and by pair, agreement on each label, and confusions."""
    measures = {name: one._asdict() for name, one in task_named(access.project.task).measures.items()}
    return agreement.report(access, query_data.filter) | {"measures": measures}


@bp.get("/agreement/sentences")
@requires(Permission.MONITOR)
@bp.input(DisagreementQuery, location="query")
def sentences(access: Access, query_data: DisagreementQuery) -> Json:
    """The sentences in which two annotators differ: at all, on a label, or by one confusion."""
    query = query_data
    labels = agreement.Labels(query.tier, query.label, query.rival, query.unmatched) if query.tier else None
    found, total = agreement.disagreements(access, query.filter, labels, query.page)
    return {"sentences": found, "total": total}


@bp.get("/agreement.csv")
@requires(Permission.MONITOR)
@bp.input(AgreementTable, location="query")
@bp.doc(responses=_CSV)
def download(access: Access, query_data: AgreementTable) -> Response:
    """One table of the report, or the scores of each sentence."""
    fields, rows = agreement.table(access, query_data.filter, query_data.table)
    cells = ([tabular.inert(row.get(field)) for field in fields] for row in rows)
    return attachment(tabular.csv_stream(fields, [cells]), f"agreement-{query_data.table}.csv", "text/csv")
