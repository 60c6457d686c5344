"""The glosser: suggest around what is confirmed, learn, forget."""

import json
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from treegloss.errors import UserError
from treegloss.glosser.lessons import Archive, Lesson
from treegloss.glosser.lexicon import Lexicon
from treegloss.glosser.result import Ranking, Suggestion
from treegloss.glosser.scorer import Exercise, Question, Scorer
from treegloss.glosser.segmenter import Segmenter
from treegloss.glosser.suggesting import alternatives, suggest
from treegloss.glosser.taggers import TAGGERS
from treegloss.glosses.notation import parse, with_labels
from treegloss.glosses.sentence import TIERS, Entry, Sentence, Word
from treegloss.parser.kernels import Array
from treegloss.parser.snapshots import nest, unnest

MODELS = {
    "ranker": "Candidate ranker: uses context, the translation and similar forms",
    "maxent": "Maximum entropy tagger: two morphemes on either side, and spelling",
    "unigram": "Unigram baseline: the most frequent label of each morpheme",
}

Progress = Callable[[str, float], None]
"""Told what is being done, and how far it is from 0 to 1. It may raise to stop the work."""

Asked = tuple[Scorer, Question, Sequence[str]]

PASSES = 3
_TRAINING_MORPHEMES = 100_000  # Past this, weights are fitted on a sample. Counts always take in everything.
_TRAINING_WORDS = 8_000  # The same for the segmenter, whose search is slow.
_REHEARSAL = 8  # old sentences for each new one, unless they have more morphemes than the next line allows
_REHEARSAL_MORPHEMES = 120


def _quietly(stage: str, done: float) -> None:
    pass


