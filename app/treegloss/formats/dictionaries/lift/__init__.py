"""SIL's Lexicon Interchange Format, in the version that FLEx reads. See github.com/sillsdev/lift-standard."""

from treegloss.formats.base import DICTIONARIES, Format
from treegloss.formats.dictionaries.lift.reading import NAME, read
from treegloss.formats.dictionaries.lift.writing import write
from treegloss.formats.io.markup import root_name

FORMAT = Format(NAME, "LIFT", (".lift",), lambda source: root_name(source) == NAME, read, write, DICTIONARIES)
