"""Entries from LIFT. Each entry and sense keeps its XML, with an empty element in place of each sense."""

import re
from collections.abc import Iterable, Iterator

from treegloss.formats.base import Located, one_line
from treegloss.formats.dictionaries import fields
from treegloss.formats.io import markup
from treegloss.formats.io.markup import Element
from treegloss.formats.io.source import Source
from treegloss.glosses.dictionary import LexicalEntry, Sense, unmarked

NAME, VERSION = "lift", "0.13"
RECORD, PARENT = "_lift", "_lift parent"
"""The names in ``extra`` of the XML, and of the key of the sense that a subsense belongs to."""
EDITED = "_lift edited"
"""The name in an entry's ``extra`` of the sign that its XML, or that of a sense, is not as it came."""
MORPH_TYPE = "morph-type"
TITLES = {
    "citation": fields.CITATION,
    "illustration": fields.PICTURE,
    "semantic-domain-ddp4": fields.DOMAIN,
    "type": "kind of affix",
    "scientific-name": "scientific name",
    "literal-meaning": "literal meaning",
}
"""Our names for elements, traits and fields."""


def text_of(form: Element) -> str:
    """The text of a form or a gloss, with that of its spans."""
    text = next(form.iterchildren("text"), None)
    return "" if text is None else ("".join(text.itertext()) if len(text) else text.text or "").strip()


def forms_of(parents: Iterable[Element], tag: str = "form") -> list[Element]:
    """The forms that have text. FLEx keeps the names of recordings in writing systems of their own."""
    forms = (form for parent in parents for form in parent.iterchildren(tag))
    return [form for form in forms if text_of(form) and not form.get("lang", "").endswith("-audio")]


def _texts(forms: Iterable[Element]) -> list[tuple[str, str]]:
    return [(form.get("lang", ""), one_line(text_of(form))) for form in forms]


def type_trait(element: Element) -> Element | None:
    return next((trait for trait in element.iterchildren("trait") if trait.get("name") == MORPH_TYPE), None)


def type_of(element: Element) -> str:
    return "" if (trait := type_trait(element)) is None else trait.get("value", "")


def headword_form(entry: Element) -> Element | None:
    """The lexeme form, which is what FLEx shows under a morpheme. Failing that, the citation form."""
    forms = forms_of(entry.iterchildren("lexical-unit")) or forms_of(entry.iterchildren("citation"))
    return forms[0] if forms else None


def allomorph_forms(entry: Element) -> list[Element]:
    return [forms[0] for variant in entry.iterchildren("variant") if (forms := forms_of([variant]))]


def variant_type(form: Element) -> str:
    """The morph type of an allomorph: its own, or else its entry's."""
    return type_of(form.getparent()) or type_of(form.getparent().getparent())


def allomorph_of(form: Element) -> str:
    return unmarked(one_line(text_of(form)), variant_type(form))[0]


def ids_in(entry: Element) -> list[str]:
    """What others may call an entry and its senses by."""
    parts = entry.iter("entry", "sense", "subsense")
    return [id for part in parts for id in (part.get("id"), part.get("guid")) if id]


def note_forms(entry: Element) -> list[Element]:
    return forms_of(note for note in entry.iterchildren("note") if not note.get("type"))


def _further(parent: Element, edited: set[Element]) -> Iterator[tuple[str, str]]:
    """Whatever an entry or a sense says besides the elements that are edited."""
    for child in parent:
        if child in edited or child.tag in ("sense", "subsense", "gloss"):
            continue
        kind = child.get("type") or child.get("name") or ""
        name = kind or child.tag if child.tag in ("trait", "field", "relation") else child.tag
        name = TITLES.get(name, name).lstrip("_")
        if child.tag == "note" and kind:
            name = f"{kind} note"
        elif child.tag in ("lexical-unit", "variant"):
            name = "other spelling"
        if value := child.get("ref") or child.get("href") or (child.tag == "trait" and child.get("value")):
            yield name, re.sub(r"_[0-9a-f-]{36}$", "", value)
        if child.tag == "example" and child.get("source"):
            yield fields.REFERENCE, child.get("source")
        yield from ((name, text_of(form)) for form in forms_of([child]) if form not in edited)
        if child.tag == "example":
            translations = forms_of(child.iterchildren("translation"))
            yield from ((fields.TRANSLATION, text_of(form)) for form in translations)
        elif child.tag == "etymology":
            yield from (("etymology gloss", text_of(form)) for form in forms_of([child], "gloss"))
        elif child.tag == "grammatical-info":
            yield from _further(child, edited)


