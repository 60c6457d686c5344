"""What the columns of a dictionary's two tables mean, and a row as an entry or a sense, and back."""

import re
from collections.abc import Iterator, Mapping

from treegloss.formats.base import one_line
from treegloss.formats.dictionaries import fields
from treegloss.formats.io import sheets
from treegloss.formats.io.csvw import TERMS, Json, column_names, schema, term
from treegloss.glosses.dictionary import LexicalEntry, Sense, marked, unmarked
from treegloss.glosses.notation import MISSING

ENTRIES, SENSES = "EntryTable", "SenseTable"
ID, LANGUAGE, HEADWORD, POS = "id", "languageReference", "headword", "partOfSpeech"
DESCRIPTION, ENTRY, COMMENT = "description", "entryReference", "comment"
HOMOGRAPH, MORPH_TYPE, ALLOMORPHS = "Homograph", "Morph_Type", "Allomorphs"
GLOSS, DEFINITION, REVERSAL = "Gloss", "Definition", "Reversal"
SEPARATOR = " ; "

_NAMES = {
    ID: "ID",
    LANGUAGE: "Language_ID",
    HEADWORD: "Headword",
    POS: "Part_Of_Speech",
    DESCRIPTION: "Description",
    ENTRY: "Entry_ID",
    COMMENT: "Comment",
}
"""The usual columns of the properties of CLDF. The other roles are called by their columns."""
REQUIRED = {ENTRIES: (ID, LANGUAGE, HEADWORD), SENSES: (ID, DESCRIPTION, ENTRY)}
_OPTIONAL = {
    ENTRIES: (POS, COMMENT, HOMOGRAPH, MORPH_TYPE, ALLOMORPHS),
    SENSES: (POS, GLOSS, DEFINITION, REVERSAL),
}
_URLS = {ENTRIES: "entries.csv", SENSES: "senses.csv"}
_TEXT = re.compile(rf"({GLOSS}|{DEFINITION}|{REVERSAL})(?:_[\w-]+)?")

Row = dict[str, str]
Slot = tuple[str, str]
"""A role, and a language or nothing."""


def usual_table(component: str) -> Json:
    """The description of a table that has no columns yet."""
    return {"url": _URLS[component], "dc:conformsTo": TERMS + component, "tableSchema": {"columns": []}}


def title(column: Json) -> str:
    """The name of a column, which is what is written above it."""
    return next(iter(column_names(column)), "")


class Columns:
    """The columns of a table, by their roles. Setting a cell adds its column if need be."""

    def __init__(self, component: str, description: Json, language: str) -> None:
        self.component, self.description = component, description
        self.described = description["tableSchema"]["columns"] = schema(description, "columns")
        roles = (*REQUIRED[component], *_OPTIONAL[component])
        usual = {sheets.key(_NAMES.get(role, role)): role for role in roles}
        self.slots: dict[Slot, str] = {}
        for column in sorted(self.described, key=lambda column: not term(column)):
            name, code = title(column), column.get("lang")
            text = _TEXT.fullmatch(name) if component == SENSES and code else None
            role = term(column) if term(column) in roles else text[1] if text else usual.get(sheets.key(name))
            if role == DESCRIPTION and isinstance(code, str):
                language = code
            if role in (GLOSS, DEFINITION, REVERSAL):
                self.slots.setdefault((role, code if isinstance(code, str) else language), name)
            elif role:
                self.slots.setdefault((role, ""), name)
        self.language = language
        """That of the senses' descriptions."""

    def get(self, row: Row, role: str, language: str = "") -> str:
        return row.get(self.slots.get((role, language), ""), "")

    def add(self, name: str, **about: object) -> str:
        while name in map(title, self.described):
            name += "_"
        self.described.append({"name": name, "datatype": "string", **about})
        return name

    def column(self, role: str, language: str = "") -> str:
        if (role, language) not in self.slots:
            about: Json = {"propertyUrl": TERMS + role} if role in _NAMES else {}
            about |= {"required": True} if role in REQUIRED[self.component] else {}
            about |= {"separator": SEPARATOR} if role in (ALLOMORPHS, REVERSAL) else {}
            about |= {"lang": language or self.language} if language or role == DESCRIPTION else {}
            suffix = "" if language in ("", self.language) else "_" + re.sub(r"\W", "_", language)
            self.slots[role, language] = self.add(_NAMES.get(role, role) + suffix, **about)
        return self.slots[role, language]

    def name_properties(self) -> None:
        """Tell in the description which columns have the properties of CLDF."""
        roles = {name: role for (role, _), name in self.slots.items() if role in _NAMES}
        for column in self.described:
            if title(column) in roles:
                column["propertyUrl"] = TERMS + roles[title(column)]

    def set(self, row: Row, role: str, text: str, language: str = "") -> None:
        if text != self.get(row, role, language):
            row[self.column(role, language)] = text

    def further(self, row: Row) -> Iterator[tuple[str, str]]:
        edited = self.slots.values()
        return ((name.replace("_", " ").lower(), text) for name, text in row.items() if name not in edited)

    def add_further(self, row: Row, name: str, text: str) -> None:
        wanted = "_".join(word.capitalize() for word in re.findall(r"[^\W_]+", name)) or "Field"
        free = (other for other in map(title, self.described) if other not in self.slots.values())
        column = next((other for other in free if sheets.key(other) == sheets.key(wanted)), "")
        column = column or self.add(wanted)
        row[column] = fields.JOINT.join(filter(None, [row.get(column), text]))


