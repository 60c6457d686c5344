"""Training examples: sentences in NFC and without guesses, and the archive of those that were learned."""

import json
from bisect import bisect_left, insort
from collections.abc import Mapping, Sequence
from functools import cached_property
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from treegloss.glosser.translations import Translation
from treegloss.glosses.notation import parse, segmented
from treegloss.glosses.sentence import LabelTier, Sentence, Word
from treegloss.glosses.spelling import nfc
from treegloss.numerics.kernels import Array

LONG = 300
"""The most morphemes or words of a sentence in which new ones get a search, so that nobody waits long."""
RECENT = 100
"""How many sentences back a gloss counts as recently used."""

Habits = dict[str | tuple[str, str], str]
"""The glosses that a sentence gave to forms, and to pairs of a form and its word."""


class Token(NamedTuple):
    form: str
    segmentation: str | None
    """Its notation; empty where it is not known, and None for punctuation."""
    glosses: list[str]
    tags: list[str]

    @classmethod
    def from_word(cls, word: Word) -> "Token":
        """The token of a word that has no guesses."""
        morphemes = word.morphemes
        if not all(nfc(m.form) == m.form for m in morphemes):
            morphemes = parse(nfc(segmented(morphemes)))
            if len(morphemes) != len(word.morphemes):  # A mark and an accent after it have fused.
                morphemes = word.morphemes
        return cls(
            nfc(word.form),
            None if word.punctuation else segmented(morphemes),
            [nfc(m.gloss) for m in word.morphemes],
            [nfc(m.pos) for m in word.morphemes],
        )

    @property
    def analysis(self) -> str:
        """The segmentation to learn. An uncut word that is glossed with question marks has none yet."""
        is_unanalysed = len(self.glosses) == 1 and set(self.glosses[0]) == {"?"}
        return "" if is_unanalysed else self.segmentation or ""

    def cut(self, segmentation: str) -> "Token":
        blanks = [""] * len(parse(segmentation))
        return Token(self.form, segmentation, blanks, blanks)


class TrainingExample:
    """A sentence to learn or to label. ``forms`` and each tier of ``labels`` run over all its morphemes."""

    def __init__(self, tokens: list[Token], text: str) -> None:
        self.tokens, self.text = tokens, text
        self.forms = [m.form for token in tokens if token.segmentation for m in parse(token.segmentation)]
        self.labels: dict[LabelTier, list[str]] = {
            "gloss": [gloss for token in tokens for gloss in token.glosses],
            "pos": [tag for token in tokens for tag in token.tags],
        }
        self.long = max(len(tokens), len(self.forms)) > LONG
        self.recent: Sequence[Habits] = ()
        """The habits of the sentences glossed just before it, the latest first, if that is known."""
        self.attributes: Array | None = None

    @classmethod
    def from_sentence(cls, sentence: Sentence) -> "TrainingExample":
        text = nfc(" ".join(text for _, text in sentence.translations))
        return cls([Token.from_word(word.confirmed()) for word in sentence.words], text)

    @cached_property
    def translation(self) -> Translation:
        return Translation(self.text)

    @cached_property
    def in_words(self) -> list[tuple[str, str]]:
        words = (token.segmentation or "" for token in self.tokens for _ in token.glosses)
        return list(zip(self.forms, words, strict=True))

    def habits(self) -> Habits:
        habits: Habits = {}
        for (form, word), gloss in zip(self.in_words, self.labels["gloss"], strict=True):
            if gloss:
                habits[form] = habits[form, word] = gloss
        return habits

    @cached_property
    def endings(self) -> list[tuple[str, str]]:
        return self.translation.endings(self.labels["gloss"])


class Archive:
    """Training examples by key, each packed as JSON."""

    def __init__(self, arrays: Mapping[str, Array] | None = None) -> None:
        self.keys: list[int] = arrays["keys"].tolist() if arrays else []
        """The keys, in ascending order."""
        packed = memoryview(arrays["lessons"]) if arrays else memoryview(b"")  # type: ignore[arg-type]
        ends = arrays["ends"].tolist() if arrays else [0]
        self._packed: dict[int, bytes | memoryview] = {
            key: packed[ends[n] : ends[n + 1]] for n, key in enumerate(self.keys)
        }
        self.habits: dict[int, Habits] = {}
        """A cache of each example's habits, which may be cleared."""

    def __contains__(self, key: int) -> bool:
        return key in self._packed

    def __getitem__(self, key: int) -> TrainingExample:
        tokens, text = json.loads(bytes(self._packed[key]))
        return TrainingExample([Token(*token) for token in tokens], text)

    def tokens(self, key: int) -> list[Token]:
        """An example's tokens, which are quicker to get than all of it."""
        return [Token(*token) for token in json.loads(bytes(self._packed[key]))[0]]

    def add(self, key: int, example: TrainingExample) -> None:
        insort(self.keys, key)
        self._packed[key] = json.dumps([example.tokens, example.text], separators=(",", ":")).encode()

    def remove(self, key: int) -> TrainingExample:
        example = self[key]
        del self.keys[bisect_left(self.keys, key)], self._packed[key]
        self.habits.pop(key, None)
        return example

    def before(self, key: int | None = None) -> list[Habits]:
        """The habits of the examples just before a key, or of the last ones; the latest first."""
        end = len(self.keys) if key is None else bisect_left(self.keys, key)
        keys = self.keys[max(0, end - RECENT) : end]
        for missing in set(keys).difference(self.habits):
            self.habits[missing] = self[missing].habits()
        return [self.habits[earlier] for earlier in reversed(keys)]

    def arrays(self) -> dict[str, Array]:
        packed = [self._packed[key] for key in self.keys]
        return {
            "keys": np.array(self.keys, np.int64),
            "ends": np.array([0, *accumulate(map(len, packed))], np.int64),
            "lessons": np.frombuffer(b"".join(packed), np.uint8),
        }
