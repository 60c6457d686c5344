"""Words in formats that give each morpheme a cell, with its boundaries as marks at the edges: ``ev -ler``.

Files differ in which side of a boundary has the mark, and whether glosses repeat it. A morpheme remembers
that in its attribute ``_marks``, so that it is written as it was read while its boundaries stay the same. It
holds the format's name, the six marks, and flags: ``f`` first and ``l`` last in its word, ``b`` after a bare
mark, ``e`` empty, ``u`` with unescaped marks; for an infix, ``a`` after its host and ``x`` in brackets.
"""

import re
from collections.abc import Sequence
from functools import lru_cache
from operator import attrgetter
from typing import NamedTuple

from treegloss.formats.glosses.interlinear.fields import hidden, shown
from treegloss.formats.glosses.interlinear.lines import cut_word
from treegloss.glosses.notation import MISSING, labels, parse, segmented, unescaped, with_labels
from treegloss.glosses.sentence import AFFIX, INFIX, LABEL_TIERS, Attributes, Morpheme, Word
from treegloss.glosses.spelling import is_punctuation
from treegloss.tiers.naming import WORD_GLOSS

MARKS = ("-", "=", "~")
"""The attribute for the gloss of a word whose morphemes have their own."""

_SPECIAL = re.compile(r"(?<!\\)[-=~<]")
_INSIDE = re.compile(r"[^-=~\\][-=~][^-=~]")
_OUTER = re.compile(r"\|".join(["([-=~]?)"] * 6))


class Cell(NamedTuple):
    form: str
    gloss: str = ""
    pos: str = ""
    extra: Attributes = ()
    at: int | None = None
    """For an infix that comes before its host, its place in it, where the word's form does not show that."""
    source: Morpheme | None = None
    """The morpheme of a cell that is to be written. None for a mark that stands alone."""


class Style(NamedTuple):
    name: str
    marks_labels: bool = True
    """Whether new glosses and tags repeat the marks of their forms."""
    notation: bool = True
    """Whether a cell may hold a host with its infixes, and so needs all marks inside it escaped."""


@lru_cache(maxsize=2**14)
def edges(text: str) -> tuple[str, str, str]:
    """The mark before a text, the rest, and the mark after it.

    >>> edges("-ler"), edges("su~"), edges("-")
    (('-', 'ler', ''), ('', 'su', '~'), ('', '-', ''))
    """
    before = text[0] if len(text) > 1 and text[0] in MARKS else ""
    body = text[len(before) :]
    if len(body) > 1 and body[-1] in MARKS and (len(body) - len(body[:-1].rstrip("\\"))) % 2:
        return before, body[:-1], body[-1]
    return before, body, ""


def has_inner_marks(text: str) -> bool:
    return bool(_INSIDE.search(text))


def grouped(cells: Sequence[Cell], bare: bool = True) -> list[list[Cell]]:
    """The cells of each word, as far as marks tell. With ``bare``, one that stands alone joins both sides."""
    groups: list[list[Cell]] = []
    is_open = False
    for cell in cells:
        before, _, after = ("-", "", "-") if bare and cell.form in MARKS else edges(cell.form)
        if not groups or not (before or is_open):
            groups.append([])
        groups[-1].append(cell)
        is_open = bool(after)
    return groups


def _value(body: str) -> str:
    return "" if body == MISSING else unescaped(body) if "\\" in body else body


def position(word: str, host: str, infix: str) -> int | None:
    """Where the word's form shows the infix to stand in its host."""
    word, host, infix = word.lower(), host.lower(), infix.lower()
    if len(word) > 200 or len(host) > 200 or infix + host in word or host + infix in word:
        return None
    return next((k for k in range(1, len(host)) if host[:k] + infix + host[k:] in word), None)


def implied_marks(form: str, count: int) -> list[str]:
    """The boundary before each morpheme whose cell has no mark. The word's own form may show it."""
    parts = parse(form) if "=" in form or "~" in form else ()
    if len(parts) == count and all(m.boundary != INFIX for m in parts):
        return [m.boundary for m in parts]
    return [AFFIX] * count


