"""The glosser: suggest around what is confirmed, learn, forget."""

import json
from bisect import bisect_left
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from typing import Any

import numpy as np

from treegloss.errors import UserError
from treegloss.glosser.advisers import Adviser
from treegloss.glosser.examples import RECENT, Archive, Habits, TrainingExample
from treegloss.glosser.lexicon import Lexicon
from treegloss.glosser.parallel import ParallelText
from treegloss.glosser.result import Ranking, Suggestion
from treegloss.glosser.scorer import Exercise, Question, Scorer
from treegloss.glosser.segmenter import Segmenter
from treegloss.glosser.suggesting import alternatives, segmented_example, suggest
from treegloss.glosser.taggers import TAGGERS
from treegloss.glosser.wordlist import WordList, listings
from treegloss.glosses.dictionary import LexicalEntry
from treegloss.glosses.notation import parse, with_labels
from treegloss.glosses.sentence import LABEL_TIERS, Entry, Sentence, Word
from treegloss.numerics.kernels import Array
from treegloss.numerics.snapshots import nest, unnest
from treegloss.progress import Progress, quietly

MODELS = {
    "ranker": "Full glosser: uses context, the translation and similar forms",
    "maxent": "Maximum entropy tagger: two morphemes on either side, and spelling",
    "unigram": "Unigram baseline: the most frequent label of each morpheme",
}


Asked = tuple[Scorer, Question, Sequence[str]]

SEGMENTER = "segmenter"
PARTS = (*LABEL_TIERS, SEGMENTER)

_BUDGET = 75_000
"""The most morphemes on which weights are fitted, and for tags beside glosses a fifth of it. Counts always
take in everything."""
_REHEARSAL = 5  # old sentences for each new one, unless they have more morphemes than the next line allows
_REHEARSAL_MORPHEMES = 100


