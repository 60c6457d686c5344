"""The models that label the morphemes of one tier: the ranker, and the two of Baldridge and Palmer (2009)."""

from collections.abc import Mapping, Sequence

from treegloss.glosser import contexts
from treegloss.glosser.candidates import PRIORS, GlossCandidates, TagCandidates
from treegloss.glosser.examples import TrainingExample
from treegloss.glosser.kernels import GIVEN
from treegloss.glosser.lexicon import Lexicon
from treegloss.glosser.result import Ranking
from treegloss.glosser.scorer import NONE, Design, Options, Question, Scorer, hashed, hashes
from treegloss.glosser.tallies import ranked
from treegloss.glosser.translations import parts
from treegloss.glosses.sentence import Tier
from treegloss.glosses.spelling import uncapitalised
from treegloss.numerics.kernels import Array

OPEN_LABELS = 100
"""The paper's models give a rare morpheme a choice of this many labels: those with the most forms."""
DICTIONARY = 5  # a morpheme seen this often takes only the labels that it has had
_BAG = 80


class Tagger:
    """What the models share. ``glosses`` are given to all, but only the ranker of tags looks at them."""

    design = Design([])

    def __init__(self, tier: Tier, lexicon: Lexicon, arrays: Mapping[str, Array] | None = None) -> None:
        self.tier, self.lexicon, self.labels = tier, lexicon, lexicon.tiers[tier]
        self.scorer = Scorer(self.design, arrays)

    def count(self, example: TrainingExample, change: int) -> None:
        """Keep any counts beyond the lexicon's."""

    def question(
        self, example: TrainingExample, glosses: Sequence[str], nearby: Sequence[str], ahead: bool
    ) -> Question | None:
        """None if the model has no weights to train. See ``Candidates`` for ``nearby`` and ``ahead``."""
        return None

    def rank(self, example: TrainingExample, glosses: Sequence[str]) -> list[Ranking]:
        known = example.labels[self.tier]
        question = self.question(example, glosses, known, ahead=True)
        assert question
        return self.scorer.rank(question, known)

    def recalled(self, example: TrainingExample, nearby: Sequence[str]) -> list[dict[str, int]]:
        """Each morpheme's labels with their counts; for a new one, those that this sentence gives it."""
        here: dict[str, dict[str, int]] = {}
        for form, label in zip(example.forms, nearby, strict=True):
            if label:
                here.setdefault(uncapitalised(form), {})[label] = 1
        return [
            dict(self.lexicon.labels(form, self.tier)) or here.get(uncapitalised(form), {})
            for form in example.forms
        ]


class Unigram(Tagger):
    """A known morpheme takes its own labels by their frequency, and a new one any label by its frequency."""

    def rank(self, example: TrainingExample, glosses: Sequence[str]) -> list[Ranking]:
        rankings = []
        for counts in self.recalled(example, example.labels[self.tier]):
            weights = {label: count or 0.5 for label, count in counts.items()} or self.labels.tokens
            total = sum(weights.values())
            rankings.append(
                [
                    (label, weight / total)
                    for label, weight in ranked(weights, 1 if example.long else OPEN_LABELS)
                ]
            )
        return rankings


class MaximumEntropy(Tagger):
    """A log-linear classifier over a window of two morphemes either way, with a tag dictionary."""

    design = Design(contexts.MAXENT_TEMPLATES, priors={2: 3}, hidden=0, rates=(0.2, 0.05))

    def question(
        self, example: TrainingExample, glosses: Sequence[str], nearby: Sequence[str], ahead: bool
    ) -> Question:
        options, blank = Options(), [0.0] * GIVEN
        in_dictionary = [0.0, 0.0, 1.0, *blank[3:]]
        open_labels: dict[str, int] | None = None
        for counts in self.recalled(example, nearby if ahead else [""] * len(nearby)):
            labels = counts
            if sum(counts.values()) < DICTIONARY and not example.long:
                open_labels = open_labels or dict(ranked(self.labels.types, OPEN_LABELS))
                labels = counts | open_labels
            for label in labels:
                options.add(label, (hashed(label), 0), in_dictionary if label in counts else blank)
            options.close((0, hashed(f"other {bool(counts)}")), blank)
        return Question(contexts.attributes(example), options)


class Ranker(Tagger):
    """Weighs each candidate by counts in context, the translation, and what similar forms mean."""

    def __init__(self, tier: Tier, lexicon: Lexicon, arrays: Mapping[str, Array] | None = None) -> None:
        if tier == "gloss":
            self.design = Design(contexts.GLOSS_TEMPLATES, len(contexts.GLOSS_COUNTED), PRIORS)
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
        bag = [*example.translation.positions, *(f" {form}" for form in dict.fromkeys(example.forms))]
        attributes = self._attributes(example, found.likely, glosses)
        return Question(attributes, found.options(), hashes(bag[:_BAG]), self._words(example))


TAGGERS: dict[str, type[Tagger]] = {"ranker": Ranker, "maxent": MaximumEntropy, "unigram": Unigram}
