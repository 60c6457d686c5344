"""Edits to the examples of a dataset. Its other files change only where they refer to one that has gone."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import PurePosixPath

from treegloss.formats.base import one_line
from treegloss.formats.glosses.cldf.terms import FAMILY
from treegloss.formats.glosses.cldf.writing import fitted, new_column, title
from treegloss.formats.glosses.gloss_columns import Column, Layout
from treegloss.formats.glosses.interlinear.fields import Slot
from treegloss.formats.io import csvw
from treegloss.formats.verbatim.cells import changed_rows, changed_table, narrowed
from treegloss.formats.verbatim.datasets import Dataset
from treegloss.formats.verbatim.edition import Edition
from treegloss.glosses.sentence import Sentence


def revise(edition: Edition) -> bytes | None:
    own, dataset, pieces = edition.scan.source.header[FAMILY], Dataset(edition.original.data), edition.pieces
    description = csvw.component(dataset.metadata, "ExampleTable")
    if not dataset.path(url := description.get("url", PurePosixPath(edition.scan.source.name).name)):
        return None
    (source, table), width, records = dataset.table(url), len(own["columns"]), edition.scan.records
    # The sentences that stay keep their ids, and the others get ones that are free.
    order = sorted(range(len(pieces)), key=lambda at: (pieces[at].record is None, pieces[at].is_edited))
    new = dict(zip(order, fitted((pieces[at].value for at in order), ""), strict=True))
    old = zip(records, fitted((record.value for record in records), ""), strict=True)
    edition = replace(
        edition,
        scan=edition.scan._replace(records=[record._replace(value=value) for record, value in old]),
        pieces=[piece._replace(value=new[at]) for at, piece in enumerate(pieces)],
    )
    layout = Layout((Column(*column) for column in own["columns"]), one_line, "\t")
    layout.widen((piece.value for piece in edition.pieces if piece.is_edited), title)
    marks = [own["separators"].get(column.name, "\t") or " " for column in layout.columns]

    def cells(sentences: Iterable[Sentence]) -> Iterator[list[str]]:
        for row in layout.rows(sentences):
            yield [cell.replace("\t", mark) for cell, mark in zip(row, marks, strict=True)]

    added, rows = narrowed([column.name for column in layout.columns], width, changed_rows(edition, cells))
    present = dict(table.rows())
    slots = {column.slot: n for n, column in enumerate(layout.columns[:width])}
    if (language := slots.get(Slot("meta", "language"))) is not None:
        for row in (row for row in rows if row.place is None):
            row.cells.setdefault(language, next(iter(present.values()))[language])
    places = [record.place for record in records]
    dataset.files[dataset.path(url)] = changed_table(source, table, places, rows, added) or b""
    if columns := csvw.schema(description, "columns"):
        further = (column for column in layout.columns[width:] if column.name in added)
        description["tableSchema"]["columns"] = [*columns, *map(new_column, further)]
    if len(rows) != len(places):
        dataset.recount(description, len(present) - len(places) + len(rows))
    if (at := slots.get(Slot("id"))) is not None:
        ids = {row.cells.get(at) or (row.place is not None and present[row.place][at]) for row in rows}
        dataset.forget(url, table.names[at], {present[place][at] for place in places} - ids)
    return dataset.zipped()
