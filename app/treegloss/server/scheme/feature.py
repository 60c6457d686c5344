"""The routes and jobs of a project's scheme."""

from treegloss.server.changes.feature import add_kind
from treegloss.server.changes.interface import Link
from treegloss.server.platform.features import Page, register

register(
    __name__,
    routes=("api", "pages", "rules.api", "rules.pages"),
    menu=[
        Page("Scheme", 1, "Scheme", "scheme.index", task="trees"),
        Page("Scheme", 2, "Rules", "rules.index", ("rules.check",), "glosses"),
    ],
)
add_kind("rename", f"{__package__}.renames:Rename", Link("Rename a label", "scheme.rename"), "trees")
