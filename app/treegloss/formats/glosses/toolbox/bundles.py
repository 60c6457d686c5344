"""From the interlinear lines of a record, which may wrap into several bundles, to its words."""

from collections.abc import Sequence
from itertools import accumulate
from typing import NamedTuple

from treegloss.formats.base import Warn
from treegloss.formats.glosses.interlinear import morphs
from treegloss.formats.glosses.interlinear.fields import Slot
from treegloss.formats.glosses.interlinear.lines import with_line, with_text
from treegloss.formats.glosses.interlinear.morphs import Cell
from treegloss.formats.glosses.toolbox.columns import MEASURES, Field, Measure, nearest, under
from treegloss.formats.glosses.toolbox.markers import OF_MORPHEMES, OF_WORDS, STYLE
from treegloss.glosses.notation import MISSING, parse, surface
from treegloss.glosses.sentence import LABEL_TIERS, Attributes, Sentence, Word

Bundle = dict[Slot, Field]
TEXT, MORPHEMES = Slot("text"), Slot("morphemes")
_NOTHING = Field(0, "", "")
_BY_COLUMNS = "A line has more or fewer items than the one above it. They were placed by their columns."


class _Column(NamedTuple):
    form: str
    cells: list[Cell]
    values: dict[Slot, str]


def bundles(fields: Sequence[tuple[Slot, Field]]) -> list[Bundle]:
    found: list[Bundle] = []
    for where, field in fields:
        if not found or where in found[-1]:
            found.append({})
        found[-1][where] = field
    return found


