"""A publication as a document for XeLaTeX. ``layout.tex`` defines its commands."""

from collections.abc import Iterator
from functools import lru_cache
from importlib.resources import files
from tempfile import TemporaryFile

from treegloss.formats.base import TREES
from treegloss.formats.io.latex import unjoined
from treegloss.formats.io.packs import CHUNK
from treegloss.formats.io.scripts import runs_rtl
from treegloss.formats.io.xetex import Typesetter, turned
from treegloss.formats.printed.drawing import text_width
from treegloss.formats.printed.interlinear import small_capitals
from treegloss.formats.printed.paper.blocks import Block, Columns, Example, Figure, Paragraph, Span
from treegloss.formats.printed.paper.outline import blocks, leaf_cells
from treegloss.formats.printed.publication import Publication, printed
from treegloss.formats.trees import forest

_LONG_CELL = 36
"""The ems in a line of an example. A longer cell is a paragraph."""
_TREES = r"""\usepackage{adjustbox}
\usepackage{forest}
% A tree shrinks to fit the page.
\newcommand{\treeindent}{\nobreak\hskip 1\numberwidth minus 1\numberwidth\relax}
\newenvironment{tree}{\nobreak\vskip 1ex\noindent\ifrtl\hspace*{\fill}\else\treeindent\fi
  \adjustbox{max size={\linewidth}{0.78\textheight}}\bgroup}{\egroup
  \ifrtl\treeindent\null\parfillskip=0pt\fi\par\vskip 0.5ex}
\newcommand{\treepart}[1]{\addpenalty{0}\addvspace{1ex}\ragged{0pt}{\LR{#1}}}
"""


class _Writer:
    def __init__(self) -> None:
        self.typesetter = Typesetter()
        self.text = lru_cache(2**14)(self.typesetter)
        self.longest_number = 0
        self.span = lru_cache(2**14)(self._span)

    def block(self, block: Block) -> Iterator[str]:
        if isinstance(block, Columns):
            yield "\\begin{multicols}{2}\\small\n"
            yield from (line for paragraph in block.paragraphs for line in self.block(paragraph))
            yield "\\end{multicols}\n"
        elif isinstance(block, Example):
            yield "\n".join(["", *self._example(block), ""])
        elif block.is_rtl:
            yield f"\\rtltrue{self._paragraph(block, True)}\\rtlfalse\n"
        else:
            yield f"{self._paragraph(block, False)}\n"

    def _span(self, span: Span, is_rtl: bool) -> str:
        if span.style == "gloss":
            own = runs_rtl(span.text, is_rtl)
            pieces = small_capitals(span.text)
            latex = (
                rf"\gram{{{self.text(one, own)}}}" if is_label else self.text(one, own)
                for one, is_label in pieces
            )
            return turned(unjoined("".join(latex)), own, is_rtl)
        text = self.text(span.text, is_rtl)
        return text if span.style == "plain" or not text else rf"\{span.style}{{{text}}}"

    def _paragraph(self, paragraph: Paragraph, is_rtl: bool) -> str:
        own = is_rtl if paragraph.style == "text" else paragraph.is_rtl
        spans = "".join(self.span(span, own) for span in paragraph.spans)
        return rf"\{paragraph.style}line{{{turned(spans, own, is_rtl)}}}"

    def _example(self, example: Example) -> Iterator[str]:
        is_rtl = example.is_rtl
        self.longest_number = max(self.longest_number, len(example.number))
        yield rf"\begin{{example}}{{{example.number}}}" + r"\rtltrue" * is_rtl
        if example.above:
            yield self._paragraph(example.above, is_rtl)
        if columns := list(zip(*(row.cells for row in example.rows), strict=True)):
            yield r"\words{%"
            for column in columns:
                spans = (Span(text, row.style) for text, row in zip(column, example.rows, strict=True))
                yield r"  \word{" + r" \\ ".join(self._cell(span, is_rtl) for span in spans) + "}"
            yield "}"
        for figure in example.figures:
            yield self._figure(figure, is_rtl)
        yield from (self._paragraph(paragraph, is_rtl) for paragraph in example.below)
        yield r"\end{example}"

    def _cell(self, span: Span, is_rtl: bool) -> str:
        latex = self.span(span, is_rtl)
        return rf"\longcell{{{latex}}}" if text_width(span.text) > _LONG_CELL else latex

    def _figure(self, figure: Figure, is_rtl: bool) -> str:
        cells = {
            ref: [
                self.span(Span(text, row.style), False)
                for text, row in zip(column, figure.rows, strict=False)
            ]
            for ref, column in leaf_cells(figure).items()
        }
        shown = forest.Shown(arcs=not figure.tree.nodes, has_bare_root=False)
        drawing = forest.environment(figure.tree, shown, self.text, cells, is_rtl)
        number = f"\\treepart{{{figure.number}}}\n" * bool(figure.number)
        return f"{number}\\begin{{tree}}%\n{drawing.rstrip()}%\n\\end{{tree}}"


def write(publication: Publication) -> Iterator[str]:
    """The preamble names the letters of the whole document, so the body waits in a file."""
    writer, has_trees = _Writer(), publication.kind == TREES
    with TemporaryFile("w+", encoding="utf-8") as body:
        for block in blocks(publication):
            body.writelines(writer.block(block))
        yield f"% !TEX program = xelatex\n\\documentclass[a4paper, {10 if has_trees else 11}pt]{{article}}\n"
        yield "\\usepackage{iftex} \\RequireXeTeX % On Overleaf, choose XeLaTeX as the compiler.\n"
        yield f"\\usepackage[{'landscape, margin=20mm' if has_trees else 'margin=25mm'}]{{geometry}}\n"
        yield writer.typesetter.preamble()
        yield files(__package__).joinpath("layout.tex").read_text("utf-8")
        yield (_TREES + forest.COMMANDS) * has_trees
        yield f"\\setlength{{\\numberwidth}}{{{0.6 * writer.longest_number + 0.6:.1f}em}}\n"
        yield "\\begin{document}\n"
        body.seek(0)
        yield from iter(lambda: body.read(CHUNK), "")
    yield "\\end{document}\n"


FORMATS = printed("latex", "LaTeX, for print", (".tex",), write)
