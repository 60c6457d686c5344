"""Beginning a respelling."""

from treegloss.server.changes.proposals import PreviewOut
from treegloss.server.platform import Access, Cache, Permission
from treegloss.server.platform.web import Api
from treegloss.server.respelling import changes

api = Api("respelling")


@api.post("/respelling/previews", Permission.MANAGE)
def preview(access: Access, cache: Cache, body: changes.NewSpelling) -> PreviewOut:
    """Begin the preview of a respelling. The routes under /changes/previews show it and apply it."""
    return changes.preview(access, cache, body)
