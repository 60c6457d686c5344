"""Counts of what has been confirmed: morphemes with their labels, and words with their segmentations."""

from collections.abc import Mapping
from functools import lru_cache
from typing import Any, Literal

from treegloss.glosser.examples import TrainingExample
from treegloss.glosser.morphology import Morphology
from treegloss.glosser.translations import parts
from treegloss.glosser.wordlist import NO_LIST, Agreement, Listing, WordList
from treegloss.glosses.sentence import LABEL_TIERS, Entry, LabelTier
from treegloss.glosses.spelling import (
    APOSTROPHES,
    core,
    folded,
    is_grammatical,
    nfc,
    straightened,
    uncapitalised,
    with_apostrophes_of,
)
from treegloss.numerics.tallies import Tally, add, ranked

GLOSS_STEM = 4
_ALIKE = 24  # letters of a form are enough to find those like it
_LONGEST = 60  # letters of a word in which known forms are looked for
_REPEATED = 0.8
_APOSTROPHES = frozenset(APOSTROPHES)


@lru_cache(maxsize=2**14)
def likenesses(form: str) -> tuple[str, ...]:
    """Keys that forms share if they are an edit or two apart, or begin or end alike."""
    plain = folded(form)[:_ALIKE]
    keys = [plain] + [plain[:n] + plain[n + 1 :] for n in range(len(plain)) if len(plain) > 2]
    keys += [f"{plain[:n]} " for n in (3, 4, 6) if len(plain) >= n]
    return tuple(dict.fromkeys([*keys, f" {plain[-4:]}"]))


def has_apostrophe(text: str) -> bool:
    return not _APOSTROPHES.isdisjoint(text)


class Labels:
    """The counts of one tier."""

    def __init__(self) -> None:
        self.by_form: Tally[str, str] = Tally()
        self.tokens: dict[str, int] = {}
        self.total = 0
        self.types: dict[str, int] = {}
        """The number of different forms that have each label."""
        self.grammatical: dict[str, int] = {}
        """The number of different forms that have each grammatical label."""

    def count(self, form: str, label: str, change: int) -> int:
        add(self.tokens, label, change)
        self.total += change
        if new := self.by_form.add(form, label, change):
            add(self.types, label, new)
            if is_grammatical(label):
                add(self.grammatical, label, new)
        return new

    def likeliest(self, form: str) -> str:
        counts = self.by_form[form]
        return ranked(counts, 1)[0][0] if len(counts) > 1 else next(iter(counts), "")


