"""The routes of tiers."""

from treegloss.server.platform.features import register

register(__name__, routes=("api",))
