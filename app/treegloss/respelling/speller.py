"""Applying replacement rules to a text, all at once and letter by letter.

The text is read from the left, and the longest rule that fits at a place wins. What it writes is not read
again. A rule begins and ends where letters do: a letter is a multigraph, or a character with its accents.
Everything is compared in Unicode's decomposed form.
"""

import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from difflib import SequenceMatcher
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple
from unicodedata import category, combining, is_normalized, normalize

from treegloss.glosses.notation import MISSING
from treegloss.glosses.spelling import LETTER_LIKE, is_punctuation, uncapitalised
from treegloss.respelling.rules import Rule

SILENT = ("", "∅", "Ø", MISSING)
"""Morphemes that are not written."""

_TIES = "\u035c\u0361"
_MARKED = re.compile(r"([-=~<*]?)(.+?)([-=~>]?)", re.DOTALL)


def decomposed(text: str) -> str:
    return normalize("NFD", text)


def lowered(text: str) -> str:
    """A decomposed text in small letters, character for character."""
    return text.lower().replace("ς", "σ") if "Σ" in text else text.lower()


def composed_like(model: str, text: str) -> str:
    """A text with its accents composed, unless the model has them apart. If both say the same, the model."""
    if decomposed(text) == decomposed(model):
        return model
    return normalize("NFC" if is_normalized("NFC", model) else "NFD", text)


def _first_cased(text: str) -> int | None:
    return next((at for at, character in enumerate(text) if character.lower() != character.upper()), None)


def capitalised(text: str) -> str:
    """
    >>> capitalised("'ana")
    "'Ana"
    """
    at = _first_cased(text)
    return text if at is None else text[:at] + text[at].title() + text[at + 1 :]


def _clusters(text: str) -> list[str]:
    """Each character with its accents."""
    starts = [at for at, character in enumerate(text) if not (at and combining(character))]
    return [text[start:end] for start, end in pairwise([*starts, len(text)])]


class _Replacement(NamedTuple):
    """A rule whose new letters are shared out among its old ones, so that morphemes can take their own."""

    rule: Rule
    old: str
    shares: list[str]
    """For each old character, what it becomes."""
    tail: str
    """What is added after the last letter and its accents."""
    is_exact: bool
    """Whether it tells capitals from small letters."""

    @classmethod
    def from_rule(cls, rule: Rule, match_case: bool) -> "_Replacement":
        text = decomposed(rule.old)
        old, new = _clusters(text), _clusters(decomposed(rule.new))
        shares, added = [""] * len(old), [""] * (len(old) + 1)
        for _, start, end, first, last in SequenceMatcher(None, old, new, autojunk=False).get_opcodes():
            paired = min(end - start, last - first)
            shares[start : start + paired] = new[first : first + paired]
            added[end] += "".join(new[first + paired : last])
        shares = [share + more for share, more in zip(shares, [*added[1:-1], ""], strict=True)]
        shares[0] = added[0] + shares[0]
        pairs = zip(shares, old, strict=True)
        by_character = [one for share, letter in pairs for one in (share, *[""] * (len(letter) - 1))]
        return cls(rule, text, by_character, added[-1], match_case or text != lowered(text))