class Interlinear:
    """A reader of interlinear lines. ``measure`` is that of the file's columns, if it has any."""

    def __init__(self, measure: Measure | None, is_joined: bool, warn: Warn) -> None:
        self.measure, self.is_joined, self.warn = measure, is_joined, warn
        self.measures = sorted(MEASURES, key=lambda other: other != measure)

    def _under(self, above: Field, below: Field, overrun: bool = False) -> list[list[int]] | None:
        found = (under(above, below, measure, overrun) for measure in self.measures[: 1 if overrun else None])
        return next(filter(None, found), None)

    def _values(self, above: Field, below: Field, has_columns: bool, is_label: bool) -> list[str] | None:
        """What a line says of each cell of another, or None if that cannot be told."""
        count, items = len(above.items), below.items
        if not items:
            return [""] * count
        if count == 1:
            return [_together(items)]
        if count == len(items):
            placed = under(above, below, self.measure) if self.measure and below.is_padded else None
            return [_together([items[n] for n in column]) for column in placed] if placed else items
        placed = (self._under(above, below) or self._under(above, below, True)) if has_columns else None
        if not placed:
            words = _words(items)
            return words if len(words) == count else None
        if is_label and not all(placed):
            self.warn(below.place, _BY_COLUMNS)
        return [_together([items[n] for n in column]) for column in placed]

    def _divided(
        self, text: Field, cuts: Field, cells: list[Cell], is_whole: bool
    ) -> list[list[Cell]] | None:
        """The cells of each word."""
        count = len(text.items)
        if count == 1 or not cells:
            return [cells, *[[]] * (count - 1)] if count else None if cells else []
        placed = self._under(text, cuts) if self.measure else None
        columns = [[cells[n] for n in column] for column in placed or ()]
        is_sure = (text.is_padded or cuts.is_padded) and not any(map(_is_torn, text.items[1:], columns[1:]))
        if not (placed and is_sure):
            options = morphs.grouped(cells), morphs.grouped(cells, bare=False), [[cell] for cell in cells]
            if groups := next(
                (groups for groups in options[: 2 + self.is_joined] if len(groups) == count), None
            ):
                return groups
        if placed:
            for form, before, column in zip(text.items[1:], columns, columns[1:], strict=False):
                while before and len(column) > 1 and _is_torn(form, column):
                    before.append(column.pop(0))
            return columns
        if not (self.measure and is_whole and text.is_padded):
            return None
        groups = morphs.grouped(cells)
        firsts = accumulate(map(len, groups[:-1]), initial=0)
        if not (numbers := nearest(text, cuts, firsts, self.measure)):
            return None
        self.warn(cuts.place, _BY_COLUMNS)
        found = dict(zip(numbers, groups, strict=True))
        return [found.get(n, []) for n in range(count)]

    def _word(self, column: _Column) -> Word:
        form, cells, values = column
        extra = _kept(values, "word-tier")
        whole = [values.get(Slot(role), "") for role in ("word-gloss", "word-pos")]
        whole = ["" if value == MISSING else value for value in whole]
        if (
            morphs.is_bare_punctuation(form, cells)
            and not any(cell.extra for cell in cells)
            and len(cells) < 2
        ):
            word = morphs.punctuation(form, cells[0] if cells else Cell(""))
            word = word._replace(gloss=whole[0], pos=whole[1] or word.pos)
        elif len(cells) == 1 and (self.is_joined or not cells[0].form):
            word = morphs.joined(form, cells[0])
            extra += cells[0].extra
            if whole[0] and any(m.gloss for m in word.morphemes):
                extra = ((morphs.WORD_GLOSS, whole.pop(0)), *extra)
            word = word._replace(gloss=word.gloss or "".join(whole[:-1]), pos=word.pos or whole[-1])
        else:
            word = morphs.built(form, cells, STYLE, *whole)
            extra += (("_echoes", ""),) * (not cells)
        return word._replace(extra=word.extra + extra)

    def sentence(self, found: list[Bundle]) -> Sentence:
        """The bundles' sentence. A line that fits no other is kept whole, as ``unaligned`` or a tier."""
        rows = list(dict.fromkeys(where for bundle in found for where in bundle))
        lines = {row: " ".join(item for b in found for item in b.get(row, _NOTHING).items) for row in rows}
        padded = {row for row in rows if any(b.get(row, _NOTHING).is_padded for b in found)}
        parent = MORPHEMES if lines.get(MORPHEMES) else TEXT
        placed: dict[Slot, list[list[str]]] = {}
        for row in rows:
            if row.role in OF_MORPHEMES or row.role in OF_WORDS:
                above = parent if row.role in OF_MORPHEMES else TEXT
                has_columns = row in padded or row.role not in LABEL_TIERS
                values = [
                    self._values(
                        b.get(above, _NOTHING), b.get(row, _NOTHING), has_columns, row.role in LABEL_TIERS
                    )
                    for b in found
                ]
                if None not in values:
                    placed[row] = values  # type: ignore[assignment]

        columns: list[_Column] | None = []
        everything: list[Cell] = []
        is_whole = all(TEXT in bundle for bundle in found)
        for n, bundle in enumerate(found):
            text, cuts = bundle.get(TEXT, _NOTHING), bundle.get(parent, _NOTHING)
            own = {row: values[n] for row, values in placed.items()}
            cells = []
            for k, item in enumerate(cuts.items):
                given = {row: values[k] for row, values in own.items() if row.role in OF_MORPHEMES}
                labels = (given.get(Slot(tier), "") for tier in LABEL_TIERS)
                cells.append(Cell(item * (parent != TEXT), *labels, _kept(given, "morpheme-tier")))  # type: ignore[call-arg,arg-type]
            everything += cells
            groups = (
                [[cell] for cell in cells] if parent == TEXT else self._divided(text, cuts, cells, is_whole)
            )
            if groups is None or columns is None:
                columns = None
                continue
            for k, (form, group) in enumerate(zip(text.items, groups, strict=True)):
                columns.append(_Column(form, group, {r: v[k] for r, v in own.items() if r.role in OF_WORDS}))
        if columns is None:
            columns = _counted(lines.get(TEXT, "").split(), everything)
            placed = {row: values for row, values in placed.items() if row.role not in OF_WORDS}

        sentence = with_text(Sentence(tuple(map(self._word, columns))), lines.get(TEXT, ""))
        tiers = []
        for row in (row for row in rows if row not in (*placed, TEXT, MORPHEMES) and lines[row]):
            if row.role in LABEL_TIERS:
                sentence = with_line(sentence, row.role, lines[row])
            else:
                tiers.append((next(b[row].marker for b in found if row in b), lines[row]))
        return sentence._replace(tiers=tuple(tiers))


def _is_torn(form: str, cells: list[Cell]) -> bool:
    """Whether the cells under a word open with a suffix of the word before, which stands there by chance."""
    mark, body, after = morphs.edges(cells[0].form) if cells else ("", "", "")
    return mark == "-" and not after and not form.lstrip("-").lower().startswith(body.lower())


def _words(items: list[str]) -> list[str]:
    """The items, with each affix joined to its host."""
    groups = morphs.grouped([Cell(item) for item in items], bare=False)
    return ["".join(cell.form for cell in group) for group in groups]


def _together(items: list[str]) -> str:
    """The items of one column. An affix joins its host, and any others are a label of several words."""
    return " ".join(_words(items))


def _counted(forms: list[str], cells: list[Cell]) -> list[_Column]:
    """The words that the marks of the morphemes make, with the text's forms if they are as many."""
    groups = morphs.grouped(cells)
    if len(groups) != len(forms):
        cuts = ("".join(cell.form for cell in group) for group in groups)
        forms = [surface(parse(cut)) or cut for cut in cuts]
    return [_Column(form, group, {}) for form, group in zip(forms, groups, strict=True)]


def _kept(values: dict[Slot, str], role: str) -> Attributes:
    return tuple((where.key, value) for where, value in values.items() if where.role == role and value)
