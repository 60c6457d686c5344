"""Runs and paragraphs in WordprocessingML."""

from collections.abc import Iterator
from functools import lru_cache
from html import escape

from treegloss.formats.io.scripts import by_direction, printable, runs_rtl
from treegloss.formats.printed.interlinear import small_capitals
from treegloss.formats.printed.paper.blocks import Span
from treegloss.formats.printed.paper.word_styles import CHARACTERS, PARAGRAPHS

TAB = "<w:r><w:tab/></w:r>"
_MARKS = {False: "\u200e", True: "\u200f"}
"""Invisible letters of each direction."""


def twips(points: float) -> int:
    return round(20 * points)


def run(text: str, style: str = "", is_rtl: bool = False, more: str = "") -> str:
    named = f'<w:rStyle w:val="{CHARACTERS[style].id}"/>' if style in CHARACTERS else ""
    settings = named + more + "<w:rtl/>" * is_rtl
    settings = settings and f"<w:rPr>{settings}</w:rPr>"
    return f'<w:r>{settings}<w:t xml:space="preserve">{escape(text, False)}</w:t></w:r>'


def _styled(text: str, style: str, is_rtl: bool) -> Iterator[tuple[str, str]]:
    """Word makes small capitals of lower case only. Scripts that run right to left have no italics."""
    if style != "gloss":
        yield text, "upright" if is_rtl and style == "form" else style
        return
    for piece, is_label in small_capitals(text):
        yield (piece.lower(), "label") if is_label and piece.lower().upper() == piece else (piece, "")


@lru_cache(maxsize=2**14)
def runs(text: str, style: str, is_rtl: bool, more: str = "") -> str:
    """A text for surroundings that run in this direction. ``more`` is further formatting."""
    text = printable(text)
    own = runs_rtl(text, is_rtl)
    found = "".join(
        run(piece, name, way, more)
        for stretch, way in by_direction(text, own)
        for piece, name in _styled(stretch, style, way)
    )
    if own == is_rtl:
        return found
    # The marks keep the punctuation at its ends with it, and what follows apart from it.
    inner = run(_MARKS[own], "", own, more)
    return inner + found + inner + run(_MARKS[is_rtl], "", is_rtl, more)


def spans(some: list[Span], is_rtl: bool) -> str:
    return "".join(runs(text, style, is_rtl) for text, style in some)


def paragraph(
    style: str, content: str, is_rtl: bool = False, is_kept: bool = False, tabs: str = "", more: str = ""
) -> str:
    """One that ``is_kept`` stays on the page of the next. ``more`` is its spacing, indent and alignment."""
    settings = "<w:keepNext/>" * is_kept + tabs + "<w:bidi/>" * is_rtl + more
    return f'<w:p><w:pPr><w:pStyle w:val="{PARAGRAPHS[style].id}"/>{settings}</w:pPr>{content}</w:p>'
