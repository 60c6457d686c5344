"""Entries as LIFT: each in the XML that it came with, changed only where the entry differs."""

import uuid
from collections.abc import Collection, Iterator, Sequence
from datetime import UTC, datetime
from functools import partial

from treegloss.formats.base import Header
from treegloss.formats.dictionaries import fields
from treegloss.formats.dictionaries.lift import reading
from treegloss.formats.dictionaries.lift.elements import (
    add,
    add_form,
    add_further,
    child,
    put,
    remove,
    set_texts,
)
from treegloss.formats.dictionaries.lift.reading import MORPH_TYPE, NAME, PARENT, RECORD, VERSION, forms_of
from treegloss.formats.dictionaries.lift.relations import Relations
from treegloss.formats.io import markup
from treegloss.formats.io.markup import Element
from treegloss.glosses.dictionary import LexicalEntry, Sense, marked
from treegloss.glosses.sentence import Attributes

UNLISTED = "qaa"
"""The code of a language that has none. FLEx takes it, unlike ``und``."""
_NAMESPACE = uuid.uuid5(uuid.NAMESPACE_DNS, "treegloss")


def _set(element: Element, name: str, text: str) -> None:
    if text:
        element.set(name, markup.clean(text))
    else:
        element.attrib.pop(name, None)


def _set_type(element: Element, morph_type: str) -> None:
    trait = reading.type_trait(element)
    _set(add(element, "trait", name=MORPH_TYPE) if trait is None else trait, "value", morph_type)


def _fill(parent: Element, tag: str, elements: Sequence[Element]) -> None:
    """Put senses in the places that a record has for them, and any more after those."""
    places = list(parent.iterchildren(tag))
    for element in elements:
        place = places.pop(0) if places else add(parent, tag)
        element.tag, element.tail = tag, place.tail
        parent.replace(place, element)
    for place in places:
        parent.remove(place)


