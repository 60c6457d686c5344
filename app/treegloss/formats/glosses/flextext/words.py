"""Words as FLEx takes them: with a word gloss that belongs to one analysis alone.

FLEx makes no analysis for a new word without a word gloss. For a word that it knows, it takes an analysis
that has the word gloss, and never compares the glosses of the morphemes.
"""

from collections.abc import Iterable
from itertools import count
from typing import NamedTuple

from treegloss.formats.glosses.flextext import items
from treegloss.formats.glosses.flextext.matching import Lexicon, Morph
from treegloss.formats.glosses.interlinear import marking, morphs
from treegloss.glosses.lexicon.usage import GLOSS_IN, usages
from treegloss.glosses.notation import labels
from treegloss.glosses.sentence import Attributes, Word
from treegloss.glosses.spelling import nfc

NULL = "∅"
"""The form of a morpheme that has none, since an entry needs one."""


class Analysis(NamedTuple):
    form: str
    morphs: tuple[Morph, ...]
    """In FLEx's order, in which an infix usually stands before its host."""
    glosses: Attributes
    """The word glosses that people have given, by language."""
    composed: tuple[str, str]
    """A language, and the glosses of the morphemes in one."""


def analysis_of(word: Word, language: str) -> Analysis:
    """That of a word without guesses, in a text whose glosses are in this language."""
    said = usages([m._replace(form=m.form or NULL) for m in word.morphemes])
    places = {id(m): at for at, m in enumerate(word.morphemes)}
    # Equal morphemes may be one object, as in a reduplication.
    order = list(range(len(said)))
    if len(places) == len(said):
        order = [places[id(cell.source)] for cell in marking.cells(word, items.STYLE) if cell.source]
    parts = tuple(
        Morph(said[at], items.language(word.morphemes[at].extra, "gloss", language)) for at in order
    )
    glosses = {items.language(word.extra, "gloss", language): morphs.whole_gloss(word)}
    for code, gloss in items.in_languages(word.extra, GLOSS_IN):
        glosses[code] = glosses.get(code) or gloss
    given = tuple((code, nfc(gloss)) for code, gloss in glosses.items() if gloss)
    return Analysis(nfc(word.form), parts, given, (language, nfc(labels(word))))


class WordGlosses:
    """Chooses word glosses, in the order in which FLEx will meet the words."""

    def __init__(self, lexicon: Lexicon, known: Iterable[Analysis]) -> None:
        """``known`` are the analyses that FLEx has already."""
        self._lexicon = lexicon
        self._known: dict[tuple[str, str, str], object] = {}
        self._written: dict[tuple[str, str, str], object] = {}
        self.numbered: dict[str, None] = {}
        """The glosses of people's that have got a number."""
        for analysis in known:
            for code, gloss in analysis.glosses:
                self._known.setdefault((analysis.form.lower(), code, gloss), self._identity(analysis))

    def chosen(self, analysis: Analysis) -> Attributes:
        glosses = analysis.glosses or (analysis.composed,) * bool(analysis.morphs)
        return tuple((code, self._distinct(analysis, code, gloss)) for code, gloss in glosses)

    def _identity(self, analysis: Analysis) -> object:
        return [self._lexicon.match(morph).identity for morph in analysis.morphs]

    def _distinct(self, analysis: Analysis, language: str, gloss: str) -> str:
        """The gloss, with a number if another analysis of the word has it."""
        identity = self._identity(analysis)
        for number in count(1):
            text = f"{gloss} ({number})" if number > 1 else gloss
            key = analysis.form.lower(), language, text
            is_free = identity == self._known.get(key, identity) == self._written.get(key, identity)
            if is_free or not analysis.morphs:
                break
        self._written.setdefault(key, identity)
        if number > 1 and analysis.glosses:
            self.numbered[f"{analysis.form} ‘{text}’"] = None
        return text
