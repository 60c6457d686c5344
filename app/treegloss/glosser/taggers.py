"""The models that label the morphemes of one tier: the ranker, and the two of Baldridge and Palmer (2009)."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from treegloss.glosser import contexts, kernels
from treegloss.glosser.candidates import PRIORS, GlossCandidates, TagCandidates
from treegloss.glosser.examples import TrainingExample
from treegloss.glosser.lexicon import Lexicon
from treegloss.glosser.result import Ranking, entropy
from treegloss.glosser.scorer import NONE, OTHERS, Bags, Design, Exercise, Options, Question, Scorer, hashes
from treegloss.glosser.surroundings import surround
from treegloss.glosser.translations import parts
from treegloss.glosses.sentence import LabelTier
from treegloss.glosses.spelling import uncapitalised
from treegloss.numerics.kernels import Array
from treegloss.numerics.tallies import ranked

OPEN_LABELS = 100
"""How many labels, those with the most forms, the paper's models offer a rare morpheme."""
DICTIONARY = 5  # a morpheme seen this often takes only the labels that it has had
_IN_DICTIONARY = 2  # the dense column that marks a label which the morpheme has had

Counts = Mapping[str, int]
DictionaryEntry = tuple[tuple[str, ...], bool]
"""What the tag dictionary says of a morpheme: the labels that it has had, and whether it may take others."""


class Morphemes(NamedTuple):
    """Morphemes from all over a corpus, which the paper's models can take at once, as simulations need."""

    contexts: Array
    types: Array  # the place of each morpheme in ``counts``
    counts: Sequence[Counts]  # of the labels that each distinct form has had


class Tagger:
    """What the models share. ``glosses`` are given to all, but only the ranker of tags looks at them."""

    design = Design([])

    def __init__(self, tier: LabelTier, lexicon: Lexicon, arrays: Mapping[str, Array] | None = None) -> None:
        self.tier, self.lexicon, self.labels = tier, lexicon, lexicon.tiers[tier]
        self.scorer = Scorer(self.design, arrays)

    def count(self, example: TrainingExample, change: int) -> None:
        """Keep any counts beyond the lexicon's."""

    def question(
        self, example: TrainingExample, glosses: Sequence[str], nearby: Sequence[str], ahead: bool
    ) -> Question | None:
        """The items to score, or None without weights. See ``Candidates`` for ``nearby`` and ``ahead``."""
        return None

    def rank(self, example: TrainingExample, glosses: Sequence[str]) -> list[Ranking]:
        known = example.labels[self.tier]
        question = self.question(example, glosses, known, ahead=True)
        assert question
        return self.scorer.rank(question, known)

    def train_on_corpus(
        self, morphemes: Morphemes, gold: Sequence[str], passes: int, random: np.random.Generator
    ) -> None:
        """Fit any weights. ``gold`` has a label for each of the morphemes' ``counts``."""

    def tag_corpus(self, morphemes: Morphemes) -> tuple[Array, Array]:
        """The hash of each morpheme's best label, and the entropy of all its labels."""
        raise NotImplementedError

    def recalled(self, example: TrainingExample, nearby: Sequence[str]) -> list[dict[str, int]]:
        """Each morpheme's labels with their counts; for a new one, those that this sentence gives it."""
        here: dict[str, dict[str, int]] = {}
        for form, label in zip(example.forms, nearby, strict=True):
            if label:
                here.setdefault(uncapitalised(form), {})[label] = 1
        return [
            dict(ranked(self.lexicon.seen(form, self.tier))) or here.get(uncapitalised(form), {})
            for form in example.forms
        ]


class Unigram(Tagger):
    """The baseline, which ranks a morpheme's own labels by frequency, and for a new one all labels."""

    def _ranking(self, counts: Counts, limit: int = OPEN_LABELS) -> Ranking:
        weights = counts or self.labels.tokens
        total = sum(weights.values())
        return [(label, weight / total) for label, weight in ranked(weights, limit)]

    def rank(self, example: TrainingExample, glosses: Sequence[str]) -> list[Ranking]:
        recalled = self.recalled(example, example.labels[self.tier])
        return [self._ranking(counts, 1 if example.long else OPEN_LABELS) for counts in recalled]

    def tag_corpus(self, morphemes: Morphemes) -> tuple[Array, Array]:
        new = self._ranking({})
        rankings = [self._ranking(counts) if counts else new for counts in morphemes.counts]
        best = hashes([ranking[0][0] if ranking else "" for ranking in rankings])
        return best[morphemes.types], np.array(list(map(entropy, rankings)))[morphemes.types]


