"""What is published: texts, their sentences, the tiers that readers see, the lexicon and the sound.

A writer is a function of a ``Publication``, which ``printed`` makes into formats. Whoever wants one written
says with ``placed`` where each sentence stands, and gives ``Output`` an ``About`` with all else.
"""

import re
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager
from functools import cached_property
from itertools import groupby
from typing import IO, Any, NamedTuple

from treegloss.formats.base import (
    ABOUT,
    DICTIONARIES,
    GLOSSES,
    GUESSED,
    MAIN_LANGUAGES,
    NOTES,
    TIERS,
    TREES,
    Format,
    Header,
    Located,
    Malformed,
    never,
    one_line,
    with_language,
)
from treegloss.formats.dictionaries.fields import GLOSS_LANGUAGE, OBJECT_LANGUAGE
from treegloss.formats.io.latex import direction
from treegloss.formats.io.source import Source
from treegloss.formats.printed.articles import Article, articles, field_names, is_usual_field
from treegloss.formats.trees.losses import listed
from treegloss.glosses import tiers as gloss_tiers
from treegloss.glosses.dictionary import LexicalEntry
from treegloss.glosses.lexicon.alphabet import Alphabet
from treegloss.glosses.scheme.leipzig import STANDARD
from treegloss.glosses.spelling import abbreviations
from treegloss.tiers.cells import Attributes
from treegloss.tiers.declaration import Tier
from treegloss.tiers.languages import Languages
from treegloss.tiers.naming import found_in, is_translation, joined
from treegloss.trees import tiers as tree_tiers

SPEAKER = "speaker"
GLOSS_TIERS = re.compile(r"gloss|word gloss|gls(-.*)?")
"""The names of the tiers whose values are glosses."""
_TEXT, _TITLE, _NUMBER = "_text", "_text title", "_number"
_WORKING_NOTES = re.compile(r"(?i)(?:notes?|comments?|nt|nq|todo)(?![a-z]).*")
_FOR_READERS = re.compile(
    r"(?i)speaker|judge?ment|title-(?!abbreviation).+|txt-.+|(?:.*[ _-])?(?:ipa|phonetic|orthogra|translit).*"
)
"""The names of tiers that are part of what was said, whether or not the editor shows them."""
_NEVER = NOTES | {"media", "media_offset", "sound_url"}
"""What tells of the work on a sentence, or where its files lie."""
_USED = ("title", "text", "start", "end", "head", "deprel", "cf", "hn", "newdoc id", "newpar id")
"""Tiers that writers use in ways of their own."""


class Recording(NamedTuple):
    key: str
    """What tells it from the others. It is not shown."""
    open: Callable[[], AbstractContextManager[IO[bytes]]]
    """Gives a file in which one can seek."""
    is_public: bool = False
    """Whether all its sentences are published. Only then may a sentence without times have all of it."""
    silenced: Sequence[tuple[float, float]] = ()
    """The starts and ends of sentences that are not published, which may overlap those that are."""


class Clip(NamedTuple):
    """A sentence's sound, in seconds. Without times, it is the whole recording."""

    recording: Recording
    start: float | None = None
    end: float | None = None


class About(NamedTuple):
    """What a publication has besides its sentences."""

    title: str = ""
    languages: Languages = Languages()
    entries: Sequence[LexicalEntry] = ()
    alphabet: Alphabet = Alphabet()
    abbreviations: Mapping[str, str] = {}
    """The meanings of the project's own abbreviations."""
    asked: Collection[str] = ()
    """The names or titles of tiers and of a dictionary's fields to publish besides the usual ones."""
    sound: Callable[[str, Any], Clip | None] = lambda text, sentence: None
    """Finds a sentence's sound, given the key of its text."""
    has_word_list: bool = True
    """Whether a site whose texts come without entries lists their morphemes."""


