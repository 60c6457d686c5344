"""What a format loses of a glossed sentence, found by comparing it with the one read back from the file."""

from collections.abc import Iterator

from treegloss.formats.losses import changed
from treegloss.glosses.notation import labels, segmented
from treegloss.glosses.sentence import Sentence, Word

_WHOLE = {"translations": "Translations", "notes": "Notes", "unaligned": "Unaligned lines"}
_WHOLE |= {"tiers": "Further tiers", "meta": "Metadata"}


def _views(word: Word) -> dict[str, str]:
    morphemes = word.morphemes
    views = {"Words": word.form, "Segmentations": segmented(morphemes)}
    views["Glosses"] = labels(word) if any(m.gloss for m in morphemes) else word.gloss
    views["POS tags"] = labels(word, "pos") if any(m.pos for m in morphemes) else word.pos
    return views


def _in_word(old: Word, new: Word) -> Iterator[tuple[str, str]]:
    found = [
        changed(what, a, b)
        for (what, a), b in zip(_views(old).items(), _views(new).values(), strict=True)
        if a and a != b
    ]
    if old.extra != new.extra or any(m.extra for m in old.morphemes):
        found.append(("Further attributes are left out", ""))
    if (old.gloss and any(m.gloss for m in old.morphemes)) or (old.pos and any(m.pos for m in old.morphemes)):
        found.append(("Glosses and tags of whole words are left out", ""))
    yield from found


def gloss_differences(sentence: Sentence, back: Sentence, number: int) -> Iterator[tuple[str, str]]:
    """Each thing that ``back`` lacks or has otherwise, with an example. What it gains is no loss."""
    if sentence == back:
        return
    if len(sentence.words) != len(back.words):
        yield "Words that look like the format's own marks are misread", ""
        return
    for old, new in zip(sentence.words, back.words, strict=True):
        if old != new:
            yield from _in_word(old, new)
    if sentence.text and sentence.text.split() != back.line.split():
        yield changed("Text lines", sentence.text, back.line)
    if sentence.id not in ("", str(number), back.id):
        yield changed("Sentence ids", sentence.id, back.id)
    for field, what in _WHOLE.items():
        if set(getattr(sentence, field)) - set(getattr(back, field)):
            yield f"{what} are {'changed' if getattr(back, field) else 'left out'}", ""
