"""The senses of a dictionary or a simple word list, by the forms that they have."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property, lru_cache
from typing import Any, NamedTuple

from treegloss.comparison import shared_start
from treegloss.glosser.definitions import clauses
from treegloss.glosses.dictionary import LexicalEntry, Sense
from treegloss.glosses.sentence import Attributes, Entry, LabelTier
from treegloss.glosses.spelling import folded, nfc, straightened, uncapitalised

MARKS = "-=~<>"
_MARKED = {
    "prefix": "{}-", "suffix": "-{}", "infix": "<{}>", "proclitic": "{}=", "enclitic": "={}",
    "prefixing interfix": "{}-", "suffixing interfix": "-{}", "infixing interfix": "<{}>",
}  # fmt: skip

_NEIGHBOURS = 12  # on either side in alphabetical order, among which similar forms are looked for
_MOST_SENSES = 24  # of one form


@lru_cache(maxsize=2**16)
def skeleton(text: str) -> str:
    """The text without accents, apostrophes and doubled letters, which transcriptions vary in."""
    letters = [letter for letter in folded(text) if letter.isalnum()]
    return "".join(
        letter for letter, before in zip(letters, ["", *letters], strict=False) if letter != before
    )


class Listing(NamedTuple):
    """One sense, as the glosser keeps it: in NFC, and in the dictionary's main language."""

    forms: Sequence[str]
    """The headword and its allomorphs, with marks on the side where an affix attaches."""
    gloss: str = ""
    pos: str = ""
    note: str = ""
    reversals: Sequence[str] = ()
    definitions: Sequence[str] = ()

    @property
    def meanings(self) -> list[str]:
        """Everything that says what it means, in short parts."""
        return [part for text in (self.gloss, *self.reversals, *self.definitions) for part in clauses(text)]

    @classmethod
    def from_json(cls, row: Sequence[Any]) -> "Listing":
        """Snapshots of release 0.2 have the lines of a simple word list."""
        return next(listings([Entry(*row)])) if isinstance(row[0], str) else cls(*row)


def _in_main_language(texts: Attributes, sense: Sense) -> list[str]:
    languages = [language for language, _ in (*sense.glosses, *sense.definitions, *sense.reversals)]
    main = next((language for language in languages if language in dict(texts)), "")
    return [nfc(text) for language, text in texts if language == main]


def listings(entries: Iterable[Entry | LexicalEntry]) -> Iterator[Listing]:
    """
    >>> [one[:2] for one in listings([LexicalEntry("lar", 0, "suffix", ("ler",), (Sense((("en", "PL"),)),))])]
    [(['-lar', '-ler'], 'PL')]
    """
    for entry in entries:
        if isinstance(entry, Entry):
            yield Listing([nfc(entry.form)], nfc(entry.gloss), nfc(entry.pos), entry.note)
            continue
        forms = [_MARKED.get(entry.morph_type, "{}").format(nfc(form)) for form in entry.forms]
        for sense in entry.senses or (Sense(),):
            texts = (_in_main_language(texts, sense) for texts in (sense.reversals, sense.definitions))
            yield Listing(forms, nfc(sense.gloss), nfc(sense.pos), entry.note, *texts)


class Hit(NamedTuple):
    """A listed form that a morpheme may be."""

    form: str
    marked: str
    listing: Listing
    closeness: float
    """1 for the same form, and less for one that is spelled or ends otherwise."""


class WordList:
    def __init__(self, listings: Iterable[Listing] = ()) -> None:
        self.listings = list(listings)
        self.by_form: dict[str, list[tuple[str, Listing]]] = {}
        """The senses of each form, each with the form as it is marked there."""
        for listing in self.listings:
            for marked in listing.forms:
                if form := marked.strip(MARKS):
                    self.by_form.setdefault(form, []).append((marked, listing))
        self.by_skeleton: dict[str, list[str]] = {}
        for form in sorted(self.by_form):
            self.by_skeleton.setdefault(skeleton(form), []).append(form)
        self._skeletons = sorted(self.by_skeleton)
        self.has = {
            "gloss": any(one.gloss or one.reversals or one.definitions for one in self.listings),
            "pos": any(one.pos for one in self.listings),
        }

    def __len__(self) -> int:
        return len(self.by_form)

    def senses(self, form: str) -> list[Listing]:
        return [listing for _, listing in self.by_form.get(form, ())]

    def labels(self, form: str, tier: LabelTier) -> list[str]:
        return [label for listing in self.senses(form) if (label := getattr(listing, tier))]

    @cached_property
    def affixes(self) -> int:
        """The number of forms that have a mark."""
        return sum(any(marked != form for marked, _ in senses) for form, senses in self.by_form.items())

    @cached_property
    def infixes(self) -> list[str]:
        return [form for form, senses in self.by_form.items() if any(m[0] == "<" for m, _ in senses)]

    def look_up(self, form: str, similar: bool) -> Iterator[Hit]:
        """The senses of a form, under any accents, and if asked for those of forms that begin like it."""
        key, plain = skeleton(form), straightened(uncapitalised(form))
        at = bisect_left(self._skeletons, key)
        for other in self._skeletons[max(0, at - _NEIGHBOURS) : at + _NEIGHBOURS] if similar else (key,):
            shared = shared_start(key, other)
            if other == key or shared >= max(2, len(key) - 2, len(other) - 3):
                closeness = 0.9 if other == key else 1.6 * shared / (len(key) + len(other))
                for found in self.by_skeleton.get(other, ())[:_MOST_SENSES]:
                    is_same = straightened(found) in (plain, straightened(form))
                    for marked, listing in self.by_form[found][:_MOST_SENSES] if is_same or similar else ():
                        yield Hit(found, marked, listing, 1.0 if is_same else closeness)
