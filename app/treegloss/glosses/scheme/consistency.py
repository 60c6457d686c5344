"""Likely slips in a lexicon. Each sets a rare analysis beside a usual one that it may have been meant for."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from difflib import SequenceMatcher
from functools import lru_cache
from itertools import chain
from typing import NamedTuple

from treegloss.glosses.editing.reanalysis import Change
from treegloss.glosses.notation import MISSING, labels, parse, segmented, survivors
from treegloss.glosses.sentence import LabelTier, Morpheme, Word
from treegloss.glosses.spelling import folded, is_grammatical, nfc, uncapitalised
from treegloss.numerics.tallies import ranked

RARE, RATIO = 2, 10
"""The most uses of a rare analysis, and how many times more the usual one has."""
ALIKE = 0.85

KINDS = {
    "gloss-spelling": "Glosses spelled alike",
    "segmentation": "Words analysed in two ways",
    "form-spelling": "Morphemes spelled alike",
    "rare-gloss": "Rare glosses",
    "rare-tag": "Rare tags",
}

_Counts = Mapping[str, int]
Counted = tuple[str, str, str, int]
"""A morpheme's form, gloss and tag, and its uses."""


class Analysis(NamedTuple):
    """How a word is segmented, in notation, and the gloss and tag of each morpheme."""

    cut: str
    glosses: tuple[str, ...]
    tags: tuple[str, ...]

    @classmethod
    def from_word(cls, word: Word) -> "Analysis":
        """In NFC, unless that would fuse a boundary mark with an accent after it."""
        cut, morphemes = segmented(word.morphemes), word.morphemes
        if nfc(cut) != cut and len(parse(nfc(cut))) == len(morphemes):
            cut = nfc(cut)
        return cls(cut, tuple(nfc(m.gloss) for m in morphemes), tuple(nfc(m.pos) for m in morphemes))

    @property
    def morphemes(self) -> list[Morpheme]:
        rows = zip(parse(self.cut), self.glosses, self.tags, strict=True)
        return [m._replace(gloss=gloss, pos=tag) for m, gloss, tag in rows]


class Suspicion(NamedTuple):
    kind: str
    subject: str
    """The morpheme, gloss or word that has both analyses."""
    rare: str
    rare_count: int
    usual: str
    usual_count: int
    change: Change
    """What would make them one. For homophones it only finds the rare one."""
    rare_gloss: str = ""
    usual_gloss: str = ""
    """The glosses of the two segmentations of a word."""
    rank: int = 0
    """The place of this gloss among those of one rare segmentation, from the commonest on."""

    @property
    def key(self) -> str:
        return "\t".join(
            (self.kind, self.subject, self.rare, self.usual, *[self.rare_gloss] * bool(self.rank))
        )


def _written(form: str) -> str:
    return segmented([Morpheme(form)])


def _is_rare(count: int, usual: int) -> bool:
    return count <= RARE and usual >= RATIO * count


def _are_alike(one: str, other: str) -> bool:
    """Whether two glosses may be spellings of one. One letter tells grammatical labels apart."""
    parts = [sorted(re.findall(r"[^\W_]+", folded(gloss))) for gloss in (one, other)]
    if parts[0] and (parts[0] == parts[1] or "".join(parts[0]) == "".join(parts[1])):
        return True
    if is_grammatical(one) or is_grammatical(other) or max(len(one), len(other)) > 100:
        return False
    matcher = SequenceMatcher(None, folded(one), folded(other))
    return matcher.quick_ratio() >= ALIKE and matcher.ratio() >= ALIKE


def _parts(glosses: Iterable[str]) -> set[str]:
    return {part for gloss in glosses for part in re.findall(r"[^\W_]+", gloss)}


def _are_related(one: Iterable[str], other: Iterable[str]) -> bool:
    """Whether the glosses share a word or, if neither has any, a label. Otherwise they may be homophones'."""
    sides = [_parts(one), _parts(other)]
    words = [side - _grammatical(side) for side in sides]
    a, b = words if any(words) else sides
    return not all(sides) or any(_are_alike(x, y) for x in a for y in b)


def _grammatical(glosses: Iterable[str]) -> set[str]:
    return set(filter(is_grammatical, _parts(glosses)))


def _glosses(form: str, counts: _Counts) -> Iterator[Suspicion]:
    by_count = ranked(counts)
    for at, (gloss, count) in enumerate(by_count[1:], 1):
        alike = next((pair for pair in by_count[: min(at, 20)] if _are_alike(gloss, pair[0])), None)
        if alike or _is_rare(count, by_count[0][1]):
            usual = alike or by_count[0]
            is_mendable = bool(alike) or _are_related([gloss], [usual[0]])
            change = Change(_written(form), gloss, new_gloss=usual[0] * is_mendable)
            yield Suspicion("gloss-spelling" if alike else "rare-gloss", form, gloss, count, *usual, change)


