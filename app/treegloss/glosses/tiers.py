"""Where a glossed sentence holds its tiers: in its translations, notes, further lines and metadata,
and in the further attributes of its words and morphemes.
"""

from collections.abc import Iterator, Mapping, Sequence

from treegloss.glosses.notation import labels
from treegloss.glosses.sentence import Attributes, Morpheme, Sentence, Word
from treegloss.tiers.cells import (
    Basis,
    Cell,
    Tiered,
    cells_in,
    has_notes,
    values_in,
    with_values,
    without_notes,
)
from treegloss.tiers.declaration import Holder, Tier
from treegloss.tiers.naming import TRANSLATION, translation_name


def _parts(sentence: Sentence) -> Iterator[tuple[Holder, str, Word | Morpheme]]:
    for number, word in enumerate(sentence.words):
        yield "word", f"w{number}", word
        for at, morpheme in enumerate(word.morphemes):
            yield "morpheme", f"w{number}.{at}", morpheme


def _lines(sentence: Sentence) -> Attributes:
    translations = ((translation_name(language), text) for language, text in sentence.translations)
    return (*translations, *(("note", note) for note in sentence.notes), *sentence.tiers)


def cells(sentence: Sentence) -> Iterator[Cell]:
    yield from cells_in(_lines(sentence), "sentence", "")
    yield from cells_in(sentence.meta, "sentence", "", is_metadata=True)
    for holder, ref, part in _parts(sentence):
        if part.extra:
            yield from cells_in(part.extra, holder, ref)


def refs(sentence: Sentence, holder: Holder) -> list[str]:
    return [""] if holder == "sentence" else [ref for kind, ref, _ in _parts(sentence) if kind == holder]


def bases(sentence: Sentence, holder: Holder) -> list[Basis]:
    if holder == "sentence":
        glosses = [_gloss(word) for word in sentence.words if not word.punctuation]
        pairs = (*_lines(sentence), *sentence.meta)
        return [Basis("", pairs, sentence.line, " ".join(glosses) * all(glosses))]
    return [
        Basis(ref, part.extra, part.form, _gloss(part) if isinstance(part, Word) else part.gloss)
        for kind, ref, part in _parts(sentence)
        if kind == holder and part.form
    ]


def _gloss(word: Word) -> str:
    is_glossed = word.morphemes and all(m.gloss or not m.form for m in word.morphemes)
    return labels(word) if is_glossed else word.gloss


def filled(sentence: Sentence, tier: Tier, values: Mapping[str, Sequence[str]]) -> Sentence:
    if tier.holder == "sentence":
        return _with_line(sentence, tier, values[""]) if values else sentence
    words = list(sentence.words)
    for ref, new in values.items():
        number, *inside = map(int, ref[1:].split("."))
        word, morphemes = words[number], list(words[number].morphemes)
        for at in inside:
            morphemes[at] = morphemes[at]._replace(extra=with_values(morphemes[at].extra, tier.name, new))
        extra = word.extra if inside else with_values(word.extra, tier.name, new)
        words[number] = word._replace(morphemes=tuple(morphemes), extra=extra)
    return sentence._replace(words=tuple(words))


def _with_line(sentence: Sentence, tier: Tier, values: Sequence[str]) -> Sentence:
    """A value stays where the sentence has it, and a first one goes where its tier belongs."""
    name, (kind, _, language) = tier.name, tier.name.partition("-")
    is_line = values_in(sentence.tiers, name)
    if values_in(sentence.meta, name) or (not is_line and (tier.is_metadata or tier.level == "text")):
        return sentence._replace(meta=with_values(sentence.meta, name, values))
    if not is_line and kind == TRANSLATION:
        return sentence._replace(translations=with_values(sentence.translations, language, values))
    if not is_line and name == "note":
        return sentence._replace(notes=tuple(values))
    return sentence._replace(tiers=with_values(sentence.tiers, name, values))


def unnoted(sentence: Sentence) -> Sentence:
    held = (part.extra for _, _, part in _parts(sentence) if part.extra)
    if not any(map(has_notes, (sentence.tiers, sentence.meta, *held))):
        return sentence
    words = tuple(
        word._replace(
            extra=without_notes(word.extra),
            morphemes=tuple(m._replace(extra=without_notes(m.extra)) for m in word.morphemes),
        )
        for word in sentence.words
    )
    return sentence._replace(
        words=words, tiers=without_notes(sentence.tiers), meta=without_notes(sentence.meta)
    )


TIERED = Tiered(("text", "sentence", "word", "morpheme"), cells, refs, filled, bases, unnoted)
