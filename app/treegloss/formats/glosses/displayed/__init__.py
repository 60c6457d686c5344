"""Glossed examples as papers and handouts display them: in LaTeX, or as plain lines.

A reader finds each ``example.Example`` with the places of its cells, so that an edit changes those alone.
"""

from treegloss.formats.base import GLOSSES, Format
from treegloss.formats.glosses.displayed import latex, latex_writing, lines, lines_writing

LATEX_FORMAT = Format(
    "latex-examples",
    "Examples in LaTeX",
    (".tex",),
    latex.recognises,
    latex.read,
    latex_writing.write,
    GLOSSES,
    revise=latex_writing.revise,
    is_offered=False,
)
LINES_FORMAT = Format(
    "interlinear",
    "Interlinear lines",
    (".txt",),
    lines.recognises,
    lines.read,
    lines_writing.write,
    GLOSSES,
    revise=lines_writing.revise,
    is_offered=False,
    is_unmarked=True,
)