class Text(NamedTuple):
    key: str
    title: str
    fields: Attributes
    """The titles and values of its published tiers."""
    sentences: list[tuple[int, Any]]
    """Trees or glossed sentences, with their numbers. They hold all tiers, published or not."""


def placed(sentence: Any, text: str, title: str = "", number: int = 0) -> Any:
    """A sentence that knows its text by any key, that text's title, and its number there from 1.

    A title that the sentence has as a tier comes first. Without numbers, sentences are counted.
    """
    place = (_TEXT, text), (_TITLE, title), (_NUMBER, str(number))
    return sentence._replace(meta=(*sentence.meta, *place))


def is_guessed(sentence: Any) -> bool:
    """Whether a sentence's analysis as a whole is marked as the model's."""
    return (GUESSED, "yes") in sentence.meta


def is_usual(tier: Tier) -> bool:
    """Whether a tier is published unasked. What the editor shows is, except for notes."""
    if tier.name in _NEVER or _WORKING_NOTES.fullmatch(tier.name) or _WORKING_NOTES.fullmatch(tier.title):
        return False
    return tier.is_shown or bool(_FOR_READERS.fullmatch(tier.name)) or is_translation(tier.name)


def can_be_asked(tier: Tier) -> bool:
    """Whether a tier is published on request alone."""
    return not (is_usual(tier) or tier.name in _NEVER or tier.name == "title")


