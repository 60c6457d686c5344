"""A free translation as evidence for glosses."""

import re
from collections.abc import Iterable
from functools import cached_property, lru_cache
from typing import NamedTuple

from treegloss.comparison import shared_start
from treegloss.glosses.spelling import folded, is_grammatical

MAX_WORDS = 120
"""The most words of a translation that are looked at."""
STEM = 3
"""How many letters a gloss and a word must share at their start to be related."""

# Marks are letters here: \w alone would cut words of Indic scripts at every vowel sign.
_WORD = re.compile(r"[^\s!-/:-@\[-`{-¿\u2000-\u206f\u3000-\u303f،؛؟।]+")
_CLAUSE_MARK = re.compile(r"[.,;:!?،؛؟।。，]")


class Match(NamedTuple):
    strength: float
    """1 if the gloss is in the translation, less if only a part of it is, or a word that begins like it."""
    position: int


NO_MATCH = Match(0.0, -1)


@lru_cache(maxsize=2**16)
def parts(gloss: str) -> tuple[str, ...]:
    """The words of a gloss that a translation might have.

    >>> parts("go.Out.PST")
    ('go', 'out')
    """
    return tuple(folded(part) for part in _WORD.findall(gloss) if part == "I" or not is_grammatical(part))


class Translation:
    def __init__(self, text: str) -> None:
        self.text = text
        self.written: list[str] = _WORD.findall(text)[:MAX_WORDS]
        self.words = [folded(word) for word in self.written]
        self.positions: dict[str, int] = {}
        self._by_stem: dict[str, list[int]] = {}
        for position, word in enumerate(self.words):
            if word not in self.positions:
                self.positions[word] = position
                self._by_stem.setdefault(word[:STEM], []).append(position)
        self._matches: dict[str, Match] = {}

    @cached_property
    def marks(self) -> list[str]:
        """For each word, the first mark of punctuation between it and the next."""
        gaps = _WORD.split(self.text, MAX_WORDS)[1:]
        return [found[0] if (found := _CLAUSE_MARK.search(gap)) else "" for gap in gaps]

    def _match_part(self, part: str) -> Match:
        if part in self.positions:
            return Match(1.0, self.positions[part])
        best = NO_MATCH
        for position in self._by_stem.get(part[:STEM], ()):
            word = self.words[position]
            strength = 1.8 * shared_start(word, part) / (len(word) + len(part))
            if strength > best.strength:
                best = Match(strength, position)
        return best

    def match(self, gloss: str) -> Match:
        found = self._matches.get(gloss)
        if found is None:
            matches = [self._match_part(part) for part in parts(gloss)] or [NO_MATCH]
            found = max(matches)
            if len(matches) > 1:
                mean = sum(match.strength for match in matches) / len(matches)
                found = Match((found.strength + mean) / 2, found.position)
            self._matches[gloss] = found
        return found

    def place(self, gloss: str) -> int:
        """The position of the word that a gloss stands for, or -1."""
        strength, position = self.match(gloss)
        return position if strength > 0.5 else -1

    def endings(self, glosses: Iterable[str]) -> list[tuple[str, str]]:
        """How the translation's words end, and how the glosses that stand for them do.

        >>> Translation("She carried it.").endings(["she", "carry", "PST"])
        [('e', 'e'), ('he', 'he'), ('ied', 'y')]
        """
        found = []
        for gloss in glosses:
            strength, position = self.match(gloss)
            if strength == 1 and len(gloss) >= STEM:
                found += [(gloss[-n:], gloss[-n:]) for n in (1, 2)]
            elif 0.5 < strength < 1 and len(parts(gloss)) == 1:
                word = self.written[position].lower()
                shared = shared_start(word, gloss)
                if STEM <= shared < len(word):
                    found.append((word[shared:], gloss[shared:]))
        return found
