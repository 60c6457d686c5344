"""The layouts of tables in text, and of lists with a sentence a line."""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any

from treegloss.formats.base import one_line, spreadsheet_safe, unspaced
from treegloss.formats.io import sheets
from treegloss.formats.io.source import Source
from treegloss.formats.verbatim.edition import Edition
from treegloss.formats.verbatim.splicing import Cut, Layout, after_heads
from treegloss.trees.labels import with_gaps_as_tokens
from treegloss.trees.tree import Tree

AFTER_HEADER = after_heads(r".*\n")


class Rows(Layout):
    """A table. Cells that have not changed keep their quotation marks and spaces."""

    parting = "\n"

    def __init__(self, edition: Edition, known: Callable[[str], object]) -> None:
        super().__init__(edition)
        self.known = known

    @cached_property
    def table(self) -> sheets.Table:
        return sheets.read_table(self.source, self.known, self.source.roles.get("layout") != "rows")

    def _cells(self, text: str, start: int = 0) -> list[str]:
        return sheets.raw_cells(text, start, self.table.separator)

    def cuts(self, source: Source, places: Sequence[int]) -> list[Cut]:
        rows = (self.table.separator.join(self._cells(source.text, place)) for place in places)
        return [Cut(place, place + len(row)) for place, row in zip(places, rows, strict=True)]

    def rows(self, values: Sequence[Any]) -> list[list[str]] | None:
        """The cells of each sentence, or None if the table lacks a column for them."""
        written = Source(self.write(values), "")
        separator = "\t" if self.edition.original.format.endswith("tsv") else ","
        header, *rows = (cells for _, cells in sheets.text_rows(written.text, separator))
        return rows if len(header) == len(self.table.names) and len(rows) == len(values) else None

    def written(self, values: Sequence[Any]) -> list[tuple[str, str]] | None:
        rows, separator = self.rows(values), self.table.separator
        return rows and [("", separator.join(sheets.quoted(cell, separator) for cell in row)) for row in rows]

    def patched(self, own: str, old: str, new: str) -> str:
        cells = self._cells(own)
        for n, (before, after) in enumerate(zip(self._cells(old), self._cells(new), strict=True)):
            if before != after:
                cells += [""] * (n + 1 - len(cells))
                cells[n:] = [self._like(cells[n], after), *cells[n + 1 : len(self.table.names)]]
        return self.table.separator.join(cells)

    def _like(self, own: str, cell: str) -> str:
        is_quoted = own.startswith('"') and own.endswith('"') and not cell.startswith('"')
        return '"' + cell.replace('"', '""') + '"' if is_quoted else cell

    def fresh(self, new: str) -> str:
        first = self._cells(self.source.text, self.edition.scan.records[0].place)
        has_quotes = all(cell.startswith('"') for cell in first if cell)
        return self.table.separator.join(self._like('""' * has_quotes, cell) for cell in self._cells(new))


def _line(value: Any, is_tagged: bool = False) -> str:
    """The words or, as in Active DOP's tables, ``word/TAG`` items."""
    if is_tagged and isinstance(value, Tree) and all(token.pos for token in value.tokens):
        tokens = with_gaps_as_tokens(value._replace(secondary=())).tokens
        return " ".join(unspaced(f"{t.form}/{t.pos}" + f".{t.coindex}" * bool(t.coindex)) for t in tokens)
    return " ".join(map(unspaced, value.words if isinstance(value, Tree) else value.forms))


def _translation(value: Any) -> str:
    return "" if isinstance(value, Tree) else one_line(next(iter(value.translations), ("", ""))[1])


class SentenceRows(Rows):
    def __init__(self, edition: Edition, known: Callable[[str], object], translations: Sequence[str]) -> None:
        super().__init__(edition, known)
        self.translations = translations

    def rows(self, values: Sequence[Any]) -> list[list[str]]:
        first = self.edition.scan.records[0].value
        is_tagged = isinstance(first, Tree) and any(token.pos for token in first.tokens)

        def cell(value: Any, name: str) -> str:
            role, meta = self.source.roles.get(name), dict(value.meta)
            own = meta.get(name.lower(), _translation(value) * (name.lower() in self.translations))
            return {"sentence": _line(value, is_tagged), "id": one_line(value.id), "metadata": own}.get(
                role or "", ""
            )

        return [[spreadsheet_safe(cell(value, name)) for name in self.table.names] for value in values]


class SentenceLines(Layout):
    """A sentence a line, perhaps after its id or before its translation."""

    parting = "\n"

    def written(self, values: Sequence[Any]) -> list[tuple[str, str]]:
        has_ids = bool(self.edition.scan.records[0].value.id)
        rows = ([one_line(value.id) * has_ids, _line(value), _translation(value)] for value in values)
        return [("", "\t".join(filter(None, row))) for row in rows]

    def patched(self, own: str, old: str, new: str) -> str:
        cells = [line.split("\t") for line in (own, old, new)]
        if len(set(map(len, cells))) > 1:
            return own if old == new else new
        return "\t".join(
            here if before == after else after for here, before, after in zip(*cells, strict=True)
        )


def revise_table(edition: Edition, known: Callable[[str], object]) -> bytes | None:
    return Rows(edition, known).spliced() if edition.scan.source.is_text else None


def revise_sentences(
    edition: Edition, known: Callable[[str], object], translations: Sequence[str]
) -> bytes | None:
    if not edition.scan.source.is_text:
        return None
    is_table = edition.scan.source.roles.get("layout") in ("table", "rows")
    return (SentenceRows(edition, known, translations) if is_table else SentenceLines(edition)).spliced()
