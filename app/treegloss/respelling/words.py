"""Respelling a word together with its pieces, and a line together with its words."""

import re
from collections.abc import Sequence
from enum import Enum
from typing import NamedTuple

from treegloss.glosses.spelling import is_punctuation
from treegloss.respelling.speller import SILENT, Speller, capitalised, composed_like, decomposed, lowered


class Doubt(Enum):
    """What a person should look at, the gravest first."""

    VANISHES = "A word or a morpheme would have no letters left, and keeps them."
    UNSPELLED = "A word's morphemes do not spell it, and stay as they are."
    CROSSES = "A rule applies across a morpheme boundary."


class Respelled(NamedTuple):
    form: str
    pieces: tuple[str, ...]
    doubts: frozenset[Doubt] = frozenset()


def _places(text: str, pieces: Sequence[str]) -> list[tuple[int, int]] | None:
    """Where each piece stands in a text, if together they have all its letters."""
    found, end = [], 0
    for piece in pieces:
        if (start := text.find(piece, end)) < 0 or any(map(str.isalnum, text[end:start])):
            return None
        found.append((start, end := start + len(piece)))
    return None if any(map(str.isalnum, text[end:])) else found


def word(speller: Speller, form: str, pieces: Sequence[str] = (), hosts: Sequence[int] = ()) -> Respelled:
    """Pieces that spell the word go on spelling it. Others, such as underlying forms, change one by one.

    ``hosts`` has for each piece the number of its morpheme, if infixes cut any in two.

    >>> from treegloss.respelling.rules import Rule
    >>> word(Speller([Rule("np", "mp")]), "Inpar,", ["in", "par"])[:2]
    ('Impar,', ('im', 'par'))
    """
    if is_punctuation(form):
        return Respelled(form, tuple(pieces))
    fold = decomposed if speller.match_case else lambda text: lowered(decomposed(text))
    places = _places(fold(form), [fold(piece) * (piece not in SILENT) for piece in pieces])
    cuts = {start for start, _ in places or ()}
    shares, doubts = speller.shares(form, cuts), set()
    new = composed_like(form, "".join(shares))
    if not new.strip() or is_punctuation(new):
        return Respelled(form, tuple(pieces), frozenset({Doubt.VANISHES}))
    if places is not None:
        written = decomposed(form)
        if written != lowered(written) and "".join(pieces).islower():  # Only the word has a capital.
            written, shares = lowered(written), [share.lower() for share in shares]
        found = [
            _like(piece, written[start:end], shares[start:end]) if start < end else piece
            for piece, (start, end) in zip(pieces, places, strict=True)
        ]
        doubts |= {Doubt.CROSSES} if new != form and speller.crosses(form, cuts) else set()
    elif speller.is_one_word(form):
        found = list(pieces)
        doubts |= {Doubt.UNSPELLED} if pieces and new != form else set()
    else:
        found = _one_by_one(speller, pieces)
    hosts = hosts or range(len(pieces))
    if {n for n, old in zip(hosts, pieces, strict=True) if old} - {
        n for n, one in zip(hosts, found, strict=True) if one
    }:
        found = [one or old for one, old in zip(_one_by_one(speller, pieces), pieces, strict=True)]
        doubts.add(Doubt.VANISHES)
    return Respelled(new, tuple(found), frozenset(doubts))


def _like(piece: str, old: str, shares: Sequence[str]) -> str:
    """A piece with the new letters of its stretch of the word, in its own case."""
    if (new := "".join(shares)) == old:
        return piece
    if (own := decomposed(piece)) == old:
        return composed_like(piece, new)
    if own[1:] == lowered(own[1:]):
        new = new.lower() if own == lowered(own) else capitalised(new.lower())
    else:  # Its capitals may stand for alternating sounds, as in -DAn.
        pairs = zip(own, shares, strict=True)
        new = "".join(share.upper() if letter.isupper() else share.lower() for letter, share in pairs)
    return composed_like(piece, new)


def _one_by_one(speller: Speller, pieces: Sequence[str]) -> list[str]:
    written = [at for at, piece in enumerate(pieces) if piece not in SILENT]
    return [
        speller.text(piece, at == written[0], at == written[-1]) if at in written else piece
        for at, piece in enumerate(pieces)
    ]


def line(speller: Speller, text: str, old: Sequence[str] = (), new: Sequence[str] = ()) -> str:
    """A line that has the old words gets the new ones. Any other is respelled by itself."""
    if not old or (places := _places(text, old)) is None:
        return re.sub(r"\S+", lambda found: word(speller, found[0]).form, text)
    for (start, end), form in reversed([*zip(places, new, strict=True)]):
        text = text[:start] + form + text[end:]
    return text
