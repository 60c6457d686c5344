"""Checks of a sentence against the Leipzig Glossing Rules. A problem is shown; it never stops a save."""

import re
from collections.abc import Collection, Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from treegloss.glosses.notation import parse, unescaped, with_labels
from treegloss.glosses.scheme.labelling import whole
from treegloss.glosses.sentence import BOUNDARIES, INFIX, Morpheme, Sentence, Word
from treegloss.glosses.spelling import abbreviations, is_grammatical
from treegloss.wording import counted

STANDARD = {
    "A": "agent-like argument", "ABL": "ablative", "ABS": "absolutive", "ACC": "accusative",
    "ADJ": "adjective", "ADV": "adverb(ial)", "AGR": "agreement", "ALL": "allative", "ANTIP": "antipassive",
    "APPL": "applicative", "ART": "article", "AUX": "auxiliary", "BEN": "benefactive", "CAUS": "causative",
    "CLF": "classifier", "COM": "comitative", "COMP": "complementizer", "COMPL": "completive",
    "COND": "conditional", "COP": "copula", "CVB": "converb", "DAT": "dative", "DECL": "declarative",
    "DEF": "definite", "DEM": "demonstrative", "DET": "determiner", "DIST": "distal", "DISTR": "distributive",
    "DU": "dual", "DUR": "durative", "ERG": "ergative", "EXCL": "exclusive", "F": "feminine", "FOC": "focus",
    "FUT": "future", "GEN": "genitive", "IMP": "imperative", "INCL": "inclusive", "IND": "indicative",
    "INDF": "indefinite", "INF": "infinitive", "INS": "instrumental", "INTR": "intransitive",
    "IPFV": "imperfective", "IRR": "irrealis", "LOC": "locative", "M": "masculine", "N": "neuter",
    "NEG": "negation", "NMLZ": "nominalizer", "NOM": "nominative", "OBJ": "object", "OBL": "oblique",
    "P": "patient-like argument", "PASS": "passive", "PFV": "perfective", "PL": "plural",
    "POSS": "possessive", "PRED": "predicative", "PRF": "perfect", "PRS": "present", "PROG": "progressive",
    "PROH": "prohibitive", "PROX": "proximal", "PST": "past", "PTCP": "participle", "PURP": "purposive",
    "Q": "question marker", "QUOT": "quotative", "RECP": "reciprocal", "REFL": "reflexive", "REL": "relative",
    "RES": "resultative", "S": "single argument", "SBJ": "subject", "SBJV": "subjunctive", "SG": "singular",
    "TOP": "topic", "TR": "transitive", "VOC": "vocative",
}  # fmt: skip
"""The abbreviations that the Rules list, from which a project's own list can start."""

KINDS = {
    "empty": "A sentence has no text.",
    "text": "The text and its segmentation have different numbers of words.",
    "words": "A line has more or fewer items than the sentence has words.",
    "morphemes": "A gloss has more or fewer parts than its word has morphemes.",
    "boundary": "A gloss has another boundary mark than its morpheme.",
    "blank": "A word has an empty morpheme.",
    "abbreviation": "A gloss has an abbreviation that is not in the list.",
}
_LINES = {"gloss": "gloss", "pos": "POS"}
_FLEX_TYPE = re.compile(r'\[\{[^}]*?"type":"([^"]+)"')


class Problem(NamedTuple):
    kind: str
    message: str
    word: int | None = None
    morpheme: int | None = None


def unknown_abbreviations(gloss: str, known: Collection[str]) -> list[str]:
    """A gloss's unknown labels. A person or ``N`` (non-) may precede one, and ``I`` is the pronoun.

    >>> unknown_abbreviations("3SG.NPST.EVID", STANDARD)
    ['EVID']
    """
    unknown = []
    for label in abbreviations(gloss):
        bare = re.sub(r"^[0-4]+", "", label)
        if label != "I" and not any(form in known for form in (label, bare, bare.removeprefix("N"))):
            unknown.append(label)
    return unknown


