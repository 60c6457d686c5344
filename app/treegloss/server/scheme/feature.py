"""The routes and jobs of a treebank's scheme."""

from treegloss.server.changes.feature import add_kind
from treegloss.server.changes.interface import Link
from treegloss.server.platform.features import Page, register

register(
    __name__,
    menu=[Page("Scheme", 1, "Scheme", "scheme.index", task="trees")],
)
add_kind("rename", f"{__package__}.renames:Rename", Link("Rename a label", "scheme.rename"), "trees")
