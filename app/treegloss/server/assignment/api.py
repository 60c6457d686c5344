"""Sharing out work: the plan, batches, check items and practice."""

from typing import Annotated, Literal

from pydantic import Field

from treegloss.server.assignment import batches, checks
from treegloss.server.corpus.lifecycle import plans, versions
from treegloss.server.platform import Access, Json, Permission
from treegloss.server.platform.events import RowId
from treegloss.server.platform.web import Api, Body

api = Api("assignment")


class People(Body):
    users: Annotated[list[RowId], Field(max_length=1000)]


class Kind(Body):
    kind: Literal["check", "practice"] = "practice"


@api.get("/assignment", Permission.MANAGE)
def plan(access: Access) -> Json:
    """How work is shared out."""
    return plans.current(access.project).model_dump()


@api.put("/assignment", Permission.MANAGE)
def change_plan(access: Access, body: plans.Plan) -> Json:
    """Change how the sentences that nobody has begun are shared out."""
    plans.change(access, body)
    return body.model_dump()


@api.post("/assignment/stop-waiting", Permission.MANAGE)
def stop_waiting(access: Access) -> Json:
    """Go on without the annotators who have not come, or have not corrected what was sent back."""
    return {"sentences": versions.stop_waiting(access).total()}


@api.get("/batches", Permission.VIEW)
def list_batches(access: Access) -> Json:
    """The batches with their progress. Annotators see their own."""
    return {"batches": batches.listed(access)}


@api.post("/batches", Permission.MANAGE)
def create_batch(access: Access, body: batches.Order) -> Json:
    """Keep some sentences for some people."""
    return {"id": batches.create(access, body).id}


@api.patch("/batches/<int:batch_id>", Permission.MANAGE)
def reassign_batch(access: Access, batch_id: int, body: People) -> None:
    """Give a batch to these people, and keep it for them anew."""
    batches.reassign(access, batch_id, body.users)


@api.delete("/batches/<int:batch_id>", Permission.MANAGE)
def dissolve_batch(access: Access, batch_id: int) -> None:
    """Return a batch's unfinished sentences to the queue."""
    batches.dissolve(access, batch_id)


@api.get("/marks", Permission.MONITOR)
def marks(access: Access) -> Json:
    """Everybody's mean results on check items and in practice."""
    return {"people": checks.by_person(access)}


@api.get("/marks/<int:user_id>", Permission.VIEW)
def marks_of(access: Access, user_id: int, query: Kind) -> Json:
    """Somebody's latest results. Annotators see only their own practice."""
    return {"marks": checks.of_person(access, user_id, query.kind)}


@api.get("/marks/<int:user_id>/<int:item_id>", Permission.VIEW)
def answer(access: Access, user_id: int, item_id: int, query: Kind) -> Json:
    """An answer beside the reference, with the differences."""
    found = checks.answer(access, user_id, item_id, query.kind)
    differences = [difference._asdict() for difference in found.comparison.differences]
    return {"given": found.given, "reference": found.known, "differences": differences}
