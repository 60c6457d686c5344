"""Training a project's model again, and its consistency report."""

from typing import Literal

from pydantic import Field

from treegloss.server.corpus.api import describe_hit
from treegloss.server.learning import consistency, updates
from treegloss.server.platform import Access, Json, Permission
from treegloss.server.platform.events import RowId
from treegloss.server.platform.web import Api, Body, Paged

api = Api("learning")


@api.post("/train", Permission.MANAGE)
def train_again(access: Access) -> None:
    """Have the model trained again."""
    updates.train_again(access)


class ConsistencyScope(Body):
    document: RowId | None = Field(default=None, description="The model judges this document alone")


class ConsistencyPart(Paged):
    part: Literal["strings", "doubts"] = "strings"


@api.post("/consistency", Permission.MONITOR, status=202)
def check_consistency(access: Access, body: ConsistencyScope) -> Json:
    """Have the consistency report made anew."""
    consistency.start(access, body.document)
    return {}


@api.get("/consistency", Permission.VIEW)
def consistency_report(access: Access, query: ConsistencyPart) -> Json:
    """A page of the latest consistency report, and the state of the job that makes the next."""
    job, page = consistency.pending(access), consistency.page(access, query.part, query.page)
    found: Json = {"job": job and job.state, "about": page and page.about}
    found["strings"] = [
        {
            "words": words,
            "analyses": [v._asdict() | {"examples": list(map(describe_hit, v.examples))} for v in variants],
        }
        for words, variants in (page.strings if page else ())
    ]
    uncertain = page.uncertain if page else ()
    return found | {
        "doubts": [{"probability": p, "description": text, **describe_hit(hit)} for p, text, hit in uncertain]
    }
