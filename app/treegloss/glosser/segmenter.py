"""Chooses a word's segmentation: among those that it has had, or else among the best of a search."""

from collections.abc import Collection, Mapping, Sequence
from math import log1p

import numpy as np

from treegloss.glosser.contexts import marks_after, templates
from treegloss.glosser.examples import TrainingExample
from treegloss.glosser.kernels import BAG, GIVEN
from treegloss.glosser.lexicon import Lexicon
from treegloss.glosser.morphology import GUESSED, LISTED, UNSEEN, Path, lowered, whole
from treegloss.glosser.result import Ranking
from treegloss.glosser.scorer import Design, Options, Question, Scorer, hashed, hashes
from treegloss.glosser.translations import parts
from treegloss.glosser.wordlist import NO_LIST, WordList
from treegloss.glosses.notation import parse
from treegloss.glosses.spelling import core, uncapitalised
from treegloss.numerics.kernels import Array

(
    ONE, SEARCHED, LETTERS, CAPITAL, OTHER, FAMILIARITY, SHARE, LIKELIHOOD, BEST, PER_LETTER,
    PARTS, NEW_STEMS, NEW_LETTERS, VARIANTS, SILENT, WHOLE, RAREST, MATCH, UNMATCHED, NEW_PAIRS, NAME,
    CHANGED,
) = range(2, 24)  # fmt: skip

_WORD, _MARK = 1, 2
_DESIGN = Design(
    templates((), (_WORD,), ((_WORD, -1),), ((_WORD, 1),), (_MARK,)),
    priors={SHARE: 4, LIKELIHOOD: 3, OTHER: -1.5, MATCH: 1},
    hidden=16,
    rates=(0.1, 0.05),
)
_PATHS, _FEATURES = 8, 16
_TRUSTED = 0.1  # enough for the forms of a list to count, even if its glosses are not the corpus's
_EFFORT = 12_000  # for a sentence; the search for a new word costs the square of its length


class Segmenter:
    def __init__(self, lexicon: Lexicon, arrays: Mapping[str, Array] | None = None) -> None:
        self.lexicon = lexicon
        self.scorer = Scorer(_DESIGN, arrays)

    def _meaning(
        self, example: TrainingExample, segmentation: str, row: list[float], word_list: WordList
    ) -> None:
        """How well the translation bears out what these morphemes are known to mean."""
        glosses, morphemes = self.lexicon.tiers["gloss"], parse(segmentation)
        row[PARTS] = len(morphemes) / 3
        for morpheme in morphemes if example.text else ():
            known: Collection[str] = glosses.by_form[morpheme.form]
            if not known:
                known = [meaning for sense in word_list.senses(morpheme.form) for meaning in sense.meanings]
            if parts(glosses.likeliest(morpheme.form) or next(iter(known), "")):
                strength = max(example.translation.match(gloss).strength for gloss in known)
                row[MATCH] = max(row[MATCH], strength)
                row[UNMATCHED] += not strength

    def _describe(
        self, example: TrainingExample, word: str, path: Path, best: float, row: list[float]
    ) -> list[int]:
        morphology, features = self.lexicon.morphology, []
        row[LIKELIHOOD], row[BEST] = max(path.score - best, -12) / 4, path.score == best
        row[PER_LETTER], row[WHOLE] = path.score / (1 + len(word)) / 2, len(path.steps) == 1
        before, letter, rarest = "^ ", "", 1000
        for position, (unit, piece, how) in enumerate(path.steps):
            bare = unit[1:] if position else unit
            if how in (UNSEEN, LISTED):
                row[NEW_STEMS] += 1
                row[NEW_LETTERS] += len(piece) / len(word)
                row[NAME] = max(row[NAME], example.translation.match(piece).strength)
                features += [f"new after {before} {min(len(piece), 6)}", f"new ends {piece[-2:]}"]
                bare = "?"
            else:
                row[VARIANTS] += how == GUESSED
                row[SILENT] += not piece
                row[CHANGED] += piece != bare
                row[NEW_PAIRS] += before != "?" and bare not in morphology.following[before]
                rarest = min(rarest, morphology.units.get(bare, 1))
                features += [f"pair {before} {bare}", f"piece {letter} {piece} {bare}"]
            before, letter = bare, piece[-1:] or letter
        row[RAREST] = log1p(rarest % 1000) / 3
        features = [f"last {before} {word[-2:]}", *features[: _FEATURES - 1]]
        return [0, hashed(f"ends in {before}"), *map(hashed, features)] + [0] * (_FEATURES - len(features))

    def _trust(self, word_list: WordList) -> float:
        """The chance that a new morpheme is listed, by how many known ones are, and how few whole words."""
        units, listed = self.lexicon.morphology.units, word_list.by_form.keys()
        morphemes = len(listed & units.keys()) + 1
        words = sum(word not in units for word in listed & self.lexicon.words.rows.keys())
        return (morphemes / (len(units) + 2) * morphemes / (morphemes + words)) ** 2 / 2

    def question(
        self,
        example: TrainingExample,
        positions: Sequence[int],
        afresh: bool = False,
        word_list: WordList = NO_LIST,
    ) -> Question:
        """An item for every token, with candidates at the positions. ``afresh`` ignores whole words."""
        options, asked, padding = Options(), set(positions), [0] * _FEATURES
        morphology, effort = self.lexicon.morphology, 0
        trust = self._trust(word_list)
        if trust < _TRUSTED and self.lexicon.agreement.is_contradicted:
            word_list = NO_LIST
        words = [core(token.form) for token in example.tokens]
        for position, word in enumerate(words):
            blank = [0.0] * GIVEN
            if position in asked:
                seen = [] if afresh else self.lexicon.segmentations(word)
                total = sum(count for _, count in seen)
                blank[ONE : CAPITAL + 1] = (
                    1,
                    not seen,
                    min(len(word), 15) / 8,
                    word[0].isupper() and position > 0,
                )
                blank[FAMILIARITY] = log1p(total) / 3
                for segmentation, count in seen[:_PATHS]:
                    row = blank.copy()
                    row[SHARE], row[BAG] = count / (total + 0.5), 0.25
                    self._meaning(example, segmentation, row, NO_LIST)
                    last = hashed(f"ends in {parse(segmentation)[-1].form}")
                    options.add(segmentation, [hashed(segmentation), last, *padding], row)
                written = word if position else uncapitalised(word)
                effort += 0 if seen else len(word) ** 2
                searched = effort <= _EFFORT and not example.long
                paths = (
                    []
                    if seen
                    else morphology.search(written, _PATHS, word_list, trust)
                    if searched
                    else [whole(written)]
                )
                for path in paths:
                    row = blank.copy()
                    self._meaning(example, path.segmentation, row, word_list)
                    options.add(
                        path.segmentation, self._describe(example, word, path, paths[0].score, row), row
                    )
            blank[OTHER] = 1
            options.close([0, 0, *padding], blank)
        columns = [[""] * len(words), list(map(lowered, words)), marks_after(example)]
        attributes = np.stack([hashes(column) for column in columns], axis=1)
        return Question(attributes, options, hashes(list(example.translation.positions)))

    def rank(self, example: TrainingExample, positions: Sequence[int], afresh: bool = False) -> list[Ranking]:
        question = self.question(example, positions, afresh, self.lexicon.word_list)
        rankings = self.scorer.rank(question, [""] * len(example.tokens))
        return [rankings[position] for position in positions]
