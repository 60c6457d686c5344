"""A sentence as rows of aligned cells, with the lines above and below them."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, Literal, NamedTuple

from treegloss.formats.base import one_line
from treegloss.formats.io.latex import direction
from treegloss.formats.printed.publication import GLOSS_TIERS, SPEAKER, is_guessed
from treegloss.glosses import tiers as gloss_tiers
from treegloss.glosses.notation import MISSING, labels, segmented, unescaped
from treegloss.glosses.sentence import LABEL_TIERS, LabelTier, Sentence, Word
from treegloss.glosses.spelling import abbreviations, closed_up, core, nfc
from treegloss.tiers.cells import SEPARATOR, Attributes, values_in
from treegloss.tiers.declaration import Tier
from treegloss.tiers.naming import is_translation
from treegloss.trees import parts
from treegloss.trees.tree import Tree

GUESS = "?"
"""What follows a value that the model has guessed."""
GUESSED_WHOLE = "A model has guessed this analysis. Nobody has checked it."
_TITLES = {"gloss": "Gloss", "pos": "Part of speech"}


class Row(NamedTuple):
    key: str
    """``form``, ``gloss``, ``pos``, or the id of a tier."""
    title: str
    style: Literal["form", "gloss", "plain"]
    """Forms are in the language of the text. Glosses go through ``small_capitals``."""
    cells: list[str]
    language: str = ""


class Line(NamedTuple):
    """A value of the sentence as a whole."""

    key: str
    title: str
    text: str
    is_translation: bool = False
    language: str = ""


class Interlinear(NamedTuple):
    text: str
    """The text line; empty where the first row says the same."""
    rows: list[Row]
    """The first has the forms. All have a cell for each column, and none is empty throughout."""
    columns: list[int]
    """The position of each column's word."""
    lines: list[Line]
    """What stands below: translations first."""
    speaker: str
    is_guessed: bool
    """Whether the analysis as a whole is the model's. A writer must say so."""

    @property
    def direction(self) -> str:
        return direction("".join(self.rows[0].cells))


def small_capitals(gloss: str) -> Iterator[tuple[str, bool]]:
    """The pieces of a gloss, each with whether it is a grammatical label.

    >>> list(small_capitals("go.3SG"))
    [('go', False), ('.', False), ('3SG', True)]
    """
    for piece in filter(None, re.split(r"([^\w\u0300-\u036f]|_)", nfc(gloss))):
        yield piece, piece != "I" and abbreviations(piece) == [piece]


def quoted(translation: str) -> str:
    """A translation in quotation marks, unless it has its own.

    >>> quoted("Go!"), quoted("“Go!”")
    ('‘Go!’', '“Go!”')
    """
    return (
        translation if re.fullmatch(r"(?s)[‘“„«\"'`].*[’”“»\"'][.!?]?", translation) else f"‘{translation}’"
    )


def _marked(word: Word) -> Word:
    if not word.has_guesses:
        return word
    morphemes = (
        m._replace(gloss=m.gloss + GUESS * m.gloss_guessed, pos=m.pos + GUESS * m.pos_guessed)
        for m in word.morphemes
    )
    return word._replace(morphemes=tuple(morphemes))


def is_cut_by_guess(word: Word) -> bool:
    return word.guessed and len(word.morphemes) > 1 and not word.confirmed().morphemes


def _value(pairs: Attributes, name: str) -> str:
    return SEPARATOR.join(filter(None, values_in(pairs, name)))


def _cell(word: Word, tier: Tier) -> str:
    """A word's value, or those of its morphemes with the marks between them."""
    if tier.holder == "word":
        return _value(word.extra, tier.name)
    values = [_value(m.extra, tier.name).strip("-=") for m in word.morphemes]
    if not any(values):
        return ""
    morphemes = tuple(m._replace(gloss=value) for m, value in zip(word.morphemes, values, strict=True))
    return unescaped(labels(word._replace(morphemes=morphemes)))


def _row(tier: Tier, cells: Iterable[str]) -> Row:
    style: Any = "gloss" if GLOSS_TIERS.fullmatch(tier.name) else "plain"
    return Row(tier.id, tier.title, "form" if tier.name == "morphemes" else style, list(cells), tier.language)


