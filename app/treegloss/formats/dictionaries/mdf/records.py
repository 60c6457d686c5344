"""A record's fields, divided among its entry and senses, and what they say."""

import json
from collections.abc import Iterator, Mapping, Sequence
from itertools import chain, repeat

from treegloss.formats.dictionaries import fields
from treegloss.formats.dictionaries.mdf import markers
from treegloss.formats.dictionaries.mdf.markers import NOTE, NUMBER, POS, Field, text_kind
from treegloss.glosses.dictionary import LexicalEntry, Sense, unmarked

RECORD, PARENT, BEFORE = "_mdf", "_mdf parent", "_mdf before"
"""The names in ``extra`` of the fields; of the key of the entry that a subentry belongs to; and of the number
of that entry's sense which follows the subentry."""

Outline = list[Field | int]
"""An entry's own fields, with the number of a sense in place of each field of that sense."""


def packed(outline: Sequence[Field | int]) -> str:
    return json.dumps([item if isinstance(item, int) else item.lines for item in outline], ensure_ascii=False)


def unpacked(record: str) -> Outline:
    return [item if isinstance(item, int) else Field.parse(item) for item in json.loads(record or "[]")]


def own_fields(outline: Sequence[Field | int]) -> list[Field]:
    return [item for item in outline if isinstance(item, Field)]


def divided(record: Sequence[Field], languages: Mapping[str, str]) -> tuple[Outline, list[list[Field]]]:
    """The outline of a record, and the fields of each sense.

    A sense begins at a number, and wherever a part of speech, or a gloss in the same language, comes again.
    """
    outline: Outline = [record[0]]
    senses: list[list[Field]] = []
    seen: set[str] = set()
    has_text = pos_leads = False
    notes = []
    for field in record[1:]:
        marker, kind = field.marker, text_kind(field.marker, languages)[0]
        is_detail = marker in markers.OF_SENSE or markers.UNTITLED_OF_SENSE.fullmatch(marker)
        if not (kind or marker in (POS, NUMBER) or (is_detail and senses)):
            if marker == NOTE and senses:
                notes.append((len(outline), len(senses) - 1, len(senses[-1])))
            outline.append(field)
            continue
        if (
            not senses
            or (marker in seen and (marker in (POS, NUMBER) or (kind == markers.GLOSS and field.value)))
            or (has_text and (marker == NUMBER or (marker == POS and pos_leads)))
        ):
            senses.append([])
            seen, has_text = set(), False
        pos_leads |= marker == POS and len(senses) == 1 and not has_text
        has_text |= bool(kind and field.value)
        if field.value or not kind:
            seen.add(marker)
        senses[-1].append(field)
        outline.append(len(senses) - 1)
    # Where senses are several or numbered, a note is about the one that it follows.
    for at, number, position in reversed(notes if len(senses) > 1 or NUMBER in seen else []):
        senses[number].insert(position, *own_fields([outline[at]]))
        outline[at] = number
    return outline, senses


def first(record: Sequence[Field], marker: str) -> Field | None:
    return next((field for field in record if field.marker == marker), None)


def value(record: Sequence[Field], marker: str, default: str = "") -> str:
    return field.value if (field := first(record, marker)) else default


def allomorph_places(record: Sequence[Field]) -> list[int]:
    """The fields with other forms. One that has an underlying form is a whole word, for Toolbox's parser."""
    after = [*(field.marker for field in record[1:]), ""]
    return [
        at
        for at, field in enumerate(record)
        if at and field.marker in markers.ALLOMORPHS and after[at] != "u"
    ]


def _further(record: Sequence[Field]) -> Iterator[tuple[str, str]]:
    return ((markers.title(f.marker), f.value) for f in record if f.value)


def sense_of(record: Sequence[Field], languages: Mapping[str, str], pos: str) -> Sense:
    """A sense, which has the part of speech of the one before unless it has its own."""
    texts: dict[str, list[tuple[str, str]]] = {
        markers.GLOSS: [],
        markers.DEFINITION: [],
        markers.REVERSAL: [],
    }
    rest = []
    for field in record:
        kind, language = text_kind(field.marker, languages)
        if kind:
            items = [field.value] if kind == markers.DEFINITION else field.items
            texts[kind] += [(language, item) for item in items if item]
        elif field.marker not in (POS, NUMBER):
            rest.append(field)
    glosses, more_glosses = fields.first_of_each(texts[markers.GLOSS])
    definitions, more_definitions = fields.first_of_each(texts[markers.DEFINITION])
    extra = [(fields.FURTHER_GLOSS, text) for text in more_glosses]
    extra += [("further definition", text) for text in more_definitions]
    reversals = tuple(texts[markers.REVERSAL])
    return Sense(glosses, value(record, POS, pos), definitions, reversals, extra=(*extra, *_further(rest)))


def entry_of(record: Sequence[Field]) -> LexicalEntry:
    """An entry without its senses, from its own fields."""
    headword, morph_type = unmarked(record[0].value, value(record, markers.MORPH_TYPE))
    number = fields.number(value(record, markers.HOMOGRAPH))
    places = allomorph_places(record)
    edited = {NOTE, markers.MORPH_TYPE, *[markers.HOMOGRAPH] * bool(number)}
    allomorphs = (unmarked(item, morph_type)[0] for at in places for item in record[at].items)
    rest = [f for at, f in enumerate(record) if at and f.marker not in edited and at not in places]
    return LexicalEntry(
        headword,
        number,
        morph_type or fields.usual_type(headword),
        tuple(dict.fromkeys(allomorphs)),
        note="\n".join(field.value for field in record if field.marker == NOTE and field.value),
        extra=tuple(_further(rest)),
    )


def whole_entry(record: Sequence[Field], languages: Mapping[str, str]) -> LexicalEntry:
    """An entry with its senses, each carrying its fields."""
    outline, parts = divided(record, languages)
    senses: list[Sense] = []
    for part in parts:
        sense = sense_of(part, languages, senses[-1].pos if senses else "")
        senses.append(sense._replace(extra=(*sense.extra, (RECORD, packed(part)))))
    entry = entry_of(own_fields(outline))
    return entry._replace(senses=tuple(senses), extra=(*entry.extra, (RECORD, packed(outline))))


def entries_of(record: list[Field], languages: Mapping[str, str]) -> Iterator[LexicalEntry]:
    """A record's entry, and its subentries.

    In MDF's alternate hierarchy a subentry stands inside a sense, and the next number returns to the entry.
    """
    main = part = record[:1]
    subentries: list[list[Field]] = []
    before: list[str] = []
    main_has_numbers = part_has_numbers = False
    for field in record[1:]:
        if field.marker == markers.SUBENTRY and field.value:
            subentries.append(part := [])
            part_has_numbers = False
        elif field.marker == NUMBER:
            if main_has_numbers and not part_has_numbers and field.value not in ("", "1"):
                before += [field.value] * (len(subentries) - len(before))
                part = main
            main_has_numbers, part_has_numbers = main_has_numbers or part is main, True
        part.append(field)
    yield (entry := whole_entry(main, languages))
    parent = (fields.MAIN_ENTRY, entry.marked), (PARENT, fields.key_of(entry.extra, RECORD))
    for part, number in zip(subentries, chain(before, repeat("")), strict=False):
        entry = whole_entry(part, languages)
        yield entry._replace(extra=(*entry.extra, *parent, (BEFORE, number)))
