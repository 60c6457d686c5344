"""What counts as the same text, and what kind of text a form or a gloss is."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable
from functools import lru_cache

LETTER_LIKE = "'’‘′@#&%*"
"""Marks that Unicode calls punctuation, but with which orthographies write sounds."""

APOSTROPHES = "'’ʼ‘ʻꞌ`´′"
"""The marks that keyboards and word processors give for one another."""
_STRAIGHT = str.maketrans(dict.fromkeys(APOSTROPHES, "'"))


def nfc(text: str) -> str:
    return unicodedata.normalize("NFC", text)


def _is_mark(character: str) -> bool:
    return unicodedata.category(character)[0] == "P"


def is_punctuation(form: str) -> bool:
    return bool(form) and not form[0].isalnum() and all(map(_is_mark, form))


def closed_up(text: str) -> str:
    """The text without the space before a stop or comma that a file has as a word of its own."""
    return re.sub(r" ([.,;:!?…]+)(?!\S)", r"\1", text)


@lru_cache(maxsize=2**16)
def core(form: str) -> str:
    """A word in NFC, without the punctuation that clings to it.

    >>> core("«k'aq'!»")
    "k'aq'"
    """
    marks = "".join(c for c in set(form) if _is_mark(c) and c not in LETTER_LIKE)
    return nfc(form.strip(marks) or form)


@lru_cache(maxsize=2**16)
def uncapitalised(form: str) -> str:
    """The form with its first letter in lower case. A capital inside a word may be another sound.

    >>> uncapitalised("'KAl")
    "'kAl"
    """
    at = next((n for n, character in enumerate(form) if character.lower() != character.upper()), 0)
    return form[:at] + form[at : at + 1].lower()[:1] + form[at + 1 :]


def straightened(text: str) -> str:
    """The text with one apostrophe for all that look like it."""
    return text.translate(_STRAIGHT)


def with_apostrophes_of(word: str, text: str) -> str:
    """A text, such as a segmentation, with the apostrophes that the word was typed with.

    >>> with_apostrophes_of("k’axin", "k'ax-in")
    'k’ax-in'
    """
    if not (typed := [character for character in word if character in APOSTROPHES]):
        return text
    supply = iter(typed)
    return "".join(next(supply, typed[-1]) if character in APOSTROPHES else character for character in text)


@lru_cache(maxsize=2**16)
def folded(text: str) -> str:
    """The text without case, accents and kinds of apostrophe, for searching and for finding its likes."""
    text = straightened(text)
    if text.isascii():
        return text.lower()
    return "".join(c for c in unicodedata.normalize("NFD", text.casefold()) if not unicodedata.combining(c))


def is_grammatical(gloss: str) -> bool:
    """Whether a gloss has only capitals and digits, as ``3SG.POSS`` has."""
    return gloss.isupper() or gloss[:1].isdigit()


def abbreviations(gloss: str) -> list[str]:
    """The grammatical labels in a gloss.

    >>> abbreviations("go.out:3SG>1PL[PST]")
    ['3SG', '1PL', 'PST']
    """
    return [part for part in re.split(r"[-.:;,_\\/>()\[\]+=~<\s]", nfc(gloss)) if part.isupper()]


def counted_abbreviations(glosses: Iterable[tuple[str, int]]) -> Counter[str]:
    """The uses of each grammatical label, from glosses with their uses."""
    counts = Counter[str]()
    for gloss, count in glosses:
        for label in abbreviations(gloss) if gloss != gloss.lower() else ():
            counts[label] += count
    return counts
