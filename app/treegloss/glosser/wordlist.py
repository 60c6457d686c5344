"""The senses of a dictionary or a simple word list, by the forms that they have."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from treegloss.glosses.dictionary import LexicalEntry, Sense
from treegloss.glosses.sentence import Attributes, Entry
from treegloss.glosses.spelling import nfc

MARKS = "-=~<>"
_MARKED = {
    "prefix": "{}-", "suffix": "-{}", "infix": "<{}>", "proclitic": "{}=", "enclitic": "={}",
    "prefixing interfix": "{}-", "suffixing interfix": "-{}", "infixing interfix": "<{}>",
}  # fmt: skip


class Listing(NamedTuple):
    """One sense, as the glosser keeps it: in NFC, and in the dictionary's main language."""

    forms: Sequence[str]
    """The headword and its allomorphs, with marks on the side where an affix attaches."""
    gloss: str = ""
    pos: str = ""
    note: str = ""
    reversals: Sequence[str] = ()
    definitions: Sequence[str] = ()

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
