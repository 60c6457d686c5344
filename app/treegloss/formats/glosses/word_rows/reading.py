"""From the rows of a sentence to its words."""

from collections.abc import Sequence
from typing import NamedTuple
from unicodedata import normalize

from treegloss.formats.base import Located, Malformed
from treegloss.formats.glosses import gloss_columns
from treegloss.formats.glosses.gloss_columns import Column
from treegloss.formats.glosses.interlinear import morphs
from treegloss.formats.glosses.interlinear.fields import with_fields
from treegloss.formats.glosses.interlinear.lines import ROWS, aligned, with_text
from treegloss.formats.glosses.word_rows import columns as guessing
from treegloss.formats.glosses.word_rows.columns import POSITION, ROLES, Row
from treegloss.formats.io import sheets
from treegloss.formats.io.source import Field, Source
from treegloss.glosses.notation import surface
from treegloss.glosses.sentence import MAX_MORPHEMES, Attributes, Sentence, Word
from treegloss.glosses.spelling import folded

FAMILY = "word rows"
_UNITS = {"words": "A word", "morphemes": "A morpheme"}
_STYLE = morphs.Style(FAMILY)


class Layout(NamedTuple):
    columns: list[Column]
    has_morphemes: bool = False
    """Whether a row is a morpheme."""

    def cell(self, row: Row, role: str) -> str:
        return next(
            (cell for column, cell in zip(self.columns, row.cells, strict=True) if column.role == role), ""
        )

    def has(self, role: str) -> bool:
        return any(column.role == role for column in self.columns)

    def tiers(self, row: Row) -> Attributes:
        pairs = zip(self.columns, row.cells, strict=True)
        return tuple(
            (column.key or column.name, cell) for column, cell in pairs if column.role == "keep" and cell
        )

    def continues(self, word: Sequence[Row], row: Row) -> bool:
        """Whether a row is one more morpheme of a word."""
        form, cut = self.cell(row, "words"), self.cell(row, "morphemes")
        if self.has(POSITION):
            return self.cell(row, POSITION) in ("", self.cell(word[0], POSITION))
        if not self.has("words"):
            return bool(morphs.edges(cut)[0] or morphs.edges(self.cell(word[-1], "morphemes"))[2])
        cuts = [self.cell(one, "morphemes") for one in word]
        is_whole = _letters("".join(cuts)) == _letters(form) and not morphs.edges(cut)[0]
        is_same = len({normalize("NFC", one).casefold() for one in (form, self.cell(word[0], "words"))}) == 1
        return not form or (is_same and not is_whole and cut != cuts[0])

    def words(self, group: Sequence[Row]) -> list[list[Row]]:
        """The rows of each word."""
        found: list[list[Row]] = []
        for row in group:
            if not (self.cell(row, "words") or self.cell(row, "morphemes")):
                if self.cell(row, "gloss") or self.cell(row, "pos") or self.tiers(row):
                    raise Malformed(row.place, "The row has no word. Fill that in, or empty the row.")
            elif found and self.has_morphemes and self.continues(found[-1], row):
                found[-1].append(row)
                if len(found[-1]) > MAX_MORPHEMES:
                    raise Malformed(row.place, f"The word has over {MAX_MORPHEMES} morphemes. Split it up.")
            else:
                found.append([row])
        return found

    def _word(self, rows: Sequence[Row]) -> Word:
        form, cut, gloss, pos = (self.cell(rows[0], role) for role in ROWS)
        if not self.has_morphemes or not cut or (len(rows) == 1 and Word.plain(cut).punctuation):
            (word,) = aligned("", [form] * bool(form), [cut] * bool(cut), [gloss], [pos]).words
            return word._replace(extra=word.extra + self.tiers(rows[0]))
        texts = ([self.cell(row, role) for role in ROWS[1:]] for row in rows)
        cells = [morphs.Cell(m, g, p, self.tiers(row)) for (m, g, p), row in zip(texts, rows, strict=True)]
        word = morphs.built(form, cells, _STYLE)
        return word._replace(form=form or surface(word.morphemes) or cut)

    def sentence(self, group: Sequence[Row]) -> Sentence:
        values = []
        for n, column in enumerate(self.columns):
            said = list(dict.fromkeys(row.cells[n] for row in group if row.cells[n]))
            if column.role in ("start", "end"):
                said = said[-1:] if column.role == "end" else said[:1]
            if column.role not in (*ROWS, "keep"):
                values += [(column.slot, value) for value in said]
        text = next((value for where, value in values if where.role == "text"), "")
        sentence = with_text(Sentence(tuple(map(self._word, self.words(group)))), text)
        return with_fields(sentence, values, group[0].place)


def _letters(text: str) -> str:
    return "".join(filter(str.isalpha, folded(text)))


def _has_morphemes(layout: Layout, groups: Sequence[Sequence[Row]]) -> bool:
    pairs = ((group[n - 1], group[n]) for group in groups[:500] for n in range(1, len(group)))
    return layout.has("morphemes") and any(
        layout.continues([a], b) for a, b in pairs if layout.cell(b, "morphemes")
    )


def found(source: Source) -> tuple[sheets.Table, Layout, list[list[Row]]]:
    """The table, what its columns hold, and the rows of each sentence."""
    table = sheets.read_table(source, guessing.known)
    rows = list(guessing.with_gaps(table, table.rows(source.warn)))
    columns = guessing.guessed(table.names, rows)
    columns = guessing.with_tiers(columns, list(guessing.sentences(columns, rows)))
    chosen = source.map(Field(c.name, c.role, ROLES, table.samples(n)) for n, c in enumerate(columns))
    layout = Layout([column.with_role(chosen[column.name]) for column in columns])
    if not (layout.has("words") or layout.has("morphemes")):
        raise Malformed(table.place, "No column holds the words. Call one “word”, or give it that role.")
    if complaint := gloss_columns.twice(layout.columns):
        raise Malformed(table.place, complaint)
    groups = list(guessing.sentences(layout.columns, rows))
    unit = source.option("each row", "morphemes" if _has_morphemes(layout, groups) else "words", _UNITS)
    return table, layout._replace(has_morphemes=unit == "morphemes" and layout.has("morphemes")), groups


def read(source: Source) -> Located:
    _, layout, groups = found(source)
    return ((group[0].place, layout.sentence(group)) for group in groups)
