"""Glossed text in CSV, TSV and xlsx, with one sentence a row."""

import re
from collections.abc import Collection, Iterator
from functools import partial
from itertools import chain, islice

from treegloss.formats.base import GLOSSES, Format, Header, Located, Malformed, unspaced
from treegloss.formats.glosses import gloss_columns
from treegloss.formats.glosses.gloss_columns import ROLES, TITLES, Column, Layout, named
from treegloss.formats.io import sheets
from treegloss.formats.io.questions import hardly_changes, which_has_text
from treegloss.formats.io.source import Field, Source
from treegloss.formats.verbatim.cells import changed_rows, changed_table, narrowed
from treegloss.formats.verbatim.edition import Edition
from treegloss.formats.verbatim.rows import AFTER_HEADER
from treegloss.glosses.sentence import Sentence

FAMILY = "table"
_SAMPLE = 200


def known(name: str) -> bool:
    return named(name).role != "meta"


def _recognises(separators: str, source: Source) -> bool:
    """Whether a file is such a table. One without glosses or morphemes is a list of sentences."""
    if sheets.is_workbook(source) == bool(separators) or source.head.lstrip()[:1] in ("<", "{", "\\"):
        return False
    table = sheets.find_table(source, known)
    if not table or table.separator not in separators or len(table.names) < 2:
        return False
    is_saved = source.name.lower().endswith(".csv") or (table.score > 1 and not table.number)
    # In running text, a word such as “gloss” or “glossy” may stand between commas.
    if table.separator in (",", ";", "|") and not (is_saved or table.is_even()):
        return False
    found = [name for name in table.names if named(name).role in ("gloss", "morphemes")]
    return bool(found) and (
        table.score > 1 or any(sheets.key(name) in ("gloss", "glosses") for name in found)
    )


def mapped(source: Source, table: sheets.Table, columns: list[Column]) -> list[Column]:
    """The columns with the roles that the user chose."""
    chosen = source.map(Field(c.name, c.role, ROLES, table.samples(n)) for n, c in enumerate(columns))
    columns = [column.with_role(chosen[column.name]) for column in columns]
    if complaint := gloss_columns.twice(columns):
        raise Malformed(table.place, complaint)
    return columns


def guessed(table: sheets.Table) -> list[Column]:
    return gloss_columns.guessed(table.names, [cells for _, cells in islice(table.rows(), _SAMPLE)])


def _with_varied_text(source: Source, table: sheets.Table, columns: list[Column]) -> list[Column]:
    """A column “text” may name the text that a row is from. Then guess another, and ask."""
    text = next((n for n, column in enumerate(columns) if column.role == "text"), None)
    if text is None or not hardly_changes(table.samples(text, _SAMPLE)):
        return columns
    values = [table.samples(n, _SAMPLE) for n in range(len(columns))]
    glosses = next((values[n] for n, column in enumerate(columns) if column.role == "gloss"), ())

    def fit(n: int) -> int:
        return sum(len(a.split()) == len(b.split()) for a, b in zip(values[n], glosses, strict=False))

    free = (n for n, column in enumerate(columns) if column.role == "meta" and not hardly_changes(values[n]))
    worded = (
        n for n in free if any(word.isalpha() for value in values[n] for word in re.split("[- ]", value))
    )
    likely = sorted((n for n in worded if fit(n) >= fit(text)), key=fit, reverse=True)
    if not likely:
        return columns
    shown = {columns[n].name: values[n][0] for n in (*likely[:5], text)}
    source.ask(which_has_text(f"The column “{columns[text].name}” hardly changes.", shown, "text", "meta"))
    # A role that the user gives to one column is no longer guessed for another.
    is_chosen = "text" in source.notes.choices.values()
    roles = {text: "meta"} if is_chosen else {text: "meta", likely[0]: "text"}
    return [column.with_role(roles.get(n, column.role)) for n, column in enumerate(columns)]


def read(source: Source) -> Located:
    table = sheets.read_table(source, known)
    columns = mapped(source, table, _with_varied_text(source, table, guessed(table)))
    source.header[FAMILY] = {
        "roles": {column.name: column.role for column in columns},
        "columns": list(map(list, columns)),
    }
    for place, cells in table.rows(source.warn):
        yield place, gloss_columns.sentence_of(columns, cells, place)


def _write(kind: str, sentences: Collection[Sentence], header: Header) -> Iterator[str | bytes]:
    own = [Column(*column) for column in header.get(FAMILY, {}).get("columns", ())]
    usual = [Column(TITLES[role], role) for role in ("id", "text", "morphemes", "gloss")]
    layout = Layout(own or usual, unspaced, is_new=not own)
    layout.widen(sentences, gloss_columns.title)
    return sheets.write_table(
        chain([[column.name for column in layout.columns]], layout.rows(sentences)), kind
    )


def _revise(edition: Edition) -> bytes | None:
    source, places = edition.scan.source, [record.place for record in edition.scan.records]
    if FAMILY not in source.header or len(set(places)) < len(places):
        return None
    table = sheets.read_table(source, known)
    layout = Layout((Column(*column) for column in source.header[FAMILY]["columns"]), unspaced)
    layout.widen((piece.value for piece in edition.pieces if piece.is_edited), gloss_columns.title)
    names = [column.name for column in layout.columns]
    added, rows = narrowed(names, len(table.names), changed_rows(edition, layout.rows))
    return changed_table(source, table, places, rows, added)


CSV_FORMAT, TSV_FORMAT, XLSX_FORMAT = (
    Format(
        f"gloss-{kind}",
        title,
        (f".{kind}",),
        partial(_recognises, separators),
        read,
        partial(_write, kind),
        GLOSSES,
        binary=not separators,
        family=FAMILY,
        revise=_revise,
        join=AFTER_HEADER if separators else None,
        is_unmarked=True,
    )
    for kind, title, separators in (
        ("csv", "CSV", ",;|"),
        ("tsv", "TSV", "\t"),
        ("xlsx", "Excel workbook", ""),
    )
)
