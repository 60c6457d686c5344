"""The routes of texts."""

from treegloss.server.platform.features import Page, register

register(__name__, menu=[Page("Texts", 1, "Texts", "texts.index")])
