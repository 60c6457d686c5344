"""Reading a file, and writing sentences back into it."""

from difflib import ndiff

from treegloss.formats import Reading
from treegloss.formats.verbatim.revising import revised
from treegloss.formats.writing import Writer
from treegloss.glosses.notation import items, segmented, with_labels


def opened(data, format, name="file", kind=None, **mapping):
    """The sentences and the reading of a file, which must be recognised as being in this format."""
    reading = Reading(data.encode() if isinstance(data, str) else data, name, None, kind, mapping)
    assert reading.format.name == format
    return list(reading), reading


def put_back(reading, values):
    """The file with these sentences, and what it loses of them."""
    made = revised(reading.original(reading.files[0]), values, Writer(reading.format))
    return made.data, sorted({change.what for change in made.changes})


def changed_lines(before, after):
    return [line for line in ndiff(before.splitlines(), after.decode().splitlines()) if line[0] in "+-"]


def shown(sentence):
    """Its morphemes, glosses and translations."""
    cuts = " ".join(segmented(word.morphemes) or word.form for word in sentence.words)
    return cuts, " ".join(items(sentence)), *(text for _, text in sentence.translations)


def reglossed(sentences, number, at, gloss):
    words = list(sentences[number].words)
    words[at] = with_labels(words[at], gloss)
    return [*sentences[:number], sentences[number]._replace(words=tuple(words)), *sentences[number + 1 :]]
