"""Glossed text in a table with a word, or a morpheme, in each row."""

from functools import partial

from treegloss.formats.base import GLOSSES, Format
from treegloss.formats.glosses.word_rows import columns, reading, writing

FORMATS = [
    Format(
        f"words-{kind}",
        f"{title} with a word a row",
        (f".{kind}",),
        partial(columns.recognises, separators),
        reading.read,
        partial(writing.write, kind),
        GLOSSES,
        binary=not separators,
        family=reading.FAMILY,
        revise=writing.revise,
        is_offered=False,
        is_unmarked=True,
    )
    for kind, title, separators in (
        ("csv", "CSV", ",;|"),
        ("tsv", "TSV", "\t"),
        ("xlsx", "Excel workbook", ""),
    )
]
