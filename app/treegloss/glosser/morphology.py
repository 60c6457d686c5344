"""A generative model of words, and the search of it for the likeliest segmentations of a new one.

A word is a chain of *units* under a bigram model. A unit is a morpheme with the mark before it (``-lar``) and
any infixes in it, or else a stem never seen, which is spelled out letter by letter. Each unit appears as one
of the *pieces* with which it has been aligned. All counts are over different words, not their occurrences,
since new words resemble rare ones.
"""

from functools import lru_cache
from itertools import pairwise
from math import log
from typing import NamedTuple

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

_BEAM, _MARGIN = 6, 10.0
_NEW_STEMS = 2  # Only the best paths may go on with a new stem.
_MARKS = "-=~"
_RESPELLED = 0.1  # the share of a listed form that goes to its other spellings


class Step(NamedTuple):
    unit: str
    piece: str
    how: int


class Path(NamedTuple):
    score: float
    steps: tuple[Step, ...]

    @property
    def segmentation(self) -> str:
        return "".join(step.unit for step in self.steps)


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
        self.marks: Tally[str, str] = Tally()
        self.letters: dict[str, int] = {}
        """Letters and pairs of them, in different units."""
        self.infixes: Tally[str, int] = Tally()
        self.size = 0

    def count(self, word: str, segmentation: str, change: int) -> None:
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
        self.pieces.add(piece, bare, change)
        if new := add(self.units, bare, change):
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
        for context in (before,) if before in (START, NEW) else (NEW, before):
            if row := self.following.rows.get(context):
                weight = len(row) * (2 if context == before else 20)
                share = (row.get(unit, 0) + weight * share) / (self.totals[context] + weight)
        return log(share)

    def _spellings(self, letters: str) -> tuple[list[float], list[float], list[float]]:
        """Log probabilities of a new stem: to begin at each letter, to reach it, and to end after it."""

        def chance(first: str, second: str) -> float:
            return log((self.letters.get(first + second, 0) + 0.5) / (self.letters.get(first, 0) + 12))

        reach = [0.0]
        for first, second in pairwise(letters):
            reach.append(reach[-1] + chance(first, second))
        return [chance(" ", letter) for letter in letters], reach, [chance(letter, " ") for letter in letters]

    def _edges(self, piece: str) -> list[tuple[Step, float]]:
        """The known units that a piece may stand for, each with the log probability of appearing so."""
        seen = self.pieces[piece]
        edges = [
            (Step(unit, piece, ATTESTED), log(n / (self.units[unit] + 0.3))) for unit, n in ranked(seen, 6)
        ]
        if len(piece) > 1 and (variants := self.variants[skeleton(piece)]):
            unseen = {unit: self.units[unit] for unit in variants if unit not in seen}
            edges += [(Step(unit, piece, GUESSED), log(0.1 / (n + 1))) for unit, n in ranked(unseen, 3)]
        return edges

    def _listed(
        self, piece: str, is_first: bool, is_last: bool, word_list: WordList, trust: float
    ) -> list[tuple[str, Step, float]]:
        """The listed forms that a piece may stand for, where the corpus lacks them.

        They share part of the probability of a new stem, so each counts for less in a longer list.
        """
        edges = []
        for form in word_list.by_skeleton.get(skeleton(piece), ())[:_BEAM]:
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
        letters = lowered(word)
        if len(word) > MAX_LETTERS or not (self.size or word_list):
            return [whole(word)]
        begin, reach, end = self._spellings(letters)
        transitions: dict[tuple[str, str], float] = {}

        def transition(before: str, unit: str) -> float:
            if (score := transitions.get((before, unit))) is None:
                score = transitions[before, unit] = self._transition(before, unit)
            return score

        beams: list[Beam] = [[] for _ in range(len(word) + 1)]
        beams[0].append((0.0, START, ()))
        for at in range(len(word) + 1):
            beam = self._with_silent(_pruned(beams[at]))
            if at == len(word):
                break
            for stop in range(at + 1, len(word) + 1) if beam else ():
                piece, out = letters[at:stop], beams[stop]
                edges = [(step.unit, step, score) for step, score in self._edges(piece)]
                if self.infixes.rows or word_list.infixes:
                    edges += self._infixed(piece, word_list, trust)
                if word_list.listings:
                    edges += self._listed(piece, not at, stop == len(word), word_list, trust)
                for unit, step, emission in edges:
                    out += [
                        (s + transition(last, unit) + emission, unit, (*steps, step))
                        for s, last, steps in beam
                    ]
                if piece == "-" and at:  # A hyphen in the text is a boundary that is written.
                    out += [(s - 1, last, steps) for s, last, steps in beam]
                elif stop - at > 1 or len(word) == 1:
                    spelling = begin[at] + reach[stop - 1] - reach[at] + end[stop - 1]
                    step = Step(word[at:stop], piece, UNSEEN)
                    out += [
                        (s + transition(last, NEW) + spelling, NEW, (*steps, step))
                        for s, last, steps in beam[:_NEW_STEMS]
                    ]
        paths: dict[str, Path] = {}
        for score, steps in sorted(
            ((s + transition(last, END), steps) for s, last, steps in beam), reverse=True
        ):
            path = Path(score, tuple(self._marked(step, n) for n, step in enumerate(steps)))
            if len(parse(path.segmentation)) <= MAX_MORPHEMES:
                paths.setdefault(path.segmentation, path)
        return list(paths.values())[:limit] or [whole(word)]

    def _with_silent(self, beam: Beam) -> Beam:
        """The beam with the units that leave no letters, where they have been seen to follow."""
        silent, longer = self.pieces[""], []
        for score, last, steps in beam[:3] if silent else ():
            for unit in silent.keys() & self.following[last].keys():
                emission = log(silent[unit] / (self.units[unit] + 0.3))
                longer.append(
                    (
                        score + self._transition(last, unit) + emission,
                        unit,
                        (*steps, Step(unit, "", ATTESTED)),
                    )
                )
        return _pruned(beam + longer) if longer else beam

    def _marked(self, step: Step, position: int) -> Step:
        unit = segmented([Morpheme(step.unit)]) if step.how == UNSEEN else step.unit
        if position and not (step.how == LISTED and unit[0] in _MARKS):
            unit = next((mark for mark, _ in ranked(self.marks[unit], 1)), AFFIX) + unit
        return step._replace(unit=unit)


def _pruned(beam: Beam) -> Beam:
    beam.sort(reverse=True)
    return [entry for entry in beam[:_BEAM] if entry[0] > beam[0][0] - _MARGIN]
