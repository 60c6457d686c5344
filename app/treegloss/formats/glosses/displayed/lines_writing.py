"""Writing examples as plain lines, and putting edited ones back with their columns in line."""

import re
import unicodedata
from collections.abc import Collection, Iterator, Sequence
from functools import partial
from itertools import pairwise, zip_longest

from treegloss.formats.base import Header, one_line, unspaced
from treegloss.formats.glosses.displayed import lines
from treegloss.formats.glosses.displayed.example import (
    Example,
    Row,
    changes,
    rows_of,
    translated,
    usual_roles,
)
from treegloss.formats.verbatim.edition import Edition
from treegloss.formats.verbatim.patching import Patch, Patchable, patched
from treegloss.glosses.notation import MISSING
from treegloss.glosses.sentence import Sentence

_CLOSING = dict(zip("‘“„‚«'\"`", "’”“‘»'\"'", strict=True))


def _width(text: str) -> int:
    return sum((unicodedata.east_asian_width(c) in "WF") + (not unicodedata.combining(c)) for c in text)


def _laid(rows: Sequence[Sequence[str]], gap: str) -> list[str]:
    """The rows in columns, which a tab or some spaces part."""
    if gap == "\t":
        return [gap.join(row) for row in rows]
    widths = [max(map(_width, column)) for column in zip_longest(*rows, fillvalue="")]
    padded = (
        [cell + " " * (width - _width(cell)) for cell, width in zip(row, widths, strict=False)]
        for row in rows
    )
    return [gap.join(row).rstrip() for row in padded]


def _gap(text: str, block: Sequence[Row]) -> str:
    """What parts the columns of a block. Nothing if its words are not set in columns."""
    gaps = [text[a.end : b.start] for row in block for a, b in pairwise(row) if a.end < b.start]
    if any("\t" in gap for gap in gaps):
        return "\t"
    return min(gaps, key=len) if any(len(gap) > 1 for gap in gaps) else ""


def _item(cell: str, gap: str) -> str:
    return (cell if gap == "\t" else unspaced(cell)) or MISSING


def _indent(text: str, at: int) -> str:
    return re.sub(r"[^\t]", " ", text[text.rfind("\n", 0, at) + 1 : at])


def _patches(
    text: str, example: Example, own: Sequence[str], was: Sentence, now: Sentence
) -> Iterator[Patch]:
    now = now.confirmed()
    changed = {cell: cells for _, cell, cells in changes(example, own, was, now)}
    for block in example.blocks:
        gap, touched = _gap(text, block), [cell for row in block for cell in row if cell in changed]
        new = {cell: [_item(one, gap) for one in changed[cell]] for cell in touched}
        if all(len(new[cell]) == 1 and cell.start < cell.end for cell in new) and (
            gap in ("", "\t") or not new
        ):
            yield from ((cell.start, cell.end, cells[0]) for cell, cells in new.items())
            continue
        rows = [
            [one for cell in row for one in new.get(cell, [text[cell.start : cell.end]])] for row in block
        ]
        laid = _laid(rows, gap) if gap else [" ".join(filter(None, row)) for row in rows]
        yield from ((row[0].start, row[-1].end, line) for row, line in zip(block, laid, strict=True))
    if example.line and was.line != now.line:
        yield example.line.start, example.line.end, one_line(now.line)
    for cell, translation in translated(example, was, now):
        if cell is None:
            yield (
                example.end,
                example.end,
                f"\n{_indent(text, example.blocks[-1][-1][0].start)}‘{translation}’",
            )
        else:
            opening = cell.mark
            yield (
                cell.start,
                cell.end,
                (opening + translation + _CLOSING.get(opening, "")) * bool(translation),
            )


def _fresh(gap: str, sentence: Sentence) -> str:
    sentence = sentence.confirmed()
    number = f"({sentence.id}){gap}" if lines.is_number(sentence.id) else ""
    rows = [[_item(cell, gap) for cell in row] for row in rows_of(sentence, usual_roles(sentence))]
    rows[0][:1] = [dict(sentence.meta).get("judgement", "") + cell for cell in rows[0][:1]]
    written = [*_laid(rows, gap), *(f"‘{one_line(text)}’" for _, text in sentence.translations or [("", "")])]
    return number + ("\n" + re.sub(r"[^\t]", " ", number)).join(written)


def revise(edition: Edition) -> bytes:
    text = edition.scan.source.text
    found, layout = lines.found(edition.scan.source)
    records = (
        Patchable(
            one.start,
            one.end,
            partial(_patches, text, one, layout[one.height]),
            partial(_fresh, _gap(text, one.blocks[0]) or " "),
            "\n\n",
        )
        for one in found
    )
    return patched(edition, [(record.start, record) for record in records])


def write(sentences: Collection[Sentence], header: Header) -> Iterator[str]:
    return (_fresh("\t", sentence) + "\n\n" for sentence in sentences)