def _tags(form: str, gloss: str, counts: _Counts) -> Iterator[Suspicion]:
    usual, *others = ranked(counts)
    for tag, count in others:
        if _is_rare(count, usual[1]):
            change = Change(_written(form), gloss, tag, new_pos=usual[0])
            yield Suspicion("rare-tag", f"{form} ‘{gloss}’" if gloss else form, tag, count, *usual, change)


def _forms(gloss: str, counts: _Counts) -> Iterator[Suspicion]:
    usual, *others = ranked(counts)
    for form, count in others:
        if uncapitalised(form) != uncapitalised(usual[0]):
            change = Change(_written(form), gloss, new_form=_written(usual[0]))
            yield Suspicion("form-spelling", gloss, form, count, *usual, change)


def _field(morphemes: Sequence[Morpheme], tier: LabelTier) -> str:
    """The morphemes' labels, as a change takes them."""
    if len(morphemes) == 1:
        return getattr(morphemes[0], tier) or MISSING
    return labels(Word("word", tuple(morphemes)), tier)


def _merging(word: str, rare: Analysis, usual: Analysis) -> Change:
    """The change to the usual analysis. A morpheme that both have keeps the labels which that lacks."""
    old = rare.morphemes
    change = Change(rare.cut, _field(old, "gloss"), word=word, entire="yes")
    is_inflected_alike = _grammatical(rare.glosses) == _grammatical(usual.glosses) != set()
    if not (is_inflected_alike or _are_related(rare.glosses, usual.glosses)):
        return change
    new = usual.morphemes
    for at, source in survivors(old, new).items():
        new[at] = new[at]._replace(
            gloss=new[at].gloss or old[source].gloss, pos=new[at].pos or old[source].pos
        )
    return change._replace(new_form=usual.cut, new_gloss=_field(new, "gloss"), new_pos=_field(new, "pos"))


def _segmentations(word: str, counts: Mapping[Analysis, int]) -> Iterator[Suspicion]:
    """Each analysis with a rarer cut, beside the one with the usual cut that is most like it.

    Where only the spelling of a morpheme differs, the cuts are the same.
    """
    cuts: dict[str, Counter[Analysis]] = defaultdict(Counter)
    for analysis, count in counts.items():
        if all(m.form for m in parse(analysis.cut)):
            cuts[analysis.cut][analysis] = count
    by_count = [cut for cut, _ in ranked({cut: found.total() for cut, found in cuts.items()})]
    for cut in (cut for cut in by_count[1:] if folded(cut) != folded(by_count[0])):
        by_glosses = Counter[Analysis]()
        for analysis, count in ranked(cuts[cut]):
            by_glosses[next((a for a in by_glosses if a.glosses == analysis.glosses), analysis)] += count
        for rank, (rare, count) in enumerate(ranked(by_glosses)):
            usual, usual_count = _most_like(rare, cuts[by_count[0]])
            rare_gloss, usual_gloss = (labels(Word(word, tuple(one.morphemes))) for one in (rare, usual))
            sides = cut, count, usual.cut, usual_count
            yield Suspicion(
                "segmentation", word, *sides, _merging(word, rare, usual), rare_gloss, usual_gloss, rank
            )


def _most_like(rare: Analysis, counts: Mapping[Analysis, int]) -> tuple[Analysis, int]:
    return max(ranked(counts), key=lambda pair: len(_parts(pair[0].glosses) & _parts(rare.glosses)))


@lru_cache(maxsize=2**14)
def _of_word(word: str, counts: tuple[tuple[Analysis, int], ...]) -> list[Suspicion]:
    return [*_segmentations(word, dict(counts))]


@lru_cache(maxsize=2**14)
def _of_likes(rows: tuple[Counted, ...]) -> list[Suspicion]:
    """Those among morphemes whose forms differ at most in case, accents and apostrophes."""
    glosses: dict[str, Counter[str]] = defaultdict(Counter)
    tags: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)
    forms: dict[str, Counter[str]] = defaultdict(Counter)
    for form, gloss, tag, count in rows:
        if gloss:
            glosses[form][gloss] += count
            forms[gloss][form] += count
        if tag:
            tags[form, gloss][tag] += count
    return [
        *(one for form, counts in glosses.items() if len(counts) > 1 for one in _glosses(form, counts)),
        *(one for pair, counts in tags.items() if len(counts) > 1 for one in _tags(*pair, counts)),
        *(one for gloss, counts in forms.items() if len(counts) > 1 for one in _forms(gloss, counts)),
    ]


def suspicions(morphemes: Iterable[Counted], words: Mapping[str, Mapping[Analysis, int]]) -> list[Suspicion]:
    """The likely slips, the most lopsided first. ``words`` has each word's analyses, with their counts.

    Those of each form and word are cached, since a saved sentence changes the counts of only a few.
    """
    likes = defaultdict(list)
    for row in morphemes:
        if row[0] and row[3]:
            likes[folded(row[0])].append(row)
    found = chain(
        *(_of_likes(tuple(rows)) for rows in likes.values() if len(rows) > 1),
        *(_of_word(word, tuple(counts.items())) for word, counts in words.items() if len(counts) > 1),
    )
    return sorted(found, key=lambda one: (one.rare_count / one.usual_count, one.key))
