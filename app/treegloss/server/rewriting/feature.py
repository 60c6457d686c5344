"""The routes of rewrite rules, and their kind of change."""

from treegloss.server.changes.feature import add_kind
from treegloss.server.changes.interface import Link
from treegloss.server.platform.features import register

register(__name__)
add_kind("rewrite", f"{__package__}.rewrites:Rewrite", Link("Rewrite by a rule", "rewriting.index"), "trees")
