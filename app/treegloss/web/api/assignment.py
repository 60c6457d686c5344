"""Sharing out work: the plan, batches, check items and practice."""

from typing import Annotated, Literal

from apiflask import APIBlueprint
from pydantic import Field

from treegloss.services import annotation, batches, checks, plans, versions
from treegloss.services.events import RowId
from treegloss.services.permissions import Access, Permission
from treegloss.store.tables import Json
from treegloss.web.guard import requires
from treegloss.web.schemas import Body

bp = APIBlueprint("sharing", __name__, url_prefix="/api/projects/<int:project_id>")


class People(Body):
    users: Annotated[list[RowId], Field(max_length=1000)]


class Kind(Body):
    kind: Literal["check", "practice"] = "practice"


@bp.get("/assignment")
@requires(Permission.MANAGE)
def plan(access: Access) -> Json:
    """How work is shared out."""
    return plans.of(access.project).model_dump()


@bp.put("/assignment")
@requires(Permission.MANAGE)
@bp.input(plans.Plan)
def change_plan(access: Access, json_data: plans.Plan) -> Json:
    """Change how the sentences that nobody has begun are shared out."""
    plans.change(access, json_data)
    return json_data.model_dump()


@bp.post("/assignment/stop-waiting")
@requires(Permission.MANAGE)
def stop_waiting(access: Access) -> Json:
    """Go on without the annotators who have not come, or have not corrected what was sent back."""
    return {"sentences": versions.stop_waiting(access).total()}


@bp.get("/batches")
@requires(Permission.VIEW)
def list_batches(access: Access) -> Json:
    """The batches with their progress. Annotators see their own."""
    return {"batches": batches.listed(access)}


@bp.post("/batches")
@requires(Permission.MANAGE)
@bp.input(batches.Order)
def create_batch(access: Access, json_data: batches.Order) -> Json:
    """Keep some sentences for some people."""
    return {"id": batches.create(access, json_data).id}


@bp.patch("/batches/<int:batch_id>")
@requires(Permission.MANAGE)
@bp.input(People)
@bp.doc(responses=[204])
def reassign_batch(access: Access, batch_id: int, json_data: People) -> tuple[str, int]:
    """Give a batch to these people, and keep it for them anew."""
    batches.reassign(access, batch_id, json_data.users)
    return "", 204


@bp.delete("/batches/<int:batch_id>")
@requires(Permission.MANAGE)
@bp.doc(responses=[204])
def dissolve_batch(access: Access, batch_id: int) -> tuple[str, int]:
    """Return a batch's unfinished sentences to the queue."""
    batches.dissolve(access, batch_id)
    return "", 204


@bp.post("/practice")
@requires(Permission.ANNOTATE)
def practise(access: Access) -> Json:
    """Open my next practice sentence."""
    item_id = checks.practise(access)
    return {"item": item_id and annotation.open_item(access, item_id)}


@bp.get("/marks")
@requires(Permission.MONITOR)
def marks(access: Access) -> Json:
    """Everybody's mean results on check items and in practice."""
    return {"people": checks.by_person(access)}


@bp.get("/marks/<int:user_id>")
@requires(Permission.VIEW)
@bp.input(Kind, location="query")
def marks_of(access: Access, user_id: int, query_data: Kind) -> Json:
    """Somebody's latest results. Annotators see only their own practice."""
    return {"marks": checks.of_person(access, user_id, query_data.kind)}


@bp.get("/marks/<int:user_id>/<int:item_id>")
@requires(Permission.VIEW)
@bp.input(Kind, location="query")
def answer(access: Access, user_id: int, item_id: int, query_data: Kind) -> Json:
    """An answer beside the reference, with the differences."""
    found = checks.answer(access, user_id, item_id, query_data.kind)
    differences = [difference._asdict() for difference in found.comparison.differences]
    return {"given": found.given, "reference": found.known, "differences": differences}
