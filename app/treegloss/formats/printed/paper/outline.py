"""A publication as the blocks of a document: its title, texts, dictionary and abbreviations."""

from collections.abc import Iterator, Sequence
from functools import cache, lru_cache

from treegloss.formats.base import DICTIONARIES, TREES
from treegloss.formats.printed.drawing import EM, EMPTY, Arc, Drawing, arcs_of, draw, text_width
from treegloss.formats.printed.interlinear import (
    GUESSED_WHOLE,
    Interlinear,
    Row,
    interlinear,
    quoted,
    small_capitals,
    under_tree,
)
from treegloss.formats.printed.paper.blocks import Block, Columns, Example, Figure, Paragraph, Span, named
from treegloss.formats.printed.paper.entries import dictionary
from treegloss.formats.printed.paper.splitting import split
from treegloss.formats.printed.publication import Publication, Text
from treegloss.formats.trees.brackets.textview import to_text
from treegloss.trees.tree import Tree

WIDEST = 88
"""The most ems in a figure. So many fit across a page in landscape, at 8 points."""
_SMALL, _ILLEGIBLE = 1.15, 3
"""By how much dependencies may shrink beyond that, and phrases, which are harder to read undrawn."""
_ONLY_IF_ASKED = ("lemma", "features")


def blocks(publication: Publication) -> Iterator[Block]:
    yield Paragraph("title", [Span(publication.title)])
    for at, text in enumerate(publication.texts()):
        if at or text.title != publication.title:
            yield Paragraph("heading", [Span(text.title)])
        yield from (Paragraph("field", named(*field)) for field in text.fields)
        yield from _examples(text, publication)
    if publication.entries:
        if publication.kind != DICTIONARIES:
            yield Paragraph("heading", [Span("Dictionary")])
        yield Columns(dictionary(publication.articles))
    if explained := [pair for pair in publication.abbreviations if pair[1]]:
        yield Paragraph("heading", [Span("Abbreviations")])
        yield Columns(
            Paragraph("entry", [Span(one, "gloss"), Span(f" – {meaning}")]) for one, meaning in explained
        )


def leaf_cells(figure: Figure) -> dict[str, list[str]]:
    """What stands under each leaf, by its ref."""
    columns = zip(*(row.cells for row in figure.rows), strict=True)
    cells = {f"t{at}": list(column) for at, column in enumerate(columns)}
    return cells | {f"g{gap.id}": [gap.form or EMPTY] for gap in figure.tree.gaps}


def column_width(cells: Sequence[str], rows: Sequence[Row]) -> float:
    """In ems. Small capitals are narrower than the capitals that they stand for."""
    return max(_width(text, row.style) for text, row in zip(cells, rows, strict=False))


@lru_cache(maxsize=2**14)
def _width(text: str, style: str) -> float:
    pieces = small_capitals(text) if style == "gloss" else [(text, False)]
    return sum(text_width(piece) * (0.8 if is_label else 1) for piece, is_label in pieces)


def drawn(figure: Figure, is_rtl: bool = False) -> Drawing:
    widths = {ref: EM * column_width(cells, figure.rows) for ref, cells in leaf_cells(figure).items()}
    return draw(figure.tree, widths, is_rtl)


def _examples(text: Text, publication: Publication) -> Iterator[Example]:
    """A speaker is named where another begins."""
    speaker = ""
    for number, sentence in text.sentences:
        if publication.kind == TREES:
            lines = under_tree(sentence, publication.tiers)
            rows, figures = _tree(sentence, number, lines, publication)
        else:
            lines = interlinear(sentence, publication.tiers)
            rows, figures = lines.rows, []
        line = "" if rows and lines.text == " ".join(rows[0].cells) else lines.text
        if len(rows) == 1 and (publication.kind == TREES or not line):
            line, rows = line or " ".join(rows[0].cells), []
        above = [Span(f"{lines.speaker}:", "name"), Span(" ")] * (lines.speaker not in ("", speaker))
        above += [Span(line, "form")] * bool(line)
        below = list(_below(lines))
        if publication.kind == TREES and sentence.nodes and not figures:
            name = "Too large to draw" + ", and without its secondary edges" * bool(sentence.secondary)
            below.append(Paragraph("tier", named(name, " ".join(to_text(sentence).split()))))
        if publication.kind == TREES and sentence.id not in ("", str(number)):
            below.append(Paragraph("tier", [Span(f"ID: {sentence.id}", "name")]))
        head = Paragraph("text", above) if above or not (rows and rows[0].cells) else None
        yield Example(f"({number})", lines.direction == "rtl", head, rows, figures, below)
        speaker = lines.speaker


def _below(lines: Interlinear) -> Iterator[Paragraph]:
    for line in lines.lines:
        if line.is_translation:
            yield Paragraph("translation", [Span(quoted(line.text))])
        else:
            yield Paragraph("tier", named(line.title, line.text))
    if lines.is_guessed:
        yield Paragraph("tier", [Span(GUESSED_WHOLE, "name")])


def _tree(
    tree: Tree, number: int, lines: Interlinear, publication: Publication
) -> tuple[list[Row], list[Figure]]:
    """A tree's figures, or rows if there is nothing to draw or no room for it."""

    def published(rows: Sequence[Row]) -> list[Row]:
        return [row for row in rows if row.key not in _ONLY_IF_ASKED or publication.is_asked(row.key)]

    def figure(name: str, part: Tree) -> Figure:
        return Figure(
            name, part, published((lines if part is tree else under_tree(part, publication.tiers)).rows)
        )

    @cache
    def measured(part: Tree) -> Drawing:
        return drawn(figure("", part._replace(secondary=())))

    def widths(part: Tree) -> list[float]:
        return [column.width / EM for column in measured(part).columns]

    def fits(part: Tree, shrunk: float) -> bool:
        return max(measured(part).width, 2 * measured(part).height) / EM <= shrunk * WIDEST

    arcs = {} if tree.nodes else {arc.word: arc for arc in arcs_of(tree)}
    if tree.nodes or tree.gaps or tree.secondary:
        pieces = split(tree, number, widths, WIDEST)
        if all(fits(part, _ILLEGIBLE) for _, part in pieces):
            return [], [figure(*one) for one in pieces]
    elif arcs and fits(tree, _SMALL):
        return [], [figure("", tree)]
    more = [[token.pos for token in tree.tokens]]
    if arcs:
        more.append([_dependency(arcs.get(at, Arc(at, at, ""))) for at in range(len(tree.tokens))])
    return [*published(lines.rows), *(Row("", "", "plain", cells) for cells in more if any(cells))], []


def _dependency(arc: Arc) -> str:
    """A word's number, and its relation with the number of its head, as in ``3 nsubj(4)``."""
    return f"{arc.word + 1} {arc.relation}" + f"({arc.head + 1})" * (arc.head != arc.word)