def _said(rows: Sequence[Row], columns: Sequence[int]) -> list[Row]:
    """The first row and those that say something, in these columns."""
    kept = [rows[0], *(row for row in rows[1:] if any(cell not in ("", MISSING) for cell in row.cells))]
    return [row._replace(cells=[one_line(row.cells[at]) for at in columns]) for row in kept]


def _lines(pairs: Attributes, tiers: Sequence[Tier]) -> list[Line]:
    lines = (
        Line(tier.id, tier.title, one_line(text), is_translation(tier.name), tier.language)
        for tier in tiers
        if tier.level == "sentence" and tier.name != SPEAKER
        for text in values_in(pairs, tier.name)
        if text.strip()
    )
    return sorted(lines, key=lambda line: not line.is_translation)


def _speaker(pairs: Attributes, tiers: Sequence[Tier]) -> str:
    return one_line(_value(pairs, SPEAKER)) * any(tier.name == SPEAKER for tier in tiers)


def interlinear(
    sentence: Sentence, tiers: Sequence[Tier] = (), labelled: Sequence[LabelTier] = LABEL_TIERS
) -> Interlinear:
    """A glossed sentence with these tiers, such as a publication's. Its translations are tiers too."""
    words = [_marked(word) for word in sentence.words]
    forms = [unescaped(segmented(w.morphemes)) + GUESS * is_cut_by_guess(w) or w.form for w in sentence.words]
    is_same = [core(form) for form in forms] == [core(form) for form in sentence.line.split()]
    rows = [Row("form", "Morphemes", "form", sentence.line.split() if is_same else forms)]
    for name in labelled:
        cells = ["" if word.punctuation else unescaped(labels(word, name)) for word in words]
        rows.append(Row(name, _TITLES[name], "gloss" if name == "gloss" else "plain", cells))
    aligned = sorted((t for t in tiers if t.holder in ("morpheme", "word")), key=lambda t: t.holder == "word")
    rows += [_row(tier, (_cell(word, tier) for word in sentence.words)) for tier in aligned]
    columns = list(range(len(words)))
    if not is_same:  # The text line has the punctuation.
        columns = [at for at in columns if not words[at].punctuation] or columns
    pairs = tuple((c.name, c.value) for c in gloss_tiers.cells(sentence._replace(words=())))
    unaligned = [
        Line(name, _TITLES[name], one_line(text))
        for name in labelled
        for text in values_in(sentence.unaligned, name)
    ]
    return Interlinear(
        "" if is_same else one_line(sentence.text or closed_up(sentence.line)),
        _said(rows, columns),
        columns,
        [*_lines(pairs, tiers), *unaligned],
        _speaker(pairs, tiers),
        is_guessed(sentence),
    )


def _of_nodes(tree: Tree, tiers: Sequence[Tier]) -> Iterator[Line]:
    """The values of phrases, each after its phrase's category and words."""
    for tier in (tier for tier in tiers if tier.holder == "node"):
        valued = [(node, value) for node in tree.top_down() if (value := _value(node.extra, tier.name))]
        spans = tree.spans() if valued else {}
        for node, value in valued:
            text = f"{node.category} “{parts.quoted(tree.words, spans[node.id])}”: {value}"
            yield Line(tier.id, f"{tier.title} of a phrase", one_line(text))


def under_tree(tree: Tree, tiers: Sequence[Tier] = ()) -> Interlinear:
    """A tree's words with these tiers, as they stand under its drawing. Their tags are in the drawing."""
    rows = [Row("form", "Words", "form", list(tree.words))]
    for tier in (tier for tier in tiers if tier.holder == "word"):
        row = _row(tier, (_value(token.extra, tier.name) for token in tree.tokens))
        if row.style != "form" or any(
            cell not in ("", w) for cell, w in zip(row.cells, tree.words, strict=True)
        ):
            rows.append(row)
    rows.append(Row("lemma", "Lemma", "plain", [token.lemma for token in tree.tokens]))
    rows.append(Row("features", "Features", "plain", [token.morph for token in tree.tokens]))
    columns = list(range(len(tree.tokens)))
    return Interlinear(
        one_line(_value(tree.meta, "text") or closed_up(" ".join(tree.words))),
        _said(rows, columns),
        columns,
        [*_lines(tree.meta, tiers), *_of_nodes(tree, tiers)],
        _speaker(tree.meta, tiers),
        is_guessed(tree),
    )