def _parts(cell: Cell, style: Style) -> list[Morpheme]:
    """One morpheme, or a host with its infixes."""
    form, gloss, pos = (edges(text)[1] for text in cell[:3])
    if style.notation and "<" in form:
        host, *infixes = parts = parse(form)
        if host.form and infixes and all(m.boundary == INFIX for m in infixes):
            word = with_labels(with_labels(Word(form, parts), gloss or MISSING), pos or MISSING, "pos")
            if not word.gloss:
                host, *infixes = word.morphemes
                return [host._replace(pos=host.pos or _value(word.pos), extra=cell.extra), *infixes]
    return [Morpheme(_value(form), _value(gloss), _value(pos), extra=cell.extra)]


def _remembering(m: Morpheme, cell: Cell, style: Style, flags: str) -> Morpheme:
    marks = "|".join(f"{before}|{after}" for before, _, after in map(edges, cell[:3]))
    return m._replace(extra=(*m.extra, ("_marks", f"{style.name}|{marks}|{flags}")))


def _infix_hosts(form: str, cells: Sequence[Cell]) -> dict[int, tuple[int, int]]:
    """For each cell that is an infix, the cell of its host and its place there."""
    found: dict[int, tuple[int, int]] = {}
    for n, cell in enumerate(cells):
        before, body, after = edges(cell.form)
        if cell.at is not None:
            host = next((k for k in range(n + 1, len(cells)) if cells[k].at is None), None)
            if host is not None:
                found[n] = host, cell.at
        elif before == after == AFFIX or (body[:1], body[-1:]) == ("<", ">"):
            taken = {*found, *(host for host, _ in found.values())}
            for host in (k for k in (n + 1, n - 1) if 0 <= k < len(cells) and not {k, n} & taken):
                if at := position(form, edges(cells[host].form)[1], body.strip("<>")):
                    found[n] = host, at
                    break
    return found


def _morphemes(form: str, given: Sequence[Cell], style: Style) -> tuple[Morpheme, ...]:
    cells: list[Cell] = []
    bare: dict[int, str] = {}
    for n, cell in enumerate(given):
        is_mark = cell.form in MARKS and {cell.gloss, *dict(shown(cell.extra)).values()} <= {"", cell.form}
        if is_mark and cells and n + 1 < len(given) and len(cells) not in bare:
            bare[len(cells)] = cell.form
        else:
            cells.append(cell)
    placed = _infix_hosts(form, cells) if 1 < len(cells) < 200 else {}
    hosts = [n for n in range(len(cells)) if n not in placed]
    implied = implied_marks(form, len(hosts))
    morphemes: list[Morpheme] = []
    for number, n in enumerate(hosts):
        cell = cells[n]
        host, *infixes = _parts(cell, style)
        if number:
            last = cells[hosts[number - 1]]
            mark = bare.get(n) or edges(cell.form)[0] or edges(last.form)[2] or implied[number]
            other = edges(cell.gloss)[0] or edges(last.gloss)[2]
            host = host._replace(boundary=mark, gloss_boundary="" if other == mark else other)
        if len(cells) > 1 or any(edges(text)[1] != text for text in cell[:3]) or _SPECIAL.search(cell.form):
            flags = "f" * (n == hosts[0]) + "l" * (n == hosts[-1]) + "b" * (n in bare)
            flags += "e" * (not cell.form) + "u" * bool(not infixes and _SPECIAL.search(edges(cell.form)[1]))
            host = _remembering(host, cell, style, flags)
        for k, (owner, at) in placed.items():
            if owner == n:
                m = _parts(cells[k], style._replace(notation=False))[0]
                angled = edges(cells[k].form)[0] == "" and m.form[:1] == "<"
                m = m._replace(form=m.form[1:-1], gloss=m.gloss.strip("<>")) if angled else m
                m = _remembering(m, cells[k], style, "a" * (k > n) + "x" * angled)
                infixes.append(m._replace(boundary=INFIX, at=min(at, len(host.form))))
        morphemes += [host, *sorted(infixes, key=attrgetter("at"))]
    return tuple(morphemes)


