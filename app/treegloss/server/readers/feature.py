"""The readers' routes, and their menu."""

from treegloss.server.platform.features import Page, register

register(
    __name__,
    menu=[
        Page("Texts", 1, "Texts", "readers.index"),
        Page("Search", 1, "Search", "readers.search"),
        Page("Lexicon", 1, "Lexicon", "readers.lexicon", task="glosses"),
    ],
)
