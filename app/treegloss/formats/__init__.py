"""Reading and writing files. Each format has a module, and ``table`` lists those of each kind."""

from treegloss.formats.base import GLOSSES, MAX_BYTES, TREES, Format, FormatError
from treegloss.formats.dictionaries.wordlist import read_word_list, write_word_list
from treegloss.formats.io.source import Field
from treegloss.formats.reading import Reading, read_file
from treegloss.formats.table import (
    DICTIONARY_FORMATS,
    FORMATS,
    GLOSS_FORMATS,
    PRINTED,
    format_for,
    offered,
    writable,
)
from treegloss.formats.trees.crossings import CROSSINGS
from treegloss.formats.trees.headrules import read_head_rules
from treegloss.formats.trees.losses import Loss
from treegloss.formats.writing import Output, Rendering, render

__all__ = [
    "CROSSINGS",
    "DICTIONARY_FORMATS",
    "FORMATS",
    "GLOSSES",
    "GLOSS_FORMATS",
    "MAX_BYTES",
    "PRINTED",
    "TREES",
    "Field",
    "Format",
    "FormatError",
    "Loss",
    "Output",
    "Reading",
    "Rendering",
    "format_for",
    "offered",
    "read_file",
    "read_head_rules",
    "read_word_list",
    "render",
    "writable",
    "write_word_list",
]
