"""The layouts of lists of sentences: a table, or a sentence a line."""

import re
from collections.abc import Callable, Sequence
from typing import Any

from treegloss.formats.base import one_line, unspaced
from treegloss.formats.io import sheets
from treegloss.formats.verbatim.cells import changed_rows, changed_table
from treegloss.formats.verbatim.edition import Edition
from treegloss.formats.verbatim.splicing import Layout, after_heads
from treegloss.trees.labels import with_gaps_as_tokens
from treegloss.trees.tree import Tree

AFTER_HEADER = after_heads(r".*\n")
AFTER_NUMBER = re.compile(r" *+\(?([0-9]{1,6})(?:\)|\.) ++(\S[^\t]*+)")
"""The number of an example, as ``(1)`` or ``1.``, and its sentence."""


def _line(value: Any, is_tagged: bool = False) -> str:
    """The words or, as in Active DOP's tables, ``word/TAG`` items."""
    if is_tagged and isinstance(value, Tree) and all(token.pos for token in value.tokens):
        tokens = with_gaps_as_tokens(value._replace(secondary=())).tokens
        return " ".join(unspaced(f"{t.form}/{t.pos}" + f".{t.coindex}" * bool(t.coindex)) for t in tokens)
    return " ".join(map(unspaced, value.words if isinstance(value, Tree) else value.forms))


def _translation(value: Any) -> str:
    return "" if isinstance(value, Tree) else one_line(next(iter(value.translations), ("", ""))[1])


def _revise_table(
    edition: Edition, known: Callable[[str], object], translations: Sequence[str]
) -> bytes | None:
    source, first = edition.scan.source, edition.scan.records[0].value
    table = sheets.read_table(source, known, source.roles.get("layout") != "rows")
    is_tagged = isinstance(first, Tree) and any(token.pos for token in first.tokens)

    def cell(value: Any, name: str) -> str:
        role, meta = source.roles.get(name, ""), dict(value.meta)
        own = meta.get(name.lower(), _translation(value) * (name.lower() in translations))
        return {"sentence": _line(value, is_tagged), "id": one_line(value.id), "metadata": own}.get(role, "")

    def cells(values: Sequence[Any]) -> list[list[str]]:
        return [[cell(value, name) for name in table.names] for value in values]

    rows = changed_rows(edition, cells)
    return changed_table(source, table, [record.place for record in edition.scan.records], rows)


class SentenceLines(Layout):
    """A sentence a line, perhaps after its id or before its translation."""

    parting = "\n"

    def written(self, values: Sequence[Any]) -> list[tuple[str, str]]:
        has_ids = bool(self.edition.scan.records[0].value.id)
        rows = ([one_line(value.id) * has_ids, _line(value), _translation(value)] for value in values)
        return [("", "\t".join(filter(None, row))) for row in rows]

    def patched(self, own: str, old: str, new: str) -> str:
        cells = [line.split("\t") for line in (own, old, new)]
        if (match := AFTER_NUMBER.fullmatch(own)) and cells[1][:-1] == cells[2][:-1] == [match[1]]:
            return own if old == new else own[: match.start(2)] + cells[2][-1]
        if len(set(map(len, cells))) > 1:
            return own if old == new else new
        return "\t".join(
            here if before == after else after for here, before, after in zip(*cells, strict=True)
        )


def revise_sentences(
    edition: Edition, known: Callable[[str], object], translations: Sequence[str]
) -> bytes | None:
    source = edition.scan.source
    if source.is_text and source.roles.get("layout") not in ("table", "rows"):
        return SentenceLines(edition).spliced()
    return _revise_table(edition, known, translations)
