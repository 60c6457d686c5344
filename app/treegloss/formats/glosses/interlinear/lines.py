"""A sentence as lines with one item a word, in Leipzig notation, and the line that names its guesses."""

import re
from collections.abc import Callable, Iterator, Sequence

from treegloss.formats.base import MAX_SENTENCE_TOKENS, Malformed, excerpt, unspaced
from treegloss.glosses.notation import MISSING, items, parse, segmented, surface, with_labels
from treegloss.glosses.sentence import LABEL_TIERS, LabelTier, Morpheme, Sentence, Word
from treegloss.glosses.spelling import core, is_punctuation

ROWS = ("words", "morphemes", "gloss", "pos")
Row = str | Sequence[str]
"""A line, or its items."""

_LETTERS = dict(zip(LABEL_TIERS, "gp", strict=True))
_GUESSES = re.compile(r"([mgp])(?::(\d{1,5}(?:\.\d{1,3})?(?:,\d{1,5}(?:\.\d{1,3})?)*))?")


def _items(row: Row, count: int) -> list[str]:
    """The items of a line. Affixes may stand apart from their stems (``ev -ler``), as in Toolbox."""
    if not isinstance(row, str):
        return [item or MISSING for item in row]
    split = row.split(maxsplit=10 * MAX_SENTENCE_TOKENS)
    if len(split) > count:
        closed = re.sub(r"(?<=\S)\s++(?=[-=~][^\s=~-])|(?<=[^\s=~-][-=~])\s++", "", row).split()
        if len(closed) == count:
            return closed
    return split


def cut_word(form: str, cut: str | None, gloss: str | None) -> Word:
    """A word with its morphemes. With no segmentation but a gloss, its form may be segmented itself."""
    if is_punctuation(form) and cut in (None, form, MISSING) and gloss in (None, form, MISSING):
        return Word(form, punctuation=True)
    if cut is None and gloss is not None and gloss != MISSING:
        options = core(form), segmented([Morpheme(core(form))])
        cut = next((option for option in options if len(parse(option)) == len(parse(gloss))), None)
    if cut is None or cut == MISSING:
        return Word(form)
    morphemes = parse(cut)
    return Word(form, morphemes if any(m.form for m in morphemes) else (Morpheme(cut),))


def with_line(sentence: Sentence, tier: LabelTier, row: Row) -> Sentence:
    """Spread a gloss or POS line over the words or, if the numbers differ, keep it whole."""
    found = _items(row, len(sentence.words))
    if not found:
        return sentence
    if len(found) != len(sentence.words):
        line = " ".join(row.split() if isinstance(row, str) else found)
        return sentence._replace(unaligned=(*sentence.unaligned, (tier, line)))
    words = (with_labels(word, item, tier) for word, item in zip(sentence.words, found, strict=True))
    return sentence._replace(words=tuple(words))


def _spelled(cuts: Sequence[str]) -> list[str]:
    return [surface(parse(cut)).strip() or cut for cut in cuts]


def aligned(text: str = "", words: Row = "", morphemes: Row = "", gloss: Row = "", pos: Row = "") -> Sentence:
    """A sentence from its lines. Words that are not given are the text's, unless the morphemes differ."""
    forms = _items(words, 2**31) or text.split(maxsplit=MAX_SENTENCE_TOKENS)
    cuts = _items(morphemes, len(forms))
    if cuts and len(cuts) != len(forms):
        text, forms = text or " ".join(forms), _spelled(cuts)
    glosses = _items(gloss, len(forms))
    found = tuple(
        cut_word(form, cuts[n] if cuts else None, glosses[n] if len(glosses) == len(forms) else None)
        for n, form in enumerate(forms)
    )
    return with_line(with_line(with_text(Sentence(found), text), "gloss", gloss), "pos", pos)


def with_text(sentence: Sentence, text: str) -> Sentence:
    """The sentence with a text line, which is kept only if it says more than the words do."""
    return sentence if text.split() in ([], sentence.line.split()) else sentence._replace(text=text)


def rows(sentence: Sentence, item: Callable[[str], str] = unspaced) -> tuple[str, dict[str, list[str]]]:
    """The inverse of ``aligned``: the text, and the lines. One that has nothing to say is empty."""
    # A mark that has a gloss is read as a word, and would take its echoes for a morpheme and a tag.
    marks = (w.punctuation and is_punctuation(w.form) and w.gloss in ("", w.form) for w in sentence.words)
    blank = [form if is_mark else MISSING for form, is_mark in zip(sentence.forms, marks, strict=True)]
    found = {"morphemes": [segmented(w.morphemes) or no for w, no in zip(sentence.words, blank, strict=True)]}
    for tier in LABEL_TIERS:
        found[tier] = row = items(sentence, tier)
        if len(row) == len(blank):
            for n, word in enumerate(sentence.words):
                if word.punctuation and not getattr(word, tier):
                    row[n] = blank[n]
    needed = {name for name, row in found.items() if row != blank}
    # A gloss with no segmentation above it may be taken to confirm one.
    if any(word.gloss and cut_word(word.form, None, item(word.gloss)).morphemes for word in sentence.words):
        needed.add("morphemes")
    found = {name: list(map(item, row)) if name in needed else [] for name, row in found.items()}
    forms, cuts = list(map(item, sentence.forms)), found["morphemes"]
    text = sentence.text or " ".join(forms)
    implied = text.split() if len(cuts) in (0, len(text.split())) else _spelled(cuts)
    return text, {"words": forms if forms != implied else [], **found}


def needs_morphemes(text: str, lines: dict[str, list[str]]) -> bool:
    """Whether the segmentation says more than the text and the glosses do."""
    return bool(lines["morphemes"]) and aligned(text, **lines) != aligned(text, **lines | {"morphemes": []})


def with_guesses(sentence: Sentence, line: str, place: int) -> Sentence:
    places: dict[str, set[str]] = {letter: set() for letter in "mgp"}
    for part in line.split():
        if not (match := _GUESSES.fullmatch(part)):
            raise Malformed(
                place, f"{excerpt(part)} does not name guesses. Write m, g or p, or places as in g:2,3.1."
            )
        places[match[1]] |= set(match[2].split(",")) if match[2] else {""}
    words = []
    for n, word in enumerate(sentence.words, 1):
        morphemes = []
        for k, m in enumerate(word.morphemes, 1):
            for tier, letter in _LETTERS.items():
                if not places[letter].isdisjoint(("", str(n), f"{n}.{k}")):
                    m = m.labelled(tier, getattr(m, tier), True)
            morphemes.append(m)
        guessed = word.guessed or (bool(morphemes) and not places["m"].isdisjoint(("", str(n))))
        words.append(word._replace(morphemes=tuple(morphemes), guessed=guessed))
    return sentence._replace(words=tuple(words))


def _guesses(sentence: Sentence) -> Iterator[str]:
    words = list(enumerate(sentence.words, 1))
    flags = {"m": {str(n): word.guessed for n, word in words if word.morphemes}}
    for tier, letter in _LETTERS.items():
        cells = ((f"{n}.{k}", m) for n, word in words for k, m in enumerate(word.morphemes, 1))
        flags[letter] = {place: not m.known(tier) for place, m in cells if getattr(m, tier)}
    for letter, guessed in flags.items():
        if places := [place for place, flag in guessed.items() if flag]:
            yield letter if len(places) == len(guessed) else f"{letter}:{','.join(places)}"


def guesses(sentence: Sentence) -> str:
    """The inverse of ``with_guesses``."""
    return " ".join(_guesses(sentence)) if sentence.has_guesses else ""
