"""Respelling, transcribing and aligning keep what was given."""

import random

import pytest
from tests.support.glossed import demo_sentences, glossed

from treegloss.glosses.editing.rewriting import align, respell, transcribe
from treegloss.glosses.notation import items, segmented
from treegloss.glosses.sentence import Sentence


def lines(sentence):
    return " ".join(segmented(word.morphemes) or "_" for word in sentence.words), " ".join(items(sentence))


def test_a_respelled_word_keeps_its_analysis_and_what_its_file_said_of_it():
    sentence = glossed("ń-lọ", "PROG-go", tags="asp-v")
    word = sentence.words[0]._replace(pos="v", extra=(("word gloss", "going"),))
    for form in "ńlọ́", "other":
        assert respell(Sentence((word,)), 0, form).words == (word._replace(form=form),)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("o ńlọ́ sí ilé", ("o ń-lọ sí ilé", "3SG PROG-go to house")),
        ("wọn o ńlọ́ ilè", ("_ o ń-lọ ilè", "*** 3SG PROG-go house")),
        ("o ń lọ sí ilé", ("o ń lọ sí ilé", "3SG PROG go to house")),
        ("o ńlọ síilé.", ("o ń-lọ sí-ilé", "3SG PROG-go to-house")),
        ("ɔ ńlọ ʃi ilé", ("ɔ ń-lọ ʃi ilé", "3SG PROG-go to house")),
        ("o ńlọ shy ilé", ("o ń-lọ shy ilé", "3SG PROG-go to house")),
        ("o ńlọ sí igi", ("o ń-lọ sí _", "3SG PROG-go to ***")),
        ("o ńlọ ba ilé", ("o ń-lọ _ ilé", "3SG PROG-go *** house")),
        ("o ńlọ sí ọjà", ("o ń-lọ sí _", "3SG PROG-go to ***")),
    ],
)
def test_a_transcription_keeps_the_analyses_of_respelled_split_and_joined_words(text, expected):
    assert lines(transcribe(glossed("o ń-lọ sí ilé", "3SG PROG-go to house"), text).check()) == expected


def test_a_mark_that_is_respelled_as_a_word_is_one():
    assert not respell(Sentence.plain(["?"]), 0, "what").words[0].punctuation


def test_respelling_changes_the_word_within_a_text_line_of_its_own():
    sentence = Sentence.plain(["«", "a", "a", "»"])._replace(text="«a a»")
    assert respell(sentence, 2, "b").text == "«a b»"
    assert respell(sentence._replace(text="А А"), 2, "b").text == "А А"


@pytest.mark.parametrize(
    ("text", "forms", "position", "expected"),
    [
        ("O okula.", "o okula .", 0, "Bu okula."),
        ("O okula.", "o okula .", 1, "O bu."),
        ("okula.", "o okula .", 0, "okula."),
        ("10 evine, ev.", "0 10 ev ine , ev .", 0, "10 evine, ev."),
        ("10 evine, ev.", "0 10 ev ine , ev .", 3, "10 evbu, ev."),
        ("10 evine, ev.", "0 10 ev ine , ev .", 5, "10 evine, bu."),
    ],
)
def test_respelling_finds_the_word_itself_in_the_text_line(text, forms, position, expected):
    assert respell(Sentence.plain(forms.split())._replace(text=text), position, "bu").text == expected


@pytest.mark.parametrize(
    ("text", "forms"),
    [
        ("Ali geldí, evine.", "Ali 0 geldí , ev =ine ."),
        ("Ali dün geldi, evine.", "Ali 0 dün geldi , ev =ine ."),
        ("Ali 0 geldi, evine.", "Ali 0 geldi , ev =ine ."),
        ("Ali geldi, evinde.", "Ali 0 geldi , ev =ine ."),
        ("Ali geldi,", "Ali 0 geldi ,"),
    ],
)
def test_a_text_line_of_its_own_changes_only_the_words_that_it_spelled(text, forms):
    sentence = glossed("Ali 0 gel-di , ev ine .", "Ali 3SG come-PST , house DAT .")
    words = tuple(word._replace(form=word.form.replace("ine", "=ine")) for word in sentence.words)
    edited = transcribe(sentence._replace(words=words, text="Ali geldi, evine."), text)
    assert (edited.line, " ".join(edited.forms)) == (text, forms)
    assert [item for item in items(edited) if item != "***"] == items(sentence)[: len(forms.split())]


def test_a_missing_item_of_an_aligned_line_erases_nothing():
    assert items(align(glossed("a b", "one two"), "gloss", "*** deux")) == ["one", "deux"]


def test_no_edit_of_one_word_touches_another_or_moves_a_gloss_to_another_morpheme():
    dice = random.Random(0)
    for sentence in demo_sentences():
        at = dice.randrange(len(sentence.words))
        old = sentence.words[at]
        cut = dice.randrange(len(old.form) + 1)
        text = old.form[:cut] + dice.choice([" ", "\u0301", "h"]) + old.form[cut:]
        forms = [*sentence.forms[:at], text, *sentence.forms[at + 1 :]]
        for edited in respell(sentence, at, text), transcribe(sentence, " ".join(forms)):
            end = at + len(text.split())
            words = edited.check().words
            assert words[:at] + words[end:] == sentence.words[:at] + sentence.words[at + 1 :]
            kept = [m.gloss for word in words[at:end] for m in word.morphemes]
            assert kept == [m.gloss for m in old.morphemes] or (" " in text and not kept)
