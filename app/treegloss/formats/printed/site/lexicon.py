"""The site's dictionary: its pages, the entry of each morpheme, and the sentences of each entry."""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

from more_itertools import chunked_even, constrained_batches

from treegloss.formats.base import GLOSSES
from treegloss.formats.printed.articles import Article, articles
from treegloss.formats.printed.publication import Publication
from treegloss.glosses.dictionary import LexicalEntry
from treegloss.glosses.lexicon.linking import Linker, completed
from treegloss.glosses.lexicon.usage import Usage, is_labelled, usages, usages_in
from treegloss.glosses.sentence import Word
from treegloss.tiers.naming import gloss_name

PAGE_ENTRIES = 300
QUOTED = 2
"""So many of an entry's sentences stand in it."""
_BEST_LENGTH = 6
_STEMS = "morphology", "underlying form"
_REFERENCES = re.compile("Cross-reference|Main entry|Subentry of|Synonyms?|Antonyms?")


class Quotation(NamedTuple):
    words: list[str]
    position: int
    """Of the word that has the morpheme."""
    translation: str
    source: str
    address: str

    @property
    def rank(self) -> tuple[bool, int]:
        return not self.translation, abs(len(self.words) - _BEST_LENGTH)


class Lexicon:
    """Entries go by their places in the alphabet. Texts without a dictionary get a word list."""

    def __init__(self, publication: Publication) -> None:
        entries, self.articles, self.title = publication.entries, publication.articles, "Dictionary"
        if not entries and publication.kind == GLOSSES and publication.about.has_word_list:
            alphabet, self.title = publication.about.alphabet, "Word list"
            made = completed((), _usages(publication)).entries.values()
            entries = sorted(made, key=lambda entry: (alphabet.key(entry.headword), entry.homograph))
            self.articles = list(articles(entries, alphabet, publication.is_asked))
        self._linker = Linker(dict(enumerate(map(_with_stems, entries))))
        self._by_headword = {_cited(one): number for number, one in enumerate(self.articles)}
        self._linked: dict[Usage, int | None] = {}
        letters = (list(some) for _, some in groupby(range(len(entries)), self._letter))
        pieces = (piece for letter in letters for piece in chunked_even(letter, PAGE_ENTRIES))
        self.pages = [
            [n for piece in page for n in piece] for page in constrained_batches(pieces, PAGE_ENTRIES)
        ]
        self._page_of = {number: at for at, page in enumerate(self.pages) for number in page}
        self.counts: dict[int, int] = defaultdict(int)
        self.quotations: dict[int, list[Quotation]] = defaultdict(list)

    def _letter(self, number: int) -> str:
        return self.articles[number].letter

    def page_of(self, number: int) -> int:
        return self._page_of[number]

    def letters(self) -> list[tuple[str, int]]:
        """Each letter with its first entry."""
        return [(letter, next(some)) for letter, some in groupby(range(len(self.articles)), self._letter)]

    def on_page(self, page: int) -> Iterator[tuple[int, Article, bool]]:
        """The entries with their numbers, and whether each needs its letter above it."""
        for number in self.pages[page]:
            is_first = number == self.pages[page][0] or self._letter(number) != self._letter(number - 1)
            yield number, self.articles[number], is_first

    def referred(self, title: str, text: str) -> list[tuple[str, int | None]]:
        """A field's text in pieces, each with the entry that it names, if any."""
        if not _REFERENCES.fullmatch(title):
            return [(text, None)]
        return [(piece, self._by_headword.get(piece)) for piece in text.split("; ")]

    def entries_of(self, word: Word) -> list[int | None]:
        """The entry of each morpheme. A guess leads to none."""
        return [self._entry(usage) for usage in usages(word.confirmed().morphemes)]

    def _entry(self, usage: Usage) -> int | None:
        if usage not in self._linked:
            found = self._linker.link(usage) if is_labelled(usage) else None
            self._linked[usage] = found[0] if found else None
        return self._linked[usage]

    def note(self, number: int, quotation: Quotation) -> None:
        """Count a sentence of an entry, and keep it if it is among the best to quote."""
        self.counts[number] += 1
        kept = self.quotations[number]
        if all(other.words != quotation.words for other in kept):
            kept[:] = sorted([*kept, quotation], key=lambda one: one.rank)[:QUOTED]


def _cited(article: Article) -> str:
    return f"{article.headword} {article.homograph}" if article.homograph else article.headword


def _with_stems(entry: LexicalEntry) -> LexicalEntry:
    """Where headwords are inflected words, a dictionary gives in a further field the stem that texts have."""
    stems = (text.strip("-=") for name, text in entry.extra if name in _STEMS)
    return entry._replace(allomorphs=(*entry.allomorphs, *filter(None, stems)))


def _usages(publication: Publication) -> Iterator[Usage]:
    """What the morphemes say, without glosses on tiers that are not published."""
    names = {tier.name for tier in publication.tiers if tier.holder == "morpheme"}
    for text in publication.texts():
        for _, sentence in text.sentences:
            for *_, usage in usages_in(sentence.confirmed()):
                glosses = tuple(pair for pair in usage.glosses if gloss_name(pair[0]) in names)
                yield usage._replace(glosses=glosses)
