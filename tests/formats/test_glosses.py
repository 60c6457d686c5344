"""Marker lines, JSON Lines of glosses, sentences to gloss and word lists."""

import pytest
from hypothesis import given
from tests.support.glossed import sentences, spaced
from tests.support.interlinear import visible
from tests.support.shared import shared
from tests.support.strategies import quick

from treegloss.formats import (
    GLOSSES,
    FormatError,
    Reading,
    read_word_list,
    render,
    write_word_list,
)
from treegloss.glosses.notation import items
from treegloss.glosses.scheme.leipzig import problems
from treegloss.glosses.sentence import Entry

TWO = "\\t evler geldi\n\\m ev-ler gel-di\n\\g house-PL come-PST\n\\l The houses came.\n\n"
TWO += "\\t su\n\\m su\n\\g water\n\\l Water.\n"


def read(data, format=None):
    return list(Reading(data, "file", format, GLOSSES))


def round_trip(written, format):
    text, losses = render(written, format)
    return read(text.encode(), format), losses


@quick
@given(sentences(spaced))
def test_json_lines_lose_nothing(sentence):
    assert read(render([sentence], "gloss-jsonl").text) == [sentence]


@quick
@given(sentences())
def test_marker_lines_lose_nothing_that_has_no_spaces(sentence):
    assert round_trip([sentence, sentence], "markers") == ([sentence, sentence], [])


def test_lines_that_do_not_align_are_kept_whole_and_flagged():
    text = "\\t a b c d\n\\m a b c d\n\\g x y z\n\n\\g\n\\l Only a translation.\n\n"
    text += "\\t a b c\n\\m a b\n\\g x y\n\n"
    reading = Reading(text, "file", kind=GLOSSES)
    short, bare, longer = reading
    assert [m.gloss for m in short.morphemes()] == [""] * 4
    assert (items(short), bare.translations) == (["x", "y", "z"], (("", "Only a translation."),))
    assert [problems(sentence)[0].kind for sentence in (short, bare, longer)] == ["words", "empty", "text"]
    assert [warning.split(":")[0] for warning in reading.warnings] == [
        "file, line 1",
        "file, line 5",
        "file, line 8",
    ]
    assert render([short, bare, longer], "markers") == (text, [])


@pytest.mark.parametrize(
    "variant",
    [
        TWO.replace("\n", "\r\n").encode("utf-16"),
        TWO.replace("\n\n", "\n"),
        TWO.replace("\n", "\n\n"),
        TWO.replace(" ", "\t", 3).replace("\\g", "  \\G"),
        TWO.replace("ev-ler gel-di", "ev    -ler gel  -di").replace(
            "house-PL come-PST", "house -PL  come -PST"
        ),
        TWO.replace("houses came", "houses\ncame"),
        TWO.replace("\\t ", "\\tx ")
        .replace("\\m ", "\\mb ")
        .replace("\\g ", "\\ge ")
        .replace("\\l ", "\\ft "),
        "\\_sh v3.0 400 Text\nMy texts\n\n" + TWO,
    ],
)
def test_a_file_as_people_save_it(variant):
    assert list(map(visible, read(variant))) == read(TWO)


def test_a_segmented_text_line_needs_no_second_one():
    (sentence,) = read("\\t ev-ler, su\n\\g house-PL water\n")
    assert [(m.form, m.gloss) for m in sentence.morphemes()] == [
        ("ev", "house"),
        ("ler", "PL"),
        ("su", "water"),
    ]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("\\t a\n\\g x\n\\g y\n", "line 3: The sentence has a second"),
        ("\\t a\n\\auto everything\n", "line 2: “everything” does not name guesses"),
        ("\\t " + "a " * 3000, "line 1: The sentence is over the limit"),
        ("\\t a\n\\m " + "a-" * 200, "line 1: Word 1 has over 100 morphemes"),
        ('{"words": [{"form": "a"}]}\n{"words": [{"form": ""}]}', "line 2: Word 1 is empty"),
        ("(S (N a))", "has trees"),
    ],
)
def test_faults_are_named(text, message):
    with pytest.raises(FormatError, match=message):
        read(text)


@pytest.mark.parametrize("language", ["git", "lez", "ntu", "ddo", "usp", "nyb"])
def test_the_shared_task_files_come_back_line_for_line(language):
    def lines(text):
        return [line.split() for line in text.splitlines() if len(line.split()) > 1]

    text = shared(f"data/glosses/{language}-dev.txt").read_text("utf-8")
    written, losses = render(read(text), "markers")
    assert (lines(written), losses) == (lines(text), [])


@pytest.mark.parametrize(
    "text", ["su var\tThere is water.\n", "Text 1\nSentence; Free translation\nsu  var;There is water.\n"]
)
def test_sentences_with_translations(text):
    assert [(s.forms, s.translations) for s in read(text)] == [(("su", "var"), (("", "There is water."),))]


@pytest.mark.parametrize("separator", ",\t")
def test_a_word_list_stays_text_in_a_spreadsheet(separator):
    entries = [
        Entry("-lar", "PL"),
        Entry("=ka", "+1", "@x", note='a, "b"'),
        Entry("'-a", "x"),
        Entry("'nakw", "long"),
    ]
    text = write_word_list(entries, separator)
    assert not any(cell.startswith(tuple("-=+@")) for cell in text.replace("\n", separator).split(separator))
    assert read_word_list(text.encode(), "list") == (entries, [])


def test_a_word_list_as_people_save_it():
    text = "My words;;\r\n\r\nGloss; Part of speech ;Lexeme\r\nhouse;n;ev\r\n;;\r\nwater;n;\r\nhouse;n;ev\r\n"
    assert read_word_list(text.encode("utf-16"), "list") == (
        [Entry("ev", "house", "n")],
        ["list, line 6: Rows with no form were left out (1)."],
    )


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("ev,house\n", "No header"),
        ("form,gloss\nev,house,home\n", "line 2: The row has 3 cells"),
        ('form,gloss\nev,"house\nsu,water\n', "line 2: A quotation mark"),
        ("form,gloss\n#NAME?,PL\n", "line 2: A spreadsheet has taken"),
    ],
)
def test_faults_of_a_word_list_are_named(text, message):
    with pytest.raises(FormatError, match=message):
        read_word_list(text, "list")