class Glosser:
    """Not safe to share between threads without a lock."""

    def __init__(self, state: Mapping[str, Any], arrays: Mapping[str, Mapping[str, Array]]) -> None:
        """Use ``train`` or ``from_arrays``."""
        self.model: str = state["model"]
        if self.model not in MODELS:
            raise UserError(f"There is no glossing model “{self.model}”. Choose from {', '.join(MODELS)}.")
        self.lexicon = Lexicon.from_json(state["lexicon"]) if "lexicon" in state else Lexicon()
        self.archive = Archive(arrays.get("archive"))
        self.taggers = {tier: TAGGERS[self.model](tier, self.lexicon, arrays.get(tier)) for tier in TIERS}
        self.segmenter = Segmenter(self.lexicon, arrays.get("segmenter"))
        self._trained, self._changes, self._morphemes = state.get("sizes", (0, 0, 0))

    @classmethod
    def train(
        cls,
        sentences: Mapping[int, Sentence],
        model: str = "ranker",
        word_list: Iterable[Entry] = (),
        progress: Progress = _quietly,
    ) -> "Glosser":
        self = cls({"model": model, "sizes": (len(sentences), 0, 0)}, {})
        self.set_word_list(word_list)
        random = np.random.default_rng(0)
        keys, sample, morphemes = sorted(sentences), [], 0
        for done, place in enumerate(random.permutation(len(keys))):
            if done % 200 == 0:
                progress("Counting morphemes", done / len(keys))
            lesson = self._add(keys[place], sentences[keys[place]])
            if (morphemes := morphemes + len(lesson.forms)) <= _TRAINING_MORPHEMES or not sample:
                sample.append(lesson)
        self._fit(sample, random, progress)
        return self

    def _fit(self, lessons: Sequence[Lesson], random: np.random.Generator, progress: Progress) -> None:
        """Every tenth lesson is kept for the last pass, so that it can first show how sure to be."""
        exercises: dict[Scorer, list[Exercise]] = {scorer: [] for scorer in self._scorers().values()}
        held: list[Asked] = []
        late: dict[Scorer, list[Exercise]] = {scorer: [] for scorer in exercises}
        words = 0
        for done, lesson in enumerate(lessons):
            if done % 200 == 0:
                progress("Weighing the evidence", done / len(lessons))
            words += len(lesson.tokens)
            for scorer, question, gold in self._ask(lesson, done % 2 == 1, words <= _TRAINING_WORDS):
                (late if done % 10 == 9 else exercises)[scorer].append(scorer.exercise(question, gold))
                if done % 10 == 9:
                    held.append((scorer, question, gold))
        progress("Fitting weights", 0)
        for scorer in exercises:
            scorer.practise(exercises[scorer], PASSES - 1, random)
        for scorer, question, gold in held:
            scorer.calibrate(question, gold)
        for scorer in exercises:
            scorer.practise(exercises[scorer] + late[scorer] * 2, 1, random)

    def _scorers(self) -> dict[str, Scorer]:
        return {tier: self.taggers[tier].scorer for tier in TIERS} | {"segmenter": self.segmenter.scorer}

    def _count(self, lesson: Lesson, change: int, words: bool = True) -> None:
        self.lexicon.count_morphemes(lesson, change)
        if words:
            self.lexicon.count_words(lesson, change)
        for tagger in self.taggers.values():
            tagger.count(lesson, change)

    def _add(self, key: int, sentence: Sentence) -> Lesson:
        lesson = Lesson.of(sentence)
        self.archive.add(key, lesson)
        self._count(lesson, 1)
        self._morphemes += len(lesson.forms)
        for tier, tagger in self.taggers.items():
            tagger.scorer.make_room(self._morphemes if self.lexicon.has(tier) else 0)
        self.segmenter.scorer.make_room(self._morphemes // 8)
        return lesson

    def _ask(self, lesson: Lesson, in_order: bool, segment: bool) -> Iterator[Asked]:
        """The questions that a learned lesson poses. It is left out of all counts while they are yielded, so
        that the models meet its rare morphemes as they will meet new ones.

        ``in_order`` shows each morpheme the labels before it, as when an annotator goes through the sentence.
        """
        self._count(lesson, -1, segment)
        try:
            for tier, tagger in self.taggers.items():
                gold = lesson.labels[tier]
                nearby = gold if in_order else [""] * len(gold)
                if any(gold) and (question := tagger.question(lesson, lesson.labels["gloss"], nearby, False)):
                    yield tagger.scorer, question, gold
            cuts = [token.segmentation or "" for token in lesson.tokens]
            if segment and any(cuts):
                positions = [position for position, cut in enumerate(cuts) if cut]
                yield self.segmenter.scorer, self.segmenter.question(lesson, positions), cuts
        finally:
            self._count(lesson, 1, segment)

    def learn(self, key: int, sentence: Sentence) -> None:
        """Add a sentence's known values, in place of any with the same key. The key seeds the rehearsal."""
        sentence.check()
        self.forget(key)
        lessons = [self._add(key, sentence)]
        self._changes += 1
        random, morphemes = np.random.default_rng(abs(key)), len(lessons[0].forms)
        for place in random.integers(len(self), size=min(_REHEARSAL, len(self) - 1)):
            if morphemes < _REHEARSAL_MORPHEMES:
                lessons.append(self.archive[self.archive.keys[place]])
                morphemes += len(lessons[-1].forms)
        exercises: dict[Scorer, list[Exercise]] = {}
        for number, lesson in enumerate(lessons):
            for scorer, question, gold in self._ask(lesson, random.random() < 0.5, number < 2):
                if not number:
                    scorer.calibrate(question, gold)
                exercises.setdefault(scorer, []).append(scorer.exercise(question, gold))
        for scorer, some in exercises.items():
            scorer.practise(some, 1, random)

    def forget(self, key: int) -> None:
        """Take back a sentence's counts, if it is known. Its trace in the weights goes at the next refit."""
        if key in self:
            lesson = self.archive.remove(key)
            self._count(lesson, -1)
            self._morphemes -= len(lesson.forms)
            self._changes += 1

    def set_word_list(self, entries: Iterable[Entry]) -> None:
        self.lexicon.set_word_list(entries)

    def __contains__(self, key: int) -> bool:
        return key in self.archive

    def __len__(self) -> int:
        return len(self.archive.keys)

    @property
    def wants_refit(self) -> bool:
        """True once a fifth of the sentences have come or gone since training."""
        return 5 * self._changes > self._trained

    def suggest(self, sentence: Sentence) -> Suggestion:
        """Fills in guesses around the confirmed values, in place of any earlier guesses."""
        return suggest(sentence, self.segmenter, self.taggers)

    def entropy(self, sentence: Sentence) -> float:
        return self.suggest(sentence).entropy

    def segmentations(self, sentence: Sentence, position: int) -> Ranking:
        """For one word, whether or not it has been seen, or its segmentation confirmed."""
        return alternatives(Lesson.of(sentence), position, self.segmenter)

    def occurrences(self, form: str) -> list[int]:
        """The keys of the sentences that have a morpheme."""
        return self.archive.having(self.lexicon.spelled(form))

    def arrays(self) -> dict[str, Array]:
        """A snapshot. The arrays are the glosser's own: store them before it learns again."""
        sizes = self._trained, self._changes, self._morphemes
        state = json.dumps({"model": self.model, "lexicon": self.lexicon.to_json(), "sizes": sizes})
        parts = {name: scorer.arrays() for name, scorer in self._scorers().items()}
        return nest(parts | {"archive": self.archive.arrays()}) | {
            "state": np.frombuffer(state.encode(), np.uint8)
        }

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Array]) -> "Glosser":
        """The arrays are used in place and must be writable; a copy-on-write memory map will do."""
        return cls(json.loads(arrays["state"].tobytes()), unnest(arrays))


def warm_up() -> None:
    """Compile the kernels, or load them from disk."""
    sentence = Sentence((with_labels(Word("ab", parse("a-b")), "c-D"),), (("", "c"),))
    Glosser.train({1: sentence, 2: sentence}).suggest(sentence)
