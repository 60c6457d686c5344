"""Likely slips in a lexicon. Each sets a rare analysis beside a usual one that it may have been meant for."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from difflib import SequenceMatcher
from typing import NamedTuple

from treegloss.glosses.notation import parse, segmented
from treegloss.glosses.reanalysis import Change
from treegloss.glosses.sentence import Entry, Morpheme
from treegloss.glosses.spelling import folded, is_grammatical, uncapitalised

RARE, RATIO = 2, 10
"""An analysis is rare if it has at most so many uses, and another has so many times more."""
ALIKE = 0.85

KINDS = {
    "gloss-spelling": "Glosses spelled alike",
    "segmentation": "Words analysed in two ways",
    "form-spelling": "Morphemes spelled alike",
    "rare-gloss": "Rare glosses",
    "rare-tag": "Rare tags",
}

_Counts = Mapping[str, int]


class Suspicion(NamedTuple):
    kind: str
    subject: str
    """The morpheme, gloss or word that has both analyses."""
    rare: str
    rare_count: int
    usual: str
    usual_count: int
    change: Change
    """What would make them one."""

    @property
    def key(self) -> str:
        return "\t".join((self.kind, self.subject, self.rare, self.usual))


def _ranked(counts: _Counts) -> list[tuple[str, int]]:
    return sorted(counts.items(), key=lambda pair: (-pair[1], pair[0]))


def _written(form: str) -> str:
    return segmented([Morpheme(form)])


def _is_rare(count: int, usual: int) -> bool:
    return count <= RARE and usual >= RATIO * count


def _are_alike(one: str, other: str) -> bool:
    """One letter tells grammatical labels apart, so only a lexical gloss can be a misspelling."""
    parts = [sorted(re.findall(r"[^\W_]+", folded(gloss))) for gloss in (one, other)]
    if parts[0] and (parts[0] == parts[1] or "".join(parts[0]) == "".join(parts[1])):
        return True
    if is_grammatical(one) or is_grammatical(other) or max(len(one), len(other)) > 100:
        return False
    matcher = SequenceMatcher(None, folded(one), folded(other))
    return matcher.quick_ratio() >= ALIKE and matcher.ratio() >= ALIKE


def _glosses(form: str, counts: _Counts) -> Iterator[Suspicion]:
    ranked = _ranked(counts)
    for at, (gloss, count) in enumerate(ranked[1:], 1):
        alike = next((pair for pair in ranked[: min(at, 20)] if _are_alike(gloss, pair[0])), None)
        if alike or _is_rare(count, ranked[0][1]):
            usual = alike or ranked[0]
            change = Change(_written(form), gloss, new_gloss=usual[0])
            yield Suspicion("gloss-spelling" if alike else "rare-gloss", form, gloss, count, *usual, change)


def _tags(form: str, gloss: str, counts: _Counts) -> Iterator[Suspicion]:
    usual, *others = _ranked(counts)
    for tag, count in others:
        if _is_rare(count, usual[1]):
            change = Change(_written(form), gloss, tag, new_pos=usual[0])
            yield Suspicion("rare-tag", f"{form} ‘{gloss}’" if gloss else form, tag, count, *usual, change)


def _forms(gloss: str, counts: _Counts) -> Iterator[Suspicion]:
    usual, *others = _ranked(counts)
    for form, count in others:
        if uncapitalised(form) != uncapitalised(usual[0]):
            change = Change(_written(form), gloss, new_form=_written(usual[0]))
            yield Suspicion("form-spelling", gloss, form, count, *usual, change)


def _segmentations(word: str, counts: _Counts) -> Iterator[Suspicion]:
    """Where only the spelling of a morpheme differs, the cuts are the same."""
    usual, *others = _ranked(counts)
    for cut, count in others:
        if folded(cut) != folded(usual[0]) and all(m.form for m in (*parse(cut), *parse(usual[0]))):
            yield Suspicion(
                "segmentation",
                word,
                cut,
                count,
                *usual,
                Change(cut, word=word, entire="yes", new_form=usual[0]),
            )


def suspicions(entries: Iterable[Entry], words: Mapping[str, _Counts]) -> list[Suspicion]:
    """The most lopsided first. ``words`` has each word's segmentations, with their counts."""
    glosses: dict[str, Counter[str]] = defaultdict(Counter)
    tags: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)
    forms: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)
    for form, gloss, tag, count, _ in entries:
        if count and gloss:
            glosses[form][gloss] += count
            forms[gloss, re.sub(r"[’ʼ‘`]", "'", folded(form))][form] += count
        if count and tag:
            tags[form, gloss][tag] += count
    found = [
        *(one for form, counts in glosses.items() if len(counts) > 1 for one in _glosses(form, counts)),
        *(one for pair, counts in tags.items() if len(counts) > 1 for one in _tags(*pair, counts)),
        *(one for (gloss, _), counts in forms.items() if len(counts) > 1 for one in _forms(gloss, counts)),
        *(one for word, counts in words.items() if len(counts) > 1 for one in _segmentations(word, counts)),
    ]
    return sorted(found, key=lambda one: (one.rare_count / one.usual_count, one.key))
