"""What a sentence has beside its words, as values that a marker, a tier or a column can hold."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from treegloss.formats.glosses.interlinear.lines import guesses, with_guesses
from treegloss.glosses.sentence import Attributes, Sentence

NAMED = ("speaker", "start", "end", "media")
"""Metadata that are roles of their own."""


class Slot(NamedTuple):
    role: str
    key: str = ""
    """The language of a translation, or the name of a kept tier or of metadata."""


Value = tuple[Slot, str]


def slot(role: str, key: str = "") -> Slot:
    if role in NAMED:
        return Slot("meta", role)
    return Slot(role, key if role in ("translation", "keep", "meta") else "")


def shown(attributes: Attributes) -> Attributes:
    """The attributes without the bookkeeping of formats."""
    return tuple(pair for pair in attributes if pair[0][:1] != "_") if attributes else ()


def kept(attributes: Attributes) -> list[Value]:
    return [(Slot("keep", name), value) for name, value in attributes]


def hidden(attributes: Attributes, name: str) -> str | None:
    for key, value in attributes:
        if key == name:
            return value
    return None


def stamp(milliseconds: int) -> str:
    """A time in seconds, as metadata hold it.

    >>> stamp(3860)
    '3.860'
    """
    return f"{milliseconds // 1000}.{milliseconds % 1000:03}"


def fields(sentence: Sentence) -> Iterator[tuple[Slot, str]]:
    if line := guesses(sentence):
        yield Slot("guesses"), line
    yield from ((Slot("translation", language), text) for language, text in sentence.translations)
    yield from ((Slot("note"), note) for note in sentence.notes)
    yield from kept(shown(sentence.tiers))
    yield from ((Slot("meta", name), text) for name, text in shown(sentence.meta))


def with_fields(sentence: Sentence, values: Iterable[tuple[Slot, str]], place: int) -> Sentence:
    """The inverse of ``fields``. It also takes the id, and passes over other roles and empty values."""
    found: dict[str, list[tuple[str, str]]] = {}
    for (role, key), value in values:
        if value:
            found.setdefault(role, []).append((key, value))
    for _, line in found.get("guesses", ()):
        sentence = with_guesses(sentence, line, place)
    return sentence._replace(
        id=found["id"][0][1] if "id" in found else "",
        translations=tuple(found.get("translation", ())),
        notes=tuple(note for _, note in found.get("note", ())),
        tiers=tuple(found.get("keep", ())),
        meta=tuple(found.get("meta", ())),
    )


def numbered(values: Iterable[tuple[Slot, str]]) -> dict[tuple[Slot, int], str]:
    """Each value under its slot, and the number of earlier ones there."""
    counts: dict[Slot, int] = {}
    found = {}
    for where, value in values:
        counts[where] = number = counts.get(where, -1) + 1
        found[where, number] = value
    return found
