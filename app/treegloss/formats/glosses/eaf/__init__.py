"""ELAN's annotation format, EAF 2.x and 3.0. See https://www.mpi.nl/tools/elan/EAFv3.0.xsd."""

from treegloss.formats.base import GLOSSES, Format
from treegloss.formats.glosses.eaf.layout import NAME
from treegloss.formats.glosses.eaf.reading import read
from treegloss.formats.glosses.eaf.revising import revise
from treegloss.formats.glosses.eaf.writing import write
from treegloss.formats.io import markup
from treegloss.formats.io.source import Source


def recognises(source: Source) -> bool:
    return markup.root_name(source) == "ANNOTATION_DOCUMENT"


FORMAT = Format(NAME, "ELAN", (".eaf",), recognises, read, write, GLOSSES, family=NAME, revise=revise)
