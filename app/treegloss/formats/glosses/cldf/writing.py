"""A dataset of the module Generic, with an ExampleTable, as a zip archive."""

import csv
import io
import json
import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from itertools import chain
from urllib.parse import quote

from treegloss.formats.base import MAIN_LANGUAGES, Header, one_line
from treegloss.formats.glosses import gloss_columns
from treegloss.formats.glosses.cldf.terms import (
    COLUMNS,
    EXAMPLES,
    FAMILY,
    ORIGINAL_ID,
    UNALIGNED,
    UNKNOWN,
)
from treegloss.formats.glosses.flextext.fitting import named_languages
from treegloss.formats.glosses.gloss_columns import Column, Layout
from treegloss.formats.glosses.interlinear.fields import Slot
from treegloss.formats.glosses.interlinear.lines import ROWS
from treegloss.formats.io import packs
from treegloss.formats.io.csvw import CONTEXT, TERMS, Json, term
from treegloss.formats.io.tabular import csv_text
from treegloss.glosses.notation import MISSING
from treegloss.glosses.sentence import Sentence

METADATA = "Generic-metadata.json"
_NOT_IN_ID = re.compile(r"[^a-zA-Z0-9_-]")
_REQUIRED = {"id": "", "languageReference": UNKNOWN, "primaryText": MISSING}
"""The required properties, each with what stands for a missing value."""
_NOTES = {
    "Guesses": "A model's guesses: m segmentation, g gloss, p tag; with word.morpheme if not all.",
    ORIGINAL_ID: "The example's own name, where that is no valid and unique ID.",
    UNALIGNED: "A gloss line that has more or fewer items than there are words.",
}


def fitted(sentences: Iterable[Sentence], language: str) -> Iterator[Sentence]:
    """``language`` is that of the sentences which tell none."""
    taken: set[str] = set()
    for number, sentence in enumerate(sentences, 1):
        id = _NOT_IN_ID.sub("_", sentence.id) or str(number)
        while id in taken:
            id = f"{id}-{number}"
        taken.add(id)
        meta = [(ORIGINAL_ID, sentence.id)] * (sentence.id not in ("", id))
        code = named_languages(sentence.meta).vernacular or language
        meta += [("language", code)] * (bool(code) and "language" not in dict(sentence.meta))
        if not any(m.gloss for m in sentence.morphemes()):
            meta += [(UNALIGNED, line) for tier, line in sentence.unaligned if tier == "gloss"]
        unaligned = tuple(pair for pair in sentence.unaligned if pair[0] != "gloss")
        yield sentence._replace(id=id, meta=(*sentence.meta, *meta), unaligned=unaligned)


def title(where: Slot) -> str:
    name = "Part_Of_Speech" if where.role == "pos" else gloss_columns.title(where)
    plain = re.sub(r" \((\w+)\)", r"_\1", name)
    return plain if gloss_columns.named(plain).slot == where else name


def _csv(rows: Iterable[list[str]]) -> Iterator[str]:
    return (csv_text([[cell.replace("\0", " ").strip() for cell in row]]) for row in rows)


def _column(column: Column, old: Json, property: str, values: Collection[str], has_sources: bool) -> Json:
    """A column's description. What the original said holds only as far as the values bear it out."""
    found: Json = {"name": column.name}
    if not re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9_]*", column.name):
        found = {"name": re.sub("[-._~]", lambda mark: f"%{ord(mark[0]):X}", quote(column.name, safe=""))}
        found["titles"] = column.name
    found |= {name: value for name, value in old.items() if name.startswith("dc:")}
    if column.name in _NOTES:
        found["dc:description"] = _NOTES[column.name]
    if property and (property != "source" or has_sources):
        found["propertyUrl"] = TERMS + property
    is_whole = old.get("datatype") == "integer" and all(re.fullmatch(r"-?[0-9]*", value) for value in values)
    found["datatype"] = "integer" if is_whole else "string"
    if property == "id":
        found["datatype"] = {"base": "string", "format": r"[a-zA-Z0-9_\-]+"}
    if property in _REQUIRED:
        found["required"] = True
    if separator := "\t" if column.role in ROWS else old.get("separator"):
        found["separator"] = separator
    return found


