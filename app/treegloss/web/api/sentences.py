"""The list of a project's sentences."""

from datetime import datetime
from typing import Annotated

from apiflask import APIBlueprint
from pydantic import BeforeValidator, Field

from treegloss.services import sentences
from treegloss.services.events import RowId, ShortText
from treegloss.services.permissions import Access, Permission
from treegloss.store.status import Status
from treegloss.store.tables import Json
from treegloss.web.guard import requires
from treegloss.web.schemas import Name, Paged, Row

bp = APIBlueprint("sentences_api", __name__, url_prefix="/api/projects/<int:project_id>", tag="Sentences")


class SentenceFilter(Paged):
    status: ShortText = Field(default="", description=", ".join(filter(None, sentences.STATUS_FILTERS)))
    document: RowId | None = None
    annotator: RowId | None = None
    text: Name = Field(default="", description="Words, or the sentence's name")
    batch: RowId | None = None


class Sentence(Row):
    id: int
    name: str
    document_id: int
    words: list[str]
    caption: str
    status: Annotated[str, BeforeValidator(lambda status: Status(status).listed)]
    is_standing: bool | None = Field(description="Whether it is accepted, though more versions are wanted")
    is_flagged: bool


class ListedSentence(Row):
    item: Sentence
    annotator: str | None
    time: datetime | None = Field(description="When it was accepted")
    holder: str | None = Field(description="Who is working on it")
    has_draft: bool


class SentenceList(Row):
    sentences: list[ListedSentence]
    total: int


@bp.get("/sentences")
@requires(Permission.VIEW)
@bp.input(SentenceFilter, location="query")
@bp.output(SentenceList)
def index(access: Access, query_data: SentenceFilter) -> Json:
    """Sentences in reading order, fifty a page."""
    wanted = sentences.Filter(**query_data.model_dump(exclude={"page"}))
    rows, total = sentences.find(access, wanted, query_data.page)
    return {"sentences": rows, "total": total}