def sense_of(element: Element) -> Sense:
    glosses, others = fields.first_of_each(_texts(forms_of([element], "gloss")))
    definitions = forms_of(element.iterchildren("definition"))
    reversals = forms_of(element.iterchildren("reversal"))
    info = next(element.iterchildren("grammatical-info"), None)
    return Sense(
        glosses,
        "" if info is None else info.get("value", ""),
        fields.first_of_each(_texts(definitions))[0],
        tuple(_texts(reversals)),
        element.get("id", ""),
        (*((fields.FURTHER_GLOSS, text) for text in others), *_further(element, {*definitions, *reversals})),
    )


def entry_of(element: Element) -> LexicalEntry:
    """An entry without its senses."""
    form, allomorphs, notes = headword_form(element), allomorph_forms(element), note_forms(element)[:1]
    headword, morph_type = unmarked("" if form is None else one_line(text_of(form)), type_of(element))
    return LexicalEntry(
        headword,
        fields.number(element.get("order", "")),
        morph_type or fields.usual_type(headword),
        tuple(dict.fromkeys(map(allomorph_of, allomorphs))),
        note=text_of(notes[0]) if notes else "",
        id=element.get("guid") or element.get("id", ""),
        extra=tuple(_further(element, {form, type_trait(element), *allomorphs, *notes})),
    )


def _senses(parent: Element, tag: str = "sense") -> Iterator[Sense]:
    """The senses, each before its subsenses. Their elements keep only their ids."""
    for element in parent.iterchildren(tag):
        subsenses = list(_senses(element, "subsense"))
        sense = sense_of(element)
        sense = sense._replace(extra=(*sense.extra, (RECORD, markup.serialised(element))))
        element.clear(keep_tail=True)
        element.set("id", sense.id)
        yield sense
        for below in subsenses:
            is_child = not fields.kept(below.extra, PARENT)
            yield (
                below._replace(extra=(*below.extra, (PARENT, fields.key_of(sense.extra, RECORD))))
                if is_child
                else below
            )


def read(source: Source) -> Located:
    own = source.header.setdefault(NAME, {})
    count, ids, refs = 0, set[str](), set[str]()
    for element in markup.elements(source, "header", "entry"):
        place = markup.line(element)
        if "root" not in own:
            own["root"] = {name: text for name, text in element.getparent().items() if name[0] != "{"}
            if (version := own["root"].get("version", VERSION)) != VERSION:
                source.warn(-1, f"This is LIFT {version[:20]}, and is written as that. FLEx reads {VERSION}.")
        if element.tag == "header":
            own["header"] = markup.serialised(element)
        elif element.get("dateDeleted") or (form := headword_form(element)) is None:
            own.setdefault("set aside", []).append([count, markup.serialised(element)])
            source.warn(place, "An entry that is deleted or has no headword is kept only for LIFT downloads.")
        else:
            source.header.setdefault(fields.OBJECT_LANGUAGE, form.get("lang", ""))
            ids.update(ids_in(element))
            refs.update(one.get("ref", "") for one in element.iter("relation", "variant"))
            senses, entry = tuple(_senses(element)), entry_of(element)
            count += 1
            yield (
                place,
                entry._replace(senses=senses, extra=(*entry.extra, (RECORD, markup.serialised(element)))),
            )
    own["targets"] = sorted(ids & refs)
