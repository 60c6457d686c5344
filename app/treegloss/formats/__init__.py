"""Reading and writing files. Each format has a module, and ``FORMATS`` is the table of them."""

from treegloss.formats.base import MAX_BYTES, Format, FormatError
from treegloss.formats.crossings import CROSSINGS
from treegloss.formats.headrules import read_head_rules
from treegloss.formats.losses import Loss
from treegloss.formats.reading import Reading, read_file
from treegloss.formats.table import FORMATS, format_for
from treegloss.formats.writing import Rendering, render

__all__ = [
    "CROSSINGS",
    "FORMATS",
    "MAX_BYTES",
    "Format",
    "FormatError",
    "Loss",
    "Reading",
    "Rendering",
    "format_for",
    "read_file",
    "read_head_rules",
    "render",
]
