"""The immutable glossed sentence.

A missing value is the empty string. A value that is present was confirmed by a person, unless it is flagged
as guessed. Text is kept as it was typed; ``spelling`` says what counts as the same.
"""

import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, Literal, NamedTuple, get_args

from treegloss.errors import UserError
from treegloss.glosses.spelling import is_punctuation

AFFIX, CLITIC, REDUPLICATION, INFIX = "-", "=", "~", "<>"
BOUNDARIES = {AFFIX: "affix", CLITIC: "clitic", REDUPLICATION: "reduplication", INFIX: "infix"}
BEFORE, AFTER = "<", ">"
MAX_MORPHEMES = 100
"""The most morphemes in one word."""

LabelTier = Literal["gloss", "pos"]
LABEL_TIERS: tuple[LabelTier, LabelTier] = ("gloss", "pos")
Attributes = tuple[tuple[str, str], ...]
"""Names and values. A name that starts with ``_`` is a file format's own bookkeeping, and is not shown."""

_TIME = re.compile(r"(?:(?:([0-9]{1,4}):)?([0-9]{1,4}):)?([0-9]{1,9}(?:[.,][0-9]{0,20})?)")


def seconds(text: str) -> float | None:
    """A time in seconds, or None if the text is none.

    >>> seconds("3.86"), seconds("00:01:02,5"), seconds("soon")
    (3.86, 62.5, None)
    """
    if not (match := _TIME.fullmatch(text)):
        return None
    return 3600 * int(match[1] or 0) + 60 * int(match[2] or 0) + float(match[3].replace(",", "."))


class InvalidSentence(UserError):
    """The parts given do not make a glossed sentence."""


class Morpheme(NamedTuple):
    form: str
    gloss: str = ""
    pos: str = ""
    boundary: str = ""
    """What joins it to the morpheme before. An infix follows its host."""
    at: int = 0
    """For an infix, the number of its host's characters before it."""
    gloss_boundary: str = ""
    """The gloss line's mark where that differs, or the side on which an infix's gloss stands if unusual."""
    gloss_guessed: bool = False
    pos_guessed: bool = False
    extra: Attributes = ()

    def known(self, tier: LabelTier) -> str:
        """The value, if it is confirmed."""
        if tier == "gloss":
            return "" if self.gloss_guessed else self.gloss
        return "" if self.pos_guessed else self.pos

    def labelled(self, tier: LabelTier, value: str, guessed: bool = False) -> "Morpheme":
        if tier == "gloss":
            return self._replace(gloss=value, gloss_guessed=guessed and bool(value))
        return self._replace(pos=value, pos_guessed=guessed and bool(value))


class Word(NamedTuple):
    """A word. Punctuation, and a word that is not yet segmented, have no morphemes."""

    form: str
    morphemes: tuple[Morpheme, ...] = ()
    guessed: bool = False
    """Whether the segmentation is a guess."""
    punctuation: bool = False
    gloss: str = ""
    """A gloss that could not be divided among the morphemes, as it was written."""
    pos: str = ""
    """The tag of the word as a whole."""
    extra: Attributes = ()

    @classmethod
    def plain(cls, form: str) -> "Word":
        return cls(form, punctuation=is_punctuation(form))

    def labelled(self, tier: LabelTier, value: str) -> "Word":
        """The word with a value for the word as a whole."""
        return self._replace(gloss=value) if tier == "gloss" else self._replace(pos=value)

    def is_undivided(self, tier: LabelTier) -> bool:
        """Whether the word has a value as a whole, and its morphemes have no confirmed ones."""
        return bool(getattr(self, tier)) and not any(m.known(tier) for m in self.morphemes)

    def confirmed(self) -> "Word":
        """The word without guesses. To confirm a gloss or a tag is to confirm the segmentation under it."""
        if not self.has_guesses:
            return self
        kept = [m.labelled("gloss", m.known("gloss")).labelled("pos", m.known("pos")) for m in self.morphemes]
        if self.guessed and not any(m.gloss or m.pos for m in kept):
            kept = []
        return self._replace(morphemes=tuple(kept), guessed=False)

    def accepted(self) -> "Word":
        """The word with every guess confirmed."""
        morphemes = tuple(m._replace(gloss_guessed=False, pos_guessed=False) for m in self.morphemes)
        return self._replace(morphemes=morphemes, guessed=False)

    @property
    def has_guesses(self) -> bool:
        return self.guessed or any(m.gloss_guessed or m.pos_guessed for m in self.morphemes)


