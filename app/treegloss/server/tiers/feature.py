"""The routes of tiers, and their kind of change."""

from treegloss.server.changes.feature import add_kind
from treegloss.server.changes.interface import Link
from treegloss.server.platform.features import Page, register

register(__name__, menu=[Page("Scheme", 3, "Tiers", "tiers.index")])
add_kind("tier", f"{__package__}.changes:TierChange", Link("Change a tier", "tiers.change"))
