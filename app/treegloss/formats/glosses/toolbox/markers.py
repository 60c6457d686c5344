"""The fields of a Toolbox file, and the roles of their markers."""

import re
from collections.abc import Iterator, Sequence
from itertools import chain

from treegloss.formats.base import MAX_LINE_LENGTH, Malformed, unspaced
from treegloss.formats.glosses.interlinear import roles
from treegloss.formats.glosses.interlinear.fields import Slot, slot
from treegloss.formats.glosses.interlinear.morphs import Style
from treegloss.formats.glosses.toolbox.columns import Field

NAME = "toolbox"
STYLE = Style(NAME)
KEY, HEAD_KEY = "_toolbox", "_toolbox_head"
BREAKS = "_toolbox_breaks"
"""Tells the writer before which words the interlinear lines are wrapped."""
"""The markers of a sentence, and of the head of its text, in order: ``+ft`` if filled, ``-nt`` if not."""

OF_WORDS = {"word-gloss": "Glosses of whole words", "word-pos": "Tags of whole words"}
OF_WORDS |= {"word-tier": "Kept with each word"}
OF_MORPHEMES = roles.titles("gloss", "pos") | {"morpheme-tier": "Kept with each morpheme"}
ALIGNED = roles.titles("text", "morphemes") | OF_MORPHEMES | OF_WORDS
ROLES = roles.titles("id") | ALIGNED | {"line": "Text, not divided into words"}
ROLES |= roles.titles("translation", "note", "guesses", "speaker", "start", "end", "media", "meta", "keep")
JOINED = "morphemes are"
JOININGS = {"apart": "In columns of their own (ev -ler)", "joined": "Joined into words (ev-ler)"}

USUAL = {"id": "ref", "text": "tx", "morphemes": "mb", "gloss": "ge", "pos": "ps", "word-gloss": "wg"}
USUAL |= {
    "word-pos": "wp",
    "line": "line",
    "translation": "ft",
    "note": "nt",
    "guesses": "auto",
    "meta": "meta",
}
USUAL |= {"speaker": "ELANParticipant", "start": "ELANBegin", "end": "ELANEnd", "media": "media"}
PREFIXES = {"word-tier": "w_", "morpheme-tier": "m_", "translation": "ft_", "keep": "x-"}

_USUAL_ROLES = {marker: role for role, marker in USUAL.items()}
_MARKER = re.compile(r"^[ \t]*+\\(\S++)[ \t]?", re.MULTILINE)
_FREE = re.compile(r"(?!ELANMedia|(?:id|name|title)$)[^_]")
_SOUND = re.compile(r"(.+\.\w{2,4})\s+([0-9]+(?:\.[0-9]+)?)\s+([0-9]+(?:\.[0-9]+)?)")


def fields(text: str) -> Iterator[Field]:
    """The fields of a file, each up to the next marker. What comes before the first has none."""
    place, marker, start = 0, "", 0
    for match in chain(_MARKER.finditer(text), [None]):
        end = match.start() if match else len(text)
        if end - start > MAX_LINE_LENGTH:
            raise Malformed(place, f"The field has over {MAX_LINE_LENGTH:,} characters. Split it up.")
        value = text[start:end].rstrip()
        if marker and marker[0] != "_" and "\n" in value:
            first, *rest = value.split("\n")
            value = " ".join(filter(None, [first.rstrip(), *map(str.strip, rest)]))
        if marker or value:
            yield Field(place, marker, value)
        if match:
            place, marker, start = match.start(), match[1], match.end()


def by_name(marker: str) -> tuple[str, str]:
    """The role, if any, and the key."""
    for role, prefix in PREFIXES.items():
        if marker.startswith(prefix) and marker != prefix:
            return role, marker.removeprefix(prefix)
    role, language = (_USUAL_ROLES[marker], "") if marker in _USUAL_ROLES else roles.guess(marker)
    return "text" if role == "words" else role, language


def slot_of(marker: str, role: str) -> Slot:
    named, key = by_name(marker)
    if role in ("word-tier", "morpheme-tier", "keep"):
        return Slot(role, key if named == role else marker)
    return slot(role, key if named == role else "")


def sound(values: Sequence[tuple[Slot, str]]) -> list[tuple[Slot, str]]:
    """What a field such as ``\\sound story.wav 1.2 3.4``, from which Toolbox plays, says."""
    for where, value in values:
        if where.role == "keep" and len(value) < 500 and (match := _SOUND.fullmatch(value)):
            return [
                (slot(role), text)
                for role, text in zip(("media", "start", "end"), match.groups(), strict=True)
            ]
    return []


class Markers:
    """The markers of a file, and new ones for what it has none for."""

    def __init__(self, roles: dict[str, str]) -> None:
        self.roles = roles
        self.slots = {marker: slot_of(marker, role) for marker, role in roles.items()}
        self.by_slot = {where: marker for marker, where in reversed(self.slots.items())}

    def __call__(self, where: Slot) -> str:
        if where not in self.by_slot:
            role, name = where.role, unspaced(where.key)
            if role == "keep" and self.roles.get(name) in ALIGNED:  # A line that did not fit its columns.
                return name
            if role == "keep" and _FREE.match(name) and not by_name(name)[0]:
                marker = name
            elif role in PREFIXES and (name or role not in USUAL):
                marker = PREFIXES[role] + name
            else:
                marker = USUAL[name or role]
            while marker in self.slots:
                marker += "2"
            self.by_slot[where], self.slots[marker] = marker, where
        return self.by_slot[where]