def new_column(column: Column) -> Json:
    """The description of a column that a dataset gains."""
    property = next(
        (name for name, (_, *rest) in COLUMNS.items() if Column("", *rest).slot == column.slot), ""
    )
    return _column(column, {}, property * (property not in _REQUIRED), ["?"], False)


def _has_every_row(text: str, key: Json, values: Mapping[str, set[str]]) -> bool:
    """Whether a table has all the rows that the examples refer to by a foreign key."""
    own, name = _single(key["columnReference"]), _single(key["reference"]["columnReference"])
    return own in values and values[own] - {""} <= {
        row.get(name) for row in csv.DictReader(io.StringIO(text))
    }


def _companion(about: Json, has_sources: bool) -> Json:
    """The description of another table."""
    table = {name: value for name, value in about["table"].items() if name != "dialect"}
    columns = [
        {key: value for key, value in column.items() if key != "propertyUrl"}
        if term(column).endswith("Reference") or (term(column) == "source" and not has_sources)
        else column
        for column in table["tableSchema"]["columns"]
    ]
    return table | {"tableSchema": table["tableSchema"] | {"columns": columns, "foreignKeys": []}}


def _single(reference: str | list[str]) -> str:
    return reference if isinstance(reference, str) else reference[0]


def write(sentences: Collection[Sentence], header: Header) -> Iterator[bytes]:
    own, language = header.get(FAMILY, {}), header.get(MAIN_LANGUAGES, {}).get("text", "")
    described, files = own.get("described", {}), own.get("files", {})
    columns = [Column(*column) for column in own.get("columns", ())]
    properties = {column.name: term(described.get(column.name, {})) for column in columns}
    for property, (name, *rest) in COLUMNS.items():
        usual = Column(name, *rest)
        same = next((column for column in columns if column.slot == usual.slot), None)
        if (
            not same
            and name not in properties
            and (property in (*_REQUIRED, "analyzedWord", "gloss") or not own)
        ):
            columns.append(same := usual)
        properties = {column: "" if other == property else other for column, other in properties.items()}
        properties |= {same.name: property} if same else {}
    layout = Layout(columns, one_line, "\t")
    layout.widen(fitted(sentences, language), title)
    blanks = [_REQUIRED.get(properties.get(column.name, ""), "") for column in layout.columns]
    values: dict[str, set[str]] = {c.name: set() for c in layout.columns if c.slot.role == "meta"}

    def rows() -> Iterator[list[str]]:
        for row in layout.rows(fitted(sentences, language)):
            row = [cell or blank for cell, blank in zip(row, blanks, strict=True)]
            for column, cell in zip(layout.columns, row, strict=True):
                if column.name in values and column.name in described:
                    separator = described[column.name].get("separator")
                    values[column.name].update(cell.split(separator) if separator else [cell])
            yield row

    def members() -> Iterator[tuple[str, Iterable[str]]]:
        yield EXAMPLES, _csv(chain([[column.name for column in layout.columns]], rows()))
        dataset = dict(own.get("dataset", {})) | {"dc:conformsTo": f"{TERMS}Generic"}
        if not (has_sources := dataset.get("dc:source") in list(files)):
            dataset.pop("dc:source", None)
        tables, keys = [], []
        for url, about in files.items():
            if not re.fullmatch(r"\w[\w .-]*", url) or url in (EXAMPLES, METADATA):
                continue
            if "table" in about:
                own_keys = [about["key"], *about.get("further keys", ())]
                if not all(_has_every_row(about["text"], key, values) for key in own_keys):
                    continue
                tables.append(_companion(about, has_sources))
                keys += own_keys
            yield url, [about["text"]]
        schema = [
            _column(
                c,
                described.get(c.name, {}),
                properties.get(c.name, ""),
                values.get(c.name, ["?"]),
                has_sources,
            )
            for c in layout.columns
        ]
        ids = [name for name, property in properties.items() if property == "id"]
        examples = {"url": EXAMPLES, "dc:conformsTo": f"{TERMS}ExampleTable", "dc:extent": len(sentences)}
        examples["tableSchema"] = {"columns": schema, "primaryKey": ids, "foreignKeys": keys}
        metadata = {"@context": CONTEXT, **dataset}
        metadata |= {"dialect": {"commentPrefix": None}, "tables": [examples, *tables]}
        yield METADATA, [json.dumps(metadata, ensure_ascii=False, indent=2) + "\n"]

    return packs.zipped(members())
