"""The evidence for and against each way to cut a word, as the segmenter's columns and features."""

from collections.abc import Collection
from functools import lru_cache
from math import log1p

from treegloss.glosser.examples import TrainingExample
from treegloss.glosser.lexicon import Lexicon
from treegloss.glosser.morphology import END, GUESSED, LISTED, NEW, START, UNSEEN, Path, difference, lowered
from treegloss.glosser.scorer import hashed
from treegloss.glosser.translations import parts
from treegloss.glosser.wordlist import WordList
from treegloss.glosses.notation import parse
from treegloss.numerics.tallies import ranked

(
    ONE, SEARCHED, LETTERS, CAPITAL, OTHER, FAMILIARITY, SHARE, LIKELIHOOD, BEST, PER_LETTER,
    PARTS, NEW_STEMS, NEW_LETTERS, VARIANTS, SILENT, WHOLE, RAREST, MATCH, UNMATCHED, NEW_PAIRS, NAME,
    CHANGED, SHORT_STEM, SURPRISE, RARE_PIECES, LONGEST, NEW_END, MATCHED,
) = range(2, 30)  # fmt: skip

FEATURES = 48
"""The most hashed features of one segmentation."""
_CLASSED = 12  # A unit that this many others follow needs no class.


@lru_cache(maxsize=2**14)
def _spelling(letters: str, at: int, piece: str, before: str, unit: str) -> tuple[int, ...]:
    """The features of a unit that appears as a piece of a word, from its letter ``at`` on."""
    left, stop = f"  {letters[:at]}"[-2:], at + len(piece)
    features = (
        [f"cut {left} {letters[at : at + 2]}", f"rest {letters[at:]}", f"start {letters[:at]}"] if at else []
    )
    if unit == NEW:
        features += [f"new after {before} {min(len(piece), 6)}", f"new starts {piece[:2]} {before}"]
        features += [f"new ends {piece[-size:]}" for size in (1, 2, 3)]
    else:
        features += [f"piece {left[-1]} {piece} {unit}", f"unit {unit} {piece}"]
        if piece != unit:
            features.append(f"change {difference(lowered(unit), piece)} {letters[stop : stop + 1]}")
    return tuple(map(hashed, features))


class CutEvidence:
    """The evidence for the words of one sentence, whose segmentations share most of their parts."""

    def __init__(self, lexicon: Lexicon, example: TrainingExample, word_list: WordList) -> None:
        self.glosses, self.morphology = lexicon.tiers["gloss"], lexicon.morphology
        self.translation, self.word_list = example.translation, word_list
        self._meanings: dict[str, float | None] = {}
        self._pairs: dict[tuple[str, str], list[int]] = {}

    def _meaning(self, form: str) -> float | None:
        """How well the translation bears out what a morpheme is known to mean, if that is a word."""
        if form not in self._meanings:
            known: Collection[str] = self.glosses.by_form[form]
            if not known:
                known = [meaning for sense in self.word_list.senses(form) for meaning in sense.meanings]
            is_word = parts(self.glosses.likeliest(form) or next(iter(known), ""))
            self._meanings[form] = max(map(self.translation.match, known)).strength if is_word else None
        return self._meanings[form]

    def weigh_meaning(self, segmentation: str, row: list[float]) -> None:
        morphemes = parse(segmentation)
        row[PARTS] = len(morphemes) / 3
        for morpheme in morphemes if self.translation.text else ():
            if (strength := self._meaning(morpheme.form)) is not None:
                row[MATCH] = max(row[MATCH], strength)
                row[MATCHED] += strength
                row[UNMATCHED] += not strength

    def _pair(self, before: str, unit: str) -> list[int]:
        """The features of two units in a row. What else follows the first stands for its class."""
        if (before, unit) not in self._pairs:
            following = self.morphology.following[before]
            others = ranked(following, 3) if len(following) < _CLASSED else []
            classes = [f"class {other} {unit}" for other, _ in others if other != unit][:2]
            self._pairs[before, unit] = [hashed(f"pair {before} {unit}"), *map(hashed, classes)]
        return self._pairs[before, unit]

    def describe(self, word: str, path: Path, best: float, row: list[float]) -> list[int]:
        """Fill the row of a path that the search found, and return its features."""
        morphology, features, letters = self.morphology, list[int](), lowered(word)
        row[LIKELIHOOD], row[BEST] = max(path.score - best, -12) / 4, path.score == best
        row[PER_LETTER], row[WHOLE] = path.score / (1 + len(word)) / 2, len(path.steps) == 1
        before, at, rarest, chain = START, 0, 1000, [START]
        longest = max([len(step.piece) for step in path.steps])
        for position, (unit, piece, how) in enumerate(path.steps):
            bare = unit[1:] if position else unit
            if how in (UNSEEN, LISTED):
                row[NEW_STEMS] += 1
                row[NEW_LETTERS] += len(piece) / len(word)
                row[SHORT_STEM] += 2 / max(2, len(piece))
                row[NAME] = max(row[NAME], self.translation.match(piece).strength)
                bare = NEW
            else:
                count = morphology.units.get(bare, 1)
                row[VARIANTS] += how == GUESSED
                row[SILENT] += not piece
                row[CHANGED] += piece != bare
                row[RARE_PIECES] += 1 / (1 + morphology.pieces[piece].get(bare, 0))
                if before != NEW and bare not in morphology.following[before]:
                    row[NEW_PAIRS] += 1
                    row[SURPRISE] += log1p(morphology.totals.get(before, 0)) * log1p(count) / 15
                rarest = min(rarest, count)
            features += _spelling(letters, at, piece, before, bare)
            features += self._pair(before, bare)
            chain.append("*" if len(piece) == longest else bare)
            before, at = bare, at + len(piece)
        row[RAREST], row[LONGEST] = log1p(rarest % 1000) / 3, longest / len(word)
        row[NEW_END] = before != NEW and END not in morphology.following[before]
        threes = [f"three {a} {b} {c}" for a, b, c in zip(chain, chain[1:], [*chain[2:], END], strict=False)]
        own = [f"last {before} {word[-2:]}", f"around {chain[1]} {chain[-1]}", *threes]
        features = [*map(hashed, own), *self._pair(before, END), *features][:FEATURES]
        return [0, hashed(f"ends in {before}"), *features] + [0] * (FEATURES - len(features))
