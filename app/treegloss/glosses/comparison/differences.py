"""How two glossings of a sentence differ, and how far they agree. Neither is taken to be right.

Unlike in ``scoring``, morphemes are paired within their word, so one disagreement shifts nothing.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from treegloss import tier_comparison
from treegloss.comparison import Comparison, Difference, LabelPair, Measure, change, columns, is_single, tally
from treegloss.glosses.notation import segmented, unescaped
from treegloss.glosses.sentence import LabelTier, Morpheme, Sentence, Word
from treegloss.glosses.spelling import core, nfc
from treegloss.glosses.tiers import cells
from treegloss.tiers.declaration import Tier
from treegloss.tiers.naming import TRANSLATION

MEASURES = {
    "f1": Measure("Labelled F1", "Morphemes that both have, with the same gloss, or tag if none is glossed."),
    "segmentation": Measure("Segmentation", "Of the words that both have, those divided alike."),
    "morphemes": Measure("Morpheme F1", "Morphemes with the same form in the same place."),
    "gloss": Measure("Glosses", "Of the morphemes that both have and either glossed, those glossed alike."),
    "pos": Measure("POS", "Of the morphemes that both have and either tagged, those tagged alike."),
    "word": Measure("Whole words", "Of the words that both have, those divided and labelled alike."),
    "tokens": Measure("Tokens", "F1 of the division into words."),
    "identical": Measure("Identical sentences", "The same words, morphemes, glosses and tags."),
}
LABEL_TIERS: dict[LabelTier, str] = {"gloss": "Gloss", "pos": "POS"}

UNALIGNED = "lines"
"""The place of the lines that do not match the words, and of the sentence's further tiers."""


def pieces(word: Word) -> tuple[Morpheme, ...]:
    """A word's morphemes. One that has none counts as one morpheme, unless it is punctuation."""
    if word.morphemes or word.punctuation:
        return word.morphemes
    return (Morpheme(core(word.form), unescaped(word.gloss), word.pos),)


def unaligned(sentence: Sentence) -> str:
    return " / ".join(nfc(f"{name}: {line}") for name, line in sentence.unaligned)


def place_of(tier: Tier) -> str:
    """Where a drawing has a tier of the sentence."""
    return (
        TRANSLATION
        if tier.name.partition("-")[0] == TRANSLATION
        else "notes"
        if tier.name == "note"
        else UNALIGNED
    )


def compare(first: Sentence, second: Sentence, tiers: Iterable[Tier] = ()) -> Comparison:
    found = Comparison(Counter(sentences=1, corrections=0), [], [])
    counts = found.counts
    sides = [[piece for word in sentence.words for piece in pieces(word)] for sentence in (first, second)]
    main: LabelTier = "gloss" if any(piece.gloss for side in sides for piece in side) else "pos"
    for measure in ("f1", "morphemes"):
        tally(counts, measure, 0, sum(map(len, sides)))
    forms = [[nfc(form) for form in sentence.forms] for sentence in (first, second)]
    shared = []
    for x, y in columns(*forms):
        old, new = forms[0][x.start : x.stop], forms[1][y.start : y.stop]
        tally(counts, "tokens", 2 * (old == new), len(x) + len(y))
        if old != new:
            text = change(*(" ".join(f"“{form}”" for form in side) for side in (old, new)))
            places = tuple(f"w{n}" for n in x), tuple(f"w{n}" for n in y)
            found.differences.append(Difference("tokens", *places, f"Words: {text}"))
        if is_single((x, y)):
            shared.append((x[0], y[0]))
            _compare_words(found, first.words[x[0]], second.words[y[0]], (f"w{x[0]}", f"w{y[0]}"), main)
        else:
            counts["corrections"] += sum(_values(piece) for n in y for piece in pieces(second.words[n]))
    tally(counts, "identical", not found.differences)
    if (before := unaligned(first)) != (after := unaligned(second)):
        text = f"Lines: {change(before and f'“{before}”', after and f'“{after}”')}"
        found.differences.append(Difference(UNALIGNED, (UNALIGNED,), (UNALIGNED,), text))
    counts["corrections"] += len(found.differences)
    declared = tier_comparison.Declared(tiers)
    for w, v in shared:
        _compare_tiers(found, declared, first.words[w], second.words[v], (f"w{w}", f"w{v}"))
    for tier, values, is_work in declared.of_sentences(map(cells, (first, second))):
        tier_comparison.add(found, tier, values, (place_of(tier),) * 2, is_work=is_work)
    return found