class _Writer:
    def __init__(self, entries: Collection[LexicalEntry], header: Header) -> None:
        self.vernacular = str(header.get(fields.OBJECT_LANGUAGE) or UNLISTED)
        self.language = fields.gloss_language(header)
        self.now = datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")
        parts: list[LexicalEntry | Sense] = [
            *entries,
            *(sense for entry in entries for sense in entry.senses),
        ]
        self.taken = {part.id.lower() for part in parts if fields.kept(part.extra, RECORD)}
        self.field_names: dict[str, None] = {}
        self.records: set[str] = set()
        self.relations = Relations(header.get(NAME, {}).get("targets", ()))
        self.is_edited = False

    def needs_id(self, record: str, id: str) -> bool:
        """Whether an entry or a sense is new, or a copy of an earlier one, as after a split."""
        is_copy = bool(id) and record in self.records
        self.records.add(record)
        return is_copy or not record

    def guid(self, id: str, description: str) -> str:
        """A guid that is the same in every download: the id if it is one, or else one made from it."""
        try:
            guid = str(uuid.UUID(id))
        except ValueError:
            guid = str(uuid.uuid5(_NAMESPACE, f"{self.vernacular}\n{id or description}"))
        while guid in self.taken:
            guid = str(uuid.uuid5(_NAMESPACE, guid))
        self.taken.add(guid)
        return guid

    def further(self, element: Element, extra: Attributes, held: Attributes) -> None:
        if new := fields.further(extra, held):
            self.is_edited = True
            add_further(element, new, self.vernacular, self.language)
            self.field_names |= dict.fromkeys(field.get("type") for field in element.iterchildren("field"))

    def header(self, record: str) -> str:
        """The file's header, which defines each field that was added."""
        if not self.field_names:
            return record and record + "\n"
        header = markup.parse(record or "<header/>")
        definitions = child(header, "fields")
        known = {field.get("tag") for field in definitions}
        for name in (name for name in self.field_names if name not in known):
            add_form(add(definitions, "field", tag=name), "en", name)
        return markup.serialised(header) + "\n"

    def sense(self, sense: Sense, description: str) -> Element:
        record = fields.kept(sense.extra, RECORD)
        element = markup.parse(record or "<sense/>")
        old = reading.sense_of(element)
        if self.needs_id(record, old.id):
            element.set("id", self.guid(sense.id, description))
        self.is_edited |= not record
        if self.relations.inherit(element, sense.extra):
            self.is_edited, old = True, reading.sense_of(element)
        if sense.pos != old.pos:
            self.is_edited = True
            if sense.pos:
                _set(child(element, "grammatical-info"), "value", sense.pos)
            else:
                element.remove(child(element, "grammatical-info"))
        if dict(sense.glosses) != dict(old.glosses):
            self.is_edited = True
            firsts = {form.get("lang"): form for form in reversed(forms_of([element], "gloss"))}
            glosses = fields.first_of_each(sense.glosses)[0]
            set_texts(list(firsts.values()), glosses, partial(add_form, element, tag="gloss"))
        if dict(sense.definitions) != dict(old.definitions):
            self.is_edited = True
            set_texts(
                forms_of(element.iterchildren("definition")),
                fields.first_of_each(sense.definitions)[0],
                lambda code, text: add_form(child(element, "definition"), code, text),
            )
        if set(sense.reversals) != set(old.reversals):
            self.is_edited = True
            set_texts(
                forms_of(element.iterchildren("reversal")),
                sense.reversals,
                lambda code, text: add_form(add(element, "reversal", type=code), code, text),
            )
        self.further(element, sense.extra, old.extra)
        return element

    def senses(self, element: Element, entry: LexicalEntry) -> None:
        below: dict[Element, list[Element]] = {element: []}
        by_key: dict[str, Element] = {}
        for sense in entry.senses:
            # By its gloss, since FLEx would overwrite a sense whose place another has taken.
            made = self.sense(sense, f"{element.get('guid') or element.get('id')}\n{sense.gloss}")
            below[by_key.get(fields.kept(sense.extra, PARENT), element)].append(made)
            below[made], by_key[fields.key_of(sense.extra, RECORD)] = [], made
        for parent, senses in below.items():
            tag = "sense" if parent is element else "subsense"
            if [made.get("id", "") for made in senses] != [old.get("id") for old in parent.findall(tag)]:
                self.is_edited = True
                for number, made in enumerate(senses * any("order" in made.attrib for made in senses)):
                    made.set("order", str(number))
            _fill(parent, tag, senses)

    def forms(self, element: Element, entry: LexicalEntry, old: LexicalEntry) -> None:
        """Write the headword, the morph type and the allomorphs."""
        forms = reading.allomorph_forms(element)
        texts = list(map(reading.allomorph_of, forms))
        form = reading.headword_form(element)
        vernacular = self.vernacular if form is None else form.get("lang", "")
        if form is None:
            add_form(child(element, "lexical-unit"), vernacular, entry.marked)
        elif entry.marked != old.marked:
            put(form, entry.marked)
        if form is None or entry.morph_type != old.morph_type:
            _set_type(element, entry.morph_type)
        for form, text in zip(forms, texts, strict=True):
            if entry.morph_type != old.morph_type and reading.type_of(form.getparent()) in (
                "",
                old.morph_type,
            ):
                _set_type(form.getparent(), entry.morph_type)
                put(form, marked(text, entry.morph_type))
        for at, text in fields.edits(texts, entry.allomorphs):
            if at is None:
                add_form(variant := add(element, "variant"), vernacular, marked(text, entry.morph_type))
                _set_type(variant, entry.morph_type)
            elif text:
                put(forms[at], marked(text, reading.variant_type(forms[at]) or entry.morph_type))
            else:
                element.remove(forms[at].getparent())

    def note(self, element: Element, text: str) -> None:
        if not (forms := reading.note_forms(element)):
            note = next((note for note in element.iterchildren("note") if not note.get("type")), None)
            add_form(add(element, "note") if note is None else note, self.language, text)
        elif text:
            put(forms[0], text)
        else:
            remove(forms[0])

    def entry(self, entry: LexicalEntry) -> str:
        entry = fields.completed(entry, self.language)
        record = fields.kept(entry.extra, RECORD)
        element = markup.parse(record or "<entry/>")
        old = reading.entry_of(element)
        if self.needs_id(record, old.id):
            guid = self.guid(entry.id, f"{entry.marked}\n{entry.homograph}")
            _set(element, "id", f"{entry.marked}{entry.homograph or ''}_{guid}")
            element.set("guid", guid)
        self.is_edited = entry._replace(senses=(), id=old.id, extra=old.extra) != old
        if self.relations.inherit(element, entry.extra):
            self.is_edited, old = True, reading.entry_of(element)
        if self.is_edited:
            self.forms(element, entry, old)
        if entry.homograph != old.homograph:
            _set(element, "order", str(entry.homograph or ""))
        if entry.note != old.note:
            self.note(element, entry.note)
        self.further(element, entry.extra, old.extra)
        self.senses(element, entry)
        self.relations.note(element)
        return self.finished(element, self.is_edited or bool(fields.kept(entry.extra, reading.EDITED)))

    def finished(self, element: Element, is_edited: bool) -> str:
        if is_edited and "dateModified" in element.attrib:
            # FLEx can be told to skip the entries whose time is that of its own.
            element.set("dateModified", self.now)
        return markup.serialised(element) + "\n"

    def related(self, record: str) -> str:
        """A written entry, with its references mended."""
        if ' ref="' in record and self.relations.mend(element := markup.parse(record)):
            return self.finished(element, True)
        return record


def write(entries: Collection[LexicalEntry], header: Header) -> Iterator[str]:
    own, writer = header.get(NAME, {}), _Writer(entries, header)
    records = list(map(writer.entry, entries))
    root = own.get("root", {"producer": "Treegloss"})
    yield markup.DECLARATION + markup.tag(
        NAME, (root | {"version": root.get("version", VERSION)}).items(), ">\n"
    )
    yield writer.header(own.get("header", ""))
    aside = list(reversed(own.get("set aside", ())))
    for number, record in enumerate(records):
        while aside and aside[-1][0] <= number:
            yield aside.pop()[1] + "\n"
        yield writer.related(record)
    yield from (record + "\n" for _, record in reversed(aside))
    yield f"</{NAME}>\n"
