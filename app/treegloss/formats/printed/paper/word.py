"""A publication as a Word document.

python-docx makes the package and its styles. It would hold a whole corpus in memory, so the body is streamed
into that package. A table cannot wrap, so an example's words are dealt into rows as wide as the page.
A text box for each word could, but LibreOffice then takes half a minute to set 1,500 words, not two seconds.
Ruby has only two lines, and a matrix of a formula is no text there.
"""

import io
import re
from collections.abc import Iterator, Sequence
from itertools import accumulate, count, pairwise
from math import ceil
from tempfile import TemporaryFile
from zipfile import ZIP_DEFLATED, ZipFile

from more_itertools import constrained_batches, mark_ends

from treegloss.formats.base import TREES
from treegloss.formats.io.packs import CHUNK
from treegloss.formats.io.scripts import printable, runs_rtl
from treegloss.formats.printed.interlinear import Row
from treegloss.formats.printed.paper.blocks import Block, Columns, Example, Paragraph
from treegloss.formats.printed.paper.outline import blocks, column_width
from treegloss.formats.printed.paper.word_styles import (
    LANDSCAPE,
    NUMBER_WIDTH,
    PORTRAIT,
    SIZE,
    Page,
    empty_document,
    font_table,
)
from treegloss.formats.printed.paper.word_text import TAB, paragraph, runs, spans, twips
from treegloss.formats.printed.paper.word_trees import tree
from treegloss.formats.printed.publication import Publication, printed

_BODY, _FONTS = "word/document.xml", "word/fontTable.xml"
_COLUMNS = 60
"""A cell spans some of so many equal columns. Word allows a table no more than 63."""
_AFTER_EXAMPLE = '<w:spacing w:after="220"/>'
_TABLE = (
    '<w:tbl><w:tblPr>{direction}<w:tblW w:w="{width}" w:type="dxa"/><w:tblLayout w:type="fixed"/>'
    '<w:tblCellMar><w:left w:w="0" w:type="dxa"/><w:bottom w:w="110" w:type="dxa"/>'
    '<w:right w:w="0" w:type="dxa"/></w:tblCellMar></w:tblPr><w:tblGrid>{grid}</w:tblGrid>{rows}</w:tbl>'
)


