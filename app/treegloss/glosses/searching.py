"""Glossed sentences as the search sees them: a root over words over morphemes."""

from collections.abc import Iterator

from treegloss.glosses.notation import labels, segmented, unescaped
from treegloss.glosses.sentence import AFFIX, CLITIC, REDUPLICATION, LabelTier, Sentence
from treegloss.glosses.spelling import core, nfc
from treegloss.search.values import (
    LABEL,
    NAME,
    Field,
    Occurrence,
    Part,
    Searchable,
    described,
    shown,
    with_arcs,
)
from treegloss.tiers.naming import translation_name

_MARKS = AFFIX + CLITIC + REDUPLICATION


def parts(sentence: Sentence) -> list[Part]:
    """The parts to index, without guesses. Positions count morphemes, and words that have none."""
    found, place = list[Part](), 0
    for number, word in enumerate(sentence.confirmed().words):
        parent, size, form = len(found) + 1, len(word.morphemes) or 1, core(word.form) or word.form
        values = {NAME: "WORD", "word": form, "pos": word.pos, "gloss": unescaped(word.gloss)}
        found.append(Part(f"w{number}", 0, place, place + size - 1, values, tiers=shown(word.extra)))
        for at, morpheme in enumerate(word.morphemes):
            values = {
                NAME: morpheme.gloss,
                "form": morpheme.form,
                "gloss": morpheme.gloss,
                "pos": morpheme.pos,
            }
            ref, tiers = f"w{number}.{at}", shown(morpheme.extra)
            found.append(Part(ref, parent, place + at, place + at, values, tiers=tiers))
        place += size
    tiers = shown((*sentence.meta, *sentence.tiers, *(("note", note) for note in sentence.notes)))
    meta = described(sentence.id, tiers)
    values = {NAME: "ROOT", "meta": meta, "translation": "\n".join(text for _, text in sentence.translations)}
    tiers += tuple((translation_name(language), text) for language, text in sentence.translations)
    found.insert(0, Part("translation", -1, min(0, place - 1), place - 1, values, tiers=tiers))
    return with_arcs(found, [at for at, part in enumerate(found) if part.parent == 0])


def place(ref: str) -> tuple[int | None, int | None]:
    """The word and the morpheme that a part's ref names.

    >>> place("w2.1"), place("w2"), place("translation")
    ((2, 1), (2, None), (None, None))
    """
    word, _, morpheme = ref[1:].partition(".") if ref[0] == "w" else ("", "", "")
    return int(word) if word else None, int(morpheme) if morpheme else None


def occurrences(sentence: Sentence) -> Iterator[Occurrence]:
    """Words that are labelled throughout."""
    for number, word in enumerate(sentence.words):
        tier: LabelTier = "gloss" if all(morpheme.gloss for morpheme in word.morphemes) else "pos"
        if word.morphemes and all(getattr(morpheme, tier) for morpheme in word.morphemes):
            analysis = unescaped(f"{core(segmented(word.morphemes))}  {labels(word, tier)}")
            yield Occurrence(nfc(core(word.form)), nfc(analysis), (f"w{number}",))


def excerpt(sentence: Sentence, ref: str) -> Sentence:
    word = sentence.words[int(ref[1:])]
    return Sentence(words=(word._replace(form=core(word.form) or word.form),))


SEARCHABLE = Searchable(
    parts,
    occurrences,
    excerpt,
    attributes={
        "word": "of a WORD: its form",
        "form": "of a morpheme",
        "gloss": "of a morpheme",
        "pos": "of a morpheme or a WORD",
        "translation": "of ROOT",
        "meta": "of ROOT: lines of name=value",
    },
    fields={
        "words": Field("Words", "word", "row"),
        "morphemes": Field("Morphemes", "form", "row", marks=_MARKS),
        "glosses": Field("Glosses", "gloss", "pieces", marks=_MARKS),
        "pos": Field("POS tags", "pos"),
        "translations": Field("Translations", "translation", "text"),
        "metadata": Field("Metadata and notes", "meta", "text"),
    },
    examples={
        "WORD < *POSS < LOC": "a word with a possessive and a morpheme glossed LOC",
        "PL $+ *POSS*": "PL just before a possessive of the same word",
        "WORD <- DAT": "a word that ends in the dative",
        "{form=lar|ler gloss!=PL}": "lar or ler with another gloss than PL",
        "(WORD < ACC) .. (WORD < PST)": "an accusative, with a past form later in the sentence",
        "ROOT << NEG !<< /^[123]/": "a sentence with negation and no person marker",
        "PST >> {translation=/not/}": "the past, where the translation has “not”",
        "WORD < (__=stem $+ PL)": "a plural, with the morpheme before it named for counting",
    },
    countable={LABEL: "label", "word": "word", "form": "morpheme", "gloss": "gloss", "pos": "POS tag"},
)
