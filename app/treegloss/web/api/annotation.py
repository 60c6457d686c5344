"""What every workspace needs, whatever it annotates."""

from typing import Any

from apiflask import APIBlueprint
from pydantic import Field

from treegloss.services import annotation, drafts, events, history, progress
from treegloss.services.events import RowId, ShortText
from treegloss.services.permissions import Access, Permission
from treegloss.store.tables import Json
from treegloss.web.guard import requires
from treegloss.web.schemas import Action, Body, LongText, WithEvents

bp = APIBlueprint("annotation", __name__, url_prefix="/api/projects/<int:project_id>")


class NewDraft(WithEvents):
    base: RowId | None = Field(description="The revision that the work started from")
    serial: RowId = Field(default=0, description="Of the last draft that this client saw")
    tab: ShortText = ""
    data: Json | list[Any]


class Accept(Action):
    base: RowId | None = Field(description="The revision that the work started from")
    analysis: Json
    draft: Any = Field(default=None, description="Kept as the draft if the base is stale")
    model: ShortText | None = None
    data: Json | None = None
    versions: list[RowId] | None = Field(
        default=None,
        description="Of an adjudication: the ids of its versions. If they have changed, the answer is 409.",
    )
    next: annotation.Onward = True


class Skip(Action):
    reason: LongText | None = None
    next: annotation.Onward = True


class Withdraw(Action):
    base: RowId | None


class HistoryPage(Body):
    before: int | None = Field(default=None, ge=0, lt=2**63)


def _opened(access: Access, item_id: int | None, body: WithEvents | None = None) -> Json:
    """``body`` is that of a request that hands the item out."""
    opened = annotation.open_item(access, item_id) if item_id else None
    if opened and body and not body.logs_open:
        events.record_suggestion(access, opened)
    return {"item": opened}


@bp.post("/next")
@requires(Permission.ANNOTATE)
@bp.input(WithEvents)
def next_item(access: Access, json_data: WithEvents) -> Json:
    """Lease the next sentence and open it."""
    return _opened(access, annotation.next_item(access, json_data.events), json_data)


@bp.get("/items/<int:item_id>")
@requires(Permission.VIEW)
def item(access: Access, item_id: int) -> Json:
    """Open a sentence. This changes nothing."""
    return annotation.open_item(access, item_id)


@bp.put("/items/<int:item_id>/draft")
@requires(Permission.ANNOTATE)
@bp.input(NewDraft)
def save_draft(access: Access, item_id: int, json_data: NewDraft) -> Json:
    """Store unfinished work."""
    body = json_data
    return {"serial": drafts.save(access, item_id, body.base, body.serial, body.tab, body.data, body.events)}


@bp.delete("/items/<int:item_id>/draft")
@requires(Permission.ANNOTATE)
@bp.doc(responses=[204])
def discard_draft(access: Access, item_id: int) -> tuple[str, int]:
    """Discard unfinished work."""
    drafts.discard(access, item_id)
    return "", 204


@bp.post("/items/<int:item_id>/accept")
@requires(Permission.ANNOTATE)
@bp.input(Accept)
def accept(access: Access, item_id: int, json_data: Accept) -> Json:
    """Store an annotation, learn from it, and open the next sentence."""
    body = json_data
    revision_id, following = annotation.accept(
        access,
        item_id,
        body.stamp,
        body.base,
        body.analysis,
        draft=body.draft,
        model=body.model,
        data=body.data,
        sent=body.events,
        move_on=body.next,
        compared=body.versions,
    )
    return {"revision": revision_id, **_opened(access, following, body)}


@bp.post("/items/<int:item_id>/skip")
@requires(Permission.ANNOTATE)
@bp.input(Skip)
def skip(access: Access, item_id: int, json_data: Skip) -> Json:
    """Leave a sentence for later, and open the next."""
    body = json_data
    following = annotation.skip(access, item_id, body.stamp, body.reason or "", body.events, body.next)
    return _opened(access, following, body)


@bp.post("/items/<int:item_id>/withdraw")
@requires(Permission.ANNOTATE)
@bp.input(Withdraw)
def withdraw(access: Access, item_id: int, json_data: Withdraw) -> Json:
    """Take an accepted annotation back."""
    annotation.log_events(access, json_data.events)
    annotation.withdraw(access, item_id, json_data.stamp, json_data.base)
    return _opened(access, item_id)


@bp.get("/items/<int:item_id>/revisions")
@requires(Permission.VIEW)
def item_revisions(access: Access, item_id: int) -> Json:
    """Every annotation that a sentence has had, the newest first."""
    return {"revisions": history.all_revisions(access, item_id)}


@bp.get("/history")
@requires(Permission.VIEW)
@bp.input(HistoryPage, location="query")
def own_history(access: Access, query_data: HistoryPage) -> Json:
    """The sentences that I accepted or skipped, the latest first."""
    return annotation.history(access, query_data.before)


@bp.get("/progress")
@requires(Permission.VIEW)
def project_progress(access: Access) -> Json:
    """Sentences counted by status, and the state of the model."""
    return progress.summary(access)


@bp.post("/events")
@requires(Permission.VIEW)
@bp.input(WithEvents)
def log_events(access: Access, json_data: WithEvents) -> Json:
    """Store what happened in the browser."""
    return annotation.log_events(access, json_data.events)
