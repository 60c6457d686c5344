"""Dividing text by script and by direction, for the programs that set it."""

import re
import unicodedata
from collections.abc import Iterator
from functools import cache
from itertools import groupby

MAIN = "Latn"
"""The script of all that an ordinary font has: Latin, Greek, Cyrillic and what all scripts share."""
_IN_MAIN = {MAIN, "Cyrl", "Grek", "Zyyy", "Zinh", "Zzzz"}
_BREAKS = re.compile("[\0-\x1f\x7f-\x9f\u2028\u2029]")
_INVISIBLE = re.compile("[\xad\u200b\u200e\u200f\u202a-\u202e\u2060-\u206f\ud800-\udfff\ufeff\ufffe\uffff]")


def printable(text: str) -> str:
    """The text, composed, with spaces for control characters and without marks that only steer a screen."""
    return unicodedata.normalize("NFC", _INVISIBLE.sub("", _BREAKS.sub(" ", text)))


@cache
def _script(letter: str, before: str) -> str:
    from fontTools.unicodedata import script, script_extension  # It is slow to import.

    own, shared = script(letter), script_extension(letter)
    if shared & _IN_MAIN:
        return before if own == "Zinh" else MAIN
    return next(one for one in (before, own, "Arab", "Hani", min(shared)) if one in shared)


def by_script(text: str) -> list[tuple[str, str]]:
    """The stretches of a text with the codes of their scripts. An accent goes with its letter.

    >>> by_script("ев: בית")
    [('Latn', 'ев: '), ('Hebr', 'בית')]
    """
    last = MAIN

    def script(letter: str) -> str:
        nonlocal last
        last = _script(letter, last)
        return last

    return [(MAIN, text)] if text.isascii() else [(key, "".join(run)) for key, run in groupby(text, script)]


@cache
def _way(letter: str) -> str:
    return {"L": "l", "R": "r", "AL": "r", "NSM": "m", "EN": "d", "AN": "d"}.get(
        unicodedata.bidirectional(letter), " "
    )


def runs_rtl(text: str, otherwise: bool) -> bool:
    """Whether most of a text's letters run right to left. One that has none runs as its surroundings do."""
    ways = "".join(map(_way, text))
    right, left = ways.count("r"), ways.count("l")
    return otherwise if right == left else right > left


def by_direction(text: str, is_rtl: bool) -> Iterator[tuple[str, bool]]:
    """The stretches of a text that runs one way as a whole, each with whether it runs right to left.

    >>> list(by_direction("say בית טוב!", False))
    [('say ', False), ('בית טוב', True), ('!', False)]
    """
    ways, start = "" if text.isascii() and not is_rtl else "".join(map(_way, text)), 0
    for found in re.finditer("l(?:[^r]*[ld])?m*" if is_rtl else "r(?:[^l]*r)?m*", ways):
        yield from [(text[start : found.start()], is_rtl)] * (start < found.start())
        yield text[found.start() : found.end()], not is_rtl
        start = found.end()
    yield from [(text[start:], is_rtl)] * (start < len(text))