class Speller:
    """
    >>> speller = Speller([Rule("n", "ñ"), Rule("a", "e"), Rule("e", "a")], letters=["ng"])
    >>> speller.text("Nanga, éne")
    'Ñenge, éña'
    """

    def __init__(
        self,
        rules: Sequence[Rule],
        letters: Iterable[str] = (),
        match_case: bool = False,
        under_accents: bool = False,
        within_morphemes: bool = False,
    ) -> None:
        """``letters`` are never taken apart. ``under_accents`` has a rule for ``a`` change ``á`` too."""
        self.match_case, self.under_accents = match_case, under_accents
        self.within_morphemes = within_morphemes
        given = {self._compared(decomposed(letter)) for letter in letters}
        self._letters = sorted((one for one in given if len(one) > 1), key=len, reverse=True)
        self._written = {*LETTER_LIKE, *"".join(given), *(c for rule in rules for c in rule.old)}
        self._by_initial: dict[str, list[_Replacement]] = {}
        for one in sorted(
            (_Replacement.from_rule(rule, match_case) for rule in rules),
            key=lambda one: (-len(one.old), -one.rule.at_start - one.rule.at_end, not one.is_exact),
        ):
            self._by_initial.setdefault(lowered(one.old[0]), []).append(one)
        self.text = lru_cache(maxsize=2**16)(self._text)

    def _compared(self, text: str) -> str:
        return text if self.match_case else lowered(text)

    def _text(self, text: str, is_start: bool = True, is_end: bool = True) -> str:
        """A word or a line. A piece of a word says whether it stands at that word's start and end."""
        return composed_like(text, "".join(self.shares(text, is_start=is_start, is_end=is_end)))

    def marked(self, text: str) -> str:
        """A headword or a leaf. Its affix marks stay, and no word ends there. Nor does it vanish.

        >>> [Speller([Rule("k", "c", at_start=True)]).marked(form) for form in ("ka-", "-ka", "*ka")]
        ['ca-', '-ka', '*ca']
        """
        if " " in text:
            return " ".join(map(self.marked, text.split(" ")))
        if not (match := _MARKED.fullmatch(text)) or match[2] in SILENT or is_punctuation(text):
            return text
        before, form, after = match.groups()
        return before + (self.text(form, before in ("", "*"), not after) or form) + after

    def is_one_word(self, text: str) -> bool:
        """Whether a rule for a whole word takes this one."""
        return any(one.rule.is_of_word for _, one in self._matches(decomposed(text)))

    def crosses(self, text: str, cuts: Collection[int]) -> bool:
        """Whether a rule for letters applies over any of these places in the decomposed text."""
        found = ((at, one) for at, one in self._matches(decomposed(text), cuts) if not one.rule.is_of_word)
        return any(at < cut < at + len(one.old) for at, one in found for cut in cuts)

    def shares(
        self, text: str, cuts: Collection[int] = (), is_start: bool = True, is_end: bool = True
    ) -> list[str]:
        """What each character of the decomposed text becomes. ``cuts`` are where morphemes meet in it."""
        text = decomposed(text)
        shares, tails, loose = list(text), list[tuple[int, str]](), list[tuple[int, int]]()
        matches = [*self._matches(text, cuts, is_start, is_end)]
        for start, one in matches:
            end = last = start + len(one.old)
            shares[start:end] = one.shares
            while last < len(text) and combining(text[last]) and not combining(text[start]):
                last += 1
            if not one.rule.new:  # A letter that goes takes its accents along.
                shares[end:last] = [""] * (last - end)
            tails.append((last - 1, one.tail))
            loose += [(start, last)] * (not one.is_exact)
        for at, tail in tails:
            shares[at] += tail
        if loose and text != lowered(text):
            exact = {at + n for at, one in matches if one.is_exact for n in range(len(one.old))}
            _keep_capitals(text, shares, loose, exact)
        return shares

    def _matches(
        self, text: str, cuts: Collection[int] = (), is_start: bool = True, is_end: bool = True
    ) -> Iterator[tuple[int, _Replacement]]:
        small = lowered(text)
        candidates = [
            (at, one)
            for at, character in enumerate(small)
            for one in self._by_initial.get(character, ())
            if (text if one.is_exact else small).startswith(one.old, at)
        ]
        if not candidates:
            return
        cuts = cuts if self.within_morphemes else ()
        inside, reached = self._inside_letters(self._compared(text), cuts), 0
        for at, one in candidates:
            end = at + len(one.old)
            is_bare = self.under_accents or combining(text[at]) or not combining(text[end : end + 1] or " ")
            if at < reached or at in inside or end in inside or not is_bare:
                continue
            if one.rule.at_start and not self._is_edge(reversed(text[:at]), is_start):
                continue
            after = (c for c in text[end:] if not combining(c))
            if one.rule.at_end and not self._is_edge(after, is_end):
                continue
            if one.rule.is_of_word or not any(at < cut < end for cut in cuts):
                reached = end
                yield at, one

    def _inside_letters(self, text: str, cuts: Collection[int]) -> set[int]:
        """The places inside multigraphs, tied letters and Hangul's syllables."""
        inside = {at for at, c in enumerate(text) if c in _TIES or "\u1160" <= c <= "\u11ff"}
        inside |= {at + 1 for at, c in enumerate(text[:-1]) if c in _TIES}
        present, at = [letter for letter in self._letters if letter in text], 0
        while present and at < len(text):
            spans = (range(at + 1, at + len(letter)) for letter in present if text.startswith(letter, at))
            span = next((one for one in spans if not any(cut in one for cut in cuts)), range(0))
            inside.update(span)
            at += len(span) + 1
        return inside

    def _is_edge(self, beyond: Iterable[str], is_edge: bool) -> bool:
        """Whether only punctuation lies between here and a space or the end. A rule's signs are letters."""
        for character in beyond:
            if character.isspace():
                return True
            if character in self._written or category(character)[0] != "P":
                return False
        return is_edge


def _keep_capitals(
    text: str, shares: list[str], matches: Sequence[tuple[int, int]], exact: Collection[int]
) -> None:
    """Give the new letters the capitals of the old: that of a whole word, of its beginning, or their own."""

    def begin_with_capital(start: int, end: int) -> None:
        if (at := _first_cased(text[start:end])) is not None and text[start + at].isupper():
            shares[start + at] = uncapitalised(shares[start + at])
            for first in (n for n in range(start, end) if _first_cased(shares[n]) is not None):
                shares[first] = capitalised(shares[first])
                return

    for word in re.finditer(r"\S+", text):
        is_all_capitals = word[0].isupper() and sum(map(str.isupper, word[0])) > 1
        for start, end in (span for span in matches if word.start() <= span[0] < word.end()):
            for at in range(start, end):
                if is_all_capitals or text[at].isupper():
                    shares[at] = shares[at].upper() if is_all_capitals else capitalised(shares[at])
            if not is_all_capitals and not any(map(str.isupper, "".join(shares[start:end]))):
                begin_with_capital(start, end)
        if not is_all_capitals and word.start() + (_first_cased(word[0]) or 0) not in exact:
            begin_with_capital(*word.span())
