"""The learner for the paper's two taggers, which a simulation trains and tests a thousand times.

It finds the contexts of all morphemes once, and hands the glosser's tagger many sentences at a time.
"""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from treegloss.evaluation.selection.strategies import Assessment
from treegloss.evaluation.simulation.learners import REFIT, Labeller
from treegloss.glosser.contexts import attributes
from treegloss.glosser.examples import TrainingExample
from treegloss.glosser.kernels import all_contexts
from treegloss.glosser.lexicon import Lexicon
from treegloss.glosser.scorer import Scorer, hashes
from treegloss.glosser.taggers import TAGGERS, Morphemes
from treegloss.glosses.sentence import Sentence
from treegloss.numerics.kernels import Array
from treegloss.numerics.tallies import add

PASSES = 2


class CorpusLearner(Labeller):
    """A learner for the very sentences that it was made with. It uses no label before it has learned it."""

    def __init__(self, sentences: Sequence[Sentence], model: str = "maxent", labelling: str = "both") -> None:
        super().__init__(labelling)
        self.model, self._sentences = model, sentences
        self.forget()
        self._numbers = {id(sentence): number for number, sentence in enumerate(sentences)}
        examples = list(map(TrainingExample.from_sentence, sentences))
        self._starts = np.cumsum([0, *(len(one.forms) for one in examples)])
        templates = self.tagger.scorer.templates
        self._contexts = np.concatenate([all_contexts(attributes(x), templates) for x in examples if x.forms])
        self._pairs = [pair for x in examples for pair in zip(x.forms, x.labels[self.tier], strict=True)]
        self._forms, self._gold = map(hashes, zip(*self._pairs, strict=True))

    def forget(self) -> None:
        """Begin another run."""
        self.tagger = TAGGERS[self.model](self.tier, Lexicon())
        self._learned, self._trained = np.zeros(0, np.int64), 0

    def learn(self, analyses: Sequence[Sentence]) -> None:
        tagger, rows = self.tagger, self._rows(analyses)[0]
        rows = rows[self._gold[rows] != 0]
        for form, label in map(self._pairs.__getitem__, rows.tolist()):
            tagger.labels.count(form, label, 1)
        self._learned = np.concatenate([self._learned, rows])
        if len(self._learned) > REFIT * self._trained:
            tagger.scorer, rows, self._trained = Scorer(tagger.design), self._learned, len(self._learned)
            tagger.scorer.make_room(len(rows))
        if len(rows):
            morphemes, gold = self._morphemes(rows, self._forms[rows] + 2 * self._gold[rows])
            # Each morpheme is left out of its own counts, so that training meets new ones.
            counts = list(map(dict, morphemes.counts))
            for own, label in zip(counts, gold, strict=True):
                add(own, label, -1)
            random = np.random.default_rng(len(self._learned))
            tagger.train_on_corpus(morphemes._replace(counts=counts), gold, PASSES, random)

    def assess(self, sentences: Sequence[Sentence], pieces: bool = True) -> list[Assessment]:
        rows, bounds = self._rows(sentences)
        _, bits, seen = self._tagged(rows)
        known = list(zip(self._forms[rows].tolist(), seen.tolist(), strict=True)) if pieces else []
        return [
            Assessment(b - a, total, total / max(b - a, 1), dict(known[a:b]))
            for (a, b), total in zip(pairwise(bounds.tolist()), _summed(bits, bounds).tolist(), strict=True)
        ]

    def marked(self, golds: Sequence[Sentence]) -> Array:
        rows, bounds = self._rows(golds)
        best, _, seen = self._tagged(rows)
        asked = self._gold[rows] != 0
        right = asked & (best == self._gold[rows])
        return _summed(np.column_stack([right, asked, right & (seen == 0), asked & (seen == 0)]), bounds)

    def _rows(self, sentences: Sequence[Sentence]) -> tuple[Array, Array]:
        """The numbers of the sentences' morphemes, and where each sentence begins among those."""
        numbers = np.array([self._numbers[id(sentence)] for sentence in sentences], np.int64)
        sizes = self._starts[numbers + 1] - self._starts[numbers]
        bounds = np.concatenate([[0], np.cumsum(sizes)])
        return np.arange(bounds[-1]) + np.repeat(self._starts[numbers] - bounds[:-1], sizes), bounds

    def _morphemes(self, rows: Array, keys: Array) -> tuple[Morphemes, list[str]]:
        """The morphemes in these rows, with a type for each distinct key, and a label of each type."""
        _, firsts, types = np.unique(keys, return_index=True, return_inverse=True)
        pairs, counts = [self._pairs[row] for row in rows[firsts].tolist()], self.tagger.labels.by_form
        morphemes = Morphemes(self._contexts[rows], types, [counts[form] for form, _ in pairs])
        return morphemes, [label for _, label in pairs]

    def _tagged(self, rows: Array) -> tuple[Array, Array, Array]:
        """The hash of each morpheme's best label, its entropy, and how often its form has been seen."""
        if not len(rows):
            return rows, rows, rows
        morphemes, _ = self._morphemes(rows, self._forms[rows])
        seen = np.array([sum(counts.values()) for counts in morphemes.counts])
        return *self.tagger.tag_corpus(morphemes), seen[morphemes.types]


def _summed(values: Array, bounds: Array) -> Array:
    sums = np.concatenate([np.zeros((1, *values.shape[1:]), np.int64), np.cumsum(values, axis=0)])
    return np.diff(sums[bounds], axis=0)
