"""Xigt, which is written only as the file that it came as. See https://github.com/xigt/xigt."""

from treegloss.formats.base import GLOSSES, Format
from treegloss.formats.glosses.xigt.reading import read
from treegloss.formats.glosses.xigt.revising import revise
from treegloss.formats.io import markup
from treegloss.formats.io.source import Source
from treegloss.glosses.sentence import Sentence


def recognises(source: Source) -> bool:
    return markup.root_name(source) in ("xigt-corpus", "igt")


FORMAT = Format(
    "xigt", "Xigt", (".xigt.xml",), recognises, read, None, GLOSSES, prepare=Sentence.confirmed, revise=revise
)