def _misfit(word: Word, at: int) -> Problem:
    gloss, parts = unescaped(word.gloss), len(parse(word.gloss))
    if parts == len(word.morphemes):
        return Problem("boundary", f"The infixes of “{gloss}” do not match “{word.form}”.", at)
    own = f"has {counted(len(word.morphemes), 'morpheme')}" if word.morphemes else "is not segmented"
    return Problem("morphemes", f"“{gloss}” has {counted(parts, 'part')}, but “{word.form}” {own}.", at)


def _in_word(word: Word, at: int, known: Collection[str] | None) -> Iterator[Problem]:
    if word.is_undivided("gloss") and not word.punctuation and with_labels(whole(word), word.gloss).gloss:
        yield _misfit(word, at)
    for position, m in enumerate(word.morphemes):
        if m.gloss_boundary in BOUNDARIES and m.gloss_boundary != m.boundary:
            message = f"“{m.form}” is joined by {m.boundary}, but its gloss by {m.gloss_boundary}."
            yield Problem("boundary", message, at, position)
        if not m.form:
            yield Problem("blank", "This morpheme is empty. Write ∅ for a zero morpheme.", at, position)
        for label in unknown_abbreviations(m.gloss, known) if known is not None else ():
            yield Problem("abbreviation", f"{label} is not in the list of abbreviations.", at, position)


def problems(sentence: Sentence, known: Collection[str] | None = None) -> list[Problem]:
    """A sentence's problems, in reading order. Abbreviations are checked only against ``known`` ones."""
    found = [] if sentence.words else [Problem("empty", "The sentence has no text.")]
    words = counted(len(sentence.words), "word")
    if sentence.text:
        in_text, own = (sum(not Word.plain(form).punctuation for form in forms)
                        for forms in (sentence.text.split(), sentence.forms))  # fmt: skip
        if in_text != own:
            message = f"The text has {counted(in_text, 'word')}, but its segmentation has {own}."
            found.append(Problem("text", message))
    for tier, line in sentence.unaligned:
        message = f"The {_LINES[tier]} line has {counted(len(line.split()), 'item')} for {words}: {line}"
        found.append(Problem("words", message))
    for at, word in enumerate(sentence.words):
        found += _in_word(word, at, known)
    return found


def _is_bound(m: Morpheme) -> bool:
    """Whether its file had it as an affix or a clitic: by its type in FLEx, or by a mark at its edge."""
    kept = dict(m.extra)
    if typed := _FLEX_TYPE.match(kept.get("_flextext", "")):
        return typed[1].endswith(("fix", "clitic"))
    return any(kept.get("_marks", "").split("|")[1:3])


@lru_cache(maxsize=2**16)
def is_word(gloss: str) -> bool:
    """Whether a gloss begins with a word, and not with a label, which may be in lower case.

    >>> [is_word(gloss) for gloss in ("go.PST", "a.lot", "neg.cvb", "3SG", "")]
    [True, True, False, False, False]
    """
    first, *rest = re.split(r"\W", gloss)
    is_label = first.upper() in STANDARD and (len(first) > 1 or set(map(str.upper, rest)) <= STANDARD.keys())
    return bool(gloss) and not (is_grammatical(gloss) or is_grammatical(first) or is_label)


def stems(morphemes: Sequence[Morpheme]) -> list[int]:
    """The places of those that may be the stem: as their file says, and then by having a lexical gloss."""

    def weight(m: Morpheme) -> tuple[bool, ...]:
        return (
            m.boundary != INFIX,
            not _is_bound(m),
            is_word(m.gloss),
            not m.gloss,
            not is_grammatical(m.gloss),
        )

    weights = [*map(weight, morphemes)]
    best = max(weights, default=())
    return [n for n, one in enumerate(weights) if one == best]


def stem(morphemes: Sequence[Morpheme]) -> int:
    """The place of the longest that may be the stem."""
    return max(stems(morphemes), key=lambda n: len(morphemes[n].form))
