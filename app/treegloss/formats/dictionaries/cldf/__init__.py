"""The module Dictionary of CLDF: an EntryTable and a SenseTable. See https://cldf.clld.org."""

from treegloss.formats.base import DICTIONARIES, Format
from treegloss.formats.dictionaries.cldf.reading import NAME, has_examples, read, recognises
from treegloss.formats.dictionaries.cldf.writing import write

__all__ = ["FORMAT", "has_examples"]

FORMAT = Format(
    NAME, "CLDF dictionary", (".zip", ".cldf"), recognises, read, write, DICTIONARIES, binary=True
)
