"""A sentence as its template takes it: columns of cells, links from its morphemes, and its drawing."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from treegloss.formats.printed.drawing import EM, EMPTY, Drawing, draw, text_width
from treegloss.formats.printed.interlinear import Interlinear, Row
from treegloss.glosses.notation import MISSING, with_infixes
from treegloss.glosses.sentence import Morpheme
from treegloss.glosses.spelling import nfc
from treegloss.trees.parts import leaves, parts
from treegloss.trees.tree import Tree

FEATURES = "features"
"""The last row under a tree. It is long and seldom read, so it is off at first, and wraps in its column."""
_SMALLER = 0.875
"""The font size of the rows under the first."""


class Column(NamedTuple):
    cells: list[str]
    pieces: Sequence[tuple[str, str]] = ()
    """The first cell in pieces, each with the address of its entry or with nothing."""
    is_empty: bool = False
    """Whether it is an empty element."""


def _cells(shown: Interlinear, column: int) -> list[str]:
    return [
        "" if at and row.cells[column] == MISSING else row.cells[column] for at, row in enumerate(shown.rows)
    ]


def _spoken(morphemes: Sequence[Morpheme]) -> Iterator[tuple[str, int]]:
    """The stretches of a word in their order, each with the number of its morpheme."""
    number = 0
    for host, *infixes in with_infixes(morphemes):
        start = 0
        for later, infix in enumerate(infixes, number + 1):
            yield from ((host.form[start : infix.at], number), (infix.form, later))
            start = infix.at
        yield host.form[start:], number
        number += 1 + len(infixes)


def linked(cell: str, morphemes: Sequence[Morpheme], addresses: Sequence[str]) -> list[tuple[str, str]]:
    """A word's cell in pieces.

    >>> from treegloss.glosses.notation import parse
    >>> linked("s<um>ulat,", parse("s<um>ulat"), ["#1", "#2"])
    [('s', '#1'), ('<', ''), ('um', '#2'), ('>', ''), ('ulat', '#1'), (',', '')]
    """
    pieces, done, cell = [], 0, nfc(cell)
    for stretch, number in _spoken(morphemes) if addresses else ():
        if (start := cell.find(form := nfc(stretch), done)) >= 0:
            pieces += [(cell[done:start], ""), (form, addresses[number])]
            done = start + len(form)
    return [piece for piece in (*pieces, (cell[done:], "")) if piece[0]]


def glossed_columns(shown: Interlinear, pieces: Callable[[str, int], list[tuple[str, str]]]) -> list[Column]:
    """``pieces`` takes a first cell and the position of its word."""
    return [
        Column(_cells(shown, at), pieces(shown.rows[0].cells[at], word))
        for at, word in enumerate(shown.columns)
    ]


def tree_columns(tree: Tree, shown: Interlinear) -> tuple[list[Column], Drawing]:
    table, blank = parts(tree), [""] * (len(shown.rows) - 1)
    columns = {
        ref: Column(_cells(shown, int(ref[1:])))
        if ref[0] == "t"
        else Column([getattr(table[ref], "form", "") or EMPTY, *blank], is_empty=True)
        for ref in leaves(tree)
    }
    widths = {ref: _width(column, shown.rows) for ref, column in columns.items()}
    return list(columns.values()), draw(tree, widths, shown.direction == "rtl")


def _width(column: Column, rows: Sequence[Row]) -> float:
    further = (cell for cell, row in zip(column.cells[1:], rows[1:], strict=True) if row.key != FEATURES)
    return EM * max(text_width(column.cells[0]), _SMALLER * max(map(text_width, further), default=0))
