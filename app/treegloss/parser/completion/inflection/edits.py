"""The steps that lead from a form to its lemma, each of which can be tried on another word."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from operator import eq
from typing import NamedTuple

from treegloss.comparison import shared_start

LONGEST = 100
"""The most letters of a word in which stems are sought. That work grows with the square of the length."""
_AFFIX = 4  # the most letters that are taken for a prefix or an infix
_CHANGES = (1, 1), (1, 2), (2, 1), (2, 2)  # how many letters of a stem may give way to how many others


def lowered(text: str) -> str:
    """A text in lower case, letter for letter. ``str.lower`` makes two characters of one capital."""
    return text.replace("İ", "i").lower()


class Ending(NamedTuple):
    """A new ending, perhaps with a change in the stem, which is followed by ``kept`` letters of any kind."""

    old: str = ""
    new: str = ""
    kept: int = 0
    doubling: int = 0  # 1 repeats the letter before those that are kept, and -1 drops a repeated one
    old_stem: str = ""
    new_stem: str = ""

    def apply(self, form: str) -> str:
        """The form with the new ending, or the empty string if it lacks what is to be replaced."""
        old, new, kept, doubling, old_stem, new_stem = self
        end = len(form) - len(old)
        if end < kept or not form.endswith(old):
            return ""
        if not (doubling or old_stem):
            return form[:end] + new
        start, rest = form[: end - kept], form[end - kept : end] + new
        if old_stem:
            return start[: -len(old_stem)] + new_stem + rest if start.endswith(old_stem) else ""
        if doubling > 0:
            return start and start + start[-1] + rest
        return start[:-1] + rest if start[-2:-1] == start[-1:] != "" else ""


def ending_of(form: str, lemma: str) -> Ending:
    stem = shared_start(form, lemma)
    old, new, last = form[stem:], lemma[stem:], form[stem - 1 : stem]

    def changed(dropped: int, added: int, *change: int | str) -> Ending:
        kept = shared_start(old[dropped:], new[added:])
        return Ending(old[dropped + kept :], new[added + kept :], kept, *change)  # type: ignore[arg-type]

    if stem and new[:1] == last:
        return changed(0, 1, 1)
    if stem and old[:1] == last:
        return changed(1, 0, -1)
    for a, b in _CHANGES:
        if old[a : a + 1] == new[b : b + 1] != "":
            return changed(a, b, 0, old[:a], new[:b])
    return Ending(old, new)


class Joint(NamedTuple):
    """A change before the last stem: a prefix or an infix goes, or the parts of a compound are marked."""

    is_initial: bool
    old: str
    new: str

    def places(self, word: str) -> Iterator[int]:
        """Where it can be made, so that a stem is left on either side."""
        last = len(word) - len(self.old) - 2
        place = word.find(self.old, 0 if self.is_initial else 2)
        while 0 <= place <= (min(last, 0) if self.is_initial else last):
            yield place
            place = word.find(self.old, place + 1)


def _likeness(a: str, b: str) -> int:
    return sum(map(eq, a, b)) + (a[:1] == b[:1])


def _last_stem(form: str, lemma: str) -> tuple[int, int]:
    """Where the last stem begins, in the form and in the lemma."""
    for start in range(len(lemma) - 1, 1, -1):
        if is_mark(mark := lemma[start - 1]) and lemma.count(mark) > form.count(mark):
            fits = ((_likeness(form[n:], lemma[start:]), -abs(n - start + 1), n) for n in range(len(form)))
            return max(fits)[2], start
    same = shared_start(form, lemma)
    if same >= min(len(form), len(lemma)) - 1:
        return 0, 0
    if not same:
        for a in range(_AFFIX + 1):
            for b in range(_AFFIX):
                if shared_start(form[a:], lemma[b:]) > 3:
                    return a, b
    drops = [(n, 0) for n in range(1, _AFFIX + 1) if form[n : n + 1] == lemma[0]]
    drops += [
        (same + n, same) for n in range(2, _AFFIX + 1) if shared_start(form[same + n :], lemma[same:]) > 2
    ]
    fit, a, b = max(((b + _likeness(form[a:], lemma[b:]), a, b) for a, b in drops), default=(0, 0, 0))
    return (a, b) if fit > _likeness(form, lemma) + 1 else (0, 0)


def is_mark(letter: str) -> bool:
    """Whether a character may stand between the parts of a lemma."""
    return letter in "_#|+=~-/· "


class Edit(NamedTuple):
    """How a form becomes its lemma, both in lower case."""

    ending: Ending
    joint: Joint | None
    place: int  # of the joint
    stem: str  # the lemma from the joint on


@lru_cache(maxsize=1 << 12)
def edit(form: str, lemma: str) -> Edit:
    """The edit of a form and a lemma in lower case.

    >>> edit("opgewerkt", "op_werken")[1:]
    (Joint(is_initial=False, old='ge', new='_'), 2, 'werken')
    """
    a, b = _last_stem(form, lemma) if max(len(form), len(lemma)) <= LONGEST else (0, 0)
    place = shared_start(form[:a], lemma[:b])
    joint = Joint(not place, form[place:a], lemma[place:b]) if a or b else None
    return Edit(ending_of(form[a:], lemma[b:]), joint, place, lemma[b:])


def recased(lemma: str, form: str) -> str:
    """A lemma in lower case, with the capitals of the form as far as the two agree."""
    same = shared_start(lowered(form), lemma)
    return form[:same] + lemma[same:]


class Particle(NamedTuple):
    """How another word of the sentence is written into a lemma."""

    is_before: bool
    mark: str

    def apply(self, lemma: str, word: str) -> str:
        return word + self.mark + lemma if self.is_before else lemma + self.mark + word


def without_particle(form: str, lemma: str, words: Sequence[str]) -> tuple[str, str, Particle | None]:
    """A lemma without a word that it has and its form lacks; that word; and how it was joined.

    >>> without_particle("gave", "give_up", ["we", "gave", "up"])
    ('give', 'up', Particle(is_before=False, mark='_'))
    """
    if len(lemma) > len(form) or not lemma.isalpha():
        found = {word for word in words if 1 < len(word) < len(lemma) - 2 and word in lemma}
        for word in sorted(found, key=lambda word: (-len(word), word)):
            before, after = lemma.removesuffix(word), lemma.removeprefix(word)
            if after != lemma and not form.startswith(word[:-1] if len(word) > 2 else word):
                if is_mark(after[0]):
                    return after[1:], word, Particle(True, after[0])
                if after[0] == form[0] and _likeness(form, after) > _likeness(form, lemma) + 1:
                    return after, word, Particle(True, "")
            if before != lemma and word not in form and is_mark(before[-1]):
                return before[:-1], word, Particle(False, before[-1])
    return lemma, "", None
