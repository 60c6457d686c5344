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

Spelling = Callable[[str], str]

_MARKERS = ("lc", "xv", "cf", "mn", "sy", "an", "lv", "pdv", "mr", "u")
_NAMES = {fields.MAIN_ENTRY, *(markers.TITLES[marker] for marker in _MARKERS)}
_STYLE = re.compile(r"(\bf[a-z]:|\|[a-z]+\{)")
"""How MDF changes the font inside a field."""


def respelled(entries: Collection[LexicalEntry], spelling: Spelling) -> dict[LexicalEntry, LexicalEntry]:
    """What each entry becomes. Subentries and subsenses keep their parents."""
    keys: dict[str, str] = {}

    def further(extra: Attributes, entry: LexicalEntry) -> Attributes:
        if not any(name in _NAMES and spelling(text) != text for name, text in extra):
            return extra
        for name, function in ((lift.RECORD, _in_lift), (records.RECORD, _in_mdf)):
            if fields.kept(extra, name):
                new = function(extra, entry, spelling)
                keys[fields.key_of(extra, name)] = fields.key_of(new, name)
                return new
        has_record = any(name[:1] == "_" for name, _ in extra)
        return extra if has_record else tuple((n, spelling(t) if n in _NAMES else t) for n, t in extra)

    def adopted(extra: Attributes, _: LexicalEntry) -> Attributes:
        parents = lift.PARENT, records.PARENT
        return tuple((name, keys.get(text, text) if name in parents else text) for name, text in extra)

    def throughout(
        entry: LexicalEntry, change: Callable[[Attributes, LexicalEntry], Attributes]
    ) -> LexicalEntry:
        senses = tuple(sense._replace(extra=change(sense.extra, entry)) for sense in entry.senses)
        return entry._replace(senses=senses, extra=change(entry.extra, entry))

    changed = {entry: throughout(entry, further) for entry in entries}
    return {old: throughout(new, adopted) for old, new in changed.items()}


def _with_record(extra: Attributes, name: str, record: str, texts: dict[str, str]) -> Attributes:
    """The first record of this format is replaced, and so are the fields that showed these old texts."""
    old = name, fields.kept(extra, name)
    return tuple(
        (key, record if (key, text) == old else texts.get(text, text) if key in _NAMES else text)
        for key, text in extra
    )


def _in_lift(extra: Attributes, entry: LexicalEntry, spelling: Spelling) -> Attributes:
    """Only what is in the headword's writing system changes. Its spans stay."""
    headword = lift.headword_form(markup.parse(fields.kept(entry.extra, lift.RECORD) or "<entry/>"))
    element, texts = markup.parse(fields.kept(extra, lift.RECORD)), {}
    for form in lift.forms_of(element.iterchildren("citation", "example")):
        if headword is None or form.get("lang") == headword.get("lang"):
            old, text = lift.text_of(form), form.find("text")
            text.text = text.text and spelling(text.text)
            for span in text.iterdescendants():
                span.text, span.tail = (part and spelling(part) for part in (span.text, span.tail))
            texts[old] = lift.text_of(form)
    return _with_record(extra, lift.RECORD, markup.serialised(element), texts)


def _in_mdf(extra: Attributes, _: LexicalEntry, spelling: Spelling) -> Attributes:
    outline = records.unpacked(fields.kept(extra, records.RECORD))
    texts = {text: spelling(text) for name, text in extra if name == fields.MAIN_ENTRY}
    for at, field in enumerate(outline):
        if isinstance(field, markers.Field) and field.marker in _MARKERS:
            parts = _STYLE.split(field.value)
            parts[::2] = map(spelling, parts[::2])
            texts[field.value] = new = "".join(parts)
            outline[at] = field if new == field.value else field.saying(new)
    return _with_record(extra, records.RECORD, records.packed(outline), texts)
