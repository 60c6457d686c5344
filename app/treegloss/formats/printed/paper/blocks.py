"""What a document with pages consists of, whichever program sets it."""

from collections.abc import Iterable
from typing import Literal, NamedTuple

from treegloss.formats.io.latex import direction
from treegloss.formats.printed.interlinear import Row
from treegloss.trees.tree import Tree

SpanStyle = Literal["plain", "form", "gloss", "name", "headword", "homograph", "category", "sense"]
ParagraphStyle = Literal["title", "heading", "field", "text", "translation", "tier", "letter", "entry"]


class Span(NamedTuple):
    text: str
    style: SpanStyle = "plain"


class Paragraph(NamedTuple):
    style: ParagraphStyle
    spans: list[Span]

    @property
    def is_rtl(self) -> bool:
        """An entry runs as its explanations do, whatever the script of its forms."""
        said = (one.text for one in self.spans if self.style != "entry" or one.style in ("plain", "gloss"))
        return direction("".join(said)) == "rtl"


class Figure(NamedTuple):
    """A tree, or a part of one that is too wide for the page, with the rows under its words."""

    number: str
    """That of a part. The whole has none."""
    tree: Tree
    rows: list[Row]


class Example(NamedTuple):
    """A numbered sentence. It has rows or figures, or neither."""

    number: str
    is_rtl: bool
    above: Paragraph | None
    rows: list[Row]
    figures: list[Figure]
    below: list[Paragraph]


class Columns(NamedTuple):
    """Paragraphs in two columns."""

    paragraphs: Iterable[Paragraph]


Block = Paragraph | Example | Columns


def named(name: str, text: str) -> list[Span]:
    return [Span(f"{name}:", "name"), Span(" "), Span(text)]
