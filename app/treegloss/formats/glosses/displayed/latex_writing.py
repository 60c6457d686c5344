"""Putting edited examples back into their LaTeX file, word by word."""

import re
from collections.abc import Collection, Iterator, Sequence
from functools import partial

from treegloss.formats.base import Header
from treegloss.formats.glosses import examples
from treegloss.formats.glosses.displayed import latex
from treegloss.formats.glosses.displayed.example import Cell, Example, changes, translated
from treegloss.formats.verbatim.edition import Edition
from treegloss.formats.verbatim.patching import Patch, Patchable, patched
from treegloss.glosses.sentence import Sentence

_EMPHASIS = re.compile(r"(\\(?!text(?:s[cu]|ipa)|gsc|[a-z]*cite)[a-z]{3,}\{)(?:[^{}]|\{[^{}]*+\})*+\}")
_QUOTES = {"": "{}", "“": "``{}''", '"': '"{}"', "„": "„{}“", "«": "«{}»"}
_LABEL = re.compile(r"[\w:./+-]+")


def _dressed(text: str, cell: Cell, *cells: str) -> Patch:
    """A cell's new content, inside any command that held all of it, and with its footnotes."""
    emphasis = _EMPHASIS.fullmatch(text, cell.start, cell.end)
    new = " ".join(f"{emphasis[1]}{one}}}" if emphasis else one for one in cells)
    needs_space = cell.start == cell.end or re.search(r"\\[a-z]+$", text[max(cell.start - 9, 0) : cell.start])
    return cell.start, cell.end, " " * bool(needs_space) + new + cell.kept


def _patches(
    text: str, example: Example, own: Sequence[str], was: Sentence, now: Sentence
) -> Iterator[Patch]:
    now = now.confirmed()
    for row, cell, cells in changes(example, own, was, now):
        is_gloss = row > 0 and own[row] != "morphemes"
        yield _dressed(text, cell, *(examples.latex_cell(one, is_gloss) for one in cells))
    if example.line and was.line != now.line:
        yield _dressed(text, example.line, examples.latex_text(now.line))
    is_expex = _is_expex(text, example)
    last = example.translations[-1].end if example.translations else example.rows_end
    for place, translation in translated(example, was, now):
        opening = place.mark * (not text.startswith("\\enquote", place.start)) if place else "‘"
        new = _QUOTES.get(opening, "`{}'").format(examples.latex_text(translation))
        if place:
            yield _dressed(text, place, *[new] * bool(translation))
        elif is_expex:
            yield last, last, rf"\endgraf {new}" if example.translations else f"\n\\glft {new}//"
        else:
            yield last, last, f"\n\\glt {new}"


def _is_expex(text: str, example: Example) -> bool:
    return text.endswith("\\endgl", 0, example.end)


def _fresh(text: str, example: Example, sentence: Sentence) -> str:
    is_expex = _is_expex(text, example)
    head = {"\\exg.": "\\ex.", "\\ag.": "\\a."}.get(example.opener, "\\b.") * example.opener.endswith("g.")
    label = rf"\label{{{sentence.id}}}" if _LABEL.fullmatch(sentence.id) and not sentence.id.isdigit() else ""
    lines = examples.latex_lines(sentence.confirmed(), is_expex)
    return "\n".join([head + label * (not example.opener.startswith(("\\gl", "\\begingl"))), *lines])


def _between(text: str, example: Example) -> str:
    """A new sentence is one more item of the same list."""
    opener = example.opener.rstrip("~")
    if opener.endswith("g.") or opener.startswith(("\\gl", "\\begingl")):
        return "\n" if opener[:2] in ("\\a", "\\b", "\\c", "\\d", "\\f") or opener == "\\eg." else "\n\n"
    if opener.endswith("."):
        return "\n\n\\ex." if opener.startswith("\\ex") else "\n\\b."
    return "\n\\a" if opener == "\\a" else "\n\\xe\n\\ex" if _is_expex(text, example) else "\n\\ex"


def revise(edition: Edition) -> bytes:
    text = edition.scan.source.text
    found, layout = latex.found(edition.scan.source)
    records = (
        Patchable(
            one.start,
            one.end,
            partial(_patches, text, one, layout[one.height]),
            partial(_fresh, text, one),
            _between(text, one),
        )
        for one in found
    )
    return patched(edition, [(record.start, record) for record in records])


def write(sentences: Collection[Sentence], header: Header) -> Iterator[str]:
    for sentence in sentences:
        body = _fresh("", Example(0, 0, opener="\\ex"), sentence)
        yield f"\\begin{{exe}}\n\\ex{body}\n\\end{{exe}}\n\n"
