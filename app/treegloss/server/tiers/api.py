"""A project's tiers."""

from treegloss.server.platform import Access, Permission
from treegloss.server.platform.answers import Answer, Keyed
from treegloss.server.platform.web import Api
from treegloss.server.projects import tiers
from treegloss.tiers.declaration import Tier

api = Api("tiers")


class DeclaredTiers(Answer):
    tiers: list[Keyed[Tier]]


@api.get("/tiers", Permission.VIEW)
def list_tiers(access: Access) -> DeclaredTiers:
    """The project's tiers, in their order."""
    return DeclaredTiers(tiers=tiers.declared(access.project))