class Lexicon:
    def __init__(self) -> None:
        self.tiers = {tier: Labels() for tier in LABEL_TIERS}
        self.pairs: Tally[str, tuple[str, str]] = Tally()
        self.words: Tally[str, str] = Tally()
        self.tags_by_gloss: Tally[str, str] = Tally()
        self.alike: Tally[str, str] = Tally()
        """Glossed forms, by their ``likenesses``."""
        self.glosses_by_stem: Tally[str, str] = Tally()
        self.translated: dict[str, int] = {}
        """The number of translations that have each word."""
        self.endings: Tally[str, str] = Tally()
        self.spellings: Tally[str, str] = Tally()
        """The morphemes and words that have apostrophes, by their ``straightened`` form in lower case."""
        self.morphology = Morphology()
        self.set_word_list(NO_LIST)

    def count(self, example: TrainingExample, change: int) -> None:
        self.count_morphemes(example, change)
        self.count_words(example, change)

    def count_morphemes(self, example: TrainingExample, change: int) -> None:
        for form, gloss, tag in zip(example.forms, *example.labels.values(), strict=True):
            if form:
                self._count_morpheme(form, gloss, tag, change)
        for word in example.translation.positions:
            add(self.translated, word, change)
        for old, new in example.endings:
            self.endings.add(old, new, change)

    def count_words(self, example: TrainingExample, change: int) -> None:
        for token in example.tokens:
            if analysis := token.analysis:
                self._count_word(core(token.form), analysis, change)

    def _count_morpheme(self, form: str, gloss: str, tag: str, change: int) -> None:
        was_known = form in self.pairs.rows
        if new := self.pairs.add(form, (gloss, tag), change):
            if was_known != (form in self.pairs.rows):
                self.agreement.count_form(form, new)
            if form in self.word_list.by_form:
                self.agreement.count(form, gloss, tag, new)
        self._count_spelling(form, change)
        if gloss and (new := self.tiers["gloss"].count(form, gloss, change)):
            self._index(form, gloss, new)
        if tag:
            self.tiers["pos"].count(form, tag, change)
            self.tags_by_gloss.add(gloss, tag, change)

    def _count_spelling(self, form: str, change: int) -> None:
        if has_apostrophe(form):
            self.spellings.add(straightened(form).lower(), form, change)

    def _index(self, form: str, gloss: str, change: int) -> None:
        for key in likenesses(form):
            self.alike.add(key, form, change)
        for part in parts(gloss):
            self.glosses_by_stem.add(part[:GLOSS_STEM], gloss, change)

    def _count_word(self, word: str, segmentation: str, change: int) -> None:
        self._count_spelling(word, change)
        if new := self.words.add(word, segmentation, change):
            self.morphology.count(word, segmentation, new)

    def set_word_list(self, word_list: WordList) -> None:
        self.word_list, self.agreement = word_list, Agreement(word_list)
        for form in self.pairs.rows if word_list.listings else ():
            self.agreement.count_form(form, 1)
        for form in self.pairs.rows.keys() & word_list.by_form.keys():
            for gloss, tag in self.pairs[form]:
                self.agreement.count(form, gloss, tag, 1)

    def has(self, tier: LabelTier) -> bool:
        return bool(self.tiers[tier].tokens) or self.word_list.has[tier]

    @property
    def repeats_corpus(self) -> bool:
        """Whether the word list has nearly every gloss of the corpus, as one that was made from it has."""
        pairs = [(form, gloss) for form, row in self.tiers["gloss"].by_form.rows.items() for gloss in row]
        listed = sum(gloss in self.word_list.labels(form, "gloss") for form, gloss in pairs)
        return listed >= _REPEATED * len(pairs)

    def usual_apostrophes(self, form: str) -> str:
        """A word or morpheme with each apostrophe as the longest known form around it has it.

        A spelling that is known stays, since an orthography may write two sounds with two of them.
        """
        if not self.spellings.rows or not has_apostrophe(form) or len(form) > _LONGEST:
            return form
        letters, unsettled = list(form), {at for at, letter in enumerate(form) if letter in _APOSTROPHES}
        for size in range(len(form), 0, -1):
            for start in range(len(form) - size + 1):
                piece, places = form[start : start + size], unsettled.intersection(range(start, start + size))
                if places and (known := self.spellings[straightened(piece).lower()]):
                    options = [with_apostrophes_of(other, piece) for other, _ in ranked(known)]
                    for at in places if piece not in options else ():
                        letters[at] = options[0][at - start]
                    if not (unsettled := unsettled - places):
                        return "".join(letters)
        return "".join(letters)

    def as_typed(self, word: str, segmentation: str) -> str:
        """A segmentation that was found under the word's ``usual_apostrophes``, with its own again."""
        word = core(word)
        return (
            segmentation if self.usual_apostrophes(word) == word else with_apostrophes_of(word, segmentation)
        )

    def spelled(self, form: str) -> str:
        """The form under which a morpheme is known: itself, with other apostrophes, or with no capital."""
        form = self.usual_apostrophes(nfc(form))
        if form in self.pairs.rows or form in self.word_list.by_form:
            return form
        return self.usual_apostrophes(uncapitalised(form))

    def seen(self, form: str, tier: LabelTier = "gloss") -> Mapping[str, int]:
        """The counts of the labels that a morpheme has had in the corpus."""
        form, rows = self.usual_apostrophes(nfc(form)), self.tiers[tier].by_form
        return rows[form if form in self.pairs.rows else self.usual_apostrophes(uncapitalised(form))]

    def labels(self, form: str, tier: LabelTier = "gloss") -> list[tuple[str, int]]:
        """A morpheme's labels, the most frequent first, and then those that are only listed."""
        form = self.spelled(form)
        return ranked(dict.fromkeys(self.word_list.labels(form, tier), 0) | dict(self.seen(form, tier)))

    def analyses(self, form: str) -> list[Entry]:
        form = self.spelled(form)
        seen = {pair: count for pair, count in self.pairs[form].items() if any(pair)}
        notes = {(entry.gloss, entry.pos): entry.note for entry in self.word_list.senses(form)}
        counts = dict.fromkeys(notes, 0) | seen
        return [
            Entry(form, gloss, tag, count, notes.get((gloss, tag), ""))
            for (gloss, tag), count in ranked(counts)
        ]

    def entries(self) -> list[Entry]:
        forms = sorted(
            self.pairs.rows.keys() | self.word_list.by_form.keys(), key=lambda form: (folded(form), form)
        )
        return [entry for form in forms for entry in self.analyses(form)]

    def segmentations(self, word: str) -> list[tuple[str, int]]:
        """The segmentations seen with a word, with or without an initial capital."""
        word = self.usual_apostrophes(core(word))
        lower = uncapitalised(word)
        other = lower if lower != word else word[:1].upper() + word[1:]
        return ranked(self.words[word] or self.words[other])

    def complete(
        self, prefix: str, tier: LabelTier | Literal["form"] = "gloss", limit: int = 12
    ) -> list[tuple[str, int]]:
        """What begins with the prefix, whatever the case and accents, the most frequent first."""
        counts: Mapping[str, int]
        if tier == "form":
            seen = {form: sum(row.values()) for form, row in self.pairs.rows.items()}
            counts = dict.fromkeys(self.word_list.by_form, 0) | seen
        else:
            listed = filter(None, (getattr(listing, tier) for listing in self.word_list.listings))
            counts = dict.fromkeys(listed, 0) | self.tiers[tier].tokens
        start = folded(prefix)
        return ranked(
            {text: count for text, count in counts.items() if folded(text).startswith(start)}, limit
        )

    def to_json(self) -> dict[str, Any]:
        return {
            "morphemes": self.pairs.triples(),
            "words": self.words.triples(),
            "translated": sorted(self.translated.items()),
            "endings": self.endings.triples(),
            "word_list": self.word_list.listings,
        }

    @classmethod
    def from_json(cls, data: Mapping[str, Any]) -> "Lexicon":
        self = cls()
        for form, (gloss, tag), count in data["morphemes"]:
            self._count_morpheme(form, gloss, tag, count)
        for word, segmentation, count in data["words"]:
            self._count_word(word, segmentation, count)
        for old, new, count in data["endings"]:
            self.endings.add(old, new, count)
        self.translated = dict(data["translated"])
        self.set_word_list(WordList(Listing(*row) for row in data["word_list"]))
        return self
