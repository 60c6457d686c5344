"""One glossed sentence as an example in a paper: for LaTeX, or to be pasted into a word processor."""

from collections.abc import Callable, Iterator, Sequence
from html import escape
from typing import NamedTuple

from treegloss.formats.base import one_line
from treegloss.formats.citation import UNCITED, Citation
from treegloss.formats.io.latex import ESCAPES, accented, direction, needs, unjoined
from treegloss.formats.printed.interlinear import interlinear, is_cut_by_guess, small_capitals
from treegloss.glosses.sentence import LabelTier, Sentence
from treegloss.glosses.spelling import nfc

LINE_WIDTH = 70
"""The most characters in a row. A word processor's table cannot wrap, so a longer one is cut up."""

# An example lands in somebody else's document, so it must do without the T1 encoding too.
_ESCAPES = ESCAPES | str.maketrans(
    {
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        '"': "{''}",
        "~": r"\ensuremath{\sim}",
        "∅": r"\ensuremath{\emptyset}",
    }
    | {character: f"{{{character}}}" for character in "/+@"}  # These are commands to expex.
    | {"-": "-", ",": ","}
)


class Example(NamedTuple):
    gb4e: str
    expex: str
    html: str
    text: str
    guesses: int
    """How many of its values are guesses. A question mark follows each."""
    needs: str
    """What a LaTeX paper needs for its letters, if plain pdfLaTeX will not do. A comment says it too."""


class _Parts(NamedTuple):
    text: str
    """The text line; empty where the morphemes say the same."""
    rows: list[list[str]]
    translations: list[str]


def _parts(sentence: Sentence, tiers: Sequence[LabelTier]) -> _Parts:
    text, rows, *_ = interlinear(sentence, labelled=tiers)
    return _Parts(text, [row.cells for row in rows], [one_line(text) for _, text in sentence.translations])


def latex_text(text: str) -> str:
    return unjoined(accented(nfc(text).translate(_ESCAPES)))


def _styled(gloss: str, plain: Callable[[str], str], small: str) -> str:
    pieces = small_capitals(gloss)
    return "".join(small % plain(piece.lower()) if is_label else plain(piece) for piece, is_label in pieces)


def latex_cell(text: str, is_gloss: bool) -> str:
    latex = unjoined(_styled(text, latex_text, r"\textsc{%s}")) if is_gloss else latex_text(text)
    if not is_gloss and latex.startswith(("{", "\\")):  # Expex examines how a word starts, even in braces.
        latex = rf"\relax{latex}"
    return latex if latex and " " not in latex else f"{{{latex}}}"


def _latex_rows(parts: _Parts) -> list[str]:
    return [" ".join(latex_cell(text, number > 0) for text in row) for number, row in enumerate(parts.rows)]


def _gb4e(parts: _Parts) -> list[str]:
    rows = _latex_rows(parts)
    lines = []
    if len(rows) == 1:
        lines.append(latex_text(parts.text) or rows[0])
    else:
        lines += [latex_text(parts.text)] * bool(parts.text)
        lines += ["\\g" + "l" * len(rows) + " " + "\n".join(rf"{row}\\" for row in rows)]
    return lines + [rf"\glt `{latex_text(text)}'" for text in parts.translations]


def _expex(parts: _Parts) -> list[str]:
    lines = [r"\begingl"] + [rf"\glpreamble {latex_text(parts.text)}//"] * bool(parts.text)
    lines += [rf"\gl{level} {row}//" for level, row in zip("abc", _latex_rows(parts), strict=False)]
    if parts.translations:
        lines.append(
            r"\glft " + r"\endgraf ".join(f"`{latex_text(text)}'" for text in parts.translations) + "//"
        )
    return [*lines, r"\endgl"]


def latex_lines(sentence: Sentence, is_expex: bool) -> list[str]:
    """The lines of an example that has a row of glosses, even an empty one."""
    parts = _parts(sentence, ("gloss",))
    parts.rows.extend([[""] * len(parts.rows[0])] * (len(parts.rows) == 1))
    return _expex(parts) if is_expex else _gb4e(parts)


