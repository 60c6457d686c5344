"""Chooses a word's segmentation: among those that it has had, or else among the best of a search."""

from collections.abc import Mapping, Sequence
from math import log1p

import numpy as np

from treegloss.glosser.contexts import marks_after, templates
from treegloss.glosser.cuts import (
    CAPITAL,
    FAMILIARITY,
    FEATURES,
    LIKELIHOOD,
    MATCH,
    ONE,
    OTHER,
    SHARE,
    CutEvidence,
)  # fmt: skip
from treegloss.glosser.examples import TrainingExample
from treegloss.glosser.kernels import BAG, GIVEN
from treegloss.glosser.lexicon import Lexicon
from treegloss.glosser.morphology import lowered, whole
from treegloss.glosser.result import Ranking
from treegloss.glosser.scorer import Bags, Design, Options, Question, Scorer, hashed, hashes
from treegloss.glosser.wordlist import NO_LIST, WordList
from treegloss.glosses.notation import parse
from treegloss.glosses.spelling import core, uncapitalised
from treegloss.numerics.kernels import Array

_WORD, _MARK, _WRITTEN, _ENDING = range(1, 5)
_DESIGN = Design(
    templates(
        (), (_WORD,), ((_WORD, -1),), ((_WORD, 1),), (_MARK,), (_WRITTEN,), ((_ENDING, -1),), ((_ENDING, 1),)
    ),
    priors={SHARE: 4, LIKELIHOOD: 3, OTHER: -1.5, MATCH: 1},
    hidden=16,
    rates=(0.1, 0.05),
)
_SEEN, _PATHS, _BAG = 8, 6, 80
_TRUSTED = 0.1  # enough for the forms of a list to count, even if its glosses are not the corpus's
_EFFORT = 12_000  # for a sentence; the search for a new word costs the square of its length


class Segmenter:
    def __init__(self, lexicon: Lexicon, arrays: Mapping[str, Array] | None = None) -> None:
        self.lexicon = lexicon
        self.scorer = Scorer(_DESIGN, arrays)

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
        options, asked, padding = Options(), set(positions), [0] * FEATURES
        morphology, effort = self.lexicon.morphology, 0
        trust, agreement = self._trust(word_list), self.lexicon.agreement
        if word_list and (agreement.is_foreign or (trust < _TRUSTED and agreement.is_contradicted)):
            word_list = NO_LIST
        evidence = CutEvidence(self.lexicon, example, word_list)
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
                for segmentation, count in seen[:_SEEN]:
                    row = blank.copy()
                    row[SHARE], row[BAG] = count / (total + 0.5), 1
                    evidence.weigh_meaning(segmentation, row)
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
                    evidence.weigh_meaning(segmentation := path.segmentation, row)
                    options.add(segmentation, evidence.describe(word, path, paths[0].score, row), row)
            blank[OTHER] = 1
            options.close([0, 0, *padding], blank)
        columns = [[""] * len(words), list(map(lowered, words)), marks_after(example)]
        columns += [[token.form for token in example.tokens], [word[-2:] for word in words]]
        attributes = np.stack([hashes(column) for column in columns], axis=1)
        bag = hashes([*example.translation.positions, *(f" {word}" for word in dict.fromkeys(words))][:_BAG])
        ranges = np.tile([0, len(bag)], (len(words), 1))
        return Question(attributes, options, Bags(bag, np.full(len(bag), 0.25, np.float32), ranges))

    def rank(self, example: TrainingExample, positions: Sequence[int], afresh: bool = False) -> list[Ranking]:
        question = self.question(example, positions, afresh, self.lexicon.word_list)
        rankings = self.scorer.rank(question, [""] * len(example.tokens))
        return [rankings[position] for position in positions]
