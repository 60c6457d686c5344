"""Alpino XML, as in the Alpino, Lassy and CGN treebanks."""

import re

from treegloss.formats.base import Format, never
from treegloss.formats.io import markup
from treegloss.formats.io.source import Source
from treegloss.formats.trees.alpino.reading import read
from treegloss.formats.trees.alpino.revising import join, revise
from treegloss.formats.trees.alpino.writing import caution, write, write_files


def recognises(source: Source) -> bool:
    return bool(markup.root_name(source) and re.search(r"<(?:\w+:)?alpino_ds[\s>]", source.head))


FORMAT = Format(
    "alpino",
    "Alpino XML",
    (".alpino.xml", ".xml", ".alpino"),
    recognises,
    read,
    write,
    caution=caution,
    revise=revise,
    join=join,
)
FILES_FORMAT = FORMAT._replace(
    name="alpino-files",
    title="Alpino XML, a file a sentence",
    extensions=(".zip",),
    recognises=never,
    write=write_files,
    binary=True,
)
