"""The routes of tiers, their kind of change, and how that follows an erasure."""

from functools import partial

from treegloss.server.activity import erasure
from treegloss.server.changes.feature import add_kind
from treegloss.server.changes.interface import Link
from treegloss.server.platform.features import Page, register
from treegloss.server.tiers import erasing

register(__name__, menu=[Page("Scheme", 3, "Tiers", "tiers.index")])
add_kind("tier", f"{__package__}.changes:TierChange", Link("Change a tier", "tiers.change"))
erasure.starting.subscribe(partial(erasing.forget, "tier"))