def _compare_tiers(
    found: Comparison, declared: tier_comparison.Declared, a: Word, b: Word, places: tuple[str, str]
) -> None:
    for tier, values in declared.of_parts("word", (a.extra, b.extra)) if a.extra or b.extra else ():
        tier_comparison.add(found, tier, values, places, f"the word “{b.form}”")
    old, new = pieces(a), pieces(b)
    for i, j in _paired(old, new) if any(piece.extra for piece in (*old, *new)) else ():
        for tier, values in declared.of_parts("morpheme", (old[i].extra, new[j].extra)):
            tier_comparison.add(found, tier, values, *_placed(a, b, places, i, j))


def _placed(a: Word, b: Word, places: tuple[str, str], i: int, j: int) -> tuple[tuple[str, str], str]:
    """The places of two morphemes in these words, and what a description calls them."""
    at = f"{places[0]}.{i}" if a.morphemes else places[0], f"{places[1]}.{j}" if b.morphemes else places[1]
    return at, f"“{b.morphemes[j].form}” in “{b.form}”" if len(b.morphemes) > 1 else f"“{b.form}”"


def _values(morpheme: Morpheme) -> int:
    return bool(morpheme.gloss) + bool(morpheme.pos)


def _paired(old: Sequence[Morpheme], new: Sequence[Morpheme]) -> Iterator[tuple[int, int]]:
    if len(old) == len(new) == 1:
        yield 0, 0
    else:
        for x, y in columns(*([nfc(m.form) for m in side] for side in (old, new))):
            if is_single((x, y)):
                yield x[0], y[0]


def _compare_words(found: Comparison, a: Word, b: Word, places: tuple[str, str], main: LabelTier) -> None:
    counts, differences = found.counts, found.differences
    already = len(differences)

    def differ(kind: str, title: str, before: str, after: str, at: tuple[str, str] = places) -> None:
        if before != after:
            differences.append(Difference(kind, at[:1], at[1:], f"{title}: {change(before, after)}"))

    def differ_in_notation(kind: str, title: str, before: str, after: str) -> None:
        """Note a difference, with escapes only where they are all of it."""
        printed = unescaped(before), unescaped(after)
        differ(kind, title, *(printed if printed[0] != printed[1] else (before, after)))

    old, new = pieces(a), pieces(b)
    differ_in_notation("segmentation", f"Morphemes of “{b.form}”", nfc(segmented(old)), nfc(segmented(new)))
    is_divided_alike = len(differences) == already
    counts["corrections"] += sum(map(_values, new))
    for i, j in _paired(old, new):
        m, n = old[i], new[j]
        at, name = _placed(a, b, places, i, j)
        counts["corrections"] -= _values(n)
        if nfc(m.form) == nfc(n.form):
            counts["morphemes.hit"] += 2
            counts["f1.hit"] += 2 * (nfc(getattr(m, main)) == nfc(getattr(n, main)))
        for tier, title in LABEL_TIERS.items():
            before, after = nfc(getattr(m, tier)), nfc(getattr(n, tier))
            if before or after:
                tally(counts, tier, before == after)
                found.labels.append(LabelPair(tier, before, after, at))
                differ(tier, f"{title} of {name}", before, after, at)
        differ("gloss", f"Mark before the gloss of {name}", m.gloss_boundary, n.gloss_boundary, at)
    for tier, title in LABEL_TIERS.items():
        before, after = (
            nfc(getattr(word, tier)) if word.morphemes or word.punctuation else "" for word in (a, b)
        )
        differ_in_notation(tier, f"{title} of the word “{b.form}”", before, after)
    if old or new:
        tally(counts, "segmentation", is_divided_alike)
        tally(counts, "word", len(differences) == already)
