"""Texts, their values, and the order of their sentences."""

from typing import Annotated

from pydantic import Field

from treegloss.server.changes import history
from treegloss.server.changes.history import ChangeOut
from treegloss.server.corpus.browser_events import Stamped
from treegloss.server.corpus.items import ItemName
from treegloss.server.platform import Access, Cache, Permission
from treegloss.server.platform.events import LongText
from treegloss.server.platform.web import Api, Body
from treegloss.server.texts import (
    arranging,
    boundaries,
    metadata,
    reading,
    removing,
    restricting,
    texts,
    transcribing,
    writing,
)
from treegloss.server.tiers.declarations import Text
from treegloss.tiers.declaration import MAX_TIERS

api = Api("texts")

ByName = Annotated[dict[Text, LongText], Field(max_length=MAX_TIERS)]


class TextValues(Body):
    text: ByName = Field(
        default={}, description="The values that it has now. Without any, the whole document"
    )
    values: ByName = Field(description="The new ones, by the tiers' names. An empty one is cleared")


class Restriction(Body):
    restricted: bool


@api.get("/texts", Permission.VIEW, key="texts")
def list_texts(access: Access) -> list[texts.TextSummary]:
    """The project's texts in reading order, and how far each has come."""
    return texts.listed(access)[0]


@api.post("/texts", Permission.MANAGE, key="id")
def create(access: Access, cache: Cache, body: writing.NewText) -> int:
    """Make a text of running text. Sending the same again gives the same id."""
    return writing.create(access, cache, body)


@api.post("/texts/preview", Permission.MANAGE, key="sentences")
def preview(access: Access, body: writing.TypedText) -> list[writing.CutSentence]:
    """How running text would be cut into sentences and words. Nothing is stored."""
    return writing.preview(access, body)


@api.get("/texts/removed", Permission.MANAGE, key="texts")
def list_removed(access: Access) -> list[removing.RemovedText]:
    """The texts that were removed, and can be brought back."""
    return removing.listed(access)


@api.post("/texts/<int:item_id>/remove", Permission.MANAGE)
def remove(access: Access, item_id: int, body: removing.Removal) -> None:
    """Delete all sentences of the text that has this one."""
    removing.remove(access, item_id, body)


@api.post("/texts/<int:item_id>/bring-back", Permission.MANAGE)
def bring_back(access: Access, item_id: int, body: Stamped) -> None:
    """Bring a removed text back."""
    removing.bring_back(access, item_id, body)


@api.put("/texts/<int:item_id>/restriction", Permission.MANAGE)
def restrict(access: Access, item_id: int, body: Restriction) -> None:
    """Keep the text that has this sentence from readers and from the outputs for people to read, or not."""
    restricting.mark(access, item_id, body.restricted)


@api.get("/texts/<int:item_id>", Permission.VIEW)
def read(access: Access, item_id: int, query: reading.Wanted) -> reading.TextPage:
    """A page of the text that has this sentence."""
    return reading.page(access, item_id, query)


@api.post("/items/<int:item_id>/add", Permission.MANAGE, key="items")
def add(access: Access, item_id: int, body: arranging.Adding) -> list[int]:
    """Add typed sentences to a text, beside this one."""
    return arranging.add(access, item_id, body)


@api.post("/items/<int:item_id>/move", Permission.MANAGE)
def move(access: Access, item_id: int, body: arranging.Moving) -> None:
    """Move a sentence within its text."""
    arranging.move(access, item_id, body)


@api.post("/items/<int:item_id>/delete", Permission.MANAGE)
def delete(access: Access, item_id: int, body: arranging.Seen) -> None:
    """Delete a sentence. It can be brought back."""
    arranging.delete(access, item_id, body)


@api.get("/texts/<int:item_id>/deleted", Permission.MANAGE, key="sentences")
def list_deleted(access: Access, item_id: int) -> list[ItemName]:
    """The deleted sentences of a text."""
    return arranging.deleted_from(access, item_id)


@api.post("/items/<int:item_id>/undelete", Permission.MANAGE)
def undelete(access: Access, item_id: int, body: Stamped) -> None:
    """Bring a deleted sentence back."""
    arranging.undelete(access, item_id, body)


@api.post("/items/<int:item_id>/split", Permission.ANNOTATE, key="items")
def split(access: Access, item_id: int, body: boundaries.Splitting) -> list[int]:
    """Split a sentence as it is stored."""
    return boundaries.split(access, item_id, body)


@api.post("/items/<int:item_id>/join", Permission.ANNOTATE, key="items")
def join(access: Access, item_id: int, body: boundaries.JoiningNext) -> list[int]:
    """Join a sentence with the next one of its text, as they are stored."""
    return boundaries.join(access, item_id, body)


@api.get("/documents/<int:document_id>/segments", Permission.VIEW)
def list_segments(access: Access, document_id: int) -> transcribing.Segments:
    """The first of the empty segments of an ELAN file that are left to transcribe."""
    return transcribing.listed(access, document_id)


@api.post("/documents/<int:document_id>/segments", Permission.ANNOTATE, key="item")
def transcribe(access: Access, document_id: int, body: transcribing.Transcription) -> int:
    """Make a sentence of an empty segment."""
    return transcribing.transcribe(access, document_id, body)


@api.get("/documents/<int:document_id>/texts", Permission.MANAGE, key="texts")
def list_values(access: Access, document_id: int) -> list[metadata.TextValuesOut]:
    """A document's texts, with their values on the tiers of the text."""
    return metadata.listed(access, document_id)


@api.post("/documents/<int:document_id>/texts", Permission.MANAGE)
def save_values(access: Access, document_id: int, body: TextValues) -> ChangeOut:
    """Have all sentences of a text given other values. That is a change, and can be undone."""
    return history.get(access, metadata.save_alike(access, document_id, body.text, body.values).id)