def is_bare_punctuation(form: str, cells: Sequence[Cell]) -> bool:
    """Whether the cells under a punctuation mark only repeat it."""
    blank = ("", form, MISSING)
    return is_punctuation(form) and all(cell.form in blank and cell.gloss in blank for cell in cells)


def punctuation(form: str, cell: Cell) -> Word:
    """A punctuation mark, which remembers in ``_echoes`` on which lines it was repeated."""
    echoes = "".join(letter for letter, text in zip("mgp", cell[:3], strict=True) if text == form)
    pos = "" if cell.pos in (form, MISSING) else cell.pos
    return Word(form, punctuation=True, pos=pos, extra=(*cell.extra, ("_echoes", echoes)))


def punctuation_cell(word: Word) -> Cell:
    echoes = hidden(word.extra, "_echoes")
    echoes = "mgp" * is_punctuation(word.form) if echoes is None else echoes
    return Cell(word.form * ("m" in echoes), word.form * ("g" in echoes), word.form * ("p" in echoes))


def built(form: str, cells: Sequence[Cell], style: Style, gloss: str = "", pos: str = "") -> Word:
    """A word that is no punctuation. ``gloss`` and ``pos`` are said of it as a whole."""
    morphemes = _morphemes(form, cells, style)
    if not any(m.form for m in morphemes):
        gloss = gloss or AFFIX.join(m.gloss for m in morphemes if m.gloss)
        return Word(form, gloss=gloss, pos=pos or AFFIX.join(m.pos for m in morphemes if m.pos))
    if gloss and (any(m.gloss for m in morphemes) or len(parse(gloss)) == len(morphemes)):
        return Word(form, morphemes, pos=pos, extra=((WORD_GLOSS, gloss),))
    return Word(form, morphemes, gloss=gloss, pos=pos)


def whole_gloss(word: Word) -> str:
    return word.gloss or hidden(word.extra, WORD_GLOSS) or ""


def further(word: Word) -> Attributes:
    """The attributes of a word that are shown, other than its gloss."""
    return tuple(pair for pair in shown(word.extra) if pair[0] != WORD_GLOSS)


def joined(form: str, cell: Cell) -> Word:
    """A word from one cell in Leipzig notation, or from its gloss alone. A clitic may be a word: ``=ka``."""
    before, body, after = edges(cell.form or form)
    if is_punctuation(form):
        before, body, after = "", cell.form or form, ""
    parts = [(before, body, after)]
    parts += [edges(label) if before or after else ("", label, "") for label in cell[1:3]]
    word = cut_word(form if cell.form else body, (cell.form and body) or None, parts[1][1] or None)
    word = word._replace(form=form)
    for tier, (_, label, _) in zip(LABEL_TIERS, parts[1:], strict=True):
        word = with_labels(word, label or MISSING, tier)
    marks = "|".join(f"{part[0]}|{part[2]}" for part in parts)
    return word._replace(extra=(("_edges", marks),)) if before or after else word


def joined_cell(word: Word) -> tuple[Cell, bool]:
    """The inverse of ``joined``, and whether the word can do without the cell's form."""
    match = _OUTER.fullmatch(hidden(word.extra, "_edges") or "")
    marks = match.groups() if match else ("",) * 6
    values = [
        segmented(word.morphemes),
        *(labels(word._replace(punctuation=False), tier) for tier in LABEL_TIERS),
    ]
    form, gloss, pos = (
        "" if value in ("", MISSING) else marks[2 * n] + value + marks[2 * n + 1]
        for n, value in enumerate(values)
    )
    implied = segmented(joined(word.form, Cell("", gloss)).morphemes) == values[0]
    return Cell(form or MISSING * (not implied), gloss, pos), implied
