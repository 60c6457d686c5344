"""What every workspace needs, whatever it annotates, and a sentence's history."""

from pydantic import Field

from treegloss.server.adjudication import review
from treegloss.server.assignment import checks
from treegloss.server.corpus import browser_events, drafts
from treegloss.server.corpus.browser_events import Stamped, WithEvents
from treegloss.server.corpus.drafts import NewDraft
from treegloss.server.learning.interface import Models
from treegloss.server.platform import Access, Cache, Permission
from treegloss.server.platform.answers import OMITTED, Answer
from treegloss.server.platform.events import LongText, RowId
from treegloss.server.platform.web import Api, Body, Paged
from treegloss.server.worklists import following
from treegloss.server.worklists.following import Place, WorkList
from treegloss.server.workspace import annotation, history
from treegloss.server.workspace.annotation import Accept, OpenedItem, Skip

api = Api("workspace")


class Withdraw(Stamped):
    base: RowId | None


class HistoryPage(Body):
    before: int | None = Field(default=None, ge=0, lt=2**63)


class ListStep(WithEvents):
    list: WorkList
    after: RowId | None = Field(default=None, description="The sentence that is left; null to begin")


class Served(Answer):
    item: OpenedItem | None
    place: Place | None = OMITTED


class Accepted(Served):
    revision: int | None


def _opened(access: Access, models: Models, item_id: int | None, body: WithEvents | None = None) -> Served:
    """The answer with an opened item. ``body`` is that of a request that hands the item out."""
    opened = annotation.open_item(access, models, item_id) if item_id else None
    if opened and body and not body.logs_open:
        annotation.record_suggestion(access, opened)
    return Served(item=opened)


def _along(
    access: Access, models: Models, cache: Cache, wanted: WorkList, after: int | None, body: WithEvents
) -> Served:
    """The answer with a work list's next item."""
    item_id, place = following.hand_out(access, cache, wanted, after)
    return Served(item=_opened(access, models, item_id, body).item, place=place)


@api.post("/next", Permission.ANNOTATE)
def next_item(access: Access, models: Models, body: WithEvents) -> Served:
    """Lease the next sentence and open it."""
    return _opened(access, models, annotation.lease_next(access, body.events), body)


@api.get("/items/<int:item_id>", Permission.VIEW)
def item(access: Access, models: Models, item_id: int) -> OpenedItem:
    """Open a sentence. This changes nothing."""
    return annotation.open_item(access, models, item_id)


@api.post("/hits/next", Permission.VIEW)
def next_hit(access: Access, models: Models, cache: Cache, body: ListStep) -> Served:
    """Open the next sentence of a search or a batch of hits, passing over those that I cannot change."""
    browser_events.store(access, body.events)
    return _along(access, models, cache, body.list, body.after, body)


@api.get("/items/<int:item_id>/hits", Permission.VIEW)
def item_hits(access: Access, cache: Cache, item_id: int, query: WorkList) -> Place:
    """A sentence's hits, and its place among those of a search or a batch of hits."""
    return following.locate(access, cache, query, item_id)


@api.put("/items/<int:item_id>/draft", Permission.ANNOTATE, key="serial")
def save_draft(access: Access, item_id: int, body: NewDraft) -> int:
    """Store unfinished work."""
    return drafts.save(access, item_id, body)


@api.delete("/items/<int:item_id>/draft", Permission.ANNOTATE)
def discard_draft(access: Access, item_id: int) -> None:
    """Discard unfinished work."""
    drafts.discard(access, item_id)


@api.post("/items/<int:item_id>/accept", Permission.ANNOTATE)
def accept(access: Access, models: Models, cache: Cache, item_id: int, body: Accept) -> Accepted:
    """Store an annotation, learn from it, and open the next sentence."""
    revision_id, next_id = annotation.accept(access, models, item_id, body)
    if isinstance(body.next, WorkList):
        return Accepted(revision=revision_id, **dict(_along(access, models, cache, body.next, item_id, body)))
    return Accepted(revision=revision_id, item=_opened(access, models, next_id, body).item)


