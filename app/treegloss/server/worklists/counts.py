"""A search's hits as a table of counts, and that table as a spreadsheet."""

from collections.abc import Iterator
from typing import Literal

from pydantic import Field

from treegloss.errors import UserError
from treegloss.formats.io import tabular, workbooks
from treegloss.server.corpus.search import finding
from treegloss.server.platform import Access, Cache, Permission
from treegloss.server.platform.answers import Answer, Keyed
from treegloss.server.projects import tiers


class CountTable(Answer):
    title: str = Field(description="What the values are, in words")
    rows: list[Keyed[finding.Tally]] = Field(
        description="The commonest first. A hit counts once for each value that the node has in some match."
    )
    hits: int
    nodes: list[str] = Field(description="The names in the pattern")
    unindexed: int = Field(description="Sentences that could not be searched yet")


class CountFile(finding.Query):
    format: Literal["xlsx", "csv"] = "xlsx"


def table(access: Access, cache: Cache, query: finding.Query) -> CountTable:
    access.require(Permission.VIEW)
    counted = finding.count(access, cache, query)
    what = tiers.searchable(access.project).countable[query.by]
    return CountTable(
        title=f"{what[0].upper()}{what[1:]} of {query.node or 'the hit'}",
        nodes=[*finding.names(access, query)] if query.field == finding.PATTERN else [],
        **counted._asdict(),
    )


def spreadsheet(access: Access, cache: Cache, query: CountFile) -> Iterator[str] | Iterator[bytes]:
    """The whole table. No value can become a formula and, in a workbook, none a number or a date."""
    access.require(Permission.EXPORT)
    counted = table(access, cache, query)
    if counted.unindexed:
        raise UserError("The index is being made, so not all hits are known yet. Try again in a moment.")
    header = (counted.title, "Hits", "Sentences")
    if query.format == "xlsx":
        return workbooks.write([header, *counted.rows], "Counts")
    return tabular.csv_stream(header, [([*map(tabular.inert, row)] for row in counted.rows)])
