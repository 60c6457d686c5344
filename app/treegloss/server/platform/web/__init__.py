"""What all routes share: the guard, forms, errors, the menu and the limits on requests."""

from treegloss.server.platform.web.forms import go_to
from treegloss.server.platform.web.guard import PUBLIC, SIGNED_IN
from treegloss.server.platform.web.routes import Api, Pages
from treegloss.server.platform.web.schemas import Body, Name, Paged

__all__ = ["PUBLIC", "SIGNED_IN", "Api", "Body", "Name", "Paged", "Pages", "go_to"]
