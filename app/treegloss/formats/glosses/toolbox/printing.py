"""From the words of a sentence to interlinear lines, padded into columns and wrapped."""

from collections.abc import Callable, Iterator

from treegloss.formats.base import one_line, unspaced
from treegloss.formats.glosses.interlinear import marking, morphs
from treegloss.formats.glosses.interlinear.fields import Slot, hidden, shown
from treegloss.formats.glosses.interlinear.morphs import Cell
from treegloss.formats.glosses.toolbox.bundles import MORPHEMES, TEXT
from treegloss.formats.glosses.toolbox.columns import WIDTHS
from treegloss.formats.glosses.toolbox.markers import ALIGNED, BREAKS, OF_MORPHEMES, STYLE, Markers
from treegloss.glosses.notation import MISSING
from treegloss.glosses.sentence import LABEL_TIERS, Attributes, Sentence, Word
from treegloss.tiers.cells import values_in

_WRAP = 80
_LABELS = tuple(map(Slot, LABEL_TIERS))

Column = dict[Slot, list[str]]
"""The cells that each line has for one word."""


def line(marker: str, text: str) -> str:
    return f"\\{marker} {text}".rstrip() + "\n"


def _spaced(text: str) -> str:
    return " ".join(one_line(text).split()) if text else ""


def _one_each(pairs: Attributes) -> list[tuple[str, str]]:
    """A cell has room for one text, so several values on a tier share it."""
    return [(name, " | ".join(values_in(pairs, name))) for name in dict(pairs)]


class Printer:
    def __init__(self, markers: Markers, is_joined: bool, width: str, wrap: int) -> None:
        self.markers, self.is_joined = markers, is_joined
        self.width: Callable[[str], int] = WIDTHS[width]
        self.wrap = max(wrap, _WRAP)

    def _column(self, word: Word) -> Column:
        gloss, pos, extra = morphs.whole_gloss(word), word.pos, morphs.further(word)
        if word.punctuation:
            cells = [morphs.punctuation_cell(word)]
            if pos and cells[0].form and Slot("word-pos") not in self.markers.by_slot:
                cells, pos = [cells[0]._replace(pos=pos)], ""
        elif self.is_joined:
            cell, is_implied = morphs.joined_cell(word)
            below = tuple(pair for pair in extra if Slot("morpheme-tier", pair[0]) in self.markers.by_slot)
            form = "" if is_implied and MORPHEMES not in self.markers.by_slot else cell.form or MISSING
            cells, extra = [cell._replace(form=form, extra=below)], tuple(p for p in extra if p not in below)
            gloss, pos = gloss * (gloss != cell.gloss), pos * any(m.pos for m in word.morphemes)
        else:
            was_blank = bool(self.markers.roles) and hidden(word.extra, "_echoes") == ""
            cells = marking.cells(word, STYLE) or [Cell("" if was_blank else MISSING)]
        found = {TEXT: [unspaced(word.form)], MORPHEMES: [unspaced(cell.form) for cell in cells]}
        for row in _LABELS:
            found[row] = [_spaced(getattr(cell, row.role)) for cell in cells]
        for n, cell in enumerate(cells):
            for name, value in _one_each(shown(cell.extra)):
                found.setdefault(Slot("morpheme-tier", name), [""] * len(cells))[n] = _spaced(value)
        whole = [(Slot("word-gloss"), gloss), (Slot("word-pos"), pos)]
        whole += [(Slot("word-tier", name), value) for name, value in _one_each(extra)]
        return found | {row: [_spaced(value)] for row, value in whole if value}

    def _needed(self, word: Word, column: Column) -> Iterator[Slot]:
        """The lines that a word needs. One that only repeats punctuation is none, unless the file had it."""
        is_repeated = word.punctuation and not hidden(word.extra, "_echoes")
        for row, cells in column.items():
            is_echo = is_repeated and row in (MORPHEMES, *_LABELS) and cells == column[TEXT]
            if not is_echo and any(cell not in ("", MISSING) for cell in cells):
                yield row
        if self.is_joined and word.gloss and any(column[MORPHEMES]):
            yield MORPHEMES

    def _columns(self, sentence: Sentence) -> tuple[list[Slot], list[Column]]:
        """The lines that have something to say, and the words' cells on them."""
        pairs = [(word, self._column(word)) for word in sentence.words]
        needed = {TEXT: None} | {row: None for pair in pairs for row in self._needed(*pair)}
        parent = MORPHEMES if MORPHEMES in needed else TEXT
        for word, column in (pair for pair in pairs if not pair[0].punctuation):
            if self.is_joined and not any(column[parent]):
                column[parent] = [morphs.joined_cell(word)[0].form or MISSING]
            for row in _LABELS:
                column[row] = [
                    c or MISSING * bool(a) for c, a in zip(column[row], column[parent], strict=True)
                ]
        known, usual = list(self.markers.roles), list(ALIGNED)

        def order(row: Slot) -> tuple[int, int]:
            marker = self.markers(row)
            return known.index(marker) if marker in known else len(known), usual.index(row.role)

        return sorted(needed, key=order), [column for _, column in pairs]

    def _padded(self, column: Column, rows: list[Slot], space: int) -> list[str]:
        """A word's part of each line, all of one width."""
        width = self.width
        parts = [column[r] for r in rows if (r == MORPHEMES or r.role in OF_MORPHEMES) and r in column]
        widths = [max(map(width, cells)) + space for cells in zip(*parts, strict=True)]
        texts = []
        for row in rows:
            *cells, last = column.get(row, [""])
            padded = (cell + " " * (room - width(cell)) for cell, room in zip(cells, widths, strict=False))
            texts.append("".join(padded) + last)
        total = max(map(width, texts)) + space
        return [text + " " * (total - width(text)) for text in texts]

    def printed(self, sentence: Sentence, is_free: bool) -> str:
        """The interlinear lines. With ``is_free``, the text line is as it came, whatever the morphemes."""
        rows, columns = self._columns(sentence)
        # A reader can tell a space in a cell, or an empty cell, only where the columns are plain to see.
        has_spaces = any(" " in cell for column in columns for cells in column.values() for cell in cells)
        has_holes = any("" in column[row] for column in columns for row in _LABELS if row in rows)
        may_wrap = len(rows) > 1 and not (is_free or sentence.unaligned)
        bundles: list[list[list[str]]] = [[]]
        used, breaks = 0, hidden(sentence.meta, BREAKS)
        for n, (word, column) in enumerate(zip(sentence.words, columns, strict=True)):
            part = self._padded(column, rows, 2 if has_spaces or has_holes else 1)
            is_full = not word.punctuation and used + self.width(part[0]) > self.wrap
            if may_wrap and used and (is_full if breaks is None else str(n) in breaks.split()):
                bundles.append([])
                used = 0
            bundles[-1].append(part)
            used += self.width(part[0])
        written = []
        for parts in bundles:
            texts = {row: "".join(part[n] for part in parts) for n, row in enumerate(rows)}
            texts |= {TEXT: _spaced(sentence.text)} if is_free else {}
            written.append("".join(line(self.markers(row), text) for row, text in texts.items()))
        kept = [(Slot(tier), text) for tier, text in sentence.unaligned if Slot(tier) not in rows]
        return "\n".join(written) + "".join(line(self.markers(r), _spaced(text)) for r, text in kept) + "\n"
