"""What the writers of LaTeX share: making any text safe, and telling which way it runs."""

import re
import unicodedata

ESCAPES = str.maketrans(
    {character: f"\\{character}" for character in "#$%&_{}"}
    | {
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "`": r"\textasciigrave{}",
        "'": r"\textquotesingle{}",
        '"': r"\textquotedbl{}",
    }
    # Braces keep these from forming ligatures, and from being read as an argument of a line break.
    | {character: f"{{{character}}}" for character in "-<>,[]*"}
    | dict.fromkeys([*map(chr, range(32)), "\x7f"], " ")
)

_BELOW = {"\u0323": "d", "\u0327": "c", "\u0331": "b"}
_ABOVE = dict(
    zip("\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c", "`'^~=u.\"rHv", strict=True)
)
_LETTER = re.compile("[^\u0300-\u036f][\u0300-\u036f]*")
_SETTABLE = re.compile(f"([A-Za-z])([{''.join(_BELOW)}]?)([{''.join(_ABOVE)}]?)")
_T1 = "«»‹›‚„ÐðÞþĐđŊŋĄąĘęĮįŲų"
_FOREIGN = re.compile("[^\0-\u017e‘’“”–—…†‡•‹›‚„]|[ĦħĸĿŀŉŦŧ]")


def accented(latex: str) -> str:
    r"""The text with commands for accented letters that pdfLaTeX lacks. It cannot stack two accents.

    >>> print(accented("é ẽ ḥ"))
    é \~{e} \d{h}
    """

    def command(letter: re.Match[str]) -> str:
        parts = _SETTABLE.fullmatch(unicodedata.normalize("NFD", letter[0]))
        if not parts or not _FOREIGN.search(letter[0]):
            return letter[0]
        text, below, above = parts.groups()
        text = f"\\{_ABOVE[above]}{{{text}}}" if above else text
        return f"\\{_BELOW[below]}{{{text}}}" if below else text

    return _LETTER.sub(command, latex)


def unjoined(latex: str) -> str:
    """The text with no ligature that makes two hyphens a dash, or two commas a quotation mark."""
    return re.sub(r"([-,])(?=\1)", r"\1{}", latex)


def needs(latex: str) -> str:
    """What a document must have to set this, beyond plain pdfLaTeX."""
    letters = dict.fromkeys(_LETTER.findall(latex))
    if foreign := [letter for letter in letters if _FOREIGN.search(letter)]:
        return f"XeLaTeX or LuaLaTeX, and a font with {' '.join(foreign[:8])}{' …' * bool(foreign[8:])}"
    rare = [letter for letter in letters if letter in _T1]
    return rf"\usepackage[T1]{{fontenc}} for {' '.join(rare)}" if rare else ""


def direction(text: str) -> str:
    """``rtl`` or ``ltr``, as most of its letters run."""
    kinds = [unicodedata.bidirectional(character) for character in text]
    return "rtl" if kinds.count("R") + kinds.count("AL") > kinds.count("L") else "ltr"
