"""The routes and jobs of the lexicon."""

from treegloss.server.platform.features import Kind, Page, register

register(
    __name__,
    jobs={"reanalysis": Kind("reanalyses:run")},
    menu=[Page("Lexicon", 1, "Lexicon", "lexicon.index", ("lexicon.list_abbreviations",), "glosses")],
)
