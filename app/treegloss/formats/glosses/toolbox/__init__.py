"""Interlinear texts of SIL's Toolbox and Shoebox, with any markers."""

import re

from treegloss.formats.base import GLOSSES, Format
from treegloss.formats.glosses.toolbox.markers import NAME
from treegloss.formats.glosses.toolbox.reading import read
from treegloss.formats.glosses.toolbox.writing import write
from treegloss.formats.io.source import Source
from treegloss.formats.verbatim.splicing import after_heads
from treegloss.formats.verbatim.toolbox import Toolbox

_MARKER = re.compile(r"^[ \t]*+\\([A-Za-z_][\w-]*+)(?=\s|\Z)", re.MULTILINE)


def recognises(source: Source) -> bool:
    """Whether a file is Toolbox's. Marker lines have no header, ``\\ref``, columns or unknown markers."""
    found = [marker.lower() for marker in _MARKER.findall(source.head)]
    if {"_sh", "ref"} & set(found):
        return len(found) > 1 or "_sh" in found
    if {"t", "m", "l"} & set(found):
        return False
    if "tx" in found:
        return bool(re.search(r"^\\(?:tx|mb) .*\S  +\S", source.head, re.MULTILINE))
    return len(set(found)) > 1 and 2 * len(found) >= sum(map(bool, source.head.split("\n")))


FORMAT = Format(
    NAME,
    "Toolbox",
    (".tbt", ".sfm", ".sht", ".db"),
    recognises,
    read,
    write,
    GLOSSES,
    family=NAME,
    revise=Toolbox.revise,
    join=after_heads(r"(?:\\_.*\n+)*"),
)
