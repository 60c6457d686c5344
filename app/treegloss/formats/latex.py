"""What the writers of LaTeX share: making any text safe, and telling which way it runs."""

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


def direction(text: str) -> str:
    """``rtl`` or ``ltr``, as most of its letters run."""
    kinds = [unicodedata.bidirectional(character) for character in text]
    return "rtl" if kinds.count("R") + kinds.count("AL") > kinds.count("L") else "ltr"
