"""FLEx interlinear XML, as FlexInterlinear.xsd of SIL FieldWorks describes it."""

from treegloss.formats.base import GLOSSES, Format
from treegloss.formats.glosses.flextext.items import NAME
from treegloss.formats.glosses.flextext.reading import read
from treegloss.formats.glosses.flextext.revising import join, revise
from treegloss.formats.glosses.flextext.writing import write
from treegloss.formats.io import markup
from treegloss.formats.io.source import Source


def recognises(source: Source) -> bool:
    return markup.root_name(source) in ("document", "interlinear-text") and "interlinear-text" in source.head


FORMAT = Format(
    NAME,
    "FLEx interlinear",
    (".flextext",),
    recognises,
    read,
    write,
    GLOSSES,
    family=NAME,
    revise=revise,
    join=join,
)
PACKAGE = FORMAT._replace(
    name="flex", title="FLEx: texts and lexicon", extensions=(".zip",), revise=None, join=None
)
"""The download of a project that FLEx imports whole. ``package`` writes its files."""
