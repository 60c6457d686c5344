"""Training a project's model again, and its consistency report."""

from typing import Literal

from pydantic import Field

from treegloss.server.corpus.api import SearchHit
from treegloss.server.learning import consistency, updates
from treegloss.server.platform import Access, Permission
from treegloss.server.platform.answers import Answer
from treegloss.server.platform.events import RowId
from treegloss.server.platform.web import Api, Body, Paged
from treegloss.server.platform.web.schemas import Started

api = Api("learning")


@api.post("/train", Permission.MANAGE)
def train_again(access: Access) -> None:
    """Have the model trained again."""
    updates.train_again(access)


class ConsistencyScope(Body):
    document: RowId | None = Field(default=None, description="The model judges this document alone")


class ConsistencyPart(Paged):
    part: Literal["strings", "doubts"] = "strings"


class Variant(Answer):
    analysis: str
    times: int
    examples: list[SearchHit]


class VaryingString(Answer):
    words: str
    analyses: list[Variant]


class UncertainLabel(SearchHit):
    probability: float
    description: str


class ConsistencyReport(Answer):
    job: str | None
    about: consistency.ReportFacts | None
    strings: list[VaryingString] = []
    doubts: list[UncertainLabel] = []


@api.post("/consistency", Permission.MONITOR, status=202)
def check_consistency(access: Access, body: ConsistencyScope) -> Started:
    """Have the consistency report made anew."""
    consistency.start(access, body.document)
    return Started()


@api.get("/consistency", Permission.VIEW)
def consistency_report(access: Access, query: ConsistencyPart) -> ConsistencyReport:
    """A page of the latest consistency report, and the state of the job that makes the next."""
    job, page = consistency.pending(access), consistency.page(access, query.part, query.page)
    found = ConsistencyReport(job=job.state if job else None, about=page.about if page else None)
    for words, variants in page.strings if page else ():
        analyses = [
            Variant(analysis=text, times=times, examples=[*map(SearchHit.from_hit, hits)])
            for text, times, hits, *_ in variants
        ]
        found.strings.append(VaryingString(words=words, analyses=analyses))
    for probability, text, hit in page.uncertain if page else ():
        found.doubts.append(UncertainLabel.from_hit(hit, probability=probability, description=text))
    return found
