"""A generative model of words, and the search of it for the likeliest segmentations of a new one.

A word is a chain of *units* under a bigram model. A unit is a morpheme with the mark before it (``-lar``) and
any infixes in it, or else a stem never seen, which is spelled out letter by letter. Each unit appears as one
of the *pieces* with which it has been aligned. All counts are over different words, not their occurrences,
since new words resemble rare ones.
"""

from collections.abc import Iterator
from functools import cache, lru_cache
from itertools import pairwise
from math import inf, log
from typing import NamedTuple

from treegloss.comparison import shared_start
from treegloss.glosser.alignment import align
from treegloss.glosser.wordlist import NO_LIST, WordList, skeleton
from treegloss.glosses.notation import parse, segmented, surface, with_infixes
from treegloss.glosses.sentence import AFFIX, INFIX, MAX_MORPHEMES, Morpheme
from treegloss.numerics.tallies import Tally, add, ranked

MAX_LETTERS = 60
"""The length of the longest word that is searched."""
START, END, NEW = "^ ", "$ ", "? "
ATTESTED, GUESSED, UNSEEN, LISTED = range(4)
"""How a piece stands to its unit: seen so, a variant not seen yet, a new stem, or one of the word list."""

_BEAM, _MARGIN = 4, 7.0
_NEW_STEMS = 2  # Only the best paths may go on with a new stem.
_REMEMBERED = 500  # searches
_MARKS = "-=~"
_CHANGE, _CHANGES = 2, 6  # the most letters that a change of form leaves, and changes that leave the same
_SELDOM = 0.01  # the chance under which a change is not tried
_AT_START, _INSIDE, _AT_END = range(3)
_RESPELLED = 0.1  # the share of a listed form that goes to its other spellings
_SPELLINGS = 5  # listed forms that one piece may stand for


class Step(NamedTuple):
    unit: str
    piece: str
    how: int


class Path(NamedTuple):
    score: float
    steps: tuple[Step, ...]

    @property
    def segmentation(self) -> str:
        return "".join([step.unit for step in self.steps])


Edge = tuple[int, str, Step, float]
"""Where a piece stops, the unit under which it is counted, its step, and its log probability."""
Beam = list[tuple[float, str, tuple[Step, ...]]]
"""Paths that end at one letter, each as its score, its last unit and its steps."""


def lowered(word: str) -> str:
    """The word in lower case, letter for letter, so that positions stay."""
    lower = word.lower()
    return lower if len(lower) == len(word) else "".join(letter.lower()[0] for letter in word)


def whole(word: str) -> Path:
    return Path(0.0, (Step(segmented([Morpheme(word)]), lowered(word), UNSEEN),))


