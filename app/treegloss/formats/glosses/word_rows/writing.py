"""Writing a word a row. In a table that was read, only the cells change that an edit concerns."""

import re
from collections.abc import Collection, Iterator, Sequence
from functools import partial
from itertools import chain, zip_longest

from treegloss.formats.base import Header, spreadsheet_safe
from treegloss.formats.glosses.displayed.example import rows_of, slots
from treegloss.formats.glosses.gloss_columns import Column, title
from treegloss.formats.glosses.interlinear import morphs
from treegloss.formats.glosses.interlinear.fields import Slot, fields
from treegloss.formats.glosses.word_rows import reading
from treegloss.formats.glosses.word_rows.columns import POSITION, Row
from treegloss.formats.glosses.word_rows.reading import Layout
from treegloss.formats.io import sheets
from treegloss.formats.verbatim.cells import changed_table, differing
from treegloss.formats.verbatim.edition import Edition
from treegloss.formats.verbatim.patching import Patch, Patchable, patched
from treegloss.formats.verbatim.xml.workbooks import Row as SheetRow
from treegloss.glosses.sentence import INFIX, Sentence, Word

_Cells = dict[int, str]
"""The cells that a sentence decides, by their columns."""


def _of_morphemes(word: Word, has_marks: bool) -> list[dict[str, str]]:
    found = []
    for m in word.morphemes:
        mark = m.boundary * (has_marks or m.boundary != "-")
        form = f"<{m.form}>" if m.boundary == INFIX else mark + m.form
        found.append({"morphemes": form, "gloss": m.gloss, "pos": m.pos, **{f":{k}": v for k, v in m.extra}})
    if word.morphemes and word.gloss:
        found[0]["gloss"] = word.gloss
    return found


def _cells(layout: Layout, sentence: Sentence, has_marks: bool = True) -> list[list[_Cells]]:
    """For each word, its rows."""
    own = ["text", "gloss", "pos", *["morphemes"] * layout.has("morphemes")]
    lines = dict(zip(["words", *own[1:]], rows_of(sentence, own, True), strict=True))
    shared = {Slot("id"): sentence.id, Slot("text"): sentence.line, **dict(reversed(list(fields(sentence))))}
    found = []
    for at, word in enumerate(sentence.words):
        whole = {role: line[at] if len(line) == len(sentence.words) else "" for role, line in lines.items()}
        whole |= {f":{name}": value for name, value in word.extra}
        parts = _of_morphemes(word, has_marks) if layout.has_morphemes else []
        rows = [whole | part for part in parts or [{}]]
        found.append(
            [
                {
                    n: row.get(f":{c.key or c.name}", "")
                    if c.role == "keep"
                    else row.get(c.role, shared.get(c.slot, ""))
                    for n, c in enumerate(layout.columns)
                    if c.role != POSITION
                }
                for row in rows
            ]
        )
    return found


def _fresh(layout: Layout, sentence: Sentence, id: str = "") -> list[list[str]]:
    words = _cells(layout, sentence.confirmed()._replace(id=id or sentence.id))
    return [
        [row.get(n, str(at)) for n in range(len(layout.columns))]
        for at, word in enumerate(words, 1)
        for row in word
    ]


def edited(layout: Layout, group: Sequence[Row], was: Sentence, now: Sentence) -> dict[int, list[list[str]]]:
    """By the place of each row that changes, the rows that are to stand there."""
    words = layout.words(group)
    has_marks = not layout.has("words") or any(
        morphs.edges(layout.cell(row, "morphemes"))[0] for row in group
    )
    old, new = (_cells(layout, sentence, has_marks) for sentence in (was, now.confirmed()))
    position = next((n for n, column in enumerate(layout.columns) if column.role == POSITION), None)
    is_renumbered = len(old) != len(new) and re.fullmatch(
        "[0-9]{1,9}", first := layout.cell(group[0], POSITION)
    )
    of_words = [n for n, c in enumerate(layout.columns) if c.role in ("keep", "morphemes", "gloss", "pos")]
    found = {}
    for rows, before, numbers in zip(words, old, slots(was.forms, now.forms), strict=True):
        made = []
        for number in numbers:
            for at, cells in enumerate(new[number]):
                is_same = len(numbers) == 1 and len(rows) == len(before) == len(new[number])
                model, said = rows[min(at, len(rows) - 1)].cells, before[min(at, len(before) - 1)]
                row = list(model)
                for n, cell in cells.items():
                    is_left_blank = said[n] and not model[n] and n not in of_words
                    if (cell != said[n] and not is_left_blank) or (n in of_words and not is_same):
                        row[n] = cell
                if is_renumbered and position is not None:
                    row[position] = str(int(first) + number)
                made.append(row)
        for at, own in enumerate(rows):
            taking = made[at : at + 1 if at + 1 < len(rows) else None]
            if taking != [own.cells]:
                found[own.place] = taking
    return found


