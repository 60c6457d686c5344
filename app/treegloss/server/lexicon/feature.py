"""The routes and jobs of the lexicon, and how it follows the sentences and teaches the glosser."""

from sqlalchemy.orm import Session

from treegloss.glosses.dictionary import LexicalEntry
from treegloss.server.changes.feature import add_kind
from treegloss.server.changes.interface import Link
from treegloss.server.learning import updates
from treegloss.server.lexicon import entries, index
from treegloss.server.platform.features import Kind, Page, register

register(
    __name__,
    routes=("api", "pages", "entry.api", "entry.pages"),
    jobs={index.KIND: Kind("index:run", routine=True, turn="lexicon", title="Updating the lexicon")},
    menu=[Page("Lexicon", 1, "Lexicon", "lexicon.index", ("lexicon.list_abbreviations",), "glosses")],
)
add_kind(
    "reanalysis", f"{__package__}.reanalyses:Reanalyse", Link("Reanalyse", "lexicon.reanalyse"), "glosses"
)
add_kind(
    "entries",
    f"{__package__}.entry.regroupings:Regroup",
    Link("Edit the lexicon", "lexicon.index"),
    "glosses",
)
add_kind("homophones", f"{__package__}.entry.regroupings:Part")
add_kind(
    "dictionary", f"{__package__}.importing:Import", Link("Import a dictionary", "lexicon.files"), "glosses"
)
updates.few_changed.subscribe(index.follow)
updates.many_changed.subscribe(index.request)


@updates.prior.override
def _written(session: Session, project_id: int) -> list[LexicalEntry]:
    return list(entries.written(session, project_id).values())
