"""The routes of respelling, and its kind of change."""

from treegloss.server.changes.feature import add_kind
from treegloss.server.changes.interface import Link
from treegloss.server.platform.features import register

register(__name__)
add_kind("respelling", f"{__package__}.changes:Respell", Link("Respell", "respelling.respell"))
