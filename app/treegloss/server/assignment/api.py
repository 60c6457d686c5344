"""Sharing out work: the plan, batches, check items and practice."""

from typing import Annotated, Literal

from pydantic import Field

from treegloss.comparison import Difference
from treegloss.server.assignment import batches, checks
from treegloss.server.corpus.lifecycle import plans, versions
from treegloss.server.platform import Access, Json, Permission
from treegloss.server.platform.answers import Answer, Keyed
from treegloss.server.platform.events import RowId
from treegloss.server.platform.web import Api, Body

api = Api("assignment")


class People(Body):
    users: Annotated[list[RowId], Field(max_length=1000)]


class Kind(Body):
    kind: Literal["check", "practice"] = "practice"


class MarkedAnswer(Answer):
    given: Json
    reference: Json
    differences: list[Keyed[Difference]]


@api.get("/assignment", Permission.MANAGE)
def plan(access: Access) -> plans.Plan:
    """How work is shared out."""
    return plans.current(access.project)


@api.put("/assignment", Permission.MANAGE)
def change_plan(access: Access, body: plans.Plan) -> plans.Plan:
    """Change how the sentences that nobody has begun are shared out."""
    plans.change(access, body)
    return body


@api.post("/assignment/stop-waiting", Permission.MANAGE, key="sentences")
def stop_waiting(access: Access) -> int:
    """Go on without the annotators who have not come, or have not corrected what was sent back."""
    return versions.stop_waiting(access).total()


@api.get("/batches", Permission.VIEW, key="batches")
def list_batches(access: Access) -> list[batches.BatchOut]:
    """The batches with their progress. Annotators see their own."""
    return batches.listed(access)


@api.post("/batches", Permission.MANAGE, key="id")
def create_batch(access: Access, body: batches.Order) -> int:
    """Keep some sentences for some people."""
    return batches.create(access, body).id


@api.patch("/batches/<int:batch_id>", Permission.MANAGE)
def reassign_batch(access: Access, batch_id: int, body: People) -> None:
    """Give a batch to these people, and keep it for them anew."""
    batches.reassign(access, batch_id, body.users)


@api.delete("/batches/<int:batch_id>", Permission.MANAGE)
def dissolve_batch(access: Access, batch_id: int) -> None:
    """Return a batch's unfinished sentences to the queue."""
    batches.dissolve(access, batch_id)


@api.get("/marks", Permission.MONITOR, key="people")
def marks(access: Access) -> list[checks.MeanMark]:
    """Everybody's mean results on check items and in practice."""
    return checks.by_person(access)


@api.get("/marks/<int:user_id>", Permission.VIEW, key="marks")
def marks_of(access: Access, user_id: int, query: Kind) -> list[checks.MarkOut]:
    """Somebody's latest results. Annotators see only their own practice."""
    return checks.of_person(access, user_id, query.kind)


@api.get("/marks/<int:user_id>/<int:item_id>", Permission.VIEW)
def answer(access: Access, user_id: int, item_id: int, query: Kind) -> MarkedAnswer:
    """An answer beside the reference, with the differences."""
    found = checks.answer(access, user_id, item_id, query.kind)
    return MarkedAnswer(given=found.given, reference=found.known, differences=found.comparison.differences)
