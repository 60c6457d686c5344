"""A project's tiers: their declarations, their use, and changes to their values."""

from typing import Annotated

from pydantic import Field

from treegloss.server.changes import history
from treegloss.server.changes.history import ChangeOut
from treegloss.server.changes.proposals import PreviewOut
from treegloss.server.platform import Access, Cache, Permission
from treegloss.server.platform.answers import Answer, Keyed
from treegloss.server.platform.events import LongText
from treegloss.server.platform.web import Api, Body
from treegloss.server.projects import tiers
from treegloss.server.tiers import changes, declarations, texts, usage
from treegloss.server.tiers.declarations import AlteredTier, NewTier, Text, TierId
from treegloss.tiers.declaration import MAX_TIERS, Tier

api = Api("tiers")

ByName = Annotated[dict[Text, LongText], Field(max_length=MAX_TIERS)]


class DeclaredTiers(Answer):
    tiers: list[Keyed[Tier]]


class DeclaredTier(Answer):
    id: TierId
    tier: Keyed[Tier]


class TierOrder(Body):
    tiers: list[TierId] = Field(max_length=MAX_TIERS, description="The others keep their places")


class TierUsage(Answer):
    sentences: dict[str, int] = Field(description="How many have a value, by the tier's id")
    total: int = Field(description="Those that can be searched")
    unindexed: int = Field(description="Sentences that were left out, while the index is being made")


class TextValues(Body):
    text: ByName = Field(
        default={}, description="The values that it has now. Without any, the whole document"
    )
    values: ByName = Field(description="The new ones, by the tiers' names. An empty one is cleared")


@api.get("/tiers", Permission.VIEW)
def list_tiers(access: Access) -> DeclaredTiers:
    """The project's tiers, in their order."""
    return DeclaredTiers(tiers=tiers.declared(access.project))


@api.post("/tiers", Permission.MANAGE)
def declare(access: Access, body: NewTier) -> DeclaredTier:
    """Declare a tier."""
    tier = declarations.declare(access, body)
    return DeclaredTier(id=tier.id, tier=tier)


@api.patch("/tiers", Permission.MANAGE)
def alter(access: Access, body: AlteredTier) -> DeclaredTier:
    """Alter the declaration of a tier. No sentence changes."""
    return DeclaredTier(id=body.tier, tier=declarations.alter(access, body))


@api.put("/tiers/order", Permission.MANAGE)
def reorder(access: Access, body: TierOrder) -> DeclaredTiers:
    """Put tiers in this order."""
    return DeclaredTiers(tiers=declarations.reorder(access, body.tiers))


@api.get("/tiers/usage", Permission.VIEW)
def count(access: Access, cache: Cache) -> TierUsage:
    """How many sentences have each tier."""
    return TierUsage.model_validate(usage.of_project(access, cache))


@api.post("/tiers/previews", Permission.MANAGE)
def preview(access: Access, cache: Cache, body: changes.TierEdit) -> PreviewOut:
    """Begin the preview of a change to a tier. The routes under /changes/previews show it and apply it."""
    return changes.preview(access, cache, body)


@api.get("/documents/<int:document_id>/texts", Permission.MANAGE, key="texts")
def list_texts(access: Access, document_id: int) -> list[texts.TextValuesOut]:
    """A document's texts, with their values on the tiers of the text."""
    return texts.listed(access, document_id)


@api.post("/documents/<int:document_id>/texts", Permission.MANAGE)
def save_text(access: Access, document_id: int, body: TextValues) -> ChangeOut:
    """Have all sentences of a text given other values. That is a change, and can be undone."""
    return history.get(access, texts.save(access, document_id, body.text, body.values).id)
