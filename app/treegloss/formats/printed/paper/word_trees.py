"""A tree in Word: one shape for its branches, behind lines of text whose tab stops place the labels.

So labels and words can be searched and restyled, and a thousand trees do not make 100,000 text boxes.
"""

from collections.abc import Iterator, Sequence
from itertools import count
from math import floor, hypot
from typing import NamedTuple

from treegloss.formats.printed.drawing import EM, SIZES, Drawing, Label, Point, text_width
from treegloss.formats.printed.paper.blocks import Figure
from treegloss.formats.printed.paper.outline import drawn, leaf_cells
from treegloss.formats.printed.paper.word_styles import NUMBER_WIDTH, Page
from treegloss.formats.printed.paper.word_text import TAB, paragraph, runs, twips

SIZE = 10
"""That of the words of a tree that fits."""
_LABEL_LINE, _WORD_LINE, _TIP = 12, 22, 6
_ASCENT = 0.8
"""Where the baseline lies in a line of exact height."""
_EMU = 12_700
"""DrawingML's units in a point."""
_WHITE = '<w:shd w:val="clear" w:color="auto" w:fill="FFFFFF"/>'
_SHAPE = (
    '<w:r><w:drawing><wp:anchor distT="0" distB="0" distL="0" distR="0" simplePos="0" relativeHeight="{id}" '
    'behindDoc="1" locked="1" layoutInCell="1" allowOverlap="1"><wp:simplePos x="0" y="0"/>'
    '<wp:positionH relativeFrom="margin"><wp:posOffset>{left}</wp:posOffset></wp:positionH>'
    '<wp:positionV relativeFrom="paragraph"><wp:posOffset>0</wp:posOffset></wp:positionV>'
    '<wp:extent cx="{width}" cy="{height}"/><wp:wrapNone/><wp:docPr id="{id}" name="Branches {id}"/>'
    '<a:graphic xmlns:a="http://schemas.openxmlformats.org/drawingml/2006/main">'
    '<a:graphicData uri="http://schemas.microsoft.com/office/word/2010/wordprocessingShape">'
    "<wps:wsp><wps:cNvSpPr/><wps:spPr>"
    '<a:xfrm><a:off x="0" y="0"/><a:ext cx="{width}" cy="{height}"/></a:xfrm>'
    "<a:custGeom><a:pathLst>{path}</a:pathLst></a:custGeom><a:noFill/>"
    '<a:ln w="6350"><a:solidFill><a:srgbClr val="000000"/></a:solidFill><a:prstDash val="{dash}"/></a:ln>'
    "</wps:spPr><wps:bodyPr/></wps:wsp></a:graphicData></a:graphic></wp:anchor></w:drawing></w:r>"
)


class _Line(NamedTuple):
    baseline: float
    height: float
    placed: list[tuple[float, str]]
    """The middle of each text, and its runs."""


def tree(figure: Figure, is_rtl: bool, page: Page, ids: Iterator[int]) -> str:
    """The paragraphs of a figure, which shrinks to fit the page. ``ids`` numbers the document's shapes."""
    drawing = drawn(figure, is_rtl)
    height = drawing.height + _WORD_LINE * len(figure.rows)
    fitting = EM * min(page.line / drawing.width, 0.8 * (page.height - 2 * page.margin) / height)
    size = max(1.5, min(SIZE, floor(2 * fitting) / 2))
    scale = min(size, fitting) / EM
    spare = page.line - drawing.width * scale
    left = spare - min(spare, NUMBER_WIDTH) if is_rtl else min(spare, NUMBER_WIDTH)
    shapes = "".join(
        _SHAPE.format(
            id=next(ids),
            left=round(left * _EMU),
            width=round(drawing.width * scale * _EMU),
            height=round(height * scale * _EMU),
            path=f'<a:path w="{round(drawing.width)}" h="{round(height)}" fill="none">{path}</a:path>',
            dash=dash,
        )
        for path, dash in _paths(drawing, is_dashed=bool(figure.tree.nodes))
    )
    found, reached = [paragraph("tree", shapes, more=_spacing(0, 20))], 20
    for line in (*_labels(drawing.labels, size), *_words(figure, drawing, size)):
        before = max(0, twips((line.baseline - _ASCENT * line.height) * scale) - reached)
        own = max(14, twips(line.height * scale))
        reached += before + own
        placed = sorted(line.placed)
        stops = "".join(f'<w:tab w:val="center" w:pos="{twips(left + x * scale)}"/>' for x, _ in placed)
        content = "".join(TAB + text for _, text in placed)
        found.append(paragraph("tree", content, tabs=f"<w:tabs>{stops}</w:tabs>", more=_spacing(before, own)))
    return "".join(found)