@lru_cache(maxsize=2**15)
def _units(word: str, segmentation: str) -> tuple[tuple[str, str, str], ...]:
    """Each unit with its piece, and with its own letters."""
    groups = with_infixes(parse(segmentation))
    forms = [lowered(surface(group)) for group in groups]
    if max(len(word), len(segmentation) // 2) > MAX_LETTERS:
        return ()
    return tuple(zip(map(segmented, groups), align(lowered(word), forms), forms, strict=True))


@lru_cache(maxsize=2**14)
def difference(form: str, piece: str) -> tuple[str, str, int]:
    """The letters of a form that change, what they become, and whether at its start, inside or at its end.

    >>> difference("kitap", "kitab"), difference("burun", "burn")
    (('p', 'b', 2), ('u', '', 1))
    """
    start = shared_start(form, piece)
    end = shared_start(form[start:][::-1], piece[start:][::-1])
    place = _AT_END if not end else _INSIDE if start else _AT_START
    return form[start : len(form) - end], piece[start : len(piece) - end], place


def _bare(unit: str) -> str:
    return unit[1:] if unit[:1] in _MARKS else unit


class Morphology:
    def __init__(self) -> None:
        self.units: dict[str, int] = {}
        """The counts of units by their bare forms, as are the keys of ``following``."""
        self.following: Tally[str, str] = Tally()
        self.totals: dict[str, int] = {}
        self.pieces: Tally[str, str] = Tally()
        self.variants: Tally[str, str] = Tally()
        """Units by the skeletons of pieces that they might appear as."""
        self.forms: Tally[str, str] = Tally()
        """Units by their letters."""
        self.beginnings: dict[str, int] = {}
        """Every start of the ``forms``, so that a look for one can stop early."""
        self.changes: Tally[str, tuple[str, int]] = Tally()
        """The ``difference`` of each unit and piece, by the letters that it leaves."""
        self.marks: Tally[str, str] = Tally()
        self.letters: dict[str, int] = {}
        """Letters and pairs of them, in different units."""
        self.infixes: Tally[str, int] = Tally()
        self.size = 0
        self._found: dict[tuple[str, int, WordList, float], list[Path]] = {}
        """The searches since the counts last changed. Each step of an annotator asks for them again."""

    def count(self, word: str, segmentation: str, change: int) -> None:
        self._found.clear()
        units = _units(word, segmentation)
        longest = max((form for _, _, form in units), key=len, default="")
        before, stem_before = START, False
        for unit, piece, form in (*units, (END, "", "")) if units else ():
            bare = _bare(unit)
            if unit != END:
                self._count_unit(bare, piece, form, change)
                if bare != unit:
                    self.marks.add(bare, unit[0], change)
            stem = unit != END and form == longest
            # Stems also stand in for stems never seen.
            for a, b in [(before, bare)] + [(before, NEW)] * stem + [(NEW, bare)] * stem_before:
                self.following.add(a, b, change)
                add(self.totals, a, change)
            before, stem_before = bare, stem
        for morpheme in parse(segmentation) if "<" in segmentation else ():
            if morpheme.boundary == INFIX and morpheme.form:
                self.infixes.add(morpheme.form, morpheme.at, change)

    def _count_unit(self, bare: str, piece: str, form: str, change: int) -> None:
        self.size += change
        if (new := self.pieces.add(piece, bare, change)) and piece != form:
            old, left, place = difference(form, piece)
            if len(left) < len(piece) and len(old) <= _CHANGE + 1:
                self.changes.add(left, (old, place), new)
        if new := add(self.units, bare, change):
            self.forms.add(form, bare, new)
            for stop in range(len(form) + 1):
                add(self.beginnings, form[:stop], new)
            key = skeleton(form)
            for variant in (key, key[:-1]) if len(key) > 2 else (key,):
                self.variants.add(variant, bare, new)
            for first, second in zip(f" {form}", f"{form} ", strict=True):
                add(self.letters, first, new)
                add(self.letters, first + second, new)

    def _transition(self, before: str, unit: str) -> float:
        """log P(unit | before) by Witten-Bell, backed off to what follows any stem, and then to frequency."""
        if unit in (END, NEW):
            share = 0.3 if unit == END else 0.1
        else:
            share = 0.6 * self.units[unit] / (self.size + 5)
        rows = self.following.rows
        if before != START and before != NEW and (row := rows.get(NEW)):
            share = (row.get(unit, 0) + 20 * len(row) * share) / (self.totals[NEW] + 20 * len(row))
        if row := rows.get(before):
            share = (row.get(unit, 0) + 2 * len(row) * share) / (self.totals[before] + 2 * len(row))
        return log(share)

    def _spellings(self, letters: str) -> tuple[list[float], list[float], list[float]]:
        """Log probabilities of a new stem: to begin at each letter, to reach it, and to end after it."""

        def chance(first: str, second: str) -> float:
            return log((self.letters.get(first + second, 0) + 0.5) / (self.letters.get(first, 0) + 12))

        reach = [0.0]
        for first, second in pairwise(letters):
            reach.append(reach[-1] + chance(first, second))
        return [chance(" ", letter) for letter in letters], reach, [chance(letter, " ") for letter in letters]

    def _changes(self, left: str) -> list[tuple[str, int, float]]:
        """The letters that have turned into these in more than one unit, with their place and the chance."""
        found = []
        for (old, place), count in ranked(self.changes[left], _CHANGES) if left in self.changes.rows else ():
            context = (f" {old[:1]}", old[:2], f"{old[-1:]} ")[place]
            if (
                count > 1
                and (chance := count / (count + self.letters.get(context, len(self.units)))) > _SELDOM
            ):
                found.append((old, place, chance))
        return found

    def _alternants(self, letters: str) -> Iterator[tuple[int, int, str, float]]:
        """Known units that would give a piece if they changed as others have: start, stop, unit, chance."""
        size, forms, changes = len(letters), self.forms.rows, cache(self._changes)
        beginnings = self.beginnings
        for first in range(size + 1):
            begun = [at for at in range(first) if letters[at:first] in beginnings]
            for last in range(first, min(first + _CHANGE, size) + 1):
                for old, place, chance in changes(letters[first:last]):
                    stops = (last,) if place == _AT_END else range(last + 1, size + 1)
                    for at in begun if place else (first,):
                        head = letters[at:first] + old
                        for stop in stops:
                            if (form := head + letters[last:stop]) not in beginnings:
                                break
                            if form in forms and stop - at > 1:
                                yield from ((at, stop, unit, chance) for unit in forms[form])

    def _lattice(self, letters: str, word_list: WordList, trust: float) -> list[list[Edge]]:
        """For each letter, the known and listed units that a piece which begins there may stand for."""
        guessed: dict[tuple[int, int, str], float] = {}
        edges: list[list[Edge]] = [[] for _ in range(len(letters) + 1)]
        plain = list(map(skeleton, letters))
        for at in range(len(letters)):
            key = ""
            for stop in range(at + 1, len(letters) + 1):
                piece, found = letters[at:stop], []
                key += "" if key.endswith(plain[stop - 1]) else plain[stop - 1]
                if seen := self.pieces.rows.get(piece):
                    for unit, n in ranked(seen, 6):
                        found.append((unit, Step(unit, piece, ATTESTED), log(n / (self.units[unit] + 0.3))))
                if len(piece) > 1 and (variants := self.variants.rows.get(key)):
                    unseen = {unit: self.units[unit] for unit in variants if unit not in (seen or ())}
                    guessed |= {(at, stop, unit): 0.1 for unit, _ in ranked(unseen, 3)}
                if self.infixes.rows or word_list.infixes:
                    found += self._infixed(piece, word_list, trust)
                if key in word_list.by_skeleton:
                    found += self._listed(piece, not at, stop == len(letters), word_list, trust)
                for edge in found:
                    edges[at].append((stop, *edge))
        for at, stop, unit, chance in self._alternants(letters):
            guessed[at, stop, unit] = max(chance, guessed.get((at, stop, unit), 0))
        for (at, stop, unit), chance in guessed.items():
            if unit not in self.pieces[piece := letters[at:stop]]:
                edges[at].append(
                    (stop, unit, Step(unit, piece, GUESSED), log(chance / (self.units[unit] + 1)))
                )
        return edges

    def _listed(
        self, piece: str, is_first: bool, is_last: bool, word_list: WordList, trust: float
    ) -> list[tuple[str, Step, float]]:
        """The listed forms that a piece may stand for, where the corpus lacks them.

        They share part of the probability of a new stem, so each counts for less in a longer list.
        """
        edges = []
        for form in word_list.by_skeleton.get(skeleton(piece), ())[:_SPELLINGS]:
            unit, is_same = segmented([Morpheme(form)]), lowered(form) == piece
            if unit in self.units or " " in form or not (is_same or len(piece) > 2):
                continue
            fitting = (
                one for one in word_list.senses(form) if one.fits(is_first, is_last) and not one.is_complex
            )
            for before, after in dict.fromkeys((one.before, one.after) for one in fitting):
                if not (before and after):
                    size = len(word_list.affixes if before or after else word_list)
                    share = trust / size * (1 if is_same else _RESPELLED)
                    edges.append((NEW, Step(before * (before in _MARKS) + unit, piece, LISTED), log(share)))
        return edges

    def _infixed(self, piece: str, word_list: WordList, trust: float) -> list[tuple[str, Step, float]]:
        """Known hosts with a known infix, where it has been seen or else after the first letter."""
        found = []
        for infix in sorted(self.infixes.rows.keys() | word_list.infixes):
            for at in sorted(self.infixes[infix]) or [1]:
                if piece.startswith(infix, at):
                    rest = piece[:at] + piece[at + len(infix) :]
                    hosts = [(host, host, 0.1) for host, _ in ranked(self.pieces[rest], 2)]
                    if not hosts and word_list.senses(rest):
                        hosts = [(NEW, segmented([Morpheme(rest)]), 0.1 * trust / len(word_list))]
                    for counted, host, share in hosts:
                        (morpheme, *others) = parse(host)
                        if not others and at <= len(morpheme.form):
                            unit = segmented([morpheme, Morpheme(infix, boundary=INFIX, at=at)])
                            found.append((counted, Step(unit, piece, GUESSED), log(share)))
        return found

    def search(self, word: str, limit: int, word_list: WordList = NO_LIST, trust: float = 1) -> list[Path]:
        """The best segmentations, by a beam search from left to right.

        ``trust`` is the chance that a new morpheme is in the word list.
        """
        if (key := (word, limit, word_list, trust)) not in self._found:
            if len(self._found) == _REMEMBERED:
                self._found.clear()
            self._found[key] = self._search(*key)
        return self._found[key]

    def _search(self, word: str, limit: int, word_list: WordList, trust: float) -> list[Path]:
        letters = lowered(word)
        if len(word) > MAX_LETTERS or not (self.size or word_list):
            return [whole(word)]
        begin, reach, end = self._spellings(letters)
        transition, silent, marked = cache(self._transition), cache(self._silent), cache(self._marked)
        edges, size = self._lattice(letters, word_list, trust), len(word)
        beams: list[Beam] = [[(0.0, START, ())], *([] for _ in word)]
        floors = [-inf] * (size + 1)
        stems: list[tuple[float, int, tuple[Step, ...]]] = []  # new ones that have begun, the best first

        def extend(stop: int, score: float, unit: str, steps: tuple[Step, ...], *step: Step) -> None:
            """Add a path. One that scores under its letter's floor would be pruned, and is never made."""
            beams[stop].append((score, unit, steps + step))
            if score - _MARGIN > floors[stop]:
                floors[stop] = score - _MARGIN

        for at in range(size + 1):
            long_enough = [stem for stem in stems if at - stem[1] >= min(2, size)]
            for score, start, steps in long_enough[: _BEAM if at < size else None]:
                if (total := score + reach[at - 1] + end[at - 1]) <= floors[at]:
                    break
                extend(at, total, NEW, steps, Step(word[start:at], letters[start:at], UNSEEN))
            for score, last, steps in _pruned(beams[at])[:3] if self.pieces[""] else ():
                for step, chance in silent(last):
                    if score + chance > floors[at]:
                        extend(at, score + chance, step.unit, steps, step)
            beam = _pruned(beams[at])
            for stop, unit, step, emission in edges[at]:
                for score, last, steps in beam:
                    if score + emission < floors[stop]:
                        break
                    if (total := score + transition(last, unit) + emission) > floors[stop]:
                        extend(stop, total, unit, steps, step)
            if at and letters[at : at + 1] == "-":  # A hyphen in the text is a boundary that is written.
                for score, last, steps in beam:
                    extend(at + 1, score - 1, last, steps)
            for score, last, steps in beam[:_NEW_STEMS] if at < size else ():
                stems.append((score + transition(last, NEW) + begin[at] - reach[at], at, steps))
            stems.sort(reverse=True)
        paths: dict[str, Path] = {}
        # A path under the floor is there only if it happened to be made before a better one.
        complete = (entry for entry in beams[size] if entry[0] > floors[size])
        ends = sorted(((s + transition(last, END), steps) for s, last, steps in complete), reverse=True)
        for score, steps in ends:
            if len(paths) == limit or score < ends[0][0] - _MARGIN:
                break
            path = Path(score, tuple([marked(step, not n) for n, step in enumerate(steps)]))
            if len(parse(segmentation := path.segmentation)) <= MAX_MORPHEMES:
                paths.setdefault(segmentation, path)
        return list(paths.values()) or [whole(word)]

    def _silent(self, before: str) -> list[tuple[Step, float]]:
        """The units that leave no letters, where they have been seen to follow."""
        silent = self.pieces[""]
        return [
            (
                Step(unit, "", ATTESTED),
                self._transition(before, unit) + log(silent[unit] / (self.units[unit] + 0.3)),
            )
            for unit in silent.keys() & self.following[before].keys()
        ]

    def _marked(self, step: Step, is_first: bool) -> Step:
        unit = segmented([Morpheme(step.unit)]) if step.how == UNSEEN else step.unit
        if not is_first and not (step.how == LISTED and unit[0] in _MARKS):
            unit = next((mark for mark, _ in ranked(self.marks[unit], 1)), AFFIX) + unit
        return Step(unit, step.piece, step.how)


def _pruned(beam: Beam) -> Beam:
    beam.sort(reverse=True)
    return [entry for entry in beam[:_BEAM] if entry[0] > beam[0][0] - _MARGIN]
