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
from treegloss.formats.glosses.interlinear.lines import with_text
from treegloss.formats.io.source import Source
from treegloss.formats.io.tabular import csv_text
from treegloss.formats.plain import sentences
from treegloss.glosses.sentence import Sentence
from treegloss.trees.tree import Tree


def in_pairs(text: str) -> bool:
    """Whether lines are a sentence, a tab and a translation, with no header and no ids."""
    sample = [line.split("\t") for _, line in islice(lines(text), 50)]
    paired = [
        cells
        for cells in sample
        if len(cells) == 2 and (" " in cells[0] or not any(map(str.isdigit, cells[0])))
    ]
    return 2 * len(paired) > len(sample)


def sentence_of(tree: Tree) -> Sentence:
    meta = dict(tree.meta)
    translation = next((meta.pop(name) for name in sentences.TRANSLATION_COLUMNS if name in meta), "")
    sentence = Sentence.plain(tree.words, translation, tree.id)
    if "".join(meta.get("text", "").split()) == "".join(tree.words):
        sentence = with_text(sentence, meta.pop("text", ""))
    return sentence._replace(meta=tuple(meta.items()))


def read(source: Source) -> Located:
    """The sentences. As in other glossed text, words keep their punctuation if their language is unknown."""
    as_it_is = source.notes.is_named or not source.notes.languages.vernacular
    if sentences.table_layout(source) != "table" and in_pairs(source.head):
        sample = [line.partition("\t")[0].strip() for _, line in islice(lines(source.head), 50)]
        splitter = sentences.Splitter(source, sample, False if as_it_is else None)
        for offset, line in lines(source.text):
            words, _, translation = line.partition("\t")
            yield offset, sentence_of(splitter.tree(words, meta=(("translation", one_line(translation)),)))
    else:
        yield from ((offset, sentence_of(tree)) for offset, tree in sentences.read(source, as_it_is=as_it_is))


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
    revise=sentences.FORMAT.revise,
    join=sentences.FORMAT.join,
)
