"""What a glossed sentence lost on its way through a file, found without the product's own comparison."""

from collections import Counter

from tests.support.interlinear import visible

from treegloss.formats.glosses.interlinear.morphs import WORD_GLOSS, whole_gloss
from treegloss.glosses.notation import labels, segmented

OF_WORDS = {
    "Words": lambda word: word.form,
    "Segmentations": lambda word: segmented(word.morphemes),
    "Glosses": lambda word: labels(word) if any(m.gloss for m in word.morphemes) else word.gloss,
    "POS tags": lambda word: labels(word, "pos") if any(m.pos for m in word.morphemes) else word.pos,
    "What is punctuation": lambda word: str(word.punctuation),
    "Attributes of words": lambda word: Counter(pair for pair in word.extra if pair[0] != WORD_GLOSS),
    "Attributes of morphemes": lambda word: Counter(
        (n, pair) for n, m in enumerate(word.morphemes) for pair in m.extra
    ),
}
OF_WHOLE_WORDS = {
    "Glosses of whole words": ("Glosses", whole_gloss),
    "Tags of whole words": ("POS tags", lambda word: word.pos),
}
"""These are fields of their own only where they differ from what the word has on that line."""
OF_SENTENCES = {
    "Sentence ids": lambda sentence: sentence.id,
    "Text lines": lambda sentence: sentence.text.split(),
    "Translations": lambda sentence: sentence.translations,
    "Notes": lambda sentence: sentence.notes,
    "Unaligned lines": lambda sentence: sentence.unaligned,
    "Tiers or metadata": lambda sentence: sentence.meta,
}
MISREAD = "Words that look like the format's own marks"
GUESSES = "Marks of guesses"


def field_of(loss):
    """The one field that a loss names."""
    fields = (*OF_WORDS, *OF_WHOLE_WORDS, *OF_SENTENCES, MISREAD, GUESSES)
    return max((field for field in fields if loss.what.startswith(field)), key=len)


def _guesses(word):
    """Whether each value that the word has is a guess."""
    flags = {"segmentation": word.guessed} if word.morphemes else {}
    for n, m in enumerate(word.morphemes):
        flags |= {(n, tier): not m.known(tier) for tier in ("gloss", "pos") if getattr(m, tier)}
    return flags


def changed_fields(given, back):
    """The fields that differ. Only an id may be gained, since some formats must number their sentences."""
    # A line of values stays whole where the format has changed the morphemes that it is for.
    back = back._replace(tiers=tuple(line for line in back.tiers if line[0][:2] != "m_"))
    given, back = visible(given), visible(back)._replace(id=given.id and back.id)
    found = {field for field, value in OF_SENTENCES.items() if value(given) != value(back)}
    if len(given.words) != len(back.words):
        return found | {MISREAD}
    for old, new in zip(given.words, back.words, strict=True):
        # What stood on a morpheme that is gone may be left on its word.
        moved = {pair for m in old.morphemes if not new.morphemes for pair in m.extra} - set(old.extra)
        new = new._replace(extra=tuple(pair for pair in new.extra if pair not in moved))
        found |= {field for field, value in OF_WORDS.items() if value(old) != value(new)}
        for field, (line, value) in OF_WHOLE_WORDS.items():
            if value(old) != value(new) and any(value(w) not in ("", OF_WORDS[line](w)) for w in (old, new)):
                found.add(field)
        before, after = _guesses(old), _guesses(new)
        found |= {GUESSES for place in before.keys() & after.keys() if before[place] != after[place]}
    return found
