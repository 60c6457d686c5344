"""Previews of changes to many sentences, applying them, and undoing them."""

from typing import Annotated

from pydantic import Field

from treegloss.server.changes import applying, history, previews, proposals, sentences
from treegloss.server.changes.history import ChangeOut
from treegloss.server.changes.proposals import PreviewOut, PreviewPage
from treegloss.server.platform import Access, Permission
from treegloss.server.platform.answers import Answer
from treegloss.server.platform.events import ShortText
from treegloss.server.platform.web import Api, Body, Paged

api = Api("changes")

Switches = Annotated[dict[ShortText, bool], Field(max_length=5000)]


class Changes(Answer):
    changes: list[ChangeOut] = Field(description="Fifty a page, the newest first")
    total: int


class PageOfGroup(Paged):
    verdict: ShortText = Field(default="", description="A group's; by default the first's")


class Ticking(Body):
    groups: Switches = Field(default={}, description="Tick or untick whole groups first, by their verdicts")
    ticks: Switches = Field(default={}, description="By their keys")
    hidden: bool | None = Field(default=None, description="Change drafts, blind work and references too")


@api.get("/changes", Permission.VIEW)
def index(access: Access, query: Paged) -> Changes:
    """The changes that have been made to many sentences at once."""
    changes, total = history.listed(access, query.page)
    return Changes(changes=changes, total=total)


@api.get("/changes/<int:job_id>", Permission.VIEW)
def change(access: Access, job_id: int) -> ChangeOut:
    """A change, and how it is doing."""
    return history.get(access, job_id)


@api.get("/changes/<int:job_id>/sentences", Permission.VIEW)
def changed(access: Access, job_id: int, query: Paged) -> sentences.ChangedSentences:
    """Twenty of the sentences that a change has revised, before and after."""
    return sentences.page(access, job_id, query.page)


@api.post("/changes/<int:job_id>/undo", Permission.MANAGE)
def undo(access: Access, job_id: int) -> ChangeOut:
    """Have a change taken back."""
    return history.get(access, history.undo(access, job_id).id)


@api.get("/changes/previews/<int:preview_id>", Permission.MANAGE)
def preview(access: Access, preview_id: int, query: PageOfGroup) -> PreviewPage:
    """Twenty sentences of a preview, before and after. Ask again until it is `complete`."""
    return proposals.page(access, preview_id, query.page, query.verdict)


@api.patch("/changes/previews/<int:preview_id>", Permission.MANAGE)
def tick(access: Access, preview_id: int, body: Ticking) -> PreviewOut:
    """Choose what is to change."""
    return proposals.tick(access, preview_id, body.ticks, body.groups, body.hidden)


@api.delete("/changes/previews/<int:preview_id>", Permission.MANAGE)
def discard(access: Access, preview_id: int) -> None:
    """Drop a preview."""
    previews.discard(access, preview_id)


@api.post("/changes/previews/<int:preview_id>/apply", Permission.MANAGE)
def apply(access: Access, preview_id: int) -> ChangeOut:
    """Have what is ticked changed."""
    return history.get(access, applying.start(access, preview_id).id)