class Publication:
    """Sentences or a dictionary's entries, as a writer gets them. It holds one text at a time in memory."""

    def __init__(self, kind: str, values: Collection[Any], header: Header) -> None:
        given = header.get(ABOUT)  # A header that came in a file may hold anything.
        self.about = given if isinstance(given, About) else About()
        self.kind, self._header = kind, header
        self._sentences = () if kind == DICTIONARIES else values
        self._entries = values if kind == DICTIONARIES else self.about.entries
        self._cells = (tree_tiers if kind == TREES else gloss_tiers).cells
        self.title = one_line(self.about.title) or ("Dictionary" if kind == DICTIONARIES else "Texts")
        self.count = len(self._sentences)

    def texts(self) -> Iterator[Text]:
        def place(sentence: Any) -> tuple[str, str]:
            meta = dict(sentence.meta)
            return meta.get(_TEXT, ""), meta.get("title") or meta.get(_TITLE, "")

        own = {tier.name: tier.title for tier in self.tiers if tier.level == "text" and tier.name != "title"}
        for (key, title), some in groupby(self._sentences, place):
            numbered = [(_number(one) or count, one) for count, one in enumerate(some, 1)]
            fields = tuple((own[name], text) for name, text in numbered[0][1].meta if text and name in own)
            yield Text(key, one_line(title) or self.title, fields, numbered)

    def is_asked(self, *names: str) -> bool:
        return any(name.casefold() == one.casefold() for one in self.about.asked for name in names)

    @cached_property
    def _found(self) -> list[Tier]:
        """The tiers that have a value, in the order of their declarations."""
        found: dict[tuple[str, str], Tier] = {}
        for sentence in self._sentences:
            new = (cell for cell in self._cells(sentence) if cell[:2] not in found)
            found.update((tier.key, with_language(self._header, tier)) for tier in found_in(new))
        declared = (tier for tier in self._header.get(TIERS, {}).values() if tier.key in found)
        tiers = (tier for tier in joined(declared, found.values()) if tier.name not in _NEVER)
        return [tier._replace(level="text") if tier.name.startswith("title-") else tier for tier in tiers]

    @cached_property
    def tiers(self) -> list[Tier]:
        """The tiers that are published. A writer shows no others."""
        return [tier for tier in self._found if is_usual(tier) or self.is_asked(tier.name, tier.title)]

    def omissions(self) -> Iterator[str]:
        """What could have been asked for and was not, and what was asked for in vain."""
        names = field_names(self.entries)
        withheld = [t.title for t in self._found if t not in self.tiers and t.name not in _USED]
        withheld += [name for name in names if not (is_usual_field(name) or self.is_asked(name))]
        if withheld:
            yield f"Tiers and fields that were not asked for are left out: {listed(dict.fromkeys(withheld))}"
        known = {name.casefold() for tier in self._found for name in (tier.name, tier.title)}
        if unknown := [
            one for one in self.about.asked if one.casefold() not in {*known, *map(str.casefold, names)}
        ]:
            yield f"There is no such tier or field to publish: {listed(unknown)}"

    @cached_property
    def entries(self) -> list[LexicalEntry]:
        """The lexicon in alphabetical order, with all its fields."""
        key = self.about.alphabet.key
        return sorted(self._entries, key=lambda entry: (key(entry.headword), entry.homograph))

    @cached_property
    def articles(self) -> list[Article]:
        """The ``entries`` as they are printed. A writer shows no other fields."""
        return list(articles(self.entries, self.about.alphabet, self.is_asked))

    @cached_property
    def languages(self) -> Languages:
        own, roles = self.about.languages, self._header.get(MAIN_LANGUAGES, {})
        words = self._header.get(OBJECT_LANGUAGE) or roles.get("words", "")
        gloss = self._header.get(GLOSS_LANGUAGE) or roles.get("gloss", "")
        return own._replace(vernacular=own.vernacular or str(words), glosses=own.glosses or (str(gloss),))

    @cached_property
    def direction(self) -> str:
        """``rtl`` or ``ltr``, as most words of the first sentences or headwords run."""
        lines = (" ".join(one.words if self.kind == TREES else one.forms) for one in self._sentences)
        sample = lines if self.count else (entry.headword for entry in self.entries)
        return direction(" ".join(line for line, _ in zip(sample, range(200), strict=False)))

    @cached_property
    def abbreviations(self) -> list[tuple[str, str]]:
        """The abbreviations in the glosses, sorted, each with its meaning or with nothing."""
        shown = {tier.key for tier in self.tiers if GLOSS_TIERS.fullmatch(tier.name)}
        glosses = Counter(sense.gloss for entry in self.entries for sense in entry.senses)
        for sentence in self._sentences:
            if shown:
                glosses.update(cell.value for cell in self._cells(sentence) if cell[:2] in shown)
            if self.kind == GLOSSES:
                glosses.update(part.gloss for part in (*sentence.words, *sentence.morphemes()))
        meanings = STANDARD | dict(self.about.abbreviations)
        found = {
            one.lstrip("123") if one not in meanings else one for g in glosses for one in abbreviations(g)
        }
        return [(one, meanings.get(one, "")) for one in sorted(found - {"", "I"})]

    def clip(self, text: Text, sentence: Any) -> Clip | None:
        return self.about.sound(text.key, sentence)


def _number(sentence: Any) -> int:
    given = dict(sentence.meta).get(_NUMBER, "")
    return int(given) if re.fullmatch("[0-9]{1,9}", given) else 0


def printed(
    name: str,
    title: str,
    extensions: tuple[str, ...],
    write: Callable[[Publication], Iterable[str | bytes]],
    kinds: Sequence[str] = (TREES, GLOSSES, DICTIONARIES),
    omissions: Callable[[Publication], Iterable[str]] = Publication.omissions,
    **more: Any,
) -> list[Format]:
    """A format for each kind of content, to be listed in ``table.PRINTED``."""

    def read(source: Source) -> Located:
        raise Malformed(0, "This format is written, but not read. Use the file that it was made from.")

    def of_kind(kind: str) -> Format:
        def written(values: Collection[Any], header: Header) -> Iterable[str | bytes]:
            return write(Publication(kind, values, header))

        def omitted(values: Collection[Any], header: Header) -> Iterable[str]:
            return omissions(Publication(kind, values, header))

        return Format(
            name, title, extensions, never, read, written, kind, for_print=True, omissions=omitted, **more
        )

    return list(map(of_kind, kinds))
