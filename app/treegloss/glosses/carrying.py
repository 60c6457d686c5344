"""Carrying the edits of a file onto a glossed sentence, which keeps what the file cannot hold."""

from collections.abc import Collection

from treegloss.carrying import Carrier, Fact, aligned, attribute_facts, attributes, chosen, record
from treegloss.glosses.sentence import InvalidSentence, Morpheme, Sentence, Word

_OF_WORD = ("form", "punctuation", "gloss", "pos")
_LABELS = ("gloss", "pos")
_SHAPE = ("form", "boundary", "at", "gloss_boundary")


def facts(sentence: Sentence) -> set[Fact]:
    """Tiers and metadata are one kind of fact, because formats have them stand for each other."""
    found = attribute_facts("meta", None, (*sentence.tiers, *sentence.meta))
    found |= attribute_facts("translation", None, sentence.translations)
    found |= attribute_facts("unaligned", None, sentence.unaligned)
    found |= {Fact("notes", None, note) for note in sentence.notes}
    found |= {Fact("text", None, sentence.text)} if sentence.text else set()
    for number, word in enumerate(sentence.words):
        found.update(Fact(name, number, str(value)) for name in _OF_WORD if (value := getattr(word, name)))
        found |= attribute_facts("extra", number, word.extra)
        for at, morpheme in enumerate(word.morphemes):
            place = number, at
            found.add(Fact("morphemes", place, " ".join(str(getattr(morpheme, name)) for name in _SHAPE)))
            found.update(Fact(name, place, value) for name in _LABELS if (value := getattr(morpheme, name)))
            found |= attribute_facts("extra", place, morpheme.extra)
    return found


def _origins(ours: list[str], seen: list[str], theirs: list[str]) -> dict[int, tuple[int, int]]:
    """For each of their items that we have too, its places in ours and in what was seen."""
    to_ours = aligned(seen, ours)
    return {new: (to_ours[old], old) for new, old in aligned(theirs, seen).items() if old in to_ours}


def _morphemes(ours: Word, seen: Word, theirs: Word, held: Collection[str]) -> tuple[Morpheme, ...]:
    if seen.morphemes == theirs.morphemes or "morphemes" not in held:
        return ours.morphemes
    origins = _origins(*([m.form for m in word.morphemes] for word in (ours, seen, theirs)))
    found = list(theirs.morphemes)
    for new, (own, old) in origins.items():
        sides = ours.morphemes[own], seen.morphemes[old], found[new]
        is_in_place = own == old == new and len(ours.morphemes) == len(found)
        shape = {} if is_in_place else {name: getattr(found[new], name) for name in _SHAPE}
        found[new] = record((*_SHAPE, *_LABELS), *sides, held, **shape)
    return tuple(found)


def _words(ours: Sentence, seen: Sentence, theirs: Sentence, held: Collection[str]) -> tuple[Word, ...]:
    if seen.words == theirs.words:
        return ours.words
    found = list(theirs.words)
    for new, (own, old) in _origins(*(list(one.forms) for one in (ours, seen, theirs))).items():
        sides = ours.words[own], seen.words[old], found[new]
        found[new] = record(_OF_WORD, *sides, held, morphemes=_morphemes(*sides, held))
    return tuple(found)


def carried(ours: Sentence, seen: Sentence, theirs: Sentence, held: Collection[str]) -> Sentence:
    own, old, new = ((*one.tiers, *one.meta) for one in (ours, seen, theirs))
    # A title is that of the whole text, and downloads make one up where a format needs it.
    about = attributes("meta", own, old, new, held if "title" in dict(own) else {*held} - {"meta:title"})
    tiers = dict(ours.tiers).keys() | (dict(theirs.tiers).keys() - dict(ours.meta).keys())
    words = _words(ours, seen, theirs, held)
    is_reworded = tuple(word.form for word in words) != ours.forms
    # A line that could not be aligned goes once the file has put its values on the words.
    lines = {*held, *(f"unaligned:{name}" for name in _LABELS if name in held)}
    result = ours._replace(
        words=words,
        translations=attributes(
            "translation", ours.translations, seen.translations, theirs.translations, held
        ),
        notes=chosen("notes", ours.notes, seen.notes, theirs.notes, held),
        text=theirs.text if is_reworded else chosen("text", ours.text, seen.text, theirs.text, held),
        unaligned=attributes("unaligned", ours.unaligned, seen.unaligned, theirs.unaligned, lines),
    )
    if about != own:
        result = result._replace(
            tiers=tuple(pair for pair in about if pair[0] in tiers),
            meta=tuple(pair for pair in about if pair[0] not in tiers),
        )
    try:
        return result.check()
    except InvalidSentence:  # Our morphemes do not suit their edits, as when a word has become punctuation.
        return result._replace(words=theirs.words)


CARRIER = Carrier(facts, frozenset((*_SHAPE, "punctuation", "text")), carried)