class MaximumEntropy(Tagger):
    """A log-linear classifier over a window of two morphemes either way, with a tag dictionary."""

    design = Design(contexts.MAXENT_TEMPLATES, priors={_IN_DICTIONARY: 3}, hidden=0, rates=(0.2, 0.05))

    def _options(self, entries: Sequence[DictionaryEntry]) -> Options:
        is_needed = any(is_rare for _, is_rare in entries)
        open_labels = dict(ranked(self.labels.types, OPEN_LABELS)) if is_needed else {}
        names, starts, in_dictionary = list[str](), [0], list[int]()
        for known, is_rare in entries:
            in_dictionary += range(len(names), len(names) + len(known))
            names += [*(dict.fromkeys(known) | open_labels if is_rare else known), OTHERS]
            starts.append(len(names))
        kinds, rows = np.zeros(len(names), np.int64), np.zeros((len(names), _IN_DICTIONARY + 1))
        kinds[np.array(starts[1:]) - 1] = hashes([f"other {bool(known)}" for known, _ in entries])
        rows[in_dictionary, _IN_DICTIONARY] = 1
        return Options(names, np.column_stack([hashes(names), kinds]), rows, starts)

    def question(
        self, example: TrainingExample, glosses: Sequence[str], nearby: Sequence[str], ahead: bool
    ) -> Question:
        recalled = self.recalled(example, nearby if ahead else [""] * len(nearby))
        entries = [_entry(counts, example.long) for counts in recalled]
        return Question(contexts.attributes(example), self._options(entries))

    def _shared(self, morphemes: Morphemes, gold: Sequence[str]) -> tuple[Question, Array, Array]:
        """A question with an item for each distinct entry and label; its answers; each morpheme's item."""
        keys = list(zip(map(_entry, morphemes.counts), gold, strict=True))
        numbers = {key: number for number, key in enumerate(dict.fromkeys(keys))}
        question = Question(NONE, self._options([entry for entry, _ in numbers]))
        items = np.array([numbers[key] for key in keys])[morphemes.types]
        return question, question.answers([label for _, label in numbers]), items

    def train_on_corpus(
        self, morphemes: Morphemes, gold: Sequence[str], passes: int, random: np.random.Generator
    ) -> None:
        question, answers, items = self._shared(morphemes, gold)
        arrays = morphemes.contexts, question.ranges[items], answers[items], question.labels, question.dense
        exercise = Exercise(*arrays, *Bags.empty(len(items)))
        self.scorer.practise(exercise, random, np.tile(np.arange(len(items)), passes))

    def tag_corpus(self, morphemes: Morphemes) -> tuple[Array, Array]:
        question, _, items = self._shared(morphemes, [""] * len(morphemes.counts))
        order = np.lexsort((morphemes.types, items))
        arrays = morphemes.contexts[order], question.ranges[items[order]], question.labels, question.dense
        rows, bits = kernels.best(self.scorer.weights, self.scorer.network, *arrays)
        back = order.argsort()
        return question.labels[rows[back], 0], bits[back]


def _entry(counts: Counts, is_long: bool = False) -> DictionaryEntry:
    return tuple(counts), sum(counts.values()) < DICTIONARY and not is_long


class Ranker(Tagger):
    """A model that weighs each candidate by counts in context, the translation, and similar forms."""

    def __init__(self, tier: LabelTier, lexicon: Lexicon, arrays: Mapping[str, Array] | None = None) -> None:
        if tier == "gloss":
            self.design = Design(contexts.GLOSS_TEMPLATES, len(contexts.GLOSS_COUNTED), PRIORS, hidden=48)
        else:
            self.design = Design(contexts.TAG_TEMPLATES, len(contexts.TAG_COUNTED), PRIORS, hidden=8)
        super().__init__(tier, lexicon, arrays)

    def _attributes(self, example: TrainingExample, labels: Sequence[str], glosses: Sequence[str]) -> Array:
        table = contexts.attributes(example).copy()
        table[:, contexts.LABEL] = hashes(labels)
        if self.tier == "pos":
            table[:, contexts.GLOSS] = hashes(glosses)
        return table

    def _words(self, example: TrainingExample) -> Array:
        return hashes(list(example.translation.positions)) if self.tier == "gloss" else NONE

    def count(self, example: TrainingExample, change: int) -> None:
        labels = example.labels[self.tier]
        if any(labels):
            words = self._words(example)
            lexical = (
                hashes([label for label in dict.fromkeys(labels) if parts(label)]) if len(words) else NONE
            )
            self.scorer.count(
                self._attributes(example, labels, example.labels["gloss"]), lexical, words, change
            )

    def question(
        self, example: TrainingExample, glosses: Sequence[str], nearby: Sequence[str], ahead: bool
    ) -> Question:
        if self.tier == "pos":
            tags = TagCandidates(self.lexicon, example, nearby, ahead)
            tags.glosses = glosses
            attributes = self._attributes(example, tags.likely, glosses)
            words = ["", *example.translation.words]
            places = [example.translation.match(gloss).position + 1 for gloss in glosses]
            attributes[:, contexts.ENDING] = hashes([words[at][-2:] for at in places])
            attributes[:, contexts.CUE] = hashes([words[max(at - 1, 0)] for at in places])
            return Question(attributes, tags.options())
        found = GlossCandidates(self.lexicon, example, nearby, ahead)
        attributes = self._attributes(example, found.likely, glosses)
        bags = surround(example, found.likely, self.scorer.table, attributes)
        return Question(attributes, found.options(), bags, self._words(example))


TAGGERS: dict[str, type[Tagger]] = {"ranker": Ranker, "maxent": MaximumEntropy, "unigram": Unigram}
