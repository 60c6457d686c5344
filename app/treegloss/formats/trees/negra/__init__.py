"""NEGRA export format, versions 3 and 4."""

import re
from functools import partial

from treegloss.formats.base import Format, never
from treegloss.formats.io.source import Source
from treegloss.formats.trees.negra.columns import FAMILY
from treegloss.formats.trees.negra.reading import read
from treegloss.formats.trees.negra.writing import caution, write
from treegloss.formats.verbatim.lines import Negra


def recognises(source: Source) -> object:
    head = source.head
    return re.search(r"^[ \t]*#(?:BOS\b|EOS\b|BOT\s|FORMAT\s+[0-9])", head, re.MULTILINE | re.IGNORECASE)


FORMAT = Format(
    "export",
    "NEGRA export",
    (".export", ".negra"),
    recognises,
    read,
    write,
    caution=caution,
    family=FAMILY,
    lossless=True,
    revise=Negra.revise,
    join=Negra.join,
)
VERSION_3 = FORMAT._replace(
    name="export3",
    title="NEGRA export 3, with no lemmas",
    recognises=never,
    write=partial(write, version=3),
    lossless=False,
)
