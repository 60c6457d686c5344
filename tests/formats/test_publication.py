"""What the outputs for people get to see."""

from treegloss.formats import GLOSSES
from treegloss.formats.printed.interlinear import interlinear
from treegloss.formats.printed.publication import About, placed, printed
from treegloss.glosses.dictionary import LexicalEntry, Sense
from treegloss.glosses.notation import parse, with_labels
from treegloss.glosses.sentence import Sentence, Word

HOUSES = Sentence(
    (with_labels(Word("evler", parse("ev-ler")), "house-PL"),),
    (("", "houses"),),
    notes=("Ask again.",),
    meta=(("speaker", "A"), ("annotator", "ann"), ("media", "/home/ann/a.wav")),
)


def published(sentences, **about):
    found = []
    (format,) = printed("test", "Test", (".test",), lambda one: found.append(one) or [], [GLOSSES])
    format.write(sentences, {"about": About(**about)})
    return found[0]


def test_sentences_fall_into_their_texts_and_keep_their_numbers():
    sentences = [placed(HOUSES, "1", "Story", 7), placed(HOUSES, "2", "Story"), placed(HOUSES, "2", "Story")]
    texts = [(text.title, [n for n, _ in text.sentences]) for text in published(sentences).texts()]
    assert texts == [("Story", [7]), ("Story", [1, 2])]


def test_notes_are_published_only_if_asked_for_and_annotators_and_paths_never():
    def said(*asked):
        shown = interlinear(HOUSES, published([HOUSES], asked=asked).tiers)
        return [shown.speaker, *(line.text for line in shown.lines)]

    assert said() == ["A", "houses"]
    assert said("Note", "annotator", "media") == ["A", "houses", "Ask again."]
    assert published([HOUSES]).abbreviations == [("PL", "plural")]


def test_an_entry_is_printed_without_its_bookkeeping():
    extra = ("date", "1/1/2020"), ("etymology", "eb"), ("etymology gloss", "tent"), ("_record", "x")
    entry = LexicalEntry("ev", senses=(Sense((("en", "house"),)),), note="Ask again.", extra=extra)
    publication = published([], entries=[entry], asked=["colour"])
    assert publication.articles[0].fields == (("Etymology", "eb ‘tent’"),)
    assert [what.partition(": ")[2] for what in publication.omissions()] == ["note, date", "colour"]
