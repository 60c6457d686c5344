"""One tree as an example in a paper: drawn by forest in LaTeX, and otherwise in brackets."""

from html import escape

from treegloss.formats.base import one_line
from treegloss.formats.citation import UNCITED, Citation
from treegloss.formats.glosses.examples import Example, framed, latex_text
from treegloss.formats.io.scripts import printable
from treegloss.formats.printed.interlinear import GUESSED_WHOLE
from treegloss.formats.printed.publication import is_guessed
from treegloss.formats.trees import forest
from treegloss.formats.trees.brackets.textview import to_text
from treegloss.trees.tree import Tree


def _escaped(text: str) -> str:
    """For somebody else's paper, which may lack the T1 encoding."""
    return latex_text(printable(text))


def example(tree: Tree, citation: Citation = UNCITED) -> Example:
    shown = forest.usual(tree)
    shown = shown._replace(captions=[*shown.captions, *[GUESSED_WHOLE] * is_guessed(tree)])
    lines = [
        one_line(line) for line in (" ".join(tree.words), " ".join(to_text(tree).split()), *shown.captions)
    ]
    drawing = [forest.COMMANDS + forest.environment(tree, shown, _escaped).rstrip()]
    html = [f'<p dir="auto" style="margin:0">{escape(line)}</p>' for line in lines]
    return framed(citation, drawing, drawing, html, lines, guesses=int(is_guessed(tree)))
