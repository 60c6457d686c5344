"""TIGER-XML, in which a sentence is a graph of terminals and nonterminals."""

import re

from treegloss.formats.base import Format
from treegloss.formats.io import markup
from treegloss.formats.io.source import Source
from treegloss.formats.trees.tiger.reading import read
from treegloss.formats.trees.tiger.revising import join, revise
from treegloss.formats.trees.tiger.writing import FAMILY, write


def recognises(source: Source) -> bool:
    root = markup.root_name(source)
    marks = r"<(?:\w+:)?(?:graph|terminals|edgelabel)[\s>]|<feature\s|<subcorpus\s"
    # The head of a corpus may be of any length.
    return root in ("corpus", "subcorpus", "s", "body") and bool(re.search(marks, source.text))


FORMAT = Format(
    "tiger",
    "TIGER-XML",
    (".xml", ".tiger.xml", ".tiger", ".tigerxml", ".tig"),
    recognises,
    read,
    write,
    family=FAMILY,
    revise=revise,
    join=join,
)
