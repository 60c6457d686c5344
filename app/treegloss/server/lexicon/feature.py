"""The routes and jobs of the lexicon."""

from treegloss.server.changes.feature import add_kind
from treegloss.server.changes.interface import Link
from treegloss.server.platform.features import Page, register

register(
    __name__,
    menu=[Page("Lexicon", 1, "Lexicon", "lexicon.index", ("lexicon.list_abbreviations",), "glosses")],
)
add_kind(
    "reanalysis", f"{__package__}.reanalyses:Reanalyse", Link("Reanalyse", "lexicon.reanalyse"), "glosses"
)
