"""The senses of a dictionary or a simple word list, by the forms that they have."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property, lru_cache
from itertools import groupby
from operator import countOf
from typing import NamedTuple

from treegloss.comparison import shared_start
from treegloss.glosser.translations import parts
from treegloss.glosses.dictionary import LexicalEntry, Sense
from treegloss.glosses.lexicon.definitions import MOST_WORDS, abbreviated, clauses
from treegloss.glosses.notation import parse
from treegloss.glosses.sentence import Attributes, Entry, LabelTier
from treegloss.glosses.spelling import abbreviations, folded, nfc, straightened, uncapitalised
from treegloss.numerics.tallies import Tally, add

_MARKS = "-=~<>"
_STEM_FIELDS = ("underlying form", "morphology")
"""The further fields in which a dictionary of inflected words gives their stems."""
_NEIGHBOURS = 12  # on either side in alphabetical order, among which similar forms are looked for
_MOST = 24  # forms with one skeleton, and senses of one form
_CONTRADICTED = 0.15
_EARNED = 20  # analyses on which a list and the corpus agree
_NEWER, _SLACK, _FEW_PAIRS = 1.4, 0.1, 100  # how far new pairs of letters may exceed the expected share
RESPELLING = 0.9
"""The closeness of forms that have one skeleton."""


@lru_cache(maxsize=2**16)
def skeleton(text: str) -> str:
    """The text without accents, apostrophes and doubled letters, which transcriptions vary in."""
    return "".join(letter for letter, _ in groupby(filter(str.isalnum, folded(text))))


def letter_pairs(form: str) -> list[str]:
    """
    >>> letter_pairs("Ké’")
    [' k', 'ke', 'e ']
    """
    padded = f" {skeleton(form)} "
    return [padded[at : at + 2] for at in range(len(padded) - 1)]


class Listing(NamedTuple):
    """One sense, as the glosser keeps it: in NFC, and in the dictionary's main language."""

    forms: Sequence[str]
    before: str
    """The mark that joins it to what precedes, as a suffix has. An infix has a mark on either side."""
    after: str
    gloss: str
    pos: str
    note: str
    reversals: Sequence[str]
    definitions: Sequence[str]

    @property
    def meanings(self) -> list[str]:
        """Everything that says what it means, in short parts."""
        return [part for text in (self.gloss, *self.reversals, *self.definitions) for part in clauses(text)]

    @property
    def is_complex(self) -> bool:
        """Whether its gloss is that of several morphemes, as ``house-PL`` is and ``in-law`` is not."""
        return len(parse(self.gloss)) > 1 and bool(abbreviations(self.gloss))

    @property
    def is_wordy(self) -> bool:
        """Whether its gloss looks like a definition."""
        spaces = self.gloss.count(" ")
        return spaces >= MOST_WORDS or (spaces > 0 and clauses(self.gloss) != (self.gloss,))

    def means(self, gloss: str) -> bool:
        """Whether a gloss is its own, or shares a word with what it is said to mean."""
        words = (word for meaning in self.meanings for word in parts(meaning))
        labels = map(abbreviated, (self.gloss, *self.definitions))
        return gloss == self.gloss or not set(parts(gloss)).isdisjoint(words) or gloss in labels

    def fits(self, is_first: bool, is_last: bool) -> bool:
        """Whether it can stand at this place in a word. An infix is counted after its host."""
        return not (is_first if self.before else self.after and is_last)


def _in_main_language(texts: Attributes) -> list[str]:
    return [nfc(text) for language, text in texts if language == texts[0][0]]


def in_language(entries: Sequence[LexicalEntry], language: str = "", *others: str) -> Sequence[LexicalEntry]:
    """The entries without their meanings in other languages.

    If they have none in this one, only those in the ``others`` go, which have lines of their own.
    """
    senses = (sense for entry in entries for sense in entry.senses)
    is_there = language and any(language in dict(sense.glosses + sense.definitions) for sense in senses)
    if not (is_there or others):
        return entries

    def own(texts: Attributes) -> Attributes:
        return tuple(
            pair for pair in texts if (pair[0] in ("", language) if is_there else pair[0] not in others)
        )

    def kept(s: Sense) -> Sense:
        return s._replace(glosses=own(s.glosses), definitions=own(s.definitions), reversals=own(s.reversals))

    return [entry._replace(senses=tuple(map(kept, entry.senses))) for entry in entries]


def _stems(entry: LexicalEntry) -> Iterator[str]:
    """The stems that further fields give, such as ``kitap-``. Those that are whole words in parts are not."""
    for name, text in entry.extra:
        for form in map(str.strip, text.replace(";", ",").split(",")) if name in _STEM_FIELDS else ():
            if " " not in form and (form.endswith("-") or "-" not in form):
                yield form.replace("-", "")


def listings(entries: Iterable[Entry | LexicalEntry]) -> Iterator[Listing]:
    """
    >>> next(listings([LexicalEntry("lar", 0, "suffix", ("ler",), (Sense((("en", "PL"),)),))]))[:4]
    (['lar', 'ler'], '-', '', 'PL')
    """
    for given in entries:
        entry = LexicalEntry.from_row(given) if isinstance(given, Entry) else given
        before, after = (mark * (mark in _MARKS) for mark in (entry.marked[:1], entry.marked[-1:]))
        bare = (nfc(form).strip(_MARKS) for form in (*entry.forms, *_stems(entry)))
        forms = list(dict.fromkeys(filter(None, bare)))
        for sense in entry.senses or (Sense(),):
            texts = map(_in_main_language, (sense.reversals, sense.definitions))
            yield Listing(forms, before, after, nfc(sense.gloss), nfc(sense.pos), entry.note, *texts)


