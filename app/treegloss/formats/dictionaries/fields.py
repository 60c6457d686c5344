"""What the formats of dictionaries share: the names of further fields, and how edits are matched up."""

import hashlib
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from difflib import SequenceMatcher

from treegloss.formats.base import FormatError, Header
from treegloss.formats.io.source import Source
from treegloss.glosses.dictionary import LexicalEntry
from treegloss.glosses.sentence import Attributes
from treegloss.tiers.declaration import LANGUAGE

MAX_ENTRIES = 200_000
MAX_FIELDS = 10_000
"""The most fields, allomorphs or senses in one entry."""
MAX_CELL = 1_000
"""The most characters in a form, a gloss or a part of speech."""

OBJECT_LANGUAGE, GLOSS_LANGUAGE = "language", "gloss language"
"""The names in a header of the codes of the headwords' language, and of the texts that name none."""

CITATION, PRONUNCIATION, NOTE = "citation form", "pronunciation", "note"
EXAMPLE, TRANSLATION, REFERENCE = "example", "example translation", "example source"
ETYMOLOGY, DOMAIN, PICTURE = "etymology", "semantic domain", "picture"
FURTHER_GLOSS, MAIN_ENTRY = "further gloss", "subentry of"
JOINT = " | "
"""What joins the values of a field that a format can hold only once."""


def gloss_language(header: Header) -> str:
    return str(header.get(GLOSS_LANGUAGE) or "en")


def chosen_language(source: Source, name: str, usual: str) -> str:
    """The code that the caller gives a language in the mapping, or else the usual one."""
    code = source.notes.choices.get(name, usual)
    if code != usual and not LANGUAGE.fullmatch(code):
        raise FormatError(f"“{name}” needs a language's code, such as es or tpi.", source.name)
    return source.option(name, usual, {code: code})


def usual_type(headword: str) -> str:
    """The morph type of a form that has no marks."""
    return "phrase" if " " in headword else "stem"


def number(text: str) -> int:
    """A homograph number, or 0 if the text is none.

    >>> number("2"), number("2.0"), number("II")
    (2, 2, 0)
    """
    return int(match[1]) if (match := re.fullmatch(r"\s*(\d{1,6})(?:\.0+)?\s*", text)) else 0


def completed(entry: LexicalEntry, language: str) -> LexicalEntry:
    """The entry as a reader would give it: with a morph type, and a language for each text."""
    return in_languages(entry, language)._replace(morph_type=entry.morph_type or usual_type(entry.headword))


def in_languages(entry: LexicalEntry, language: str) -> LexicalEntry:
    """The entry with this language for the texts that name none, and with no empty texts."""

    def named(texts: Attributes) -> Attributes:
        return tuple((code or language, text) for code, text in texts if text)

    senses = tuple(
        s._replace(glosses=named(s.glosses), definitions=named(s.definitions), reversals=named(s.reversals))
        for s in entry.senses
    )
    return entry._replace(senses=senses)


def kept(extra: Attributes, name: str) -> str:
    """A format's own bookkeeping. An entry that was merged from several has that of the first."""
    return next((text for key, text in extra if key == name), "")


def further(extra: Attributes, held: Attributes = ()) -> list[tuple[str, str]]:
    """The fields that are shown but not edited, without those that a record holds already."""
    left = Counter(held)
    found = []
    for name, text in extra:
        left[name, text] -= 1
        if left[name, text] < 0 and text and name and name[0] != "_":
            found.append((name, text))
    return found


def first_of_each(texts: Iterable[tuple[str, str]]) -> tuple[Attributes, list[str]]:
    """The first text in each language, and the other texts."""
    found: dict[str, str] = {}
    others = []
    for language, text in texts:
        if language in found:
            others.append(text)
        elif text:
            found[language] = text
    return tuple(found.items()), others


def edits(old: Sequence[str], new: Sequence[str]) -> Iterator[tuple[int | None, str]]:
    """What turns one list into another, order aside: a position or None for the end, and a text or nothing.

    >>> list(edits(["a", "b", "c"], ["a", "B", "c", "d"])), list(edits(["a", "b"], ["b"]))
    ([(1, 'B'), (None, 'd')], [(0, '')])
    """
    before, after = set(old), set(new)
    if before == after:
        return
    for _, start, end, new_start, new_end in SequenceMatcher(None, old, new, autojunk=False).get_opcodes():
        added = [text for text in new[new_start:new_end] if text not in before]
        for at in (at for at in range(start, end) if old[at] not in after):
            yield at, added.pop(0) if added else ""
        yield from ((None, text) for text in added)


def key_of(extra: Attributes, name: str) -> str:
    """What a subsense or a subentry knows its parent by, however that is edited: its original record."""
    record = kept(extra, name)
    return hashlib.sha256(record.encode()).hexdigest()[:12] if record else "none"
