"""A glossing project's live model: the glosser, and which sentences have which morphemes."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from pydantic_core import from_json, to_json

from treegloss.evaluation.selection.strategies import Assessment
from treegloss.evaluation.simulation.learners import GlossLearner
from treegloss.glosser import Glosser
from treegloss.glosses.dictionary import LexicalEntry
from treegloss.glosses.sentence import LABEL_TIERS, Sentence
from treegloss.glosses.spelling import counted_abbreviations, nfc
from treegloss.glosses.tiers import TIERED
from treegloss.progress import Progress
from treegloss.search.values import Uncertain, uncertain
from treegloss.server.learning import tiers
from treegloss.server.learning.interface import Example
from treegloss.server.platform import Json
from treegloss.server.platform.tables import Project
from treegloss.server.projects.settings import GlossSettings
from treegloss.tiers.declaration import Tier
from treegloss.tiers.suggesting import TierMemory

_INDEX = "concordance"

Index = dict[str, dict[tuple[str, str], set[int]]]
"""Item ids by a morpheme's form, and then by its gloss and tag, all in NFC."""


def _places(index: Index, sentence: Sentence) -> list[set[int]]:
    return [
        index.setdefault(nfc(m.form), {}).setdefault((nfc(m.gloss), nfc(m.pos)), set())
        for m in sentence.morphemes()
    ]


@dataclass
class GlossModel:
    glosser: Glosser
    index: Index
    tiers: TierMemory

    @classmethod
    def train(
        cls,
        examples: Iterable[Example],
        model: str,
        word_list: Sequence[LexicalEntry],
        progress: Progress,
        declared: Sequence[Tier],
    ) -> "GlossModel":
        sentences, index, memory = {}, Index(), TierMemory(TIERED, declared)
        for example in examples:
            sentences[example.key] = Sentence.from_json(example.analysis)
            memory.learn(example.key, sentences[example.key])
            for items in _places(index, sentences[example.key]):
                items.add(example.item_id)
        return cls(Glosser.train(sentences, model, word_list, progress), index, memory)

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, np.ndarray]) -> "GlossModel":
        index = Index()
        for form, gloss, tag, items in from_json(arrays[_INDEX].tobytes()):
            index.setdefault(form, {})[gloss, tag] = set(items)
        own = {name: arrays[name] for name in arrays if name not in (_INDEX, tiers.ARRAY)}
        return cls(Glosser.from_arrays(own), index, tiers.loaded(TIERED, arrays))

    def arrays(self) -> dict[str, np.ndarray]:
        rows = [
            (form, *pair, items) for form, row in self.index.items() for pair, items in row.items() if items
        ]
        return (
            self.glosser.arrays()
            | {_INDEX: np.frombuffer(to_json(rows), np.uint8)}
            | tiers.arrays(self.tiers)
        )

    @property
    def networks(self) -> tuple[str, ...]:
        return ()

    @property
    def wants_refit(self) -> bool:
        return self.glosser.wants_refit

    def __contains__(self, key: int) -> bool:
        return key in self.glosser

    def train_guide(self, progress: Progress, encodings: Mapping[int, np.ndarray] | None = None) -> None:
        """The glosser has no slow stage."""

    def learn(self, example: Example) -> None:
        sentence = Sentence.from_json(example.analysis)
        self._changed()
        self.glosser.learn(example.key, sentence)
        self.tiers.learn(example.key, sentence)
        for items in _places(self.index, sentence):
            items.add(example.item_id)

    def forget(self, example: Example) -> None:
        self._changed()
        self.glosser.forget(example.key)
        self.tiers.forget(example.key, sentence := Sentence.from_json(example.analysis))
        for items in _places(self.index, sentence):
            items.discard(example.item_id)

    def prepare(self) -> None:
        """The glosser leaves no work for later."""

    def uncertain_labels(self, examples: Sequence[Example]) -> list[list[Uncertain]]:
        return [self._uncertain(one.key, Sentence.from_json(one.analysis)) for one in examples]

    def _uncertain(self, key: int, sentence: Sentence) -> list[Uncertain]:
        rated = zip(sentence.words, self.glosser.held_out(key, sentence).words, strict=True)
        return [
            found
            for number, (word, rating) in enumerate(rated)
            for tier, ratings in zip(LABEL_TIERS, (rating.glosses, rating.pos), strict=True)
            for at, (morpheme, one) in enumerate(zip(word.morphemes, ratings, strict=False))
            if (label := nfc(morpheme.known(tier)))
            for found in uncertain(
                f"w{number}.{at}", f"“{morpheme.form}” in “{word.form}”", label, one.labels
            )
        ]

    @contextmanager
    def counting(self, analyses: Sequence[Json]) -> Iterator[None]:
        _ = self.abbreviations  # Cached meanwhile, they would show everybody this person's labels.
        sentences = [Sentence.from_json(analysis) for analysis in analyses]
        with self.glosser.counting(sentences), self.tiers.counting(sentences):
            yield

    def learner(self, project: Project) -> GlossLearner:
        return GlossLearner(self.glosser, labelling=GlossSettings.from_project(project).labels)

    def assess(self, project: Project, source: Json, encoding: np.ndarray | None) -> Assessment:
        return self.learner(project).assess([Sentence.from_json(source)])[0]

    @cached_property
    def abbreviations(self) -> Counter[str]:
        """The abbreviations in the glosses, with their uses."""
        return counted_abbreviations(self.glosser.lexicon.tiers["gloss"].tokens.items())

    def _changed(self) -> None:
        self.__dict__.pop("abbreviations", None)

    def having(self, form: str, gloss: str | None = None, pos: str | None = None) -> set[int]:
        """The ids of the items that have a morpheme, with any gloss or tag unless one is given."""
        rows = self.index.get(form, {}).items()
        return set().union(*(items for (g, p), items in rows if gloss in (None, g) and pos in (None, p)))