class Hit(NamedTuple):
    """A listed form that a morpheme may be, with one of its senses."""

    form: str
    listing: Listing
    closeness: float
    """1 for the same form, and less for one that is spelled or ends otherwise."""


class WordList:
    def __init__(self, listings: Iterable[Listing] = ()) -> None:
        self.listings = list(listings)
        self.by_form: dict[str, list[Listing]] = {}
        for listing in self.listings:
            for form in listing.forms:
                self.by_form.setdefault(form, []).append(listing)
        self.by_skeleton: dict[str, list[str]] = {}
        for form in sorted(self.by_form):
            self.by_skeleton.setdefault(skeleton(form), []).append(form)
        self._skeletons = sorted(self.by_skeleton)
        self.affixes = {form for one in self.listings if one.before or one.after for form in one.forms}
        self.infixes = {form for one in self.listings if one.before and one.after for form in one.forms}
        self.has = {
            "gloss": any(one.gloss or one.reversals or one.definitions for one in self.listings),
            "pos": any(one.pos for one in self.listings),
        }

    def __len__(self) -> int:
        return len(self.by_form)

    @cached_property
    def letter_pairs(self) -> Counter[str]:
        return Counter(pair for form in self.by_form for pair in letter_pairs(form))

    def senses(self, form: str) -> list[Listing]:
        return self.by_form.get(form, [])

    def labels(self, form: str, tier: LabelTier) -> list[str]:
        return [label for listing in self.senses(form) if (label := getattr(listing, tier))]

    def look_up(self, form: str, similar: bool) -> Iterator[Hit]:
        """The senses of a form and, if asked for, of those that have its skeleton or begin like it."""
        key, same = skeleton(form), (straightened(form), straightened(uncapitalised(form)))
        at = bisect_left(self._skeletons, key)
        for other in self._skeletons[max(0, at - _NEIGHBOURS) : at + _NEIGHBOURS] if similar else (key,):
            shared = shared_start(key, other)
            if other == key or shared >= max(2, len(key) - 2, len(other) - 3):
                closeness = RESPELLING if other == key else 1.6 * shared / (len(key) + len(other))
                for number, found in enumerate(self.by_skeleton.get(other, ())):
                    is_same = straightened(found) in same
                    if is_same or (similar and key and number < _MOST):
                        for listing in self.by_form[found][:_MOST]:
                            yield Hit(found, listing, 1.0 if is_same else closeness)


NO_LIST = WordList()


class Agreement:
    """How a word list agrees with the corpus, over the different analyses of the forms that both have."""

    def __init__(self, word_list: WordList) -> None:
        self.word_list = word_list
        self.glossed = self.agreeing = self.wordy = self.shortened = self.shared_pairs = 0
        self.letter_pairs: dict[str, int] = {}
        """Those of all the corpus's forms. ``shared_pairs`` counts those in forms that are listed too."""
        self.tags: Tally[str, str] = Tally()
        """The corpus's tags by the list's, which may have "Noun" for "n"."""

    def count(self, form: str, gloss: str, tag: str, change: int) -> None:
        senses = self.word_list.senses(form)[:_MOST]
        meant = [one for one in senses if not (gloss and one.meanings) or one.means(gloss)]
        if gloss and any(one.meanings for one in senses):
            self.glossed += change
            self.agreeing += change * any(one.meanings for one in meant)
        if wordy := [one.gloss for one in meant if gloss and one.is_wordy]:
            self.wordy += change
            self.shortened += change * (gloss not in wordy)
        for listed in {one.pos for one in meant if one.pos and tag}:
            self.tags.add(listed, tag, change)

    @property
    def shortening(self) -> float:
        """The chance that a wordy gloss is not used as it stands. It starts at 1."""
        return (self.shortened + 0.1) / (self.wordy + 0.1)

    def count_form(self, form: str, change: int) -> None:
        """Count a morpheme that is new to the corpus, or has left it."""
        pairs = letter_pairs(form) if self.word_list.listings else []
        self.shared_pairs += change * len(pairs) * (form in self.word_list.by_form)
        for pair in pairs:
            add(self.letter_pairs, pair, change)

    @property
    def is_foreign(self) -> bool:
        """Whether the forms that the corpus lacks are spelled unlike those that it has.

        Their pairs of letters should be new about as often as the corpus's occur just once (Good-Turing).
        Entries that the corpus has are left out, so that they cannot vouch for the others.
        """
        own, listed = self.letter_pairs, self.word_list.letter_pairs
        total = sum(own.values())
        if self.agreeing >= _EARNED and 2 * self.shared_pairs < total:
            return False  # It agrees, and lacks too many of the corpus's forms to be a copy of them.
        expected = (countOf(own.values(), 1) + 1) / (total + 1)
        new = listed.total() - sum(map(listed.__getitem__, own))
        return new > (_NEWER * expected + _SLACK) * (listed.total() - self.shared_pairs + _FEW_PAIRS)

    @property
    def is_contradicted(self) -> bool:
        """Whether the list seems to be of another language, or glossed in one."""
        return self.share("gloss") < _CONTRADICTED or self.is_foreign

    def share(self, tier: LabelTier) -> float:
        """The share of the corpus's labels that the list has too. It starts at 1."""
        if tier == "gloss":
            return (self.agreeing + 1) / (self.glossed + 1)
        rows = self.tags.rows
        return (sum(row.get(tag, 0) for tag, row in rows.items()) + 1) / (
            sum(sum(row.values()) for row in rows.values()) + 1
        )
