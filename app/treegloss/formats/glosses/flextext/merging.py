"""What keeps FLEx from deleting sentences when it takes a file in.

FLEx offers to merge a text whose guid it knows. It then finds each paragraph of the file by the guids of its
phrases, empties it, and fills it with those phrases alone (``MergeTextWithBIRDDoc`` in FieldWorks). Other
paragraphs stay. So a text may keep its guid only if each of its paragraphs in the file is whole.
"""

from collections import Counter
from collections.abc import Iterable
from itertools import groupby
from typing import NamedTuple

from treegloss.formats.glosses.flextext import items
from treegloss.glosses.sentence import Attributes, Sentence

_GUID = "guid"


class Paragraph(NamedTuple):
    text: str
    """The guid of its text."""
    name: str
    size: int
    """How many sentences it had in FLEx, or 0 if that is not known."""


def paragraph_of(meta: Attributes) -> Paragraph | None:
    """The paragraph of a sentence with these metadata, if FLEx could merge its text."""
    text, own = (_attributes(meta, key) for key in (items.TEXT_KEY, items.PARAGRAPH_KEY))
    if not text.get(_GUID):
        return None
    size = own.get(items.SIZE, "")
    return Paragraph(text[_GUID], own.get(_GUID) or own.get("#", ""), int(size) if size.isdecimal() else 0)


def unsafe_texts(written: Iterable[tuple[Paragraph | None, int]], left_out: Iterable[Paragraph]) -> set[str]:
    """The guids of the texts that have a paragraph only in part, in pieces, or with a sentence twice.

    ``written`` has the file's sentences in order, each as its paragraph and a number that identifies it.
    """
    runs = [(one, [id for _, id in run]) for one, run in groupby(written, lambda pair: pair[0]) if one]
    pieces = Counter(paragraph[:2] for paragraph in (*(one for one, _ in runs), *left_out))
    return {
        paragraph.text
        for paragraph, ids in runs
        if pieces[paragraph[:2]] > 1 or len(set(ids)) < max(len(ids), paragraph.size)
    }


def as_new_text(sentence: Sentence) -> Sentence:
    """The sentence without the guids by which FLEx would merge it."""

    def unknown(key: str, value: str) -> str:
        if key not in (items.KEY, items.PARAGRAPH_KEY, items.TEXT_KEY):
            return value
        memory = items.recalled(((key, value),), key)
        return items.memo([{name: one[name] for name in one if name != _GUID} for one in memory])

    return sentence._replace(meta=tuple((key, unknown(key, value)) for key, value in sentence.meta))


def _attributes(meta: Attributes, key: str) -> dict[str, str]:
    return next(iter(items.recalled(meta, key)), {})