@api.post("/items/<int:item_id>/skip", Permission.ANNOTATE)
def skip(access: Access, models: Models, cache: Cache, item_id: int, body: Skip) -> Served:
    """Leave a sentence for later, and open the next."""
    next_id = annotation.skip(access, item_id, body)
    if isinstance(body.next, WorkList):
        return _along(access, models, cache, body.next, item_id, body)
    return _opened(access, models, next_id, body)


@api.post("/items/<int:item_id>/withdraw", Permission.ANNOTATE)
def withdraw(access: Access, models: Models, item_id: int, body: Withdraw) -> Served:
    """Take an accepted annotation back."""
    browser_events.store(access, body.events)
    annotation.withdraw(access, item_id, body.stamp, body.base)
    return _opened(access, models, item_id)


@api.get("/items/<int:item_id>/revisions", Permission.VIEW, key="revisions")
def item_revisions(access: Access, item_id: int) -> list[history.StoredRevision]:
    """Every annotation that a sentence has had, the newest first."""
    return history.all_revisions(access, item_id)


@api.get("/history", Permission.VIEW)
def own_history(access: Access, query: HistoryPage) -> annotation.Visits:
    """The sentences that I accepted or skipped, the latest first."""
    return annotation.history(access, query.before)


@api.get("/progress", Permission.VIEW)
def project_progress(access: Access) -> annotation.ProjectProgress:
    """Sentences counted by status, and the state of the model."""
    return annotation.progress_summary(access)


@api.post("/events", Permission.VIEW)
def log_events(access: Access, body: WithEvents) -> browser_events.Receipt:
    """Store what happened in the browser."""
    return browser_events.store(access, body.events)


class TwoRevisions(Body):
    first: RowId
    second: RowId


class Restore(Stamped):
    revision: RowId = Field(description="The one to bring back")
    base: RowId | None = Field(description="The sentence's newest revision, as this client knows it")


@api.get("/items/<int:item_id>/history", Permission.VIEW)
def item_history(access: Access, item_id: int, query: Paged) -> history.SentenceHistory:
    """A sentence's revisions with what each changed, twenty a page, the newest first."""
    return history.of_item(access, item_id, query.page)


@api.get("/items/<int:item_id>/difference", Permission.VIEW)
def difference(access: Access, item_id: int, query: TwoRevisions) -> history.ComparedRevisions:
    """What leads from one revision of a sentence to another."""
    return history.difference(access, item_id, query.first, query.second)


@api.post("/items/<int:item_id>/restore", Permission.ANNOTATE, key="revision")
def restore(access: Access, models: Models, item_id: int, body: Restore) -> int | None:
    """Accept an earlier revision's analysis again, as a new revision."""
    return history.restore(access, models, item_id, body.revision, body.stamp, body.base)


@api.post("/practice", Permission.ANNOTATE)
def practise(access: Access, models: Models) -> Served:
    """Open my next practice sentence."""
    return _opened(access, models, checks.practise(access))


class SendBack(Stamped):
    text: LongText = Field(description="Why. It reaches the authors' inboxes.")
    users: list[RowId] | None = Field(
        default=None, max_length=review.MAX_LISTED, description="All authors if null"
    )
    next: bool = Field(default=False, description="Open the next sentence to adjudicate, and not this one")


@api.post("/review/next", Permission.ADJUDICATE)
def next_review(access: Access, models: Models, body: WithEvents) -> Served:
    """Lease the next sentence to adjudicate and open it."""
    return _opened(access, models, review.lease_next(access, body.events))


@api.post("/items/<int:item_id>/send-back", Permission.ADJUDICATE)
def send_back(access: Access, models: Models, item_id: int, body: SendBack) -> Served:
    """Return a sentence to some or all of its authors, with a comment."""
    browser_events.store(access, body.events)
    review.send_back(access, item_id, body.stamp, body.users, body.text)
    return _opened(access, models, review.lease_next(access, after=item_id) if body.next else item_id)
