"""Toolbox and Shoebox dictionaries, in the markers of SIL's Multi-Dictionary Formatter."""

from treegloss.formats.base import DICTIONARIES, Format
from treegloss.formats.dictionaries.mdf.reading import NAME, read, record_marker
from treegloss.formats.dictionaries.mdf.writing import caution, write

FORMAT = Format(
    NAME, "MDF", (".sfm", ".mdf", ".db"), record_marker, read, write, DICTIONARIES, caution=caution
)
