"""Respelling what a dictionary has in the language besides its headwords, such as examples.

Writers take these fields from the record that an entry came with, so that changes too.
"""

import re
from collections.abc import Callable, Collection

from treegloss.formats.dictionaries import fields
from treegloss.formats.dictionaries.lift import reading as lift
from treegloss.formats.dictionaries.mdf import markers, records
from treegloss.formats.io import markup
from treegloss.glosses.dictionary import LexicalEntry
from treegloss.glosses.sentence import Attributes
from treegloss.tiers.cells import with_values

Spelling = Callable[[str], str]
Texts = list[tuple[str, str]]
"""The texts of a record, each before and after."""

_MARKERS = ("lc", "xv", "cf", "mn", "sy", "an", "lv", "pdv", "mr", "u", *markers.ALLOMORPHS)
_NAMES = {fields.MAIN_ENTRY, *(markers.title(marker) for marker in _MARKERS)}
_STYLE = re.compile(r"(\bf[a-z]:|\|[a-z]+\{)")
"""How MDF changes the font inside a field."""


def respelled(entries: Collection[LexicalEntry], spelling: Spelling) -> dict[LexicalEntry, LexicalEntry]:
    """What each entry becomes. Subentries and subsenses keep their parents."""
    keys: dict[str, str] = {}

    def further(extra: Attributes, entry: LexicalEntry) -> Attributes:
        if not any(name in _NAMES and spelling(text) != text for name, text in extra):
            return extra
        if not any(name[:1] == "_" for name, _ in extra):
            return tuple((name, spelling(text) if name in _NAMES else text) for name, text in extra)
        new = _with_records(extra, entry, spelling)
        keys.update((fields.key_of(extra, name), fields.key_of(new, name)) for name in _FORMATS)
        return new

    def adopted(extra: Attributes, _: LexicalEntry) -> Attributes:
        parents = lift.PARENT, records.PARENT
        return tuple((name, keys.get(text, text) if name in parents else text) for name, text in extra)

    def throughout(
        entry: LexicalEntry, change: Callable[[Attributes, LexicalEntry], Attributes]
    ) -> LexicalEntry:
        senses = tuple(sense._replace(extra=change(sense.extra, entry)) for sense in entry.senses)
        return entry._replace(senses=senses, extra=change(entry.extra, entry))

    changed = {entry: throughout(entry, further) for entry in entries}
    for old, new in changed.items():
        if new != old and fields.kept(new.extra, lift.RECORD):
            changed[old] = new._replace(extra=with_values(new.extra, lift.EDITED, ["yes"]))
    return {old: throughout(new, adopted) for old, new in changed.items()}


def _with_records(extra: Attributes, entry: LexicalEntry, spelling: Spelling) -> Attributes:
    """The records change, of which a merge leaves several, and so do the fields that show their texts."""
    found, texts = list(extra), dict[str, list[str]]()
    for at, (name, record) in enumerate(extra):
        if name in _FORMATS:
            record, pairs = _FORMATS[name](record, entry, spelling)
            found[at] = name, record
            for old, new in pairs:
                texts.setdefault(old, []).append(new)
    for at, (name, text) in enumerate(extra):
        if name == fields.MAIN_ENTRY:
            found[at] = name, spelling(text)
        elif name in _NAMES and texts.get(text):
            # Two writing systems may have had the same text.
            found[at] = name, texts[text].pop(0)
    return tuple(found)


def _in_lift(record: str, entry: LexicalEntry, spelling: Spelling) -> tuple[str, Texts]:
    """Only what is in the headword's writing system changes. Its spans stay."""
    headword = lift.headword_form(markup.parse(fields.kept(entry.extra, lift.RECORD) or "<entry/>"))
    element, texts = markup.parse(record), []
    for form in lift.forms_of(element.iterchildren("citation", "example")):
        old, text, language = lift.text_of(form), form.find("text"), form.get("lang")
        if headword is None or language == headword.get("lang"):
            for part in (part for part in text.iter() if part.get("lang", language) == language):
                part.text = part.text and spelling(part.text)
                for span in part:
                    span.tail = span.tail and spelling(span.tail)
        texts.append((old, lift.text_of(form)))
    return markup.serialised(element), texts


def _in_mdf(record: str, _: LexicalEntry, spelling: Spelling) -> tuple[str, Texts]:
    outline, texts = records.unpacked(record), []
    own = [(at, field) for at, field in enumerate(outline) if isinstance(field, markers.Field)]
    allomorphs = set(records.allomorph_places([field for _, field in own]))
    for number, (at, field) in enumerate(own):
        if field.marker in _MARKERS and number not in allomorphs:
            parts = _STYLE.split(field.value)
            parts[::2] = map(spelling, parts[::2])
            texts.append((field.value, new := "".join(parts)))
            outline[at] = field if new == field.value else field.saying(new)
    return records.packed(outline), texts


_FORMATS = {lift.RECORD: _in_lift, records.RECORD: _in_mdf}
