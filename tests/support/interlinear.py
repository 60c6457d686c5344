"""Writing, reading and editing glossed sentences, for the tests of their formats."""

from functools import cache

from tests.support.shared import shared

from treegloss.formats import GLOSSES, Output, Reading, read_file, writable
from treegloss.formats.glosses.interlinear.fields import shown
from treegloss.glosses.editing import rewriting
from treegloss.glosses.notation import resegmented

WRITTEN = [format.name for format in writable(GLOSSES) if format.analysed]


def read(data, name="file", **options):
    return list(Reading(data, name, kind=GLOSSES, **options))


def written(sentences, format, header=None):
    """The file, and what it loses."""
    with Output(sentences, format, header=header) as output:
        return b"".join(output.chunks()), output.losses


def round_trip(sentences, format, header=None):
    """What is read back, with the format recognised and the roles guessed, and the losses."""
    data, losses = written(sentences, format, header)
    reading = Reading(data, "copy", kind=GLOSSES)
    assert reading.format.name == format
    return list(reading), losses


@cache
def sample(name):
    """The sentences, the format and the header of a shared file."""
    reading = read_file(shared(f"formats/{name}"), kind=GLOSSES)
    return list(reading), reading.format.name, reading.header


def visible(sentence):
    """Without the formats' bookkeeping. Tiers and metadata can stand for each other, in any order."""
    words = (
        word._replace(
            extra=shown(word.extra), morphemes=tuple(m._replace(extra=shown(m.extra)) for m in word.morphemes)
        )
        for word in sentence.words
    )
    return sentence._replace(
        words=tuple(words),
        translations=tuple(sorted(sentence.translations)),
        tiers=(),
        meta=tuple(sorted(shown(sentence.tiers + sentence.meta))),
    )


def edited(sentence, number):
    """One of the things that people do in the workspace, and a note."""
    at = next((n for n, word in enumerate(sentence.words) if not word.punctuation), None)
    if at is None:
        return sentence
    word, words = sentence.words[at], list(sentence.words)
    match number % 5:
        case 0:
            cut = resegmented(word._replace(gloss=""), "new-ly=cut")
            words[at] = cut._replace(morphemes=tuple(m.labelled("gloss", "NEW") for m in cut.morphemes))
        case 1:
            words[at] = word._replace(morphemes=tuple(m.labelled("gloss", "G", True) for m in word.morphemes))
        case 2:
            return rewriting.respell(sentence, at, "two words")._replace(unaligned=())
        case 3:
            words[at] = word._replace(morphemes=(), gloss="")
        case 4:
            return sentence._replace(notes=(*sentence.notes, "A note."))
    return sentence._replace(words=tuple(words), unaligned=())
