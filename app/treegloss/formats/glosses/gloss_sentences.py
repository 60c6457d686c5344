"""Sentences to gloss: a sentence list, in which each may have a translation."""

from collections.abc import Collection, Iterator
from itertools import islice

from treegloss.formats.base import (
    GLOSSES,
    Format,
    Header,
    Located,
    lines,
    never,
    one_line,
    spreadsheet_safe,
    unspaced,
)
from treegloss.formats.io.source import Source
from treegloss.formats.io.tabular import csv_text
from treegloss.formats.plain import sentences
from treegloss.glosses.sentence import Sentence


def in_pairs(text: str) -> bool:
    """Whether lines are a sentence, a tab and a translation, with no header and no ids."""
    sample = [line.split("\t") for _, line in islice(lines(text), 50)]
    paired = [
        cells
        for cells in sample
        if len(cells) == 2 and (" " in cells[0] or not any(map(str.isdigit, cells[0])))
    ]
    return 2 * len(paired) > len(sample)


def read(source: Source) -> Located:
    if sentences.table_layout(source) != "table" and in_pairs(source.head):
        for offset, line in lines(source.text):
            words, _, translation = line.partition("\t")
            yield offset, Sentence.plain(words.split(), one_line(translation))
        return
    for offset, tree in sentences.read(source):
        meta = dict(tree.meta)
        translation = next((meta.pop(name) for name in sentences.TRANSLATION_COLUMNS if name in meta), "")
        sentence = Sentence.plain(tree.words, translation, tree.id)
        yield offset, sentence._replace(meta=tuple(meta.items()))


def write(glossed: Collection[Sentence], header: Header) -> Iterator[str]:
    rows = [["id", "sentence", "translation"]]
    for number, sentence in enumerate(glossed, 1):
        translation = sentence.translations[0][1] if sentence.translations else ""
        words = " ".join(map(unspaced, sentence.forms))
        rows.append([one_line(sentence.id) or str(number), words, one_line(translation)])
    yield csv_text((map(spreadsheet_safe, row) for row in rows), delimiter="\t", lineterminator="\n")


FORMAT = Format(
    "gloss-sentences",
    "Sentences and translations",
    (".tsv",),
    never,
    read,
    write,
    GLOSSES,
    analysed=False,
)