class _Writer:
    def __init__(self, page: Page, section: str) -> None:
        self.page, self.shape_ids = page, count(1)
        self.section = re.sub("<w:cols[^>]*>", "{columns}", section).replace(
            "<w:pgSz", '<w:type w:val="continuous"/><w:pgSz'
        )

    def section_end(self, columns: int) -> str:
        return self.section.replace("{columns}", f'<w:cols w:num="{columns}" w:space="440"/>')

    def block(self, block: Block) -> Iterator[str]:
        if isinstance(block, Columns):
            yield paragraph("space", "", is_kept=True, more=self.section_end(1))
            yield from (xml for one in block.paragraphs for xml in self.block(one))
            yield paragraph("space", "", more=self.section_end(2))
        elif isinstance(block, Example):
            yield "".join(self._example(block))
        else:
            yield paragraph(block.style, spans(block.spans, block.is_rtl), block.is_rtl)

    def _example(self, example: Example) -> Iterator[str]:
        is_rtl, is_drawn = example.is_rtl, bool(example.rows or example.figures)
        number = runs(example.number, "plain", is_rtl)
        if example.above:
            is_followed = is_drawn or bool(example.below)
            content, more = (
                number + TAB + spans(example.above.spans, is_rtl),
                _AFTER_EXAMPLE * (not is_followed),
            )
            yield paragraph("text", content, is_rtl, is_followed, more=more)
        if example.rows:
            yield self._table(example, "" if example.above else number)
        for figure in example.figures:
            if figure.number:
                yield paragraph("space", "") + paragraph(
                    "number", runs(figure.number, "plain", is_rtl), is_rtl, True
                )
            yield tree(figure, is_rtl, self.page, self.shape_ids)
        for _, is_last, line in mark_ends(example.below):
            yield _below(line, is_rtl, is_last)
        if is_drawn and not example.below:  # Word would join a table to the next.
            yield paragraph("space", "")

    def _table(self, example: Example, number: str) -> str:
        """Each word is a cell, with a paragraph for each of its lines."""
        room = int(self.page.line - NUMBER_WIDTH)
        step = ceil(room / _COLUMNS)
        words = [
            (min(room, ceil((column_width(cells, example.rows) + 0.6) * SIZE / step) * step), cells)
            for cells in zip(*(row.cells for row in example.rows), strict=True)
        ]
        lines = list(constrained_batches(words, room, get_len=lambda word: word[0]))
        edges = [[0, *accumulate((width for width, _ in line), initial=NUMBER_WIDTH)] for line in lines]
        for own in edges:
            own[-1] = NUMBER_WIDTH + room
        grid = {edge: at for at, edge in enumerate(sorted({edge for own in edges for edge in own}))}
        rows = []
        for is_first, is_last, (line, own) in mark_ends(zip(lines, edges, strict=True)):
            is_kept = is_last and bool(example.below)
            contents = [paragraph("number", number * is_first, example.is_rtl, is_kept)]
            contents += [_word(cells, example.rows, example.is_rtl, is_kept) for _, cells in line]
            cells = (
                f'<w:tc><w:tcPr><w:tcW w:w="{twips(end - start)}" w:type="dxa"/>'
                f'<w:gridSpan w:val="{grid[end] - grid[start]}"/></w:tcPr>{content}</w:tc>'
                for (start, end), content in zip(pairwise(own), contents, strict=True)
            )
            is_whole = "<w:trPr><w:cantSplit/></w:trPr>" * (line[0][0] < room)
            rows.append(f"<w:tr>{is_whole}{''.join(cells)}</w:tr>")
        return _TABLE.format(
            direction="<w:bidiVisual/>" * example.is_rtl,
            width=twips(NUMBER_WIDTH + room),
            grid="".join(f'<w:gridCol w:w="{twips(end - start)}"/>' for start, end in pairwise(grid)),
            rows="".join(rows),
        )


def _word(cells: Sequence[str], rows: Sequence[Row], is_rtl: bool, is_kept: bool) -> str:
    found = []
    for text, row in zip(cells, rows, strict=True):
        own = runs_rtl(text, is_rtl)
        more = '<w:jc w:val="right"/>' * (own != is_rtl)
        found.append(paragraph(row.style, runs(text, row.style, own), own, is_kept, more=more))
    return "".join(found)


def _below(line: Paragraph, is_rtl: bool, is_last: bool) -> str:
    """A line runs its own way, but stands on the example's side. To Word, “right” is where a line ends."""
    more = _AFTER_EXAMPLE * is_last
    if line.is_rtl != is_rtl:
        more += f'<w:ind w:left="0" w:right="{twips(NUMBER_WIDTH)}"/><w:jc w:val="right"/>'
    return paragraph(line.style, spans(line.spans, line.is_rtl), line.is_rtl, more=more)


def _body(publication: Publication, page: Page, empty: str) -> Iterator[str]:
    start, section, end = re.split("(?s)(<w:sectPr.*</w:sectPr>)", empty)
    writer = _Writer(page, section)
    yield start
    for block in blocks(publication):
        yield from writer.block(block)
    yield paragraph("space", "") + writer.section_end(1) + end


def write(publication: Publication) -> Iterator[bytes]:
    page = LANDSCAPE if publication.kind == TREES else PORTRAIT
    empty = ZipFile(io.BytesIO(empty_document(printable(publication.title), page)))
    with TemporaryFile() as file:
        with ZipFile(file, "w", ZIP_DEFLATED) as package:
            for name in empty.namelist():
                part = empty.read(name)
                with package.open(name, "w") as written:
                    if name == _BODY:
                        written.writelines(xml.encode() for xml in _body(publication, page, part.decode()))
                    else:
                        written.write(font_table(part) if name == _FONTS else part)
        file.seek(0)
        yield from iter(lambda: file.read(CHUNK), b"")


FORMATS = printed("docx", "Word", (".docx",), write, binary=True)
