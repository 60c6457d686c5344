"""The ExampleTable of CLDF. See https://cldf.clld.org."""

from treegloss.formats.base import GLOSSES, Format
from treegloss.formats.glosses.cldf.reading import read
from treegloss.formats.glosses.cldf.revising import revise
from treegloss.formats.glosses.cldf.terms import FAMILY
from treegloss.formats.glosses.cldf.writing import write
from treegloss.formats.io import sheets
from treegloss.formats.io.csvw import is_metadata
from treegloss.formats.io.source import Source

_TELLING = {"primarytext", "languageid", "analyzedword"}


def recognises(source: Source) -> bool:
    if is_metadata(source):
        return True
    table = sheets.find_table(source, _TELLING.__contains__) if "primary" in source.head.lower() else None
    return bool(table and table.score > 1 and "primarytext" in map(sheets.key, table.names))


FORMAT = Format(
    "cldf",
    "CLDF",
    (".zip", ".cldf"),
    recognises,
    read,
    write,
    GLOSSES,
    binary=True,
    owns_folder=True,
    family=FAMILY,
    revise=revise,
)
