"""A project's tiers: their declarations, their use, and changes to their values."""

from pydantic import Field

from treegloss.server.changes.proposals import PreviewOut
from treegloss.server.platform import Access, Cache, Permission
from treegloss.server.platform.answers import Answer, Keyed
from treegloss.server.platform.web import Api, Body
from treegloss.server.projects import tiers
from treegloss.server.tiers import changes, declarations, usage
from treegloss.server.tiers.declarations import AlteredTier, NewTier, TierId
from treegloss.tiers.declaration import MAX_TIERS, Tier

api = Api("tiers")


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
