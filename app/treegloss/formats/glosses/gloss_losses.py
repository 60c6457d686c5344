"""What a format loses of a glossed sentence, found by comparing it with the one read back from the file."""

from collections import Counter
from collections.abc import Iterable, Iterator

from treegloss.formats.glosses.interlinear.fields import shown
from treegloss.formats.glosses.interlinear.morphs import further, whole_gloss
from treegloss.formats.trees.losses import changed
from treegloss.glosses.notation import labels, segmented
from treegloss.glosses.sentence import Sentence, Word, seconds

_BOOKKEEPING = {
    "_flextext": "FLEx's ids, paragraphs, morpheme types and writing systems are left out",
    "_eaf": "ELAN's annotation ids, and the times of anything but the sentence, are left out",
}


def _views(word: Word) -> dict[str, str]:
    morphemes = word.morphemes
    views = {"Words": word.form, "Segmentations": segmented(morphemes)}
    views["Glosses"] = labels(word) if any(m.gloss for m in morphemes) else word.gloss
    views["POS tags"] = labels(word, "pos") if any(m.pos for m in morphemes) else word.pos
    return views


def _missing(
    what: str, old: Iterable[tuple[str, str]], new: Iterable[tuple[str, str]]
) -> Iterator[tuple[str, str]]:
    """The losses among named values: those that do not come back. Each name is told once."""
    had, has = Counter(pair for pair in old if pair[1]), Counter(new)
    for name, value in had - has:
        gained = list(has - had)
        if other := next((text for key, text in gained if key == name), ""):
            yield changed(what, value[:60], other[:60])
        elif renamed := next((key for key, text in gained if text == value), ""):
            yield f"{what} are renamed", f"“{name}” becomes “{renamed}”"
        else:
            yield f"{what}{f' “{name}”' if name else ''} are left out", ""


def _in_word(old: Word, new: Word) -> Iterator[tuple[str, str]]:
    before, after = _views(old), _views(new)
    if not before["Glosses"] and after["Glosses"] == whole_gloss(old):
        after["Glosses"] = ""  # It has only moved there from the word's attributes.
    yield from (changed(what, a, after[what]) for what, a in before.items() if a != after[what])
    if old.punctuation != new.punctuation:
        yield "What is punctuation is decided anew", f"“{old.form}”"
    if whole_gloss(old) not in ("", before["Glosses"], whole_gloss(new)):
        yield "Glosses of whole words are left out", ""
    if old.pos not in ("", before["POS tags"], new.pos):
        yield "Tags of whole words are left out", ""
    yield from _missing("Attributes of words", further(old), further(new))
    parts = ([pair for m in word.morphemes for pair in shown(m.extra)] for word in (old, new))
    yield from _missing("Attributes of morphemes", *parts)


def _about(sentence: Sentence) -> Iterator[tuple[str, str]]:
    """A sentence's tiers and metadata, which can stand for each other, with times in one spelling."""
    for name, value in shown((*sentence.tiers, *sentence.meta)):
        time = seconds(value) if name in ("start", "end", "media_offset") else None
        yield name, value if time is None else f"{time:.3f}"


def _plain(word: Word) -> bool:
    return not (word.extra or any(m.extra for m in word.morphemes))


def gloss_differences(sentence: Sentence, back: Sentence, number: int) -> Iterator[tuple[str, str]]:
    """Each thing that ``back`` lacks or has otherwise, with an example. It may gain ids and attributes."""
    if sentence == back:
        return
    if len(sentence.words) != len(back.words):
        yield "Words that look like the format's own marks are misread", ""
        return
    for old, new in zip(sentence.words, back.words, strict=True):
        if old != new and not (_plain(old) and _is_same(old, new)):
            yield from _in_word(old, new)
    if sentence.text and sentence.text.split() != back.line.split():
        yield changed("Text lines", sentence.text, back.line)
    if sentence.id not in ("", str(number), back.id):
        yield changed("Sentence ids", sentence.id, back.id)
    named = {
        text: language
        for language, text in back.translations
        if (language, text) not in sentence.translations
    }
    translations = ((language or named.get(text, ""), text) for language, text in sentence.translations)
    yield from _missing("Translations", translations, back.translations)
    yield from _missing("Notes", *((("", note) for note in version.notes) for version in (sentence, back)))
    lines = ([("", " ".join(line.split())) for _, line in version.unaligned] for version in (sentence, back))
    yield from _missing("Unaligned lines", *lines)
    yield from _missing("Tiers or metadata", _about(sentence), _about(back))
    for name in dict(sentence.meta).keys() & _BOOKKEEPING.keys() - dict(back.meta).keys():
        yield _BOOKKEEPING[name], ""


def _is_same(old: Word, new: Word) -> bool:
    """Whether two words are the same but for their attributes."""
    return (old[0], old[2:6]) == (new[0], new[2:6]) and [m[:8] for m in old.morphemes] == [
        m[:8] for m in new.morphemes
    ]
