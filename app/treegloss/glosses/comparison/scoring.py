"""Agreement of two analyses of a sentence, as the SIGMORPHON 2023 glossing task scores it.

Items are compared by their position on the line, in NFC. For morphemes the line is cut at spaces and hyphens,
so a wrong number of morphemes in one word also shifts those after it.
"""

import re
from collections import Counter
from collections.abc import Mapping

from treegloss.glosses.notation import items, parse, segmented
from treegloss.glosses.sentence import LabelTier, Sentence
from treegloss.glosses.spelling import is_punctuation, nfc

MEASURES = ("word", "morpheme", "pos", "segmentation")


def _line(sentence: Sentence, tier: LabelTier) -> str:
    return nfc(" ".join(items(sentence, tier)))


def is_scorable(gold: Sentence) -> bool:
    """Whether anybody has glossed or tagged a sentence."""
    labelled = any(m.gloss or m.pos for m in gold.morphemes()) or any(word.gloss for word in gold.words)
    return labelled or bool(gold.unaligned) or (bool(gold.words) and all(w.punctuation for w in gold.words))


def compare(gold: Sentence, found: Sentence) -> Counter[str]:
    """For each measure, the number of gold items and, under ``right_`` and its name, of those found."""
    glosses = _line(gold, "gloss"), _line(found, "gloss")
    lines = {
        "word": [line.split() for line in glosses],
        "morpheme": [re.split(r"\s+|-", line) for line in glosses],
    }
    if any(m.pos for m in gold.morphemes()):
        if not any(m.gloss for m in gold.morphemes()):  # It is tagged, and not glossed.
            lines.clear()
        lines["pos"] = [re.split(r"\s+|-", _line(sentence, "pos")) for sentence in (gold, found)]
    lines["segmentation"] = [[nfc(segmented(word.morphemes)) for word in s.words] for s in (gold, found)]
    counts = Counter(sentences=1, exact=int(glosses[0] == glosses[1]))
    for name, (wanted, given) in lines.items():
        counts[name] = len(wanted)
        counts[f"right_{name}"] = sum(a == b for a, b in zip(wanted, given, strict=False))
    return counts


def morpheme_error_rate(gold: Sentence, found: Sentence) -> float | None:
    """The edit distance between the lists of glosses, over the length of the gold one, and at most 1.

    Punctuation is left out. It is None where the gold sentence has no other glosses.
    """
    wanted, given = (
        [m.form for item in items(s) for m in parse(nfc(item)) if m.form and not is_punctuation(m.form)]
        for s in (gold, found)
    )
    row = list(range(len(given) + 1))
    for done, gloss in enumerate(wanted, 1):
        above, row = row, [done]
        for at, other in enumerate(given):
            row.append(min(above[at] + (gloss != other), above[at + 1] + 1, row[at] + 1))
    return min(1.0, row[-1] / len(wanted)) if wanted else None


def summarise(counts: Mapping[str, int]) -> dict[str, float | None]:
    """Percentages of summed counts; None where the gold sentences have nothing to compare."""
    return {"sentences": counts.get("sentences", 0)} | {
        name: round(100 * counts.get(f"right_{name}", 0) / counts[name], 2) if counts.get(name) else None
        for name in MEASURES
    }