def _line(separator: str, model: Sequence[str], old: Sequence[str], cells: Sequence[str]) -> str:
    """A row with the cells of a model as they were written, where they say the same."""
    line = []
    for raw, before, cell in zip_longest(model[: len(old)], old, cells, fillvalue=""):
        safe = spreadsheet_safe(cell)
        new = '"' + safe.replace('"', '""') + '"' if raw.startswith('"') else sheets.quoted(safe, separator)
        line.append(raw if cell == before else new)
    return separator.join([*line, *model[len(old) :]])


def _revise_workbook(
    edition: Edition, table: sheets.Table, layout: Layout, groups: list[list[Row]]
) -> bytes | None:
    """None if rows come or go where only empty rows part the sentences."""
    records, by_place = edition.scan.records, {group[0].place: group for group in groups}
    rows: list[SheetRow] = []
    for piece in edition.pieces:
        if piece.record is None or piece.is_afresh:
            rows += (
                SheetRow(None, dict(enumerate(cells)))
                for cells in _fresh(layout, piece.value, piece.value.id or f"{len(rows)}b")
            )
            continue
        place, was = records[piece.record]
        changed = edited(layout, by_place[place], was, piece.value) if piece.is_edited else {}
        for row in by_place[place]:
            new = changed.get(row.place, [row.cells])
            rows += (SheetRow(row.place, differing(row.cells, cells)) for cells in new[:1])
            rows += (SheetRow(None, dict(enumerate(cells))) for cells in new[1:])
    places = [row.place for record in records for row in by_place[record.place]]
    if not layout.has("id") and [row.place for row in rows] != places:
        return None
    return changed_table(edition.scan.source, table, places, rows)


def revise(edition: Edition) -> bytes | None:
    source = edition.scan.source
    table, layout, groups = reading.found(source)
    if not table.separator:
        return _revise_workbook(edition, table, layout, groups)
    text, mark, by_place = source.text, table.separator, {row.place: row for g in groups for row in g}
    raw = {place: sheets.raw_cells(text, place, mark) for place in by_place}
    ends = {place: place + len(mark.join(cells)) for place, cells in raw.items()}

    def lines(model: int, rows: Sequence[Sequence[str]]) -> str:
        return "\n".join(_line(mark, raw[model], by_place[model].cells, cells) for cells in rows)

    def patches(group: list[Row], was: Sentence, now: Sentence) -> Iterator[Patch]:
        changed, end = edited(layout, group, was, now), ends[group[-1].place]
        is_tail = True
        for place in (row.place for row in reversed(group)):  # A row that goes takes a line end with it.
            if (rows := changed.get(place)) == []:
                yield (place - 1, ends[place], "") if is_tail else (place, min(ends[place] + 1, end), "")
            else:
                is_tail = False
                yield from [(place, ends[place], lines(place, rows))] if rows else ()

    def fresh(group: list[Row], sentence: Sentence) -> str:
        own = layout.cell(group[0], "id")
        return lines(group[0].place, _fresh(layout, sentence, f"{own}b" * (not sentence.id and bool(own))))

    between = "\n" * (1 + (not layout.has("id") or any(group[0].is_apart for group in groups)))
    records = (
        Patchable(g[0].place, ends[g[-1].place], partial(patches, g), partial(fresh, g), between)
        for g in groups
    )
    return patched(edition, [(record.start, record) for record in records])


def write(kind: str, sentences: Collection[Sentence], header: Header) -> Iterator[str | bytes]:
    said = dict.fromkeys(
        where for one in sentences for where, _ in fields(one) if where.role not in ("keep", "guesses")
    )
    tiers = dict.fromkeys(
        name for one in sentences for w in one.words for name, _ in w.extra if name[:1] != "_"
    )
    columns = [Column("Sentence ID", "id"), Column("Word", "words"), Column("Morphemes", "morphemes")]
    columns += [
        Column("Gloss", "gloss"),
        Column("POS", "pos"),
        *(Column(name, "keep", name) for name in tiers),
    ]
    layout = Layout([*columns, *(Column(title(where), *where) for where in said)])

    def rows() -> Iterator[list[str]]:
        last = ""
        for number, sentence in enumerate(sentences, 1):
            last = sentence.id if sentence.id not in ("", last) else str(number) + "b" * (last == str(number))
            yield from _fresh(layout, sentence, last)

    return sheets.write_table(chain([[column.name for column in layout.columns]], rows()), kind)