def _items(text: str) -> list[str]:
    return [item for item in map(one_line, text.split(SEPARATOR)) if item]


def entry_of(row: Row, columns: Columns) -> LexicalEntry:
    """An entry without its senses."""
    headword, morph_type = unmarked(one_line(columns.get(row, HEADWORD)), columns.get(row, MORPH_TYPE))
    return LexicalEntry(
        headword,
        fields.number(columns.get(row, HOMOGRAPH)),
        morph_type or fields.usual_type(headword),
        tuple(unmarked(form, morph_type)[0] for form in _items(columns.get(row, ALLOMORPHS))),
        note=columns.get(row, COMMENT),
        id=columns.get(row, ID),
        extra=tuple(columns.further(row)),
    )


def entry_cells(entry: LexicalEntry) -> Mapping[Slot, str]:
    is_told = entry.morph_type == (unmarked(entry.marked)[1] or fields.usual_type(entry.headword))
    return {
        (HEADWORD, ""): entry.marked,
        (HOMOGRAPH, ""): str(entry.homograph or ""),
        (MORPH_TYPE, ""): "" if is_told else entry.morph_type,
        (ALLOMORPHS, ""): SEPARATOR.join(marked(form, entry.morph_type) for form in entry.allomorphs),
        (COMMENT, ""): entry.note,
    }


def sense_of(row: Row, columns: Columns, pos: str) -> Sense:
    """A sense, with its entry's part of speech unless it has its own.

    The description that CLDF requires is its definition, unless it only repeats the gloss.
    """
    texts: dict[str, dict[str, str]] = {GLOSS: {}, DEFINITION: {}, REVERSAL: {}}
    for (role, language), name in columns.slots.items():
        if role in texts and row.get(name):
            texts[role][language] = one_line(row[name])
    description = one_line(columns.get(row, DESCRIPTION))
    if description not in ("", MISSING, texts[GLOSS].get(columns.language)):
        texts[DEFINITION] = {columns.language: description} | texts[DEFINITION]
    return Sense(
        tuple(texts[GLOSS].items()),
        columns.get(row, POS) or pos,
        tuple(texts[DEFINITION].items()),
        tuple((language, item) for language, text in texts[REVERSAL].items() for item in _items(text)),
        columns.get(row, ID),
        tuple(columns.further(row)),
    )


def sense_cells(sense: Sense, columns: Columns) -> Mapping[Slot, str]:
    cells = {(GLOSS, language): text for language, text in sense.glosses}
    cells |= {(DEFINITION, language): text for language, text in sense.definitions}
    for language in dict(sense.reversals):
        cells[REVERSAL, language] = SEPARATOR.join(text for code, text in sense.reversals if code == language)
    gloss, definition = (cells.get((role, columns.language), "") for role in (GLOSS, DEFINITION))
    if definition not in (gloss, MISSING):
        cells[DEFINITION, columns.language] = ""
    return cells | {(DESCRIPTION, ""): definition or gloss or MISSING}