def _spacing(before: int, line: int) -> str:
    return f'<w:spacing w:before="{before}" w:line="{line}" w:lineRule="exact"/>'


def _sized(points: float) -> str:
    halves = max(2, round(2 * points))
    return f'<w:sz w:val="{halves}"/><w:szCs w:val="{halves}"/>'


def _labels(labels: Sequence[Label], size: float) -> Iterator[_Line]:
    """Lines cannot overlap, so the label of an arrow moves to the nearest one that has room for it."""

    def half(label: Label) -> float:
        return text_width(label.text + label.index) * SIZES[label.kind] / 2

    lines: dict[float, list[Label]] = {}
    for label in sorted(labels, key=lambda label: label.kind == "link"):
        for shift in (sign * steps * _LABEL_LINE / 2 for steps in count() for sign in (-1, 1)):
            y = label.y + shift
            near = min(
                (one for one in lines if abs(one - y) < _LABEL_LINE), key=lambda one: abs(one - y), default=y
            )
            if all(abs(label.x - one.x) >= half(label) + half(one) for one in lines.get(near, ())):
                lines.setdefault(near, []).append(label)
                break
    for y, line in sorted(lines.items()):
        yield _Line(y, _LABEL_LINE, [(label.x, _label(label, size)) for label in line])


def _label(label: Label, size: float) -> str:
    more = _sized(size * SIZES[label.kind] / EM) + _WHITE * (label.kind == "link")
    style = "function" if label.kind in ("function", "link") else "node"
    return runs(label.text, style, False, more) + runs(label.index, "index", False, more)


def _words(figure: Figure, drawing: Drawing, size: float) -> Iterator[_Line]:
    cells = leaf_cells(figure)
    for at, row in enumerate(figure.rows):
        texts = ((column.x, "".join(cells[column.ref][at : at + 1])) for column in drawing.columns)
        if placed := [(x, runs(text, row.style, False, _sized(size))) for x, text in texts if text]:
            yield _Line(drawing.height + (at + _ASCENT) * _WORD_LINE, _WORD_LINE, placed)


def _stroke(command: str, start: Point, *points: Point) -> str:
    first, *rest = (f'<a:pt x="{round(x)}" y="{round(y)}"/>' for x, y in (start, *points))
    return f"<a:moveTo>{first}</a:moveTo><a:{command}>{''.join(rest)}</a:{command}>"


def _paths(drawing: Drawing, is_dashed: bool) -> list[tuple[str, str]]:
    """The solid lines, and the dashed ones if there are any."""
    solid = [_stroke("lnTo", *line) for line in drawing.lines]
    for _, _, (x0, y0), (x, y) in drawing.arrows:
        length = hypot(x - x0, y - y0) or 1
        dx, dy = _TIP * (x - x0) / length, _TIP * (y - y0) / length
        solid += [_stroke("lnTo", (x - dx + side * dy, y - dy - side * dx), (x, y)) for side in (-0.4, 0.4)]
    curves = "".join(_stroke("cubicBezTo", *curve) for curve in drawing.arrows)
    paths = (
        [("".join(solid), "solid"), (curves, "dash")] if is_dashed else [("".join(solid) + curves, "solid")]
    )
    return [path for path in paths if path[0]]