def _stretches(parts: _Parts) -> Iterator[list[list[str]]]:
    """The rows, cut into pieces that fit a line."""
    start, used = 0, 0
    for at, column in enumerate(zip(*parts.rows, strict=True)):
        width = max(map(len, column)) + 2
        if used and used + width > LINE_WIDTH:
            yield [row[start:at] for row in parts.rows]
            start, used = at, 0
        used += width
    if used:
        yield [row[start:] for row in parts.rows]


def _html(parts: _Parts) -> list[str]:
    def cell(text: str, row: int) -> str:
        content = (
            _styled(text, escape, '<span style="font-variant:small-caps">%s</span>')
            if row
            else f"<i>{escape(text)}</i>"
        )
        return f'<td style="border:none;padding:0 8pt 0 0;white-space:nowrap">{content}</td>'

    way = direction("".join(parts.rows[0]))
    blocks = [f'<p dir="{way}" style="margin:0"><i>{escape(parts.text)}</i></p>'] * bool(parts.text)
    for rows in _stretches(parts):
        body = "".join(f"<tr>{''.join(cell(text, n) for text in row)}</tr>" for n, row in enumerate(rows))
        blocks.append(f'<table dir="{way}" style="border:none;border-collapse:collapse">{body}</table>')
        # Word joins tables that have no paragraph between them.
        blocks.append('<p style="margin:0;font-size:3pt">&nbsp;</p>')
    blocks += [f'<p dir="auto" style="margin:0">‘{escape(text)}’</p>' for text in parts.translations]
    return blocks


def _text(parts: _Parts) -> list[str]:
    rows = ["\t".join(row) for rows in _stretches(parts) for row in rows]
    return [*[parts.text] * bool(parts.text), *rows, *(f"‘{text}’" for text in parts.translations)]


def framed(
    citation: Citation, gb4e: list[str], expex: list[str], html: list[str], text: list[str], guesses: int
) -> Example:
    """An example from its lines in each form. Its label stands above them, and its source below."""
    start = r"\ex"
    if label := citation.label:
        start += rf"\label{{ex:{label}}}"
        html, text = [f'<p style="margin:0">({label})</p>', *html], [f"({label})", *text]
    if source := citation.source:
        line = rf"\endgraf\nobreak\hspace*{{\fill}}({latex_text(source)})"
        gb4e, expex, text = [*gb4e, line], [*expex, line], [*text, f"({source})"]
        html = [*html, f'<p style="margin:0;text-align:right">({escape(source)})</p>']
    wanted = needs("".join(gb4e))
    comment = [f"% This example needs {wanted}"] * bool(wanted)
    return Example(
        "\n".join([*comment, r"\begin{exe}", start, *gb4e, r"\end{exe}", ""]),
        "\n".join([*comment, start, *expex, r"\xe", ""]),
        "\n".join(html),
        "\n".join([*text, ""]),
        guesses,
        wanted,
    )


def example(
    sentence: Sentence, tiers: Sequence[LabelTier] = ("gloss",), citation: Citation = UNCITED
) -> Example:
    parts = _parts(sentence, tiers)
    guesses = sum(map(is_cut_by_guess, sentence.words))
    guesses += sum(getattr(m, f"{tier}_guessed") for m in sentence.morphemes() for tier in tiers)
    return framed(citation, _gb4e(parts), _expex(parts), _html(parts), _text(parts), guesses)


def together(examples: Sequence[Example]) -> Example:
    """Several examples, one below the other."""
    gb4e, expex, html, text, guesses, _ = zip(*examples, strict=True)
    latex = "\n".join(gb4e)
    return Example(
        latex, "\n".join(expex), "\n<p>&nbsp;</p>\n".join(html), "\n".join(text), sum(guesses), needs(latex)
    )