class Sentence(NamedTuple):
    words: tuple[Word, ...] = ()
    translations: Attributes = ()
    """Pairs of a language, which may be empty, and a text."""
    notes: tuple[str, ...] = ()
    id: str = ""
    text: str = ""
    """The text line, only where it is not the words' forms with spaces between."""
    unaligned: Attributes = ()
    """Whole ``gloss`` and ``pos`` lines that have more or fewer items than there are words."""
    tiers: Attributes = ()
    """Further lines, which Treegloss keeps but does not interpret."""
    meta: Attributes = ()
    """Metadata, of which all formats share the names speaker, start, end, media, media_offset and title."""

    @classmethod
    def plain(cls, forms: Iterable[str], translation: str = "", id: str = "") -> "Sentence":
        """A sentence with no analysis yet."""
        return cls(tuple(map(Word.plain, forms)), (("", translation),) if translation else (), id=id)

    @property
    def forms(self) -> tuple[str, ...]:
        return tuple(word.form for word in self.words)

    @property
    def line(self) -> str:
        return self.text or " ".join(self.forms)

    @property
    def has_guesses(self) -> bool:
        return any(word.has_guesses for word in self.words)

    @property
    def empty(self) -> bool:
        return not (self.words or self.translations or self.notes or self.unaligned or self.tiers)

    def morphemes(self) -> Iterator[Morpheme]:
        return (morpheme for word in self.words for morpheme in word.morphemes)

    def times(self) -> tuple[float, float] | None:
        """Where it starts and ends in its recording, in seconds."""
        meta = dict(self.meta)
        start, end, offset = (seconds(meta.get(name, "")) for name in ("start", "end", "media_offset"))
        return None if start is None or end is None else (start + (offset or 0), end + (offset or 0))

    def confirmed(self) -> "Sentence":
        """The sentence without guesses."""
        return self._replace(words=tuple(word.confirmed() for word in self.words))

    def accepted(self) -> "Sentence":
        """The sentence with every guess confirmed."""
        return self._replace(words=tuple(word.accepted() for word in self.words))

    def unglossed(self, segmented: bool = True, extra: bool = False) -> "Sentence":
        """The sentence without glosses and tags and, unless ``segmented``, without morphemes.

        Further attributes may give a gloss away, so they stay only with ``extra``.
        """
        words = []
        for word in self.words:
            bare = tuple(
                Morpheme(m.form, boundary=m.boundary, at=m.at, extra=m.extra * extra)
                for m in word.morphemes * segmented
            )
            guessed = word.guessed and segmented
            words.append(Word(word.form, bare, guessed, word.punctuation, extra=word.extra * extra))
        return self._replace(words=tuple(words), unaligned=())

    def check(self) -> "Sentence":
        """Return the sentence if it is well formed, and raise ``InvalidSentence`` otherwise."""
        if self.empty:
            raise InvalidSentence("The sentence is empty.")
        if any(name not in LABEL_TIERS for name, _ in self.unaligned):
            raise InvalidSentence("An unaligned line must be “gloss” or “pos”.")
        for number, word in enumerate(self.words, 1):
            if fault := _fault(word):
                raise InvalidSentence(f"Word {number} {fault}.")
        return self

    def to_json(self, compact: bool = False) -> dict[str, Any]:
        """Plain lists and dicts, with every field present or, if ``compact``, those that say something."""
        return record_to_json(self, compact)

    @classmethod
    def from_json(cls, data: Mapping[str, Any]) -> "Sentence":
        """The inverse of ``to_json``, checked. Fields that have defaults may be left out."""
        try:
            return record_from_json(cls, data, "a sentence").check()
        except TypeError as error:
            raise InvalidSentence(f"Not a glossed sentence: {error}.") from error


def _fault(word: Word) -> str:
    if not word.form.strip():
        return "is empty"
    if word.punctuation and word.morphemes:
        return "is punctuation, but has morphemes"
    if len(word.morphemes) > MAX_MORPHEMES:
        return f"has over {MAX_MORPHEMES} morphemes"
    if word.morphemes and not any(m.form for m in word.morphemes):
        return "has only empty morphemes"
    host, reached = "", 0
    for position, m in enumerate(word.morphemes):
        if m.boundary not in (BOUNDARIES if position else ("",)):
            return f"needs one of {' '.join(BOUNDARIES)} before each morpheme but the first"
        marks = (BEFORE, AFTER) if m.boundary == INFIX else (AFFIX, CLITIC, REDUPLICATION) if position else ()
        if m.gloss_boundary and m.gloss_boundary not in marks:
            return f"cannot have the mark “{m.gloss_boundary}” in its gloss"
        if m.boundary != INFIX:
            host, reached = m.form, 0
        if not reached <= m.at <= (len(host) if m.boundary == INFIX else 0):
            return "has an infix that is out of place"
        reached = m.at
    return ""


_NAMES = {str: "text", int: "a whole number", bool: "true or false"}


def record_to_json(value: Any, compact: bool) -> Any:
    if hasattr(value, "_fields"):
        return {
            name: record_to_json(item, compact) if type(item) is tuple else item
            for name, item in zip(value._fields, value, strict=True)
            if not compact or item or name in ("form", "words")
        }
    return [record_to_json(item, compact) for item in value] if type(value) is tuple else value


def record_from_json(kind: Any, data: Any, name: str) -> Any:
    if kind in _NAMES:
        if type(data) is not kind:
            raise TypeError(f"{name} must be {_NAMES[kind]}")
        return data
    if hasattr(kind, "_fields"):
        kinds = kind.__annotations__
        if not isinstance(data, Mapping):
            raise TypeError(f"each of {name} must be an object")
        if unknown := data.keys() - kinds.keys():
            raise TypeError(f"there is no field “{min(unknown)}”")
        if "form" in kinds and "form" not in data:
            raise TypeError(f"each of {name} needs a form")
        return kind(
            **{k: v if type(v) is kinds[k] else record_from_json(kinds[k], v, k) for k, v in data.items()}
        )
    if not isinstance(data, list | tuple):
        raise TypeError(f"{name} must be a list")
    if not data and kind != tuple[str, str]:
        return ()
    item, rest = get_args(kind)
    if rest is not ... and len(data) != 2:
        raise TypeError(f"{name} must hold pairs of texts")
    return tuple(record_from_json(item, value, name) for value in data)


class Entry(NamedTuple):
    """A line of a word list. Its form may have a mark at either end, as in ``-lar``."""

    form: str
    gloss: str = ""
    pos: str = ""
    count: int = 0  # type: ignore[assignment]
    note: str = ""