class Glosser:
    """A glosser that learns sentence by sentence. It is not safe to share between threads without a lock."""

    def __init__(self, state: Mapping[str, Any], arrays: Mapping[str, Mapping[str, Array]]) -> None:
        """Set up a glosser from its stored parts, for ``train`` and ``from_arrays``."""
        self.model: str = state["model"]
        if self.model not in MODELS:
            raise UserError(f"There is no glossing model “{self.model}”. Choose from {', '.join(MODELS)}.")
        self.lexicon = Lexicon.from_json(state["lexicon"]) if "lexicon" in state else Lexicon()
        self.archive = Archive(arrays.get("archive"))
        self.taggers = {
            tier: TAGGERS[self.model](tier, self.lexicon, arrays.get(tier)) for tier in LABEL_TIERS
        }
        self.advisers = {
            tier: Adviser(tier, self.lexicon, arrays.get(f"{tier}_adviser")) for tier in LABEL_TIERS
        }
        self.segmenter = Segmenter(self.lexicon, arrays.get(SEGMENTER))
        self._trained, self._changes, self._morphemes = state.get("sizes", (0, 0, 0))

    @classmethod
    def train(
        cls,
        sentences: Mapping[int, Sentence],
        model: str = "ranker",
        word_list: Iterable[Entry | LexicalEntry] = (),
        progress: Progress = quietly,
    ) -> "Glosser":
        self = cls({"model": model, "sizes": (len(sentences), 0, 0)}, {})
        self.set_word_list(word_list)
        random = np.random.default_rng(0)
        keys, sample = sorted(sentences), []
        for done, place in enumerate(random.permutation(len(keys))):
            if done % 200 == 0:
                progress("Counting morphemes", done / len(keys))
            wanted = self._morphemes < _BUDGET and done < _BUDGET
            example = self._add(keys[place], sentences[keys[place]])
            if wanted:
                sample.append((keys[place], example))
        self._fit(sample, random, progress)
        self.archive.habits.clear()
        return self

    def _fit(
        self, examples: Sequence[tuple[int, TrainingExample]], random: np.random.Generator, progress: Progress
    ) -> None:
        budgets = {
            "gloss": _BUDGET,
            "pos": _BUDGET // (5 if self.lexicon.tiers["gloss"].tokens else 1),
            SEGMENTER: _BUDGET,
        }
        early: dict[Scorer, list[Exercise]] = {scorer: [] for scorer in self._scorers().values()}
        late: dict[Scorer, list[tuple[Question, Sequence[str], Exercise]]] = {scorer: [] for scorer in early}
        # Labels that were copied from these sentences would seem to be always right.
        morphemes, written = 0, not self.lexicon.repeats_corpus
        for done, (key, example) in enumerate(examples):
            if done % 200 == 0:
                progress("Weighing the evidence", done / len(examples))
            parts = [part for part, budget in budgets.items() if morphemes < budget]
            morphemes += len(example.forms)
            example.recent = self._recent(key, done % 6)
            for scorer, question, gold in self._ask(example, done % 2 == 1, parts, written):
                exercise = scorer.exercise(question, gold)
                if done % 10 == 4:
                    late[scorer].append((question, gold, exercise))
                else:
                    early[scorer].append(exercise)
        progress("Fitting weights", 0)
        for scorer in self._scorers().values():
            scorer.fit(early.pop(scorer), late.pop(scorer), random)

    def _recent(self, key: int, turn: int) -> Sequence[Habits]:
        """What a sentence follows in training. In two turns of six it is the sentences before it, and in one
        those of a far part of the corpus, as at the start of a new text.
        """
        keys = self.archive.keys
        if turn == 1 and len(keys) > 4 * RECENT:
            return self.archive.before(keys[bisect_left(keys, key) - len(keys) // 2])
        return self.archive.before(key) if turn % 3 == 0 else ()

    def _scorers(self) -> dict[str, Scorer]:
        taggers: dict[str, Scorer] = {tier: self.taggers[tier].scorer for tier in LABEL_TIERS}
        advisers = {f"{tier}_adviser": self.advisers[tier].scorer for tier in LABEL_TIERS}
        return taggers | {SEGMENTER: self.segmenter.scorer} | advisers

    def _count(self, example: TrainingExample, change: int, parts: Collection[str] = PARTS) -> None:
        """Change at least the counts that these parts of the model read."""
        self.lexicon.count_morphemes(example, change)
        if SEGMENTER in parts:
            self.lexicon.count_words(example, change)
        for tier, tagger in self.taggers.items():
            if tier in parts:
                tagger.count(example, change)

    def _add(self, key: int, sentence: Sentence) -> TrainingExample:
        example = TrainingExample.from_sentence(sentence)
        self.archive.add(key, example)
        self._count(example, 1)
        self._morphemes += len(example.forms)
        for tagger in self.taggers.values():
            tagger.scorer.make_room(self._morphemes if tagger.labels.tokens else 0)
        self.segmenter.scorer.make_room(self._morphemes // 2)
        return example

    def _ask(
        self, example: TrainingExample, in_order: bool, parts: Collection[str], written: bool | None
    ) -> Iterator[Asked]:
        """The questions that a learned example poses. It is left out of all counts while they are yielded, so
        that the models meet its rare morphemes as they will meet new ones.

        ``in_order`` shows each morpheme the labels before it, as when an annotator goes through the sentence.
        ``written`` is for ``Adviser.question``; with None the advisers are not asked.
        """
        self._count(example, -1, parts)
        try:
            for tier, tagger in self.taggers.items():
                gold = example.labels[tier] if tier in parts else []
                nearby = gold if in_order else [""] * len(gold)
                if any(gold) and (
                    question := tagger.question(example, example.labels["gloss"], nearby, False)
                ):
                    yield tagger.scorer, question, gold
                if any(gold) and written is not None:
                    adviser = self.advisers[tier]
                    if question := adviser.question(example, example.labels["gloss"], True, written):
                        yield adviser.scorer, question, gold
            cuts = [token.analysis for token in example.tokens]
            if SEGMENTER in parts and any(cuts):
                positions = [position for position, cut in enumerate(cuts) if cut]
                yield self.segmenter.scorer, self.segmenter.question(example, positions), cuts
        finally:
            self._count(example, 1, parts)

    def learn(self, key: int, sentence: Sentence) -> None:
        """Add a sentence's known values, in place of any with the same key. The key seeds the rehearsal."""
        sentence.check()
        self.forget(key)
        examples = [self._add(key, sentence)]
        examples[0].recent = self.archive.before(key)
        self._changes += 1
        random, morphemes = np.random.default_rng(abs(key)), len(examples[0].forms)
        # Later sentences are drawn more often, so that in the end all have been rehearsed about equally.
        for share in random.power(3, min(_REHEARSAL, len(self) - 1)):
            if morphemes < _REHEARSAL_MORPHEMES:
                examples.append(self.archive[self.archive.keys[int(share * (len(self) - 1))]])
                morphemes += len(examples[-1].forms)
        exercises: dict[Scorer, list[Exercise]] = {}
        main = "gloss" if self.lexicon.tiers["gloss"].tokens else "pos"
        for number, example in enumerate(examples):
            parts = PARTS if number < 2 else (main,)
            # The advisers rehearse nothing, since the list may have been made from earlier sentences.
            for scorer, question, gold in self._ask(
                example, random.random() < 0.5, parts, None if number else True
            ):
                if not number:
                    scorer.calibrate(question, gold)
                exercises.setdefault(scorer, []).append(scorer.exercise(question, gold))
        for scorer in self._scorers().values():
            if scorer in exercises:
                scorer.practise(Exercise.joined(exercises[scorer]), random)

    def forget(self, key: int) -> None:
        """Take back a sentence's counts, if it is known. Its trace in the weights goes at the next refit."""
        if key in self:
            example = self.archive.remove(key)
            self._count(example, -1)
            self._morphemes -= len(example.forms)
            self._changes += 1

    @contextmanager
    def counting(self, sentences: Iterable[Sentence]) -> Iterator[None]:
        """Suggest, for a while, as if these had been counted too. No weight changes, so no trace stays."""
        with ExitStack() as undo:
            for example in map(TrainingExample.from_sentence, sentences):
                self._count(example, 1)
                undo.callback(self._count, example, -1)
            yield

    def set_word_list(self, entries: Iterable[Entry | LexicalEntry]) -> None:
        self.lexicon.set_word_list(WordList(listings(entries)))

    def __contains__(self, key: int) -> bool:
        return key in self.archive

    def __len__(self) -> int:
        return len(self.archive.keys)

    @property
    def wants_refit(self) -> bool:
        """True once a fifth of the sentences have come or gone since training."""
        return 5 * self._changes > self._trained

    def suggest(self, sentence: Sentence, text: ParallelText | None = None) -> Suggestion:
        """The sentence with guesses around its confirmed values, in place of any earlier guesses.

        Without a ``text``, the sentence is taken to be the annotator's next, and recent choices weigh more.
        """
        return suggest(
            sentence, self.segmenter, self.taggers, self.advisers, text, () if text else self.archive.before()
        )

    def held_out(self, key: int, sentence: Sentence) -> Suggestion:
        """A suggestion for the morphemes of the sentence learned under this key, without its counts."""
        self._count(example := self.archive[key], -1)
        try:
            return suggest(
                sentence.unglossed(),
                self.segmenter,
                self.taggers,
                self.advisers,
                None,
                self.archive.before(key),
            )
        finally:
            self._count(example, 1)

    def read_ahead(self, sentences: Iterable[Sentence]) -> ParallelText:
        """The evidence of a whole text, for ``suggest``. The glosser itself does not change."""
        translated = (sentence for sentence in sentences if sentence.translations)
        return ParallelText(segmented_example(sentence, self.segmenter)[0] for sentence in translated)

    def segmentations(self, sentence: Sentence, position: int) -> Ranking:
        """The segmentations of one word, whether or not it has been seen, or its own is confirmed."""
        return alternatives(sentence, position, self.segmenter)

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
        """The glosser of a snapshot, whose arrays it writes to in place. A copy-on-write map will do."""
        return cls(json.loads(arrays["state"].tobytes()), unnest(arrays))


def warm_up() -> None:
    """Compile the kernels, or load them from disk."""
    sentence = Sentence((with_labels(Word("ab", parse("a-b")), "c-D"),), (("", "c"),))
    Glosser.train({1: sentence, 2: sentence}).suggest(sentence)
