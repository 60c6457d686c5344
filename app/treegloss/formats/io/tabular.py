"""Rows as a stream of CSV."""

import csv
import io
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import chain
from typing import Any

from treegloss.formats.base import spreadsheet_safe


def csv_text(rows: Iterable[Iterable[object]], **dialect: Any) -> str:
    text = io.StringIO()
    csv.writer(text, **dialect).writerows(rows)
    return text.getvalue()


def csv_stream(fields: Sequence[object], batches: Iterable[Iterable[Sequence[object]]]) -> Iterator[str]:
    """The rows as CSV, batch by batch. The caller makes users' text ``inert``."""
    yield "\ufeff"  # This is how Excel knows UTF-8.
    for batch in chain([[fields]], batches):
        yield csv_text(batch)


@lru_cache(maxsize=1024, typed=True)
def inert(cell: object) -> object:
    if not isinstance(cell, str):
        return cell
    return f"'{cell}" if cell.startswith(("\t", "\r")) else spreadsheet_safe(cell)
